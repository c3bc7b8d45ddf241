package planner

import (
	"slices"
	"strings"

	"github.com/svm/svm/internal/mandate"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
)

// salvage reviews a proposal again and again, each time handing what was refused
// to an agent with the skill's own text. It returns nil if that does not end in
// a plan that passes.
func (p *planner) salvage(q *proposal) (plan []byte, findings []finding) {
	const maxRounds = 8 // replacing a step can break the next, which used its value
	var given []finding
	for range maxRounds {
		text, found := p.review(q)
		refusals := slices.DeleteFunc(slices.Clone(found), func(f finding) bool { return !f.refuses })
		if len(refusals) == 0 {
			return text, append(given, found...)
		}
		for _, f := range refusals {
			switch {
			case f.step != nil:
				p.replace(q, f.step)
			case f.missing != nil:
				p.insert(q, f.missing)
			case f.operator != nil:
				q.dropOperator(f.operator)
			default:
				for _, entry := range q.plan.Entries {
					entry.Output, entry.OutputType = plantree.Text{}, nil
				}
			}
			given = append(given, finding{message: "left to an agent, or out, because " + f.message})
		}
	}
	return nil, given
}

// agentFor returns the steps that leave rules to a model, after a person's
// approval if the text asks for one.
func (p *planner) agentFor(q *proposal, rules []*rule, before []*plantree.Step) []*plantree.Step {
	if !has(rules, plantree.Must) && !has(rules, plantree.May) {
		return nil
	}
	agent := &plantree.Step{Kind: ir.Agent, Main: plantree.Text{Src: "Do this part of the skill, as far as it applies."}}
	for _, step := range before {
		if step.ID != "" && slices.Contains([]ir.Kind{ir.Run, ir.Read, ir.Ask, ir.Agent, ir.Set}, step.Kind) {
			agent.With = append(agent.With, plantree.Text{Src: step.ID})
		}
	}
	q.cites[agent] = rules
	i := slices.IndexFunc(rules, func(r *rule) bool { return mandate.NeedsApproval(p.text.Of(r.Extent)) })
	if i < 0 {
		return []*plantree.Step{agent}
	}
	confirm := &plantree.Step{Kind: ir.Confirm, Main: plantree.Text{Src: "The skill asks for approval here:\n\n" + p.words(rules[i:i+1]) + "\n"}}
	q.cites[confirm] = rules
	return []*plantree.Step{confirm, agent}
}

// replace takes a step out. Its rules go to an agent where the text puts them.
func (p *planner) replace(q *proposal, step *plantree.Step) {
	var rules []*rule
	for inner := range plantree.Walk([]*plantree.Step{step}) {
		rules = append(rules, q.cites[inner]...)
	}
	slices.SortFunc(rules, func(a, b *rule) int { return a.Span.Start - b.Span.Start })
	for _, entry := range q.plan.Entries {
		if i := slices.Index(entry.Steps, step); i >= 0 {
			entry.Steps = slices.Delete(entry.Steps, i, i+1)
			p.place(q, entry, slices.Compact(rules))
		}
	}
}

func (p *planner) insert(q *proposal, must *rule) { p.place(q, q.plan.Entries[0], []*rule{must}) }

// place puts an agent for rules before the first step that belongs later in the text.
func (p *planner) place(q *proposal, entry *plantree.Entry, rules []*rule) {
	if len(rules) == 0 {
		return
	}
	at := slices.IndexFunc(entry.Steps, func(step *plantree.Step) bool {
		cited := q.cites[step]
		return len(cited) > 0 && cited[0].Span.Start > rules[0].Span.Start && (changes(step) || len(step.Steps) > 0)
	})
	if at < 0 {
		at = len(entry.Steps)
	}
	// Neighbouring pieces share one agent, which saves a request.
	if at > 0 && !slices.ContainsFunc(rules, func(r *rule) bool { return mandate.NeedsApproval(p.text.Of(r.Extent)) }) {
		if last := entry.Steps[at-1]; last.Kind == ir.Agent && strings.HasPrefix(last.Main.Src, "Do this part of the skill") {
			rules = slices.Concat(q.cites[last], rules)
			entry.Steps, at = slices.Delete(entry.Steps, at-1, at), at-1
		}
	}
	entry.Steps = slices.Insert(entry.Steps, at, p.agentFor(q, rules, entry.Steps[:at])...)
}

func (q *proposal) dropOperator(op *plantree.Operator) {
	q.plan.Operators = slices.DeleteFunc(q.plan.Operators, func(other *plantree.Operator) bool { return other == op })
	for _, n := range q.nodes() {
		n.Operators = slices.DeleteFunc(n.Operators, func(name string) bool { return name == op.Name })
	}
}
