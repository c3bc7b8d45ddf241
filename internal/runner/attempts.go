package runner

import (
	"context"
	"iter"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/evidence/fromrun"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
)

// Attempted is the evidence of a stored run, with the program that its steps refer to.
type Attempted struct {
	*evidence.Attempt
	Program *ir.Program
	Summary Summary
}

// Attempt reads a stored run as evidence.
func (r *Runner) Attempt(ctx context.Context, id string) (*Attempted, error) {
	run, skill, err := r.findWithSkill(id)
	if err != nil {
		return nil, err
	}
	return r.attempted(ctx, run, skill.Program)
}

// Attempts yields the evidence of stored runs, the newest first. Runs of one
// program share it. A run that cannot be read yields an error, and the rest follow.
func (r *Runner) Attempts(ctx context.Context, filter store.Filter) iter.Seq2[*Attempted, error] {
	return func(yield func(*Attempted, error) bool) {
		runs, err := r.Store.Runs(filter)
		if err != nil {
			yield(nil, err)
			return
		}
		skills := map[string]*Skill{}
		for _, run := range runs {
			var attempt *Attempted
			if err = ctx.Err(); err == nil && skills[run.Program] == nil {
				skills[run.Program], err = r.skillOf(run)
			}
			if err == nil {
				attempt, err = r.attempted(ctx, run, skills[run.Program].Program)
			}
			if err != nil {
				named := *ir.AsError(err, ir.EInterrupted)
				named.Message = "run " + run.ID + ": " + named.Message
				err = &named
			}
			if !yield(attempt, err) || ctx.Err() != nil {
				return
			}
		}
	}
}

func (r *Runner) attempted(ctx context.Context, run *store.Run, program *ir.Program) (*Attempted, error) {
	attempt, err := fromrun.Attempt(ctx, program, r.Store.Journal(run), about(run))
	if err != nil {
		return nil, err
	}
	summary := r.summarise(run)
	if attempt.Began.IsZero() { // it was refused before its first entry
		attempt.Began, attempt.Ended, attempt.Cwd, attempt.Task = run.Created, run.Updated, run.Input.Cwd, run.Input.Task
	}
	if attempt.Outcome == "" {
		attempt.Outcome = summary.Outcome
	}
	return &Attempted{attempt, program, summary}, nil
}

// about returns what the store knows of a run besides its journal.
func about(run *store.Run) fromrun.Run {
	return fromrun.Run{
		ID: run.ID, Agent: run.Agent, Conversation: run.Conversation, Origin: run.Origin,
		Grants: run.Grants, DryRun: run.DryRun, RolledBack: run.RolledBack,
	}
}
