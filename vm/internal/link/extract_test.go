package link

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/svm/svm/internal/bytecode"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm/internal/wasmbin"
)

func TestExtractReturnsWhatWasLinked(t *testing.T) {
	code := compile(t, program)
	custom := []Section{{"svm.manifest", []byte("{}")}, {"empty", []byte{}}, {"large", bytes.Repeat([]byte{0xff}, 1<<15)}}
	gotCode, gotCustom, err := Extract(Link(code, code.Imports, custom))
	if err != nil || !bytes.Equal(gotCode, code.Encode()) || !reflect.DeepEqual(gotCustom, custom) {
		t.Fatalf("got %d bytes of code, %d sections, %v", len(gotCode), len(gotCustom), err)
	}
}

func wantModuleError(t *testing.T, err error, text string) {
	t.Helper()
	var e *ir.Error
	if !errors.As(err, &e) || e.Code != ir.EModule || e.Hint == "" || !strings.Contains(e.Message, text) {
		t.Errorf("got %#v, want an E_MODULE with a hint and %q", err, text)
	}
}

func TestExtractRefusesEveryPrefix(t *testing.T) {
	module := Link(compile(t, program), nil, nil)
	for n := range len(module) {
		_, _, err := Extract(module[:n])
		wantModuleError(t, err, "module")
	}
}

// skeleton returns a module of only the parts that Extract reads.
func skeleton(about string, segments ...byte) []byte {
	return wasmbin.AppendCustom(wasmbin.AppendSection([]byte(wasmbin.Header), wasmbin.Data, segments), abiSection, []byte(about))
}

// badModules maps part of an error message to a module that must cause it.
func badModules() map[string][]byte {
	const current = `{"version":1}`
	header := []byte(wasmbin.Header)
	segment := wasmbin.AppendSegment([]byte{1}, 1<<14, []byte("code"))
	good := skeleton(current, segment...)
	return map[string][]byte{
		"does not begin as WebAssembly does":                   []byte("# A skill"),
		"not version 1 of WebAssembly":                         []byte("\x00asm\x0d\x00\x01\x00"),
		"ends at byte 8 without a program":                     header,
		"byte 10: a section is cut off: it needs 5 bytes":      slices.Concat(header, []byte{1, 5, 0}),
		"byte 9: the length of a section is not a 32-bit":      slices.Concat(header, []byte{1, 0xff, 0xff, 0xff, 0xff, 0x7f}),
		"byte 11: a section's name is cut off":                 slices.Concat(header, []byte{0, 2, 9, 'a', 1, 20}, make([]byte, 20)),
		"more than 1000 sections":                              slices.Concat(header, bytes.Repeat([]byte{1, 0}, 1001)),
		"a second data section":                                slices.Concat(good, []byte{wasmbin.Data, 0}),
		`a second section named "svm.abi"`:                     wasmbin.AppendCustom(slices.Clone(good), abiSection, nil),
		`a second section named "a"`:                           wasmbin.AppendCustom(wasmbin.AppendCustom(slices.Clone(good), "a", nil), "a", nil),
		"has no version":                                       skeleton("[]", segment...),
		"has version 2, and this svm reads up to version 1":    skeleton(`{"version":2}`, segment...),
		"there is no data segment":                             skeleton(current, 0),
		"has no fixed address":                                 skeleton(current, 1, 1, 1, 0),
		"a data segment is cut off":                            skeleton(current, 0xff, 0xff, 0xff, 0xff, 0x0f),
		"byte 22: there are bytes after the last data segment": skeleton(current, append(segment, 0)...),
	}
}

func TestExtractNamesTheFault(t *testing.T) {
	for want, module := range badModules() {
		_, _, err := Extract(module)
		wantModuleError(t, err, want)
	}
}

func FuzzExtract(f *testing.F) {
	f.Add(skeleton(`{"version":1}`, wasmbin.AppendSegment([]byte{1}, 1<<14, compile(f, program).Encode())...))
	for _, module := range badModules() {
		f.Add(module)
	}
	f.Fuzz(func(t *testing.T, module []byte) {
		encoded, custom, err := Extract(module)
		if err != nil {
			wantModuleError(t, err, "module")
			return
		}
		code, err := bytecode.Decode(encoded)
		if err != nil {
			return
		}
		again, customAgain, err := Extract(Link(code, code.Imports, custom))
		if err != nil || !bytes.Equal(again, encoded) || !reflect.DeepEqual(customAgain, custom) {
			t.Errorf("linking again changed the program: %v", err)
		}
	})
}
