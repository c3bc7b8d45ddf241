# Cases for the steps that code owns. vm/internal/conformance/runs.go describes the form.

- name: set, check and output
  plan: |
    inputs: {n: {type: integer, default: 4}}
    steps:
      - {id: squares, set: "[i * i for i in range(n)]"}
      - check: sum(squares) == 14
    output: {value: squares, type: array}
  output: [0, 1, 4, 9]

- name: a template writes a large number in full
  plan: |
    steps:
      - check: "False"
        message: ${{ 1234567.89 }} ${{ -2e6 }} ${{ 1500000.0 }} ${{ 1e16 }} ${{ 0.5 }}
  error: {code: E_STEP_FAILED, message: 1234567.89 -2000000.0 1500000.0 1e+16 0.5}

- name: a failed check names its step
  plan: |
    steps:
      - {id: limit, check: 1 > 2, message: "too few: ${{ 1 }}"}
  error: {code: E_STEP_FAILED, message: "too few: 1", step: limit}

- name: a skipped step is None
  plan: |
    steps:
      - {id: a, if: task == "x", set: "1"}
    output: {value: "[a]"}
  output: [null]

- name: return ends the run from inside a loop
  plan: |
    steps:
      - each: "[1, 2, 3]"
        steps:
          - {if: item == 2, return: item * 10}
      - {check: "False"}
  output: 20

- name: an id shadows an input and a built-in only after it
  plan: |
    inputs: {text: {type: string, default: abc}}
    steps:
      - {id: size, set: len(text)}
      - each: "[1]"
        id: inner
        steps:
          - {id: before, set: text}
          - {id: index, set: before + "!"}
    output: {value: "[size, inner]"}
  output: [3, ["abc!"]]

- name: task and arguments
  plan: |
    steps:
      - set: "[task, arguments, argv]"
  input: {task: do it, arguments: [a, b c]}
  output: [do it, a b c, [a, b c]]

- name: an output must fit its type
  plan: |
    steps:
      - {id: v, set: 'json.decode("1.5")'}
    output: {value: v, type: integer}
  error: {code: E_STEP_FAILED, message: output must be of type integer}

- name: an input must fit its type
  plan: |
    inputs: {tag: {type: string, pattern: '^v[0-9]'}}
    steps: [{set: tag}]
  input: {inputs: {tag: one}}
  error: {code: E_INPUT, message: "input.tag must match ^v[0-9]"}

- name: text helpers
  plan: |
    steps:
      - set: |
          [slug("Fix: the Crash!"), words("a 'b c' d\\ e \"\""), re.search("(a)(x)?", "ba"), re.search("z", "ba"),
           re.findall("[0-9]+", "a1 b22"), re.sub("(\\w)=(\\w)", "\\2=\\1", "a=b c=d"), re.split(", *", "a, b,c")]
  output: [fix-the-crash, [a, b c, d e, ""], [a, a, null], null, ["1", "22"], b=a d=c, [a, b, c]]

- name: read, then write
  plan: |
    steps:
      - {id: file, read: in.txt}
      - {write: "out/${{ 1 + 1 }}.txt", text: "${{ file.text.upper() }} $${{ kept }}"}
  calls:
    - {import: svm:fs.read, key: file, args: {path: in.txt}, value: {text: hello}}
    - {import: svm:fs.write, key: write, args: {path: out/2.txt, content: [{text: HELLO}, {text: " ${{ kept }}"}]}}
  output: null

- name: the skill's own files need no grant
  plan: |
    steps:
      - {id: own, read: "${{ skill_dir }}/data/a.txt"}
    output: {value: own.text}
  files: {data/a.txt: packed}
  lacks: [svm:fs.read]
  output: packed

- name: values reach a script as data, and its state carries over
  plan: |
    inputs: {names: {type: array, items: {type: string}}}
    steps:
      - run: X=1; ls ${{ names }}
      - {id: second, run: echo $X}
    output: {value: second.stdout}
  input: {inputs: {names: ["a b", "$(c)"]}}
  calls:
    - {import: svm:sh.run, key: run, args: {values: [["a b", "$(c)"]]}, value: {stdout: {}, stderr: {}, code: 0, state: X=1}}
    - {import: svm:sh.run, key: second, args: {state: X=1}, value: {stdout: {text: "1\n"}, stderr: {}, code: 0}}
  output: "1\n"

