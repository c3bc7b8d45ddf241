package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/svm/svm/internal/mandate"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/skill"
)

// rule is a rule with its place in the skill.
type rule struct {
	mandate.Rule
	id string // R1, R2… in the order of the text
}

// sift keeps the rules that the text bears out, and says why it dropped each other.
func (p *planner) sift(proposed []plantree.Rule) (kept []plantree.Rule, dropped []string) {
	from := 0
	for _, r := range proposed {
		span, found := p.text.Find(r.Quote, from)
		if !found {
			dropped = append(dropped, fmt.Sprintf("the skill does not say %.120q", r.Quote))
			continue
		}
		first, end := p.text.Within(span)
		if slices.ContainsFunc(p.text.Units[first:end], p.text.Injected) {
			continue // reported once for the passage, whether or not a rule quotes it
		}
		if when, found := p.text.Find(r.When, 0); !found || !mandate.Conditional(p.text.Setting(when)) && !strings.HasPrefix(p.text.Setting(when), "|") {
			r.When = ""
		}
		// What the text says in so many words is not for a model to soften.
		if u := p.text.Units[first]; (r.Kind == plantree.May || r.Kind == plantree.NoRule) && u.Block.Kind == skill.Paragraph {
			r.Kind = cmp.Or(mandate.Binding(p.text.Of(u.Span)), r.Kind)
		}
		kept, from = append(kept, r), span.End
	}
	return kept, dropped
}

// locate finds each of the rules, which have been sifted, and numbers them.
func (p *planner) locate(rules []plantree.Rule) []*rule {
	var numbered []*rule
	located, _ := p.text.Locate(rules)
	for i, r := range located {
		numbered = append(numbered, &rule{r, fmt.Sprintf("R%d", i+1)})
	}
	return numbered
}

func (p *planner) uncovered(rules []plantree.Rule) []mandate.Unit {
	_, uncovered := p.text.Locate(rules)
	return uncovered
}

// freeze adds a rule for each uncovered passage, of the kind that the model
// gave it, and puts them all in the order of the text.
func (p *planner) freeze(rules []plantree.Rule, kinds []string) []plantree.Rule {
	located := p.locate(rules)
	for i, u := range p.uncovered(rules) {
		r := plantree.Rule{Kind: plantree.Must, Quote: p.text.Quote(u)}
		if i < len(kinds) {
			r.Kind = kinds[i]
		}
		located = append(located, &rule{Rule: mandate.Rule{Rule: r, Span: u.Span}})
	}
	slices.SortStableFunc(located, func(a, b *rule) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	frozen := make([]plantree.Rule, len(located))
	for i, r := range located {
		frozen[i] = r.Rule.Rule
	}
	frozen, _ = p.sift(frozen)
	return frozen
}

// list shows the rules to the model that writes the plan.
func list(rules []*rule) string {
	lines := []string{"The rules are fixed:"}
	for _, r := range rules {
		if r.Kind != plantree.NoRule {
			lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s %s: %.80s; when: %.80s", r.id, r.Kind, r.Quote, r.When), "; when: "))
		}
	}
	return strings.Join(lines, "\n")
}

// setting returns the prose that governs a rule.
func (p *planner) setting(r *rule) string { return p.text.Setting(r.Span) + "\n" + r.When }

// conditional reports whether the text lets a run pass a rule by.
func (p *planner) conditional(r *rule) bool {
	return r.When != "" || mandate.Conditional(p.setting(r)) || p.text.InBranch(r.Span)
}

// hasCommand reports whether a rule's text holds a shell fence.
func (p *planner) hasCommand(r *rule) bool {
	first, end := p.text.Within(r.Extent)
	return slices.ContainsFunc(p.text.Units[first:end], func(u mandate.Unit) bool { return u.Command })
}

// words returns the skill's own text for rules, in its order and once.
func (p *planner) words(rules []*rule) string {
	rules = slices.SortedFunc(slices.Values(rules), func(a, b *rule) int { return cmp.Compare(a.Extent.Start, b.Extent.Start) })
	var out strings.Builder
	done := 0
	for _, r := range rules {
		start := max(r.Extent.Start, done)
		if start >= r.Extent.End {
			continue
		}
		if strings.TrimSpace(p.text.Source[done:start]) == "" {
			start = done
		} else if done > 0 {
			out.WriteString("\n\n")
		}
		out.WriteString(strings.TrimRight(p.text.Of(mandate.Span{Start: start, End: r.Extent.End}), " \n"))
		done = start + len(strings.TrimRight(p.text.Of(mandate.Span{Start: start, End: r.Extent.End}), " \n"))
	}
	return template(strings.TrimSpace(out.String()))
}

// template makes the skill's text a template in which its variables are filled.
func template(text string) string {
	pairs := []string{"$ARGUMENTS[", "$ARGUMENTS[", "$ARGUMENTS", "${{ arguments }}"}
	for _, name := range skill.FolderNames() {
		pairs = append(pairs, name, "${{ skill_dir }}")
	}
	return strings.NewReplacer(pairs...).Replace(plantree.Escape(text))
}
