package agenttest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

type object = map[string]any

// A move is one turn of the scripted model: a call of a tool, or else its last words.
type move struct {
	namespace, tool string
	args            object
}

// A request is what an agent sent its model.
type request struct {
	body   string
	tools  []move
	result string // of the last call
}

// tool returns a call of the offered tool whose name ends so.
func (r request) tool(suffix string, args object) (move, bool) {
	joints := strings.NewReplacer("__", "_", "-", "_") // each agent has its own
	for _, t := range r.tools {
		if strings.HasSuffix(joints.Replace(t.namespace+"_"+t.tool), joints.Replace(suffix)) {
			t.args = args
			return t, true
		}
	}
	return move{}, false
}

// model plays a script over the three APIs that the agents speak.
type model struct {
	mu       sync.Mutex
	script   []func(request) move
	requests []request
	slots    int // requests from svm itself
}

func (m *model) play(script ...func(request) move) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script, m.requests = script, nil
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	data, _ := io.ReadAll(r.Body)
	var body struct {
		Model           string
		Tools           []object
		Messages, Input []object
	}
	if json.Unmarshal(data, &body) != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	if body.Model == "slots" {
		m.slots++
		chatReply(w, move{}, "", `["Faster parsing"]`)
		return
	}
	q := request{body: string(data), tools: toolsOf("", body.Tools)}
	for _, item := range append(body.Messages, body.Input...) {
		switch {
		case item["type"] == "function_call_output":
			q.result = textOf(item["output"])
		case item["role"] == "tool" || strings.Contains(fmt.Sprint(item["content"]), "type:tool_result"):
			q.result = textOf(item["content"])
		}
	}
	var next move
	if len(q.tools) > 0 { // a request with none asks for a title
		if turn := len(m.requests); turn < len(m.script) {
			next = m.script[turn](q)
		}
		m.requests = append(m.requests, q)
	}
	id := fmt.Sprint("call_", len(m.requests))
	switch {
	case strings.HasSuffix(r.URL.Path, "/responses"):
		responsesReply(w, next, id)
	case strings.HasSuffix(r.URL.Path, "/messages"):
		messagesReply(w, next, id)
	default:
		chatReply(w, next, id, "Finished.")
	}
}

func toolsOf(namespace string, tools []object) (all []move) {
	for _, t := range tools {
		if function, ok := t["function"].(object); ok {
			t = function
		}
		name, _ := t["name"].(string)
		inner, grouped := t["tools"].([]any)
		for _, each := range inner {
			all = append(all, toolsOf(name, []object{each.(object)})...)
		}
		if !grouped && t["defer_loading"] != true {
			all = append(all, move{namespace: namespace, tool: name})
		}
	}
	return all
}

func textOf(content any) string {
	switch content := content.(type) {
	case string:
		return content
	case object:
		return textOf(content["text"]) + textOf(content["content"])
	case []any:
		var text strings.Builder
		for _, part := range content {
			text.WriteString(textOf(part) + "\n")
		}
		return text.String()
	}
	return ""
}

func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func events(w io.Writer, all ...object) {
	for _, e := range all {
		if e["type"] != nil {
			fmt.Fprintf(w, "event: %s\n", e["type"])
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(e))
	}
}

func chatReply(w io.Writer, m move, id, text string) {
	delta, reason := object{"role": "assistant", "content": text}, "stop"
	if m.tool != "" {
		call := object{"index": 0, "id": id, "type": "function", "function": object{"name": m.tool, "arguments": encode(m.args)}}
		delta, reason = object{"role": "assistant", "tool_calls": []any{call}}, "tool_calls"
	}
	events(w, object{"id": id, "choices": []any{object{"index": 0, "delta": delta}}},
		object{"id": id, "choices": []any{object{"index": 0, "delta": object{}, "finish_reason": reason}}, "usage": object{"prompt_tokens": 1, "completion_tokens": 1}})
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func responsesReply(w io.Writer, m move, id string) {
	item := object{"type": "message", "role": "assistant", "content": []any{object{"type": "output_text", "text": "Finished."}}}
	if m.tool != "" {
		item = object{"type": "function_call", "call_id": id, "name": m.tool, "arguments": encode(m.args)}
	}
	if m.namespace != "" {
		item["namespace"] = m.namespace
	}
	events(w, object{"type": "response.created", "response": object{"id": id}}, object{"type": "response.output_item.done", "item": item},
		object{"type": "response.completed", "response": object{"id": id, "usage": object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}})
}

func messagesReply(w io.Writer, m move, id string) {
	block, delta, reason := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "Finished."}, "end_turn"
	if m.tool != "" {
		block, reason = object{"type": "tool_use", "id": id, "name": m.tool, "input": object{}}, "tool_use"
		delta = object{"type": "input_json_delta", "partial_json": encode(m.args)}
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	events(w, object{"type": "message_start", "message": object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage}},
		object{"type": "content_block_start", "index": 0, "content_block": block}, object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0}, object{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": usage}, object{"type": "message_stop"})
}
