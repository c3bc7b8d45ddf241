package codegen

import (
	"go.starlark.net/resolve"
	"go.starlark.net/syntax"

	"github.com/svm/svm/internal/bytecode"
)

// block compiles statements, and reports whether control never reaches their end.
func (c *funcCompiler) block(stmts []syntax.Stmt) (leaves bool) {
	for _, stmt := range stmts {
		leaves = c.stmt(stmt) || leaves
	}
	return leaves
}

func (c *funcCompiler) stmt(stmt syntax.Stmt) (leaves bool) {
	defer c.release(c.top)
	switch stmt := stmt.(type) {
	case *syntax.ExprStmt:
		if _, isDoc := literal(stmt.X); !isDoc {
			c.line = int(syntax.Start(stmt).Line)
			c.effect(stmt.X)
		}
	case *syntax.AssignStmt:
		c.line = int(stmt.OpPos.Line)
		if stmt.Op == syntax.EQ {
			c.assign(stmt.LHS, stmt.RHS)
		} else {
			c.augment(stmt)
		}
	case *syntax.DefStmt:
		c.line = int(stmt.Def.Line)
		r := c.home(stmt.Name)
		c.closure(r, stmt.Function.(*resolve.Function), stmt)
		c.store(stmt.Name, r)
	case *syntax.ReturnStmt:
		c.line = int(stmt.Return.Line)
		if stmt.Result == nil {
			c.returnNone()
		} else {
			c.emit(bytecode.OpReturn, c.operand(stmt.Result), 0, 0)
		}
		return true
	case *syntax.IfStmt:
		c.line = int(stmt.If.Line)
		return c.ifStmt(stmt)
	case *syntax.ForStmt:
		c.line = int(stmt.For.Line)
		c.forLoop(stmt.Vars, stmt.X, func() { c.block(stmt.Body) })
	case *syntax.WhileStmt:
		c.line = int(stmt.While.Line)
		start := len(c.fn.Instrs)
		done := c.branch(stmt.Cond, false)
		breaks := c.loopBody(func() { c.block(stmt.Body) })
		c.emit(bytecode.OpLoop, 0, 0, start)
		c.land(append(done, breaks...))
	case *syntax.BranchStmt:
		if stmt.Token == syntax.PASS {
			return false
		}
		c.line = int(stmt.TokenPos.Line)
		l, pc := c.loops[len(c.loops)-1], c.emit(bytecode.OpJump, 0, 0, 0)
		if stmt.Token == syntax.BREAK {
			l.breaks = append(l.breaks, pc)
		} else {
			l.continues = append(l.continues, pc)
		}
		return true
	default:
		reject(stmt, "load is not supported")
	}
	return false
}

func (c *funcCompiler) ifStmt(stmt *syntax.IfStmt) (leaves bool) {
	var thenLeaves, elseLeaves bool
	var done jumps
	otherwise := c.branch(stmt.Cond, false)
	inThen := c.maybe(func() { thenLeaves = c.block(stmt.True) })
	if len(stmt.False) > 0 && !thenLeaves {
		done = c.jump(bytecode.OpJump, 0, 0)
	}
	c.land(otherwise)

	var sure []int
	inElse := c.maybe(func() {
		elseLeaves = c.block(stmt.False)
		for _, local := range inThen {
			if c.assigned[local] || elseLeaves {
				sure = append(sure, local)
			}
		}
	})
	c.land(done)
	if thenLeaves {
		sure = inElse
	}
	for _, local := range sure {
		c.markAssigned(local)
	}
	return thenLeaves && elseLeaves
}

// forLoop tests at the bottom, so that a turn costs one instruction.
func (c *funcCompiler) forLoop(vars, over syntax.Expr, body func()) {
	defer c.release(c.top)
	line := c.line
	iterator := c.reserve(1)
	sequence := c.operandVia(iterator, over)
	c.reserve(1)
	first := c.jump(bytecode.OpIter, iterator, sequence)
	start, element := len(c.fn.Instrs), c.home(vars)
	breaks := c.loopBody(func() {
		c.store(vars, element)
		body()
	})
	c.land(first)
	c.line = line
	c.emit(bytecode.OpNext, iterator, element, start)
	c.land(breaks)
}

