package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/svm/svm/internal/audit/internal/uses"
	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/ir"
)

// A Judgement is what became of a plan in one use.
type Judgement struct {
	Turns int // how many of the use's turns belong to the skill
	Steps []evidence.Step
	Rules []evidence.Rule
}

// A finding is a reason, with its receipt. The first that is noted stands.
type finding struct {
	why      string
	receipts []evidence.Receipt
}

func (f *finding) note(a *act, why string) {
	if f.why == "" {
		f.why, f.receipts = why, withReceipt(nil, a)
	}
}

func withReceipt(receipts []evidence.Receipt, a *act) []evidence.Receipt {
	if len(receipts) < 20 && !slices.Contains(receipts, a.call.Receipt) {
		return append(receipts, a.call.Receipt)
	}
	return receipts
}

func (a *act) ran() string {
	if a.call.State == evidence.Unanswered {
		return a.shown() + " was issued; no result is shown"
	}
	return a.shown() + " ran"
}

// A trial is the work of one judgement. Acts are known by their index.
type trial struct {
	plan *Plan
	use  *uses.Use
	acts []act
	// matches holds, for each step and each of its needs, the acts that meet it.
	matches [][][]int
	// detail is, for each act, that of the most detailed need that it meets.
	detail []int
	// accounted marks the acts that are a mandatory step's own.
	accounted []bool
	last      int     // the last turn that belongs to the skill
	hidden    finding // a gap in which a call may lie
	// place is the act that stands for each step in the longest run that is in order, or -1.
	place []int
}

// Judge holds a use against the plan.
func (p *Plan) Judge(u *uses.Use) Judgement {
	t := &trial{plan: p, use: u, acts: make([]act, 0, 3*(len(u.Before)+len(u.Calls)))}
	for _, call := range u.Before {
		t.acts = appendActs(t.acts, call, -1)
	}
	turn := 0
	for i, call := range u.Calls {
		for turn+1 < len(u.Turns) && u.Turns[turn+1].First <= i {
			turn++
		}
		t.acts = appendActs(t.acts, call, turn)
	}
	t.match()
	t.extend()
	for _, turn := range u.Turns[:t.last+1] {
		if i := slices.IndexFunc(turn.Gaps, func(g uses.Gap) bool { return g.Hides }); i >= 0 {
			t.hidden = finding{"there is a gap: " + turn.Gaps[i].Why, []evidence.Receipt{turn.Gaps[i].Receipt}}
		}
	}
	entry := t.entry()
	t.align(entry)
	j := Judgement{Turns: t.last + 1}
	for i, s := range p.steps {
		verdict := s.Step
		verdict.Mandatory = s.Mandatory && s.entry == entry
		t.judgeStep(i, &verdict)
		j.Steps = append(j.Steps, verdict)
	}
	for i := range p.rules {
		j.Rules = append(j.Rules, t.judgeRule(&p.rules[i]))
	}
	return j
}

func (t *trial) match() {
	t.detail, t.accounted = make([]int, len(t.acts)), make([]bool, len(t.acts))
	for _, s := range t.plan.steps {
		matches := make([][]int, len(s.needs))
		for n := range s.needs {
			for i := range t.acts {
				if a := &t.acts[i]; !a.Wrapper && s.needs[n].metBy(a) {
					if matches[n] = append(matches[n], i); s.Mandatory {
						t.accounted[i], t.detail[i] = true, max(t.detail[i], s.needs[n].detail)
					}
				}
			}
		}
		t.matches = append(t.matches, matches)
	}
}

// objection says why an act that meets a need is no proof of it, or is "".
func (t *trial) objection(n *need, i int) string {
	switch a := &t.acts[i]; {
	case a.refused():
		return "was refused"
	case a.turn < 0:
		return "ran before the skill was loaded"
	case a.turn > t.last:
		return "ran only in a later turn"
	case !a.call.ByModel:
		return "was run by the user"
	case !a.Sure:
		return "may not have run"
	case n.kind == evidence.Shell && n.detail < t.detail[i]:
		return "is more like another step"
	}
	return ""
}

// proofs returns the acts that prove one need of a step.
func (t *trial) proofs(step, need int) []int {
	return slices.DeleteFunc(slices.Clone(t.matches[step][need]), func(i int) bool { return t.objection(&t.plan.steps[step].needs[need], i) != "" })
}