- name: a value may not pass for an option
  plan: |
    inputs: {since: {type: string}}
    steps:
      - run: git log ${{ since }}..HEAD
  input: {inputs: {since: --output=x}}
  error: {code: E_STEP_FAILED, message: would take for an option}

- name: unless its type allows it
  plan: |
    inputs: {mode: {enum: [--soft, --hard]}}
    steps:
      - {run: "git reset ${{ mode }}", ok: [1]}
  input: {inputs: {mode: --soft}}
  calls:
    - {import: svm:sh.run, args: {values: [[--soft]]}, value: {stdout: {}, stderr: {}, code: 1}}
  output: {stdout: "", stderr: "", code: 1}

- name: a value in shell arithmetic must be an integer
  plan: |
    steps:
      - run: echo $(( ${{ task }} + 1 ))
  input: {task: "a[$(id)]"}
  error: {code: E_STEP_FAILED, message: must be an integer}

- name: an exit code fails the step
  plan: |
    steps: [{run: make}]
  calls:
    - {import: svm:sh.run, value: {stdout: {}, stderr: {text: "no rule\n"}, code: 2}}
  error: {code: E_STEP_FAILED, message: "exited with 2: no rule", step: run}

- name: a large result can be passed on but not computed with
  plan: |
    steps:
      - {id: big, run: cat log}
      - {write: copy, text: "${{ big.stdout }}"}
      - {id: size, set: len(big.stdout)}
  calls:
    - {import: svm:sh.run, value: {stdout: {blob: {hash: ab, size: 99999999, head: h, tail: t}}, stderr: {}, code: 0}}
    - {import: svm:fs.write, args: {content: [{blob: {hash: ab}}]}}
  error: {code: E_LIMIT, step: size}

- name: values in a URL stay in their place
  plan: |
    steps:
      - {id: page, fetch: "http://h/${{ task }}?q=${{ task }}"}
    output: {value: page.status}
  input: {task: "a/é&b?"}
  calls:
    - {import: svm:net.fetch, args: {url: "http://h/a/%C3%A9%26b%3F?q=a%2F%C3%A9%26b%3F", method: GET}, value: {status: 200, body: {}}}
  output: 200

- name: a GET is tried again after a passing fault, a POST is not
  plan: |
    steps:
      - {id: get, fetch: "http://h/"}
      - {id: post, fetch: "http://h/", body: x}
  calls:
    - {import: svm:net.fetch, key: get, value: {status: 503, body: {}}}
    - {import: svm:net.fetch, key: "get#1", value: {status: 200, body: {}}}
    - {import: svm:net.fetch, key: post, args: {method: POST}, value: {status: 503, body: {}}}
  error: {code: E_STEP_FAILED, step: post, fault: network}

- name: variables
  plan: |
    steps:
      - set: '[env("A"), env("B")]'
  calls:
    - {import: svm:env.get, args: {name: A}, value: one}
    - {import: svm:env.get, args: {name: B}}
  output: [one, null]

- name: a tool of another server
  plan: |
    steps:
      - {tool: issues.create, args: {title: task}}
  input: {task: Crash}
  calls:
    - {import: svm:mcp.call, args: {server: issues, tool: create, args: {title: Crash}}, value: {number: 7}}
  output: {number: 7}

- name: until repeats, and keys each round
  plan: |
    steps:
      - id: poll
        until: probe.code == 0
        max: 3
        steps: [{id: probe, run: ready, ok: any}]
    output: {value: poll.code}
  calls:
    - {import: svm:sh.run, key: "poll[0].probe", value: {stdout: {}, stderr: {}, code: 1}}
    - {import: svm:sh.run, key: "poll[1].probe", value: {stdout: {}, stderr: {}, code: 0}}
  output: 0

- name: until is bounded
  plan: |
    steps:
      - {until: task == "x", max: 2, steps: [{set: "1"}]}
  error: {code: E_STEP_FAILED, message: after 2 rounds}

