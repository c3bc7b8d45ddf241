package repair

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/block/cycle"
	"github.com/svm/svm/internal/block/learn"
	"github.com/svm/svm/internal/block/shelf"
	"github.com/svm/svm/internal/planedit"
	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Due returns the trigger that a version's repair would start from, or nil. A
// failed contract or a result of another shape is one. Bad format and a guard's
// refusal are only when they repeat, since one odd file is no change.
func Due(e *cycle.Entry) *shelf.Trigger {
	n := len(e.Triggers)
	if n == 0 || e.Pinned || e.State != shelf.Promoted && (e.State != shelf.Retired || !e.Good || e.ByPerson) {
		return nil
	}
	last := &e.Triggers[n-1]
	repeated := n > 1 && e.Triggers[n-2].Kind == last.Kind && e.Triggers[n-2].Step == last.Step
	switch block.Reason(last.Kind) {
	case block.Contract, block.Shape:
		return last
	case block.Format:
		if repeated {
			return last
		}
	case block.Drift:
		if repeated && strings.HasSuffix(e.Recent, "dd") {
			return last
		}
	}
	return nil
}

// Job is the repair of a block.
type Job struct {
	Blocks  *cycle.Cycle
	Version string
	Trigger shelf.Trigger
	// Traces are those of the trigger's run, where a model did the job after the block failed.
	Traces  []*block.Trace
	Skill   *ir.Program
	Options vm.Options
}

// Block has a model mend a block, and returns the new version. It must do just what
// the model did, and give the same result. Otherwise the error is a *[Refusal].
func Block(ctx context.Context, j Job, ask Asker) (*cycle.Entry, error) {
	old, _, err := j.Blocks.Show(j.Version)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(j.Traces, func(t *block.Trace) bool {
		return t.Accepted && !byBlock(t.Turns[len(t.Turns)-1]) && slices.ContainsFunc(t.Turns, func(turn block.Turn) bool { return turn.By == vm.ByBlock+old.ID })
	})
	if i < 0 {
		return nil, refuse("no model did the job in run %s, so there is nothing to test a repair against", j.Trigger.Run)
	}
	m := mender{Job: j, old: old, trace: *j.Traces[i]}
	m.trace.Calls = slices.DeleteFunc(slices.Clone(m.trace.Calls), func(x block.Exchange) bool { return byBlock(m.trace.Turns[x.Turn]) && !x.Result.OK })
	m.trace.Observe()
	request := m.request()
	if request == nil {
		return nil, refuse("the model did the job in run %s with no call to compare", j.Trigger.Run)
	}
	var mended *cycle.Entry
	_, err = request.Seek(ctx, ask, func(e Edit) (err error) {
		mended, err = m.try(ctx, e)
		return err
	})
	return mended, err
}

func byBlock(turn block.Turn) bool { return strings.HasPrefix(turn.By, vm.ByBlock) }

type mender struct {
	Job
	old   *cycle.Entry
	trace block.Trace
}

// plan returns a new copy of the block's plan.
func (m *mender) plan() *plantree.Plan {
	plan, _ := planfile.Parse("block", []byte(m.old.Plan)) // it was signed after it compiled
	return plan
}

// works reports whether a step does some of a block's work, and does not guard it.
func works(s *plantree.Step) bool {
	return Mendable(s) && s.ID != "" && !strings.HasPrefix(s.ID, block.StepJob) && !strings.HasPrefix(s.ID, block.StepGuard)
}

func (m *mender) request() *Request {
	r := &Request{}
	r.Add("failure", m.Trigger.Detail)
	for _, step := range m.plan().Entries[0].Steps {
		if works(step) {
			r.AddStep(step.ID, step)
		}
	}
	shown := 0
	for _, x := range slices.Backward(m.trace.Calls) {
		if args := x.Display().Args; x.Result.OK && !byBlock(m.trace.Turns[x.Turn]) {
			var values []string
			for _, name := range slices.Sorted(maps.Keys(args)) {
				values = append(values, cmp.Or(x.Display().Arg(name), string(args[name])))
			}
			r.Add("a call to "+x.Tool+" that worked instead", strings.Join(values, "\n"))
			shown++
		}
	}
	if shown == 0 {
		return nil
	}
	return r
}

