package holder

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/svm/svm/fleet/internal/blob"
	"github.com/svm/svm/fleet/internal/flow"
	"github.com/svm/svm/fleet/internal/saved"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// retryPause is the wait before the blob store is tried again.
const retryPause = time.Second

// A sitting is one call of the runner. It lives apart from the activities that
// steer it, so the loss of one of those interrupts nothing.
type sitting struct {
	flow.Task
	holder *holder
	id     string

	ctx      context.Context
	stop     context.CancelCauseFunc
	done     chan struct{} // closed when the runner has returned
	dropped  chan struct{} // closed when nothing more of it is to count
	drop     func()
	finished atomic.Bool // the run's end has been stored
	vacated  sync.Once

	// These are set before the first batch, or else before done is closed.
	desk    *desk // until it is vacated
	local   *store.Store
	reply   saved.Reply
	failure error // the run could not be set up

	gate
	checkpoint
}

func (h *holder) begin(task flow.Task, before *sitting) *sitting {
	s := &sitting{Task: task, holder: h, id: rand.Text(), done: make(chan struct{}), dropped: make(chan struct{})}
	s.gate = gate{open: map[uint32]*call{}, news: make(chan struct{}), left: time.Now()}
	s.position = flow.Position{Turn: task.Turn, Holder: h.queue, State: task.State}
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	s.drop = sync.OnceFunc(func() {
		close(s.dropped)
		s.stop(nil)
	})
	h.active.Add(1)
	go func() {
		defer h.active.Add(-1)
		defer close(s.done)
		if before != nil {
			s.desk = before.vacate(task.State)
		}
		if s.failure = s.run(); s.wasDropped() {
			h.Log.Info("left a run to another worker", "run", task.Run)
		}
	}()
	return s
}

func (s *sitting) run() error {
	h, order := s.holder, &saved.Order{Command: saved.Resume}
	if s.Order != "" {
		if err := h.Blobs.GetValue(s.ctx, s.Order, order); err != nil {
			return err
		}
	}
	if s.desk == nil {
		s.desk = h.newDesk(s.Run)
		if err := s.desk.restore(s.ctx, s.State, order); err != nil {
			return err
		}
	}
	s.read, s.local = s.desk.state.Length, s.desk.runner.Store
	report, err := s.carry(order)
	if blob.Unreachable(err) {
		return err
	}
	if err != nil {
		s.reply.Error = ir.AsError(err, ir.EInternal)
		return nil
	}
	if why := (*ir.Error)(nil); errors.As(context.Cause(s.ctx), &why) && report.Outcome == vm.Blocked {
		report.Error = why
	}
	s.reply.Report = report
	return nil
}

func (s *sitting) carry(order *saved.Order) (*runner.Report, error) {
	d := s.desk
	skill, err := order.Skill(s.ctx, s.holder.Blobs, d.runner)
	if err != nil {
		return nil, err
	}
	switch record, err := d.runner.Store.Run(s.Run); {
	case err != nil:
		return nil, err
	case record == nil && skill == nil:
		return nil, ir.Errorf(ir.EUsage, "run %s has no program", s.Run).Hintf("start it with svm exec")
	case s.Cancel && record != nil:
		return d.runner.Cancel(s.ctx, s.Run)
	case s.Cancel:
		// It is recorded, and ends before it begins.
		if err := d.runner.Store.AskToCancel(s.Run); err != nil {
			return nil, err
		}
	default:
		if err := s.holder.admit(d, record, order, skill); err != nil {
			return nil, err
		}
	}
	return order.Carry(s.ctx, saved.Venue{Runner: d.runner, Skill: skill, Run: s.Run, Cwd: d.work.Dir, Observe: s.observe})
}

// halt has the runner cancel the run, and waits until it has.
func (s *sitting) halt() error {
	if s.over() {
		return nil
	}
	if err := s.local.AskToCancel(s.Run); err != nil {
		return err
	}
	s.stop(nil)
	<-s.done
	return nil
}

func closed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (s *sitting) over() bool       { return closed(s.done) }
func (s *sitting) wasDropped() bool { return closed(s.dropped) }

// await is the body of every activity. It waits until a call has its result and
// the run either has further calls or has stopped, and stores the run as it then is.
func (s *sitting) await(ctx context.Context, id uint32) (flow.Position, error) {
	defer s.attend()()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		for tick := time.Tick(s.holder.pulse()); ctx.Err() == nil; {
			select {
			case <-tick:
				activity.RecordHeartbeat(ctx)
			case <-ctx.Done():
			}
		}
	}()
	for {
		past, news := s.past(id)
		done, again := s.done, (<-chan time.Time)(nil)
		if past || s.over() {
			p, err := s.commit(ctx)
			if !blob.Unreachable(err) {
				return p, err
			}
			s.holder.Log.Warn("cannot store a run", "run", s.Run, "error", err)
			done, again = nil, time.After(retryPause)
		}
		select {
		case <-news:
		case <-done:
		case <-again:
		case <-s.dropped:
			return flow.Position{}, gone()
		case <-ctx.Done():
			return flow.Position{}, ctx.Err()
		}
	}
}

// vacate ends the sitting and clears its desk. If the desk holds just the given
// state, it is returned in place of that.
func (s *sitting) vacate(state blob.Handle) (kept *desk) {
	s.vacated.Do(func() {
		if !s.over() {
			s.drop()
		}
		<-s.done
		s.committing.Lock()
		defer s.committing.Unlock()
		if stop := s.position.Stop; stop != nil && stop.Trouble == "" && state != "" && state == s.position.State {
			kept = s.desk
		} else if s.desk != nil {
			if err := s.desk.clear(); err != nil {
				s.holder.Log.Warn("cannot clear a run's folder", "run", s.Run, "error", err)
			}
		}
		if s.position.Stop == nil {
			s.drop()
		}
		s.desk, s.reply = nil, saved.Reply{} // only the position may still be asked for
	})
	return kept
}
