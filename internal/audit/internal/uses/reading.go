package uses

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/internal/vocab"
)

var (
	lineNumber = vocab.Pattern(`^ *\d+(\t|→|: ?|\| ?|\s*$)`)
	goOn       = vocab.Pattern(`(?i)^\W*(please )?(y|yes|yep|ok|okay|sure|continue|go on|go ahead|carry on|keep going|proceed|resume|approved?|do it|lgtm)\b.{0,40}$`)
)

// Continues reports whether a turn takes up what the one before it left open.
func Continues(before, turn *Turn) bool {
	return !before.Stopped || before.Asks || goOn().MatchString(turn.Prompt)
}

// Resolve returns a transcript's path from dir, with forward slashes. It may be of another system.
func Resolve(dir, name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	for _, spelling := range [...]string{"~/", "${HOME}/"} {
		if rest, ok := strings.CutPrefix(name, spelling); ok {
			home, _ := os.UserHomeDir()
			name = strings.ReplaceAll(cmp.Or(home, "/~"), `\`, "/") + "/" + rest
		}
	}
	if path.IsAbs(name) || len(name) > 2 && name[1] == ':' {
		return path.Clean(name)
	}
	return path.Join(strings.ReplaceAll(dir, `\`, "/"), name)
}

// skillsRead returns each SKILL.md that a call showed to the model, and whether it printed more besides.
func skillsRead(call *Call) (paths []string, mixed bool) {
	if !strings.Contains(call.Target, skill.MainFile) {
		return nil, false
	}
	isSkill := func(name string) bool {
		return path.Base(Resolve("", name)) == skill.MainFile && !strings.ContainsAny(name, "*?")
	}
	if call.Kind == evidence.Read && isSkill(call.Target) {
		return []string{Resolve(call.Dir, call.Target)}, false
	}
	if call.Kind != evidence.Shell {
		return nil, false
	}
	commands, _ := shell.Retrace(call.Target, shell.Zero, "") // one that does not parse read nothing
	dir := call.Dir
	for _, command := range commands {
		program, before := command.Argv[0].Program(), len(paths)
		if program == "cd" && len(command.Argv) == 2 {
			dir = Resolve(dir, command.Argv[1].Text)
			continue
		}
		shows := slices.Contains([]string{"cat", "sed", "head", "tail", "nl", "bat", "less", "more", "awk", "Get-Content"}, program)
		for _, word := range command.Argv[1:] {
			if shows = shows && (program != "sed" || !strings.HasPrefix(word.Text, "-i")); shows && len(command.Writes) == 0 && isSkill(word.Text) {
				paths = append(paths, Resolve(dir, word.Text))
			} else if program == "cat" && !strings.HasPrefix(word.Text, "-") {
				mixed = true
			}
		}
		mixed = mixed || len(paths) == before && !command.Wrapper && !command.Piped
	}
	return paths, mixed
}

// unnumbered removes the line numbers that tools for reading add, and their remarks at the end.
func unnumbered(output string) string {
	for _, remark := range [...]string{"\n\n[Showing lines ", " more lines in file. Use offset="} {
		if i := strings.LastIndex(output, remark); i >= 0 {
			output = output[:strings.LastIndexByte(output[:i+1], '\n')+1]
		}
	}
	if !lineNumber().MatchString(output) {
		return output
	}
	var text strings.Builder
	for line := range strings.SplitSeq(output, "\n") {
		if number := lineNumber().FindString(line); number != "" {
			text.WriteString(line[len(number):] + "\n")
		}
	}
	return text.String()
}

// joined puts together a file that was read in parts, which may overlap.
func joined(text, next string) string {
	opening, _, _ := strings.Cut(next, "\n")
	switch {
	case strings.Contains(text, next) || len(text) > maxBytes:
		return text
	case strings.HasPrefix(next, text):
		return next
	case strings.HasSuffix(text, "\n"+opening+"\n"):
		next = strings.TrimPrefix(next, opening+"\n")
	}
	return text + next
}
