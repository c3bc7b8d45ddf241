package guest

// A dict keeps its entries in a tuple, in the order of their insertion. A small
// one is searched from the start. A larger one also has a table, with linear
// probing, of the entries' offsets.
const (
	dictEntries = iota
	dictTable   // its count is its size less one; None in a small dict
	dictLive    // how many entries have not been removed
	dictFields
)

// An entry is three values. A removed one has None for its hash.
const (
	entryHash  = 0
	entryKey   = 8
	entryValue = 16
	entrySize  = 24
)

const (
	dictSize         = objectHeader + dictFields*8
	largestSmallDict = 12

	entriesOffset = objectHeader + dictEntries*8
	tableOffset   = objectHeader + dictTable*8
	liveOffset    = objectHeader + dictLive*8
)

func (m *M) newDict(room uint32) value {
	dict := pointer(tagDict, m.alloc(dictSize, layoutValues, dictFields))
	m.emptyDict(dict, room)
	return dict
}

func (m *M) emptyDict(dict value, room uint32) {
	m.setField(dict, dictEntries, m.newTuple(3*uint64(room)))
	m.setField(dict, dictLive, 0)
	table := none
	if room > largestSmallDict {
		slots := uint64(1) << (64 - leadingZeros64(uint64(room+room/2)))
		table = m.newString(4 * slots)
		m.fill(table.bytes(), 0, m.count(table))
		m.setCount(table, uint32(slots-1))
	}
	m.setField(dict, dictTable, table)
}

func (m *M) dictLength(dict value) uint32 { return m.field(dict, dictLive).natural() }

//gowasm:inline
func (m *M) keyHash(key value) value {
	if key.is(tagString) && m.ld32(key.slot(0)) != 0 {
		return natural(m.ld32(key.slot(0)))
	}
	return natural(m.hash(key, 0))
}

// findEntry returns the address of key's entry, or 0.
func (m *M) findEntry(dict, key, hash value) uint32 {
	entries, table := m.field(dict, dictEntries), m.field(dict, dictTable)
	if table == none {
		end := entries.slot(m.count(entries))
		for entry := entries.slot(0); entry < end; entry += entrySize {
			if m.entryHas(entry, key, hash) {
				return entry
			}
		}
		return 0
	}
	for i := hash.natural(); ; i++ {
		offset := m.ld32(table.bytes() + (i&m.count(table))*4)
		if offset == 0 {
			return 0
		}
		if entry := entries.address() + offset; m.entryHas(entry, key, hash) {
			return entry
		}
		m.charge(1) // keys can be chosen to collide
	}
}

//gowasm:inline
func (m *M) entryHas(entry uint32, key, hash value) bool {
	if m.at(entry+entryHash) != hash {
		return false
	}
	found := m.at(entry + entryKey)
	return found.is(tagString) && key.is(tagString) && m.quickSameString(found, key) == yes || m.equal(found, key, 0)
}

// lookup returns key's value, or unbound.
func (m *M) lookup(dict, key value) value {
	if entry := m.findEntry(dict, key, m.keyHash(key)); entry != 0 {
		return m.at(entry + entryValue)
	}
	return unbound
}

func (m *M) dictGet(dict, key value) value {
	if entry := m.findEntry(dict, key, m.keyHash(key)); entry != 0 {
		return m.at(entry + entryValue)
	}
	return m.failKey(dict, key)
}

func (m *M) failKey(dict, key value) value { return m.fail("no key %v; %k", key, dict) }

func (m *M) dictSet(dict, key, v value) {
	hash := m.keyHash(key)
	entry := m.findEntry(dict, key, hash)
	if m.failing {
		return
	}
	if entry != 0 {
		m.set(entry+entryValue, v)
		return
	}
	if entries := m.field(dict, dictEntries); m.count(entries) == m.capacity(entries) {
		m.emptyDict(dict, max(2*m.dictLength(dict), 4))
		for entry := entries.slot(0); entry < entries.slot(m.count(entries)); entry += entrySize {
			if m.at(entry+entryHash) != none {
				m.addEntry(dict, m.at(entry+entryHash), m.at(entry+entryKey), m.at(entry+entryValue))
			}
		}
	}
	m.addEntry(dict, hash, key, v)
}

// addEntry adds a new key to a dict that has room.
func (m *M) addEntry(dict, hash, key, v value) {
	entries := m.field(dict, dictEntries)
	entry := entries.slot(m.count(entries))
	m.setCount(entries, m.count(entries)+3)
	m.set(entry+entryHash, hash)
	m.set(entry+entryKey, key)
	m.set(entry+entryValue, v)
	m.setField(dict, dictLive, natural(m.dictLength(dict)+1))
	if table := m.field(dict, dictTable); table != none {
		i := hash.natural() & m.count(table)
		for m.ld32(table.bytes()+i*4) != 0 {
			i = (i + 1) & m.count(table)
		}
		m.st32(table.bytes()+i*4, entry-entries.address())
	}
}

