package vm

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/svm/svm/ir"
)

// slotArgs is a call to svm:model. A slot's first call describes it; each later
// one says only what became of the last answer, which keeps a journal linear.
type slotArgs struct {
	Slot    int             `json:"slot"`
	Request string          `json:"request"`
	Rules   string          `json:"rules"`
	Prompt  Bytes           `json:"prompt"`
	Values  []span          `json:"values"`
	Schema  json.RawMessage `json:"schema"`
	Tools   []struct {
		Tool
		Import string `json:"import"`
	} `json:"tools"`
	Parts    int    `json:"parts"`
	Guidance string `json:"guidance"` // "for a caller", or "always" if there is no task

	Results  []ToolResult `json:"results"`
	Rejected string       `json:"rejected"`
	Invalid  bool         `json:"invalid"` // the last answer did not fit, so its request stands
}

// span is the place of a named value in a prompt, in bytes.
type span struct {
	Name       string
	Start, End int
}

// values cuts the slot's values out of its prompt.
func (a *slotArgs) values() map[string]string {
	values := make(map[string]string, len(a.Values))
	for _, v := range a.Values {
		if 0 <= v.Start && v.Start <= v.End && v.End <= len(a.Prompt) {
			values[v.Name] = string(a.Prompt[v.Start:v.End])
		}
	}
	return values
}

// conversation is a slot with its turns so far.
type conversation struct {
	Slot
	unaided  []Tool // its tools, but for the one that asks a person
	guidance string
	last     *slotArgs
}

// converse adds a call's news to its slot.
func (s *state) converse(p *pending, args *slotArgs) *conversation {
	c := s.slots[args.Slot]
	if c == nil {
		c = &conversation{guidance: args.Guidance, Slot: Slot{
			Kind: strings.TrimPrefix(p.Import, "svm:model."), Step: p.Step.ID,
			Rules: args.Rules, Prompt: strings.ToValidUTF8(string(args.Prompt), "\uFFFD"), Schema: args.Schema, Parts: args.Parts, Pure: p.Step.Pure && p.Import == ir.ImportAsk,
			Values: args.values(), Cwd: s.input.Cwd, SkillDir: s.input.SkillDir,
		}}
		for _, tool := range args.Tools {
			if needsGrant(tool.Import) && !s.offers(tool.Import) {
				continue
			}
			if c.Tools = append(c.Tools, tool.Tool); tool.Import != ir.ImportConfirm {
				c.unaided = append(c.unaided, tool.Tool)
			}
		}
		if s.slots == nil {
			s.slots = map[int]*conversation{}
		}
		s.slots[args.Slot] = c
	}
	if n := len(c.Turns); n > 0 {
		turn := &c.Turns[n-1]
		turn.Results, turn.Rejected = args.Results, args.Rejected
		if args.Invalid && turn.Answer.By == byCaller {
			s.usage.ModelCalls-- // the request is still unanswered
		}
	}
	c.last = args
	return c
}

// answered records the reply to a slot.
func (s *state) answered(p *pending, r reply, body endBody) {
	if body.Preset {
		if s.presets == nil {
			s.presets = map[string]int{}
		}
		s.presets[p.Step.ID]++
	}
	s.usage.Add(body.Usage)
	p.slot.Turns = append(p.slot.Turns, Turn{Answer: Answer{Value: r.Value, Problem: r.Problem, By: r.By, Usage: body.Usage, State: body.State}})
}

