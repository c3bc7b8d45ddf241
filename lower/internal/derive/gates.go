package derive

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/ir"
)

// gate is a command that the text orders unconditionally.
type gate struct {
	command  *skill.Command
	script   *script
	step     step
	lead     int    // the paragraph that introduces it, or -1
	order    phrase // the sentence of that, or else the title, that orders it
	harmless bool   // it only looks
}

var jump = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(` (skip|jump|go|proceed|continue|move|return|back|repeat|redo|restart|rerun|loop)((?: \w+){0,3}?) (?:steps?|phases?) (\d+)[a-z]?(?: (?:to |and |through )?(\d+))? `)
})

// namesCase matches a paragraph that opens with the state that it is for, as in
// "**`READY: no`** — run" or "Dirty tree → run".
var namesCase = vocab.Pattern("^(\\*\\*`[^*]*\\*\\*|`[^`]+`) *[—–:-]|^[^.\\n]{1,80}(→|⇒| -> | => )")

// findGates returns the gates in order.
func (d *deriver) findGates() []*gate {
	p := d.procedure
	if p == nil || d.shape == ir.ShapeReference || len(p.steps) > maxRuns {
		return nil
	}
	skippable, repeated := d.followJumps()
	if d.isIntroducedWithDoubt() {
		return nil
	}
	onlyLooks := p.implied || d.shape == ir.ShapeMixed || d.isForSomeOccasions() // the task may be one that the procedure is not for
	var gates []*gate
	d.assigned = map[string]bool{}
	for _, st := range p.steps {
		const longest = 300 // blocks; a longer step is a manual of its own
		for i := st.start; i < st.end && st.end-st.start <= longest && len(gates) < maxRuns; i++ {
			if len(d.commands[i]) != 1 || d.commands[i][0].Context || skippable[i] {
				continue
			}
			g := d.ordered(st, d.commands[i][0])
			if g == nil || (repeated[i] || onlyLooks) && !g.harmless || repeated[i] && len(g.script.params) > 0 {
				continue
			}
			for _, name := range g.script.info.Assigned {
				d.assigned[name] = true
			}
			gates = append(gates, g)
		}
	}
	return gates
}

// isIntroducedWithDoubt reports whether the paragraph above the steps puts a
// condition on all of them, or shows them as an example or for someone else.
func (d *deriver) isIntroducedWithDoubt() bool {
	intro := d.procedure.start - 1
	if intro < 0 || d.blocks[intro].Kind != skill.Paragraph {
		return false
	}
	sentences := d.prose[intro].sentences()
	if len(sentences) == 0 {
		return false
	}
	last := sentences[len(sentences)-1]
	if last.has("|an example|pick one|choose one|branch on|") || last.has("|only|") && last.has("|if|when|") && !last.has("|skill|") {
		return true
	}
	return strings.HasSuffix(strings.TrimRight(d.blocks[intro].Content, "*_"), ":") &&
		(d.prose[intro].has("|if|unless|optionally|example|alternatively|either|one of|for each|for every|user to|") ||
			last.has("|not do|don't do|never do|avoid|wrong|bad|give the user|show the user|tell the user|"))
}

// isForSomeOccasions reports whether a heading above the steps shows that they are not what every run does.
func (d *deriver) isForSomeOccasions() bool {
	const occasions = exampleCues + negationCues + platformCues + "rollback|roll back|undo|uninstall|emergency|deprecated|legacy|old|user|users|"
	section := d.procedure.steps[0].section
	if d.sections[section].start == d.procedure.start {
		section = d.Parent(section) // it is the first step's own
	}
	for ; !d.isTop(section); section = d.Parent(section) {
		if d.title(section).has(occasions) {
			return true
		}
	}
	return false
}

