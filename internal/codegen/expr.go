package codegen

import (
	"math"
	"math/big"

	"go.starlark.net/resolve"
	"go.starlark.net/syntax"

	"github.com/svm/svm/internal/bytecode"
)

// longestRow is the most elements of a list literal that get a register each.
const longestRow = 64

func text(s string) bytecode.Const { return bytecode.Const{Kind: bytecode.ConstString, Text: s} }

func boolean(b bool) bytecode.Const {
	if b {
		return bytecode.Const{Kind: bytecode.ConstBool, Bits: 1}
	}
	return bytecode.Const{Kind: bytecode.ConstBool}
}

func unparen(e syntax.Expr) syntax.Expr {
	for {
		paren, ok := e.(*syntax.ParenExpr)
		if !ok {
			return e
		}
		e = paren.X
	}
}

// universal returns the name of e, if e is a name that the program has not defined.
func universal(e syntax.Expr) string {
	if name, ok := e.(*syntax.Ident); ok && name.Binding.(*resolve.Binding).Scope == resolve.Universal {
		return name.Name
	}
	return ""
}

// literal returns the value of e, if e spells it out.
func literal(e syntax.Expr) (bytecode.Const, bool) {
	e = unparen(e)
	switch name := universal(e); name {
	case "None":
		return bytecode.Const{}, true
	case "True", "False":
		return boolean(name == "True"), true
	}
	sign := int64(1)
	if unary, ok := e.(*syntax.UnaryExpr); ok && unary.Op == syntax.MINUS {
		sign, e = -1, unary.X
	}
	lit, ok := e.(*syntax.Literal)
	if !ok {
		return bytecode.Const{}, false
	}
	switch v := lit.Value.(type) {
	case int64:
		return bytecode.Const{Kind: bytecode.ConstInt, Bits: uint64(sign * v)}, true
	case *big.Int:
		signed := new(big.Int).Mul(v, big.NewInt(sign))
		if !signed.IsInt64() {
			reject(lit, "this integer does not fit in 64 bits")
		}
		return bytecode.Const{Kind: bytecode.ConstInt, Bits: uint64(signed.Int64())}, true
	case float64:
		return bytecode.Const{Kind: bytecode.ConstFloat, Bits: math.Float64bits(math.Copysign(v, float64(sign)))}, true
	}
	if lit.Token == syntax.BYTES {
		reject(lit, "there is no bytes type; a string holds any bytes")
	}
	return text(lit.Value.(string)), sign == 1
}

// smallInt returns the value of e, if e is an integer literal from 0 to most.
func smallInt(e syntax.Expr, most uint64) (int, bool) {
	k, ok := literal(e)
	return int(k.Bits), ok && k.Kind == bytecode.ConstInt && k.Bits <= most
}

// operand returns a register that holds e: its own if e is a local variable. No
// expression can assign a variable, so that register stays good.
func (c *funcCompiler) operand(e syntax.Expr) int {
	r, ok := localOf(e)
	if !ok {
		return c.push(e)
	}
	if !c.assigned[r] {
		c.checked[r] = true
		c.emitRef(bytecode.OpCheck, r, 0, reference{constant: text(c.locals[r].First.Name)})
	}
	return r
}

// operandVia is operand, but uses dst as the temporary if it is one. A long
// chain such as a+b+c then needs just one.
func (c *funcCompiler) operandVia(dst int, e syntax.Expr) int {
	if _, isLocal := localOf(e); isLocal || !c.isTemporary(dst) {
		return c.operand(e)
	}
	c.expr(dst, e)
	return dst
}

// push evaluates expressions into new consecutive registers and returns the
// first. A nil expression is None.
func (c *funcCompiler) push(exprs ...syntax.Expr) int {
	first := c.top
	for _, e := range exprs {
		c.expr(c.reserve(1), e)
	}
	return first
}

// scratch returns a register in which to build a value for dst in several
// steps. If dst is a variable, those steps may still need to read it.
func (c *funcCompiler) scratch(dst int) int {
	if c.isTemporary(dst) {
		return dst
	}
	return c.reserve(1)
}

