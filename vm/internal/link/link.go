// Package link joins the interpreter and a program into one WebAssembly module,
// and takes the program out of such a module again. docs/abi.md describes the
// result.
package link

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/svm/svm/internal/bytecode"
	"github.com/svm/svm/vm/internal/wasmbin"
)

// Section is a custom section.
type Section struct {
	Name string
	Data []byte
}

const (
	// abiSection names the linker's own custom section, which holds an abi.
	abiSection = "svm.abi"
	// abiVersion changes whenever a host would have to.
	abiVersion = 1
)

type abi struct {
	Version int `json:"version"`
	// Imports are all that the program can reach, linked or not, in the order
	// in which the export callImport counts them.
	Imports []string `json:"imports"`
}

// Opcodes and types that the linker writes itself.
const (
	opIf       = 0x04
	opEnd      = 0x0b
	opReturn   = 0x0f
	opCall     = 0x10
	opLocalGet = 0x20
	opI32Const = 0x41
	opI32Eq    = 0x46

	typeVoid = 0x40
	typeFunc = 0x60
	typeI32  = 0x7f
)

// Link returns a self-contained module that runs code and imports exactly the
// given functions, which are named like "svm:fs.read". The same arguments give
// the same bytes, whatever the order of imports. The name "svm.abi" is not
// available to custom sections.
func Link(code *bytecode.Code, imports []string, custom []Section) []byte {
	t := interpreter()
	imports = slices.Compact(slices.Sorted(slices.Values(imports)))
	program := code.Encode()
	types, functions, globals := t.sections[wasmbin.Type], t.sections[wasmbin.Function], t.sections[wasmbin.Global]
	bodies, data := t.sections[wasmbin.Code], t.sections[wasmbin.Data]
	exports := publicExports(t.sections[wasmbin.Export].items, len(imports))

	// The interpreter's import, function 0 of type 0, becomes the first defined
	// function. So every function moves up by the number of new imports.
	const submitType, noMaximum = 0, 0
	importType := []byte{typeFunc, 3, typeI32, typeI32, typeI32, 0}
	pages := (int(t.codeAddress) + len(program) + wasmbin.PageSize - 1) / wasmbin.PageSize

	size := len(interpreterFile) + len(program) + 4<<10
	for _, section := range custom {
		size += len(section.Data)
	}
	out := append(make([]byte, 0, size), wasmbin.Header...)
	out = wasmbin.AppendVector(out, wasmbin.Type, types.count+1, types.items, importType)
	if len(imports) > 0 {
		out = wasmbin.AppendVector(out, wasmbin.Import, len(imports), encodeImports(imports, types.count))
	}
	out = wasmbin.AppendVector(out, wasmbin.Function, functions.count+1, []byte{submitType}, functions.items)
	out = wasmbin.AppendVector(out, wasmbin.Memory, 1, wasmbin.AppendUint([]byte{noMaximum}, pages))
	out = wasmbin.AppendVector(out, wasmbin.Global, globals.count, globals.items)
	out = wasmbin.AppendVector(out, wasmbin.Export, exports.count, exports.items)
	out = wasmbin.AppendVector(out, wasmbin.Code, bodies.count+1, encodeSubmit(code.Imports, imports), bodies.items)
	shiftCalls(out[len(out)-len(bodies.items):], t.calls, len(imports))
	out = wasmbin.AppendVector(out, wasmbin.Data, data.count+1, data.items, wasmbin.AppendSegment(nil, t.codeAddress, program))

	about, _ := json.Marshal(abi{abiVersion, append([]string{}, code.Imports...)}) // strings always encode
	out = wasmbin.AppendCustom(out, abiSection, about)
	for _, section := range custom {
		out = wasmbin.AppendCustom(out, section.Name, section.Data)
	}
	return out
}

func encodeImports(imports []string, typeIndex int) (out []byte) {
	for _, full := range imports {
		module, name, _ := strings.Cut(full, ".")
		out = wasmbin.AppendBytes(wasmbin.AppendBytes(out, module), name)
		out = wasmbin.AppendUint(append(out, wasmbin.KindFunc), typeIndex)
	}
	return out
}

// encodeSubmit returns the body of submit(importIndex, id, ptr, len), which
// passes the call to its import and returns 1, or returns 0 if there is none.
func encodeSubmit(reached, linked []string) []byte {
	body := []byte{0} // no locals
	for index, name := range reached {
		function, ok := slices.BinarySearch(linked, name)
		if !ok {
			continue
		}
		body = wasmbin.AppendInt(append(body, opLocalGet, 0, opI32Const), int64(index))
		body = append(body, opI32Eq, opIf, typeVoid, opLocalGet, 1, opLocalGet, 2, opLocalGet, 3, opCall)
		body = append(wasmbin.AppendUint(body, function), opI32Const, 1, opReturn, opEnd)
	}
	return wasmbin.AppendBytes(nil, append(body, opI32Const, 0, opEnd))
}

// publicExports renumbers the functions and leaves out the globals, which change
// from one interpreter to the next.
func publicExports(exports []byte, shift int) (out vector) {
	for r := wasmbin.NewReader(exports); r.More(); {
		name, kind, index := r.Bytes("name"), r.Byte("kind"), int(r.Uint("index"))
		switch kind {
		case wasmbin.KindGlobal:
			continue
		case wasmbin.KindFunc:
			index += shift
		}
		out.count++
		out.items = wasmbin.AppendUint(append(wasmbin.AppendBytes(out.items, name), kind), index)
	}
	return out
}

func shiftCalls(bodies []byte, calls []int, by int) {
	for _, at := range calls {
		index := int(bodies[at]&0x7f) + int(bodies[at+1])<<7 + by
		bodies[at], bodies[at+1] = byte(index)|0x80, byte(index>>7)
	}
}
