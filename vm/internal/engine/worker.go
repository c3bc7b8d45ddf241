package engine

import (
	"context"
	"errors"
	"strconv"

	"github.com/tetratelabs/wazero/api"

	"github.com/svm/svm/vm/internal/guest"
	"github.com/svm/svm/vm/internal/wasmbin"
)

// worker is an instance of the interpreter in wazero, which runs one guest at a time.
type worker struct {
	ctx      context.Context // carries the worker to hostSubmit
	module   api.Module
	globals  []api.MutableGlobal
	exports  [exportCount]api.Function // looked up when first needed: each has a 10 KiB stack
	operands [2]uint64

	submit guest.Submit // of the guest that it runs
	used   bool         // by any guest
	holds  *parked      // while idle, the guest that is still in it, if any
}

type workerKey struct{}

// hostSubmit is the interpreter's import.
func hostSubmit(ctx context.Context, operands []uint64) {
	w := ctx.Value(workerKey{}).(*worker)
	index, id, at, n := uint32(operands[0]), uint32(operands[1]), uint32(operands[2]), uint32(operands[3])
	operands[0] = 0
	if w.submit(index, id, w.memory()[at:][:n]) {
		operands[0] = 1
	}
}

func (in *interpreter) newWorker(pages uint32) (*worker, error) {
	module, err := in.runtime.InstantiateModule(in.linking, in.compiled, in.config)
	if err != nil {
		return nil, err
	}
	w := &worker{module: module}
	w.ctx = context.WithValue(context.Background(), workerKey{}, w)
	for {
		global, ok := module.ExportedGlobal("global" + strconv.Itoa(len(w.globals))).(api.MutableGlobal)
		if !ok {
			break
		}
		w.globals = append(w.globals, global)
	}
	if _, ok := module.Memory().Grow(pages - w.pages()); !ok {
		w.close()
		return nil, errors.New("cannot grow the memory")
	}
	return w, nil
}

func (w *worker) call(e export, a, b uint64) (uint32, error) {
	if w.exports[e] == nil {
		w.exports[e] = w.module.ExportedFunction(exportNames[e])
	}
	w.operands = [2]uint64{a, b}
	err := w.exports[e].CallWithStack(w.ctx, w.operands[:])
	return uint32(w.operands[0]), err
}

func (w *worker) memory() []byte {
	all, _ := w.module.Memory().Read(0, w.module.Memory().Size())
	return all
}

func (w *worker) pages() uint32 { return w.module.Memory().Size() / wasmbin.PageSize }

func (w *worker) close() {
	_ = w.module.Close(w.ctx) // only closing files can fail, and the guest has none
}
