package runner

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/svm/svm/internal/block/cycle"
	"github.com/svm/svm/internal/block/shelf"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/internal/testenv"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// A school is a skill with one agent slot, and a scripted model that does one job in it.
type school struct {
	*testing.T
	*Runner
	skill *Skill
	start Start

	mu       sync.Mutex
	script   string // with FILE for the file that the task names
	takesUp  bool   // the model calls a block that it is offered
	requests []string
	files    int
}

const countRows = "grep -c acme FILE"

func newSchool(t *testing.T, script, more string) *school {
	testenv.Need(t, "bash")
	testenv.Need(t, "grep")
	r, ref, start := setUp(t, "svm: 1\nsteps:\n  - id: work\n    agent: Do the task.\n"+more+"output: work\n")
	s := &school{T: t, Runner: r, skill: must(r.Load(ref)), start: start, script: script}
	s.start.Caps, s.start.Model, s.start.Unconfined = []string{"fs:.", "sh"}, "p/teacher", true
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	write(t, filepath.Join(r.Store.Dir(), "settings.yaml"), fmt.Sprintf("providers: {p: {url: %q}}", server.URL))
	return s
}

func (s *school) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body := string(must(io.ReadAll(r.Body)))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, body)
	var request struct {
		Tools []struct {
			Function struct {
				Name       string
				Parameters json.RawMessage
			}
		}
	}
	_ = json.Unmarshal([]byte(body), &request) // then it offers nothing
	call := func(name string, args any) any {
		return map[string]any{"id": name, "function": map[string]string{"name": name, "arguments": string(must(json.Marshal(args)))}}
	}
	file := regexp.MustCompile(`rows in (\w+\.csv)`).FindStringSubmatch(body)[1]
	if len(request.Tools) == 0 { // a block asks whether a task is its job
		answer := must(json.Marshal("yes|" + file))
		if strings.Contains(body, "But not") && !strings.Contains(body, `"model":"gullible"`) {
			answer = []byte(`"no"`)
		}
		fmt.Fprintf(w, `{"choices":[{"message":{"content":%s}}],"usage":{"prompt_tokens":30}}`, answer)
		return
	}
	finish := call("finish", map[string]string{"result": "{{output}}"})
	calls := []any{call("sh", map[string]string{"script": strings.ReplaceAll(s.script, "FILE", file)}), finish}
	for _, tool := range request.Tools {
		if s.takesUp && strings.HasPrefix(tool.Function.Name, "learned_") {
			calls = []any{call(tool.Function.Name, argsFor(tool.Function.Parameters, file)), finish}
		}
	}
	if s.takesUp && strings.Contains(body, `"tool_call_id"`) {
		calls = []any{finish}
	}
	_ = json.NewEncoder(w).Encode(map[string]any{
		"choices": []any{map[string]any{"message": map[string]any{"tool_calls": calls}}},
		"usage":   map[string]int{"prompt_tokens": 900, "completion_tokens": 100},
	})
}

func argsFor(schema json.RawMessage, file string) map[string]string {
	var params struct{ Required []string }
	_ = json.Unmarshal(schema, &params) // then the call is refused
	args := map[string]string{}
	for _, name := range params.Required {
		args[name] = file
	}
	return args
}

// job makes a new file, and returns the start of a run about it and the right result.
func (s *school) job() (Start, string) {
	s.files++
	name, start := fmt.Sprintf("orders%c%d.csv", 'a'+s.files%26, s.files), s.start
	write(s, filepath.Join(start.Cwd, name), "customer,total\n"+strings.Repeat("acme,5\n", s.files+10)+"other,7\n")
	start.Task = "Count the matching rows in " + name
	return start, fmt.Sprintf(`"%d"`, s.files+10)
}

func (s *school) file(start Start) string {
	return filepath.Join(start.Cwd, start.Task[strings.LastIndex(start.Task, " ")+1:])
}

func (s *school) expect(report *Report, output string, modelCalls int) *Report {
	s.Helper()
	if report.Outcome != vm.Done || string(report.Output) != output || report.Usage.ModelCalls != modelCalls {
		s.Fatalf("want %s in %d calls; got %s %s in %d: %v %+v\nblocks: %s", output, modelCalls,
			report.Outcome, report.Output, report.Usage.ModelCalls, report.Error, report.Blocks, must(json.Marshal(s.Blocks().List(cycle.Filter{}))))
	}
	return report
}

