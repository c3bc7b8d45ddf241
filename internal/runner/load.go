package runner

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
	"github.com/svm/svm/vm"
)

const (
	maxModule = 256 << 20
	maxPlan   = 4 << 20
	wasmMagic = "\x00asm"
)

// Ref names a skill and what goes into its program.
type Ref struct {
	Path string   // a folder, a SKILL.md or a module
	Plan string   // a plan file, in place of the skill's own or the store's
	With []string // skills that the plan's call steps name
}

// planFile is a plan that is not among the skill's files.
type planFile struct {
	name string // in positions; it is part of the program, so it holds no folder of this machine
	path string
	data []byte
}

// BuildError is a skill that does not compile, with all that is wrong with it.
type BuildError struct {
	First       *ir.Error
	Diagnostics []ir.Diagnostic
	Sources     Sources
}

func (e *BuildError) Error() string { return e.First.Error() }
func (e *BuildError) Unwrap() error { return e.First }

// Compile reads a skill and builds its program. It runs nothing and stores nothing.
func (r *Runner) Compile(ref Ref) (*Skill, error) {
	if isModule(ref.Path) {
		skill, _, err := r.extract(ref)
		return skill, err
	}
	src, err := r.read(ref)
	if err != nil {
		return nil, err
	}
	return r.compile(src)
}

// Load is [Runner.Compile] for a skill that is to be run: the program is kept in
// the store, and is taken from there if nothing that goes into it has changed.
func (r *Runner) Load(ref Ref) (*Skill, error) {
	if isModule(ref.Path) {
		skill, wasm, err := r.extract(ref)
		if err != nil {
			return nil, err
		}
		if kept, _ := r.Store.Module(skill.ID); bytes.Equal(kept, wasm) {
			return skill, nil
		}
		return skill, r.Store.PutModule(skill.ID, wasm)
	}
	src, err := r.read(ref)
	if err != nil {
		return nil, err
	}
	key := src.key()
	id, err := r.Store.Build(key)
	if err != nil {
		return nil, err
	}
	if id != "" {
		// A copy that is gone or damaged is simply built again.
		if skill, err := r.stored(id, src.origin); err == nil {
			skill.Ref, skill.plan = ref, src.plan
			return skill, nil
		}
	}
	skill, err := r.compile(src)
	if err != nil {
		return nil, err
	}
	if err = r.keep(skill.ID, skill.Program); err == nil {
		err = r.inherit(skill)
	}
	if err == nil {
		err = r.Store.PutBuild(key, skill.ID)
	}
	return skill, err
}

// keep links a program and puts it in the store.
func (r *Runner) keep(id string, program *ir.Program) error {
	wasm, err := vm.Link(program)
	if err != nil {
		return err
	}
	return r.Store.PutModule(id, wasm)
}

// sources is all that goes into a program.
type sources struct {
	ref    Ref
	origin string
	main   *lower.Source
	with   []*lower.Source
	plan   planFile
}

func (r *Runner) read(ref Ref) (*sources, error) {
	src := &sources{ref: ref, origin: originOf(ref.Path)}
	var err error
	if src.main, err = r.readSource(ref.Path); err != nil {
		return nil, err
	}
	for _, path := range ref.With {
		callee, err := r.readSource(path)
		if err != nil {
			return nil, err
		}
		src.with = append(src.with, callee)
	}
	switch {
	case ref.Plan != "":
		src.plan = planFile{name: filepath.Base(ref.Plan), path: ref.Plan}
		if src.plan.name == lower.PlanFile && src.main.HasPlan() {
			src.plan.name = "other " + lower.PlanFile // the skill's own is packed under that name
		}
		src.plan.data, err = readFile(ref.Plan, maxPlan, ir.EPlan)
	case !src.main.HasPlan():
		src.plan = planFile{name: lower.PlanFile, path: r.Store.PlanPath(src.origin)}
		src.plan.data, err = r.savedPlan(src.origin)
	}
	return src, err
}

// readSource reads a skill's files from its folder, or from the module that packs them.
func (r *Runner) readSource(path string) (*lower.Source, error) {
	if isModule(path) {
		skill, _, err := r.extract(Ref{Path: path})
		if err != nil {
			return nil, err
		}
		return lower.FromFiles(skill.Name(), skill.Program.Files)
	}
	source, err := lower.Read(path)
	if err != nil {
		return nil, &BuildError{First: ir.AsError(err, ir.ESkill), Sources: Sources{dir: folderOf(path)}}
	}
	return source, nil
}

func (r *Runner) compile(src *sources) (*Skill, error) {
	options := lower.Options{With: src.with}
	if src.plan.data != nil {
		options.Plan, options.PlanName = src.plan.data, src.plan.name
	}
	program, diagnostics, err := lower.Compile(src.main, options)
	if err != nil {
		return nil, &BuildError{ir.AsError(err, ir.EPlan), diagnostics, Sources{dir: folderOf(src.ref.Path), plan: src.plan}}
	}
	skill := r.newSkill(program, src.origin, src.ref)
	skill.plan = src.plan
	return skill, nil
}

// key stands for the sources and the compiler that reads them.
func (s *sources) key() string {
	h := sha256.New()
	fmt.Fprintf(h, "%q %q %q %t %d\n", compiler(), s.main.Digest(), s.plan.name, s.plan.data != nil, len(s.plan.data))
	h.Write(s.plan.data)
	for _, callee := range s.with {
		fmt.Fprintln(h, callee.Digest())
	}
	return hex.EncodeToString(h.Sum(nil))
}

// compiler identifies this build of svm. A version would miss builds from a
// working tree, and hashing the executable takes longer than compiling a skill.
var compiler = sync.OnceValue(func() string {
	if path, err := os.Executable(); err == nil {
		if info, err := os.Stat(path); err == nil {
			return fmt.Sprint(path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return newID() // nothing is shared with other processes
})

func (r *Runner) extract(ref Ref) (*Skill, []byte, error) {
	if ref.Plan != "" || len(ref.With) > 0 {
		return nil, nil, ir.Errorf(ir.EUsage, "%s is already compiled, so --plan and --with cannot change it", ref.Path).
			Hintf("name the skill's folder instead")
	}
	wasm, err := readFile(ref.Path, maxModule, ir.EModule)
	if err != nil {
		return nil, nil, err
	}
	program, err := vm.Extract(wasm)
	if err != nil {
		e := *ir.AsError(err, ir.EModule)
		if e.File == "" {
			e.File = ref.Path
		}
		return nil, nil, &e
	}
	return r.newSkill(program, originOf(ref.Path), ref), wasm, nil
}

// stored returns a program from the store.
func (r *Runner) stored(id, origin string) (*Skill, error) {
	wasm, err := r.Store.Module(id)
	if err == nil {
		var program *ir.Program
		if program, err = vm.Extract(wasm); err == nil {
			if skill := r.newSkill(program, origin, Ref{Path: origin}); skill.ID == id {
				return skill, nil
			}
			err = errors.New("its content has changed")
		}
	}
	return nil, ir.Errorf(ir.EStore, "the stored program %.12s cannot be read: %v", id, err).
		Hintf("running the same version of the skill with svm exec stores it again")
}

func (r *Runner) skillOf(run *store.Run) (*Skill, error) { return r.stored(run.Program, run.Origin) }
