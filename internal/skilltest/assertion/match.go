package assertion

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/shell"
)

// A matcher picks out calls.
type matcher struct {
	kind    string // of call; empty is any
	command *command
	target  *regexp.Regexp
	path    string // the pattern of a read or a write
	step    string
	state   string
}

// certainty says how far the evidence shows something.
type certainty int

const (
	no certainty = iota
	maybe
	yes
)

// A hit is a call, or one command of a script, that a matcher may mean.
type hit struct {
	call    *evidence.Call
	order   [2]int // of the call in the attempt, and of the command in its script
	argv    []shell.Word
	asked   certainty // that the call was for this, whether or not it was allowed
	made    certainty // that it was carried out, with whatever result
	because string    // why either is in doubt
}

// parseMatcher reads a command, or a mapping that may also have the other keys.
func parseMatcher(v planfile.Value, otherKeys ...string) (m *matcher, others map[string]planfile.Value) {
	m, others = &matcher{}, map[string]planfile.Value{}
	if !v.IsMapping() {
		m.setTarget("run", v)
		return m, others
	}
	for _, field := range v.Members(append([]string{"run", "read", "write", "fetch", "tool", "env", "step", "state"}, otherKeys...)...) {
		switch key := field.Key(); {
		case slices.Contains(otherKeys, key):
			others[key] = field
		case key == "step":
			m.step = field.Word()
		case key == "state":
			m.state = field.Choice(evidence.Succeeded, evidence.Failed, evidence.Refused)
		case m.kind != "":
			field.Fail("make it another assertion", "a call is of one kind, so it cannot have %s too", key)
		default:
			m.setTarget(key, field)
		}
	}
	if m.kind == "" && m.step == "" {
		v.Fail("add one of run, read, write, fetch, tool, env and step", "%s names no call", v.Key())
	}
	return m, others
}

func (m *matcher) setTarget(key string, v planfile.Value) {
	text := v.Word()
	var pattern string
	switch m.kind = key; key {
	case "run":
		if m.kind = evidence.Shell; text != "*" {
			m.command = parseCommand(v)
		}
		return
	case evidence.Read, evidence.Write:
		m.path = path.Clean(text)
		pattern = pathPattern(m.path, !strings.Contains(strings.TrimSuffix(text, "/"), "/"))
	case evidence.Tool: // agents join a server and its tool in several ways
		pattern = `(mcp[_.]+)?` + strings.NewReplacer(`\*`, `.*`, `\.`, `[._]+`).Replace(regexp.QuoteMeta(text))
		if !strings.Contains(text, ".") {
			pattern = `(.*(\.|__))?` + pattern
		}
	case evidence.Fetch:
		if start, _, open := strings.Cut(text, "*"); !strings.Contains(start, "://") && (!open || !strings.HasPrefix("https://", start) && !strings.HasPrefix("http://", start)) {
			v.Fail("write it as https://example.com/*", "no URL can match %.100q", text)
		}
		fallthrough
	default:
		pattern = strings.ReplaceAll(regexp.QuoteMeta(text), `\*`, `.*`)
	}
	var err error
	if m.target, err = regexp.Compile(`(?s)^` + pattern + `$`); err != nil {
		v.Fail("write a shorter pattern, in UTF-8", "%s cannot be matched: %.80v", key, err)
	}
}

// anyHome matches a home folder of any machine, since evidence travels.
const anyHome = `(~|/root|/home/[^/]+|(\w:)?/Users/[^/]+)`

// pathPattern returns the expression for a clean pattern, which also matches all that is under it.
func pathPattern(glob string, anyDepth bool) string {
	start := ""
	switch first, _, _ := strings.Cut(glob, "/"); {
	case glob == "/":
		return `/.*`
	case glob == ".":
		return `[^/~].*`
	case first == "~":
		start, glob = anyHome, glob[1:]
		if home, err := os.UserHomeDir(); err == nil {
			start = "(" + anyHome + "|" + regexp.QuoteMeta(filepath.ToSlash(home)) + ")"
		}
	case anyDepth && glob != "..":
		start = `(.*/)?`
	}
	return start + strings.NewReplacer(`\*\*/`, `(.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`).Replace(regexp.QuoteMeta(glob)) + `(/.*)?`
}

// unknownStep returns the finding for a matcher whose step the plan lacks, which would otherwise match nothing.
func (m *matcher) unknownStep(s *Subject) (Finding, bool) {
	lacks := m.step != "" && !slices.ContainsFunc(s.Steps, func(step evidence.Step) bool { return step.ID == m.step })
	return found(Unknown, nil, "the plan has no step %q", m.step), lacks
}

