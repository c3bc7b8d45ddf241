package lower

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/svm/svm/internal/mandate"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
)

// defaultTurns bounds an agent slot that sets no max.
const defaultTurns = 40

// toolsOf returns the built-in tools of an agent slot.
func toolsOf(step *plantree.Step) []string {
	if step.Tools != nil {
		return step.Tools
	}
	return slices.DeleteFunc(plantree.Tools(), func(name string) bool { return name == plantree.AskUser && !mandate.AsksUser(step.Main.Src) })
}

// showsAll reports whether an agent's prompt holds the whole skill. A derived
// plan names the guide tool, or an index, wherever it leaves something out.
func (u *unit) showsAll(agent *plantree.Step) bool {
	if !u.derived || strings.Contains(agent.Main.Src, "guide tool") || strings.Contains(agent.Main.Src, "index()") ||
		slices.ContainsFunc(u.skill.Sections, func(s ir.Section) bool { return s.File != skill.MainFile }) {
		return false
	}
	return !slices.ContainsFunc(u.plan.Entries[0].Steps, func(step *plantree.Step) bool { return step != agent && step.Kind.Owner() == ir.OwnerModel })
}

// operatorsOf returns the operators of an agent slot.
func operatorsOf(plan *plantree.Plan, step *plantree.Step) []*plantree.Operator {
	return slices.DeleteFunc(slices.Clone(plan.Operators), func(op *plantree.Operator) bool {
		return step.Operators != nil && !slices.Contains(step.Operators, op.Name)
	})
}

func shownBy(slot *plantree.Step) string {
	return listOf(slot.With, func(with plantree.Text) string { return fmt.Sprintf("(%s, %s)", quote(with.Src), expression(with)) })
}

// wording returns source for the pieces of a slot's text. Each hole is marked
// as one of the slot's values, unless it only quotes the skill.
func wording(slot *plantree.Step) string {
	literals, found, _ := slot.Main.Split()
	items := []string{quote(literals[0])}
	for i, hole := range found {
		item := expression(hole)
		if name, _, _ := strings.Cut(hole.Src, "("); !slices.Contains([]string{"section", "relevant", "index"}, name) {
			item = fmt.Sprintf("_hole(%s, %s)", quote(hole.Src), item)
		}
		items = append(items, item, quote(literals[i+1]))
	}
	return list(items)
}

func (g *generator) answerType(slot *plantree.Step) string {
	return g.schema(cmp.Or(slot.Returns, &ir.Type{Type: ir.Names{"string"}}))
}

// question writes an ask that shares a request, and returns source for its
// index, its id and the function that words it.
func (g *generator) question(ask *plantree.Step, s *scope) string {
	n, id, leave := g.enter(ask, s)
	defer leave()
	g.function(fmt.Sprintf("_question_%d", n), s, operands(ask), func() {
		g.line("return %s, %s, %s", pieces(ask.Main), shownBy(ask), g.answerType(ask))
	})
	return fmt.Sprintf("(%d, %s, _question_%d)", n, quote(id), n)
}

// slot writes a slot's checks, and returns source for its answer.
func (g *generator) slot(n int, step *plantree.Step, s *scope) string {
	shown := shownBy(step)
	if step.Kind == ir.Confirm {
		return fmt.Sprintf("_confirm(%s, %s, %s)", text(step.Main), shown, g.schema(step.Returns))
	}
	verify := "None"
	if len(step.Verify) > 0 {
		verify = fmt.Sprintf("_verify_%d", n)
		inner, answer := s.child(), fmt.Sprintf("_answer%d", n)
		inner.names["answer"] = answer
		inner.bind(step, answer)
		g.block(fmt.Sprintf("def %s(%s):", verify, answer), func() { g.line("return %s", g.sequence(step.Verify, inner)) })
	}
	schema := g.answerType(step)
	if step.Kind == ir.Ask {
		return fmt.Sprintf("_ask(%s, %s, %s, %s)", wording(step), shown, schema, verify)
	}
	var tools []string
	agent := "_agent"
	for _, name := range toolsOf(step) {
		if name == "guide" && s.unit.showsAll(step) {
			tools = append(tools, "_tool_guide(True)")
		} else {
			tools = append(tools, "_tool_"+name+"()")
		}
	}
	for _, op := range operatorsOf(s.unit.plan, step) {
		if _, ok := g.indexes[op]; !ok {
			g.indexes[op] = len(g.steps)
			g.steps = append(g.steps, placed{unit: s.unit, operator: op, id: op.Name, entry: s.entry.Name, parent: n})
		}
		tool := fmt.Sprintf("_operator_%d(_in)", g.indexes[op])
		if op.Beside != "" {
			agent, tool = "_agent_beside", fmt.Sprintf(`(%s | {"beside": %s})`, tool, quote(op.Beside))
		}
		tools = append(tools, tool)
	}
	return fmt.Sprintf("%s(%s, %s, %s, %s, %s, %d, %s)", agent, wording(step), shown, schema, verify, list(tools), cmp.Or(step.Max, defaultTurns), boolean(step.Guidance))
}
