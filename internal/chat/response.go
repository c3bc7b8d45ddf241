package chat

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tmaxmax/go-sse"
)

// decoder builds a reply from one response.
type decoder interface {
	whole(body []byte) error // a response that is not streamed
	event(data []byte) error
	// reply fails if the stream ended before the message did.
	reply() (*Reply, error)
}

func read(response *http.Response, d decoder, alive func()) error {
	body := http.MaxBytesReader(nil, response.Body, maxReply)
	if response.StatusCode == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		for event, err := range sse.Read(body, &sse.ReadConfig{MaxEventSize: maxReply}) {
			if alive(); err != nil || event.Data == "[DONE]" {
				return err
			}
			if event.Data == "" {
				continue
			}
			if err := cmp.Or(reported(0, []byte(event.Data)), d.event([]byte(event.Data))); err != nil {
				return err
			}
		}
		return nil
	}
	data, err := io.ReadAll(body)
	switch {
	case response.StatusCode != http.StatusOK:
		return cmp.Or(reported(response.StatusCode, data), error(classify(response.StatusCode, "", string(data))))
	case err != nil:
		return err
	case !json.Valid(data):
		return &Error{Kind: NotFound, Message: fmt.Sprintf("the server did not answer as a model's API does: %.200q", data)}
	}
	return cmp.Or(reported(0, data), d.whole(data))
}

// reported returns the error that a body or an event holds, if any. Streams and
// routers report errors with status 200.
func reported(status int, data []byte) error {
	var body struct{ Error json.RawMessage }
	if json.Unmarshal(data, &body) != nil || len(body.Error) == 0 || string(body.Error) == "null" {
		return nil
	}
	var detail struct {
		Type, Message string
		Code          any
		Metadata      struct{ Raw any } // OpenRouter's copy of what the provider behind it said
	}
	if json.Unmarshal(body.Error, &detail) != nil {
		return classify(status, "", strings.Trim(string(body.Error), `"`))
	}
	if code, ok := detail.Code.(float64); ok && status == 0 {
		status = int(code)
	}
	if raw, ok := detail.Metadata.Raw.(string); ok {
		detail.Message += ": " + raw
	}
	return classify(status, fmt.Sprint(detail.Type, " ", detail.Code), detail.Message)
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
