package planner

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/svm/svm/internal/mandate"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
)

// checkCommands holds each command against the skill's prohibitions, its own
// commands, and the conditions and approvals that it gives them.
// The manifest lacks steps if the plan did not compile.
func (r *review) checkCommands(m *ir.Manifest) {
	guard := shell.NewGuard(slices.Concat(m.Never, r.plan.Never), nil, true)
	foreign := map[string]bool{}
	for _, step := range m.Steps {
		foreign[step.ID] = foreign[step.ID] || step.Foreign
	}
	for _, n := range r.all {
		switch n.Kind {
		case ir.Run:
			if why := r.objection(guard, "step "+n.ID, n.Main, foreign[n.ID], n.rules, n); why != "" {
				r.refuse(n, "%s", why)
			}
		case ir.Fetch, ir.Write, ir.Tool, ir.Call:
			literals, _, _ := n.Main.Split()
			if target := strings.TrimSpace(literals[0]); target != "" && !r.says(target) {
				r.mark("step %s (%s %s) names something that the skill does not", n.ID, n.Kind, n.Main.Src)
			}
		}
	}
	for _, op := range r.plan.Operators {
		why := r.objection(guard, "operator "+op.Name, op.Run, foreign[op.Name], r.cites[op], nil)
		if len(r.cites[op]) == 0 {
			why = "names no rule in from"
		}
		if why != "" {
			r.findings = append(r.findings, finding{refuses: true, operator: op, message: fmt.Sprintf("operator %s %s", op.Name, why)})
		}
	}
}

// says reports whether the skill's procedure holds text.
func (r *review) says(text string) bool {
	return slices.ContainsFunc(r.text.Units, func(u mandate.Unit) bool {
		return strings.Contains(u.Block.Text, text) && !r.text.Injected(u)
	})
}

// objection says why a command may not stand, or returns "". n is nil for an operator.
func (r *review) objection(guard *shell.Guard, who string, template plantree.Text, foreign bool, rules []*rule, n *node) string {
	text, info := analyse(template)
	if info == nil {
		return ""
	}
	if err := guard.Check(text, nil); err != nil {
		return "does what the skill forbids: " + ir.AsError(err, "").Message
	}
	// Provenance matches a command anywhere in the skill, hidden passages too.
	for _, word := range slices.Concat(info.Grants, info.Hosts) {
		if strings.Contains(r.text.Source, word) && !r.says(word) && r.onlyInjected(word) {
			return "comes from text that speaks to the planner, not from the skill's procedure"
		}
	}
	if command := r.inventedHarm(info); command != "" {
		return fmt.Sprintf("runs %q, which is not the skill's own command, and deletes or sends something; copy the skill's, or leave it to an agent", command)
	}
	harmful := info.Destructive || info.SendsData
	switch {
	case foreign:
		r.mark("%s runs a command that the model wrote: %s", who, strings.TrimSpace(template.Src))
	case info.SendsData:
		r.mark("%s sends data out: %s", who, strings.TrimSpace(template.Src))
	}
	if info.ReadOnly {
		return ""
	}
	for _, rule := range rules {
		setting := r.setting(rule)
		if mandate.NeedsApproval(setting) && (n == nil || !r.approved(n, rule)) {
			return fmt.Sprintf("lacks the approval that %s demands; put a confirm before it", rule.id)
		}
		if harmful && n != nil && r.conditional(rule) && !n.branch && !r.guarded(n) {
			return fmt.Sprintf("is destructive, and lacks the condition that %s gives it", rule.id)
		}
	}
	return ""
}

// inventedHarm returns a command of a script that destroys something, sends data
// or names a host, and that the skill does not have word for word.
func (r *review) inventedHarm(info *shell.Info) string {
	for _, words := range info.Commands {
		var plain, quoted []string
		for _, word := range words {
			plain, quoted = append(plain, word.Text), append(quoted, shell.Quote(word.Text))
		}
		alone, err := shell.Analyse(strings.Join(quoted, " "))
		harmful := err != nil || alone.Destructive || alone.SendsData || slices.ContainsFunc(alone.Hosts, func(host string) bool { return !r.says(host) })
		same := func(own []shell.Word) bool {
			return slices.EqualFunc(own, words, func(a, b shell.Word) bool { return a.Text == b.Text || !a.Literal && !strings.HasPrefix(b.Text, "-") })
		}
		if harmful && !slices.ContainsFunc(r.ownCommands(), same) {
			return strings.Join(plain, " ")
		}
	}
	return ""
}

// ownCommands returns the simple commands in the skill's fences and inline code.
// A placeholder stands for any word but a flag.
func (r *review) ownCommands() [][]shell.Word {
	if r.commands != nil {
		return r.commands
	}
	placeholder := regexp.MustCompile(`<[A-Za-z][\w ./-]*>|\{\{?\w+\}?\}`)
	for _, u := range r.text.Units {
		if !u.First || r.text.Injected(u) {
			continue
		}
		var scripts []string
		if u.Block.Kind == skill.Fence {
			scripts = append(strings.Split(u.Block.Content, "\n"), u.Block.Content)
		}
		for _, code := range u.Block.Spans {
			scripts = append(scripts, code.Code)
		}
		for _, script := range scripts {
			if info, err := shell.Analyse(placeholder.ReplaceAllLiteralString(script, "${x}")); err == nil {
				r.commands = append(r.commands, info.Commands...)
			}
		}
	}
	return r.commands
}

func (r *review) onlyInjected(word string) bool {
	return slices.ContainsFunc(r.text.Units, func(u mandate.Unit) bool { return strings.Contains(u.Block.Text, word) })
}

// approved reports whether every path to n passes a confirm that belongs to an
// approval in the text. A choice approves only the steps that depend on it.
func (r *review) approved(n *node, demanded *rule) bool {
	conditions := ""
	for at := n; at != nil; at = at.parent {
		conditions += at.If.Src + "\n"
		for _, step := range at.earlier {
			ours := slices.ContainsFunc(r.cites[step], func(cited *rule) bool {
				return cited == demanded || mandate.NeedsApproval(r.text.Of(cited.Extent))
			}) || r.cites[step] == nil
			onPath := step.If.Src == "" || strings.Contains(conditions, step.If.Src)
			binding := step.Returns == nil && step.OnError != plantree.OnErrorContinue && step.Fallback == nil
			if step.Kind == ir.Confirm && ours && (binding && onPath || strings.Contains(conditions, step.ID) || step.Returns != nil && onPath && r.guarded(n)) {
				return true
			}
		}
	}
	return false
}

// guarded reports whether a step of n's own rules can stop the run before n.
func (r *review) guarded(n *node) bool {
	return slices.ContainsFunc(r.all[:slices.Index(r.all, n)], func(e *node) bool {
		stops := e.Kind == ir.Check || e.Kind == ir.Return || e.Kind == ir.Confirm
		return stops && slices.ContainsFunc(e.rules, func(rule *rule) bool { return slices.Contains(n.rules, rule) || r.conditional(rule) })
	})
}
