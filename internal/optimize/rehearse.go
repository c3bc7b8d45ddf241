package optimize

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/svm/svm/internal/block/repair"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// rehearsalTime bounds the waits that a plan's retries ask for.
const rehearsalTime = 10 * time.Second

// rehearse runs a mended program on what the failed run was told, with no effect.
// It stops at the first call that the run did not make.
func (m *mender) rehearse(ctx context.Context, p *ir.Program) (proof string, err error) {
	module, err := vm.New(p, m.options)
	if err != nil {
		return "", err
	}
	limited, cancel := context.WithTimeout(ctx, rehearsalTime)
	defer cancel()
	past := &recording{events: m.run.events, used: map[int]bool{}}
	result, err := module.Run(limited, vm.Config{Input: m.run.Input, Effects: past, Model: past})
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case limited.Err() != nil:
		return "it has not been run to its end, since that takes too long", nil
	case err != nil:
		return "", err
	case result.Outcome == vm.Done:
		return "with it, the records of run " + m.run.ID + " lead to a result", nil
	case result.Error == nil:
	case slices.Contains(m.suspects(), result.Error.Step):
		return "", &repair.Refusal{Reason: "the step still fails: " + result.Error.Message}
	default:
		return fmt.Sprintf("with it, the records of run %s lead to a failure of step %s: %.160s", m.run.ID, result.Error.Step, result.Error.Message), nil
	}
	return "it has not been run, since it leads to a call that run " + m.run.ID + " did not make", nil
}

// recording answers calls as a journal did.
type recording struct {
	mu     sync.Mutex
	events []vm.Event
	used   map[int]bool
}

// take returns the end of the next call that is wanted.
func (r *recording) take(wanted func(begin vm.Event) bool) *vm.Event {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, begin := range r.events {
		if begin.Kind != vm.EntryBegin || r.used[i] || !wanted(begin) {
			continue
		}
		r.used[i] = true
		if n := slices.IndexFunc(r.events, func(e vm.Event) bool { return e.Kind == vm.EntryEnd && e.Call == begin.Call }); n >= 0 {
			return &r.events[n]
		}
	}
	return nil
}

func (*recording) Offers(string) bool { return true }

func (r *recording) Perform(_ context.Context, call *vm.Call) (any, error) {
	end := r.take(func(begin vm.Event) bool {
		args := reflect.New(reflect.TypeOf(call.Args).Elem()).Interface()
		return begin.Key == call.Key && json.Unmarshal(begin.Args, args) == nil && reflect.DeepEqual(args, call.Args)
	})
	switch {
	case end == nil:
		return nil, &vm.Approval{Prompt: call.Key} // which holds the run here
	case end.Error != nil:
		return nil, end.Error
	}
	return end.Value, nil
}

func (r *recording) Fill(_ context.Context, slot *vm.Slot) (*vm.Answer, error) {
	end := r.take(func(begin vm.Event) bool { return begin.Import == "svm:model."+slot.Kind && begin.Step.ID == slot.Step })
	if end == nil || end.Value == nil {
		return nil, vm.ErrCaller
	}
	return &vm.Answer{Value: end.Value, By: end.By}, nil
}
