package vm_test

import (
	"bytes"
	"debug/buildinfo"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/svm/svm/internal/testskill"
)

const modulePath = "github.com/svm/svm"

// The example is built as a module of its own, where nothing internal is in reach.
func TestProgramOutsideTheRepository(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	read := func(path string) []byte {
		data, err := os.ReadFile(path)
		check(err)
		return data
	}
	root, err := filepath.Abs("..")
	check(err)
	source := read("../examples/embed/main.go")
	if lines := bytes.Count(source, []byte("\n")); lines >= 30 {
		t.Errorf("the program has %d lines", lines)
	}
	dir := t.TempDir()
	for name, data := range map[string][]byte{
		"main.go":    source,
		"go.mod":     bytes.Replace(read("../go.mod"), []byte(modulePath), []byte("example.com/outside"), 1),
		"go.sum":     read("../go.sum"),
		"skill.wasm": testskill.Wasm(t, "steps: [{set: task.upper()}]", nil),
	} {
		check(os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	run := func(name string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), name, args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, out)
		}
		return string(out)
	}
	program := filepath.Join(dir, "outside.exe")
	run("go", "mod", "edit", "-require="+modulePath+"@v0.0.0", "-replace="+modulePath+"="+root)
	run("go", "build", "-o", program)
	if got := run(program, "skill.wasm", "hello"); !strings.HasPrefix(got, `done "HELLO"`) {
		t.Errorf("it printed %s", got)
	}

	info, err := buildinfo.ReadFile(program)
	check(err)
	var linked []string
	for _, dep := range info.Deps {
		linked = append(linked, dep.Path)
	}
	// So no Markdown or YAML parser, SQLite, MCP or wasmtime.
	if want := []string{"github.com/klauspost/compress", modulePath, "github.com/tetratelabs/wazero", "golang.org/x/sys"}; slices.ContainsFunc(linked, func(path string) bool { return !slices.Contains(want, path) }) {
		t.Errorf("it links %s, want no more than %s", linked, want)
	}
}
