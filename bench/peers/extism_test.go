package peers

import (
	"encoding/json"
	"os/exec"
	"testing"

	extism "github.com/extism/go-sdk"

	"github.com/svm/svm/internal/testskill"
	"github.com/svm/svm/vm"
)

const titlePlan = `inputs: {name: string}
steps:
  - {id: parts, set: name.split("-")}
  - check: len(parts) > 1
  - set: '" ".join(parts).title()'
`

// BenchmarkInstantiateAndRun gives each run a fresh guest, from code that is
// already compiled. Both sides use wazero; svm also keeps a journal.
func BenchmarkInstantiateAndRun(b *testing.B) {
	r := row{work: "Instantiate and run a small skill", peer: "an extism plug-in", target: timesFaster(1)}
	if _, err := exec.LookPath("wat2wasm"); err != nil {
		r.lack(b, "wat2wasm on PATH")
	}
	wasm, err := exec.Command("wat2wasm", "testdata/title.wat", "--output=-").Output()
	if err != nil {
		b.Fatal(err)
	}
	ctx := b.Context()
	compiled, err := extism.NewCompiledPlugin(ctx, extism.Manifest{Wasm: []extism.Wasm{extism.WasmData{Data: wasm}}}, extism.PluginConfig{}, nil)
	if err != nil {
		b.Fatal(err)
	}
	defer compiled.Close(ctx)
	module := testskill.Module(b, titlePlan, nil)
	input := vm.Input{Inputs: map[string]json.RawMessage{"name": []byte(`"ada-lovelace"`)}}
	r.measure(b, func() {
		result, err := module.Run(ctx, vm.Config{Input: input, Journal: new(vm.MemoryJournal)})
		if err != nil || string(result.Output) != `"Ada Lovelace"` {
			b.Fatal(result, err)
		}
	}, func() {
		plugin, err := compiled.Instance(ctx, extism.PluginInstanceConfig{})
		if err != nil {
			b.Fatal(err)
		}
		defer plugin.Close(ctx)
		if code, out, err := plugin.Call("title", []byte("ada-lovelace")); err != nil || code != 0 || string(out) != "Ada Lovelace" {
			b.Fatal(code, string(out), err)
		}
	})
}
