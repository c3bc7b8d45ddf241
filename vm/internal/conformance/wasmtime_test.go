//go:build wasmtime

package conformance

import (
	"strings"
	"testing"

	"github.com/bytecodealliance/wasmtime-go/v48"

	"github.com/svm/svm/vm"
)

func init() {
	instantiators[vm.Wasmtime] = func(t *testing.T, wasm []byte, supplied []string) error {
		config := wasmtime.NewConfig()
		config.SetCraneliftOptLevel(wasmtime.OptLevelNone)
		engine := wasmtime.NewEngineWithConfig(config)
		store, linker := wasmtime.NewStore(engine), wasmtime.NewLinker(engine)
		defer store.Close()
		for _, full := range supplied {
			module, name, _ := strings.Cut(full, ".")
			if err := linker.DefineFunc(store, module, name, func(_, _, _ int32) {}); err != nil {
				t.Fatal(err)
			}
		}
		_, err := linker.Instantiate(store, must(wasmtime.NewModule(engine, wasm))(t))
		return err
	}
}
