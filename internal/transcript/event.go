// Package transcript reads what Claude Code, Codex, pi, opencode and Cursor
// keep of their conversations, as one stream of events for each. It changes
// nothing of theirs.
//
// [Open] finds the conversations and [Set.Read] streams one.
package transcript

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/vm"
)

// The agents, named as svm install names them.
const (
	Claude   = "claude"
	Codex    = "codex"
	Pi       = "pi"
	Opencode = "opencode"
	Cursor   = "cursor"
)

// Kind says what an [Event] is.
type Kind uint8

// The kinds of event, each with the fields that it sets.
const (
	Setting Kind = iota // any of ID, Parent, Dir and Model, from here on
	Prompt              // a person wrote Text
	Load                // the agent was handed the skill at Target, whose Text may lack its frontmatter
	Call                // ID, Class, Name, Target, Args, Dir, ByPerson, Blind
	Result              // of the call with this ID: State, Code, Text, Child, Process
	Poll                // the call with this ID waits for a Process
	Spend               // Usage and Model; a later one with the same ID replaces it
	Stop                // the model ended its turn, and perhaps Asks something
	Abort               // the turn was cut short, whatever the model last said
	Rewind              // the conversation went back to the Node with this ID
	Gap                 // a record was not understood, for the reason in Text
)

// Delegate is the class of a call that starts another conversation. The other
// classes are the kinds of [evidence.Call].
const Delegate = "delegate"

// An Event is one thing that a record shows.
type Event struct {
	Kind Kind
	At   evidence.Receipt
	Time time.Time
	// Node identifies the record, and is the same in a copy of the conversation.
	Node string

	ID, Parent, Dir, Model    string
	Class, Name, Target, Args string
	State, Text               string
	Code                      int
	HasCode                   bool
	Child                     string // the conversation that a call started
	Process                   string // names a command that is still running
	Usage                     vm.Usage

	ByPerson bool
	Blind    bool // the format keeps no results
	Asks     bool
	// Hides is set on a gap that may hold a call, and on a call that was shortened.
	Hides bool
}

// Sizes in bytes.
const (
	maxRecord = 32 << 20
	maxSkill  = 2 << 20
	maxScript = 64 << 10
	maxArgs   = 2 << 10
	maxText   = 600 // of a prompt or a result
	maxName   = 1 << 10
)

// maxItems bounds a list within one record: the parts of a message, the words of a command or the files of a patch.
const maxItems = 10_000

// memory is what a reader must know of earlier records to go on.
type memory struct {
	Last    string          // what the reader last saw of the conversation's identity or place
	Marked  bool            // the end of each turn has a record of its own
	Awaited map[string]bool // calls whose result may be a skill's text
}

// A sink takes the events of one record after another, and shortens them.
type sink struct {
	memory
	emit func(*Event)
	at   evidence.Receipt
	time time.Time
	node string
	gaps int
}

func (s *sink) add(e Event) {
	e.At, e.Time, e.Node = s.at, s.time, s.node
	limit := maxText
	switch {
	case e.Kind == Gap:
		s.gaps++
	case e.Kind == Call && strings.Contains(e.Target, "SKILL.md") && len(s.Awaited) < 1000:
		if s.Awaited == nil {
			s.Awaited = map[string]bool{}
		}
		s.Awaited[strings.Clone(e.ID)] = true
	case e.Kind == Load, e.Kind == Result && s.Awaited[e.ID]:
		limit = maxSkill
		delete(s.Awaited, e.ID)
	}
	e.Hides = e.Hides || len(e.Target) > maxScript
	e.Text, e.Target = shorten(e.Text, limit), shorten(e.Target, maxScript)
	for _, field := range [...]*string{&e.Node, &e.ID, &e.Parent, &e.Dir, &e.Model, &e.Name, &e.Child, &e.Process} {
		*field = shorten(*field, maxName)
	}
	s.emit(&e)
}

// shorten keeps both ends of a text. It always copies, so that the record that
// held the text can be freed.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return strings.Clone(text)
	}
	return strings.ToValidUTF8(text[:limit/2]+"\n…\n"+text[len(text)-limit/2:], "")
}

// unknown notes a record of a kind that is new to its reader. Agents often add
// bookkeeping, so it is feared to hide a call only if it has a call's fields.
func (s *sink) unknown(kind string, record gjson.Result) {
	hides := false
	for _, mark := range [...]string{`"command"`, `"cmd"`, `"arguments"`, `"input"`, `"args"`, `"tool`, `call`, `Call`} {
		hides = hides || strings.Contains(record.Raw, mark)
	}
	s.add(Event{Kind: Gap, Text: "a record of the unknown kind “" + shorten(kind, 60) + "”", Hides: hides})
}

func (s *sink) broken(why string) { s.add(Event{Kind: Gap, Text: why, Hides: true}) }

// stop ends a turn. What the model said is no evidence of its work, and serves
// only to tell that it may be waiting for an answer.
func (s *sink) stop(said string) {
	end := strings.ToLower(said[max(0, len(said)-400):])
	asks := false
	for _, cue := range [...]string{"?", "？", "please confirm", "please tell", "please provide", "your approval", "your confirmation", "waiting for", "once you"} {
		asks = asks || strings.Contains(end, cue)
	}
	s.add(Event{Kind: Stop, Asks: asks})
}

// items returns those of a list, and notes a gap if it has too many.
func (s *sink) items(list gjson.Result) (items []gjson.Result) {
	if !list.IsArray() {
		return nil
	}
	for _, item := range list.ForEach {
		if len(items) == maxItems {
			s.broken("a record with over 10,000 parts")
			break
		}
		items = append(items, item)
	}
	return items
}

// textOf joins the text of content that is a string or a list of parts.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var parts []string
	for _, part := range content.ForEach {
		if text := part.Get("text").Str; text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n")
}

// first returns the first of the fields that is there and not empty.
func first(object gjson.Result, fields ...string) gjson.Result {
	for _, field := range fields {
		if value := object.Get(field); value.Type != gjson.Null && value.Raw != `""` {
			return value
		}
	}
	return gjson.Result{}
}

// timeOf reads RFC 3339, or milliseconds since 1970.
func timeOf(value gjson.Result) time.Time {
	if ms := value.Int(); value.Type == gjson.Number && ms > 0 && ms < 1e14 {
		return time.UnixMilli(ms).UTC()
	}
	// A record may have no time, and one past these years could not be written as JSON.
	if t, _ := time.Parse(time.RFC3339Nano, value.Str); t.Unix() > 0 && t.UTC().Year() < 10_000 {
		return t.UTC()
	}
	return time.Time{}
}

// between returns what lies between the first open and the next close.
func between(text, open, close string) string {
	_, rest, _ := strings.Cut(text, open)
	inside, _, _ := strings.Cut(rest, close)
	return inside
}

// Brief shortens a result that was kept whole because it might be a skill's text.
func Brief(text string) string {
	if len(text) <= 2*maxText {
		return text
	}
	return shorten(text, maxText)
}
