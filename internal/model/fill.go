package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/svm/svm/internal/chat"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// filler fills slots with one chat model.
type filler struct {
	name   string
	client chat.Client
	price  Price
	style  Style
	blind  bool // see [dialogue]
	// noTools is set once the server has refused tools.
	noTools atomic.Bool
}

func (f *filler) Fill(ctx context.Context, slot *vm.Slot) (*vm.Answer, error) {
	if slot.Parts > 0 && (f.style.Split || !f.style.holds(slot)) {
		return nil, vm.ErrSplit
	}
	answer, err := f.fill(ctx, slot, f.style, 0)
	if failure, ok := errors.AsType[*chat.Error](err); ok && failure.Kind == chat.Overflow && slot.Parts > 0 {
		return nil, vm.ErrSplit
	} else if err != nil {
		return nil, explain(f.name, err)
	}
	return answer, nil
}

// fill puts a slot to the model in a style. A bound, if not 0, limits the tokens of each reply.
func (f *filler) fill(ctx context.Context, slot *vm.Slot, style Style, bound int) (*vm.Answer, error) {
	if style.MaxTools > 0 && len(slot.Tools) > style.MaxTools {
		fewer := *slot
		fewer.Tools = likeliestTools(slot, style.MaxTools)
		slot = &fewer
	}
	// A rejection concerns the whole object, so the next answer is asked for whole.
	if t := typeOf(slot.Schema); style.Fields && slot.Kind == vm.KindAsk && len(slot.Turns) == 0 && isObject(t) && len(t.Properties) > 1 {
		return f.byField(ctx, slot, t, style, bound)
	}
	d := dialogue{slot: slot, by: f.name, Style: style, blind: f.blind, keepTurns: style.turnsToKeep(slot)}
	for {
		if f.noTools.Load() {
			d.Tools = toolsPrompted
		}
		request := d.request()
		request.MaxTokens = bound
		reply, err := f.client.Send(ctx, request)
		if err == nil {
			if request.Penalise && reply.Stop == chat.CutOff {
				if text := endLoop(reply.Text); text != "" {
					reply.Text, reply.Stop = text, chat.Finished
				}
			}
			return f.answer(d, reply), nil
		}
		// A request that was refused is not billed, so these cost only time.
		switch failure, ok := errors.AsType[*chat.Error](err); {
		case !ok:
			return nil, err
		case failure.Kind == chat.Garbled:
			return &vm.Answer{By: f.name, Problem: "the reply was not in the form asked for"}, nil
		case failure.Kind == chat.Overflow && len(slot.Turns) > 0 && d.keepTurns != 0:
			if d.keepTurns < 0 {
				d.keepTurns = len(slot.Turns)
			}
			d.keepTurns /= 2
		case request.Schema != nil && failure.Refuses("response_format", "schema", "output_config", "output format", "grammar", "structured output"):
			// Only for this slot: it may be one schema that the server cannot take.
			d.Decoding = decodePrompt
		case request.Tools != nil && failure.Refuses("tool", "function call", "schema for function", "reasoning_content"):
			// Some servers refuse a loose type for a tool, or want their reasoning back with each call.
			f.noTools.Store(true)
		default:
			return nil, err
		}
	}
}

func (f *filler) answer(d dialogue, reply *chat.Reply) *vm.Answer {
	u := reply.Usage
	a := &vm.Answer{By: f.name, Usage: vm.Usage{ModelCalls: 1, InputTokens: u.Input, OutputTokens: u.Output, CachedTokens: u.CacheRead, Cost: f.price.Cost(u)}}
	switch reply.Stop {
	case chat.CutOff:
		a.Problem = "the reply was cut off at the limit on its length; give a shorter one, or do the work in parts"
		// Fewer bytes than tokens means that the tokens went on reasoning.
		if text := strings.TrimSpace(reply.Text); len(reply.Calls) == 0 && (len(text) < max(u.Output, 1) || strings.HasPrefix(text, "<think>")) {
			a.Problem = problemUnspoken
		}
	case chat.Refused:
		a.Problem = strings.TrimSuffix("the model refused: "+strings.TrimSpace(reply.Text), ": ")
	default:
		a.Value, a.Problem = d.read(reply.Message)
		a.State, _ = json.Marshal(reply.Message) // only strings, and JSON that was parsed
	}
	return a
}

const problemUnspoken = "the reply was cut off before its answer began; think less"

// byField asks for an object's properties one at a time.
func (f *filler) byField(ctx context.Context, slot *vm.Slot, t *ir.Type, style Style, bound int) (*vm.Answer, error) {
	whole := &vm.Answer{By: f.name}
	var members []string
	for _, field := range t.Properties {
		part, kind := *slot, field.Type
		if !slices.Contains(t.Required, field.Name) {
			kind = &ir.Type{AnyOf: []*ir.Type{kind, {Type: ir.Names{"null"}}}}
		}
		part.Schema, _ = json.Marshal(kind) // it was parsed from JSON
		text, values := cutValues(slot.Prompt)
		if members != nil {
			text += "\nKnown so far: {" + strings.Join(members, ",") + "}"
		}
		part.Prompt = paragraphs(fmt.Sprintf("%s\nGive only the %s.", text, strings.ReplaceAll(field.Name, "_", " ")), values)
		answer, err := f.fill(ctx, &part, style, bound)
		if err != nil && members == nil {
			return nil, err
		} else if err != nil {
			// An answer, even a rejected one, keeps what has been spent in the journal.
			whole.Problem = fmt.Sprintf("no answer came for %s: %v", field.Name, err)
			return whole, nil
		}
		if whole.Usage.Add(answer.Usage); answer.Problem != "" {
			whole.Problem = field.Name + ": " + answer.Problem
			return whole, nil
		}
		members = append(members, fmt.Sprintf("%s:%s", quoted(field.Name), answer.Value))
	}
	whole.Value = json.RawMessage("{" + strings.Join(members, ",") + "}")
	return whole, nil
}
