package chat

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

type openAIDecoder struct {
	out       Reply
	text      strings.Builder
	indexes   []int // of out.Calls, as the stream numbers them
	reasoning []object
	ended     bool
}

// content is text, which some servers send as a list of parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Type, Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	for _, part := range parts {
		if part.Type == "text" {
			*c += content(part.Text)
		}
	}
	return nil
}

type openAIMessage struct {
	Content   content
	Refusal   string
	Reasoning []object `json:"reasoning_details"` // OpenRouter's
	ToolCalls []struct {
		Index    int
		ID       string
		Function struct {
			Name      string
			Arguments json.RawMessage
		}
	} `json:"tool_calls"`
}

func (d *openAIDecoder) whole(body []byte) error {
	d.ended = true
	return d.event(body)
}

func (d *openAIDecoder) event(data []byte) error {
	var chunk struct {
		Choices []struct {
			Delta, Message openAIMessage
			FinishReason   string `json:"finish_reason"`
		}
		Usage *struct {
			Prompt     int `json:"prompt_tokens"`
			Completion int `json:"completion_tokens"`
			Cost       any // OpenRouter's is a number
			Details    struct {
				Read  int `json:"cached_tokens"`
				Write int `json:"cache_write_tokens"`
			} `json:"prompt_tokens_details"`
		}
	}
	if err := json.Unmarshal(data, &chunk); err != nil {
		return fmt.Errorf("the reply cannot be read: %w", err)
	}
	if u := chunk.Usage; u != nil {
		d.out.Usage = Usage{Input: u.Prompt, CacheRead: u.Details.Read, CacheWrite: u.Details.Write, Output: u.Completion}
		d.out.Usage.Cost, _ = u.Cost.(float64)
	}
	if len(chunk.Choices) == 0 {
		return nil
	}
	choice := chunk.Choices[0]
	d.add(choice.Delta)
	d.add(choice.Message)
	switch choice.FinishReason {
	case "length":
		d.out.Stop = CutOff
	case "content_filter":
		d.out.Stop = Refused
	case "error":
		return errCutShort
	}
	d.ended = d.ended || choice.FinishReason != ""
	return nil
}

func (d *openAIDecoder) add(m openAIMessage) {
	d.text.WriteString(string(m.Content) + m.Refusal)
	if m.Refusal != "" {
		d.out.Stop = Refused
	}
	for _, piece := range m.Reasoning {
		d.addReasoning(piece)
	}
	for _, piece := range m.ToolCalls {
		// Some servers number every call 0, and tell them apart only by id or name.
		i := len(d.indexes) - 1
		for i >= 0 && d.indexes[i] != piece.Index {
			i--
		}
		if i < 0 || piece.Function.Name != "" && d.out.Calls[i].Name != "" && (piece.ID == "" || piece.ID != d.out.Calls[i].ID) {
			i, d.indexes, d.out.Calls = len(d.indexes), append(d.indexes, piece.Index), append(d.out.Calls, Call{})
		}
		call := &d.out.Calls[i]
		call.ID, call.Name = cmp.Or(call.ID, piece.ID), cmp.Or(call.Name, piece.Function.Name)
		var args string
		if json.Unmarshal(piece.Function.Arguments, &args) != nil {
			args = string(piece.Function.Arguments) // an object in place of its text
		}
		call.Args += args
	}
}

// addReasoning joins the pieces of a block, since its signature covers the whole.
func (d *openAIDecoder) addReasoning(piece object) {
	kind, _ := piece["type"].(string)
	key := strings.TrimPrefix(kind, "reasoning.")
	n := len(d.reasoning)
	if n == 0 || key != "text" && key != "summary" || d.reasoning[n-1]["type"] != kind || fmt.Sprint(d.reasoning[n-1]["index"]) != fmt.Sprint(piece["index"]) {
		d.reasoning = append(d.reasoning, piece)
		return
	}
	block := d.reasoning[n-1]
	before, _ := block[key].(string)
	more, _ := piece[key].(string)
	for name, value := range piece {
		if value != nil && value != "" {
			block[name] = value
		}
	}
	block[key] = before + more
}

func (d *openAIDecoder) reply() (*Reply, error) {
	d.out.Assistant, d.out.Text = true, d.text.String()
	if !d.ended {
		return nil, errCutShort
	}
	for _, block := range d.reasoning {
		data, _ := json.Marshal(block) // it was just parsed
		d.out.Reasoning = append(d.out.Reasoning, data)
	}
	for i := range d.out.Calls {
		call := &d.out.Calls[i]
		if call.ID == "" || slices.ContainsFunc(d.out.Calls[:i], func(c Call) bool { return c.ID == call.ID }) {
			call.ID = fmt.Sprintf("call_%d", i)
		}
	}
	return &d.out, nil
}
