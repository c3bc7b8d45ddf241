// Package fromrun reads a run's journal as an [evidence.Attempt].
package fromrun

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Run is what a host knows of a run besides its journal. No receipt backs it.
type Run struct {
	ID           string   `json:"id"`
	Agent        string   `json:"agent,omitempty"`
	Conversation string   `json:"conversation,omitempty"`
	Parent       string   `json:"parent,omitempty"`
	Origin       string   `json:"origin,omitempty"` // the skill's folder or module
	Grants       []string `json:"grants,omitempty"`
	DryRun       bool     `json:"dry_run,omitempty"`
	RolledBack   bool     `json:"rolled_back,omitempty"`
}

// Who answers a request, besides models, blocks and the cache.
const (
	ByCaller = "caller"
	ByPerson = "person"
)

// Attempt reads a journal, checking its chain of hashes. It does not run the
// program; [vm.Module.Replay] does.
func Attempt(ctx context.Context, program *ir.Program, journal vm.Journal, run Run) (*evidence.Attempt, error) {
	r := &reader{
		program: program, open: map[uint32]*openCall{}, slots: map[string]*slot{},
		steps: make([]stepNotes, len(program.Manifest.Steps)), index: map[*ir.StepInfo]int{},
		refusals: map[int]string{}, scripts: map[int]string{},
		attempt: &evidence.Attempt{
			ID: run.ID, Agent: cmp.Or(run.Agent, "svm"), Grants: run.Grants, Calls: []evidence.Call{},
			Skill:   evidence.Skill{Name: program.Manifest.Name, Path: run.Origin},
			Lineage: evidence.Lineage{Conversation: run.Conversation, Parent: run.Parent},
		},
	}
	for i := range program.Manifest.Steps {
		r.index[&program.Manifest.Steps[i]] = i
	}
	for event, err := range vm.Events(ctx, program, journal) {
		if err != nil {
			return nil, err
		}
		r.read(event)
	}
	r.closeCalls()
	a := r.attempt
	a.Skill.Program = program.ID()
	if file := program.File("SKILL.md"); file != nil {
		a.Skill.Version = fmt.Sprintf("%x", sha256.Sum256(file.Data))
	}
	a.Steps, a.Rules = r.stepVerdicts(), r.ruleVerdicts()
	return a, nil
}

// reader gathers an attempt from a journal's events.
type reader struct {
	program *ir.Program
	attempt *evidence.Attempt
	entry   string
	open    map[uint32]*openCall
	slots   map[string]*slot // by key
	steps   []stepNotes
	index   map[*ir.StepInfo]int

	// By index in the attempt's calls:
	refusals map[int]string // what a never rule or a policy said
	scripts  map[int]string // as a guard saw them, without their values

	unseen   []evidence.Receipt // where a caller may have worked with its own tools
	failedAt string             // the step that ended the run
}

func (r *reader) receipt(e vm.Event) evidence.Receipt {
	return evidence.Receipt{Run: r.attempt.ID, Seq: e.Seq, Hash: e.Hash}
}

func (r *reader) read(e vm.Event) {
	a := r.attempt
	a.Ended = e.Time.UTC()
	for _, visit := range e.Visits {
		if visit.Step >= 0 && visit.Step < len(r.steps) {
			r.steps[visit.Step].visit(visit, r.receipt(e))
		}
	}
	switch call := r.open[e.Call]; {
	case e.Kind == vm.EntryStart:
		var input vm.Input
		_ = json.Unmarshal(e.Args, &input) // a replay refuses one that does not decode
		a.Began, a.Cwd, a.Skill.Receipt, r.entry = a.Ended, input.Cwd, r.receipt(e), input.Entry
		a.Task = cmp.Or(input.Task, strings.Join(input.Arguments, " "))
	case e.Kind == vm.EntryFinish:
		a.Finished, a.Outcome, a.Output = true, e.Outcome, e.Value
		if e.Error != nil {
			r.failedAt = e.Error.Step
		}
	case e.Kind == vm.EntryBegin:
		r.begin(e)
	case call == nil: // a timer's
	case e.Kind == vm.EntryHold:
		r.hold(call, e)
	case e.Kind == vm.EntryAgain:
		r.again(call, e)
	case e.Kind == vm.EntryEnd:
		delete(r.open, e.Call)
		r.end(call, e)
	}
}

func (r *reader) gap(where evidence.Receipt, format string, args ...any) {
	r.attempt.Gaps = append(r.attempt.Gaps, evidence.Gap{Why: fmt.Sprintf(format, args...), Receipt: where})
}

// IsModel reports whether the name in [evidence.Call.By] is a model's.
func IsModel(by string) bool {
	return !slices.Contains([]string{"", ByCaller, ByPerson, vm.ByCache}, by) && !strings.HasPrefix(by, vm.ByBlock)
}
