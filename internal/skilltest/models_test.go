package skilltest

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/skilltest/assertion"
)

// A project is a skill with tests, and a loopback provider p whose model judge agrees to anything.
type project struct {
	*testing.T
	runner   *runner.Runner
	dir      string
	requests atomic.Int32
}

func newProject(t *testing.T, plan, cases string) *project {
	p := &project{T: t, dir: t.TempDir()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Model string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		reply := map[bool]string{false: "hi", true: `{"evidence": "it greets", "holds": true}`}[request.Model == "judge"]
		p.requests.Add(1)
		fmt.Fprintf(w, `{"choices":[{"message":{"content":%q}}]}`, reply)
	}))
	t.Cleanup(server.Close)
	p.write("home/settings.yaml", fmt.Sprintf("providers: {p: {url: %q}, q: {url: %[1]q}}", server.URL))
	p.write("skill/SKILL.md", "---\nname: s\ndescription: d\n---\nGreet.\n")
	p.write("skill/skill.plan.yaml", "svm: 1\n"+plan)
	p.write("skill/skill.tests/cases.yaml", "svm: 1\n"+cases)
	var err error
	if p.runner, err = runner.Open(filepath.Join(p.dir, "home")); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.runner.Store.Close() })
	return p
}

func (p *project) write(name, text string) {
	name = filepath.Join(p.dir, name)
	if os.MkdirAll(filepath.Dir(name), 0o755) != nil || os.WriteFile(name, []byte(text), 0o644) != nil {
		p.Fatal("cannot write", name)
	}
}

// expect runs the tests, and looks for text in their report.
func (p *project) expect(o Options, verdict, text string) *Report {
	p.Helper()
	o.Skill.Path = filepath.Join(p.dir, "skill")
	report, err := Test(p.Context(), p.runner, o)
	if data, _ := json.Marshal(report); err != nil || report.Verdict != verdict || !strings.Contains(string(data), text) {
		p.Fatalf("got %s, %v; want %s with %q", data, err, verdict, text)
	}
	return report
}

func TestRecordedAnswersNeedNoModel(t *testing.T) {
	p := newProject(t, "steps: [{id: q, ask: 'Greet ${{ cwd }}.'}]", "cases: [{name: greets, expect: [output: hi]}]")
	p.expect(Options{}, assertion.Fail, "step q has no answer")
	p.expect(Options{Model: "p/m", Record: true}, assertion.Pass, "")
	if report := p.expect(Options{}, assertion.Pass, ""); p.requests.Load() != 1 || report.Results[0].Notes != nil {
		t.Errorf("%d requests, and notes %q", p.requests.Load(), report.Results[0].Notes)
	}
	p.write("skill/skill.plan.yaml", "svm: 1\nsteps: [{id: q, ask: Insult.}]")
	p.expect(Options{}, assertion.Pass, "the prompt of q has changed")
}

func TestAModelNeverGradesItsOwnRun(t *testing.T) {
	p := newProject(t, "steps: [{ask: Greet.}]", "cases: [{name: greets, expect: [grader: polite.md]}]")
	p.write("skill/skill.tests/graders/polite.md", "The answer is polite.")
	p.expect(Options{Model: "p/m", Judge: "p/judge"}, assertion.Fail, "graders are not pinned")
	p.expect(Options{Model: "p/m", Record: true, Pin: true}, assertion.Unknown, "name one with --judge")
	p.expect(Options{Model: "p/m", Judge: "q/M-20260101"}, assertion.Unknown, "may not grade it")
	p.expect(Options{Judge: "p/m"}, assertion.Unknown, "may not grade it")
	p.expect(Options{Judge: "p/judge"}, assertion.Pass, "judged by p/judge")
	if !sameModel("claude", "anthropic/claude-x") || sameModel("p/x", "p/x-mini") {
		t.Error("models are told apart wrongly")
	}
}

func TestMergedAsksToolsAndVariablesAreTheCases(t *testing.T) {
	p := newProject(t, `steps:
  - {id: a, ask: One, returns: integer}
  - {id: b, ask: Two, returns: integer}
  - {id: made, tool: tracker.create, args: {n: a + b, team: env("TEAM")}}
output: {value: made}`, `cases:
  - name: files it
    env: {TEAM: core}
    tools: {tracker.create: {id: 7}}
    answers: {a: 1, b: 2}
    expect:
      - called: {tool: tracker.create}
      - arguments: {tool: tracker.create, fit: {type: object, properties: {n: {const: 3}, team: {const: core}}}}
      - output: {is: {id: 7}}`)
	p.expect(Options{}, assertion.Pass, "")
}

func TestJUnitKeepsTextAsText(t *testing.T) {
	p := newProject(t, "steps: [{set: 1}]", `cases: [{name: "a <b> ]]> \e", expect: [output: 2]}, {name: c, expect: [step: gone]}]`)
	var parsed struct {
		Suite junitSuite `xml:"testsuite"`
	}
	err := xml.Unmarshal(p.expect(Options{}, assertion.Fail, "").JUnit(), &parsed)
	if s := parsed.Suite; err != nil || s.Failures != 1 || s.Errors != 1 || !strings.HasPrefix(s.Cases[0].Name, "a <b> ]]>") || !strings.Contains(s.Cases[0].Failure.Text, "#1") {
		t.Errorf("%+v, %v", s, err)
	}
}
