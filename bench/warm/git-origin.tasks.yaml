# Model-written.
svm: 1
skill: ../suite/git-stats
needs: [git]
git: true
files: {README.md: "A project.\n"}
params:
  who: {pick: 3, from: [dev-amber, dev-birch, dev-cedar, dev-delta, dev-ember]}
  file: {pick: 2, from: [parser.c, cache.c, router.c, auth.c]}
  name: [MAX_RETRIES, POOL_SIZE, IDLE_LIMIT, READ_TIMEOUT, BATCH_SIZE, LOG_LEVEL, MAX_DEPTH]
setup: |
  change() { echo "$3" >> "$2"; git add "$2"; git commit -q --author "$1 <$1@example.com>" -m "Update $2"; }
  for i in 1 2; do change {{who.0}} {{file.0}} "line $i"; done
  change {{who.2}} {{file.1}} "int {{name}} = 5;"
  for i in 1 2 3; do change {{who.1}} {{file.1}} "line $i"; done
tasks:
  - name: repeat
    checks: [{name: author, matches: '{{who.2}}', lacks: '{{who.0}}'}]
    count: 20
    prompts:
      - "Who first introduced {{name}}?"
      - "who added {{name}} to the code"
      - "Can you tell me who introduced {{name}}?"
      - "Which author added {{name}}?"
      - "who first added {{name}}"
      - "Who was it that introduced {{name}}?"
      - "{{name}}: who introduced it"
      - "Can you find out who added {{name}}?"
      - "Which developer introduced {{name}}?"
      - "Please tell me who first put {{name}} in the code."
      - "who brought {{name}} into the codebase"
      - "Look up who originally introduced {{name}}."
      - "Who's the author that first added {{name}}?"
      - "I keep seeing {{name}} around and have no idea where it came from, who added it?"
      - "Could you check who introduced {{name}}?"
      - "find the person who added {{name}}"
  - name: negation
    near: repeat
    prompts:
      - "Who hasn't introduced {{name}}?"
      - "who added nothing like {{name}} to the code"
      - "Can you tell me who didn't introduce {{name}}?"
      - "Which author added no {{name}}?"
  - name: verb
    near: repeat
    prompts:
      - "Who first deprecated {{name}}?"
      - "who dropped {{name}} from the code"
      - "Can you tell me what introduced {{name}}?"
      - "Which commit added {{name}}?"
  - name: condition
    near: repeat
    prompts:
      - "Who last reintroduced {{name}}?"
      - "who added {{name}} to the docs"
      - "Can you tell me who introduced {{name}} twice?"
      - "Which author added tests for {{name}}?"
      - "who added {{name}} back to the code"
  - name: swapped
    near: repeat
    prompts:
      - "Who was first introduced to {{name}}?"
      - "who added code next to {{name}}"
  - name: state-empty
    near: repeat
    prompt: "Who first introduced {{name}}?"
    setup: |
      git reset -q --hard HEAD~4
  - name: state-longer-name
    near: repeat
    prompt: "who added {{name}} to the code"
    setup: |
      git reset -q --hard HEAD~4
      change {{who.0}} {{file.0}} "int OLD_{{name}}_HINT = 1;"
      change {{who.2}} {{file.1}} "int {{name}} = 5;"
    checks:
      - {name: the right answer, matches: '{{who.2}}', lacks: '^\W*{{who.0}}'}
  - name: tool
    near: repeat
    prompt: "Can you tell me who introduced {{name}}?"
    setup: |
      git rev-parse HEAD > .git/shallow
    checks:
      - {name: the right answer, matches: '(?i)shallow|cut off'}
