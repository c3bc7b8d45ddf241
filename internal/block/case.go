package block

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/svm/svm/internal/plainjson"
	"github.com/svm/svm/vm"
)

// Case is one recorded use of a block: what it was told, each call that it must
// make with what that gave, and the result that it must come to.
type Case struct {
	Run string `json:"run,omitempty"` // that it was recorded from
	Situation
	// Given is set for a block that can only be called, and takes no task by itself.
	Given  json.RawMessage            `json:"given,omitempty"`
	Calls  []Exchange                 `json:"calls,omitempty"`
	Asks   map[string]json.RawMessage `json:"asks,omitempty"` // answers by step
	Result json.RawMessage            `json:"result"`
}

// Exchange is a call and what came of it.
type Exchange struct {
	Call
	Result vm.ToolResult `json:"result"`
	// Script is what an operator ran, with its values in place.
	Script string `json:"script,omitempty"`
	// Step is the block's, in a [Case].
	Step string `json:"step,omitempty"`
	// Turn is the index of the answer that held the call, in a [Trace].
	Turn int `json:"turn,omitempty"`
}

// Check runs a case with no effects, and says how the block departs from it.
// With a model, the block's questions are put to that, and not answered from the case.
func (b *Block) Check(ctx context.Context, c Case, model vm.Model) (vm.Usage, error) {
	var usage vm.Usage
	asks, made := c.Asks, 0
	if model != nil {
		asks = nil
	}
	stop, err := b.Rehearse(ctx, Rehearsal{
		Situation: c.Situation, Given: c.Given, Ask: Asker(ctx, model, &asks, &usage),
		Call: func(step string, call Call) (vm.ToolResult, bool) {
			i := slices.IndexFunc(c.Calls, func(e Exchange) bool { return e.Step == step && e.equal(call) })
			if i < 0 {
				return vm.ToolResult{}, false
			}
			made++
			return c.Calls[i].Result, true
		},
	})
	_, worded := asks[StepAnswer]
	switch {
	case err != nil:
		return usage, err
	case stop.Call != nil:
		return usage, fmt.Errorf("step %s makes a call that was not recorded: %.200s", stop.Step, plainjson.Of(stop.Call.Display()))
	case made != len(c.Calls):
		return usage, fmt.Errorf("the block makes %d of the %d recorded calls", made, len(c.Calls))
	case !plainjson.Equal(stop.Result, c.Result) && (model == nil || !worded):
		return usage, fmt.Errorf("the block gives %.200s, not %.200s", stop.Result, c.Result)
	}
	return usage, nil
}
