package conformance

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// instantiators has, for each engine of this build, a function that instantiates
// a module as it stands, with the engine's own linker and only the given imports.
var instantiators = map[string]func(t *testing.T, wasm []byte, supplied []string) error{
	vm.Wazero: func(t *testing.T, wasm []byte, supplied []string) error {
		runtime := newRuntime(t)
		hosts := map[string]wazero.HostModuleBuilder{}
		for _, full := range supplied {
			module, name, _ := strings.Cut(full, ".")
			if hosts[module] == nil {
				hosts[module] = runtime.NewHostModuleBuilder(module)
			}
			hosts[module].NewFunctionBuilder().WithFunc(func(_, _, _ uint32) {}).Export(name)
		}
		for _, host := range hosts {
			must(host.Instantiate(t.Context()))(t)
		}
		_, err := runtime.Instantiate(t.Context(), wasm)
		return err
	},
}

// newRuntime returns wazero's interpreter, which links as its compiler does and starts sooner.
func newRuntime(t *testing.T) wazero.Runtime {
	runtime := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	t.Cleanup(func() { runtime.Close(context.Background()) })
	return runtime
}

func importsOf(t *testing.T, wasm []byte) (imports []string) {
	for _, f := range must(newRuntime(t).CompileModule(t.Context(), wasm))(t).ImportedFunctions() {
		module, name, _ := f.Import()
		imports = append(imports, module+"."+name)
	}
	return imports
}

func TestWithheldImportFailsToInstantiate(t *testing.T) {
	s := must(built())(t)
	onEachEngine(t, func(t *testing.T, name string) {
		for _, c := range s.Withheld {
			wasm := s.Modules[c.Module]
			imports := importsOf(t, wasm)
			others := slices.DeleteFunc(slices.Clone(imports), func(name string) bool { return name == c.Import })
			module, _, _ := strings.Cut(c.Import, ".")
			if err := instantiators[name](t, wasm, others); err == nil || !strings.Contains(err.Error(), module) {
				t.Errorf("without %s: %v", c.Import, err)
			}
			if err := instantiators[name](t, wasm, imports); err != nil {
				t.Errorf("with %s: %v", imports, err)
			}
		}
	})
}

func TestMissingGrant(t *testing.T) {
	program := must(compile("steps: [{id: a, read: a}, {write: b, text: '${{ a.text }}'}]", nil))(t)
	c := RunCase{Lacks: []string{ir.ImportWrite}}
	whole, reduced := must(vm.Link(program))(t), must(vm.LinkGranted(program, c.grants))(t)
	onEachEngine(t, func(t *testing.T, name string) {
		if err := instantiators[name](t, whole, []string{ir.ImportRead}); err == nil || !strings.Contains(err.Error(), "write") {
			t.Errorf("the engine, given only read: %v", err)
		}
		if err := instantiators[name](t, reduced, []string{ir.ImportRead}); err != nil {
			t.Errorf("the module that was linked without write: %v", err)
		}
		// The script is empty, so any effect would be an error.
		got := must(c.Record(t.Context(), must(vm.Load(whole, vm.Options{Engine: name}))(t)))(t)
		if got.Result.Outcome != vm.Blocked || got.Result.Error.Code != ir.ECapMissing || len(got.Journal) > 0 {
			t.Errorf("vm gives %+v and journals %v", got.Result, got.Journal)
		}
	})
}
