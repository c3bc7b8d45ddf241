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
	streamed, signed                                strings.Builder // its text, thinking or input; its signature
}

type anthropicUsage struct {
	Input  count `json:"input_tokens"`
	Read   count `json:"cache_read_input_tokens"`
	Write  count `json:"cache_creation_input_tokens"`
	Output count `json:"output_tokens"`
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
	d.order, d.stop, d.usage = message.Content, message.Stop, message.Usage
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
		block.signed.WriteString(event.Delta.Signature)
	}
	d.stop = cmp.Or(event.Delta.Stop, d.stop)
	return nil
}

func (d *anthropicDecoder) reply(closed bool) (*Reply, error) {
	if d.stop == "" && (!closed || d.order == nil) {
		return nil, errCutShort
	}
	stop, err := stopOf(d.stop)
	if err != nil {
		return nil, err
	}
	u := d.usage
	out := &Reply{Message{Assistant: true}, stop, Usage{Input: int(u.Input) + int(u.Read) + int(u.Write), CacheRead: int(u.Read), CacheWrite: int(u.Write), Output: int(u.Output)}}
	keep := func(block object) {
		data, _ := json.Marshal(block) // only strings
		out.Reasoning = append(out.Reasoning, data)
	}
	var text strings.Builder
	for _, block := range d.order {
		if block == nil {
			continue
		}
		switch streamed := block.streamed.String(); block.Type {
		case "text":
			text.WriteString(block.Text + streamed)
		case "tool_use":
			out.Calls = append(out.Calls, Call{ID: block.ID, Name: block.Name, Args: cmp.Or(streamed, string(block.Input))})
		case "thinking":
			if signature := block.Signature + block.signed.String(); signature != "" {
				keep(object{"type": block.Type, "thinking": block.Thinking + streamed, "signature": signature})
			}
		case "redacted_thinking":
			keep(object{"type": block.Type, "data": block.Data})
		}
	}
	out.Text = text.String()
	nameCalls(out.Calls)
	return out, nil
}
