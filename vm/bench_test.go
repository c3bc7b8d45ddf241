package vm_test

import (
	"context"
	"encoding/json"
	"runtime"
	"testing"

	"github.com/svm/svm/internal/testskill"
	"github.com/svm/svm/vm"
)

// oneFile answers every read with the same text, and drops writes.
type oneFile struct{}

func (oneFile) Offers(string) bool { return true }

func (oneFile) Perform(_ context.Context, call *vm.Call) (any, error) {
	if _, ok := call.Args.(*vm.ReadArgs); ok {
		return vm.Part{Text: "one\ntwo\nthree\n"}, nil
	}
	return nil, nil
}

const countLines = `inputs: {name: {type: string}}
steps:
  - {id: f, read: "${{ name }}"}
  - {id: n, set: len(f.text.splitlines())}
  - {write: out, text: "${{ n }}"}
`

func sit(b *testing.B, m *vm.Module, j vm.Journal, reply *vm.Reply, want string) {
	input := vm.Input{Inputs: map[string]json.RawMessage{"name": []byte(`"notes.txt"`)}}
	result, err := m.Run(b.Context(), vm.Config{Input: input, Effects: oneFile{}, Journal: j, Reply: reply})
	if err != nil || result.Outcome != want {
		b.Error(result, err)
	}
}

// BenchmarkSmallRuns runs a skill with an input, a read, a write and a journal
// on every core. Use -cpu to choose how many that is.
func BenchmarkSmallRuns(b *testing.B) {
	for _, engine := range []string{vm.Wazero, vm.Wasmtime} {
		b.Run(engine, func(b *testing.B) {
			module, err := vm.New(testskill.Program(b, countLines, nil), vm.Options{Engine: engine})
			if err != nil {
				b.Skip(err)
			}
			sit(b, module, nil, nil, vm.Done)
			b.ReportAllocs()
			b.ResetTimer()
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					sit(b, module, new(vm.MemoryJournal), nil, vm.Done)
				}
			})
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds()/float64(runtime.GOMAXPROCS(0)), "runs/s/core")
		})
	}
}

// askLater blocks each slot until all the runs have reached theirs.
type askLater struct {
	reached chan<- struct{}
	release <-chan struct{}
}

func (m askLater) Fill(context.Context, *vm.Slot) (*vm.Answer, error) {
	m.reached <- struct{}{}
	<-m.release
	return &vm.Answer{Value: []byte(`"three"`)}, nil
}

// BenchmarkWaitingRuns measures the memory of 10,000 runs that have read and
// written a file and wait for an answer, and then finishes them. A run waits
// either for its caller, as a journal, or for a slow model, inside Run.
func BenchmarkWaitingRuns(b *testing.B) {
	const runs = 10_000
	module := testskill.Module(b, countLines+`  - ask: "Spell out ${{ n }}."`, nil)
	sit(b, module, nil, nil, vm.Waiting)
	inUse := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapInuse+stats.StackInuse) / 1e6
	}
	b.Run("caller", func(b *testing.B) {
		for b.Loop() {
			before, journals := inUse(), make([]vm.MemoryJournal, runs)
			for i := range journals {
				sit(b, module, &journals[i], nil, vm.Waiting)
			}
			b.ReportMetric(inUse()-before, "MB")
			for i := range journals {
				sit(b, module, &journals[i], &vm.Reply{Answer: []byte(`"three"`)}, vm.Done)
			}
		}
	})
	b.Run("model", func(b *testing.B) {
		input := vm.Input{Inputs: map[string]json.RawMessage{"name": []byte(`"notes.txt"`)}}
		for b.Loop() {
			before, progress, release := inUse(), make(chan struct{}), make(chan struct{})
			for range runs {
				go func() {
					config := vm.Config{Input: input, Effects: oneFile{}, Model: askLater{progress, release}, Journal: new(vm.MemoryJournal)}
					if result, err := module.Run(b.Context(), config); err != nil || result.Outcome != vm.Done {
						b.Error(result, err)
					}
					progress <- struct{}{}
				}()
				<-progress
			}
			b.ReportMetric(inUse()-before, "MB")
			close(release)
			for range runs {
				<-progress
			}
		}
	})
}
