package transcript

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/vm"
)

func readCodex(s *sink, record gjson.Result) {
	s.time = timeOf(record.Get("timestamp"))
	payload := record.Get("payload")
	switch kind := record.Get("type").Str; kind {
	case "session_meta":
		if s.Last == "" { // a fork goes on to repeat its parent's
			s.Last = strings.Clone(payload.Get("id").Str)
			parent := first(payload, "source.subagent.thread_spawn.parent_thread_id", "forked_from_id")
			s.add(Event{Kind: Setting, ID: s.Last, Parent: parent.Str, Dir: payload.Get("cwd").Str})
		}
	case "turn_context":
		s.add(Event{Kind: Setting, Dir: payload.Get("cwd").Str, Model: payload.Get("model").Str})
	case "response_item":
		codexItem(s, payload)
	case "event_msg":
		codexEvent(s, payload)
	case "compacted", "world_state", "token_usage_record":
	default:
		if !payload.Exists() && (kind != "" || record.Get("instructions").Exists()) { // the first versions had no envelope
			codexItem(s, record)
		} else if !record.Get("record_type").Exists() {
			s.unknown(kind, record)
		}
	}
}

// codexEvent reads what Codex told its own interface, most of which repeats the items.
func codexEvent(s *sink, event gjson.Result) {
	switch event.Get("type").Str {
	case "task_started":
		s.Marked = true
	case "task_complete":
		if said := event.Get("last_agent_message").Str; said != "" {
			s.stop(said)
		}
	case "turn_aborted":
		s.add(Event{Kind: Abort})
	case "token_count":
		if last := event.Get("info.last_token_usage"); last.Exists() {
			// The count is sent again whenever the rate limits change.
			s.add(Event{Kind: Spend, ID: event.Get("info.total_token_usage").Raw, Usage: vm.Usage{
				ModelCalls: 1, InputTokens: int(last.Get("input_tokens").Int()),
				CachedTokens: int(last.Get("cached_input_tokens").Int()), OutputTokens: int(last.Get("output_tokens").Int()),
			}})
		}
	case "item_completed":
		// The end of a command that nobody polled is shown only here.
		if item := event.Get("item"); item.Get("type").Str == "CommandExecution" && item.Get("status").Str != "declined" {
			e := Event{Kind: Result, ID: item.Get("id").Str, Text: item.Get("aggregated_output").Str}
			if e.exited(item.Get("exit_code").Raw); e.HasCode && !s.Awaited[e.ID] {
				s.add(e)
			}
		}
	}
}

func codexItem(s *sink, item gjson.Result) {
	id := item.Get("call_id").Str
	s.node = cmp.Or(item.Get("id").Str, id)
	switch kind := item.Get("type").Str; kind {
	case "":
		s.add(Event{Kind: Setting, ID: s.node})
	case "message":
		codexMessage(s, item)
	case "function_call", "custom_tool_call":
		name, input := item.Get("name").Str, embedded(first(item, "arguments", "input"))
		if name == "write_stdin" && strings.Trim(input.Get("chars").Str, "\n\x03") == "" {
			s.add(Event{Kind: Poll, ID: id, Process: input.Get("session_id").String()})
			return
		}
		if space := item.Get("namespace").Str; strings.HasPrefix(space, "mcp") {
			name = strings.TrimSuffix(space, "__") + "__" + name
		}
		s.call(Event{ID: id, Name: name}, input)
	case "local_shell_call":
		s.call(Event{ID: cmp.Or(id, s.node), Name: "local_shell"}, item.Get("action"))
	case "function_call_output", "custom_tool_call_output", "local_shell_call_output":
		s.add(codexResult(id, item.Get("output")))
	case "reasoning", "web_search_call", "ghost_snapshot", "compaction", "compaction_summary", "tool_search_call", "tool_search_output", "image_generation_call", "agent_message":
	default:
		s.unknown(kind, item)
	}
}

func codexMessage(s *sink, message gjson.Result) {
	switch message.Get("role").Str {
	case "assistant":
		if phase := message.Get("phase").Str; phase == "final_answer" || phase == "" && !s.Marked {
			s.stop(textOf(message.Get("content")))
		}
	case "user":
		switch text := textOf(message.Get("content")); {
		case strings.HasPrefix(text, "<skill>"):
			_, body, _ := strings.Cut(text, "</path>\n")
			s.add(Event{Kind: Load, Target: between(text, "<path>", "</path>"), Text: strings.TrimSuffix(strings.TrimSpace(body), "</skill>")})
		case strings.HasPrefix(text, "<user_shell_command>"):
			s.add(Event{Kind: Call, ID: s.node, Class: evidence.Shell, Name: "!", Target: strings.TrimSpace(between(text, "<command>", "</command>")), ByPerson: true})
		case strings.HasPrefix(text, "# AGENTS.md"), strings.HasPrefix(text, "<") && strings.HasSuffix(strings.TrimSpace(text), ">"):
		default:
			s.add(Event{Kind: Prompt, Text: text})
		}
	}
}

// codexResult reads an output, which is JSON with metadata, or text under a few lines of heading.
func codexResult(id string, output gjson.Result) Event {
	e := Event{Kind: Result, ID: id, State: evidence.Succeeded, Text: cmp.Or(textOf(output), output.Get("content").Str)}
	if strings.HasPrefix(e.Text, "{") {
		object := gjson.Parse(e.Text)
		if code := object.Get("metadata.exit_code"); code.Exists() {
			e.Text = object.Get("output").Str
			e.exited(code.Raw)
		}
		e.Child = object.Get("agent_id").Str
		return e
	}
	for !e.HasCode && e.Process == "" {
		heading, rest, found := strings.Cut(e.Text, "Output:\n")
		if !found || !strings.Contains(heading, "Wall time") && !strings.HasPrefix(heading, "Exit code") {
			break
		}
		e.Text = rest
		e.exited(cmp.Or(between(heading, "Process exited with code ", "\n"), between(heading, "Exit code: ", "\n")))
		if e.Process = between(heading, "Process running with session ID ", "\n"); e.Process != "" {
			e.State = evidence.Unanswered
		}
	}
	switch line, _, _ := strings.Cut(e.Text, "\n"); {
	case e.HasCode || e.Process != "":
	case isRefusal(line) || strings.HasPrefix(line, "approval policy"):
		e.State = evidence.Refused
	case strings.Contains(line, "failed") || strings.Contains(line, "aborted"):
		e.State = evidence.Failed
	}
	return e
}
