package vm

import (
	"bytes"
	"encoding/json"
	"strconv"
	"sync"
	"time"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm/internal/engine"
)

// This file holds the JSON that passes between guest, host and journal.
// docs/abi.md describes it for the authors of other hosts.

// journalVersion is recorded in each start entry.
const journalVersion = 1

// payload is the part of a call that its [Event] shows.
type payload struct {
	Key     string          `json:"key"`
	Step    int             `json:"step"`
	ByModel bool            `json:"by_model"`
	Args    json.RawMessage `json:"args"`
	Visits  json.RawMessage `json:"visits"`
}

// reply is what the guest gets back.
type reply struct {
	Value    json.RawMessage `json:"value,omitempty"`
	Error    *ir.Error       `json:"error,omitempty"`
	MS       int64           `json:"ms,omitempty"` // how long the call took
	By       string          `json:"by,omitempty"`
	Problem  string          `json:"problem,omitempty"`
	Guidance bool            `json:"guidance,omitempty"`
	Split    bool            `json:"split,omitempty"`
}

// valueReply encodes the reply of an effect whose value is already encoded.
func valueReply(value []byte, ms int64) []byte {
	text := append(append(make([]byte, 0, len(value)+24), `{"value":`...), value...)
	if ms != 0 {
		text = strconv.AppendInt(append(text, `,"ms":`...), ms, 10)
	}
	return append(text, '}')
}

// Who gave a reply, if not a model.
const (
	byCaller = "caller"
	byPerson = "person"
)

type startBody struct {
	Version int             `json:"version"`
	Program string          `json:"program"`
	Input   json.RawMessage `json:"input"`
}

type beginBody struct {
	Import string  `json:"import"`
	Call   payload `json:"call"`
}

// beginText is the body of a call's begin entry. It holds the guest's own
// bytes, so a replay compares it as text.
func beginText(call engine.Call) string {
	return `{"import":"` + call.Import + `","call":` + string(call.Payload) + "}"
}

type endBody struct {
	Reply  json.RawMessage `json:"reply"` // exactly what the guest is given
	Usage  Usage           `json:"usage,omitzero"`
	State  json.RawMessage `json:"state,omitempty"`  // the model's
	Preset bool            `json:"preset,omitempty"` // the answer came from Input.Answers
	Notes  []Note          `json:"notes,omitempty"`
}

// bodyText encodes the body of an entry. Those that every run writes are made of
// parts that are already encoded, which encoding/json would scan and copy again.
func bodyText(body any) string {
	switch b := body.(type) {
	case *startBody:
		return `{"version":` + strconv.Itoa(b.Version) + `,"program":"` + b.Program + `","input":` + string(b.Input) + "}"
	case *endBody:
		if b.Usage == (Usage{}) && b.State == nil && !b.Preset && b.Notes == nil {
			return `{"reply":` + string(b.Reply) + "}"
		}
	case *finishBody:
		if b.Error == nil && b.Output != nil && len(b.Visits) == 0 && !b.Aborted {
			return `{"outcome":"` + b.Outcome + `","output":` + string(b.Output) + "}"
		}
	}
	return string(marshal(body))
}

// holdBody has an Error if the call was refused, and a Prompt if it needs approval.
// With neither, it is a slot that waits for its answer.
type holdBody struct {
	Error  *ir.Error `json:"error,omitempty"`
	Prompt string    `json:"prompt,omitempty"`
	Reason *ir.Error `json:"reason,omitempty"` // for the approval
	Notes  []Note    `json:"notes,omitempty"`
}

type againBody struct {
	Decision string `json:"decision,omitempty"`
}

type finishBody struct {
	Outcome string          `json:"outcome"`
	Output  json.RawMessage `json:"output,omitempty"`
	Error   *ir.Error       `json:"error,omitempty"`
	Visits  []Visit         `json:"visits,omitempty"`
	Aborted bool            `json:"aborted,omitempty"` // the host ended the run, not the guest
}

// newArgs returns the empty arguments of an effect, or nil for another import.
func newArgs(name string) any {
	switch name {
	case ir.ImportRead:
		return new(ReadArgs)
	case ir.ImportWrite:
		return new(WriteArgs)
	case ir.ImportShell:
		return new(ShellArgs)
	case ir.ImportFetch:
		return new(FetchArgs)
	case ir.ImportEnv:
		return new(EnvArgs)
	case ir.ImportTool:
		return new(ToolArgs)
	case ir.ImportSleep:
		return new(sleepArgs)
	}
	return new(slotArgs)
}

type sleepArgs struct {
	MS int64 `json:"ms"`
}

func milliseconds(ms int64) time.Duration {
	const longest = 365 * 24 * time.Hour
	return time.Duration(min(max(ms, 0), longest.Milliseconds())) * time.Millisecond
}

// An encoder writes JSON without the escapes for HTML, which cost tokens.
type encoder struct {
	*json.Encoder
	out bytes.Buffer
}

var encoders = sync.Pool{New: func() any {
	e := new(encoder)
	e.Encoder = json.NewEncoder(&e.out)
	e.SetEscapeHTML(false)
	return e
}}

// encode returns v as JSON in UTF-8.
func encode(v any) ([]byte, error) {
	switch v := v.(type) {
	case nil:
		return []byte("null"), nil
	case Part: // encoding/json would scan the whole text a second time
		if v.Blob == nil && v.Text != "" {
			return append(v.Text.appendJSON([]byte(`{"text":`)), '}'), nil
		}
	}
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	e.out.Reset()
	if err := e.Encode(v); err != nil {
		return nil, err
	}
	return escapeStrayBytes(bytes.TrimSuffix(e.out.Bytes(), []byte("\n"))), nil
}

// marshal encodes one of this package's own values, whose raw parts are known to be JSON.
func marshal(v any) []byte {
	data, err := encode(v)
	if err != nil {
		panic(err)
	}
	return data
}
