package remote

import (
	"context"
	"errors"
	"os"

	"github.com/svm/svm/fleet/internal/blob"
	"github.com/svm/svm/fleet/internal/saved"
	"github.com/svm/svm/fleet/internal/tree"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
)

// A Mirror is a copy of a run, as it was last committed, in a temporary store.
// It is for reading: the run itself goes on only in the fleet.
type Mirror struct {
	Runner *runner.Runner

	blobs   *blob.Store
	state   saved.State
	record  *store.Run
	summary runner.Summary
}

// latest returns a run's workflow and the state that it last committed.
func (c *Client) latest(ctx context.Context, id string) (w *workflow, state saved.State, err error) {
	if w, err = c.describe(ctx, id); err != nil {
		return nil, state, err
	}
	if w.standing.Active() { // the memo is of its last stop
		w.events = 0
		if err := c.read(ctx, w, false, func() bool { return false }); err != nil {
			return nil, state, serverError(ctx, err)
		}
	}
	p := w.standing.Position
	if p.State != "" {
		err = c.Blobs.GetValue(ctx, p.State, &state)
		return w, state, err
	}
	if p.Stop != nil {
		if _, refusal := c.reply(ctx, id, p); refusal != nil {
			return nil, state, refusal
		}
	}
	return nil, state, ir.Errorf(ir.ERunBusy, "run %s has not begun", id).Hintf("svm resume %s waits for it", id)
}

// Mirror copies a run, also while it is under way. Close it after use.
func (c *Client) Mirror(ctx context.Context, id string) (*Mirror, error) {
	w, state, err := c.latest(ctx, id)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "svm-fleet-")
	if err != nil {
		return nil, ir.AsError(err, ir.EStore)
	}
	m := &Mirror{blobs: c.Blobs, state: state}
	if m.Runner, err = runner.Open(dir); err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	if m.record, err = state.Install(ctx, c.Blobs, m.Runner.Store); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	m.summary = summarise(w, m.record)
	return m, nil
}

// Close removes the copy.
func (m *Mirror) Close() error {
	return errors.Join(m.Runner.Store.Close(), os.RemoveAll(m.Runner.Store.Dir()))
}

// Trace returns the run with its journal.
func (m *Mirror) Trace(ctx context.Context) (*runner.Trace, error) {
	trace, err := m.Runner.Trace(ctx, m.record.ID)
	if err == nil {
		trace.Summary = m.summary
	}
	return trace, err
}

// FetchValues adds the results that were too large for the journal.
func (m *Mirror) FetchValues(ctx context.Context) error {
	values := tree.Folder{Dir: saved.ValuesDir(m.Runner.Store)}
	return values.Restore(ctx, m.blobs, m.state.Values)
}

// Receive makes in dir the changes that a run has made to its folder, and returns their paths.
func (c *Client) Receive(ctx context.Context, id, dir string) ([]string, error) {
	_, state, err := c.latest(ctx, id)
	if err != nil {
		return nil, err
	}
	changed, err := tree.Apply(ctx, c.Blobs, dir, state.Sent, state.Work)
	if err != nil {
		return nil, ir.AsError(err, ir.EStore).Hintf("the files are kept; svm-fleet export %s --receive FOLDER gets them", id)
	}
	return changed, nil
}
