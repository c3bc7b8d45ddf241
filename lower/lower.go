// Package lower compiles a skill: its folder is read, its plan is parsed or
// derived and then checked, and the plan becomes bytecode.
//
// Only [Read] touches the disk. Compiling runs nothing from the skill, calls no
// model, and gives the same program for the same files.
package lower

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/internal/codegen"
	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower/internal/derive"
	"github.com/svm/svm/stdlib"
)

// PlanFile is the name of the plan that stands beside SKILL.md.
const PlanFile = "skill.plan.yaml"

// Source is a skill that has been read.
type Source struct{ skill *skill.Skill }

// Read reads the skill at path: a folder, or its SKILL.md.
func Read(path string) (*Source, error) {
	s, err := skill.Load(path)
	if err != nil {
		return nil, err
	}
	return &Source{s}, nil
}

// FromFiles reads a skill whose files are in memory. The folder's name stands
// in for a name that its frontmatter lacks.
func FromFiles(folder string, files []ir.File) (*Source, error) {
	s, err := skill.Parse(folder, files)
	if err != nil {
		return nil, err
	}
	return &Source{s}, nil
}

// Name returns the skill's name.
func (s *Source) Name() string { return s.skill.Name }

// HasPlan reports whether a plan stands beside the skill's SKILL.md.
func (s *Source) HasPlan() bool { return s.skill.File(PlanFile) != nil }

// Digest returns a hash of all that was read.
func (s *Source) Digest() string {
	h := sha256.New()
	fmt.Fprintf(h, "%q %v\n", s.skill.Name, s.skill.Diagnostics)
	for _, f := range s.skill.Files {
		fmt.Fprintf(h, "%q %t %d\n", f.Path, f.Executable, len(f.Data))
		h.Write(f.Data)
	}
	return hex.EncodeToString(h.Sum(nil))
}

// Options say how to compile.
type Options struct {
	// Plan is used in place of the plan beside SKILL.md. Without either, one is derived.
	Plan []byte
	// PlanName is what positions in Plan call its file.
	PlanName string
	// With are the skills that call steps may name, besides those inside the folder.
	With []*Source
}

// Compile compiles a skill. If any diagnostic is an error there is no program,
// and the first such is also returned as an *[ir.Error].
func Compile(s *Source, o Options) (*ir.Program, []ir.Diagnostic, error) {
	b := &build{with: o.With, units: map[string]*unit{}}
	main := b.load(s.skill, "", o.Plan, o.PlanName)
	if err := b.firstError(); err != nil {
		return nil, b.diagnostics, err
	}
	g := generate(main)
	if err := b.firstError(); err != nil {
		return nil, b.diagnostics, err
	}
	runtime, err := library()
	if err != nil {
		return nil, b.diagnostics, err
	}
	code, err := runtime.Compile(g.source.String())
	if err != nil {
		return nil, b.diagnostics, g.locate(ir.AsError(err, ir.EPlan))
	}
	p := &ir.Program{Code: code, Manifest: describe(main, g)}
	p.Manifest.Diagnostics = b.diagnostics
	for _, u := range b.order {
		u.packInto(p)
	}
	slices.SortFunc(p.Files, func(a, b ir.File) int { return strings.Compare(a.Path, b.Path) })
	return p, b.diagnostics, nil
}

// Derive returns, as YAML, the plan that the skill's Markdown alone gives.
func Derive(s *Source) ([]byte, error) {
	plan, _ := derive.Plan(s.skill)
	return planfile.Format(plan), nil
}

var library = sync.OnceValues(func() (*codegen.Library, error) {
	names, err := fs.Glob(stdlib.Runtime(), "runtime/*.star")
	if err != nil {
		return nil, err
	}
	sources := map[string]string{}
	for _, name := range names {
		data, err := fs.ReadFile(stdlib.Runtime(), name)
		if err != nil {
			return nil, err
		}
		sources[name] = string(data)
	}
	return codegen.NewLibrary(sources)
})
