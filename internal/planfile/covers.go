package planfile

import (
	"strings"

	"github.com/svm/svm/internal/plantree"
)

const ruleKeys = "must must_not may none when steps sum"

func (p *parser) rule(rule member) plantree.Rule {
	r := plantree.Rule{Pos: p.pos(rule.value)}
	members, ok := p.mapping(rule, "a list of rules such as `- must: Run the tests`")
	for _, m := range members {
		switch m.name {
		case plantree.Must, plantree.MustNot, plantree.May, plantree.NoRule:
			if r.Kind != "" {
				p.fail(m.key, "keep one of them", "this rule is both a %s and a %s", r.Kind, m.name)
			}
			r.Kind, r.Quote = m.name, p.word(m)
		case "when":
			r.When = p.str(m)
		case "steps":
			r.Steps = p.words(m)
		case "sum":
			r.Sum = p.str(m)
		default:
			p.unknown(m, "a rule", strings.Fields(ruleKeys))
			ok = false
		}
	}
	if ok && r.Kind == "" {
		p.fail(rule.value, "add must, must_not, may or none", "this rule quotes nothing")
	}
	return r
}

func formatRules(rules []plantree.Rule) (out list) {
	for _, r := range rules {
		var m mapping
		m.add(r.Kind, r.Quote)
		m.text("when", r.When)
		m.words("steps", r.Steps)
		m.text("sum", r.Sum)
		out = append(out, m)
	}
	return out
}
