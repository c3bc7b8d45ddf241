package guest_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	starjson "go.starlark.net/lib/json"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/svm/svm/internal/bytecode"
	"github.com/svm/svm/internal/codegen"
	"github.com/svm/svm/vm/internal/engine"
	"github.com/svm/svm/vm/internal/guest"
)

var (
	caseLimits = engine.Limits{Fuel: 20_000_000, Memory: 32 << 20}
	library    = sync.OnceValues(func() (*codegen.Library, error) { return codegen.NewLibrary(nil) })
)

func compile(source string) (*bytecode.Code, error) {
	l, err := library()
	if err != nil {
		return nil, err
	}
	return l.Compile(source)
}

func mustCompile(t testing.TB, source string) *bytecode.Code {
	t.Helper()
	code, err := compile(source)
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return code
}

// caseFunction and caseMain make the program that testdata/machine/README.md describes.
func caseFunction(lines []string) string {
	last := len(lines) - 1
	return "def case():\n  " + strings.Join(append(lines[:last:last], "return "+lines[last]), "\n  ") + "\n"
}

const caseMain = `def main(input):
  result, thrown = catch(lambda: repr(case()))
  return result if thrown == None else "error: " + repr(thrown)
`

func echo(id uint32, payload []byte) []byte { return fmt.Appendf(nil, "[%d, %s]", id, payload) }

func load(t testing.TB, code *bytecode.Code, native bool) *engine.Module {
	t.Helper()
	module, err := engine.Load(context.Background(), code, code.Imports, engine.Options{Native: native})
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// run returns the program's result as JSON, or else "fault: KIND".
func run(t testing.TB, module *engine.Module, input string, limits engine.Limits) string {
	t.Helper()
	ctx := context.Background()
	instance, err := module.Start(ctx, []byte(input), limits)
	if err == nil {
		defer instance.Close()
	}
	for err == nil {
		var turn engine.Turn
		if turn, err = instance.Run(ctx); turn.Done {
			return string(turn.Result)
		}
		for _, call := range slices.Backward(turn.Calls) {
			err = errors.Join(err, instance.Deliver(call.ID, echo(call.ID, call.Payload)))
		}
	}
	var fault *engine.Fault
	if !errors.As(err, &fault) || fault.Kind == engine.FaultTrap {
		t.Fatalf("the guest broke: %v", err)
	}
	return "fault: " + fault.Kind
}

// runStressed is run on a native guest that collects at every chance, runs in
// tiny slices, and has its heap checked between them.
func runStressed(t testing.TB, code *bytecode.Code, limits engine.Limits) (result string) {
	t.Helper()
	var calls []engine.Call
	m := guest.NewNative(code.Encode(), func(_, id uint32, payload []byte) bool {
		calls = append(calls, engine.Call{ID: id, Payload: echo(id, payload)})
		return true
	})
	deliver := func(id uint32, reply []byte) {
		at := m.Reserve(uint32(len(reply)))
		copy(m.Memory()[at:], reply)
		if !m.Deliver(id) {
			t.Fatalf("call %d was not waiting", id)
		}
	}
	defer func() {
		if r := recover(); r == (guest.Trap{}) {
			result = "fault: " + [...]string{"", "fuel", "memory", "depth", "thrown"}[m.FaultKind()]
		} else if r != nil {
			panic(r)
		}
	}()
	m.CollectAlways()
	m.Start(limits.Fuel, limits.Memory)
	deliver(0, []byte("null"))
	for {
		status := m.Run(50)
		if status == guest.StatusDone {
			return string(m.Memory()[m.OutputPtr():][:m.OutputLen()])
		}
		if err := m.CheckHeap(); err != nil {
			t.Fatal(err)
		}
		if status == guest.StatusWaiting {
			for _, call := range slices.Backward(calls) {
				deliver(call.ID, call.Payload)
			}
			calls = nil
		}
	}
}

// runCase returns the outcome of a case, on which all the guests must agree.
func runCase(t *testing.T, lines []string, stress bool) string {
	t.Helper()
	source := caseFunction(lines)
	code, err := compile(source + caseMain)
	if err != nil {
		return "refused: " + err.Error()
	}
	result := run(t, load(t, code, true), "null", caseLimits)
	if wasm := run(t, load(t, code, false), "null", caseLimits); wasm != result {
		t.Errorf("%s\nnative %s\nwasm   %s", source, result, wasm)
	}
	if stress {
		if stressed := runStressed(t, code, caseLimits); stressed != result {
			t.Errorf("%s\nnative   %s\nstressed %s", source, result, stressed)
		}
	}
	var text string
	if json.Unmarshal([]byte(result), &text) != nil {
		return result
	}
	return text
}

func starlarkGlobals(source string) (starlark.StringDict, error) {
	options := &syntax.FileOptions{While: true, Recursion: true}
	return starlark.ExecFileOptions(options, new(starlark.Thread), "case", source, starlark.StringDict{"json": starjson.Module})
}

// oracle returns the repr that starlark-go gives for a case.
func oracle(lines []string) (string, error) {
	globals, err := starlarkGlobals(caseFunction(lines))
	if err != nil {
		return "", err
	}
	v, err := starlark.Call(new(starlark.Thread), globals["case"], nil, nil)
	if err != nil {
		return "", err
	}
	return v.String(), nil
}
