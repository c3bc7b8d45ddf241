package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
)

// Where OpenAI and OpenRouter serve models.
const (
	OpenAIBaseURL     = "https://api.openai.com/v1"
	OpenRouterBaseURL = "https://openrouter.ai/api/v1"
)

// compatibleMaxTokens bounds a reply from any other server, since a local one
// lets a model that repeats itself go on for ever.
const compatibleMaxTokens = 16384

// OpenAI is a [Client] for Chat Completions. Its BaseURL includes any /v1.
type OpenAI struct {
	Endpoint

	learned atomic.Uint32 // quirks
}

// quirks are what a server has turned out not to take.
type quirks uint32

const (
	noStream   quirks = 1 << iota // or no stream_options; a whole reply gives its usage unasked
	noSystem                      // the model's template has no system role
	noOldBound                    // max_tokens must be max_completion_tokens
	noBound                       // the model's own limit is below ours
)

type object = map[string]any

// Send implements [Client]. A refused request is not billed, so it is sent again
// without whatever was refused.
func (c *OpenAI) Send(ctx context.Context, r *Request) (*Reply, error) {
	q := quirks(c.learned.Load())
	if c.at(OpenAIBaseURL) {
		q |= noOldBound
	}
	for {
		reply, err := c.send(ctx, r, q)
		failure, _ := errors.AsType[*Error](err)
		if failure == nil {
			c.learned.Or(uint32(q))
			return reply, err
		}
		switch {
		case q&noStream == 0 && failure.Refuses("stream_options", "include_usage", "streaming", "to stream", "'stream'"):
			q |= noStream
		case q&noSystem == 0 && r.System != "" && failure.Refuses("system role", "role 'system'", "roles must alternate"):
			q |= noSystem
		case q&noOldBound == 0 && failure.Refuses("use 'max_completion_tokens'"):
			q |= noOldBound
		case q&noBound == 0 && (failure.Kind == Invalid || failure.Kind == Overflow) &&
			mentions(failure.Message, "max_tokens", "max_completion_tokens", "max_new_tokens", "in the completion", "output tokens"):
			q |= noBound
		default:
			return nil, err
		}
	}
}

func (c *OpenAI) at(url string) bool { return strings.TrimRight(c.BaseURL, "/") == url }

func (c *OpenAI) send(ctx context.Context, r *Request, q quirks) (*Reply, error) {
	messages := openAIMessages(r)
	switch {
	case r.System == "":
	case q&noSystem != 0:
		messages[0]["content"] = r.System + "\n\n" + r.Messages[0].Text
	case c.at(OpenRouterBaseURL) && strings.HasPrefix(c.Model, "anthropic/"): // these cache only what is marked
		marked := []object{{"type": "text", "text": r.System, "cache_control": object{"type": "ephemeral"}}}
		messages = slices.Insert(messages, 0, object{"role": "system", "content": marked})
	default:
		messages = slices.Insert(messages, 0, object{"role": "system", "content": r.System})
	}
	body := object{"model": c.Model, "messages": messages}
	if q&noStream == 0 {
		body["stream"], body["stream_options"] = true, object{"include_usage": true}
	}
	bound := cmp.Or(r.MaxTokens, c.MaxTokens)
	if bound == 0 && !c.at(OpenAIBaseURL) && !c.at(OpenRouterBaseURL) {
		bound = compatibleMaxTokens
	}
	switch {
	case bound == 0 || q&noBound != 0:
	case q&noOldBound != 0:
		body["max_completion_tokens"] = bound
	default:
		body["max_tokens"] = bound
	}
	if r.Greedy {
		body["temperature"] = 0
	}
	if r.Penalise {
		body["frequency_penalty"] = 0.3
	}
	if r.Schema != nil {
		schema, strict := CloseForOpenAI(r.Schema)
		if r.Grammar {
			schema, strict = grammarSchema(r.Schema), true
		}
		body["response_format"] = object{"type": "json_schema", "json_schema": object{"name": "answer", "schema": schema, "strict": strict}}
	}
	var tools []object
	for _, tool := range r.Tools {
		tools = append(tools, object{"type": "function", "function": object{"name": tool.Name, "description": tool.Description, "parameters": tool.Schema}})
	}
	if tools != nil {
		body["tools"] = tools
	}
	header := http.Header{}
	if c.Key != "" {
		header.Set("Authorization", "Bearer "+c.Key)
	}
	return c.post(ctx, "/chat/completions", header, body, func() decoder { return new(openAIDecoder) })
}

func openAIMessages(r *Request) []object {
	var messages []object
	for _, m := range r.Messages {
		for _, result := range m.Results {
			messages = append(messages, object{"role": "tool", "tool_call_id": result.ID, "content": result.Text})
		}
		if !m.Assistant {
			if m.Text != "" || len(m.Results) == 0 {
				messages = append(messages, object{"role": "user", "content": m.Text})
			}
			continue
		}
		message := object{"role": "assistant", "content": m.Text}
		var calls []object
		for _, call := range m.Calls {
			calls = append(calls, object{"id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": string(argsObject(call))}})
		}
		if calls != nil {
			message["tool_calls"] = calls
		}
		if m.Reasoning != nil {
			message["reasoning_details"] = m.Reasoning
		}
		messages = append(messages, message)
	}
	return messages
}

// argsObject returns a call's arguments as servers will take them back.
func argsObject(call Call) json.RawMessage {
	if args := strings.TrimSpace(call.Args); strings.HasPrefix(args, "{") && json.Valid([]byte(args)) {
		return json.RawMessage(args)
	}
	return json.RawMessage("{}")
}
