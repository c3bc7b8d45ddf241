package cycle

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/vm"
)

// mark is the [vm.Answer.State] of a block's turn. With the version, which
// [vm.Answer.By] names, it is all that another process needs to go on.
type mark struct {
	Move   json.RawMessage `json:"move,omitempty"` // the [block.Move.State]
	First  bool            `json:"first,omitempty"`
	Last   bool            `json:"last,omitempty"`   // the turn gives the slot's result
	Heard  string          `json:"heard,omitempty"`  // the [block.Move.Heard]
	Called *vm.Answer      `json:"called,omitempty"` // in the first turn: the answer that called the block
}

// A play is the turns, from one up to another, in which one version answered a slot.
type play struct {
	id       string
	from, to int
	called   *vm.Answer // nil if the block took the slot by itself
	last     mark
}

func playsOf(turns []vm.Turn) (plays []play) {
	for i, turn := range turns {
		id, byBlock := strings.CutPrefix(turn.Answer.By, vm.ByBlock)
		var m mark
		if !byBlock || json.Unmarshal(turn.Answer.State, &m) != nil {
			continue
		}
		if m.First || len(plays) == 0 {
			plays = append(plays, play{id: id, from: i, called: m.Called})
		}
		p := &plays[len(plays)-1]
		p.to, p.last = i+1, m
	}
	return plays
}

// ending is how a play ended.
type ending struct {
	result  json.RawMessage
	decline *block.Decline
	// harmless is true if its calls changed nothing.
	harmless bool
}

// withdrew reports whether the block found that the job was not for it, and left no mark.
func (e ending) withdrew() bool {
	return e.harmless && e.decline != nil && (e.decline.Reason == block.Drift || e.decline.Reason == block.OtherTask)
}

// ending replays a play, which gives the same each time since it asks nobody.
// It is empty if the version cannot be loaded, or was stopped.
func (s *Sitting) ending(ctx context.Context, slot *vm.Slot, p play) ending {
	v := s.version(p.id)
	if v == nil {
		return ending{}
	}
	past := *slot
	past.Turns = slot.Turns[:p.to]
	next, err := v.Play(ctx, &past, block.Options{State: p.last.Move})
	if err != nil {
		return ending{}
	}
	var made block.Case
	for _, turn := range slot.Turns[p.from:p.to] {
		for _, call := range block.ReplyOf(turn.Answer.Value).Calls {
			made.Calls = append(made.Calls, block.Exchange{Call: call})
		}
	}
	return ending{next.Result, next.Decline, v.Class.ReadOnly() || block.Classify([]block.Case{made}, s.run.Program).ReadOnly()}
}

// transcript returns a slot's turns as a model is to see them. A block that it
// called is one call with one result; one that withdrew is left out; and the
// calls of one that failed are there to go on from.
func (s *Sitting) transcript(ctx context.Context, slot *vm.Slot) []vm.Turn {
	turns := slices.Clone(slot.Turns)
	for _, p := range slices.Backward(playsOf(slot.Turns)) {
		end, own := s.ending(ctx, slot, p), slices.Clone(slot.Turns[p.from:p.to])
		for i := range own {
			own[i].Answer.Value, own[i].Answer.State = block.Readable(own[i].Answer.Value), nil
		}
		if end.result != nil && p.called != nil || end.withdrew() || slot.Kind == vm.KindAsk {
			own = nil
		}
		if p.called != nil {
			told := vm.ToolResult{Tool: block.ReplyOf(p.called.Value).Calls[0].Tool, OK: true, Text: "It made the calls that follow. Go on from them."}
			if end.result != nil {
				told.Text = plain(end.result)
			} else if end.withdrew() {
				told.OK, told.Text = false, refusal(end.decline)
			}
			own = slices.Insert(own, 0, vm.Turn{Answer: *p.called, Results: []vm.ToolResult{told}})
		}
		turns = slices.Replace(turns, p.from, p.to, own...)
	}
	return turns
}

func refusal(d *block.Decline) string {
	return "It does not apply here (" + d.Message + "). Use the other tools."
}

// plain returns a string as it is, and any other value as JSON.
func plain(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}
