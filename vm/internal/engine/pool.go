package engine

import (
	"slices"
	"sync"
)

// maxSharedPages is the most memory that a worker may have and still pass from
// one guest to another. A larger guest keeps its worker while it waits, since a
// copy of its heap would be no smaller.
const maxSharedPages = 32

// parked is a guest that is not running. Its state stays in its last worker
// until another guest needs that worker, so a short wait copies nothing.
type parked struct {
	pages   uint32
	spare   bool // it may have one page more
	initial []byte
	last    *worker // nil if it has not started

	once  sync.Once
	saved snapshot
}

// snapshot must have returned once before the last worker is changed or closed.
func (p *parked) snapshot() *snapshot {
	p.once.Do(func() {
		if p.last != nil {
			p.saved, p.last = p.last.save(p.initial), nil
		}
	})
	return &p.saved
}

// pool shares a few workers among any number of guests. A worker takes over
// 100 KiB and tens of microseconds to make; a snapshot, a few KiB.
type pool struct {
	newWorker func(pages uint32) (*worker, error)
	size      int // the most idle workers

	mu   sync.Mutex
	idle []*worker // the longest idle first
}

// borrow returns a worker with p's state in it.
func (pl *pool) borrow(p *parked) (w *worker, err error) {
	switch w = pl.take(p); {
	case w == nil:
		if w, err = pl.newWorker(p.pages); err != nil {
			return nil, err
		}
	case w.holds == p:
		w.holds = nil
		return w, nil
	default:
		w.evict()
	}
	w.restore(p.snapshot(), p.initial)
	return w, nil
}

// fits reports whether p can run in w, whose memory cannot shrink.
func (p *parked) fits(w *worker) bool {
	return w.pages() == p.pages || p.spare && w.pages() == p.pages+1
}

// take removes the idle worker that suits p best, if there is one.
func (pl *pool) take(p *parked) *worker {
	pl.mu.Lock()
	defer pl.mu.Unlock()
	at := pl.find(p)
	if at < 0 {
		at = slices.IndexFunc(pl.idle, func(w *worker) bool { return w.holds == nil && p.fits(w) })
	}
	if at < 0 && len(pl.idle) >= pl.size/2 {
		at = slices.IndexFunc(pl.idle, p.fits)
	}
	if at < 0 {
		return nil
	}
	w := pl.idle[at]
	pl.idle = slices.Delete(pl.idle, at, at+1)
	return w
}

func (pl *pool) find(p *parked) int {
	return slices.IndexFunc(pl.idle, func(w *worker) bool { return w.holds == p })
}

// giveBack makes w idle, with p in it unless that is nil.
func (pl *pool) giveBack(w *worker, p *parked) {
	w.submit, w.holds = nil, p
	surplus := w
	if w.pages() <= maxSharedPages {
		surplus = pl.add(w)
	}
	if surplus != nil {
		surplus.evict()
		surplus.close()
	}
}

// add returns the longest idle worker, if there is no room for it now.
func (pl *pool) add(w *worker) (surplus *worker) {
	pl.mu.Lock()
	defer pl.mu.Unlock()
	pl.idle = append(pl.idle, w)
	if len(pl.idle) > pl.size {
		surplus = pl.idle[0]
		pl.idle = slices.Delete(pl.idle, 0, 1)
	}
	return surplus
}

// forget frees the worker that holds p, which will not run again.
func (pl *pool) forget(p *parked) {
	pl.mu.Lock()
	defer pl.mu.Unlock()
	if at := pl.find(p); at >= 0 {
		pl.idle[at].holds = nil
	}
}

// evict saves the guest that is in w, if any.
func (w *worker) evict() {
	if w.holds != nil {
		w.holds.snapshot()
		w.holds = nil
	}
}
