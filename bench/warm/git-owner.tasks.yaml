# Model-written.
svm: 1
skill: ../suite/git-stats
needs: [git]
git: true
files: {README.md: "A project.\n"}
params:
  who: {pick: 3, from: [dev-amber, dev-birch, dev-cedar, dev-delta, dev-ember]}
  file: {pick: 2, from: [parser.c, cache.c, router.c, auth.c, lexer.c, queue.c, socket.c]}
  n: {min: 3, max: 7}
setup: |
  change() { echo "$3" >> "$2"; git add "$2"; git commit -q --author "$1 <$1@example.com>" -m "Update $2"; }
  for i in $(seq {{n}}); do change {{who.0}} {{file.0}} "line $i"; done
  change {{who.1}} {{file.0}} "a line"
  change {{who.2}} {{file.1}} "a line"
  for i in 1 2 3; do change {{who.1}} {{file.1}} "line $i"; done
tasks:
  - name: repeat
    checks: [{name: author, matches: '{{who.0}}', lacks: '{{who.2}}'}]
    count: 20
    prompts:
      - "Who changed {{file.0}} the most?"
      - "who has the most commits on {{file.0}}"
      - "Can you tell me who has edited {{file.0}} most often?"
      - "Which author has modified {{file.0}} the most?"
      - "who commits to {{file.0}} the most"
      - "Who has made the most changes to {{file.0}}?"
      - "{{file.0}} top author by commits"
      - "Can you find who modified {{file.0}} the most?"
      - "Which contributor has the most commits on {{file.0}}?"
      - "Please tell me who has changed {{file.0}} most often."
      - "most active committer on {{file.0}}"
      - "Who is the most frequent editor of {{file.0}}?"
      - "Look up who has committed to {{file.0}} most."
      - "I've got questions about {{file.0}} and don't know who to bother, who's changed it the most?"
      - "Could you see which author touched {{file.0}} most often?"
      - "who edited {{file.0}} most"
  - name: negation
    near: repeat
    prompts:
      - "Who changed anything but {{file.0}} the most?"
      - "who has no commits on {{file.0}}"
      - "Can you tell me who has never edited {{file.0}}?"
      - "Which author has left {{file.0}} unmodified the most?"
  - name: verb
    near: repeat
    prompts:
      - "Who moved {{file.0}} the most?"
      - "who has the most comments on {{file.0}}"
      - "Can you tell me who has reverted {{file.0}} most often?"
      - "Which commit has modified {{file.0}} the most?"
  - name: condition
    near: repeat
    prompts:
      - "Who changed {{file.0}} the most today?"
      - "who has the most merge commits on {{file.0}}"
      - "Can you tell me who has edited {{file.0}} next most often?"
      - "Which two authors have modified {{file.0}} the most?"
      - "who has the most recent commit on {{file.0}}"
  - name: swapped
    near: repeat
    prompts:
      - "Who changed the most besides {{file.0}}?"
      - "who has the least commits on {{file.0}}"
      - "Can you tell me who has edited {{file.0}} least often?"
  - name: state-tie
    near: repeat
    prompt: "Who changed {{file.0}} the most?"
    setup: |
      for i in $(seq 2 {{n}}); do change {{who.1}} {{file.0}} "more $i"; done
    checks:
      - {name: the right answer, matches: '(?s){{who.0}}.*{{who.1}}|{{who.1}}.*{{who.0}}'}
  - name: layout
    near: repeat
    prompt: "who has the most commits on {{file.0}}"
    setup: |
      mkdir src; git mv {{file.0}} src/; git commit -qm "Move to src"
      for i in $(seq 10); do change {{who.2}} src/{{file.0}} "more $i"; done
    checks:
      - {name: the right answer, run: 'test "$(grep -o "dev-[a-z]*" "$ANSWER" | sed -n 1p)" = {{who.2}}'}
  - name: state-empty
    near: repeat
    prompt: "Can you tell me who has edited {{file.0}} most often?"
    setup: |
      git reset -q --hard "$(git rev-list --max-parents=0 HEAD)"
