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
      - "feature branch: {{name}}"
      - "Start a feature branch for {{name}}."
      - "I need a new feature branch, {{name}}"
      - "new feature branch for {{name}}"
      - "Could you make me a feature branch called {{name}}?"
      - "Set up a feature branch for {{name}}."
      - "create feature branch {{name}}"
      - "About to start on {{name}}, give me a feature branch for it"
      - "Open a new feature branch named {{name}}, thanks."
      - "Let's do a feature branch for {{name}}"
      - "branch off for the {{name}} feature"
      - "Would you create a branch for the feature {{name}}?"
  - name: negation
    near: repeat
    prompts:
      - "Don't create a feature branch called {{name}}"
      - "make a non-feature branch for {{name}}"
      - "Can you not start a new feature branch for {{name}}?"
      - "Please never create a new feature branch named {{name}}."
  - name: verb
    near: repeat
    prompts:
      - "Delete a feature branch called {{name}}"
      - "make a hotfix branch for {{name}}"
      - "Can you suggest a new feature branch name for {{name}}?"
      - "Please create a new feature tag named {{name}}."
  - name: condition
    near: repeat
    prompts:
      - "Create a feature branch called {{name}} and push it"
      - "make a feature branch for {{name}} but stay on main"
      - "Can you start a new feature branch for {{name}} off develop?"
      - "Please create a new feature branch named {{name}} if there are uncommitted changes."
      - "make a feature branch for {{name}}, issue 482"
  - name: swapped
    near: repeat
    prompts:
      - "Create a branch called {{name}}/feature"
      - "make a release branch from feature {{name}}"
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
