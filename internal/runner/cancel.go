package runner

import (
	"context"
	"time"

	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const (
	// cancelPatience is how long the holder of a run gets to end its children.
	cancelPatience = 15 * time.Second
	cancelPoll     = 50 * time.Millisecond
)

// watchForCancel returns a context that also ends when another process asks to cancel the run.
func watchForCancel(ctx context.Context, lock *store.Lock) (context.Context, context.CancelFunc) {
	ctx, stop := context.WithCancel(ctx)
	go func() {
		for tick := time.Tick(cancelPoll); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				if lock.CancelAsked() {
					stop()
				}
			}
		}
	}()
	return ctx, stop
}

// Cancel ends an unfinished run as failed. If another process holds the run,
// that process ends the run's children first. A finished run stays as it is.
func (r *Runner) Cancel(ctx context.Context, id string) (*Report, error) {
	run, err := r.find(id)
	if err != nil {
		return nil, err
	}
	if !run.Finished() {
		if err := r.Store.AskToCancel(id); err != nil {
			return nil, err
		}
	}
	lock, err := r.Store.Lock(ctx, id, cancelPatience)
	if err != nil {
		if e := ir.AsError(err, ""); e.Code == ir.ERunBusy {
			e.Hint = "it has been asked to stop and has not yet; the run is cancelled when it does"
		}
		return nil, err
	}
	if run, err = r.find(id); err != nil {
		lock.Release(false)
		return nil, err
	}
	defer func() { lock.Release(run.Finished()) }()
	if run.Finished() {
		return report(run, nil, recorded(run)), nil
	}
	return r.abort(ctx, run, nil)
}

func (r *Runner) abort(ctx context.Context, run *store.Run, skill *Skill) (*Report, error) {
	why := ir.Errorf(ir.ECancelled, "run %s was cancelled", run.ID).
		Hintf("what it had done stays done; svm trace %s shows it", run.ID)
	if run.RolledBack {
		why = rolledBack(run)
	}
	journal := r.Store.Journal(run)
	result := &vm.Result{Outcome: vm.Failed, Error: why, Usage: run.Usage}
	ctx = context.WithoutCancel(ctx)
	if err := r.endSurvivors(ctx, run); err != nil {
		return nil, err
	}
	last, err := journal.LastKind()
	switch {
	case err != nil:
	case last == vm.EntryFinish:
		// It finished, and its process died before recording that.
		if skill, err = r.skillOf(run); err == nil {
			result, err = r.replay(ctx, run, skill)
		}
	default:
		err = vm.Abort(ctx, journal, why)
	}
	if err == nil {
		err = r.record(run, result)
	}
	if err != nil {
		return nil, err
	}
	return report(run, skill, result), nil
}

func rolledBack(run *store.Run) *ir.Error {
	return ir.Errorf(ir.ECancelled, "run %s was rolled back, and cannot go on", run.ID).Hintf("start a new run")
}
