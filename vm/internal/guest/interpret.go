package guest

// An instruction has an operation and the operands A, B and C.
type instruction uint64

// The register operands are given as offsets from the frame, in bytes.
func (in instruction) a() uint32 { return uint32(in>>5) & 0x7fff8 }
func (in instruction) b() uint32 { return uint32(in>>21) & 0x7fff8 }
func (in instruction) c() uint32 { return uint32(in>>37) &^ 7 }

func (in instruction) numberB() uint32 { return uint32(in>>24) & 0xffff }
func (in instruction) numberC() uint32 { return uint32(in >> 40) }

func (m *M) constant(in instruction) value { return m.at(codeConsts + in.c()) }

// interpret runs the current task until something raises m.alert.
//
// The switch holds only shortcuts for the commonest cases; step defines every
// operation in full. No shortcut calls a function, and nothing is live across
// the call to step, so an engine can keep pc and fp in registers.
//
//gowasm:noinline
func (m *M) interpret() {
	pc, fp := m.pc, m.fp
	for {
		in := instruction(m.ld64(pc))
		pc += 8
		switch byte(in) {
		case opMove:
			m.set(fp+in.a(), m.at(fp+in.b()))
			continue
		case opConst:
			m.set(fp+in.a(), m.constant(in))
			continue
		case opGetGlobal:
			if v := m.at(m.globals.slot(0) + in.b()); v != unbound {
				m.set(fp+in.a(), v)
				continue
			}
		case opGetCell:
			if cell := m.at(fp + in.b()); cell.is(tagCell) {
				if v := m.field(cell, 0); v != unbound {
					m.set(fp+in.a(), v)
					continue
				}
			}
		case opGetFree:
			if v := m.field(m.freeCell(fp, in), 0); v != unbound {
				m.set(fp+in.a(), v)
				continue
			}

		case opAdd, opAddTo:
			x, y := m.at(fp+in.b()), m.at(fp+in.c())
			if sum := x + y; (x | y).isSmall() && int64((x^sum)&(y^sum)) >= 0 {
				m.set(fp+in.a(), sum)
				continue
			} else if m.floatsFit(x, y) {
				m.set(fp+in.a(), m.quickFloat(m.quickOperand(x)+m.quickOperand(y)))
				continue
			}
		case opSub:
			x, y := m.at(fp+in.b()), m.at(fp+in.c())
			if difference := x - y; (x | y).isSmall() && int64((x^y)&(x^difference)) >= 0 {
				m.set(fp+in.a(), difference)
				continue
			} else if m.floatsFit(x, y) {
				m.set(fp+in.a(), m.quickFloat(m.quickOperand(x)-m.quickOperand(y)))
				continue
			}
		case opMul:
			x, y := m.at(fp+in.b()), m.at(fp+in.c())
			if (x|y)&^0xfffffffe == 0 {
				m.set(fp+in.a(), x*(y>>1))
				continue
			} else if m.floatsFit(x, y) {
				m.set(fp+in.a(), m.quickFloat(m.quickOperand(x)*m.quickOperand(y)))
				continue
			}
		case opDiv:
			// Its result is always a float, so the divisor is tested as if beside one.
			if x, y := m.at(fp+in.b()), m.at(fp+in.c()); m.floatsFit(x, tagFloat) && m.floatsFit(y, tagFloat) {
				if divisor := m.quickOperand(y); divisor != 0 {
					m.set(fp+in.a(), m.quickFloat(m.quickOperand(x)/divisor))
					continue
				}
			}
		case opMod:
			x, y := m.at(fp+in.b()), m.at(fp+in.c())
			if (x | y).isNatural() && y != 0 {
				m.set(fp+in.a(), x%y)
				continue
			}
		case opAnd:
			if x, y := m.at(fp+in.b()), m.at(fp+in.c()); (x | y).isSmall() {
				m.set(fp+in.a(), x&y)
				continue
			}
		case opAddInt:
			x := m.at(fp + in.b())
			if sum := x + natural(in.numberC()); x.isSmall() && int64(sum) >= int64(x) {
				m.set(fp+in.a(), sum)
				continue
			}
		case opSubInt:
			x := m.at(fp + in.b())
			if difference := x - natural(in.numberC()); x.isSmall() && int64(difference) <= int64(x) {
				m.set(fp+in.a(), difference)
				continue
			}
		case opMulInt:
			if x := m.at(fp + in.b()); x&^(1<<39-2) == 0 {
				m.set(fp+in.a(), x*value(in.numberC()))
				continue
			}
		case opFloorDivInt:
			if x, y := m.at(fp+in.b()), natural(in.numberC()); x.isNatural() && y != 0 {
				m.set(fp+in.a(), x/y<<1)
				continue
			}
		case opModInt:
			if x, y := m.at(fp+in.b()), natural(in.numberC()); x.isNatural() && y != 0 {
				m.set(fp+in.a(), x%y)
				continue
			}
		case opLen:
			x := m.at(fp + in.b())
			if x.is(tagList) {
				x = m.field(x, 0)
			}
			if x.is(tagString) || x.is(tagTuple) {
				m.set(fp+in.a(), natural(m.count(x)))
				continue
			}

		case opJump:
			pc += in.c()
			continue
		case opLoop:
			if fuel := m.fuel - int64(in.numberC()); fuel >= 0 {
				m.fuel = fuel
				pc -= in.c()
				continue
			}
		case opJumpIf:
			if truth := m.quickTruth(m.at(fp + in.a())); truth != unknown {
				if truth == yes {
					pc += in.c()
				}
				continue
			}
		case opJumpIfNot:
			if truth := m.quickTruth(m.at(fp + in.a())); truth != unknown {
				if truth == no {
					pc += in.c()
				}
				continue
			}
		case opJumpEq:
			if same := m.quickEqual(m.at(fp+in.a()), m.at(fp+in.b())); same != unknown {
				if same == yes {
					pc += in.c()
				}
				continue
			}
		case opJumpNe:
			if same := m.quickEqual(m.at(fp+in.a()), m.at(fp+in.b())); same != unknown {
				if same == no {
					pc += in.c()
				}
				continue
			}
		case opJumpLt:
			if x, y := m.at(fp+in.a()), m.at(fp+in.b()); (x | y).isSmall() {
				if int64(x) < int64(y) {
					pc += in.c()
				}
				continue
			}
		case opJumpLe:
			if x, y := m.at(fp+in.a()), m.at(fp+in.b()); (x | y).isSmall() {
				if int64(x) <= int64(y) {
					pc += in.c()
				}
				continue
			}
		case opJumpEqInt:
			if x := m.at(fp + in.a()); x.isSmall() {
				if x.small() == int64(in.numberB()) {
					pc += in.c()
				}
				continue
			}
		case opJumpNeInt:
			if x := m.at(fp + in.a()); x.isSmall() {
				if x.small() != int64(in.numberB()) {
					pc += in.c()
				}
				continue
			}
		case opJumpLtInt:
			if x := m.at(fp + in.a()); x.isSmall() {
				if x.small() < int64(in.numberB()) {
					pc += in.c()
				}
				continue
			}
		case opJumpLeInt:
			if x := m.at(fp + in.a()); x.isSmall() {
				if x.small() <= int64(in.numberB()) {
					pc += in.c()
				}
				continue
			}
		case opJumpGtInt:
			if x := m.at(fp + in.a()); x.isSmall() {
				if x.small() > int64(in.numberB()) {
					pc += in.c()
				}
				continue
			}
		case opJumpGeInt:
			if x := m.at(fp + in.a()); x.isSmall() {
				if x.small() >= int64(in.numberB()) {
					pc += in.c()
				}
				continue
			}
		case opNext:
			iterator := fp + in.a()
			cursor, over := m.at(iterator+8), m.at(iterator)
			fuel := m.fuel - int64(in.numberC())
			if fuel < 0 || !cursor.isSmall() {
				break
			}
			element := cursor
			if over.hasItems() {
				items := m.items(over)
				if cursor >= natural(m.count(items)) {
					continue
				}
				element = m.field(items, cursor.natural())
			} else if !over.isSmall() {
				break
			} else if int64(cursor) >= int64(over) {
				continue
			}
			m.fuel = fuel
			m.set(iterator+8, cursor+2)
			m.set(fp+in.b(), element)
			pc -= in.c()
			continue

		case opIndex:
			x, i := m.at(fp+in.b()), m.at(fp+in.c())
			if x.is(tagList) {
				x = m.field(x, 0)
			}
			if x.is(tagTuple) && i.isSmall() && i < natural(m.count(x)) {
				m.set(fp+in.a(), m.field(x, i.natural()))
				continue
			}
		case opIn:
			if m.quickLacks(m.at(fp+in.c()), m.at(fp+in.b())) {
				m.set(fp+in.a(), falseValue)
				continue
			}
		case opDict:
			if room := in.numberB(); room <= largestSmallDict && m.top+smallDictSize(room) <= m.allocLimit && m.fuel >= largestSmallDict {
				m.set(fp+in.a(), m.quickDict(room))
				continue
			}
		case opKey, opAttr:
			if entry := m.quickEntry(m.at(fp+in.b()), m.constant(in)); entry != 0 {
				m.set(fp+in.a(), m.at(entry+entryValue))
				continue
			}
		case opSetIndex:
			if key := m.at(fp + in.b()); key.is(tagString) {
				if entry := m.quickEntry(m.at(fp+in.a()), key); entry != 0 {
					m.set(entry+entryValue, m.at(fp+in.c()))
					continue
				}
			}
		case opInsert:
			if m.quickInsert(m.at(fp+in.a()), m.at(fp+in.b()), m.at(fp+in.c())) {
				continue
			}
		case opAppend:
			if m.quickAppend(m.at(fp+in.a()), m.at(fp+in.b())) {
				continue
			}
		case opUnpack:
			if x := m.at(fp + in.a()); x.is(tagTuple) && m.count(x) == 2 && in.numberC() == 2 {
				m.set(fp+in.b(), m.field(x, 0))
				m.set(fp+in.b()+8, m.field(x, 1))
				continue
			}

		case opCall:
			callee := m.at(fp + in.a())
			if !callee.is(tagFunction) {
				break
			}
			function, frame := m.functionOf(callee), fp+in.a()+frameHeader
			fuel := m.fuel - int64(m.ld32(function+funcLength))
			if fuel >= 0 && m.ld32(function+funcParams) == in.numberB() && m.depth < maxDepth &&
				frame+m.ld32(function+funcRegisters)*8 <= m.stackEnd {
				m.fuel = fuel
				m.depth++
				m.st64(frame-8, uint64(pc)<<32|uint64(frame-fp))
				pc, fp = m.ld32(function+funcInstrs), frame
				continue
			}
		case opReturn:
			if link := m.ld64(fp - 8); link&linkFlags == 0 {
				m.set(fp-frameHeader, m.at(fp+in.a()))
				m.depth--
				pc, fp = uint32(link>>32), fp-uint32(link)
				continue
			}
		}
		m.pc, m.fp = pc, fp
		if byte(in) == opBuiltin {
			m.stepBuiltin(in)
		} else {
			m.step(in)
		}
		if m.alert {
			return
		}
		pc, fp = m.pc, m.fp
	}
}
