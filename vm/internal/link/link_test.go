package link

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/svm/svm/internal/bytecode"
	"github.com/svm/svm/internal/codegen"
	"github.com/svm/svm/internal/testenv"
	"github.com/svm/svm/vm/internal/gowasm"
)

const program = `
def spin():
    while True:
        pass

def main(input):
    if input == "spin":
        spin()
    if input == "deep":
        return len(json.encode(json.decode("[" * 900 + "]" * 900)))
    return parallel([
        lambda: host("svm:sh.run", input),
        lambda: host("svm:fs.write", 1.5),
        lambda: host("svm:fs.read", len("é" * 100000)),
    ], 3)
`

func compile(t testing.TB, source string) *bytecode.Code {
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

func save(t *testing.T, module []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "skill.wasm")
	if err := os.WriteFile(path, module, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestInterpreterIsFresh(t *testing.T) {
	fresh, err := gowasm.Translate("../guest")
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(fresh, interpreterFile) {
		t.Fatal("interpreter.wasm is stale; run: go generate ./vm/...")
	}
}

func TestLinkIsReproducible(t *testing.T) {
	original := bytes.Clone(interpreterFile)
	first := Link(compile(t, program), []string{"svm:sh.run", "svm:fs.read"}, nil)
	second := Link(compile(t, program), []string{"svm:fs.read", "svm:sh.run", "svm:fs.read"}, nil)
	if !bytes.Equal(first, second) {
		t.Error("the modules differ")
	}
	if !bytes.Equal(original, interpreterFile) {
		t.Error("linking changed the interpreter")
	}
}

func TestWazeroSeesTheImportsAndExports(t *testing.T) {
	runtime := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	defer runtime.Close(t.Context())
	// The constant does not fit the first page.
	code := compile(t, `def main(input): return host("svm:fs.read", "`+strings.Repeat("x", 200<<10)+`")`)
	instance, err := runtime.Instantiate(t.Context(), Link(code, nil, nil))
	if err != nil {
		t.Fatal(err)
	}
	want := code.Encode()
	if got, _ := instance.Memory().Read(interpreter().codeAddress, uint32(len(want))); !bytes.Equal(got, want) {
		t.Error("the program is not in memory")
	}
	if instance.ExportedFunction("run") == nil || instance.ExportedGlobal("global0") != nil {
		t.Error("the module must export its functions and not its globals")
	}
	if _, err := runtime.Instantiate(t.Context(), Link(code, code.Imports, nil)); err == nil || !strings.Contains(err.Error(), "svm:fs") {
		t.Errorf("instantiating without the import: %v", err)
	}
}

func TestWabtAcceptsModules(t *testing.T) {
	testenv.Need(t, "wasm-validate", "wasm-objdump")
	code := compile(t, program)
	for _, imports := range [][]string{nil, {"svm:fs.read"}, {"svm:fs.read", "svm:fs.write", "svm:sh.run"}} {
		path := save(t, Link(code, imports, []Section{{"notes", []byte("text")}}))
		if out, err := exec.Command("wasm-validate", path).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		out, err := exec.Command("wasm-objdump", "-x", path).Output()
		if err != nil {
			t.Fatal(err)
		}
		var shown []string
		for _, m := range regexp.MustCompile(`(?m)^ - \w+\[\d+\].* <- (\S+)`).FindAllSubmatch(out, -1) {
			shown = append(shown, string(m[1]))
		}
		if !slices.Equal(shown, imports) {
			t.Errorf("wasm-objdump shows %q, want %q", shown, imports)
		}
	}
}

func TestNodeRunsModules(t *testing.T) {
	testenv.Need(t, "node")
	path := save(t, Link(compile(t, program), []string{"svm:sh.run", "svm:fs.read"}, nil))
	for _, c := range []struct{ input, withheld, want string }{
		{`{"a":"é"}`, "", `{"result":[["svm:sh.run",{"a":"é"}],["unlinked svm:fs.write",1.5],["svm:fs.read",200000]]}`},
		{`"deep"`, "", `{"result":1800}`},
		{`"spin"`, "", `{"fault":1,"in":"spin"}`},
		{`0`, "svm:sh.run", "LinkError"},
	} {
		out, err := exec.Command("node", "testdata/host.mjs", path, c.input, c.withheld).CombinedOutput()
		if !strings.Contains(string(out), c.want) || (err != nil) != (c.withheld != "") {
			t.Errorf("input %s: got %s, %v; want %s", c.input, out, err, c.want)
		}
	}
}

func BenchmarkLink(b *testing.B) {
	code := compile(b, program)
	for b.Loop() {
		Link(code, code.Imports, nil)
	}
}
