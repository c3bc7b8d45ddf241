package block

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/svm/svm/internal/plainjson"
	"github.com/svm/svm/vm"
)

// Options say how to play a turn.
type Options struct {
	// Model answers the block's own questions. Without it, a block that has one declines.
	Model vm.Model
	// Given are the parameters of a block that a model has called; see [Block.Params].
	Given json.RawMessage
	// Heard are wordings that the model has earlier said to mean the block's job.
	Heard []string
	// State is the [Move.State] of the slot's last turn, or nil to start the block.
	State json.RawMessage
}

// Move is what a block does in one turn of a slot: it has a Value or a Decline.
type Move struct {
	Value   json.RawMessage // for [vm.Answer]
	Result  json.RawMessage // the slot's result, if this move gives it
	State   json.RawMessage
	Decline *Decline
	// Heard is the task as a wording, if the block gives its result after a model has said that this is its job.
	Heard string
	Usage vm.Usage // of its questions in this turn, even if it declines
}

// progress is a [Move.State].
type progress struct {
	Steps []string                   `json:"steps,omitempty"` // whose calls are the slot's last turns
	Asks  map[string]json.RawMessage `json:"asks,omitempty"`
	Given json.RawMessage            `json:"given,omitempty"`
	Heard []string                   `json:"heard,omitempty"`
	Done  bool                       `json:"done,omitempty"`
}

// Play replays the block against the results of its earlier moves, which must be
// the slot's last turns, and returns its next. The error is the model's or ctx's.
func (b *Block) Play(ctx context.Context, slot *vm.Slot, o Options) (*Move, error) {
	p, m := progress{Given: o.Given, Heard: o.Heard}, &Move{}
	if o.State != nil && json.Unmarshal(o.State, &p) != nil || len(p.Steps) > len(slot.Turns) {
		m.Decline = &Decline{Reason: Contract, Message: "the block's earlier moves are not in the slot"}
		return m, nil
	}
	turns := slot.Turns[len(slot.Turns)-len(p.Steps):]
	if m.Decline = b.barred(slot, turns, p.Done); m.Decline != nil {
		return m, nil
	}
	stop, err := b.Rehearse(ctx, Rehearsal{
		Situation: SituationOf(slot), Given: p.Given, Heard: p.Heard, Ask: Asker(ctx, o.Model, &p.Asks, &m.Usage),
		Call: func(step string, _ Call) (vm.ToolResult, bool) {
			if i := slices.Index(p.Steps, step); i >= 0 {
				return turns[i].Results[0], true
			}
			return vm.ToolResult{}, false
		},
	})
	if err == nil && stop.Call == nil {
		m.Heard = b.wording(slot.Values, p.Asks[StepQuestion])
	}
	switch {
	case errors.As(err, &m.Decline):
		return m, nil
	case err != nil:
		return m, err
	case stop.Call != nil:
		m.Value, p.Steps = plainjson.Of(Reply{Calls: []Call{*stop.Call}}), append(p.Steps, stop.Step)
	case slot.Kind == vm.KindAgent:
		m.Value, m.Result, p = plainjson.Of(Reply{Result: stop.Result}), stop.Result, progress{Done: true}
	default:
		m.Value, m.Result, p = stop.Result, stop.Result, progress{Done: true}
	}
	m.State = plainjson.Of(p)
	return m, nil
}

// barred says why the block cannot go on in a slot, whatever its plan would do.
func (b *Block) barred(slot *vm.Slot, own []vm.Turn, done bool) *Decline {
	if n := len(slot.Turns); n > 0 && (done || slices.ContainsFunc(own, func(t vm.Turn) bool { return len(t.Results) != 1 })) {
		return &Decline{Reason: Contract, Message: "the slot did not accept the block's answer: " + slot.Turns[n-1].Rejected}
	}
	for _, name := range b.Tools() {
		if !slices.ContainsFunc(slot.Tools, func(t vm.Tool) bool { return t.Name == name }) {
			return &Decline{Reason: Drift, Message: "the slot has no tool " + name}
		}
	}
	return nil
}

// Asker answers a block's questions from those known, or else by the model, whose answers it adds.
func Asker(ctx context.Context, model vm.Model, known *map[string]json.RawMessage, usage *vm.Usage) func(*vm.Slot) (json.RawMessage, error) {
	return func(question *vm.Slot) (json.RawMessage, error) {
		if value, ok := (*known)[question.Step]; ok {
			return value, nil
		}
		unasked := &Decline{Reason: NeedsModel, Step: question.Step, Message: "the block has a question for a model"}
		if model == nil {
			return nil, unasked
		}
		answer, err := model.Fill(ctx, question)
		if errors.Is(err, vm.ErrCaller) {
			return nil, unasked
		} else if err != nil {
			return nil, err
		}
		spent := answer.Usage
		if answer.By != vm.ByCache {
			spent.ModelCalls = max(spent.ModelCalls, 1)
		}
		usage.Add(spent)
		if !json.Valid(answer.Value) {
			return nil, &Decline{Reason: OtherTask, Step: question.Step, Message: "the model's answer to the block's question could not be read"}
		}
		if *known == nil {
			*known = map[string]json.RawMessage{}
		}
		(*known)[question.Step] = answer.Value
		return answer.Value, nil
	}
}

// Bind returns the parameters that the block takes from a task, with no effect
// and no model. If it would not go on, the error is a *[Decline].
func (b *Block) Bind(ctx context.Context, s Situation) (map[string]string, error) {
	stop, err := b.Rehearse(ctx, Rehearsal{Situation: s, Dry: true})
	if err != nil {
		return nil, err
	}
	params := map[string]string{}
	if b.entry().Inputs.Get(InputDry) == nil {
		return params, nil
	}
	return params, json.Unmarshal(stop.Result, &params)
}
