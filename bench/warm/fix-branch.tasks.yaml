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
      - "fix branch: {{name}}"
      - "Start a fix branch named {{name}}."
      - "I need a branch to fix {{name}}"
      - "new fix branch {{name}}"
      - "Could you make me a fix branch for {{name}}?"
      - "Set up a fix branch for {{name}}."
      - "create fix branch {{name}}"
      - "Going to tackle the {{name}} bug next, cut me a fix branch"
      - "Open a new fix branch called {{name}}, thanks."
      - "Let's get a bugfix branch going for {{name}}"
      - "branch for fixing {{name}} pls"
      - "Would you create a branch for the {{name}} fix?"
  - name: negation
    near: repeat
    prompts:
      - "Don't create a fix branch called {{name}}"
      - "make a non-fix branch for {{name}}"
      - "Can you not start a new fix branch for {{name}}?"
      - "Please create no bugfix branch for {{name}}."
  - name: verb
    near: repeat
    prompts:
      - "Delete a fix branch called {{name}}"
      - "make a docs branch for {{name}}"
      - "Can you find a fix branch for {{name}}?"
      - "Please create a bugfix tag for {{name}}."
  - name: condition
    near: repeat
    prompts:
      - "Create a fix branch called {{name}} without switching to it"
      - "make a fix branch for {{name}} and add an empty commit"
      - "Can you start a new fix branch for {{name}} from the v1.2 tag?"
      - "Please create a bugfix branch for {{name}} unless I'm on main."
      - "make two fix branches for {{name}}"
  - name: swapped
    near: repeat
    prompts:
      - "Create a branch called {{name}}/fix"
      - "make a test branch from fix {{name}}"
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
