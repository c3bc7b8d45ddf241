package optimize

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/plainjson"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// What counts as evidence, and how far a change goes. docs/optimize.md states them.
const (
	runsAlike   = 5
	runsMisfit  = 3
	moreRetries = 3
	maxRetries  = 9
	usualTurns  = 40
)

// Tune makes the changes that need no model.
func (s *Study) Tune() {
	lengthened := map[*plantree.Step]bool{}
	for _, t := range s.subjects() {
		s.retry(t)
		s.needs(t)
		s.timeout(t, lengthened)
		s.turns(t)
		s.constant(t)
		s.misfits(t)
	}
}

// script returns what is known of a run step's script, or nil.
func script(step *plantree.Step) *shell.Info {
	text, _, err := shell.BindText(step.Main)
	if err != nil || step.Kind != ir.Run {
		return nil
	}
	info, _ := shell.Analyse(text)
	return info
}

func isGet(step *plantree.Step) bool {
	return step.Kind == ir.Fetch && step.Body.Src == "" && slices.Contains([]string{"", "GET", "HEAD"}, strings.ToUpper(step.Method))
}

// repeatable reports whether a step that failed part-way can be started again.
func repeatable(step *plantree.Step) bool {
	info := script(step)
	// Of a longer script, the part before the failure would happen twice.
	downloads := info != nil && info.Network && !info.SendsData && !info.Destructive && !info.Dynamic && len(info.Commands) == 1 && !strings.Contains(step.Main.Src, ">>")
	return step.Idempotent || step.Pure || isGet(step) || info != nil && info.ReadOnly || downloads
}

func (s *Study) retry(t subject) {
	failed := t.failures(fault(ir.FaultNetwork, ir.FaultRateLimit))
	if len(failed) == 0 || len(t.passed) == 0 || t.Kind.Owner() != ir.OwnerCode {
		return
	}
	evidence := append(failed, t.passed[0])
	retry := plantree.Retry{Max: moreRetries, Delay: 2 * time.Second, On: []string{ir.FaultNetwork, ir.FaultRateLimit}}
	if old := t.Retry; old != nil {
		retry.Max, retry.Delay = old.Max+moreRetries, max(old.Delay, retry.Delay)
		if retry.On = slices.Compact(slices.Sorted(slices.Values(append(retry.On, old.On...)))); old.On == nil {
			retry.On = nil
		}
	}
	if !repeatable(t.Step) || retry.Max > maxRetries || t.Retry != nil && t.Retry.Max == 0 {
		s.Notes = append(s.Notes, t.change(Retry, evidence, "it fails on a passing fault, but more tries may not be safe or wanted; if they are, give it a retry"))
		return
	}
	t.Retry = &retry
	s.Changes = append(s.Changes, t.change(Retry, evidence, "a passing fault (%s) ended %d of its runs, and it worked in others; it is now tried again", failed[0].Error.Fault, len(failed)))
}

func (s *Study) needs(t subject) {
	info := script(t.Step)
	if info == nil {
		return
	}
	for _, program := range info.Programs {
		word := regexp.MustCompile(`(^|[\s"'])` + regexp.QuoteMeta(program) + `($|[\s"':,<>=])`)
		failed := t.failures(func(e *ir.Error) bool { return e.Code == ir.EEnvDepMissing && word.MatchString(e.Message) })
		if len(failed) > 0 && !slices.ContainsFunc(slices.Concat(s.Needs.Commands, t.Needs.Commands), word.MatchString) {
			t.Needs.Commands = append(t.Needs.Commands, program)
			s.Changes = append(s.Changes, t.change(Needs, failed, "%s was missing; it is now a stated need, which svm doctor checks before any run", program))
		}
	}
}

