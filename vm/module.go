// Package vm runs compiled skills.
//
// Most programs need two calls:
//
//	module, err := vm.Load(wasm, vm.Options{})
//	result, err := module.Run(ctx, vm.Config{Input: vm.Input{Task: "…"}})
//
// A [Module] may be run from many goroutines at once. A run starts with
// nothing: it has only the [Effects], [Model] and [Journal] that its [Config]
// gives it. When it needs something that it lacks, it stops as waiting or
// blocked, and goes on when it is run again with the same journal, in any
// process.
//
// A module's code section is never run. Its bytecode is extracted, verified and
// linked with this package's interpreter, so modules and journals written by any
// earlier release stay usable.
package vm

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm/internal/engine"
)

// Options configure a [Module].
type Options struct {
	// Engine is [Wazero], the default, or [Wasmtime]. A run gives the same result
	// on either, and may start on one and go on on the other.
	Engine string
	// CacheDir keeps the interpreter's machine code between processes. By
	// default it is compiled once in each process.
	CacheDir string
}

// The WebAssembly engines.
const (
	Wazero   = engine.Wazero
	Wasmtime = engine.Wasmtime // needs the build tag wasmtime, and cgo
)

// Preload begins to load the interpreter from CacheDir, and returns at once. A
// short process calls it early, so that its first run need not wait for that.
// The error is that of an option which this build cannot honour, as from [Load].
func (o Options) Preload() error {
	go engine.Preload(engine.Options{Engine: o.Engine, CacheDir: o.CacheDir})
	return engine.Check(o.Engine)
}

// Module is a verified program, ready to run.
type Module struct {
	program *ir.Program
	id      func() string
	options Options
	linked  sync.Map // a bit for each of the program's imports that is granted → *engine.Module
	outline func() []byte
}

// Load reads a module that [Link] wrote.
func Load(wasm []byte, o Options) (*Module, error) {
	p, err := Extract(wasm)
	if err != nil {
		return nil, err
	}
	return newModule(p, o)
}

// New verifies a program, which must not be changed afterwards.
func New(p *ir.Program, o Options) (*Module, error) {
	if err := verify(p); err != nil {
		return nil, err
	}
	return newModule(p, o)
}

func newModule(p *ir.Program, o Options) (*Module, error) {
	if err := engine.Check(o.Engine); err != nil {
		return nil, err
	}
	return &Module{
		program: p,
		options: o,
		id:      sync.OnceValue(p.ID),
		outline: sync.OnceValue(func() []byte { return outline(p) }),
	}, nil
}

// Program returns the module's program, which must not be changed.
func (m *Module) Program() *ir.Program { return m.program }

// ID returns the program's identity. A journal fits only the module with the same one.
func (m *Module) ID() string { return m.id() }

// link returns the interpreter linked with the imports that offers allows.
func (m *Module) link(ctx context.Context, offers func(string) bool) (*engine.Module, error) {
	var key uint // there are few known imports
	for i, name := range m.program.Code.Imports {
		if !needsGrant(name) || offers(name) {
			key |= 1 << i
		}
	}
	linked, ok := m.linked.Load(key)
	if !ok {
		loaded, err := engine.Load(ctx, m.program.Code, grantedImports(m.program, offers), engine.Options{Engine: m.options.Engine, CacheDir: m.options.CacheDir})
		if err != nil {
			return nil, ir.AsError(err, ir.EModule)
		}
		linked, _ = m.linked.LoadOrStore(key, loaded)
	}
	return linked.(*engine.Module), nil
}

func needsGrant(name string) bool {
	return !strings.HasPrefix(name, "svm:pure.") && !strings.HasPrefix(name, "svm:model.")
}

// CheckInput reports what is wrong with in, without starting a run.
func (m *Module) CheckInput(in Input) error {
	entry, err := m.entry(in)
	if err != nil || len(entry.Inputs) == 0 {
		return err
	}
	// The guest owns the rules of types. It runs as plain Go here, which spares
	// a process that only checks from loading machine code.
	ctx := context.Background()
	native, err := engine.Load(ctx, m.program.Code, nil, engine.Options{Native: true})
	if err != nil {
		return ir.AsError(err, ir.EModule)
	}
	input, err := in.encode()
	if err != nil {
		return ir.Errorf(ir.EInput, "an input is not JSON: %v", err)
	}
	input = append(input[:len(input)-1], `,"check":true}`...)
	g, err := startGuest(ctx, m, native, input, in)
	if err != nil {
		return err
	}
	defer g.close()
	if g.result != nil && g.result.Error != nil {
		return g.result.Error.Hintf("give each input as --input NAME=VALUE; svm inspect lists them")
	}
	return nil
}

// entry returns the entry that in names, having checked the rest of in but for its types.
func (m *Module) entry(in Input) (*ir.EntryInfo, error) {
	manifest := &m.program.Manifest
	i := slices.IndexFunc(manifest.Entries, func(e ir.EntryInfo) bool { return e.Name == in.Entry })
	if i < 0 {
		return nil, unknownEntry(manifest, in.Entry)
	}
	entry := &manifest.Entries[i]
	var unknown []string
	for name := range in.Inputs {
		if entry.Inputs.Get(name) == nil {
			unknown = append(unknown, name)
		}
	}
	if unknown != nil {
		var names []string
		for _, field := range entry.Inputs {
			names = append(names, field.Name)
		}
		err := ir.Errorf(ir.EInput, "%s has no input %q", manifest.Name, slices.Min(unknown))
		return nil, withChoices(err, "its inputs are", names)
	}
	if err := in.checkValues(); err != nil {
		return nil, err
	}
	if len(in.Answers)+len(in.Approve) == 0 {
		return entry, nil
	}
	if err := checkSteps(manifest, slices.Sorted(maps.Keys(in.Answers)), "ask, agent or confirm", ir.Ask, ir.Agent, ir.Confirm); err != nil {
		return nil, err
	}
	return entry, checkSteps(manifest, in.Approve, "confirm", ir.Confirm)
}

func unknownEntry(manifest *ir.Manifest, name string) error {
	var names []string
	for _, e := range manifest.Entries {
		if e.Name != "" {
			names = append(names, e.Name)
		}
	}
	err := ir.Errorf(ir.EUsage, "%s has no entry %q", manifest.Name, name)
	if name == "" {
		err.Message = manifest.Name + " has several entries"
	}
	if len(names) == 0 {
		return err.Hintf("leave out --entry")
	}
	return err.Hintf("add --entry with one of: %s", strings.Join(names, ", "))
}

// checkSteps makes sure that each id names a step of one of the kinds.
func checkSteps(manifest *ir.Manifest, ids []string, what string, kinds ...ir.Kind) error {
	var known []string
	for _, step := range manifest.Steps {
		if slices.Contains(kinds, step.Kind) {
			known = append(known, step.ID)
		}
	}
	for _, id := range ids {
		if !slices.Contains(known, id) {
			return withChoices(ir.Errorf(ir.EUsage, "%s has no %s step %q", manifest.Name, what, id), "name one of", known)
		}
	}
	return nil
}

func withChoices(err *ir.Error, lead string, names []string) error {
	if len(names) == 0 {
		return err.Hintf("it has none at all, so leave that out")
	}
	return err.Hintf("%s: %s", lead, strings.Join(names, ", "))
}
