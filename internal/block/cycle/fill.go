package cycle

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/block/shelf"
	"github.com/svm/svm/internal/plainjson"
	"github.com/svm/svm/vm"
)

const (
	// maxQuestions is how many blocks may ask a model whether one task is theirs.
	maxQuestions = 2
	// adoptionCases is how many of a version's cases a new model is put through.
	adoptionCases = 3
)

// Model returns a model that lets the program's blocks answer first, and offers
// them to inner. A nil model is the caller. If the program has no block, it is inner.
func (s *Sitting) Model(inner vm.Model) vm.Model {
	if s.inner = inner; !s.cycle.shelf.Has(s.run.ProgramID) {
		return inner
	}
	return middleware{s}
}

type middleware struct{ *Sitting }

// Heard implements [vm.Listener].
func (m middleware) Heard(slot *vm.Slot, answer json.RawMessage) {
	if listener, ok := m.inner.(vm.Listener); ok {
		listener.Heard(slot, answer)
	}
}

// Fill implements [vm.Model].
func (m middleware) Fill(ctx context.Context, slot *vm.Slot) (*vm.Answer, error) {
	t := &turn{Sitting: m.Sitting, slot: slot, ledger: m.ledger(slot.Step)}
	if slot.Parts > 0 {
		t.ledger = &shelf.Ledger{}
	}
	answer, err := t.answer(ctx)
	if err != nil {
		return nil, err
	}
	answer.Usage.Add(t.spent)
	return answer, nil
}

// ledger returns a step's ledger, or an empty one if it cannot be trusted.
func (s *Sitting) ledger(step string) *shelf.Ledger {
	name, _ := s.slot(step)
	ledger, err := s.cycle.shelf.Ledger(name)
	if err != nil {
		s.report(err)
		return &shelf.Ledger{}
	}
	return ledger
}

// A turn is one request to fill a slot.
type turn struct {
	*Sitting
	slot   *vm.Slot
	ledger *shelf.Ledger
	spent  vm.Usage // on models, besides what the answer itself reports
}

func (t *turn) answer(ctx context.Context) (*vm.Answer, error) {
	if said := t.takeHandover(t.slot); said != nil {
		return t.expand(ctx, said)
	}
	plays := playsOf(t.slot.Turns)
	if n := len(plays); n > 0 && plays[n-1].to == len(t.slot.Turns) {
		if answer, err := t.goOn(ctx, plays[n-1]); answer != nil || err != nil {
			return answer, err
		}
	}
	seen := *t.slot
	if seen.Turns = t.transcript(ctx, t.slot); len(seen.Turns) == 0 && !slices.ContainsFunc(plays, func(p play) bool { return p.last.Last }) {
		if answer, err := t.take(ctx, plays); answer != nil || err != nil {
			return answer, err
		}
	}
	offers := t.offers(ctx, plays)
	seen.Tools = slices.Concat(seen.Tools, offers)
	answer, err := (*vm.Answer)(nil), vm.ErrCaller
	if t.inner != nil {
		answer, err = t.inner.Fill(ctx, &seen)
	}
	if errors.Is(err, vm.ErrCaller) {
		t.leave(leftSlot{t.slot, seen.Turns, offers})
	}
	if err != nil {
		return nil, err
	}
	if answer.By != vm.ByCache {
		answer.Usage.ModelCalls = max(answer.Usage.ModelCalls, 1)
	}
	if t.slot.Kind != vm.KindAgent {
		return answer, nil
	}
	if n := len(plays); n > 0 && plays[n-1].to == len(t.slot.Turns) && plays[n-1].called != nil {
		answer.Value = withOutput(answer.Value, t.ending(ctx, t.slot, plays[n-1]).result)
	}
	return t.expand(ctx, answer)
}

// goOn gives the next move of the block that made the last. If it was retired
// meanwhile, or has no more to do, the answer is nil.
func (t *turn) goOn(ctx context.Context, p play) (*vm.Answer, error) {
	_, standing := standingOf(t.ledger, p.id)
	v := t.version(p.id)
	if v == nil || standing == nil || standing.State == shelf.Retired {
		return nil, nil
	}
	o := block.Options{State: p.last.Move}
	if p.called == nil {
		o.Model = t.inner // a model that called the block answers for the result itself
	}
	next, err := t.play(ctx, v, o)
	if err != nil || next.Decline != nil || p.called != nil && next.Result != nil {
		return nil, err
	}
	return answerOf(v, next, mark{}), nil
}

// play gives a block's move. Only a model's fault is an error: the block's own is a decline.
func (t *turn) play(ctx context.Context, v *version, o block.Options) (*block.Move, error) {
	next, err := v.Play(ctx, t.slot, o)
	if next != nil {
		t.spent.Add(next.Usage)
	}
	if err != nil && o.Model == nil && ctx.Err() == nil {
		t.report(err)
		return &block.Move{Decline: &block.Decline{Reason: block.Contract, Message: err.Error()}}, nil
	}
	return next, err
}

