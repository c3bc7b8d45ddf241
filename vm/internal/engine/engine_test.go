package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/svm/svm/internal/bytecode"
	"github.com/svm/svm/internal/codegen"
)

func compileSource(t testing.TB, source string) *bytecode.Code {
	t.Helper()
	library, err := codegen.NewLibrary(nil)
	if err != nil {
		t.Fatal(err)
	}
	code, err := library.Compile(source)
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func load(t testing.TB, source string, o Options, imports ...string) *Module {
	t.Helper()
	m, err := Load(t.Context(), compileSource(t, source), imports, o)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func start(t testing.TB, m *Module, input string, l Limits) *Instance {
	t.Helper()
	i, err := m.Start(t.Context(), []byte(input), l)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(i.Close)
	return i
}

func onEachEngine(t *testing.T, test func(*testing.T, Options)) {
	for _, name := range []string{Wazero, Wasmtime} {
		if Check(name) == nil {
			t.Run(name, func(t *testing.T) { test(t, Options{Engine: name}) })
		}
	}
	t.Run("native", func(t *testing.T) { test(t, Options{Native: true}) })
}

func wantTurn(t *testing.T, i *Instance, want Turn) {
	t.Helper()
	got, err := i.Run(t.Context())
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v with result %s, %v; want %+v", got, got.Result, err, want)
	}
}

func deliver(t *testing.T, i *Instance, id uint32, reply string) {
	t.Helper()
	if err := i.Deliver(id, []byte(reply)); err != nil {
		t.Fatal(err)
	}
}

// once runs a program that makes no calls.
func once(ctx context.Context, m *Module, input string, l Limits) (string, error) {
	i, err := m.Start(ctx, []byte(input), l)
	if err != nil {
		return "", err
	}
	defer i.Close()
	turn, err := i.Run(ctx)
	return string(turn.Result), err
}

func TestTurns(t *testing.T) {
	const source = `
def main(input):
    both = parallel([
        lambda: host("svm:fs.read", input),
        lambda: host("svm:sh.run", [1]),
        lambda: host("svm:fs.read", "b"),
    ], 3)
    return both + [host("svm:fs.read", None)]
`
	onEachEngine(t, func(t *testing.T, o Options) {
		i := start(t, load(t, source, o, "svm:fs.read"), `"a"`, Limits{})
		wantTurn(t, i, Turn{Calls: []Call{
			{1, "svm:fs.read", []byte(`"a"`), true},
			{2, "svm:sh.run", []byte(`[1]`), false},
			{3, "svm:fs.read", []byte(`"b"`), true},
		}})
		deliver(t, i, 3, "30")
		wantTurn(t, i, Turn{})
		for _, id := range []uint32{0, 3, 4} {
			if err := i.Deliver(id, []byte("0")); err == nil {
				t.Errorf("call %d took a reply", id)
			}
		}
		deliver(t, i, 2, "20")
		deliver(t, i, 1, "10")
		wantTurn(t, i, Turn{Calls: []Call{{4, "svm:fs.read", []byte("null"), true}}})
		large := `"` + strings.Repeat("x", 1<<20) + `"`
		deliver(t, i, 4, large)
		wantTurn(t, i, Turn{Done: true, Result: []byte("[10,20,30," + large + "]")})

		if _, err := i.Run(t.Context()); !errors.Is(err, errDone) {
			t.Errorf("after the end: %v", err)
		}
		i.Close()
		if err := i.Deliver(1, nil); !errors.Is(err, errClosed) {
			t.Errorf("after Close: %v", err)
		}
	})
}

func TestFaults(t *testing.T) {
	for _, c := range []struct{ kind, body, message string }{
		{FaultFuel, "while True: pass", "about 1000000 instructions"},
		{FaultMemory, "while True: x += x", "its 4 MiB"},
		{FaultDepth, "return inner(x)", "too deeply"},
		{FaultThrown, `throw({"why": x})`, `{"why":"ab"}`},
	} {
		t.Run(c.kind, func(t *testing.T) {
			onEachEngine(t, func(t *testing.T, o Options) {
				m := load(t, "def inner(x):\n    "+c.body+"\ndef main(input):\n    return inner(input)\n", o)
				i := start(t, m, `"ab"`, Limits{Fuel: 1e6, Memory: 4 << 20})
				_, err := i.Run(t.Context())
				var f *Fault
				if !errors.As(err, &f) || f.Kind != c.kind || !strings.Contains(f.Error(), c.message) {
					t.Fatalf("got %#v", err)
				}
				if f.Stack[0] != "inner" || !slices.Contains(f.Stack, "main") {
					t.Errorf("stack %.20q", f.Stack)
				}
				if _, again := i.Run(t.Context()); !errors.Is(again, err) {
					t.Errorf("the next Run gave %v", again)
				}
			})
		})
	}
}

func TestInputPastTheMemoryLimit(t *testing.T) {
	onEachEngine(t, func(t *testing.T, o Options) {
		m := load(t, "def main(input): return 1", o)
		for _, memory := range []uint32{10, 1 << 20} {
			_, err := once(t.Context(), m, strings.Repeat(" ", 2<<20)+"1", Limits{Memory: memory})
			if f := new(*Fault); !errors.As(err, f) || (*f).Kind != FaultMemory {
				t.Errorf("with %d bytes: got %v", memory, err)
			}
		}
	})
}

// The guest recurses over data, on the engine's stack.
func TestDeepData(t *testing.T) {
	onEachEngine(t, func(t *testing.T, o Options) {
		deep := strings.Repeat("[", 500) + strings.Repeat("]", 500)
		if got, err := once(t.Context(), load(t, "def main(input): return input", o), deep, Limits{}); got != deep {
			t.Errorf("got %.20s, %v", got, err)
		}
	})
}

// expiring is a context that ends after it has been asked a number of times.
type expiring struct {
	context.Context
	left int
}

func (c *expiring) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancelledRunLosesNothing(t *testing.T) {
	const source = `
def count():
    n = 0
    while n < 2000000:
        n += 1
    return n
def main(input):
    return parallel([lambda: host("svm:fs.read", 1), count], 2)
`
	onEachEngine(t, func(t *testing.T, o Options) {
		i := start(t, load(t, source, o, "svm:fs.read"), "null", Limits{})
		if _, err := i.Run(&expiring{t.Context(), 2}); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
		wantTurn(t, i, Turn{Calls: []Call{{1, "svm:fs.read", []byte("1"), true}}})
		deliver(t, i, 1, "true")
		wantTurn(t, i, Turn{Done: true, Result: []byte("[true,2000000]")})
	})
}

// More guests wait than there are workers, with heaps below and above the size
// at which a guest keeps its worker.
func TestManyWaitingInstances(t *testing.T) {
	m := load(t, `
def main(size):
    text = str(size % 10) * size
    words = {"a constant": host("svm:fs.read", size)}
    words["another"] = host("svm:fs.read", len(text))
    return [text.count(str(size % 10)), words["a constant"], words["another"]]
`, Options{}, "svm:fs.read")
	waiting := map[string]*Instance{}
	for n := range 60 {
		size := fmt.Sprint(n * n * 801)
		waiting[size] = start(t, m, size, Limits{})
	}
	for id := uint32(1); id <= 2; id++ {
		for size, i := range waiting {
			wantTurn(t, i, Turn{Calls: []Call{{id, "svm:fs.read", []byte(size), true}}})
		}
		for size, i := range waiting {
			deliver(t, i, id, fmt.Sprintf(`"%d:%s"`, id, size))
		}
	}
	for size, i := range waiting {
		wantTurn(t, i, Turn{Done: true, Result: fmt.Appendf(nil, `[%s,"1:%[1]s","2:%[1]s"]`, size)})
	}
}

func TestGuestsMoveBetweenWorkers(t *testing.T) {
	m := load(t, `
def main(total):
    for _ in range(20):
        total += host("svm:fs.read", total)
    return total
`, Options{}, "svm:fs.read")
	var group sync.WaitGroup
	for n := range 4 * m.backend.(*interpreter).pool.size {
		i := start(t, m, fmt.Sprint(n), Limits{})
		group.Go(func() {
			turn, err := i.Run(t.Context())
			for err == nil && !turn.Done {
				runtime.Gosched()
				if err = i.Deliver(turn.Calls[0].ID, turn.Calls[0].Payload); err == nil {
					turn, err = i.Run(t.Context())
				}
			}
			if want := fmt.Sprint(n << 20); string(turn.Result) != want {
				t.Errorf("got %s, %v; want %s", turn.Result, err, want)
			}
		})
	}
	group.Wait()
}

func TestWorkerKeepsNothingOfItsLastGuest(t *testing.T) {
	m := load(t, "def main(input): return len(input)", Options{})
	const secret = "a secret of the first guest"
	if _, err := once(t.Context(), m, `"`+strings.Repeat(secret, 1000)+`"`, Limits{}); err != nil {
		t.Fatal(err)
	}
	reused := false
	for range m.backend.(*interpreter).pool.size { // hold them all at once, so that one gets that worker
		guest := start(t, m, `""`, Limits{}).guest
		reused = reused || guest.(*wasmMachine).worker.exports[exportRun] != nil
		if bytes.Contains(guest.memory(), []byte(secret)) {
			t.Fatal("the secret is still in memory")
		}
	}
	if !reused {
		t.Error("no worker was reused")
	}
}

// Instances share machine code and reuse buffers, and must share nothing else.
func TestInstancesAreIndependent(t *testing.T) {
	const source = `
seen = []
def main(input):
    seen.append(input)
    return [len(%q * input), seen]
`
	small, large := "x", strings.Repeat("y", 200<<10)
	var group sync.WaitGroup
	for _, text := range []string{small, large, small, large} {
		m := load(t, fmt.Sprintf(source, text), Options{})
		group.Go(func() {
			for n := range 50 {
				got, err := once(t.Context(), m, fmt.Sprint(n%7), Limits{})
				if want := fmt.Sprintf("[%d,[%d]]", len(text)*(n%7), n%7); got != want {
					t.Errorf("got %s, %v; want %s", got, err, want)
				}
			}
		})
	}
	group.Wait()
}
