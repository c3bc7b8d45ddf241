// Package check finds what is wrong with a plan before anything runs: names
// that do not resolve, values of the wrong type and steps that cannot work.
//
// Types are gradual. An error is reported only where no value that an
// expression could have would do; all else is left to the run.
package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/svm/svm/internal/bytecode"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
)

// Codes of warnings.
const (
	WSkipped     = "W_SKIPPED"     // a field of a step that may have no value
	WConstant    = "W_CONSTANT"    // a comparison that always gives the same result
	WUnreachable = "W_UNREACHABLE" // a step after a return
	WNoHole      = "W_NO_HOLE"     // a value that is named in a text, but not put into it
	WDash        = "W_DASH"        // a flag that the run would refuse
)

// maxReports bounds the errors, and apart from them the warnings.
const maxReports = 100

// Options are what a plan refers to outside itself.
type Options struct {
	Sections []ir.Section
	// Callee returns the plan of the skill that a call step names. If it is nil,
	// or returns no plan, the call is not checked.
	Callee func(*plantree.Step) (*plantree.Plan, error)
}

// Info is what checking learned about a plan.
type Info struct {
	dashes map[holeKey]bool
}

type holeKey struct {
	owner any
	src   string
}

// Dash reports whether the value of a hole in the script of step, an *plantree.Step
// or an *plantree.Operator, may begin a word with "-".
func (i *Info) Dash(hole plantree.Text, step any) bool { return i.dashes[holeKey{step, hole.Src}] }

// Plan checks a plan, which it does not change. Diagnostics are in the order of the file.
func Plan(p *plantree.Plan, o Options) (*Info, []ir.Diagnostic) {
	c := newChecker(p, o)
	c.run()
	slices.SortStableFunc(c.diagnostics, func(a, b ir.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Col, b.Col))
	})
	return c.info, c.diagnostics
}

type checker struct {
	Options
	plan *plantree.Plan
	info *Info
	scope
	builtins  map[string]bytecode.Builtin // methods have a dot before their names
	sections  map[string]bool             // ids, titles and files, by sectionKey
	operators map[string]bool
	variables map[string]bool // of the shell, once needed
	joined    map[[2]*typ]*typ
	outputs   map[*plantree.Entry]*typ // of this plan's entries and of those that it calls
	// mutated is set once an expression changes a list or dict in place. Nothing
	// tracks aliases, so from then on nothing is known of what any of them holds.
	mutated bool

	entry    *plantree.Entry
	ids      map[string]*plantree.Step // all of the entry's, in scope or not
	declared map[*plantree.Step]bool   // those that have been passed
	returned *typ                      // what its return steps give
	inVerify bool
	inTask   bool // inside a parallel group or each

	text   plantree.Text // the expression being checked
	indent int           // for a hole, the column at which the lines of its template start
	where  ir.Pos        // for what has no position of its own, as in a derived plan

	diagnostics      []ir.Diagnostic
	errors, warnings int
}

func newChecker(p *plantree.Plan, o Options) *checker {
	c := &checker{
		Options: o, plan: p, info: &Info{dashes: map[holeKey]bool{}},
		scope:    scope{names: map[string]*variable{}, facts: map[string]bool{}},
		builtins: builtins(), sections: map[string]bool{}, operators: map[string]bool{},
		joined: map[[2]*typ]*typ{}, outputs: map[*plantree.Entry]*typ{}, declared: map[*plantree.Step]bool{},
	}
	for _, s := range o.Sections {
		c.sections[sectionKey(s.ID)], c.sections[sectionKey(s.Title)], c.sections[sectionKey(s.File)] = true, true, true
	}
	return c
}

func (c *checker) run() {
	for _, name := range [...]string{"task", "arguments", "skill_dir", "cwd"} {
		c.bind(name, &variable{typ: stringType})
	}
	c.bind("argv", &variable{typ: listOf(stringType)})
	c.inputs(c.plan.Inputs)
	c.template(c.plan.Rules)
	if len(c.plan.Entries) > 0 && c.plan.Entries[0].Pos.Line > 0 { // a derived rule is the skill's own word, and may be idle
		for _, rule := range c.plan.Never {
			c.never(rule)
		}
	}
	for _, op := range c.plan.Operators {
		c.operator(op)
	}
	seen := map[string]bool{}
	for _, e := range c.plan.Entries {
		if seen[e.Name] {
			c.errorf(e.Pos, "rename one", "there are two entries named %q", e.Name)
		}
		seen[e.Name] = true
		c.checkEntry(e)
	}
}

func (c *checker) inputs(fields []ir.Field) {
	for _, f := range fields {
		name := plantree.Identifier(f.Name)
		if v := c.names[name]; v != nil && v.input {
			c.errorf(f.Pos, "the plan's inputs are shared by all entries; remove or rename one", "the input %s is declared twice", f.Name)
		}
		c.validName("input", name, f.Pos)
		c.schema(f.Type, f.Pos, f.Name)
		c.bind(name, &variable{typ: c.fromSchema(f.Type), input: true})
	}
}

func (c *checker) checkEntry(e *plantree.Entry) {
	defer c.restore(c.mark())
	c.entry, c.ids, c.returned, c.where = e, map[string]*plantree.Step{}, nothing, e.Pos
	c.inputs(e.Inputs)
	c.schema(e.OutputType, cmp.Or(e.Output.Pos, e.Pos), "the output")
	for s := range plantree.Walk(e.Steps) {
		if first := c.ids[s.ID]; first != nil {
			c.errorf(cmp.Or(s.Pos, s.Source), "ids are unique within an entry; rename one", "the id %s is already used%s", s.ID, onLine(first))
		} else if s.ID != "" {
			c.ids[s.ID] = s
		}
	}
	result, pos := c.steps(e.Steps), e.Pos
	if e.Output.Src != "" {
		result, pos = c.value(e.Output), e.Output.Pos
	} else if len(e.Steps) > 0 {
		pos = e.Steps[len(e.Steps)-1].Pos
	}
	c.output(result, pos)
	c.outputs[e] = c.join(result, c.returned)
}

func (c *checker) output(t *typ, pos ir.Pos) {
	if why := c.misfit(t, c.entry.OutputType); why != "" {
		c.errorf(pos, "change the value or output.type", "the output cannot fit its type: %s", why)
	}
}

func onLine(s *plantree.Step) string {
	if s.Pos.Line == 0 {
		return ""
	}
	return fmt.Sprintf(" on line %d", s.Pos.Line)
}

func (c *checker) errorf(pos ir.Pos, hint, format string, args ...any) {
	c.report(&c.errors, ir.SeverityError, ir.EPlan, pos, hint, fmt.Sprintf(format, args...))
}

func (c *checker) warnf(code string, pos ir.Pos, hint, format string, args ...any) {
	c.report(&c.warnings, ir.SeverityWarning, code, pos, hint, fmt.Sprintf(format, args...))
}

func (c *checker) report(count *int, severity, code string, pos ir.Pos, hint, message string) {
	if *count >= maxReports {
		return
	}
	*count++
	if pos.Line == 0 {
		pos = c.where
	}
	c.diagnostics = append(c.diagnostics, ir.Diagnostic{Severity: severity, Code: code, Message: message, Hint: hint, Pos: pos})
}

// saturated reports that further errors are dropped, so that finding hints for them is wasted.
func (c *checker) saturated() bool { return c.errors >= maxReports }
