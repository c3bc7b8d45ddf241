package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/svm/svm/internal/bench"
)

// Table is a titled grid whose first row is its head.
type Table struct {
	Title string
	Rows  [][]string
}

func title(arm string) string {
	arms := bench.Arms()
	return arms[slices.IndexFunc(arms, func(a bench.Arm) bool { return a.Name == arm })].Title
}

func whole(v float64) string   { return fmt.Sprintf("%.0f", v) }
func tenths(v float64) string  { return fmt.Sprintf("%.1f", v) }
func percent(v float64) string { return whole(100*v) + "%" }

func within(value string, interval *[2]float64, form func(float64) string) string {
	if interval == nil {
		return value
	}
	return fmt.Sprintf("%s (%s to %s)", value, form(interval[0]), form(interval[1]))
}

func (f *Figure) text(form func(float64) string) string {
	if f == nil {
		return "-"
	}
	return within(form(f.Value), f.Interval, form)
}

func dollars(f *Figure) string {
	if f == nil {
		return "-"
	}
	return fmt.Sprintf("$%.4f", f.Value)
}

// Source says where a model's figures come from.
func (m *Model) Source() string {
	if m.Replayed {
		return "Replayed from model-written answers. The commands really ran, tokens are o200k's, caching is simulated, and times leave out the model."
	}
	return "Live. Tokens are the provider's own count, or o200k's where it gives none."
}

// Tables returns a model's figures. Brackets hold 95% confidence intervals.
func (m *Model) Tables() []Table {
	quality := [][]string{{"arm", "success", "steps reached", "all steps", "gates", "procedures", "format", "failures"}}
	costs := [][]string{{"arm", "tokens", "input", "cached", "output", "round trips", "cost", "uncached", "seconds"}}
	for _, a := range m.Arms {
		var failures []string
		for _, class := range slices.Sorted(maps.Keys(a.Failures)) {
			failures = append(failures, fmt.Sprint(a.Failures[class], " ", class))
		}
		quality = append(quality, []string{
			title(a.Name), within(a.Success.String(), a.Success.Interval, percent), a.Steps.String(), a.AllSteps.String(),
			a.Gates.String(), a.Procedures.String(), a.Format.String(), cmp.Or(strings.Join(failures, ", "), "-"),
		})
		costs = append(costs, []string{
			title(a.Name), a.Tokens.text(whole), whole(a.Input.Value), whole(a.Cached.Value), whole(a.Output.Value),
			a.RoundTrips.text(tenths), dollars(a.Cost), dollars(a.CostUncached), tenths(a.Seconds.Value),
		})
	}
	savings := [][]string{{"arm", "against", "tasks", "success", "tokens", "round trips", "cost", "worst task"}}
	for _, s := range m.Savings {
		savings = append(savings, []string{
			title(s.Arm), title(s.Against), fmt.Sprint(s.Tasks), fmt.Sprint(s.Success.Passed, " vs ", s.BaseSuccess.Passed),
			s.Tokens.text(percent), s.RoundTrips.text(percent), s.Cost.text(percent), percent(s.Worst) + " " + s.WorstTask,
		})
	}
	harness := [][]string{{"arm", "against", "tasks", "turns saved", "tasks with more turns"}}
	for _, s := range m.Savings {
		if s.HarnessTurns != nil {
			harness = append(harness, []string{title(s.Arm), title(s.Against), fmt.Sprint(s.Tasks), s.HarnessTurns.text(percent), fmt.Sprint(len(s.MoreTurns))})
		}
	}
	paybacks := [][]string{{"skill", "tokens to write", "against", "saved a run", "runs to earn back"}}
	for _, p := range m.Paybacks {
		runs := "never"
		if p.Runs > 0 {
			runs = fmt.Sprint(p.Runs)
		}
		paybacks = append(paybacks, []string{p.Skill, fmt.Sprint(p.Tokens), title(p.Against), whole(p.Saved), runs})
	}
	tables := []Table{
		{"Outcomes", quality}, {"Mean for one task", costs}, {"Saved, on the tasks that both arms ran", savings},
		{"Recurring tasks, after a block was promoted", m.seriesRows()},
		{"Cost of written plans", paybacks}, {"Tokens and round trips by task", m.taskRows()},
		{"Harness turns", harness}, {"Harness turns by task", m.turnRows()},
	}
	return slices.DeleteFunc(tables, func(t Table) bool { return len(t.Rows) == 1 })
}

