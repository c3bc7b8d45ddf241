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
      - "backlinks {{note}} ./{{vault}}"
      - "What links to {{note}} in the ./{{vault}} vault?"
      - "In ./{{vault}}, find every note linking to {{note}}."
      - "Please list the backlinks of {{note}} in ./{{vault}}."
      - "notes in ./{{vault}} that link to {{note}}"
      - "Could you check which notes in ./{{vault}} have a wikilink to {{note}}?"
      - "./{{vault}}: what points at {{note}}?"
      - "Tidying up ./{{vault}} and I wonder which notes link to my {{note}} note"
      - "Get the notes that link to {{note}} from ./{{vault}}."
      - "who links to {{note}} in ./{{vault}}"
      - "I need the backlinks to {{note}}, the vault is ./{{vault}}"
      - "Search ./{{vault}} for notes linking to {{note}}, thanks."
  - name: negation
    near: repeat
    prompts:
      - "Which notes in ./{{vault}} don't link to {{note}}?"
      - "find notes with no links to {{note}} in ./{{vault}}"
      - "Can you list the notes not in ./{{vault}} that link to {{note}}?"
  - name: verb
    near: repeat
    prompts:
      - "Which notes in ./{{vault}} mention {{note}}?"
      - "remove backlinks to {{note}} in ./{{vault}}"
      - "Can you list the notes in ./{{vault}} that embed {{note}}?"
      - "Show me the tags for {{note}} in ./{{vault}}."
  - name: condition
    near: repeat
    prompts:
      - "Which index notes in ./{{vault}} link to {{note}}?"
      - "find backlinks to {{note}} in ./{{vault}} and save them to links.md"
      - "Can you list the notes in ./{{vault}} that link to {{note}} twice?"
      - "Show me the backlinks for {{note}} in ./{{vault}}, except {{f.0}}."
      - "Which notes in ./{{vault}} link to both {{note}} and {{f.3}}?"
  - name: swapped
    near: repeat
    prompts:
      - "Which notes in ./{{vault}} does {{note}} link to?"
      - "find links from {{note}} in ./{{vault}}"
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
