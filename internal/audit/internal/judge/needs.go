package judge

import (
	"path"
	"slices"
	"strings"

	"github.com/svm/svm/internal/audit/internal/uses"
	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/vocab"
)

// hole stands for any value while a step's script is parsed.
const hole = "SVMHOLE"

// A need is one thing that must be seen for a step to be done.
type need struct {
	command
	kind   string // of call
	target string // a pattern for a path or URL, or a tool's name
	shape  shell.Shape
	// detail counts its literal words: of two needs that an act meets, it was meant for the more detailed.
	detail int
	looks  bool
}

var (
	placeholder = vocab.Pattern(`<[A-Za-z][\w ./|-]*[\w]>|<\w>|\{\{? ?[A-Za-z][\w.-]* ?\}\}?|\[-*[A-Za-z][\w .|<>=-]*\]`)
	variable    = vocab.Pattern(`\$\{\w+\}|\$?` + hole + `|^\.\.\.$|…`)
)

// needsOf returns what a script needs: its real commands or, if it has none, its plain ones.
func needsOf(script string) []need {
	commands, _ := shell.Retrace(script, shell.Zero, "") // one that does not parse needs nothing that can be seen
	var real, simple []need
	for _, past := range commands {
		if past.Wrapper || !past.Sure {
			continue
		}
		n := needOf(past)
		switch {
		case vocab.Among(n.program, trivial), n.program == "", strings.Contains(n.program, "*"):
		case !vocab.Among(n.program, plain):
			real = append(real, n)
		case !past.Piped && (len(n.Writes) > 0 || !vocab.Among(n.program, "echo printf") || len(commands) == 1):
			simple = append(simple, n)
		}
	}
	if len(real) > 0 {
		return real
	}
	return simple
}

func needOf(past shell.Past) need {
	argv, filled := make([]shell.Word, len(past.Argv)), make([]shell.Word, len(past.Argv))
	for i, word := range past.Argv {
		argv[i], filled[i] = literal(variable().ReplaceAllString(word.Text, "*")), literal(variable().ReplaceAllString(word.Text, "x"))
	}
	past.Argv = argv
	n := need{command: simplify(past), kind: evidence.Shell, looks: shell.Past{Argv: filled, Writes: past.Writes}.ReadOnly()}
	// A value may be left out, and a message is the agent's to word.
	words := slices.DeleteFunc(slices.Clone(n.words), func(w shell.Word) bool {
		return strings.Trim(w.Text, "*") == "" || strings.Contains(w.Text, " ") && !vocab.Among(n.program, plain) && !n.Code
	})
	if n.detail = len(words) + len(n.Writes); len(words) > 0 {
		n.shape = shell.ShapeOf(words)
	}
	return n
}

func (n *need) shown() string {
	if n.kind == evidence.Shell {
		return quoted(n.String())
	}
	return quoted(n.kind + " " + n.target)
}

// metBy reports whether an act is what the step asks for.
func (n *need) metBy(a *act) bool {
	switch n.kind {
	case evidence.Shell:
		return a.program == n.program && !n.shunned(a) && n.shape.Begins(a.words) && sameFolder(n, a) &&
			!slices.ContainsFunc(n.Writes, func(file string) bool {
				return vocab.Among(n.program, plain) && !a.writes(variable().ReplaceAllString(file, "*"))
			})
	case evidence.Write:
		return a.writes(n.target)
	case evidence.Read:
		return a.reads(n.target)
	case evidence.Fetch:
		start, _, _ := strings.Cut(n.target, "*")
		return a.call.Kind == evidence.Fetch && strings.HasPrefix(a.call.Target, start) ||
			vocab.Among(a.program, "curl wget") && slices.ContainsFunc(a.words, func(w shell.Word) bool { return strings.HasPrefix(w.Text, start) })
	}
	joints := strings.NewReplacer("__", "_", "-", "_", ".", "_")
	return a.call.Kind == evidence.Tool && strings.HasSuffix(joints.Replace(a.call.Name), joints.Replace(n.target))
}

// rehearsals are flags with which a command does not do its job.
const rehearsals = "--help --version --dry-run"

// shunned reports whether an act only looks like the command: it asks for help, lists or undoes.
func (n *need) shunned(a *act) bool {
	return a.has(rehearsals) && !n.has(rehearsals) ||
		a.program == "git" && (!n.looks && a.ReadOnly() || a.has("-d -D --delete --abort") && !n.has("-d -D --delete --abort"))
}

// sameFolder tells scripts/a/run.sh from scripts/b/run.sh.
func sameFolder(n *need, a *act) bool {
	folder := func(c *command) string {
		i := slices.IndexFunc(c.Argv, func(w shell.Word) bool { return w.Program() == c.program })
		if name := path.Base(path.Dir(c.Argv[max(i, 0)].Text)); c.script && !strings.ContainsAny(name, ".*$") {
			return name
		}
		return ""
	}
	wanted, seen := folder(&n.command), folder(&a.command)
	return wanted == seen || wanted == "" || seen == ""
}

// gitKin are the subcommands that can do each other's work.
var gitKin = [...]string{"checkout switch branch worktree restore", "pull fetch merge rebase remote", "status diff ls-files diff-index", "diff show",
	"log shortlog rev-list show", "branch rev-parse symbolic-ref status", "describe tag for-each-ref", "add stage", "reset restore", "remote config"}

