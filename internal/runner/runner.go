// Package runner joins the compiler, the store, host calls, policy and the
// machine into the operations that svm offers. It knows nothing of terminals or
// flags, so that every front end behaves alike.
//
// [Runner.Load] a skill and [Runner.Exec] it. A run that stops as waiting or
// blocked goes on through [Runner.Resume] or [Runner.Approve], in any process.
// These return an error only if they did nothing: once a run has been touched,
// trouble is in the [Report].
package runner

import (
	"strings"
	"sync"

	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Runner works on one store. It is safe for concurrent use.
type Runner struct {
	Store *store.Store
	// PolicyHome is the folder with the user's policy, if that is not the store's.
	PolicyHome string
	// Engine is the [vm.Options.Engine] of the runs that it performs.
	Engine string
	// Waiting, if set, is told when a step has waited a while for a lock, and behind which run.
	Waiting func(lock, run string)
}

// Open returns a runner for the store in home, or in the default place if home is empty.
func Open(home string) (*Runner, error) {
	var err error
	if home == "" {
		if home, err = store.DefaultDir(); err != nil {
			return nil, err
		}
	}
	s, err := store.Open(home)
	if err != nil {
		return nil, err
	}
	return &Runner{Store: s}, nil
}

// find returns the run with this ID.
func (r *Runner) find(id string) (*store.Run, error) {
	run, err := r.Store.Run(id)
	if err != nil || run != nil {
		return run, err
	}
	// The start of an ID is only suggested, since a script's name for a run that is gone may begin another's.
	missing := ir.Errorf(ir.EUsage, "there is no run %q in %s", id, r.Store.Dir()).Hintf("svm runs lists them")
	if near, _ := r.Store.Runs(store.Filter{Prefix: id, Limit: 1}); len(near) > 0 {
		missing.Hint = "did you mean " + near[0].ID + "?"
	}
	return nil, missing
}

func (r *Runner) findWithSkill(id string) (*store.Run, *Skill, error) {
	run, err := r.find(id)
	if err != nil {
		return nil, nil, err
	}
	skill, err := r.skillOf(run)
	return run, skill, err
}

// checkID admits the names that need no quoting in a command.
func checkID(id string) error {
	const maxLength = 128
	odd := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("._-:@+", r)
	}
	if len(id) > maxLength || strings.ContainsFunc(id, odd) || strings.ContainsAny(id[:1], ".-") {
		return ir.Errorf(ir.EUsage, "%.140q cannot name a run", id).
			Hintf("use up to %d letters, digits and ._-:@+, starting with a letter or digit", maxLength)
	}
	return nil
}

// Skill is a compiled skill. It may be run any number of times, also at once.
type Skill struct {
	Program *ir.Program
	ID      string // the program's identity
	Origin  string // the folder or module that it came from, with links resolved
	Ref     Ref    // as it was asked for; for a stored run, only Path is known

	plan   planFile
	module func() (*vm.Module, error)
}

func (r *Runner) newSkill(program *ir.Program, origin string, ref Ref) *Skill {
	return &Skill{
		Program: program, ID: program.ID(), Origin: origin, Ref: ref,
		module: sync.OnceValues(func() (*vm.Module, error) {
			return vm.New(program, r.options())
		}),
	}
}

// Name returns the name that the skill gives itself.
func (s *Skill) Name() string { return s.Program.Manifest.Name }

// Entry returns the entry with this name, or nil. With no name it is the
// default entry, or the only one.
func (s *Skill) Entry(name string) *ir.EntryInfo {
	entries := s.Program.Manifest.Entries
	for i, entry := range entries {
		if entry.Name == name || name == "" && len(entries) == 1 {
			return &entries[i]
		}
	}
	return nil
}

func (r *Runner) options() vm.Options {
	return vm.Options{Engine: r.Engine, CacheDir: r.Store.CacheDir()}
}
