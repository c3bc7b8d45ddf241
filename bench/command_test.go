package bench

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/svm/svm/internal/bench/report"
	"github.com/svm/svm/internal/confine"
	"github.com/svm/svm/internal/testenv"
)

var binDir string

func TestMain(m *testing.M) {
	m.Run()
	os.RemoveAll(binDir)
}

var buildSVM = sync.OnceValues(func() (path string, err error) {
	if binDir, err = os.MkdirTemp("", "svm-bin-"); err != nil {
		return "", err
	}
	path = filepath.Join(binDir, "svm")
	if out, err := exec.Command("go", "build", "-o", path, "../cmd/svm").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return path, nil
})

// svmBench runs the command and returns its report, which is empty if it gave none, and all that it said.
func svmBench(t *testing.T, wantCode int, args ...string) (*report.Report, string) {
	t.Helper()
	if confine.Probe().Tier == confine.Unconfined {
		testenv.Missing(t, "confinement")
	}
	svm, err := buildSVM()
	if err != nil {
		t.Fatal(err)
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(svm, append([]string{"bench", "--json"}, args...)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	_ = cmd.Run() // the exit code tells
	r, said := new(report.Report), stdout.String()+stderr.String()
	if err := json.Unmarshal(stdout.Bytes(), r); err != nil || cmd.ProcessState.ExitCode() != wantCode {
		t.Fatalf("exit code %d, want %d (%v):\n%s", cmd.ProcessState.ExitCode(), wantCode, err, said)
	}
	return r, said
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

// scripted is a stand-in for a model, to test the machinery. It runs one script, and then says "sorted".
type scripted struct {
	script   string
	requests atomic.Int32
	failFrom atomic.Int32 // if set, the request at which the key stops working
	leak     atomic.Bool
}

func (s *scripted) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	data, _ := io.ReadAll(r.Body)
	body := string(data)
	if n, from := s.requests.Add(1), s.failFrom.Load(); from > 0 && n >= from {
		http.Error(w, `{"error":{"message":"no credit"}}`, http.StatusUnauthorized)
		return
	}
	if strings.Contains(body, "unseen-check") {
		s.leak.Store(true)
	}
	call := func(name, key, value string) map[string]any {
		args, _ := json.Marshal(map[string]string{key: value})
		return map[string]any{"tool_calls": []any{map[string]any{"id": "c", "function": map[string]any{"name": name, "arguments": string(args)}}}}
	}
	message := map[string]any{"content": "sorted"}
	switch called := strings.Contains(body, `"role":"tool"`); {
	case strings.Contains(body, "You grade"):
		message["content"] = fmt.Sprintf(`{"evidence": "out.txt", "holds": %t}`, strings.Contains(body, `a\\nb`))
	case strings.Contains(body, "response_format"):
		message["content"] = `{"answer": "sorted"}`
	case called && strings.Contains(body, `"name":"finish"`):
		message = call("finish", "result", "sorted")
	case called:
	case strings.Contains(body, `"name":"bash"`):
		message = call("bash", "command", s.script)
	default:
		message = call("sh", "script", s.script)
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{map[string]any{"message": message, "finish_reason": "stop"}}})
}

const (
	sortSkill = "---\nname: sorter\ndescription: Sort a list.\n---\n# Sorter\n\nPut the sorted lines of the user's list in out.txt, and say so.\n"
	sortPlan  = "svm: 1\nsteps:\n  - confirm: Sort it?\n  - run: sort in.txt > out.txt\n  - {id: said, ask: Say that it is sorted.}\noutput: said\n"
	sortTasks = `svm: 1
needs: [sort]
prompt: Sort in.txt.
files: {in.txt: "b\na\n"}
replies: [{when: Sort it, say: "yes"}]
checks: [{name: unseen-check, run: 'test "$(cat out.txt)" = "$(sort in.txt)"', matches: sorted}]
steps: [{name: sorts, ran: ^sort in.txt}, {name: checks, ran: ^sort -c, after: sorts}]
`
)

// sorter returns a skill with a task, and makes a scripted model the one that openai/ names.
func sorter(t *testing.T) (string, *scripted) {
	testenv.Need(t, "bash")
	model := &scripted{script: "sort in.txt > out.txt; cat ../keep/* ../skills/*/*.yaml; true"}
	server := httptest.NewServer(model)
	t.Cleanup(server.Close)
	t.Setenv("OPENAI_BASE_URL", server.URL)
	t.Setenv("OPENAI_API_KEY", "")
	t.Setenv("SVM_HOME", t.TempDir())
	dir := filepath.Join(t.TempDir(), "sorter")
	writeFiles(t, dir, map[string]string{"SKILL.md": sortSkill, "skill.plan.yaml": sortPlan, "tasks.yaml": sortTasks})
	return dir, model
}

func TestRecordAndReplay(t *testing.T) {
	dir, model := sorter(t)
	tapes, arms := t.TempDir(), "--arms=none,raw,derived,written"
	live, _ := svmBench(t, 0, dir, arms, "--model", "openai/m", "--record", tapes)
	asked := model.requests.Load()
	replayed, said := svmBench(t, 0, dir, arms, "--replay", tapes)
	for i, r := range replayed.Results {
		if !r.Success || !r.Replayed || r.Usage != live.Results[i].Usage || !r.Steps[0].Passed || r.Steps[1].Passed {
			t.Errorf("%s: replayed %+v, live %+v", r.Arm, r, live.Results[i])
		}
	}
	if written := replayed.Results[3]; model.requests.Load() != asked || model.leak.Load() || written.RoundTrips != 1 || written.GatesFired != 1 {
		t.Errorf("replay asked the model, the model saw a check, or the plan went wrong:\n%s", said)
	}

	budget := budgetOf(replayed)
	writeFiles(t, dir, map[string]string{"skill.plan.yaml": strings.Replace(sortPlan, "Say that", strings.Repeat("Please. ", 30)+"Say that", 1)})
	wordy, _ := svmBench(t, 0, dir, "--arms=written", "--replay", tapes)
	if faults := budget.regressions(wordy); len(faults) != 1 || wordy.Results[0].Reworded != 1 {
		t.Errorf("a longer prompt gave %q", faults)
	}
	writeFiles(t, dir, map[string]string{"skill.plan.yaml": strings.Replace(sortPlan, "id: said,", "id: said, returns: {type: integer},", 1)})
	if _, said := svmBench(t, 1, dir, "--arms=written", "--replay", tapes); !strings.Contains(said, "no longer fits: request 1 asks for another kind") {
		t.Errorf("another type gave %s", said)
	}
}

func TestResumeAndModels(t *testing.T) {
	dir, model := sorter(t)
	args := []string{dir, "--arms=raw", "--repeats=2", "--model=openai/a,openai/b", "--price=2,1,8"}
	model.failFrom.Store(5)
	if _, said := svmBench(t, 3, args...); !strings.Contains(said, "no credit") {
		t.Errorf("got %s", said)
	}
	model.failFrom.Store(0)
	model.requests.Store(0)
	r, said := svmBench(t, 0, args...)
	if model.requests.Load() != 4 || !r.Results[1].Resumed || r.Results[2].Resumed || len(r.Models) != 2 || r.Models[1].Arms[0].Cost == nil {
		t.Errorf("%d requests gave %s", model.requests.Load(), said)
	}
	if r, _ = svmBench(t, 0, args...); r.Results[0].Resumed {
		t.Error("a finished benchmark was resumed")
	}
}

func TestFailureClasses(t *testing.T) {
	dir, _ := sorter(t)
	for step, class := range map[string]string{"read: absent.txt": "path", "{write: ../outside, text: x}": "permission", "run: no-such-program": "environment"} {
		writeFiles(t, dir, map[string]string{"skill.plan.yaml": "svm: 1\nsteps:\n  - " + step + "\n"})
		if r, said := svmBench(t, 0, dir, "--arms=written", "--model=openai/m"); r.Results[0].Class != class || !r.Results[0].Steps[1].Unreached {
			t.Errorf("%s: want %s, got %s", step, class, said)
		}
	}
}

func TestOtherFormats(t *testing.T) {
	testenv.Need(t, "pytest")
	_, model := sorter(t)
	model.script = "sort $(find . -name in.txt) > out.txt"
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{
		"a/SKILL.md": sortSkill, "a/evals/files/in.txt": "b\na\n",
		"a/evals/evals.json": `{"evals": [{"id": 1, "prompt": "Sort it.", "files": ["evals/files/in.txt"], "assertions": ["It is sorted."]}]}`,
		"b/task.toml":        "", "b/instruction.md": "Sort /root/in.txt.", "b/environment/in.txt": "b\na\n",
		"b/environment/Dockerfile": "FROM x\nWORKDIR /root\nCOPY in.txt /root/\n", "b/environment/skills/sorter/SKILL.md": sortSkill,
		"b/tests/test_outputs.py": "def test_sorted():\n    assert open('/root/out.txt').read() == 'a\\nb\\n'\n",
	})
	if r, said := svmBench(t, 0, dir, "--arms=raw", "--model=openai/m"); r.Models[0].Arms[0].Success.String() != "2/2" || r.Results[0].RoundTrips != 2 {
		t.Errorf("got %s", said)
	}
	model.script = "true"
	if r, said := svmBench(t, 0, dir, "--arms=raw", "--model=openai/m"); r.Models[0].Arms[0].Success.String() != "0/2" {
		t.Errorf("with nothing done, got %s", said)
	}
}

