package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/svm/svm/internal/bench"
)

//go:embed page.html
var page string

// A chart is bars on one scale.
type chart struct {
	Title string
	Bars  []bar
}

// A bar's lengths are percentages of its chart's width.
type bar struct {
	Label, Arm, Text string
	Length           float64
	From, Spread     float64 // its confidence interval
}

func (c *chart) add(label, arm, text string, f Figure) {
	b := bar{Label: label, Arm: arm, Text: text, Length: f.Value}
	if f.Interval != nil {
		b.From, b.Spread = f.Interval[0], f.Interval[1]-f.Interval[0]
	}
	c.Bars = append(c.Bars, b)
}

// scaled fits the bars to the chart, whose width stands for at least least.
func (c *chart) scaled(least float64) *chart {
	for _, b := range c.Bars {
		least = max(least, b.Length, b.From+b.Spread)
	}
	for i := range c.Bars {
		b := &c.Bars[i]
		b.Length, b.From, b.Spread = 100*b.Length/least, 100*b.From/least, 100*b.Spread/least
	}
	return c
}

func armCharts(m *Model) []*chart {
	used, asked := &chart{Title: "Tokens for one task"}, &chart{Title: "Round trips for one task"}
	passed, followed := &chart{Title: "Success"}, &chart{Title: "Mandatory steps done"}
	for _, a := range m.Arms {
		used.add(title(a.Name), a.Name, whole(a.Tokens.Value), a.Tokens)
		asked.add(title(a.Name), a.Name, tenths(a.RoundTrips.Value), a.RoundTrips)
		for c, rate := range map[*chart]Rate{passed: a.Success, followed: a.AllSteps} {
			c.add(title(a.Name), a.Name, rate.String(), Figure{float64(rate.Passed) / float64(max(rate.Of, 1)), rate.Interval})
		}
	}
	return []*chart{used.scaled(1), asked.scaled(1), passed.scaled(1), followed.scaled(1)}
}

func taskCharts(m *Model) (charts []*chart) {
	most := 1.0
	for _, trials := range grouped(m.trials, byTask) {
		c := &chart{Title: trials[0].Task}
		for _, repeats := range grouped(trials, func(r *bench.Result) string { return r.Arm }) {
			used := mean(repeats, tokens)
			c.add(title(repeats[0].Arm), repeats[0].Arm, cell(repeats), Figure{Value: used.Value})
			most = max(most, used.Value)
		}
		charts = append(charts, c)
	}
	for _, c := range charts {
		c.scaled(most)
	}
	return charts
}

// faults returns the trials that missed a check, a step or a format.
func faults(m *Model) []*bench.Result {
	return where(m.trials, func(r *bench.Result) bool { return len(missed(r)) > 0 })
}

func missed(r *bench.Result) []bench.Verdict {
	return slices.DeleteFunc(slices.Concat(r.Checks, r.Steps, r.Format), func(v bench.Verdict) bool { return v.Passed })
}

// HTML writes the report as one page that needs no other file and runs no script.
func (r *Report) HTML(w io.Writer) error {
	return render(w, "page", r)
}

func render(w io.Writer, name string, data any) error {
	t, err := template.New("page").Funcs(template.FuncMap{
		"plot": plotOf, "armCharts": armCharts, "taskCharts": taskCharts, "faults": faults, "missed": missed, "title": title,
		"length": func(v float64) string { return fmt.Sprintf("%.2f%%", v) },
	}).Parse(page + plotTemplate)
	if err != nil {
		return err
	}
	return t.ExecuteTemplate(w, name, data)
}
