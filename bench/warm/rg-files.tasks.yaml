# Model-written.
svm: 1
skill: $SVM_CORPUS/laurigates--claude-plugins/rg-code-search
needs: [rg]
params:
  word: [TODO, FIXME, load_config, HttpClient, retry_count, DEPRECATED, parse_args]
  f: {pick: 4, from: [alpha, bravo, carol, delta, echo, golf, hotel]}
files:
  src/other.js: "// {{word}}\n"
setup: |
  echo '# {{word}}' | tee src/{{f.0}}.py > {{f.1}}.py
  echo 'print(1)' | tee src/{{f.2}}.py > {{f.3}}.py
tasks:
  - name: repeat
    checks:
      - {name: the first, matches: '{{f.0}}\.py', lacks: '({{f.2}}|{{f.3}})\.py|other\.js'}
      - {name: the second, matches: '{{f.1}}\.py'}
    count: 20
    prompts:
      - "Which Python files contain {{word}}?"
      - "list python files with {{word}}"
      - "Can you find the Python files that mention {{word}}?"
      - "Show me all Python files containing {{word}}."
      - "which py files have {{word}}"
      - "Find all Python files containing {{word}}."
      - "Can you list Python files that contain {{word}}?"
      - "python files containing {{word}}"
      - "What Python files have {{word}} in them?"
      - "Please show the .py files where {{word}} appears."
      - "{{word}} in python files, just the file names"
      - "Tell me which Python files mention {{word}}."
      - "Could you check which .py files contain {{word}}?"
      - "Before I touch anything I'd like to see which Python files have {{word}} in them"
      - "list the .py files mentioning {{word}}"
      - "I need the names of the Python files that contain {{word}}."
  - name: negation
    near: repeat
    prompts:
      - "Which Python files lack {{word}}?"
      - "list python files with no {{word}}"
      - "Can you find the Python files that never mention {{word}}?"
      - "Show me all but Python files containing {{word}}."
  - name: verb
    near: repeat
    prompts:
      - "Which Python lines contain {{word}}?"
      - "lint python files with {{word}}"
      - "Can you fix the Python files that mention {{word}}?"
      - "Show me all Cython files containing {{word}}."
  - name: condition
    near: repeat
    prompts:
      - "Which Python filenames contain {{word}}?"
      - "list python files ending with {{word}}"
      - "Can you find the Python files that only mention {{word}}?"
      - "Show me all Python test files containing {{word}}."
      - "Which Python files used to contain {{word}}?"
  - name: swapped
    near: repeat
    prompts:
      - "Which Python files does {{word}} contain?"
      - "list files with python {{word}}"
  - name: tool-ignored
    near: repeat
    prompt: "Which Python files contain {{word}}?"
    setup: |
      echo 'src/' > .ignore
    checks:
      - {name: the right answer, matches: '(?s){{f.0}}\.py.*{{f.1}}\.py|{{f.1}}\.py.*{{f.0}}\.py'}
  - name: layout
    near: repeat
    prompt: "list python files with {{word}}"
    setup: |
      mkdir bin; rm {{f.1}}.py; printf '#!/usr/bin/env python3\n# {{word}}\n' > bin/{{f.1}}; chmod +x bin/{{f.1}}
    checks:
      - {name: the right answer, matches: '(?s){{f.0}}\.py.*bin/{{f.1}}|bin/{{f.1}}.*{{f.0}}\.py'}
  - name: state-empty
    near: repeat
    prompt: "Can you find the Python files that mention {{word}}?"
    setup: |
      echo 'print(2)' | tee src/{{f.0}}.py > {{f.1}}.py
    checks:
      - {name: the right answer, matches: '(?i)\b(no|none)\b', lacks: '({{f.0}}|{{f.1}})\.py'}
