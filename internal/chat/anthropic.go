package chat

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
)

// AnthropicBaseURL is where Anthropic itself serves models.
const AnthropicBaseURL = "https://api.anthropic.com"

// anthropicMaxTokens is sent when a request sets no bound, since the API needs one.
const anthropicMaxTokens = 32000

// Anthropic is a [Client] for the Messages API.
type Anthropic struct {
	Endpoint
	Bearer bool // the key is a token for the Authorization header, as gateways use

	limit atomic.Int64 // on this model's output, once the server has named one
}

// Send implements [Client].
func (c *Anthropic) Send(ctx context.Context, r *Request) (*Reply, error) {
	bound := cmp.Or(r.MaxTokens, c.MaxTokens, anthropicMaxTokens)
	if limit := int(c.limit.Load()); limit > 0 {
		bound = min(bound, limit)
	}
	for {
		reply, err := c.send(ctx, r, bound)
		failure, _ := errors.AsType[*Error](err)
		if failure == nil || failure.Kind != Invalid && failure.Kind != Overflow || !mentions(failure.Message, "max_tokens") || bound <= leastBound {
			return reply, err
		}
		if failure.Kind == Overflow { // the prompt fits, but not with so long a reply
			bound /= 2
			continue
		}
		bound = limitIn(failure.Message, bound)
		c.limit.Store(int64(bound))
	}
}

// leastBound is below every model's limit on output.
const leastBound = 1024

// limitIn returns the limit that a refusal of bound names, or else half of bound.
func limitIn(message string, bound int) int {
	for _, digits := range strings.FieldsFunc(message, func(r rune) bool { return r < '0' || r > '9' }) {
		if n, err := strconv.Atoi(digits); err == nil && leastBound <= n && n < bound {
			return n
		}
	}
	return bound / 2
}

func (c *Anthropic) send(ctx context.Context, r *Request, bound int) (*Reply, error) {
	cached := object{"type": "ephemeral"}
	body := object{"model": c.Model, "max_tokens": bound, "stream": true}
	if r.Greedy {
		body["temperature"] = 0
	}
	system := r.System
	if r.Schema != nil {
		if schema, closed := closeSchema(r.Schema, anthropicDialect); closed {
			body["output_config"] = object{"format": object{"type": "json_schema", "schema": schema}}
		} else {
			system = strings.TrimSpace(system + "\n\nReply with only JSON that fits this schema: " + string(r.Schema))
		}
	}
	if system != "" {
		body["system"] = []object{{"type": "text", "text": system, "cache_control": cached}}
	}
	var tools, messages []object
	for _, tool := range r.Tools {
		tools = append(tools, object{"name": tool.Name, "description": tool.Description, "input_schema": tool.Schema})
	}
	for i, m := range r.Messages {
		role, content := anthropicContent(m)
		// Writing to the cache costs extra, so the conversation is only marked
		// when tools make another turn likely.
		if last, ok := content[len(content)-1].(object); ok && tools != nil && i == len(r.Messages)-1 {
			last["cache_control"] = cached
		}
		messages = append(messages, object{"role": role, "content": content})
	}
	if body["messages"] = messages; tools != nil {
		body["tools"] = tools
	}
	header := http.Header{"Anthropic-Version": {"2023-06-01"}}
	if c.Bearer {
		header.Set("Authorization", "Bearer "+c.Key)
	} else if c.Key != "" {
		header.Set("X-Api-Key", c.Key)
	}
	path := "/v1/messages"
	if strings.HasSuffix(strings.TrimRight(c.BaseURL, "/"), "/v1") {
		path = "/messages"
	}
	return c.post(ctx, path, header, body, func() decoder { return new(anthropicDecoder) })
}

func anthropicContent(m Message) (role string, content []any) {
	for _, block := range m.Reasoning {
		content = append(content, block)
	}
	for _, result := range m.Results {
		content = append(content, object{"type": "tool_result", "tool_use_id": result.ID, "content": result.Text, "is_error": result.Failed})
	}
	if blank := strings.TrimSpace(m.Text) == ""; !blank {
		content = append(content, object{"type": "text", "text": m.Text})
	} else if len(m.Results)+len(m.Calls) == 0 {
		content = append(content, object{"type": "text", "text": "(empty)"}) // the API refuses a blank message
	}
	for _, call := range m.Calls {
		content = append(content, object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": argsObject(call)})
	}
	if m.Assistant {
		return "assistant", content
	}
	return "user", content
}
