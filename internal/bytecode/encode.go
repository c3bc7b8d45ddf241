package bytecode

import "encoding/binary"

// Encoded Code is a memory image. The guest finds it at imageBase and runs it
// where it lies, so starting a program costs nothing for its size. Numbers are
// little-endian, and addresses are the guest's.
//
//	header     "svmc", then 32 bits each: version, size, globals, number of
//	           constants, of functions, address of the functions, of the trailer
//	constants  a value each
//	functions  32 bits each: address of the instructions, their number,
//	           registers, parameters, defaults, cells, address of the name,
//	           address of the parameters' names
//	bodies     for each function, the parameters' names as values, then the
//	           instructions: 8 bits of operation, 16 of A, 16 of B, 24 of C,
//	           where a jump's C is its distance from the next instruction
//	objects    what the values point to, in order of first use
//	trailer    for tools, as varints: the imports, then each line table
//
// A value has 64 bits: an integer shifted left by one, or else an odd tag in
// the low half and an address in the high half. An object is 8 bytes of header,
// whose second half is a string's length; then a number, a function's address,
// or 4 bytes for the guest's hash and a string's bytes; then padding to 8.
const (
	codeMagic = "svmc"
	// codeVersion changes whenever the format or the meaning of an operation does.
	codeVersion = 1

	imageBase      = 16 << 10
	codeHeaderSize = 32
	funcRecordSize = 32

	tagNone     = 1
	tagBool     = 3
	tagUnbound  = 5
	tagBigInt   = 7
	tagFloat    = 9
	tagString   = 11
	tagFunction = 13
)

var littleEndian = binary.LittleEndian

// imageWriter lays out the objects of an image.
type imageWriter struct {
	funcsAt, objectsAt int
	objects            []byte
	placed             map[Const]uint64
}

func (w *imageWriter) value(k Const) uint64 {
	switch n := int64(k.Bits); {
	case k.Kind == ConstNone:
		return tagNone
	case k.Kind == ConstBool:
		return tagBool | k.Bits<<32
	case k.Kind == ConstUnbound:
		return tagUnbound
	case k.Kind == ConstInt && n<<1>>1 == n:
		return k.Bits << 1
	}
	if v, ok := w.placed[k]; ok {
		return v
	}
	v := uint64(w.objectsAt+len(w.objects)) << 32
	w.objects = appendWords(w.objects, 0, len(k.Text))
	switch k.Kind {
	case ConstInt:
		v |= tagBigInt
		w.objects = littleEndian.AppendUint64(w.objects, k.Bits)
	case ConstFloat:
		v |= tagFloat
		w.objects = littleEndian.AppendUint64(w.objects, k.Bits)
	case ConstFunc:
		v |= tagFunction
		w.objects = appendWords(w.objects, w.funcsAt+int(k.Bits)*funcRecordSize, 0)
	default:
		v |= tagString
		w.objects = append(appendWords(w.objects, 0), k.Text...)
		w.objects = append(w.objects, make([]byte, -len(w.objects)&7)...)
	}
	w.placed[k] = v
	return v
}

func (w *imageWriter) text(s string) uint64 { return w.value(Const{Kind: ConstString, Text: s}) }

func appendWords(b []byte, words ...int) []byte {
	for _, word := range words {
		b = littleEndian.AppendUint32(b, uint32(word))
	}
	return b
}

// Encode returns the stored form of c, which must pass [Code.Verify]. Equal
// programs give equal bytes.
func (c *Code) Encode() []byte {
	w := imageWriter{
		funcsAt: imageBase + codeHeaderSize + 8*len(c.Consts),
		placed:  make(map[Const]uint64, len(c.Consts)+2*len(c.Funcs)),
	}
	bodyAt := w.funcsAt + funcRecordSize*len(c.Funcs)
	w.objectsAt = bodyAt
	for _, f := range c.Funcs {
		w.objectsAt += 8 * (len(f.Params) + len(f.Instrs))
	}

	b := append(make([]byte, 0, 2*(w.objectsAt-imageBase)), codeMagic...)
	b = appendWords(b, codeVersion, 0, c.Globals, len(c.Consts), len(c.Funcs), w.funcsAt, 0)
	for _, k := range c.Consts {
		b = littleEndian.AppendUint64(b, w.value(k))
	}
	for _, f := range c.Funcs {
		instrsAt := bodyAt + 8*len(f.Params)
		b = appendWords(b, instrsAt, len(f.Instrs), f.Registers, len(f.Params), f.Defaults, f.Free, int(w.text(f.Name)>>32), bodyAt)
		bodyAt = instrsAt + 8*len(f.Instrs)
	}
	for _, f := range c.Funcs {
		for _, name := range f.Params {
			b = littleEndian.AppendUint64(b, w.text(name))
		}
		for pc, in := range f.Instrs {
			switch opFormats[in.Op].operands[2] {
			case forward:
				in.C -= uint32(pc + 1)
			case backward:
				in.C = uint32(pc+1) - in.C
			}
			b = littleEndian.AppendUint64(b, uint64(in.Op)|uint64(in.A)<<8|uint64(in.B)<<24|uint64(in.C)<<40)
		}
	}
	b = append(b, w.objects...)
	littleEndian.PutUint32(b[28:], uint32(imageBase+len(b)))
	b = c.appendTrailer(b)
	littleEndian.PutUint32(b[8:], uint32(len(b)))
	return b
}

func (c *Code) appendTrailer(b []byte) []byte {
	b = binary.AppendVarint(b, int64(len(c.Imports)))
	for _, name := range c.Imports {
		b = append(binary.AppendVarint(b, int64(len(name))), name...)
	}
	for _, f := range c.Funcs {
		b = binary.AppendVarint(b, int64(len(f.Lines)))
		var last CodeLine
		for _, line := range f.Lines {
			b = binary.AppendVarint(b, int64(line.PC-last.PC))
			b = binary.AppendVarint(b, int64(line.Line-last.Line))
			last = line
		}
	}
	return b
}