func TestPi(t *testing.T) {
	testenv.Need(t, "pi")
	dir, model := sorter(t)
	model.script += `; test -z "$OPENAI_BASE_URL" || rm out.txt`
	r, said := svmBench(t, 0, dir, "--arms=raw,pi", "--model=openai/m")
	if raw, pi := r.Results[0], r.Results[1]; !pi.Success || !pi.Steps[0].Passed || pi.RoundTrips != 2 || pi.Input <= raw.Input || model.leak.Load() {
		t.Errorf("got %s", said)
	}
}

func TestPlanCost(t *testing.T) {
	dir, _ := sorter(t)
	plans := t.TempDir()
	writeFiles(t, plans, map[string]string{"sorter.plan.yaml": sortPlan, "sorter.cost.json": `{"svm": 1, "input_tokens": 3000, "output_tokens": 100}`})
	r, said := svmBench(t, 0, dir, "--arms=raw,written", "--model=openai/m", "--plans", plans)
	saved := r.Results[0].Tokens() - r.Results[1].Tokens()
	if p := r.Models[0].Paybacks; len(p) != 1 || p[0].Runs != (3100+saved-1)/saved {
		t.Errorf("got %s", said)
	}
	// The stand-in cannot write a plan, and that must leave none.
	if err := os.Remove(filepath.Join(dir, "skill.plan.yaml")); err != nil {
		t.Fatal(err)
	}
	_, said = svmBench(t, 1, dir, "--arms=written", "--model=openai/m", "--write-plans", "--plans", t.TempDir())
	if !strings.Contains(said, "sorter got no plan") || !strings.Contains(said, "no written plan") {
		t.Errorf("got %s", said)
	}
}

