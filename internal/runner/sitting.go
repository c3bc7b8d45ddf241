package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/svm/svm/internal/block/cycle"
	"github.com/svm/svm/internal/effects"
	"github.com/svm/svm/internal/mcpclient"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// lockPatience outlasts a process that only looks at a run.
const lockPatience = 200 * time.Millisecond

// A sitting is one stretch of a run in one process, under its lock.
type sitting struct {
	run     *store.Run
	skill   *Skill
	lock    *store.Lock
	reply   *vm.Reply
	repeat  bool      // a person has widened the run, so what was refused part-way may start again
	stale   *ir.Error // set if the reply is for a request that the run has left behind
	observe func(vm.Event)
	blocks  *cycle.Sitting // nil if they have no part in the run
	warned  warnings
}

// take locks a run and reads its record, which is nil if there is none yet.
// If the run is busy, the record comes with the error.
func (r *Runner) take(ctx context.Context, id string) (*store.Lock, *store.Run, error) {
	lock, lockErr := r.Store.Lock(ctx, id, lockPatience)
	run, err := r.Store.Run(id)
	if err != nil && lock != nil {
		lock.Release(false)
		return nil, nil, err
	}
	return lock, run, lockErr
}

// busy reports a run that another process holds, and passes any other error on.
func busy(run *store.Run, err error) (*Report, error) {
	if run == nil || ir.AsError(err, "").Code != ir.ERunBusy {
		return nil, err
	}
	return report(run, nil, stopped(run, err)), nil
}

// sit takes a run as far as it can go, and records where that is.
func (r *Runner) sit(ctx context.Context, s *sitting) (*Report, error) {
	run := s.run
	if run.Finished() || s.stale != nil && run.Request == nil {
		return r.show(ctx, s)
	}
	if s.lock.CancelAsked() {
		return r.abort(ctx, run, s.skill)
	}
	release, err := r.secure(ctx, s)
	if err != nil {
		return nil, err
	}
	defer release()
	config, host, err := r.equip(s)
	if err != nil {
		return nil, err
	}
	if err := r.handToBlock(ctx, s, &config); err != nil {
		host.Close()
		return nil, err
	}
	before, began := *run, time.Now()
	run.Outcome, run.Request, run.Error, run.PID = store.Running, nil, nil, os.Getpid()
	if err := r.Store.SaveRun(run); err != nil {
		host.Close()
		return nil, err
	}
	release()

	watched, stop := watchForCancel(ctx, s.lock)
	result, err := r.advance(watched, s, config, host)
	stop()
	host.Close()
	run.Elapsed += time.Since(began)

	if err != nil && s.reply != nil && ir.AsError(err, "").Code == ir.EUsage {
		*run = before // the reply was of the wrong kind, and nothing happened
		return nil, errors.Join(err, r.Store.SaveRun(run))
	}
	if err != nil {
		result = stopped(run, err)
	}
	if result.Outcome == vm.Waiting || result.Outcome == vm.Blocked {
		if s.lock.CancelAsked() {
			run.Usage = result.Usage
			return r.abort(ctx, run, s.skill)
		}
	}
	// If this fails the record says running, and the next sitting corrects it
	// from the journal, which already holds all that happened.
	_ = r.record(run, result)
	notices := r.review(ctx, s, result)
	told := report(run, s.skill, result)
	told.Blocks, told.Warnings = notices, s.warned.list
	return told, nil
}

// advance checks a run that has not begun, and then runs it.
func (r *Runner) advance(ctx context.Context, s *sitting, config vm.Config, host *effects.Host) (*vm.Result, error) {
	module, err := s.skill.module()
	if err != nil {
		return nil, err
	}
	journal := r.Store.Journal(s.run)
	config.Journal = journal
	last, err := journal.LastKind()
	if err != nil {
		return nil, err
	}
	if last == "" {
		if err := cmp.Or(host.Preflight(ctx, config.Input), r.checkServers(s)); err != nil {
			return &vm.Result{Outcome: vm.Blocked, Error: ir.AsError(err, ir.EInterrupted)}, nil
		}
	}
	return module.Run(ctx, config)
}

// checkServers refuses a run that is sure to need an MCP server that is not configured.
func (r *Runner) checkServers(s *sitting) error {
	entry := s.skill.Entry(s.run.Input.Entry)
	if entry == nil || s.run.Origin == plannerOrigin { // the planner brings its own tools
		return nil
	}
	return mcpclient.New(r.Store.Dir(), s.run.Input.Cwd).Check(entry)
}

func (r *Runner) record(run *store.Run, result *vm.Result) error {
	run.Outcome, run.Error, run.Usage, run.Request = result.Outcome, result.Error, result.Usage, nil
	if q := result.Request; q != nil {
		run.Request, run.Error = &store.Pending{ID: q.ID, Kind: q.Kind, Step: q.Step}, nil
	}
	return r.Store.SaveRun(run)
}

// show reports where a run stands without moving it.
func (r *Runner) show(ctx context.Context, s *sitting) (*Report, error) {
	result, err := r.replay(ctx, s.run, s.skill)
	if err != nil {
		return nil, err
	}
	if s.stale != nil {
		result.Error = s.stale
	}
	return report(s.run, s.skill, result), nil
}
