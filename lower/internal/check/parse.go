package check

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"go.starlark.net/syntax"

	"github.com/svm/svm/ir"
)

// Limits on one expression. A chain of operators is as deep as it is long.
const (
	maxExprBytes = 256 << 10
	maxExprDepth = 500
)

// parse reads an expression as the compiler will meet it: in parentheses, so
// that it may span lines. Errors are of type syntax.Error.
func parse(src string) (syntax.Expr, error) {
	start := syntax.MakePosition(nil, 1, 2)
	if len(src) > maxExprBytes {
		return nil, syntax.Error{Pos: start, Msg: "it is longer than 256 KiB"}
	}
	e, err := new(syntax.FileOptions).ParseExpr("", "("+Source(src)+"\n)", 0)
	if err != nil {
		return nil, err
	}
	switch e := e.(type) {
	case *syntax.ParenExpr:
		if tooDeep(e.X) {
			return nil, syntax.Error{Pos: start, Msg: "it nests more than 500 levels deep"}
		}
		return e.X, nil
	case *syntax.TupleExpr:
		if len(e.List) == 0 {
			return nil, syntax.Error{Pos: start, Msg: "it is empty"}
		}
	}
	return nil, syntax.Error{Pos: start, Msg: "its parentheses do not match"}
}

// identityTest matches a string, a comment, or Python's test for a constant.
var identityTest = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)""".*?"""|'''.*?'''|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|#[^\n]*|\bis +(?:not +)?(?:None|True|False)\b`)
})

// Source returns an expression as Starlark has it, with == None for is None and the like. Columns stay as they are.
func Source(src string) string {
	if !strings.Contains(src, "is ") {
		return src
	}
	return identityTest().ReplaceAllStringFunc(src, func(found string) string {
		switch {
		case found[0] != 'i':
			return found
		case strings.Contains(found, "not"):
			return "!=" + strings.Replace(found[len("is"):], "not", "   ", 1)
		}
		return "==" + found[len("is"):]
	})
}

func tooDeep(e syntax.Expr) (deep bool) {
	depth := 0
	syntax.Walk(e, func(n syntax.Node) bool {
		switch {
		case n == nil:
			depth--
		case depth >= maxExprDepth:
			deep = true
			return false
		default:
			depth++
		}
		return true
	})
	return deep
}

// pos turns a place in the expression being checked into one in the plan.
func (c *checker) pos(p syntax.Position) ir.Pos {
	pos := c.text.Pos
	if pos.Line == 0 || c.saturated() && c.warnings >= maxReports {
		return pos
	}
	line, col := int(p.Line)-1, int(p.Col)-1
	if line == 0 {
		col-- // the opening parenthesis
	}
	if src := strings.TrimRight(c.text.Src, " \n"); line > strings.Count(src, "\n") {
		// At the closing parenthesis: the expression stopped short.
		line, col = strings.Count(src, "\n"), utf8.RuneCountInString(src[strings.LastIndexByte(src, '\n')+1:])
	}
	pos.Line += line
	if line > 0 && c.indent > 0 {
		pos.Col = c.indent
	}
	pos.Col += max(col, 0)
	return pos
}

func (c *checker) start(e syntax.Node) ir.Pos { return c.pos(syntax.Start(e)) }

func (c *checker) syntaxError(err error) {
	var e syntax.Error
	if !errors.As(err, &e) {
		e.Msg = err.Error()
	}
	message := e.Msg
	if int(e.Pos.Line) > strings.Count(c.text.Src, "\n")+1 && strings.HasPrefix(message, "got ") {
		message = "it ends too soon"
	}
	// The parser asks for the parenthesis that parse added.
	message = strings.Replace(strings.TrimSuffix(message, ", want ')'"), "got ", "unexpected ", 1)
	c.errorf(c.pos(e.Pos), syntaxHint(c.text.Src), "invalid expression: %s", message)
}

