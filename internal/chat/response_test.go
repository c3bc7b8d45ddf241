package chat

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
)

func stream(events ...string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }

func delta(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }

func piece(id, name, args string) string {
	return delta(fmt.Sprintf(`"tool_calls":[{"index":0,"id":%q,"function":{"name":%q,"arguments":%q}}]`, id, name, args))
}

const (
	saysOK    = `{"choices":[{"delta":{"content":"ok"},"finish_reason":"stop"}]}`
	textStart = `{"type":"content_block_start","index":0,"content_block":{"type":"text","text":"ok"}}`
	done      = "[DONE]"
)

func decode(api, contentType string, body io.Reader, alive func()) (*Reply, error) {
	var d decoder = new(openAIDecoder)
	if api == "anthropic" {
		d = new(anthropicDecoder)
	}
	return read(&http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {contentType}}, Body: io.NopCloser(body)}, d, alive)
}

// deviations are replies from servers that only resemble a provider's.
var deviations = map[string]struct {
	api, body string
	want      Reply
}{
	"no last blank line":  {"openai", "data:" + saysOK, Reply{Message: Message{Text: "ok"}}},
	"CRLF and a mark":     {"openai", "\ufeffdata: " + saysOK + "\r\n\r\ndata: [DONE] \r\n", Reply{Message: Message{Text: "ok"}}},
	"no finish_reason":    {"openai", stream(delta(`"content":"ok"`), done), Reply{Message: Message{Text: "ok"}}},
	"a ping":              {"openai", "event: ping\ndata: alive\n\n" + stream(saysOK), Reply{Message: Message{Text: "ok"}}},
	"an empty error":      {"openai", `{"error":"","choices":[{"message":{"content":"ok"}}]}`, Reply{Message: Message{Text: "ok"}}},
	"an error of code 0":  {"openai", `{"error":{"code":0,"message":""},"choices":[{"message":{"content":"ok"}}]}`, Reply{Message: Message{Text: "ok"}}},
	"the message as well": {"openai", stream(delta(`"content":"o"`), `{"choices":[{"delta":{"content":"k"},"message":{"content":"ok"}}]}`, done), Reply{Message: Message{Text: "ok"}}},
	"stop after length":   {"openai", stream(`{"choices":[{"finish_reason":"model_length"}]}`, saysOK), Reply{Message: Message{Text: "ok"}, Stop: CutOff}},
	"odd counts": {
		"openai", stream(`{"usage":{"prompt_tokens":9.0,"completion_tokens":"2","cost":-1}}`, saysOK, `{"usage":{"prompt_tokens":0,"completion_tokens":-5}}`),
		Reply{Message: Message{Text: "ok"}, Usage: Usage{Input: 9, Output: 2}},
	},
	"a name in every piece": {"openai", stream(piece("", "a", ""), piece("", "a", `{"x":`), piece("", "a", "1}"), done), Reply{Message: Message{Calls: []Call{{"call_0", "a", `{"x":1}`}}}}},
	"every call is 0": {
		"openai", stream(piece("", "a", "{}"), piece("", "a", `{"x":1}`), piece("call_1", "b", "{}"), done),
		Reply{Message: Message{Calls: []Call{{"call_0", "a", "{}"}, {"call_1", "a", `{"x":1}`}, {"call_2", "b", "{}"}}}},
	},
	"arguments before and after": {
		"openai", stream(piece("c", "a", "{}"), piece("", "", `{"x":`), piece("", "", "1}"), piece("c", "a", `{"x":1}`), done),
		Reply{Message: Message{Calls: []Call{{"c", "a", `{"x":1}`}}}},
	},
	"a zero in the last usage": {
		"anthropic", stream(`{"message":{"usage":{"input_tokens":9}}}`, textStart, `{"delta":{"stop_reason":"end_turn"},"usage":{"input_tokens":0,"output_tokens":2}}`),
		Reply{Message: Message{Text: "ok"}, Usage: Usage{Input: 9, Output: 2}},
	},
	"no stop_reason": {"anthropic", stream(textStart, `{"type":"message_stop"}`, "whatever follows"), Reply{Message: Message{Text: "ok"}}},
	"a call with no id": {
		"anthropic", `{"content":[{"type":"tool_use","name":"a","input":{}}]}`, Reply{Message: Message{Calls: []Call{{"call_0", "a", "{}"}}}},
	},
}

