package check

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.starlark.net/syntax"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/suggest"
	"github.com/svm/svm/ir"
)

type variable struct {
	typ   *typ
	input bool
	local bool // each's item, error or answer
	// A step has no value unless all of needs held when it was reached, and may
	// have none anyway if it is allowed to fail.
	needs    []string
	fallible bool
}

// scope holds the visible names and the conditions known to be true. Changes are
// undone on leaving a block, so that entering one costs nothing.
type scope struct {
	names map[string]*variable
	facts map[string]bool
	trail []change
}

type change struct {
	name, fact string
	shadowed   *variable
}

func (s *scope) mark() int { return len(s.trail) }

func (s *scope) restore(mark int) {
	for _, ch := range slices.Backward(s.trail[mark:]) {
		switch {
		case ch.fact != "":
			delete(s.facts, ch.fact)
		case ch.shadowed != nil:
			s.names[ch.name] = ch.shadowed
		default:
			delete(s.names, ch.name)
		}
	}
	s.trail = s.trail[:mark]
}

func (s *scope) bind(name string, v *variable) {
	s.trail = append(s.trail, change{name: name, shadowed: s.names[name]})
	s.names[name] = v
}

func (s *scope) assume(facts []string) {
	for _, fact := range facts {
		if !s.facts[fact] {
			s.facts[fact] = true
			s.trail = append(s.trail, change{fact: fact})
		}
	}
}

// unguarded reports whether name is a step that may have no value here.
func (s *scope) unguarded(name string) bool {
	v := s.names[name]
	if v == nil || s.facts[present(name)] {
		return false
	}
	return v.fallible || slices.ContainsFunc(v.needs, func(fact string) bool { return !s.facts[fact] })
}

// present is the fact that a name's value is not None.
func present(name string) string { return "some " + name }

// implied returns the facts that hold when e has the given truth.
func implied(e syntax.Expr, truth bool) []string {
	switch e := e.(type) {
	case nil:
		return nil
	case *syntax.ParenExpr:
		return implied(e.X, truth)
	case *syntax.UnaryExpr:
		if e.Op == syntax.NOT {
			return implied(e.X, !truth)
		}
	case *syntax.Ident:
		if truth {
			return []string{present(e.Name), "true " + spell(e)}
		}
	case *syntax.BinaryExpr:
		switch {
		case e.Op == syntax.AND && truth, e.Op == syntax.OR && !truth:
			return append(implied(e.X, truth), implied(e.Y, truth)...)
		case e.Op == syntax.EQL || e.Op == syntax.NEQ:
			equal := truth == (e.Op == syntax.EQL)
			if name := identName(e.X); !equal && name != "" && identName(e.Y) == "None" {
				return []string{present(name)}
			}
			return []string{fmt.Sprint(equal, " ", spell(e.X), "==", spell(e.Y))}
		}
	}
	return []string{fmt.Sprint(truth, " ", spell(e))}
}

// spell gives the same text for expressions that differ only in spacing and quotes.
func spell(e syntax.Expr) string {
	var b strings.Builder
	syntax.Walk(e, func(n syntax.Node) bool {
		switch n := n.(type) {
		case nil:
			b.WriteByte(')')
		case *syntax.Ident:
			b.WriteString(n.Name)
		case *syntax.Literal:
			fmt.Fprintf(&b, "%#v", n.Value)
		case *syntax.BinaryExpr:
			b.WriteString(n.Op.String() + "(")
		case *syntax.UnaryExpr:
			b.WriteString(n.Op.String() + "(")
		default:
			fmt.Fprintf(&b, "%T(", n)
		}
		return true
	})
	return b.String()
}

// validName checks a name that the plan declares for the whole of a step or entry.
func (c *checker) validName(what, name string, pos ir.Pos) {
	if name == "task" || name == "arguments" {
		c.errorf(pos, "choose another name", "the %s cannot be named %s, which is always defined", what, name)
		return
	}
	c.validIdentifier(what, name, pos)
}

// validID checks a step's id. One with hyphens names its step to a caller, as
// the ids that svm makes up do, though no expression can use it.
func (c *checker) validID(s *plantree.Step) {
	if !hyphenated().MatchString(s.ID) {
		c.validName("id", s.ID, s.Pos)
	}
}

