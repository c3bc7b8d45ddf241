package engine

import (
	"github.com/svm/svm/vm/internal/guest"
	"github.com/svm/svm/vm/internal/wasmbin"
)

// wasmMachine is a guest under wazero. It has a worker while it runs, and is
// parked before that and while it waits.
type wasmMachine struct {
	pool    *pool
	initial []byte
	submit  guest.Submit
	worker  *worker
	parked  *parked // if there is no worker
}

func (in *interpreter) newMachine(initial []byte, memoryLimit uint32, submit guest.Submit) (machine, error) {
	// A worker whose last guest grew by a page fits too. That changes nothing for
	// this guest, unless it passes the limit.
	pages := uint32((len(initial) + wasmbin.PageSize - 1) / wasmbin.PageSize)
	unstarted := &parked{pages: pages, spare: pages < memoryLimit/wasmbin.PageSize, initial: initial}
	return &wasmMachine{pool: &in.pool, initial: initial, submit: submit, parked: unstarted}, nil
}

func (m *wasmMachine) call(e export, a, b uint64) (uint32, error) {
	if m.worker == nil {
		w, err := m.pool.borrow(m.parked)
		if err != nil {
			return 0, err
		}
		w.submit = m.submit
		m.worker, m.parked = w, nil
	}
	return m.worker.call(e, a, b)
}

func (m *wasmMachine) memory() []byte { return m.worker.memory() }

func (m *wasmMachine) rest() {
	w := m.worker
	if w.pages() > maxSharedPages {
		return
	}
	m.worker, m.parked = nil, &parked{pages: w.pages(), initial: m.initial, last: w}
	m.pool.giveBack(w, m.parked)
}

func (m *wasmMachine) close() {
	if m.worker == nil {
		m.pool.forget(m.parked)
	} else {
		m.pool.giveBack(m.worker, nil)
	}
}
