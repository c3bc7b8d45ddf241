package chat

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// response is one thing that the loopback server does.
type response struct {
	status int
	header []string // names and values
	body   string
	events []string
	hang   bool // after the events, send nothing more
}

func (r response) serve(w http.ResponseWriter, request *http.Request) {
	for i := 0; i < len(r.header); i += 2 {
		w.Header().Set(r.header[i], r.header[i+1])
	}
	if r.events != nil {
		w.Header().Set("Content-Type", "text/event-stream")
	}
	w.WriteHeader(max(r.status, 200))
	fmt.Fprint(w, r.body)
	for _, event := range r.events {
		fmt.Fprintf(w, ": keep-alive\n\ndata: %s\n\n", event)
	}
	if w.(http.Flusher).Flush(); r.hang {
		<-request.Context().Done()
	}
}

// send plays the responses in turn, the last for ever, and returns how many requests came.
func send(t *testing.T, api string, r *Request, responses ...response) (*Reply, *Error, int, string) {
	var count atomic.Int32
	var body atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		data, _ := io.ReadAll(request.Body)
		body.Store(string(data))
		responses[min(int(count.Add(1)), len(responses))-1].serve(w, request)
	}))
	defer server.Close()
	endpoint := Endpoint{BaseURL: server.URL, Key: "sk-secret", Model: "m", Backoff: time.Millisecond}
	if responses[0].hang {
		endpoint.Silence = 500 * time.Millisecond
	}
	var client Client = &OpenAI{Endpoint: endpoint}
	if api == "anthropic" {
		client = &Anthropic{Endpoint: endpoint}
	}
	reply, err := client.Send(t.Context(), r)
	failure, _ := errors.AsType[*Error](err)
	return reply, failure, int(count.Load()), body.Load().(string)
}

var (
	hello = &Request{Messages: []Message{{Text: "hi"}}}
	fine  = map[string]response{
		"openai":    {body: `{"choices":[{"message":{"content":"ok"},"finish_reason":"stop"}]}`},
		"anthropic": {body: `{"content":[{"type":"text","text":"ok"}],"stop_reason":"end_turn"}`},
	}
)

func failure(status int, kind, message string) response {
	return response{status: status, body: fmt.Sprintf(`{"type":"error","error":{"type":%q,"code":%[1]q,"message":%q}}`, kind, message)}
}

func TestLastingFailures(t *testing.T) {
	for name, c := range map[string]struct {
		response
		kind  ErrorKind
		tries int
	}{
		"bad request":       {failure(400, "invalid_request_error", "no"), Invalid, 1},
		"bad key":           {failure(401, "authentication_error", "wrong key sk-secret"), Unauthorized, 1},
		"billing":           {failure(402, "billing_error", "pay"), Unauthorized, 1},
		"permission":        {failure(403, "permission_error", "no"), Unauthorized, 1},
		"no model":          {failure(404, "not_found_error", "model: m"), NotFound, 1},
		"too large":         {failure(413, "request_too_large", "big"), Overflow, 1},
		"quota":             {failure(429, "insufficient_quota", "plan"), Unauthorized, 1},
		"long prompt":       {failure(400, "invalid_request_error", "prompt is too long: 9 tokens > 8 maximum"), Overflow, 1},
		"long context":      {failure(400, "context_length_exceeded", "shorten"), Overflow, 1},
		"llama.cpp context": {failure(400, "exceed_context_size_error", "too many"), Overflow, 1},
		"vLLM context":      {response{status: 400, body: `{"object":"error","message":"This model's maximum context length is 8"}`}, Overflow, 1},
		"Ollama no model":   {response{status: 404, body: `{"error":"model not found"}`}, NotFound, 1},
		"a web page":        {response{body: "<html>"}, NotFound, 1},
		"redirect":          {response{status: 307, header: []string{"Location", "/elsewhere"}}, NotFound, 1},
		"long wait":         {response{status: 429, header: []string{"Retry-After", "3600"}}, RateLimited, 1},
		"told not to retry": {response{status: 500, header: []string{"X-Should-Retry", "false"}}, Unavailable, 1},
		"unparsed output":   {failure(500, "server_error", "Failed to parse input at pos 22"), Garbled, 1},
		"no tools here":     {failure(500, "server_error", "tools param requires --jinja flag"), Invalid, 1},
		"behind a router":   {response{status: 400, body: `{"error":{"code":400,"message":"Provider returned error","metadata":{"raw":"prompt is too long"}}}`}, Overflow, 1},
		"another API":       {response{body: `{"status":"ok"}`}, NotFound, 1},
		"vLLM in a stream":  {response{events: []string{`{"object":"error","message":"maximum context length is 8","code":400}`}}, Overflow, 1},
		"an error event":    {response{body: "event: error\ndata: {\"message\":\"prompt is too long\"}\n\n"}, Overflow, 1},
		"always silent":     {response{events: []string{}, hang: true}, Unavailable, 2},
		"always down":       {response{status: 502, body: "<html>Bad gateway"}, Unavailable, maxTries},
	} {
		for api := range fine {
			_, err, tries, _ := send(t, api, hello, c.response)
			if err == nil || err.Kind != c.kind || tries != c.tries || strings.Contains(err.Message, "sk-secret") {
				t.Errorf("%s, %s: %+v after %d tries", api, name, err, tries)
			}
		}
	}
}

