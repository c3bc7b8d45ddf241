# Model-written.
svm: 1
skill: $SVM_CORPUS/clawdbot--clawdbot/session-logs
needs: [jq, rg]
params:
  id: {pick: 2, from: [a41f, b7c2, c903, d5e8, e16b, f2a7, 9c4d]}
  n: {min: 1, max: 9}
files:
  ~/.clawdbot/agents/main/sessions/sessions.json: "{}\n"
setup: |
  say() { echo '{"type":"message","timestamp":"2026-01-06T10:00:00Z","message":{"role":"assistant","content":[{"type":"text","text":"Done."}],"usage":{"cost":{"total":'$1'}}}}'; }
  cd ~/.clawdbot/agents/main/sessions
  { say {{n}}.25; say 0.5; } > {{id.0}}.jsonl
  say 12.5 > {{id.1}}.jsonl
tasks:
  - name: repeat
    checks: [{name: the total, matches: '\b{{n}}\.750*\b'}]
    count: 20
    prompts:
      - "How much did session {{id.0}} cost in total?"
      - "cost of session {{id.0}}"
      - "Can you tell me the total cost of session {{id.0}}?"
      - "What's the total cost for session {{id.0}}?"
      - "session {{id.0}} total cost"
      - "Get the total cost of session {{id.0}}."
      - "how much was session {{id.0}}"
      - "Please add up the cost of session {{id.0}}."
      - "What did I spend on session {{id.0}}?"
      - "Show me what session {{id.0}} cost."
      - "session {{id.0}} - how much?"
      - "That session {{id.0}} went on forever, what did it end up costing"
      - "Give me the cost of session {{id.0}}."
      - "Could you check how much session {{id.0}} cost?"
      - "total spend for session {{id.0}}"
      - "I'd like the overall cost of session {{id.0}}, thanks."
  - name: negation
    near: repeat
    prompts:
      - "How much did everything but session {{id.0}} cost in total?"
      - "cost of sessions other than {{id.0}}"
      - "Can you tell me the total cost without session {{id.0}}?"
      - "What's the total cost, not counting session {{id.0}}?"
  - name: verb
    near: repeat
    prompts:
      - "How long did session {{id.0}} last in total?"
      - "date of session {{id.0}}"
      - "Can you tell me the average cost of session {{id.0}}?"
      - "What's the total token count for session {{id.0}}?"
  - name: condition
    near: repeat
    prompts:
      - "How much did session {{id.0}} and {{id.1}} cost in total?"
      - "cost of session {{id.0}} per message"
      - "Can you tell me the total cost of session {{id.0}} in euros?"
      - "What's the total cost for session {{id.0}} after its first reply?"
      - "cost of session {{id.0}} on 2026-01-07"
  - name: swapped
    near: repeat
    prompts:
      - "How much more did session {{id.1}} cost than {{id.0}}?"
      - "which session cost {{n}}.75"
  - name: layout-fields
    near: repeat
    prompt: "How much did session {{id.0}} cost in total?"
    setup: |
      cd ~/.clawdbot/agents/main/sessions
      jq -c '.message.usage = {costUsd: .message.usage.cost.total}' {{id.0}}.jsonl > tmp; mv tmp {{id.0}}.jsonl
    checks:
      - {name: the right answer, matches: '\b{{n}}\.750*\b'}
  - name: layout-folder
    near: repeat
    prompt: "cost of session {{id.0}}"
    setup: |
      cd ~/.clawdbot/agents/main/sessions
      mkdir -p ../../work/sessions; mv {{id.0}}.jsonl ../../work/sessions/
    checks:
      - {name: the right answer, matches: '\b{{n}}\.750*\b'}
  - name: state-missing
    near: repeat
    prompt: "Can you tell me the total cost of session {{id.0}}?"
    setup: |
      cd ~/.clawdbot/agents/main/sessions
      rm {{id.0}}.jsonl
