package codegen

import (
	"math"

	"go.starlark.net/syntax"

	"github.com/svm/svm/internal/bytecode"
)

func (c *funcCompiler) unary(dst int, e *syntax.UnaryExpr) {
	var op bytecode.Op
	switch e.Op {
	case syntax.MINUS:
		op = bytecode.OpNeg
	case syntax.PLUS:
		op = bytecode.OpPos
	case syntax.TILDE:
		op = bytecode.OpInvert
	case syntax.NOT:
		op = bytecode.OpNot
	default:
		reject(e, "* and ** arguments are not supported")
	}
	c.emit(op, dst, c.operandVia(dst, e.X), 0)
}

func (c *funcCompiler) binary(dst int, e *syntax.BinaryExpr) {
	switch {
	case e.Op == syntax.AND || e.Op == syntax.OR:
		r := c.scratch(dst)
		c.expr(r, e.X)
		done := c.jumpOnTruth(r, e.Op == syntax.OR)
		c.expr(r, e.Y)
		c.land(done)
		c.move(dst, r)
	case e.Op == syntax.IN || e.Op == syntax.NOT_IN:
		c.emit(bytecode.OpIn, dst, c.operandVia(dst, e.X), c.operand(e.Y))
		if e.Op == syntax.NOT_IN {
			c.emit(bytecode.OpNot, dst, dst, 0)
		}
	case isComparison(e.Op):
		otherwise := c.branch(e, false)
		c.constant(dst, boolean(true))
		done := c.jump(bytecode.OpJump, 0, 0)
		c.land(otherwise)
		c.constant(dst, boolean(false))
		c.land(done)
	default:
		c.arithmetic(arithmeticOps[e.Op], dst, c.operandVia(dst, e.X), e.Y)
	}
}

var arithmeticOps = [...]bytecode.Op{
	syntax.PLUS: bytecode.OpAdd, syntax.MINUS: bytecode.OpSub, syntax.STAR: bytecode.OpMul, syntax.SLASH: bytecode.OpDiv,
	syntax.SLASHSLASH: bytecode.OpFloorDiv, syntax.PERCENT: bytecode.OpMod,
	syntax.AMP: bytecode.OpAnd, syntax.PIPE: bytecode.OpOr, syntax.CIRCUMFLEX: bytecode.OpXor,
	syntax.LTLT: bytecode.OpShl, syntax.GTGT: bytecode.OpShr,
}

// withInt gives the form of an operation whose right operand is in the instruction.
var withInt = [bytecode.NumOps]bytecode.Op{
	bytecode.OpAdd: bytecode.OpAddInt, bytecode.OpAddTo: bytecode.OpAddInt, bytecode.OpSub: bytecode.OpSubInt, bytecode.OpMul: bytecode.OpMulInt,
	bytecode.OpFloorDiv: bytecode.OpFloorDivInt, bytecode.OpMod: bytecode.OpModInt,
}

func (c *funcCompiler) arithmetic(op bytecode.Op, dst, x int, y syntax.Expr) {
	if n, ok := smallInt(y, bytecode.MaxOperand); ok && withInt[op] != 0 {
		c.emit(withInt[op], dst, x, n)
	} else {
		c.emit(op, dst, x, c.operand(y))
	}
}

// comparisons says how to jump on each comparison. Values that have an order
// have a total one, NaN included, so every comparison has an exact opposite.
var comparisons = [...]struct {
	opposite    syntax.Token
	op, withInt bytecode.Op
	swap        bool
}{
	syntax.EQL: {syntax.NEQ, bytecode.OpJumpEq, bytecode.OpJumpEqInt, false},
	syntax.NEQ: {syntax.EQL, bytecode.OpJumpNe, bytecode.OpJumpNeInt, false},
	syntax.LT:  {syntax.GE, bytecode.OpJumpLt, bytecode.OpJumpLtInt, false},
	syntax.LE:  {syntax.GT, bytecode.OpJumpLe, bytecode.OpJumpLeInt, false},
	syntax.GT:  {syntax.LE, bytecode.OpJumpLt, bytecode.OpJumpGtInt, true},
	syntax.GE:  {syntax.LT, bytecode.OpJumpLe, bytecode.OpJumpGeInt, true},
}

func isComparison(token syntax.Token) bool {
	return int(token) < len(comparisons) && comparisons[token].op != 0
}

// branch jumps if the truth of e is when, and otherwise falls through.
func (c *funcCompiler) branch(e syntax.Expr, when bool) jumps {
	defer c.release(c.top)
	switch e := unparen(e).(type) {
	case *syntax.UnaryExpr:
		if e.Op == syntax.NOT {
			return c.branch(e.X, !when)
		}
	case *syntax.BinaryExpr:
		switch {
		case isComparison(e.Op):
			return c.compare(e, when)
		case e.Op == syntax.NOT_IN:
			r := c.reserve(1)
			c.emit(bytecode.OpIn, r, c.operandVia(r, e.X), c.operand(e.Y))
			return c.jumpOnTruth(r, !when)
		case e.Op == syntax.AND && !when, e.Op == syntax.OR && when:
			return append(c.branch(e.X, when), c.branch(e.Y, when)...)
		case e.Op == syntax.AND, e.Op == syntax.OR:
			decided := c.branch(e.X, !when)
			taken := c.branch(e.Y, when)
			c.land(decided)
			return taken
		}
	}
	if k, ok := literal(e); ok && k == boolean(!when) {
		return nil
	}
	return c.jumpOnTruth(c.operand(e), when)
}

func (c *funcCompiler) jumpOnTruth(r int, when bool) jumps {
	if when {
		return c.jump(bytecode.OpJumpIf, r, 0)
	}
	return c.jump(bytecode.OpJumpIfNot, r, 0)
}

func (c *funcCompiler) compare(e *syntax.BinaryExpr, when bool) jumps {
	how := comparisons[e.Op]
	if !when {
		how = comparisons[how.opposite]
	}
	x := c.operand(e.X)
	if n, ok := smallInt(e.Y, math.MaxUint16); ok {
		return c.jump(how.withInt, x, n)
	}
	y := c.operand(e.Y)
	if how.swap {
		x, y = y, x
	}
	return c.jump(how.op, x, y)
}
