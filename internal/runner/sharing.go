package runner

import (
	"context"
	"slices"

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
	// It is one of svm's own, or was collected after it was loaded.
	if err = r.keep(s.skill.ID, s.skill.Program); err != nil {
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
