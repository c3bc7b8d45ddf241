package planner

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"github.com/svm/svm/internal/mandate"
	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
)

// finding is something that a review refuses, or marks for a person to look at.
type finding struct {
	refuses bool
	message string
	// What to give up on if it is never corrected: at most one is set.
	step     *plantree.Step
	operator *plantree.Operator
	missing  *rule
}

// review holds a proposal against the frozen rules.
type review struct {
	*planner
	*proposal
	all      []*node
	findings []finding
	commands [][]shell.Word // the skill's own, once they are needed
}

func (r *review) refuse(n *node, format string, args ...any) {
	// The id may be one that was made up for it, which the model has not seen.
	start, _, _ := strings.Cut(n.Main.Src, "\n")
	message := fmt.Sprintf("step %s (%s: %.40s) %s", n.ID, n.Kind, start, fmt.Sprintf(format, args...))
	r.findings = append(r.findings, finding{refuses: true, step: n.top, message: message})
}

func (r *review) mark(format string, args ...any) {
	r.findings = append(r.findings, finding{message: fmt.Sprintf(format, args...)})
}

// review returns the plan as it would be saved, and all that is wrong with it.
func (p *planner) review(q *proposal) ([]byte, []finding) {
	r := &review{planner: p, proposal: q, all: q.nodes()}
	r.checkNevers()
	text := p.render(q)
	program := r.compile(text)
	for i, n := range r.all {
		r.checkTrace(n)
		r.checkExit(n, r.all[i+1:])
		r.checkOrder(n, r.all[:i])
	}
	for _, rule := range q.rules {
		if rule.Kind == plantree.Must {
			r.checkMust(rule)
		}
	}
	if program == nil {
		// All errors are given at once, since the model has few tries.
		program, _, _ = lower.Compile(p.source, lower.Options{Plan: []byte("svm: 1\nsteps: [{set: None}]")})
	}
	if program != nil {
		r.checkCommands(&program.Manifest)
	}
	return text, r.findings
}

// compile builds the plan, and lays each error at the door of its step.
func (r *review) compile(text []byte) *ir.Program {
	program, diagnostics, err := lower.Compile(r.source, lower.Options{Plan: text, PlanName: "plan"})
	// These warnings are of a step that would fail, or run a value as code.
	refused := func(d ir.Diagnostic) bool {
		return d.Severity == ir.SeverityError || d.Code == "W_DASH" || d.Code == "W_CODE_HOLE"
	}
	if err == nil && !slices.ContainsFunc(diagnostics, refused) {
		return program
	}
	saved, _ := planfile.Parse("plan", text)
	lines := strings.Split(string(text), "\n")
	for _, d := range diagnostics {
		if !refused(d) {
			continue
		}
		f := finding{refuses: true, message: strings.TrimSuffix(d.Message+"; "+d.Hint, "; ")}
		if d.Line > 0 && d.Line <= len(lines) {
			f.message = fmt.Sprintf("in %.120q: %s", strings.TrimSpace(lines[d.Line-1]), f.message)
		}
		if saved != nil {
			f.step, f.operator = r.partAt(saved, d.Line)
		}
		r.findings = append(r.findings, f)
	}
	if !slices.ContainsFunc(r.findings, func(f finding) bool { return f.refuses }) {
		r.findings = append(r.findings, finding{refuses: true, message: err.Error()})
	}
	return program
}

// partAt returns the step or operator of the proposal that begins last before a
// line of its saved form.
func (r *review) partAt(saved *plantree.Plan, line int) (step *plantree.Step, operator *plantree.Operator) {
	nearest := 0
	nearer := func(pos ir.Pos) bool {
		if pos.Line <= nearest || pos.Line > line {
			return false
		}
		nearest, step, operator = pos.Line, nil, nil
		return true
	}
	for i, op := range saved.Operators {
		if nearer(op.Pos) {
			operator = r.plan.Operators[i]
		}
	}
	for i, entry := range saved.Entries {
		nearer(entry.Output.Pos)
		for j, s := range entry.Steps {
			if nearer(s.Pos) {
				step = r.plan.Entries[i].Steps[j]
			}
		}
	}
	return step, operator
}

func (r *review) checkNevers() {
	r.plan.Never = slices.DeleteFunc(r.plan.Never, func(never ir.Never) bool {
		invented := !slices.ContainsFunc(r.cited(never.From, r.rules), func(rule *rule) bool { return rule.Kind == plantree.MustNot })
		if invented {
			r.mark("a never for %q was left out, since no must_not rule demands it", never.Run+never.Path+never.Write)
		}
		return invented
	})
}

// acts reports whether a step does something of its own, rather than compute or hold others.
func acts(step *plantree.Step) bool { return step.Kind != ir.Set && len(step.Steps) == 0 }

// analyse returns what is known of a script, or nil.
func analyse(template plantree.Text) (string, *shell.Info) {
	text, _, err := shell.BindText(template)
	if err != nil {
		return "", nil
	}
	info, _ := shell.Analyse(text)
	return text, info
}

// changes reports whether a step can change anything, or stop the run.
func changes(step *plantree.Step) bool {
	if step.Kind == ir.Run {
		_, info := analyse(step.Main)
		return info == nil || !info.ReadOnly
	}
	return acts(step) && step.Kind != ir.Read && step.Kind != ir.Ask
}

func has(rules []*rule, kind string) bool {
	return slices.ContainsFunc(rules, func(r *rule) bool { return r.Kind == kind })
}

