package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm/internal/guest"
)

// slice is the fuel for one call into the guest, about a millisecond's worth.
// Go cannot preempt machine code from wazero, so a longer call would stall the
// collector for the whole process, and delay cancellation.
const slice = 200_000

// Turn is what a program did before it could go no further.
type Turn struct {
	Calls  []Call // in the order of submission
	Done   bool
	Result []byte // JSON, if Done
}

// Call is a request that a task waits on.
type Call struct {
	ID      uint32 // from 1
	Import  string
	Payload []byte // JSON
	// Linked is false if the import was left out. Such a call is answered with
	// Deliver like any other.
	Linked bool
}

// Instance is one run of a program, for one goroutine at a time.
type Instance struct {
	module *Module
	limits Limits
	guest  machine
	calls  []Call // submitted, and not yet returned in a Turn
	err    error  // why the instance can do no more
}

var (
	errClosed = errors.New("the instance is closed")
	errDone   = errors.New("the program has finished")
)

// Start returns an instance that will pass input, which is JSON, to the program.
// The error is a [*Fault] if the input alone exceeds the limits.
func (m *Module) Start(ctx context.Context, input []byte, l Limits) (*Instance, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	i := &Instance{module: m, limits: Limits{cmp.Or(l.Fuel, DefaultFuel), cmp.Or(l.Memory, DefaultMemory)}}
	var err error
	if i.guest, err = m.backend.newMachine(m.initial, i.limits.Memory, i.submit); err != nil {
		return nil, err
	}
	i.call(exportStart, i.limits.Fuel, uint64(i.limits.Memory))
	if err := i.Deliver(0, input); err != nil {
		i.Close()
		return nil, err
	}
	return i, nil
}

// Run runs the program until every task waits or it returns. A [*Fault] ends the
// instance. If ctx ends first, Run returns its error and may be called again.
func (i *Instance) Run(ctx context.Context) (Turn, error) {
	for i.err == nil {
		if err := ctx.Err(); err != nil {
			return Turn{}, err
		}
		switch i.call(exportRun, slice, 0) {
		case guest.StatusUnlinked:
			id, index := i.call(exportCallID, 0, 0), i.call(exportCallImport, 0, 0)
			i.calls = append(i.calls, Call{ID: id, Import: i.module.imports[index], Payload: i.output()})
		case guest.StatusWaiting:
			i.guest.rest()
			return Turn{Calls: i.takeCalls()}, nil
		case guest.StatusDone:
			turn := Turn{Calls: i.takeCalls(), Done: true, Result: i.output()}
			i.err = errDone
			return turn, nil
		}
	}
	return Turn{}, i.err
}

// Deliver answers a call with JSON. Its task goes on in the next Run, in the
// order of deliveries. The error is a [*Fault] if the reply exceeds the limits.
func (i *Instance) Deliver(id uint32, reply []byte) error {
	// A size that does not fit 32 bits must still be one that the guest refuses.
	at := i.call(exportReserve, min(uint64(len(reply)), math.MaxUint32), 0)
	if i.err != nil {
		return i.err
	}
	copy(i.guest.memory()[at:], reply)
	if woke := i.call(exportDeliver, uint64(id), 0); woke == 0 && i.err == nil {
		return ir.Errorf(ir.EInternal, "the program is not waiting for call %d", id)
	}
	return i.err
}

// Close frees the instance. It may be called more than once.
func (i *Instance) Close() {
	if i.guest != nil {
		i.guest.close()
		i.guest, i.err = nil, errClosed
	}
}

// call runs an export. After a trap it returns 0, with the fault in i.err.
func (i *Instance) call(e export, a, b uint64) uint32 {
	if i.err != nil {
		return 0
	}
	result, trap := i.guest.call(e, a, b)
	if trap != nil {
		i.err = i.explain(trap)
		return 0
	}
	return result
}

func (i *Instance) submit(importIndex, id uint32, payload []byte) bool {
	linked := i.module.linked[importIndex]
	if linked {
		i.calls = append(i.calls, Call{ID: id, Import: i.module.imports[importIndex], Payload: bytes.Clone(payload), Linked: true})
	}
	return linked
}

func (i *Instance) takeCalls() []Call {
	calls := i.calls
	i.calls = nil
	return calls
}

// output copies the guest's output. The exports that locate it cannot trap.
func (i *Instance) output() []byte {
	at, _ := i.guest.call(exportOutputPtr, 0, 0)
	n, _ := i.guest.call(exportOutputLen, 0, 0)
	return bytes.Clone(i.guest.memory()[at:][:n])
}
