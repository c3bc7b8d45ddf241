// Package provenance ties a plan to its skill: it finds the block that each step
// quotes, says what became of each of the skill's commands, and marks the plan's
// commands that the skill does not contain.
package provenance

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/svm/svm/internal/block/template"
	"github.com/svm/svm/internal/excerpt"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
)

// WOutdated is the code of a warning that a quotation is no longer in the skill.
const WOutdated = "W_OUTDATED"

// maxOutdated bounds the quotations that are sought in vain, each through the whole skill.
const maxOutdated = 100

// Result is how a plan and its skill correspond.
type Result struct {
	// Commands has a row for each shell fence and for each inline command that
	// the plan uses, in reading order.
	Commands []ir.Command
	// Foreign holds each *plantree.Step and *plantree.Operator whose script has a command
	// that the skill does not contain.
	Foreign     map[any]bool
	Diagnostics []ir.Diagnostic
}

// Resolve sets the Source of the plan's steps, operators and never rules from their From.
func Resolve(p *plantree.Plan, s *skill.Skill) Result {
	r := &resolver{
		Result: Result{Foreign: map[any]bool{}},
		quotes: newQuotes(s), catalog: newCatalog(s),
		roles: make([]string, len(s.Commands)), flags: flagIndex{},
	}
	r.flags.declare(p.Inputs)
	var file ir.Pos // a never rule has no position of its own
	if len(p.Entries) > 0 {
		file.File = p.Entries[0].Pos.File
	}
	for i := range p.Never {
		n := &p.Never[i]
		n.Source = r.locate(n.From, n.Source, file)
	}
	r.quotes.rewind()
	for _, op := range p.Operators {
		r.flags.declare(op.Params)
		op.Source = r.locate(op.From, op.Source, op.Pos)
		switch op.Language {
		case "":
			r.command(op, op.Run, &op.Source, ir.RoleOperator)
		case plantree.Python, plantree.Node:
			if op.Pos.File != "" && !hasProgram(s, op) { // a derived plan has only the skill's
				r.Foreign[op] = true
			}
		}
	}
	r.quotes.rewind()
	for _, e := range p.Entries {
		r.flags.declare(e.Inputs)
		r.steps(e.Steps, ir.Pos{}, ir.RoleGate)
	}
	for i, c := range s.Commands {
		if r.roles[i] != "" || !c.Inline {
			r.Commands = append(r.Commands, ir.Command{File: c.Pos.File, Line: c.Pos.Line, Role: cmp.Or(r.roles[i], ir.RoleText)})
		}
	}
	return r.Result
}

type resolver struct {
	Result
	quotes  *quotes
	catalog *catalog
	roles   []string // of each of the skill's commands
	flags   flagIndex
}

func (r *resolver) steps(steps []*plantree.Step, parent ir.Pos, role string) {
	for _, s := range steps {
		role := role
		if s.If.Src != "" {
			role = ir.RoleConditional
		}
		if s.Source = r.locate(s.From, s.Source, s.Pos); s.From == "" {
			s.Source = cmp.Or(s.Source, parent)
		}
		if s.Kind == ir.Run {
			r.command(s, s.Main, &s.Source, role)
			// A variable such as BASH_ENV can make any command do anything.
			main := r.catalog.skill.File(skill.MainFile).Data
			if slices.ContainsFunc(s.Env, func(b plantree.Binding) bool { return !bytes.Contains(main, []byte(b.Name+"=")) }) {
				r.Foreign[s] = true
			}
		}
		if s.Kind == ir.Each {
			role = ir.RoleConditional // the list may be empty
		}
		r.flags.enter(s)
		r.steps(s.Steps, s.Source, role)
		r.steps(s.Verify, s.Source, role)
		r.steps(s.Fallback, s.Source, ir.RoleConditional)
		r.flags.leave(s)
	}
}

// locate returns the place of a quotation. It has none if the quotation is outdated.
func (r *resolver) locate(from string, at, inPlan ir.Pos) ir.Pos {
	if from == "" || inPlan.File == "" && at.Line > 0 { // a derived plan knows its places
		return at
	}
	if len(r.Diagnostics) == maxOutdated {
		return ir.Pos{}
	}
	first, last, ok := r.quotes.find(from, at)
	if !ok {
		from = excerpt.Head(from, 60)
		r.Diagnostics = append(r.Diagnostics, ir.Diagnostic{
			Severity: ir.SeverityWarning, Code: WOutdated, Pos: inPlan,
			Message: fmt.Sprintf("the skill no longer says %q", from),
			Hint:    "check that the plan still does what the skill asks here, then quote the new text in from",
		})
		return ir.Pos{}
	}
	// A command is often introduced by the quoted sentence just above it.
	const introduces = 2
	if at.File == first.File && at.Line >= first.Line && (at.Line <= last || at.Line <= last+introduces && len(r.catalog.at(at)) > 0) {
		return at
	}
	return first
}

// command matches one script of the plan to the skill's commands.
func (r *resolver) command(owner any, script plantree.Text, source *ir.Pos, role string) {
	used, contained := r.catalog.match(script, *source, r.flags)
	if !contained {
		r.Foreign[owner] = true
	}
	here := r.catalog.at(*source)
	if len(here) == 1 && (!contained || len(used) == 0) {
		used = here // changed, but still what became of that command
	}
	byWeight := []string{"", ir.RoleOperator, ir.RoleConditional, ir.RoleGate}
	for _, i := range used {
		if slices.Index(byWeight, role) > slices.Index(byWeight, r.roles[i]) {
			r.roles[i] = role
		}
	}
	if source.Line == 0 && contained && len(used) > 0 {
		*source = r.catalog.skill.Commands[used[0]].Pos
	}
}

// hasProgram reports whether an operator's source is one of the skill's fences, as it stands or with its parameters.
func hasProgram(s *skill.Skill, op *plantree.Operator) bool {
	source := strings.TrimSpace(op.Body.Src)
	return slices.ContainsFunc(s.Blocks, func(b skill.Block) bool {
		if b.Kind != skill.Fence || template.Language(b.Lang) != op.Language {
			return false
		}
		lifted := template.LiftProgram(op.Language, b.Content, func(string) bool { return false })
		return source == strings.TrimSpace(b.Content) || lifted != nil && source == strings.TrimSpace(lifted.Body)
	})
}
