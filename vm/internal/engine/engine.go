// Package engine runs a program in the guest, and turns the guest's exports into
// turns: the calls that it has made, or its result.
//
// Every program runs in the same interpreter, so machine code is compiled once
// for all of them, and an instance gets its program as data. The guest can
// reach nothing but a list of its calls, which the caller performs or refuses.
// Under wazero, instances take turns on a few of its own; pool.go says how.
package engine

import (
	"context"
	"slices"

	"github.com/svm/svm/internal/bytecode"
)

// Limits bound one instance.
type Limits struct {
	Fuel   uint64 // about one unit an instruction; 0 means DefaultFuel
	Memory uint32 // bytes, the program included; 0 means DefaultMemory
}

// What the zero Limits allow.
const (
	DefaultFuel   = 2_000_000_000
	DefaultMemory = 256 << 20
)

// Options say how to run a program.
type Options struct {
	// Engine is Wazero, which is the default, or Wasmtime.
	Engine string
	// CacheDir keeps the interpreter's machine code between processes. Without
	// it, or if it cannot be used, each process compiles that code again. Whoever
	// can write there can run code in this process.
	CacheDir string
	// Native runs the guest as plain Go, outside wasm, for tests.
	Native bool
}

// Module is a program that is ready to start. It is safe for many goroutines.
type Module struct {
	initial   []byte // the guest's memory, with the program in it
	imports   []string
	linked    []bool // for each import
	funcNames []string
	backend   backend
}

// Load prepares code, which must have been verified, with those of its imports
// that are listed. Calls to the others are reported as not linked.
func Load(ctx context.Context, code *bytecode.Code, imports []string, o Options) (*Module, error) {
	m := &Module{initial: initialMemory(code.Encode()), imports: slices.Clone(code.Imports)}
	for _, name := range code.Imports {
		m.linked = append(m.linked, slices.Contains(imports, name))
	}
	m.funcNames = make([]string, len(code.Funcs))
	for i := range code.Funcs {
		m.funcNames[i] = code.Funcs[i].Name
	}
	var err error
	if m.backend, err = sharedBackend(ctx, o); err != nil {
		return nil, err
	}
	return m, nil
}

// export is a function of the guest. guest/abi.go gives their contract.
type export int

const (
	exportStart export = iota
	exportReserve
	exportDeliver
	exportRun
	exportOutputPtr
	exportOutputLen
	exportCallID
	exportCallImport
	exportFaultKind
	exportNextFrame
	exportCount
)

var exportNames = [exportCount]string{
	"start", "reserve", "deliver", "run", "outputPtr", "outputLen", "callID", "callImport", "faultKind", "nextFrame",
}

// machine is one guest, in wasm or native.
type machine interface {
	// call runs an export, which ignores the arguments that it has no use for.
	// An error is a trap.
	call(e export, a, b uint64) (uint32, error)
	// memory is valid until the next call.
	memory() []byte
	// rest gives up what is not needed while the guest waits.
	rest()
	close()
}
