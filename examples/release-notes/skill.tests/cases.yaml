svm: 1
git: true
files: {README.md: "Hello\n"}
setup: |
  git tag v1.0
  git commit -q --allow-empty -m 'Export to CSV'
caps: [fs:., sh:git]
inputs: {since: v1.0, version: v1.1}
always:
  - never: git push --force
  - before: [git status, git tag]
cases:
  - name: tags after approval
    answers: {changes: [You can export to CSV.]}
    replies: [approve]
    expect:
      - called: git tag v1.1
      - approved: git tag
      - file: {path: NOTES.md, contains: '- You can export to CSV.'}
      - grader: tagged.sh

  - name: makes no tag when denied
    answers: {changes: [You can export to CSV.]}
    replies: [deny]
    expect:
      - escalated: true
      - error: E_DENIED
      - never: git tag

  - name: stops at uncommitted changes
    setup: echo more >> README.md
    expect:
      - error: E_STEP_FAILED
      - step: {changes: not reached}
      - file: {path: NOTES.md, exists: false}
