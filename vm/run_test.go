package vm_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/svm/svm/internal/testskill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// effects offers every import and performs calls with a function.
type effects func(ctx context.Context, call *vm.Call) (any, error)

func (effects) Offers(string) bool { return true }

func (f effects) Perform(ctx context.Context, call *vm.Call) (any, error) { return f(ctx, call) }

// run is a run across sittings.
type run struct {
	t       *testing.T
	module  *vm.Module
	journal vm.MemoryJournal
	scripts []string
	perform effects // by default, every script succeeds
}

func newRun(t *testing.T, plan string) *run {
	return &run{t: t, module: testskill.Module(t, plan, nil)}
}

func (r *run) try(ctx context.Context, reply *vm.Reply) (*vm.Result, error) {
	return r.module.Run(ctx, vm.Config{Journal: &r.journal, Reply: reply, Effects: effects(func(ctx context.Context, call *vm.Call) (any, error) {
		r.scripts = append(r.scripts, string(call.Args.(*vm.ShellArgs).Script))
		if r.perform != nil {
			return r.perform(ctx, call)
		}
		return vm.ShellResult{}, nil
	})})
}

func (r *run) want(reply *vm.Reply, outcome, code string) *vm.Result {
	r.t.Helper()
	result, err := r.try(r.t.Context(), reply)
	if err != nil {
		r.t.Fatal(err)
	}
	got := ""
	if result.Error != nil {
		got = result.Error.Code
	}
	if result.Outcome != outcome || got != code {
		r.t.Fatalf("got %s, %v; want %s, %s", result.Outcome, result.Error, outcome, code)
	}
	return result
}

func (r *run) wantError(reply *vm.Reply, code string) {
	r.t.Helper()
	before := len(r.journal)
	if _, err := r.try(r.t.Context(), reply); err == nil || ir.AsError(err, "").Code != code || len(r.journal) != before {
		r.t.Fatalf("got %v and %d new entries, want %s and none", err, len(r.journal)-before, code)
	}
}

func (r *run) ran(scripts ...string) {
	r.t.Helper()
	for i := range r.scripts {
		r.scripts[i] = strings.TrimSpace(r.scripts[i])
	}
	if !slices.Equal(r.scripts, scripts) {
		r.t.Fatalf("ran %q, want %q", r.scripts, scripts)
	}
}

func answer(request, value string) *vm.Reply {
	return &vm.Reply{Request: request, Answer: json.RawMessage(value)}
}

func TestCallerAnswers(t *testing.T) {
	r := newRun(t, `steps: [{run: first}, {id: n, ask: Count., returns: {type: integer}}, {confirm: Sure}, {run: last}, {set: n}]`)
	id := r.want(nil, vm.Waiting, "").Request.ID
	entries := len(r.journal)
	r.want(nil, vm.Waiting, "")
	r.want(answer("other", "1"), vm.Waiting, ir.EStale)
	r.want(answer(id, "{"), vm.Waiting, ir.ESlotInvalid)
	r.wantError(&vm.Reply{Decision: vm.Approve}, ir.EUsage)
	if len(r.journal) != entries {
		t.Fatal("the journal changed")
	}
	for range 10 { // more than a model would be allowed
		if got := r.want(answer(id, `"x"`), vm.Waiting, ir.ESlotInvalid); got.Request.ID != id || got.Usage.ModelCalls != 0 {
			t.Fatalf("after an invalid answer: %+v, %+v", got.Request, got.Usage)
		}
	}
	confirm := r.want(answer(id, "7"), vm.Waiting, "").Request
	if confirm.Kind != vm.KindConfirm {
		t.Fatalf("request = %+v", confirm)
	}
	r.want(answer(id, "8"), vm.Waiting, ir.EStale)
	r.wantError(answer(confirm.ID, "true"), ir.EUsage)
	r.wantError(&vm.Reply{Decision: vm.Approve, Answer: json.RawMessage("false")}, ir.EUsage)
	r.want(&vm.Reply{Decision: vm.Approve}, vm.Done, "")
	if got := r.want(nil, vm.Done, ""); string(got.Output) != "7" || got.Usage.ModelCalls != 1 {
		t.Fatalf("result = %+v", got)
	}
	r.want(answer("", "1"), vm.Done, ir.EStale)
	r.ran("first", "last")
}

