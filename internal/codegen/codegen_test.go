package codegen_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/svm/svm/internal/bytecode"
	"github.com/svm/svm/internal/codegen"
	"github.com/svm/svm/ir"
)

// What compiled programs compute is tested with the guest, on testdata/machine.

func newLibrary(t testing.TB) *codegen.Library {
	t.Helper()
	l, err := codegen.NewLibrary(map[string]string{
		"files.star": `"""Files."""
def read(path): return host("svm:fs.read", path)
def write(path): return host("svm:fs.write", path)`,
		"tools.star": `
LIMIT = 3
TOOLS = {"write": write}
def sh(script): return host("svm:sh.run", [script, read("x"), LIMIT])`,
	})
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestCompileKeepsOnlyWhatMainReaches(t *testing.T) {
	l := newLibrary(t)
	for source, want := range map[string]string{
		"def main(input): return LIMIT":                            "[] [<start> main] 0",
		"def unused(): write(1)\ndef main(input): return read(1)":  "[svm:fs.read] [<start> main read] 0",
		"def main(input): return TOOLS":                            "[svm:fs.write] [<start> main <globals> write] 1",
		"def read(p): pass\ndef main(input): return [read, sh(1)]": "[svm:fs.read svm:sh.run] [<start> main read sh read] 0",
	} {
		code, err := l.Compile(source)
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, f := range code.Funcs {
			names = append(names, f.Name)
		}
		if got := fmt.Sprint(slices.Sorted(slices.Values(code.Imports)), names, code.Globals); got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestCompileIsDeterministicAndConcurrent(t *testing.T) {
	shared := newLibrary(t)
	encoded := make([][]byte, 8)
	var group sync.WaitGroup
	for i := range encoded {
		l := shared
		if i == 0 {
			l = newLibrary(t)
		}
		group.Go(func() {
			code, err := l.Compile(`def main(input): return [TOOLS, sh(1), sorted(input, key=len)]`)
			if err != nil {
				t.Error(err)
				return
			}
			encoded[i] = code.Encode()
		})
	}
	group.Wait()
	if len(slices.CompactFunc(encoded, bytes.Equal)) != 1 {
		t.Error("the same source gave different bytes")
	}
}

func TestLines(t *testing.T) {
	code, err := newLibrary(t).Compile("def main(input):\n  x = input.a\n\n  return x\n")
	if err != nil {
		t.Fatal(err)
	}
	if got := code.Funcs[1].Lines; !slices.Equal(got, []bytecode.CodeLine{{PC: 0, Line: 2}, {PC: 1, Line: 4}}) {
		t.Errorf("got %v", got)
	}
}

func TestErrors(t *testing.T) {
	l := newLibrary(t)
	for source, want := range map[string]string{
		"def main(input): return 1 +":         "program:1:28: got end of file, want primary expression",
		"def main(input):\n  return nope":     "program:2:10: undefined: nope",
		"def main(input): return input.fly()": "program:1:31: no value has a method named fly",
		"def main(input): return _sort([])":   "undefined: _sort",
		"def main(input): return host":        "host can only be called",
		`def main(input): host("svm:fs", 1)`:  "not of the form svm:fs.read",
		`load("a", "b")`:                      "load is not supported",
		"x = 1":                               "does not define main",
		manyDefs(bytecode.MaxRegisters/2 + 1): "main needs more than 65535 variables",
	} {
		_, err := l.Compile(source)
		if e := new(ir.Error); !errors.As(err, &e) || !strings.Contains(e.Error(), want) {
			t.Errorf("%.60s\n got %v\nwant %s", source, err, want)
		}
	}
}

// manyDefs is the shape of a long plan: each step is a def that reads the last one's value.
func manyDefs(n int) string {
	var source strings.Builder
	source.WriteString("def main(v0):\n")
	for i := range n {
		fmt.Fprintf(&source, "  def step%d(): return v%[1]d + 1\n  v%d = step%[1]d()\n", i, i+1)
	}
	fmt.Fprintf(&source, "  return v%d\n", n)
	return source.String()
}

func TestLargePrograms(t *testing.T) {
	l := newLibrary(t)
	for _, source := range []string{
		manyDefs(10_000),
		"def main(x): return [" + strings.Repeat("x, ", 100_000) + "]",
		"def main(x): return {" + strings.Repeat("x: x.y, ", 70_000) + "}",
	} {
		code, err := l.Compile(source)
		if err == nil {
			_, err = bytecode.Decode(code.Encode())
		}
		if err != nil {
			t.Errorf("%.40s: %v", source, err)
		}
	}
}

func BenchmarkCompile(b *testing.B) {
	l := newLibrary(b)
	for _, n := range []int{10, 1000, 10_000} {
		b.Run(fmt.Sprint(n, "-defs"), func(b *testing.B) {
			source := manyDefs(n)
			for b.Loop() {
				if _, err := l.Compile(source); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