// followJumps marks the blocks that the text may skip, and those that it may
// come back to. They stay together in one slot, where a model can do either.
func (d *deriver) followJumps() (skippable, repeated []bool) {
	p := d.procedure
	skippable, repeated = make([]bool, len(d.blocks)), make([]bool, len(d.blocks))
	mark := func(marks []bool, start, end int) {
		for i := start; i < end; i++ {
			marks[i] = true
		}
	}
	startOf := func(number int) int {
		if n := slices.IndexFunc(p.steps, func(s step) bool { return s.number >= number }); n >= 0 {
			return p.steps[n].start
		}
		return p.end
	}
	for i, said := range d.prose {
		if d.blocks[i].Kind == skill.Table && !p.holds(i) {
			continue
		}
		for _, sentence := range said.sentences() {
			m := jump().FindStringSubmatch(string(sentence))
			if m == nil {
				switch {
				case !p.holds(i) || !sentence.asserts("|skip|jump|repeat|start over|start again|"):
				case sentence.has("|skip to|jump to|skip ahead|the rest|remaining|next step|following step|"):
					mark(skippable, i, p.end)
				case sentence.has("|start over|start again|repeat until|repeat the|repeat these|repeat from|"):
					mark(repeated, p.start, i)
				}
				continue
			}
			target, _ := strconv.Atoi(m[3])
			last, _ := strconv.Atoi(m[4])
			switch {
			case !sentence.asserts(cues("|" + m[1] + "|")):
			case m[1] == "skip" && !phrase(m[2]+" ").has("|to|"):
				mark(skippable, startOf(target), startOf(max(target, last)+1))
			case startOf(target) > i:
				mark(skippable, i, startOf(target))
			default:
				mark(repeated, startOf(target), min(i, p.end))
			}
		}
	}
	return skippable, repeated
}

// ordered returns the gate for a command of a step, or nil if there is any doubt that it must run.
func (d *deriver) ordered(st step, c *skill.Command) *gate {
	g := &gate{command: c, step: st, lead: -1}
	b := d.blocks[c.Block]
	switch {
	case b.Quoted || b.Section != st.section || b.Kind != skill.Fence && b.Kind != skill.Paragraph:
		return nil
	case c.Inline:
		g.lead = c.Block
	case c.Block > st.start && d.blocks[c.Block-1].Kind == skill.Paragraph:
		g.lead = c.Block - 1
	case c.Block > st.start && d.blocks[c.Block-1].Kind != skill.Heading:
		return nil
	}
	if !d.reachedAlways(g) || !d.leadOrders(g) || d.amended(g) || isSetupScript(c.Script) || endless().MatchString(withoutComments(c.Script)) {
		return nil
	}
	if g.script = d.readScript(c.Script, true); g.script == nil || g.script.info.Destructive || !isWhole(g.script) || !d.isLiteral(g.script) {
		return nil
	}
	if g.harmless = isHarmless(g.script); !g.harmless && !d.mayChangeThings(g) {
		return nil
	}
	return g
}

// reachedAlways looks at what stands above a command in its step.
func (d *deriver) reachedAlways(g *gate) bool {
	const qualifying = conditionCues + exampleCues + repeatCues + "setup|install|prerequisites|or|"
	st, at := g.step, g.command.Block
	title := d.prose[st.start]
	if title.withoutQuestions().has(qualifying) && (st.item == nil || st.start != g.lead) || title.verb() == "for" || st.item == nil && title.has("|for|") && !isOrder(title.verb()) {
		return false
	}
	for item := d.blocks[at].Item; item != nil && item != st.item; item = item.Parent {
		if !item.Ordered || item.First != g.lead && d.prose[item.First].has(qualifying) || item.List > st.start && d.prose[item.List-1].has(qualifying+branchCues) ||
			namesCase().MatchString(d.blocks[item.First].Content) {
			return false
		}
	}
	for i := st.start; i < at; i++ {
		b, said := d.blocks[i], d.prose[i]
		governs := b.Item == st.item && i != g.lead && i > st.start && b.Kind == skill.Paragraph &&
			(strings.HasSuffix(strings.TrimRight(b.Content, "*"), ":") || strings.HasPrefix(b.Content, "**"))
		// After a list of cases, a command is likely to serve one of them.
		isCase := b.Item != nil && b.Item != st.item && !b.Item.Ordered && (strings.HasPrefix(b.Content, "**") || said.verb() == "if")
		if isCase && b.Item.Parent == d.blocks[at].Item && !said.asserts("|stop|abort|") {
			return false
		}
		if governs && said.withoutQuestions().has(conditionCues+repeatCues) && !said.asserts("|stop|abort|") || said.asserts("|skip|only if|only when|optional|this step|for each|") {
			return false
		}
	}
	return true
}

// withoutQuestions drops the "if" of "check if", which is no condition.
func (p phrase) withoutQuestions() phrase {
	for _, verb := range []string{"check", "see", "determine", "verify", "detect", "test"} {
		p = phrase(strings.ReplaceAll(string(p), " "+verb+" if ", " "+verb+" whether "))
	}
	return phrase(strings.ReplaceAll(strings.ReplaceAll(string(p), " read only ", " "), " so you can ", " to "))
}