func (r *review) checkTrace(n *node) {
	effect := changes(n.Step) && n.Kind.Owner() == ir.OwnerCode && n.Kind != ir.Check && n.Kind != ir.Return
	switch {
	case !acts(n.Step):
	case len(n.rules) == 0:
		r.refuse(n, "names no rule in from")
	case effect && !has(n.rules, plantree.Must) && !has(n.rules, plantree.May):
		r.refuse(n, "acts on a rule that only forbids")
	case effect && !has(n.rules, plantree.Must) && !n.branch:
		r.refuse(n, "always does what the skill only allows; make it an operator, or give it a condition")
	}
	if n.If.Src != "" && constant(n.If.Src) || n.Kind == ir.Check && constant(n.Main.Src) && !n.branch {
		r.refuse(n, "has a condition that depends on nothing")
	}
	if n.Guidance && len(r.all) > 1 {
		r.refuse(n, "would end the run as guidance, leaving other steps undone")
	}
}

// constant reports whether an expression mentions no name but True, False and None.
func constant(expr string) bool {
	tree, err := (&syntax.FileOptions{}).ParseExpr("", "("+expr+"\n)", 0)
	names := err != nil // the compiler reports that
	if !names {
		syntax.Walk(tree, func(node syntax.Node) bool {
			id, ok := node.(*syntax.Ident)
			names = names || ok && id.Name != "True" && id.Name != "False" && id.Name != "None"
			return true
		})
	}
	return !names
}

// checkExit refuses a return that skips musts without the text's leave.
func (r *review) checkExit(n *node, later []*node) {
	skips := slices.ContainsFunc(later, func(l *node) bool { return l.entry == n.entry && has(l.rules, plantree.Must) })
	allowed := slices.ContainsFunc(n.rules, func(rule *rule) bool {
		first, _ := r.text.Within(rule.Span)
		return r.conditional(rule) || mandate.Ends(r.text.Of(rule.Extent)+r.text.Units[first].Block.Text)
	})
	if n.Kind == ir.Return && skips && (!n.branch || !allowed) {
		r.refuse(n, "ends the run before steps that the skill demands; it needs a condition, and a rule that says to stop")
	}
}

// checkOrder refuses a step that runs after one which the skill puts later.
func (r *review) checkOrder(n *node, earlier []*node) {
	if !acts(n.Step) || n.Kind == ir.Return || n.branch && n.Kind == ir.Check {
		return
	}
	for _, e := range earlier {
		if e.entry != n.entry || !changes(e.Step) || e.Kind == ir.Return || e.Kind == ir.Check || e.branch && n.branch || len(e.rules) == 0 {
			continue
		}
		overtaken := len(n.rules) > 0
		for _, mine := range n.rules {
			for _, theirs := range e.rules {
				overtaken = overtaken && r.text.Precedes(mine.Span, theirs.Span)
			}
		}
		if overtaken && (n.parent == nil || !slices.Contains(n.parent.Verify, n.Step)) {
			r.refuse(n, "for %s runs after step %s for %s, against the skill's order", n.rules[0].id, e.ID, e.rules[0].id)
			return
		}
	}
}

// checkMust makes sure that a must lies on every path that reaches its place.
func (r *review) checkMust(must *rule) {
	var steps []*node
	for _, n := range r.all {
		if slices.Contains(n.rules, must) {
			steps = append(steps, n)
		}
	}
	is := func(kinds ...ir.Kind) bool {
		return slices.ContainsFunc(steps, func(n *node) bool { return slices.Contains(kinds, n.Kind) })
	}
	text := r.text.Of(must.Extent)
	switch {
	case len(steps) == 0:
		r.findings = append(r.findings, finding{refuses: true, missing: must, message: fmt.Sprintf("no step carries out %s (%.60s)", must.id, must.Quote)})
		return
	case !r.conditional(must) && !slices.ContainsFunc(steps, func(n *node) bool { return !n.branch }):
		if mandate.Conditional(r.text.Source[:must.Span.Start]) && !r.hasCommand(must) {
			r.mark("line %d (%.60s) is done only on a condition that its own text does not give", must.Line, must.Quote)
		} else {
			r.refuse(steps[0], "makes %s conditional, and the skill does not", must.id)
		}
	case mandate.NeedsApproval(text) && !is(ir.Confirm):
		r.refuse(steps[0], "does not ask a person, which %s demands; use confirm", must.id)
	case r.hasCommand(must) && !is(ir.Run, ir.Agent, ir.Read, ir.Write, ir.Fetch):
		r.refuse(steps[0], "does not run the command of %s", must.id)
	case r.hasCommand(must) && !is(ir.Run):
		r.mark("the command at line %d is not run by code as it is written", must.Line)
	}
	for _, n := range steps {
		lenient := n.AnyOK || len(n.OK) > 0
		for holder := n; holder != nil; holder = holder.parent {
			lenient = lenient || holder.OnError == plantree.OnErrorContinue || len(holder.Fallback) > 0
		}
		lenient = lenient && !slices.ContainsFunc(r.all, func(l *node) bool { return strings.Contains(l.If.Src+l.Main.Src, n.ID+".code") })
		if lenient && (changes(n.Step) || n.Kind == ir.Check) && !mandate.HandlesFailure(text+r.setting(must)) {
			r.mark("step %s goes on after a failure, of which line %d says nothing", n.ID, must.Line)
		}
	}
}
