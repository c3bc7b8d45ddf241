package engine

import (
	"cmp"
	"context"
	"sync"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm/internal/guest"
)

// The WebAssembly engines.
const (
	Wazero   = "wazero"
	Wasmtime = "wasmtime"
)

// backend is the interpreter, made ready by one engine. It is safe for many goroutines.
type backend interface {
	// newMachine returns a guest that has not started, whose memory begins as initial.
	newMachine(initial []byte, memoryLimit uint32, submit guest.Submit) (machine, error)
}

// A compiler compiles the interpreter, through a cache in dir unless that is empty.
type compiler func(ctx context.Context, dir string) (backend, error)

// Check reports whether this build has an engine. The empty name is wazero.
func Check(name string) error {
	_, err := compilerOf(name)
	return err
}

func compilerOf(name string) (compiler, error) {
	switch name {
	case "", Wazero:
		return compileWazero, nil
	case Wasmtime:
		return wasmtimeCompiler()
	}
	return nil, ir.Errorf(ir.EUsage, "there is no engine %.40q", name).Hintf("the engines are %s and %s", Wazero, Wasmtime)
}

// backends holds a func() (backend, error) for each Options, for the life of the process.
var backends sync.Map

func sharedBackend(ctx context.Context, o Options) (backend, error) {
	if o.Native {
		return nativeBackend{}, nil
	}
	o.Engine = cmp.Or(o.Engine, Wazero)
	once, ok := backends.Load(o)
	if !ok {
		compile, err := compilerOf(o.Engine)
		if err != nil {
			return nil, err
		}
		once, _ = backends.LoadOrStore(o, sync.OnceValues(func() (backend, error) {
			// Every caller shares the result, so one of them must not cancel it.
			b, err := compileCached(context.WithoutCancel(ctx), compile, o)
			if err != nil {
				return nil, ir.Errorf(ir.EInternal, "compiling the interpreter: %v", err)
			}
			return b, nil
		}))
	}
	return once.(func() (backend, error))()
}
