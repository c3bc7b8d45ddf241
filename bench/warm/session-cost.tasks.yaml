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
      - "total cost of session {{id.0}}"
      - "What did session {{id.0}} cost?"
      - "How much did I pay for session {{id.0}} altogether?"
      - "Can you get the cost for session {{id.0}}?"
      - "session {{id.0}} cost?"
      - "Please tell me how much session {{id.0}} cost overall."
      - "Sum up the cost of session {{id.0}}."
      - "what's the total spend on session {{id.0}}"
      - "Could you work out the total cost of session {{id.0}}?"
      - "Doing my expenses and I can't remember what session {{id.0}} came to, how much was it?"
      - "I need the total cost for session {{id.0}}."
      - "look up the cost of session {{id.0}}"
  - name: negation
    near: repeat
    prompts:
      - "How much did all sessions except {{id.0}} cost in total?"
      - "cost excluding session {{id.0}}"
      - "Can you tell me the total cost outside session {{id.0}}?"
      - "What's the total cost for every session but {{id.0}}?"
  - name: verb
    near: repeat
    prompts:
      - "How much did session {{id.0}} write in total?"
      - "model of session {{id.0}}"
      - "Can you tell me the peak cost of session {{id.0}}?"
      - "What's the total time for session {{id.0}}?"
  - name: condition
    near: repeat
    prompts:
      - "How much did session {{id.0}} cost in tokens?"
      - "input cost of session {{id.0}}"
      - "Can you tell me the total cost of session {{id.0}}'s last message?"
      - "What's the total cost for sessions since {{id.0}}?"
      - "daily cost of session {{id.0}}"
  - name: swapped
    near: repeat
    prompts:
      - "How much did the session before {{id.0}} cost in total?"
      - "What's the total cost after session {{id.0}}?"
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
