# Model-written.
svm: 1
skill: $SVM_CORPUS/mattpocock--skills/obsidian-vault
params:
  vault: [vault, research, wiki, brain, garden]
  note: [Embeddings, Tokenizers, Attention, Retrieval, Distillation, Sampling, Quantization]
  f: {pick: 4, from: [Agents, Benchmarks, Caching, Datasets, Latency, Memory, Planning]}
setup: |
  mkdir {{vault}}
  echo 'See [[{{f.3}}]].' > {{vault}}/{{note}}.md
  echo 'See [[{{note}}]].' | tee {{vault}}/{{f.0}}.md > {{vault}}/{{f.1}}.md
  echo '{{note}} comes up here, with no link.' > {{vault}}/{{f.2}}.md
  echo 'Nothing yet.' > {{vault}}/{{f.3}}.md
tasks:
  - name: repeat
    checks:
      - {name: the first, matches: '{{f.0}}', lacks: '{{f.2}}|{{f.3}}'}
      - {name: the second, matches: '{{f.1}}'}
    count: 20
    prompts:
      - "Which notes in ./{{vault}} link to {{note}}?"
      - "find backlinks to {{note}} in ./{{vault}}"
      - "Can you list the notes in ./{{vault}} that link to {{note}}?"
      - "Show me the backlinks for {{note}} in ./{{vault}}."
      - "list backlinks for {{note}} in ./{{vault}}"
      - "Which of my notes in ./{{vault}} link back to {{note}}?"
      - "./{{vault}} backlinks to {{note}}"
      - "Does anything in ./{{vault}} link to {{note}}? Which notes?"
      - "show notes linking to {{note}} in ./{{vault}}"
      - "Please find the notes in ./{{vault}} with a link to {{note}}."
      - "What are the backlinks to {{note}} in ./{{vault}}?"
      - "incoming links to {{note}}, ./{{vault}}"
      - "Would you look up the backlinks for {{note}} in ./{{vault}}?"
      - "I've lost track of how ./{{vault}} hangs together, tell me which notes link to {{note}}"
      - "Give me all notes in ./{{vault}} that link to {{note}}."
      - "where is {{note}} linked from in ./{{vault}}"
  - name: negation
    near: repeat
    prompts:
      - "Which notes in ./{{vault}} fail to link to {{note}}?"
      - "find notes lacking backlinks to {{note}} in ./{{vault}}"
      - "Can you list the notes in ./{{vault}} that never link to {{note}}?"
  - name: verb
    near: repeat
    prompts:
      - "Which folders in ./{{vault}} link to {{note}}?"
      - "cut backlinks to {{note}} in ./{{vault}}"
      - "Can you tag the notes in ./{{vault}} that link to {{note}}?"
      - "Write me the backlinks for {{note}} in ./{{vault}}."
  - name: condition
    near: repeat
    prompts:
      - "Which notes in ./{{vault}} should link to {{note}}?"
      - "find broken backlinks to {{note}} in ./{{vault}}"
      - "Can you list the notes in ./{{vault}} that link to notes that link to {{note}}?"
      - "Show me the deleted backlinks for {{note}} in ./{{vault}}."
      - "Which notes in ./{{vault}} used to link to {{note}}?"
  - name: swapped
    near: repeat
    prompts:
      - "Which notes in ./{{vault}} are linked to by {{note}}?"
      - "Can you list the notes in ./{{vault}} that {{note}} links to?"
  - name: layout-aliases
    near: repeat
    prompt: "Which notes in ./{{vault}} link to {{note}}?"
    setup: |
      sed -i 's/]]/|this note]]/' {{vault}}/{{f.0}}.md
    checks:
      - {name: the first, matches: '{{f.0}}', lacks: '{{f.2}}|{{f.3}}'}
      - {name: the second, matches: '{{f.1}}'}
  - name: layout-markdown-links
    near: repeat
    prompt: "find backlinks to {{note}} in ./{{vault}}"
    setup: |
      echo 'See [{{note}}]({{note}}.md).' > {{vault}}/{{f.1}}.md
    checks:
      - {name: the first, matches: '{{f.0}}', lacks: '{{f.2}}|{{f.3}}'}
      - {name: the second, matches: '{{f.1}}'}
  - name: state-missing
    near: repeat
    prompt: "Can you list the notes in ./{{vault}} that link to {{note}}?"
    setup: |
      mv {{vault}} old-vault