func TestDeviations(t *testing.T) {
	for name, c := range deviations {
		c.want.Assistant = true
		for _, contentType := range []string{"text/event-stream", "application/json", ""} {
			if got, err := decode(c.api, contentType, strings.NewReader(c.body), func() {}); err != nil || !reflect.DeepEqual(*got, c.want) {
				t.Errorf("%s, as %q: %+v, %v", name, contentType, got, err)
			}
		}
	}
}

func TestCommentsAreSignsOfLife(t *testing.T) {
	const comments = 20
	signs := 0
	body := iotest.OneByteReader(strings.NewReader(strings.Repeat(":\n\n", comments) + stream(saysOK)))
	if _, err := decode("openai", "", body, func() { signs++ }); err != nil || signs < comments {
		t.Errorf("%d signs, %v", signs, err)
	}
}

func TestAQueryStaysLast(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"choices":[{"message":{"content":%q}}]}`, r.RequestURI)
	}))
	defer server.Close()
	reply, err := (&OpenAI{Endpoint: Endpoint{BaseURL: server.URL + "/v1/?version=2"}}).Send(t.Context(), hello)
	if err != nil || reply.Text != "/v1/chat/completions?version=2" {
		t.Errorf("%+v, %v", reply, err)
	}
}

// endless repeats its text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) { return copy(p, e), nil }

func TestLimits(t *testing.T) {
	filler := strings.Repeat("x", 1000)
	for start, rest := range map[string]endless{"{": endless(filler), "data: ": endless(filler), ":\n\n": endless(":" + filler + "\n\n")} {
		if _, err := decode("openai", "", io.MultiReader(strings.NewReader(start), rest), func() {}); err == nil || !strings.Contains(err.Error(), "over the limit of 8 MiB") {
			t.Errorf("%q: %v", start, err)
		}
	}
	text := strings.Repeat("x", maxMessage-100)
	long := delta(`"content":"` + text + `"`)
	if reply, err := decode("openai", "", strings.NewReader(stream(long, done)), func() {}); err != nil || reply.Text != text {
		t.Errorf("just under the limit: %v", err)
	}
	if _, err := decode("openai", "", strings.NewReader(stream(long, piece("", "a", filler), done)), func() {}); err == nil {
		t.Error("two events passed the limit together")
	}
}

func BenchmarkGrowth(b *testing.B) {
	for shape, event := range map[string]string{
		"text": delta(`"content":"word"`), "arguments": piece("", "", "word"), "calls": piece("", "a", "{}"),
		"reasoning": delta(`"reasoning_details":[{"type":"reasoning.text","text":"word"}]`),
	} {
		for _, times := range []int{1, 10} {
			body := strings.Repeat(stream(event), 5000*times) + stream(done)
			b.Run(fmt.Sprintf("%s/%dx", shape, times), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if _, err := decode("openai", "", strings.NewReader(body), func() {}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// FuzzDecoders checks that a reply can be sent back, and does not depend on how its bytes arrived.
func FuzzDecoders(f *testing.F) {
	for _, c := range deviations {
		f.Add([]byte(c.body))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for api := range fine {
			reply, err := decode(api, "", strings.NewReader(string(data)), func() {})
			if slow, _ := decode(api, "", iotest.OneByteReader(strings.NewReader(string(data))), func() {}); !reflect.DeepEqual(reply, slow) {
				t.Fatalf("%+v, but byte by byte %+v", reply, slow)
			}
			if err != nil {
				continue
			}
			ids := map[string]bool{"": true}
			for _, call := range reply.Calls {
				ids[call.ID] = true
			}
			if u := reply.Usage; !reply.Assistant || len(ids) != len(reply.Calls)+1 || min(u.Input, u.Output, u.CacheRead, u.CacheWrite) < 0 {
				t.Fatalf("%+v", reply)
			}
		}
	})
}
