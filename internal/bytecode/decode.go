package bytecode

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// Decode reads and verifies what [Code.Encode] wrote. The bytes are
// untrusted, and only those that Encode would write again are accepted.
func Decode(data []byte) (*Code, error) {
	switch {
	case len(data) > MaxCodeSize:
		return nil, badCode("it is larger than %d MiB", MaxCodeSize>>20)
	case len(data) < codeHeaderSize || string(data[:4]) != codeMagic:
		return nil, badCode("it has no header")
	}
	r := imageReader{data: data, pos: len(codeMagic), objects: map[uint64]Const{}}
	if version := r.word(); version != codeVersion {
		return nil, fmt.Errorf("the bytecode has version %d, and this svm reads version %d", version, codeVersion)
	}
	if size := r.word(); size != len(data) {
		return nil, badCode("it has %d bytes, and its header says %d", len(data), size)
	}
	c := r.code()
	if r.brokenAt != 0 {
		return nil, badCode("it is malformed at byte %d", r.brokenAt)
	}
	if err := c.Verify(); err != nil {
		return nil, err
	}
	// This one comparison checks every address and all padding.
	if !bytes.Equal(c.Encode(), data) {
		return nil, badCode("its parts are not where they belong")
	}
	return c, nil
}

func badCode(format string, args ...any) error {
	return fmt.Errorf("the bytecode is damaged: "+format, args...)
}

// imageReader reads an image. After the first fault it returns zeros.
type imageReader struct {
	data     []byte
	pos      int
	brokenAt int
	funcsAt  uint64
	objects  map[uint64]Const
	claimed  int // bytes that counts have promised; more than exist would be a memory bomb
	quoted   int // bytes of strings, counted at each use; encoding them again looks at as many
}

func (r *imageReader) fail() {
	if r.brokenAt == 0 {
		r.brokenAt = r.pos
	}
}

func (r *imageReader) take(n int) []byte {
	if r.brokenAt != 0 || n > len(r.data)-r.pos {
		r.fail()
		return make([]byte, n)
	}
	r.pos += n
	return r.data[r.pos-n : r.pos]
}

func (r *imageReader) word() int    { return int(int32(littleEndian.Uint32(r.take(4)))) }
func (r *imageReader) long() uint64 { return littleEndian.Uint64(r.take(8)) }

func (r *imageReader) varint() int {
	n, size := binary.Varint(r.data[r.pos:])
	if size <= 0 || n != int64(int32(n)) {
		r.fail()
		return 0
	}
	r.pos += size
	return int(n)
}

// count returns n, if the image has room for n more things of the given size.
func (r *imageReader) count(n, size int) int {
	if r.brokenAt != 0 || n < 0 || n > (len(r.data)-r.claimed)/size {
		r.fail()
		return 0
	}
	r.claimed += n * size
	return n
}

func (r *imageReader) code() *Code {
	c := &Code{Globals: r.word()}
	c.Consts = make([]Const, r.count(r.word(), 8))
	c.Funcs = make([]Func, r.count(r.word(), funcRecordSize))
	r.funcsAt = uint64(r.word())
	trailer := r.word() - imageBase
	for i := range c.Consts {
		c.Consts[i] = r.constant(r.long())
	}
	for i := range c.Funcs {
		f := &c.Funcs[i]
		r.word()
		f.Instrs = make([]Instr, r.count(r.word(), 8))
		f.Registers = r.word()
		f.Params = make([]string, r.count(r.word(), 8))
		f.Defaults, f.Free = r.word(), r.word()
		f.Name = r.constant(uint64(r.word())<<32 | tagString).Text
		r.word()
	}
	for _, f := range c.Funcs {
		for i := range f.Params {
			f.Params[i] = r.constant(r.long()).Text
		}
		for pc := range f.Instrs {
			f.Instrs[pc] = decodeInstr(r.long(), pc)
		}
	}
	if trailer < r.pos || trailer > len(r.data) {
		r.fail()
		return c
	}
	r.pos = trailer
	r.trailer(c)
	return c
}

func decodeInstr(bits uint64, pc int) Instr {
	in := Instr{Op(bits), uint16(bits >> 8), uint16(bits >> 24), uint32(bits >> 40)}
	if in.Op < NumOps {
		switch opFormats[in.Op].operands[2] {
		case forward:
			in.C += uint32(pc + 1)
		case backward:
			in.C = uint32(pc+1) - in.C
		}
	}
	return in
}

func (r *imageReader) trailer(c *Code) {
	for range r.count(r.varint(), 1) {
		c.Imports = append(c.Imports, string(r.take(r.count(r.varint(), 1))))
	}
	for i := range c.Funcs {
		var line CodeLine
		for range r.count(r.varint(), 2) {
			line.PC += r.varint()
			line.Line += r.varint()
			c.Funcs[i].Lines = append(c.Funcs[i].Lines, line)
		}
	}
}

func (r *imageReader) constant(v uint64) Const {
	switch {
	case v&1 == 0:
		return Const{Kind: ConstInt, Bits: uint64(int64(v) >> 1)}
	case v == tagNone:
		return Const{Kind: ConstNone}
	case v == tagUnbound:
		return Const{Kind: ConstUnbound}
	case uint32(v) == tagBool:
		return Const{Kind: ConstBool, Bits: v >> 32}
	}
	k, ok := r.objects[v]
	if !ok {
		k = r.object(uint32(v), int64(v>>32)-imageBase)
		r.objects[v] = k
	}
	if r.quoted += len(k.Text); r.quoted > 4*MaxCodeSize {
		r.fail()
	}
	return k
}

func (r *imageReader) object(tag uint32, at int64) Const {
	if at < 0 || at+16 > int64(len(r.data)) {
		r.fail()
		return Const{}
	}
	object := r.data[at:]
	bits := littleEndian.Uint64(object[8:])
	switch tag {
	case tagBigInt:
		return Const{Kind: ConstInt, Bits: bits}
	case tagFloat:
		return Const{Kind: ConstFloat, Bits: bits}
	case tagFunction:
		return Const{Kind: ConstFunc, Bits: (bits - r.funcsAt) / funcRecordSize}
	case tagString:
		if n := r.count(int(littleEndian.Uint32(object[4:])), 1); 12+n <= len(object) {
			return Const{Kind: ConstString, Text: string(object[12 : 12+n])}
		}
	}
	r.fail()
	return Const{}
}
