package gowasm

import (
	"go/ast"
	"go/token"
	"go/types"
	"math"
	"path/filepath"
	"slices"
)

// The largest functions to inline, in nodes. Doubling the first two makes the
// guest a sixth larger and no faster.
const (
	inlineAnywhere = 12
	inlineInLoop   = 40
	// A function with one caller costs nothing to inline, and fewer functions load faster.
	inlineOnlyCall = 400
)

// smallCaller is the size, in syntax nodes, up to which a function does not take
// in what only it calls. That is often its slow path, kept apart so that the
// rest can be inlined.
const smallCaller = 70

func (f *frame) call(e *ast.CallExpr) *node {
	switch fun := f.info.Types[e.Fun]; {
	case fun.IsType():
		return f.conversion(e)
	case fun.IsBuiltin():
		return f.builtin(e)
	}
	obj := f.callee(e)
	if obj == nil || obj.Pkg() != f.pkg {
		return f.rejectf(e, "only this package's functions can be called")
	}
	var args []*node
	if method, ok := ast.Unparen(e.Fun).(*ast.SelectorExpr); ok && !f.isReceiver(method.X) {
		args = append(args, f.expr(method.X))
	}
	if len(e.Args) == 1 {
		if _, ok := f.info.TypeOf(e.Args[0]).(*types.Tuple); ok {
			return f.rejectf(e, "several results cannot be passed on directly; assign them first")
		}
	}
	args = append(args, f.exprs(e.Args)...)

	fn := f.funcs[obj]
	switch {
	case filepath.Base(f.fset.Position(obj.Pos()).Filename) == nativeFile:
		return f.intrinsic(e, obj, args)
	case fn == nil || len(args) != len(fn.params):
		return f.rejectf(e, "%s cannot be called this way", obj.Name())
	case f.shouldInline(fn):
		return f.inline(fn, args)
	}
	return &node{op: opCall, callee: fn, args: args}
}

func (f *frame) shouldInline(fn *function) bool {
	asked := func(fn *function) bool { return fn.hasDirective("//gowasm:inline") }
	if asked(fn) {
		// Recursion by way of any other function is no obstacle, since that one stays a call.
		return !fn.calls(fn, asked, map[*function]bool{})
	}
	if fn.calls(fn, func(*function) bool { return true }, map[*function]bool{}) || fn.hasDirective("//gowasm:noinline") {
		return false
	}
	f.lower(fn)
	return fn.size <= inlineAnywhere ||
		fn.size <= inlineInLoop && f.loops > 0 ||
		fn.size <= inlineOnlyCall && fn.callSites == 1 && f.fn.syntaxSize > smallCaller
}

// calls reports whether fn can reach other by way of the functions that pass a test.
func (fn *function) calls(other *function, through func(*function) bool, seen map[*function]bool) bool {
	if seen[fn] || !through(fn) {
		return false
	}
	seen[fn] = true
	return slices.ContainsFunc(fn.callees, func(callee *function) bool {
		return callee == other || callee.calls(other, through, seen)
	})
}

func (fn *function) hasDirective(text string) bool {
	return fn.decl.Doc != nil && slices.ContainsFunc(fn.decl.Doc.List, func(c *ast.Comment) bool { return c.Text == text })
}

// inline lowers fn's body in place. A cheap argument stands for its parameter
// directly: nothing in fn can change the caller's locals.
func (f *frame) inline(fn *function, args []*node) *node {
	out := seq()
	vars := map[types.Object]*node{}
	for i, typ := range f.valueTypes(fn.params) {
		param, arg := fn.params[i], simplify(args[i])
		if arg.isCheap() && !f.assigned[param] {
			vars[param] = arg
			continue
		}
		l := f.newLocal(typ)
		vars[param] = get(l)
		out.args = append(out.args, set(l, arg))
	}
	// The body keeps the size that it was judged by.
	loops := f.loops
	if !fn.hasDirective("//gowasm:inline") {
		f.loops = 0
	}
	out.args = append(out.args, f.body(fn, vars))
	f.loops = loops
	return out
}

