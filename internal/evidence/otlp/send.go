package otlp

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/svm/svm/ir"
)

const (
	patience = 30 * time.Second
	maxReply = 64 << 10
)

// Send posts what [Encode] gave to a receiver. An address with no path gets
// /v1/traces. Headers has the form of OTEL_EXPORTER_OTLP_HEADERS.
func Send(ctx context.Context, address, headers string, body []byte) error {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return ir.Errorf(ir.EUsage, "the receiver's address cannot be read").Hintf("write it like http://localhost:4318")
	}
	if strings.Trim(u.Path, "/") == "" {
		u.Path = "/v1/traces"
	}
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, u.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	for pair := range strings.FieldsFuncSeq(headers, func(r rune) bool { return r == ',' }) {
		name, value, paired := strings.Cut(pair, "=")
		if value, err = url.PathUnescape(strings.TrimSpace(value)); err != nil || !paired {
			return ir.Errorf(ir.EUsage, "OTEL_EXPORTER_OTLP_HEADERS cannot be read").Hintf("write it as NAME=VALUE,NAME=VALUE, with each value percent-encoded")
		}
		request.Header.Set(strings.TrimSpace(name), value)
	}
	request.Header.Set("Content-Type", "application/json")
	// A redirect would carry the headers, which hold keys, to a place that nobody named.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	const hint = "check that it takes OTLP over HTTP, usually on port 4318"
	response, err := client.Do(request)
	if err != nil {
		return ir.Errorf(ir.EStepFailed, "the receiver cannot be reached: %v", err).Hintf(hint)
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(io.LimitReader(response.Body, maxReply)) // the status is what counts
	var parsed struct {
		PartialSuccess struct{ RejectedSpans json.Number }
	}
	_ = json.Unmarshal(reply, &parsed) // it may be empty
	if rejected := parsed.PartialSuccess.RejectedSpans; response.StatusCode/100 != 2 || rejected != "" && rejected != "0" {
		return ir.Errorf(ir.EStepFailed, "the receiver did not take the trace: %s %.300s", response.Status, reply).Hintf(hint)
	}
	return nil
}
