package guest

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// CodeAddress is where the encoded program lies in memory.
const CodeAddress = staticEnd

// Submit receives a host call, and reports whether its import is linked. The
// payload is only valid until it returns.
type Submit func(importIndex, id uint32, payload []byte) bool

// Trap is what a native guest panics with where a wasm guest traps.
type Trap struct{}

// native is the state that a wasm engine would hold.
type native struct {
	memory   []byte
	onSubmit Submit
}

// NewNative returns a guest that runs as plain Go, with the encoded and
// verified program in place.
func NewNative(code []byte, submit Submit) *M {
	size := (staticEnd + len(code) + pageSize - 1) / pageSize * pageSize
	m := &M{native: native{memory: make([]byte, size), onSubmit: submit}}
	copy(m.memory[staticEnd:], code)
	return m
}

// HashConstants stores the hash of each string constant of the verified program
// in memory. A guest does that when it first needs one; a host that starts many
// guests from one image can do it for them all.
func HashConstants(memory []byte) {
	m := &M{native: native{memory: memory}}
	for at := uint32(codeConsts); at < m.ld32(codeFuncs); at += 8 {
		if v := m.at(at); v.is(tagString) {
			m.hashString(v)
		}
	}
}

// Memory returns a native guest's memory. Any call into the guest may move it.
func (m *M) Memory() []byte { return m.memory }

// The rest are the intrinsics. In wasm each is an instruction or two.

func (m *M) ld8(a uint32) byte    { return m.memory[a] }
func (m *M) ld32(a uint32) uint32 { return binary.LittleEndian.Uint32(m.memory[a:]) }
func (m *M) ld64(a uint32) uint64 { return binary.LittleEndian.Uint64(m.memory[a:]) }

func (m *M) st8(a uint32, v byte)    { m.memory[a] = v }
func (m *M) st32(a, v uint32)        { binary.LittleEndian.PutUint32(m.memory[a:], v) }
func (m *M) st64(a uint32, v uint64) { binary.LittleEndian.PutUint64(m.memory[a:], v) }

func (m *M) move(dst, src, n uint32) { copy(m.memory[dst:dst+n], m.memory[src:src+n]) }

func (m *M) fill(dst uint32, b byte, n uint32) {
	part := m.memory[dst : dst+n]
	for i := range part {
		part[i] = b
	}
}

func (m *M) pages() uint32 { return uint32(len(m.memory) / pageSize) }

func (m *M) grow(pages uint32) bool {
	larger := make([]byte, len(m.memory)+int(pages)*pageSize)
	copy(larger, m.memory)
	m.memory = larger
	return true
}

func (m *M) submit(importIndex, id, ptr, n uint32) bool {
	return m.onSubmit(importIndex, id, m.memory[ptr:ptr+n])
}

// trap is wasm's unreachable.
func (m *M) trap() { panic(Trap{}) }

func floatBits(f float64) uint64     { return math.Float64bits(f) }
func floatFromBits(b uint64) float64 { return math.Float64frombits(b) }
func floor(f float64) float64        { return math.Floor(f) }
func trunc(f float64) float64        { return math.Trunc(f) }
func nearest(f float64) float64      { return math.RoundToEven(f) }
func leadingZeros64(x uint64) uint32 { return uint32(bits.LeadingZeros64(x)) }

// truncToInt saturates, as i64.trunc_sat_f64_s does.
func truncToInt(f float64) int64 {
	switch {
	case math.IsNaN(f):
		return 0
	case f >= 1<<63:
		return math.MaxInt64
	case f <= -1<<63:
		return math.MinInt64
	}
	return int64(f)
}
