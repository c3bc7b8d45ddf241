package remote

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/svm/svm/fleet/internal/blob"
	"github.com/svm/svm/fleet/internal/flow"
	"github.com/svm/svm/fleet/internal/saved"
	"github.com/svm/svm/fleet/internal/tree"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// A Submission is a run for the fleet. Its Cwd is the folder that Send starts from.
type Submission struct {
	runner.Start
	// Local is the submitter's own runner, and Skill's program is all that the workers will know of the skill.
	Local *runner.Runner
	Skill *runner.Skill
	// Send lists the files and folders that the run's folder starts with.
	Send []string
}

// Exec starts a run, or continues the one that the submission names.
func (c *Client) Exec(ctx context.Context, s Submission) (*runner.Report, error) {
	if s.Run == "" {
		id := make([]byte, 10) // twice a local one, for the many more runs that must not collide
		_, _ = rand.Read(id)   // never fails
		s.Run = hex.EncodeToString(id)
	}
	order, err := c.pack(ctx, s)
	if err != nil {
		return nil, err
	}
	posted, err := c.post(ctx, order)
	if err != nil {
		return nil, err
	}
	standing := flow.Standing{Skill: s.Skill.Name(), Agent: s.Agent, Pending: posted}
	patient, cancel := context.WithTimeout(ctx, serverPatience)
	defer cancel()
	started, err := c.Temporal.ExecuteWorkflow(patient, client.StartWorkflowOptions{
		ID: s.Run, TaskQueue: c.Queue, Memo: map[string]any{flow.Memo: standing},
		WorkflowIDReusePolicy:                    enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE_FAILED_ONLY,
		WorkflowExecutionErrorWhenAlreadyStarted: true,
	}, flow.Workflow, standing)
	if errors.As(err, new(*serviceerror.WorkflowExecutionAlreadyStarted)) {
		return c.send(ctx, s.Run, order)
	} else if err != nil {
		return nil, serverError(ctx, err)
	}
	defer c.warnIfUnserved(ctx)()
	return c.await(ctx, &workflow{id: s.Run, execution: started.GetRunID(), standing: standing}, posted.Ticket, order)
}

// pack checks a submission as a local run would be, and stores its program and files.
func (c *Client) pack(ctx context.Context, s Submission) (*saved.Order, error) {
	trial := s.Start
	trial.Model = runner.Caller // which models there are is for the workers to say
	if _, err := s.Local.Missing(s.Skill, trial); err != nil {
		return nil, err
	}
	order := &saved.Order{
		Command: saved.Exec, Input: s.Input, Caps: s.Caps, Model: s.Model, Agent: s.Agent, Conversation: s.Conversation,
		Unattended: s.Unattended, Unconfined: s.Unconfined, NoCache: s.NoCache,
	}
	order.Input.Cwd = ""
	wasm, err := vm.Link(s.Skill.Program)
	if err != nil {
		return nil, err
	}
	if order.Module, err = c.Blobs.Put(ctx, bytes.NewReader(wasm)); err != nil {
		return nil, err
	}
	order.Sent, err = c.sendFiles(ctx, s)
	return order, err
}

func (c *Client) sendFiles(ctx context.Context, s Submission) (blob.Handle, error) {
	if len(s.Send) == 0 {
		return "", nil
	}
	cwd := grant.Real(s.Cwd)
	var chosen []string
	for _, path := range s.Send {
		abs, err := grant.Abs(path, cwd)
		if err == nil {
			_, err = os.Stat(abs)
		}
		if err != nil {
			return "", ir.Errorf(ir.EUsage, "cannot send %s: %v", path, err).Hintf("check the path")
		}
		real := grant.Real(abs)
		if !grant.Within(real, cwd) {
			return "", ir.Errorf(ir.EUsage, "cannot send %s, which leads outside the working folder", path).
				Hintf("files keep their paths from the working folder, so copy it there or start from a folder above it")
		}
		chosen = append(chosen, filepath.Clean(abs), real) // a link goes with what it leads to
	}
	// The store holds keys, and the blobs would come to hold themselves.
	private := append(c.Blobs.Folders(), grant.Real(s.Local.Store.Dir()))
	folder := tree.Folder{Dir: cwd, Skip: func(path string) bool {
		path = filepath.Join(cwd, path)
		return slices.Contains(private, path) || !slices.ContainsFunc(chosen, func(top string) bool { return grant.Within(path, top) || grant.Within(top, path) })
	}}
	h, err := folder.Store(ctx, c.Blobs)
	if err != nil {
		return "", ir.AsError(err, ir.EUsage)
	}
	return h, nil
}