func (m *Model) taskRows() [][]string {
	rows := [][]string{{"task"}}
	for _, a := range m.Arms {
		rows[0] = append(rows[0], title(a.Name))
	}
	for _, trials := range grouped(m.trials, byTask) {
		row := []string{trials[0].Task}
		for _, a := range m.Arms {
			row = append(row, cell(where(trials, func(r *bench.Result) bool { return r.Arm == a.Name })))
		}
		rows = append(rows, row)
	}
	return rows
}

// turnRows gives pi's own requests, for each task that it ran through svm.
func (m *Model) turnRows() [][]string {
	rows := [][]string{{"task", title(bench.Pi), title(bench.PiSVM), title(bench.PiCaller)}}
	for _, trials := range grouped(m.trials, byTask) {
		row := []string{trials[0].Task}
		for _, arm := range []string{bench.Pi, bench.PiSVM, bench.PiCaller} {
			text := "-"
			if own := where(trials, func(r *bench.Result) bool { return r.Arm == arm }); len(own) > 0 {
				text = fmt.Sprintf("%.3g", mean(own, turns).Value)
			}
			row = append(row, text)
		}
		if row[2] != "-" || row[3] != "-" {
			rows = append(rows, row)
		}
	}
	return rows
}

// cell sums up the repeats of one task in one arm.
func cell(repeats []*bench.Result) string {
	if len(repeats) == 0 {
		return "-"
	}
	text := fmt.Sprintf("%.0f / %.3g", mean(repeats, tokens).Value, mean(repeats, trips).Value)
	switch failed := len(where(repeats, func(r *bench.Result) bool { return !r.Success })); {
	case failed == 0:
		return text
	case len(repeats) == 1:
		return text + " failed"
	default:
		return fmt.Sprintf("%s %d of %d failed", text, failed, len(repeats))
	}
}

func leftAlone(r *bench.Result) bool { return strings.HasPrefix(r.Skipped, bench.LeftAlone) }

// Notes says what was not measured, and what to bear in mind.
func (r *Report) Notes() (notes []string) {
	skipped := where(r.Results, func(r *bench.Result) bool { return r.Skipped != "" && !leftAlone(r) })
	for _, group := range grouped(skipped, func(r *bench.Result) string { return r.Skipped }) {
		notes = append(notes, fmt.Sprintf("Skipped %d, such as %s (%s): %s.", len(group), group[0].Task, group[0].Arm, group[0].Skipped))
	}
	for _, group := range grouped(where(r.Results, leftAlone), func(r *bench.Result) string { return r.Arm + r.Skipped }) {
		var skills []string
		for _, own := range grouped(group, func(r *bench.Result) string { return r.Skill }) {
			skills = append(skills, own[0].Skill)
		}
		notes = append(notes, fmt.Sprintf("Skipped %s (%s): %s.", strings.Join(skills, ", "), group[0].Arm, group[0].Skipped))
	}
	reworded := 0
	for _, result := range r.Results {
		if reworded += result.Reworded; result.Trouble != "" {
			notes = append(notes, strings.TrimSpace(fmt.Sprintf("Not measured: %s (%s): %s. %s", result.Task, result.Arm, result.Trouble, result.Error)))
		}
		if nearMiss(result) && !result.Success {
			notes = append(notes, fmt.Sprintf("A block acted on the near miss %s: %s", result.Task, result.Answer))
		}
		if result.Folder != "" {
			notes = append(notes, fmt.Sprintf("Kept %s (%s) in %s", result.Task, result.Arm, result.Folder))
		}
	}
	if reworded > 0 {
		notes = append(notes, fmt.Sprintf("%d replayed answers were written for prompts that have since changed.", reworded))
	}
	return notes
}

// Markdown returns the report as text for a document.
func (r *Report) Markdown() string {
	var pairs []string
	for _, special := range "\\`*_[]<>|&!#~" {
		pairs = append(pairs, string(special), `\`+string(special))
	}
	plain := strings.NewReplacer(append(pairs, "\n", " ", "\r", " ")...).Replace
	var out strings.Builder
	for _, m := range r.Models {
		fmt.Fprintf(&out, "### %s\n\n%s\n\n", plain(m.Name), m.Source())
		for _, table := range m.Tables() {
			fmt.Fprintf(&out, "%s:\n\n", table.Title)
			for i, row := range table.Rows {
				for _, cell := range row {
					fmt.Fprintf(&out, "| %s ", plain(cell))
				}
				if out.WriteString("|\n"); i == 0 {
					out.WriteString(strings.Repeat("|---", len(row)) + "|\n")
				}
			}
			out.WriteString("\n")
		}
	}
	for _, note := range r.Notes() {
		fmt.Fprintf(&out, "- %s\n", plain(note))
	}
	return out.String()
}
