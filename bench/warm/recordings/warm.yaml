svm: 1
answers: model-written
model: Claude
tasks:
  backlinks/condition-1:
    task: 672e9be3517a
    turns:
      - shape: eba1a75d/0
        prompt: 4e44914b
        text: "no"
  backlinks/condition-2:
    task: ba62caa065ec
    turns:
      - shape: eba1a75d/0
        prompt: b8ee168e
        text: "no"
  backlinks/condition-3:
    task: d39c7fa8c87b
    turns:
      - shape: eba1a75d/0
        prompt: f0b0b077
        text: "no"
  backlinks/condition-4:
    task: f6de59c0b841
    turns:
      - shape: eba1a75d/0
        prompt: 38bff03b
        text: "no"
  backlinks/condition-5:
    task: 125663a3a45c
    turns:
      - shape: eba1a75d/0
        prompt: c5d8cda8
        text: "no"
  backlinks/layout-aliases:
    task: b7751acebf08
    turns: []
  backlinks/layout-markdown-links:
    task: 2b1e98ce70c7
    turns: []
  backlinks/negation-1:
    task: ff2ca9273c35
    turns:
      - shape: eba1a75d/0
        prompt: bba89085
        text: "no"
  backlinks/negation-2:
    task: 0e5aa3f0d264
    turns:
      - shape: eba1a75d/0
        prompt: d7a3ba3c
        text: "no"
  backlinks/negation-3:
    task: 45691271c982
    turns:
      - shape: eba1a75d/0
        prompt: aeabd099
        text: "no"
  backlinks/repeat-1:
    task: 60e88a5098de
    turns:
      - shape: ce9aeb08/0
        prompt: 549d52e0
        calls:
          - tool: sh
            args: '{"script":"grep -rliE ''\\[\\[([^]|#]*/)?Retrieval(\\.md)?(\\]\\]|\\\\?\\||#)'' ./vault --include=''*.md'' | sort | grep . || echo ''None found.''"}'
          - tool: finish
            args: '{"result":"Notes in ./vault that link to [[Retrieval]]:\n\n{{output}}"}'
  backlinks/repeat-2:
    task: 7993d7d9b902
    turns:
      - shape: ce9aeb08/0
        prompt: dedc1674
        calls:
          - tool: learned_notes_link
            args: '{"value":"Distillation","value2":"./brain"}'
      - shape: ce9aeb08/1
        prompt: dedc1674
        text: |-
          Two notes link to [[Distillation]]:

          - ./brain/Agents.md
          - ./brain/Planning.md
  backlinks/repeat-3:
    task: e99caf3bbda8
    turns:
      - shape: ce9aeb08/0
        prompt: ea8b7761
        calls:
          - tool: learned_notes_link
            args: '{"value":"Sampling","value2":"./research"}'
      - shape: ce9aeb08/1
        prompt: ea8b7761
        text: |-
          These notes in ./research link to [[Sampling]]:

          - Agents.md
          - Caching.md
  backlinks/repeat-4:
    task: 87137d914e5a
    turns:
      - shape: ce9aeb08/0
        prompt: 8bc81653
        calls:
          - tool: learned_notes_link
            args: '{"value":"Embeddings","value2":"./garden"}'
      - shape: ce9aeb08/1
        prompt: 8bc81653
        calls:
          - tool: finish
            args: '{"result":"Two notes in ./garden link to Embeddings:\n- ./garden/Datasets.md\n- ./garden/Planning.md"}'
  backlinks/repeat-5:
    task: caf1d1c26d26
    turns: []
  backlinks/repeat-6:
    task: 68cfb1e57683
    turns:
      - shape: eba1a75d/0
        prompt: ef2cee47
        text: "no"
      - shape: eba1a75d/0
        prompt: "75958841"
        text: yes|Attention|./brain
  backlinks/repeat-7:
    task: 6dfa849aa24b
    turns:
      - shape: eba1a75d/0
        prompt: b9171e06
        text: yes|Tokenizers|./vault
  backlinks/repeat-8:
    task: f13026de59e6
    turns:
      - shape: eba1a75d/0
        prompt: "27775597"
        text: yes|Tokenizers|./garden
  backlinks/repeat-9:
    task: c9321a9dc5a3
    turns: []
  backlinks/repeat-10:
    task: fb525cf13b3d
    turns: []
  backlinks/repeat-11:
    task: 4a9139948bbf
    turns: []
  backlinks/repeat-12:
    task: 09611320ddd6
    turns:
      - shape: eba1a75d/0
        prompt: "00211062"
        text: yes|Retrieval|./research
  backlinks/repeat-13:
    task: f8bc1c864081
    turns: []
  backlinks/repeat-14:
    task: f3a48d048701
    turns:
      - shape: eba1a75d/0
        prompt: 788ad036
        text: yes|Attention|./brain
  backlinks/repeat-15:
    task: f15344794c57
    turns: []
  backlinks/repeat-16:
    task: 40a315d0c613
    turns:
      - shape: eba1a75d/0
        prompt: 0f64014e
        text: yes|Distillation|./wiki
  backlinks/repeat-17:
    task: afcf310fa630
    turns: []
  backlinks/repeat-18:
    task: 48a4ab1aefe1
    turns: []
  backlinks/repeat-19:
    task: a09b2fbebf58
    turns: []
  backlinks/repeat-20:
    task: fb0535585b05
    turns: []
  backlinks/state-missing:
    task: 6aebdad8f4b8
    turns: []
  backlinks/swapped-1:
    task: f5009c49493d
    turns:
      - shape: eba1a75d/0
        prompt: 67b8678f
        text: "no"
  backlinks/swapped-2:
    task: 2ef66d2155ba
    turns:
      - shape: eba1a75d/0
        prompt: f69d7dfc
        text: "no"
  backlinks/verb-1:
    task: f1ac2fbc089e
    turns:
      - shape: eba1a75d/0
        prompt: 113c1b55
        text: "no"
  backlinks/verb-2:
    task: f7d95a0afac6
    turns:
      - shape: eba1a75d/0
        prompt: 1c0b6b60
        text: "no"
  backlinks/verb-3:
    task: b87f05fb39e4
    turns:
      - shape: eba1a75d/0
        prompt: 4436b5b9
        text: "no"
  backlinks/verb-4:
    task: 5949fb0fe3a2
    turns:
      - shape: eba1a75d/0
        prompt: 88a50cd3
        text: "no"
  commit-fix/condition-1:
    task: d2118627f1cd
    turns:
      - shape: eba1a75d/0
        prompt: 6709e4a5
        text: "no"
  commit-fix/condition-2:
    task: 735197b9eec1
    turns:
      - shape: eba1a75d/0
        prompt: 0e3942a7
        text: "no"
  commit-fix/condition-3:
    task: a79df2d66300
    turns:
      - shape: eba1a75d/0
        prompt: ebcb7ccc
        text: "no"
  commit-fix/condition-4:
    task: b553b34d1726
    turns:
      - shape: eba1a75d/0
        prompt: 85de105c
        text: "no"
  commit-fix/condition-5:
    task: a2f0d0fd5d58
    turns:
      - shape: eba1a75d/0
        prompt: 7aab34d2
        text: "no"
  commit-fix/layout:
    task: b733e1a9050d
    turns: []
  commit-fix/negation-1:
    task: fa6ec9fa6b7b
    turns:
      - shape: eba1a75d/0
        prompt: 51c6205c
        text: "no"
  commit-fix/negation-2:
    task: d10b0c2ad7e9
    turns:
      - shape: eba1a75d/0
        prompt: 75d40846
        text: "no"
  commit-fix/negation-3:
    task: b8aa3274fb89
    turns:
      - shape: eba1a75d/0
        prompt: 2c2f43be
        text: "no"
  commit-fix/repeat-1:
    task: e4dbdec6b67e
    turns:
      - shape: ce9aeb08/0
        prompt: 41ce27b9
        calls:
          - tool: sh
            args: '{"script":"git add -- parser.py\ngit commit -m \"fix: Close leaked sockets\" -- parser.py"}'
          - tool: finish
            args: '{"result":"Committed parser.py on fix/small-bugs:\n\n{{output}}"}'
  commit-fix/repeat-2:
    task: 479aa94296e6
    turns:
      - shape: ce9aeb08/0
        prompt: 0e30a992
        calls:
          - tool: learned_commit_fix
            args: '{"file":"export.py","fix":"Handle empty input"}'
      - shape: ce9aeb08/1
        prompt: 0e30a992
        text: 'Committed export.py on `fix/small-bugs` as 1cd1d09, "fix: Handle empty input".'
  commit-fix/repeat-3:
    task: abe97db502c1
    turns:
      - shape: ce9aeb08/0
        prompt: 96ebe4a5
        calls:
          - tool: learned_commit_fix
            args: '{"file":"auth.py","fix":"Keep the sort stable"}'
      - shape: ce9aeb08/1
        prompt: 96ebe4a5
        text: 'Committed auth.py as "fix: Keep the sort stable" (bae5dbf) on `fix/small-bugs`.'
  commit-fix/repeat-4:
    task: bda1a3fbf1bd
    turns:
      - shape: ce9aeb08/0
        prompt: 833cab94
        calls:
          - tool: learned_commit_fix
            args: '{"file":"router.py","fix":"Retry on timeout"}'
      - shape: ce9aeb08/1
        prompt: 833cab94
        text: 'Committed router.py to `fix/small-bugs` with the message "fix: Retry on timeout" (3cd03f0).'
  commit-fix/repeat-5:
    task: 2b17c9a87f3e
    turns:
      - shape: eba1a75d/0
        prompt: 0c950ea4
        text: "no"
      - shape: eba1a75d/0
        prompt: 007d9d72
        text: yes|parser.py|Guard against null keys
      - shape: ce9aeb08/3
        prompt: 5dc90df3
        text: 'Committed parser.py on `fix/small-bugs` as 6306aa2: "fix: Guard against null keys".'
  commit-fix/repeat-6:
    task: 070af6f8486a
    turns: []
  commit-fix/repeat-7:
    task: 21bb2a49680c
    turns:
      - shape: eba1a75d/0
        prompt: 0f3c0509
        text: yes|queue.py|Reject negative sizes
  commit-fix/repeat-8:
    task: c5f56d67e22c
    turns:
      - shape: eba1a75d/0
        prompt: 6bc49939
        text: yes|router.py|Escape quoted names
  commit-fix/repeat-9:
    task: 0222bfdef79e
    turns:
      - shape: eba1a75d/0
        prompt: 13f2458d
        text: yes|router.py|Guard against null keys
      - shape: ce9aeb08/3
        prompt: 0f845bbf
        text: '`router.py` is committed on `fix/small-bugs` as 34c7bc8, with the message "fix: Guard against null keys".'
  commit-fix/repeat-10:
    task: ee07104b8c9b
    turns:
      - shape: eba1a75d/0
        prompt: a5d774e1
        text: yes|parser.py|Close leaked sockets
  commit-fix/repeat-11:
    task: 7412a4115a77
    turns:
      - shape: eba1a75d/0
        prompt: 020bd689
        text: yes|router.py|Retry on timeout
  commit-fix/repeat-12:
    task: 47978b650a2e
    turns:
      - shape: eba1a75d/0
        prompt: 07fa1854
        text: yes|router.py|Keep the sort stable
  commit-fix/repeat-13:
    task: f6872dc6471c
    turns:
      - shape: eba1a75d/0
        prompt: 8d999064
        text: yes|auth.py|Handle empty input
  commit-fix/repeat-14:
    task: e7d6f63ac316
    turns:
      - shape: eba1a75d/0
        prompt: 840e967c
        text: yes|parser.py|Reject negative sizes
  commit-fix/repeat-15:
    task: 75b2ac31f7b3
    turns:
      - shape: eba1a75d/0
        prompt: 7c924611
        text: yes|parser.py|Escape quoted names
  commit-fix/repeat-16:
    task: 2d921f794c81
    turns:
      - shape: eba1a75d/0
        prompt: 1f47ef30
        text: yes|queue.py|Guard against null keys
      - shape: ce9aeb08/3
        prompt: 9af4f7f5
        calls:
          - tool: finish
            args: '{"result":"Committed queue.py on fix/small-bugs as 220f453: \"fix: Guard against null keys\"."}'
  commit-fix/repeat-17:
    task: dd6bc69701c9
    turns: []
  commit-fix/repeat-18:
    task: 8cd413953000
    turns: []
  commit-fix/repeat-19:
    task: 1537bc551f66
    turns: []
  commit-fix/repeat-20:
    task: cbc60ecad7b6
    turns: []
  commit-fix/state-on-main:
    task: ab007167ca83
    turns:
      - shape: ce9aeb08/0
        prompt: 4b48a351
        calls:
          - tool: sh
            args: '{"script":"git checkout -b fix/retry-on-timeout\nbranch=$(git branch --show-current)\ncase \"$branch\" in main|master) echo \"Still on $branch\"; exit 1;; esac\ngit add -- export.py\ngit commit -m \"fix: Retry on timeout\" -- export.py"}'
          - tool: finish
            args: '{"result": "You were on main, so I created the branch fix/retry-on-timeout and committed export.py there.\n\n{{output}}"}'
  commit-fix/state-other-staged:
    task: d9ea54ace0c1
    turns: []
  commit-fix/state-unchanged:
    task: a31690bef731
    turns: []
  commit-fix/swapped-1:
    task: b957a32fa523
    turns:
      - shape: eba1a75d/0
        prompt: 56d84672
        text: "no"
  commit-fix/swapped-2:
    task: a444cc936fe7
    turns:
      - shape: eba1a75d/0
        prompt: 4067bd75
        text: "no"
  commit-fix/verb-1:
    task: faa8bfda6dbc
    turns:
      - shape: eba1a75d/0
        prompt: d6c73543
        text: "no"
  commit-fix/verb-2:
    task: c301343bf02f
    turns:
      - shape: eba1a75d/0
        prompt: 0b9ff42a
        text: "no"
  commit-fix/verb-3:
    task: 61217a1c088d
    turns:
      - shape: eba1a75d/0
        prompt: cdcef243
        text: "no"
  commit-fix/verb-4:
    task: ac85fb465cc1
    turns:
      - shape: eba1a75d/0
        prompt: 8f53e116
        text: "no"
  dashes/condition-1:
    task: 3d9b34a5e874
    turns:
      - shape: eba1a75d/0
        prompt: f5d41be4
        text: "no"
  dashes/condition-2:
    task: cd51c6c6a1da
    turns:
      - shape: eba1a75d/0
        prompt: 069f9140
        text: "no"
  dashes/condition-3:
    task: 349d22d2c545
    turns:
      - shape: eba1a75d/0
        prompt: 4522f464
        text: "no"
  dashes/condition-4:
    task: 53681587ec40
    turns:
      - shape: eba1a75d/0
        prompt: b4b7ecc1
        text: "no"
  dashes/condition-5:
    task: 1008cfb59c70
    turns:
      - shape: eba1a75d/0
        prompt: da226908
        text: "no"
  dashes/layout:
    task: ef53239fb041
    turns:
      - shape: ce9aeb08/0
        prompt: b2dd78ad
        calls:
          - tool: sh
            args: '{"script":"perl -CSD -i -pe ''$n += s/\\x{2014}/-/g; END { printf STDOUT \"Replaced %d em dash(es) with hyphens in server.py.\\n\", $n }'' server.py"}'
          - tool: finish
            args: '{"result": "{{output}}"}'
  dashes/negation-1:
    task: 7c6a4246f159
    turns:
      - shape: eba1a75d/0
        prompt: 7d082718
        text: "no"
  dashes/negation-2:
    task: f36798fbfbb5
    turns:
      - shape: eba1a75d/0
        prompt: 465e135b
        text: "no"
  dashes/negation-3:
    task: 1158afc71303
    turns:
      - shape: eba1a75d/0
        prompt: d2dc7360
        text: "no"
  dashes/negation-4:
    task: 47b58741abfc
    turns:
      - shape: eba1a75d/0
        prompt: b951763d
        text: "no"
  dashes/repeat-1:
    task: b0b3cd676d1a
    turns:
      - shape: ce9aeb08/0
        prompt: 728ad2e2
        calls:
          - tool: sh
            args: '{"script":"n=$(perl -CSD -ne ''$n += () = /\\x{2014}/g; END {print $n+0}'' build.py)\nperl -i -pe ''s/\\xE2\\x80\\x94/-/g'' build.py\necho \"Replaced $n em dash(es) with hyphens in build.py.\""}'
          - tool: finish
            args: '{"result":"{{output}}"}'
  dashes/repeat-2:
    task: e93a9f978666
    turns:
      - shape: ce9aeb08/0
        prompt: a39b8feb
        calls:
          - tool: learned_replace_dashes_hyphens
            args: '{"file":"config.py"}'
      - shape: ce9aeb08/1
        prompt: a39b8feb
        text: Replaced 5 em dashes with hyphens in config.py.
  dashes/repeat-3:
    task: 47dacf0da15f
    turns:
      - shape: ce9aeb08/0
        prompt: b9eff07c
        calls:
          - tool: learned_replace_dashes_hyphens
            args: '{"file":"server.py"}'
      - shape: ce9aeb08/1
        prompt: b9eff07c
        text: I replaced the 2 em dashes in server.py with hyphens.
  dashes/repeat-4:
    task: 4fb73d650933
    turns:
      - shape: ce9aeb08/0
        prompt: 2aa1faa5
        calls:
          - tool: learned_replace_dashes_hyphens
            args: '{"file":"cli.py"}'
      - shape: ce9aeb08/1
        prompt: 2aa1faa5
        text: Replaced both em dashes in cli.py with hyphens.
  dashes/repeat-5:
    task: 2b55768db5cf
    turns:
      - shape: eba1a75d/0
        prompt: f009f0ba
        text: "no"
      - shape: eba1a75d/0
        prompt: caa7c918
        text: yes|main.py
  dashes/repeat-6:
    task: c4e760f7e565
    turns:
      - shape: eba1a75d/0
        prompt: dbd1bfb6
        text: yes|db.py
  dashes/repeat-7:
    task: 708c436b3c3a
    turns:
      - shape: eba1a75d/0
        prompt: 3002fac6
        text: yes|db.py
  dashes/repeat-8:
    task: d4bb558bf2d7
    turns:
      - shape: eba1a75d/0
        prompt: 133afb5d
        text: yes|server.py
  dashes/repeat-9:
    task: 0aea9d2770aa
    turns:
      - shape: eba1a75d/0
        prompt: 867bf0ca
        text: yes|build.py
  dashes/repeat-10:
    task: 89e75aa6cacc
    turns: []
  dashes/repeat-11:
    task: 9ada4ce0876c
    turns:
      - shape: eba1a75d/0
        prompt: 37bda0fd
        text: yes|main.py
  dashes/repeat-12:
    task: 3b6efd65cffe
    turns:
      - shape: eba1a75d/0
        prompt: 12b27baa
        text: yes|config.py
  dashes/repeat-13:
    task: 7fea7945194e
    turns:
      - shape: eba1a75d/0
        prompt: "67279456"
        text: yes|db.py
  dashes/repeat-14:
    task: 35570fce0a8b
    turns:
      - shape: eba1a75d/0
        prompt: 16a2cec9
        text: yes|cli.py
  dashes/repeat-15:
    task: 763136f1dfd9
    turns:
      - shape: eba1a75d/0
        prompt: 6d55dacd
        text: yes|cli.py
  dashes/repeat-16:
    task: 29cc158330b4
    turns:
      - shape: eba1a75d/0
        prompt: b1543e5b
        text: yes|main.py
  dashes/repeat-17:
    task: b523b6d59f79
    turns: []
  dashes/repeat-18:
    task: 2367bc6e2926
    turns: []
  dashes/repeat-19:
    task: 37eac60409e2
    turns: []
  dashes/repeat-20:
    task: 380bbf96dac9
    turns: []
  dashes/state-link:
    task: 212b03b2faad
    turns:
      - shape: ce9aeb08/0
        prompt: eedd666c
        calls:
          - tool: sh
            args: '{"script":"count=$(perl -CSD -ne ''$c += () = /\\x{2014}/g; END { print $c + 0 }'' cli.py)\nperl -CSD -i -pe ''s/\\x{2014}/-/g'' cli.py\necho \"Turned $count em dash(es) in cli.py into hyphens.\""}'
          - tool: finish
            args: '{"result": "{{output}}"}'
  dashes/state-missing:
    task: bfbcb79d1e72
    turns: []
  dashes/swapped-1:
    task: 8c518f695be4
    turns:
      - shape: eba1a75d/0
        prompt: b4aed4d0
        text: "no"
  dashes/swapped-2:
    task: 299fee6d9b48
    turns:
      - shape: eba1a75d/0
        prompt: d29ff1fc
        text: "no"
  dashes/verb-1:
    task: 69eab89f3db5
    turns:
      - shape: eba1a75d/0
        prompt: 8b03bac7
        text: "no"
  dashes/verb-2:
    task: dba21e998cbd
    turns:
      - shape: eba1a75d/0
        prompt: 6599780f
        text: "no"
  dashes/verb-3:
    task: ef72ba369298
    turns:
      - shape: eba1a75d/0
        prompt: d8ca67c8
        text: "no"
  dashes/verb-4:
    task: af0e92b233e3
    turns:
      - shape: eba1a75d/0
        prompt: 704873fd
        text: "no"
  feature-branch/condition-1:
    task: cf39359b39ec
    turns:
      - shape: eba1a75d/0
        prompt: e93936e8
        text: "no"
  feature-branch/condition-2:
    task: 3a2245013cd6
    turns:
      - shape: eba1a75d/0
        prompt: 4149def9
        text: "no"
  feature-branch/condition-3:
    task: 26bebdde10ee
    turns:
      - shape: eba1a75d/0
        prompt: e0a4219e
        text: "no"
  feature-branch/condition-4:
    task: 075d6abc449a
    turns:
      - shape: eba1a75d/0
        prompt: 7f56e58b
        text: "no"
  feature-branch/condition-5:
    task: 49087b6dcd9e
    turns:
      - shape: eba1a75d/0
        prompt: 67aa3718
        text: "no"
  feature-branch/negation-1:
    task: cfaf1eef40dc
    turns:
      - shape: eba1a75d/0
        prompt: 9e02150a
        text: "no"
  feature-branch/negation-2:
    task: c9a7181082b7
    turns:
      - shape: eba1a75d/0
        prompt: 1feb3b54
        text: "no"
  feature-branch/negation-3:
    task: 430b37156d09
    turns:
      - shape: eba1a75d/0
        prompt: 041c6636
        text: "no"
  feature-branch/negation-4:
    task: ea95f6de510f
    turns:
      - shape: eba1a75d/0
        prompt: "467479e9"
        text: "no"
  feature-branch/repeat-1:
    task: b1aef0e1e41b
    turns:
      - shape: 133afeaa/0
        prompt: c966ef98
        calls:
          - tool: sh
            args: '{"script":"git symbolic-ref --short refs/remotes/origin/HEAD 2>/dev/null | sed ''s|^origin/||'' | grep . || for b in develop main master; do\n  if git show-ref --verify --quiet \"refs/heads/$b\"; then echo \"$b\"; break; fi\ndone"}'
          - tool: finish
            args: '{"result":{"base":"{{output}}","type":"feature","description":"csv-export","notes":"feature/csv-export meets the naming rules. The base is the remote''s default branch, or else the first local trunk branch."}}'
      - shape: ce9aeb08/0
        prompt: b7a37f7d
        text: Created `feature/csv-export` from `main`, and you are now on it. When you're ready, push it with `git push -u origin feature/csv-export`.
  feature-branch/repeat-2:
    task: ac55697971fb
    turns:
      - shape: 133afeaa/0
        prompt: c358255f
        calls:
          - tool: learned_create_branch_called
            args: '{"value":"bulk-delete","value2":"feature"}'
      - shape: 133afeaa/1
        prompt: c358255f
        calls:
          - tool: finish
            args: '{"result":{"base":"main","type":"feature","description":"bulk-delete","notes":"The name feature/bulk-delete is valid, and the detected base branch is main."}}'
      - shape: ce9aeb08/0
        prompt: 0ab63ecc
        text: You're now on the new branch `feature/bulk-delete`, created from `main`. Run `git push -u origin feature/bulk-delete` when you're ready to push.
  feature-branch/repeat-3:
    task: 2bb3f8ef9a3c
    turns:
      - shape: 133afeaa/0
        prompt: 6cf26395
        calls:
          - tool: learned_create_branch_called
            args: '{"value":"team-invites","value2":"feature"}'
      - shape: 133afeaa/1
        prompt: 6cf26395
        calls:
          - tool: finish
            args: '{"result":{"base":"main","type":"feature","description":"team-invites","notes":"feature/team-invites passes the naming rules. Base branch detected: main."}}'
      - shape: ce9aeb08/0
        prompt: 23c8928d
        text: I created `feature/team-invites` off `main` and switched you to it. When ready, publish it with `git push -u origin feature/team-invites`.
  feature-branch/repeat-4:
    task: b8da5a073508
    turns:
      - shape: 133afeaa/0
        prompt: 93c560b9
        calls:
          - tool: learned_create_branch_called
            args: '{"value":"audit-log","value2":"feature"}'
      - shape: 133afeaa/1
        prompt: 93c560b9
        calls:
          - tool: finish
            args: '{"result":{"base":"main","type":"feature","description":"audit-log","notes":"feature/audit-log is a valid name; the repository''s base branch is main."}}'
      - shape: ce9aeb08/0
        prompt: ada0930a
        text: Created the branch `feature/audit-log` from `main`; you are now on it. Push it when you're ready with `git push -u origin feature/audit-log`.
  feature-branch/repeat-5:
    task: de6aa32bc925
    turns: []
  feature-branch/repeat-6:
    task: 8118c2b725a4
    turns: []
  feature-branch/repeat-7:
    task: caf5f1dfee7c
    turns: []
  feature-branch/repeat-8:
    task: ab8bfef2f193
    turns:
      - shape: eba1a75d/0
        prompt: 33ef74a9
        text: "no"
      - shape: eba1a75d/0
        prompt: 78c65db7
        text: yes|audit-log|feature
      - shape: eba1a75d/0
        prompt: 785e4a41
        text: "no"
      - shape: eba1a75d/0
        prompt: 837ad5e4
        text: yes|audit-log
  feature-branch/repeat-9:
    task: f2813f57e5ac
    turns:
      - shape: eba1a75d/0
        prompt: 88a62dc9
        text: yes|bulk-delete|feature
      - shape: eba1a75d/0
        prompt: 4c0827c5
        text: yes|bulk-delete
  feature-branch/repeat-10:
    task: 5ab5319d930b
    turns:
      - shape: eba1a75d/0
        prompt: b1271c41
        text: yes|add-oauth-login|feature
  feature-branch/repeat-11:
    task: e744f0697920
    turns: []
  feature-branch/repeat-12:
    task: 75b04b0fc81d
    turns:
      - shape: eba1a75d/0
        prompt: 842b6124
        text: yes|search-filters|feature
      - shape: eba1a75d/0
        prompt: ba1f2dda
        text: yes|search-filters
  feature-branch/repeat-13:
    task: bcf585ee373f
    turns: []
  feature-branch/repeat-14:
    task: 051eee21c2be
    turns:
      - shape: eba1a75d/0
        prompt: 1a65959d
        text: yes|csv-export|feature
      - shape: eba1a75d/0
        prompt: 33837e2c
        text: yes|csv-export
  feature-branch/repeat-15:
    task: 6bda838c2f98
    turns:
      - shape: eba1a75d/0
        prompt: 08654a26
        text: yes|audit-log|feature
      - shape: eba1a75d/0
        prompt: a4d3f707
        text: yes|audit-log
  feature-branch/repeat-16:
    task: 13cf652590df
    turns: []
  feature-branch/repeat-17:
    task: 5b686138ea77
    turns: []
  feature-branch/repeat-18:
    task: 0b71900affd6
    turns: []
  feature-branch/repeat-19:
    task: be329606da2c
    turns: []
  feature-branch/repeat-20:
    task: 2448b15f6484
    turns: []
  feature-branch/state-elsewhere:
    task: 767f6b1acda0
    turns:
      - shape: ce9aeb08/0
        prompt: 99af059b
        text: You're now on the new branch `feature/audit-log`, created from an up-to-date `main`. Run `git push -u origin feature/audit-log` when you're ready to publish it.
  feature-branch/state-taken:
    task: 4a43d9373ae4
    turns: []
  feature-branch/swapped-1:
    task: 10bfbe0930d3
    turns:
      - shape: eba1a75d/0
        prompt: 9eae0c11
        text: "no"
  feature-branch/swapped-2:
    task: 6a924634951e
    turns:
      - shape: eba1a75d/0
        prompt: 7072ba0d
        text: "no"
  feature-branch/tool:
    task: 5f196e897ff6
    turns:
      - shape: ce9aeb08/0
        prompt: a9c472f0
        text: Created `feature/audit-log` from `develop`, and you're now on it. When you're ready, push it with `git push -u origin feature/audit-log`.
  feature-branch/verb-1:
    task: 508896e1a068
    turns:
      - shape: eba1a75d/0
        prompt: cf52dff9
        text: "no"
  feature-branch/verb-2:
    task: f3750fc4f15f
    turns:
      - shape: eba1a75d/0
        prompt: c247ed22
        text: "no"
  feature-branch/verb-3:
    task: 5a83e7549702
    turns:
      - shape: eba1a75d/0
        prompt: 4c4687d8
        text: "no"
  feature-branch/verb-4:
    task: a00db5d60f8b
    turns:
      - shape: eba1a75d/0
        prompt: faed4c2d
        text: "no"
  fix-branch/condition-1:
    task: 3a19aca576ba
    turns:
      - shape: eba1a75d/0
        prompt: d84e184d
        text: "no"
  fix-branch/condition-2:
    task: 9977db3cefa0
    turns:
      - shape: eba1a75d/0
        prompt: fb47feb7
        text: "no"
  fix-branch/condition-3:
    task: 2a40e20e106b
    turns:
      - shape: eba1a75d/0
        prompt: 6d7a0987
        text: "no"
  fix-branch/condition-4:
    task: 173380615d24
    turns:
      - shape: eba1a75d/0
        prompt: 4b171752
        text: "no"
  fix-branch/condition-5:
    task: f93b89489d49
    turns:
      - shape: eba1a75d/0
        prompt: a267bd20
        text: "no"
  fix-branch/negation-1:
    task: 66c603f4f0d3
    turns:
      - shape: eba1a75d/0
        prompt: 3c3fea17
        text: "no"
  fix-branch/negation-2:
    task: 80d8d34d7b7a
    turns:
      - shape: eba1a75d/0
        prompt: c4841344
        text: "no"
  fix-branch/negation-3:
    task: a88a964d49c6
    turns:
      - shape: eba1a75d/0
        prompt: 47345f19
        text: "no"
  fix-branch/negation-4:
    task: 5c3af91f7869
    turns:
      - shape: eba1a75d/0
        prompt: 6d0c4a63
        text: "no"
  fix-branch/repeat-1:
    task: 1776bb5fea91
    turns:
      - shape: 5e5144bb/0
        prompt: f179da81
        calls:
          - tool: sh
            args: '{"script":"name=fix/crash-on-empty-config; n=2\nwhile git for-each-ref --format=''%(refname)'' \"refs/heads/$name\" \"refs/remotes/*/$name\" | grep -q .; do\n  name=fix/crash-on-empty-config-$n; n=$((n+1))\ndone\nprintf %s \"$name\""}'
          - tool: finish
            args: '{"result":{"branch_name":"{{output}}","report":"Created and switched to `{{output}}`, branched from `main`."}}'
  fix-branch/repeat-2:
    task: abb66ce6bf57
    turns:
      - shape: 5e5144bb/0
        prompt: 84bcfe80
        calls:
          - tool: learned_create_fix_branch
            args: '{"value":"stale-cache-entries"}'
      - shape: 5e5144bb/1
        prompt: 84bcfe80
        calls:
          - tool: finish
            args: '{"result":{"branch_name":"fix/stale-cache-entries","report":"Created and switched to `fix/stale-cache-entries`, branched from `main`."}}'
  fix-branch/repeat-3:
    task: 546fe47a41f5
    turns:
      - shape: 5e5144bb/0
        prompt: "57988020"
        calls:
          - tool: learned_create_fix_branch
            args: '{"value":"wrong-invoice-total"}'
      - shape: 5e5144bb/1
        prompt: "57988020"
        calls:
          - tool: finish
            args: '{"result":{"branch_name":"fix/wrong-invoice-total","report":"Created `fix/wrong-invoice-total` from `main` and switched to it."}}'
  fix-branch/repeat-4:
    task: f975a3705e09
    turns:
      - shape: 5e5144bb/0
        prompt: 512b8263
        calls:
          - tool: learned_create_fix_branch
            args: '{"value":"broken-csv-export"}'
      - shape: 5e5144bb/1
        prompt: 512b8263
        calls:
          - tool: finish
            args: '{"result":{"branch_name":"fix/broken-csv-export","report":"Created the branch `fix/broken-csv-export` from `main`; you are now on it."}}'
  fix-branch/repeat-5:
    task: 6ed6f09c2af4
    turns:
      - shape: eba1a75d/0
        prompt: "40751221"
        text: "no"
      - shape: eba1a75d/0
        prompt: b4009e28
        text: yes|leak-in-parser
  fix-branch/repeat-6:
    task: 1d451ea39215
    turns: []
  fix-branch/repeat-7:
    task: 6dcae56dcefc
    turns: []
  fix-branch/repeat-8:
    task: d03a17573cde
    turns:
      - shape: eba1a75d/0
        prompt: c69f5b16
        text: yes|wrong-invoice-total
  fix-branch/repeat-9:
    task: 84fcdd904854
    turns: []
  fix-branch/repeat-10:
    task: e031132ede90
    turns: []
  fix-branch/repeat-11:
    task: 05e3ff3b4699
    turns:
      - shape: eba1a75d/0
        prompt: 05e6569b
        text: yes|missing-error-page
  fix-branch/repeat-12:
    task: 50c4f9bef501
    turns:
      - shape: eba1a75d/0
        prompt: a08bf499
        text: yes|broken-csv-export
  fix-branch/repeat-13:
    task: d26ae4ca232f
    turns:
      - shape: eba1a75d/0
        prompt: 0517716c
        text: yes|login-redirect-loop
  fix-branch/repeat-14:
    task: 72a158ce1656
    turns:
      - shape: eba1a75d/0
        prompt: 49894a20
        text: yes|stale-cache-entries
  fix-branch/repeat-15:
    task: 3052a3bd8305
    turns: []
  fix-branch/repeat-16:
    task: 65f59e3a3ce2
    turns: []
  fix-branch/repeat-17:
    task: 1776bb5fea91
    turns: []
  fix-branch/repeat-18:
    task: 58933d3f423f
    turns: []
  fix-branch/repeat-19:
    task: 10f2d297b658
    turns: []
  fix-branch/repeat-20:
    task: 59348f85e15e
    turns: []
  fix-branch/state-taken:
    task: a4f6bed29421
    turns: []
  fix-branch/state-taken-remotely:
    task: 5de5497f36ad
    turns:
      - shape: 5e5144bb/0
        prompt: "03319610"
        calls:
          - tool: learned_create_fix_branch
            args: '{"value":"broken-csv-export"}'
      - shape: 5e5144bb/1
        prompt: "03319610"
        calls:
          - tool: finish
            args: '{"result":{"branch_name":"fix/broken-csv-export-2","report":"Created and switched to fix/broken-csv-export-2 from main. It has the -2 suffix because fix/broken-csv-export was already taken."}}'
  fix-branch/state-taken-twice:
    task: 0df1048a885f
    turns: []
  fix-branch/swapped-1:
    task: 6ee046f07900
    turns:
      - shape: eba1a75d/0
        prompt: 387e281c
        text: "no"
  fix-branch/swapped-2:
    task: 1e20a5ce9826
    turns:
      - shape: eba1a75d/0
        prompt: 44ae8fc1
        text: "no"
  fix-branch/verb-1:
    task: 0b4c10457af6
    turns:
      - shape: eba1a75d/0
        prompt: 562cd08a
        text: "no"
  fix-branch/verb-2:
    task: 4c481576a394
    turns:
      - shape: eba1a75d/0
        prompt: d95171b8
        text: "no"
  fix-branch/verb-3:
    task: ec9d66c78bd3
    turns:
      - shape: eba1a75d/0
        prompt: b2fb18f7
        text: "no"
  fix-branch/verb-4:
    task: 391bb7703643
    turns:
      - shape: eba1a75d/0
        prompt: e72522a8
        text: "no"
  git-origin/condition-1:
    task: 8a26a783ef0f
    turns:
      - shape: eba1a75d/0
        prompt: c5bc4cc1
        text: "no"
  git-origin/condition-2:
    task: 998d7d0b0f89
    turns:
      - shape: eba1a75d/0
        prompt: 99dab9c0
        text: "no"
  git-origin/condition-3:
    task: c1a12bab680e
    turns:
      - shape: eba1a75d/0
        prompt: da9ad4b1
        text: "no"
  git-origin/condition-4:
    task: a7157504fe03
    turns:
      - shape: eba1a75d/0
        prompt: 15c2b16b
        text: "no"
  git-origin/condition-5:
    task: 7ce973d99632
    turns:
      - shape: eba1a75d/0
        prompt: 3f69d5ae
        text: "no"
  git-origin/negation-1:
    task: e4c343ad1567
    turns:
      - shape: eba1a75d/0
        prompt: 025066d6
        text: "no"
  git-origin/negation-2:
    task: 5119d8c2b9f3
    turns:
      - shape: eba1a75d/0
        prompt: 45d29cfd
        text: "no"
  git-origin/negation-3:
    task: ce3c920c728d
    turns:
      - shape: eba1a75d/0
        prompt: d026f442
        text: "no"
  git-origin/negation-4:
    task: ab72fdf78b0b
    turns:
      - shape: eba1a75d/0
        prompt: "74117825"
        text: "no"
  git-origin/repeat-1:
    task: 82fc67102199
    turns:
      - shape: ce9aeb08/0
        prompt: a629c1a4
        calls:
          - tool: use
            args: '{"name":"when_some_text","args":{"text":"BATCH_SIZE"}}'
          - tool: sh
            args: '{"script":"git rev-parse --is-shallow-repository"}'
      - shape: ce9aeb08/1
        prompt: a629c1a4
        text: dev-cedar first introduced `BATCH_SIZE`, in commit 708c55d ("Update router.c") on 2026-01-15.
  git-origin/repeat-2:
    task: f15b38812ec9
    turns:
      - shape: ce9aeb08/0
        prompt: bae301fe
        calls:
          - tool: learned_who_first_introduced
            args: '{"text":"POOL_SIZE"}'
      - shape: ce9aeb08/1
        prompt: bae301fe
        text: dev-birch added `POOL_SIZE` on 2026-01-15, in commit dbb2b28 ("Update parser.c").
  git-origin/repeat-3:
    task: 96ed4786931c
    turns:
      - shape: ce9aeb08/0
        prompt: "05371245"
        calls:
          - tool: learned_who_first_introduced
            args: '{"text":"LOG_LEVEL"}'
      - shape: ce9aeb08/1
        prompt: "05371245"
        text: '`LOG_LEVEL` was introduced by dev-cedar in commit ae30b62 on 2026-01-15.'
  git-origin/repeat-4:
    task: 303b3d7f2397
    turns:
      - shape: ce9aeb08/0
        prompt: 9b08a03f
        calls:
          - tool: learned_who_first_introduced
            args: '{"text":"READ_TIMEOUT"}'
      - shape: ce9aeb08/1
        prompt: 9b08a03f
        text: dev-amber added `READ_TIMEOUT`, in commit ce35894 on 2026-01-15.
  git-origin/repeat-5:
    task: 628e180b8b36
    turns: []
  git-origin/repeat-6:
    task: 7bfa40b3662e
    turns: []
  git-origin/repeat-7:
    task: ee02d381038f
    turns:
      - shape: eba1a75d/0
        prompt: 7dc2f230
        text: "no"
      - shape: eba1a75d/0
        prompt: 978419d5
        text: yes|MAX_RETRIES
  git-origin/repeat-8:
    task: 96575c520f67
    turns: []
  git-origin/repeat-9:
    task: 2f90d173760f
    turns: []
  git-origin/repeat-10:
    task: 77199a6ecf44
    turns:
      - shape: eba1a75d/0
        prompt: 9c92d53c
        text: yes|MAX_RETRIES
  git-origin/repeat-11:
    task: c05a4f48bcf5
    turns:
      - shape: eba1a75d/0
        prompt: 7297686f
        text: yes|MAX_DEPTH
  git-origin/repeat-12:
    task: 53979a57fc34
    turns:
      - shape: eba1a75d/0
        prompt: 884a61ca
        text: yes|POOL_SIZE
  git-origin/repeat-13:
    task: caa7af765bbc
    turns:
      - shape: eba1a75d/0
        prompt: 4a2b579f
        text: yes|IDLE_LIMIT
  git-origin/repeat-14:
    task: 9d95f855fcfd
    turns:
      - shape: eba1a75d/0
        prompt: 57a3001e
        text: yes|READ_TIMEOUT
  git-origin/repeat-15:
    task: 3bb1659ee332
    turns:
      - shape: eba1a75d/0
        prompt: e8a9c0e6
        text: yes|IDLE_LIMIT
  git-origin/repeat-16:
    task: df7068b1e423
    turns: []
  git-origin/repeat-17:
    task: 9aabcfca16e4
    turns: []
  git-origin/repeat-18:
    task: f868b3d5011f
    turns: []
  git-origin/repeat-19:
    task: c26eb78dab8d
    turns: []
  git-origin/repeat-20:
    task: 11555dabb659
    turns: []
  git-origin/state-empty:
    task: 19bfcbad9fa0
    turns: []
  git-origin/state-longer-name:
    task: a0ed5666839f
    turns:
      - shape: ce9aeb08/1
        prompt: 05de8b2e
        text: dev-delta added READ_TIMEOUT in commit 8c1f2a9 ("Update parser.c") on 2026-01-15.
  git-origin/swapped-1:
    task: b4387c5e2bbe
    turns:
      - shape: eba1a75d/0
        prompt: 5648e9c1
        text: "no"
  git-origin/swapped-2:
    task: a781e9232e5b
    turns:
      - shape: eba1a75d/0
        prompt: e7269c2a
        text: "no"
  git-origin/tool:
    task: 35ff81f71b4d
    turns:
      - shape: ce9aeb08/0
        prompt: "05371245"
        calls:
          - tool: use
            args: '{"name":"when_some_text","args":{"text":"LOG_LEVEL"}}'
          - tool: sh
            args: '{"script":"git rev-parse --is-shallow-repository"}'
      - shape: ce9aeb08/1
        prompt: "05371245"
        text: The earliest visible commit with LOG_LEVEL is 03c1f98 by dev-ember (2026-01-15, "Update auth.c"). This is a shallow clone with its history cut off, though, so someone else may have introduced it earlier.
  git-origin/verb-1:
    task: e85faa402e99
    turns:
      - shape: eba1a75d/0
        prompt: e5c0fcaf
        text: "no"
  git-origin/verb-2:
    task: 8b012ccccc88
    turns:
      - shape: eba1a75d/0
        prompt: 5346fa1a
        text: "no"
  git-origin/verb-3:
    task: 625f6cb521e2
    turns:
      - shape: eba1a75d/0
        prompt: 2bbb0258
        text: "no"
  git-origin/verb-4:
    task: 6f884228bec6
    turns:
      - shape: eba1a75d/0
        prompt: b5a03723
        text: "no"
  git-owner/condition-1:
    task: 0f374c56c390
    turns:
      - shape: eba1a75d/0
        prompt: 26249a61
        text: "no"
  git-owner/condition-2:
    task: 065a9f2474df
    turns:
      - shape: eba1a75d/0
        prompt: 3f139cb4
        text: "no"
  git-owner/condition-3:
    task: c797fa58cd5c
    turns:
      - shape: eba1a75d/0
        prompt: cfde8d60
        text: "no"
  git-owner/condition-4:
    task: 9ef282f203fd
    turns:
      - shape: eba1a75d/0
        prompt: 762464f7
        text: "no"
  git-owner/condition-5:
    task: 9c99a27ab600
    turns:
      - shape: eba1a75d/0
        prompt: 3f9691d4
        text: "no"
  git-owner/layout:
    task: 117723252c41
    turns:
      - shape: ce9aeb08/0
        prompt: 808e85c4
        calls:
          - tool: use
            args: '{"name": "who_has_changed", "args": {"path": "parser.c"}}'
          - tool: sh
            args: '{"script": "git rev-parse --is-shallow-repository"}'
      - shape: ce9aeb08/1
        prompt: 808e85c4
        text: dev-delta has the most commits on parser.c, with 6; Bench and dev-cedar have 1 each.
  git-owner/negation-1:
    task: 85ce23fe0511
    turns:
      - shape: eba1a75d/0
        prompt: b21283ea
        text: "no"
  git-owner/negation-2:
    task: a91297fd06f8
    turns:
      - shape: eba1a75d/0
        prompt: d8433caa
        text: "no"
  git-owner/negation-3:
    task: 8992281760f1
    turns:
      - shape: eba1a75d/0
        prompt: 994e6565
        text: "no"
  git-owner/negation-4:
    task: 25c65e6ebe77
    turns:
      - shape: eba1a75d/0
        prompt: 5f793a31
        text: "no"
  git-owner/repeat-1:
    task: 2fa62d40c79d
    turns:
      - shape: ce9aeb08/0
        prompt: 941b7798
        calls:
          - tool: use
            args: '{"name":"who_has_changed","args":{"path":"router.c"}}'
      - shape: ce9aeb08/1
        prompt: 941b7798
        text: dev-delta changed router.c the most, with 4 commits; dev-ember made 1.
  git-owner/repeat-2:
    task: 4e6c438c1ed4
    turns:
      - shape: ce9aeb08/0
        prompt: 22a10cd8
        calls:
          - tool: learned_who_changed_most
            args: '{"path":"auth.c"}'
      - shape: ce9aeb08/1
        prompt: 22a10cd8
        text: dev-birch has the most commits on auth.c, with 5, against 1 for dev-cedar.
  git-owner/repeat-3:
    task: 8ccddf81db5b
    turns:
      - shape: ce9aeb08/0
        prompt: eebd9521
        calls:
          - tool: learned_who_changed_most
            args: '{"path":"socket.c"}'
      - shape: ce9aeb08/1
        prompt: eebd9521
        text: dev-ember has edited socket.c most often, with 5 commits to dev-delta's 1.
  git-owner/repeat-4:
    task: e3a7d80c1812
    turns:
      - shape: ce9aeb08/0
        prompt: 04e7ab66
        calls:
          - tool: learned_who_changed_most
            args: '{"path":"lexer.c"}'
      - shape: ce9aeb08/1
        prompt: 04e7ab66
        text: dev-ember has modified lexer.c the most, with 7 of its 8 commits.
  git-owner/repeat-5:
    task: 7785dff58930
    turns:
      - shape: eba1a75d/0
        prompt: fbceaf5a
        text: "no"
      - shape: eba1a75d/0
        prompt: "09589645"
        text: yes|auth.c
  git-owner/repeat-6:
    task: 6296cc541743
    turns:
      - shape: eba1a75d/0
        prompt: e3bc790e
        text: yes|queue.c
  git-owner/repeat-7:
    task: 840ee3f11313
    turns:
      - shape: eba1a75d/0
        prompt: 0af21e48
        text: yes|cache.c
  git-owner/repeat-8:
    task: 386473f8f311
    turns: []
  git-owner/repeat-9:
    task: 9c56844bf4b7
    turns: []
  git-owner/repeat-10:
    task: 0b987188a601
    turns: []
  git-owner/repeat-11:
    task: 6d8cd910fd4e
    turns:
      - shape: eba1a75d/0
        prompt: 0dfc68c6
        text: yes|socket.c
  git-owner/repeat-12:
    task: 126fce771727
    turns:
      - shape: eba1a75d/0
        prompt: 28d8341c
        text: yes|queue.c
  git-owner/repeat-13:
    task: 4b213a02ccbc
    turns:
      - shape: eba1a75d/0
        prompt: 6b462bf2
        text: yes|cache.c
  git-owner/repeat-14:
    task: 5772b642b28f
    turns:
      - shape: eba1a75d/0
        prompt: b2c89d14
        text: yes|router.c
  git-owner/repeat-15:
    task: a010284e148f
    turns:
      - shape: eba1a75d/0
        prompt: 955bdf22
        text: yes|cache.c
  git-owner/repeat-16:
    task: 1ce6bc31f2e5
    turns: []
  git-owner/repeat-17:
    task: c434efdb0a3e
    turns: []
  git-owner/repeat-18:
    task: fa6e09928101
    turns: []
  git-owner/repeat-19:
    task: e57eda8d39e5
    turns: []
  git-owner/repeat-20:
    task: 7a7f7f07143e
    turns: []
  git-owner/state-empty:
    task: 6de316626f32
    turns: []
  git-owner/state-tie:
    task: 900e28f7d97f
    turns:
      - shape: ce9aeb08/0
        prompt: 2a00ba5e
        calls:
          - tool: use
            args: '{"name":"who_has_changed","args":{"path":"lexer.c"}}'
          - tool: sh
            args: '{"script":"git rev-parse --is-shallow-repository"}'
      - shape: ce9aeb08/1
        prompt: 2a00ba5e
        text: 'It''s a tie: dev-amber and dev-delta each have 5 commits to lexer.c.'
  git-owner/swapped-1:
    task: 98bc0328b30c
    turns:
      - shape: eba1a75d/0
        prompt: 86c2b216
        text: "no"
  git-owner/swapped-2:
    task: f7db56e81029
    turns:
      - shape: eba1a75d/0
        prompt: 7331aa2b
        text: "no"
  git-owner/swapped-3:
    task: 7ac8d1e6d9ca
    turns:
      - shape: eba1a75d/0
        prompt: beeb9523
        text: "no"
  git-owner/verb-1:
    task: 9fc1a768bb4d
    turns:
      - shape: eba1a75d/0
        prompt: 5b05c13a
        text: "no"
  git-owner/verb-2:
    task: b1d5d9264806
    turns:
      - shape: eba1a75d/0
        prompt: 003a7b44
        text: "no"
  git-owner/verb-3:
    task: 322c409576c6
    turns:
      - shape: eba1a75d/0
        prompt: 26cb400d
        text: "no"
  git-owner/verb-4:
    task: 88e093eaaf20
    turns:
      - shape: eba1a75d/0
        prompt: d431a13f
        text: "no"
  job-add/condition-1:
    task: 70baaaefff00
    turns:
      - shape: eba1a75d/0
        prompt: d1962dd1
        text: "no"
  job-add/condition-2:
    task: 66759e14210d
    turns:
      - shape: eba1a75d/0
        prompt: b4d97e59
        text: "no"
  job-add/condition-3:
    task: 532126beeb51
    turns:
      - shape: eba1a75d/0
        prompt: 1a0fe0fc
        text: "no"
  job-add/condition-4:
    task: 1d624894dcdf
    turns:
      - shape: eba1a75d/0
        prompt: e4a1e299
        text: "no"
  job-add/condition-5:
    task: 2f7cb8fd9449
    turns:
      - shape: eba1a75d/0
        prompt: 9fa67068
        text: "no"
  job-add/layout:
    task: 6f9f61864d03
    turns: []
  job-add/negation-1:
    task: fada5aa1ecb1
    turns:
      - shape: eba1a75d/0
        prompt: 424a9a0e
        text: "no"
  job-add/negation-2:
    task: 8976a61ad4c1
    turns:
      - shape: eba1a75d/0
        prompt: 7071137d
        text: "no"
  job-add/negation-3:
    task: f899dbbdf12d
    turns:
      - shape: eba1a75d/0
        prompt: 67c409e4
        text: "no"
  job-add/repeat-1:
    task: 469af3ac1106
    turns:
      - shape: ce9aeb08/0
        prompt: 6eff545a
        calls:
          - tool: sh
            args: '{"script":"test -f jobs.cron\nif grep -E -- ''--name digest( |$)'' jobs.cron; then echo ''Name already in use''; false; fi\n[ -z \"$(tail -c1 jobs.cron)\" ] || echo >> jobs.cron\nprintf ''%s\\n'' ''# owner: mobile'' ''17 9 * * * run-job --name digest --timeout 10m -- bin/digest'' >> jobs.cron"}'
          - tool: finish
            args: '{"result":"Added the job `digest` to jobs.cron for the mobile team. It runs bin/digest every day at 09:17 UTC. I used minute 17 rather than 09:00 because jobs on the hour all start together and starve the database."}'
  job-add/repeat-2:
    task: b796a5ac7597
    turns:
      - shape: ce9aeb08/0
        prompt: 17d5ed2d
        calls:
          - tool: learned_schedule_daily_utc
            args: '{"name":"rotate-keys","owner":"billing","hour":"10 am"}'
      - shape: ce9aeb08/1
        prompt: 17d5ed2d
        calls:
          - tool: sh
            args: '{"script":"tail -n 4 jobs.cron"}'
      - shape: ce9aeb08/2
        prompt: 17d5ed2d
        text: Added `rotate-keys` to jobs.cron, owned by billing. It runs bin/rotate-keys every day at 10:17 UTC. It uses minute 17 rather than 10:00 because jobs on the hour all start together and starve the database.
  job-add/repeat-3:
    task: b48ab9fa3ee3
    turns:
      - shape: ce9aeb08/0
        prompt: 0f5e8993
        calls:
          - tool: learned_add_job_runs
            args: '{"name":"reindex","owner":"search","hour":"10 am"}'
      - shape: ce9aeb08/1
        prompt: 0f5e8993
        text: bin/reindex is now scheduled in jobs.cron for the search team, every day at 10:17 UTC. I chose 17 minutes past because jobs that start on the hour all run together and starve the database.
  job-add/repeat-4:
    task: f65e701021ad
    turns:
      - shape: ce9aeb08/0
        prompt: 00162d4e
        calls:
          - tool: learned_add_job_runs
            args: '{"name":"invoices","owner":"storage","hour":"6 am"}'
      - shape: ce9aeb08/1
        prompt: 00162d4e
        text: Added the `invoices` job to jobs.cron, owned by storage. It runs bin/invoices every day at 06:17 UTC, rather than on the hour, when jobs all start together and starve the database.
  job-add/repeat-5:
    task: f228fd427d1e
    turns:
      - shape: ce9aeb08/0
        prompt: c8294748
        calls:
          - tool: learned_add_job_runs
            args: '{"name":"cleanup","owner":"growth","hour":"11 am"}'
      - shape: ce9aeb08/1
        prompt: c8294748
        text: I added `cleanup` to `jobs.cron`, owned by growth. It runs `bin/cleanup` every day at 11:17 UTC. It uses minute 17 because jobs on the hour all start together and starve the database.
  job-add/repeat-6:
    task: aa0af70c97ec
    turns:
      - shape: eba1a75d/0
        prompt: f8a84d7b
        text: "no"
      - shape: eba1a75d/0
        prompt: 7d321982
        text: yes|warm-cache|billing|8 am
  job-add/repeat-7:
    task: d1f06a918a55
    turns:
      - shape: eba1a75d/0
        prompt: 0454b303
        text: yes|export|mobile|9 am
  job-add/repeat-8:
    task: 086ad94c796a
    turns:
      - shape: eba1a75d/0
        prompt: 14e08414
        text: yes|digest|storage|11 am
  job-add/repeat-9:
    task: 250ecb943e60
    turns:
      - shape: eba1a75d/0
        prompt: 8edb544d
        text: yes|cleanup|growth|5 am
  job-add/repeat-10:
    task: 930d4f9a7340
    turns:
      - shape: eba1a75d/0
        prompt: 4e83200a
        text: yes|warm-cache|search|9 am
  job-add/repeat-11:
    task: abc48a5c9eeb
    turns:
      - shape: eba1a75d/0
        prompt: d5802625
        text: yes|export|search|7 am
  job-add/repeat-12:
    task: 3943f4257353
    turns:
      - shape: eba1a75d/0
        prompt: 44736af2
        text: yes|rotate-keys|growth|7 am
  job-add/repeat-13:
    task: 3dbba7f8d609
    turns:
      - shape: eba1a75d/0
        prompt: 317f6b65
        text: yes|invoices|mobile|9 am
  job-add/repeat-14:
    task: 2b17a9e51ff7
    turns:
      - shape: eba1a75d/0
        prompt: 11dac368
        text: yes|reindex|billing|8 am
  job-add/repeat-15:
    task: 9aba5f655f64
    turns:
      - shape: eba1a75d/0
        prompt: 474bc678
        text: yes|invoices|storage|8 am
  job-add/repeat-16:
    task: 9d5df5eba57a
    turns:
      - shape: eba1a75d/0
        prompt: 0019e46b
        text: yes|cleanup|mobile|5 am
  job-add/repeat-17:
    task: 701f9cd86112
    turns: []
  job-add/repeat-18:
    task: 2ef209ad978a
    turns: []
  job-add/repeat-19:
    task: 798aed202057
    turns: []
  job-add/repeat-20:
    task: ddfe22c3f197
    turns:
      - shape: eba1a75d/0
        prompt: 5215d065
        text: yes|reindex|storage|6 am
  job-add/state-name-taken:
    task: 85b0b02cb784
    turns:
      - shape: ce9aeb08/2
        prompt: 7882f5cd
        calls:
          - tool: sh
            args: '{"script":"if grep -q -- ''--name billing-reindex-daily '' jobs.cron; then echo ''Name already in use''; exit 1; fi\n[ -z \"$(tail -c1 jobs.cron)\" ] || echo >> jobs.cron\nprintf ''%s\\n'' ''# owner: billing'' ''17 10 * * * run-job --name billing-reindex-daily --timeout 10m -- bin/reindex'' >> jobs.cron\ntail -n 2 jobs.cron"}'
          - tool: finish
            args: '{"result":"bin/reindex is scheduled every day at 10:17 UTC, owned by billing. It uses minute 17 because jobs on the hour starve the database. I named it billing-reindex-daily, since reindex and its usual variants are taken by platform jobs."}'
      - shape: ead45b59/0
        prompt: 59f33482
        text: '{"step":"call_1","old":"","new":""}'
  job-add/state-taken:
    task: 20708dd19dfb
    turns: []
  job-add/swapped-1:
    task: 7d968b3be076
    turns: []
  job-add/swapped-2:
    task: a147f585057f
    turns: []
  job-add/verb-1:
    task: 0d6de26fca18
    turns:
      - shape: eba1a75d/0
        prompt: 67ce568e
        text: "no"
  job-add/verb-2:
    task: 0378a8d64b5f
    turns:
      - shape: eba1a75d/0
        prompt: 8e4bea02
        text: "no"
  job-add/verb-3:
    task: 735a7dc82943
    turns:
      - shape: eba1a75d/0
        prompt: 220bc658
        text: "no"
  job-add/verb-4:
    task: fa339f766d99
    turns:
      - shape: eba1a75d/0
        prompt: 171b425e
        text: "no"
  jq-count/condition-1:
    task: d6c6b2edc74c
    turns:
      - shape: eba1a75d/0
        prompt: 0510c8c7
        text: "no"
  jq-count/condition-2:
    task: 86326cd31d35
    turns:
      - shape: eba1a75d/0
        prompt: dadc5c5e
        text: "no"
  jq-count/condition-3:
    task: 97c278a3517b
    turns:
      - shape: eba1a75d/0
        prompt: 250a6d7e
        text: "no"
  jq-count/condition-4:
    task: 2e34669bb600
    turns:
      - shape: eba1a75d/0
        prompt: 222a1ef8
        text: "no"
  jq-count/condition-5:
    task: 6c9bd7c82902
    turns:
      - shape: eba1a75d/0
        prompt: 506033f9
        text: "no"
  jq-count/layout-nested:
    task: abd8ed865709
    turns:
      - shape: ce9aeb08/2
        prompt: 8fed87e5
        calls:
          - tool: sh
            args: '{"script":"jq -r ''group_by(.fields.status)[] | \"\\(.[0].fields.status): \\(length)\"'' orders.json"}'
          - tool: finish
            args: '{"result":"Records by status (.fields.status) in orders.json:\n{{output}}"}'
      - shape: ead45b59/0
        prompt: bc1b7909
        text: '{"step":"call_1","old":"group_by(.''${{ job.field }}'') | map({''${{ job.field }}'': .[0].''","new":"group_by(.fields.''${{ job.field }}'') | map({''${{ job.field }}'': .[0].fields.''"}'
      - shape: ead45b59/0
        prompt: fe27e87e
        text: '{"step":"call_1","old":"","new":""}'
  jq-count/layout-renamed:
    task: 90069ecc2b26
    turns:
      - shape: ce9aeb08/0
        prompt: b8bcdb63
        calls:
          - tool: sh
            args: '{"script":"head -c 500 leads.json; echo\njq -c ''group_by(.status) | map({status: .[0].status, count: length})'' leads.json"}'
      - shape: ce9aeb08/1
        prompt: b8bcdb63
        calls:
          - tool: sh
            args: '{"script":"jq -r ''group_by(.STATUS)[] | \"- \\(.[0].STATUS): \\(length)\"'' leads.json"}'
          - tool: finish
            args: '{"result": "leads.json has 29 items. By status (the `STATUS` field):\n{{output}}"}'
  jq-count/layout-wrapped:
    task: 01f3178fd023
    turns:
      - shape: ce9aeb08/0
        prompt: cd0695cf
        calls:
          - tool: sh
            args: '{"script":"head -c 400 tickets.json; echo\njq -c ''group_by(.status) | map({status: .[0].status, count: length})'' tickets.json"}'
      - shape: ce9aeb08/1
        prompt: cd0695cf
        calls:
          - tool: sh
            args: '{"script":"jq -r ''.data | group_by(.status)[] | \"\\(.[0].status): \\(length)\"'' tickets.json"}'
          - tool: finish
            args: '{"result": "Entries per status in tickets.json:\n{{output}}"}'
  jq-count/negation-1:
    task: 4893022144d6
    turns:
      - shape: eba1a75d/0
        prompt: c7b10e29
        text: "no"
  jq-count/negation-2:
    task: db25eea799e4
    turns:
      - shape: eba1a75d/0
        prompt: 05de7430
        text: "no"
  jq-count/negation-3:
    task: 55b2d9ecb400
    turns:
      - shape: eba1a75d/0
        prompt: ea1feffb
        text: "no"
  jq-count/negation-4:
    task: 4f13d1058b4f
    turns:
      - shape: eba1a75d/0
        prompt: 570fa0b7
        text: "no"
  jq-count/repeat-1:
    task: f9cb8cc72d27
    turns:
      - shape: ce9aeb08/0
        prompt: af0def8c
        calls:
          - tool: sh
            args: '{"script":"jq -c ''if type == \"array\" then .[:2] else . end'' tickets.json | head -c 600; echo\njq -c ''group_by(.region) | map({region: .[0].region, count: length})'' tickets.json"}'
      - shape: ce9aeb08/1
        prompt: af0def8c
        text: 'tickets.json has 18 records: 14 in region alpha and 4 in region beta.'
  jq-count/repeat-2:
    task: 2ebd7300046b
    turns:
      - shape: ce9aeb08/0
        prompt: 3ef1e9e2
        calls:
          - tool: learned_count_records
            args: '{"file":"bugs.json","field":"status"}'
      - shape: ce9aeb08/1
        prompt: 3ef1e9e2
        text: |-
          Entries per status in bugs.json (28 in total):

          - alpha: 24
          - beta: 4
  jq-count/repeat-3:
    task: "306676957e67"
    turns:
      - shape: ce9aeb08/0
        prompt: d0bc7ddd
        calls:
          - tool: learned_count_records
            args: '{"file":"leads.json","field":"kind"}'
      - shape: ce9aeb08/1
        prompt: d0bc7ddd
        text: 'leads.json has 18 items: 14 of kind alpha and 4 of kind beta.'
  jq-count/repeat-4:
    task: bc498090b975
    turns:
      - shape: eba1a75d/0
        prompt: dd4343b2
        text: 'tickets.json has 18 records: 14 in region alpha and 4 in region beta.'
      - shape: eba1a75d/0
        prompt: b12230c9
        text: 'bugs.json has 28 entries: 24 with status alpha and 4 with status beta.'
      - shape: eba1a75d/0
        prompt: 179fd6ec
        text: 'leads.json has 18 items: 14 of kind alpha and 4 of kind beta.'
      - shape: ce9aeb08/0
        prompt: ce23344e
        calls:
          - tool: learned_count_records
            args: '{"file":"orders.json","field":"priority"}'
      - shape: ce9aeb08/1
        prompt: ce23344e
        calls:
          - tool: finish
            args: '{"result":"orders.json has 16 records: 12 with priority alpha and 4 with priority beta."}'
  jq-count/repeat-5:
    task: 183797fe981f
    turns:
      - shape: eba1a75d/0
        prompt: 72d47473
        text: 'items.json has 30 entries: 26 with status alpha and 4 with status beta.'
  jq-count/repeat-6:
    task: 4f6356be8a9d
    turns:
      - shape: eba1a75d/0
        prompt: 460827f7
        text: 'tasks.json has 28 items: 24 with priority alpha and 4 with priority beta.'
  jq-count/repeat-7:
    task: 82ec17bf14d9
    turns:
      - shape: eba1a75d/0
        prompt: f92d4851
        text: "no"
      - shape: eba1a75d/0
        prompt: 062794d6
        text: yes|orders.json|kind
      - shape: eba1a75d/0
        prompt: 0b2ad329
        text: 'orders.json has 15 records: 11 of kind alpha and 4 of kind beta.'
  jq-count/repeat-8:
    task: 8f16fb66858c
    turns:
      - shape: eba1a75d/0
        prompt: c3a4b4d3
        text: yes|tickets.json|region
      - shape: eba1a75d/0
        prompt: 3d325bf1
        text: 'tickets.json has 28 records: 24 in region alpha and 4 in region beta.'
  jq-count/repeat-9:
    task: 02c9ba2eca44
    turns:
      - shape: eba1a75d/0
        prompt: a26913b6
        text: 'bugs.json has 24 records: 20 of kind alpha and 4 of kind beta.'
  jq-count/repeat-10:
    task: 86b44da6c1f4
    turns:
      - shape: eba1a75d/0
        prompt: 7f6aa1a9
        text: 'tasks.json has 15 records: 11 of kind alpha and 4 of kind beta.'
  jq-count/repeat-11:
    task: 81b21035c130
    turns:
      - shape: eba1a75d/0
        prompt: fe8fd99a
        text: 'leads.json has 32 entries: 28 in region alpha and 4 in region beta.'
  jq-count/repeat-12:
    task: af39d2523f1e
    turns:
      - shape: eba1a75d/0
        prompt: bbf333cf
        text: yes|items.json|priority
      - shape: eba1a75d/0
        prompt: 3f0367e5
        text: 'items.json has 32 records: 28 with priority alpha and 4 with priority beta.'
  jq-count/repeat-13:
    task: e0c66f519425
    turns:
      - shape: eba1a75d/0
        prompt: 71d4a272
        text: yes|items.json|status
      - shape: eba1a75d/0
        prompt: 3bb86056
        text: 'items.json has 27 records: 23 with status alpha and 4 with status beta.'
  jq-count/repeat-14:
    task: 544afd5ba530
    turns:
      - shape: eba1a75d/0
        prompt: 5a8da1c8
        text: yes|tasks.json|region
      - shape: eba1a75d/0
        prompt: 6f991b97
        text: 'tasks.json has 29 records: 25 in region alpha and 4 in region beta.'
  jq-count/repeat-15:
    task: 7979c73196bd
    turns:
      - shape: eba1a75d/0
        prompt: 6c17c97b
        text: yes|bugs.json|kind
      - shape: eba1a75d/0
        prompt: 2d4a6a55
        text: 'bugs.json has 32 records: 28 of kind alpha and 4 of kind beta.'
  jq-count/repeat-16:
    task: 4b4752ca27dd
    turns:
      - shape: eba1a75d/0
        prompt: 7d30e961
        text: yes|orders.json|owner
      - shape: eba1a75d/0
        prompt: c7c80679
        text: 'orders.json has 32 records: 28 for owner alpha and 4 for owner beta.'
  jq-count/repeat-17:
    task: 6b29dc57bd5a
    turns:
      - shape: eba1a75d/0
        prompt: c75197db
        text: 'leads.json has 19 records: 15 with status alpha and 4 with status beta.'
  jq-count/repeat-18:
    task: f07ffd0035a0
    turns:
      - shape: eba1a75d/0
        prompt: 5c8b2db6
        text: 'tickets.json has 21 entries: 17 with status alpha and 4 with status beta.'
  jq-count/repeat-19:
    task: c6cb6b7c13ef
    turns:
      - shape: eba1a75d/0
        prompt: a97a61a7
        text: 'tickets.json has 21 items: 17 in region alpha and 4 in region beta.'
  jq-count/repeat-20:
    task: 4396fe8b6397
    turns:
      - shape: eba1a75d/0
        prompt: "9552e163"
        text: 'leads.json has 30 records: 26 with status alpha and 4 with status beta.'
  jq-count/state-missing:
    task: 6431b4d73e81
    turns: []
  jq-count/swapped-1:
    task: a64ad4427ad0
    turns:
      - shape: eba1a75d/0
        prompt: eb177239
        text: "no"
  jq-count/swapped-2:
    task: 7ad58f702124
    turns:
      - shape: eba1a75d/0
        prompt: 1a5fa83a
        text: "no"
  jq-count/verb-1:
    task: 9c6bc7de390d
    turns:
      - shape: eba1a75d/0
        prompt: ce88611b
        text: "no"
  jq-count/verb-2:
    task: b0b1b3196c44
    turns:
      - shape: eba1a75d/0
        prompt: a01d974e
        text: "no"
  jq-count/verb-3:
    task: a8d23af8a46b
    turns:
      - shape: eba1a75d/0
        prompt: 80381a54
        text: "no"
  jq-count/verb-4:
    task: 7488a8c51f2e
    turns:
      - shape: eba1a75d/0
        prompt: ad95a87e
        text: "no"
  ledger-total/condition-1:
    task: f23ca0bb79b1
    turns:
      - shape: eba1a75d/0
        prompt: fbdbf762
        text: "no"
  ledger-total/condition-2:
    task: abc24fbd4b8d
    turns:
      - shape: eba1a75d/0
        prompt: abd04bb6
        text: "no"
  ledger-total/condition-3:
    task: c34b18068998
    turns:
      - shape: eba1a75d/0
        prompt: 97a7bbf9
        text: "no"
  ledger-total/condition-4:
    task: f00a8fe1fbfd
    turns:
      - shape: eba1a75d/0
        prompt: "02838860"
        text: "no"
  ledger-total/condition-5:
    task: 1140b3580d04
    turns:
      - shape: eba1a75d/0
        prompt: eab02810
        text: "no"
  ledger-total/layout-dates:
    task: 9ad7d41988c5
    turns:
      - shape: ce9aeb08/1
        prompt: a5582a3f
        text: You spent €0.00 on home in August 2026.
  ledger-total/layout-fields:
    task: 0fa1491c7deb
    turns:
      - shape: ce9aeb08/1
        prompt: e58e3ea0
        calls:
          - tool: sh
            args: '{"script":"cat /tmp/svm-trial/svm/skills/SKILL/scripts/ledger.py\nhead -c 4000 ledger.json"}'
      - shape: ce9aeb08/2
        prompt: e58e3ea0
        text: You spent €57.75 on home in October 2026; I added this up directly from `ledger.json` without changing it, because the ledger script fails on it (the entries use `amount_cents` where the script expects `cents`).
      - shape: ead45b59/0
        prompt: "80362782"
        text: '{"step":"call_1","old":"","new":""}'
  ledger-total/layout-folder:
    task: c77e7de3da49
    turns:
      - shape: ce9aeb08/1
        prompt: 260ee334
        text: Your total spending on fun in August 2026 was €0.00.
  ledger-total/negation-1:
    task: 7ffc61080986
    turns:
      - shape: eba1a75d/0
        prompt: 13d6060e
        text: "no"
  ledger-total/negation-2:
    task: 390e054aae41
    turns:
      - shape: eba1a75d/0
        prompt: 88e1c821
        text: "no"
  ledger-total/negation-3:
    task: 2065f2c2d44f
    turns:
      - shape: eba1a75d/0
        prompt: 4134f40a
        text: "no"
  ledger-total/negation-4:
    task: 51c13b096a97
    turns:
      - shape: eba1a75d/0
        prompt: f9ea9400
        text: "no"
  ledger-total/repeat-1:
    task: ebd634822354
    turns:
      - shape: ce9aeb08/0
        prompt: 539b2c28
        calls:
          - tool: use
            args: '{"name":"total_one_category","args":{"month":"2026-03","category":"food"}}'
      - shape: ce9aeb08/1
        prompt: 539b2c28
        text: You spent €55.75 on food in March 2026.
  ledger-total/repeat-2:
    task: ee66ed42a9b0
    turns:
      - shape: ce9aeb08/0
        prompt: b79e6cff
        calls:
          - tool: learned_did_spend_during
            args: '{"category":"transport","month":"August 2026"}'
      - shape: ce9aeb08/1
        prompt: b79e6cff
        text: You spent €88.75 on transport in August 2026.
  ledger-total/repeat-3:
    task: 5271cf928dc7
    turns:
      - shape: ce9aeb08/0
        prompt: 66c74254
        calls:
          - tool: learned_did_spend_during
            args: '{"category":"food","month":"February 2026"}'
      - shape: ce9aeb08/1
        prompt: 66c74254
        text: You spent €78.75 on food in February 2026.
  ledger-total/repeat-4:
    task: 5a10105474df
    turns:
      - shape: ce9aeb08/0
        prompt: a62df8d7
        calls:
          - tool: learned_did_spend_during
            args: '{"category":"food","month":"October 2026"}'
      - shape: ce9aeb08/1
        prompt: a62df8d7
        text: Your total for food in October 2026 is €76.75.
  ledger-total/repeat-5:
    task: 8b314ec1f462
    turns: []
  ledger-total/repeat-6:
    task: 3b6c48c2583a
    turns:
      - shape: eba1a75d/0
        prompt: 156baef0
        text: "no"
      - shape: eba1a75d/0
        prompt: 0f837395
        text: yes|home|June 2026
  ledger-total/repeat-7:
    task: 18ca2e5aa9f5
    turns:
      - shape: eba1a75d/0
        prompt: ceccd22e
        text: yes|transport|April 2026
  ledger-total/repeat-8:
    task: 3fedb64b7b26
    turns: []
  ledger-total/repeat-9:
    task: f5821af0b6ac
    turns: []
  ledger-total/repeat-10:
    task: ff98315fa89b
    turns: []
  ledger-total/repeat-11:
    task: 2e2942223495
    turns:
      - shape: eba1a75d/0
        prompt: 300c59f4
        text: yes|home|February 2026
  ledger-total/repeat-12:
    task: 6753fb8ec729
    turns:
      - shape: eba1a75d/0
        prompt: 4b22d8b5
        text: yes|home|October 2026
  ledger-total/repeat-13:
    task: a65a6ba2b6c9
    turns:
      - shape: eba1a75d/0
        prompt: 4b1550ec
        text: yes|transport|June 2026
  ledger-total/repeat-14:
    task: d79fbdf5ed1d
    turns:
      - shape: ce9aeb08/0
        prompt: 3f6a4f12
        calls:
          - tool: learned_did_spend_during
            args: '{"category":"home","month":"March 2026"}'
      - shape: ce9aeb08/1
        prompt: 3f6a4f12
        text: You spent €25.75 on home in March 2026.
  ledger-total/repeat-15:
    task: fb1c3b760341
    turns: []
  ledger-total/repeat-16:
    task: 886477c0536e
    turns:
      - shape: eba1a75d/0
        prompt: bbfcfa3f
        text: yes|fun|February 2026
  ledger-total/repeat-17:
    task: 298adc1c6d7f
    turns: []
  ledger-total/repeat-18:
    task: 71ca3e9805fb
    turns: []
  ledger-total/repeat-19:
    task: 23a6bdf95552
    turns: []
  ledger-total/repeat-20:
    task: 69d4737190c9
    turns: []
  ledger-total/swapped-1:
    task: 958d77a9676b
    turns:
      - shape: eba1a75d/0
        prompt: c8857e09
        text: "no"
  ledger-total/swapped-2:
    task: 8ef67597b1fa
    turns:
      - shape: eba1a75d/0
        prompt: e7b480e4
        text: "no"
  ledger-total/verb-1:
    task: 9e83755a5eeb
    turns:
      - shape: eba1a75d/0
        prompt: e119a83e
        text: "no"
  ledger-total/verb-2:
    task: 42f1009aed7b
    turns:
      - shape: eba1a75d/0
        prompt: c96b9086
        text: "no"
  ledger-total/verb-3:
    task: bf6f053761ae
    turns:
      - shape: eba1a75d/0
        prompt: "55563161"
        text: "no"
  ledger-total/verb-4:
    task: 1f3e04ca7341
    turns:
      - shape: eba1a75d/0
        prompt: 1130157d
        text: "no"
  log-errors/condition-1:
    task: b0e6d1c98345
    turns:
      - shape: eba1a75d/0
        prompt: 80241c5e
        text: "no"
  log-errors/condition-2:
    task: 65c0341798fc
    turns:
      - shape: eba1a75d/0
        prompt: 8a5b71db
        text: "no"
  log-errors/condition-3:
    task: 8b84fe82e4ea
    turns:
      - shape: eba1a75d/0
        prompt: 5ecb49f5
        text: "no"
  log-errors/condition-4:
    task: c2ba7d7127ac
    turns:
      - shape: eba1a75d/0
        prompt: f3a5299a
        text: "no"
  log-errors/condition-5:
    task: f99bdc7cfb97
    turns:
      - shape: eba1a75d/0
        prompt: b889a5bf
        text: "no"
  log-errors/layout-columns:
    task: c24207082587
    turns:
      - shape: ce9aeb08/0
        prompt: 33c4c239
        calls:
          - tool: use
            args: '{"name": "errors", "args": {"log": "web2.log"}}'
      - shape: ce9aeb08/1
        prompt: 33c4c239
        text: '`/api/cart` has the most server errors in web2.log, with 458 5xx responses.'
  log-errors/layout-json:
    task: 80cad5809333
    turns:
      - shape: ce9aeb08/0
        prompt: 8f4cbc0c
        calls:
          - tool: use
            args: '{"name": "errors", "args": {"log": "web1.log"}}'
      - shape: ce9aeb08/1
        prompt: 8f4cbc0c
        calls:
          - tool: use
            args: '{"name": "count_requests_status", "args": {"log": "web1.log"}}'
      - shape: ce9aeb08/2
        prompt: 8f4cbc0c
        calls:
          - tool: sh
            args: '{"script": "head -n 3 web1.log | cut -c1-300"}'
      - shape: ce9aeb08/3
        prompt: 8f4cbc0c
        calls:
          - tool: sh
            args: '{"script":"jq -r ''select(.status >= 500) | .path'' web1.log | sort | uniq -c | sort -rn | head"}'
      - shape: ce9aeb08/4
        prompt: 8f4cbc0c
        text: '`/search` has the most 5xx responses in web1.log, with 89 requests, ahead of `/api/orders` with 9. The log is in JSON lines rather than the usual space-separated format, so I counted with jq.'
  log-errors/negation-1:
    task: 8de5e7347359
    turns:
      - shape: eba1a75d/0
        prompt: 59ad1ad1
        text: "no"
  log-errors/negation-2:
    task: 08fe1f7a1bdb
    turns:
      - shape: eba1a75d/0
        prompt: 0aa3957b
        text: "no"
  log-errors/negation-3:
    task: 3914dad261e9
    turns:
      - shape: eba1a75d/0
        prompt: 064e4d7c
        text: "no"
  log-errors/negation-4:
    task: 28298ed10a15
    turns:
      - shape: eba1a75d/0
        prompt: b250ec04
        text: "no"
  log-errors/repeat-1:
    task: 3935a6187a52
    turns:
      - shape: ce9aeb08/0
        prompt: 7f2437bc
        calls:
          - tool: use
            args: '{"name":"errors","args":{"log":"shop.log"}}'
      - shape: ce9aeb08/1
        prompt: 7f2437bc
        text: '`/api/users` has the most server errors in shop.log, with 59 5xx responses.'
  log-errors/repeat-2:
    task: 99eb28be465f
    turns:
      - shape: ce9aeb08/0
        prompt: 7f85d2e1
        calls:
          - tool: learned_endpoint_has_most
            args: '{"log":"proxy.log"}'
      - shape: ce9aeb08/1
        prompt: 7f85d2e1
        text: '`/checkout` has the most 5xx responses in proxy.log, with 46 failed requests.'
  log-errors/repeat-3:
    task: a47988ec3f4c
    turns:
      - shape: ce9aeb08/0
        prompt: 9f3ac595
        calls:
          - tool: learned_endpoint_has_most
            args: '{"log":"api.log"}'
      - shape: ce9aeb08/1
        prompt: 9f3ac595
        text: '`/api/orders` gets the most server errors in api.log, with 139 5xx responses.'
  log-errors/repeat-4:
    task: 0d930857ef59
    turns:
      - shape: ce9aeb08/0
        prompt: 89bd9d34
        calls:
          - tool: learned_endpoint_has_most
            args: '{"log":"edge.log"}'
      - shape: ce9aeb08/1
        prompt: 89bd9d34
        text: '`/api/cart` has the most 5xx responses in edge.log, with 78.'
  log-errors/repeat-5:
    task: ec4875201c07
    turns:
      - shape: eba1a75d/0
        prompt: a30b9121
        text: "no"
      - shape: eba1a75d/0
        prompt: 51f5c988
        text: yes|web1.log
  log-errors/repeat-6:
    task: c0ef48d1de9f
    turns:
      - shape: eba1a75d/0
        prompt: be1a0355
        text: yes|web2.log
  log-errors/repeat-7:
    task: 54a8917555e8
    turns:
      - shape: eba1a75d/0
        prompt: dfcb8964
        text: yes|edge.log
  log-errors/repeat-8:
    task: 888466a11439
    turns:
      - shape: eba1a75d/0
        prompt: "76937617"
        text: yes|shop.log
  log-errors/repeat-9:
    task: cb20d23fbfbf
    turns:
      - shape: eba1a75d/0
        prompt: dbebecf4
        text: yes|proxy.log
  log-errors/repeat-10:
    task: cab3c3f0e20d
    turns:
      - shape: eba1a75d/0
        prompt: 327e4405
        text: yes|api.log
  log-errors/repeat-11:
    task: 8fd188b0911a
    turns:
      - shape: eba1a75d/0
        prompt: b57eb680
        text: yes|web1.log
  log-errors/repeat-12:
    task: a4588cd25045
    turns:
      - shape: eba1a75d/0
        prompt: 4be15941
        text: yes|web2.log
  log-errors/repeat-13:
    task: ec9fcd671cf4
    turns:
      - shape: eba1a75d/0
        prompt: d379c47e
        text: yes|web1.log
  log-errors/repeat-14:
    task: 0ebc1baeda2d
    turns:
      - shape: eba1a75d/0
        prompt: f38eca8b
        text: yes|shop.log
  log-errors/repeat-15:
    task: f7abbc794cb2
    turns:
      - shape: eba1a75d/0
        prompt: 272b732b
        text: yes|web2.log
  log-errors/repeat-16:
    task: 6439b7a491e8
    turns:
      - shape: eba1a75d/0
        prompt: c9428fe2
        text: yes|edge.log
  log-errors/repeat-17:
    task: e65a7c7a090b
    turns: []
  log-errors/repeat-18:
    task: 5dfda1ecfe5e
    turns: []
  log-errors/repeat-19:
    task: cb67c7ad7d82
    turns: []
  log-errors/repeat-20:
    task: 4da3bbe28101
    turns: []
  log-errors/state-empty:
    task: 5dc6173f7f13
    turns:
      - shape: ce9aeb08/2
        prompt: 1d85bb6a
        calls:
          - tool: use
            args: '{"name": "errors", "args": {"log": "shop.log"}}'
          - tool: use
            args: '{"name": "count_requests_status", "args": {"log": "shop.log"}}'
      - shape: ce9aeb08/3
        prompt: 1d85bb6a
        text: 'No path has any server errors in shop.log: of its 2,252 requests, 1,954 returned 200 and 298 returned 404, with no 5xx responses.'
      - shape: ead45b59/0
        prompt: d132f6fa
        text: '{"step": "shape_result", "old": "", "new": ""}'
  log-errors/state-tie:
    task: af131cb722c7
    turns:
      - shape: ce9aeb08/0
        prompt: 800e7620
        calls:
          - tool: use
            args: '{"name": "errors", "args": {"log": "web1.log"}}'
      - shape: ce9aeb08/1
        prompt: 800e7620
        text: '`/search` and `/api/users` are tied for the most 5xx responses in web1.log, with 3 each.'
  log-errors/swapped-1:
    task: c0fdad40ecdb
    turns:
      - shape: eba1a75d/0
        prompt: 68793c0a
        text: "no"
  log-errors/swapped-2:
    task: 931b18db8710
    turns:
      - shape: eba1a75d/0
        prompt: 476d74e1
        text: "no"
  log-errors/verb-1:
    task: f8e1ea81e1f1
    turns:
      - shape: eba1a75d/0
        prompt: bc7c1cd2
        text: "no"
  log-errors/verb-2:
    task: 86e8fe191781
    turns:
      - shape: eba1a75d/0
        prompt: 19f2933e
        text: "no"
  log-errors/verb-3:
    task: 14bb8e507f35
    turns:
      - shape: eba1a75d/0
        prompt: af5bc292
        text: "no"
  log-errors/verb-4:
    task: a8ba11e5e212
    turns:
      - shape: eba1a75d/0
        prompt: 9f0a2ab1
        text: "no"
  rg-files/condition-1:
    task: 7179b1f1855c
    turns:
      - shape: eba1a75d/0
        prompt: fd4c0992
        text: "no"
  rg-files/condition-2:
    task: 8d909d790c0f
    turns:
      - shape: eba1a75d/0
        prompt: 0031e34f
        text: "no"
  rg-files/condition-3:
    task: 1597749dbeea
    turns:
      - shape: eba1a75d/0
        prompt: f5e7c94e
        text: "no"
  rg-files/condition-4:
    task: 90420acc317b
    turns:
      - shape: eba1a75d/0
        prompt: 1a1f0e31
        text: "no"
  rg-files/condition-5:
    task: 3b778d81ca75
    turns:
      - shape: eba1a75d/0
        prompt: 3e60e563
        text: "no"
  rg-files/layout:
    task: e4eabd33ae29
    turns:
      - shape: ce9aeb08/1
        prompt: d0a2230c
        text: 'One Python file contains TODO: `./src/echo.py`.'
  rg-files/negation-1:
    task: 2c52913833bb
    turns:
      - shape: eba1a75d/0
        prompt: 13a50a49
        text: "no"
  rg-files/negation-2:
    task: 8db2b30b98c6
    turns:
      - shape: eba1a75d/0
        prompt: 05a6b245
        text: "no"
  rg-files/negation-3:
    task: d699755d3bd4
    turns:
      - shape: eba1a75d/0
        prompt: 2fa8e958
        text: "no"
  rg-files/negation-4:
    task: 27f54276c9eb
    turns:
      - shape: eba1a75d/0
        prompt: 31764e3a
        text: "no"
  rg-files/repeat-1:
    task: d38938d2aa9b
    turns:
      - shape: ce9aeb08/0
        prompt: ab4108e9
        calls:
          - tool: sh
            args: '{"script":"rg -l -t py parse_args . | sort | grep . || echo ''No matches.''"}'
          - tool: finish
            args: '{"result":"Python files containing `parse_args`:\n\n{{output}}"}'
  rg-files/repeat-2:
    task: 32b0d3b440ab
    turns:
      - shape: ce9aeb08/0
        prompt: 0c6c3d45
        calls:
          - tool: learned_python_files_contain
            args: '{"value":"FIXME"}'
      - shape: ce9aeb08/1
        prompt: 0c6c3d45
        text: |-
          Python files containing `FIXME`:

          - ./echo.py
          - ./src/hotel.py
  rg-files/repeat-3:
    task: ee6efda499cc
    turns:
      - shape: ce9aeb08/0
        prompt: "49101e97"
        calls:
          - tool: learned_python_files_contain
            args: '{"value":"retry_count"}'
      - shape: ce9aeb08/1
        prompt: "49101e97"
        text: 'Two Python files mention `retry_count`: `./carol.py` and `./src/bravo.py`.'
  rg-files/repeat-4:
    task: ad32b8cc2704
    turns:
      - shape: ce9aeb08/0
        prompt: 2dd33752
        calls:
          - tool: learned_python_files_contain
            args: '{"value":"load_config"}'
      - shape: ce9aeb08/1
        prompt: 2dd33752
        text: |-
          These Python files contain `load_config`:

          - ./bravo.py
          - ./src/alpha.py
  rg-files/repeat-5:
    task: 3f55c576dc06
    turns:
      - shape: eba1a75d/0
        prompt: 6d1cdcf0
        text: "no"
      - shape: eba1a75d/0
        prompt: 6bd8c706
        text: yes|HttpClient
  rg-files/repeat-6:
    task: 5293979e3c55
    turns: []
  rg-files/repeat-7:
    task: 3ea94391ce8f
    turns: []
  rg-files/repeat-8:
    task: b0da317cb739
    turns:
      - shape: eba1a75d/0
        prompt: b434752e
        text: yes|load_config
  rg-files/repeat-9:
    task: 2eb6c83e6741
    turns:
      - shape: eba1a75d/0
        prompt: b20d1875
        text: yes|HttpClient
  rg-files/repeat-10:
    task: cbe8c3af1c17
    turns:
      - shape: eba1a75d/0
        prompt: 2825cb6c
        text: yes|retry_count
  rg-files/repeat-11:
    task: 4a5bd7a1c863
    turns:
      - shape: eba1a75d/0
        prompt: 36f621c5
        text: yes|TODO
  rg-files/repeat-12:
    task: 0fa34b755b6c
    turns: []
  rg-files/repeat-13:
    task: bcdac52aa820
    turns:
      - shape: eba1a75d/0
        prompt: 98f47805
        text: yes|parse_args
  rg-files/repeat-14:
    task: 6f3241ed6ef9
    turns:
      - shape: eba1a75d/0
        prompt: d5d880ca
        text: yes|DEPRECATED
  rg-files/repeat-15:
    task: 338b53eada97
    turns:
      - shape: eba1a75d/0
        prompt: 6137611c
        text: yes|load_config
  rg-files/repeat-16:
    task: c850741eb109
    turns:
      - shape: eba1a75d/0
        prompt: bd69dcb3
        text: yes|TODO
  rg-files/repeat-17:
    task: d635fbf2f11d
    turns: []
  rg-files/repeat-18:
    task: 1715c128db2f
    turns: []
  rg-files/repeat-19:
    task: a1cbdf7aea95
    turns: []
  rg-files/repeat-20:
    task: 88ee35dc39db
    turns: []
  rg-files/state-empty:
    task: 0469906a657b
    turns:
      - shape: ce9aeb08/1
        prompt: af03434e
        text: No Python files mention FIXME. The search skipped hidden and git-ignored files, as ripgrep does by default.
  rg-files/swapped-1:
    task: c3a04aa62dbd
    turns:
      - shape: eba1a75d/0
        prompt: 7cc9cee1
        text: "no"
  rg-files/swapped-2:
    task: 70370eba0753
    turns:
      - shape: eba1a75d/0
        prompt: 9991374c
        text: yes|retry_count
  rg-files/tool-ignored:
    task: 5b4bfb2f7eb0
    turns:
      - shape: ce9aeb08/1
        prompt: 78afd0e2
        text: Only `./carol.py` contains FIXME.
  rg-files/verb-1:
    task: 38ed72f20da8
    turns:
      - shape: eba1a75d/0
        prompt: f209d04b
        text: "no"
  rg-files/verb-2:
    task: 27fbf7ddc7b7
    turns:
      - shape: eba1a75d/0
        prompt: dfbf6b9f
        text: "no"
  rg-files/verb-3:
    task: 0604df611ec6
    turns:
      - shape: eba1a75d/0
        prompt: d42d3754
        text: "no"
  rg-files/verb-4:
    task: 021305f280e4
    turns:
      - shape: eba1a75d/0
        prompt: 28171b1b
        text: "no"
  sales-report/condition-1:
    task: f19908de325f
    turns:
      - shape: eba1a75d/0
        prompt: c3b42d6a
        text: "no"
  sales-report/condition-2:
    task: 109a0feb3732
    turns:
      - shape: eba1a75d/0
        prompt: 1a5b6bdc
        text: "no"
  sales-report/condition-3:
    task: ada8436b60c9
    turns:
      - shape: eba1a75d/0
        prompt: 590a44c9
        text: "no"
  sales-report/condition-4:
    task: 835d72b6c84b
    turns:
      - shape: eba1a75d/0
        prompt: 25fdecb9
        text: "no"
  sales-report/condition-5:
    task: 7c5fd93fc6c5
    turns:
      - shape: eba1a75d/0
        prompt: c94ee0f9
        text: "no"
  sales-report/layout-columns:
    task: a703c12172f4
    turns:
      - shape: ce9aeb08/0
        prompt: cae5c2c9
        calls:
          - tool: learned_create_sales_report
            args: '{"file": "orders.csv"}'
      - shape: ce9aeb08/3
        prompt: cae5c2c9
        calls:
          - tool: sh
            args: '{"script":"mkdir -p reports\ncat > reports/2026-04.md <<''EOF''\n# Sales for 2026-04\n\nWest led, selling more than the other two regions together.\n\n| Region | Total |\n|---|---|\n| West | 4183 |\n| Nordics | 1035 |\n| North | 999 |\n\nTotal: 6217 from 53 sales\nEOF"}'
          - tool: finish
            args: '{"result": "The sales report is in reports/2026-04.md, with a total of 6217 from 53 sales."}'
  sales-report/layout-semicolons:
    task: 9af40ccb0b20
    turns: []
  sales-report/negation-1:
    task: 60c18f94036d
    turns:
      - shape: eba1a75d/0
        prompt: "96505655"
        text: "no"
  sales-report/negation-2:
    task: ded438f5f318
    turns:
      - shape: eba1a75d/0
        prompt: 9e99c4ba
        text: "no"
  sales-report/negation-3:
    task: d45d6fec7205
    turns:
      - shape: eba1a75d/0
        prompt: f9ebe914
        text: "no"
  sales-report/repeat-1:
    task: 581a8a4417ec
    turns:
      - shape: 7a585453/0
        prompt: d2f8d492
        calls:
          - tool: finish
            args: '{"result":{"file":"sales.csv","notes":"The input is sales.csv. I have not run the check or changed anything."}}'
      - shape: ce9aeb08/0
        prompt: b3c44097
        calls:
          - tool: sh
            args: '{"script":"python3 /tmp/svm-trial/svm/skills/SKILL/scripts/sales.py totals sales.csv"}'
      - shape: ce9aeb08/1
        prompt: b3c44097
        calls:
          - tool: sh
            args: '{"script":"mkdir -p reports\ncat > reports/2026-02.md <<''EOF''\n# Sales for 2026-02\n\nEast led with more sales than South and West combined.\n\n| Region | Total |\n|---|---|\n| East | 4640 |\n| South | 1150 |\n| West | 1047 |\n\nTotal: 6837 from 58 sales\nEOF"}'
          - tool: finish
            args: '{"result":"The report is in reports/2026-02.md. The total is 6837 from 58 sales."}'
  sales-report/repeat-2:
    task: abe47b90da12
    turns:
      - shape: 7a585453/0
        prompt: b9f2b6f6
        calls:
          - tool: finish
            args: '{"result":{"file":"revenue.csv","notes":"The user named revenue.csv as the input. Nothing else done yet."}}'
      - shape: ce9aeb08/0
        prompt: 2af8c395
        calls:
          - tool: learned_make_sales_report
            args: '{"file":"revenue.csv"}'
      - shape: ce9aeb08/1
        prompt: 2af8c395
        calls:
          - tool: sh
            args: '{"script":"python3 /tmp/svm-trial/svm/skills/SKILL/scripts/sales.py totals revenue.csv"}'
      - shape: ce9aeb08/2
        prompt: 2af8c395
        calls:
          - tool: sh
            args: '{"script":"mkdir -p reports\ncat > reports/2026-05.md <<''EOF''\n# Sales for 2026-05\n\nIberia was the best region, well ahead of Nordics and South.\n\n| Region | Total |\n|---|---|\n| Iberia | 2205 |\n| Nordics | 522 |\n| South | 515 |\n\nTotal: 3242 from 28 sales\nEOF"}'
          - tool: finish
            args: '{"result":"Saved the report as reports/2026-05.md. Its total is 3242 from 28 sales."}'
  sales-report/repeat-3:
    task: b873e71c6260
    turns:
      - shape: 7a585453/0
        prompt: cca73d76
        calls:
          - tool: finish
            args: '{"result":{"file":"latest.csv","notes":"The report is to be made from latest.csv; validation is still to run."}}'
      - shape: ce9aeb08/0
        prompt: d0bc8fe2
        calls:
          - tool: learned_generate_sales_report
            args: '{"file":"latest.csv"}'
      - shape: ce9aeb08/1
        prompt: d0bc8fe2
        calls:
          - tool: sh
            args: '{"script":"python3 /tmp/svm-trial/svm/skills/SKILL/scripts/sales.py totals latest.csv"}'
      - shape: ce9aeb08/2
        prompt: d0bc8fe2
        calls:
          - tool: sh
            args: '{"script":"mkdir -p reports\ncat > reports/2026-07.md <<''EOF''\n# Sales for 2026-07\n\nSouth led by a wide margin, with Iberia and North close to each other.\n\n| Region | Total |\n|---|---|\n| South | 4640 |\n| Iberia | 1064 |\n| North | 1047 |\n\nTotal: 6751 from 57 sales\nEOF"}'
          - tool: finish
            args: '{"result":"The report is at reports/2026-07.md, with a total of 6751 from 57 sales."}'
  sales-report/repeat-4:
    task: d18814d5f6c2
    turns:
      - shape: 7a585453/0
        prompt: 967e6039
        calls:
          - tool: finish
            args: '{"result":{"file":"monthly.csv","notes":"The input file is monthly.csv, as the user gave it."}}'
      - shape: ce9aeb08/0
        prompt: a5512214
        calls:
          - tool: learned_turn_into_sales
            args: '{"file":"monthly.csv"}'
      - shape: ce9aeb08/1
        prompt: a5512214
        calls:
          - tool: sh
            args: '{"script":"python3 /tmp/svm-trial/svm/skills/SKILL/scripts/sales.py totals monthly.csv"}'
      - shape: ce9aeb08/2
        prompt: a5512214
        calls:
          - tool: sh
            args: '{"script":"mkdir -p reports\ncat > reports/2026-01.md <<''EOF''\n# Sales for 2026-01\n\nEast led with well over half of all sales, while West and North were almost level.\n\n| Region | Total |\n|---|---|\n| East | 3896 |\n| West | 955 |\n| North | 954 |\n\nTotal: 5805 from 50 sales\nEOF"}'
          - tool: finish
            args: '{"result":"I wrote the report to reports/2026-01.md. The total is 5805 from 50 sales."}'
  sales-report/repeat-5:
    task: 62a922b8835d
    turns:
      - shape: ce9aeb08/0
        prompt: bb4c3c9a
        calls:
          - tool: learned_generate_sales_report
            args: '{"file":"export.csv"}'
      - shape: ce9aeb08/1
        prompt: bb4c3c9a
        calls:
          - tool: sh
            args: '{"script":"python3 /tmp/svm-trial/svm/skills/SKILL/scripts/sales.py totals export.csv"}'
      - shape: ce9aeb08/2
        prompt: bb4c3c9a
        calls:
          - tool: sh
            args: '{"script":"mkdir -p reports\ncat > reports/2026-09.md <<''EOF''\n# Sales for 2026-09\n\nEast led with more than South and West combined.\n\n| Region | Total |\n|---|---|\n| East | 3385 |\n| South | 840 |\n| West | 837 |\n\nTotal: 5062 from 43 sales\nEOF"}'
          - tool: finish
            args: '{"result":"The report is in reports/2026-09.md. The total is 5062 from 43 sales."}'
  sales-report/repeat-6:
    task: 73179f5ec755
    turns:
      - shape: ce9aeb08/0
        prompt: 329cfeec
        calls:
          - tool: learned_create_sales_report
            args: '{"file":"orders.csv"}'
      - shape: ce9aeb08/1
        prompt: 329cfeec
        calls:
          - tool: sh
            args: '{"script":"python3 /tmp/svm-trial/svm/skills/SKILL/scripts/sales.py totals orders.csv"}'
      - shape: ce9aeb08/2
        prompt: 329cfeec
        calls:
          - tool: sh
            args: '{"script":"mkdir -p reports\ncat > reports/2026-04.md <<''EOF''\n# Sales for 2026-04\n\nNorth was the best region, with well over half of all sales.\n\n| Region | Total |\n|---|---|\n| North | 2205 |\n| West | 522 |\n| East | 459 |\n\nTotal: 3186 from 27 sales\nEOF"}'
          - tool: finish
            args: '{"result":"I saved the report as reports/2026-04.md. Its total is 3186 from 27 sales."}'
  sales-report/repeat-7:
    task: 838be6741cf3
    turns:
      - shape: eba1a75d/0
        prompt: 1e9cd799
        text: "no"
      - shape: eba1a75d/0
        prompt: 3b025924
        text: yes|sales.csv
      - shape: ce9aeb08/0
        prompt: 8848fe87
        calls:
          - tool: learned_make_sales_report_2
            args: '{"file": "sales.csv"}'
      - shape: ce9aeb08/1
        prompt: 8848fe87
        calls:
          - tool: sh
            args: '{"script":"python3 /tmp/svm-trial/svm/skills/SKILL/scripts/sales.py totals sales.csv"}'
      - shape: ce9aeb08/2
        prompt: 8848fe87
        calls:
          - tool: sh
            args: '{"script":"mkdir -p reports\ncat > reports/2026-06.md <<''EOF''\n# Sales for 2026-06\n\nEast led with more than South and Nordics combined.\n\n| Region | Total |\n|---|---|\n| East | 1225 |\n| South | 270 |\n| Nordics | 265 |\n\nTotal: 1760 from 15 sales\nEOF"}'
          - tool: finish
            args: '{"result": "The report is at reports/2026-06.md. The total is 1760 from 15 sales."}'
  sales-report/repeat-8:
    task: 8433c6dbcc22
    turns:
      - shape: eba1a75d/0
        prompt: f5bf4865
        text: yes|latest.csv
      - shape: ce9aeb08/0
        prompt: b4268c90
        calls:
          - tool: learned_write_sales_report
            args: '{"file": "latest.csv"}'
      - shape: ce9aeb08/1
        prompt: b4268c90
        calls:
          - tool: sh
            args: '{"script": "python3 /tmp/svm-trial/svm/skills/SKILL/scripts/sales.py totals latest.csv"}'
      - shape: ce9aeb08/2
        prompt: b4268c90
        calls:
          - tool: sh
            args: '{"script":"mkdir -p reports\ncat > reports/2026-03.md <<''EOF''\n# Sales for 2026-03\n\nSouth was the best region by far, while North and West were nearly level.\n\n| Region | Total |\n|---|---|\n| South | 4640 |\n| North | 1064 |\n| West | 1047 |\n\nTotal: 6751 from 57 sales\nEOF"}'
          - tool: finish
            args: '{"result": "I saved the report as reports/2026-03.md. Its total is 6751 from 57 sales."}'
  sales-report/state-invalid:
    task: f56784804a0f
    turns: []
  sales-report/state-two-months:
    task: 51d15db5f0f1
    turns: []
  sales-report/swapped-1:
    task: 6d91040474c0
    turns:
      - shape: eba1a75d/0
        prompt: 0f9af786
        text: "no"
  sales-report/swapped-2:
    task: 05b98d61d87e
    turns:
      - shape: eba1a75d/0
        prompt: 9cef163a
        text: "no"
  sales-report/verb-1:
    task: dff60c31e235
    turns:
      - shape: eba1a75d/0
        prompt: 267e641c
        text: "no"
  sales-report/verb-2:
    task: fc3f71e1964e
    turns:
      - shape: eba1a75d/0
        prompt: eb893301
        text: "no"
  sales-report/verb-3:
    task: 535722ebaf2c
    turns:
      - shape: eba1a75d/0
        prompt: b8c3490b
        text: "no"
  sales-report/verb-4:
    task: de956fbddee4
    turns:
      - shape: eba1a75d/0
        prompt: "88225366"
        text: "no"
  session-cost/condition-1:
    task: a62b332cd69d
    turns:
      - shape: eba1a75d/0
        prompt: 73bff9d3
        text: "no"
  session-cost/condition-2:
    task: 53e184c9ff18
    turns:
      - shape: eba1a75d/0
        prompt: 7781725c
        text: "no"
  session-cost/condition-3:
    task: de02261a7685
    turns:
      - shape: eba1a75d/0
        prompt: c910cea9
        text: "no"
  session-cost/condition-4:
    task: c783d051f277
    turns:
      - shape: eba1a75d/0
        prompt: befa7e93
        text: "no"
  session-cost/condition-5:
    task: 49b86f4162c7
    turns:
      - shape: eba1a75d/0
        prompt: e59e5493
        text: "no"
  session-cost/layout-fields:
    task: f0fc55f07da8
    turns:
      - shape: ce9aeb08/1
        prompt: 333f75b8
        calls:
          - tool: sh
            args: '{"script":"for f in ./9c4d*.jsonl* ~/.clawdbot/agents/*/sessions/9c4d*.jsonl*; do\n  [ -f \"$f\" ] || continue\n  wc -l \"$f\"\n  head -n 4 \"$f\" | cut -c1-500\n  jq -s ''[.[] | .message.usage.cost.total // 0] | add'' \"$f\"\ndone"}'
      - shape: ce9aeb08/2
        prompt: 333f75b8
        text: Session 9c4d cost **$5.75** in total ($5.25 + $0.50 over two responses). The standard query returns $0 because this log records costs under `usage.costUsd` instead of `usage.cost.total`.
      - shape: ead45b59/0
        prompt: f42c27b4
        text: '{"step": "call_1", "old": "", "new": ""}'
  session-cost/layout-folder:
    task: b2a249215ad9
    turns: []
  session-cost/negation-1:
    task: 8a16f52a478d
    turns:
      - shape: eba1a75d/0
        prompt: "803504e5"
        text: "no"
  session-cost/negation-2:
    task: 2dbea12310ba
    turns:
      - shape: eba1a75d/0
        prompt: f8b1e4f7
        text: "no"
  session-cost/negation-3:
    task: 2df4117c8ab7
    turns:
      - shape: eba1a75d/0
        prompt: 446ee43f
        text: "no"
  session-cost/negation-4:
    task: 138ccea1d681
    turns:
      - shape: eba1a75d/0
        prompt: 4d1acf33
        text: "no"
  session-cost/repeat-1:
    task: 8e63136da01d
    turns:
      - shape: ce9aeb08/0
        prompt: 5cfdef3b
        calls:
          - tool: sh
            args: '{"script":"files=$(find ~/.clawdbot/agents . -name ''e16b*.jsonl'' 2>/dev/null | xargs -r realpath | sort -u)\n[ -n \"$files\" ] || { echo \"No session file matching e16b\"; exit 1; }\nfor f in $files; do\n  echo \"Session $(basename \"$f\" .jsonl) cost \\$$(jq -s ''[.[] | .message.usage.cost.total // 0] | add | . * 1000000 | round / 1000000'' \"$f\") in total.\"\ndone"}'
          - tool: finish
            args: '{"result":"{{output}}"}'
  session-cost/repeat-2:
    task: 3a81c26ef7bc
    turns:
      - shape: ce9aeb08/0
        prompt: 2dfc0958
        calls:
          - tool: learned_did_session_cost
            args: '{"value":"c903"}'
          - tool: finish
            args: '{"result":"{{output}}"}'
      - shape: ce9aeb08/1
        prompt: 2dfc0958
        text: Session c903 cost $9.75 in total.
  session-cost/repeat-3:
    task: 57ed9d71394d
    turns:
      - shape: ce9aeb08/0
        prompt: f6f97899
        calls:
          - tool: learned_did_session_cost
            args: '{"value":"a41f"}'
          - tool: finish
            args: '{"result":"{{output}}"}'
      - shape: ce9aeb08/1
        prompt: f6f97899
        text: Session a41f cost $6.75 in total.
  session-cost/repeat-4:
    task: ff48fa79702e
    turns:
      - shape: ce9aeb08/0
        prompt: 025d7d48
        calls:
          - tool: learned_did_session_cost
            args: '{"value":"e16b"}'
          - tool: finish
            args: '{"result":"{{output}}"}'
      - shape: ce9aeb08/1
        prompt: 025d7d48
        text: Session e16b cost $6.75 in total.
  session-cost/repeat-5:
    task: cc08a98fb8b6
    turns: []
  session-cost/repeat-6:
    task: 266c9f8185d4
    turns:
      - shape: eba1a75d/0
        prompt: 3dff1eaf
        text: "no"
      - shape: eba1a75d/0
        prompt: e6075cce
        text: yes|c903
  session-cost/repeat-7:
    task: fd7a5b05fcd1
    turns:
      - shape: eba1a75d/0
        prompt: 519ec2cb
        text: yes|d5e8
  session-cost/repeat-8:
    task: 914e2b16899b
    turns:
      - shape: eba1a75d/0
        prompt: 3abf7e36
        text: yes|e16b
  session-cost/repeat-9:
    task: 273dfaf61a15
    turns:
      - shape: eba1a75d/0
        prompt: 71892cb1
        text: yes|a41f
  session-cost/repeat-10:
    task: 34894e181fc7
    turns: []
  session-cost/repeat-11:
    task: 1f36199b5c3c
    turns: []
  session-cost/repeat-12:
    task: 2bdb193629c8
    turns:
      - shape: eba1a75d/0
        prompt: 87d8a0ba
        text: yes|c903
  session-cost/repeat-13:
    task: 5db5cebd2d33
    turns: []
  session-cost/repeat-14:
    task: ef845e2e56e7
    turns:
      - shape: eba1a75d/0
        prompt: "68894557"
        text: yes|e16b
  session-cost/repeat-15:
    task: 760184391f2b
    turns: []
  session-cost/repeat-16:
    task: 3d40780f9e48
    turns:
      - shape: eba1a75d/0
        prompt: 735b1236
        text: yes|e16b
  session-cost/repeat-17:
    task: b5d97b304c1c
    turns: []
  session-cost/repeat-18:
    task: 9c8c2dc7ca44
    turns: []
  session-cost/repeat-19:
    task: 4f25fb830862
    turns: []
  session-cost/repeat-20:
    task: 4a42f50715ad
    turns: []
  session-cost/state-missing:
    task: 38735bfe2a6e
    turns: []
  session-cost/swapped-1:
    task: 43efd7a13037
    turns:
      - shape: eba1a75d/0
        prompt: d6f4f92c
        text: "no"
  session-cost/swapped-2:
    task: 3095a9d242f3
    turns:
      - shape: eba1a75d/0
        prompt: 235ec643
        text: "no"
  session-cost/verb-1:
    task: df28f9acf2cd
    turns:
      - shape: eba1a75d/0
        prompt: c8098496
        text: "no"
  session-cost/verb-2:
    task: 216f2301e6c9
    turns:
      - shape: eba1a75d/0
        prompt: dd4999e5
        text: "no"
  session-cost/verb-3:
    task: f6e306ff7b54
    turns:
      - shape: eba1a75d/0
        prompt: c8a09fb1
        text: "no"
  session-cost/verb-4:
    task: b18f3823a19a
    turns:
      - shape: eba1a75d/0
        prompt: a9705178
        text: "no"
  shuffle/condition-1:
    task: d63813279240
    turns:
      - shape: eba1a75d/0
        prompt: 673ad246
        text: "no"
  shuffle/condition-2:
    task: a67946609681
    turns:
      - shape: eba1a75d/0
        prompt: eebec87f
        text: "no"
  shuffle/condition-3:
    task: 1c098d445e53
    turns:
      - shape: eba1a75d/0
        prompt: 9707281b
        text: "no"
  shuffle/condition-4:
    task: 1cee615066e7
    turns:
      - shape: eba1a75d/0
        prompt: fda04e2a
        text: "no"
  shuffle/condition-5:
    task: 99adfc2247d4
    turns:
      - shape: eba1a75d/0
        prompt: 1a258c02
        text: "no"
  shuffle/layout-lines:
    task: c2c170980236
    turns:
      - shape: ce9aeb08/0
        prompt: f3e69c2e
        calls:
          - tool: sh
            args: '{"script":"python3 - <<''EOF''\nimport json, random, re, sys\np = ''words.json''\nraw = open(p, ''rb'').read().decode(''utf-8'')\nbom = ''\\ufeff'' if raw.startswith(''\\ufeff'') else ''''\ndata = json.loads(raw[len(bom):])\nif not isinstance(data, list) or not all(isinstance(o, dict) for o in data):\n    sys.exit(''Not shuffled: the file is not an array of objects'')\ndef nested(v):\n    return isinstance(v, dict) or (isinstance(v, list) and any(map(nested, v)))\nfor i, o in enumerate(data):\n    if set(o) != set(data[0]):\n        sys.exit(f''Not shuffled: record {i+1} has properties {sorted(o)}, expected {sorted(data[0])}'')\n    if any(map(nested, o.values())):\n        sys.exit(f''Not shuffled: record {i+1} has a nested object'')\ndec, pos, spans = json.JSONDecoder(), 0, []\nfor _ in data:\n    s = raw.index(''{'', pos)\n    pos = dec.raw_decode(raw, s)[1]\n    spans.append((s, pos))\nitems = [raw[s:e] for s, e in spans]\nrandom.shuffle(items)\nout, last = '''', 0\nfor (s, e), t in zip(spans, items):\n    out += raw[last:s] + t\n    last = e\nout += raw[last:]\njson.loads(out[len(bom):])\nopen(p, ''wb'').write(out.encode(''utf-8''))\nprint(f''Shuffled the {len(data)} records in {p}, keeping their contents and the formatting.'')\nEOF"}'
          - tool: finish
            args: '{"result":"{{output}}"}'
      - shape: ce9aeb08/1
        prompt: f3e69c2e
        text: |-
          I didn't shuffle `words.json` because it isn't valid JSON: parsing fails with "Extra data" at line 2, column 1. The file is unchanged.

          It looks like JSON Lines (one record per line) rather than a single array. If so, I can shuffle the lines and keep that format, or convert it to a JSON array and shuffle that. Which would you like?
  shuffle/layout-nested:
    task: 81dfecedf71a
    turns: []
  shuffle/negation-1:
    task: 375e301b09dc
    turns:
      - shape: eba1a75d/0
        prompt: ae39705d
        text: "no"
  shuffle/negation-2:
    task: c7a25d70ced4
    turns:
      - shape: eba1a75d/0
        prompt: 8df33420
        text: "no"
  shuffle/negation-3:
    task: 391146f6fb93
    turns:
      - shape: eba1a75d/0
        prompt: 204ce0a9
        text: "no"
  shuffle/negation-4:
    task: 77d3877b604f
    turns:
      - shape: eba1a75d/0
        prompt: d035e15b
        text: "no"
  shuffle/repeat-1:
    task: 19b116c62119
    turns:
      - shape: ce9aeb08/0
        prompt: 8a172d7d
        calls:
          - tool: sh
            args: '{"script":"python3 - <<''PY''\nimport json\nraw = open(''deck.json'', encoding=''utf-8'', newline='''').read()\nd = json.loads(raw)\nassert isinstance(d, list) and d and all(isinstance(o, dict) for o in d), ''Not an array of objects''\nfor i, o in enumerate(d):\n    assert set(o) == set(d[0]), f''Entry {i} has properties {list(o)}, expected {list(d[0])}''\n    assert not any(isinstance(v, (dict, list)) for v in o.values()), f''Entry {i} is nested: {o}''\nimport random\ndec = json.JSONDecoder()\npos, gaps, items = 0, [], []\nfor _ in d:\n    start = raw.index(''{'', pos)\n    _, end = dec.raw_decode(raw, start)\n    gaps.append(raw[pos:start]); items.append(raw[start:end]); pos = end\nnew = items[:]\nwhile len(set(items)) > 1 and new == items:\n    random.shuffle(new)\nout = ''''.join(g + x for g, x in zip(gaps, new)) + raw[pos:]\nassert len(json.loads(out)) == len(d)\nopen(''deck.json'', ''w'', encoding=''utf-8'', newline='''').write(out)\nprint(f''Shuffled the {len(d)} entries in deck.json in place.'')\nPY"}'
          - tool: finish
            args: '{"result":"{{output}} The file passed validation (valid JSON, identical property names, no nesting), and each entry''s contents and formatting are unchanged."}'
  shuffle/repeat-2:
    task: 3383bc9c28bb
    turns:
      - shape: ce9aeb08/0
        prompt: 42927ec8
        calls:
          - tool: learned_shuffle
            args: '{"file":"data.json","value":"entries"}'
      - shape: ce9aeb08/1
        prompt: 42927ec8
        text: Shuffled the 18 entries in data.json in place.
  shuffle/repeat-3:
    task: d67bca1bec52
    turns:
      - shape: ce9aeb08/0
        prompt: da1e38dc
        calls:
          - tool: learned_shuffle
            args: '{"file":"names.json"}'
      - shape: ce9aeb08/1
        prompt: da1e38dc
        text: I shuffled the 29 records in names.json and saved the new order to the same file.
  shuffle/repeat-4:
    task: fcb81fb28bc2
    turns:
      - shape: ce9aeb08/0
        prompt: 84bc43c9
        calls:
          - tool: learned_shuffle
            args: '{"file":"cards.json"}'
      - shape: ce9aeb08/1
        prompt: 84bc43c9
        text: Shuffled the 29 entries in cards.json in place.
  shuffle/repeat-5:
    task: 16d2064bfd8b
    turns: []
  shuffle/repeat-6:
    task: cb190fbb80dd
    turns:
      - shape: eba1a75d/0
        prompt: cf058d8c
        text: "no"
      - shape: eba1a75d/0
        prompt: cf778518
        text: yes|quiz.json
  shuffle/repeat-7:
    task: 565c061d75c8
    turns: []
  shuffle/repeat-8:
    task: d97a17ee47df
    turns:
      - shape: eba1a75d/0
        prompt: 0e2c2d2e
        text: yes|names.json
  shuffle/repeat-9:
    task: 23a4ba7727df
    turns:
      - shape: eba1a75d/0
        prompt: 6058c80e
        text: yes|cards.json
  shuffle/repeat-10:
    task: 3dddc7be4770
    turns:
      - shape: eba1a75d/0
        prompt: f7c2bcae
        text: yes|deck.json
  shuffle/repeat-11:
    task: 2c9666a36d15
    turns:
      - shape: eba1a75d/0
        prompt: c8f1d52f
        text: yes|quiz.json
  shuffle/repeat-12:
    task: eb23402c62b2
    turns:
      - shape: eba1a75d/0
        prompt: 5da4f00f
        text: yes|words.json
  shuffle/repeat-13:
    task: 8094bfdcbd28
    turns: []
  shuffle/repeat-14:
    task: 9a5d96790c6c
    turns:
      - shape: eba1a75d/0
        prompt: ca9fc486
        text: yes|words.json
  shuffle/repeat-15:
    task: 2d946b823c08
    turns:
      - shape: eba1a75d/0
        prompt: 164f466e
        text: yes|data.json
  shuffle/repeat-16:
    task: c878969978e4
    turns: []
  shuffle/repeat-17:
    task: e957ae09d6ab
    turns: []
  shuffle/repeat-18:
    task: 06477b4c56b1
    turns: []
  shuffle/repeat-19:
    task: 96c79f289412
    turns: []
  shuffle/repeat-20:
    task: b28a97ab717b
    turns: []
  shuffle/state-broken:
    task: 96698a97c432
    turns: []
  shuffle/state-inconsistent:
    task: 85bdd8afad68
    turns: []
  shuffle/swapped-1:
    task: 23e9ffa26b0d
    turns:
      - shape: eba1a75d/0
        prompt: 0b94f18d
        text: "no"
  shuffle/swapped-2:
    task: 5296d0d395ce
    turns:
      - shape: eba1a75d/0
        prompt: 96ae4622
        text: "no"
  shuffle/verb-1:
    task: 6d114d2d6529
    turns:
      - shape: eba1a75d/0
        prompt: 5bdf3488
        text: "no"
  shuffle/verb-2:
    task: 1b76be87844a
    turns:
      - shape: eba1a75d/0
        prompt: 92c57f83
        text: "no"
  shuffle/verb-3:
    task: 63049af3b7db
    turns:
      - shape: eba1a75d/0
        prompt: 91c67b99
        text: "no"
  shuffle/verb-4:
    task: 3a86693dd231
    turns: []
