package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/block/cycle"
	"github.com/svm/svm/internal/block/repair"
	"github.com/svm/svm/internal/block/shelf"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const (
	// repairOrigin marks a run that asks for a repair. No skill on disk can claim it.
	repairOrigin = "svm:repair"
	// maxRepairRequests is how often a model is asked about one version of a block, or one step of a plan.
	maxRepairRequests = 4
	// repairTime bounds how long a repair may hold up a run's result.
	repairTime = time.Minute
)

var errWaiting = errors.New("the caller has not yet proposed a repair")

// repairRequests puts requests for repairs to a model. Each is a run of its own,
// so it is journalled, counted and bound by policy. The run is named after the
// request, which is therefore never put twice.
type repairRequests struct {
	*Runner
	model   string
	usage   vm.Usage // of those that were new
	last    string   // the latest's run
	waiting *Report
}

// about returns the means to ask about a subject that failed in a run.
func (q *repairRequests) about(subject string, failed *store.Run) repair.Asker {
	return func(ctx context.Context, request string) (edit repair.Edit, err error) {
		prefix := "repair-" + subject + "-"
		id := prefix + shelf.Digest(q.model, failed.ID, request)[:8]
		earlier, err := q.Store.Runs(store.Filter{Prefix: prefix})
		if err != nil {
			return edit, err
		}
		known := slices.IndexFunc(earlier, func(run *store.Run) bool { return run.ID == id })
		if known < 0 && len(earlier) >= maxRepairRequests {
			return edit, &repair.Refusal{Reason: fmt.Sprintf("a model has been asked about it %d times already", len(earlier))}
		}
		program, err := repair.Program(failed.Skill)
		if err != nil {
			return edit, err
		}
		skill := q.newSkill(program, repairOrigin, Ref{Path: repairOrigin})
		text, _ := json.Marshal(request) // a string always marshals
		report, err := q.Exec(ctx, skill, Start{
			Input: vm.Input{Cwd: failed.Input.Cwd, Inputs: map[string]json.RawMessage{repair.Input: text}},
			Run:   id, Model: q.model, Agent: failed.Agent, Conversation: failed.Conversation, NoCache: true,
		})
		if err != nil {
			return edit, err
		}
		if q.last = id; known < 0 || !earlier[known].Finished() {
			q.usage.Add(report.Usage)
		}
		switch report.Outcome {
		case vm.Done:
			return edit, json.Unmarshal(report.Output, &edit)
		case vm.Waiting:
			q.waiting = report
			return edit, errWaiting
		}
		return edit, &repair.Refusal{Reason: fmt.Sprintf("its request is %s: %v", report.Outcome, report.Error)}
	}
}

// mend repairs a block after the run of its trigger, and says what came of that.
func (q *repairRequests) mend(ctx context.Context, e *cycle.Entry, trigger shelf.Trigger, run *store.Run, skill *Skill) (string, error) {
	traces, err := block.Traces(ctx, run.ID, skill.Program, q.Store.Journal(run))
	if err != nil {
		return "", err
	}
	q.last = ""
	job := repair.Job{Blocks: q.Blocks(), Version: e.ID, Trigger: trigger, Traces: traces, Skill: skill.Program, Options: q.options()}
	mended, err := repair.Block(ctx, job, q.about(e.ID, run))
	var news string
	if _, refused := errors.AsType[*repair.Refusal](err); refused {
		news = fmt.Sprintf("block %s (%s) was not repaired: %v", e.Name, e.ID, err)
	} else if err != nil {
		return "", err
	} else {
		news = fmt.Sprintf("block %s has a new version, %s (%s): %s", e.Name, mended.ID, mended.State, mended.Reason)
	}
	if q.last != "" {
		news += "; svm trace " + q.last + " shows the request"
	}
	return news, nil
}

// repairBlocks repairs the blocks that have just failed in a run whose model then
// did their job. A caller is asked for nothing that it did not start.
func (r *Runner) repairBlocks(ctx context.Context, s *sitting) (notices []cycle.Notice) {
	run := s.run
	if run.Outcome != vm.Done || run.Model == Caller || run.DryRun || run.Agent == TestAgent || run.Usage.ModelCalls == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, repairTime)
	defer cancel()
	requests := &repairRequests{Runner: r, model: run.Model}
	for _, e := range r.Blocks().List(cycle.Filter{Skill: s.skill.ID}).Blocks {
		trigger := repair.Due(e)
		if trigger == nil || trigger.Run != run.ID {
			continue
		}
		if news, err := requests.mend(ctx, e, *trigger, run, s.skill); err != nil {
			notices = append(notices, cycle.Notice{Problem: ir.AsError(err, ir.EInternal)})
		} else {
			notices = append(notices, cycle.Notice{Text: news})
		}
	}
	return notices
}