// hits returns the matches in the order of the attempt.
func (m *matcher) hits(s *Subject) []hit {
	var hits []hit
	for i := range s.Calls {
		call := &s.Calls[i]
		if m.step != "" && call.Step != "" && call.Step != m.step {
			continue
		}
		// A command may end otherwise than its script does.
		byCommand := m.command != nil && m.state != evidence.Refused && call.State != evidence.Refused
		if m.state != "" && call.State != m.state && call.State != evidence.Unanswered && !byCommand {
			continue
		}
		for _, h := range m.within(s, call) {
			h.call, h.order[0] = call, i
			if m.step != "" && call.Step == "" {
				h.doubt("a transcript does not say which step made a call")
			}
			switch {
			case call.State == evidence.Unanswered && s.wasHeld(call) && m.state != "":
				continue
			case call.State == evidence.Unanswered && s.wasHeld(call), call.State == evidence.Refused && m.state == "":
				h.made = no
			case call.State == evidence.Unanswered && m.state != "":
				h.doubt("no result is shown")
			case call.State == evidence.Unanswered && h.made == yes:
				h.made, h.because = maybe, "no result is shown"
			case call.State == evidence.Refused:
				h.made = h.asked
			}
			hits = append(hits, h)
		}
	}
	return hits
}

func (h *hit) doubt(why string) { h.asked, h.made, h.because = maybe, maybe, why }

func doubted(why string) []hit { return []hit{{asked: maybe, made: maybe, because: why}} }

// wasHeld reports whether an unanswered call is known to have waited and not started.
func (s *Subject) wasHeld(call *evidence.Call) bool {
	return s.isRun() && !slices.ContainsFunc(s.Gaps, func(g evidence.Gap) bool { return g.Receipt == call.Receipt || g.Receipt == call.Answer })
}

func (m *matcher) within(s *Subject, call *evidence.Call) []hit {
	switch {
	case call.Kind == evidence.Shell && m.command != nil:
		return m.command.in(s, call, m.state)
	case call.Kind == evidence.Shell && m.target != nil:
		return m.behindScript(s, call)
	case m.kind != "" && call.Kind != m.kind, m.target != nil && !m.names(s, call.Target):
		return nil
	}
	return []hit{{asked: yes, made: yes}}
}

func (m *matcher) names(s *Subject, target string) bool {
	if m.kind != evidence.Read && m.kind != evidence.Write {
		return m.target.MatchString(target)
	}
	cwd, file := strings.ReplaceAll(s.Cwd, `\`, "/"), strings.ReplaceAll(target, `\`, "/")
	if drive := strings.Index(file, ":/") == 1; !path.IsAbs(file) && !strings.HasPrefix(file, "~") && !drive {
		file = cwd + "/" + file
	}
	file = path.Clean(file)
	switch first, _, _ := strings.Cut(m.path, "/"); first {
	case "", "~":
	case "..":
		if from, err := filepath.Rel(cwd, file); err == nil {
			file = filepath.ToSlash(from)
		}
	default:
		file = strings.TrimPrefix(file, strings.TrimSuffix(cwd, "/")+"/")
	}
	return m.target.MatchString(file)
}

// behindScript says whether a script may have had an effect that is no call of its own.
func (m *matcher) behindScript(s *Subject, call *evidence.Call) []hit {
	info, err := shell.Analyse(call.Target)
	granted := func(kinds ...string) bool {
		return !s.isRun() || slices.ContainsFunc(s.Grants, func(grant string) bool {
			kind, _, _ := strings.Cut(grant, ":")
			return slices.Contains(kinds, kind)
		})
	}
	acts := err != nil || !info.ReadOnly
	if m.kind == evidence.Read || m.kind == evidence.Write && acts || m.kind == evidence.Fetch && acts && granted("net") ||
		m.kind == evidence.Env && granted("env", "secret") {
		return doubted("a script may have done it")
	}
	return nil
}

// before reports whether h is over when other begins. The calls of a run may overlap.
func (h hit) before(other hit) bool {
	if h.call != other.call && h.call.Receipt.Run != "" {
		return h.call.Answer.Hash != "" && h.call.Answer.Seq < other.call.Receipt.Seq
	}
	return slices.Compare(h.order[:], other.order[:]) < 0
}

func (h hit) receipts() []evidence.Receipt { return []evidence.Receipt{h.call.Receipt, h.call.Answer} }

func (h hit) String() string { return fmt.Sprintf("%s %.120q", h.call.Kind, h.call.Target) }

// unsure is the finding that a doubtful hit forces.
func (h hit) unsure() Finding { return found(Unknown, h.receipts(), "%s: %s", h, h.because) }
