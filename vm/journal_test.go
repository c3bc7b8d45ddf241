package vm_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/svm/svm/internal/testskill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// asLines writes a journal without its chain: the kind, call and body of an entry on each line.
func asLines(j vm.MemoryJournal) string {
	var text strings.Builder
	for _, e := range j {
		fmt.Fprintf(&text, "%s %d %s\n", e.Kind, e.Call, e.Body)
	}
	return text.String()
}

// forge reads such lines and gives them a chain, as anyone can.
func forge(text string) (j vm.MemoryJournal) {
	previous := ""
	for line := range strings.Lines(text) {
		e := vm.Entry{Seq: len(j)}
		_, _ = fmt.Sscan(line, &e.Kind, &e.Call)
		e.Body = strings.TrimSpace(line[max(strings.IndexByte(line, '{'), 0):])
		e.Hash = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %d %s %d %d\n%s", previous, e.Seq, e.Kind, e.Call, e.Time, e.Body)))
		j, previous = append(j, e), e.Hash
	}
	return j
}

func TestForgedJournal(t *testing.T) {
	r := newRun(t, `steps: [{run: one}, {check: "False"}]`)
	r.want(nil, vm.Failed, ir.EStepFailed)
	begun, ended := asLines(r.journal[:2]), asLines(r.journal[:3])
	r.journal = forge(asLines(r.journal))
	r.want(nil, vm.Failed, ir.EStepFailed)
	for _, text := range []string{
		begun + `hold 1 {}`,
		begun + `finish 0 {"outcome":"done","output":"made up","aborted":true}`,
		begun + `finish 0 {"outcome":"failed","aborted":true}`,
		ended + `finish 0 {"outcome":"failed"}`,
		ended + `finish 0 {"outcome":"failed","error":{"code":"E_DENIED","message":""}}`,
	} {
		r.journal = forge(text)
		r.wantError(nil, ir.EReplayDiverged)
	}
}

func TestJournalOutlivesBytesThatAreNotUTF8(t *testing.T) {
	module := testskill.Module(t, "inputs: {a: string}\nsteps: [{id: b, ask: B}, {confirm: Sure}, {set: a + b + arguments}]", nil)
	var journal vm.MemoryJournal
	var result *vm.Result
	for _, reply := range []*vm.Reply{nil, answer("", "\"caf\xe9\""), {Decision: vm.Approve}} {
		input := vm.Input{Inputs: map[string]json.RawMessage{"a": []byte("\"\xff\"")}, Arguments: []string{"\xfe"}}
		saved, err := json.Marshal(journal)
		must(err)
		must(json.Unmarshal(saved, &journal))
		if result, err = module.Run(t.Context(), vm.Config{Input: input, Journal: &journal, Reply: reply}); err != nil {
			t.Fatal(err)
		}
	}
	if want := `"\udcffcaf\udce9\udcfe"`; string(result.Output) != want {
		t.Errorf("got %s, want %s", result.Output, want)
	}
}

func TestInputIsJournalledWhole(t *testing.T) {
	in := vm.Input{
		Entry: "e", Inputs: map[string]json.RawMessage{"a": []byte(`[1,2]`), "b": []byte(`"<"`)}, Task: "\t\"é", Arguments: []string{"", "x"},
		Cwd: `C:\`, SkillDir: "/s", Answers: map[string][]json.RawMessage{"q": {[]byte(`"yes"`)}}, Approve: []string{"c"}, Fuel: 1 << 30, Memory: 1 << 24,
	}
	for field, value := range reflect.ValueOf(in).Fields() {
		if value.IsZero() {
			t.Errorf("this test does not set %s", field.Name)
		}
	}
	var journal vm.MemoryJournal
	module := testskill.Module(t, "inputs: {a: {type: array}, b: string}\nentries: {e: {steps: [{id: q, ask: Q}, {id: c, confirm: C}]}}", nil)
	if _, err := module.Run(t.Context(), vm.Config{Input: in, Journal: &journal}); err != nil {
		t.Fatal(err)
	}
	var start struct{ Input vm.Input }
	if err := json.Unmarshal([]byte(journal[0].Body), &start); err != nil || !reflect.DeepEqual(start.Input, in) {
		t.Errorf("got %s, %v", journal[0].Body, err)
	}
}

// FuzzJournal changes a journal and mends its chain. Whatever replays must go on too, and stay a journal that replays.
func FuzzJournal(f *testing.F) {
	module := testskill.Module(f, `steps: [{run: serve, background: true}, {id: a, agent: A}, {run: guarded}, {id: c, confirm: C, returns: integer}, {set: c}]`, nil)
	world := effects(func(_ context.Context, call *vm.Call) (any, error) {
		if call.Args.(*vm.ShellArgs).Script == "guarded" && !call.Approved {
			return nil, &vm.Approval{}
		}
		return vm.ShellResult{}, nil
	})
	replies := []*vm.Reply{
		nil, answer("", `{"calls":[{"tool":"sh","args":{"script":"x"}}]}`), answer("", `{"result":"r"}`),
		{Decision: vm.Approve}, {Decision: vm.Approve, Answer: []byte("1")}, {Decision: vm.Skip},
	}
	var whole vm.MemoryJournal
	for _, reply := range replies {
		if _, err := module.Run(f.Context(), vm.Config{Input: vm.Input{Fuel: 1e5, Memory: 1 << 22}, Effects: world, Journal: &whole, Reply: reply}); err != nil {
			f.Fatal(err)
		}
	}
	for n := range whole {
		f.Add(asLines(whole[:n+1]))
	}
	f.Fuzz(func(t *testing.T, text string) {
		journal := forge(text)
		for range vm.Events(t.Context(), module.Program(), &journal) { //nolint:revive // only reading them is the point
		}
		if _, err := module.Replay(t.Context(), &journal); err != nil {
			if !slices.Contains([]string{ir.EReplayDiverged, ir.EStore, ir.EModule}, ir.AsError(err, "").Code) {
				t.Fatalf("replay gave %#v", err)
			}
			return
		}
		for _, reply := range replies {
			got, err := module.Run(t.Context(), vm.Config{Effects: world, Journal: &journal, Reply: reply})
			if err != nil {
				continue
			}
			if want, err := module.Replay(t.Context(), &journal); err != nil || got.Outcome != want.Outcome || !bytes.Equal(got.Output, want.Output) {
				t.Fatalf("the run gave %+v, and its replay %+v, %v", got, want, err)
			}
		}
	})
}

// FuzzBytes takes its text as a string to send, and as JSON to read.
func FuzzBytes(f *testing.F) {
	for _, seed := range []string{"\xff\xc3é\x00\n", `"a"`, `"\udc80\ud800\udc80\\udc80"`, `"\udc8"`, `null`, `["\udc80"]`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var got vm.Bytes
		sent, err := json.Marshal(vm.Bytes(text))
		if err != nil || !utf8.Valid(sent) || json.Unmarshal(sent, &got) != nil || got != vm.Bytes(text) {
			t.Fatalf("%q came back as %q, by way of %s", text, got, sent)
		}
		var want string
		got = ""
		if (json.Unmarshal([]byte(text), &got) == nil) != (json.Unmarshal([]byte(text), &want) == nil) {
			t.Fatal("Bytes and string disagree on whether it is a string")
		}
		if !strings.ContainsRune(want, utf8.RuneError) && string(got) != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
