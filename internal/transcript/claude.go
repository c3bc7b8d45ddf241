package transcript

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/vm"
)

// claudeBookkeeping are the kinds of record that show no work of their own.
const claudeBookkeeping = "attachment system summary progress queue-operation last-prompt file-history-snapshot file-history-delta " +
	"api-request api-request-blob api-request-route api-request-shape atis-latch call-started cost-state tools-used mode permission-mode " +
	"custom-title ai-title tag agent-name agent-color agent-setting pr-link worktree-state attribution-snapshot content-replacement " +
	"task-summary bridge-session"

const baseDirectory = "Base directory for this skill: "

func readClaude(s *sink, record gjson.Result) {
	var kind, session, agent, dir string
	var message, outcome gjson.Result
	var sidechain, injected, denied bool
	record.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "type":
			kind = value.Str
		case "uuid":
			s.node = value.Str
		case "timestamp":
			s.time = timeOf(value)
		case "sessionId":
			session = value.Str
		case "agentId":
			agent = value.Str
		case "cwd":
			dir = value.Str
		case "message":
			message = value
		case "toolUseResult":
			outcome = value
		case "isSidechain":
			sidechain = value.Bool()
		case "isMeta", "isCompactSummary", "isApiErrorMessage":
			injected = injected || value.Bool()
		case "toolDenialKind":
			denied = true
		}
		return true
	})
	if kind != "user" && kind != "assistant" {
		if !vocab.Among(kind, claudeBookkeeping) {
			s.unknown(kind, record)
		}
		return
	}
	if setting := session + agent + dir; setting != s.Last {
		s.Last = setting
		if agent != "" {
			s.add(Event{Kind: Setting, ID: agent, Parent: session, Dir: dir})
		} else {
			s.add(Event{Kind: Setting, ID: session, Dir: dir})
		}
	}
	// Early versions wrote a subagent's turns into its parent's file.
	injected = injected || sidechain && agent == ""
	content := message.Get("content")
	switch {
	case !content.Exists():
		s.broken("a message without content")
	case kind == "assistant":
		claudeReply(s, message, content, injected)
	case content.IsArray():
		var texts []string
		for _, part := range s.items(content) {
			switch part.Get("type").Str {
			case "tool_result":
				claudeResult(s, part, outcome, denied)
				injected = true
			case "text":
				if text := part.Get("text").Str; strings.HasPrefix(text, baseDirectory) {
					claudeUser(s, text, true)
					injected = true
				} else {
					texts = append(texts, text)
				}
			}
		}
		claudeUser(s, strings.Join(texts, "\n"), injected)
	default:
		claudeUser(s, content.Str, injected)
	}
}

func claudeUser(s *sink, text string, injected bool) {
	switch {
	case strings.HasPrefix(text, baseDirectory):
		dir, body, _ := strings.Cut(text[len(baseDirectory):], "\n")
		if i := strings.LastIndex(body, "\n\nARGUMENTS: "); i >= 0 {
			body = body[:i]
		}
		s.add(Event{Kind: Load, Target: strings.TrimSpace(dir) + "/SKILL.md", Text: body})
	case injected:
	case strings.HasPrefix(text, "[Request interrupted"):
		s.add(Event{Kind: Abort})
	case strings.HasPrefix(text, "<command-"):
		s.add(Event{Kind: Prompt, Text: strings.TrimSpace(between(text, "<command-name>", "<") + " " + between(text, "<command-args>", "</command-args>"))})
	case strings.HasPrefix(text, "<bash-input>"):
		s.add(Event{Kind: Call, ID: s.node, Class: evidence.Shell, Name: "!", Target: between(text, "<bash-input>", "</bash-input>"), ByPerson: true})
	case strings.HasPrefix(text, "<task-notification>"), strings.HasPrefix(text, "<local-command-"), strings.HasPrefix(text, "<bash-std"):
	default:
		s.add(Event{Kind: Prompt, Text: text})
	}
}

// claudeReply reads one part of a reply. Each part has a record of its own,
// which repeats the usage of the whole reply so far.
func claudeReply(s *sink, message, content gjson.Result, injected bool) {
	model := message.Get("model").Str
	if model == "<synthetic>" { // Claude Code's own words, as after a failed request
		if injected {
			s.add(Event{Kind: Abort})
		}
		return
	}
	if usage := message.Get("usage"); usage.Exists() {
		cached := int(usage.Get("cache_read_input_tokens").Int())
		s.add(Event{Kind: Spend, ID: message.Get("id").Str, Model: model, Usage: vm.Usage{
			ModelCalls: 1, CachedTokens: cached, OutputTokens: int(usage.Get("output_tokens").Int()),
			InputTokens: cached + int(usage.Get("input_tokens").Int()+usage.Get("cache_creation_input_tokens").Int()),
		}})
	}
	said, called := readParts(s, content, Event{})
	if reason := message.Get("stop_reason").Str; said != "" && !called && !injected && (reason == "" || vocab.Among(reason, "end_turn stop_sequence")) {
		s.stop(said)
	}
}

// readParts reads a reply's content in the form that Claude Code, Cursor and pi share.
func readParts(s *sink, content gjson.Result, call Event) (said string, called bool) {
	if !content.IsArray() {
		return content.Str, false
	}
	for _, part := range s.items(content) {
		switch kind := part.Get("type").Str; kind {
		case "text":
			said = part.Get("text").Str
		case "tool_use", "toolCall":
			call.ID, call.Name, called = part.Get("id").Str, part.Get("name").Str, true
			s.call(call, first(part, "input", "arguments"))
		case "thinking", "redacted_thinking", "image", "server_tool_use", "web_search_tool_result":
		default:
			s.unknown(kind, part)
		}
	}
	return said, called
}

func claudeResult(s *sink, part, outcome gjson.Result, denied bool) {
	failed := part.Get("is_error").Bool()
	e := Event{Kind: Result, ID: part.Get("tool_use_id").Str, Text: textOf(part.Get("content")), State: stateOf(failed)}
	if code, ok := strings.CutPrefix(strings.TrimPrefix(e.Text, "Error: "), "Exit code "); ok && failed {
		e.exited(code)
	} else if failed && (denied || isRefusal(e.Text)) {
		e.State = evidence.Refused
	}
	outcome.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "agentId":
			e.Child = value.Str
		case "backgroundTaskId":
			e.Process, e.State = value.Str, evidence.Unanswered
		case "returnCodeInterpretation": // it was not 0, but is an answer, as from grep
			e.State = evidence.Failed
		}
		return true
	})
	s.add(e)
}

// isRefusal reports whether an error with no exit code says that the call never began.
func isRefusal(message string) bool {
	start := strings.ToLower(message[:min(len(message), 300)])
	for _, cue := range [...]string{"rejected", "permission to", "permissions to", "requires approval", "has been denied", "blocked", "prevents you",
		"doesn't want to", "<tool_use_error>", "hook error", "validation failed", "invalid arguments", "failed to parse", "unsupported call"} {
		if strings.Contains(start, cue) {
			return true
		}
	}
	return false
}
