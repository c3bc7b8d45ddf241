// Package learn turns traces of the same work into a block's plan, and says
// whether a later trace agrees with a block. It performs no effect.
package learn

import (
	"context"
	"errors"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/vm"
)

// Lesson is a block as it was drafted. It can be stored as JSON.
type Lesson struct {
	Plan string `json:"plan"`
	// Work is the same for lessons whose commands have the same form.
	Work string `json:"work"`
	// Cases has one case for each trace that the plan reproduces, oldest first.
	Cases []block.Case `json:"cases"`
	// Unproven says why these traces are no ground for promotion, however many.
	Unproven string `json:"unproven,omitempty"`
	// Asks is true if the block always has a question for a model.
	Asks bool `json:"asks,omitempty"`
}

// Group divides one slot's traces by the work that they did, the largest group first.
func Group(traces []*block.Trace) [][]*block.Trace { return nil }

// Draft writes the block that does the work of a group. The error says why there is none.
func Draft(ctx context.Context, traces []*block.Trace, o vm.Options) (*Lesson, error) {
	return nil, errors.New("no trace")
}

// Verdict is how a trace bears on a block.
type Verdict string

// The verdicts of [Agrees].
const (
	Agree    Verdict = "agree"    // the block would have done the same
	Disagree Verdict = "disagree" // it would have done the same calls, or taken the task, and reported otherwise
	Differ   Verdict = "differ"   // it would have taken the task and made other calls, so results cannot be compared
	Abstain  Verdict = "abstain"  // it would have declined
)

// Agreement is the result of [Agrees].
type Agreement struct {
	Verdict Verdict
	Why     string
	Params  map[string]string // if they agree
	Case    block.Case        // likewise
	Usage   vm.Usage
}

// Agrees compares a block with work that it was not drafted from. The model, which may be nil, answers its questions.
func Agrees(ctx context.Context, b *block.Block, t *block.Trace, model vm.Model) (Agreement, error) {
	return Agreement{Verdict: Abstain}, nil
}
