package remote

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/serviceerror"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"google.golang.org/grpc/codes"

	"github.com/svm/svm/fleet/internal/blob"
	"github.com/svm/svm/fleet/internal/flow"
	"github.com/svm/svm/fleet/internal/saved"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// A workflow is what Temporal knows of a run. It is read from the memo and the
// history, which takes no worker and is no billed action, where a query is both.
type workflow struct {
	id, execution string
	open          bool
	began         time.Time
	events        int64 // of the execution, that standing reflects
	standing      flow.Standing
}

func (c *Client) describe(ctx context.Context, id string) (*workflow, error) {
	patient, cancel := context.WithTimeout(ctx, serverPatience)
	defer cancel()
	described, err := c.Temporal.DescribeWorkflow(patient, id, "")
	info := cmp.Or(described, new(client.WorkflowExecutionDescription)).RawResponse.GetWorkflowExecutionInfo()
	if errors.As(err, new(*serviceerror.NotFound)) || err == nil && info.GetType().GetName() != flow.Workflow {
		return nil, ir.Errorf(ir.EUsage, "the fleet has no run %q", id).Hintf("svm runs lists them")
	} else if err != nil {
		return nil, serverError(ctx, err)
	}
	return workflowOf(info)
}

func workflowOf(info *workflowpb.WorkflowExecutionInfo) (*workflow, error) {
	w := &workflow{
		id: info.GetExecution().GetWorkflowId(), execution: info.GetExecution().GetRunId(), began: info.GetStartTime().AsTime(),
		open: info.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING, events: info.GetHistoryLength(),
	}
	return w, w.remember(info.GetMemo())
}

func (w *workflow) remember(memo *common.Memo) error {
	w.standing = flow.Standing{}
	return converter.GetDefaultDataConverter().FromPayload(memo.GetFields()[flow.Memo], &w.standing)
}

// apply brings the standing up to an event.
func (w *workflow) apply(event *history.HistoryEvent) (err error) {
	w.events = event.GetEventId()
	switch event.GetEventType() {
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_STARTED:
		w.standing = flow.Standing{}
		err = converter.GetDefaultDataConverter().FromPayloads(event.GetWorkflowExecutionStartedEventAttributes().GetInput(), &w.standing)
	case enums.EVENT_TYPE_WORKFLOW_PROPERTIES_MODIFIED:
		err = w.remember(event.GetWorkflowPropertiesModifiedEventAttributes().GetUpsertedMemo())
	case enums.EVENT_TYPE_ACTIVITY_TASK_COMPLETED:
		var p flow.Position
		err = converter.GetDefaultDataConverter().FromPayloads(event.GetActivityTaskCompletedEventAttributes().GetResult(), &p)
		if p.Stop == nil && p.After(w.standing.Position) { // a stop comes as a memo
			w.standing.Position = p
		}
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_CONTINUED_AS_NEW:
		w.execution, w.events = event.GetWorkflowExecutionContinuedAsNewEventAttributes().GetNewExecutionRunId(), 0
	}
	return err
}

// read applies the events that w lacks, across continue-as-new, until done says so or they end.
func (c *Client) read(ctx context.Context, w *workflow, wait bool, done func() bool) error {
	for execution := ""; execution != w.execution; {
		execution = w.execution
		for events := c.Temporal.GetWorkflowHistory(ctx, w.id, execution, wait, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			event, err := events.Next()
			if err == nil && event.GetEventId() > w.events {
				if err = w.apply(event); err == nil && done() {
					return nil
				}
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// follow waits until a run stands as wanted or its workflow closes. It outlasts a restart of the server.
func (c *Client) follow(ctx context.Context, w *workflow, wanted func(*flow.Standing) bool) (*flow.Standing, error) {
	if wanted(&w.standing) {
		return &w.standing, nil
	}
	p := &progress{Client: c, state: w.standing.Position.State}
	for told := false; ; told = true {
		err := c.read(ctx, w, true, func() bool {
			p.show(ctx, w.standing.Position.State)
			return wanted(&w.standing)
		})
		if err == nil {
			return &w.standing, nil
		}
		if code := serviceerror.ToStatus(err).Code(); ctx.Err() != nil || code != codes.Unavailable && code != codes.DeadlineExceeded && code != codes.Canceled {
			return nil, serverError(ctx, err)
		}
		if !told {
			c.note("Temporal does not answer; still waiting for run " + w.id)
		}
		time.Sleep(retryPause)
	}
}

// progress tells the client's observer of the entries that successive states add.
type progress struct {
	*Client
	state blob.Handle // the last one shown
	ready bool
	steps []ir.StepInfo
	next  int
}

// show passes over any failure: progress is a courtesy, and the run's report does not depend on it.
func (p *progress) show(ctx context.Context, h blob.Handle) {
	if p.Observe == nil || h == p.state {
		return
	}
	var state, before saved.State
	if p.Blobs.GetValue(ctx, h, &state) != nil {
		return
	}
	if !p.ready {
		wasm, err := p.Blobs.Get(ctx, state.Module)
		if err != nil || p.state != "" && p.Blobs.GetValue(ctx, p.state, &before) != nil {
			return
		}
		program, err := vm.Extract(wasm)
		if err != nil {
			return
		}
		p.ready, p.steps, p.next = true, program.Manifest.Steps, before.Length
	}
	entries, _ := state.Since(ctx, p.Blobs, p.next)
	for _, e := range entries {
		if event, begins := beginning(e, p.steps); begins {
			p.Observe(event)
		}
	}
	p.state, p.next = h, p.next+len(entries)
}

func beginning(e vm.Entry, steps []ir.StepInfo) (vm.Event, bool) {
	begin, ok := saved.Begun(e)
	if !ok || begin.Call.Step < 0 || begin.Call.Step >= len(steps) {
		return vm.Event{}, false
	}
	call := begin.Call
	return vm.Event{Seq: e.Seq, Kind: e.Kind, Call: e.Call, Import: begin.Import, Key: call.Key, Step: &steps[call.Step], Args: call.Args, ByModel: call.ByModel}, true
}
