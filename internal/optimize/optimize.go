// Package optimize turns a skill's past runs into changes to its plan. [Study.Tune]
// makes those that follow from the records alone, and [Study.Mend] has a model repair a step.
package optimize

import (
	"context"
	"fmt"
	"slices"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/planedit"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// The kinds of [Change].
const (
	Block    = "block"
	Retry    = "retry"
	Needs    = "needs"
	Timeout  = "timeout"
	Turns    = "turns"
	Constant = "constant"
	Type     = "type"
	Repair   = "repair"
)

// Change is something to review, and the runs that are the evidence for it.
type Change struct {
	Kind  string   `json:"kind"`
	Entry string   `json:"entry,omitempty"`
	Step  string   `json:"step"`
	Why   string   `json:"why"`
	Runs  []string `json:"runs"`
}

// Run is what is known of a past run.
type Run struct {
	ID      string
	Input   vm.Input
	Grants  []string
	Error   *ir.Error // that failed or blocked it
	Journal vm.Journal

	events []vm.Event
	traces []*block.Trace
}

// Read decodes a run's journal.
func (r *Run) Read(ctx context.Context, p *ir.Program) (err error) {
	for event, err := range vm.Events(ctx, p, r.Journal) {
		if err != nil {
			return err
		}
		r.events = append(r.events, event)
	}
	r.traces, err = block.Traces(ctx, r.ID, p, r.Journal)
	return err
}

// Study is the work on one plan. Its runs are of that plan, the newest first, and have been read.
type Study struct {
	*planedit.Draft
	Runs []*Run
	// Changes were made, and Notes say what was seen and led to none.
	Changes, Notes []Change
}

// A subject is a step, and what became of it in the runs.
type subject struct {
	*plantree.Step
	entry, id string
	failed    []*Run // that ended at it
	passed    []*Run // that got past it
}

func (s *Study) subjects() (all []subject) {
	for index, info := range s.Program.Manifest.Steps {
		step := s.Step(info.Entry, info.ID)
		if step == nil || info.Skill != "" || info.Kind == ir.OperatorKind {
			continue
		}
		t := subject{Step: step, entry: info.Entry, id: info.ID}
		for _, run := range s.Runs {
			switch {
			case run.Input.Entry != info.Entry:
			case run.Error != nil && run.Error.Step == info.ID:
				t.failed = append(t.failed, run)
			case run.Error == nil && run.entered(index):
				t.passed = append(t.passed, run)
			}
		}
		all = append(all, t)
	}
	return all
}

func (r *Run) entered(step int) bool {
	return slices.ContainsFunc(r.events, func(e vm.Event) bool {
		return slices.ContainsFunc(e.Visits, func(v vm.Visit) bool { return v.Step == step && v.Entered > 0 })
	})
}

// failures returns the runs that ended at a step with an error of some kind.
func (t subject) failures(is func(*ir.Error) bool) []*Run {
	return slices.DeleteFunc(slices.Clone(t.failed), func(run *Run) bool { return !is(run.Error) })
}

func fault(classes ...string) func(*ir.Error) bool {
	return func(e *ir.Error) bool { return slices.Contains(classes, e.Fault) }
}

func (t subject) change(kind string, runs []*Run, format string, args ...any) Change {
	c := Change{Kind: kind, Entry: t.entry, Step: t.id, Why: fmt.Sprintf(format, args...)}
	for _, run := range runs {
		c.Runs = append(c.Runs, run.ID)
	}
	return c
}
