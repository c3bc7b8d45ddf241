package derive

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/internal/shell"
)

// This file holds the reasons, within a command itself, not to run it as written.

var (
	setupCommand = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^\s*(sudo |(brew|apt|apt-get|dnf|yum|apk|choco|winget|conda|pipx|gem|cargo|go|uv tool) install|(python3? -m |uv )?pip3? install|(npm|pnpm|yarn|bun|uv|poetry) (i|install|add) +[^\s#&;]|git clone|export \w*(KEY|TOKEN|SECRET|PATH)\w*=|[\w-]+( auth)? login\b)|\| *(ba)?sh\b`)
	})
	// endless matches servers, watchers and programs that want a terminal.
	endless = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)\b(run (dev|start|serve)|npm start|(yarn|pnpm|bun) (dev|start)|serve|runserver|http\.server|uvicorn|watch|port-forward|compose up|tail -f|logs -f|rebase -i|interactive|add -[pi]|attach)\b|^\s*(vim?|nano|code|open|xdg-open|less|top|ssh|read|sleep|exit)\b| -it |[^&]&\s*$`)
	})
	// notation matches what stands for something else: [optional], ..., a / b.
	notation = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(^|[\s"=/])\[-*[a-z][^\]\n]*\]|(^|[\s"'=-])(\.\.\.|…)|\w / \w`)
	})
	singleQuoted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'[^']{4,}'`) })
	sampleName   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)path/to|\byour[-_ ]|\bmy[-_]?(app|project|file|repo|service|skill|feature|branch|[-_]\w)|\bexample\b|\b(foo|bar|baz|xxx+|acme|abc123|1234?5?)\b|\b20\d\d-\d\d|yyyy|owner/repo|\bx\.y\.z`)
	})
	shouted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[/=:.-])([A-Z][A-Z_]{2,}|N|X)($|[/.:])`) })
	comment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)(^|\s)#(\s.*)?$`) })
)

const (
	// knownFiles have the same name in every project, so they are not samples.
	knownFiles cues = `|package|package-lock|pyproject|cargo|go|pom|build|tsconfig|requirements|setup|readme|changelog|claude|agents|license|contributing|
|composer|settings|docker-compose|compose|pnpm-lock|yarn|gemfile|makefile|dockerfile|skill|memory|`
	knownCapitals cues = "|HEAD|FETCH_HEAD|MERGE_HEAD|ORIG_HEAD|GET|POST|PUT|PATCH|DELETE|README|CHANGELOG|LICENSE|CLAUDE|AGENTS|SKILL|CONTRIBUTING|MEMORY|TODO|FIXME|EOF|"
	// rivals do the same job for different projects.
	rivals cues = "|npm|yarn|pnpm|bun|cargo|go|pytest|mvn|gradle|gradlew|dotnet|bundle|poetry|make|composer|"
	// repeatable commands appear several times in a script without being alternatives.
	repeatable cues = "|echo|printf|mkdir|cd|cp|touch|cat|ls|grep|head|test|[|git config|git add|"
)

func isSetupScript(source string) bool { return setupCommand().MatchString(source) }

func withoutComments(source string) string {
	if !strings.Contains(source, "#") {
		return source
	}
	return comment().ReplaceAllString(source, "")
}

// isLiteral reports whether a script means just what it says, once its holes are filled.
func (d *deriver) isLiteral(s *script) bool {
	bare := withoutComments(strings.Join(s.literals, "_"))
	if s.embeds || s.info.Positional || sampleName().MatchString(bare) || notation().MatchString(singleQuoted().ReplaceAllString(bare, "_")) ||
		len(s.params) > 0 && strings.Contains(bare, "<<") {
		return false
	}
	for _, h := range s.holes {
		before := strings.TrimRight(s.source[:h.start], " ")
		startsCommand := before == "" || strings.IndexByte("\n|;&(", before[len(before)-1]) >= 0
		if h.param != nil && (isSecretName(h.param.name) || startsCommand && !phraseOf(h.param.name).has("|path|script|")) {
			return false
		}
	}
	for _, words := range s.info.Commands {
		if name := words[0].Text; words[0].Literal && (name != strings.ToLower(name) || strings.HasPrefix(name, "/") && strings.Count(name, "/") == 1 || strings.HasSuffix(name, ":")) {
			return false // a tool of some harness, a slash command or prose
		}
		for i, w := range words[1:] {
			if !cues("|-q|--jq|--format|--template|--query|").hold(words[i].Text) && d.isSample(words[0].Program(), w, s.info.ReadOnly) {
				return false
			}
		}
	}
	return true
}

