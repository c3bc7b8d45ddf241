package chat

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

type anthropicDecoder struct {
	blocks map[int]*anthropicBlock
	order  []*anthropicBlock
	stop   string
	usage  anthropicUsage
}

type anthropicBlock struct {
	Type, ID, Name, Text, Thinking, Signature, Data string
	Input                                           json.RawMessage
	streamed                                        strings.Builder // its text, thinking or input
}

// anthropicUsage is cumulative, and a later event may leave a count out.
type anthropicUsage struct {
	Input  int `json:"input_tokens"`
	Read   int `json:"cache_read_input_tokens"`
	Write  int `json:"cache_creation_input_tokens"`
	Output int `json:"output_tokens"`
}

func (d *anthropicDecoder) whole(body []byte) error {
	var message struct {
		Content []*anthropicBlock
		Stop    string `json:"stop_reason"`
		Usage   anthropicUsage
	}
	if err := json.Unmarshal(body, &message); err != nil {
		return fmt.Errorf("the reply cannot be read: %w", err)
	}
	d.order, d.stop, d.usage = message.Content, cmp.Or(message.Stop, "end_turn"), message.Usage
	return nil
}

func (d *anthropicDecoder) event(data []byte) error {
	var event struct {
		Index   int
		Message struct{ Usage *anthropicUsage }
		Block   *anthropicBlock `json:"content_block"`
		Usage   *anthropicUsage
		Delta   struct {
			Text, Thinking, Signature string
			JSON                      string `json:"partial_json"`
			Stop                      string `json:"stop_reason"`
		}
	}
	event.Message.Usage, event.Usage = &d.usage, &d.usage
	if err := json.Unmarshal(data, &event); err != nil {
		return fmt.Errorf("the reply cannot be read: %w", err)
	}
	if event.Block != nil {
		if d.blocks == nil {
			d.blocks = map[int]*anthropicBlock{}
		}
		d.blocks[event.Index], d.order = event.Block, append(d.order, event.Block)
	}
	if block := d.blocks[event.Index]; block != nil {
		block.streamed.WriteString(event.Delta.Text + event.Delta.Thinking + event.Delta.JSON)
		block.Signature += event.Delta.Signature
	}
	d.stop = cmp.Or(event.Delta.Stop, d.stop)
	return nil
}

func (d *anthropicDecoder) reply() (*Reply, error) {
	u := d.usage
	out := &Reply{Message: Message{Assistant: true}, Usage: Usage{Input: u.Input + u.Read + u.Write, CacheRead: u.Read, CacheWrite: u.Write, Output: u.Output}}
	switch d.stop {
	case "":
		return nil, errCutShort
	case "max_tokens", "model_context_window_exceeded":
		out.Stop = CutOff
	case "refusal":
		out.Stop = Refused
	}
	keep := func(block object) {
		data, _ := json.Marshal(block) // only strings
		out.Reasoning = append(out.Reasoning, data)
	}
	for _, block := range d.order {
		if block == nil {
			continue
		}
		switch streamed := block.streamed.String(); block.Type {
		case "text":
			out.Text += block.Text + streamed
		case "tool_use":
			out.Calls = append(out.Calls, Call{ID: block.ID, Name: block.Name, Args: cmp.Or(streamed, string(block.Input))})
		case "thinking":
			if block.Signature != "" {
				keep(object{"type": block.Type, "thinking": block.Thinking + streamed, "signature": block.Signature})
			}
		case "redacted_thinking":
			keep(object{"type": block.Type, "data": block.Data})
		}
	}
	return out, nil
}
