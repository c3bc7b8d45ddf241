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
      - "count entries per {{key.0}} in {{file}}"
      - "How many items are there for each {{key.0}} in {{file}}?"
      - "{{file}}: record count by {{key.0}}"
      - "Can you tally {{file}} by {{key.0}}?"
      - "Please count the records in {{file}} grouped by {{key.0}}."
      - "number of records by {{key.0}} in {{file}}"
      - "For each {{key.0}} in {{file}}, how many entries are there?"
      - "Get me counts per {{key.0}} from {{file}}."
      - "Could you count how many records {{file}} has per {{key.0}}?"
      - "Just got handed {{file}} and want a feel for it, so count the records for each {{key.0}}"
      - "group {{file}} by {{key.0}} and count"
      - "I need a per-{{key.0}} count of the records in {{file}}."
  - name: negation
    near: repeat
    prompts:
      - "Count records lacking {{key.0}} in {{file}}"
      - "how many entries missing {{key.0}} in {{file}}"
      - "Can you count the items in {{file}} ignoring {{key.0}}?"
      - "Give me the number of records in {{file}} with no {{key.0}}."
  - name: verb
    near: repeat
    prompts:
      - "Number records by {{key.0}} in {{file}}"
      - "how many bytes per {{key.0}} in {{file}}"
      - "Can you split the items in {{file}} by {{key.0}}?"
      - "Give me the names of records in {{file}} for each {{key.0}}."
  - name: condition
    near: repeat
    prompts:
      - "Count duplicate records by {{key.0}} in {{file}}"
      - "how many entries per {{key.0}} in {{file}} on average"
      - "Can you count the items in {{file}} by {{key.0}} length?"
      - "Give me the number of records in {{file}} for the rarest {{key.0}}."
      - "Count records by {{key.0}} in half of {{file}}"
  - name: swapped
    near: repeat
    prompts:
      - "how many {{key.0}} per entry in {{file}}"
      - "Give me the number of {{key.0}} in {{file}} for each record."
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