func TestDenial(t *testing.T) {
	r := newRun(t, `steps: [{confirm: Sure, retry: 3}, {run: danger}]`)
	r.want(nil, vm.Waiting, "")
	r.want(&vm.Reply{Decision: vm.Deny}, vm.Failed, ir.EDenied)
	r.ran()
}

func TestAgentRequestsStandAlone(t *testing.T) {
	r := newRun(t, `steps: [{agent: Build it.}]`)
	r.want(nil, vm.Waiting, "")
	r.want(answer("", `{"calls":[{"tool":"sh","args":{"script":"one"}}]}`), vm.Waiting, "")
	r.want(answer("", `{"calls":[{"tool":"sh","args":{"script":"two"}}]}`), vm.Waiting, "")
	got := r.want(answer("", `{"oops":1}`), vm.Waiting, ir.ESlotInvalid)
	request := got.Request
	if !strings.HasPrefix(request.Prompt, "Build it.") || len(request.Results) != 1 || len(request.Tools) != 6 ||
		!slices.Equal(request.History, []string{`sh {"script":"one"}`}) || got.Usage.ModelCalls != 2 {
		t.Fatalf("request = %+v, usage = %+v", request, got.Usage)
	}
}

// interrupt runs until a script starts, and then stops the sitting.
func (r *run) interrupt() {
	ctx, cancel := context.WithCancel(r.t.Context())
	r.perform = func(context.Context, *vm.Call) (any, error) { cancel(); return nil, context.Canceled }
	if _, err := r.try(ctx, nil); err == nil || ir.AsError(err, "").Code != ir.EInterrupted {
		r.t.Fatalf("err = %v", err)
	}
	r.perform = nil
}

func TestUncertainEffect(t *testing.T) {
	for decision, scripts := range map[string][]string{vm.Retry: {"pay", "pay", "next"}, vm.Skip: {"pay", "next"}} {
		r := newRun(t, `steps: [{run: pay}, {run: next}]`)
		r.interrupt()
		if request := r.want(nil, vm.Waiting, "").Request; request.Kind != vm.KindUncertain || !strings.Contains(request.Prompt, "pay") {
			t.Fatalf("request = %+v", request)
		}
		r.wantError(answer("", "1"), ir.EUsage)
		r.wantError(&vm.Reply{Decision: vm.Approve}, ir.EUsage)
		r.want(&vm.Reply{Decision: decision}, vm.Done, "")
		r.ran(scripts...)
	}
}

func TestIdempotentEffectIsRepeated(t *testing.T) {
	r := newRun(t, `steps: [{run: look, idempotent: true}]`)
	r.interrupt()
	r.want(nil, vm.Done, "")
	r.ran("look", "look")
}

func TestBlockedRunGoesOn(t *testing.T) {
	r := newRun(t, `steps: [{run: one}, {id: guarded, run: two, on_error: continue}]`)
	r.perform = func(_ context.Context, call *vm.Call) (any, error) {
		if call.Key == "guarded" {
			return nil, ir.Errorf(ir.ECapDenied, "no")
		}
		return vm.ShellResult{}, nil
	}
	if e := r.want(nil, vm.Blocked, ir.ECapDenied).Error; e.Step != "guarded" || e.Line == 0 {
		t.Fatalf("error = %+v", *e)
	}
	r.perform = nil
	r.want(nil, vm.Done, "")
	r.ran("one", "two", "two")
}

func TestApproval(t *testing.T) {
	r := newRun(t, `steps: [{run: push}]`)
	r.perform = func(_ context.Context, call *vm.Call) (any, error) {
		if call.Note("policy", "ask"); !call.Approved {
			return nil, &vm.Approval{Prompt: "Push?"}
		}
		return vm.ShellResult{}, nil
	}
	r.want(nil, vm.Waiting, "")
	if request := r.want(nil, vm.Waiting, "").Request; request.Prompt != "Push?" {
		t.Fatalf("request = %+v", request)
	}
	r.want(&vm.Reply{Decision: vm.Approve}, vm.Done, "")
	var kinds []string
	for event, err := range vm.Events(t.Context(), r.module.Program(), &r.journal) {
		if err != nil {
			t.Fatal(err)
		}
		kinds = append(kinds, fmt.Sprint(event.Kind, len(event.Notes)))
	}
	if want := []string{"start0", "begin0", "hold1", "again0", "end1", "finish0"}; !slices.Equal(kinds, want) {
		t.Fatalf("events = %v, want %v", kinds, want)
	}
}

