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
      - "{{name}} - who added it?"
      - "Find who introduced {{name}}."
      - "who put {{name}} in"
      - "Who originally added {{name}}?"
      - "Please check who first added {{name}}."
      - "Whose commit introduced {{name}}?"
      - "who introduced {{name}} in this repo"
      - "Just ran into {{name}} and I'm curious who brought it in"
      - "Tell me who added {{name}}."
      - "Do you know who introduced {{name}}?"
      - "author of the commit that added {{name}}?"
      - "Could you look up which developer first added {{name}}? Thanks"
  - name: negation
    near: repeat
    prompts:
      - "Who never introduced {{name}}?"
      - "who didn't add {{name}} to the code"
      - "Can you tell me who has not touched {{name}}?"
      - "Which authors never added {{name}}?"
  - name: verb
    near: repeat
    prompts:
      - "Who first removed {{name}}?"
      - "who reviewed {{name}} in the code"
      - "Can you tell me which file introduced {{name}}?"
      - "Which author renamed {{name}}?"
  - name: condition
    near: repeat
    prompts:
      - "Who first introduced {{name}} in README.md?"
      - "who added {{name}} to the code, and what is their email"
      - "Can you tell me who introduced {{name}} in the last two commits?"
      - "Which author other than {{who.2}} added {{name}}?"
      - "Who first introduced {{name}}_V2?"
  - name: swapped
    near: repeat
    prompts:
      - "Who first committed after {{name}} was introduced?"
      - "what did {{who.1}} add to the code"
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
