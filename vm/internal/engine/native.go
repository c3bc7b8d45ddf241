package engine

import (
	"fmt"

	"github.com/svm/svm/vm/internal/guest"
)

// nativeMachine is the guest as plain Go.
type nativeMachine struct{ m *guest.M }

type nativeBackend struct{}

func (nativeBackend) newMachine(initial []byte, _ uint32, submit guest.Submit) (machine, error) {
	return nativeMachine{guest.NewNative(initial[guest.CodeAddress:], submit)}, nil
}

func (n nativeMachine) call(e export, a, b uint64) (result uint32, trap error) {
	defer func() {
		if r := recover(); r != nil {
			trap = fmt.Errorf("%v", r)
		}
	}()
	switch m := n.m; e {
	case exportStart:
		m.Start(a, uint32(b))
	case exportReserve:
		result = m.Reserve(uint32(a))
	case exportDeliver:
		if m.Deliver(uint32(a)) {
			result = 1
		}
	case exportRun:
		result = m.Run(uint32(a))
	case exportOutputPtr:
		result = m.OutputPtr()
	case exportOutputLen:
		result = m.OutputLen()
	case exportCallID:
		result = m.CallID()
	case exportCallImport:
		result = m.CallImport()
	case exportFaultKind:
		result = m.FaultKind()
	case exportNextFrame:
		result = uint32(m.NextFrame())
	}
	return result, nil
}

func (n nativeMachine) memory() []byte { return n.m.Memory() }
func (nativeMachine) rest()            {}
func (nativeMachine) close()           {}
