package conformance

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// A chooser picks which of the calls under way is answered next, and how. It is
// told how many have been answered.
type chooser func(answered int, running []*vm.Call) (*vm.Call, writtenCall, error)

// follow answers calls as a script says.
func follow(script []writtenCall) chooser {
	return func(answered int, running []*vm.Call) (*vm.Call, writtenCall, error) {
		if answered == len(script) {
			return nil, writtenCall{}, fmt.Errorf("unexpected call %s to %s", running[0].Key, running[0].Import)
		}
		want := script[answered]
		for _, call := range running {
			if call.Import == want.Import && slices.Contains([]string{"", call.Key, call.Step.ID}, want.Key) {
				return call, want, nil
			}
		}
		return nil, want, fmt.Errorf("call %d is %s %s, want %s %s", answered+1, running[0].Import, running[0].Key, want.Import, want.Key)
	}
}

// Record runs the case's script, and returns the case with what came of it.
func (c RunCase) Record(ctx context.Context, m *vm.Module) (RunCase, error) {
	var script []writtenCall
	for _, a := range c.Script {
		script = append(script, writtenCall{Import: a.Import, Key: a.Key, Value: a.Value, Error: a.Error})
	}
	return c.record(ctx, m, follow(script))
}

func (c RunCase) record(ctx context.Context, m *vm.Module, choose chooser) (RunCase, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	p := &player{grants: c.grants, choose: choose, fail: fail, answers: []Answer{}}
	journal := vm.MemoryJournal{}
	config := vm.Config{Input: c.Input, Effects: p, Model: p, Locker: p, Journal: &journal}
	if c.Caller {
		config.Model = nil
	}
	var err error
	c.Result, err = m.Run(ctx, config)
	c.Script, c.Journal = p.answers, journal
	return c, cmp.Or(context.Cause(ctx), err)
}

// player is the effects and the model of a case. As the run's locker it lets one
// call go at a time, which fixes the order of delivery.
type player struct {
	grants func(string) bool
	choose chooser
	fail   func(error)
	gates  sync.Map // call id → chan struct{}, closed when the call may go

	answers []Answer
	current writtenCall
}

func (p *player) gate(call *vm.Call) chan struct{} {
	gate, _ := p.gates.LoadOrStore(call.ID, make(chan struct{}))
	return gate.(chan struct{})
}

func (p *player) Keep(running []*vm.Call) {
	if len(running) == 0 {
		return
	}
	// The host answers these by itself.
	if i := slices.IndexFunc(running, func(c *vm.Call) bool { return c.Import == ir.ImportSleep || !p.grants(c.Import) }); i >= 0 {
		close(p.gate(running[i]))
		return
	}
	call, answer, err := p.choose(len(p.answers), running)
	if err != nil {
		p.fail(err)
		return
	}
	p.current = answer
	p.answers = append(p.answers, Answer{call.ID, call.Import, call.Key, answer.Value, answer.Error})
	close(p.gate(call))
}

func (p *player) Acquire(ctx context.Context, call *vm.Call) error {
	select {
	case <-p.gate(call):
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (p *player) Offers(name string) bool { return p.grants(name) }

func (p *player) Perform(_ context.Context, call *vm.Call) (any, error) { return p.answer(call.Args) }

func (p *player) Fill(_ context.Context, slot *vm.Slot) (*vm.Answer, error) {
	args := map[string]any{"rules": slot.Rules, "prompt": slot.Prompt, "tools": slot.Tools}
	if n := len(slot.Turns); n > 0 {
		args["results"], args["rejected"] = slot.Turns[n-1].Results, slot.Turns[n-1].Rejected
	}
	value, err := p.answer(args)
	return &vm.Answer{Value: value, By: "script"}, err
}

func (p *player) answer(args any) (json.RawMessage, error) {
	var got any
	if err := convert(args, &got); err != nil {
		p.fail(err)
	} else if want := p.current.Args; want != nil && !holds(got, want) {
		p.fail(fmt.Errorf("call %d has %q, want %q", len(p.answers), got, want))
	}
	if e := p.current.Error; e != nil {
		return nil, e
	}
	return p.current.Value, nil
}

// holds reports whether got equals want, but for further keys.
func holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, _ := got.(map[string]any)
		for key, value := range want {
			if !holds(object[key], value) {
				return false
			}
		}
		return true
	case []any:
		list, _ := got.([]any)
		return slices.EqualFunc(list, want, holds)
	}
	return got == want
}
