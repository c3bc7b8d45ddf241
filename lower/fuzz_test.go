package lower_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
)

func addFiles(f *testing.F, pattern string, split func(string) []string) {
	names, _ := filepath.Glob(pattern)
	if len(names) == 0 {
		f.Fatalf("nothing matches %s", pattern)
	}
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			f.Fatal(err)
		}
		for _, seed := range split(string(data)) {
			f.Add(seed)
		}
	}
}

func whole(text string) []string { return []string{text} }

// FuzzAnySkillBuilds holds each skill that can be read to the first rule: it
// builds, and so do its blocks, and so does its plan once it is written out.
func FuzzAnySkillBuilds(f *testing.F) {
	addFiles(f, "../testdata/skills/*/SKILL.md", whole)
	addFiles(f, "../examples/*/SKILL.md", whole)
	f.Fuzz(func(t *testing.T, text string) {
		source, err := lower.FromFiles("tool", []ir.File{{Path: skill.MainFile, Data: []byte(text)}, {Path: "scripts/go.py"}})
		if err != nil {
			return
		}
		program, _, err := lower.Compile(source, lower.Options{})
		if err != nil {
			t.Fatal(err)
		}
		blocksOf(t, program)
		plan, _ := lower.Derive(source)
		if _, _, err := lower.Compile(source, lower.Options{Plan: plan}); err != nil {
			t.Fatalf("%v\n%s", err, plan)
		}
	})
}

// FuzzPlanBuilds holds that the checker finds each fault of a plan, and leaves none to the code generator.
func FuzzPlanBuilds(f *testing.F) {
	addFiles(f, "../examples/*/"+lower.PlanFile, whole)
	addFiles(f, "../testdata/plans/*.plans", func(text string) []string {
		return strings.Split(strings.ReplaceAll(text, "\n---\n", "\n---\nsvm: 1\n"), "\n---\n")
	})
	source, err := lower.FromFiles("tool", []ir.File{{Path: skill.MainFile, Data: []byte("# Usage\n\nRun `git log -1`.\n")}})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, plan string) {
		_, diagnostics, err := lower.Compile(source, lower.Options{Plan: []byte(plan)})
		for _, d := range diagnostics {
			if d.Severity == ir.SeverityError {
				return
			}
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}
