//go:build !wasmtime

package engine

import (
	"strings"
	"testing"

	"github.com/svm/svm/ir"
)

func TestPlainBuildSaysHowToGetWasmtime(t *testing.T) {
	_, err := Load(t.Context(), compileSource(t, "def main(input): return 1"), nil, Options{Engine: Wasmtime})
	if err == nil || !strings.Contains(ir.AsError(err, "").Hint, "-tags wasmtime") {
		t.Errorf("got %v", err)
	}
}