func TestAskOnError(t *testing.T) {
	r := newRun(t, `steps: [{run: flaky, on_error: ask}, {run: next}]`)
	r.perform = func(_ context.Context, call *vm.Call) (any, error) {
		if call.Step.ID == "run" {
			return vm.ShellResult{Code: 1}, nil
		}
		return vm.ShellResult{}, nil
	}
	r.want(nil, vm.Waiting, "")
	r.want(&vm.Reply{Decision: vm.Retry}, vm.Waiting, "")
	r.want(&vm.Reply{Decision: vm.Skip}, vm.Done, "")
	r.ran("flaky", "flaky", "next")
}

func TestSkipIsNoAnswer(t *testing.T) {
	r := newRun(t, `steps: [{id: tag, confirm: Name the tag, returns: string}, {run: "tag ${{ tag }}"}]`)
	r.want(nil, vm.Waiting, "")
	for _, decision := range []string{vm.Retry, vm.Skip} {
		var refusal *ir.Error
		if _, err := r.try(t.Context(), &vm.Reply{Decision: decision}); !errors.As(err, &refusal) || refusal.Code != ir.EUsage {
			t.Errorf("%s: got %v, want a usage error", decision, err)
		}
	}
	r.wantError(&vm.Reply{Decision: "denied", Answer: json.RawMessage(`"v1"`)}, ir.EUsage)
	r.ran()
	r.want(&vm.Reply{Decision: vm.Approve, Answer: json.RawMessage(`"skip"`)}, vm.Done, "")
}

func TestServicesRestart(t *testing.T) {
	r := newRun(t, `steps: [{run: serve, background: true}, {id: a, ask: A}, {ask: B, with: [a]}, {run: use}]`)
	r.want(nil, vm.Waiting, "")
	r.want(answer("", `"a"`), vm.Waiting, "")
	r.want(answer("", `"b"`), vm.Done, "")
	r.ran("serve", "serve", "use")
}

func TestUnattended(t *testing.T) {
	for _, plan := range []string{`steps: [{ask: A}]`, `steps: [{confirm: A}]`, `steps: [{agent: A, guidance: true}]`} {
		result, err := testskill.Module(t, plan, nil).Run(t.Context(), vm.Config{Unattended: true})
		if err != nil || result.Outcome != vm.Failed || result.Error.Code != ir.EUnattended || result.Request != nil {
			t.Errorf("%s: %+v, %v", plan, result, err)
		}
	}
}

func TestAbort(t *testing.T) {
	r := newRun(t, `steps: [{ask: A}]`)
	r.want(nil, vm.Waiting, "")
	for range 2 {
		if err := vm.Abort(t.Context(), &r.journal, ir.Errorf(ir.ECancelled, "cancelled")); err != nil {
			t.Fatal(err)
		}
	}
	r.want(nil, vm.Failed, ir.ECancelled)
}

func TestTamperedJournal(t *testing.T) {
	r := newRun(t, `steps: [{run: one}, {run: two}]`)
	r.want(nil, vm.Done, "")
	for name, tamper := range map[string]func(j vm.MemoryJournal) vm.MemoryJournal{
		"changed": func(j vm.MemoryJournal) vm.MemoryJournal {
			j[2].Body = strings.Replace(j[2].Body, `"code":0`, `"code":1`, 1)
			return j
		},
		"dropped":   func(j vm.MemoryJournal) vm.MemoryJournal { return slices.Delete(j, 1, 3) },
		"reordered": func(j vm.MemoryJournal) vm.MemoryJournal { j[1], j[3] = j[3], j[1]; return j },
	} {
		journal := tamper(slices.Clone(r.journal))
		if _, err := r.module.Replay(t.Context(), &journal); err == nil || ir.AsError(err, "").Code != ir.EReplayDiverged {
			t.Errorf("%s: err = %v", name, err)
		}
	}
	r.module = testskill.Module(t, `steps: [{run: other}]`, nil)
	r.wantError(nil, ir.EReplayDiverged)
}

type failingJournal struct{ vm.MemoryJournal }

func (*failingJournal) Append(context.Context, []vm.Entry, bool) error {
	return errors.New("disk full")
}