func answerOf(v *version, next *block.Move, m mark) *vm.Answer {
	m.Move, m.Last, m.Heard = next.State, next.Result != nil, next.Heard
	return &vm.Answer{By: vm.ByBlock + v.ID, Value: next.Value, State: plainjson.Of(m)}
}

// take lets a promoted block start on the slot, if one will. Those that can tell
// without a model come first.
func (t *turn) take(ctx context.Context, tried []play) (*vm.Answer, error) {
	if t.slot.Step == t.run.Promised {
		return nil, nil
	}
	var unsure []*version
	for _, b := range slices.Backward(t.ledger.Blocks) {
		standing := active(b)
		if standing == nil || slices.ContainsFunc(tried, func(p play) bool { return p.id == standing.ID }) {
			continue
		}
		v := t.version(standing.ID)
		if !t.sees(v) || v.Asks && t.run.Model == caller || t.checks(b, standing, v) {
			continue
		}
		next, err := t.play(ctx, v, block.Options{Heard: standing.Heard[t.listener()]})
		switch {
		case err != nil:
			return nil, err
		case next.Decline == nil && t.adopts(ctx, v):
			return answerOf(v, next, mark{First: true}), nil
		case next.Decline != nil && next.Decline.Reason == block.NeedsModel && t.run.Model != caller:
			unsure = append(unsure, v)
		}
	}
	for _, v := range unsure[:min(len(unsure), maxQuestions)] {
		if !t.adopts(ctx, v) || !t.discerns(ctx, v) {
			continue
		}
		if next, err := t.play(ctx, v, block.Options{Model: t.inner}); err != nil {
			return nil, err
		} else if next.Decline == nil {
			return answerOf(v, next, mark{First: true}), nil
		}
	}
	return nil, nil
}

// checks reports whether the model is to do a promoted version's job this time,
// so that the two can be compared. The job is thus done once, whatever its effects.
func (s *Sitting) checks(b *shelf.Block, standing *shelf.Standing, v *version) bool {
	if !slices.Contains(standing.Installations, v.installation()) {
		return true
	}
	sampled := standing.Unchecked >= checkAfter(b, standing) && (s.run.Model != caller || !s.run.Unattended)
	return !standing.Pinned && (standing.Doubts > 0 || sampled)
}

// adopts reports whether the run's model may use a version, which the first time
// means passing its cases, with that model answering the block's questions.
func (t *turn) adopts(ctx context.Context, v *version) bool {
	return t.examine(ctx, v, func(s *shelf.Standing) *map[string]bool { return &s.Models }, func(model vm.Model) bool {
		return !slices.ContainsFunc(v.Cases[max(len(v.Cases)-adoptionCases, 0):], func(c block.Case) bool {
			usage, err := v.Check(ctx, c, model)
			t.spent.Add(usage)
			return err != nil
		})
	})
}

// discerns reports whether the run's model may say which tasks are a version's job,
// which the first time means refusing one of its own cases with a condition added.
func (t *turn) discerns(ctx context.Context, v *version) bool {
	return t.examine(ctx, v, func(s *shelf.Standing) *map[string]bool { return &s.Judges }, func(model vm.Model) bool {
		miss := v.Cases[0].Situation
		miss.Values = maps.Clone(miss.Values)
		for _, name := range []string{"task", "arguments"} {
			if miss.Values[name] != "" {
				miss.Values[name] += " But not before Friday."
			}
		}
		var answers map[string]json.RawMessage
		_, err := v.Rehearse(ctx, block.Rehearsal{Situation: miss, Dry: true, Ask: block.Asker(ctx, model, &answers, &t.spent)})
		return err != nil
	})
}

// examine puts the run's model to a test once, and keeps the result among some verdicts of the version's standing.
func (t *turn) examine(ctx context.Context, v *version, verdicts func(*shelf.Standing) *map[string]bool, test func(vm.Model) bool) bool {
	_, standing := standingOf(t.ledger, v.ID)
	if passed, tried := (*verdicts(standing))[t.run.Model]; tried {
		return passed
	}
	var model vm.Model
	watched := &watchedModel{Model: t.inner}
	if t.run.Model != caller {
		model = watched
	}
	passed := test(model)
	if watched.failed || ctx.Err() != nil {
		return false // which says nothing of the pair
	}
	keep := func(s *shelf.Standing) {
		if *verdicts(s) == nil {
			*verdicts(s) = map[string]bool{}
		}
		(*verdicts(s))[t.run.Model] = passed
	}
	if keep(standing); !t.run.DryRun {
		t.report(t.cycle.shelf.Update(t.ledger.Slot, func(e *shelf.Edit) error {
			if _, standing := standingOf(e.Ledger, v.ID); standing != nil {
				keep(standing)
			}
			return nil
		}))
	}
	return passed
}

// watchedModel notes whether a model could not be reached.
type watchedModel struct {
	vm.Model
	failed bool
}

func (w *watchedModel) Fill(ctx context.Context, slot *vm.Slot) (*vm.Answer, error) {
	answer, err := w.Model.Fill(ctx, slot)
	w.failed = w.failed || err != nil
	return answer, err
}
