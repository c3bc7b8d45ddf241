package transcript

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/vm"
)

const opencodeSessions = `SELECT id, coalesce(parent_id, ''), directory, time_updated,
	(SELECT count(*) || ' ' || total(time_updated) FROM message WHERE session_id = s.id) || ' ' ||
	(SELECT count(*) || ' ' || total(time_updated) FROM part WHERE session_id = s.id) FROM session s`

func readOpencodeSession(ctx context.Context, db *sql.DB, id string, s *sink) error {
	rows, err := db.QueryContext(ctx, `SELECT m.id, iif(octet_length(m.data) > ?2, '', m.data), coalesce(p.id, ''), iif(octet_length(p.data) > ?2, '', coalesce(p.data, ''))
		FROM message m LEFT JOIN part p ON p.message_id = m.id WHERE m.session_id = ?1 ORDER BY m.time_created, m.id, p.id`, id, maxRecord)
	if err != nil {
		return err
	}
	defer rows.Close()
	var current opencodeMessage
	for rows.Next() {
		var messageID, message, partID, part string
		if err := rows.Scan(&messageID, &message, &partID, &part); err != nil {
			return err
		}
		if messageID != current.id {
			current.end(s)
			s.at.Row = "message/" + messageID
			current = beginOpencodeMessage(s, messageID, message)
		}
		if partID != "" {
			s.at.Row = "part/" + partID
			current.part(s, part)
		}
	}
	current.end(s)
	return rows.Err()
}

// opencodeFolder returns a session from before the database, when each message and part was a file.
func opencodeFolder(path string) *Source {
	storage := filepath.Dir(filepath.Dir(filepath.Dir(path)))
	id := strings.TrimSuffix(filepath.Base(path), ".json")
	// each visits the files of a folder, whose names sort by time.
	each := func(kind, owner string, visit func(id, file string)) {
		entries, _ := os.ReadDir(filepath.Join(storage, kind, owner)) // it is made with its first file
		for _, entry := range entries {
			if name, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
				visit(name, filepath.Join(storage, kind, owner, entry.Name()))
			}
		}
	}
	source := &Source{Agent: Opencode, Path: path, session: id}
	stamp := func(_, file string) {
		if info, err := os.Stat(file); err == nil {
			if source.size += info.Size(); info.ModTime().After(source.Changed) {
				source.Changed = info.ModTime()
			}
		}
	}
	stamp("", path)
	each("message", id, func(message, file string) {
		stamp("", file)
		each("part", message, stamp)
	})
	source.stamp = fmt.Sprint(source.size, source.Changed.UnixNano())
	source.read = func(ctx context.Context, s *sink) error {
		load := func(file string) string {
			s.at.File = file
			data, _ := disk.ReadRegular(file, maxRecord) // what cannot be read becomes a gap
			return string(data)
		}
		session, _ := s.parse(load(path))
		s.add(Event{Kind: Setting, ID: id, Parent: session.Get("parentID").Str, Dir: session.Get("directory").Str})
		each("message", id, func(name, file string) {
			message := beginOpencodeMessage(s, name, load(file))
			each("part", name, func(_, file string) { message.part(s, load(file)) })
			message.end(s)
		})
		return ctx.Err()
	}
	return source
}

type opencodeMessage struct {
	id, said         string
	fromUser, stops  bool
	prompted, called bool
}

func beginOpencodeMessage(s *sink, id, text string) opencodeMessage {
	message, _ := s.parse(text)
	// A fork gives its copies new ids, but keeps their times.
	s.node, s.time = message.Get("time.created").Raw, timeOf(message.Get("time.created"))
	if tokens := message.Get("tokens"); tokens.Exists() {
		cached := int(tokens.Get("cache.read").Int())
		s.add(Event{Kind: Spend, ID: id, Model: message.Get("modelID").Str, Usage: vm.Usage{
			ModelCalls: 1, CachedTokens: cached, InputTokens: cached + int(tokens.Get("input").Int()+tokens.Get("cache.write").Int()),
			OutputTokens: int(tokens.Get("output").Int() + tokens.Get("reasoning").Int()), Cost: costOf(message.Get("cost")),
		}})
	}
	finish := message.Get("finish").Str
	stops := (finish == "stop" || finish == "" && message.Get("time.completed").Exists()) && !message.Get("error").Exists() && message.Get("summary").Type != gjson.True
	return opencodeMessage{id: id, fromUser: message.Get("role").Str == "user", stops: stops}
}

func (m *opencodeMessage) end(s *sink) {
	if m.stops && !m.called {
		s.stop(m.said)
	}
}

func (m *opencodeMessage) part(s *sink, text string) {
	part, ok := s.parse(text)
	switch kind := part.Get("type").Str; {
	case !ok:
	case kind == "tool":
		m.called = true
		opencodeTool(s, part)
	case kind == "text" && !m.fromUser:
		m.said = part.Get("text").Str
	case kind == "text" && !m.prompted && !part.Get("synthetic").Bool():
		m.prompted = true
		// A skill that is typed as a command is pasted in, with its folder and then the arguments.
		body, rest, pasted := strings.Cut(part.Get("text").Str, "\n"+baseDirectory)
		if !pasted {
			s.add(Event{Kind: Prompt, Text: body})
			return
		}
		dir, _, _ := strings.Cut(rest, "\n")
		_, arguments, _ := strings.Cut(rest, "\n\n")
		s.add(Event{Kind: Prompt, Text: strings.TrimSpace("/" + filepath.Base(dir) + " " + arguments)})
		s.add(Event{Kind: Load, Target: dir + "/SKILL.md", Text: body})
	case !vocab.Among(kind, "text reasoning step-start step-finish patch snapshot file agent subtask compaction retry"):
		s.unknown(kind, part)
	}
}

func opencodeTool(s *sink, part gjson.Result) {
	id, name, state := part.Get("callID").Str, part.Get("tool").Str, part.Get("state")
	status, metadata := state.Get("status").Str, state.Get("metadata")
	if t := timeOf(state.Get("time.start")); !t.IsZero() {
		s.time = t
	}
	e := Event{Kind: Result, ID: id, Text: first(state, "output", "error").Str, State: stateOf(status == "error"), Child: metadata.Get("sessionId").Str}
	if dir := metadata.Get("dir").Str; name == "skill" && status == "completed" && dir != "" {
		_, body, _ := strings.Cut(e.Text, "\n\n")
		if end := strings.LastIndex(body, "\n"+baseDirectory); end >= 0 {
			body = body[:end]
		} else if strings.HasPrefix(body, "**Base directory**") {
			_, body, _ = strings.Cut(body, "\n")
		}
		s.add(Event{Kind: Load, Target: dir + "/SKILL.md", Text: body})
		return
	}
	s.call(Event{ID: id, Name: name}, state.Get("input"))
	if !vocab.Among(status, "completed error") {
		return
	}
	if e.exited(metadata.Get("exit").Raw); status == "error" && isRefusal(e.Text) {
		e.State = evidence.Refused
	} else if metadata.Get("exit").Raw == "null" { // it was stopped
		e.State = evidence.Failed
	}
	e.Text = cmp.Or(between(e.Text, "<content>\n", "\n</content>"), between(e.Text, "<file>\n", "\n</file>"), e.Text)
	s.add(e)
}
