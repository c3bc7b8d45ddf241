svm: 1
fixture: configs
entry: repair
cases:
  - name: leaves a sound file alone
    inputs: {file: sound.json}
    expect:
      - output: already valid
      - escalated: false
      - file: {path: sound.json, unchanged: true}

  - name: does not take the model's word for a repair
    inputs: {file: broken.json}
    answers:
      - fix: I fixed it.
      - fix:
          calls: [{tool: edit, args: {path: broken.json, old: '80,', new: '80'}}]
          result: It had a trailing comma.
    replies: [reformat]
    expect:
      - output: {contains: comma}
      - before: [{write: broken.json, step: fix}, jq . broken.json]
      - approved: {run: jq . broken.json, answer: reformat}
      - file: {path: broken.json, fits: {type: object, properties: {port: {const: 80}}, required: [port]}}

  - name: lists the keys
    entry: keys
    inputs: {file: sound.json}
    expect:
      - output: [host, port]
      - arguments: {run: jq, fit: {type: array, maxItems: 3}}