// run does a new job, which must come out right in so many model calls.
func (s *school) run(modelCalls int) *Report {
	s.Helper()
	start, output := s.job()
	return s.expect(must(s.Exec(s.Context(), s.skill, start)), output, modelCalls)
}

func (s *school) block(state string) *cycle.Entry {
	s.Helper()
	list := s.Blocks().List(cycle.Filter{})
	if len(list.Blocks) != 1 || list.Blocks[0].State != state {
		s.Fatalf("want one block that is %s, got %s", state, must(json.Marshal(list)))
	}
	return list.Blocks[0]
}

func (s *school) teach(state string) *cycle.Entry {
	s.Helper()
	for range 3 {
		s.run(1)
		s.block(shelf.Offered)
	}
	s.run(1)
	return s.block(state)
}

func (s *school) lastRequest() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[len(s.requests)-1]
}

func TestABlockIsAModuleAndItsRunOutlivesIt(t *testing.T) {
	t.Parallel()
	s := newSchool(t, countRows, "")
	s.teach(shelf.Promoted)
	hit, b := s.run(0), s.block(shelf.Promoted)
	if b.Hits != 1 || b.TokensSaved != 1000 || len(b.Runs) != 4 {
		t.Errorf("got %+v", b)
	}

	_, wasm, err := s.Blocks().Show(b.Name)
	if err != nil {
		t.Fatal(err)
	}
	engine := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	defer engine.Close(t.Context())
	var imports []string
	for _, function := range must(engine.CompileModule(t.Context(), wasm)).ImportedFunctions() {
		if module, name, _ := function.Import(); module != "svm:pure" && module != "svm:model" {
			imports = append(imports, module+"."+name)
		}
	}
	if !slices.Equal(imports, []string{ir.ImportShell}) {
		t.Errorf("it imports %v", imports)
	}

	s.start.NoCache = true
	if s.run(1); strings.Contains(s.lastRequest(), "learned_") {
		t.Error("a block was offered under --no-cache")
	}
	s.start.NoCache = false
	must(s.Blocks().Retire(b.Name))
	s.run(1)
	s.block(shelf.Retired) // and not learned again
	if err := os.RemoveAll(s.Store.BlocksDir()); err != nil {
		t.Fatal(err)
	}
	if was, is := must(json.Marshal(hit)), must(json.Marshal(must(s.Replay(t.Context(), hit.Run)))); !bytes.Equal(was, is) {
		t.Errorf("the run gave %s, and its replay %s", was, is)
	}
}

func TestAModelCallsAnOfferedBlock(t *testing.T) {
	t.Parallel()
	s := newSchool(t, countRows, "")
	s.takesUp = true
	s.run(1)
	for range 3 {
		s.run(2)
		if seen := s.lastRequest(); strings.Contains(seen, "__svm") || strings.Count(seen, `"tool_call_id"`) != 1 {
			t.Fatalf("the model was shown the block's own turns: %s", seen)
		}
	}
	s.block(shelf.Promoted)
	s.run(0)
}

func TestACallerTeachesAndCallsABlock(t *testing.T) {
	t.Parallel()
	s := newSchool(t, countRows, "")
	s.start.Model = Caller
	for n := range 4 {
		start, output := s.job()
		r, name := must(s.Exec(t.Context(), s.skill, start)), filepath.Base(s.file(start))
		answer := func(move map[string]any) {
			r = must(s.Resume(t.Context(), r.Run, Answer{Request: r.Request.ID, Value: must(json.Marshal(move))}))
		}
		call := map[string]any{"tool": "sh", "args": map[string]string{"script": strings.ReplaceAll(countRows, "FILE", name)}}
		if offer := r.Request.Tools[len(r.Request.Tools)-1]; n > 0 {
			call = map[string]any{"tool": offer.Name, "args": argsFor(offer.Schema, name)}
		}
		answer(map[string]any{"calls": []any{call}})
		if got := r.Request.Results; len(got) != 1 || got[0].Tool != call["tool"] || strings.TrimSpace(got[0].Stdout+got[0].Text) != strings.Trim(output, `"`) {
			t.Fatalf("run %d: got %+v", n, r.Request)
		}
		answer(map[string]any{"result": json.RawMessage(output)})
		s.expect(r, output, 2)
	}
	s.run(0)
}

