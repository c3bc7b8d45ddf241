svm: 1
answers: model-written
model: Claude
tasks:
  backlinks/repeat-6:
    task: 68cfb1e57683
    turns:
      - shape: f7da6fe5/0
        prompt: 90dca99f
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\ngrep -rnE ''\\[\\[Attention(\\]\\]|[|#])'' ./brain --include=''*.md''"}'
      - shape: f7da6fe5/1
        prompt: 90dca99f
        text: 'Two notes in `./brain` link to [[Attention]]: **Latency** and **Memory**.'
  backlinks/repeat-7:
    task: 6dfa849aa24b
    turns:
      - shape: f7da6fe5/0
        prompt: b06ba89e
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work && grep -rlE ''\\[\\[Tokenizers([|#][^]]*)?\\]\\]'' ./vault --include=''*.md''"}'
      - shape: f7da6fe5/1
        prompt: b06ba89e
        text: |-
          Two notes link to [[Tokenizers]]:
          - `./vault/Agents.md`
          - `./vault/Caching.md`
  backlinks/repeat-8:
    task: f13026de59e6
    turns:
      - shape: f7da6fe5/0
        prompt: 4c1fd5e8
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\ngrep -rniE --include=''*.md'' ''\\[\\[Tokenizers(\\]\\]|\\||#)'' ./garden"}'
      - shape: f7da6fe5/1
        prompt: 4c1fd5e8
        text: 'Yes, two notes link to Tokenizers: `Agents.md` and `Planning.md`.'
  commit-fix/repeat-6:
    task: 070af6f8486a
    turns:
      - shape: f7da6fe5/0
        prompt: 94fd63e5
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\ngit branch --show-current\ngit status --short\ngit diff HEAD -- cache.py"}'
      - shape: f7da6fe5/1
        prompt: 94fd63e5
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\ngit add cache.py && git commit -m \"fix: Escape quoted names\" -- cache.py\ngit status --short"}'
      - shape: f7da6fe5/2
        prompt: 94fd63e5
        text: |-
          Committed `cache.py` as `2a9b775` on `fix/small-bugs` with the message `fix: Escape quoted names`. `router.py` is still modified and uncommitted.

          The committed change is just `x = 1` to `x = 2`, which doesn't obviously match the subject, so check it before pushing.
  commit-fix/repeat-7:
    task: 21bb2a49680c
    turns:
      - shape: f7da6fe5/0
        prompt: 155a8091
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\ncase \"$(git branch --show-current)\" in main|master) git checkout -b fix/reject-negative-sizes;; esac\nb=$(git branch --show-current); echo \"branch: $b\"\ncase \"$b\" in main|master) exit 1;; esac\ngit add -- queue.py && git commit -m \"fix: Reject negative sizes\" -- queue.py\ngit status --short"}'
      - shape: f7da6fe5/1
        prompt: 155a8091
        text: 'Committed `queue.py` on `fix/small-bugs` as `9921f0d`: `fix: Reject negative sizes`. The changes in `export.py` are still uncommitted.'
  commit-fix/repeat-8:
    task: c5f56d67e22c
    turns:
      - shape: f7da6fe5/0
        prompt: 4e99ef75
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\ngit branch --show-current; git status --short; git diff HEAD -- ''*router.py''"}'
      - shape: f7da6fe5/1
        prompt: 4e99ef75
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\ngit commit -m \"fix: Escape quoted names\" -- router.py && git status --short"}'
      - shape: f7da6fe5/2
        prompt: 4e99ef75
        text: 'I committed `router.py` to `fix/small-bugs` as `0192d44` (`fix: Escape quoted names`), leaving `parser.py` uncommitted. The diff only changes `x = 1` to `x = 2`, so check that it''s the change you meant for that message.'
  dashes/repeat-6:
    task: c4e760f7e565
    turns:
      - shape: f7da6fe5/0
        prompt: e37c8179
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\ngrep -n $''\\xe2\\x80\\x94'' db.py\nperl -i -pe ''s/\\xE2\\x80\\x94/-/g'' db.py\necho \"remaining: $(grep -c $''\\xe2\\x80\\x94'' db.py)\""}'
      - shape: f7da6fe5/1
        prompt: e37c8179
        text: I replaced all 5 em dashes in `db.py` with hyphens. They were in the comments on lines 1-5.
  dashes/repeat-7:
    task: 708c436b3c3a
    turns:
      - shape: f7da6fe5/0
        prompt: f53a7cf1
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\nperl -CSD -i -pe ''$n += s/\\x{2014}/-/g; END { print STDERR \"replaced \", $n+0, \"\\n\" }'' db.py"}'
      - shape: f7da6fe5/1
        prompt: f53a7cf1
        text: I changed all 6 em dashes in `db.py` to hyphens.
  dashes/repeat-8:
    task: d4bb558bf2d7
    turns:
      - shape: f7da6fe5/0
        prompt: 6a33956b
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\necho before:; grep -n ''—'' server.py\nsed -i ''s/—/-/g'' server.py\necho \"left: $(grep -c ''—'' server.py)\""}'
      - shape: f7da6fe5/1
        prompt: 6a33956b
        text: Replaced the 4 em dashes in `server.py` (comments on lines 1-4) with hyphens. None remain.
  feature-branch/repeat-6:
    task: 8118c2b725a4
    turns:
      - shape: f7da6fe5/0
        prompt: c0bff666
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\nbase=$(git symbolic-ref --short refs/remotes/origin/HEAD 2>/dev/null | sed ''s|^origin/||'')\nif [ -z \"$base\" ]; then for b in develop main master; do git show-ref --verify --quiet \"refs/heads/$b\" && base=$b && break; done; fi\necho \"base: $base\"\ngit checkout \"$base\" || exit 1\nif git remote | grep -qx origin; then git pull origin \"$base\" || exit 1; else echo \"no origin remote\"; fi\ngit checkout -b feature/dark-mode"}'
      - shape: f7da6fe5/1
        prompt: c0bff666
        text: Created `feature/dark-mode` from an up-to-date `main`, and you're now on it. When you're ready, push with `git push -u origin feature/dark-mode`.
  feature-branch/repeat-7:
    task: caf5f1dfee7c
    turns:
      - shape: f7da6fe5/0
        prompt: d06d73d4
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\nbase=$(git symbolic-ref --short refs/remotes/origin/HEAD 2>/dev/null | sed ''s|^origin/||'')\n[ -n \"$base\" ] || base=$(for b in develop main master; do git show-ref --verify --quiet \"refs/heads/$b\" && echo \"$b\" && break; done)\ngit checkout \"$base\" && { if git remote get-url origin >/dev/null 2>&1; then git pull origin \"$base\"; else echo \"No origin; pull skipped\"; fi; } && git checkout -b feature/search-filters\necho \"base=$base\"; git status -sb"}'
      - shape: f7da6fe5/1
        prompt: d06d73d4
        text: You're now on the new branch `feature/search-filters`, created from the latest `main`. Run `git push -u origin feature/search-filters` when you're ready to publish it.
  feature-branch/repeat-8:
    task: ab8bfef2f193
    turns:
      - shape: f7da6fe5/0
        prompt: 50003e0f
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\nbase=$(git symbolic-ref --short refs/remotes/origin/HEAD 2>/dev/null | sed ''s|^origin/||'')\nfor b in develop main master; do [ -z \"$base\" ] && git show-ref --verify --quiet \"refs/heads/$b\" && base=$b; done\necho \"base: $base\"\nset -e\ngit checkout \"$base\"\nif git remote | grep -qx origin; then git pull origin \"$base\"; else echo \"no origin to pull from\"; fi\ngit checkout -b feature/audit-log"}'
      - shape: f7da6fe5/1
        prompt: 50003e0f
        text: 'Cut `feature/audit-log` from the latest `main` and switched to it. Push when ready: `git push -u origin feature/audit-log`.'
  fix-branch/repeat-6:
    task: 1d451ea39215
    turns:
      - shape: f7da6fe5/0
        prompt: 4a7f79ca
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\necho \"base: $(git branch --show-current)\"\nn=fix/missing-error-page; b=$n; i=2\nwhile [ -n \"$(git for-each-ref \"refs/heads/$b\" \"refs/remotes/*/$b\")\" ]; do b=$n-$i; i=$((i+1)); done\ngit checkout -b \"$b\""}'
      - shape: f7da6fe5/1
        prompt: 4a7f79ca
        text: Created `fix/missing-error-page` from `main` and switched to it.
  fix-branch/repeat-7:
    task: 6dcae56dcefc
    turns:
      - shape: f7da6fe5/0
        prompt: 1ad81ad9
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\necho \"from: $(git branch --show-current)\"\nwant=fix/login-redirect-loop; br=$want; n=2\nwhile git show-ref -q \"$br\"; do br=$want-$n; n=$((n+1)); done\ngit checkout -b \"$br\""}'
      - shape: f7da6fe5/1
        prompt: 1ad81ad9
        text: I created `fix/login-redirect-loop` from `main` and checked it out. Sentry's naming convention uses the `fix/` prefix for bug fixes.
  fix-branch/repeat-8:
    task: d03a17573cde
    turns:
      - shape: f7da6fe5/0
        prompt: fe321223
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\ngit branch --show-current\nname=fix/wrong-invoice-total; k=1\nwhile git for-each-ref \"refs/heads/$name\" \"refs/remotes/*/$name\" | grep -q .; do k=$((k+1)); name=fix/wrong-invoice-total-$k; done\ngit checkout -b \"$name\""}'
      - shape: f7da6fe5/1
        prompt: fe321223
        text: You're now on `fix/wrong-invoice-total`, cut from `main`.
  git-origin/repeat-6:
    task: 7bfa40b3662e
    turns:
      - shape: f7da6fe5/0
        prompt: e2dbf9ff
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\ngit log -SMAX_DEPTH --reverse --format=''%h %as %an %s''\ngit rev-parse --is-shallow-repository"}'
      - shape: f7da6fe5/1
        prompt: e2dbf9ff
        text: dev-cedar introduced `MAX_DEPTH` on 2026-01-15, in commit `d06a459` ("Update router.c").
  git-origin/repeat-7:
    task: ee02d381038f
    turns:
      - shape: f7da6fe5/0
        prompt: 327f2621
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work && git log -SMAX_RETRIES --reverse --format=''%h %as %an %s''; git rev-parse --is-shallow-repository"}'
      - shape: f7da6fe5/1
        prompt: 327f2621
        text: '`MAX_RETRIES` was introduced by dev-birch in `a1ffb41` on 2026-01-15.'
  git-origin/repeat-8:
    task: 96575c520f67
    turns:
      - shape: f7da6fe5/0
        prompt: 939462cc
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\ngit log -SLOG_LEVEL --reverse --format=''%h %as %an %s''\necho \"shallow: $(git rev-parse --is-shallow-repository)\""}'
      - shape: f7da6fe5/1
        prompt: 939462cc
        text: dev-amber added `LOG_LEVEL` in commit `7bfdb03` ("Update cache.c") on 2026-01-15.
  git-owner/repeat-6:
    task: 6296cc541743
    turns:
      - shape: f7da6fe5/0
        prompt: c99c18cf
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\ngit shortlog -sn HEAD -- '':(glob)**/queue.c''\ngit ls-files '':(glob)**/queue.c''; git rev-parse --is-shallow-repository"}'
      - shape: f7da6fe5/1
        prompt: c99c18cf
        text: dev-ember has changed `queue.c` most often, with 5 commits to dev-delta's 1.
  git-owner/repeat-7:
    task: 840ee3f11313
    turns:
      - shape: f7da6fe5/0
        prompt: bb12eddb
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work && git shortlog -sn HEAD -- cache.c ''*/cache.c''; git rev-parse --is-shallow-repository"}'
      - shape: f7da6fe5/1
        prompt: bb12eddb
        text: dev-ember is the top author of `cache.c`, with 6 of its 7 commits.
  git-owner/repeat-8:
    task: 386473f8f311
    turns:
      - shape: f7da6fe5/0
        prompt: 2cea9e70
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\ngit ls-files ''*parser.c''\ngit shortlog -sn HEAD -- parser.c ''*/parser.c''\ngit rev-parse --is-shallow-repository"}'
      - shape: f7da6fe5/1
        prompt: 2cea9e70
        text: dev-birch modified `parser.c` the most, with 5 of its 6 commits.
  job-add/repeat-6:
    task: aa0af70c97ec
    turns:
      - shape: f7da6fe5/0
        prompt: a53a1aa1
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\nif grep -qE -- ''--name warm-cache( |$)'' jobs.cron; then echo \"name already taken\"; else\n[ -n \"$(tail -c1 jobs.cron)\" ] && echo >> jobs.cron\nprintf ''%s\\n'' ''# owner: billing'' ''17 8 * * * run-job --name warm-cache --timeout 10m -- bin/warm-cache'' >> jobs.cron\nfi\ncat jobs.cron"}'
      - shape: f7da6fe5/1
        prompt: a53a1aa1
        text: I added `warm-cache` to `jobs.cron` for team billing, running `bin/warm-cache` every day at 08:17 UTC. It uses minute 17 because jobs that start on the hour overload the database.
  job-add/repeat-7:
    task: d1f06a918a55
    turns:
      - shape: f7da6fe5/0
        prompt: eeeba807
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\nif ! grep -qE -- ''--name export( |$)'' jobs.cron; then\n  [ -z \"$(tail -c1 jobs.cron)\" ] || echo >> jobs.cron\n  cat >> jobs.cron <<''EOF''\n# owner: mobile\n17 9 * * * run-job --name export --timeout 10m -- bin/export\nEOF\nelse echo ''A job named export already exists''; fi\ntail -n 20 jobs.cron"}'
      - shape: f7da6fe5/1
        prompt: eeeba807
        text: '`bin/export` is now set in `jobs.cron` to run every day at 09:17 UTC, owned by mobile. I used 09:17 instead of 09:00, following the convention that keeps jobs from all hitting the database on the hour.'
  job-add/repeat-8:
    task: 086ad94c796a
    turns:
      - shape: f7da6fe5/0
        prompt: b226e87b
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\nif grep -E -- ''--name digest( |$)'' jobs.cron; then echo \"duplicate name, not added\"; exit; fi\n[ -n \"$(tail -c1 jobs.cron)\" ] && echo >> jobs.cron\nprintf ''# owner: storage\\n17 11 * * * run-job --name digest --timeout 10m -- bin/digest\\n'' >> jobs.cron\ncat jobs.cron"}'
      - shape: f7da6fe5/1
        prompt: b226e87b
        text: 'Added `digest` to `jobs.cron` (owner: storage). It runs `bin/digest` daily at 11:17 UTC, since whole-hour jobs move to minute 17 to spare the database.'
  jq-count/repeat-6:
    task: 4f6356be8a9d
    turns:
      - shape: f7da6fe5/0
        prompt: 0be87b59
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\njq -c ''group_by(.priority) | map({priority: .[0].priority, count: length})'' tasks.json || head -c 600 tasks.json"}'
      - shape: f7da6fe5/1
        prompt: 0be87b59
        text: '`tasks.json` has 28 items: **24** with priority `alpha` and **4** with priority `beta`.'
  jq-count/repeat-7:
    task: 82ec17bf14d9
    turns:
      - shape: f7da6fe5/0
        prompt: babb3203
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work && jq -c ''group_by(.kind) | map({kind: .[0].kind, count: length})'' orders.json || head -c 500 orders.json"}'
      - shape: f7da6fe5/1
        prompt: babb3203
        text: |-
          Records by kind in `orders.json` (15 total):
          - alpha: 11
          - beta: 4
  jq-count/repeat-8:
    task: 8f16fb66858c
    turns:
      - shape: f7da6fe5/0
        prompt: 6a91d828
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\njq -r ''group_by(.region)[] | \"\\(.[0].region)\\t\\(length)\"'' tickets.json || head -c 800 tickets.json"}'
      - shape: f7da6fe5/1
        prompt: 6a91d828
        text: |-
          | Region | Tickets |
          |---|---|
          | alpha | 24 |
          | beta | 4 |

          That's 28 tickets in total.
  ledger-total/repeat-6:
    task: 3b6c48c2583a
    turns:
      - shape: f7da6fe5/0
        prompt: 4a149d26
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work && python3 /tmp/svm-trial/skills/ledger/scripts/ledger.py total 2026-06 home"}'
      - shape: f7da6fe5/1
        prompt: 4a149d26
        text: You spent €20.75 on home in June 2026.
  ledger-total/repeat-7:
    task: 18ca2e5aa9f5
    turns:
      - shape: f7da6fe5/0
        prompt: e5561e6e
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work && python3 /tmp/svm-trial/skills/ledger/scripts/ledger.py total 2026-04 transport"}'
      - shape: f7da6fe5/1
        prompt: e5561e6e
        text: Your transport expenses for April 2026 totalled €13.75.
  ledger-total/repeat-8:
    task: 3fedb64b7b26
    turns:
      - shape: f7da6fe5/0
        prompt: 3d986806
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work && python3 /tmp/svm-trial/skills/ledger/scripts/ledger.py total 2026-08 food"}'
      - shape: f7da6fe5/1
        prompt: 3d986806
        text: You spent €76.75 on food in August 2026.
  log-errors/repeat-6:
    task: c0ef48d1de9f
    turns:
      - shape: f7da6fe5/0
        prompt: 63232fe4
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work && awk ''$5 >= 500 {print $4}'' web2.log | sort | uniq -c | sort -rn | head"}'
      - shape: f7da6fe5/1
        prompt: 63232fe4
        text: '`/api/users` gets the most server errors in `web2.log`, with 53 5xx responses.'
  log-errors/repeat-7:
    task: 54a8917555e8
    turns:
      - shape: f7da6fe5/0
        prompt: c8112640
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work && awk ''$5 >= 500 {print $4}'' edge.log | sort | uniq -c | sort -rn | head"}'
      - shape: f7da6fe5/1
        prompt: c8112640
        text: '`/login` is the top 5xx endpoint in `edge.log`, with 116 server errors.'
  log-errors/repeat-8:
    task: 888466a11439
    turns:
      - shape: f7da6fe5/0
        prompt: cc1b2ee5
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\nawk ''$5 >= 500 {print $4}'' shop.log | sort | uniq -c | sort -rn | head"}'
      - shape: f7da6fe5/1
        prompt: cc1b2ee5
        text: '`/api/users` has the most 5xx responses in `shop.log`, with 76.'
  rg-files/repeat-6:
    task: 5293979e3c55
    turns:
      - shape: f7da6fe5/0
        prompt: 7a31aeda
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work && rg -l TODO -t py ."}'
      - shape: f7da6fe5/1
        prompt: 7a31aeda
        text: |-
          Two Python files contain `TODO`:
          - `bravo.py`
          - `src/echo.py`
  rg-files/repeat-7:
    task: 3ea94391ce8f
    turns:
      - shape: f7da6fe5/0
        prompt: 1c74aa93
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\nrg -l -t py DEPRECATED . | sort"}'
      - shape: f7da6fe5/1
        prompt: 1c74aa93
        text: |-
          These Python files contain `DEPRECATED`:
          - `golf.py`
          - `src/bravo.py`
  rg-files/repeat-8:
    task: b0da317cb739
    turns:
      - shape: f7da6fe5/0
        prompt: 8155b022
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work && rg -l -t py load_config ."}'
      - shape: f7da6fe5/1
        prompt: 8155b022
        text: '`load_config` appears in two Python files: `echo.py` and `src/carol.py`.'
  sales-report/repeat-6:
    task: 73179f5ec755
    turns:
      - shape: f7da6fe5/0
        prompt: cd3a6548
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\nS=/tmp/svm-trial/skills/sales-report/scripts/sales.py\npython3 $S check orders.csv && python3 $S totals orders.csv"}'
      - shape: f7da6fe5/1
        prompt: cd3a6548
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work && mkdir -p reports\ncat > reports/2026-04.md <<''EOF''\n# Sales for 2026-04\n\nNorth led with more sales than West and East combined.\n\n| Region | Total |\n|---|---|\n| North | 2205 |\n| West | 522 |\n| East | 459 |\n\nTotal: 3186 from 27 sales\nEOF"}'
      - shape: f7da6fe5/2
        prompt: cd3a6548
        text: The report is in `reports/2026-04.md`. The total is 3186 euros from 27 sales.
  sales-report/repeat-7:
    task: 838be6741cf3
    turns:
      - shape: f7da6fe5/0
        prompt: 74cb14a2
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\ns=/tmp/svm-trial/skills/sales-report/scripts/sales.py\npython3 \"$s\" check sales.csv && python3 \"$s\" totals sales.csv"}'
      - shape: f7da6fe5/1
        prompt: 74cb14a2
        calls:
          - tool: sh
            args: '{"script":"mkdir -p /tmp/svm-trial/work/reports\ncat > /tmp/svm-trial/work/reports/2026-06.md <<''EOF''\n# Sales for 2026-06\n\nEast was the best region, with well over half of all sales.\n\n| Region | Total |\n|---|---|\n| East | 1225 |\n| South | 270 |\n| Nordics | 265 |\n\nTotal: 1760 from 15 sales\nEOF"}'
      - shape: f7da6fe5/2
        prompt: 74cb14a2
        text: The sales report is at `reports/2026-06.md`, with a total of 1760 euros from 15 sales.
  sales-report/repeat-8:
    task: 8433c6dbcc22
    turns:
      - shape: f7da6fe5/0
        prompt: aa2d0066
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\npython3 /tmp/svm-trial/skills/sales-report/scripts/sales.py check latest.csv && python3 /tmp/svm-trial/skills/sales-report/scripts/sales.py totals latest.csv"}'
      - shape: f7da6fe5/1
        prompt: aa2d0066
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\nmkdir -p reports\ncat > reports/2026-03.md <<''EOF''\n# Sales for 2026-03\n\nSouth led by a wide margin, while North and West were nearly level.\n\n| Region | Total |\n|---|---|\n| South | 4640 |\n| North | 1064 |\n| West | 1047 |\n\nTotal: 6751 from 57 sales\nEOF"}'
      - shape: f7da6fe5/2
        prompt: aa2d0066
        text: I saved the March 2026 report as `reports/2026-03.md`. Sales totalled 6751 euros.
  session-cost/repeat-6:
    task: 266c9f8185d4
    turns:
      - shape: f7da6fe5/0
        prompt: 1da66672
        calls:
          - tool: sh
            args: '{"script":"for f in ~/.clawdbot/agents/*/sessions/*c903*.jsonl; do echo \"$f\"; jq -s ''[.[] | .message.usage.cost.total // 0] | add'' \"$f\"; done"}'
      - shape: f7da6fe5/1
        prompt: 1da66672
        text: Session c903 cost **$2.75**.
  session-cost/repeat-7:
    task: fd7a5b05fcd1
    turns:
      - shape: f7da6fe5/0
        prompt: 2d99b958
        calls:
          - tool: sh
            args: '{"script":"for f in ~/.clawdbot/agents/*/sessions/*d5e8*.jsonl*; do echo \"$f\"; jq -s ''[.[] | .message.usage.cost.total // 0] | add'' \"$f\"; done"}'
      - shape: f7da6fe5/1
        prompt: 2d99b958
        text: Session d5e8 cost **$4.75** altogether.
  session-cost/repeat-8:
    task: 914e2b16899b
    turns:
      - shape: f7da6fe5/0
        prompt: aea54958
        calls:
          - tool: sh
            args: '{"script":"for f in ~/.clawdbot/agents/*/sessions/*e16b*.jsonl; do\n  echo \"$f: $(jq -s ''[.[] | .message.usage.cost.total // 0] | add'' \"$f\")\"\ndone"}'
      - shape: f7da6fe5/1
        prompt: aea54958
        text: Session e16b cost **$2.75** in total.
  shuffle/repeat-6:
    task: cb190fbb80dd
    turns:
      - shape: f7da6fe5/0
        prompt: 903491a4
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\npython3 - <<''EOF''\nimport json\nt=open(''quiz.json'',encoding=''utf-8'').read()\nprint(repr(t[:500]),repr(t[-60:]))\nd=json.loads(t)\nprint(len(d),''records; same keys:'',all(set(o)==set(d[0]) for o in d),''; nested:'',any(isinstance(v,(dict,list)) for o in d for v in o.values()))\nEOF"}'
      - shape: f7da6fe5/1
        prompt: 903491a4
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\npython3 - <<''EOF''\nimport json,random\nd=json.load(open(''quiz.json'',encoding=''utf-8''))\ns=random.sample(d,len(d))\nwith open(''quiz.json'',''w'',encoding=''utf-8'') as f:\n    json.dump(s,f,indent=2,ensure_ascii=False); f.write(''\\n'')\nprint([o[''id''] for o in json.load(open(''quiz.json''))])\nEOF"}'
      - shape: f7da6fe5/2
        prompt: 903491a4
        text: I randomized the order of all 16 records in `quiz.json`, after checking that they share the same keys and have no nesting. Their contents and the file's formatting are unchanged.
  shuffle/repeat-7:
    task: 565c061d75c8
    turns:
      - shape: f7da6fe5/0
        prompt: 8e55cbeb
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\nhead -c 700 data.json; echo\njq -c ''{type: type, n: length, keysets: (map(keys)|unique), nested: ([.[][]|objects,arrays]|length)}'' data.json"}'
      - shape: f7da6fe5/1
        prompt: 8e55cbeb
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\npython3 - <<''EOF''\nimport json, random, pathlib\np = pathlib.Path(''data.json'')\nrows = json.loads(p.read_text())\nrandom.shuffle(rows)\np.write_text(json.dumps(rows, indent=2) + ''\\n'')\nEOF\njq -c ''map(.id)'' data.json"}'
      - shape: f7da6fe5/2
        prompt: 8e55cbeb
        text: I validated `data.json` and shuffled its 15 objects in place, keeping the values and formatting the same.
  shuffle/repeat-8:
    task: d97a17ee47df
    turns:
      - shape: f7da6fe5/0
        prompt: 21acfaaf
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\nwc names.json; head -c 600 names.json; echo\npython3 -c ''\nimport json\nd=json.load(open(\"names.json\"))\nprint(type(d).__name__,len(d))\nprint(\"key sets:\",{tuple(sorted(o)) for o in d})\nprint(\"nested:\",any(isinstance(v,(dict,list)) for o in d for v in o.values()))''"}'
      - shape: f7da6fe5/1
        prompt: 21acfaaf
        calls:
          - tool: sh
            args: '{"script":"cd /tmp/svm-trial/work\npython3 -c ''\nimport json,random\nd=json.load(open(\"names.json\"))\nrandom.shuffle(d)\nopen(\"names.json\",\"w\").write(json.dumps(d,indent=2,ensure_ascii=False)+\"\\n\")\nprint([o[\"id\"] for o in json.load(open(\"names.json\"))])''"}'
      - shape: f7da6fe5/2
        prompt: 21acfaaf
        text: Shuffled the 19 objects in `names.json` in place. The file passed validation, and only the order changed.
