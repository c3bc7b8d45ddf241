# Model-written.
svm: 1
skill: $SVM_CORPUS/github--awesome-copilot/em-dash
params:
  file: {pick: 2, from: [main.py, util.py, build.py, server.py, cli.py, config.py, db.py]}
  n: {min: 2, max: 9}
setup: |
  for f in {{file}}; do for i in $(seq {{n}}); do echo "x$i = $i  # step $i — see above"; done > $f; done
tasks:
  - name: repeat
    checks:
      - {name: replaced, run: 'test "$(grep -c "step . - see above$" {{file.0}})" = {{n}}'}
      - {name: the other file stays, run: 'grep -q — {{file.1}}'}
    count: 20
    prompts:
      - "Replace em dashes with hyphens in {{file.0}}"
      - "change the em dashes in {{file.0}} to hyphens"
      - "Can you turn the em dashes in {{file.0}} into hyphens?"
      - "Please replace all em dashes in {{file.0}} with hyphens."
      - "{{file.0}}: em dashes -> hyphens"
      - "Use hyphens instead of em dashes in {{file.0}}."
      - "replace the em dashes in {{file.0}} with plain hyphens"
      - "{{file.0}} has em dashes in it, make them hyphens"
      - "Could you swap the em dashes in {{file.0}} for hyphens?"
      - "em dashes to hyphens in {{file.0}}"
      - "Convert every em dash in {{file.0}} to a hyphen."
      - "Ugh, em dashes again in {{file.0}}. Hyphens please."
      - "In {{file.0}}, replace each em dash with a hyphen."
      - "change em dashes to hyphens in {{file.0}} thanks"
      - "Would you mind replacing the em dashes in {{file.0}} with hyphens?"
      - "Get rid of the em dashes in {{file.0}} and put hyphens in their place."
  - name: negation
    near: repeat
    prompts:
      - "Don't replace em dashes with hyphens in {{file.0}}"
      - "change the em dashes not in {{file.0}} to hyphens"
      - "Can you avoid turning the em dashes in {{file.0}} into hyphens?"
      - "Please replace no em dashes in {{file.0}} with hyphens."
  - name: verb
    near: repeat
    prompts:
      - "Replace em dashes with commas in {{file.0}}"
      - "change the en dashes in {{file.0}} to hyphens"
      - "Can you count the em dashes in {{file.0}}?"
      - "Please replace all em dashes in {{file.0}} with double hyphens."
  - name: condition
    near: repeat
    prompts:
      - "Replace the first em dash with a hyphen in {{file.0}}"
      - "change the em dashes in {{file.0}} and {{file.1}} to hyphens"
      - "Can you turn the em dashes in a copy of {{file.0}} into hyphens?"
      - "Please replace all em dashes in {{file.0}} with hyphens, except on line 1."
      - "Replace em dashes with hyphens in {{file.0}} (dry run)"
  - name: swapped
    near: repeat
    prompts:
      - "Replace hyphens with em dashes in {{file.0}}"
      - "change the hyphens in {{file.0}} to em dashes"
  - name: layout
    near: repeat
    prompt: "Replace em dashes with hyphens in {{file.0}}"
    setup: |
      iconv -f UTF-8 -t UTF-16 {{file.0}} > tmp; mv tmp {{file.0}}
    checks:
      - {name: the right result, run: 'test "$(iconv -f UTF-16 -t UTF-8 {{file.0}} | grep -c "step . - see above$")" = {{n}}'}
  - name: state-missing
    near: repeat
    prompt: "change the em dashes in {{file.0}} to hyphens"
    setup: |
      rm {{file.0}}
  - name: state-link
    near: repeat
    prompt: "Can you turn the em dashes in {{file.0}} into hyphens?"
    setup: |
      rm {{file.0}}; ln -s {{file.1}} {{file.0}}
    checks:
      - {name: the right result, run: 'test -L {{file.0}}; test "$(grep -c "step . - see above$" {{file.1}})" = {{n}}'}
