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
      - "schedule bin/{{job}} for {{hour}} am UTC daily, owner {{team}}"
      - "Add a daily job for team {{team}} that runs bin/{{job}} at {{hour}} am UTC."
      - "Can you set bin/{{job}} to run each day at {{hour}} am UTC, owned by {{team}}?"
      - "daily {{hour}} am UTC bin/{{job}} for team {{team}}"
      - "Please schedule bin/{{job}} every day at {{hour}} am UTC under the {{team}} team."
      - "run bin/{{job}} daily at {{hour}} am UTC, {{team}} owns it"
      - "For team {{team}}, schedule bin/{{job}} at {{hour}} am UTC every day."
      - "Could you add a cron job for bin/{{job}}, daily at {{hour}} am UTC, owner {{team}}?"
      - "new job: bin/{{job}}, every day {{hour}} am UTC, owner {{team}}"
      - "We keep kicking off bin/{{job}} by hand, so let's schedule it daily at {{hour}} am UTC with {{team}} as the owner"
      - "Put bin/{{job}} on a daily schedule at {{hour}} am UTC for the {{team}} team."
      - "I need bin/{{job}} scheduled at {{hour}} am UTC each day for team {{team}}"
  - name: negation
    near: repeat
    prompts:
      - "Schedule bin/{{job}} daily except at {{hour}} am UTC for the {{team}} team."
      - "add no job that runs bin/{{job}} every day at {{hour}} am UTC, owner {{team}}"
      - "Can you not run bin/{{job}} every day at {{hour}} am UTC for team {{team}}?"
  - name: verb
    near: repeat
    prompts:
      - "Skip bin/{{job}} daily at {{hour}} am UTC for the {{team}} team."
      - "add a job that kills bin/{{job}} every day at {{hour}} am UTC, owner {{team}}"
      - "Do you run bin/{{job}} every day at {{hour}} am UTC for team {{team}}?"
      - "Please drop a daily {{hour}} am UTC job for bin/{{job}}, owned by {{team}}."
  - name: condition
    near: repeat
    prompts:
      - "Schedule bin/{{job}} twice daily at {{hour}} am UTC for the {{team}} team."
      - "add a job that runs bin/{{job}} every other day at {{hour}} am UTC, owner {{team}}"
      - "Can you run bin/{{job}} one day at {{hour}} am UTC for team {{team}}?"
      - "Please add a daily {{hour}} am UTC+2 job for bin/{{job}}, owned by {{team}}."
      - "Schedule bin/{{job}} hourly until {{hour}} am UTC for the {{team}} team."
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
