package holder

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/svm/svm/fleet/internal/saved"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// maxOpen keeps a run under Temporal's limit of 2,000 pending activities.
const maxOpen = 500

// gate is where a sitting's journal meets its activities. The machine saves
// entries in batches, and starts the calls that a batch opens only when its
// observer has returned, so the observer can hold them back.
type gate struct {
	read int // the entries that have been looked at; for the sitting's goroutine alone

	mu      sync.Mutex
	news    chan struct{} // closed and replaced at each change
	open    map[uint32]*call
	batches int
	seen    int  // the entries that open reflects
	touched bool // since the last checkpoint, a call that may change files has ended

	performed bool
	attending int       // activities
	left      time.Time // when the last of those did
}

type call struct {
	label   string
	risky   bool // not safe to repeat
	writes  bool // it may change the run's files
	allowed bool // its activity has arrived
}

// describe reads the entry that opens a call. One that goes back to an earlier
// sitting's call does not say what that is, so the worst is assumed.
func describe(e vm.Entry) *call {
	begin, ok := saved.Begun(e)
	if !ok {
		return &call{label: fmt.Sprintf("call %d again", e.Call), risky: true, writes: true}
	}
	name := strings.TrimPrefix(begin.Import, "svm:")
	return &call{
		label:  fmt.Sprintf("%s %.100s", name, begin.Call.Key),
		risky:  !begin.Call.Idempotent && !strings.HasPrefix(name, "model.") && begin.Import != ir.ImportSleep,
		writes: slices.Contains([]string{ir.ImportWrite, ir.ImportShell, ir.ImportTool}, begin.Import),
	}
}

// change makes a change under the lock, and wakes whoever waits for one.
func (g *gate) change(do func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	do()
	close(g.news)
	g.news = make(chan struct{})
}

// observe is told of each entry of a batch that has been saved, and deals with
// the whole batch at the first. If it ends the sitting, the machine starts nothing.
func (s *sitting) observe(event vm.Event) {
	if event.Seq < s.read {
		return
	}
	entries, err := s.desk.entries(s.read, allEntries)
	if err != nil {
		s.stop(ir.AsError(err, ir.EStore))
		return
	}
	s.read += len(entries)
	batch, err := s.note(entries)
	if err != nil {
		s.stop(err)
	} else if len(batch) > 0 && !s.pass(batch) {
		s.drop()
	}
}

// note applies a batch to the open calls, and returns those that it opens.
func (g *gate) note(entries []vm.Entry) (batch []uint32, err error) {
	g.change(func() {
		for _, e := range entries {
			switch e.Kind {
			case vm.EntryBegin, vm.EntryAgain:
				g.open[e.Call], batch = describe(e), append(batch, e.Call)
			case vm.EntryEnd, vm.EntryHold:
				g.touched = g.touched || g.open[e.Call] != nil && g.open[e.Call].writes
				delete(g.open, e.Call)
			case vm.EntryFinish:
				clear(g.open)
			}
		}
		batch = slices.DeleteFunc(batch, func(id uint32) bool { return g.open[id] == nil })
		g.batches, g.seen = g.batches+1, entries[len(entries)-1].Seq+1
		if len(g.open) > maxOpen {
			err = ir.Errorf(ir.ELimit, "a run on a fleet may have at most %d effects under way", maxOpen).Hintf("lower the plan's parallel, and start a new run")
			clear(g.open) // so that nothing is stored before the sitting is over
		}
	})
	return batch, err
}

// pass waits until each call of a batch has its activity, which shows that the
// workflow has committed to the batch. It reports whether the sitting still counts.
func (s *sitting) pass(batch []uint32) bool {
	for {
		s.mu.Lock()
		ready := !slices.ContainsFunc(batch, func(id uint32) bool { return !s.open[id].allowed })
		risky := slices.DeleteFunc(slices.Clone(batch), func(id uint32) bool { return !s.open[id].risky })
		alone, news := len(s.open) == len(batch), s.news
		s.mu.Unlock()

		var again <-chan time.Time
		switch {
		case !ready:
		case alone && s.holder.draining.Load():
			return false // all that it has done is committed, so another worker loses nothing
		case len(risky) == 0:
			return true
		default:
			may, err := saved.Claim(s.ctx, s.holder.Blobs, s.id, risky)
			if err == nil {
				return may
			}
			s.holder.Log.Warn("cannot announce an effect", "run", s.Run, "error", err)
			again = time.After(retryPause)
		}
		select {
		case <-news:
		case <-again:
		case <-s.ctx.Done():
			s.stop(nil) // returns only once the machine's own context has ended too
			return true
		}
	}
}

func (g *gate) allow(id uint32) {
	g.change(func() {
		if c := g.open[id]; c != nil {
			c.allowed, g.performed = true, true
		}
	})
}

// past reports whether a call has ended and others are open.
func (g *gate) past(id uint32) (bool, <-chan struct{}) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.open[id] == nil && len(g.open) > 0, g.news
}

// attend counts an activity as present until leave is called.
func (g *gate) attend() (leave func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.attending++
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.attending, g.left = g.attending-1, time.Now()
	}
}

// unattended returns how long no activity has been present, and whether any effect was ever allowed.
func (g *gate) unattended() (idle time.Duration, performed bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.attending > 0 {
		return 0, g.performed
	}
	return time.Since(g.left), g.performed
}
