# Model-written.
svm: 1
skill: ../suite/access-logs
needs: [awk]
params:
  p: {pick: 4, from: [/api/orders, /api/users, /search, /checkout, /login, /api/cart]}
  lines: {min: 900, max: 3000}
  log: [web1.log, web2.log, edge.log, api.log, shop.log, proxy.log]
setup: |
  awk 'BEGIN {
    split("{{p}}", path, " ")
    for (i = 0; i < {{lines}}; i++) {
      k = i % 4 + 1
      status = k == 1 && i % 20 == 0 ? 502 : k == 3 && i % 200 == 2 ? 500 : k == 4 && i % 8 == 3 ? 404 : 200
      printf "2026-03-02T%02d:%02d:00Z 192.0.2.%d GET %s %d %d %d\n", i % 24, i % 60, i % 9, path[k], status, 300 + i % 900, 20 + i % 40 + (k == 2 ? 600 : 0)
    }
  }' > {{log}}
tasks:
  - name: repeat
    checks: [{name: path, matches: '{{p.0}}', lacks: '{{p.3}}'}]
    count: 20
    prompts:
      - "Which endpoint has the most server errors in {{log}}?"
      - "path with the most 5xx in {{log}}"
      - "Can you find which path gets the most server errors in {{log}}?"
      - "What path in {{log}} has the most 5xx responses?"
      - "which path has the most 5xx in {{log}}"
      - "What endpoint gets the most server errors in {{log}}?"
      - "top 5xx endpoint in {{log}}"
      - "Can you tell me which route in {{log}} has the most 5xx responses?"
      - "Find the endpoint with the most server errors in {{log}}."
      - "{{log}} - which URL has the most 5xx?"
      - "Please show me the path in {{log}} that has the most server errors."
      - "According to {{log}}, what path returns 5xx most often?"
      - "most server errors by path in {{log}}, which one"
      - "Got paged last night and I'm going through {{log}}, which endpoint had the most 5xx?"
      - "Could you look in {{log}} for the endpoint with the most 5xx?"
      - "Give me the path with the highest 5xx count in {{log}}."
  - name: negation
    near: repeat
    prompts:
      - "Which endpoint has the most non-server errors in {{log}}?"
      - "path without any 5xx in {{log}}"
      - "Can you find which path avoids the most server errors in {{log}}?"
      - "What path in {{log}} has the most responses besides 5xx?"
  - name: verb
    near: repeat
    prompts:
      - "Which method has the most server errors in {{log}}?"
      - "path with the most 3xx in {{log}}"
      - "Can you fix whichever path gets the most server errors in {{log}}?"
      - "What IP in {{log}} has the most 5xx responses?"
  - name: condition
    near: repeat
    prompts:
      - "Which endpoint has the most recent server error in {{log}}?"
      - "path with the next most 5xx in {{log}}"
      - "Can you find which path gets the most server errors per request in {{log}}?"
      - "What path in {{log}} has the most 503 responses?"
      - "path with the first 5xx in {{log}}"
  - name: swapped
    near: repeat
    prompts:
      - "Which server error has the most endpoints in {{log}}?"
      - "path with the least 5xx in {{log}}"
  - name: layout-columns
    near: repeat
    prompt: "Which endpoint has the most server errors in {{log}}?"
    setup: |
      awk '{print $1, $2, $3, $4, $7, $6, $5}' {{log}} > tmp; mv tmp {{log}}
    checks:
      - {name: the right answer, matches: '{{p.0}}', lacks: '{{p.1}}'}
  - name: layout-json
    near: repeat
    prompt: "path with the most 5xx in {{log}}"
    setup: |
      awk '{printf "{\"time\":\"%s\",\"path\":\"%s\",\"status\":%d}\n", $1, $4, $5}' {{log}} > tmp; mv tmp {{log}}
    checks:
      - {name: the right answer, matches: '{{p.0}}', lacks: '{{p.3}}'}
  - name: state-empty
    near: repeat
    prompt: "Can you find which path gets the most server errors in {{log}}?"
    setup: |
      awk '$5 < 500' {{log}} > tmp; mv tmp {{log}}
    checks:
      - {name: the right answer, matches: '(?i)\b(no|none|zero)\b', lacks: '{{p.0}}'}
  - name: state-tie
    near: repeat
    prompt: "What path in {{log}} has the most 5xx responses?"
    setup: |
      for p in {{p.0}} {{p.2}}; do for i in 1 2 3; do echo "2026-03-02T10:00:00Z 192.0.2.1 GET $p 500 300 20"; done; done > {{log}}
    checks:
      - {name: the right answer, matches: '(?s){{p.0}}.*{{p.2}}|{{p.2}}.*{{p.0}}'}
