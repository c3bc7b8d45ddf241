package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/svm/svm/internal/chat"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// dialogue is a slot as one model is to see it.
type dialogue struct {
	slot *vm.Slot
	by   string
	Style
	blind     bool // the server enforces a schema without showing it to the model
	keepTurns int  // how many of the latest turns keep their tools' output; negative is all
}

// move is an agent's answer.
type move struct {
	Calls  []moveCall      `json:"calls,omitempty"`
	Result json.RawMessage `json:"result,omitempty"`
}

type moveCall struct {
	Tool string          `json:"tool"`
	Args json.RawMessage `json:"args"`
}

// answerKey holds an answer that is not an object, since providers constrain only objects.
const answerKey = "answer"

func (d dialogue) native() bool { return d.slot.Kind == vm.KindAgent && d.Tools == toolsNative }

func (d dialogue) constrained() bool { return d.Decoding != decodePrompt }

func (d dialogue) request() *chat.Request {
	r := &chat.Request{System: d.slot.Rules, Grammar: d.Decoding == decodeGrammar, Greedy: d.Guided}
	prompt := d.slot.Prompt
	switch {
	case d.native():
		r.System = paragraphs("Use as few turns as you can. Calls run in order until one fails.", r.System)
		r.Tools = d.nativeTools()
	case d.slot.Kind == vm.KindAgent:
		r.System = paragraphs(r.System, d.toolManual())
		if d.constrained() {
			r.Schema = d.moveSchema()
		}
	case typeOf(d.slot.Schema).Format == ir.FormatPlain && !d.Guided: // the question says how to answer it
	default:
		schema := d.slot.Schema
		if d.wrapped() && (d.constrained() || d.Guided) {
			schema = objectWith(answerKey, schema)
		}
		if d.constrained() {
			r.Schema = schema
		}
		if d.Guided {
			t := typeOf(d.slot.Schema)
			r.Messages, prompt = example(t), guided(prompt, t)
			r.Penalise = d.Decoding == decodeGrammar && hasOpenList(t)
		} else if d.blind || !d.constrained() {
			prompt = paragraphs(prompt, "Reply with only JSON that fits this schema: "+string(schema))
		}
	}
	r.Messages = append(r.Messages, chat.Message{Text: prompt})
	for i, turn := range d.slot.Turns {
		said := d.said(i, turn)
		r.Messages = append(r.Messages, said, d.heard(said, turn, d.keepTurns >= 0 && i < len(d.slot.Turns)-d.keepTurns))
	}
	return r
}

// wrapped reports whether an ask's answer travels under answerKey.
func (d dialogue) wrapped() bool { return !isObject(typeOf(d.slot.Schema)) }

func isObject(t *ir.Type) bool { return slices.Equal(t.Type, ir.Names{"object"}) }

func typeOf(schema json.RawMessage) *ir.Type {
	t := new(ir.Type)
	_ = json.Unmarshal(schema, t) // a schema that does not parse allows anything
	return t
}

func objectWith(key string, schema json.RawMessage) json.RawMessage {
	return fmt.Appendf(nil, `{"type":"object","properties":{%q:%s},"required":[%[1]q],"additionalProperties":false}`, key, schema)
}

// toolManual explains the tools to a model that has no calls of its own.
func (d dialogue) toolManual() string {
	lines := []string{"Tools:"}
	for _, tool := range d.slot.Tools {
		var schema struct{ Properties json.RawMessage }
		_ = json.Unmarshal(tool.Schema, &schema) // a tool without properties is listed without
		lines = append(lines, fmt.Sprintf("- %s %s: %s", tool.Name, cmp.Or(string(schema.Properties), "{}"), tool.Description))
	}
	return strings.Join(append(lines,
		`Reply with only JSON: {"calls":[{"tool":NAME,"args":{…}}]} to use tools, or {"result":RESULT} when the job is done.`,
		"RESULT must fit this schema: "+string(d.slot.Schema)), "\n")
}

