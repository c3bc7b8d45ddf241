package saved

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/svm/svm/fleet/internal/blob"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/vm"
)

// The commands of an [Order].
const (
	Exec    = "exec"
	Resume  = "resume"
	Approve = "approve"
)

// An Order is one command about a run. Its fields mean what those of
// [runner.Start], [runner.Answer] and [runner.Approval] do.
type Order struct {
	Command string `json:"command"`

	Module       blob.Handle `json:"module,omitempty"`
	Sent         blob.Handle `json:"sent,omitempty"`
	Input        vm.Input    `json:"input,omitzero"`
	Agent        string      `json:"agent,omitempty"`
	Conversation string      `json:"conversation,omitempty"`
	Unattended   bool        `json:"unattended,omitempty"`
	NoCache      bool        `json:"no_cache,omitempty"`

	Caps       []string        `json:"caps,omitempty"`
	Unconfined bool            `json:"unconfined,omitempty"`
	Model      string          `json:"model,omitempty"`
	Request    string          `json:"request,omitempty"`
	Decision   string          `json:"decision,omitempty"`
	Value      json.RawMessage `json:"value,omitempty"`
}

// A Venue is where an order is carried out.
type Venue struct {
	Runner   *runner.Runner
	Skill    *runner.Skill // from [Order.Skill]
	Run, Cwd string
	Observe  func(vm.Event)
}

// Carry hands the order to the runner that the local commands use.
func (o *Order) Carry(ctx context.Context, v Venue) (*runner.Report, error) {
	switch o.Command {
	case Exec:
		start := runner.Start{
			Input: o.Input, Run: v.Run, Caps: o.Caps, Model: o.Model, Agent: o.Agent, Conversation: o.Conversation,
			Unattended: o.Unattended, Unconfined: o.Unconfined, NoCache: o.NoCache, Observe: v.Observe,
		}
		start.Cwd = v.Cwd
		return v.Runner.Exec(ctx, v.Skill, start)
	case Approve:
		return v.Runner.Approve(ctx, v.Run, runner.Approval{
			Request: o.Request, Decision: o.Decision, Value: o.Value, Caps: o.Caps, Unconfined: o.Unconfined, Observe: v.Observe,
		})
	}
	return v.Runner.Resume(ctx, v.Run, runner.Answer{Request: o.Request, Value: o.Value, Model: o.Model, Observe: v.Observe})
}

// Skill returns the program of an exec order, and nil for any other. Its module is
// loaded as any from outside is: only the bytecode is taken, and it is verified.
func (o *Order) Skill(ctx context.Context, blobs *blob.Store, r *runner.Runner) (*runner.Skill, error) {
	if o.Command != Exec {
		return nil, nil
	}
	wasm, err := blobs.Get(ctx, o.Module)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(r.Store.Dir(), "submitted.wasm")
	if err := os.WriteFile(path, wasm, 0o600); err != nil {
		return nil, err
	}
	return r.Load(runner.Ref{Path: path})
}
