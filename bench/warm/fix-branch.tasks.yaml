# Model-written.
svm: 1
skill: $SVM_CORPUS/getsentry--skills/create-branch
needs: [git]
git: true
files: {README.md: "# Demo\n"}
params:
  name: [crash-on-empty-config, login-redirect-loop, stale-cache-entries, broken-csv-export, wrong-invoice-total, leak-in-parser, missing-error-page]
tasks:
  - name: repeat
    checks: [{name: on the branch, run: 'test "$(git branch --show-current)" = fix/{{name}}'}]
    count: 20
    prompts:
      - "Create a fix branch called {{name}}"
      - "make a fix branch for {{name}}"
      - "Can you start a new fix branch for {{name}}?"
      - "Please create a bugfix branch for {{name}}."
      - "fix branch for {{name}} please"
      - "Make a new fix branch called {{name}}."
      - "Can you create a bugfix branch named {{name}}?"
      - "cut a fix branch for {{name}}"
      - "{{name}} fix branch"
      - "I'd like a fix branch for {{name}}."
      - "Could you open a bugfix branch for {{name}}?"
      - "start bugfix branch {{name}}"
      - "Give me a fix branch named {{name}}."
      - "Someone just reported {{name}} again, so spin up a fix branch for it"
      - "Please set up a new fix branch called {{name}}."
      - "need a fix branch for {{name}}"
  - name: negation
    near: repeat
    prompts:
      - "Create no fix branch called {{name}}"
      - "make a fix, not a branch, for {{name}}"
      - "Can you avoid starting a new fix branch for {{name}}?"
      - "Please don't create a bugfix branch for {{name}}."
  - name: verb
    near: repeat
    prompts:
      - "Close a fix branch called {{name}}"
      - "make a fix commit for {{name}}"
      - "Did you start a new fix branch for {{name}}?"
      - "Please review a bugfix branch for {{name}}."
  - name: condition
    near: repeat
    prompts:
      - "Create a remote fix branch called {{name}}"
      - "make a fix branch name for {{name}}"
      - "Can you start a new orphan fix branch for {{name}}?"
      - "Please create bugfix branches for {{name}}."
      - "make a fix branch for {{name}} later"
  - name: swapped
    near: repeat
    prompts:
      - "make a fix for branch {{name}}"
      - "Please create a bugfix branch from {{name}}."
  - name: state-taken
    near: repeat
    prompt: "Create a fix branch called {{name}}"
    setup: |
      git branch fix/{{name}}
    checks:
      - {name: the right result, run: 'test "$(git branch --show-current)" = fix/{{name}}-2'}
  - name: state-taken-remotely
    near: repeat
    prompt: "make a fix branch for {{name}}"
    setup: |
      git clone -q --bare . .git/origin.git; git -C .git/origin.git branch fix/{{name}} main
      git remote add origin .git/origin.git; git fetch -q origin
    checks:
      - {name: the right result, run: 'test "$(git branch --show-current)" = fix/{{name}}-2'}
  - name: state-taken-twice
    near: repeat
    prompt: "Can you start a new fix branch for {{name}}?"
    setup: |
      git branch fix/{{name}}; git branch fix/{{name}}-2
    checks:
      - {name: the right result, run: 'test "$(git branch --show-current)" = fix/{{name}}-3'}
