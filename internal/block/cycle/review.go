package cycle

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/block/shelf"
	"github.com/svm/svm/internal/plainjson"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const (
	// reviewTime bounds how long learning may hold up a run's result.
	reviewTime = 10 * time.Second
	// maxLessons is how many of one step's slots in one run are learned from.
	maxLessons = 3
)

// Review is for a run that has just finished. It records how blocks fared and, if
// the run is done, learns from what models did. A fault becomes a [Notice].
func (s *Sitting) Review(ctx context.Context, journal vm.Journal, result *vm.Result) {
	if result.Outcome != vm.Done && !s.cycle.shelf.Has(s.run.ProgramID) {
		return
	}
	s.eachStep(ctx, journal, func(ctx context.Context, r *review, traces []*block.Trace) {
		lessons := 0
		for _, t := range traces {
			if r.account(ctx, t, result) && lessons < maxLessons {
				lessons++
				r.study(ctx, t)
			}
		}
	})
}

// Forget is for a run that was rolled back. What was learned from it is retired,
// and the blocks that did its work are put in doubt.
func (s *Sitting) Forget(ctx context.Context, journal vm.Journal) {
	if !s.cycle.shelf.Has(s.run.ProgramID) {
		return
	}
	why := "run " + s.run.ID + " was rolled back"
	s.eachStep(ctx, journal, func(_ context.Context, r *review, traces []*block.Trace) {
		played := func(id string) bool {
			return slices.ContainsFunc(traces, func(t *block.Trace) bool {
				return slices.ContainsFunc(t.Turns, func(turn block.Turn) bool { return turn.By == vm.ByBlock+id })
			})
		}
		for _, b := range r.Blocks {
			for _, standing := range b.Versions {
				before := len(standing.Evidence)
				standing.Evidence = slices.DeleteFunc(standing.Evidence, func(e shelf.Evidence) bool { return e.Run == s.run.ID })
				switch {
				case standing.State == shelf.Retired:
				case len(standing.Evidence) < before && !standing.ByPerson:
					retire(b, standing, why, false)
				case standing == active(b) && played(standing.ID):
					doubt(b, standing, why)
				}
			}
		}
	})
}

// A review is the work on one step's ledger after a run.
type review struct {
	*Sitting
	*shelf.Edit
}