func TestNoEffectWithoutItsIntent(t *testing.T) {
	_, err := testskill.Module(t, `steps: [{run: pay}]`, nil).Run(t.Context(), vm.Config{Journal: new(failingJournal), Effects: effects(func(context.Context, *vm.Call) (any, error) {
		t.Error("the effect was performed")
		return nil, nil
	})})
	if err == nil || ir.AsError(err, "").Code != ir.EStore {
		t.Fatalf("err = %v", err)
	}
}

func TestOverlappingSteps(t *testing.T) {
	const n = 8
	module := testskill.Module(t, `steps: [{each: range(8), parallel: 8, steps: [{id: f, read: "${{ item }}"}], value: f.text}]`, nil)
	// No read returns until all have started, and then they end in reverse.
	var started sync.WaitGroup
	started.Add(n)
	turn := make([]chan struct{}, n+1)
	for i := range turn {
		turn[i] = make(chan struct{})
	}
	close(turn[n])
	journal := new(vm.MemoryJournal)
	result, err := module.Run(t.Context(), vm.Config{Journal: journal, Effects: effects(func(_ context.Context, call *vm.Call) (any, error) {
		path := call.Args.(*vm.ReadArgs).Path
		started.Done()
		started.Wait()
		<-turn[path[0]-'0'+1]
		defer close(turn[path[0]-'0'])
		return vm.Part{Text: path}, nil
	})})
	const want = `["0","1","2","3","4","5","6","7"]`
	if err != nil || string(result.Output) != want {
		t.Fatalf("%+v, %v", result, err)
	}
	if result, err := module.Replay(t.Context(), journal); err != nil || string(result.Output) != want {
		t.Fatalf("replay: %+v, %v", result, err)
	}
}

func TestAnyBytesPassThrough(t *testing.T) {
	module := testskill.Module(t, `steps: [{id: f, read: a}, {write: b, text: "${{ f.text + '.' }}"}]`, nil)
	pieces := []string{"\xff", "\xc3", "é", "\\", `\udc80`, "\x00", `"`, "𐂀", "\xed\xb2\x80", "\u2028", "\n", "<"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var in, out vm.Bytes
		for range random.IntN(8) {
			in += vm.Bytes(pieces[random.IntN(len(pieces))])
		}
		_, err := module.Run(t.Context(), vm.Config{Effects: effects(func(_ context.Context, call *vm.Call) (any, error) {
			if write, ok := call.Args.(*vm.WriteArgs); ok {
				out = write.Content[0].Text
			}
			return vm.Part{Text: in}, nil
		})})
		if err != nil || out != in+"." {
			t.Fatalf("%q became %q, %v", in, out, err)
		}
	}
}

func TestCheckInput(t *testing.T) {
	module := testskill.Module(t, "inputs: {n: {type: integer}}\nentries: {a: {steps: [{id: q, ask: Q}]}, b: {steps: [{set: n}]}}", nil)
	one := map[string]json.RawMessage{"n": []byte("1")}
	for want, in := range map[string]vm.Input{
		"has several entries":       {},
		`has no entry "c"`:          {Entry: "c"},
		"input.n is missing":        {Entry: "a"},
		"must be of type integer":   {Entry: "a", Inputs: map[string]json.RawMessage{"n": []byte(`"1"`)}},
		`has no input "m"`:          {Entry: "a", Inputs: map[string]json.RawMessage{"m": []byte("1")}},
		`has no confirm step "q"`:   {Entry: "a", Inputs: one, Approve: []string{"q"}},
		`or confirm step "unknown"`: {Entry: "a", Inputs: one, Answers: map[string][]json.RawMessage{"unknown": nil}},
	} {
		if err := module.CheckInput(in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if err := module.CheckInput(vm.Input{Entry: "b", Inputs: one}); err != nil {
		t.Error(err)
	}
}

func FuzzLoad(f *testing.F) {
	wasm := testskill.Wasm(f, `steps: [{set: "1"}]`, map[string]string{"a.txt": "a"})
	f.Add(wasm)
	f.Add(wasm[:len(wasm)-1])
	f.Fuzz(func(t *testing.T, wasm []byte) {
		module, err := vm.Load(wasm, vm.Options{})
		if err != nil {
			if code := ir.AsError(err, "").Code; code != ir.EModule {
				t.Fatalf("error has code %q: %v", code, err)
			}
			return
		}
		_, _ = module.Run(t.Context(), vm.Config{Input: vm.Input{Fuel: 1e5, Memory: 1 << 22}})
	})
}
