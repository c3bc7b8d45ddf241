package guest

// The heap is one run of objects after the program. Allocation moves its top.
// A collection copies what is live above the top, breadth first so that it
// needs no stack, and then slides the copies down to the base.
//
// An object begins with two words: its size in bytes, a multiple of 8, plus its
// layout; and its count.
const (
	objectHeader = 8
	stringHeader = 12
	boxSize      = objectHeader + 8 // an object of one number or value

	layoutBytes  = 0 // nothing in it is a value
	layoutValues = 1 // count values, and then spare room
	layoutStack  = 2 // likewise, but the spare room must hold valid values too
	layoutMoved  = 3 // the rest of the word is the object's new address
	layoutMask   = 7
)

const (
	// mostMemory keeps the sum of any address and any size within 32 bits.
	mostMemory = 1<<31 - pageSize
	// A collection costs only what is live, so a small heap can collect often and
	// stay in its first pages. Up to cheapRoom, garbage may be several times what
	// is live; beyond that, as much again.
	leastRoom = 32 << 10
	cheapRoom = 4 << 20
)

func (m *M) startHeap(limit uint32) {
	m.memoryLimit = min(limit, mostMemory) / pageSize * pageSize
	m.memoryEnd = m.pages() * pageSize
	m.heapBase = (staticEnd + m.ld32(codeSize) + 7) &^ 7
	m.top = m.heapBase
	m.planCollection(0)
}

// alloc returns a new object. Its contents are not cleared.
//
//gowasm:inline
func (m *M) alloc(size, layout, count uint32) uint32 {
	address := m.top
	m.top = address + size
	if m.top > m.allocLimit {
		m.makeRoom()
	}
	m.st64(address, uint64(count)<<32|uint64(size|layout))
	return address
}

//gowasm:noinline
func (m *M) makeRoom() {
	m.growToTop()
	m.allocLimit = min(m.memoryEnd, m.collectAt)
	if m.top > m.collectAt {
		m.alert, m.allocLimit = true, m.memoryEnd
	}
}

func (m *M) growToTop() {
	if m.top <= m.memoryEnd {
		return
	}
	if m.top > m.memoryLimit {
		m.fault(FaultMemory)
	}
	// Engines copy the memory to grow it, so grow by a good part.
	want := min(max(m.top, m.memoryEnd+m.memoryEnd/2), m.memoryLimit)
	if !m.grow((want - m.memoryEnd + pageSize - 1) / pageSize) {
		m.fault(FaultMemory)
	}
	m.memoryEnd = m.pages() * pageSize
}

// payFor checks and charges for an object whose size the program chose.
func (m *M) payFor(size uint64) {
	if size > uint64(m.memoryLimit) {
		m.fault(FaultMemory)
	}
	m.charge(uint32(size >> 5))
}

// newString returns a string whose n bytes the caller must fill.
func (m *M) newString(n uint64) value {
	if n >= 32 {
		m.payFor(n)
	}
	size := (uint32(n) + stringHeader + 7) &^ 7
	address := m.alloc(size, layoutBytes, uint32(n))
	m.st64(address+objectHeader, 0)
	m.st64(address+size-8, 0)
	return pointer(tagString, address)
}

// newTuple returns an empty tuple with room for n values.
func (m *M) newTuple(n uint64) value {
	if n >= 4 {
		m.payFor(min(n, mostMemory) * 8)
	}
	return pointer(tagTuple, m.alloc(objectHeader+uint32(n)*8, layoutValues, 0))
}

// newRecord returns an object of n values, all None.
func (m *M) newRecord(tag, n uint32) value {
	record := m.newTuple(uint64(n))
	for range n {
		m.push(record, none)
	}
	return pointer(tag, record.address())
}

func (m *M) capacity(tuple value) uint32 { return m.ld32(tuple.address())/8 - 1 }

// push adds v to a tuple that has room for it.
func (m *M) push(tuple, v value) {
	n := m.count(tuple)
	m.setField(tuple, n, v)
	m.setCount(tuple, n+1)
}

