package conformance

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/svm/svm/internal/bytecode"
	"github.com/svm/svm/vm"
	"github.com/svm/svm/vm/internal/engine"
	"github.com/svm/svm/vm/internal/link"
)

var built = sync.OnceValues(func() (*Suite, error) { return Build(context.Background(), "../../../testdata") })

func must[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

// written returns the suite as another host would read it.
func written(t *testing.T) *Suite {
	dir := t.TempDir()
	if err := must(built())(t).Write(dir); err != nil {
		t.Fatal(err)
	}
	s := &Suite{Modules: map[string][]byte{}}
	if err := json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "suite.json")))(t), s); err != nil {
		t.Fatal(err)
	}
	for _, path := range must(filepath.Glob(filepath.Join(dir, "*.wasm")))(t) {
		s.Modules[filepath.Base(path)] = must(os.ReadFile(path))(t)
	}
	return s
}

func onEachEngine(t *testing.T, test func(t *testing.T, engine string)) {
	for name := range instantiators {
		t.Run(name, func(t *testing.T) { test(t, name) })
	}
}

func codeOf(t *testing.T, wasm []byte) *bytecode.Code {
	encoded, _, err := link.Extract(wasm)
	return must(bytecode.Decode(must(encoded, err)(t)))(t)
}

// repeat runs a case with its own replies, and reports whether all went as before.
func repeat(ctx context.Context, m *engine.Module, want MachineCase) (got MachineCase, same bool, err error) {
	turns := want.Turns
	got, err = want.Record(ctx, m, func([]Call) (replies []Reply) {
		if len(turns) > 0 {
			replies, turns = turns[0].Replies, turns[1:]
		}
		return replies
	})
	return got, err == nil && reflect.DeepEqual(got, want), err
}

func TestMachine(t *testing.T) {
	s := written(t)
	onEachEngine(t, func(t *testing.T, name string) {
		modules := map[string]*engine.Module{}
		for _, want := range s.Machine {
			if wasm := s.Modules[want.Module]; modules[want.Module] == nil {
				modules[want.Module] = must(engine.Load(t.Context(), codeOf(t, wasm), importsOf(t, wasm), engine.Options{Engine: name}))(t)
			}
			if got, same, err := repeat(t.Context(), modules[want.Module], want); !same {
				t.Errorf("%s: %v\n got %+v\nwant %+v", want.Name, err, got, want)
			}
		}
	})
}

// outline leaves out of a journal what depends on the clock.
func outline(journal []vm.Entry) (lines []string) {
	for _, e := range journal {
		if e.Kind == vm.EntryEnd {
			e.Body = ""
		}
		lines = append(lines, fmt.Sprintln(e.Kind, e.Call, e.Body))
	}
	return lines
}

func TestRuns(t *testing.T) {
	s := written(t)
	onEachEngine(t, func(t *testing.T, name string) {
		modules := map[string]*vm.Module{}
		for _, want := range s.Runs {
			t.Run(want.Name, func(t *testing.T) {
				if modules[want.Module] == nil {
					modules[want.Module] = must(vm.Load(s.Modules[want.Module], vm.Options{Engine: name}))(t)
				}
				module, wanted := modules[want.Module], string(must(json.Marshal(want.Result))(t))
				got := must(want.Record(t.Context(), module))(t)
				if result := string(must(json.Marshal(got.Result))(t)); result != wanted {
					t.Errorf("got %s, want %s", result, wanted)
				}
				if !slices.Equal(outline(got.Journal), outline(want.Journal)) {
					t.Errorf("the journal is\n%s\nwant\n%s", outline(got.Journal), outline(want.Journal))
				}
				if journal := vm.MemoryJournal(want.Journal); len(journal) > 0 {
					if replayed := must(module.Replay(t.Context(), &journal))(t); string(must(json.Marshal(replayed))(t)) != wanted {
						t.Errorf("a replay gives %+v, want %s", replayed, wanted)
					}
				}
			})
		}
	})
}
