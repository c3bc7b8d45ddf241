package engine

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// padded returns source with a constant that makes its bytecode the given size,
// as a skill's steps and the runtime library do.
func padded(source string, kib int) string {
	return fmt.Sprintf("padding = %q\ndef main(input):\n    len(padding)\n    %s\n", strings.Repeat("x", kib<<10), source)
}

func BenchmarkStartAndRun(b *testing.B) {
	for _, kib := range []int{0, 64} {
		b.Run(fmt.Sprintf("program=%dKiB", kib), func(b *testing.B) {
			m := load(b, padded(`return {"greeting": "hello " + input["name"]}`, kib), Options{})
			b.ReportAllocs()
			for b.Loop() {
				if _, err := once(b.Context(), m, `{"name": "world"}`, Limits{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkRoundTrip(b *testing.B) {
	i := start(b, load(b, padded(`while True: host("svm:fs.read", {"path": "a"})`, 0), Options{}, "svm:fs.read"), "0", Limits{})
	b.ReportAllocs()
	for b.Loop() {
		turn, err := i.Run(b.Context())
		if err != nil {
			b.Fatal(err)
		}
		if err := i.Deliver(turn.Calls[0].ID, []byte(`{"text": "b"}`)); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkWaitingInstance(b *testing.B) {
	for _, kib := range []int{0, 64} {
		b.Run(fmt.Sprintf("program=%dKiB", kib), func(b *testing.B) {
			m := load(b, padded(`return host("svm:fs.read", input)`, kib), Options{}, "svm:fs.read")
			heap := func() float64 {
				var stats runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&stats)
				return float64(stats.HeapAlloc)
			}
			for b.Loop() {
				before := heap()
				waiting := make([]*Instance, 10_000)
				for n := range waiting {
					var err error
					if waiting[n], err = m.Start(b.Context(), []byte("0"), Limits{}); err != nil {
						b.Fatal(err)
					}
					if _, err := waiting[n].Run(b.Context()); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric((heap()-before)/float64(len(waiting)), "B/instance")
				for _, i := range waiting {
					i.Close()
				}
			}
		})
	}
}

func BenchmarkCompile(b *testing.B) {
	for _, c := range []struct{ name, dir string }{{"none", ""}, {"warm", b.TempDir()}} {
		b.Run("cache="+c.name, func(b *testing.B) {
			compile := func() {
				in, err := compileCached(b.Context(), compileWazero, Options{CacheDir: c.dir})
				if err != nil {
					b.Fatal(err)
				}
				in.(*interpreter).runtime.Close(b.Context())
			}
			compile()
			for b.Loop() {
				compile()
			}
		})
	}
}

var workloads = []struct{ name, source string }{
	{"arithmetic", `
def main(input):
    total = 0
    for i in range(100000):
        if i % 3 == 0 or i % 5 == 0:
            total += i * 2 - 1
    return total`},
	{"calls", `
def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)
def main(input):
    return fib(22)`},
	{"lists", `
def main(input):
    xs = [i * 7919 % 1000 for i in range(10000)]
    return len(sorted([x for x in xs if x > 100]))`},
	{"dicts", `
def main(input):
    counts = {}
    for i in range(20000):
        key = "k" + str(i % 500)
        counts[key] = counts.get(key, 0) + 1
    return len(counts)`},
	{"strings", `
def main(input):
    n = 0
    for i in range(5000):
        parts = (" M src/file%d.go " % i).strip().split("/")
        if parts[-1].endswith(".go"):
            n += len("-".join(parts).upper())
    return n`},
	{"records", `
def main(input):
    rows = [{"name": "row", "size": i, "ok": i % 2 == 0} for i in range(5000)]
    return len([r["name"] for r in rows if r["ok"] and r["size"] > 10])`},
}

// inStarlark returns a function that runs source's main in starlark-go.
func inStarlark(t testing.TB, source string) func() starlark.Value {
	globals, err := starlark.ExecFileOptions(&syntax.FileOptions{Recursion: true}, &starlark.Thread{}, "", source, nil)
	if err != nil {
		t.Fatal(err)
	}
	return func() starlark.Value {
		result, err := starlark.Call(&starlark.Thread{}, globals["main"], starlark.Tuple{starlark.None}, nil)
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
}

func TestWorkloadsAgreeWithStarlark(t *testing.T) {
	onEachEngine(t, func(t *testing.T, o Options) {
		for _, w := range workloads {
			got, err := once(t.Context(), load(t, w.source, o), "null", Limits{})
			if want := inStarlark(t, w.source)().String(); got != want {
				t.Errorf("%s: got %s, %v; want %s", w.name, got, err, want)
			}
		}
	})
}

func BenchmarkWorkload(b *testing.B) {
	for _, w := range workloads {
		for _, o := range []Options{{}, {Native: true}} {
			b.Run(w.name+map[bool]string{false: "/wasm", true: "/native"}[o.Native], func(b *testing.B) {
				m := load(b, w.source, o)
				for b.Loop() {
					if _, err := once(b.Context(), m, "null", Limits{}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		b.Run(w.name+"/starlark-go", func(b *testing.B) {
			run := inStarlark(b, w.source)
			for b.Loop() {
				run()
			}
		})
	}
}
