package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/svm/svm/internal/testskill"
	"github.com/svm/svm/vm"
)

// memoryFiles answers every read with the same text, and drops writes.
type memoryFiles struct{}

func (memoryFiles) Offers(string) bool { return true }

func (memoryFiles) Perform(_ context.Context, call *vm.Call) (any, error) {
	if _, ok := call.Args.(*vm.ReadArgs); ok {
		return vm.Part{Text: "one\ntwo\nthree\n"}, nil
	}
	return nil, nil
}

func runDone(b *testing.B, module *vm.Module, c vm.Config) *vm.Result {
	result, err := module.Run(b.Context(), c)
	if err != nil || result.Outcome != vm.Done {
		b.Fatal(result, err)
	}
	return result
}

// BenchmarkSmallSkill instantiates and runs a loaded module, with a journal in memory.
func BenchmarkSmallSkill(b *testing.B) {
	for _, c := range []struct{ name, plan string }{
		{"pure", `steps: [{id: words, set: name.split("-")}, {check: len(words) > 1}, {set: '" ".join(words).title()'}]`},
		{"read-write", `steps: [{id: f, read: "${{ name }}"}, {id: n, set: len(f.text.splitlines())}, {write: out, text: "${{ n }}"}]`},
	} {
		b.Run(c.name, func(b *testing.B) {
			module := testskill.Module(b, "inputs: {name: {type: string}}\n"+c.plan, nil)
			config := vm.Config{Effects: memoryFiles{}, Input: vm.Input{Inputs: map[string]json.RawMessage{"name": []byte(`"a-b"`)}}}
			runDone(b, module, config)
			b.ReportAllocs()
			for b.Loop() {
				config.Journal = new(vm.MemoryJournal)
				runDone(b, module, config)
			}
		})
	}
}

// BenchmarkLongRun shows how a run grows with its number of steps.
func BenchmarkLongRun(b *testing.B) {
	for _, steps := range []int{1000, 10000} {
		plan := "steps:\n" + strings.Repeat("  - {write: out, text: x}\n", steps)
		b.Run(fmt.Sprint("build/", steps), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				testskill.Program(b, plan, nil)
			}
		})
		b.Run(fmt.Sprint("run/", steps), func(b *testing.B) {
			module := testskill.Module(b, plan, nil)
			b.ReportAllocs()
			for b.Loop() {
				runDone(b, module, vm.Config{Effects: memoryFiles{}, Journal: new(vm.MemoryJournal)})
			}
		})
	}
}