func (s *Study) timeout(t subject, lengthened map[*plantree.Step]bool) {
	failed := t.failures(func(e *ir.Error) bool { return e.Fault == ir.FaultTimeout && e.Code == ir.ELimit })
	if len(failed) == 0 {
		return
	}
	var tightest *plantree.Step
	for _, step := range append(s.Place(t.Step).Parents, t.Step) {
		if step.Timeout > 0 && (tightest == nil || step.Timeout <= tightest.Timeout) {
			tightest = step
		}
	}
	switch {
	case tightest == nil || lengthened[tightest]:
	case len(t.passed) == 0:
		s.Notes = append(s.Notes, t.change(Timeout, failed, "it has never finished within %s, so it may hang", tightest.Timeout))
	default:
		tightest.Timeout, lengthened[tightest] = 2*tightest.Timeout, true
		s.Changes = append(s.Changes, t.change(Timeout, append(failed, t.passed[0]), "it ran out of time in %d of its runs, and finished in others; the timeout is now %s", len(failed), tightest.Timeout))
	}
}

func (s *Study) turns(t subject) {
	failed := t.failures(func(e *ir.Error) bool { return e.Code == ir.ELimit && strings.Contains(e.Message, "no result in") })
	if len(failed) > 0 && len(t.passed) > 0 && t.Max > 0 && t.Max < usualTurns {
		t.Max = min(2*t.Max, usualTurns)
		s.Changes = append(s.Changes, t.change(Turns, append(failed, t.passed[0]), "the model ran out of turns in %d of its runs; it now has %d", len(failed), t.Max))
	}
}

// traces returns the times that a model filled a slot in a run.
func (t subject) traces(run *Run) []*block.Trace {
	return slices.DeleteFunc(slices.Clone(run.traces), func(trace *block.Trace) bool {
		by := trace.Turns[len(trace.Turns)-1].By
		return trace.Step != t.id || by == vm.ByCache || strings.HasPrefix(by, vm.ByBlock)
	})
}

func (s *Study) constant(t subject) {
	if t.Kind != ir.Ask || t.Pure {
		return
	}
	var runs []*Run
	var answer json.RawMessage
	questions := map[string]bool{}
	for _, run := range t.passed {
		traces := t.traces(run)
		for _, trace := range traces {
			if answer != nil && !plainjson.Equal(answer, trace.Result) {
				return
			}
			answer, questions[trace.Text] = trace.Result, true
		}
		if len(traces) > 0 {
			runs = append(runs, run)
		}
	}
	switch {
	case len(runs) < runsAlike:
	case len(questions) < len(runs):
		t.Pure = true
		s.Changes = append(s.Changes, t.change(Constant, runs, "it always got the answer %.60s; it is now pure, so the same question is asked only once", answer))
	default:
		s.Notes = append(s.Notes, t.change(Constant, runs, "it got the answer %.60s to %d different questions; if no other is possible, make it a set step", answer, len(questions)))
	}
}

func (s *Study) misfits(t subject) {
	if t.Returns == nil || t.Kind.Owner() != ir.OwnerModel {
		return
	}
	var runs []*Run
	reasons := map[string]int{}
	for _, run := range slices.Concat(t.failed, t.passed) {
		misfit := false
		for _, trace := range t.traces(run) {
			for _, turn := range trace.Turns {
				// The runtime names the part of an answer that does not fit, before what it held.
				if reason, _, _ := strings.Cut(turn.Rejected, ", not "); strings.HasPrefix(reason, "the answer") || strings.HasPrefix(reason, "result") {
					reasons[reason]++
					misfit = true
				}
			}
		}
		if misfit {
			runs = append(runs, run)
		}
	}
	if len(runs) < runsMisfit {
		return
	}
	commonest := slices.MaxFunc(slices.Sorted(maps.Keys(reasons)), func(a, b string) int { return cmp.Compare(reasons[a], reasons[b]) })
	// The type is the plan's own, where the reason could hold a model's words.
	schema, _ := json.Marshal(t.Returns) // it was read from a plan
	reminder := plantree.Escape("The answer must fit this JSON Schema exactly: " + string(schema))
	if strings.Contains(t.Main.Src, reminder) {
		s.Notes = append(s.Notes, t.change(Type, runs, "answers still fail its type (%.120s); loosen it, or use a stronger model", commonest))
		return
	}
	t.Main.Src = strings.TrimRight(t.Main.Src, "\n") + "\n\n" + reminder + "\n"
	s.Changes = append(s.Changes, t.change(Type, runs, "answers failed its type in %d runs (%.120s); the prompt now spells the type out", len(runs), commonest))
}
