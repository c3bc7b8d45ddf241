package judge

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/mandate"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/ir"
)

var (
	// order matches the words of a sentence up to a command that it tells its reader to run.
	order = vocab.Pattern(`(?i)(^[\W\d]*|\b(run|execute|call|invoke|with|using|via|by running)\W*|\b(run|execute) [\w -]{1,40}[:(]\W*|^[\W\d]*[\w ,-]{1,60}\W*:\W*)$`)
	// latitude matches text that leaves a command to the reader's choice, or to someone else.
	latitude = vocab.Pattern(`(?i)\b(e\.g|i\.e|examples?|such as|like|can|could|may|might|consider|prefer|recommend\w*|suggest\w*|offer|try|tell|remind|instruct|user (should|to|runs?)|` +
		`similar|equivalent|appropriate|relevant|needed|necessary|applicable|typical\w*|usually|templates?|later|already|once|not|etc|install\w*|set ?up|troubleshoot\w*|prerequisites?|per)\b|§\W*or\b|\bor\W*(\w+ )?§|(?m:^\W*or\b)`)
	// insistence is a prohibition that leaves no latitude at all.
	insistence = vocab.Pattern(`(?i)\b(do not|don.t|never|must not) (skip|omit|forget)\b|\bnot optional\b`)
	// runnable matches inline code that is a command only because the text says to run it.
	runnable = vocab.Pattern("(?i)\\b(run|execute)\\b[^`.]{0,40}`(\\S*/)?[\\w.-]+\\.(sh|py|m?js|ts|rb)( [^`]*)?`$")
	otherWay = vocab.Pattern(`(?i)^\W*or\b|\b(instead|alternativ\w*|optional\w*|unavailable|not (available|installed)|fall ?back)\b`)
	jump     = vocab.Pattern(`(?i)\b(skip|jump|go (straight |directly |on )?to|proceed (directly )?to)\b`)
	stopping = vocab.Pattern(`(?i)\b(stop|abort|exit|halt|bail|end here|you are done|you're done|nothing to|(not|n't|never) (proceed|continue)|only (proceed|continue)|wait for)\b`)
	failing  = vocab.Pattern(`(?i)\b(fail\w*|errors?|non-?zero|pass(es)?|succeeds?|green|red)\b`)
	heading  = vocab.Pattern(`(?i)^\W*((step|phase|stage)\s*\d|\d+[.):])`)
)

// addProse adds the commands that a derived plan leaves to the model. A
// compiler must not run a command with a sample value in it, or one in the
// middle of a sentence, but an agent that is plainly told to must.
func (p *Plan) addProse(m *ir.Manifest) {
	text := p.text
	p.jump = firstJump(text)
	for _, c := range p.commands() {
		block := &text.Skill.Blocks[c.Block]
		if c.Pos.File != skill.MainFile || c.Context || len(p.steps) > maxSteps {
			continue
		}
		span := mandate.Span{Start: block.Start, End: block.Start + len(block.Text)}
		if c.Inline {
			span = mandate.Span{Start: block.Start + c.Span.Start, End: block.Start + c.Span.End}
		}
		first, end := text.Within(span)
		if first >= end {
			continue
		}
		unit, needs := text.Units[first], needsOf(placeholder().ReplaceAllString(c.Script, hole))
		inStep := p.stepOf(unit) >= 0
		if len(needs) == 0 || c.Inline && (!inStep || mandate.Forbids(text.Of(unit.Span))) {
			continue
		}
		mandatory := inStep && (m.Shape == ir.ShapeWorkflow || p.isOneList()) && p.plainlyOrdered(c, unit, span, needs)
		if i := slices.IndexFunc(p.steps, func(s *step) bool {
			return s.File == skill.MainFile && block.Pos.Line <= s.Line && s.Line <= block.EndLine && len(s.needs) > 0 &&
				(!c.Inline || s.needs[0].program == needs[0].program && s.needs[0].verb == needs[0].verb)
		}); i >= 0 {
			s := p.steps[i]
			s.span, s.Mandatory = span, s.Mandatory || mandatory && s.kind == ir.OperatorKind
			continue
		}
		s := &step{needs: needs, span: span, kind: ir.Run, Step: evidence.Step{
			ID: "line-" + strconv.Itoa(c.Pos.Line), Index: slotAt(m, c.Pos.Line), File: skill.MainFile, Line: c.Pos.Line, Mandatory: mandatory,
			Summary: clipped(needs[0].String(), 100),
		}}
		if slices.ContainsFunc(p.steps, func(other *step) bool { return other.ID == s.ID }) {
			s.ID += "-" + strconv.Itoa(c.Pos.Col)
		}
		p.steps = append(p.steps, s)
	}
}

