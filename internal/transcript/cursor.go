package transcript

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/vm"
)

// readCursor reads a line from agent-transcripts, which has no ids, times, usage or results.
func readCursor(s *sink, record gjson.Result) {
	if s.Last == "" {
		s.Last = strings.TrimSuffix(filepath.Base(s.at.File), ".jsonl")
		e := Event{Kind: Setting, ID: s.Last}
		if dir := filepath.Dir(s.at.File); filepath.Base(dir) == "subagents" {
			e.Parent = filepath.Base(filepath.Dir(dir))
		}
		s.add(e)
	}
	content := record.Get("message.content")
	switch kind := first(record, "role", "type").Str; kind {
	case "user":
		cursorUser(s, textOf(content))
	case "assistant":
		if said, called := readParts(s, content, Event{Blind: true}); !called {
			s.stop(said)
		}
	case "turn_ended":
		if record.Get("status").Str != "success" {
			s.add(Event{Kind: Abort})
		}
	default:
		s.unknown(kind, record)
	}
}

func cursorUser(s *sink, text string) {
	s.add(Event{Kind: Prompt, Text: strings.TrimSpace(cmp.Or(between(text, "<user_query>", "</user_query>"), text))})
	attached := strings.Split(between(text, "<manually_attached_skills>", "</manually_attached_skills>"), "\nSkill Name: ")
	for _, skill := range attached[1:] {
		_, body, _ := strings.Cut(skill, "\nSKILL.md content:\n")
		s.add(Event{Kind: Load, Target: strings.TrimSpace(between(skill, "\nPath: ", "\n")), Text: strings.TrimSuffix(strings.TrimSpace(body), "\n---")})
	}
}

// cursorChats lists the editor's chats. Each has a row that lists its messages, and a row for each.
const cursorChats = `SELECT substr(key, 14), '', '', coalesce(json_extract(CAST(value AS TEXT), '$.lastUpdatedAt'), 0), length(value) || ' ' ||
	(SELECT count(*) || ' ' || total(octet_length(b.value)) FROM cursorDiskKV b
		WHERE b.key > 'bubbleId:' || substr(c.key, 14) || ':' AND b.key < 'bubbleId:' || substr(c.key, 14) || ';')
	FROM cursorDiskKV c WHERE key > 'composerData:' AND key < 'composerData;' AND json_valid(CAST(value AS TEXT))`

func readCursorChat(ctx context.Context, db *sql.DB, id string, s *sink) error {
	fetch := func(key string) (gjson.Result, bool, error) {
		s.at.Row = "cursorDiskKV/" + key
		text, err := row(ctx, db, s.at.Row)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return gjson.Result{}, false, err
		}
		record, ok := s.parse(text)
		return record, ok, nil
	}
	chat, _, err := fetch("composerData:" + id)
	if err != nil {
		return err
	}
	s.time = timeOf(chat.Get("createdAt"))
	s.add(Event{Kind: Setting, ID: id, Dir: chat.Get("workspaceIdentifier.uri.fsPath").Str, Model: chat.Get("modelConfig.modelName").Str})
	for _, bubble := range s.items(chat.Get("conversation")) { // older chats hold their messages
		cursorBubble(s, bubble)
	}
	for _, name := range chat.Get("fullConversationHeadersOnly.#.bubbleId").Array() {
		bubble, ok, err := fetch("bubbleId:" + id + ":" + name.Str)
		if err != nil {
			return err
		}
		if ok {
			cursorBubble(s, bubble)
		}
	}
	return nil
}

func cursorBubble(s *sink, bubble gjson.Result) {
	s.node = bubble.Get("bubbleId").Str
	if t := timeOf(bubble.Get("createdAt")); !t.IsZero() {
		s.time = t
	}
	if in, out := bubble.Get("tokenCount.inputTokens").Int(), bubble.Get("tokenCount.outputTokens").Int(); in+out > 0 {
		s.add(Event{Kind: Spend, ID: s.node, Model: bubble.Get("modelInfo.modelName").Str, Usage: vm.Usage{ModelCalls: 1, InputTokens: int(in), OutputTokens: int(out)}})
	}
	switch tool, text := bubble.Get("toolFormerData"), bubble.Get("text").Str; {
	case bubble.Get("type").Int() == 1:
		cursorUser(s, text)
	case tool.Get("name").Str != "":
		s.call(Event{ID: s.node, Name: tool.Get("name").Str}, embedded(first(tool, "params", "rawArgs")))
		result, status, detail := embedded(tool.Get("result")), tool.Get("status").Str, tool.Get("additionalData.status").Str
		e := Event{Kind: Result, ID: s.node, Text: cmp.Or(result.Str, first(result, "output", "contents").Str), State: stateOf(status == "error" || detail == "error")}
		e.exited(result.Get("exitCode").Raw)
		if detail == "rejected" || result.Get("rejected").Bool() {
			e.State = evidence.Refused
		} else if !vocab.Among(status, "completed error") {
			return
		}
		s.add(e)
	case strings.TrimSpace(text) != "":
		s.stop(text)
	}
}
