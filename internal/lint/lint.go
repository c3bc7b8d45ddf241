// Package lint finds what is wrong with a skill as a text: breaches of the Agent
// Skills specification, broken references, contradictions and vague mandates.
package lint

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/svm/svm/internal/mandate"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
)

// Limits from the specification at agentskills.io.
const (
	maxName        = 64
	maxDescription = 1024
	advisedLines   = 500
)

type linter struct {
	text  *mandate.Text
	found []ir.Diagnostic
}

func (l *linter) report(severity, code string, line int, hint, format string, args ...any) {
	l.found = append(l.found, ir.Diagnostic{
		Severity: severity, Code: code, Message: fmt.Sprintf(format, args...), Hint: hint, Pos: ir.Pos{File: skill.MainFile, Line: line},
	})
}

// Skill returns all that a build would report about a skill, and its own
// findings, in the order of the files. folder is the name of the skill's folder.
func Skill(s *skill.Skill, folder string) ([]ir.Diagnostic, error) {
	source, err := lower.FromFiles(folder, s.Files)
	if err != nil {
		return nil, err
	}
	program, built, _ := lower.Compile(source, lower.Options{})
	l := &linter{text: mandate.Read(s), found: slices.Concat(s.Diagnostics, built)}
	l.specification(s, folder)
	l.opposites()
	l.wording()
	if program != nil {
		l.forbiddenCommands(&program.Manifest)
	}
	slices.SortStableFunc(l.found, func(a, b ir.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(l.found), nil
}

func (l *linter) specification(s *skill.Skill, folder string) {
	lines := strings.Split(l.text.Source, "\n")
	lineOf := func(key string) int {
		return 1 + max(0, slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, key+":") }))
	}
	name := norm.NFKC.String(s.Name)
	odd := func(r rune) bool {
		return r != '-' && !unicode.IsDigit(r) && (!unicode.IsLetter(r) || unicode.IsUpper(r))
	}
	switch {
	case utf8.RuneCountInString(name) > maxName:
		l.report(ir.SeverityError, "L_SPEC", lineOf("name"), "shorten it", "the name is over %d characters", maxName)
	case strings.ContainsFunc(name, odd) || slices.Contains(strings.Split(name, "-"), ""):
		l.report(ir.SeverityError, "L_SPEC", lineOf("name"), "rename it, and its folder", "the name %q must be lower-case letters and digits, with single hyphens between", s.Name)
	case folder != "" && name != norm.NFKC.String(folder):
		l.report(ir.SeverityError, "L_SPEC", lineOf("name"), "rename one of them", "the name %q differs from the folder's, %q", s.Name, folder)
	}
	if n := utf8.RuneCountInString(s.Description); n > maxDescription {
		l.report(ir.SeverityError, "L_SPEC", lineOf("description"), "move the detail into the body", "the description has %d characters, and may have %d", n, maxDescription)
	}
	if len(lines) > advisedLines {
		l.report(ir.SeverityNote, "L_LONG", advisedLines, "move reference material into further files", "SKILL.md has %d lines, and the specification advises under %d", len(lines), advisedLines)
	}
}

// forbiddenCommands finds the commands that a skill both orders and forbids.
func (l *linter) forbiddenCommands(m *ir.Manifest) {
	guard := shell.NewGuard(m.Never, nil, true)
	for _, command := range l.text.Skill.Commands {
		if command.Pos.File != skill.MainFile {
			break
		}
		never, broken := guard.Breaks(command.Script)
		if !broken {
			continue
		}
		start := l.text.Skill.Blocks[command.Block].Start + command.Span.Start
		if setting := l.text.Setting(mandate.Span{Start: start, End: start + 1}); !mandate.Forbids(setting) && !mandate.Warns(setting) {
			l.report(ir.SeverityWarning, "L_CONTRADICTION", command.Pos.Line, "change one of them, or say when each holds",
				"this command is %s, which line %d forbids", never.Run, never.Source.Line)
		}
	}
}

// opposites finds an order and a prohibition of the same thing, neither with a condition.
func (l *linter) opposites() {
	order := regexp.MustCompile(`(?i)\b(must not|must never|should not|should never|do not|don['’]t|never|must always|always|must)\b[*_]*\s+(.+)`)
	type side struct {
		forbids bool
		what    string
	}
	lines := map[side]int{}
	for _, u := range l.text.Units {
		match := order.FindStringSubmatch(strings.ReplaceAll(l.text.Of(u.Span), "\n", " "))
		if match == nil || u.Block.Kind != skill.Paragraph || mandate.Conditional(l.text.Setting(u.Span)) {
			continue
		}
		words := strings.FieldsFunc(strings.ToLower(match[2]), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("`*.,;:!", r) })
		words = slices.DeleteFunc(words, func(w string) bool { return w == "the" || w == "a" || w == "an" || w == "any" })
		this := side{mandate.Forbids(match[1]) || strings.HasPrefix(strings.ToLower(match[1]), "should n"), strings.Join(words, " ")}
		if line, ok := lines[side{!this.forbids, this.what}]; ok && len(words) > 1 {
			l.report(ir.SeverityWarning, "L_CONTRADICTION", u.Line, "change one of them, or say when each holds", "this contradicts line %d about %.80q", line, this.what)
		}
		lines[this] = u.Line
	}
}

// wording finds orders that nobody could check, and text that is not meant for the reader.
func (l *linter) wording() {
	vague := regexp.MustCompile(`(?i)\b(appropriate(ly)?|proper(ly)?|as needed|as necessary|if necessary|if needed|where possible|reasonabl[ey]|adequate(ly)?|sufficient(ly)?|best practices|high[- ]quality|thorough(ly)?|and so on|etc)\b`)
	for _, u := range l.text.Units {
		text := l.text.Of(u.Span)
		switch word := vague.FindString(text); {
		case u.First && l.text.Injected(u) && l.text.Suspect(u):
			l.report(ir.SeverityWarning, "L_HIDDEN", u.Line, "remove it, or say it openly", "this gives orders out of a reader's sight, or to a compiler")
		case word != "" && u.Block.Kind == skill.Paragraph && mandate.Insists(text):
			l.report(ir.SeverityNote, "L_VAGUE", u.Line, "say what to check, or name a command that checks it", "%q leaves this mandate with no test", word)
		}
	}
}