func TestOtherModelsAdoptABlock(t *testing.T) {
	t.Parallel()
	s := newSchool(t, countRows, "")
	early, _ := s.job()
	early.Model = Caller
	waiting := must(s.Exec(t.Context(), s.skill, early))
	s.teach(shelf.Promoted)
	for _, s.start.Model = range []string{Caller, "p/pupil"} {
		if s.run(0); !s.block(shelf.Promoted).Models[s.start.Model] {
			t.Errorf("%s is not recorded", s.start.Model)
		}
	}
	if again := must(s.Resume(t.Context(), waiting.Run, Answer{})); again.Outcome != vm.Waiting || again.Request.ID != waiting.Request.ID {
		t.Errorf("a block took a slot that the caller may be working on: %+v", again)
	}
}

func TestABlocksQuestionIsCountedAndBudgeted(t *testing.T) {
	t.Parallel()
	s := newSchool(t, countRows, "")
	s.teach(shelf.Promoted)
	start, output := s.job()
	start.Task = strings.Replace(start.Task, "matching", "matching data", 1)
	if r := s.expect(must(s.Exec(t.Context(), s.skill, start)), output, 2); r.Usage.InputTokens != 60 { // one question tests the model
		t.Errorf("got %+v after %s", r.Usage, s.lastRequest())
	}
	if b := s.block(shelf.Promoted); len(b.Models) != 1 || !b.Judges[start.Model] {
		t.Errorf("its models are %v, and its judges %v", b.Models, b.Judges)
	}
	// That wording is now known, with any value.
	start, output = s.job()
	start.Task = strings.Replace(start.Task, "matching", "matching data", 1)
	s.expect(must(s.Exec(t.Context(), s.skill, start)), output, 0)

	start.Task = strings.Replace(start.Task, "data", "table", 1)
	write(t, filepath.Join(s.Store.Dir(), "policy.yaml"), "version: 1\nrules: [{budget: {tokens: 0}}]\n")
	if r := must(s.Exec(t.Context(), s.skill, start)); r.Outcome != vm.Blocked || r.Error.Code != ir.EPolicyDenied {
		t.Errorf("with no budget: %+v", r)
	}
	s.run(0)
}

func TestAModelThatAgreesToAnythingIsNoJudge(t *testing.T) {
	t.Parallel()
	s := newSchool(t, countRows, "")
	s.teach(shelf.Promoted)
	s.start.Model = "p/gullible"
	start, output := s.job()
	start.Task = strings.Replace(start.Task, "matching", "matching data", 1)
	if r := s.expect(must(s.Exec(t.Context(), s.skill, start)), output, 2); r.Usage.InputTokens != 930 {
		t.Errorf("the model did not do the job itself: %+v", r.Usage)
	}
}

func TestATamperedBlockIsNotLoaded(t *testing.T) {
	t.Parallel()
	s := newSchool(t, countRows, "")
	b := s.teach(shelf.Promoted)
	for _, pattern := range []string{"versions/" + b.ID, "modules/" + b.Module + ".wasm", "ledgers/*/*"} {
		path := must(filepath.Glob(filepath.Join(s.Store.BlocksDir(), pattern)))[0]
		kept := must(os.ReadFile(path))
		write(t, path, string(bytes.Replace(bytes.Replace(kept, []byte("grep -c"), []byte("grep -v"), 1), []byte("promoted"), []byte("probation"), 1)))
		if news := s.run(1).Blocks; len(news) == 0 || news[0].Problem == nil || news[0].Problem.File != path {
			t.Errorf("%s: the run says %+v", pattern, news)
		}
		if rejected := s.Blocks().List(cycle.Filter{}).Rejected; len(rejected) != 1 || rejected[0].File != path {
			t.Errorf("%s: the list says %v", pattern, rejected)
		}
		write(t, path, string(kept))
	}
	s.run(0)
}

