package gowasm

import (
	"encoding/binary"
	"slices"

	"github.com/svm/svm/vm/internal/wasmbin"
)

// emitter encodes one function.
type emitter struct {
	*module
	code    []byte
	calls   []int    // where each call's index lies in code
	open    []*label // the enclosing blocks, the function first
	lastSet struct{ start, end, index int }
}

func (m *module) emitFunction(fn *function) *emitter {
	e := &emitter{module: m}
	e.declareLocals(fn.locals[len(fn.params):])
	body := fn.body
	e.open = []*label{nil}
	if body.op == opBlock { // the function is a block already
		e.open[0], body = body.label, body.args[0]
	}
	e.emit(body)
	e.op(opEnd)
	return e
}

func (e *emitter) declareLocals(locals []valueType) {
	var groups []byte
	count := 0
	for ; len(locals) > 0; count++ {
		run := 1
		for run < len(locals) && locals[run] == locals[0] {
			run++
		}
		groups = append(wasmbin.AppendUint(groups, run), byte(locals[0]))
		locals = locals[run:]
	}
	e.uint(count)
	e.code = append(e.code, groups...)
}

func (e *emitter) op(o op)    { e.code = append(e.code, byte(o)) }
func (e *emitter) uint(n int) { e.code = wasmbin.AppendUint(e.code, n) }

func (e *emitter) depth(l *label) { e.uint(len(e.open) - 1 - slices.Index(e.open, l)) }

// within emits a block, loop or if around what body emits.
func (e *emitter) within(o op, l *label, body func()) {
	e.op(o)
	switch len(l.results) {
	case 0:
		const void = 0x40
		e.code = append(e.code, void)
	case 1:
		e.code = append(e.code, byte(l.results[0]))
	default:
		e.code = wasmbin.AppendInt(e.code, int64(e.typeIndex(nil, l.results)))
	}
	e.open = append(e.open, l)
	body()
	e.open = e.open[:len(e.open)-1]
	e.op(opEnd)
}

func (e *emitter) emit(n *node) {
	switch n.op {
	case opBlock, opLoop:
		e.within(n.op, n.label, func() { e.emit(n.args[0]) })
	case opIf:
		e.conditional(n.args[0], n.args[1], n.args[2], &label{})
	case opBoth:
		e.conditional(n.args[0], n.args[1], truth(false), &label{results: []valueType{i32}})
	case opEither:
		e.conditional(n.args[0], truth(true), n.args[1], &label{results: []valueType{i32}})
	case opUnpack:
		e.emit(n.args[0])
		for _, setter := range slices.Backward(n.args[1:]) {
			e.emit(setter)
		}
	default:
		for _, arg := range n.args {
			e.emit(arg)
		}
		e.instruction(n)
	}
}

// conditional emits an if, as the block done.
func (e *emitter) conditional(cond, then, otherwise *node, done *label) {
	switch {
	case then.isJump() && otherwise.isEmpty():
		e.jumpIf(cond, true, then.label)
	case !isShortCircuit(cond):
		e.test(cond)
		e.within(opIf, done, func() {
			e.emit(then)
			if !otherwise.isEmpty() {
				e.op(opElse)
				e.emit(otherwise)
			}
		})
	case otherwise.isEmpty():
		e.within(opBlock, done, func() {
			e.jumpIf(cond, false, done)
			e.emit(then)
		})
	default:
		e.within(opBlock, done, func() {
			skip := &label{}
			e.within(opBlock, skip, func() {
				e.jumpIf(cond, false, skip)
				e.emit(then)
				e.instruction(br(done))
			})
			e.emit(otherwise)
		})
	}
}

func isShortCircuit(cond *node) bool {
	return cond.op == opBoth || cond.op == opEither || cond.op == opEqz && isShortCircuit(cond.args[0])
}

