// Package remote is the client of a fleet: it submits runs, follows them, and
// brings their files and evidence back. Its reports are the local runner's.
package remote

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/svm/svm/fleet/internal/blob"
	"github.com/svm/svm/fleet/internal/flow"
	"github.com/svm/svm/fleet/internal/saved"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const (
	retryPause = time.Second
	// patience is how long a client waits before it asks whether there is any worker.
	patience = 5 * time.Second
	// serverPatience outlasts a restart. Within it the SDK repeats a request, which the server takes only once.
	serverPatience = 90 * time.Second
)

// A Client is safe for concurrent use.
type Client struct {
	Temporal client.Client
	Blobs    *blob.Store
	Queue    string
	// Detach has orders return once the fleet has them, with the outcome [store.Running].
	Detach bool
	// Observe, if set, is told of each call that a run begins while the client waits for it.
	Observe func(vm.Event)
	// Note, if set, is told why a wait is long.
	Note func(text string)
}

// Resume answers a run's request, or makes it go on.
func (c *Client) Resume(ctx context.Context, id string, a runner.Answer) (*runner.Report, error) {
	return c.send(ctx, id, &saved.Order{Command: saved.Resume, Request: a.Request, Value: a.Value, Model: a.Model})
}

// Approve continues a run with a person's decision or with wider grants.
func (c *Client) Approve(ctx context.Context, id string, a runner.Approval) (*runner.Report, error) {
	return c.send(ctx, id, &saved.Order{
		Command: saved.Approve, Request: a.Request, Decision: a.Decision, Value: a.Value, Caps: a.Caps, Unconfined: a.Unconfined,
	})
}

func (c *Client) post(ctx context.Context, order *saved.Order) (*flow.Order, error) {
	body, err := c.Blobs.PutValue(ctx, order)
	return &flow.Order{Ticket: rand.Text(), Body: body}, err
}

// send gives an order to a run that exists. If the run is under way, an order
// that only asks it to go on waits for it to stop.
func (c *Client) send(ctx context.Context, id string, order *saved.Order) (*runner.Report, error) {
	posted, err := c.post(ctx, order)
	if err != nil {
		return nil, err
	}
	defer c.warnIfUnserved(ctx)()
	for {
		w, err := c.describe(ctx, id)
		if err != nil {
			return nil, err
		}
		if !w.open {
			return c.consult(ctx, id, order)
		}
		update, err := c.Temporal.UpdateWorkflow(ctx, client.UpdateWorkflowOptions{
			WorkflowID: id, UpdateName: flow.Update, Args: []any{posted}, WaitForStage: client.WorkflowUpdateStageCompleted,
		})
		if err == nil {
			err = update.Get(ctx, nil)
		}
		var refusal *temporal.ApplicationError
		switch {
		case err == nil:
			return c.await(ctx, w, posted.Ticket, order)
		case errors.As(err, new(*serviceerror.NotFound)): // it has just finished
		case !errors.As(err, &refusal) || refusal.Type() != flow.Busy:
			return nil, serverError(ctx, err)
		case order.Command == saved.Approve || order.Value != nil || order.Request != "":
			busy := ir.Errorf(ir.ERunBusy, "a worker is running %s", id).Hintf("wait for it to stop, or end the run with svm cancel")
			return &runner.Report{Run: id, Outcome: vm.Blocked, Error: busy, Next: "svm resume " + id}, nil
		case c.Detach:
			return underWay(id), nil
		default:
			if _, err := c.follow(ctx, w, func(s *flow.Standing) bool { return !s.Active() }); err != nil {
				return interrupted(ctx, id, err)
			}
		}
	}
}

func underWay(id string) *runner.Report {
	return &runner.Report{Run: id, Outcome: store.Running, Next: "svm resume " + id}
}

// interrupted reports a wait that the user has broken off, and passes any other error on.
func interrupted(ctx context.Context, id string, err error) (*runner.Report, error) {
	if ctx.Err() == nil {
		return nil, err
	}
	r := underWay(id)
	r.Outcome, r.Error = vm.Blocked, ir.Errorf(ir.EInterrupted, "stopped watching run %s, which goes on", id).Hintf("svm cancel %s ends it", id)
	return r, nil
}