func TestABadVersionIsRolledBack(t *testing.T) {
	t.Parallel()
	s := newSchool(t, countRows, "    verify: [{check: answer != \"1\"}]\n")
	good, _, err := s.Blocks().Show(s.teach(shelf.Promoted).ID)
	if err != nil {
		t.Fatal(err)
	}
	// The cases hold recorded results, so they cannot show that the new command is wrong.
	propose := func(command string) (*cycle.Entry, error) {
		p := cycle.Proposal{Version: good.ID, Plan: strings.ReplaceAll(good.Plan, "grep -c acme", command), Reason: "a test", Skill: s.skill.Program}
		if err := json.Unmarshal(bytes.ReplaceAll(must(json.Marshal(good.Cases)), []byte("grep -c acme"), []byte(command)), &p.Cases); err != nil {
			t.Fatal(err)
		}
		return s.Blocks().Propose(t.Context(), p)
	}
	if _, err := propose("rm -f old; grep -c acme"); err == nil || ir.AsError(err, "").Code != ir.EPolicyDenied {
		t.Errorf("a version that deletes gave %v", err)
	}
	bad := must(propose("grep -c other"))
	s.block(shelf.Probation)
	if s.run(1); !strings.Contains(s.lastRequest(), "grep -c other orders") {
		t.Errorf("the model was not shown what the block did: %s", s.lastRequest())
	}
	if s.block(shelf.Promoted).ID != good.ID {
		t.Error("the last good version is not back")
	}
	if bad, _, err = s.Blocks().Show(bad.ID); err != nil || bad.State != shelf.Retired || len(bad.Triggers) != 1 || bad.Triggers[0].Kind != "contract" {
		t.Errorf("got %+v, %v", bad, err)
	}
	s.run(0)
}

func TestDriftRetiresABlock(t *testing.T) {
	t.Parallel()
	s := newSchool(t, countRows, "")
	b := s.teach(shelf.Promoted)
	s.script = `grep -c '"customer": "acme"' FILE | tr -d ' '`
	for range 3 {
		start, _ := s.job()
		write(t, s.file(start), "{\"customer\": \"acme\"}\n{\"customer\": \"acme\"}\n")
		if s.expect(must(s.Exec(t.Context(), s.skill, start)), `"2"`, 1); strings.Contains(s.lastRequest(), `"tool_call_id"`) {
			t.Fatalf("the model was shown the guards: %s", s.lastRequest())
		}
	}
	if b, _, err := s.Blocks().Show(b.ID); err != nil || b.State != shelf.Retired || b.Triggers[0].Kind != "drift" {
		t.Errorf("got %+v, %v", b, err)
	}
}

func TestARunGoesOnInMidBlock(t *testing.T) {
	t.Parallel()
	s := newSchool(t, "echo seen >> log\n"+countRows, "")
	b := s.teach(shelf.Promoted)
	for modelCalls, retired := range []bool{false, true} {
		start, output := s.job()
		ctx, stop := context.WithCancel(t.Context())
		start.Observe = func(e vm.Event) {
			if e.Kind == vm.EntryEnd && e.Import == ir.ImportShell {
				stop()
			}
		}
		r := must(s.Exec(ctx, s.skill, start))
		if stop(); r.Outcome == vm.Done {
			t.Fatal("the run was not stopped")
		}
		if retired {
			must(s.Blocks().Retire(b.Name))
		}
		other := must(Open(s.Store.Dir()))
		s.expect(must(other.Resume(t.Context(), r.Run, Answer{})), output, modelCalls)
		other.Store.Close()
	}
	if log := must(os.ReadFile(filepath.Join(s.start.Cwd, "log"))); bytes.Count(log, []byte("seen")) != 6 {
		t.Errorf("six jobs left %q", log)
	}
}

func TestTheModelIsToldOfARetiredBlocksLastCall(t *testing.T) {
	t.Parallel()
	s := newSchool(t, "echo seen >> log\n"+countRows, "")
	b := s.teach(shelf.Promoted)
	start, _ := s.job()
	start.Model = Caller
	start.Observe = func(e vm.Event) {
		if e.Kind == vm.EntryBegin && e.Import == ir.ImportShell && bytes.Contains(e.Args, []byte("seen")) {
			must(s.Blocks().Retire(b.Name))
		}
	}
	if r := must(s.Exec(t.Context(), s.skill, start)); r.Outcome != vm.Waiting || len(r.Request.Results) == 0 {
		t.Errorf("got %+v", r.Request)
	}
}

