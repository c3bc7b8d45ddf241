//go:build unix

package envcheck

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/svm/svm/internal/testenv"
	"github.com/svm/svm/ir"
)

func machine(t *testing.T, path string, files map[string]string) Machine {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700)
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	m := Machine{
		Dir: dir, Home: dir, SkillDir: filepath.Join(dir, "skill"), Skill: "demo",
		Env:         []string{"PATH=" + path, "PYTHONPATH=" + filepath.Join(dir, "site")},
		HasVariable: func(name string) bool { return name == "SET" },
	}
	m.Run = func(ctx context.Context, args []string) (string, error) {
		cmd := exec.CommandContext(ctx, args[0], args[1:]...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), m.Env...)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	t.Cleanup(func() {
		if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
			t.Error("the check ran code that it should not")
		}
	})
	return m
}

func expect(t *testing.T, m Machine, needs ir.Needs, code string, parts ...string) {
	t.Helper()
	got := &ir.Error{}
	if err := Check(t.Context(), needs, m); err != nil {
		got = ir.AsError(err, ir.EInternal)
	}
	if got.Code != code {
		t.Errorf("%+v: got %+v, want %q", needs, got, code)
	}
	for _, part := range parts {
		if !strings.Contains(got.Message+"\n"+got.Hint, part) {
			t.Errorf("%+v lacks %q", got, part)
		}
	}
}

func TestCheck(t *testing.T) {
	m := machine(t, "bin:skill", map[string]string{
		"bin/tool": "#!/bin/sh\necho 'tool 64 v2.5.1'", "bin/mute": "#!/bin/sh\n", "bin/apt-get": "", "skill/own": "#!/bin/sh\n: >ran; echo 9.0",
		"node_modules/a/package.json": `{"version": "1.4.0"}`,
	})
	expect(t, m, ir.Needs{
		Commands: []string{"tool>=2.5", "tool~=2.1", "mute"}, AnyCommands: [][]string{{"absent", "tool"}},
		Node: []string{"a@^1.2"}, Paths: []string{"~/bin", "bin/t*"}, Env: []string{"SET"},
	}, "")
	expect(t, m, ir.Needs{
		Commands: []string{"rg", "tool>=3", "uv", "x;y"}, AnyCommands: [][]string{{"p", "q"}}, Node: []string{"a@2", "b"},
		Python: []string{"six"}, Paths: []string{"data"}, Env: []string{"KEY"}, OS: []string{"windows"},
	}, ir.EEnvDepMissing, "command rg", "tool>=3 (found 2.5.1)", "p or q", "a@2 (found 1.4.0)", "package b", "library six", "path data",
		"variable KEY", "system windows", "apt-get install p python3 ripgrep;", "pipx install uv", "svm env demo")
	expect(t, m, ir.Needs{Paths: []string{"data"}, Commands: []string{"mute>=1"}}, ir.EEnvPathMissing, "path data", "mute>=1")
	for _, command := range []string{"mute>=1", "tool>=new", "own>=1", "skill/own>=1"} {
		expect(t, m, ir.Needs{Commands: []string{command}}, ir.EConstraintUnresolved, command)
	}
}

func TestPythonLibraries(t *testing.T) {
	testenv.Need(t, "python3")
	const code = "open('ran', 'w')"
	m := machine(t, os.Getenv("PATH"), map[string]string{
		"site/svm_a-1.2.dist-info/METADATA": "Name: svm-a\nVersion: 1.2\n", "site/svm_b.py": code, "site/fitz/__init__.py": code,
		"svm_c.py": code, "email.py": code,
	})
	expect(t, m, ir.Needs{Python: []string{"svm-a>=1", "svm-b", "pymupdf", "svm-d; os_name == 'nt'"}}, "")
	expect(t, m, ir.Needs{Python: []string{"svm-a>=2", "svm-c"}}, ir.EEnvDepMissing, "found 1.2", "svm-c")
	expect(t, m, ir.Needs{Python: []string{"svm-b>=2"}}, ir.EConstraintUnresolved)
}

func TestAPatternListsOnlySoManyFolders(t *testing.T) {
	dir := t.TempDir()
	for i := range 40 {
		if err := os.Symlink(".", filepath.Join(dir, fmt.Sprint(i))); err != nil {
			t.Skip(err)
		}
	}
	for pattern, want := range map[string]string{"*/1": "<nil>", "*/none": "the skill needs", "*/*/*/*/*/*/*/*/none": "more than 1000"} {
		if err := Check(t.Context(), ir.Needs{Paths: []string{pattern}}, Machine{Dir: dir}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", pattern, err, want)
		}
	}
}