- name: retry, then fall back
  plan: |
    steps:
      - id: build
        run: make
        retry: {max: 1, delay: 1ms}
        on_error: [{set: error.code}]
  calls:
    - {import: svm:sh.run, key: build, value: {stdout: {}, stderr: {}, code: 1}}
    - {import: svm:sh.run, key: "build#1", error: {code: E_LIMIT, message: slow, fault: timeout}}
  output: E_LIMIT

- name: a retry rule can name its faults
  plan: |
    steps:
      - {run: make, retry: {max: 5, on: [conflict]}, on_error: continue}
  calls:
    - {import: svm:sh.run, value: {stdout: {}, stderr: {}, code: 1, fault: permission}}
  output: null

- name: a called skill has its own names, folder and early return
  plan: |
    steps:
      - {id: twice, call: double, args: {n: "21"}}
    output: {value: "[twice]"}
  files:
    double/SKILL.md: "# Double\n\nDouble a number.\n"
    double/skill.plan.yaml: |
      svm: 1
      inputs: {n: {type: integer}}
      steps:
        - return: "[n * 2, skill_dir]"
  input: {skill_dir: /s}
  output: [[42, /s/.calls/double]]

- name: overlapping iterations keep their order
  plan: |
    steps:
      - {each: "range(5)", parallel: 3, steps: [{set: item * 2}]}
  output: [0, 2, 4, 6, 8]

- name: a run that must lack an import is refused before any effect
  plan: |
    steps:
      - read: a
      - {write: tmp/b, text: x}
  lacks: [svm:fs.write]
  outcome: blocked
  error: {code: E_CAP_MISSING, hint: "--caps=fs:./tmp/b"}

- name: a branch that lacks an import is blocked when it is taken
  plan: |
    steps:
      - {id: a, read: a}
      - {id: save, if: a.text == "go", write: b, text: x, on_error: continue}
  lacks: [svm:fs.write]
  calls:
    - {import: svm:fs.read, value: {text: go}}
  outcome: blocked
  error: {code: E_CAP_MISSING, step: save}

- name: an endless computation runs out of fuel
  plan: |
    steps:
      - {id: spin, set: "[0 for a in range(1000000000) for b in range(1000000000) if False]", on_error: continue}
  input: {fuel: 200000}
  error: {code: E_LIMIT, message: fuel, step: spin}

- name: a memory bomb is stopped
  plan: |
    steps:
      - {id: bomb, set: '["x" * 1000000 + str(i) for i in range(1000)]'}
  input: {memory: 8000000}
  error: {code: E_LIMIT, message: memory, step: bomb}

- name: the memory limit can be a few pages
  plan: "steps: [{set: task * 100000}]"
  input: {task: "0123456789", memory: 262144}
  error: {code: E_LIMIT, message: memory}

- name: calls nest only so deep
  plan: |
    steps:
      - {id: deep, set: "(lambda f: f(f))(lambda f: f(f))"}
  error: {code: E_LIMIT, message: nest too deeply, step: deep}

- name: values nest only so deep
  plan: |
    steps:
      - {id: deep, set: 'json.decode("[" * 1001)'}
  error: {code: E_STEP_FAILED, message: nested more than 1000 levels, step: deep, fault: format}

- name: a large result cannot be a word of a script
  plan: |
    steps:
      - {id: big, read: log}
      - {id: show, run: "echo ${{ big.text }}"}
  calls:
    - {import: svm:fs.read, value: {blob: {hash: ab, size: 99999999, head: h, tail: t}}}
  error: {code: E_LIMIT, message: too large for a command line, step: show}

- name: waiting to retry counts against a timeout
  plan: |
    steps:
      - id: group
        timeout: 1ms
        steps: [{id: flaky, check: task, retry: {max: 2, delay: 20ms}}]
  error: {code: E_LIMIT, message: ran out of time, step: flaky, fault: timeout}

- name: overlapping calls are answered in any order
  plan: |
    steps:
      - {id: all, each: '["a", "b", "c"]', parallel: 2, steps: [{id: file, read: "${{ item }}"}], value: file.text}
  calls:
    - {import: svm:fs.read, key: "all[1].file", value: {text: B}}
    - {import: svm:fs.read, key: "all[2].file", value: {text: C}}
    - {import: svm:fs.read, key: "all[0].file", value: {text: A}}
  output: [A, B, C]
