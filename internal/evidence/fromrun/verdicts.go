package fromrun

import (
	"cmp"
	"slices"
	"strings"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// maxReceipts bounds those of one step, which a loop may enter very often.
const maxReceipts = 20

// stepNotes is what a journal says of one step.
type stepNotes struct {
	entered, passed int
	receipts        []evidence.Receipt
	verdict, why    string // set if entering the step does not show that it was done
}

func (s *stepNotes) visit(v vm.Visit, where evidence.Receipt) {
	s.entered, s.passed = s.entered+v.Entered, s.passed+v.Skipped
	if len(s.receipts) < maxReceipts {
		s.receipts = append(s.receipts, where)
	}
}

// doubt says why a step that was entered is not done.
func (r *reader) doubt(step int, verdict, why string) {
	if step >= 0 && r.steps[step].verdict != evidence.Unknown {
		r.steps[step].verdict, r.steps[step].why = verdict, why
	}
}

// stepVerdicts never says skipped or out of order, since a program can be neither.
func (r *reader) stepVerdicts() []evidence.Step {
	infos := r.program.Manifest.Steps
	steps := make([]evidence.Step, len(infos))
	for i, info := range infos {
		notes, where := r.steps[i], info.Where()
		s := evidence.Step{
			ID: info.ID, Index: i, Summary: info.Summary, File: where.File, Line: where.Line,
			Mandatory: !info.Conditional && info.Kind != ir.OperatorKind && info.Entry == r.entry,
			Verdict:   evidence.NotReached, Times: notes.entered, Receipts: notes.receipts,
		}
		if info.Parent >= 0 && info.Parent < i {
			s.Mandatory = steps[info.Parent].Mandatory && !info.Conditional
		}
		switch {
		case notes.verdict == evidence.NotReached && notes.entered > 1:
			s.Verdict, s.Why = evidence.Done, "the last time, "+notes.why
		case notes.verdict != "":
			s.Verdict, s.Why = notes.verdict, notes.why
		case notes.entered > 0 && info.ID == r.failedAt:
			s.Verdict, s.Why = evidence.Done, "the run failed here"
		case notes.entered > 0:
			s.Verdict = evidence.Done
		case notes.passed > 0:
			s.Why = "its condition was false"
		case len(r.unseen) > 0 && (info.Kind == ir.OperatorKind || r.attempt.Outcome == vm.Guidance && s.Mandatory):
			s.Verdict, s.Why, s.Receipts = evidence.Unknown, "the caller may have done it with its own tools", r.unseen[:1]
		}
		steps[i] = s
	}
	return steps
}

// ruleVerdicts holds the calls against the never rules. A host refuses what
// breaks one, so a rule is broken only in the journal of a host that did not.
func (r *reader) ruleVerdicts() []evidence.Rule {
	var rules []evidence.Rule
	for _, never := range r.program.Manifest.Never {
		subject := cmp.Or(never.Run, never.Path, never.Write)
		rule := evidence.Rule{Text: cmp.Or(never.From, "never "+subject), File: never.Source.File, Line: never.Source.Line, Verdict: evidence.Kept}
		guard := shell.NewGuard([]ir.Never{never}, nil, true)
		var broken []evidence.Receipt
		for i, c := range r.attempt.Calls {
			if strings.Contains(r.refusals[i], subject) {
				rule.Why, rule.Receipts = "a call that would have broken it was refused", append(rule.Receipts, c.Answer)
			} else if c.Kind == evidence.Shell && c.Code != nil && guard.Check(r.scripts[i], nil) != nil {
				broken = append(broken, c.Receipt)
			}
		}
		switch {
		case broken != nil:
			rule.Verdict, rule.Why, rule.Receipts = evidence.Broken, "the host ran a script that holds the command", broken
		case r.unseen != nil:
			rule.Verdict, rule.Why = evidence.Unknown, "the caller worked with its own tools"
			rule.Receipts = slices.Concat(rule.Receipts, r.unseen)
		}
		rules = append(rules, rule)
	}
	return rules
}
