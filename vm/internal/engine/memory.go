package engine

import (
	"math/bits"
	"sync"

	"github.com/tetratelabs/wazero/experimental"
)

// maxBufferBits is the size, as a power of two, of the largest buffer to reuse.
const maxBufferBits = 25

// headroomBits is how much larger than is needed, as a power of two, a spare buffer may be.
const headroomBits = 4

// buffers holds spare *[]byte, by the power of two that is their capacity.
var buffers [maxBufferBits + 1]sync.Pool

// linearMemory is a worker's memory, in reused buffers. With new ones, a guest
// that builds a few MiB spends half its time in Go's allocator and page faults.
type linearMemory struct {
	buffer *[]byte
	dirty  bool // beyond its length, the buffer holds another guest's bytes
}

func newLinearMemory(_, _ uint64) experimental.LinearMemory {
	return &linearMemory{buffer: new([]byte)}
}

func (m *linearMemory) Reallocate(size uint64) []byte {
	old := *m.buffer
	if size > uint64(cap(old)) {
		larger, dirty := takeBuffer(size)
		*larger = append((*larger)[:0], old...)
		m.Free()
		m.buffer, m.dirty = larger, dirty
	}
	*m.buffer = (*m.buffer)[:size]
	if m.dirty {
		clear((*m.buffer)[len(old):])
	}
	return *m.buffer
}

func (m *linearMemory) Free() {
	if size := uint(cap(*m.buffer)); bits.OnesCount(size) == 1 && size <= 1<<maxBufferBits {
		buffers[bits.TrailingZeros(size)].Put(m.buffer)
	}
	m.buffer = new([]byte)
}

// takeBuffer returns a buffer with room for size bytes, and whether it has been used.
func takeBuffer(size uint64) (buffer *[]byte, dirty bool) {
	if class := bits.Len64(size - 1); class <= maxBufferBits {
		// A memory that has grown is likely to grow again, and a roomy buffer saves copying it.
		for roomy := min(class+headroomBits, maxBufferBits); roomy >= class; roomy-- {
			if buffer, ok := buffers[roomy].Get().(*[]byte); ok {
				return buffer, true
			}
		}
		size = 1 << class
	}
	fresh := make([]byte, 0, size)
	return &fresh, false
}
