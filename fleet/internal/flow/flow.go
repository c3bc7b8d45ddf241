// Package flow is the Temporal workflow of a run. It decides which worker holds
// the run and when each effect may start. It never sees the program or a value:
// the guest runs on the holder, so a history stays small, replays in
// microseconds, and does not depend on the release of the interpreter.
package flow

import (
	"errors"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// Linger is how long a worker keeps the folder of a run that has stopped.
const Linger = 5 * time.Minute

const (
	// A history is continued as new at the first quiet moment past softLimit
	// events, and at any moment past hardLimit. Temporal warns at 10,240.
	softLimit = 2000
	hardLimit = 6000
	// svm holds each effect to its own timeout, and heartbeats find a dead worker.
	noLimit    = 366 * 24 * time.Hour
	maxBackoff = 30 * time.Second
)

// Flow holds a worker's settings for the workflow. They shape only timeouts,
// which a replay does not compare, so workers may differ in them.
type Flow struct {
	// Lease is how long a holder may be silent before it is asked again, and
	// then before it is given up.
	Lease time.Duration
}

type run struct {
	Flow
	Standing
	id string

	underWay map[uint32]bool // the calls that have an activity; 0 is a halt
	lost     bool            // the holder has failed to answer since it last did
	changed  bool
}

// Run is the workflow.
func (f Flow) Run(outer workflow.Context, s Standing) error {
	r := &run{Flow: f, Standing: s, id: workflow.GetInfo(outer).WorkflowExecution.ID, underWay: map[uint32]bool{}}
	// A cancelled run still has a journal to close, so its activities go on.
	ctx, _ := workflow.NewDisconnectedContext(outer)
	workflow.Go(ctx, func(ctx workflow.Context) {
		outer.Done().Receive(ctx, nil)
		r.Cancel, r.changed = true, true
	})
	err := workflow.SetUpdateHandlerWithOptions(ctx, Update, r.accept, workflow.UpdateHandlerOptions{Validator: r.admit})
	for err == nil {
		stop := r.Position.Stop
		switch idle := len(r.underWay) == 0; {
		case stop != nil && stop.Finished:
			return nil
		case stop != nil && r.Position.State == "":
			// Only a failed workflow's ID may be used again, as a refused run's name may locally.
			return temporal.NewApplicationError("the run was refused before it began", "refused")
		case r.tooLong(ctx, idle):
			// An effect that is under way is not disturbed: the next history asks for it again.
			return workflow.NewContinueAsNewError(ctx, Workflow, r.Standing)
		case r.Pending != nil || r.Cancel && stop != nil || r.lost && idle:
			err = r.sit(ctx)
		default:
			r.dispatch(ctx)
			r.changed = false
			err = workflow.Await(ctx, func() bool { return r.changed })
		}
	}
	return err
}

func (r *run) admit(workflow.Context, Order) error {
	if r.Active() || r.Cancel || r.Position.Stop.Finished {
		return temporal.NewApplicationError("the run is under way", Busy)
	}
	return nil
}

func (r *run) accept(ctx workflow.Context, order Order) error {
	if err := r.admit(ctx, order); err != nil {
		return err // another came in the same workflow task
	}
	r.Pending, r.changed = &order, true
	return r.publish(ctx)
}

func (r *run) publish(ctx workflow.Context) error {
	return workflow.UpsertMemo(ctx, map[string]any{Memo: r.Standing})
}

func (r *run) tooLong(ctx workflow.Context, idle bool) bool {
	info := workflow.GetInfo(ctx)
	length := info.GetCurrentHistoryLength()
	return length > hardLimit+len(r.Position.Calls)*6 || idle && !r.lost && (length > softLimit || info.GetContinueAsNewSuggested())
}

// start schedules one attempt of an activity, on the holder's queue if one is given.
func (r *run) start(ctx workflow.Context, name, holder, label string, argument any) workflow.Future {
	options := workflow.ActivityOptions{
		TaskQueue: holder, Summary: label, StartToCloseTimeout: noLimit, HeartbeatTimeout: r.Lease,
		RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1},
	}
	if holder != "" {
		options.ScheduleToStartTimeout = r.Lease
	}
	return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, options), name, argument)
}

// sit finds a worker for the run: the one that has its folder if it answers, or else any.
func (r *run) sit(ctx workflow.Context) error {
	holder := ""
	if r.Position.Stop != nil && workflow.Now(ctx).Sub(r.Stopped) < Linger {
		holder = r.Position.Holder
	}
	for backoff := time.Second; !r.tooLong(ctx, false); holder = "" {
		// Each try has its own turn, so that a worker can tell a late one from the current one.
		r.Turn++
		task := Task{Run: r.id, Turn: r.Turn, State: r.Position.State, Cancel: r.Cancel}
		if r.Pending != nil {
			task.Order = r.Pending.Body
		}
		var p Position
		err := r.start(ctx, Sit, holder, "", task).Get(ctx, &p)
		if err == nil {
			if r.Pending != nil {
				r.Ticket, r.Pending = r.Pending.Ticket, nil
			}
			r.underWay = map[uint32]bool{}
			if err := r.move(ctx, p); err != nil || !task.Cancel || p.Stop != nil && p.Stop.Finished {
				return err
			}
			return temporal.NewApplicationError("the run was cancelled, but its journal could not be closed", "cancelled")
		}
		if holder == "" && !temporal.IsTimeoutError(err) {
			if err := workflow.Sleep(ctx, backoff); err != nil {
				return err
			}
			backoff = min(2*backoff, maxBackoff)
		}
	}
	return nil
}

// move commits the run to a position, unless it has been further.
func (r *run) move(ctx workflow.Context, p Position) error {
	if r.lost = false; !p.After(r.Position) {
		return nil
	}
	if r.Position = p; p.Stop == nil {
		return nil
	}
	r.Stopped = workflow.Now(ctx)
	return r.publish(ctx)
}

// dispatch gives an activity to each open call that has none.
func (r *run) dispatch(ctx workflow.Context) {
	if r.Position.Stop != nil || r.lost {
		return
	}
	calls := r.Position.Calls
	if r.Cancel {
		calls = []Call{{}}
	}
	for _, call := range slices.DeleteFunc(slices.Clone(calls), func(c Call) bool { return r.underWay[c.ID] }) {
		r.underWay[call.ID] = true
		at := r.Position
		workflow.Go(ctx, func(ctx workflow.Context) { r.perform(ctx, at, call) })
	}
}

func (r *run) perform(ctx workflow.Context, at Position, call Call) {
	first, second := Effect, Rejoin
	if call.ID == 0 {
		first, second = Halt, Halt
	}
	var p Position
	step := Step{Run: r.id, Turn: at.Turn, Call: call.ID}
	err := r.start(ctx, first, at.Holder, call.Label, step).Get(ctx, &p)
	// Silence may be the server's own absence, and the holder may well have the
	// result. It is asked only once more: a frozen worker's open polls still take tasks.
	if refusal := (*temporal.ApplicationError)(nil); err != nil && (!errors.As(err, &refusal) || refusal.Type() != Gone) {
		err = r.start(ctx, second, at.Holder, call.Label, step).Get(ctx, &p)
	}
	if at.Turn != r.Turn {
		return // a later sitting has begun
	}
	delete(r.underWay, call.ID)
	if r.changed = true; err != nil || r.move(ctx, p) != nil {
		r.lost = r.Position.Stop == nil
	}
}
