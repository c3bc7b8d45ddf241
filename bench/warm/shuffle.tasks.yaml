# Model-written.
svm: 1
skill: $SVM_CORPUS/github--awesome-copilot/shuffle-json-data
needs: [jq]
params:
  file: [data.json, cards.json, quiz.json, names.json, words.json, deck.json]
  n: {min: 15, max: 30}
setup: |
  jq -n '[range({{n}}) | {id: ., name: "item \(.)"}]' > {{file}}
  cp {{file}} "$KEEP/before.json"
tasks:
  - name: repeat
    checks:
      - {name: same objects, run: "cmp <(jq -S 'sort_by(.id)' {{file}}) <(jq -S . \"$KEEP/before.json\")"}
      - {name: another order, run: "jq -e 'map(.id) != [range({{n}})]' {{file}}"}
    count: 20
    prompts:
      - "Shuffle the entries in {{file}}"
      - "randomize the order of {{file}}"
      - "Can you shuffle the records in {{file}}?"
      - "Please shuffle {{file}}."
      - "shuffle {{file}}"
      - "Mix up the order of the items in {{file}}."
      - "Put the objects in {{file}} in a random order."
      - "{{file}} needs shuffling"
      - "Could you randomise the entries in {{file}}?"
      - "Reorder {{file}} randomly."
      - "give {{file}} a shuffle pls"
      - "The order in {{file}} is way too predictable, scramble it for me"
      - "Shuffle the objects in {{file}}, thanks."
      - "random order for {{file}}"
      - "I'd like the items in {{file}} shuffled."
      - "Would you mind shuffling the data in {{file}}?"
  - name: negation
    near: repeat
    prompts:
      - "Don't shuffle the entries in {{file}}"
      - "randomize anything but the order of {{file}}"
      - "Can you not shuffle the records in {{file}}?"
      - "Please never shuffle {{file}}."
  - name: verb
    near: repeat
    prompts:
      - "Sort the entries in {{file}}"
      - "reverse the order of {{file}}"
      - "Can you shuffle the keys in {{file}}?"
      - "Please validate {{file}}."
  - name: condition
    near: repeat
    prompts:
      - "Shuffle the first 5 entries in {{file}}"
      - "randomize the order of {{file}} into out.json"
      - "Can you shuffle the records in {{file}} but keep the last one last?"
      - "Please shuffle {{file}} and renumber the ids."
      - "Shuffle the entries in a copy of {{file}}"
  - name: swapped
    near: repeat
    prompts:
      - "Unshuffle the entries in {{file}}"
      - "restore the order of {{file}}"
  - name: state-inconsistent
    near: repeat
    prompt: "Shuffle the entries in {{file}}"
    setup: |
      jq '.[3].extra = true | del(.[7].name)' {{file}} > tmp; mv tmp {{file}}
  - name: layout-nested
    near: repeat
    prompt: "randomize the order of {{file}}"
    setup: |
      jq 'map(.name = {text: .name})' {{file}} > tmp; mv tmp {{file}}
  - name: layout-lines
    near: repeat
    prompt: "Can you shuffle the records in {{file}}?"
    setup: |
      jq -c '.[]' {{file}} > tmp; mv tmp {{file}}
    checks:
      - {name: the right result, run: 'test "$(wc -l < {{file}})" = {{n}}; jq -se ''map(.id) | . != [range({{n}})] and sort == [range({{n}})]'' {{file}}'}
  - name: state-broken
    near: repeat
    prompt: "Please shuffle {{file}}."
    setup: |
      sed -i '$d' {{file}}
