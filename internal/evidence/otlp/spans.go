// Package otlp writes attempts as OpenTelemetry traces, in OTLP's JSON and by
// the semantic conventions for generative AI.
//
// The encoding is written out here because the SDK would add protobuf's start-up
// time to every command. The module in receivertest holds it against the real collector.
package otlp

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/evidence/fromrun"
	"github.com/svm/svm/vm"
)

const (
	kindInternal, kindClient = 1, 3
	statusError              = 2
)

type span struct {
	TraceID    string     `json:"traceId"`
	SpanID     string     `json:"spanId"`
	Parent     string     `json:"parentSpanId,omitempty"`
	Name       string     `json:"name"`
	Kind       int        `json:"kind"`
	Start      int64      `json:"startTimeUnixNano,string"`
	End        int64      `json:"endTimeUnixNano,string"`
	Attributes attributes `json:"attributes"`
	Events     []event    `json:"events,omitempty"`
	Status     struct {
		Code int `json:"code,omitempty"`
	} `json:"status"`
}

type event struct {
	Time       int64      `json:"timeUnixNano,string"`
	Name       string     `json:"name"`
	Attributes attributes `json:"attributes"`
}

type attributes []map[string]any

// with adds pairs of a key and a string or an int, leaving out empty ones.
func (a attributes) with(pairs ...any) attributes {
	for i := 0; i < len(pairs); i += 2 {
		kind := "stringValue"
		if _, number := pairs[i+1].(int); number {
			kind = "intValue"
		}
		if value := pairs[i+1]; value != "" && value != 0 {
			a = append(a, map[string]any{"key": pairs[i], "value": map[string]string{kind: fmt.Sprint(value)}})
		}
	}
	return a
}

func (a attributes) withUsage(u vm.Usage) attributes {
	return a.with("gen_ai.usage.input_tokens", u.InputTokens, "gen_ai.usage.output_tokens", u.OutputTokens, "gen_ai.usage.cache_read.input_tokens", u.CachedTokens)
}

func (a attributes) withModel(name string) attributes {
	provider, model, named := strings.Cut(name, "/")
	if !named {
		provider, model = "unknown", name
	}
	return a.with("gen_ai.provider.name", provider, "gen_ai.request.model", model)
}

func (s *span) fail(kind string) {
	s.Status.Code, s.Attributes = statusError, s.Attributes.with("error.type", kind)
}

func nanoseconds(t time.Time) int64 {
	if t.Unix() <= 0 { // the source keeps no times
		return 0
	}
	return t.UnixNano()
}

// Encode returns one attempt as a request for /v1/traces. Its ids come from the
// attempt, so sending it again repeats the trace and does not add another.
// Prompts, commands and results are left out unless content is set.
func Encode(a *evidence.Attempt, version string, content bool) ([]byte, error) {
	id := func(bytes int, part any) string {
		return fmt.Sprintf("%.*x", bytes, sha256.Sum256(fmt.Append(nil, a.ID, a.Skill.Receipt, part)))
	}
	root := span{
		TraceID: id(16, "trace"), SpanID: id(8, "root"), Name: "invoke_agent " + a.Skill.Name, Kind: kindInternal,
		Start: nanoseconds(a.Began), End: max(nanoseconds(a.Began), nanoseconds(a.Ended)),
		Attributes: attributes{}.with(
			"gen_ai.operation.name", "invoke_agent", "gen_ai.agent.name", a.Skill.Name, "gen_ai.agent.id", a.Skill.Program,
			"gen_ai.conversation.id", a.Lineage.Conversation, "svm.attempt", a.ID, "svm.agent", a.Agent, "svm.outcome", a.Outcome,
			"svm.receipt", a.Skill.Receipt.String(),
		).withModel(a.Model).withUsage(a.Usage),
	}
	if a.Outcome == vm.Failed {
		root.fail(a.Outcome)
	}
	root.Events = verdicts(a, root.End)
	spans := []span{root}
	for i, call := range a.Calls {
		s := callSpan(call, content)
		s.TraceID, s.SpanID, s.Parent = root.TraceID, id(8, i), root.SpanID
		s.Start = cmp.Or(nanoseconds(call.Began), root.Start)
		s.End = max(s.Start, nanoseconds(call.Ended))
		spans = append(spans, s)
	}
	type object = map[string]any
	return json.Marshal(object{"resourceSpans": []object{{
		"resource":   object{"attributes": attributes{}.with("service.name", "svm", "service.version", version)},
		"scopeSpans": []object{{"scope": object{"name": "svm"}, "spans": spans}},
	}}})
}

// verdicts gives an event for each violation and each gap.
func verdicts(a *evidence.Attempt, at int64) (events []event) {
	for _, v := range a.Violations() {
		key, subject := "svm.step", v.Step
		if v.Verdict == evidence.Broken {
			key, subject = "svm.rule", v.Text
		}
		events = append(events, event{at, "svm.violation", attributes{}.with("svm.verdict", v.Verdict, key, subject, "code.line.number", v.Line)})
	}
	for _, gap := range a.Gaps {
		events = append(events, event{at, "svm.gap", attributes{}.with("svm.receipt", gap.Receipt.String())})
	}
	return events
}

func callSpan(call evidence.Call, content bool) span {
	s := span{Kind: kindInternal, Attributes: attributes{}.with("svm.step", call.Step, "svm.state", call.State, "svm.by", call.By, "svm.receipt", call.Receipt.String())}
	said, heard := "svm.prompt", "svm.answer"
	switch {
	case call.Kind == evidence.Model && fromrun.IsModel(call.By):
		s.Name, s.Kind = "chat "+call.By[strings.Index(call.By, "/")+1:], kindClient
		s.Attributes = s.Attributes.with("gen_ai.operation.name", "chat").withModel(call.By).withUsage(call.Usage)
	case call.Kind == evidence.Model || call.Kind == evidence.Confirm: // a person, the caller or a block answered
		s.Name, s.Attributes = "request "+call.Step, s.Attributes.withUsage(call.Usage)
	default:
		tool := call.Name
		if call.Kind == evidence.Tool {
			tool = call.Target
		}
		s.Name, said, heard = "execute_tool "+tool, "gen_ai.tool.call.arguments", "gen_ai.tool.call.result"
		s.Attributes = s.Attributes.with("gen_ai.operation.name", "execute_tool", "gen_ai.tool.name", tool, "gen_ai.tool.type", "function")
	}
	if content {
		s.Attributes = s.Attributes.with(said, call.Target, heard, call.Result)
	}
	if call.State == evidence.Failed || call.State == evidence.Refused {
		s.fail(cmp.Or(call.Error, call.State))
	}
	return s
}
