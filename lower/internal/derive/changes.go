package derive

import (
	"slices"
	"strings"

	"github.com/svm/svm/internal/skill"
)

// This file holds what a command must meet, besides being ordered, if it does more than look.

// mayChangeThings reports whether the text leaves no doubt that a gate is to run as it stands, and now.
func (d *deriver) mayChangeThings(g *gate) bool {
	unset := func(name string) bool { return !d.assigned[name] && !slices.Contains(d.Needs.Env, name) } // only a model may have set it
	return d.isToBeRun(g) && !d.isQualifiedBefore(g) && !d.isQualifiedAfter(g) && !d.hasRival(g) && !d.isRuledElsewhere(g) &&
		!slices.ContainsFunc(g.script.info.Unassigned, unset) && !d.hasSampleValues(g.script)
}

// isToBeRun tells an order to run a command from one to show it, to look for it or to put it into a text.
func (d *deriver) isToBeRun(g *gate) bool {
	opening, _, _ := strings.Cut(d.blocks[g.command.Block].Text, "\n")
	if !g.command.Inline && (strings.HasPrefix(g.command.Script, "#!") || strings.ContainsAny(strings.TrimLeft(opening, " -.0123456789"), "=.")) {
		return false // a file's content, as in ```bash title="deploy.sh"
	}
	order, verb := g.order, g.order.verb()
	if verb != "" && !isOrder(verb) && !cues("|to|before|after|once|from|").hold(verb) && (verb != "in" || !order.has("|root|directory|folder|")) {
		return false // "On a fork, run" or "CI will then run"
	}
	clauses := order.split(" , ", " then ", " and ")
	if slices.ContainsFunc(clauses, func(c phrase) bool { return cues("|run|execute|invoke|").hold(c.verb()) }) {
		return true
	}
	if g.command.Inline && (order.has("|run `|execute `|") || order.has("|with `|") && order.has("|made|built|created|was|were|")) {
		return false // it says how something else is done
	}
	return !slices.ContainsFunc(clauses, phrase.handlesText)
}

// handlesText reports whether a clause has the text of a command for its object, as "Add this to the README" does.
func (p phrase) handlesText() bool {
	const handling = reportingVerbs + "show|print|present|note|record|look|find|search|see|add|append|insert|put|write|save|update|edit|modify|remove|replace|"
	verb, ends := p.verb(), func(words string) bool { return strings.HasSuffix(string(p), " "+words+" ") }
	return p.has("|snippet|syntax|this template|following template|mention|mentions|") || ends("to run") ||
		handling.hold(verb) && (ends(verb) || p.has("|this|these|following|user|readme|documentation|profile|"))
}

// isQualifiedBefore looks for a condition or a warning anywhere above a command in its step.
func (d *deriver) isQualifiedBefore(g *gate) bool {
	for _, b := range d.blocks[g.step.start : g.command.Block+1] {
		if strings.ContainsAny(b.Text, "❌✗✘🚫⛔") {
			return true
		}
	}
	title := d.prose[g.step.start].sentences()
	if len(title) > 0 && title[0].has(negationCues) || g.order.has("|later|undo|usually|normally|similar|something|nobody|") {
		return true
	}
	return slices.ContainsFunc(append(d.proseIn(span{g.step.start, g.command.Block}).sentences(), g.order), func(s phrase) bool {
		return s.has(conditionCues) && !s.asserts("|stop|abort|") || s.has(platformCues+withheldCues)
	})
}

// isQualifiedAfter looks for second thoughts in the paragraph below a command, or in the rest of its own.
func (d *deriver) isQualifiedAfter(g *gate) bool {
	after := span{g.command.Block + 1, min(g.command.Block+2, g.step.end)}
	if g.command.Inline {
		after.start--
	}
	return slices.ContainsFunc(d.proseIn(after).sentences(), func(s phrase) bool {
		return s.has(withheldCues+"optional|an example|illustration|") || s.verb() == "skip" || s.has("|only|") && s.has("|run this|do this|this step|") ||
			s != g.order && s.has("|before|") && s.has("|this|it|") && s.asserts(approvalCues)
	})
}

// hasRival reports whether a command may be one of several: its step has a like
// fence, or is itself one of several, as steps 2a and 2b are.
func (d *deriver) hasRival(g *gate) bool {
	if slices.ContainsFunc(d.procedure.steps, func(s step) bool { return s.number == g.step.number && s.start != g.step.start }) {
		return true
	}
	for i := g.step.start; i < g.step.end; i++ {
		if i != g.command.Block && d.blocks[i].Kind == skill.Fence && len(d.commands[i]) > 0 && sameProgram(d.commands[i][0].Script, g.command.Script) {
			return true
		}
	}
	return false
}

func sameProgram(a, b string) bool {
	x, y := strings.Fields(withoutComments(a)), strings.Fields(withoutComments(b))
	return len(x) > 1 && len(y) > 1 && slices.Equal(x[:2], y[:2])
}

// proviso is a sentence that makes some deed wait for a person's word.
type proviso struct {
	block int
	said  phrase
}

// isRuledElsewhere reports whether a rule such as "Never push unless asked"
// names what a command does. One among the steps above it becomes a confirm step.
func (d *deriver) isRuledElsewhere(g *gate) bool {
	if d.provisos == nil {
		d.provisos = []proviso{}
		for i, prose := range d.prose {
			for _, s := range prose.sentences() {
				if len(d.provisos) < maxRuns && (s.has("|never|not|don't|") && s.has("|unless|without|automatically|") || s.asserts(approvalCues)) {
					d.provisos = append(d.provisos, proviso{i, s})
				}
			}
		}
	}
	deeds := []string{" any command", " anything "}
	for _, words := range g.script.info.Commands {
		for _, w := range words[1:min(len(words), 3)] {
			if changingVerbs.hold(w.Text) {
				deeds = append(deeds, " "+strings.TrimSuffix(w.Text, "e")) // as in "pushing" and "merging"
			}
		}
	}
	return slices.ContainsFunc(d.provisos, func(p proviso) bool {
		confirmed := (span{d.procedure.start, g.command.Block + 1}).holds(p.block) && p.said.asserts(approvalCues)
		return !confirmed && slices.ContainsFunc(deeds, func(deed string) bool { return strings.Contains(string(p.said), deed) })
	})
}

// hasSampleValues reports whether a command is given a setting or a name that
// the prose never states, which the reader is then expected to choose.
func (d *deriver) hasSampleValues(s *script) bool {
	if slices.ContainsFunc(s.holes, func(h hole) bool { return h.expr == "flags(argv)" }) {
		return false // the author has marked what varies
	}
	for _, words := range s.info.Commands {
		if cues("|echo|printf|date|head|tail|jq|grep|sed|tr|cut|[|test|").hold(words[0].Program()) {
			continue
		}
		operands := false
		for i, w := range words[1:] {
			_, value, joined := strings.Cut(w.Text, "=")
			if !joined {
				value = w.Text
			}
			isFlag := strings.HasPrefix(value, "-")
			if w.Literal && !isFlag && (operands || joined || i >= 2) && !cues("|.|..|./...|origin|HEAD|json|true|false|").hold(value) &&
				!d.mentions(value) && scriptRunner(value) == "" && !knownFiles.hold(strings.ToLower(strings.Split(value, ".")[0])) {
				return true
			}
			operands = operands || isFlag || scriptRunner(w.Text) != "" || i == 0 && scriptRunner(words[0].Text) != ""
		}
	}
	return false
}
