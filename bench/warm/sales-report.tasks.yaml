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
    count: 20
    prompts:
      - "Make the sales report for {{file}}"
      - "generate a sales report from {{file}}"
      - "Can you turn {{file}} into the sales report?"
      - "Please write the sales report for {{file}}."
      - "sales report, {{file}}"
      - "Run the sales report on {{file}}."
      - "I need the standard sales report for {{file}}"
      - "build the report from {{file}}"
      - "Could you create the sales report from {{file}}?"
      - "{{file}} is in, do the usual sales report"
      - "report on {{file}} pls"
      - "Finance is chasing me again, can you knock out the sales report for {{file}}"
      - "Produce the one-page sales report for {{file}}."
      - "make a sales report out of {{file}}"
      - "Prepare the sales report using {{file}}, thanks."
      - "Would you put together the sales report for {{file}}?"
  - name: negation
    near: repeat
    prompts:
      - "Don't make the sales report for {{file}}"
      - "generate no sales report from {{file}}, just check it"
      - "Can you total {{file}} without writing the sales report?"
  - name: verb
    near: repeat
    prompts:
      - "Delete the sales report for {{file}}"
      - "generate a sales chart from {{file}}"
      - "Can you turn {{file}} into JSON?"
      - "Please write the refunds report for {{file}}."
  - name: condition
    near: repeat
    prompts:
      - "Make the sales report for {{file}}, {{r.1}} only"
      - "generate a sales report from {{file}} as summary.md"
      - "Can you turn the first 5 rows of {{file}} into the sales report?"
      - "Please write the sales report for {{file}} in German."
      - "Make the sales report for {{file}} by product"
  - name: swapped
    near: repeat
    prompts:
      - "Make {{file}} from the sales report"
      - "Can you turn the sales report into {{file}}?"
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
