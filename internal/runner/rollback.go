package runner

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/internal/checkpoint"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
)

// Undo says how far to roll a run back.
type Undo struct {
	To    string // the first step to undo, by ID or by a call's key; by default, the start
	Force bool   // overwrite later edits
}

// Rollback is the outcome of [Runner.Rollback]. Paths in Cwd are relative to it.
type Rollback struct {
	Run        string                `json:"run"`
	To         string                `json:"to,omitempty"`
	Cwd        string                `json:"cwd"`
	Changes    []checkpoint.Change   `json:"changes"`
	Conflicts  []checkpoint.Conflict `json:"conflicts"`
	CannotUndo []Effect              `json:"cannot_undo"`
	// Kept is a folder with copies of others' files that were overwritten.
	Kept  string    `json:"kept,omitempty"`
	Ended bool      `json:"ended,omitempty"` // the run was unfinished, and now cannot go on
	Error *ir.Error `json:"error,omitempty"`
}

func (r *Runner) checkpointDir(run *store.Run) string {
	return filepath.Join(r.Store.RunDir(run.ID), "checkpoints")
}

// Rollback restores the files that a run changed. If it refuses because of
// conflicts, or stops part of the way, that is in the result.
func (r *Runner) Rollback(ctx context.Context, id string, undo Undo) (*Rollback, error) {
	if _, err := r.find(id); err != nil {
		return nil, err
	}
	lock, run, err := r.take(ctx, id)
	if err != nil {
		return nil, err
	}
	defer lock.Release(false) // a finished run's lock has to exclude others too
	if run == nil {
		return nil, ir.Errorf(ir.EUsage, "run %s has just been removed by svm gc", id)
	}
	if run.DryRun {
		return nil, ir.Errorf(ir.EUsage, "run %s is a dry run, which changed nothing", id).Hintf("svm runs lists the others")
	}
	if err := r.endSurvivors(ctx, run); err != nil {
		return nil, err
	}
	skill, err := r.skillOf(run)
	if err != nil {
		return nil, err
	}
	past, err := readPast(ctx, skill.Program, r.Store.Journal(run), undo.To)
	if err != nil {
		return nil, err
	}
	if !past.found {
		return nil, unknownStep(run, skill.Program, undo.To)
	}
	log := checkpoint.Open(r.checkpointDir(run))
	defer log.Close() // what this fails to note, the next rollback finds out
	if past.changedFiles && !log.Exists() {
		return nil, ir.Errorf(ir.EStore, "the checkpoints of run %s are no longer in the store", id).
			Hintf("svm trace %s shows what it did", id)
	}
	hold, err := r.lockFiles(ctx, run)
	if err != nil {
		return nil, err
	}
	defer hold.Release()
	plan, err := log.Plan(past.first)
	if err != nil {
		return nil, err
	}

	result := &Rollback{Run: id, To: undo.To, Cwd: run.Input.Cwd, Changes: []checkpoint.Change{}, Conflicts: orEmpty(slices.Clone(plan.Conflicts))}
	cwd := grant.Real(run.Input.Cwd)
	short := func(path string) string { return strings.TrimPrefix(grant.Short(path, cwd), "./") }
	for i := range result.Conflicts {
		result.Conflicts[i].Path = short(result.Conflicts[i].Path)
	}
	if len(plan.Conflicts) > 0 && !undo.Force {
		result.Error, result.CannotUndo = refuseToOverwrite(result), past.outward(plan.Remarks)
		return result, nil
	}

	// The run ends before any file changes, so that it can never go on over files
	// that do not match its journal.
	if !run.RolledBack {
		r.forget(ctx, run, skill)
	}
	run.RolledBack = true
	if err := r.endForRollback(ctx, run, skill, result); err != nil {
		return nil, err
	}
	if err := plan.Apply(ctx); err != nil {
		result.Error = ir.AsError(err, ir.EStepFailed)
	} else {
		for _, change := range plan.Changes {
			result.Changes = append(result.Changes, checkpoint.Change{Path: short(change.Path), Action: change.Action, From: short(change.From)})
		}
	}
	result.Kept, result.CannotUndo = plan.Kept, past.outward(plan.Remarks)
	return result, nil
}

func (r *Runner) endForRollback(ctx context.Context, run *store.Run, skill *Skill, result *Rollback) error {
	if run.Finished() {
		return r.Store.SaveRun(run)
	}
	result.Ended = true
	_, err := r.abort(ctx, run, skill)
	return err
}

func refuseToOverwrite(result *Rollback) *ir.Error {
	const named = 5
	var paths []string
	for _, c := range result.Conflicts[:min(named, len(result.Conflicts))] {
		paths = append(paths, c.Path)
	}
	list := strings.Join(paths, ", ")
	if more := len(result.Conflicts) - named; more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	err := ir.Errorf(ir.EConflict, "rolling back would overwrite later edits to %s, so nothing was changed", list)
	err.Fault = ir.FaultConflict
	return err.Hintf("roll back any later run first, or add --force, which keeps copies of what it overwrites")
}

func unknownStep(run *store.Run, program *ir.Program, to string) error {
	hint := "svm trace " + run.ID + " lists its steps"
	if slices.ContainsFunc(program.Manifest.Steps, func(step ir.StepInfo) bool { return step.ID == to }) {
		return ir.Errorf(ir.EUsage, "run %s never came to step %s", run.ID, to).Hintf("%s", hint)
	}
	return ir.Errorf(ir.EUsage, "run %s has no step %q", run.ID, to).Hintf("%s", hint)
}
