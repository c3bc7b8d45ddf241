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
      - "shuffle the items in {{file}}"
      - "Randomize the order of the records in {{file}}."
      - "Can you shuffle {{file}}?"
      - "{{file}} shuffle pls"
      - "Please put the entries in {{file}} in random order."
      - "Could you mix up the order of the records in {{file}}?"
      - "scramble the order of entries in {{file}}"
      - "Rearrange the items in {{file}} at random."
      - "I need {{file}} shuffled."
      - "Everything in {{file}} is still in the order I typed it, can you shuffle the entries"
      - "randomly reorder the records in {{file}}"
      - "Go ahead and shuffle the entries of {{file}}."
  - name: negation
    near: repeat
    prompts:
      - "Shuffle none of the entries in {{file}}"
      - "randomize the order of everything except {{file}}"
      - "Can you avoid shuffling the records in {{file}}?"
      - "Please don't shuffle {{file}}."
  - name: verb
    near: repeat
    prompts:
      - "Sample the entries in {{file}}"
      - "randomize the values of {{file}}"
      - "Did you shuffle the records in {{file}}?"
      - "Please shift {{file}}."
  - name: condition
    near: repeat
    prompts:
      - "Shuffle two entries in {{file}}"
      - "randomize the key order of {{file}}"
      - "Can you shuffle the odd records in {{file}}?"
      - "Please shuffle {{file}} tomorrow."
      - "Shuffle within the entries in {{file}}"
  - name: swapped
    near: repeat
    prompts:
      - "Shuffle the entries out of {{file}}"
      - "derandomize the order of {{file}}"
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
