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
      - "swap em dashes for hyphens in {{file.0}}"
      - "Make all the em dashes in {{file.0}} hyphens."
      - "Can you change every em dash in {{file.0}} to a hyphen?"
      - "{{file.0}} em dash to hyphen"
      - "Please convert the em dashes in {{file.0}} into hyphens."
      - "turn em dashes into hyphens in {{file.0}}"
      - "I want hyphens in place of the em dashes in {{file.0}}."
      - "Could you switch the em dashes in {{file.0}} to hyphens?"
      - "in {{file.0}} replace em dashes by hyphens"
      - "My editor can't stand em dashes, so go through {{file.0}} and make them hyphens"
      - "hyphens, not em dashes, in {{file.0}} pls"
      - "The em dashes in {{file.0}} should be hyphens. Fix that."
  - name: negation
    near: repeat
    prompts:
      - "Replace em dashes with hyphens outside {{file.0}}"
      - "change all but the em dashes in {{file.0}} to hyphens"
      - "Can you turn none of the em dashes in {{file.0}} into hyphens?"
      - "Please replace all em dashes in {{file.0}} without hyphens."
  - name: verb
    near: repeat
    prompts:
      - "Surround em dashes with hyphens in {{file.0}}"
      - "compare the em dashes in {{file.0}} to hyphens"
      - "Did you turn the em dashes in {{file.0}} into hyphens?"
      - "Please replace all em spaces in {{file.0}} with hyphens."
  - name: condition
    near: repeat
    prompts:
      - "Replace one em dash with a hyphen in {{file.0}}"
      - "change the last em dashes in {{file.0}} to hyphens"
      - "Can you turn half the em dashes in {{file.0}} into hyphens?"
      - "Please replace all em dashes in {{file.0}} with non-breaking hyphens."
      - "Replace em dashes and commas with hyphens in {{file.0}}"
  - name: swapped
    near: repeat
    prompts:
      - "Replace with em dashes hyphens in {{file.0}}"
      - "change to em dashes the hyphens in {{file.0}}"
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
