# Cases for what a host refuses, and for what it leaves to its caller.

- name: E_CAP_MISSING blocks a run, whatever the step does about failures
  plan: "steps: [{id: job, run: make, on_error: continue}]"
  calls: [{import: svm:sh.run, error: {code: E_CAP_MISSING, message: refused}}]
  outcome: blocked
  error: {code: E_CAP_MISSING, step: job}

- name: E_CAP_DENIED blocks a run, whatever the step does about failures
  plan: "steps: [{id: job, run: make, on_error: continue}]"
  calls: [{import: svm:sh.run, error: {code: E_CAP_DENIED, message: refused}}]
  outcome: blocked
  error: {code: E_CAP_DENIED, step: job}

- name: E_POLICY_DENIED blocks a run, whatever the step does about failures
  plan: "steps: [{id: job, run: make, on_error: continue}]"
  calls: [{import: svm:sh.run, error: {code: E_POLICY_DENIED, message: refused}}]
  outcome: blocked
  error: {code: E_POLICY_DENIED, step: job}

- name: E_UNCONFINED blocks a run, whatever the step does about failures
  plan: "steps: [{id: job, run: make, on_error: continue}]"
  calls: [{import: svm:sh.run, error: {code: E_UNCONFINED, message: refused}}]
  outcome: blocked
  error: {code: E_UNCONFINED, step: job}

- name: E_ENV_DEP_MISSING blocks a run, whatever the step does about failures
  plan: "steps: [{id: job, run: make, on_error: continue}]"
  calls: [{import: svm:sh.run, error: {code: E_ENV_DEP_MISSING, message: refused}}]
  outcome: blocked
  error: {code: E_ENV_DEP_MISSING, step: job}

- name: E_ENV_PATH_MISSING blocks a run, whatever the step does about failures
  plan: "steps: [{id: job, run: make, on_error: continue}]"
  calls: [{import: svm:sh.run, error: {code: E_ENV_PATH_MISSING, message: refused}}]
  outcome: blocked
  error: {code: E_ENV_PATH_MISSING, step: job}

- name: E_CONSTRAINT_UNRESOLVED blocks a run, whatever the step does about failures
  plan: "steps: [{id: job, run: make, on_error: continue}]"
  calls: [{import: svm:sh.run, error: {code: E_CONSTRAINT_UNRESOLVED, message: refused}}]
  outcome: blocked
  error: {code: E_CONSTRAINT_UNRESOLVED, step: job}

- name: a model is told of every kind of refusal
  plan: "steps: [{agent: Try it.}]"
  calls:
    - {import: svm:model.agent, value: {calls: [{tool: sh, args: {script: try E_CAP_MISSING}}]}}
    - {import: svm:sh.run, error: {code: E_CAP_MISSING, message: refused}}
    - {import: svm:model.agent, value: {calls: [{tool: sh, args: {script: try E_CAP_DENIED}}]}}
    - {import: svm:sh.run, error: {code: E_CAP_DENIED, message: refused}}
    - {import: svm:model.agent, value: {calls: [{tool: sh, args: {script: try E_POLICY_DENIED}}]}}
    - {import: svm:sh.run, error: {code: E_POLICY_DENIED, message: refused}}
    - {import: svm:model.agent, value: {calls: [{tool: sh, args: {script: try E_UNCONFINED}}]}}
    - {import: svm:sh.run, error: {code: E_UNCONFINED, message: refused}}
    - {import: svm:model.agent, value: {calls: [{tool: sh, args: {script: try E_ENV_DEP_MISSING}}]}}
    - {import: svm:sh.run, error: {code: E_ENV_DEP_MISSING, message: refused}}
    - {import: svm:model.agent, value: {calls: [{tool: sh, args: {script: try E_ENV_PATH_MISSING}}]}}
    - {import: svm:sh.run, error: {code: E_ENV_PATH_MISSING, message: refused}}
    - {import: svm:model.agent, value: {calls: [{tool: sh, args: {script: try E_CONSTRAINT_UNRESOLVED}}]}}
    - {import: svm:sh.run, error: {code: E_CONSTRAINT_UNRESOLVED, message: refused}}
    - {import: svm:model.agent, args: {results: [{ok: false, error: {code: E_CONSTRAINT_UNRESOLVED}}]}, value: {result: gave up}}
  output: gave up

- name: a plan that names a fault is given the refusal
  plan: "steps: [{run: make, retry: {max: 1, delay: 0, on: [permission]}}]"
  calls:
    - {import: svm:sh.run, error: {code: E_CAP_DENIED, message: refused, fault: permission}}
    - {import: svm:sh.run, value: {stdout: {text: made}, stderr: {}, code: 0}}
  output: {stdout: made, stderr: "", code: 0}

- name: a model that fails blocks the run
  plan: "steps: [{id: name, ask: Name it.}]"
  calls: [{import: svm:model.ask, error: {code: E_MODEL, message: overloaded}}]
  outcome: blocked
  error: {code: E_MODEL, step: name}

- name: steps that overlap a refused one still finish
  plan: |
    steps:
      - {id: all, each: '["a", "b", "c"]', parallel: 3, steps: [{id: file, read: "${{ item }}"}]}
  calls:
    - {import: svm:fs.read, key: "all[1].file", error: {code: E_CAP_DENIED, message: refused}}
    - {import: svm:fs.read, key: "all[2].file", value: {text: c}}
    - {import: svm:fs.read, key: "all[0].file", value: {text: a}}
  outcome: blocked
  error: {code: E_CAP_DENIED, step: file}

- name: a branch is blocked without svm:fs.read
  plan: |
    steps: [{id: branch, if: task, read: a}]
  input: {task: go}
  lacks: [svm:fs.read]
  outcome: blocked
  error: {code: E_CAP_MISSING, step: branch}

- name: a branch is blocked without svm:sh.run
  plan: |
    steps: [{id: branch, if: task, run: make}]
  input: {task: go}
  lacks: [svm:sh.run]
  outcome: blocked
  error: {code: E_CAP_MISSING, step: branch}

- name: a branch is blocked without svm:net.fetch
  plan: |
    steps: [{id: branch, if: task, fetch: "http://h/"}]
  input: {task: go}
  lacks: [svm:net.fetch]
  outcome: blocked
  error: {code: E_CAP_MISSING, step: branch}

- name: a branch is blocked without svm:env.get
  plan: |
    steps: [{id: branch, if: task, set: 'env("A")'}]
  input: {task: go}
  lacks: [svm:env.get]
  outcome: blocked
  error: {code: E_CAP_MISSING, step: branch}

- name: a branch is blocked without svm:mcp.call
  plan: |
    steps: [{id: branch, if: task, tool: issues.list}]
  input: {task: go}
  lacks: [svm:mcp.call]
  outcome: blocked
  error: {code: E_CAP_MISSING, step: branch}

- name: a branch that lacks an import costs nothing unless it is taken
  plan: "steps: [{if: task, run: make}, {set: '1'}]"
  lacks: [svm:sh.run]
  output: 1

- name: an ask waits for a caller
  plan: "steps: [{id: file, read: a}, {ask: Sum it up., with: file.text}]"
  caller: true
  calls: [{import: svm:fs.read, value: {text: notes}}]
  outcome: waiting

- name: an agent waits for a caller
  plan: "steps: [{agent: Tidy up.}]"
  caller: true
  outcome: waiting

- name: a confirm waits for a person, even with a model
  plan: "steps: [{confirm: 'Go on?'}, {run: make}]"
  outcome: waiting
