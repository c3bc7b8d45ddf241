package check

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"go.starlark.net/syntax"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/ir"
)

// This file finds what is valid, and would run, but is not what its author meant.

// otherHole matches {{ name… }} and ${name…}, which are holes in other languages.
var otherHole = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[^$])\{\{ *(([A-Za-z]\w*)[^{}\n]*?) *\}\}|\$\{(([A-Za-z]\w*)[\w.]*)\}`)
})

// otherHoles warns of a value that is named in the manner of another template
// language. A text with real holes is by someone who knows them, as a derived one is.
func (c *checker) otherHoles(text plantree.Text, isScript bool) {
	if text.Pos.Line == 0 || !strings.Contains(text.Src, "{") || strings.Contains(text.Src, "${{") {
		return
	}
	for _, m := range otherHole().FindAllStringSubmatchIndex(text.Src, maxReports) {
		if m[2] >= 0 {
			m = m[2:]
		} else if m = m[6:]; isScript {
			continue // a variable of the shell
		}
		if name := text.Src[m[2]:m[3]]; c.names[name] != nil && name != "output" { // agents know {{output}}
			c.warnf(WNoHole, text.PosAt(m[0]), "did you mean ${{ "+text.Src[m[0]:m[1]]+" }}?", "this is plain text, and %s is not put into it", name)
		}
	}
}

// otherVariables warns of a script that reads a value of the plan as a variable of the shell.
func (c *checker) otherVariables(text plantree.Text, script string) {
	if text.Pos.Line == 0 || !strings.Contains(script, "$") {
		return
	}
	info, err := shell.Analyse(script)
	if err != nil {
		return
	}
	for _, name := range info.Unassigned {
		if c.names[name] != nil && !c.shellVariables()[name] {
			c.warnf(WNoHole, text.Pos, "did you mean ${{ "+name+" }}?", "no script sets $%s: the plan's values are not variables of the shell", name)
		}
	}
}

// shellVariables returns the names that some script of the plan sets, or is given.
func (c *checker) shellVariables() map[string]bool {
	if c.variables != nil {
		return c.variables
	}
	c.variables = map[string]bool{}
	add := func(names ...string) {
		for _, name := range names {
			c.variables[name] = true
		}
	}
	add(c.plan.Needs.Env...)
	for _, entry := range c.plan.Entries {
		for s := range plantree.Walk(entry.Steps) {
			if add(s.Needs.Env...); s.Kind != ir.Run {
				continue
			}
			for _, b := range s.Env {
				add(b.Name)
			}
			script, _, _ := shell.BindText(s.Main) // reported at its own step
			if info, err := shell.Analyse(script); err == nil {
				add(info.Assigned...)
			}
		}
	}
	return c.variables
}

// condition checks an expression that is used for its truth.
func (c *checker) condition(text plantree.Text) syntax.Expr {
	e, _ := c.expression(text)
	tested := e
	if not, ok := e.(*syntax.UnaryExpr); ok && not.Op == syntax.NOT {
		tested = not.X
	}
	name := identName(tested)
	if v := c.names[name]; v != nil && v.typ.kinds == kDict && v.typ.fields["stdout"] != nil {
		c.warnf(WConstant, text.Pos, "did you mean "+name+".code == 0, or "+name+".stdout?", "%s is true whatever its command did", name)
	}
	return e
}

// lineEnd warns of a comparison of what a command printed with text that lacks its line end.
func (c *checker) lineEnd(e *syntax.BinaryExpr) {
	field, _ := e.X.(*syntax.DotExpr)
	text, _ := stringLiteral(e.Y)
	if field == nil || field.Name.Name != "stdout" || text == "" || strings.HasSuffix(text, "\n") {
		return
	}
	if name := identName(field.X); c.ids[name] != nil && !strings.Contains(c.ids[name].Main.Src, "printf") {
		c.warnf(WConstant, c.pos(e.OpPos), "did you mean "+name+".stdout.strip()?", "what a command prints nearly always ends with a line end, and %q does not", text)
	}
}

// strayDate reports a date without quotes, which would be a subtraction.
func (c *checker) strayDate(text plantree.Text) bool {
	if len(text.Src) != len(time.DateOnly) {
		return false
	}
	_, err := time.Parse(time.DateOnly, text.Src)
	if err == nil {
		c.errorf(text.Pos, `if it is text, write '"`+text.Src+`"'`, "an expression reads %s as a subtraction", text.Src)
	}
	return err == nil
}

// never reports a rule that could match nothing.
func (c *checker) never(rule ir.Never) {
	pos := ir.Pos{File: c.plan.Entries[0].Pos.File, Line: c.plan.Entries[0].Pos.Line}
	if text := rule.Run + rule.Path + rule.Write; strings.Contains(text, "${{") {
		c.errorf(pos, "write * for any text", "the never rule %q cannot have a hole", text)
	} else if _, ok := shell.Forbidden(rule); rule.Run != "" && !ok {
		c.errorf(pos, "start it with the program's name, as in git push --force", "the never rule %q names no program", rule.Run)
	}
}
