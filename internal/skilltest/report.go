package skilltest

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/svm/svm/internal/bundle"
	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/skilltest/assertion"
	"github.com/svm/svm/ir"
)

// A Report is what came of some cases, or of some attempts that were verified.
type Report struct {
	Skill   string `json:"skill,omitempty"`
	Verdict string `json:"verdict"`
	Passed  int    `json:"passed"`
	Failed  int    `json:"failed"`
	Unknown int    `json:"unknown"`
	HeldOut bool   `json:"held_out,omitempty"`
	// Results are absent if the cases are held out.
	Results []Result `json:"results,omitempty"`
	Floor   *Floor   `json:"floor,omitempty"`
	// Problems are those of the graders and the floor.
	Problems []*ir.Error `json:"problems,omitempty"`
}

// A Result is what came of one case or attempt.
type Result struct {
	Name     string              `json:"name"`
	Source   ir.Pos              `json:"source,omitzero"`
	Verdict  string              `json:"verdict"`
	Run      string              `json:"run,omitempty"`
	Outcome  string              `json:"outcome,omitempty"`
	Seal     *bundle.Seal        `json:"seal,omitempty"` // of a journal that was verified
	Findings []assertion.Finding `json:"findings,omitempty"`
	Gaps     []evidence.Gap      `json:"gaps,omitempty"`
	Error    *ir.Error           `json:"error,omitempty"` // why there are no findings
	Notes    []string            `json:"notes,omitempty"`
	Seconds  float64             `json:"seconds,omitempty"`
}

func (r *Result) judge(assertions []*assertion.Assertion, s *assertion.Subject) {
	r.Outcome, r.Gaps, r.Findings = s.Outcome, s.Gaps, assertion.Check(assertions, s)
	r.Verdict = assertion.Verdict(r.Findings)
}

func (r *Report) add(result Result) {
	switch result.Verdict {
	case assertion.Pass:
		r.Passed++
	case assertion.Fail:
		r.Failed++
	default:
		r.Unknown++
	}
	if r.Verdict = assertion.Pass; r.Failed > 0 {
		r.Verdict = assertion.Fail
	} else if r.Unknown > 0 {
		r.Verdict = assertion.Unknown
	}
	if !r.HeldOut {
		r.Results = append(r.Results, result)
	}
}

// Totals words the counts.
func (r *Report) Totals() string {
	return fmt.Sprintf("%d passed, %d failed, %d unknown", r.Passed, r.Failed, r.Unknown)
}

// Cite lists receipts.
func Cite(receipts []evidence.Receipt) string {
	places := make([]string, len(receipts))
	for i, r := range receipts {
		places[i] = r.String()
	}
	return strings.Join(places, ", ")
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string      `xml:"name,attr"`
	Class   string      `xml:"classname,attr"`
	File    string      `xml:"file,attr,omitempty"`
	Line    int         `xml:"line,attr,omitempty"`
	Time    string      `xml:"time,attr"`
	Failure *junitFault `xml:"failure"`
	Error   *junitFault `xml:"error"`
	Out     string      `xml:"system-out,omitempty"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns the report as JUnit XML. What is unknown is an error there,
// since a skipped test would leave CI green.
func (r *Report) JUnit() []byte {
	results := r.Results
	if r.HeldOut {
		results = []Result{{Name: "held out", Verdict: r.Verdict, Notes: []string{r.Totals()}}}
	}
	for _, problem := range r.Problems {
		results = append(results[:len(results):len(results)], Result{Name: "floor", Source: problem.Pos, Verdict: assertion.Fail, Error: problem})
	}
	suite := junitSuite{Name: cmp.Or(r.Skill, "svm verify"), Tests: len(results)}
	seconds := 0.0
	for _, result := range results {
		c := junitCase{
			Name: result.Name, Class: suite.Name, File: result.Source.File, Line: result.Source.Line,
			Time: fmt.Sprintf("%.3f", result.Seconds), Out: strings.Join(result.Notes, "\n"),
		}
		switch result.Verdict {
		case assertion.Fail:
			c.Failure, suite.Failures = result.fault(), suite.Failures+1
		case assertion.Unknown:
			c.Error, suite.Errors = result.fault(), suite.Errors+1
		}
		suite.Cases, seconds = append(suite.Cases, c), seconds+result.Seconds
	}
	suite.Time = fmt.Sprintf("%.3f", seconds)
	data, _ := xml.MarshalIndent(struct { // only strings and numbers
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, data)
}

func (r *Result) fault() *junitFault {
	var lines []string
	if r.Error != nil {
		lines = append(lines, r.Error.Error())
	}
	for _, f := range r.Findings {
		if f.Verdict != assertion.Pass {
			lines = append(lines, fmt.Sprintf("%s: %s (%s)", f.Assertion, f.Why, Cite(f.Receipts)))
		}
	}
	lines = append(lines, r.Notes...)
	return &junitFault{Message: cmp.Or(lines...), Type: r.Verdict, Text: strings.Join(lines, "\n")}
}
