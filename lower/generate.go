package lower

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower/internal/check"
)

// A plan is lowered to source in the machine's language, which calls the
// runtime in stdlib. Each step becomes a function:
//
//	def _step_3(since=_in["since"]):
//	    return _run("git log \"${__svm_0[@]}\"..HEAD", [_words((since), …)])
//	_v3 = _step(3, "log", _step_3)
//
// The plan's names appear only as such parameters, and all other names start
// with an underscore, which a plan's may not. So an id can shadow an input or a
// built-in without either being renamed.

// generator writes the source of one program.
type generator struct {
	source  bytes.Buffer
	depth   int
	lines   []int // for each line of source, the step being written, or -1
	current int

	steps    []placed
	indexes  map[any]int // by *plantree.Step or *plantree.Operator
	entries  map[*plantree.Entry]string
	queue    []queued
	patterns bool // some type has a pattern
}

// placed is a step or an operator, and where it stands.
type placed struct {
	unit     *unit
	step     *plantree.Step
	operator *plantree.Operator
	id       string
	entry    string
	parent   int
}

// queued is an entry that is yet to be written.
type queued struct {
	unit   *unit
	entry  *plantree.Entry
	parent int
}

// scope maps the plan's names to the source that gives their values.
type scope struct {
	names  map[string]string
	parent *scope
	*frame
}

// frame is what the steps of one entry share.
type frame struct {
	unit  *unit
	entry *plantree.Entry
	ids   map[string]int // the ids in use, and for each kind how many were made from it
}

func (s *scope) child() *scope { return &scope{names: map[string]string{}, parent: s, frame: s.frame} }

func (s *scope) lookup(name string) (string, bool) {
	for ; s != nil; s = s.parent {
		if value, ok := s.names[name]; ok {
			return value, true
		}
	}
	return "", false
}

const skillDir = `_skill()["dir"]`

func newScope(u *unit, entry *plantree.Entry, inputs []ir.Field) *scope {
	s := &scope{frame: &frame{unit: u, entry: entry, ids: map[string]int{}}, names: map[string]string{
		"task":      `_RUN["task"]`,
		"cwd":       `_RUN["cwd"]`,
		"arguments": `_skill()["arguments"]`,
		"argv":      `_skill()["argv"]`,
		"skill_dir": skillDir,
	}}
	for _, input := range inputs {
		s.names[plantree.Identifier(input.Name)] = fmt.Sprintf("_in[%s]", quote(input.Name))
	}
	return s
}

func generate(main *unit) *generator {
	g := &generator{current: -1, indexes: map[any]int{}, entries: map[*plantree.Entry]string{}}
	var table []string
	for _, entry := range main.plan.Entries {
		table = append(table, fmt.Sprintf("%s: (%s, %s)", quote(entry.Name), g.inputType(main, entry), g.entryName(main, entry, -1)))
	}
	for i := 0; i < len(g.queue); i++ {
		g.entry(g.queue[i])
	}
	for i, p := range g.steps {
		if p.operator != nil {
			g.operator(i, p)
		}
	}
	g.block("def main(input):", func() {
		if g.patterns {
			g.line(`_RUN["search"] = _re_search`)
		}
		g.line("return _main(input, {%s})", strings.Join(table, ", "))
	})
	return g
}

// entryName returns the function of an entry, and sees that it is written.
func (g *generator) entryName(u *unit, entry *plantree.Entry, parent int) string {
	if g.entries[entry] == "" {
		g.entries[entry] = fmt.Sprintf("_entry%d", len(g.entries))
		g.queue = append(g.queue, queued{u, entry, parent})
	}
	return g.entries[entry]
}

func (g *generator) entry(q queued) {
	plan := q.unit.plan
	s := newScope(q.unit, q.entry, inputsOf(plan, q.entry))
	for step := range plantree.Walk(q.entry.Steps) {
		s.ids[step.ID] = max(s.ids[step.ID], 1)
	}
	g.current = q.parent
	g.block(fmt.Sprintf("def %s(_in):", g.entries[q.entry]), func() {
		if plan.Rules.Src != "" {
			g.function("_rules", s, holes(plan.Rules), func() { g.line("return %s", text(plan.Rules)) })
			g.line(`_skill()["rules"] = _rules().strip()`)
		}
		g.block("def _body():", func() {
			inner := s.child()
			last := g.sequence(q.entry.Steps, inner)
			g.line("return %s()", g.valueFunction("_output", inner, q.entry.Output, last))
		})
		g.line("return _entry(_body, %s)", g.schema(q.entry.OutputType))
	})
}