// syntaxHint recognises the habits of other languages.
func syntaxHint(src string) string {
	for _, habit := range [...][2]string{
		{"${{", "this is already an expression: write the names without ${{ }}, and join text with +"},
		{"&&", "write and for &&"},
		{"||", "write or for ||"},
		{"===", "write == for ==="},
		{" is not ", "write != for is not"},
		{" is ", "write == for is"},
		{" = ", "write == to compare; to name a value, give a set step an id"},
		{" ? ", "write A if CONDITION else B"},
		{"**", "there is no ** operator"},
		{"$", `write an input or id without $, and a variable of the environment as env("NAME")`},
		{"“", "use straight quotes"},
		{"‘", "use straight quotes"},
		{`\`, `for a regular expression, write a raw string: r"\d+"`},
	} {
		if strings.Contains(src, habit[0]) {
			return habit[1]
		}
	}
	switch {
	case strings.HasPrefix(src, `f"`), strings.HasPrefix(src, "f'"):
		return `there are no f-strings; write "%s" % x or "{}".format(x)`
	case strings.Contains(src, " for "):
		return "a comprehension needs its brackets: [x for x in xs]"
	case strings.Contains(src, "!") && !strings.Contains(src, "!="):
		return "write not for !"
	case strings.Count(src, "(") != strings.Count(src, ")"):
		return "match the parentheses; inside a YAML list, quote an expression that has a comma"
	case !strings.ContainsAny(src, `"'([{=<>+`):
		return `YAML removes one pair of quotes, so text needs two: '"like this"'`
	}
	return "expressions are Starlark, which is much like Python"
}

func identName(e syntax.Expr) string {
	if id, ok := e.(*syntax.Ident); ok {
		return id.Name
	}
	return ""
}

func stringLiteral(e syntax.Expr) (string, bool) {
	if l, ok := e.(*syntax.Literal); ok && l.Token == syntax.STRING {
		s, ok := l.Value.(string)
		return s, ok
	}
	return "", false
}

// keyword splits an argument or parameter of the form name=value.
func keyword(e syntax.Expr) (name *syntax.Ident, value syntax.Expr) {
	if b, ok := e.(*syntax.BinaryExpr); ok && b.Op == syntax.EQ {
		name, _ = b.X.(*syntax.Ident)
		return name, b.Y
	}
	return nil, e
}

// Names returns the free names of an expression, each once, in order of first
// use. Built-ins are among them, but not True, False and None. An expression
// that does not parse has none.
func Names(expr string) []string {
	var names []string
	seen := map[string]bool{}
	walkFree(expr, func(id *syntax.Ident, _ *syntax.CallExpr) {
		if !seen[id.Name] && !reserved(id.Name) {
			seen[id.Name] = true
			names = append(names, id.Name)
		}
	})
	return names
}

// EnvNames returns the literals that an expression passes to env, each once.
func EnvNames(expr string) []string {
	var names []string
	walkFree(expr, func(id *syntax.Ident, call *syntax.CallExpr) {
		if id.Name == "env" && call != nil && len(call.Args) > 0 {
			_, arg := keyword(call.Args[0])
			if name, ok := stringLiteral(arg); ok && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	})
	return names
}

// walkFree visits each use of a free name, with the call if it is called.
func walkFree(expr string, visit func(*syntax.Ident, *syntax.CallExpr)) {
	if e, err := parse(expr); err == nil {
		(&freeWalker{visit: visit, bound: map[string]int{}}).walk(e)
	}
}

type freeWalker struct {
	visit func(*syntax.Ident, *syntax.CallExpr)
	bound map[string]int
}

func (w *freeWalker) walk(n syntax.Node) { syntax.Walk(n, w.node) }

func (w *freeWalker) node(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Ident:
		if w.bound[n.Name] == 0 {
			w.visit(n, nil)
		}
	case *syntax.DotExpr:
		w.walk(n.X)
	case *syntax.CallExpr:
		if id, ok := n.Fn.(*syntax.Ident); ok && w.bound[id.Name] == 0 {
			w.visit(id, n)
		} else {
			w.walk(n.Fn)
		}
		for _, arg := range n.Args {
			_, value := keyword(arg)
			w.walk(value)
		}
	case *syntax.LambdaExpr:
		var params []*syntax.Ident
		for _, param := range n.Params {
			if name, value := keyword(param); name != nil {
				w.walk(value)
				param = name
			}
			params = append(params, targets(param)...)
		}
		w.within(params, n.Body)
	case *syntax.Comprehension:
		// As in Starlark, only the first operand is outside the loop variables' scope.
		var vars []*syntax.Ident
		inner := []syntax.Node{n.Body}
		for i, clause := range n.Clauses {
			if loop, ok := clause.(*syntax.ForClause); ok {
				vars, clause = append(vars, targets(loop.Vars)...), loop.X
			}
			if i == 0 {
				w.walk(clause)
			} else {
				inner = append(inner, clause)
			}
		}
		w.within(vars, inner...)
	default:
		return true
	}
	return false
}

func (w *freeWalker) within(vars []*syntax.Ident, nodes ...syntax.Node) {
	for _, id := range vars {
		w.bound[id.Name]++
	}
	for _, n := range nodes {
		w.walk(n)
	}
	for _, id := range vars {
		w.bound[id.Name]--
	}
}

// targets returns the names that a loop or parameter binds.
func targets(e syntax.Expr) (ids []*syntax.Ident) {
	syntax.Walk(e, func(n syntax.Node) bool {
		if id, ok := n.(*syntax.Ident); ok {
			ids = append(ids, id)
		}
		return true
	})
	return ids
}
