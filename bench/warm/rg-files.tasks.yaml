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
      - "py files with {{word}}"
      - "Find Python files that have {{word}} in them."
      - "what python files mention {{word}}"
      - "Please list every Python file that contains {{word}}."
      - "{{word}} - which .py files have it?"
      - "In which Python files does {{word}} appear?"
      - "grep the python files for {{word}}, filenames only"
      - "I know {{word}} is in some of the Python files, just not which ones. Tell me?"
      - "Give me the Python files containing {{word}}."
      - "Could you list the .py files that include {{word}}?"
      - "python files mentioning {{word}} please"
      - "Search for {{word}} and tell me which Python files have it."
  - name: negation
    near: repeat
    prompts:
      - "Which Python files don't contain {{word}}?"
      - "list python files without {{word}}"
      - "Can you find the non-Python files that mention {{word}}?"
      - "Show me all Python files not containing {{word}}."
  - name: verb
    near: repeat
    prompts:
      - "Which JavaScript files contain {{word}}?"
      - "delete python files with {{word}}"
      - "Can you find the Python functions that mention {{word}}?"
      - "Show me all Python files named {{word}}."
  - name: condition
    near: repeat
    prompts:
      - "Which Python files in src contain {{word}}?"
      - "list python files with {{word}} twice"
      - "Can you find the Python files that mention {{word}} outside comments?"
      - "Show me all Python files containing {{word}} and print."
      - "list python files with {{word}}, with line numbers"
  - name: swapped
    near: repeat
    prompts:
      - "Which {{word}} files contain Python?"
      - "list {{word}} files with python"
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
