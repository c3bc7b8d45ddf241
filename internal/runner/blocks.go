package runner

import (
	"context"
	"slices"

	"github.com/svm/svm/internal/block/cycle"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/vm"
)

// Blocks returns the store's learned blocks.
func (r *Runner) Blocks() *cycle.Cycle {
	return cycle.Open(r.Store.BlocksDir(), r.options())
}

// blocksOf returns the part that blocks play in a run, or nil if they have none.
func (r *Runner) blocksOf(run *store.Run, skill *Skill, promised string) *cycle.Sitting {
	if run.NoCache || run.Origin == plannerOrigin {
		return nil
	}
	return r.Blocks().Sit(cycle.Run{
		ID: run.ID, Program: skill.Program, ProgramID: skill.ID, Origin: run.Origin, Entry: run.Input.Entry,
		Cwd: run.Input.Cwd, Model: run.Model, DryRun: run.DryRun, Unattended: run.Unattended, Promised: promised,
	})
}

// promised returns the step whose request the caller has been shown, and has not answered.
func (s *sitting) promised() string {
	if s.run.Request == nil || s.reply != nil {
		return ""
	}
	return s.run.Request.Step
}

// handToBlock takes from a sitting a caller's answer that calls an offered block, which the guest would not know.
func (r *Runner) handToBlock(ctx context.Context, s *sitting, config *vm.Config) error {
	pending := s.run.Request
	if s.blocks == nil || s.reply == nil || s.stale != nil || pending == nil || pending.Kind != vm.KindAgent || !s.blocks.CallsBlock(pending.Step, s.reply.Answer) {
		return nil
	}
	result, err := r.replay(ctx, s.run, s.skill)
	if err == nil && result.Request != nil {
		s.blocks.Hand(result.Request, s.reply.Answer)
		config.Reply = nil
	}
	return err
}

// review lets blocks have their say on how a sitting ended.
func (r *Runner) review(ctx context.Context, s *sitting, result *vm.Result) []cycle.Notice {
	switch {
	case s.blocks == nil:
		return nil
	case result.Request != nil:
		s.blocks.Present(result.Request)
	case s.run.Finished():
		s.blocks.Review(ctx, r.Store.Journal(s.run), result)
		return append(s.blocks.Notices(), r.repairBlocks(ctx, s)...)
	}
	return s.blocks.Notices()
}

// forget undoes what was learned from a run that is being rolled back.
func (r *Runner) forget(ctx context.Context, run *store.Run, skill *Skill) {
	if blocks := r.blocksOf(run, skill, ""); blocks != nil {
		blocks.Forget(ctx, r.Store.Journal(run))
	}
}

// Collect is [store.Store.Collect], and then the same for blocks. These go by age
// alone, since they are small and cost model calls to learn again.
func (r *Runner) Collect(ctx context.Context, b store.Bounds) (*store.Collected, error) {
	c, err := r.Store.Collect(ctx, b)
	if err != nil {
		return c, err
	}
	unfinished, err := r.Store.Runs(store.Filter{Unfinished: true})
	if err != nil {
		return c, err
	}
	busy := func(program string) bool {
		return slices.ContainsFunc(unfinished, func(run *store.Run) bool { return run.Program == program })
	}
	removed, kept, err := r.Blocks().Collect(b.Age, busy, b.DryRun)
	for _, file := range removed {
		c.Removed, c.Freed = append(c.Removed, &store.Item{Kind: store.KindBlock, Name: "blocks/" + file.Name, Bytes: file.Bytes}), c.Freed+file.Bytes
	}
	c.Kept += kept
	return c, err
}