// await follows a run to the stop that answers an order.
func (c *Client) await(ctx context.Context, w *workflow, ticket string, order *saved.Order) (*runner.Report, error) {
	if c.Detach {
		return underWay(w.id), nil
	}
	answered := func(s *flow.Standing) bool { return s.Ticket == ticket && !s.Active() }
	s, err := c.follow(ctx, w, answered)
	if err != nil {
		return interrupted(ctx, w.id, err)
	}
	if !answered(s) {
		return c.consult(ctx, w.id, order)
	}
	return c.reply(ctx, w.id, s.Position)
}

// reply reads how a sitting ended.
func (c *Client) reply(ctx context.Context, id string, p flow.Position) (*runner.Report, error) {
	if p.Stop.Trouble != "" {
		why := ir.Errorf(ir.EStore, "on the worker: %s", p.Stop.Trouble).Hintf("every worker and client needs the same --blobs; put the cause right, and try again")
		if p.State == "" {
			return nil, why
		}
		return &runner.Report{Run: id, Outcome: vm.Blocked, Error: why, Next: "svm resume " + id}, nil
	}
	var reply saved.Reply
	if err := c.Blobs.GetValue(ctx, p.Stop.Reply, &reply); err != nil {
		return nil, err
	}
	if reply.Error != nil {
		return nil, reply.Error
	}
	return reply.Report, nil
}

// consult puts an order to a run whose workflow has closed. The runner moves no
// finished run, so a copy here gives the answer that a worker would.
func (c *Client) consult(ctx context.Context, id string, order *saved.Order) (*runner.Report, error) {
	m, err := c.Mirror(ctx, id)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	if !m.record.Finished() {
		return nil, ir.Errorf(ir.ECancelled, "the workflow of run %s was ended before the run was", id).Hintf("svm trace %s shows what it did; start a new run", id)
	}
	skill, err := order.Skill(ctx, c.Blobs, m.Runner)
	if err != nil {
		return nil, err
	}
	if order.Model == m.record.Model {
		order.Model = "" // only workers need know it
	}
	return order.Carry(ctx, saved.Venue{Runner: m.Runner, Skill: skill, Run: id, Cwd: m.record.Input.Cwd})
}

// Cancel ends an unfinished run as failed, and stops its commands. A finished run stays as it is.
func (c *Client) Cancel(ctx context.Context, id string) (*runner.Report, error) {
	w, err := c.describe(ctx, id)
	if err != nil {
		return nil, err
	}
	if w.open {
		defer c.warnIfUnserved(ctx)()
		if err := c.Temporal.CancelWorkflow(ctx, id, ""); err != nil && !errors.As(err, new(*serviceerror.NotFound)) {
			return nil, serverError(ctx, err)
		}
		if _, err := c.follow(ctx, w, func(*flow.Standing) bool { return false }); err != nil {
			return nil, err
		}
	}
	return c.consult(ctx, id, &saved.Order{Command: saved.Resume})
}

// warnIfUnserved explains a wait that no worker is there to end.
func (c *Client) warnIfUnserved(ctx context.Context) (stop func() bool) {
	return time.AfterFunc(patience, func() {
		queue, err := c.Temporal.DescribeTaskQueue(ctx, c.Queue, enums.TASK_QUEUE_TYPE_WORKFLOW)
		if err == nil && len(queue.GetPollers()) == 0 {
			c.note("no worker serves the queue " + c.Queue + "; the run waits for one, which svm-fleet worker starts")
		}
	}).Stop
}

func (c *Client) note(text string) {
	if c.Note != nil {
		c.Note(text)
	}
}

func serverError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ir.Errorf(ir.EInterrupted, "stopped before Temporal answered").Hintf("svm runs shows where runs stand")
	}
	return ir.Errorf(ir.EStore, "Temporal did not take the request: %v", err).Hintf("check --address and --namespace, and that the server is up")
}
