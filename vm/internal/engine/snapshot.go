package engine

import (
	"bytes"

	"github.com/svm/svm/vm/internal/guest"
	"github.com/svm/svm/vm/internal/link"
)

// chunkSize is the unit in which a snapshot compares memory. It divides a page.
const chunkSize = 512

var zeroChunk [chunkSize]byte

// snapshot is the whole state of a guest between calls. Most of a waiting guest's
// memory is its program or was never used, so only the difference is kept. The
// zero snapshot is a guest that has not started.
type snapshot struct {
	globals []uint64 // nil if all are zero
	offsets []int    // of the chunks that differ from the initial memory
	chunks  []byte
}

// initialMemory returns memory as it is before a program starts, up to a whole
// chunk. The rest is zero.
func initialMemory(program []byte) []byte {
	memory := make([]byte, (guest.CodeAddress+len(program)+chunkSize-1)/chunkSize*chunkSize)
	link.WriteStatic(memory)
	copy(memory[guest.CodeAddress:], program)
	guest.HashConstants(memory)
	return memory
}

func (w *worker) save(initial []byte) snapshot {
	s := snapshot{globals: make([]uint64, len(w.globals))}
	for i, global := range w.globals {
		s.globals[i] = global.Get()
	}
	memory := w.memory()
	for at := 0; at < len(memory); at += chunkSize {
		was := zeroChunk[:]
		if at < len(initial) {
			was = initial[at:][:chunkSize]
		}
		if !bytes.Equal(memory[at:][:chunkSize], was) {
			s.offsets = append(s.offsets, at)
		}
	}
	s.chunks = make([]byte, len(s.offsets)*chunkSize)
	for i, at := range s.offsets {
		copy(s.chunks[i*chunkSize:], memory[at:][:chunkSize])
	}
	return s
}

// restore sets every global and every byte, so nothing of another guest remains.
func (w *worker) restore(s *snapshot, initial []byte) {
	for i, global := range w.globals {
		if s.globals == nil {
			global.Set(0)
		} else {
			global.Set(s.globals[i])
		}
	}
	memory := w.memory()
	if n := copy(memory, initial); w.used {
		clear(memory[n:])
	}
	w.used = true
	for i, at := range s.offsets {
		copy(memory[at:], s.chunks[i*chunkSize:][:chunkSize])
	}
}
