package chat

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tmaxmax/go-sse"
)

// Limits on a response, in bytes.
const (
	maxStream  = 64 << 20 // most of a stream is the wrapping of its tokens
	maxMessage = 8 << 20  // what the model said; also one event, or a reply that is not streamed
	maxRefusal = 64 << 10 // what is read of an error's body
)

// decoder builds a reply from one response.
type decoder interface {
	whole(body []byte) error // a response that is not streamed
	event(data []byte) error
	// reply fails if the message has not ended. A stream that was closed with its
	// last event need not have said why it ended.
	reply(closed bool) (*Reply, error)
}

// read decodes a response. Servers mislabel both forms, so its first bytes say whether it is a stream.
func read(response *http.Response, d decoder, alive func()) (reply *Reply, err error) {
	body := bufio.NewReader(lineReader{http.MaxBytesReader(nil, response.Body, maxStream), alive})
	if status := response.StatusCode; status != http.StatusOK {
		data, _ := io.ReadAll(io.LimitReader(body, maxRefusal)) // the status is what counts
		return nil, cmp.Or(reported(status, data), error(classify(status, "", string(data))))
	}
	if isStream(body, response.Header.Get("Content-Type")) {
		reply, err = readStream(body, d)
	} else {
		reply, err = readWhole(body, d)
	}
	if _, endless := errors.AsType[*http.MaxBytesError](err); endless || errors.Is(err, bufio.ErrTooLong) || err == nil && reply.size() > maxMessage {
		return nil, &Error{
			Message: fmt.Sprintf("the reply is over the limit of %d MiB, or %d MiB with the wrapping of a stream", maxMessage>>20, maxStream>>20),
			Advice:  "check that the server keeps to its limit on tokens",
		}
	}
	return reply, err
}

func (m *Message) size() int {
	size := len(m.Text)
	for _, call := range m.Calls {
		size += len(call.ID) + len(call.Name) + len(call.Args)
	}
	for _, block := range m.Reasoning {
		size += len(block)
	}
	return size
}

// A lineReader tells alive of all that comes, and waits for the end of a line:
// the parser of events starts again after each read.
type lineReader struct {
	io.Reader
	alive func()
}

func (r lineReader) Read(p []byte) (n int, err error) {
	for last := 0; n < len(p) && err == nil && !bytes.ContainsAny(p[n-last:n], "\r\n"); n += last {
		last, err = r.Reader.Read(p[n:])
		r.alive()
	}
	return n, err
}

func isStream(body *bufio.Reader, contentType string) bool {
	head, _ := body.Peek(len("\r\nevent:")) // reading meets the error again
	start := strings.TrimLeft(string(head), "\ufeff \t\r\n")
	isField := func(name string) bool { return strings.HasPrefix(start, name) }
	return !strings.HasPrefix(start, "{") &&
		(strings.HasPrefix(contentType, "text/event-stream") || slices.ContainsFunc([]string{"data:", "event:", "id:", ":"}, isField))
}

func readStream(body io.Reader, d decoder) (*Reply, error) {
	// Some servers leave out the blank line after the last event.
	for event, err := range sse.Read(io.MultiReader(body, strings.NewReader("\n\n")), &sse.ReadConfig{MaxEventSize: maxMessage}) {
		switch data := strings.TrimSpace(event.Data); {
		case err != nil:
			return nil, err
		case data == "[DONE]" || gjson.Get(data, "type").Str == "message_stop":
			return d.reply(true)
		case event.Type == "error":
			return nil, cmp.Or(reported(0, []byte(data)), error(classify(0, "", data)))
		case data != "" && event.Type != "ping":
			if err := cmp.Or(reported(0, []byte(data)), d.event([]byte(data))); err != nil {
				return nil, err
			}
		}
	}
	return d.reply(false)
}

func readWhole(body io.Reader, d decoder) (*Reply, error) {
	data, err := io.ReadAll(http.MaxBytesReader(nil, io.NopCloser(body), maxMessage))
	if err != nil {
		return nil, err
	}
	if json.Valid(data) {
		if err := cmp.Or(reported(0, data), d.whole(data)); err != nil {
			return nil, err
		}
		if reply, err := d.reply(true); !errors.Is(err, errCutShort) {
			return reply, err
		}
	}
	return nil, &Error{Kind: NotFound, Message: fmt.Sprintf("the server did not answer as a model's API does: %.200q", data)}
}