// commands returns the skill's commands, and the scripts of the project that its sentences say to run.
func (p *Plan) commands() []skill.Command {
	s := p.text.Skill
	all := slices.Clone(s.Commands)
	for i, block := range s.Blocks {
		for _, span := range block.Spans {
			if block.Pos.File == skill.MainFile && runnable().MatchString(block.Text[max(0, span.Start-60):span.End]) &&
				!slices.ContainsFunc(s.Commands, func(c skill.Command) bool { return c.Block == i && c.Span == span }) {
				at := ir.Pos{File: skill.MainFile, Line: block.Pos.Line + strings.Count(block.Text[:span.Start], "\n"), Col: span.Start}
				all = append(all, skill.Command{Pos: at, Script: span.Code, Inline: true, Block: i, Span: span})
			}
		}
	}
	return all
}

// isOneList reports whether a skill is one numbered list, with at most a few other sentences.
func (p *Plan) isOneList() bool {
	others, list := 0, -1
	for _, u := range p.text.Units {
		switch item := u.Block.Item; {
		case item == nil || !item.Ordered:
			others++
		case list >= 0 && item.List != list:
			return false
		default:
			list = item.List
		}
	}
	return others <= 6
}

// slotAt returns the index of the last slot that begins at or above a line, or -1.
func slotAt(m *ir.Manifest, line int) int {
	at := -1
	for i, info := range m.Steps {
		if info.Kind == ir.Agent && info.Source.File == skill.MainFile && info.Source.Line <= line {
			at = i
		}
	}
	return at
}

// stepOf returns the offset of the numbered item or heading that holds a unit, or -1.
func (p *Plan) stepOf(u mandate.Unit) int {
	s := p.text.Skill
	for item := u.Block.Item; item != nil; item = item.Parent {
		if item.Ordered {
			return s.Blocks[item.First].Start
		}
	}
	for section := u.Block.Section; section >= 0; section = s.Parent(section) {
		if heading().MatchString(s.Sections[section].Title) {
			return s.Sections[section].Start
		}
	}
	return -1
}

func (p *Plan) plainlyOrdered(c skill.Command, u mandate.Unit, span mandate.Span, needs []need) bool {
	text, start := p.text, p.stepOf(u)
	if u.Block.Quoted || u.Block.Item != nil && (!u.Block.Item.Ordered || u.Block.Item.Parent != nil) || text.InBranch(span) || text.Injected(u) || !p.inMainProcedure(u) {
		return false
	}
	if u.Block.Item == nil && !heading().MatchString(text.Skill.Sections[u.Block.Section].Title) {
		return false // under a subheading, it may be one of several ways
	}
	if slices.ContainsFunc(needs, need.isChore) || strings.Contains(c.Script, "<<") {
		return false
	}
	if c.Inline {
		if u.Block.Kind != skill.Paragraph || !order().MatchString(text.Source[u.Start:max(u.Start, span.Start)]) && !p.followsCommand(u, span) {
			return false
		}
	} else if strings.Contains(c.Script, "#") || len(needs) > 3 || slices.ContainsFunc(needs[1:], func(n need) bool { return n.program != "git" || n.verb == needs[0].verb }) {
		return false
	}
	// All of the step up to the command governs it, and so does a choice that is offered just after.
	setting := text.Source[start:max(start, u.Start)] + "\n" + text.Setting(span)
	if _, next := text.Within(span); next < len(text.Units) && p.stepOf(text.Units[next]) == start {
		after := text.Of(text.Units[next].Span)
		if text.Units[next].Command || otherWay().MatchString(after) || jump().MatchString(after) && !mandate.Forbids(after) {
			return false
		}
	}
	if strings.Contains(text.Source[start:max(start, u.Block.Start)], "```") {
		return false
	}
	prose := insistence().ReplaceAllString(withoutCode().ReplaceAllString(setting, "§"), "")
	return !mandate.Conditional(prose) && !mandate.Forbids(prose) && !mandate.Warns(prose) && !mandate.AsksUser(prose) && !latitude().MatchString(prose) && start < p.jump
}