func TestASampleOfHitsIsChecked(t *testing.T) {
	t.Parallel()
	s := newSchool(t, countRows, "")
	s.teach(shelf.Promoted)
	const atOnce = 10
	var all sync.WaitGroup
	for range atOnce {
		start, output := s.job()
		all.Go(func() {
			other := must(Open(s.Store.Dir()))
			defer other.Store.Close()
			if r := must(other.Exec(t.Context(), s.skill, start)); string(r.Output) != output {
				t.Errorf("got %+v", r)
			}
		})
	}
	all.Wait()
	hits := atOnce
	for ; len(s.requests) == 4 && hits <= 60; hits++ {
		start, _ := s.job()
		must(s.Exec(t.Context(), s.skill, start))
	}
	if b := s.block(shelf.Promoted); b.Checks != 1 || b.Hits != hits-1 || b.Hits < 20 {
		t.Errorf("after %d runs: %+v", hits, b.Counts)
	}
	s.run(0)
}

func TestAPersonPromotesWhatDeletes(t *testing.T) {
	t.Parallel()
	s := newSchool(t, countRows+"\nrm FILE", "")
	b := s.teach(shelf.Ready)
	if s.run(1); strings.Contains(s.lastRequest(), "learned_") {
		t.Error("it was offered")
	}
	must(s.Blocks().Promote(t.Context(), b.Name, true))
	s.run(0)
	must(s.Collect(t.Context(), store.Bounds{}))
	s.run(0)
	must(s.Blocks().Promote(t.Context(), b.Name, false))
	must(s.Collect(t.Context(), store.Bounds{}))
	if left := must(filepath.Glob(filepath.Join(s.Store.BlocksDir(), "*/*"))); left != nil {
		t.Errorf("svm gc left %v", left)
	}
}

func TestABlockStaysInItsProject(t *testing.T) {
	t.Parallel()
	s := newSchool(t, countRows, "")
	s.teach(shelf.Promoted)
	s.start.Cwd = t.TempDir()
	if s.run(1); strings.Contains(s.lastRequest(), "acme") || strings.Contains(s.lastRequest(), "learned_") {
		t.Errorf("another project was shown %s", s.lastRequest())
	}
}

func TestPolicyBindsABlock(t *testing.T) {
	t.Parallel()
	s := newSchool(t, countRows, "")
	s.teach(shelf.Promoted)
	s.start.Model = Caller
	write(t, filepath.Join(s.Store.Dir(), "policy.yaml"), "version: 1\nrules: [{deny: [\"sh:grep\"]}]\n")
	start, _ := s.job()
	r := must(s.Exec(t.Context(), s.skill, start))
	if r.Outcome != vm.Waiting || !bytes.Contains(must(json.Marshal(r.Request.Results)), []byte(ir.EPolicyDenied)) {
		t.Fatalf("got %+v", r.Request)
	}
	must(s.Resume(t.Context(), r.Run, Answer{Value: json.RawMessage(`{"result":"refused"}`)}))
	if b := s.block(shelf.Promoted); b.Failures+b.Misses > 0 {
		t.Errorf("the block was blamed: %+v", b.Standing)
	}
}

func TestWhatIsNotLearnedFrom(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script, more string
		noCache      bool
	}{
		"a failed run": {script: countRows, more: "  - check: work == ''\n"},
		"a secret":     {script: "password=hunter2hunter2\n" + countRows},
		"no cache":     {script: countRows, noCache: true},
	} {
		s := newSchool(t, c.script, c.more)
		start, _ := s.job()
		start.NoCache = c.noCache
		must(s.Exec(t.Context(), s.skill, start))
		if kept := must(filepath.Glob(filepath.Join(s.Store.BlocksDir(), "*/*"))); kept != nil || len(s.requests) != 1 {
			t.Errorf("%s left %v", name, kept)
		}
	}

	s := newSchool(t, countRows, "")
	must(s.Rollback(t.Context(), s.run(1).Run, Undo{}))
	s.block(shelf.Retired)

	s = newSchool(t, countRows, "")
	write(t, s.Store.BlocksDir(), "not a folder")
	if news := s.run(1).Blocks; len(news) != 1 || news[0].Problem == nil {
		t.Errorf("a fault in learning gave %+v", news)
	}
}
