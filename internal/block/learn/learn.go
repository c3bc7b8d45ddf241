// Package learn turns traces of the same work into a block's plan, and says
// whether a later trace agrees with a block. It performs no effect.
package learn

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/vm"
)

// Lesson is a block as it was drafted.
type Lesson struct {
	Plan string
	// Work is the same for lessons whose commands have the same form.
	Work string
	// Cases has one case for each trace that the plan reproduces, oldest first.
	Cases []block.Case
	// Unproven says why these traces are no ground for promotion, however many.
	Unproven string
	// Asks is true if the block always has a question for a model.
	Asks bool
}

// Group divides one slot's traces by the work that they did, the largest group
// first. Traces that no block could follow are left out.
func Group(traces []*block.Trace) [][]*block.Trace {
	samples, _ := readAll(traces) // those that were refused are in no group
	return each(cluster(samples), func(group []*sample) []*block.Trace {
		return each(group, func(s *sample) *block.Trace { return s.Trace })
	})
}

func readAll(traces []*block.Trace) (samples []*sample, err error) {
	err = errors.New("there is no trace to learn from")
	for _, t := range traces[max(len(traces)-maxTraces, 0):] {
		s, refusal := read(t)
		if refusal != nil {
			err = refusal
			continue
		}
		samples = append(samples, s)
	}
	if len(samples) > 0 {
		err = nil
	}
	return samples, err
}

// cluster puts each sample with the first group that it can join. One that joins
// none as it stands may still differ from a group only in a value to ask for.
func cluster(samples []*sample) [][]*sample {
	var groups [][]*sample
	for _, s := range samples {
		joins := func(lenient bool) int {
			return slices.IndexFunc(groups, func(group []*sample) bool {
				return slices.ContainsFunc(bases(append(slices.Clip(group), s)), func(order []*sample) bool {
					_, err := generalise(order, lenient)
					return err == nil
				})
			})
		}
		i := joins(false)
		if i < 0 {
			i = joins(true)
		}
		if i < 0 {
			groups, i = append(groups, nil), len(groups)
		}
		groups[i] = append(groups[i], s)
	}
	slices.SortStableFunc(groups, func(a, b []*sample) int { return len(b) - len(a) })
	return groups
}

const maxBases = 3

// bases returns the samples in several orders, each led by one that the block might follow.
// One with few calls comes first, since the outputs of the others can be joined and not split.
func bases(samples []*sample) (orders [][]*sample) {
	sorted := slices.SortedStableFunc(slices.Values(samples), func(a, b *sample) int {
		return len(a.calls) - len(a.looks) - len(b.calls) + len(b.looks)
	})
	for i, base := range sorted[:min(len(sorted), maxBases)] {
		orders = append(orders, slices.Concat([]*sample{base}, sorted[:i], sorted[i+1:]))
	}
	return orders
}

// Draft writes the block that does the work of the largest group among traces, and
// proves it by running it against each of them. The error says why there is none.
func Draft(ctx context.Context, traces []*block.Trace, o vm.Options) (*Lesson, error) {
	samples, err := readAll(traces)
	if err != nil {
		return nil, err
	}
	eye, err := newObserver(ctx, o)
	if err != nil {
		return nil, err
	}
	t := teacher{eye, o}
	samples = cluster(samples)[0]
	lesson, _, err := t.draft(samples, byCode)
	if err == nil {
		return lesson, nil
	}
	if lesson := t.withoutOne(samples); lesson != nil {
		return lesson, nil
	}
	if lesson, _, failure := t.draft(samples, byModel); failure == nil {
		return lesson, nil
	}
	if lesson, _, failure := t.draft(samples, byCaller); failure == nil {
		lesson.Unproven = err.Error()
		return lesson, nil
	}
	return nil, err
}

type teacher struct {
	*observer
	options vm.Options
}

// ending says who gives a block's result.
type ending int

const (
	byCode ending = iota
	byModel
	byCaller // the model that calls the block
)

// withoutOne drafts from all samples but one, which had another question or met
// another situation. That is safe only if the block then declines its task.
func (t teacher) withoutOne(samples []*sample) *Lesson {
	for i := len(samples) - 1; i >= 0 && len(samples) > 2; i-- {
		lesson, b, err := t.draft(slices.Delete(slices.Clone(samples), i, i+1), byCode)
		if err != nil {
			continue
		}
		if agreement, err := Agrees(t.ctx, b, samples[i].Trace, nil); err == nil && agreement.Verdict == Abstain {
			return lesson
		}
	}
	return nil
}

func (t teacher) draft(samples []*sample, end ending) (*Lesson, *block.Block, error) {
	var first error
	for _, lenient := range []bool{false, true} {
		for _, order := range bases(samples) {
			lesson, b, err := t.follow(order, lenient, end)
			if err == nil {
				slices.SortStableFunc(lesson.Cases, func(a, b block.Case) int { return place(samples, a) - place(samples, b) })
				return lesson, b, nil
			}
			if first == nil || errors.Is(first, errDifferent) {
				first = err
			}
		}
		if !errors.Is(first, errDifferent) {
			break
		}
	}
	return nil, nil, first
}

func place(samples []*sample, c block.Case) int {
	return slices.IndexFunc(samples, func(s *sample) bool { return s.Run == c.Run })
}

// follow drafts the block that makes the first sample's calls.
func (t teacher) follow(samples []*sample, lenient bool, end ending) (*Lesson, *block.Block, error) {
	d, err := generalise(samples, lenient)
	if err != nil {
		return nil, nil, err
	}
	w := &writer{drafter: d, observer: t.observer, worded: end == byModel}
	if err := w.conclude(end); err != nil {
		return nil, nil, err
	}
	plan, err := w.write()
	if err != nil {
		return nil, nil, err
	}
	b, err := block.Compile(plan, t.options)
	if err != nil {
		return nil, nil, fmt.Errorf("the work cannot be written as a plan: %w", err)
	}
	lesson := &Lesson{Plan: string(plan), Work: fmt.Sprintf("%x", sha256.Sum256([]byte(samples[0].key)))[:16], Asks: w.worded || len(d.asked) > 0}
	for i, s := range samples {
		c, err := w.prove(b, i)
		if err != nil {
			return nil, nil, fmt.Errorf("the draft does not repeat run %s: %w", s.Run, err)
		}
		lesson.Cases = append(lesson.Cases, c)
	}
	return lesson, b, nil
}

// conclude settles the block's result, and with it the last of its parameters.
func (w *writer) conclude(end ending) (err error) {
	base := w.samples[0]
	// A value that changes nothing here may be for another step, unless this one acts without it.
	idle := len(w.steps) > 0 && !w.writes() || len(w.steps) == 0 && slices.ContainsFunc(w.texts, func(t *text) bool { return t.values[0] != "" })
	w.complete()
	switch _, prose := base.result.(string); {
	case end == byCode:
		results := each(w.samples, func(s *sample) any { return s.result })
		_, _ = w.result(results) // only to find the parameters that it needs
		if idle {
			w.findIdleParams()
		}
		// Again, now that each part of the result can be judged with all the parameters known.
		w.outcome, err = w.result(results)
	case len(w.steps) == 0:
		return errJudgement
	case end == byModel:
		if with, small := w.shownTo(nil); !prose || !small || len(with) == 0 || len(base.order) == 0 {
			return errJudgement
		}
	}
	w.complete()
	if i := slices.IndexFunc(w.params, w.leftBehind); err == nil && i >= 0 {
		return fmt.Errorf("%s stands in a place where it cannot be data", w.params[i].name)
	}
	return err
}
