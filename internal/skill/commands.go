package skill

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/ir"
)

// Command is a shell fence, or inline code that looks like a command.
type Command struct {
	Pos    ir.Pos // a fence's opening line; inline code has a column too
	Script string // without prompts and the output shown after them
	Inline bool
	// Context is true for !`cmd` and for a fence opened with ```!, which ask to
	// be run before the skill is read. One shown as an example does not count.
	Context bool
	Block   int  // index in [Skill.Blocks]
	Span    Span // of inline code
}

// commonPrograms start inline commands in any skill. A skill's fences and its requirements add to them.
const commonPrograms = `apt apt-get awk aws az bash black brew bun bundle bunx cargo cat cd chmod chown claude cmake code
composer conda cp curl cut date deno df diff docker dotnet du echo eslint export fd ffmpeg find flutter gcc gcloud gem gh git
glab go gradle grep head helm java jest jq just kill kubectl ln ls lsof make mise mkdir mv mvn mypy mysql node npm npx open
openssl pandoc perl php pip pip3 pipx pkill pnpm podman poetry pre-commit prettier printf ps psql pwd pytest python python3
rails rake rg rm rsync ruby ruff rustc rustup scp sed sh sort source sqlite3 ssh stat sudo swift systemctl tail tar tee
terraform test tmux touch tree tsc uname unzip uv uvx vitest wc wget which xargs xcodebuild yarn yq zip`

var commonProgramSet = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(commonPrograms) {
		set[name] = true
	}
	return set
})

var (
	programName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z][a-z0-9_-]+$`) })
	scriptPath  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\./[\w./-]+|[^ ]*/[\w.-]+\.(sh|py|js|mjs|ts|rb))$`)
	})
	exampleCue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(examples?|e\.g|for instance|such as|like|syntax|inject\w*|attack\w*|malicious|exploit\w*|payloads?|vulnerab\w*|dangerous|unsafe|never|avoid|don't|do not|anti-?patterns?|wrong|bad)\b|\b(use|write|type) $|<!--|~~`)
	})
	exampleHeading = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(examples?|syntax|command injection|attacks?|exploits?|payloads?|anti-?patterns?)\b`)
	})
)

func (s *Skill) findCommands() {
	programs := s.ownPrograms()
	for i := range s.Blocks {
		b := &s.Blocks[i]
		if b.Kind == Fence {
			if script := withoutPrompts(b.Content); isShell(b.Lang) || b.Lang == "" && startsCommand(firstCommandLine(script), programs) {
				s.Commands = append(s.Commands, Command{Pos: b.Pos, Script: script, Block: i, Context: b.Lang == "!" && s.isContext(i, "", b.Pos)})
			}
			continue
		}
		line, lineStart, counted := b.Pos.Line, 0, 0
		for _, span := range b.Spans {
			passed := b.Text[counted:span.Start]
			if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
				line, lineStart = line+strings.Count(passed, "\n"), counted+last+1
			}
			counted = span.Start
			c := Command{Pos: ir.Pos{File: b.Pos.File, Line: line, Col: span.Start - lineStart + 1}, Inline: true, Block: i, Span: span}
			c.Script = strings.TrimPrefix(strings.TrimSpace(span.Code), "$ ")
			if b.Kind == Table {
				c.Script = strings.ReplaceAll(c.Script, `\|`, "|")
			}
			before, bang := strings.CutSuffix(b.Text[lineStart:span.Start], "!")
			if bang && (before == "" || strings.HasSuffix(before, " ") || strings.HasSuffix(before, "\t")) {
				c.Context = c.Script != "cmd" && c.Script != "command" && s.isContext(i, before, c.Pos)
			}
			if c.Context || startsCommand(c.Script, programs) {
				s.Commands = append(s.Commands, c)
			}
		}
	}
}

// isContext tells a context command from a picture of one.
func (s *Skill) isContext(block int, before string, pos ir.Pos) bool {
	const nearby = 300 // bytes of prose that can introduce an example
	end := func(text string) string { return text[max(0, len(text)-nearby):] }
	b := s.Blocks[block]
	if b.Pos.File != MainFile {
		return false
	}
	intro := block
	if b.Item != nil {
		intro = b.Item.List
	}
	if intro > 0 && s.Blocks[intro-1].Kind == Paragraph && strings.HasSuffix(strings.TrimRight(s.Blocks[intro-1].Content, "*"), ":") {
		before = end(s.Blocks[intro-1].Content) + " " + end(before)
	}
	if !b.Quoted && !exampleCue().MatchString(end(before)) &&
		!slices.ContainsFunc(s.Headings(b.Section), exampleHeading().MatchString) {
		return true
	}
	s.report(ir.Diagnostic{Severity: ir.SeverityNote, Code: codeExample, Pos: pos,
		Message: "this context command reads as an example, so it is not run", Hint: "to run it, put it on a line of its own under a heading such as Context"})
	return false
}

// ownPrograms returns the programs that the skill requires or starts in its shell fences.
func (s *Skill) ownPrograms() map[string]bool {
	programs := map[string]bool{}
	for _, name := range slices.Concat(append([][]string{s.Needs.Commands}, s.Needs.AnyCommands...)...) {
		programs[name] = true
	}
	for _, b := range s.Blocks {
		if b.Kind == Fence && isShell(b.Lang) {
			name, _, _ := strings.Cut(firstCommandLine(withoutPrompts(b.Content)), " ")
			if programName().MatchString(name) && !slices.Contains([]string{"if", "for", "while", "case", "function", "set", "import"}, name) {
				programs[name] = true
			}
		}
	}
	return programs
}

func isShell(lang string) bool {
	switch lang {
	case "bash", "sh", "shell", "zsh", "console", "terminal", "shell-session", "shellsession", "sh-session", "shell-script", "shellscript", "!":
		return true
	}
	return false
}

func firstCommandLine(script string) string {
	for line := range strings.Lines(script) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return line
		}
	}
	return ""
}

// startsCommand reports whether text is a program with arguments. A name alone is only a mention.
func startsCommand(text string, programs map[string]bool) bool {
	name, rest, _ := strings.Cut(text, " ")
	if rest == "" || strings.IndexByte("=:(→", rest[0]) >= 0 {
		return false
	}
	return programs[name] || commonProgramSet()[name] || strings.Contains(name, "/") && scriptPath().MatchString(name)
}

// withoutPrompts turns a transcript into its commands.
func withoutPrompts(script string) string {
	if !strings.HasPrefix(firstCommandLine(script), "$ ") {
		return script
	}
	var commands strings.Builder
	continued := false
	for line := range strings.Lines(script) {
		command, prompted := strings.CutPrefix(strings.TrimLeft(line, " "), "$ ")
		if continued {
			command = strings.TrimPrefix(line, "> ")
		}
		if prompted || continued {
			commands.WriteString(command)
			continued = strings.HasSuffix(line, "\\\n")
		}
	}
	return strings.TrimRight(commands.String(), "\n")
}
