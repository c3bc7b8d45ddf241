package engine

import (
	"context"
	"runtime"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/svm/svm/vm/internal/link"
)

// interpreter is the guest's machine code from wazero, with what it takes to instantiate it.
type interpreter struct {
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
	config   wazero.ModuleConfig
	linking  context.Context // supplies the import and the memory
	pool     pool
}

// compileWazero is a [compiler].
func compileWazero(ctx context.Context, dir string) (_ backend, err error) {
	// This is wazero's compiler wherever that works. WithCloseOnContextDone would
	// slow the guest several times over; it counts fuel instead.
	config := wazero.NewRuntimeConfig().WithDebugInfoEnabled(false)
	if dir != "" {
		cache, err := wazero.NewCompilationCacheWithDir(dir)
		if err != nil {
			return nil, err
		}
		config = config.WithCompilationCache(cache)
	}
	rt := wazero.NewRuntimeWithConfig(ctx, config)
	defer func() {
		if err != nil {
			rt.Close(ctx)
		}
	}()
	in := &interpreter{
		runtime: rt,
		// The guest has no use for random numbers, and seeding wazero's default
		// source would be a large part of starting an instance.
		config: wazero.NewModuleConfig().WithName("").WithStartFunctions().WithRandSource(strings.NewReader("")),
	}
	in.pool = pool{newWorker: in.newWorker, size: 8 * runtime.GOMAXPROCS(0)}
	in.compiled, err = rt.CompileModule(experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0)), link.Interpreter())
	if err != nil {
		return nil, err
	}

	// The host module stays nameless: wazero lets any module import a named one.
	const i32 = api.ValueTypeI32
	compiledHost, err := rt.NewHostModuleBuilder("svm").NewFunctionBuilder().
		WithGoFunction(api.GoFunc(hostSubmit), []api.ValueType{i32, i32, i32, i32}, []api.ValueType{i32}).
		Export("submit").Compile(ctx)
	if err != nil {
		return nil, err
	}
	host, err := rt.InstantiateModule(ctx, compiledHost, in.config)
	if err != nil {
		return nil, err
	}
	in.linking = experimental.WithImportResolver(context.Background(), func(string) api.Module { return host })
	in.linking = experimental.WithMemoryAllocator(in.linking, experimental.MemoryAllocatorFunc(newLinearMemory))
	return in, nil
}
