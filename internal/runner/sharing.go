package runner

import (
	"context"
	"slices"
	"time"

	"github.com/svm/svm/internal/effects"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/locks"
	"github.com/svm/svm/internal/lostupdate"
	"github.com/svm/svm/internal/results"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/internal/survivors"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

func (r *Runner) lockTable() *locks.Table { return locks.Open(r.Store.LocksDir()) }

// cache returns the run's cache, or nil. The files of a dry run are not the ones that a key would describe.
func (r *Runner) cache(run *store.Run) *results.Cache {
	if run.NoCache || run.DryRun {
		return nil
	}
	return &results.Cache{Dir: r.Store.ResultsDir(), Locks: r.lockTable(), Run: run.ID}
}

// sharedHost adds to a host what it needs beside other runs.
func (r *Runner) sharedHost(run *store.Run, skill *Skill, c effects.Config) effects.Config {
	if cache := r.cache(run); cache != nil {
		c.Results = cache
	}
	history := func(yield func(vm.Event, error) bool) {
		// A new run has no journal until it is saved.
		vm.Events(context.Background(), skill.Program, r.Store.Journal(run))(yield)
	}
	c.Middleware = append(c.Middleware, lostupdate.Middleware(run.Input.Cwd, r.Store.RunDir(run.ID), history))
	return c
}

// share adds to a sitting what it needs beside other runs.
func (r *Runner) share(s *sitting, config *vm.Config) error {
	run, program := s.run, s.skill.Program
	pureAsk := func(step ir.StepInfo) bool { return step.Pure && step.Kind == ir.Ask }
	if cache := r.cache(run); cache != nil && slices.ContainsFunc(program.Manifest.Steps, pureAsk) {
		config.Model = cache.Model(config.Model, run.Agent)
	}
	if run.DryRun {
		return nil // it changes nothing that others see
	}
	grants, err := grant.ParseSet(run.Grants, run.Input.Cwd)
	locker := r.lockTable().ForRun(run.ID, program, grants, run.Input.Cwd)
	if r.Waiting != nil {
		locker.Waiting = func(what string, holder *locks.Claim) { r.Waiting(what, holder.Run) }
	}
	config.Locker = locker
	return err
}

// lockFiles waits until no other run is changing what this one may have changed.
func (r *Runner) lockFiles(ctx context.Context, run *store.Run) (*locks.Hold, error) {
	grants, err := grant.ParseSet(run.Grants, run.Input.Cwd)
	if err != nil {
		return nil, err
	}
	claim := locks.Claim{Run: run.ID, Step: "rollback"}
	for _, g := range grants.Of(grant.FS) {
		if !g.ReadOnly {
			claim.Paths = append(claim.Paths, g.Scope)
		}
	}
	hold, err := r.lockTable().Acquire(ctx, claim, func(what string, holder *locks.Claim) {
		if r.Waiting != nil {
			r.Waiting(grant.Short(what, run.Input.Cwd), holder.Run)
		}
	})
	if err != nil {
		return nil, ir.AsError(err, ir.EInterrupted)
	}
	return hold, nil
}

// secure readies a run for a sitting: nothing of an earlier one is left running,
// and its program is in the store. Until release is called, nothing is collected.
func (r *Runner) secure(ctx context.Context, s *sitting) (release func(), err error) {
	if err := r.endSurvivors(ctx, s.run); err != nil {
		return nil, err
	}
	if release, err = r.Store.Pin(); err != nil || r.Store.HasModule(s.skill.ID) {
		return release, err
	}
	wasm, err := vm.Link(s.skill.Program) // it was collected after it was loaded
	if err == nil {
		err = r.Store.PutModule(s.skill.ID, wasm)
	}
	if err != nil {
		release()
	}
	return release, err
}

// endSurvivors ends the children of a held run whose last process died.
func (r *Runner) endSurvivors(ctx context.Context, run *store.Run) error {
	if run.Outcome != store.Running {
		return nil
	}
	return survivors.End(ctx, r.Store.RunDir(run.ID))
}

// A Process is a run that some process is running now.
type Process struct {
	Run   string    `json:"run"`
	PID   int       `json:"pid"`
	Skill string    `json:"skill"`
	Agent string    `json:"agent,omitempty"`
	Cwd   string    `json:"cwd"`
	Step  string    `json:"step"` // of its latest call
	Since time.Time `json:"since"`
	Holds []string  `json:"holds"` // paths and names
	Waits []Wait    `json:"waits"`
}

// A Wait is a lock that a step has asked for and not yet got.
type Wait struct {
	Step   string    `json:"step,omitempty"`
	Lock   string    `json:"lock"`
	Behind string    `json:"behind"` // the run that holds it, or is next to
	Since  time.Time `json:"since"`
}

// Processes lists the runs that are running, the oldest first.
func (r *Runner) Processes(ctx context.Context) ([]Process, error) {
	runs, err := r.Store.Runs(store.Filter{Unfinished: true})
	if err != nil {
		return nil, err
	}
	claims, err := r.lockTable().Claims(ctx)
	if err != nil {
		return nil, err
	}
	processes := []Process{}
	for _, run := range slices.Backward(runs) {
		if run.Outcome != store.Running || !r.Store.Held(run.ID) {
			continue
		}
		p := Process{Run: run.ID, PID: run.PID, Skill: run.Skill, Agent: run.Agent, Cwd: run.Input.Cwd, Since: run.Updated, Holds: []string{}, Waits: []Wait{}}
		if p.Step, err = r.Store.Journal(run).LastKey(); err != nil {
			return nil, err
		}
		for _, c := range claims {
			if c.Run != run.ID {
				continue
			}
			if c.Held {
				for _, item := range slices.Concat(c.Paths, c.Names) {
					p.Holds = appendNew(p.Holds, item)
				}
			} else if blockers := c.Blockers(claims); blockers != nil {
				p.Waits = append(p.Waits, Wait{Step: c.Step, Lock: c.Contested(blockers[0]), Behind: blockers[0].Run, Since: c.Since})
			}
		}
		processes = append(processes, p)
	}
	return processes, nil
}
