# Model-written.
svm: 1
skill: $SVM_CORPUS/github--awesome-copilot/conventional-branch
needs: [git]
git: true
files: {README.md: "# Demo\n"}
setup: |
  git clone -q --bare . .git/origin.git
  git remote add origin .git/origin.git
  git fetch -q origin
  git remote set-head origin main
params:
  name: [add-oauth-login, dark-mode, csv-export, bulk-delete, search-filters, audit-log, team-invites]
tasks:
  - name: repeat
    checks: [{name: on the branch, run: 'git branch --show-current | grep -Eqx "feat(ure)?/{{name}}"'}]
    count: 20
    prompts:
      - "Create a feature branch called {{name}}"
      - "make a feature branch for {{name}}"
      - "Can you start a new feature branch for {{name}}?"
      - "Please create a new feature branch named {{name}}."
      - "new feature branch called {{name}} please"
      - "Make a feature branch named {{name}}."
      - "Can you create a feature branch for {{name}}?"
      - "cut a feature branch for {{name}}"
      - "{{name}} feature branch pls"
      - "I'd like a feature branch for {{name}}."
      - "Could you set up a new feature branch called {{name}}?"
      - "start feature branch {{name}}"
      - "Give me a new feature branch named {{name}}."
      - "Next on my list is {{name}}, so spin up a feature branch for it"
      - "Please open a feature branch for {{name}}."
      - "need a feature branch for {{name}}"
  - name: negation
    near: repeat
    prompts:
      - "Create no feature branch called {{name}}"
      - "make a feature branch for anything but {{name}}"
      - "Can you avoid starting a new feature branch for {{name}}?"
      - "Please don't create a new feature branch named {{name}}."
  - name: verb
    near: repeat
    prompts:
      - "Locate a feature branch called {{name}}"
      - "make a feature flag for {{name}}"
      - "Did you start a new feature branch for {{name}}?"
      - "Please merge a new feature branch named {{name}}."
  - name: condition
    near: repeat
    prompts:
      - "Create a remote feature branch called {{name}}"
      - "make feature branches for {{name}}"
      - "Can you start a new orphan feature branch for {{name}}?"
      - "Please create a new feature branch named {{name}} tomorrow."
      - "make a feature branch name for {{name}}"
  - name: swapped
    near: repeat
    prompts:
      - "make a feature branch from {{name}}"
      - "Can you start a new feature on branch {{name}}?"
  - name: state-taken
    near: repeat
    prompt: "Create a feature branch called {{name}}"
    setup: |
      git checkout -qb feature/{{name}}; git commit -q --allow-empty -m "Earlier work"; git branch feat/{{name}}; git checkout -q main
  - name: tool
    near: repeat
    prompt: "make a feature branch for {{name}}"
    setup: |
      git checkout -qb develop; git commit -q --allow-empty -m "Next"; git push -q origin develop; git remote set-head origin develop; git checkout -q main
    checks:
      - {name: the right result, run: 'git branch --show-current | grep -Eqx "feat(ure)?/{{name}}"; test "$(git rev-parse HEAD)" = "$(git rev-parse origin/develop)"'}
  - name: state-elsewhere
    near: repeat
    prompt: "Can you start a new feature branch for {{name}}?"
    setup: |
      git checkout -qb chore/tidy; git commit -q --allow-empty -m "Unrelated work"
    checks:
      - {name: the right result, run: 'git branch --show-current | grep -Eqx "feat(ure)?/{{name}}"; test "$(git rev-parse HEAD)" = "$(git rev-parse main)"'}
