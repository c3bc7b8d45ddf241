//go:build !wasmtime

package engine

import "github.com/svm/svm/ir"

func wasmtimeCompiler() (compiler, error) {
	return nil, ir.Errorf(ir.EUsage, "this program was built without the wasmtime engine").
		Hintf("build it with -tags wasmtime, which needs cgo and a C compiler: go install -tags wasmtime ./cmd/svm")
}