// leadOrders reports whether the words that introduce a command are a plain order, and notes them in the gate.
func (d *deriver) leadOrders(g *gate) bool {
	if g.lead < 0 {
		g.order = d.prose[g.step.start]
		verb := g.order.verb()
		return verb == "" || isOrder(verb) || g.command.Block == g.step.start+1 && d.isProbe(g.command)
	}
	sentences := d.prose[g.lead].withoutQuestions().sentences()
	if text := d.blocks[g.lead].Content; len(sentences) == 0 || namesCase().MatchString(text) && !g.command.Inline || strings.Contains(text, "~~") || strings.Contains(text, "<!--") {
		return false
	}
	// An order may be followed by what to do about its result, or by an account of what the command does.
	if n := slices.IndexFunc(sentences, phrase.stopsOnResult); n > 0 && !g.command.Inline && sentences[n-1].orders() > 0 &&
		!slices.ContainsFunc(sentences[n:], func(s phrase) bool {
			return !s.stopsOnResult() && !s.has("|do not|don't|never|") || s.has("|`|run|instead|")
		}) {
		sentences = sentences[:n]
	}
	for len(sentences) > 1 && !g.command.Inline && cues("|it|this|the|these|").hold(sentences[len(sentences)-1].verb()) && !sentences[len(sentences)-1].has("|if|only|optional|example|") {
		sentences = sentences[:len(sentences)-1]
	}
	lead, last := joined(sentences), sentences[len(sentences)-1]
	if g.command.Inline {
		n := slices.IndexFunc(sentences, func(s phrase) bool { return s.has("|run `|execute `|with `|using `|via `|, `|") })
		if n < 0 || len(d.blocks[g.lead].Spans) != 1 {
			return false
		}
		lead, last = joined(sentences[:n+1]), sentences[n]
		if last.has("|or|") || last.orders() > 1 && !last.has("|run `|") {
			return false
		}
	}
	if g.order = last; lead.has(conditionCues+exampleCues+repeatCues+handOverCues) || last.has(negationCues+"replace|replacing|substitute|adjust|") || last.verb() == "for" ||
		last.has("|add|create|write|save|put|") && last.has("|`|file|script|hook|") && !last.has("|run|") && !g.command.Inline {
		return false
	}
	if last.verb() == "to" {
		// "To do X:" is an order only if X is what the step is for.
		return g.lead == g.step.start+1 && strings.Contains(string(d.prose[g.step.start]), " "+phrase(strings.TrimPrefix(string(last), " to")).verb()+" ")
	}
	return last.orders() > 0 || g.lead == g.step.start && lead.orders() > 0
}

// stopsOnResult reports whether a sentence ends the procedure on a condition, as
// "If it fails, stop." does. One that skips or chooses a command is not such.
func (p phrase) stopsOnResult() bool {
	return cues("|if|stop|abort|").hold(p.verb()) && p.has("|if|") && p.asserts("|stop|abort|halt|")
}

func joined(sentences []phrase) phrase {
	var all strings.Builder
	for _, s := range sentences {
		all.WriteString(string(s) + ".")
	}
	return phrase(all.String() + " ")
}

func (d *deriver) isProbe(c *skill.Command) bool {
	s := d.readScript(c.Script, true)
	return s != nil && isHarmless(s)
}

// amended reports whether the text after a command offers another in its place, or tells how to alter it.
func (d *deriver) amended(g *gate) bool {
	next := g.command.Block + 1
	if next >= g.step.end {
		return false
	}
	if d.blocks[next].Kind == skill.Fence && len(d.commands[next]) > 0 {
		return true
	}
	for i := next; i < min(g.step.end, next+maxRuns); i++ {
		offersAnother := i+1 < g.step.end && d.blocks[i+1].Kind == skill.Fence && len(d.commands[i+1]) > 0
		for _, sentence := range d.prose[i].sentences() {
			switch verb := sentence.verb(); {
			case i == next && amendCues.hold(verb) && verb != "otherwise" && (verb != "replace" || !placeholder().MatchString(g.command.Script)):
				return true
			case offersAnother && (verb == "for" || verb == "or" || sentence.has("|instead|alternatively|")), sentence.has("|skip this|only needed|only required|only run|"):
				return true
			}
		}
	}
	return false
}
