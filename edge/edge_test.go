package edge

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
	"github.com/svm/svm/vm"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestProjectIsWholeAndKeepsItsProgram(t *testing.T) {
	skill, err := lower.FromFiles("test", []ir.File{
		{Path: "SKILL.md", Data: []byte("---\nname: test\ndescription: A test.\n---\n")},
		{Path: lower.PlanFile, Data: []byte("svm: 1\nsteps: [{set: 1}]")},
	})
	must(t, err)
	program, _, err := lower.Compile(skill, lower.Options{})
	must(t, err)
	module, err := vm.Link(program)
	must(t, err)
	dir := t.TempDir()
	must(t, Project{Name: "test", Module: module}.Write(dir))

	written, err := os.ReadFile(filepath.Join(dir, ownFolder, moduleFile))
	must(t, err)
	if again, err := vm.Extract(written); err != nil || again.ID() != program.ID() {
		t.Errorf("the module holds another program (%v)", err)
	}
	engine := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	defer engine.Close(t.Context())
	instance, err := engine.Instantiate(t.Context(), written)
	must(t, err)
	if instance.ExportedGlobal("global0") == nil {
		t.Error("the module does not export its globals")
	}

	packageJSON, err := os.ReadFile(filepath.Join(dir, "package.json"))
	must(t, err)
	imports, seen := regexp.MustCompile(`(?m)^(?:import|export) .* from "(.*)";`), map[string]bool{}
	var follow func(path string)
	follow = func(path string) {
		data, err := os.ReadFile(path)
		must(t, err)
		seen[path] = true
		for _, match := range imports.FindAllSubmatch(data, -1) {
			if name := string(match[1]); !strings.HasPrefix(name, ".") {
				if !bytes.Contains(packageJSON, []byte(`"`+name+`":`)) {
					t.Errorf("%s imports %s, which is no dependency", path, name)
				}
			} else if next := filepath.Join(filepath.Dir(path), name); !seen[next] {
				follow(next)
			}
		}
	}
	if follow(filepath.Join(dir, "index.js")); !seen[filepath.Join(dir, ownFolder, "run.ts")] {
		t.Error("the project does not reach the host")
	}
}

func TestWorkerName(t *testing.T) {
	for skill, want := range map[string]string{"My Skill_2": "my-skill-2", `../a"b`: "a-b", "日本語": "skill", strings.Repeat("a", 53) + " b": strings.Repeat("a", 53)} {
		if got := WorkerName(skill); got != want {
			t.Errorf("%q: got %q", skill, got)
		}
	}
}
