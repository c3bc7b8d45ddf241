package planedit

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
)

// StringPattern matches a string literal in an expression.
const StringPattern = `r?(?:"""(?s:.*?)"""|'''(?s:.*?)'''|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')`

// token matches a word with all that could make it no variable: quotes, a comment, a dot or an argument's =.
var token = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(StringPattern + `|#.*|\.\s*\w+|\w+(?:\s*==?)?`)
})

// Rename returns an expression in which each name is what rename makes of it.
func Rename(expr string, rename func(name string) string) string {
	return token().ReplaceAllStringFunc(expr, func(text string) string {
		name := strings.TrimRight(text, "= \t\n")
		if strings.ContainsAny(text, `"'#.`) || strings.Count(text, "=") == 1 || text[0] <= '9' {
			return text
		}
		return rename(name) + text[len(name):]
	})
}

// Names returns the names in an expression.
func Names(expr string) (names []string) {
	Rename(expr, func(name string) string {
		names = append(names, name)
		return name
	})
	return names
}

// Holes returns a template in which each expression is what change makes of it.
func Holes(template string, change func(expr string) string) string {
	literals, holes, err := plantree.Text{Src: template}.Split()
	if err != nil {
		return template
	}
	out, changed := plantree.Escape(literals[0]), false
	for i, hole := range holes {
		expr := change(hole.Src)
		out, changed = out+"${{ "+expr+" }}"+plantree.Escape(literals[i+1]), changed || expr != hole.Src
	}
	if !changed {
		return template
	}
	return out
}

// MainIsExpression reports whether a step's own key takes an expression.
func MainIsExpression(s *plantree.Step) bool {
	return slices.Contains([]ir.Kind{ir.Set, ir.Check, ir.Return, ir.Each, ir.Until}, s.Kind)
}

// Expressions puts each expression of a step through change, but not those of the steps within it.
func Expressions(s *plantree.Step, change func(expr string) string) {
	expressions := []*string{&s.If.Src, &s.Value.Src}
	templates := []*string{&s.Stdin.Src, &s.Cwd.Src, &s.Text.Src, &s.Body.Src, &s.Message.Src}
	if MainIsExpression(s) {
		expressions = append(expressions, &s.Main.Src)
	} else {
		templates = append(templates, &s.Main.Src)
	}
	for i := range s.With {
		expressions = append(expressions, &s.With[i].Src)
	}
	for i := range s.Args {
		expressions = append(expressions, &s.Args[i].Value.Src)
	}
	for _, bindings := range [][]plantree.Binding{s.Env, s.Headers} {
		for i := range bindings {
			templates = append(templates, &bindings[i].Value.Src)
		}
	}
	for _, list := range [][]string{s.Caps, s.Lock} {
		for i := range list {
			templates = append(templates, &list[i])
		}
	}
	for _, expr := range expressions {
		if *expr != "" {
			*expr = change(*expr)
		}
	}
	for _, template := range templates {
		*template = Holes(*template, change)
	}
}

// Uses returns the names in a step's own expressions.
func Uses(s *plantree.Step) (names []string) {
	Expressions(s, func(expr string) string {
		names = append(names, Names(expr)...)
		return expr
	})
	return names
}

// Clone returns steps that share no text with the originals.
func Clone(steps []*plantree.Step) (copies []*plantree.Step) {
	for _, s := range steps {
		c := *s
		c.Steps, c.Verify, c.Fallback = Clone(s.Steps), Clone(s.Verify), Clone(s.Fallback)
		c.With, c.Args, c.Env, c.Headers = slices.Clone(s.With), slices.Clone(s.Args), slices.Clone(s.Env), slices.Clone(s.Headers)
		c.Caps, c.Lock = slices.Clone(s.Caps), slices.Clone(s.Lock)
		copies = append(copies, &c)
	}
	return copies
}
