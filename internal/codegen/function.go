package codegen

import (
	"slices"

	"go.starlark.net/resolve"
	"go.starlark.net/syntax"

	"github.com/svm/svm/internal/bytecode"
	"github.com/svm/svm/ir"
)

// funcCompiler compiles one function. Local variables have the first registers,
// by the resolver's index, and temporaries are stacked above them.
type funcCompiler struct {
	module *module
	fn     *function
	node   syntax.Node
	locals []*resolve.Binding
	top    int // the first free register
	line   int
	loops  []*loop

	// A local that is surely assigned is read with no check. assigned says which
	// are, and trail lists them in order, so that a branch can be undone.
	assigned []bool
	trail    []int
	checked  []bool // the locals that must start out unbound
}

// jumps lists instructions that await their target.
type jumps []int

type loop struct{ breaks, continues jumps }

func newFuncCompiler(m *module, name string, locals []*resolve.Binding, params []string, node syntax.Node) *funcCompiler {
	c := &funcCompiler{
		module: m, fn: &function{Func: bytecode.Func{Name: name, Params: params}}, node: node, locals: locals,
		assigned: make([]bool, len(locals)), checked: make([]bool, len(locals)),
	}
	c.reserve(len(locals))
	for i := range params {
		c.assigned[i] = true
	}
	return c
}

func (m *module) compileFunction(def *resolve.Function, node syntax.Node) *function {
	var params []string
	for _, param := range def.Params {
		if optional, ok := param.(*syntax.BinaryExpr); ok {
			param = optional.X
		}
		name, ok := param.(*syntax.Ident)
		if !ok {
			reject(param, "* and ** parameters are not supported")
		}
		params = append(params, name.Name)
	}
	c := newFuncCompiler(m, def.Name, def.Locals, params, node)
	c.fn.Defaults, c.fn.Free = len(defaultsOf(def)), len(def.FreeVars)
	c.block(def.Body)
	return c.finish()
}

func defaultsOf(def *resolve.Function) []syntax.Expr {
	var defaults []syntax.Expr
	for _, param := range def.Params {
		if optional, ok := param.(*syntax.BinaryExpr); ok {
			defaults = append(defaults, optional.Y)
		}
	}
	return defaults
}

// finish ends the function, and puts before it a prologue that prepares the
// locals. Only now is it known which of them need that.
func (c *funcCompiler) finish() *function {
	body := c.fn
	if n := len(body.Instrs); n == 0 || body.Instrs[n-1].Op != bytecode.OpReturn || c.jumpsTo(n) {
		c.returnNone()
	}
	c.fn, c.line = &function{}, 0
	for i, local := range c.locals {
		if i >= len(body.Params) && (c.checked[i] || local.Scope == resolve.Cell) {
			c.constant(i, bytecode.Const{Kind: bytecode.ConstUnbound})
		}
		if local.Scope == resolve.Cell {
			c.emit(bytecode.OpCell, i, i, 0)
		}
	}
	shift := len(c.fn.Instrs)
	for i, in := range body.Instrs {
		if isJump(in.Op) {
			body.Instrs[i].C += uint32(shift)
		}
	}
	for i := range body.references {
		body.references[i].pc += shift
	}
	for i := range body.Lines {
		body.Lines[i].PC += shift
	}
	body.Instrs = slices.Insert(body.Instrs, 0, c.fn.Instrs...)
	body.references = append(body.references, c.fn.references...)
	return body
}

func isJump(op bytecode.Op) bool { return op >= bytecode.OpJump && op <= bytecode.OpNext }

func (c *funcCompiler) jumpsTo(pc int) bool {
	return slices.ContainsFunc(c.fn.Instrs, func(in bytecode.Instr) bool { return isJump(in.Op) && int(in.C) == pc })
}

func (c *funcCompiler) returnNone() {
	r := c.reserve(1)
	c.constant(r, bytecode.Const{})
	c.emit(bytecode.OpReturn, r, 0, 0)
}

// reserve returns the first of n new temporaries.
func (c *funcCompiler) reserve(n int) int {
	c.top += n
	if c.top > bytecode.MaxRegisters {
		panic(ir.Errorf(ir.ELimit, "%s needs more than %d variables", c.fn.Name, bytecode.MaxRegisters).
			Hintf("split it into groups of steps").At(position(syntax.Start(c.node))))
	}
	c.fn.Registers = max(c.fn.Registers, c.top)
	return c.top - n
}

// release frees the temporaries from top up.
func (c *funcCompiler) release(top int) { c.top = top }

func (c *funcCompiler) isTemporary(r int) bool { return r >= len(c.locals) }

func (c *funcCompiler) emit(op bytecode.Op, a, b, operand int) int {
	f, pc := c.fn, len(c.fn.Instrs)
	if c.line != 0 && (len(f.Lines) == 0 || f.Lines[len(f.Lines)-1].Line != c.line) {
		f.Lines = append(f.Lines, bytecode.CodeLine{PC: pc, Line: c.line})
	}
	f.Instrs = append(f.Instrs, bytecode.Instr{Op: op, A: uint16(a), B: uint16(b), C: uint32(operand)})
	return pc
}

func (c *funcCompiler) emitRef(op bytecode.Op, a, b int, ref reference) {
	ref.pc = c.emit(op, a, b, 0)
	c.fn.references = append(c.fn.references, ref)
}

func (c *funcCompiler) constant(dst int, k bytecode.Const) {
	c.emitRef(bytecode.OpConst, dst, 0, reference{constant: k})
}

func (c *funcCompiler) move(dst, src int) {
	if dst != src {
		c.emit(bytecode.OpMove, dst, src, 0)
	}
}

func (c *funcCompiler) jump(op bytecode.Op, a, b int) jumps { return jumps{c.emit(op, a, b, 0)} }

// land points jumps at the next instruction.
func (c *funcCompiler) land(from jumps) {
	for _, pc := range from {
		c.fn.Instrs[pc].C = uint32(len(c.fn.Instrs))
	}
}

func (c *funcCompiler) markAssigned(local int) {
	if !c.assigned[local] {
		c.assigned[local] = true
		c.trail = append(c.trail, local)
	}
}

// maybe compiles code that might not run, and returns the locals that it assigns.
func (c *funcCompiler) maybe(compile func()) []int {
	mark := len(c.trail)
	compile()
	locals := slices.Clone(c.trail[mark:])
	for _, local := range locals {
		c.assigned[local] = false
	}
	c.trail = c.trail[:mark]
	return locals
}

// closure puts the value of a def or lambda in dst.
func (c *funcCompiler) closure(dst int, def *resolve.Function, node syntax.Node) {
	defer c.release(c.top)
	ref := reference{function: c.module.compileFunction(def, node)}
	first := c.top
	for _, free := range def.FreeVars {
		if free.Scope == resolve.Free {
			c.emit(bytecode.OpFreeCell, c.reserve(1), free.Index, 0)
		} else {
			c.move(c.reserve(1), free.Index)
		}
	}
	c.push(defaultsOf(def)...)
	if c.top == first {
		c.emitRef(bytecode.OpConst, dst, 0, ref)
	} else {
		c.emitRef(bytecode.OpClosure, dst, first, ref)
	}
}