// planCollection decides how far the heap may grow before the next collection,
// given how many bytes the last one freed.
func (m *M) planCollection(freed uint32) {
	live, times := m.top-m.heapBase, uint32(4)
	if freed < live/4 {
		times = 16 // the program is building something, and collecting would only copy it
	}
	room := max(leastRoom, times*min(live, cheapRoom/times), live)
	// Leave space for the copies, but never collect so often that it is quadratic.
	if half := m.memoryLimit / 2; m.top+room > half {
		room = max(half-min(m.top, half), live/8)
	}
	if m.collectAlways {
		room = 0
	}
	m.collectAt = m.top + room
	m.allocLimit = min(m.memoryEnd, m.collectAt)
}

// collect must run only between instructions.
func (m *M) collect() {
	if m.task != none {
		m.saveTask()
	}
	copies := m.top
	m.shift = copies - m.heapBase
	m.task = m.forward(m.task)
	m.globals = m.forward(m.globals)
	m.readyFirst = m.forward(m.readyFirst)
	m.readyLast = m.forward(m.readyLast)
	m.waiting = m.forward(m.waiting)
	m.forwardFrom(copies)
	m.move(m.heapBase, copies, m.top-copies)
	m.top -= m.shift

	m.outBase, m.out, m.outEnd, m.scratch = 0, 0, 0, 0
	m.planCollection(copies - m.top)
	if m.task != none {
		m.loadTask()
	}
}

// forwardFrom forwards the values in the copies from object on, and so in those that this adds.
//
// Most objects are small, and the loop copies those itself: with a call to forward
// for each, a collection of small dicts takes twice as long.
//
//gowasm:noinline
func (m *M) forwardFrom(object uint32) {
	const smallObject = 64
	for object < m.top {
		header := m.ld64(object)
		slot := object + objectHeader
		object += uint32(header) &^ layoutMask
		if header&layoutMask == layoutBytes {
			continue
		}
		for end := slot + uint32(header>>32)*8; slot < end; slot += 8 {
			v := m.at(slot)
			old := v.address()
			if v.isSmall() || old < m.heapBase {
				continue
			}
			first, copied := m.ld32(old), m.top
			size := first &^ layoutMask
			if first&layoutMask > layoutValues || size > smallObject || copied+smallObject > m.memoryEnd {
				m.set(slot, m.forward(v))
				continue
			}
			// What is copied from past the object's end lands past the heap's.
			m.copy32(copied, old)
			if size > 32 {
				m.copy32(copied+32, old+32)
			}
			m.top = copied + size
			m.st32(old, (copied-m.shift)|layoutMoved)
			m.st32(slot+4, copied-m.shift)
		}
	}
}

//gowasm:inline
func (m *M) copy32(dst, src uint32) {
	m.st64(dst+24, m.ld64(src+24))
	m.st64(dst+16, m.ld64(src+16))
	m.st64(dst+8, m.ld64(src+8))
	m.st64(dst, m.ld64(src))
}

// forward copies v's object, once, and returns v as it will be after the slide.
func (m *M) forward(v value) value {
	old := v.address()
	if old < m.heapBase {
		return v
	}
	header := m.ld32(old)
	size := header &^ layoutMask
	if header&layoutMask == layoutMoved {
		return pointer(uint32(v), size)
	}
	copied := m.top
	m.top += size
	if m.top > m.memoryEnd {
		m.growToTop()
	}
	used := size
	if header&layoutMask != layoutBytes {
		used = objectHeader + m.count(v)*8
	}
	m.copyWords(copied, old, used)
	if header&layoutMask == layoutStack {
		m.fill(copied+used, 0, size-used)
	}
	m.st32(old, (copied-m.shift)|layoutMoved)
	return pointer(uint32(v), copied-m.shift)
}

// copyWords copies n bytes, a multiple of 8, between places that do not overlap.
// For a few words a loop beats the engine's bulk copy.
func (m *M) copyWords(dst, src, n uint32) {
	if n > 48 {
		m.move(dst, src, n)
		return
	}
	for i := uint32(0); i < n; i += 8 {
		m.st64(dst+i, m.ld64(src+i))
	}
}
