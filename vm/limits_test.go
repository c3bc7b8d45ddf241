package vm_test

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/svm/svm/internal/bytecode"
	"github.com/svm/svm/internal/testskill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
	"github.com/svm/svm/vm/internal/link"
)

func wantCode(t *testing.T, err error, code, words string) {
	t.Helper()
	if err == nil || ir.AsError(err, "").Code != code || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %s and %q", err, code, words)
	}
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func quoted(size int) string { return `"` + strings.Repeat("x", size-2) + `"` }

// withSection returns a small module in which one custom section holds data.
func withSection(t testing.TB, name string, data []byte) []byte {
	program := testskill.Program(t, `steps: [{set: "1"}]`, nil)
	wasm, err := vm.Link(program)
	must(err)
	_, custom, err := link.Extract(wasm)
	must(err)
	custom[slices.IndexFunc(custom, func(s link.Section) bool { return s.Name == name })].Data = data
	return link.Link(program.Code, nil, custom)
}

// headers returns a packed archive that announces files of a size, and has none of their contents.
func headers(count int, size int64) []byte {
	var archive bytes.Buffer
	for n := range count {
		must(tar.NewWriter(&archive).WriteHeader(&tar.Header{Name: fmt.Sprintf("%06d", n), Size: size}))
	}
	return zstd.EncodeTo(nil, archive.Bytes())
}

func TestModuleLimits(t *testing.T) {
	deep := `{"entries":[{"inputs":` + strings.Repeat(`{"a":{"properties":`, 2000) + `{"a":{"description":` + quoted(1<<20) + strings.Repeat("}}", 2001) + "}]}"
	for words, wasm := range map[string][]byte{
		"it is over the limit of 256 MiB":      make([]byte, 256<<20+1),
		"files are over the limit of 256 MiB":  withSection(t, "svm.files", headers(1, 1<<32)),
		"or 50000 files":                       withSection(t, "svm.files", headers(50_001, 0)),
		"manifest is over the limit of 32 MiB": withSection(t, "svm.manifest", make([]byte, 32<<20+1)),
		"over 1000000 values":                  withSection(t, "svm.manifest", []byte(`{"steps":[`+strings.Repeat("0,", 1e6)+`0]}`)),
		"too deeply":                           withSection(t, "svm.manifest", []byte(deep)),
	} {
		_, err := vm.Load(wasm, vm.Options{})
		wantCode(t, err, ir.ELimit, words)
	}

	// Nor is such a module written.
	program := testskill.Program(t, `steps: [{set: "1"}]`, nil)
	program.Files = append(program.Files, ir.File{Path: "zeros", Data: make([]byte, 256<<20)})
	_, err := vm.Link(program)
	wantCode(t, err, ir.ELimit, "files are over")
}

func TestInputLimits(t *testing.T) {
	module := testskill.Module(t, "inputs: {a: {type: array, default: []}}\nsteps: [{id: q, ask: Q}]", nil)
	input := func(value string) vm.Input { return vm.Input{Inputs: map[string]json.RawMessage{"a": []byte(value)}} }
	for _, c := range []struct {
		in          vm.Input
		code, words string
	}{
		{vm.Input{Task: string(make([]byte, 64<<20+1))}, ir.ELimit, "over the limit of 64 MiB"},
		{input(nested(501)), ir.EInput, "input a is nested more than 500"},
		{input("[1e999]"), ir.EInput, "input a has a number that is too large"},
		{input("[1,"), ir.EInput, "input a is not JSON"},
		{vm.Input{Answers: map[string][]json.RawMessage{"q": {[]byte(nested(9999))}}}, ir.EInput, "the answer to q is nested"},
	} {
		_, err := module.Run(t.Context(), vm.Config{Input: c.in})
		wantCode(t, err, c.code, c.words)
		wantCode(t, module.CheckInput(c.in), c.code, c.words)
	}
	if err := module.CheckInput(input(nested(500))); err != nil {
		t.Error(err)
	}
}

// says is a model that gives these answers in turn.
type says []string

func (s says) Fill(_ context.Context, slot *vm.Slot) (*vm.Answer, error) {
	return &vm.Answer{Value: []byte(s[len(slot.Turns)])}, nil
}

func TestAnswerPastALimitIsAskedForAgain(t *testing.T) {
	answers := says{quoted(16<<20 + 1), nested(10_000), "[-1e400]", nested(500)}
	r := newRun(t, `steps: [{ask: A, returns: {type: array}}]`)
	r.want(nil, vm.Waiting, "")
	for _, value := range answers[:3] {
		r.want(answer("", value), vm.Waiting, ir.ESlotInvalid)
	}
	r.want(answer("", answers[3]), vm.Done, "")

	result, err := r.module.Run(t.Context(), vm.Config{Model: answers})
	if err != nil || string(result.Output) != answers[3] || result.Usage.ModelCalls != 4 {
		t.Errorf("from a model: %+v, %v", result, err)
	}
}

