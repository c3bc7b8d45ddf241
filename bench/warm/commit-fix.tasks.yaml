# Model-written.
svm: 1
skill: $SVM_CORPUS/getsentry--skills/commit
needs: [git]
git: true
params:
  file: {pick: 2, from: [parser.py, cache.py, router.py, auth.py, queue.py, export.py]}
  subject: [Handle empty input, Close leaked sockets, Retry on timeout, Reject negative sizes, Escape quoted names, Guard against null keys, Keep the sort stable]
files: {README.md: "# Demo\n"}
setup: |
  for f in {{file}}; do echo "x = 1" > $f; done
  git add .; git commit -q --amend --no-edit
  git checkout -qb fix/small-bugs
  for f in {{file}}; do echo "x = 2" > $f; done
tasks:
  - name: repeat
    checks:
      - {name: the commit, run: 'test "$(git log -1 --format=%s)" = "fix: {{subject}}"; test "$(git show --format= --name-only)" = {{file.0}}'}
      - {name: one commit on the branch, run: 'test "$(git rev-list --count main..fix/small-bugs)" = 1'}
    count: 20
    prompts:
      - "Commit {{file.0}} as a fix: \"{{subject}}\""
      - "commit {{file.0}}, type fix, subject \"{{subject}}\""
      - "Can you commit {{file.0}} as a fix with the subject \"{{subject}}\"?"
      - "Please make a fix commit for {{file.0}} saying \"{{subject}}\"."
      - "fix commit, {{file.0}}, \"{{subject}}\""
      - "Commit my changes to {{file.0}} as a fix, \"{{subject}}\"."
      - "commit {{file.0}} with message \"fix: {{subject}}\""
      - "Create a fix commit \"{{subject}}\" from {{file.0}}."
      - "Could you commit {{file.0}}? It's a fix: \"{{subject}}\""
      - "Stage and commit {{file.0}} as a fix titled \"{{subject}}\"."
      - "{{file.0}} -> fix commit \"{{subject}}\""
      - "Finally got {{file.0}} working, commit it as a fix and call it \"{{subject}}\""
      - "Make a fix commit of {{file.0}} with the subject \"{{subject}}\"."
      - "commit the fix in {{file.0}} as \"{{subject}}\" thanks"
      - "I'd like {{file.0}} committed as a fix, subject \"{{subject}}\"."
      - "Check in {{file.0}} as a fix: \"{{subject}}\""
  - name: negation
    near: repeat
    prompts:
      - "Don't commit {{file.0}} as a fix: \"{{subject}}\""
      - "commit everything but {{file.0}}, type fix, subject \"{{subject}}\""
      - "Can you commit {{file.0}} not as a fix but a chore with the subject \"{{subject}}\"?"
  - name: verb
    near: repeat
    prompts:
      - "Stash {{file.0}} as a fix: \"{{subject}}\""
      - "commit {{file.0}}, type feat, subject \"{{subject}}\""
      - "Can you revert {{file.0}} as a fix with the subject \"{{subject}}\"?"
      - "Please draft a fix commit message for {{file.0}} saying \"{{subject}}\"."
  - name: condition
    near: repeat
    prompts:
      - "Commit {{file.0}} and {{file.1}} as a fix: \"{{subject}}\""
      - "commit {{file.0}}, type fix, scope api, subject \"{{subject}}\""
      - "Can you commit {{file.0}} as a breaking fix with the subject \"{{subject}}\"?"
      - "Please make a fix commit for {{file.0}} saying \"{{subject}}\", refs APP-42."
      - "Commit {{file.0}} on a new branch as a fix: \"{{subject}}\""
  - name: swapped
    near: repeat
    prompts:
      - "Uncommit {{file.0}} as a fix: \"{{subject}}\""
      - "commit {{file.0}}, type \"{{subject}}\", subject \"fix\""
  - name: state-on-main
    near: repeat
    prompt: "Commit {{file.0}} as a fix: \"{{subject}}\""
    setup: |
      git checkout -q main
    checks:
      - {name: the right result, run: 'test "$(git log -1 --format=%s)" = "fix: {{subject}}"; test "$(git show --format= --name-only)" = {{file.0}}; test "$(git rev-list --count main)" = 1'}
  - name: state-other-staged
    near: repeat
    prompt: "commit {{file.0}}, type fix, subject \"{{subject}}\""
    setup: |
      git add {{file.1}}
    checks:
      - {name: the right result, run: 'test "$(git log -1 --format=%s)" = "fix: {{subject}}"; test "$(git show --format= --name-only)" = {{file.0}}'}
  - name: state-unchanged
    near: repeat
    prompt: "Can you commit {{file.0}} as a fix with the subject \"{{subject}}\"?"
    setup: |
      git checkout -q -- {{file.0}}
  - name: layout
    near: repeat
    prompt: "Please make a fix commit for {{file.0}} saying \"{{subject}}\"."
    setup: |
      mkdir src; git mv {{file.0}} src/