var hyphenated = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[A-Za-z]\w*(-\w+)+$`)
})

// hyphenatedID reports a subtraction that spells a step's id or an input's name.
func (c *checker) hyphenatedID(e *syntax.BinaryExpr) bool {
	spelt := ""
	var x syntax.Expr = e
	for {
		b, ok := x.(*syntax.BinaryExpr)
		if !ok || b.Op != syntax.MINUS {
			break
		}
		spelt, x = "-"+firstWord(b.Y)+spelt, b.X
	}
	first := identName(x)
	if name := plantree.Identifier(first + spelt); spelt != "" && c.names[first] == nil && c.names[name] != nil {
		c.errorf(c.start(e), "write "+name, "an expression reads the hyphen in %s as a minus", first+spelt)
		return true
	}
	if spelt == "" || c.names[first] != nil || c.ids[first+spelt] == nil {
		return false
	}
	id := first + spelt
	c.errorf(c.start(e), "rename the step "+strings.ReplaceAll(id, "-", "_"), "the id %s has a hyphen, which an expression reads as a minus", id)
	return true
}

// firstWord returns the name or number that an operand starts with.
func firstWord(e syntax.Expr) (word string) {
	syntax.Walk(e, func(n syntax.Node) bool {
		if word != "" {
			return false
		}
		switch n := n.(type) {
		case *syntax.Ident:
			word = n.Name
		case *syntax.Literal:
			word = n.Raw
		}
		return true
	})
	return word
}

func (c *checker) validIdentifier(what, name string, pos ir.Pos) {
	mended := strings.Map(func(r rune) rune {
		if r == '_' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
	switch {
	case name == "" || mended != name || name[0] <= '9':
		hint := "use letters, digits and underscores, starting with a letter"
		if mended = strings.Trim(mended, "_"); mended != "" && mended[0] > '9' {
			hint += ", as in " + mended
		}
		c.errorf(pos, hint, "the %s %q is not a name that expressions can use", what, name)
	case name[0] == '_':
		c.errorf(pos, "such names are svm's own", "the %s %s starts with an underscore", what, name)
	case reserved(name):
		c.errorf(pos, "choose another name, such as "+name+"_", "the %s %s is a reserved word in expressions", what, name)
	}
}

func reserved(name string) bool {
	switch name {
	case "and", "as", "async", "await", "break", "class", "continue", "def", "del", "elif", "else", "except",
		"finally", "for", "from", "global", "if", "import", "in", "is", "lambda", "load", "nonlocal", "not",
		"or", "pass", "raise", "return", "try", "while", "with", "yield", "True", "False", "None":
		return true
	}
	return false
}

// undefined explains why a name is not visible.
func (c *checker) undefined(id *syntax.Ident) {
	if c.saturated() {
		return
	}
	name, pos := id.Name, c.pos(id.NamePos)
	switch s := c.ids[name]; {
	case s != nil && c.declared[s]:
		c.errorf(pos, "ids end with their group; give the group an id, and a value that passes this on",
			"%s is defined%s, inside a group that has ended", name, onLine(s))
	case s != nil:
		c.errorf(pos, "a step's value exists only after the step", "%s is used before its step%s is done", name, onLine(s))
	default:
		c.errorf(pos, c.nameHint(name), "unknown name %s", name)
	}
}

func (c *checker) nameHint(name string) string {
	switch name {
	case "true", "false":
		return "did you mean " + strings.ToUpper(name[:1]) + name[1:] + "?"
	case "none", "null", "nil":
		return "did you mean None?"
	case "inputs", "steps", "params":
		return "write the name alone, without " + name + ". before it"
	case "set":
		return "there are no sets; for a list's distinct items, write {x: 1 for x in LIST}.keys()"
	case "error":
		return "error is defined in the steps of on_error"
	case "answer":
		return "answer is defined in the steps of verify"
	case "item":
		return "item is defined inside each, unless as gives it another name"
	case "exists", "isfile", "isdir", "file_exists", "os", "glob", "listdir", "open":
		return "an expression cannot see files; use a read step, or a run step such as {id: there, run: test -e FILE, ok: any} and then there.code == 0"
	case "stdout", "stderr", "code":
		return "give the run step an id, and write ID." + name
	}
	names := append(slices.Sorted(maps.Keys(c.names)), "json", "re")
	if near := suggest.Nearest(name, append(names, c.builtinNames("")...)); near != "" {
		return "did you mean " + near + "?"
	}
	return `declare it as an input or give a step this id; if it is text, write '"` + name + `"'`
}