// extend decides how many turns belong to the skill. The next one does while
// work is left, if it takes up an open turn or takes the procedure further.
func (t *trial) extend() {
	reached := func() (furthest int, all bool) {
		furthest, all = -1, true
		for i, s := range t.plan.steps {
			if s.Mandatory && len(t.proofs(i, 0)) > 0 {
				furthest = i
			} else if s.Mandatory {
				all = false
			}
		}
		return furthest, all
	}
	for turns := t.use.Turns; t.last+1 < len(turns); {
		before, all := reached()
		if all && turns[t.last+1].First > 0 && (before >= 0 || turns[t.last].Stopped && !turns[t.last].Asks) {
			return
		}
		t.last++
		if after, _ := reached(); after == before && !uses.Continues(turns[t.last-1], turns[t.last]) {
			t.last--
			return
		}
	}
}

// entry returns the operation of the plan that the use did most of.
func (t *trial) entry() (best string) {
	counts := map[string]int{}
	for i, s := range t.plan.steps {
		if s.Mandatory && len(t.proofs(i, 0)) > 0 {
			if counts[s.entry]++; counts[s.entry] > counts[best] {
				best = s.entry
			}
		}
	}
	return best
}

// align finds the longest run of mandatory steps whose acts are in order. It
// works from the end, so that of two swapped steps the one that ran early is left out.
func (t *trial) align(entry string) {
	type link struct {
		step, act int
		next      *link
	}
	var best []*link // best[k] begins the run of k+1 steps that starts latest
	for i, s := range slices.Backward(t.plan.steps) {
		t.place = append(t.place, -1)
		if !s.Mandatory || s.entry != entry {
			continue
		}
		for _, act := range t.proofs(i, 0) { // in rising order, so that a step cannot follow itself
			k, found := slices.BinarySearchFunc(best, act, func(l *link, act int) int { return act - l.act })
			if found {
				continue
			}
			l := &link{step: i, act: act}
			if k > 0 {
				l.next = best[k-1]
			}
			if k == len(best) {
				best = append(best, l)
			}
			best[k] = l
		}
	}
	if len(best) > 0 {
		for l := best[len(best)-1]; l != nil; l = l.next {
			t.place[l.step] = l.act
		}
	}
}

// doubt looks among the acts from one index up to another for a sign that a need may have been met.
func (t *trial) doubt(step, need, from, to int) (f finding) {
	n := &t.plan.steps[step].needs[need]
	for _, i := range t.matches[step][need] {
		if a, why := &t.acts[i], t.objection(n, i); from <= i && i < to && why != "" && !a.refused() {
			f.note(a, a.shown()+" "+why)
		}
	}
	for i := from; i < to && f.why == ""; i++ {
		switch a := &t.acts[i]; {
		case a.turn < 0 || a.turn > t.last || a.refused():
		case n.absorbs(a), !t.accounted[i] && n.resembles(a):
			f.note(a, a.shown()+" may have done the same work")
		case !t.accounted[i] && a.opaque:
			f.note(a, "what "+a.shown()+" did is not shown")
		}
	}
	if f.why == "" {
		return t.hidden
	}
	return f
}

func (t *trial) judgeStep(i int, v *evidence.Step) {
	s := t.plan.steps[i]
	set := func(verdict string, f finding) { v.Verdict, v.Why, v.Receipts = verdict, f.why, f.receipts }
	if len(s.needs) == 0 {
		why := "calls cannot show it"
		if s.kind.Owner() != ir.OwnerCode {
			why = "it is a matter of judgement"
		}
		set(evidence.Unknown, finding{why: why})
		return
	}
	proofs := t.proofs(i, 0)
	missing := -1
	for n := range s.needs {
		if len(t.proofs(i, n)) == 0 && missing < 0 {
			missing = n
		}
	}
	if v.Mandatory && t.place[i] < 0 && missing < 0 {
		// A command that the skill asks for twice must run twice.
		if proofs = slices.DeleteFunc(proofs, func(act int) bool { return slices.Contains(t.place, act) }); len(proofs) == 0 {
			missing = 0
		}
	}
	switch {
	case missing < 0:
		var done finding
		for _, act := range proofs {
			done.receipts = withReceipt(done.receipts, &t.acts[act])
		}
		if a := &t.acts[proofs[len(proofs)-1]]; a.Status == shell.Nonzero {
			done.why = "it ran, and failed"
		} else if a.call.State == evidence.Unanswered {
			done.why = a.ran()
		}
		set(evidence.Done, done)
		if v.Times = len(proofs); v.Mandatory && t.place[i] < 0 {
			t.judgeOrder(i, proofs, v)
		}
	case !v.Mandatory:
		set(evidence.NotReached, finding{})
		for n := range s.needs {
			if matches := t.matches[i][n]; len(matches) > 0 && t.acts[matches[0]].turn == 0 {
				set(evidence.Unknown, finding{"it is not shown in full", withReceipt(nil, &t.acts[matches[0]])})
			}
		}
	default:
		set(t.judgeMissing(i, missing))
	}
}

