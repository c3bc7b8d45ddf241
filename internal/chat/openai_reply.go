package chat

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
)

type openAIDecoder struct {
	// Some streams give the whole message beside its deltas, so the two are kept apart.
	deltas, messages draft
	usage            openAIUsage
	reason           string
	begun            bool
}

type openAIUsage struct {
	Prompt     count `json:"prompt_tokens"`
	Completion count `json:"completion_tokens"`
	Cost       any   // OpenRouter's is a number
	Details    struct {
		Read  count `json:"cached_tokens"`
		Write count `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
}

// content is text, which some servers send as a list of parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Type, Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	var text strings.Builder
	for _, part := range parts {
		if part.Type == "text" {
			text.WriteString(part.Text)
		}
	}
	*c = content(text.String())
	return nil
}

type openAIMessage struct {
	Content   content
	Refusal   string
	Reasoning []object     `json:"reasoning_details"` // OpenRouter's
	ToolCalls []openAICall `json:"tool_calls"`
}

type openAICall struct {
	Index    int
	ID       string
	Function struct {
		Name      string
		Arguments json.RawMessage
	}
}

func (d *openAIDecoder) whole(body []byte) error { return d.event(body) }

func (d *openAIDecoder) event(data []byte) error {
	var chunk struct {
		Choices []struct {
			Delta, Message openAIMessage
			FinishReason   string `json:"finish_reason"`
		}
		Usage *openAIUsage
	}
	chunk.Usage = &d.usage
	if err := json.Unmarshal(data, &chunk); err != nil {
		return fmt.Errorf("the reply cannot be read: %w", err)
	}
	if len(chunk.Choices) == 0 {
		return nil
	}
	choice := chunk.Choices[0]
	d.deltas.add(choice.Delta, true)
	d.messages.add(choice.Message, false)
	if stop, err := stopOf(d.reason); stop == Finished && err == nil { // a last "stop" does not undo a "length"
		d.reason = cmp.Or(choice.FinishReason, d.reason)
	}
	d.begun = true
	return nil
}

func (d *openAIDecoder) reply(closed bool) (*Reply, error) {
	if !d.begun || d.reason == "" && !closed {
		return nil, errCutShort
	}
	stop, err := stopOf(d.reason)
	if err != nil {
		return nil, err
	}
	said := &d.deltas
	if said.silent() && !d.messages.silent() {
		said = &d.messages
	}
	if said.refused {
		stop = Refused
	}
	u := d.usage
	cost, _ := u.Cost.(float64)
	return &Reply{said.message(), stop, Usage{int(u.Prompt), int(u.Details.Read), int(u.Details.Write), int(u.Completion), max(cost, 0)}}, nil
}

// A draft is a message that comes in pieces.
type draft struct {
	text      strings.Builder
	refused   bool
	calls     []*draftCall
	open      map[int]*draftCall // by the stream's index
	reasoning []*draftReasoning
}

type draftCall struct {
	id, name string
	args     strings.Builder
}

type draftReasoning struct {
	block object
	key   string // of its text, if it may come in pieces
	text  strings.Builder
}

func (d *draft) silent() bool { return d.text.Len() == 0 && d.calls == nil }

func (d *draft) add(m openAIMessage, partial bool) {
	d.text.WriteString(string(m.Content) + m.Refusal)
	d.refused = d.refused || m.Refusal != ""
	for _, piece := range m.Reasoning {
		d.addReasoning(piece)
	}
	for _, piece := range m.ToolCalls {
		d.addCall(piece, partial)
	}
}

func (d *draft) addCall(piece openAICall, partial bool) {
	var args string
	if json.Unmarshal(piece.Function.Arguments, &args) != nil {
		args = string(piece.Function.Arguments) // an object in place of its text
	}
	call := d.open[piece.Index]
	if call == nil || !partial || call.precedes(piece.ID, piece.Function.Name, args) {
		if call = new(draftCall); d.open == nil {
			d.open = map[int]*draftCall{}
		}
		d.open[piece.Index], d.calls = call, append(d.calls, call)
	}
	call.id, call.name = cmp.Or(call.id, piece.ID), cmp.Or(call.name, piece.Function.Name)
	// Some servers open a call with empty arguments, and some close it with all of them again.
	if before := call.args.String(); args != "" && (before == "{}" || before == args && json.Valid([]byte(args))) {
		call.args.Reset()
	}
	call.args.WriteString(args)
}

// precedes reports whether a piece with c's index begins another call. Some
// servers number every call 0, and some repeat the name in every piece.
func (c *draftCall) precedes(id, name, args string) bool {
	switch {
	case name == "" || c.name == "":
		return false
	case name != c.name:
		return true
	case id != "" && c.id != "":
		return id != c.id
	}
	return strings.HasSuffix(c.args.String(), "}") && strings.HasPrefix(args, "{")
}

// addReasoning joins the pieces of a block, since its signature covers the whole.
func (d *draft) addReasoning(piece object) {
	kind, _ := piece["type"].(string)
	key := map[string]string{"reasoning.text": "text", "reasoning.summary": "summary"}[kind]
	n := len(d.reasoning)
	if n == 0 || key == "" || d.reasoning[n-1].key != key || !reflect.DeepEqual(d.reasoning[n-1].block["index"], piece["index"]) {
		d.reasoning = append(d.reasoning, &draftReasoning{block: piece, key: key})
	}
	last := d.reasoning[len(d.reasoning)-1]
	for name, value := range piece {
		if value != nil && value != "" {
			last.block[name] = value
		}
	}
	more, _ := piece[key].(string)
	last.text.WriteString(more)
}

func (d *draft) message() Message {
	m := Message{Assistant: true, Text: d.text.String()}
	for _, r := range d.reasoning {
		if r.key != "" {
			r.block[r.key] = r.text.String()
		}
		data, _ := json.Marshal(r.block) // it was just parsed
		m.Reasoning = append(m.Reasoning, data)
	}
	for _, call := range d.calls {
		m.Calls = append(m.Calls, Call{call.id, call.name, call.args.String()})
	}
	nameCalls(m.Calls)
	return m
}