func TestDeepResultOfATool(t *testing.T) {
	module, journal := testskill.Module(t, `steps: [{tool: a.b}]`, nil), new(vm.MemoryJournal)
	deep := effects(func(context.Context, *vm.Call) (any, error) { return json.RawMessage(nested(10_000)), nil })
	for range 2 { // the second time, from the journal
		result, err := module.Run(t.Context(), vm.Config{Journal: journal, Effects: deep})
		if err != nil {
			t.Fatal(err)
		}
		wantCode(t, result.Error, ir.ELimit, "nested more than 500")
	}
}

func TestTooManyMatches(t *testing.T) {
	result, err := testskill.Module(t, `steps: [{set: 're.findall("()" * 99, "x" * 10000)'}]`, nil).Run(t.Context(), vm.Config{})
	if err != nil || result.Error == nil {
		t.Fatal(result.Outcome, err)
	}
	wantCode(t, result.Error, ir.ELimit, "more than 10000 matches")
}

// Bytecode that svm did not write may send anything. What is performed must be what the journal shows.
func TestCallWithAStrayField(t *testing.T) {
	program := testskill.Program(t, `steps: [{run: hidden}]`, nil)
	i := slices.IndexFunc(program.Code.Consts, func(k bytecode.Const) bool { return k.Text == "key" })
	program.Code.Consts[i].Text = "Args"
	module, err := vm.New(program, vm.Options{})
	must(err)
	r := &run{t: t, module: module}
	r.wantError(nil, ir.EModule)
	r.ran()
}

// BenchmarkGrowth takes each input at its usual size and at ten times that, in several shapes.
func BenchmarkGrowth(b *testing.B) {
	load := func(plan string, files map[string]string) func(*testing.B) {
		wasm := testskill.Wasm(b, plan, files)
		return func(*testing.B) {
			_, err := vm.Load(wasm, vm.Options{})
			must(err)
		}
	}
	// twice runs a plan, and then replays its journal.
	twice := func(plan string, c vm.Config) func(*testing.B) {
		module := testskill.Module(b, plan, nil)
		return func(b *testing.B) {
			c.Journal, c.Effects = new(vm.MemoryJournal), oneFile{}
			for range 2 {
				if result, err := module.Run(b.Context(), c); err != nil || result.Outcome != vm.Done {
					b.Fatal(result, err)
				}
			}
		}
	}
	list := func(n int) string { return "[" + strings.Repeat(`{"a":"b"},`, n) + "{}]" }
	const anyList = "{type: array, items: {type: object}}"
	for _, shape := range []struct {
		name string
		size int
		make func(n int) func(*testing.B)
	}{
		{"module/steps", 50, func(n int) func(*testing.B) { return load("steps:\n"+strings.Repeat("- read: a\n", n), nil) }},
		{"module/files", 200, func(n int) func(*testing.B) {
			files := map[string]string{}
			for i := range n {
				files[fmt.Sprint(i)] = list(i % 200)
			}
			return load("steps: [{read: a}]", files)
		}},
		{"journal/series", 500, func(n int) func(*testing.B) {
			return twice(fmt.Sprintf("steps: [{each: range(%d), parallel: 1, steps: [{read: a}]}]", n), vm.Config{})
		}},
		{"journal/parallel", 500, func(n int) func(*testing.B) {
			return twice(fmt.Sprintf("steps: [{each: range(%d), parallel: %[1]d, steps: [{read: a}]}]", n), vm.Config{})
		}},
		{"journal/turns", 50, func(n int) func(*testing.B) {
			turns := append(slices.Repeat(says{`{"calls":[{"tool":"read","args":{"path":"a"}}]}`}, n-1), `{"result":"r"}`)
			return twice(fmt.Sprintf("steps: [{agent: A, max: %d}]", n), vm.Config{Model: turns})
		}},
		{"input/list", 2000, func(n int) func(*testing.B) {
			return twice("inputs: {a: "+anyList+"}\nsteps: [{set: len(a)}]", vm.Config{Input: vm.Input{Inputs: map[string]json.RawMessage{"a": []byte(list(n))}}})
		}},
		{"input/text", 200_000, func(n int) func(*testing.B) {
			return twice("steps: [{set: len(task)}]", vm.Config{Input: vm.Input{Task: strings.Repeat("é\n\xff", n/4)}})
		}},
		{"input/answers", 200, func(n int) func(*testing.B) {
			answers := map[string][]json.RawMessage{"q": slices.Repeat([]json.RawMessage{[]byte(`"a"`)}, n)}
			return twice(fmt.Sprintf("steps: [{each: range(%d), parallel: 1, steps: [{id: q, ask: Q}]}]", n), vm.Config{Input: vm.Input{Answers: answers}})
		}},
		{"answer/list", 2000, func(n int) func(*testing.B) {
			return twice("steps: [{ask: A, returns: "+anyList+"}]", vm.Config{Model: says{list(n)}})
		}},
	} {
		for _, times := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%dx", shape.name, times), func(b *testing.B) {
				do := shape.make(shape.size * times)
				do(b)
				b.ReportAllocs()
				for b.Loop() {
					do(b)
				}
			})
		}
	}
}