func TestPassingFailures(t *testing.T) {
	for name, first := range map[string]response{
		"rate limit":         {status: 429, header: []string{"Retry-After", "0"}},
		"rate limit in ms":   {status: 429, header: []string{"Retry-After-Ms", "2", "Retry-After", "9999"}},
		"rate limit by date": {status: 429, header: []string{"Retry-After", "Mon, 02 Jan 2006 15:04:05 GMT"}},
		"request timeout":    {status: 408},
		"server error":       failure(500, "api_error", "oops"),
		"gateway timeout":    failure(504, "timeout_error", "slow"),
		"overloaded":         failure(529, "overloaded_error", "busy"),
		"error in a stream":  {events: []string{`{"type":"error","error":{"type":"overloaded_error","message":"busy"}}`}},
		"error with 200":     {body: `{"error":{"code":502,"message":"upstream"}}`},
		"stream cut short":   {events: []string{`{"choices":[{"delta":{"content":"o"}}]}`}},
		"nothing but an end": {events: []string{"[DONE]"}},
		"given up":           {body: `{"choices":[{"message":{"content":"o"},"finish_reason":"abort"}],"stop_reason":"error"}`},
		"broken event":       {events: []string{`{"choices":`}},
		"body cut short":     {header: []string{"Content-Length", "999"}, body: `{"choi`},
		"silence":            {events: []string{}, hang: true},
	} {
		for api, good := range fine {
			if reply, err, tries, _ := send(t, api, hello, first, good); err != nil || reply.Text != "ok" || tries != 2 {
				t.Errorf("%s, %s: %+v, %v after %d tries", api, name, reply, err, tries)
			}
		}
	}
}

func TestReplies(t *testing.T) {
	assistant := func(text string, calls ...Call) Message { return Message{Assistant: true, Text: text, Calls: calls} }
	thought := assistant("Hm", Call{"t1", "sh", `{"script":"ls"}`}, Call{"t2", "now", "{}"})
	thought.Reasoning = []json.RawMessage{[]byte(`{"signature":"sig","thinking":"so","type":"thinking"}`)}
	for name, c := range map[string]struct {
		api string
		response
		want Reply
	}{
		"streamed calls": {"openai", response{events: []string{
			`{"choices":[]}`,
			`{"choices":[{"delta":{"content":null,"tool_calls":[{"index":0,"id":"a","function":{"name":"sh","arguments":"{\"x\""}}]}}]}`,
			`{"choices":[{"delta":{"tool_calls":[{"index":1,"id":"b","function":{"name":"read"}},{"index":0,"function":{"arguments":":1}"}}]}}]}`,
			`{"choices":[{"delta":{},"finish_reason":"tool_calls"}],"usage":null}`,
			`{"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":2,"prompt_tokens_details":{"cached_tokens":4}}}`, "[DONE]",
		}}, Reply{Message: assistant("", Call{"a", "sh", `{"x":1}`}, Call{"b", "read", ""}), Usage: Usage{Input: 9, CacheRead: 4, Output: 2}}},
		"calls without ids or indexes": {"openai", response{
			body: `{"choices":[{"message":{"tool_calls":[{"function":{"name":"a","arguments":{"x":1}}},{"function":{"name":"b","arguments":"{}"}}]}}]}`,
		}, Reply{Message: assistant("", Call{"call_0", "a", `{"x":1}`}, Call{"call_1", "b", "{}"})}},
		"parts and a cost": {"openai", response{
			body: `{"choices":[{"message":{"content":[{"type":"thinking"},{"type":"text","text":"a"}]}}],"usage":{"cost":0.5}}`,
		}, Reply{Message: assistant("a"), Usage: Usage{Cost: 0.5}}},
		"reasoning in pieces": {"openai", response{events: []string{
			`{"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.text","index":0,"text":"s"}]}}]}`,
			`{"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.text","index":0,"text":"o","signature":"sig"}]},"finish_reason":"stop"}]}`,
		}}, Reply{Message: Message{Assistant: true, Reasoning: []json.RawMessage{[]byte(`{"index":0,"signature":"sig","text":"so","type":"reasoning.text"}`)}}}},
		"length":   {"openai", response{body: `{"choices":[{"message":{"content":"a"},"finish_reason":"length"}]}`}, Reply{Message: assistant("a"), Stop: CutOff}},
		"refusal":  {"openai", response{body: `{"choices":[{"message":{"refusal":"no"},"finish_reason":"stop"}]}`}, Reply{Message: assistant("no"), Stop: Refused}},
		"filtered": {"openai", response{body: `{"choices":[{"message":{},"finish_reason":"content_filter"}]}`}, Reply{Message: assistant(""), Stop: Refused}},
		"thinking and calls": {"anthropic", response{events: []string{
			`{"type":"message_start","message":{"usage":{"input_tokens":3,"cache_read_input_tokens":5,"cache_creation_input_tokens":2,"output_tokens":1}}}`,
			`{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":""}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"so"}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"sig"}}`,
			`{"type":"ping"}`,
			`{"type":"content_block_start","index":1,"content_block":{"type":"text","text":""}}`,
			`{"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"Hm"}}`,
			`{"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"t1","name":"sh","input":{}}}`,
			`{"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":"{\"script\":"}}`,
			`{"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":"\"ls\"}"}}`,
			`{"type":"content_block_start","index":3,"content_block":{"type":"tool_use","id":"t2","name":"now","input":{}}}`,
			`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"input_tokens":null,"output_tokens":7}}`,
			`{"type":"message_stop"}`,
		}}, Reply{Message: thought, Usage: Usage{Input: 10, CacheRead: 5, CacheWrite: 2, Output: 7}}},
		"max_tokens": {"anthropic", response{body: `{"content":[],"stop_reason":"max_tokens"}`}, Reply{Message: assistant(""), Stop: CutOff}},
		"window":     {"anthropic", response{body: `{"stop_reason":"model_context_window_exceeded"}`}, Reply{Message: assistant(""), Stop: CutOff}},
		"refused":    {"anthropic", response{body: `{"content":[null],"stop_reason":"refusal"}`}, Reply{Message: assistant(""), Stop: Refused}},
	} {
		if got, err, _, _ := send(t, c.api, hello, c.response); err != nil || !reflect.DeepEqual(*got, c.want) {
			t.Errorf("%s: %+v, %v\nwant %+v", name, got, err, c.want)
		}
	}
}

