package guest

// These serve the shortcuts in interpret. They call nothing, and give up on
// whatever would need more. Each spends the fuel that step would, since which of
// the two runs depends on the slice and on what the host has hashed in advance.
//
// wazero checks an access against the end of memory unless it has checked a higher
// offset from the same variable. So these go through an object from its end.

// What a quick test answers.
const (
	no = iota
	yes
	unknown
)

//gowasm:inline
func answer(b bool) uint32 {
	if b {
		return yes
	}
	return no
}

// isNatural reports whether v is a small integer that is not negative.
func (v value) isNatural() bool { return v&(1<<63|1) == 0 }

func (m *M) freeCell(fp uint32, in instruction) value {
	return m.at(m.at(fp-frameHeader).slot(1) + in.b())
}

//gowasm:inline
func (m *M) quickTruth(v value) uint32 {
	switch {
	case v.is(tagBool) || v == none:
		return v.address()
	case v.isSmall():
		return answer(v != 0)
	case v.is(tagString) || v.hasItems():
		return answer(m.count(m.items(v)) != 0)
	}
	return unknown
}

//gowasm:inline
func (m *M) quickEqual(x, y value) uint32 {
	switch {
	case (x | y).isSmall():
		return answer(x == y)
	case x.is(tagString) && y.is(tagString):
		return m.quickSameString(x, y)
	case y == none && !x.is(tagOpaque):
		return answer(x == none)
	}
	return unknown
}

// quickSameString looks at no more than two words.
//
//gowasm:inline
func (m *M) quickSameString(x, y value) uint32 {
	n := m.count(x)
	switch {
	case x == y:
		return yes
	case n != m.count(y) || m.ld32(x.bytes()) != m.ld32(y.bytes()):
		return no
	case n <= 4:
		return yes
	case n <= 12:
		return answer(m.ld64(x.bytes()+4) == m.ld64(y.bytes()+4))
	}
	return unknown
}

// quickEntry finds a string that has been hashed before, or returns 0. In a large
// dict it looks only where the key is most likely to be.
//
//gowasm:inline
func (m *M) quickEntry(dict, key value) uint32 {
	if !dict.is(tagDict) {
		return 0
	}
	at, hash := dict.address(), natural(m.ld32(key.slot(0)))
	table, entries := m.at(at+tableOffset), m.at(at+entriesOffset).address()
	entry := entries + objectHeader
	end := entry + m.ld32(entries+4)*8
	if table != none {
		offset := m.ld32(table.bytes() + (hash.natural()&m.count(table))*4)
		if offset == 0 {
			return 0
		}
		entry = entries + offset
		end = entry + entrySize
	}
	for ; entry < end; entry += entrySize {
		if m.at(entry+entryHash) != hash {
			continue
		}
		if found := m.at(entry + entryKey); found == key || found.is(tagString) && m.quickSameString(found, key) == yes {
			return entry
		}
		break
	}
	return 0
}

// quickLacks reports whether dict is small, and has no key with the hash that a
// string was given before.
//
//gowasm:inline
func (m *M) quickLacks(dict, key value) bool {
	if !dict.is(tagDict) || !key.is(tagString) || m.field(dict, dictTable) != none {
		return false
	}
	entries := m.field(dict, dictEntries)
	return m.lacksHash(entries.slot(0), entries.slot(m.count(entries)), natural(m.ld32(key.slot(0))))
}

//gowasm:inline
func (m *M) lacksHash(entry, end uint32, hash value) bool {
	for ; entry < end; entry += entrySize {
		if m.at(entry+entryHash) == hash {
			return false
		}
	}
	return hash != 0
}

func smallDictSize(room uint32) uint32 { return dictSize + objectHeader + room*entrySize }

// quickDict is newDict for a small dict, where the heap and the slice have room for it.
//
//gowasm:inline
func (m *M) quickDict(room uint32) value {
	at := m.top
	m.top = at + smallDictSize(room)
	m.fuel -= int64(room * entrySize >> 5)
	m.st64(at+dictSize, uint64(objectHeader+room*entrySize|layoutValues))
	m.set(at+liveOffset, 0)
	m.set(at+tableOffset, none)
	m.set(at+entriesOffset, pointer(tagTuple, at+dictSize))
	m.st64(at, dictFields<<32|dictSize|layoutValues)
	return pointer(tagDict, at)
}

// quickInsert adds a key that [M.quickLacks], if there is room, and reports whether it did.
//
//gowasm:inline
func (m *M) quickInsert(dict, key, v value) bool {
	if !dict.is(tagDict) || !key.is(tagString) {
		return false
	}
	at, hash := dict.address(), natural(m.ld32(key.slot(0)))
	live, table, entries := m.at(at+liveOffset), m.at(at+tableOffset), m.at(at+entriesOffset).address()
	header := m.ld64(entries)
	entry := endOfValues(entries, header)
	if table != none || isFull(header) || !m.lacksHash(entries+objectHeader, entry, hash) {
		return false
	}
	m.set(entry+entryValue, v)
	m.set(entry+entryKey, key)
	m.set(entry+entryHash, hash)
	m.st64(entries, header+3<<32)
	m.set(at+liveOffset, live+natural(1))
	return true
}

// quickAppend adds to a list that has room, and reports whether it did.
//
//gowasm:inline
func (m *M) quickAppend(list, v value) bool {
	if !list.is(tagList) {
		return false
	}
	items := m.field(list, 0).address()
	header := m.ld64(items)
	if isFull(header) {
		return false
	}
	m.set(endOfValues(items, header), v)
	m.st64(items, header+1<<32)
	return true
}

// These take the header of a tuple, which is both of its first words.

//gowasm:inline
func endOfValues(tuple uint32, header uint64) uint32 {
	return tuple + objectHeader + uint32(header>>32)*8
}

//gowasm:inline
func isFull(header uint64) bool { return uint32(header>>32) == uint32(header)/8-1 }

// floatsFit reports whether one operand is a float, the other is a float or a
// small integer, and the heap has room for the result.
//
//gowasm:inline
func (m *M) floatsFit(x, y value) bool {
	return (x.is(tagFloat) && (y.is(tagFloat) || y.isSmall()) || y.is(tagFloat) && x.isSmall()) && m.top+boxSize <= m.allocLimit
}

//gowasm:inline
func (m *M) quickOperand(v value) float64 {
	if v.isSmall() {
		return float64(v.small())
	}
	return floatFromBits(m.ld64(v.slot(0)))
}

//gowasm:inline
func (m *M) quickFloat(f float64) value {
	address := m.top
	m.top = address + boxSize
	m.st64(address, boxSize|layoutBytes)
	m.st64(address+objectHeader, floatBits(f))
	return pointer(tagFloat, address)
}
