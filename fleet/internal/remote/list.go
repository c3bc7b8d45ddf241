package remote

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"go.temporal.io/api/workflowservice/v1"
	"golang.org/x/sync/errgroup"

	"github.com/svm/svm/fleet/internal/flow"
	"github.com/svm/svm/fleet/internal/saved"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const readers = 16

// Runs lists the queue's runs, the newest first. Under a limit, Temporal picks
// the unfinished ones and then those that finished last.
func (c *Client) Runs(ctx context.Context, filter store.Filter) ([]runner.Summary, error) {
	workflows, err := c.list(ctx, filter)
	if err != nil {
		return nil, err
	}
	summaries := make([]runner.Summary, len(workflows))
	var reads errgroup.Group
	reads.SetLimit(readers)
	for i, w := range workflows {
		reads.Go(func() error {
			summaries[i] = summarise(w, c.record(ctx, w))
			return ctx.Err()
		})
	}
	if err := reads.Wait(); err != nil {
		return nil, serverError(ctx, err)
	}
	slices.SortStableFunc(summaries, func(a, b runner.Summary) int { return b.Created.Compare(a.Created) })
	return summaries, nil
}

func (c *Client) list(ctx context.Context, filter store.Filter) (found []*workflow, err error) {
	status := `!= "ContinuedAsNew"`
	if filter.Unfinished {
		status = `= "Running"`
	}
	request := &workflowservice.ListWorkflowExecutionsRequest{
		Query: fmt.Sprintf("WorkflowType = %q AND TaskQueue = %q AND ExecutionStatus %s", flow.Workflow, c.Queue, status),
	}
	listed := map[string]bool{} // the name of a refused run may have been used again
	for {
		page, err := c.Temporal.ListWorkflow(ctx, request)
		if err != nil {
			return nil, serverError(ctx, err)
		}
		for _, info := range page.GetExecutions() {
			w, err := workflowOf(info)
			if err != nil {
				return nil, serverError(ctx, err)
			}
			if s := w.standing; listed[w.id] || cmp.Or(filter.Skill, s.Skill) != s.Skill || cmp.Or(filter.Agent, s.Agent) != s.Agent {
				continue
			}
			if listed[w.id], found = true, append(found, w); len(found) == filter.Limit {
				return found, nil
			}
		}
		if request.NextPageToken = page.GetNextPageToken(); len(request.NextPageToken) == 0 {
			return found, nil
		}
	}
}

// record returns a run's record as of its last stop, or what can be said without one.
func (c *Client) record(ctx context.Context, w *workflow) *store.Run {
	run := &store.Run{ID: w.id, Skill: w.standing.Skill, Agent: w.standing.Agent, Outcome: vm.Failed, Created: w.began, Updated: w.began}
	var state saved.State
	var err error
	if p := w.standing.Position; p.State != "" {
		if err = c.Blobs.GetValue(ctx, p.State, &state); err == nil {
			err = c.Blobs.GetValue(ctx, state.Record, run)
		}
	} else if p.Stop != nil {
		_, err = c.reply(ctx, w.id, p)
	}
	if err != nil {
		if run.Error = ir.AsError(err, ir.EStore); w.standing.Position.State != "" {
			run.Outcome = vm.Blocked
		}
	}
	return run
}

func summarise(w *workflow, run *store.Run) runner.Summary {
	s := runner.Summary{
		Run: run.ID, Skill: run.Skill, Entry: run.Input.Entry, Program: run.Program, Outcome: run.Outcome,
		Cwd: run.Input.Cwd, Caps: append([]string{}, run.Grants...), Unconfined: run.Unconfined, Model: run.Model,
		Agent: run.Agent, Conversation: run.Conversation, Request: run.Request, Error: run.Error,
		Usage: run.Usage, Created: run.Created.Local(), Updated: run.Updated.Local(),
	}
	switch {
	case w.open && w.standing.Active():
		s.Outcome, s.Request, s.Error = store.Running, nil, nil
	case !w.open && w.standing.Active(), !w.open && !run.Finished() && run.Error == nil:
		s.Outcome, s.Request = vm.Failed, nil
		s.Error = ir.Errorf(ir.ECancelled, "its workflow was ended before the run was")
	case run.Outcome == store.Running:
		s.Outcome = runner.Interrupted
	}
	return s
}