func TestRefusedOptionsAreDropped(t *testing.T) {
	r := &Request{System: "Be brief.", Messages: hello.Messages}
	for _, c := range []struct {
		api        string
		refusal    response
		has, lacks string
	}{
		{"openai", response{status: 422, body: `{"message":{"detail":[{"type":"extra_forbidden","loc":["body","stream_options"]}]}}`}, `"max_tokens":16384`, "stream"},
		{"openai", failure(400, "invalid_request_error", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."), `"max_completion_tokens":16384`, "max_tokens"},
		{"openai", failure(400, "BadRequestError", "'max_tokens' or 'max_completion_tokens' is too large: 16384. This model's maximum context length is 4096"), "stream", "max_"},
		{"openai", failure(400, "BadRequestError", "System role not supported"), `Be brief.\n\nhi`, "system"},
		{"anthropic", failure(400, "invalid_request_error", "max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens for claude-3-5-haiku-20241022"), `"max_tokens":8192`, "32000"},
		{"anthropic", failure(400, "invalid_request_error", "input length and `max_tokens` exceed context limit: 180000 + 32000 > 200000"), `"max_tokens":16000`, "32000"},
	} {
		if _, err, tries, body := send(t, c.api, r, c.refusal, fine[c.api]); err != nil || tries != 2 || !strings.Contains(body, c.has) || strings.Contains(body, c.lacks) {
			t.Errorf("after %s: %v in %d tries, with %s", c.refusal.body, err, tries, body)
		}
		if _, err, tries, _ := send(t, c.api, r, c.refusal); err == nil || tries > 7 {
			t.Errorf("always %s: %v after %d tries", c.refusal.body, err, tries)
		}
	}
}

func TestSchemasAreClosedForEachProvider(t *testing.T) {
	r := &Request{Messages: hello.Messages, Schema: []byte(`{"type":"object","properties":{"n":{"type":"integer","minimum":1},"a":{"enum":["x"]}},"required":["n"]}`)}
	for api, want := range map[string]string{
		"openai":    `"schema":{"type":"object","properties":{"n":{"type":"integer","minimum":1},"a":{"anyOf":[{"type":"string","enum":["x"]},{"type":"null"}]}},"required":["n","a"],"additionalProperties":false},"strict":true`,
		"anthropic": `"schema":{"type":"object","properties":{"n":{"type":"integer","description":"{\"minimum\":1}"},"a":{"type":"string","enum":["x"]}},"required":["n"],"additionalProperties":false}`,
	} {
		if _, _, _, body := send(t, api, r, fine[api]); !strings.Contains(body, want) {
			t.Errorf("%s was sent %s", api, body)
		}
	}
	r.Schema = []byte(`{"type":"object"}`)
	for api, want := range map[string]string{"openai": `"strict":false`, "anthropic": "Reply with only JSON"} {
		if _, _, _, body := send(t, api, r, fine[api]); !strings.Contains(body, want) {
			t.Errorf("%s was sent %s", api, body)
		}
	}
}