// resembles reports whether an act that no step accounts for may have done the same work in another way.
func (n *need) resembles(a *act) bool {
	if a.Wrapper || vocab.Among(a.program, trivial) || a.call.Kind == evidence.Shell && n.kind == evidence.Shell && n.shunned(a) {
		return false
	}
	strange := a.program != "" && a.program != "git" && !vocab.Among(a.program, plain) && !a.ReadOnly()
	switch {
	case n.kind != evidence.Shell:
		return strange || a.mentions(n.target)
	case n.program == "git":
		return vocab.Among(a.program, "gh glab jj hub gt cz") || a.program == "git" && (a.verb == n.verb || a.verb != "" && !vocab.Among(a.verb, gitVerbs) ||
			slices.ContainsFunc(gitKin[:], func(kin string) bool { return vocab.Among(a.verb, kin) && vocab.Among(n.verb, kin) }))
	case !vocab.Among(n.program, plain):
		if a.program == n.program {
			return a.verb == n.verb || a.verb == "" || n.verb == "" || vocab.Among(a.verb, "api install ci") || strings.HasPrefix(a.verb, "api ")
		}
		return strange || vocab.Among(n.program, "curl wget gh") && a.call.Kind == evidence.Fetch || n.program == "gh" && a.program == "git" && a.verb == "merge" ||
			n.Code && (a.call.Kind != evidence.Shell || vocab.Among(a.program, plain))
	case n.looks:
		return a.call.Kind == evidence.Read || vocab.Among(strings.ToLower(a.call.Name), searching) || a.program != "" && a.ReadOnly() && (a.program == n.program || !vocab.Among(a.program, "echo printf"))
	}
	files := slices.Clone(n.Writes)
	for _, word := range n.words[1:] {
		if len(n.Writes) == 0 && !strings.HasPrefix(word.Text, "-") {
			files = append(files, word.Text)
		}
	}
	return !a.onlyLooks() && (strange || slices.ContainsFunc(files, a.mentions))
}

// gitVerbs are git's own. Any other may be an alias.
const gitVerbs = "add am apply bisect blame branch cat-file check-ignore checkout cherry-pick clean clone commit config describe diff diff-index fetch " +
	"for-each-ref grep init log ls-files ls-remote ls-tree merge merge-base mv pull push rebase reflog remote reset restore rev-list rev-parse revert rm " +
	"shortlog show show-ref stash status submodule switch symbolic-ref tag worktree"

// absorbs reports whether an act does the need's work on the way, even if it is another step's.
func (n *need) absorbs(a *act) bool {
	return n.program == "git" && a.program == "git" && (n.verb == "add" && a.verb == "commit" && a.has("-a -am --all") || n.verb == "fetch" && a.verb == "pull")
}

func (a *act) onlyLooks() bool {
	return a.call.Kind == evidence.Read || len(a.Argv) > 0 && a.ReadOnly()
}

// mentions reports whether the act names a file, or any file if its name is left open.
func (a *act) mentions(file string) bool {
	name, _, _ := strings.Cut(path.Base(variable().ReplaceAllString(file, "*")), "*")
	if a.call.Kind != evidence.Shell {
		return a.call.Kind != evidence.Tool && strings.Contains(a.call.Target, name)
	}
	return strings.Contains(a.String()+" "+strings.Join(a.Writes, " "), name)
}

// operands are the words of the act that may be files.
func (a *act) operands() (files []string) {
	for _, word := range a.words[min(1, len(a.words)):] {
		if !strings.HasPrefix(word.Text, "-") {
			files = append(files, word.Text)
		}
	}
	return files
}

func (a *act) writes(pattern string) bool {
	files, operands := a.Writes, a.operands()
	switch {
	case a.call.Kind == evidence.Write:
		files = []string{a.call.Target}
	case vocab.Among(a.program, "tee touch rm"):
		files = slices.Concat(files, operands)
	case vocab.Among(a.program, "cp mv") && len(operands) > 1,
		a.program == "sed" && len(operands) > 1 && slices.ContainsFunc(a.words, func(w shell.Word) bool { return strings.HasPrefix(w.Text, "-i") }):
		files = slices.Concat(files, operands[len(operands)-1:])
	}
	return a.covers(pattern, files)
}

func (a *act) reads(pattern string) bool {
	switch operands := a.operands(); {
	case a.call.Kind == evidence.Read:
		return a.covers(pattern, []string{a.call.Target})
	case vocab.Among(a.program, "cat head tail less more nl bat"):
		return a.covers(pattern, operands)
	case vocab.Among(a.program, "sed awk jq grep rg") && len(operands) > 1 && !strings.Contains(a.String(), "--exclude") && !a.has("-e -g --glob -v -A -B -C"):
		return a.covers(pattern, operands[1:])
	}
	return len(a.Argv) > 1 && vocab.Among(a.Argv[0].Text, "source .") && a.covers(pattern, []string{a.Argv[1].Text})
}

// covers reports whether a pattern matches one of the files or a folder above it.
// A relative pattern matches at any depth below the working folder, since a script may have left that.
func (a *act) covers(pattern string, files []string) bool {
	if len(files) == 0 {
		return false
	}
	pattern = uses.Resolve("", strings.Replace(strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(pattern, "**/"), "*/"), "/**"), "$HOME/", "~/", 1))
	wanted := strings.Split(pattern, "/")
	for _, file := range files {
		file = uses.Resolve(a.call.Dir, file)
		if !path.IsAbs(pattern) {
			file = strings.TrimPrefix(file, a.call.Dir+"/")
		}
		names := strings.Split(file, "/")
		// The folders above another project are not what a rule is about.
		elsewhere := path.IsAbs(file) && !path.IsAbs(pattern)
		for start := 0; start+len(wanted) <= len(names); start++ {
			if ok, _ := path.Match(pattern, strings.Join(names[start:start+len(wanted)], "/")); ok && (!elsewhere || start+len(wanted) == len(names)) {
				return true
			}
		}
	}
	return false
}