func inputsOf(plan *plantree.Plan, entry *plantree.Entry) ir.Fields {
	return slices.Concat(plan.Inputs, entry.Inputs)
}

func (g *generator) inputType(u *unit, entry *plantree.Entry) string {
	return g.schema(objectOf(inputsOf(u.plan, entry)))
}

// objectOf returns the type of a set of inputs or parameters.
func objectOf(fields ir.Fields) *ir.Type {
	t := &ir.Type{Type: ir.Names{"object"}, Properties: fields, AdditionalProperties: json.RawMessage("false")}
	for _, field := range fields {
		if field.Type.Default == nil {
			t.Required = append(t.Required, field.Name)
		}
	}
	return t
}

// schema returns source that gives a type as JSON Schema, or None.
func (g *generator) schema(t *ir.Type) string {
	if t == nil {
		return "None"
	}
	data, _ := json.Marshal(t) // its raw parts came from a JSON encoder
	g.patterns = g.patterns || bytes.Contains(data, []byte(`"pattern":`))
	return "_decode(" + quote(string(data)) + ")"
}

func (g *generator) line(format string, args ...any) {
	start := g.source.Len()
	g.source.WriteString(strings.Repeat(" ", g.depth))
	fmt.Fprintf(&g.source, format+"\n", args...)
	for range bytes.Count(g.source.Bytes()[start:], []byte("\n")) {
		g.lines = append(g.lines, g.current)
	}
}

func (g *generator) block(header string, body func()) {
	g.line("%s", header)
	g.depth++
	body()
	g.depth--
}

// function writes a function of no arguments that sees the names which exprs use.
func (g *generator) function(name string, s *scope, exprs []plantree.Text, body func()) {
	var params []string
	seen := map[string]bool{}
	for _, expr := range exprs {
		if expr.Src == "" {
			continue
		}
		for _, used := range check.Names(expr.Src) {
			if value, ok := s.lookup(used); ok && !seen[used] {
				params, seen[used] = append(params, used+"="+value), true
			}
		}
	}
	g.block(fmt.Sprintf("def %s(%s):", name, strings.Join(params, ", ")), body)
}

// valueFunction writes a function that gives expr or, if there is none, otherwise.
func (g *generator) valueFunction(name string, s *scope, expr plantree.Text, otherwise string) string {
	g.function(name, s, []plantree.Text{expr}, func() {
		if expr.Src != "" {
			otherwise = expression(expr)
		}
		g.line("return %s", otherwise)
	})
	return name
}

// locate moves an error in the generated source to the step that it came from.
// The checker reports all that it knows of, so these are the compiler's limits.
func (g *generator) locate(e *ir.Error) *ir.Error {
	line := e.Line
	e.Code, e.Pos = ir.EPlan, ir.Pos{}
	if line > 0 && line <= len(g.lines) && g.lines[line-1] >= 0 {
		if p := g.steps[g.lines[line-1]]; p.step != nil {
			e.Pos = p.unit.place(p.step.Pos)
		}
	}
	return e
}

// expression returns a checked expression as source. The line break ends any comment in it.
func expression(expr plantree.Text) string { return "(" + check.Source(expr.Src) + "\n)" }

// holes returns the expressions within checked templates.
func holes(templates ...plantree.Text) []plantree.Text {
	var all []plantree.Text
	for _, template := range templates {
		_, found, _ := template.Split()
		all = append(all, found...)
	}
	return all
}

// pieces returns source for the list of a template's literals and values.
func pieces(template plantree.Text) string {
	literals, found, _ := template.Split()
	var items []string
	for i, literal := range literals {
		if literal != "" {
			items = append(items, quote(literal))
		}
		if i < len(found) {
			items = append(items, expression(found[i]))
		}
	}
	return list(items)
}

// text returns source for a template as one string.
func text(template plantree.Text) string {
	if literals, _, _ := template.Split(); len(literals) == 1 {
		return quote(literals[0])
	}
	return "_join(" + pieces(template) + ")"
}

func quote(s string) string { return syntax.Quote(strings.ToValidUTF8(s, "\uFFFD"), false) }

func list(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

func listOf[T any](values []T, format func(T) string) string {
	items := make([]string, len(values))
	for i, value := range values {
		items[i] = format(value)
	}
	return list(items)
}

func boolean(b bool) string {
	if b {
		return "True"
	}
	return "False"
}