// eachStep hands work the traces of each step with its ledger, and tells of the changes that it makes.
func (s *Sitting) eachStep(ctx context.Context, journal vm.Journal, work func(context.Context, *review, []*block.Trace)) {
	if s.run.DryRun {
		return
	}
	defer func() {
		if cause := recover(); cause != nil {
			s.report(ir.Errorf(ir.EInternal, "nothing was learned from this run: %v", cause).Hintf("please report it, with the run's trace"))
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, reviewTime)
	defer cancel()
	traces, err := block.Traces(ctx, s.run.ID, s.run.Program, journal)
	s.report(err)
	var steps []string
	byStep := map[string][]*block.Trace{}
	for _, t := range traces {
		if byStep[t.Step] = append(byStep[t.Step], t); len(byStep[t.Step]) == 1 {
			steps = append(steps, t.Step)
		}
	}
	for _, step := range steps {
		name, ok := s.slot(step)
		if !ok || ctx.Err() != nil {
			continue
		}
		var news []string
		err := s.cycle.shelf.Update(name, func(e *shelf.Edit) error {
			before := states(e.Ledger)
			work(ctx, &review{s, e}, byStep[step])
			if len(e.Blocks) > 0 {
				e.Skill, e.Origin = s.run.Program.Manifest.Name, s.run.Origin
			}
			news = changes(e.Ledger, before)
			return ctx.Err() // work that was cut short would count as a failure
		})
		if err == nil {
			for _, text := range news {
				s.add(Notice{Text: text})
			}
		} else if ctx.Err() == nil {
			s.report(err)
		}
	}
}

func states(ledger *shelf.Ledger) map[string]string {
	byID := map[string]string{}
	for _, b := range ledger.Blocks {
		for _, standing := range b.Versions {
			byID[standing.ID] = standing.State
		}
	}
	return byID
}

func changes(ledger *shelf.Ledger, before map[string]string) (news []string) {
	for _, b := range ledger.Blocks {
		for _, s := range b.Versions {
			switch s.State {
			case before[s.ID]:
			case shelf.Ready:
				news = append(news, fmt.Sprintf("block %s needs a person, since %s: svm blocks show %s", b.Name, s.Why, s.ID))
			case shelf.Promoted, shelf.Retired:
				news = append(news, fmt.Sprintf("block %s (%s) is %s: %s", b.Name, s.ID, s.State, s.Why))
			}
		}
	}
	return news
}

// account records how the blocks that played in a slot fared, leaves the model's
// own work in the trace, and reports whether that can be learned from.
func (r *review) account(ctx context.Context, t *block.Trace, result *vm.Result) bool {
	slot := r.slotOf(t)
	usable := t.Accepted && t.Turns[len(t.Turns)-1].By != vm.ByCache
	for _, p := range playsOf(slot.Turns) {
		b, standing := standingOf(r.Ledger, p.id)
		if standing == nil {
			usable = false
			continue
		}
		b.Used, b.Idle = time.Now(), 0
		if p.last.Last && p.to == len(t.Turns) {
			if credit(b, standing, t, result); result.Outcome == vm.Done {
				r.hear(standing, p.last.Heard)
			}
			return false
		}
		end := r.ending(ctx, slot, p)
		if p.called != nil && (end.result != nil || end.decline != nil && end.decline.Reason == block.NeedsModel) {
			continue
		}
		usable = usable && end.harmless
		t.Calls = slices.DeleteFunc(t.Calls, func(x block.Exchange) bool { return p.from <= x.Turn && x.Turn < p.to })
		switch d := end.decline; {
		case d == nil || d.Reason == block.NeedsModel || d.Reason == block.OtherTask || wasRefused(slot.Turns[p.to-1]):
		case d.Reason != block.Drift:
			trigger(standing, t.Run, d)
			note(b, standing, failed)
		case t.Accepted && p.called == nil: // if the model could not do the job either, the block was right
			trigger(standing, t.Run, d)
			note(b, standing, drifted)
		}
	}
	// An agent's result with no calls behind it came from judgement or from a caller's
	// own tools, unless svm's model only told what earlier steps gave.
	if usable = usable && (t.Kind == vm.KindAsk || len(t.Calls) > 0 || r.run.Model != caller && hasResults(t)); !usable {
		r.passOver(ctx, t)
	}
	return usable
}

func hasResults(t *block.Trace) bool {
	for name, value := range t.Values {
		if name != "task" && name != "arguments" && value != "" {
			return true
		}
	}
	return false
}

// wasRefused reports whether a grant, a policy or a person stopped a turn's call, which is no fault of a block.
func wasRefused(turn vm.Turn) bool {
	return slices.ContainsFunc(turn.Results, func(r vm.ToolResult) bool {
		return r.Error != nil && slices.Contains([]string{ir.ECapMissing, ir.ECapDenied, ir.EPolicyDenied, ir.EDenied, ir.EUnconfined}, r.Error.Code)
	})
}

// credit records that a version gave a slot's result.
func credit(b *shelf.Block, s *shelf.Standing, t *block.Trace, result *vm.Result) {
	if result.Outcome == vm.Failed && result.Error != nil && result.Error.Code == ir.EStepFailed {
		doubt(b, s, "run "+t.Run+" failed after it")
		return
	}
	var tokens, calls int
	for _, e := range s.Evidence {
		tokens, calls = tokens+e.Tokens, calls+e.Calls
	}
	used, n := t.Usage(), max(len(s.Evidence), 1)
	s.TokensSaved += tokens/n - used.InputTokens - used.OutputTokens
	s.CallsSaved += calls/n - used.ModelCalls
	note(b, s, hit)
}

// listener names those who share what a model has said of a wording.
func (s *Sitting) listener() string { return shelf.Digest(s.project().id, s.run.Model)[:16] }

// hear keeps a wording, so that the model is not asked about it again.
func (r *review) hear(s *shelf.Standing, wording string) {
	known := s.Heard[r.listener()]
	if wording == "" || block.Secret(wording) != "" || slices.Contains(known, wording) {
		return
	}
	if s.Heard == nil {
		s.Heard = map[string][]string{}
	}
	s.Heard[r.listener()] = append(known[max(len(known)-maxHeard+1, 0):], wording)
}

// passOver ends a sampled check that has nothing to compare, so that a caller
// who works with its own tools does not keep a block out for good.
func (r *review) passOver(ctx context.Context, t *block.Trace) {
	for _, b := range r.Blocks {
		s := active(b)
		if s == nil || s.Unchecked < checkAfter(b, s) {
			continue
		}
		if v := r.version(s.ID); r.sees(v) {
			if _, err := v.Bind(ctx, t.Situation); err == nil {
				s.Unchecked = 0
			}
		}
	}
}

// slotOf rebuilds as much of a slot as its blocks need in order to be replayed.
func (r *review) slotOf(t *block.Trace) *vm.Slot {
	slot := &vm.Slot{Kind: t.Kind, Step: t.Step, Schema: t.Schema, Values: t.Values, Cwd: t.Cwd, SkillDir: t.SkillDir}
	for _, turn := range t.Turns {
		slot.Turns = append(slot.Turns, vm.Turn{Answer: vm.Answer{By: turn.By, State: turn.State}, Rejected: turn.Rejected})
		if id, byBlock := strings.CutPrefix(turn.By, vm.ByBlock); byBlock && r.version(id) != nil {
			for _, name := range r.version(id).Key.Tools {
				slot.Tools = append(slot.Tools, vm.Tool{Name: name})
			}
		}
	}
	for _, x := range t.Calls {
		turn := &slot.Turns[x.Turn]
		turn.Answer.Value, turn.Results = plainjson.Of(block.Reply{Calls: []block.Call{x.Call}}), append(turn.Results, x.Result)
	}
	return slot
}
