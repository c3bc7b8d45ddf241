package codegen

import (
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"github.com/svm/svm/internal/bytecode"
)

// keyword is an argument of the form name=value.
type keyword struct {
	name  *syntax.Ident
	value syntax.Expr
}

func splitArguments(call *syntax.CallExpr) (positional []syntax.Expr, keywords []keyword) {
	for _, arg := range call.Args {
		if pair, ok := arg.(*syntax.BinaryExpr); ok && pair.Op == syntax.EQ {
			keywords = append(keywords, keyword{pair.X.(*syntax.Ident), pair.Y})
		} else {
			positional = append(positional, arg)
		}
	}
	return positional, keywords
}

// builtinOf returns the built-in function that e names, or nil.
func (c *funcCompiler) builtinOf(e syntax.Expr) *builtin {
	if dot, ok := e.(*syntax.DotExpr); ok && universal(dot.X) == "json" {
		return c.module.universe.functions["json."+dot.Name.Name]
	}
	return c.module.universe.functions[universal(e)]
}

// effect evaluates e and drops its value.
func (c *funcCompiler) effect(e syntax.Expr) {
	if call, ok := e.(*syntax.CallExpr); ok {
		args, keywords := splitArguments(call)
		if dot, ok := call.Fn.(*syntax.DotExpr); ok && dot.Name.Name == "append" && len(args) == 1 && keywords == nil {
			c.appendTo(c.operand(dot.X), args[0])
			return
		}
	}
	c.operand(e)
}

// row returns the first of a row of registers at the top, still to be reserved.
// It starts at dst if it can, to save a move.
func (c *funcCompiler) row(dst int) int {
	if c.isTemporary(dst) && dst == c.top-1 {
		c.release(dst)
	}
	return c.top
}

func (c *funcCompiler) call(dst int, call *syntax.CallExpr) {
	call.Fn = c.namespaced(call.Fn)
	if b := c.builtinOf(call.Fn); b != nil {
		c.callBuiltin(dst, b, nil, call)
		return
	}
	if dot, ok := call.Fn.(*syntax.DotExpr); ok && universal(dot.X) != "json" {
		b := c.module.universe.methods[dot.Name.Name]
		if b == nil {
			reject(dot.Name, "no value has a method named %s", dot.Name.Name)
		}
		c.callBuiltin(dst, b, dot.X, call)
		return
	}
	args, keywords := splitArguments(call)
	callee := c.row(dst)
	c.push(call.Fn)
	c.reserve(1)
	c.push(args...)
	for _, kw := range keywords {
		c.constant(c.reserve(1), text(kw.name.Name))
		c.push(kw.value)
	}
	if len(keywords) > 0 {
		c.emit(bytecode.OpCallNamed, callee, len(args), len(keywords))
	} else {
		c.emit(bytecode.OpCall, callee, len(args), 0)
	}
	c.move(dst, callee)
}

func (c *funcCompiler) callBuiltin(dst int, b *builtin, receiver syntax.Expr, call *syntax.CallExpr) {
	args, keywords := splitArguments(call)
	if (b.Name == "min" || b.Name == "max") && len(args) > 0 && len(keywords) == 1 && keywords[0].name.Name == "key" {
		if len(args) > 1 {
			args = []syntax.Expr{&syntax.TupleExpr{List: args}}
		}
		callee := c.beginPreludeCall(b)
		c.push(args[0], keywords[0].value)
		c.emit(bytecode.OpCall, callee, 2, 0)
		c.move(dst, callee)
		return
	}
	var extra []keyword
	if b.Named {
		keywords, extra = nil, keywords
	}
	slots := bindArguments(b, call, len(args), keywords)
	for _, kw := range keywords {
		args = append(args, kw.value)
	}

	switch {
	case b.Name == "len":
		c.emit(bytecode.OpLen, dst, c.operandVia(dst, args[0]), 0)
	case b.Name == "catch":
		callee := c.row(dst)
		c.push(args[0])
		c.reserve(1)
		c.emit(bytecode.OpCatch, callee, 0, 0)
		c.move(dst, callee)
	case b.Name == "host":
		name, _ := literal(args[0])
		if !strings.HasPrefix(name.Text, "svm:") {
			reject(call, `the first argument of host must be a literal such as "svm:fs.read"`)
		}
		c.emitRef(bytecode.OpHost, dst, c.operandVia(dst, args[1]), reference{importName: name.Text})
	case b.Name == "sorted" && slices.Contains(slots, 1):
		callee := c.beginPreludeCall(b)
		c.pushSlots(args, slots, len(b.params))
		c.emit(bytecode.OpCall, callee, len(b.params), 0)
		c.move(dst, callee)
	case !b.Named && receiver == nil && len(args) == 1:
		c.emit(bytecode.OpBuiltin, dst, c.operandVia(dst, args[0]), b.id|1<<8)
	case !b.Named && receiver != nil && len(args) == 0:
		c.emit(bytecode.OpBuiltin, dst, c.operandVia(dst, receiver), b.id|1<<8)
	default:
		first := c.row(dst)
		if receiver != nil {
			c.push(receiver)
		}
		c.pushSlots(args, slots, 0)
		if b.Named {
			c.pushKeywords(extra)
		}
		c.emit(bytecode.OpBuiltin, dst, first, b.id|(c.top-first)<<8)
	}
}

func (c *funcCompiler) beginPreludeCall(b *builtin) (callee int) {
	callee = c.reserve(2)
	c.preludeFunction(callee, "_"+b.Name+"_by")
	return callee
}

// bindArguments returns the index of the parameter that each argument is for.
func bindArguments(b *builtin, call *syntax.CallExpr, positional int, keywords []keyword) (slots []int) {
	if positional > len(b.params) && !b.Variadic {
		reject(call, "too many arguments for %s(%s)", b.Name, strings.Join(b.params, ", "))
	}
	for i := range positional {
		slots = append(slots, i)
	}
	for _, kw := range keywords {
		slot := slices.Index(b.params, kw.name.Name)
		if slot < 0 {
			reject(kw.name, "%s(%s) has no parameter named %s", b.Name, strings.Join(b.params, ", "), kw.name.Name)
		}
		if slot < positional {
			reject(kw.name, "%s is given %s twice", b.Name, kw.name.Name)
		}
		slots = append(slots, slot)
	}
	for i, name := range b.params[:b.Required] {
		if !slices.Contains(slots, i) {
			reject(call, "%s(%s) is missing its argument %s", b.Name, strings.Join(b.params, ", "), name)
		}
	}
	return slots
}

// pushSlots evaluates arguments in their own order, each into its slot of a row
// of at least the given length. Gaps are None.
func (c *funcCompiler) pushSlots(args []syntax.Expr, slots []int, length int) {
	if len(slots) > 0 {
		length = max(length, slices.Max(slots)+1)
	}
	if length == len(args) && slices.IsSorted(slots) {
		c.push(args...)
		return
	}
	first := c.push(make([]syntax.Expr, length)...)
	for i, arg := range args {
		c.expr(first+slots[i], arg)
	}
}

func (c *funcCompiler) pushKeywords(keywords []keyword) {
	if len(keywords) == 0 {
		c.push(nil)
		return
	}
	dict := new(syntax.DictExpr)
	for _, kw := range keywords {
		key := &syntax.Literal{Token: syntax.STRING, Value: kw.name.Name}
		dict.List = append(dict.List, &syntax.DictEntry{Key: key, Value: kw.value})
	}
	c.push(dict)
}
