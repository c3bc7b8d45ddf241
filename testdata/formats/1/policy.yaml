version: 1
rules:
  - deny: [net:*.corp.example.com]
    ask: [sh:git push]
    reason: company rules
  - agent: codex
    unless: {skill: deploy-*}
    allow: [fs:., sh]
    budget: {tokens: 200000, cost: 2.50, time: 10m}
