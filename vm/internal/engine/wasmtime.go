//go:build wasmtime

package engine

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bytecodealliance/wasmtime-go/v48"

	"github.com/svm/svm/vm/internal/guest"
	"github.com/svm/svm/vm/internal/link"
	"github.com/svm/svm/vm/internal/wasmbin"
)

func wasmtimeCompiler() (compiler, error) { return compileWasmtime, nil }

// wasmtimeInterpreter is the guest's machine code from Cranelift.
type wasmtimeInterpreter struct {
	engine *wasmtime.Engine
	module *wasmtime.Module
}

func compileWasmtime(_ context.Context, dir string) (backend, error) {
	in := &wasmtimeInterpreter{engine: wasmtime.NewEngine()}
	path := filepath.Join(dir, "interpreter.cwasm")
	var err error
	if dir != "" {
		if code, err := os.ReadFile(path); err == nil {
			in.module, err = wasmtime.NewModuleDeserialize(in.engine, code)
			return in, err
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	if in.module, err = wasmtime.NewModule(in.engine, link.Interpreter()); err != nil || dir == "" {
		return in, err
	}
	code, err := in.module.Serialize()
	if err != nil {
		return nil, err
	}
	return in, os.WriteFile(path, code, 0o600)
}

// wasmtimeMachine is a guest with a store of its own, which it keeps while it
// waits: wasmtime maps memory lazily, so only the pages that were used count.
type wasmtimeMachine struct {
	store    *wasmtime.Store
	instance *wasmtime.Instance
	linear   *wasmtime.Memory
	exports  [exportCount]*wasmtime.Func
}

func (in *wasmtimeInterpreter) newMachine(initial []byte, _ uint32, submit guest.Submit) (machine, error) {
	m := &wasmtimeMachine{store: wasmtime.NewStore(in.engine)}
	host := wasmtime.WrapFunc(m.store, func(index, id, at, n int32) int32 {
		if submit(uint32(index), uint32(id), m.memory()[uint32(at):][:uint32(n)]) {
			return 1
		}
		return 0
	})
	var err error
	if m.instance, err = wasmtime.NewInstance(m.store, in.module, []wasmtime.AsExtern{host}); err == nil {
		m.linear = m.instance.GetExport(m.store, "memory").Memory()
		pages := uint64(len(initial)+wasmbin.PageSize-1) / wasmbin.PageSize
		_, err = m.linear.Grow(m.store, pages-m.linear.Size(m.store))
	}
	if err != nil {
		m.close()
		return nil, err
	}
	copy(m.memory(), initial)
	return m, nil
}

func (m *wasmtimeMachine) call(e export, a, b uint64) (uint32, error) {
	if m.exports[e] == nil {
		m.exports[e] = m.instance.GetFunc(m.store, exportNames[e])
	}
	var args []any
	switch e {
	case exportStart:
		args = []any{int64(a), int32(b)}
	case exportReserve, exportDeliver, exportRun:
		args = []any{int32(a)}
	}
	result, err := m.exports[e].Call(m.store, args...)
	if trap := (*wasmtime.Trap)(nil); errors.As(err, &trap) {
		// The cause comes last, after the interpreter's own stack.
		err = errors.New(lastLine(trap.Message()))
	}
	n, _ := result.(int32) // start has no result
	return uint32(n), err
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
}

func (m *wasmtimeMachine) memory() []byte { return m.linear.UnsafeData(m.store) }
func (*wasmtimeMachine) rest()            {}
func (m *wasmtimeMachine) close()         { m.store.Close() }