func (c *funcCompiler) loopBody(body func()) (breaks jumps) {
	l := new(loop)
	c.loops = append(c.loops, l)
	c.maybe(body)
	c.loops = c.loops[:len(c.loops)-1]
	c.land(l.continues)
	return l.breaks
}

// localOf returns the register of e, if e is a variable that lives in one.
func localOf(e syntax.Expr) (int, bool) {
	if name, ok := unparen(e).(*syntax.Ident); ok {
		if binding := name.Binding.(*resolve.Binding); binding.Scope == resolve.Local {
			return binding.Index, true
		}
	}
	return 0, false
}

// home returns the best register in which to compute a value for target.
func (c *funcCompiler) home(target syntax.Expr) int {
	if r, ok := localOf(target); ok {
		return r
	}
	return c.reserve(1)
}

func (c *funcCompiler) assign(target, value syntax.Expr) {
	targets, values := elementsOf(target), elementsOf(value)
	if len(targets) > 0 && len(targets) == len(values) {
		first := c.push(values...)
		for i, target := range targets {
			c.store(target, first+i)
		}
	} else if r, ok := localOf(target); ok {
		c.expr(r, value)
		c.markAssigned(r)
	} else if len(targets) > 0 {
		// A copy, since unpacking may overwrite a variable that holds the value.
		c.store(target, c.push(value))
	} else {
		c.store(target, c.operand(value))
	}
}

func elementsOf(e syntax.Expr) []syntax.Expr {
	switch e := unparen(e).(type) {
	case *syntax.TupleExpr:
		return e.List
	case *syntax.ListExpr:
		return e.List
	}
	return nil
}

// store assigns register src to target.
func (c *funcCompiler) store(target syntax.Expr, src int) {
	defer c.release(c.top)
	switch target := unparen(target).(type) {
	case *syntax.Ident:
		switch binding := target.Binding.(*resolve.Binding); binding.Scope {
		case resolve.Local:
			c.move(binding.Index, src)
			c.markAssigned(binding.Index)
		case resolve.Cell:
			c.emit(bytecode.OpSetCell, src, binding.Index, 0)
		default:
			g := c.module.globals[binding.Index]
			g.setBy, c.fn.setsGlobal = c.fn, true
			c.emitRef(bytecode.OpSetGlobal, src, 0, reference{global: g})
		}
	case *syntax.IndexExpr, *syntax.DotExpr:
		container, key := c.place(target)
		c.emit(bytecode.OpSetIndex, container, key, src)
	default:
		targets := elementsOf(target)
		first, ok := consecutiveLocals(targets)
		if !ok {
			first = c.reserve(len(targets))
		}
		c.emit(bytecode.OpUnpack, src, first, len(targets))
		for i, target := range targets {
			c.store(target, first+i)
		}
	}
}

func consecutiveLocals(targets []syntax.Expr) (first int, ok bool) {
	for i, target := range targets {
		r, isLocal := localOf(target)
		if i == 0 {
			first = r
		}
		if !isLocal || r != first+i {
			return 0, false
		}
	}
	return first, true
}

// place evaluates the two parts of x[key] or x.key.
func (c *funcCompiler) place(target syntax.Expr) (container, key int) {
	if dot, ok := target.(*syntax.DotExpr); ok {
		container, key = c.operand(dot.X), c.reserve(1)
		c.constant(key, text(dot.Name.Name))
		return container, key
	}
	index := target.(*syntax.IndexExpr)
	return c.operand(index.X), c.operand(index.Y)
}

func (c *funcCompiler) augment(stmt *syntax.AssignStmt) {
	op := arithmeticOps[stmt.Op-syntax.PLUS_EQ+syntax.PLUS]
	switch op {
	case bytecode.OpAdd:
		op = bytecode.OpAddTo
	case bytecode.OpOr:
		op = bytecode.OpOrTo
	}
	switch target := unparen(stmt.LHS).(type) {
	case *syntax.Ident:
		r := c.operand(target)
		c.arithmetic(op, r, r, stmt.RHS)
		c.store(target, r)
	default:
		container, key := c.place(target)
		r := c.reserve(1)
		c.emit(bytecode.OpIndex, r, container, key)
		c.arithmetic(op, r, r, stmt.RHS)
		c.emit(bytecode.OpSetIndex, container, key, r)
	}
}
