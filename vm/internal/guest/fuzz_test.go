package guest_test

import (
	"bytes"
	"encoding/json"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/svm/svm/internal/bytecode"
	"github.com/svm/svm/vm/internal/engine"
)

var fuzzLimits = engine.Limits{Fuel: 3000, Memory: 1 << 20}

// FuzzBytecode checks that whatever the decoder accepts encodes to the same
// bytes, and runs without harm to the guest.
func FuzzBytecode(f *testing.F) {
	for _, code := range casePrograms(f) {
		f.Add(code.Encode())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		code, err := bytecode.Decode(data)
		if err != nil {
			return
		}
		if !bytes.Equal(code.Encode(), data) {
			t.Fatal("the code encodes differently")
		}
		if err := code.Disassemble(io.Discard, nil); err != nil {
			t.Fatal(err)
		}
		runStressed(t, code, fuzzLimits)
	})
}

// Changing whole instructions gets past the verifier far more often than
// changing bytes does, and so tries operations on values that they never expect.
func TestMutatedBytecodeIsHarmless(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	programs := casePrograms(t)
	for range 2 * *generated {
		code, err := bytecode.Decode(programs[random.IntN(len(programs))].Encode())
		if err != nil {
			t.Fatal(err)
		}
		for changes := 1 + random.IntN(3); changes > 0; {
			f := code.Funcs[random.IntN(len(code.Funcs))]
			in := &f.Instrs[random.IntN(len(f.Instrs))]
			old := *in
			switch random.IntN(5) {
			case 0:
				in.Op = bytecode.Op(random.IntN(int(bytecode.NumOps)))
			case 1:
				in.A = uint16(random.IntN(f.Registers + 1))
			case 2:
				in.B = uint16(random.IntN(f.Registers + 1))
			case 3:
				in.C = uint32(random.IntN(12))
			default:
				in.Op, in.C = bytecode.OpBuiltin, uint32(random.IntN(len(bytecode.Builtins()))|random.IntN(5)<<8)
			}
			if code.Verify() == nil {
				changes--
			} else {
				*in = old
			}
		}
		result := run(t, load(t, code, true), "null", fuzzLimits)
		if wasm := run(t, load(t, code, false), "null", fuzzLimits); wasm != result {
			t.Errorf("native %s\nwasm   %s", result, wasm)
		}
		runStressed(t, code, fuzzLimits)
	}
}

// FuzzJSON compares the guest's parser and writer with encoding/json.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a": [1, -2.5e-3, true, null], "b": {"": "\u00e9\ud83d\ude00\n"}}`, `[1,]`, `-`, `"\ud800\u0041"`, `0.1e+`,
		`18446744073709551616`, "\"\xff\"", ` [ ] `, `{"a":1,"a":2}`, "1\x00",
	} {
		f.Add(seed)
	}
	module := load(f, mustCompile(f, "def main(input): return input"), true)
	f.Fuzz(func(t *testing.T, text string) {
		result := run(t, module, text, engine.Limits{})
		var want, got any
		err := json.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &want)
		if result == "fault: thrown" {
			if err == nil && strings.Count(text, "[")+strings.Count(text, "{") <= 1000 {
				t.Fatal("valid JSON was refused")
			}
			return
		}
		if json.Unmarshal([]byte(result), &got) != nil || !json.Valid([]byte(strings.TrimPrefix(text, "\uFEFF"))) {
			t.Fatalf("gave %s, but encoding/json says %v", result, err)
		}
		// Only the guest keeps bytes that are not UTF-8.
		keepsBytes := !utf8.ValidString(text) || strings.Contains(strings.ToLower(text), `\udc`)
		if err == nil && !keepsBytes && !reflect.DeepEqual(got, want) {
			t.Fatalf("gave %s", result)
		}
		if again := run(t, module, result, engine.Limits{}); again != result {
			t.Fatalf("%s became %s", result, again)
		}
	})
}
