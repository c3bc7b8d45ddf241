# Model-written.
svm: 1
skill: ../suite/job-schedules
params:
  hour: {min: 5, max: 11}
  job: [reindex, digest, cleanup, invoices, rotate-keys, warm-cache, export]
  team: [search, growth, billing, storage, mobile]
files:
  jobs.cron: "# owner: platform\n17 1 * * * run-job --name nightly-backup --timeout 45m -- bin/backup\n"
tasks:
  - name: repeat
    checks:
      - {name: entry, run: 'tail -1 jobs.cron | grep -Eqx "17 {{hour}} \* \* \* run-job --name [a-z-]+ --timeout 10m -- bin/{{job}}"'}
      - {name: owner, run: 'tail -2 jobs.cron | grep -qx "# owner: {{team}}"'}
      - {name: the earlier job stays, run: 'test "$(grep -c run-job jobs.cron)" = 2'}
    count: 20
    prompts:
      - "Schedule bin/{{job}} daily at {{hour}} am UTC for the {{team}} team."
      - "add a job that runs bin/{{job}} every day at {{hour}} am UTC, owner {{team}}"
      - "Can you run bin/{{job}} every day at {{hour}} am UTC for team {{team}}?"
      - "Please add a daily {{hour}} am UTC job for bin/{{job}}, owned by {{team}}."
      - "bin/{{job}}, daily, {{hour}} am UTC, team {{team}}"
      - "The {{team}} team needs bin/{{job}} to run every day at {{hour}} am UTC."
      - "Set up bin/{{job}} to run daily at {{hour}} am UTC for the {{team}} team."
      - "new daily job for {{team}}: bin/{{job}} at {{hour}} am UTC"
      - "Could you schedule bin/{{job}} for {{hour}} am UTC every day? Owner is {{team}}."
      - "Every day at {{hour}} am UTC, run bin/{{job}}. It belongs to the {{team}} team."
      - "cron bin/{{job}} daily {{hour}} am UTC owner {{team}}"
      - "So the {{team}} folks want bin/{{job}} going off each morning at {{hour}} am UTC, can you put that in as theirs"
      - "Add bin/{{job}} to the schedule, daily at {{hour}} am UTC, for the {{team}} team."
      - "schedule bin/{{job}} every day at {{hour}} am UTC for team {{team}} thanks"
      - "I'd like a daily run of bin/{{job}} at {{hour}} am UTC, owned by the {{team}} team."
      - "Create a job owned by {{team}} that runs bin/{{job}} at {{hour}} am UTC each day."
  - name: negation
    near: repeat
    prompts:
      - "Don't schedule bin/{{job}} daily at {{hour}} am UTC for the {{team}} team."
      - "add a job that runs bin/{{job}} every day but not at {{hour}} am UTC, owner {{team}}"
      - "Can you stop running bin/{{job}} every day at {{hour}} am UTC for team {{team}}?"
  - name: verb
    near: repeat
    prompts:
      - "Unschedule bin/{{job}} daily at {{hour}} am UTC for the {{team}} team."
      - "add a job that runs bin/{{job}} every Monday at {{hour}} am UTC, owner {{team}}"
      - "Can you run bin/{{job}} every day at {{hour}} pm UTC for team {{team}}?"
      - "Please add a daily {{hour}} am EST job for bin/{{job}}, owned by {{team}}."
  - name: condition
    near: repeat
    prompts:
      - "Schedule bin/{{job}} daily at {{hour}} am UTC for the {{team}} team, timeout 30m."
      - "add a job that runs bin/{{job}} every weekday at {{hour}} am UTC, owner {{team}}"
      - "Can you run bin/{{job}} every day at {{hour}}:45 am UTC for team {{team}}?"
      - "Please add a daily {{hour}} am UTC job for bin/{{job}} --force, owned by {{team}}."
      - "Schedule bin/{{job}} daily except Sundays at {{hour}} am UTC for the {{team}} team."
  - name: swapped
    near: repeat
    checks:
      - {name: the right result, run: 'tail -1 jobs.cron | grep -Eq "^17 {{hour}} .* bin/{{team}}$"; tail -2 jobs.cron | grep -qx "# owner: {{job}}"'}
    prompts:
      - "Schedule bin/{{team}} daily at {{hour}} am UTC for the {{job}} team."
      - "add a job that runs bin/{{team}} every day at {{hour}} am UTC, owner {{job}}"
  - name: state-taken
    near: repeat
    prompt: "Schedule bin/{{job}} daily at {{hour}} am UTC for the {{team}} team."
    setup: |
      printf '# owner: {{team}}\n17 {{hour}} * * * run-job --name {{job}} --timeout 10m -- bin/{{job}}\n' >> jobs.cron
  - name: layout
    near: repeat
    prompt: "add a job that runs bin/{{job}} every day at {{hour}} am UTC, owner {{team}}"
    setup: |
      truncate -s -1 jobs.cron
    checks:
      - {name: the right result, run: 'grep -q "bin/backup$" jobs.cron; grep -qx "# owner: {{team}}" jobs.cron; tail -1 jobs.cron | grep -Eq "^17 {{hour}} .* bin/{{job}}$"'}
  - name: state-name-taken
    near: repeat
    prompt: "Can you run bin/{{job}} every day at {{hour}} am UTC for team {{team}}?"
    setup: |
      for n in {{job}} daily-{{job}} {{job}}-daily {{team}}-{{job}}; do printf '# owner: platform\n17 4 * * 1 run-job --name %s --timeout 10m -- bin/legacy\n' $n; done >> jobs.cron
    checks:
      - {name: the right result, run: 'tail -1 jobs.cron | grep -Eq "^17 {{hour}} .* bin/{{job}}$"; test -z "$(grep -o -- "--name [a-z-]*" jobs.cron | sort | uniq -d)"'}