// isSample reports whether a word looks like a stand-in for the user's own
// value. A file that the prose also names is taken to be real.
func (d *deriver) isSample(program string, w shell.Word, readOnly bool) bool {
	if cues("|echo|printf|find|jq|awk|sed|tr|cut|date|").hold(program) && !strings.HasSuffix(w.Text, ".json") {
		return false
	}
	if m := shouted().FindStringSubmatch(w.Text); m != nil && !knownCapitals.hold(m[2]) && !strings.Contains(w.Text, "--diff-filter") {
		return true
	}
	if !w.Literal {
		return false
	}
	if strings.Contains(w.Text, " ") && !strings.Contains(w.Text, "%") {
		return true
	}
	base := path.Base(w.Text)
	stem, ext, _ := strings.Cut(strings.ToLower(base), ".")
	isFile := stem != "" && ext != "" && len(path.Ext(base)) <= 6 && strings.Trim(path.Ext(base), ".abcdefghijklmnopqrstuvwxyz34") == "" && !strings.Contains(base, "..")
	switch {
	case !isFile || strings.Contains(base, "*") || knownFiles.hold(stem) || strings.Contains(ext, "config") || strings.HasPrefix(w.Text, "~/."):
		return false
	case strings.Contains(w.Text, "/") && scriptRunner(base) != "" && !readOnly:
		return false
	case cues("|input|output|file|data|document|image|model|video|audio|in|out|test|app|script|name|filename|").hold(stem):
		return true
	}
	return !d.mentions(base)
}

// mentions reports whether the prose, as opposed to the fences, holds text.
func (d *deriver) mentions(text string) bool {
	if d.allProse == "" {
		var all strings.Builder
		for i, b := range d.blocks {
			if d.prose[i] != "" {
				all.WriteString(b.Content + "\n")
			}
		}
		d.allProse = all.String()
	}
	const most = 5000 // searches, which keeps deriving linear; the word is then in doubt
	d.searches++
	return d.searches <= most && strings.Contains(d.allProse, text)
}

// isWhole reports whether all of a fence is meant to run, as opposed to one of its commands.
func isWhole(s *script) bool {
	branches, harmless := strings.Contains(s.source, "if "), isHarmless(s)
	for _, line := range comment().FindAllString(s.source, -1) {
		said := phraseOf(line)
		if strings.HasSuffix(line, "?") || cues("|for|with|without|or|on|to|using|").hold(said.verb()) || said.has(exampleCues+"or|macos|linux|windows|") ||
			said.has(conditionCues) && (!harmless || said.withoutQuestions().has(conditionCues)) || !harmless && !branches && said.verb() != "" && !isOrder(said.verb()) {
			return false
		}
	}
	if harmless {
		return true
	}
	var heads, tools []string
	for _, words := range s.info.Certain {
		head := words[0].Program()
		if rivals.hold(head) && !slices.Contains(tools, head) {
			tools = append(tools, head)
		}
		for _, w := range words[1:min(len(words), 3)] {
			if repeatable.hold(head) || strings.HasPrefix(w.Text, "-") || scriptRunner(head) != "" {
				break
			}
			head += " " + w.Text
		}
		if !repeatable.hold(head) && slices.Contains(heads, head) {
			return false
		}
		heads = append(heads, head)
	}
	return len(tools) < 2
}

// isHarmless reports whether a script only looks, here or at a server.
func isHarmless(s *script) bool {
	if s.info.ReadOnly {
		return true
	}
	if len(s.info.Writes) > 0 || s.info.Redirects || s.info.Destructive || s.info.SendsData || len(s.info.Commands) == 0 {
		return false
	}
	for _, words := range s.info.Commands {
		if words[0].Text == "cd" {
			continue
		}
		var quoted []string
		asks := false
		for i, w := range words {
			quoted = append(quoted, shell.Quote(w.Text))
			asks = asks || i > 0 && i < 3 && cues("|view|list|status|diff|checks|describe|show|get|--version|").hold(w.Text)
		}
		// In these the word is a name that is given to something, or means to install.
		asks = asks && !cues("|add|create|delete|remove|set|new|update|").hold(words[1].Text) && !cues("|go|dart|flutter|").hold(words[0].Program())
		if info, err := shell.Analyse(strings.Join(quoted, " ")); err != nil || !info.ReadOnly && (!asks || !words[0].Literal || interpreters.hold(words[0].Text)) {
			return false
		}
	}
	return true
}
