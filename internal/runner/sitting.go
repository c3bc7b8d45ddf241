package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/svm/svm/internal/block/cycle"
	"github.com/svm/svm/internal/effects"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/mcpclient"
	"github.com/svm/svm/internal/planner"
	"github.com/svm/svm/internal/policy"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const (
	// lockPatience outlasts a process that only looks at a run.
	lockPatience = 200 * time.Millisecond
	// cancelPatience is how long the holder of a run gets to end its children.
	cancelPatience = 15 * time.Second
	cancelPoll     = 50 * time.Millisecond
)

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
	told.Blocks = notices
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

// equip gives a run its files, policy, model and effects.
func (r *Runner) equip(s *sitting) (config vm.Config, host *effects.Host, err error) {
	run := s.run
	config = vm.Config{Input: run.Input, Reply: s.reply, Repeat: s.repeat, Unattended: run.Unattended, Observe: s.observe}
	if info, err := os.Stat(run.Input.Cwd); err != nil || !info.IsDir() {
		return config, nil, ir.Errorf(ir.EEnvPathMissing, "the run's working folder, %s, is gone", run.Input.Cwd).
			Hintf("put it back, or end the run with svm cancel %s", run.ID)
	}
	if config.SkillDir, err = r.Store.Unpack(s.skill.ID, s.skill.Program.Files); err != nil {
		return config, nil, err
	}
	rules, err := r.rules(run)
	if err != nil {
		return config, nil, err
	}
	model, err := r.model(run.Model)
	if err != nil {
		return config, nil, err
	}
	if model != nil {
		config.Model = rules.Model(model)
	}
	if err := r.share(s, &config); err != nil {
		return config, nil, err
	}
	// Blocks come outermost, so that no cache keeps an answer of theirs past their retirement.
	if s.blocks = r.blocksOf(run, s.skill, s.promised()); s.blocks != nil {
		config.Model = s.blocks.Model(config.Model)
	}
	host, err = r.host(run, s.skill, config.SkillDir, rules)
	if config.Effects = host; err == nil && run.Origin == plannerOrigin {
		config.Effects, err = planner.Effects(s.skill.Program)
	}
	return config, host, err
}

func (r *Runner) host(run *store.Run, skill *Skill, skillDir string, rules *policy.Rules) (*effects.Host, error) {
	caps, environ, err := r.withoutKeys(run)
	if err != nil {
		return nil, err
	}
	grants, err := grant.ParseSet(caps, run.Input.Cwd)
	if err != nil {
		return nil, err
	}
	tools := mcpclient.New(r.Store.Dir(), run.Input.Cwd)
	return effects.New(r.sharedHost(run, skill, effects.Config{
		Tools: tools.Call, CloseTools: tools.Close,
		Grants: grants, Environ: environ, Policy: rules, Unconfined: run.Unconfined,
		Program: skill.Program, Skill: skill.Ref.Words(), Cwd: run.Input.Cwd, SkillDir: skillDir,
		StateDir: r.Store.RunDir(run.ID), EnvsDir: r.Store.EnvsDir(), CacheDir: filepath.Join(r.Store.CacheDir(), "tools"),
		CheckpointDir: r.checkpointDir(run), DryRunDir: r.dryRunDir(run),
		Hidden: []string{r.Store.Dir()}, Blobs: r.Store.Blobs(),
	}))
}

// rules reads the policy afresh for each sitting, so that a tighter one holds for runs under way.
func (r *Runner) rules(run *store.Run) (*policy.Rules, error) {
	p, err := policy.Load(r.Store.Dir(), run.Input.Cwd)
	if err != nil {
		return nil, err
	}
	var others policy.Spent
	if run.Conversation != "" && len(p.Files) > 0 {
		runs, err := r.Store.Conversation(run.Agent, run.Conversation)
		if err != nil {
			return nil, err
		}
		for _, other := range runs {
			if other.ID != run.ID {
				others = others.Plus(policy.SpentOn(other.Usage, other.Elapsed))
			}
		}
	}
	who := policy.Subject{Skill: run.Skill, Program: run.Program, Agent: run.Agent, Conversation: run.Conversation}
	return p.For(who, policy.SpentOn(run.Usage, run.Elapsed), others), nil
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
		why = ir.Errorf(ir.ECancelled, "run %s was rolled back, and cannot go on", run.ID).Hintf("start a new run")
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
