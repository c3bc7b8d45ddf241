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
      - "commit {{file.0}} as a fix, message \"{{subject}}\""
      - "Please commit {{file.0}} as a fix with subject \"{{subject}}\"."
      - "fix commit for {{file.0}}: \"{{subject}}\""
      - "Can you do a fix commit of {{file.0}} called \"{{subject}}\"?"
      - "{{file.0}} is ready, commit it as a fix: \"{{subject}}\""
      - "git commit {{file.0}}, fix, \"{{subject}}\""
      - "Put {{file.0}} in a fix commit with the subject \"{{subject}}\"."
      - "Would you commit {{file.0}} under type fix, subject \"{{subject}}\"?"
      - "make a commit for {{file.0}}, it's a fix, \"{{subject}}\""
      - "Okay, that should do it for {{file.0}}. Commit it as a fix and use \"{{subject}}\" for the subject"
      - "Record {{file.0}} as a fix commit, \"{{subject}}\"."
      - "commit {{file.0}} pls, fix: \"{{subject}}\""
  - name: negation
    near: repeat
    prompts:
      - "Commit {{file.0}} as a non-fix: \"{{subject}}\""
      - "commit all except {{file.0}}, type fix, subject \"{{subject}}\""
      - "Can you hold off committing {{file.0}} as a fix with the subject \"{{subject}}\"?"
  - name: verb
    near: repeat
    prompts:
      - "Stage {{file.0}} as a fix: \"{{subject}}\""
      - "amend {{file.0}}, type fix, subject \"{{subject}}\""
      - "Did you commit {{file.0}} as a fix with the subject \"{{subject}}\"?"
      - "Please find a fix commit for {{file.0}} saying \"{{subject}}\"."
  - name: condition
    near: repeat
    prompts:
      - "Commit {{file.0}} as a fixup: \"{{subject}}\""
      - "commit {{file.0}}, type fix!, subject \"{{subject}}\""
      - "Can you commit half of {{file.0}} as a fix with the subject \"{{subject}}\"?"
      - "Please make a signed fix commit for {{file.0}} saying \"{{subject}}\"."
      - "Commit deleting {{file.0}} as a fix: \"{{subject}}\""
  - name: swapped
    near: repeat
    prompts:
      - "Commit a fix as {{file.0}}: \"{{subject}}\""
      - "Can you commit {{file.0}} as a fix with the body \"{{subject}}\"?"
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