// request words what a waiting call needs.
func (s *state) request(p *pending) *Request {
	r := &Request{Step: p.Step.ID, Schema: json.RawMessage("{}"), Tools: []Tool{}, Results: []ToolResult{}}
	switch {
	case p.uncertain():
		r.ID, r.Kind = fmt.Sprintf("u%d.%d", p.ID, p.tries), KindUncertain
		r.Prompt = fmt.Sprintf("svm stopped while this was under way, so it may or may not have happened:\n%s\nRetry it, or skip it if it did.", describe(&p.Call))
		return r
	case p.hold.Prompt != "":
		r.ID, r.Kind, r.Prompt = fmt.Sprintf("a%d.%d", p.ID, p.tries), KindConfirm, p.hold.Prompt
		return r
	}
	c := p.slot
	r.ID, r.Kind, r.Tools = c.last.Request, c.Kind, append(r.Tools, c.unaided...) // a caller can ask its user itself
	r.Prompt = strings.TrimSpace(c.Rules + "\n\n" + c.Prompt)
	if r.Turn, r.Rejected = len(c.Turns), c.last.Rejected; r.Rejected != "" {
		r.Prompt += "\n\nThe last answer was not accepted: " + r.Rejected
	}
	if c.typed() {
		r.Schema = c.Schema
	}
	var earlier []string
	for _, turn := range c.Turns {
		if len(turn.Results) > 0 {
			r.History = append(r.History, earlier...)
			r.Results, earlier = turn.Results, callLines(turn)
		}
	}
	return r
}

// typed reports whether the slot takes an answer. Only a plain confirm does not.
func (c *conversation) typed() bool { return len(c.Schema) > 0 && string(c.Schema) != "null" }

// callLines gives one line for each call of a turn that ran.
func callLines(turn Turn) []string {
	var answer struct {
		Calls []struct {
			Args   json.RawMessage
			Values [][]Bytes
		}
	}
	_ = json.Unmarshal(turn.Answer.Value, &answer) // the guest ran these calls, so they parse
	var lines []string
	for i, result := range turn.Results[:min(len(turn.Results), len(answer.Calls))] {
		args, script := answer.Calls[i].Args, ShellArgs{Values: answer.Calls[i].Values}
		if len(script.Values) > 0 && json.Unmarshal(args, &script) == nil {
			args = marshal(map[string]Bytes{"script": Bytes(script.Display())})
		}
		line := fmt.Sprintf("%s %.160s", result.Tool, args)
		if !result.OK {
			line += " (failed)"
		}
		lines = append(lines, line)
	}
	return lines
}

// describe says what an effect does, for a person who must decide about it.
func describe(call *Call) string {
	switch args := call.Args.(type) {
	case *ShellArgs:
		return args.Display()
	case *WriteArgs:
		return "write to " + string(args.Path)
	case *FetchArgs:
		return args.Method + " " + args.URL
	case *ToolArgs:
		return fmt.Sprintf("%s.%s %s", args.Server, args.Tool, args.Args)
	}
	return call.Step.Summary
}

// callerAnswer returns the end of a slot that the caller, or a person, answers.
func callerAnswer(c *conversation, value json.RawMessage) endBody {
	if c.Kind == KindConfirm {
		return endBody{Reply: marshal(reply{Value: value, By: byPerson})}
	}
	return endBody{Reply: marshal(reply{Value: value, By: byCaller}), Usage: Usage{ModelCalls: 1}}
}

// preset returns the end of a slot that the run's input settles in advance.
func (s *state) preset(p *pending) (endBody, bool) {
	c, id := p.slot, p.Step.ID
	if !c.typed() {
		return callerAnswer(c, json.RawMessage("true")), p.Step.Kind == ir.Confirm && slices.Contains(s.input.Approve, id)
	}
	// A step's answers are not for the question that follows its failure.
	answers := s.input.Answers[id][min(s.presets[id], len(s.input.Answers[id])):]
	if len(answers) == 0 || string(p.Step.Kind) != c.Kind {
		return endBody{}, false
	}
	value := answers[0]
	if c.Kind == KindAgent && !isMove(value) {
		value = marshal(map[string]any{"result": value})
	}
	body := callerAnswer(c, value)
	body.Preset = true
	return body, true
}

// isMove reports whether value has the form of an agent's whole answer.
func isMove(value json.RawMessage) bool {
	var keys map[string]json.RawMessage
	if json.Unmarshal(value, &keys) != nil || len(keys) == 0 {
		return false
	}
	delete(keys, "calls")
	delete(keys, "result")
	return len(keys) == 0
}