// insertNew adds an entry of a dict literal.
func (m *M) insertNew(dict, key, v value) {
	if !dict.is(tagDict) {
		m.fail("invalid bytecode: %t in place of a dict", dict, none)
		return
	}
	before := m.dictLength(dict)
	m.dictSet(dict, key, v)
	if m.dictLength(dict) == before {
		m.fail("the key %v is given twice", key, none)
	}
}

// dictRemove returns the value that key had, or unbound.
func (m *M) dictRemove(dict, key value) value {
	entry := m.findEntry(dict, key, m.keyHash(key))
	if entry == 0 || m.failing {
		return unbound
	}
	v := m.at(entry + entryValue)
	m.set(entry+entryHash, none)
	m.set(entry+entryKey, none)
	m.set(entry+entryValue, none)
	m.setField(dict, dictLive, natural(m.dictLength(dict)-1))
	return v
}

func (m *M) firstEntry(dict value) uint32 {
	return m.liveEntry(dict, m.field(dict, dictEntries).slot(0))
}

// liveEntry returns the first entry from the given one on that has not been
// removed, or 0.
func (m *M) liveEntry(dict value, entry uint32) uint32 {
	entries := m.field(dict, dictEntries)
	for end := entries.slot(m.count(entries)); entry < end; entry += entrySize {
		m.charge(1)
		if m.at(entry+entryHash) != none {
			return entry
		}
	}
	return 0
}

// dictColumn returns a tuple of the keys or of the values.
func (m *M) dictColumn(dict value, column uint32) value {
	tuple := m.newTuple(uint64(m.dictLength(dict)))
	for entry := m.firstEntry(dict); entry != 0; entry = m.liveEntry(dict, entry+entrySize) {
		m.push(tuple, m.at(entry+column))
	}
	return tuple
}

// dictUpdate copies in another dict, or a sequence of pairs.
func (m *M) dictUpdate(dict, source value) {
	if source.is(tagDict) {
		if m.dictLength(dict) == 0 {
			m.copyDict(dict, source)
			return
		}
		for entry := m.firstEntry(source); entry != 0; entry = m.liveEntry(source, entry+entrySize) {
			m.dictSet(dict, m.at(entry+entryKey), m.at(entry+entryValue))
		}
		return
	}
	pairs := m.iterable(source)
	for i := int64(0); i < m.length(pairs) && !m.failing; i++ {
		pair := m.iterable(m.nth(pairs, i))
		if m.length(pair) != 2 {
			m.fail("%n: element %s is not a pair of a key and a value", small(i), none)
			return
		}
		m.dictSet(dict, m.nth(pair, 0), m.nth(pair, 1))
	}
}

// copyDict gives dict the entries and the table of source, which need no hashing.
func (m *M) copyDict(dict, source value) {
	from, table := m.field(source, dictEntries), m.field(source, dictTable)
	entries := m.newTuple(uint64(m.capacity(from)))
	m.pushAll(entries, from)
	if table != none {
		size := 4 * (m.count(table) + 1)
		copied := m.newString(uint64(size))
		m.move(copied.bytes(), table.bytes(), size)
		m.setCount(copied, m.count(table))
		table = copied
	}
	m.setField(dict, dictEntries, entries)
	m.setField(dict, dictTable, table)
	m.setField(dict, dictLive, m.field(source, dictLive))
}

// updateFromArguments applies the optional argument i and then the keyword
// arguments, as dict and update do.
func (m *M) updateFromArguments(dict value, i uint32) {
	if m.argCount > i+1 {
		m.dictUpdate(dict, m.arg(i))
	}
	if keywords := m.arg(m.argCount - 1); keywords != none {
		m.dictUpdate(dict, keywords)
	}
}

func (m *M) dictMethod(dict value) value {
	switch m.builtin {
	case methodClear:
		m.emptyDict(dict, 0)
	case methodGet, methodSetdefault:
		if v := m.lookup(dict, m.arg(1)); v != unbound {
			return v
		}
		if m.builtin == methodSetdefault {
			m.dictSet(dict, m.arg(1), m.arg(2))
		}
		return m.arg(2)
	case methodItems:
		items := m.newTuple(uint64(m.dictLength(dict)))
		for entry := m.firstEntry(dict); entry != 0; entry = m.liveEntry(dict, entry+entrySize) {
			m.push(items, m.pair(m.at(entry+entryKey), m.at(entry+entryValue)))
		}
		return m.listOf(items)
	case methodKeys:
		return m.listOf(m.dictColumn(dict, entryKey))
	case methodValues:
		return m.listOf(m.dictColumn(dict, entryValue))
	case methodPop:
		if m.argCount < 2 {
			return m.refuse("%n on a dict needs a key")
		}
		if v := m.dictRemove(dict, m.arg(1)); v != unbound {
			return v
		}
		if m.argCount < 3 {
			return m.failKey(dict, m.arg(1))
		}
		return m.arg(2)
	case methodUpdate:
		m.updateFromArguments(dict, 1)
	default:
		m.failMethod(dict)
	}
	return none
}