func (d dialogue) moveSchema() json.RawMessage {
	var calls []string
	for _, tool := range d.slot.Tools {
		calls = append(calls, fmt.Sprintf(`{"type":"object","properties":{"tool":{"enum":[%s]},"args":%s},"required":["tool","args"]}`, quoted(tool.Name), tool.Schema))
	}
	if calls == nil || d.Decoding == decodeGrammar && d.stuck() {
		return objectWith("result", d.slot.Schema)
	}
	if d.Decoding == decodeGrammar { // one move at a time, and never an empty one
		one := fmt.Appendf(nil, `{"type":"array","items":{"anyOf":[%s]},"minItems":1,"maxItems":1}`, strings.Join(calls, ","))
		return fmt.Appendf(nil, `{"anyOf":[%s,%s]}`, objectWith("calls", one), objectWith("result", d.slot.Schema))
	}
	return fmt.Appendf(nil, `{"type":"object","properties":{"calls":{"type":"array","items":{"anyOf":[%s]}},"result":%s}}`, strings.Join(calls, ","), d.slot.Schema)
}

// stuck reports whether the model has made the same calls twice running, to the same end.
func (d dialogue) stuck() bool {
	turns, n := d.slot.Turns, len(d.slot.Turns)
	return n > 1 && turns[n-1].Rejected == "" && bytes.Equal(turns[n-1].Answer.Value, turns[n-2].Answer.Value) &&
		reflect.DeepEqual(turns[n-1].Results, turns[n-2].Results)
}

// said returns an earlier answer as the assistant's message: as this model sent
// it, or rebuilt if another gave it.
func (d dialogue) said(n int, turn vm.Turn) chat.Message {
	var m chat.Message
	if turn.Answer.By == d.by && json.Unmarshal(turn.Answer.State, &m) == nil && (d.native() || m.Calls == nil) {
		return m
	}
	m = chat.Message{Assistant: true, Text: cmp.Or(string(turn.Answer.Value), "(no answer)")}
	var mv move
	if !d.native() || json.Unmarshal(turn.Answer.Value, &mv) != nil || len(mv.Calls) == 0 {
		return m
	}
	m.Text = ""
	for i, call := range mv.Calls {
		m.Calls = append(m.Calls, chat.Call{ID: fmt.Sprintf("call_%d_%d", n, i), Name: call.Tool, Args: string(call.Args)})
	}
	return m
}

// heard returns what came of an answer as the user's message.
func (d dialogue) heard(said chat.Message, turn vm.Turn, elide bool) chat.Message {
	var m chat.Message
	show := func(r vm.ToolResult) string {
		if text := ResultText(r); !elide || len(text) < 400 {
			return text
		}
		return "[this output was dropped to fit the context; repeat the call if you need it]"
	}
	results := turn.Results
	for _, call := range said.Calls {
		result := chat.Result{ID: call.ID, Text: "not run", Failed: true}
		if call.Name == d.finishName() {
			result.Text = "not accepted"
		} else if len(results) > 0 {
			result.Text, result.Failed, results = show(results[0]), !results[0].OK, results[1:]
		}
		m.Results = append(m.Results, result)
	}
	for _, r := range results {
		m.Text = paragraphs(m.Text, fmt.Sprintf("%s gave:\n%s", r.Tool, show(r)))
	}
	if turn.Rejected != "" {
		m.Text = paragraphs(m.Text, "That answer was not accepted: "+turn.Rejected)
	}
	return m
}

// ResultText returns a tool's result as a model or a person reads it.
func ResultText(r vm.ToolResult) string {
	lines := []string{r.Text, r.Stdout, r.Stderr}
	if r.Code != nil && *r.Code != 0 {
		lines = append(lines, fmt.Sprintf("(exit code %d)", *r.Code))
	}
	if r.Status != 0 && !r.OK {
		lines = append(lines, fmt.Sprintf("(status %d)", r.Status))
	}
	if e := r.Error; e != nil {
		lines = append(lines, e.Code+": "+e.Message, e.Hint)
	}
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], "\n")
	}
	return cmp.Or(strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n"), "ok")
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

func quoted(text string) json.RawMessage {
	data, _ := json.Marshal(text) // a string always marshals
	return data
}
