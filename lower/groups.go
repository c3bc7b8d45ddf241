package lower

import (
	"cmp"
	"fmt"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
)

// sequence writes steps in the stages that scheduling gives, adds their ids to
// s, and returns source for the last one's value.
func (g *generator) sequence(steps []*plantree.Step, s *scope) string { return g.stages(steps, s, 0) }

// stages is sequence with the parallel that a plan declares. At 1, no step moves or overlaps.
func (g *generator) stages(steps []*plantree.Step, s *scope, parallel int) string {
	if len(steps) == 0 {
		return "None"
	}
	var stages []stage
	if parallel == 1 || len(steps) == 1 {
		for i := range steps {
			stages = append(stages, stage{steps: steps[i : i+1]})
		}
	} else {
		stages = s.unit.schedule(steps, parallel > 1)
	}
	for _, st := range stages {
		switch {
		case st.merged:
			questions := listOf(st.steps, func(ask *plantree.Step) string { return g.question(ask, s) })
			g.line("%s = _ask_together(%s)", listOf(st.steps, g.valueOf), questions)
		case len(st.steps) > 1:
			bodies := listOf(st.steps, func(step *plantree.Step) string { return "lambda: " + g.step(step, s) })
			g.line("%s = _at_once(%s, %d)", listOf(st.steps, g.valueOf), bodies, cmp.Or(parallel, maxOverlap))
		default:
			call := g.step(st.steps[0], s)
			g.line("%s = %s", g.valueOf(st.steps[0]), call)
		}
		for _, step := range st.steps {
			s.bind(step, g.valueOf(step))
		}
	}
	return g.valueOf(steps[len(steps)-1])
}

// valueOf returns the variable that holds the value of a step that has been written.
func (g *generator) valueOf(step *plantree.Step) string { return fmt.Sprintf("_v%d", g.indexes[step]) }

// group writes steps, each and until.
func (g *generator) group(n int, step *plantree.Step, s *scope) string {
	value := func(last string) string { return g.valueFunction(fmt.Sprintf("_value_%d", n), s, step.Value, last) }
	switch step.Kind {
	case ir.Each:
		return g.each(n, step, s, value)
	case ir.Until:
		g.block(fmt.Sprintf("def _round_%d():", n), func() {
			result := value(g.sequence(step.Steps, s))
			g.line("return %s(), %s", g.valueFunction(fmt.Sprintf("_test_%d", n), s, step.Main, ""), result)
		})
		return fmt.Sprintf("_until(_round_%d, %d, %s)", n, step.Max, quote(step.Main.Src))
	}
	return value(g.stages(step.Steps, s, step.Parallel)) + "()"
}

func (g *generator) each(n int, step *plantree.Step, s *scope, value func(last string) string) string {
	header, items := fmt.Sprintf("def _each_%d(_item%d):", n, n), expression(step.Main)
	if names := step.ItemNames(); len(names) == 1 {
		s.names[names[0]] = fmt.Sprintf("_item%d", n)
	} else {
		items = fmt.Sprintf("_parts(%s, %s)", items, listOf(names, quote))
		for i, name := range names {
			s.names[name] = fmt.Sprintf("_item%d[%d]", n, i)
		}
	}

	// An iteration of a batch does what comes before its ask, and returns the
	// question and a function that takes the answer and does the rest.
	if i := s.unit.batchedAsk(step); i >= 0 {
		g.block(header, func() {
			g.sequence(step.Steps[:i], s)
			ask := step.Steps[i]
			question, last := g.question(ask, s), g.valueOf(ask)
			s.bind(ask, last)
			g.block(fmt.Sprintf("def _rest_%d(%s):", n, last), func() {
				if rest := step.Steps[i+1:]; len(rest) > 0 {
					last = g.sequence(rest, s)
				}
				g.line("return %s()", value(last))
			})
			g.line("return %s, _rest_%d", question, n)
		})
		return fmt.Sprintf("_each_batched(%s, _each_%d)", items, n)
	}
	g.block(header, func() { g.line("return %s()", value(g.sequence(step.Steps, s))) })
	if limit := s.unit.iterations(step); limit > 1 {
		return fmt.Sprintf("_each_at_once(%s, _each_%d, %d)", items, n, limit)
	}
	return fmt.Sprintf("_each(%s, _each_%d)", items, n)
}
