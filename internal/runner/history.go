package runner

import (
	"context"
	"time"

	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Interrupted is the outcome, in a [Summary], of a run whose process was stopped or died.
const Interrupted = "interrupted"

// Summary describes a stored run.
type Summary struct {
	Run          string         `json:"run"`
	Skill        string         `json:"skill"`
	Entry        string         `json:"entry,omitempty"`
	Program      string         `json:"program"`
	Outcome      string         `json:"outcome"` // also [store.Running] or [Interrupted]
	Cwd          string         `json:"cwd"`
	Caps         []string       `json:"caps"`
	Unconfined   bool           `json:"unconfined,omitempty"`
	DryRun       bool           `json:"dry_run,omitempty"`
	RolledBack   bool           `json:"rolled_back,omitempty"`
	Model        string         `json:"model"`
	Agent        string         `json:"agent,omitempty"`
	Conversation string         `json:"conversation,omitempty"`
	Request      *store.Pending `json:"request,omitempty"`
	Error        *ir.Error      `json:"reason,omitempty"` // "error" would say that the listing failed
	Usage        vm.Usage       `json:"usage"`
	Created      time.Time      `json:"created"`
	Updated      time.Time      `json:"updated"`
}

func (r *Runner) summarise(run *store.Run) Summary {
	outcome := run.Outcome
	if outcome == store.Running && !r.Store.Held(run.ID) || run.Error != nil && run.Error.Code == ir.EInterrupted {
		outcome = Interrupted
	}
	return Summary{
		Run: run.ID, Skill: run.Skill, Entry: run.Input.Entry, Program: run.Program, Outcome: outcome,
		Cwd: run.Input.Cwd, Caps: orEmpty(run.Grants), Unconfined: run.Unconfined, Model: run.Model,
		Agent: run.Agent, Conversation: run.Conversation, Request: run.Request, Error: run.Error,
		DryRun: run.DryRun, RolledBack: run.RolledBack,
		Usage: run.Usage, Created: run.Created, Updated: run.Updated,
	}
}

// Runs lists runs, the newest first.
func (r *Runner) Runs(filter store.Filter) ([]Summary, error) {
	runs, err := r.Store.Runs(filter)
	summaries := make([]Summary, len(runs))
	for i, run := range runs {
		summaries[i] = r.summarise(run)
	}
	return summaries, err
}

// Trace is a run with its journal.
type Trace struct {
	Summary
	Events []TraceEvent `json:"events"`
}

// TraceEvent is a journal entry with the step that it belongs to.
type TraceEvent struct {
	vm.Event
	StepID string `json:"step,omitempty"`
	Source ir.Pos `json:"source,omitzero"`
}

// Trace reads a run's journal, also while another process adds to it.
func (r *Runner) Trace(ctx context.Context, id string) (*Trace, error) {
	run, skill, err := r.findWithSkill(id)
	if err != nil {
		return nil, err
	}
	trace := &Trace{Summary: r.summarise(run), Events: []TraceEvent{}}
	for event, err := range vm.Events(ctx, skill.Program, r.Store.Journal(run)) {
		if err != nil {
			return nil, err
		}
		traced := TraceEvent{Event: event}
		if step := event.Step; step != nil {
			traced.StepID, traced.Source = step.ID, step.Where()
		}
		trace.Events = append(trace.Events, traced)
	}
	return trace, nil
}

// Replay runs a program again on its journal alone, checking the chain of
// hashes and every call. It performs nothing and changes nothing.
func (r *Runner) Replay(ctx context.Context, id string) (*Report, error) {
	run, skill, err := r.findWithSkill(id)
	if err != nil {
		return nil, err
	}
	if run.Outcome == store.Running && r.Store.Held(id) { // its open calls would pass for uncertain ones
		return busy(run, ir.Errorf(ir.ERunBusy, "another process is running %s", id).Hintf("wait for it to stop; svm trace %s shows it so far", id))
	}
	return r.show(ctx, &sitting{run: run, skill: skill})
}

func (r *Runner) replay(ctx context.Context, run *store.Run, skill *Skill) (*vm.Result, error) {
	journal := r.Store.Journal(run)
	last, err := journal.LastKind()
	switch unbegun := last == ""; {
	case err != nil:
		return nil, err
	case unbegun && run.Outcome == store.Running:
		return stopped(run, ir.Errorf(ir.EInterrupted, "run %s has not begun", run.ID)), nil
	case unbegun && run.Error != nil:
		return recorded(run), nil
	case unbegun:
		return stopped(run, ir.Errorf(ir.EReplayDiverged, "the journal of run %s is gone", run.ID).Hintf("svm doctor checks the store")), nil
	}
	module, err := skill.module()
	if err != nil {
		return nil, err
	}
	result, err := module.Replay(ctx, journal)
	if err != nil {
		return stopped(run, err), nil
	}
	if run.Unattended && result.Outcome == vm.Guidance {
		return recorded(run), nil // the journal does not know that nobody was there to be guided
	}
	return result, nil
}
