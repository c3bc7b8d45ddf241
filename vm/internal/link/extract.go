package link

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm/internal/wasmbin"
)

// maxSections bounds what a module of many empty sections can make us allocate.
const maxSections = 1000

// Extract returns the encoded program in a module, for [bytecode.Decode], and the
// custom sections that were given to [Link]. Both point into wasm. It does not
// look at the module's imports or machine instructions, which are never run.
func Extract(wasm []byte) (code []byte, custom []Section, err error) {
	const magic = 4
	if !bytes.HasPrefix(wasm, []byte(wasmbin.Header[:magic])) {
		return nil, nil, notOurs("it does not begin as WebAssembly does")
	}
	r := wasmbin.NewReader(wasm)
	if header := r.Take(uint32(len(wasmbin.Header)), "the header"); header != nil && string(header) != wasmbin.Header {
		return nil, nil, notOurs("it is not version 1 of WebAssembly's format")
	}

	var data *wasmbin.Reader
	var about []byte
	for count := 0; r.More(); count++ {
		if count == maxSections {
			r.Failf("there are more than %d sections", maxSections)
		}
		switch id, section := r.Byte("a section"), r.Sub("a section"); id {
		case wasmbin.Data:
			if data != nil {
				section.Failf("there is a second data section")
			}
			data = section
		case wasmbin.Custom:
			name := string(section.Bytes("a section's name"))
			if name == abiSection && about != nil || slices.ContainsFunc(custom, func(s Section) bool { return s.Name == name }) {
				// Two hosts might each believe a different one.
				section.Failf("there is a second section named %.80q", name)
			}
			if name == abiSection {
				about = section.Rest()
			} else {
				custom = append(custom, Section{name, section.Rest()})
			}
		}
	}
	if err := r.Err(); err != nil {
		return nil, nil, damaged(err)
	}
	if about == nil || data == nil {
		return nil, nil, notOurs("it ends at byte %d without a program", len(wasm))
	}
	if err := checkVersion(about); err != nil {
		return nil, nil, err
	}
	code = lastSegment(data)
	if err := data.Err(); err != nil {
		return nil, nil, damaged(err)
	}
	return code, custom, nil
}

func checkVersion(section []byte) error {
	var about struct{ Version int }
	if json.Unmarshal(section, &about) != nil || about.Version < 1 {
		return damaged(ir.Errorf(ir.EModule, "the module is damaged: its section %s has no version", abiSection))
	}
	if about.Version > abiVersion {
		return ir.Errorf(ir.EModule, "the module has version %d, and this svm reads up to version %d", about.Version, abiVersion).
			Hintf("upgrade svm, or build the skill again from its folder")
	}
	return nil
}

// lastSegment returns the contents of a data section's last segment.
func lastSegment(r *wasmbin.Reader) (contents []byte) {
	count := r.Uint("the number of data segments")
	if count == 0 {
		r.Failf("there is no data segment")
	}
	for ; count > 0 && r.Err() == nil; count-- {
		_, contents = readSegment(r)
	}
	if r.More() {
		r.Failf("there are bytes after the last data segment")
	}
	return contents
}

func readSegment(r *wasmbin.Reader) (address uint32, contents []byte) {
	const what, active = "a data segment", 0
	fixed := r.Uint(what) == active && r.Byte(what) == opI32Const
	address = r.Uint(what + "'s address") // signed, but the same while it is positive
	if !fixed || r.Byte(what) != opEnd {
		r.Failf("%s has no fixed address", what)
	}
	return address, r.Bytes(what)
}

func notOurs(format string, args ...any) error {
	return ir.Errorf(ir.EModule, "this is not a whole module built by svm: "+format, args...).
		Hintf("give a skill's folder, its SKILL.md, or a .wasm file from svm build")
}

func damaged(err *ir.Error) error {
	return err.Hintf("copy the file again, or build the skill again from its folder")
}
