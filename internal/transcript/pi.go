package transcript

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/vm"
)

// readPi reads one entry of a session, which is a tree: each entry names its parent.
func readPi(s *sink, record gjson.Result) {
	kind, id := record.Get("type").Str, record.Get("id").Str
	s.node, s.time = id, timeOf(record.Get("timestamp"))
	if kind == "session" {
		s.add(Event{Kind: Setting, ID: id, Dir: record.Get("cwd").Str, Parent: record.Get("parentSession").Str})
		return
	}
	if id != "" {
		if parent := record.Get("parentId"); parent.Exists() && s.Last != "" && parent.Str != s.Last {
			s.add(Event{Kind: Rewind, ID: parent.Str})
		}
		s.Last = strings.Clone(id)
	}
	if kind == "message" {
		piMessage(s, record.Get("message"))
	} else if !vocab.Among(kind, "model_change thinking_level_change compaction branch_summary custom custom_message label session_info") {
		s.unknown(kind, record)
	}
}

func piMessage(s *sink, message gjson.Result) {
	content := message.Get("content")
	switch role := message.Get("role").Str; role {
	case "user":
		text := textOf(content)
		end := strings.LastIndex(text, "\n</skill>")
		if !strings.HasPrefix(text, `<skill name="`) || end < 0 {
			s.add(Event{Kind: Prompt, Text: text})
			return
		}
		_, body, _ := strings.Cut(text[:end], "\n\n")
		s.add(Event{Kind: Prompt, Text: strings.TrimSpace("/skill:" + between(text, `name="`, `"`) + " " + strings.TrimSpace(text[end+len("\n</skill>"):]))})
		s.add(Event{Kind: Load, Target: between(text, `location="`, `">`), Text: body})
	case "assistant":
		usage := message.Get("usage")
		cached := int(usage.Get("cacheRead").Int())
		s.add(Event{Kind: Spend, ID: s.node, Model: message.Get("model").Str, Usage: vm.Usage{
			ModelCalls: 1, CachedTokens: cached, InputTokens: cached + int(usage.Get("input").Int()+usage.Get("cacheWrite").Int()),
			OutputTokens: int(usage.Get("output").Int()), Cost: costOf(usage.Get("cost.total")),
		}})
		reason := message.Get("stopReason").Str
		if vocab.Among(reason, "aborted error") { // pi starts none of its calls
			return
		}
		if said, called := readParts(s, content, Event{}); !called && reason != "length" {
			s.stop(said)
		}
	case "toolResult":
		failed := message.Get("isError").Bool()
		e := Event{Kind: Result, ID: message.Get("toolCallId").Str, Text: textOf(content), State: stateOf(failed)}
		const exited = "Command exited with code "
		if i := strings.LastIndex(e.Text, exited); failed && i >= 0 {
			e.exited(e.Text[i+len(exited):])
		} else if failed && isRefusal(e.Text) {
			e.State = evidence.Refused
		}
		s.add(e)
	case "bashExecution":
		s.add(Event{Kind: Call, ID: s.node, Class: evidence.Shell, Name: "!", Target: message.Get("command").Str, ByPerson: true})
		e := Event{Kind: Result, ID: s.node, Text: message.Get("output").Str, State: evidence.Failed}
		e.exited(message.Get("exitCode").Raw)
		s.add(e)
	case "custom", "hookMessage", "branchSummary", "compactionSummary":
	default:
		s.unknown(role, message)
	}
}

// costOf reads dollars. A number too large for JSON to carry back out is no cost.
func costOf(value gjson.Result) float64 {
	if value.Num < 0 || value.Num > 1e9 {
		return 0
	}
	return value.Num
}