// try proposes the edit with the fewest changes to guards under which it agrees with the model's work.
func (m *mender) try(ctx context.Context, e Edit) (*cycle.Entry, error) {
	var why string
	for reach := range 3 {
		plan := m.plan()
		steps := plan.Entries[0].Steps
		i := slices.IndexFunc(steps, func(s *plantree.Step) bool { return s.ID == e.Step })
		if i < 0 || !works(steps[i]) {
			return nil, refuse("it would weaken a guard: %.40q is not one of the steps that do the work", e.Step)
		}
		// The model's own work vouches for an option, as nothing does in a plan.
		next, err := Limits{Flags: true}.Apply(steps[i], e)
		if err != nil {
			return nil, err
		}
		if !slices.Equal(parameters(steps[i]), parameters(next)) {
			return nil, refuse("it changes which parameters the step uses")
		}
		follow(steps, renamings(steps[i], next, reach))
		steps[i] = next
		text := planfile.Format(plan)
		b, err := block.Compile(text, m.Options)
		if err != nil {
			return nil, refuse("it does not compile: %v", err)
		}
		agreement, err := learn.Agrees(ctx, b, &m.trace, nil)
		if err != nil {
			return nil, err
		}
		if why = agreement.Why; agreement.Verdict == learn.Agree {
			return m.propose(ctx, string(text), agreement.Case, e)
		}
	}
	return nil, refuse("it does not do what the model did in run %s: %s", m.Trigger.Run, why)
}

func (m *mender) propose(ctx context.Context, plan string, c block.Case, e Edit) (*cycle.Entry, error) {
	mended, err := m.Blocks.Propose(ctx, cycle.Proposal{
		Version: m.old.ID, Plan: plan, Cases: []block.Case{c}, Skill: m.Skill,
		Reason: "it was repaired after run " + m.Trigger.Run + ": " + e.String(),
	})
	if err != nil && ir.AsError(err, "").Code == ir.EPolicyDenied {
		return nil, refuse("%v", err)
	}
	return mended, err
}

var parameter = vocab.Pattern(`\b` + block.StepJob + `(\.\w+|\[[^\]]*\])`)

func parameters(s *plantree.Step) (found []string) {
	for _, t := range editable(s) {
		found = append(found, parameter().FindAllString(t.Src, -1)...)
	}
	return found
}

var segment = vocab.Pattern(`[^./]+|[./]`)

// renamings pairs each name that differs between two forms of a step with its
// replacement. With a reach of 2 it also pairs the very parts that differ.
func renamings(old, next *plantree.Step, reach int) (pairs [][2]string) {
	names := func(s *plantree.Step) (all []string) {
		for _, t := range editable(s) {
			all = append(all, name().FindAllString(option().ReplaceAllString(t.Src, ""), -1)...)
		}
		return all
	}
	was, is := names(old), names(next)
	if reach == 0 || len(was) != len(is) {
		return nil
	}
	for i := range was {
		if pair := [2]string{was[i], is[i]}; was[i] != is[i] && !slices.Contains(pairs, pair) {
			pairs = append(pairs, pair)
		}
	}
	for _, pair := range pairs[:len(pairs)*(reach-1)] {
		a, b := segment().FindAllString(pair[0], -1), segment().FindAllString(pair[1], -1)
		for len(a) > 1 && len(b) > 1 && a[0] == b[0] {
			a, b = a[1:], b[1:]
		}
		for len(a) > 1 && len(b) > 1 && a[len(a)-1] == b[len(b)-1] {
			a, b = a[:len(a)-1], b[:len(b)-1]
		}
		pairs = append(pairs, [2]string{strings.Join(a, ""), strings.Join(b, "")})
	}
	return pairs
}

// literalOrPattern also matches the call before a pattern, which is no name and so is left alone.
var literalOrPattern = vocab.Pattern(`(re\.\w+\()?` + planedit.StringPattern)

// follow aims a block's guards at the new names. Each keeps its form, so it tests as much as before.
func follow(steps []*plantree.Step, pairs [][2]string) {
	if pairs == nil {
		return
	}
	var patterns []string
	to := map[string]string{}
	for _, pair := range pairs {
		to[pair[0]] = cmp.Or(to[pair[0]], pair[1])
		patterns = append(patterns, boundary(pair[0][:1])+regexp.QuoteMeta(pair[0])+boundary(pair[0][len(pair[0])-1:]))
	}
	old := regexp.MustCompile(strings.Join(patterns, "|"))
	for _, step := range steps {
		if works(step) || !strings.HasPrefix(step.ID, block.StepGuard) && !strings.HasPrefix(step.ID, block.StepShape) {
			continue
		}
		planedit.Expressions(step, func(expr string) string {
			return literalOrPattern().ReplaceAllStringFunc(expr, func(literal string) string {
				if strings.HasPrefix(literal, "re.") {
					return literal
				}
				return old.ReplaceAllStringFunc(literal, func(found string) string { return to[found] })
			})
		})
	}
}

var wordCharacter = vocab.Pattern(`^\w$`)

// boundary returns the pattern that keeps a name that ends in this character from being part of a longer one.
func boundary(end string) string {
	if wordCharacter().MatchString(end) {
		return `\b`
	}
	return ""
}