// jumpIf branches to l if cond is want, without computing && and || as values.
func (e *emitter) jumpIf(cond *node, want bool, l *label) {
	switch {
	case cond.op == opEqz && !cond.wide:
		e.jumpIf(cond.args[0], !want, l)
	case cond.op == opSeq:
		last := len(cond.args) - 1
		e.emit(seq(cond.args[:last]...))
		e.jumpIf(cond.args[last], want, l)
	case cond.op == opEither && want, cond.op == opBoth && !want:
		e.jumpIf(cond.args[0], want, l)
		e.jumpIf(cond.args[1], want, l)
	case cond.op == opEither, cond.op == opBoth:
		skip := &label{}
		e.within(opBlock, skip, func() {
			e.jumpIf(cond.args[0], !want, skip)
			e.jumpIf(cond.args[1], want, l)
		})
	default:
		if !want {
			cond = fold(not(cond))
		}
		// wazero joins a comparison to an if and not to a br_if, but with an if
		// around a br, loops over integers were a tenth slower and the rest alike.
		e.test(cond)
		e.op(opBrIf)
		e.depth(l)
	}
}

// test emits cond for a branch, where any value but 0 is true.
func (e *emitter) test(cond *node) {
	if cond.op == opNe && !cond.wide && cond.args[1].op == opConst && cond.args[1].imm == 0 {
		cond = cond.args[0]
	}
	e.emit(cond)
}

// instruction emits n alone; its operands are on the stack.
func (e *emitter) instruction(n *node) {
	const prefix = 0xfc
	switch n.op {
	case opSeq, opValues:
	case opTruncSat:
		e.code = append(e.code, prefix, 6)
	case opMemoryCopy:
		e.code = append(e.code, prefix, 10, 0, 0)
	case opMemoryFill:
		e.code = append(e.code, prefix, 11, 0)
	case opMemorySize, opMemoryGrow:
		e.code = append(e.code, byte(n.op), 0)
	case opFloatConst:
		e.code = binary.LittleEndian.AppendUint64(append(e.code, byte(n.op)), n.imm)
	case opConst:
		e.code = wasmbin.AppendInt(append(e.code, byte(n.opcode())), n.signedImm())
	case opLocalGet, opLocalSet:
		e.access(n.op, n.local.index)
	case opGlobalGet, opGlobalSet:
		e.op(n.op)
		e.uint(int(n.imm))
	case opBr:
		if n.label == e.open[0] {
			e.op(opReturn)
			return
		}
		e.op(opBr)
		e.depth(n.label)
	case opBrTable:
		e.op(opBrTable)
		e.uint(len(n.labels) - 1)
		for _, l := range n.labels {
			e.depth(l)
		}
	case opCall:
		e.op(opCall)
		e.calls = append(e.calls, len(e.code))
		index := e.functionIndex(n.callee)
		e.code = append(e.code, byte(index)|0x80, byte(index>>7))
	default:
		e.op(n.opcode())
		if n.accessesMemory() {
			e.uint(0) // no promise of alignment
			e.uint(int(n.imm))
		}
	}
}

// access gets or sets a local. A set and a get of the same one become a tee.
func (e *emitter) access(o op, index int) {
	last := &e.lastSet
	if o == opLocalGet && last.end == len(e.code) && last.index == index {
		e.code[last.start], last.end = byte(opLocalTee), 0
		return
	}
	start := len(e.code)
	e.op(o)
	e.uint(index)
	if o == opLocalSet {
		last.start, last.end, last.index = start, len(e.code), index
	}
}

// opcode returns n's opcode. Each family of i64 instructions lies at a fixed
// distance from its i32 family.
func (n *node) opcode() op {
	const i64Const, i64Eqz, i64Clz = 0x42, 0x50, 0x79
	switch {
	case !n.wide:
		return n.op
	case n.op == opConst:
		return i64Const
	case n.op <= opGeU:
		return n.op - opEqz + i64Eqz
	}
	return n.op - opClz + i64Clz
}