// expr evaluates e into dst.
func (c *funcCompiler) expr(dst int, e syntax.Expr) {
	defer c.release(c.top)
	if k, ok := literal(e); ok || e == nil {
		c.constant(dst, k)
		return
	}
	switch e := unparen(e).(type) {
	case *syntax.Ident:
		c.name(dst, e)
	case *syntax.UnaryExpr:
		c.unary(dst, e)
	case *syntax.BinaryExpr:
		c.binary(dst, e)
	case *syntax.CondExpr:
		otherwise := c.branch(e.Cond, false)
		c.expr(dst, e.True)
		done := c.jump(bytecode.OpJump, 0, 0)
		c.land(otherwise)
		c.expr(dst, e.False)
		c.land(done)
	case *syntax.CallExpr:
		c.call(dst, e)
	case *syntax.DotExpr:
		if b := c.builtinOf(e); b != nil {
			c.preludeFunction(dst, wrapperName(b.Name))
		} else {
			c.emitRef(bytecode.OpAttr, dst, c.operandVia(dst, e.X), reference{constant: text(e.Name.Name)})
		}
	case *syntax.IndexExpr:
		x := c.operandVia(dst, e.X)
		if k, ok := literal(e.Y); ok && k.Kind == bytecode.ConstString {
			c.emitRef(bytecode.OpKey, dst, x, reference{constant: k})
		} else {
			c.emit(bytecode.OpIndex, dst, x, c.operand(e.Y))
		}
	case *syntax.SliceExpr:
		c.emit(bytecode.OpSlice, dst, c.push(e.X, e.Lo, e.Hi, e.Step), 0)
	case *syntax.TupleExpr:
		c.emit(bytecode.OpTuple, dst, c.push(e.List...), len(e.List))
	case *syntax.ListExpr:
		c.list(dst, e.List)
	case *syntax.DictExpr:
		dict := c.scratch(dst)
		c.emit(bytecode.OpDict, dict, min(len(e.List), math.MaxUint16), 0)
		for _, entry := range e.List {
			c.entry(bytecode.OpInsert, dict, entry)
		}
		c.move(dst, dict)
	case *syntax.Comprehension:
		result := c.scratch(dst)
		if e.Curly {
			c.emit(bytecode.OpDict, result, 0, 0)
		} else {
			c.emit(bytecode.OpList, result, 0, 0)
		}
		c.clauses(result, e, e.Clauses)
		c.move(dst, result)
	case *syntax.LambdaExpr:
		c.closure(dst, e.Function.(*resolve.Function), e)
	}
}

func (c *funcCompiler) name(dst int, e *syntax.Ident) {
	named := reference{constant: text(e.Name)}
	switch binding := e.Binding.(*resolve.Binding); binding.Scope {
	case resolve.Local:
		c.move(dst, c.operand(e))
	case resolve.Cell:
		c.emitRef(bytecode.OpGetCell, dst, binding.Index, named)
	case resolve.Free:
		c.emitRef(bytecode.OpGetFree, dst, binding.Index, named)
	case resolve.Global:
		c.emitRef(bytecode.OpGetGlobal, dst, 0, reference{global: c.module.globals[binding.Index]})
	case resolve.Predeclared:
		c.emitRef(bytecode.OpGetGlobal, dst, 0, reference{global: c.module.library.byName[e.Name]})
	default:
		switch e.Name {
		case "json":
			reject(e, "json has the functions json.encode and json.decode, and no other use")
		case "host":
			reject(e, "host can only be called")
		}
		c.preludeFunction(dst, wrapperName(e.Name))
	}
}

func (c *funcCompiler) preludeFunction(dst int, name string) {
	c.emitRef(bytecode.OpGetGlobal, dst, 0, reference{global: c.module.universe.prelude.byName[name]})
}

func (c *funcCompiler) list(dst int, elements []syntax.Expr) {
	if len(elements) <= longestRow {
		c.emit(bytecode.OpList, dst, c.push(elements...), len(elements))
		return
	}
	list := c.scratch(dst)
	c.emit(bytecode.OpList, list, 0, 0)
	for _, e := range elements {
		c.appendTo(list, e)
	}
	c.move(dst, list)
}

func (c *funcCompiler) appendTo(list int, e syntax.Expr) {
	defer c.release(c.top)
	c.emit(bytecode.OpAppend, list, c.operand(e), 0)
}

func (c *funcCompiler) entry(op bytecode.Op, dict int, e syntax.Expr) {
	defer c.release(c.top)
	entry := e.(*syntax.DictEntry)
	c.emit(op, dict, c.operand(entry.Key), c.operand(entry.Value))
}

func (c *funcCompiler) clauses(result int, e *syntax.Comprehension, clauses []syntax.Node) {
	if len(clauses) == 0 {
		if e.Curly {
			c.entry(bytecode.OpSetIndex, result, e.Body)
		} else {
			c.appendTo(result, e.Body)
		}
		return
	}
	rest := func() { c.clauses(result, e, clauses[1:]) }
	switch clause := clauses[0].(type) {
	case *syntax.ForClause:
		c.forLoop(clause.Vars, clause.X, rest)
	case *syntax.IfClause:
		skip := c.branch(clause.Cond, false)
		rest()
		c.land(skip)
	}
}
