package conformance

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/svm/svm/vm"
)

// patience bounds a run whose script waits for a call that never comes.
const patience = time.Minute

// Record runs the case's script, and returns the case with what came of it.
func (c RunCase) Record(ctx context.Context, m *vm.Module) (RunCase, error) {
	var calls []writtenCall
	for _, a := range c.Script {
		calls = append(calls, writtenCall{Import: a.Import, Key: a.Key, Value: a.Value, Error: a.Error})
	}
	return c.record(ctx, m, calls)
}

func (c RunCase) record(ctx context.Context, m *vm.Module, calls []writtenCall) (RunCase, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	p := &player{grants: c.grants, calls: calls, answers: make([]Answer, len(calls)), slots: map[string]vm.Event{}}
	for range len(calls) + 1 {
		p.turns = append(p.turns, make(chan struct{}))
	}
	close(p.turns[0])
	journal := vm.MemoryJournal{}
	config := vm.Config{Input: c.Input, Effects: p, Model: p, Journal: &journal, Observe: p.observe}
	if c.Caller {
		config.Model = nil
	}
	var err error
	c.Result, err = m.Run(ctx, config)
	c.Script, c.Journal = p.answers, journal
	if p.next < len(calls) {
		err = errors.Join(err, fmt.Errorf("only %d calls of %d were answered", p.next, len(calls)))
	}
	return c, errors.Join(p.err, err)
}

// player is the effects and the model of a case. It holds each call back until
// the one before it in the script is journalled, which fixes the order of delivery.
type player struct {
	grants func(string) bool
	calls  []writtenCall
	turns  []chan struct{} // each is closed when that call may return

	mu      sync.Mutex
	answers []Answer
	slots   map[string]vm.Event // by step, its last begin
	next    int                 // the calls that have been journalled
	err     error
}

func (p *player) Offers(name string) bool { return p.grants(name) }

func (p *player) Perform(ctx context.Context, call *vm.Call) (any, error) {
	return p.answer(ctx, Answer{ID: call.ID, Import: call.Import, Key: call.Key}, call.Key, call.Args)
}

func (p *player) Fill(ctx context.Context, slot *vm.Slot) (*vm.Answer, error) {
	args := map[string]any{"rules": slot.Rules, "prompt": slot.Prompt, "tools": slot.Tools}
	if n := len(slot.Turns); n > 0 {
		args["results"], args["rejected"] = slot.Turns[n-1].Results, slot.Turns[n-1].Rejected
	}
	p.mu.Lock()
	begin := p.slots[slot.Step]
	p.mu.Unlock()
	value, err := p.answer(ctx, Answer{ID: begin.Call, Import: begin.Import, Key: begin.Key}, slot.Step, args)
	return &vm.Answer{Value: value, By: "script"}, err
}

func (p *player) observe(e vm.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case e.Kind == vm.EntryBegin:
		p.slots[e.Step.ID] = e
	case (e.Kind == vm.EntryEnd || e.Kind == vm.EntryHold) && p.next < len(p.calls) && p.answers[p.next].ID == e.Call:
		p.next++
		close(p.turns[p.next])
	}
}

func (p *player) answer(ctx context.Context, a Answer, alias string, args any) (json.RawMessage, error) {
	i, err := p.claim(a, alias, args)
	if err != nil {
		return nil, err
	}
	select {
	case <-p.turns[i]:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if e := p.calls[i].Error; e != nil {
		return nil, e
	}
	return p.calls[i].Value, nil
}

// claim finds the first line of the script that a call fits and no other has taken.
func (p *player) claim(a Answer, alias string, args any) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var got any
	err := convert(args, &got)
	for i, want := range p.calls {
		if p.answers[i].ID != 0 || want.Import != a.Import || want.Key != "" && want.Key != a.Key && want.Key != alias {
			continue
		}
		if want.Args != nil && !holds(got, want.Args) {
			p.err = cmp.Or(p.err, fmt.Errorf("call %d has %q, want %q", i+1, got, want.Args))
		}
		a.Value, a.Error = want.Value, want.Error
		p.answers[i] = a
		return i, err
	}
	p.err = cmp.Or(p.err, fmt.Errorf("unexpected call %s to %s with %q", a.Key, a.Import, got))
	return 0, p.err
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
