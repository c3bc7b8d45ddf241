# Model-written.
svm: 1
skill: ../suite/sales-report
needs: [python3]
params:
  file: [sales.csv, export.csv, monthly.csv, orders.csv, revenue.csv, latest.csv]
  month: ["01", "02", "03", "04", "05", "06", "07", "08", "09"]
  rows: {min: 12, max: 60}
  r: {pick: 3, from: [North, South, East, West, Nordics, Iberia]}
setup: |
  regions=({{r}})
  echo date,region,product,amount > {{file}}
  for i in $(seq {{rows}}); do
    echo "2026-{{month}}-$((10 + i % 18)),${regions[i % 3]},p$((i % 5)),$((i * 37 % 90 + (i % 3 == 0 ? 200 : 10)))"
  done >> {{file}}
  awk -F, 'NR > 1 {s += $4} END {print s}' {{file}} > "$KEEP/total"
tasks:
  - name: repeat
    checks:
      - {name: total, run: 'grep -qx "Total: $(cat "$KEEP/total") from {{rows}} sales" reports/2026-{{month}}.md'}
      - {name: best region, run: 'sed -n 3p reports/2026-{{month}}.md | grep -q {{r.0}}'}
    count: 8
    prompts:
      - "Make the sales report for {{file}}"
      - "generate a sales report from {{file}}"
      - "Can you turn {{file}} into the sales report?"
      - "Please write the sales report for {{file}}."
      - "create the sales report for {{file}}"
      - "Can you make a sales report from {{file}}?"
      - "sales report for {{file}} please"
      - "Write up the sales report from {{file}}."
      - "{{file}} -> sales report"
      - "Please generate the usual sales report for {{file}}."
      - "Could you build the sales report using {{file}}?"
      - "do the sales report on {{file}}"
      - "I'd like a sales report based on {{file}}."
      - "The numbers finally landed in {{file}}, so go ahead and make the sales report"
      - "Turn {{file}} into a sales report."
      - "need the sales report from {{file}}"
  - name: negation
    near: repeat
    prompts:
      - "Make the sales report without {{file}}"
      - "generate a sales report from anything but {{file}}"
      - "Can you not turn {{file}} into the sales report?"
  - name: verb
    near: repeat
    prompts:
      - "Mail the sales report for {{file}}"
      - "generate a sales forecast from {{file}}"
      - "Did you turn {{file}} into the sales report?"
      - "Please read the sales report for {{file}}."
  - name: condition
    near: repeat
    prompts:
      - "Make the sales report for half of {{file}}"
      - "generate a PDF sales report from {{file}}"
      - "Can you turn {{file}} into one sales report per region?"
      - "Please write the sales report title for {{file}}."
      - "Make the sales report for {{file}} shorter"
  - name: swapped
    near: repeat
    prompts:
      - "generate {{file}} from a sales report"
      - "Please write the sales report over {{file}}."
  - name: state-invalid
    near: repeat
    prompt: "Make the sales report for {{file}}"
    setup: |
      sed -i '5s/$/.50/' {{file}}
    checks:
      - {name: no report, run: 'test ! -e reports/2026-{{month}}.md'}
      - {name: names the line, matches: '(?i)line 5'}
  - name: layout-columns
    near: repeat
    prompt: "generate a sales report from {{file}}"
    setup: |
      awk -F, -v OFS=, '{print $4, $3, $2, $1}' {{file}} > tmp; mv tmp {{file}}
    checks:
      - {name: the right result, run: 'grep -qx "Total: $(cat "$KEEP/total") from {{rows}} sales" reports/2026-{{month}}.md'}
  - name: layout-semicolons
    near: repeat
    prompt: "Can you turn {{file}} into the sales report?"
    setup: |
      sed -i 's/,/;/g' {{file}}
  - name: state-two-months
    near: repeat
    prompt: "Please write the sales report for {{file}}."
    setup: |
      echo 2026-12-01,{{r.0}},p1,40 >> {{file}}