// reported returns the error that a body or an event holds, if any. Streams and
// routers report errors with status 200.
func reported(status int, data []byte) error {
	detail := gjson.GetBytes(data, "error")
	if gjson.GetBytes(data, "object").Str == "error" { // vLLM's form
		detail = gjson.ParseBytes(data)
	}
	if detail.Str != "" {
		return classify(status, "", detail.Str)
	}
	message, kind, code := detail.Get("message").String(), detail.Get("type").String(), detail.Get("code")
	if message == "" && kind == "" && code.Str == "" && code.Num == 0 { // the key is there in every reply
		return nil
	}
	if raw := detail.Get("metadata.raw").Str; raw != "" { // OpenRouter's copy of what the provider behind it said
		message += ": " + raw
	}
	if n := int(code.Int()); status == 0 && 400 <= n && n < 600 {
		status = n
	}
	return classify(status, kind+" "+code.Str, cmp.Or(message, detail.Raw))
}

// count is a number of tokens. One that a server spells oddly must not cost the reply.
type count int

func (c *count) UnmarshalJSON(data []byte) error {
	const most = 1 << 30
	// Counts are cumulative, and a later event may give 0 for one that it leaves out.
	if n := gjson.ParseBytes(data).Float(); n > 0 {
		*c = count(min(n, most))
	}
	return nil
}

// stopOf reads why a reply ended, in the words of either API and of the servers that resemble them.
func stopOf(reason string) (Stop, error) {
	switch strings.ToLower(reason) {
	case "length", "max_tokens", "model_length", "model_context_window_exceeded":
		return CutOff, nil
	case "content_filter", "refusal":
		return Refused, nil
	case "error", "abort", "aborted", "insufficient_system_resource":
		return 0, fmt.Errorf("the server gave up on the reply (%s)", reason)
	}
	return Finished, nil
}

// nameCalls gives each call an ID that no other has, since results are matched by it.
func nameCalls(calls []Call) {
	taken := map[string]bool{"": true}
	for i := range calls {
		for id := fmt.Sprint("call_", i); taken[calls[i].ID]; id += "_" {
			calls[i].ID = id
		}
		taken[calls[i].ID] = true
	}
}

func classify(status int, code, message string) *Error {
	e := &Error{Status: status, Message: fmt.Sprintf("%.500s", strings.TrimSpace(message))}
	if status != 0 {
		e.Message = strings.TrimSuffix(fmt.Sprintf("status %d: %s", status, e.Message), ": ")
	}
	switch {
	case mentions(code+" "+message, "failed to parse input", "error parsing tool call", "tool_use_failed", "json_validate_failed"):
		e.Kind = Garbled
	case status == http.StatusRequestEntityTooLarge || mentions(code+" "+message, "context_length", "context length", "context size", "context_size", "context window", "context limit", "prompt is too long"):
		e.Kind = Overflow
	case status == http.StatusUnauthorized || status == http.StatusPaymentRequired || status == http.StatusForbidden || mentions(code, "insufficient_quota", "billing_error", "authentication_error", "permission_error"):
		e.Kind = Unauthorized
	case status == http.StatusNotFound || status/100 == 3 || mentions(code, "not_found"):
		e.Kind = NotFound
	case status == http.StatusTooManyRequests || mentions(code, "rate_limit"):
		e.Kind = RateLimited
	case status == http.StatusNotImplemented || mentions(message, "--jinja", "not support", "unsupported"):
		e.Kind = Invalid // local servers say so with status 500
	case status >= 500 || status == http.StatusRequestTimeout || status == http.StatusConflict || status == 0 && !mentions(code, "invalid_request"):
		e.Kind = Unavailable
	}
	return e
}

var (
	errCutShort = errors.New("the connection ended before the reply did")
	errTimeout  = errors.New("timed out")
)
