package judge

import (
	"path"
	"slices"
	"strings"

	"github.com/svm/svm/internal/audit/internal/uses"
	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/excerpt"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/vocab"
)

const (
	interpreters = "bash sh zsh dash source . python node ruby perl php deno bun tsx ts-node pwsh"
	managers     = "npm pnpm yarn bun"
	// plain programs do what any agent can also do with its own tools, and start nothing.
	plain = "cat ls head tail wc grep egrep rg find sed awk cut sort uniq tr jq diff stat file tree echo printf tee mkdir touch cp mv rm rmdir ln chmod " +
		"test [ date pwd which basename dirname realpath nl mktemp du sleep"
	// trivial ones are no step by themselves.
	trivial = "cd pushd popd set true false : exit return export unset read shift wait"
	// inert tools change nothing and start nothing.
	inert = "skill todowrite todoread todo_write update_plan taskcreate taskupdate tasklist taskget toolsearch enterplanmode exitplanmode createplan " +
		"websearch web_search bashoutput taskoutput awaitshell readlints read_lints wait wait_agent close_agent listagents " + searching + " " + asking
	searching = "grep glob ls list find codesearch codebase_search semanticsearch list_dir grep_files ripgrep_raw_search glob_file_search"
	asking    = "askuserquestion askquestion ask_question question request_user_input"
)

// An act is one command of a script, or one call of another kind.
type act struct {
	command
	call *uses.Call
	turn int // -1 before the skill was loaded
	// opaque is true if it may have done anything.
	opaque bool
}

// A command is one in its simplest spelling.
type command struct {
	shell.Past
	words   []shell.Word // without the runner or interpreter that starts it
	program string
	verb    string // its subcommand, if it has such
	script  bool
}

func literal(text string) shell.Word { return shell.Word{Text: text, Literal: true} }

func (c *command) String() string {
	texts := make([]string, len(c.Argv))
	for i, word := range c.Argv {
		texts[i] = word.Text
	}
	return strings.Join(texts, " ")
}

func (c *command) has(flags string) bool {
	return slices.ContainsFunc(c.words, func(w shell.Word) bool { return vocab.Among(w.Text, flags) })
}

// simplify makes one command of npx tsc and tsc, of python3 x.py and ./x.py, and of npm run test and npm t.
func simplify(past shell.Past) command {
	c := command{Past: past, words: past.Argv}
	for !c.Code && len(c.words) > 1 {
		program, next := programOf(c.words[0]), c.words[1].Text
		var rest []shell.Word
		switch {
		case vocab.Among(program, "npx bunx uvx pnpx"), program == "python" && next == "-m":
			rest = pastFlags(c.words[1:])
		case next == "run" && vocab.Among(program, "uv poetry pipenv pdm hatch deno"), vocab.Among(next, "exec dlx") && vocab.Among(program, managers+" bundle"):
			rest = pastFlags(c.words[2:])
		case vocab.Among(program, interpreters):
			if rest = pastFlags(c.words[1:]); len(rest) > 0 && program == "bun" && path.Ext(rest[0].Text) == "" {
				rest = nil
			}
			c.script = len(rest) > 0
		}
		if len(rest) == 0 {
			break
		}
		c.words = rest
	}
	name := c.words[0].Text
	c.program = programOf(c.words[0])
	c.script = c.script || vocab.Among(path.Ext(name), ".sh .py .js .mjs .ts .rb") ||
		strings.Contains(name, "/") && (path.Base(path.Dir(name)) != "bin" && path.Base(path.Dir(name)) != ".bin" || vocab.Among(path.Dir(name), "bin"))
	c.words = append([]shell.Word{literal(c.program)}, c.words[1:]...)
	if vocab.Among(c.program, managers) {
		c.words = slices.DeleteFunc(c.words, func(w shell.Word) bool { return vocab.Among(w.Text, "run run-script") })
		if len(c.words) > 1 && c.words[1].Text == "t" {
			c.words[1] = literal("test")
		}
	}
	if verb := (shell.Past{Argv: c.words}).Subcommand(); !vocab.Among(c.program, plain) && isVerb(verb) {
		c.verb = verb
		if vocab.Among(c.program, "gh glab aws az gcloud") && len(c.words) > 2 && isVerb(c.words[2].Text) {
			c.verb += " " + c.words[2].Text
		}
	}
	return c
}

func isVerb(word string) bool {
	return word != "" && word[0] != '-' && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789-:_") == ""
}

func programOf(word shell.Word) string {
	name := word.Program()
	if base := strings.TrimRight(name, "0123456789."); vocab.Among(base, "python pip") {
		return base
	}
	if at := strings.LastIndexByte(name, '@'); at > 0 {
		return name[:at]
	}
	return name
}

func pastFlags(words []shell.Word) []shell.Word {
	for len(words) > 0 && strings.HasPrefix(words[0].Text, "-") {
		if vocab.Among(words[0].Text, "--with --python --package -p --project --directory -o") && len(words) > 1 {
			words = words[1:]
		}
		words = words[1:]
	}
	return words
}

// runsTask reports whether the command runs something that the project defines.
func (c *command) runsTask() bool {
	if vocab.Among(c.program, managers) {
		return c.verb != "" && !vocab.Among(c.verb, "install i ci add ls list view outdated audit init")
	}
	return c.script || vocab.Among(c.program, "make just task rake gradle mvn tox nox turbo nx mise pre-commit svm ssh tmux eval claude codex opencode pi") ||
		vocab.Among(c.verb, "run exec")
}

func appendActs(acts []act, call *uses.Call, turn int) []act {
	if call.Kind != evidence.Shell {
		a := act{call: call, turn: turn, opaque: call.Kind == evidence.Tool && !call.Delegates && !vocab.Among(strings.ToLower(call.Name), inert)}
		a.Sure, a.Status = call.State == evidence.Succeeded || call.Started, statusOf(call)
		return append(acts, a)
	}
	opaque := act{call: call, turn: turn, opaque: true}
	if call.Shortened || len(acts) >= maxActs {
		return append(acts, opaque)
	}
	commands, err := shell.Retrace(call.Target, statusOf(call), call.Result)
	if err != nil {
		return append(acts, opaque)
	}
	for _, past := range commands {
		past.Sure = past.Sure && (call.State != evidence.Unanswered || call.Started)
		a := act{command: simplify(past), call: call, turn: turn}
		a.opaque = !a.Wrapper && (a.Code || a.program == "" || a.runsTask() || vocab.Among(a.program, interpreters) && !a.ReadOnly())
		acts = append(acts, a)
	}
	return acts
}

func statusOf(call *uses.Call) shell.Status {
	switch {
	case call.State == evidence.Succeeded:
		return shell.Zero
	case call.Code != nil:
		return shell.Nonzero
	}
	return shell.Unseen // it may have been cut short
}

func (a *act) refused() bool { return a.call.State == evidence.Refused }

// shown is how a verdict's reason names the act.
func (a *act) shown() string {
	switch {
	case len(a.Argv) > 0:
		return quoted(a.String())
	case a.call.Kind == evidence.Shell || a.call.Target == a.call.Name:
		return quoted(a.call.Target)
	}
	return quoted(a.call.Name + " " + a.call.Target)
}

func quoted(text string) string { return "`" + clipped(text, 80) + "`" }

func clipped(text string, longest int) string {
	return excerpt.Head(strings.Join(strings.Fields(text), " "), longest)
}