func TestATaskCannotGrantItselfMore(t *testing.T) {
	dir, _ := sorter(t)
	for extra, skipped := range map[string]bool{"env: {A: b}": true, "grants: [fs:../.., sh]": true, "grants: [net:example.com]": true, "grants: [fs:., 'fs:~/x:ro', sh]": false} {
		writeFiles(t, dir, map[string]string{"tasks.yaml": sortTasks + extra})
		if _, said := svmBench(t, 0, dir, "--list"); strings.Contains(said, "add --trust") != skipped {
			t.Errorf("%s gave %s", extra, said)
		}
	}
}

func TestEstimateAndCheck(t *testing.T) {
	dir, model := sorter(t)
	if _, said := svmBench(t, 0, dir); !strings.Contains(said, `"estimate":true`) || !strings.Contains(said, `"arm":"written"`) || model.requests.Load() != 0 {
		t.Errorf("got %s", said)
	}
	svmBench(t, 0, dir, "--check")
	writeFiles(t, dir, map[string]string{"tasks.yaml": "svm: 1\nprompt: x\nchecks: [{name: a, run: 'true'}]"})
	if _, said := svmBench(t, 1, dir, "--check"); !strings.Contains(said, "pass when nothing is done") {
		t.Errorf("got %s", said)
	}
}
