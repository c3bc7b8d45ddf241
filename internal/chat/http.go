package chat

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Endpoint says where a model is served.
type Endpoint struct {
	BaseURL string
	Key     string
	Model   string
	// MaxTokens bounds every reply. At 0 it is a default that suits the API.
	MaxTokens int
	// Backoff is the wait before the first retry, one second by default. It doubles.
	Backoff time.Duration
	// Silence is how long the server may send nothing, ten minutes by default:
	// a local model can take that long to load and to read a prompt.
	Silence time.Duration
	// Limited, if set, paces every try together with those of other clients.
	Limited Limiter
}

// A Limiter is shared by all who use one provider.
type Limiter interface {
	// Wait returns when a request may be sent.
	Wait(ctx context.Context) error
	// Pause holds everyone's requests back, after the provider has refused one for its rate.
	Pause(ctx context.Context, d time.Duration) error
}

const (
	maxTries      = 5
	maxRetryAfter = 2 * time.Minute // a longer wait is left to whoever resumes the run
	maxDuration   = time.Hour       // of one reply, for a server that trickles for ever
	minKey        = 8               // a shorter key is a placeholder, such as "none", and may be a word of any message
)

// A redirect would carry the key and the prompt to a host that the user did not name.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// post sends a request until it gets a reply or a failure that will not pass.
func (e *Endpoint) post(ctx context.Context, path string, header http.Header, request any, newDecoder func() decoder) (*Reply, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(request); err != nil {
		return nil, &Error{Message: err.Error()}
	}
	header.Set("Content-Type", "application/json")
	backoff := cmp.Or(e.Backoff, time.Second)
	for try := 1; ; try++ {
		if e.Limited != nil {
			if err := e.Limited.Wait(ctx); err != nil {
				return nil, &Error{Kind: RateLimited, Message: err.Error()}
			}
		}
		reply, response, err := e.try(ctx, path, header, body.Bytes(), newDecoder())
		if err == nil {
			return reply, nil
		}
		failure := &Error{Kind: Unavailable, Message: err.Error()}
		errors.As(err, &failure)
		last := try == maxTries || try > 1 && errors.Is(err, errTimeout) // which has already cost a long wait
		if len(e.Key) >= minKey {
			failure.Message = strings.ReplaceAll(failure.Message, e.Key, "[the key]")
		}
		wait, asked := retryAfter(response)
		if !asked {
			wait = backoff - rand.N(backoff/4+1)
		} else if wait > maxRetryAfter {
			failure.Message += fmt.Sprintf(" (try again in %s)", wait.Round(time.Second))
		}
		if failure.Kind == RateLimited && e.Limited != nil && wait <= maxRetryAfter {
			_ = e.Limited.Pause(ctx, wait) // this client waits in any case
		}
		if failure.Kind < RateLimited || response.Get("X-Should-Retry") == "false" || last || wait > maxRetryAfter {
			return nil, failure
		}
		select {
		case <-time.After(wait):
			backoff *= 2
		case <-ctx.Done():
			return nil, failure
		}
	}
}

func retryAfter(header http.Header) (time.Duration, bool) {
	const longest = float64(24 * time.Hour)
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil && ms >= 0 {
		return time.Duration(min(ms*float64(time.Millisecond), longest)), true
	}
	if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds*float64(time.Second), longest)), true
	}
	at, err := http.ParseTime(header.Get("Retry-After"))
	return max(time.Until(at), 0), err == nil
}

// try makes one request. It returns the response's header, if one came.
func (e *Endpoint) try(ctx context.Context, path string, header http.Header, body []byte, d decoder) (*Reply, http.Header, error) {
	ctx, stop := context.WithTimeoutCause(ctx, maxDuration, fmt.Errorf("%w: the reply went on for %s", errTimeout, maxDuration))
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := cmp.Or(e.Silence, 10*time.Minute)
	watchdog := time.AfterFunc(silence, func() { cancel(fmt.Errorf("%w: the server sent nothing for %s", errTimeout, silence)) })
	defer watchdog.Stop()

	address, _ := url.JoinPath(e.BaseURL, path) // empty if it does not parse; a query stays last
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil || request.URL.Host == "" {
		return nil, nil, &Error{Kind: NotFound, Message: fmt.Sprintf("%q is not the URL of a server", e.BaseURL)}
	}
	request.Header = header
	response, err := client.Do(request)
	if err != nil {
		return nil, nil, cmp.Or(context.Cause(ctx), err)
	}
	defer response.Body.Close()
	reply, err := read(response, d, func() { watchdog.Reset(silence) })
	if err != nil {
		return nil, response.Header, cmp.Or(context.Cause(ctx), err)
	}
	return reply, response.Header, nil
}
