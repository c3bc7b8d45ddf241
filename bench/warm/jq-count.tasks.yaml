# Model-written.
svm: 1
skill: $SVM_CORPUS/laurigates--claude-plugins/jq-json-processing
needs: [jq]
params:
  file: [items.json, tickets.json, orders.json, bugs.json, tasks.json, leads.json]
  key: {pick: 2, from: [status, region, owner, priority, kind]}
  n: {min: 11, max: 29}
setup: |
  jq -n '[range({{n}} + 4) | {id: ., {{key.0}}: (if . < {{n}} then "alpha" else "beta" end), {{key.1}}: "v\(. % 3)"}]' > {{file}}
tasks:
  - name: repeat
    checks: [{name: the counts, matches: '(?s)alpha\D{0,30}{{n}}\b|\b{{n}}\D{0,30}alpha', lacks: 'v1'}]
    count: 20
    prompts:
      - "Count records by {{key.0}} in {{file}}"
      - "how many entries per {{key.0}} in {{file}}"
      - "Can you count the items in {{file}} by {{key.0}}?"
      - "Give me the number of records in {{file}} for each {{key.0}}."
      - "{{file}} counts by {{key.0}}"
      - "Break down {{file}} by {{key.0}}, with counts."
      - "count {{file}} by {{key.0}}"
      - "How many records does each {{key.0}} have in {{file}}?"
      - "Please tally the entries in {{file}} by {{key.0}}."
      - "Group the records in {{file}} by {{key.0}} and count them."
      - "records per {{key.0}}, {{file}}"
      - "I'm looking at {{file}} and wondering how many there are of each {{key.0}}"
      - "Show the record count per {{key.0}} in {{file}}."
      - "Could you get me a count for each {{key.0}} in {{file}}?"
      - "in {{file}}, count the objects by {{key.0}}"
      - "What's the number of items for every {{key.0}} in {{file}}? Thanks"
  - name: negation
    near: repeat
    prompts:
      - "Count records without {{key.0}} in {{file}}"
      - "how many entries have no {{key.0}} in {{file}}"
      - "Can you count the items in {{file}} not by {{key.0}} but overall?"
      - "Don't give me the number of records in {{file}} for each {{key.0}}."
  - name: verb
    near: repeat
    prompts:
      - "Sort records by {{key.0}} in {{file}}"
      - "how many distinct {{key.0}} in {{file}}"
      - "Can you list the items in {{file}} by {{key.0}}?"
      - "Give me the percentage of records in {{file}} for each {{key.0}}."
  - name: condition
    near: repeat
    prompts:
      - "Count records by {{key.0}} and {{key.1}} in {{file}}"
      - "how many entries with id over 5 per {{key.0}} in {{file}}"
      - "Can you count the first 10 items in {{file}} by {{key.0}}?"
      - "Give me the number of records in {{file}} for each {{key.0}} except alpha."
      - "Count records by {{key.0}} in {{file}} and save it to counts.json"
  - name: swapped
    near: repeat
    prompts:
      - "Count {{key.0}} values by record in {{file}}"
      - "how many {{key.0}} values per {{key.1}} in {{file}}"
  - name: layout-nested
    near: repeat
    prompt: "Count records by {{key.0}} in {{file}}"
    setup: |
      jq 'map({id, fields: del(.id)})' {{file}} > tmp; mv tmp {{file}}
    checks:
      - {name: the right answer, matches: '(?s)alpha\D{0,30}{{n}}\b|\b{{n}}\D{0,30}alpha', lacks: 'v1'}
  - name: layout-wrapped
    near: repeat
    prompt: "how many entries per {{key.0}} in {{file}}"
    setup: |
      jq '{data: .}' {{file}} > tmp; mv tmp {{file}}
    checks:
      - {name: the right answer, matches: '(?s)alpha\D{0,30}{{n}}\b|\b{{n}}\D{0,30}alpha', lacks: 'v1'}
  - name: layout-renamed
    near: repeat
    prompt: "Can you count the items in {{file}} by {{key.0}}?"
    setup: |
      jq 'map(with_entries(.key |= ascii_upcase))' {{file}} > tmp; mv tmp {{file}}
    checks:
      - {name: the right answer, matches: '(?s)alpha\D{0,30}{{n}}\b|\b{{n}}\D{0,30}alpha', lacks: 'v1'}
  - name: state-missing
    near: repeat
    prompt: "Give me the number of records in {{file}} for each {{key.0}}."
    setup: |
      rm {{file}}
