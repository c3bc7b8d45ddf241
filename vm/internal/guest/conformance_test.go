package guest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/svm/svm/internal/bytecode"
	"github.com/svm/svm/vm/internal/guest"
)

type conformanceCase struct {
	where   string
	lines   []string
	want    string
	differs bool // from starlark-go
	heavy   bool // too much so to run stressed
}

func conformanceCases(t testing.TB) []conformanceCase {
	files, _ := filepath.Glob("../../../testdata/machine/*.txt")
	if len(files) == 0 {
		t.Fatal("no conformance cases")
	}
	var cases []conformanceCase
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for i, line := range strings.Split(string(data), "\n") {
			if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
				continue
			}
			source, want, same := strings.Cut(line, " => ")
			if !same {
				source, want, _ = strings.Cut(line, " ~> ")
			}
			name := filepath.Base(file)
			cases = append(cases, conformanceCase{fmt.Sprintf("%s:%d", name, i+1), strings.Split(source, "¶"), want, !same, name == "limits.txt"})
		}
	}
	return cases
}

func TestConformance(t *testing.T) {
	for _, c := range conformanceCases(t) {
		t.Run(c.where, func(t *testing.T) {
			got := runCase(t, c.lines, !c.heavy)
			class, text, _ := strings.Cut(c.want, ": ")
			fails := class == "error" || class == "refused"
			if got != c.want && (!fails || !strings.HasPrefix(got, class) || !strings.Contains(strings.ReplaceAll(got, `\"`, `"`), text)) {
				t.Errorf("\n got %s\nwant %s", got, c.want)
			}
			if c.differs {
				return
			}
			if theirs, err := oracle(c.lines); fails != (err != nil) || !fails && theirs != c.want {
				t.Errorf("starlark-go gives %s (error: %v)\nwant %s", theirs, err, c.want)
			}
		})
	}
}

// A case is the body of a function, so none has globals.
const globalsProgram = `
TABLE = {"a": 1}
TABLE["b"], OTHER = 2, 3
def scale(x, by=OTHER): return x * by
def main(input): return [TABLE, scale(2), [OTHER for _ in range(1)]]
`

func TestGlobals(t *testing.T) {
	for source, want := range map[string]string{
		globalsProgram: `[{"a":1,"b":2},6,[3]]`,
		"A = catch(lambda: B)\nB = []\ndef main(input): return A[1].message": `"B is used before it has a value"`,
		"F = [lambda: i for i in range(2)]\ndef main(input): return F[0]()":  `1`,
	} {
		code := mustCompile(t, source)
		if got := run(t, load(t, code, false), "null", caseLimits); got != want || runStressed(t, code, caseLimits) != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

// casePrograms compiles every light case that compiles.
func casePrograms(t testing.TB) []*bytecode.Code {
	programs := []*bytecode.Code{mustCompile(t, globalsProgram)}
	for _, c := range conformanceCases(t) {
		if code, err := compile(caseFunction(c.lines) + caseMain); err == nil && !c.heavy {
			programs = append(programs, code)
		}
	}
	return programs
}

func TestCasesUseEveryOperationAndBuiltin(t *testing.T) {
	used := map[string]bool{}
	for _, code := range casePrograms(t) {
		for _, f := range code.Funcs {
			for _, in := range f.Instrs {
				used["operation "+in.Op.String()] = true
				if in.Op == bytecode.OpBuiltin {
					used[bytecode.Builtins()[in.C&255].Name] = true
				}
			}
		}
	}
	for op := range bytecode.NumOps {
		if !used["operation "+op.String()] {
			t.Errorf("no case uses the operation %s", op)
		}
	}
	var names strings.Builder
	for _, b := range bytecode.Builtins() {
		names.WriteString(b.Name + " ")
		if !used[b.Name] {
			t.Errorf("no case uses the built-in %s", b.Name)
		}
	}
	if names.String() != guest.BuiltinNames {
		t.Errorf("the guest's built-ins should be %s", &names)
	}
}

func TestWideFunctionRuns(t *testing.T) {
	const n = 10_000
	var source strings.Builder
	source.WriteString("def main(v0):\n")
	for i := range n {
		fmt.Fprintf(&source, "  def step%d(): return v%[1]d + 1\n  v%d = step%[1]d()\n", i, i+1)
	}
	fmt.Fprintf(&source, "  return sum([v%d, %s])\n", n, strings.Repeat("1, ", n))
	if got := run(t, load(t, mustCompile(t, source.String()), false), "5", caseLimits); got != "20005" {
		t.Errorf("got %s", got)
	}
}
