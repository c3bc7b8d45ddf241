package lower

import (
	"cmp"
	"slices"
	"strings"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower/internal/check"
)

// addQuestions lists the asks of an entry that whoever starts it could answer
// at once: those asked at most once, from nothing but what the run is given.
func addQuestions(info *ir.EntryInfo, g *generator, u *unit, entry *plantree.Entry) {
	given := map[string]bool{"task": true, "arguments": true, "argv": true}
	for _, input := range inputsOf(u.plan, entry) {
		given[plantree.Identifier(input.Name)] = true
	}
	if slices.ContainsFunc(slices.Collect(plantree.Walk(entry.Steps)), func(step *plantree.Step) bool { return step.ID == "argv" }) {
		delete(given, "argv") // the only one of them that an id may shadow
	}
	needsMore := func(expr plantree.Text) bool {
		return slices.ContainsFunc(check.Names(expr.Src), func(name string) bool { return !given[name] })
	}
	if slices.ContainsFunc(holes(u.plan.Rules), needsMore) {
		return
	}
	var visit func(steps []*plantree.Step)
	visit = func(steps []*plantree.Step) {
		for _, step := range steps {
			n, placed := g.indexes[step]
			switch {
			case step.Kind == ir.Group:
				visit(step.Steps)
			case step.Kind == ir.Ask && placed && !slices.ContainsFunc(operands(step), needsMore):
				info.Rules = outline(u.plan.Rules)
				info.Questions = append(info.Questions, ir.Question{
					Step: g.steps[n].id, Prompt: outline(step.Main), Type: cmp.Or(step.Returns, &ir.Type{Type: ir.Names{"string"}}),
				})
			}
		}
	}
	visit(entry.Steps)
}

// outline returns a template with <expression> for each hole.
func outline(template plantree.Text) string {
	literals, found, _ := template.Split() // the plan has been checked
	var text strings.Builder
	for i, literal := range literals {
		text.WriteString(literal)
		if i < len(found) {
			text.WriteString("<" + found[i].Src + ">")
		}
	}
	return strings.TrimSpace(text.String())
}