func (f *frame) conversion(e *ast.CallExpr) *node {
	to, x := f.kind(e), ast.Unparen(e.Args[0])
	// len(s) is an int, which may exist only on its way to another type.
	if call, ok := x.(*ast.CallExpr); ok && f.builtinName(call) == "len" && f.kind(call.Args[0]) == kindString {
		return f.convert(e, kindUint64, to, integer(opShrU, true, f.expr(call.Args[0]), number(true, 32)))
	}
	return f.convert(e, f.kind(x), to, f.expr(x))
}

func (f *frame) builtinName(e *ast.CallExpr) string {
	if name, ok := ast.Unparen(e.Fun).(*ast.Ident); ok && f.info.Types[e.Fun].IsBuiltin() {
		return name.Name
	}
	return ""
}

func (f *frame) builtin(e *ast.CallExpr) *node {
	switch name := f.builtinName(e); name {
	case "min":
		return f.extreme(e, token.LSS)
	case "max":
		return f.extreme(e, token.GTR)
	case "len":
		return f.rejectf(e, "len is an int; write uint32(len(s))")
	case "panic":
		if f.info.Types[e.Args[0]].Value == nil {
			return f.rejectf(e, "panic takes only a constant")
		}
		return apply(opUnreachable)
	}
	return f.rejectf(e, "%s is not supported", types.ExprString(e.Fun))
}

// extreme picks the argument that compares as better with all the others.
func (f *frame) extreme(e *ast.CallExpr, better token.Token) *node {
	k := f.kind(e)
	if k == kindFloat {
		return f.rejectf(e, "min and max are supported only on integers")
	}
	best := f.expr(e.Args[0])
	for _, arg := range e.Args[1:] {
		var setup []*node
		a, b := f.keep(&setup, k.valueType(), best), f.keep(&setup, k.valueType(), f.expr(arg))
		best = seq(append(setup, apply(opSelect, a(), b(), f.operate(e, better, k, a(), b())))...)
	}
	return best
}

// intrinsic is a function of native.go that is one instruction in wasm.
type intrinsic struct {
	op              op
	params, results string // a letter for each: i32 'i', i64 'l', f64 'f'
}

func intrinsics() map[string]intrinsic {
	return map[string]intrinsic{
		"ld8":            {opLoad8, "i", "i"},
		"ld16":           {opLoad16, "i", "i"},
		"ld32":           {opLoad32, "i", "i"},
		"ld64":           {opLoad64, "i", "l"},
		"st8":            {opStore8, "ii", ""},
		"st16":           {opStore16, "ii", ""},
		"st32":           {opStore32, "ii", ""},
		"st64":           {opStore64, "il", ""},
		"move":           {opMemoryCopy, "iii", ""},
		"fill":           {opMemoryFill, "iii", ""},
		"pages":          {opMemorySize, "", "i"},
		"grow":           {opMemoryGrow, "i", "i"},
		"submit":         {opCall, "iiii", "i"},
		"trap":           {opUnreachable, "", ""},
		"floatBits":      {opFloatBits, "f", "l"},
		"floatFromBits":  {opFloatFromBits, "l", "f"},
		"floor":          {opFloatFloor, "f", "f"},
		"ceil":           {opFloatCeil, "f", "f"},
		"trunc":          {opFloatTrunc, "f", "f"},
		"nearest":        {opFloatNearest, "f", "f"},
		"truncToInt":     {opTruncSat, "f", "l"},
		"leadingZeros64": {opClz, "l", "i"},
	}
}

func (f *frame) intrinsic(e *ast.CallExpr, obj *types.Func, args []*node) *node {
	in, ok := intrinsics()[obj.Name()]
	if !ok {
		return f.rejectf(e, "%s is in %s but is not an intrinsic", obj.Name(), nativeFile)
	}
	if sig := obj.Signature(); f.letters(sig.Params()) != in.params || f.letters(sig.Results()) != in.results {
		return f.rejectf(obj, "the intrinsic %s has the wrong signature", obj.Name())
	}
	switch in.op {
	case opMemoryGrow:
		return apply(opNe, apply(in.op, args...), number(false, math.MaxUint32))
	case opClz:
		return apply(opWrap, integer(in.op, true, args...))
	}
	return apply(in.op, args...)
}

func (f *frame) letters(vars *types.Tuple) (letters string) {
	for _, typ := range f.valueTypes(slices.Collect(vars.Variables())) {
		letters += map[valueType]string{i32: "i", i64: "l", f64: "f"}[typ]
	}
	return letters
}