var (
	withoutCode = vocab.Pattern("(?s)```.*?```|`[^`]*`")
	sequel      = vocab.Pattern("(?i)\\brun\\b[^`]*(`[^`]+`(,|,? and|,? (and )?then) +)+$")
)

// isChore reports whether a command may be needless by now, or is for a person at the screen.
func (n need) isChore() bool {
	return vocab.Among(n.program, "open xdg-open code cd") || n.program != "git" && n.verb != "" && vocab.Among(n.verb[strings.LastIndexByte(n.verb, ' ')+1:], "install i ci add login dev start serve")
}

// followsCommand matches the second command in "run `a`, then `b`".
func (p *Plan) followsCommand(u mandate.Unit, span mandate.Span) bool {
	return sequel().MatchString(p.text.Source[u.Start:max(u.Start, span.Start)])
}

// inMainProcedure reports whether a unit is in the longest run of numbered
// steps. Shorter ones are checklists, examples and remedies.
func (p *Plan) inMainProcedure(u mandate.Unit) bool {
	s := p.text.Skill
	headings, lengths := 0, map[int]int{}
	for _, section := range s.Sections {
		if section.File == skill.MainFile && heading().MatchString(section.Title) {
			headings++
		}
	}
	if heading().MatchString(s.Sections[u.Block.Section].Title) {
		return true
	}
	longest := headings
	for _, each := range p.text.Units {
		if item := each.Block.Item; p.text.Numbered(each) && item.Parent == nil {
			lengths[item.List]++
			longest = max(longest, lengths[item.List])
		}
	}
	return u.Block.Item != nil && lengths[u.Block.Item.List] == longest
}

// firstJump returns the end of the first sentence that says to leave later steps out, or a place past the text.
func firstJump(text *mandate.Text) int {
	for _, u := range text.Units {
		if sentence := text.Of(u.Span); !u.Command && jump().MatchString(sentence) && !mandate.Forbids(sentence) {
			return u.End
		}
	}
	return math.MaxInt
}

// findEndings marks where the text lets the procedure end although nothing failed.
func (p *Plan) findEndings() {
	steps := slices.DeleteFunc(slices.Clone(p.steps), func(s *step) bool { return !s.Mandatory || s.span.End == 0 })
	for _, u := range p.text.Units {
		sentence := withoutCode().ReplaceAllString(p.text.Of(u.Span), " ")
		own := p.stepOf(u)
		if u.Block.Kind == skill.Fence || !stopping().MatchString(sentence) || failing().MatchString(sentence) || own < 0 && !mandate.Conditional(sentence) {
			continue
		}
		holder := slices.IndexFunc(steps, func(s *step) bool {
			first, _ := p.text.Within(s.span)
			return own >= 0 && p.stepOf(p.text.Units[first]) == own
		})
		if holder >= 0 {
			steps[holder].endsAfter = true
		} else if next := slices.IndexFunc(steps, func(s *step) bool { return s.span.Start >= u.End }); next >= 0 {
			steps[next].mayEnd = true
		}
	}
}
