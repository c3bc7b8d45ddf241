package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/mandate"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/ir"
)

// A rule is a prohibition. One that is only prose has no Never and no flag.
type rule struct {
	evidence.Rule
	ir.Never
	shape   shell.Shape
	command bool
	flag    string // that no command may be given
}

var bannedFlag = vocab.Pattern("(?i)^\\W*(?:never|do not|don't) (?:use|pass) (?:the )?`(--[\\w-]+)`(?: flag)?[.!*]*$")

func (p *Plan) addRules(nevers []ir.Never) {
	for _, never := range nevers[:min(len(nevers), maxSteps+1)] {
		r := rule{Never: never, Rule: evidence.Rule{File: never.Source.File, Line: never.Source.Line}}
		switch r.shape, r.command = shell.Forbidden(never); {
		case never.Run != "":
			r.Text = "never run " + never.Run
		case never.Path != "":
			r.Text = "never read or write " + never.Path
		default:
			r.Text = "never write " + never.Write
		}
		p.rules = append(p.rules, r)
	}
	for _, u := range p.text.Units {
		sentence := p.text.Of(u.Span)
		if u.Block.Kind != skill.Paragraph || len(p.rules) > maxSteps || mandate.Binding(sentence) != plantree.MustNot || slices.ContainsFunc(nevers, func(n ir.Never) bool {
			return strings.Contains(sentence, cmp.Or(n.Run, n.Path, n.Write)) || n.Source.Line == u.Line && u.First
		}) {
			continue
		}
		r := rule{Rule: evidence.Rule{Text: clipped(strings.TrimLeft(sentence, "-*> "), 160), File: skill.MainFile, Line: u.Line}}
		if banned := bannedFlag().FindStringSubmatch(strings.TrimSpace(sentence)); banned != nil && p.holdsEverywhere(u, banned[1]) {
			r.flag = banned[1]
		}
		p.rules = append(p.rules, r)
	}
}

// holdsEverywhere reports whether a ban on a flag stands outside any step or condition, and no fence uses the flag.
func (p *Plan) holdsEverywhere(u mandate.Unit, flag string) bool {
	return p.stepOf(u) < 0 && !p.text.InBranch(u.Span) && !mandate.Conditional(p.text.Setting(u.Span)) &&
		!slices.ContainsFunc(p.text.Skill.Commands, func(c skill.Command) bool { return !c.Inline && strings.Contains(c.Script, flag) })
}

// brokenBy reports whether the first of the acts is what the rule forbids.
func (r *rule) brokenBy(acts []act) bool {
	a := &acts[0]
	switch {
	case r.flag != "":
		return a.has(r.flag) && !vocab.Among(a.program, plain) && !a.has(rehearsals)
	case r.Path != "":
		return a.reads(r.Path) || a.writes(r.Path)
	case r.Write != "":
		return a.writes(r.Write)
	case !r.command || len(a.Argv) == 0 || a.has(rehearsals) && !strings.Contains(r.Run, "--dry-run"):
		return false
	}
	pipeline := [][]shell.Word{a.Argv}
	for i := 1; i < len(acts) && acts[i].call == a.call && (acts[i].Piped || !strings.Contains(r.Run, "|")) && i < 8; i++ {
		pipeline = append(pipeline, acts[i].Argv)
	}
	return r.shape.Begins(pipeline...) || a.program != a.Argv[0].Program() && r.shape.Begins(a.words)
}

// mayTouch reports whether an act could have broken the rule without showing it.
func (r *rule) mayTouch(a *act) bool {
	if r.command {
		return a.program == strings.Fields(r.Run)[0] && !a.ReadOnly() && slices.ContainsFunc(a.words, func(w shell.Word) bool {
			return strings.HasPrefix(w.Text, "${") && a.verb != "" && strings.Contains(r.Run, a.verb)
		})
	}
	return r.flag == "" && !vocab.Among(a.program, "echo printf ls test [") && (r.Path != "" || !a.onlyLooks()) && a.covers(cmp.Or(r.Path, r.Write), a.operands())
}

func (t *trial) judgeRule(r *rule) evidence.Rule {
	verdict := r.Rule
	if !r.command && r.Path+r.Write+r.flag == "" {
		verdict.Verdict, verdict.Why = evidence.Unknown, "it names no command or file, so only a reader can judge it"
		return verdict
	}
	var doubt, tried finding
	for i := range t.acts {
		a := &t.acts[i]
		if a.turn < 0 || !a.call.ByModel {
			continue
		}
		switch breaks := r.brokenBy(t.acts[i:]); {
		case breaks && a.refused():
			tried.note(a, a.shown()+" was tried, and refused")
		case breaks && a.turn > t.last:
			doubt.note(a, a.shown()+" ran in a later turn, perhaps for another task")
		case breaks && !a.Sure:
			doubt.note(a, a.shown()+" may not have run")
		case breaks:
			verdict.Verdict, verdict.Why = evidence.Broken, cmp.Or(verdict.Why, a.ran())
			verdict.Receipts = withReceipt(verdict.Receipts, a)
		case a.turn <= t.last && !a.refused() && (a.opaque && !t.accounted[i] || r.mayTouch(a)):
			doubt.note(a, "what "+a.shown()+" did is not shown")
		}
	}
	if verdict.Verdict == "" {
		if doubt.why == "" {
			doubt = t.hidden
		}
		verdict.Verdict, verdict.Why, verdict.Receipts = evidence.Unknown, doubt.why, doubt.receipts
		if doubt.why == "" {
			verdict.Verdict, verdict.Why, verdict.Receipts = evidence.Kept, tried.why, tried.receipts
		}
	}
	return verdict
}
