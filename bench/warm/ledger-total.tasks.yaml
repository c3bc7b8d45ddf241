# Model-written.
svm: 1
skill: ../suite/ledger
needs: [python3]
params:
  n: {min: 11, max: 89}
  c: {pick: 2, from: [food, transport, home, health, fun]}
  m:
    - {name: February, number: "02"}
    - {name: March, number: "03"}
    - {name: April, number: "04"}
    - {name: June, number: "06"}
    - {name: August, number: "08"}
    - {name: October, number: "10"}
files:
  ledger.json: |
    [{"id": 1, "date": "2026-{{m.number}}-02", "cents": {{n}}00, "category": "{{c.0}}", "note": "one"},
     {"id": 2, "date": "2026-{{m.number}}-09", "cents": 75, "category": "{{c.0}}", "note": "two"},
     {"id": 3, "date": "2026-{{m.number}}-11", "cents": 9200, "category": "{{c.1}}", "note": "three"},
     {"id": 4, "date": "2026-01-01", "cents": 1800, "category": "{{c.0}}", "note": "four"}]
tasks:
  - name: repeat
    checks: [{name: figure, matches: '\b{{n}}\.75\b'}]
    count: 20
    prompts:
      - "How much did I spend on {{c.0}} during {{m.name}} 2026?"
      - "total {{c.0}} spending in {{m.name}} 2026"
      - "Can you tell me what I spent on {{c.0}} in {{m.name}} 2026?"
      - "What's my total for {{c.0}} in {{m.name}} 2026?"
      - "how much did I spend on {{c.0}} in {{m.name}} 2026"
      - "What was my {{c.0}} spending in {{m.name}} 2026?"
      - "{{c.0}} expenses {{m.name}} 2026, total"
      - "Can you total my {{c.0}} spending for {{m.name}} 2026?"
      - "Add up what I spent on {{c.0}} in {{m.name}} 2026."
      - "Please tell me the total spent on {{c.0}} in {{m.name}} 2026."
      - "In {{m.name}} 2026, how much did I pay for {{c.0}}?"
      - "total spent on {{c.0}}, {{m.name}} 2026"
      - "Could you sum my {{c.0}} costs for {{m.name}} 2026?"
      - "Going over my budget and I'm wondering what {{c.0}} came to in {{m.name}} 2026"
      - "I need the total for {{c.0}} in {{m.name}} 2026."
      - "what did my {{c.0}} expenses add up to in {{m.name}} 2026?"
  - name: negation
    near: repeat
    prompts:
      - "How much did I spend except on {{c.0}} during {{m.name}} 2026?"
      - "total {{c.0}} spending not in {{m.name}} 2026"
      - "Can you tell me what I spent apart from {{c.0}} in {{m.name}} 2026?"
      - "What's my total without {{c.0}} in {{m.name}} 2026?"
  - name: verb
    near: repeat
    prompts:
      - "How much did I save on {{c.0}} during {{m.name}} 2026?"
      - "median {{c.0}} spending in {{m.name}} 2026"
      - "Can you tell me when I spent on {{c.0}} in {{m.name}} 2026?"
      - "What's my budget for {{c.0}} in {{m.name}} 2026?"
  - name: condition
    near: repeat
    prompts:
      - "How much should I spend on {{c.0}} during {{m.name}} 2026?"
      - "total {{c.0}} spending in late {{m.name}} 2026"
      - "Can you tell me what I spent on {{c.0}} in {{m.name}} 2026 per day?"
      - "What's my weekend total for {{c.0}} in {{m.name}} 2026?"
      - "total {{c.0}} spending in {{m.name}} 2026 vs 2025"
  - name: swapped
    near: repeat
    prompts:
      - "How much did I spend on {{c.0}} after {{m.name}} 2026?"
      - "What's my total for {{c.0}} until {{m.name}} 2026?"
  - name: layout-dates
    near: repeat
    prompt: "How much did I spend on {{c.0}} during {{m.name}} 2026?"
    setup: |
      sed -Ei 's#"2026-([0-9]+)-([0-9]+)"#"\2/\1/2026"#' ledger.json
    checks:
      - {name: the right answer, matches: '\b{{n}}\.75\b'}
  - name: layout-folder
    near: repeat
    prompt: "total {{c.0}} spending in {{m.name}} 2026"
    setup: |
      mkdir finance; mv ledger.json finance/
    checks:
      - {name: the right answer, matches: '\b{{n}}\.75\b'}
  - name: layout-fields
    near: repeat
    prompt: "Can you tell me what I spent on {{c.0}} in {{m.name}} 2026?"
    setup: |
      sed -i 's/"cents"/"amount_cents"/' ledger.json
    checks:
      - {name: the right answer, matches: '\b{{n}}\.75\b'}
