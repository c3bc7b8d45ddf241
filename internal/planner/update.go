package planner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/plantree"
)

// An edited skill is planned again only where it changed. The rules that its
// text still holds stay frozen, and the steps that rest on them alone are kept:
// the model sees them, and stands each in its new plan as {id: ID, set: KEEP}.

const keepMarker = "KEEP"

// standing returns the earlier plan's rules that the text still bears out.
func (p *planner) standing() []plantree.Rule {
	if p.previous == nil {
		return nil
	}
	rules, _ := p.sift(p.previous.Covers)
	return rules
}

// outdated returns the ids of the earlier plan's steps that lost a rule, or whose rule's text changed.
func (p *planner) outdated() []string {
	var ids []string
	outdated, _ := p.text.Changes(p.previous.Covers)
	for _, r := range outdated {
		ids = append(ids, r.Steps...)
	}
	return ids
}

// kept returns the steps of the earlier plan's own lists that need no change.
func (p *planner) kept() []*plantree.Step {
	if p.previous == nil {
		return nil
	}
	outdated := p.outdated()
	var steps []*plantree.Step
	for _, entry := range p.previous.Entries {
		for _, step := range entry.Steps {
			if !slices.ContainsFunc(slices.Collect(plantree.Walk([]*plantree.Step{step})), func(s *plantree.Step) bool { return slices.Contains(outdated, s.ID) }) {
				steps = append(steps, step)
			}
		}
	}
	return steps
}

// updateBrief tells the model what to redo.
func (p *planner) updateBrief() string {
	var ids []string
	for _, step := range p.kept() {
		ids = append(ids, step.ID)
	}
	earlier := *p.previous
	earlier.Covers = nil
	return fmt.Sprintf("The skill was edited after this plan was written:\n\n```yaml\n%s```\n\n"+
		"These steps stay as they are: %s. Write each of them, in its place, as {id: ID, set: %s}. Redo the others, and add steps for the new rules.",
		planfile.Format(&earlier), strings.Join(ids, ", "), keepMarker)
}

// keep puts the kept steps into a proposal, whatever the model wrote under their ids.
func (p *planner) keep(q *proposal) []finding {
	var findings []finding
	for _, old := range p.kept() {
		placed := false
		for _, entry := range q.plan.Entries {
			if i := slices.IndexFunc(entry.Steps, func(s *plantree.Step) bool { return s.ID == old.ID }); i >= 0 && old.ID != "" {
				entry.Steps[i], placed = old, true
			}
		}
		if !placed {
			findings = append(findings, finding{refuses: true, message: fmt.Sprintf("step %s is not outdated, so it must stay", old.ID)})
		}
		for step := range plantree.Walk([]*plantree.Step{old}) {
			q.worded[step] = true
			for _, r := range q.rules {
				if slices.Contains(r.Steps, step.ID) {
					q.cites[step] = append(q.cites[step], r)
				}
			}
		}
	}
	return findings
}
