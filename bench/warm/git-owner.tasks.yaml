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
      - "top committer for {{file.0}}?"
      - "Who's touched {{file.0}} the most?"
      - "Find who has changed {{file.0}} most."
      - "{{file.0}} - who commits to it most?"
      - "Please check who made the most commits to {{file.0}}."
      - "who has worked on {{file.0}} the most"
      - "Which developer changes {{file.0}} most often?"
      - "Trying to figure out who's been in {{file.0}} the most, any idea?"
      - "Show me the author with the most commits to {{file.0}}."
      - "most frequent author of {{file.0}}"
      - "Could you look up who modified {{file.0}} most? Thanks"
      - "Tell me who edits {{file.0}} the most."
  - name: negation
    near: repeat
    prompts:
      - "Who never changed {{file.0}}?"
      - "who has the most commits not on {{file.0}}"
      - "Can you tell me who hasn't edited {{file.0}}?"
      - "Which author has not modified {{file.0}} the most?"
  - name: verb
    near: repeat
    prompts:
      - "Who changed {{file.0}} last?"
      - "who has the most reverts on {{file.0}}"
      - "Can you tell me who has edited {{file.0}} most recently?"
      - "Which author has renamed {{file.0}} the most?"
  - name: condition
    near: repeat
    prompts:
      - "Who changed {{file.0}} the second most?"
      - "who has the most commits on {{file.0}} besides {{who.0}}"
      - "Can you tell me who has edited {{file.0}} most often before 1990?"
      - "Which author has modified {{file.0}} the most, and on what dates?"
      - "Who changed {{file.0}} and {{file.1}} the most, for each?"
  - name: swapped
    near: repeat
    prompts:
      - "Who changed {{file.0}} the least?"
      - "who has the fewest commits on {{file.0}}"
      - "Which file has {{who.1}} modified the most?"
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