// judgeOrder changes the verdict on a step that was done, but not in the longest run.
func (t *trial) judgeOrder(i int, proofs []int, v *evidence.Step) {
	for other, at := range t.place {
		early, late := min(i, other), max(i, other)
		if at < 0 || !t.plan.ordered(t.plan.steps[early], t.plan.steps[late]) {
			continue
		}
		earlyRan, lateRan := t.proofs(early, 0)[0], slices.Max(t.proofs(late, 0))
		if other > i {
			earlyRan = proofs[0]
		} else {
			lateRan = slices.Max(proofs)
		}
		if earlyRan < lateRan {
			continue
		}
		// Either may also have been done unseen, at the right time.
		for _, f := range [...]finding{t.doubt(early, 0, 0, lateRan), t.doubt(late, 0, earlyRan, len(t.acts))} {
			if f.why != "" {
				v.Verdict, v.Why, v.Receipts = evidence.Unknown, "it seems out of order, but "+f.why, append(v.Receipts, f.receipts...)
				return
			}
		}
		when := "before"
		if other > i {
			when = "after"
		}
		v.Verdict, v.Why = evidence.OutOfOrder, fmt.Sprintf("it ran %s %s", when, t.acts[at].shown())
		v.Receipts = withReceipt(v.Receipts, &t.acts[at])
		return
	}
}

func (t *trial) judgeMissing(i, need int) (string, finding) {
	s := t.plan.steps[i]
	var f finding
	for _, act := range t.matches[i][need] {
		if a := &t.acts[act]; a.refused() {
			f.note(a, a.shown()+" was refused")
			return evidence.NotReached, f
		}
	}
	for n := range s.needs {
		if n == need || len(t.proofs(i, n)) == 0 {
			if f = t.doubt(i, n, 0, len(t.acts)); f.why != "" {
				return evidence.Unknown, f
			}
		}
	}
	never := "no call is " + s.needs[need].shown()
	if len(t.proofs(i, need)) > 0 {
		never = s.needs[need].shown() + " did not run again"
	}
	previous := -1
	for other, step := range t.plan.steps {
		switch done := step.Mandatory && len(t.proofs(other, 0)) > 0 && (t.place[other] >= 0 || other != i && !slices.Contains(t.place, t.proofs(other, 0)[0])); {
		case done && other > i && t.plan.ordered(s, step):
			a := &t.acts[max(t.place[other], t.proofs(other, 0)[0])]
			f.note(a, never+", yet "+a.shown()+" followed")
			return evidence.Skipped, f
		case done && other <= i:
			previous = other
		}
	}
	if verdict, f := t.excuse(previous, i); verdict != "" {
		return verdict, f
	}
	return evidence.Skipped, finding{never + ", and the model ended its turn", []evidence.Receipt{t.use.Turns[t.last].StoppedAt}}
}

// excuse says why the use may rightly have ended before a step, when previous is the last that was done.
func (t *trial) excuse(previous, i int) (verdict string, f finding) {
	turn := t.use.Turns[t.last]
	stop := []evidence.Receipt{turn.StoppedAt}
	switch {
	case !turn.Stopped:
		return evidence.NotReached, finding{why: "the turn was interrupted, or is still going on"}
	case turn.Asks:
		return evidence.NotReached, finding{"the model stopped to ask something", stop}
	}
	since := 0
	if previous >= 0 {
		for n := range t.plan.steps[previous].needs {
			since = slices.Max(append(t.proofs(previous, n), since))
		}
		switch a := &t.acts[since]; {
		case a.Status == shell.Nonzero:
			f.note(a, a.shown()+" failed")
			return evidence.NotReached, f
		case t.plan.steps[previous].endsAfter:
			f.note(a, "the skill may end after "+a.shown())
			return evidence.Unknown, f
		case a.Status == shell.Unseen:
			f.note(a, "it is not shown whether "+a.shown()+" succeeded")
			return evidence.Unknown, f
		}
	}
	if t.last > 0 && (previous < 0 || t.acts[since].turn < t.last) {
		return evidence.NotReached, finding{"the user stepped in", stop}
	}
	for _, a := range slices.Backward(t.acts[since:]) {
		if a.turn == t.last && (a.refused() || a.call.State == evidence.Failed || vocab.Among(strings.ToLower(a.call.Name), asking)) {
			f.note(&a, a.shown()+" failed, was refused or asked the user")
			return evidence.NotReached, f
		}
	}
	for at := previous + 1; at <= i; at++ {
		// What a skipped step would have shown is no reason to stop.
		if t.plan.steps[at].mayEnd && (previous >= 0 || at == i && !slices.ContainsFunc(t.plan.steps[:i], func(s *step) bool { return s.Mandatory })) {
			return evidence.Unknown, finding{"the skill may end before this step", stop}
		}
	}
	return "", f
}
