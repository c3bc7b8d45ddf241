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
      - "{{c.0}} total, {{m.name}} 2026"
      - "how much went on {{c.0}} in {{m.name}} 2026"
      - "Show my {{c.0}} spending for {{m.name}} 2026."
      - "Please add up my {{c.0}} expenses for {{m.name}} 2026."
      - "For {{m.name}} 2026, what did I spend on {{c.0}}?"
      - "what did {{c.0}} cost me in {{m.name}} 2026"
      - "{{m.name}} 2026 {{c.0}} spend?"
      - "Bit scared to ask, but how much did I drop on {{c.0}} in {{m.name}} 2026"
      - "Give me the {{c.0}} total for {{m.name}} 2026."
      - "Could you check how much I spent on {{c.0}} in {{m.name}} 2026?"
      - "sum of {{c.0}} expenses in {{m.name}} 2026"
      - "I'd like to know my total spending on {{c.0}} in {{m.name}} 2026, thanks."
  - name: negation
    near: repeat
    prompts:
      - "How much did I not spend on {{c.0}} during {{m.name}} 2026, just on the rest?"
      - "total non-{{c.0}} spending in {{m.name}} 2026"
      - "Can you tell me what I spent on everything but {{c.0}} in {{m.name}} 2026?"
      - "What's my total for {{c.0}} outside {{m.name}} 2026?"
  - name: verb
    near: repeat
    prompts:
      - "How often did I spend on {{c.0}} during {{m.name}} 2026?"
      - "average {{c.0}} spending in {{m.name}} 2026"
      - "Can you delete what I spent on {{c.0}} in {{m.name}} 2026?"
      - "What's my largest expense for {{c.0}} in {{m.name}} 2026?"
  - name: condition
    near: repeat
    prompts:
      - "How much did I spend on {{c.0}} and {{c.1}} during {{m.name}} 2026?"
      - "total {{c.0}} spending in the first week of {{m.name}} 2026"
      - "Can you tell me what I spent on {{c.0}} in {{m.name}} 2026 in dollars?"
      - "What's my total for {{c.0}} in {{m.name}} 2026, ignoring anything under 1 euro?"
      - "total {{c.0}} spending in January and {{m.name}} 2026"
  - name: swapped
    near: repeat
    prompts:
      - "How much did I spend on {{c.0}} before {{m.name}} 2026?"
      - "total {{c.0}} refunds in {{m.name}} 2026"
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
