package holder

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/svm/svm/fleet/internal/blob"
	"github.com/svm/svm/fleet/internal/flow"
	"github.com/svm/svm/ir"
)

// checkpoint is what a sitting last stored.
type checkpoint struct {
	committing sync.Mutex
	position   flow.Position
	covers     int  // the batches that position reflects
	unscanned  bool // the folders may differ from those in the last state
}

// A cut is a sitting at one moment.
type cut struct {
	batches, entries int
	calls            []flow.Call
	risky            []uint32
	touched          bool
}

func (g *gate) cut() cut {
	g.mu.Lock()
	defer g.mu.Unlock()
	c := cut{batches: g.batches, entries: g.seen, touched: g.touched}
	for _, id := range slices.Sorted(maps.Keys(g.open)) {
		if c.calls = append(c.calls, flow.Call{ID: id, Label: g.open[id].label}); g.open[id].risky {
			c.risky = append(c.risky, id)
		}
	}
	g.touched = false
	return c
}

// commit stores the run, and returns the position that names it.
func (s *sitting) commit(ctx context.Context) (flow.Position, error) {
	s.committing.Lock()
	defer s.committing.Unlock()
	if s.position.Stop != nil {
		return s.position, nil
	}
	// The journal is cut before the folder is read, so the folder has all that the journal says was done.
	c := s.cut()
	s.unscanned = s.unscanned || c.touched
	if len(c.calls) == 0 {
		<-s.done // with no call open, the runner is about to return
	}
	next, over := s.position, s.over()
	var err error
	switch {
	case s.wasDropped(), over && blob.Unreachable(s.failure):
		return flow.Position{}, errors.Join(gone(), s.failure)
	case over:
		next, err = s.storeEnd(ctx)
	case c.batches == s.covers:
		return next, nil
	default:
		next.Calls = c.calls
		next.State, err = s.desk.store(ctx, moment{sitting: s.id, risky: c.risky, entries: c.entries, files: s.unscanned, record: next.Revision == 0})
	}
	if err != nil && (blob.Unreachable(err) || ctx.Err() != nil) {
		return flow.Position{}, err
	}
	if err != nil {
		// The run stays as it was last stored, and goes on from there when it is resumed.
		s.holder.Log.Error("a run is blocked", "run", s.Run, "error", err)
		why := ir.AsError(err, ir.EStore)
		next = s.position
		next.Calls, next.Stop = nil, &flow.Stop{Trouble: why.Message}
		s.stop(why)
	}
	next.Revision++
	s.position, s.covers, s.unscanned = next, c.batches, false
	s.finished.Store(next.Stop != nil && next.Stop.Finished)
	return next, nil
}

func (s *sitting) storeEnd(ctx context.Context) (flow.Position, error) {
	next := s.position
	if s.failure != nil {
		return next, s.failure
	}
	record, err := s.desk.runner.Store.Run(s.Run)
	if err != nil {
		return next, err
	}
	next.Calls, next.Stop = nil, &flow.Stop{}
	if record != nil { // else the run was refused
		next.Stop.Finished = record.Finished()
		if next.State, err = s.desk.store(ctx, moment{entries: allEntries, files: true, record: true}); err != nil {
			return next, err
		}
	}
	next.Stop.Reply, err = s.holder.Blobs.PutValue(ctx, s.reply)
	return next, err
}
