package needs

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/needs/library"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/ir"
)

// What lies past a limit is in doubt, and so is no need.
const (
	maxDepth     = 4         // of bundled scripts that run each other
	maxNeeds     = 256       // of one kind, and the modules that are followed from one script
	maxName      = 256       // bytes in a module's name
	maxVariables = 32        // of one Python file, which is searched for each
	maxManifest  = 256 << 10 // bytes in a list of requirements
	maxKeys      = 2000      // in TOML, whose parser compares each with every other
)

// A bundle is a skill's files, each read at most once.
type bundle struct {
	files   map[string][]byte
	modules map[string]bool // names that Python could import from among them
	sources map[string]*source
	needs   map[[2]string]ir.Needs // by file and interpreter
	stated  []Library              // by requirements files and the like
	python  map[string]int         // where each Python library is first stated
	run     bool                   // a step or operator runs one of the files
}

func newBundle(files []ir.File) *bundle {
	b := &bundle{files: map[string][]byte{}, modules: map[string]bool{}, sources: map[string]*source{}, needs: map[[2]string]ir.Needs{}, python: map[string]int{}}
	for _, f := range files {
		b.files[f.Path] = f.Data
		if module, ok := strings.CutSuffix(f.Path, ".py"); ok {
			for name := range strings.SplitSeq(module, "/") {
				b.modules[name] = true
			}
		}
		b.stated = append(b.stated, b.statedIn(f.Path)...)
	}
	for i, l := range slices.Backward(b.stated) {
		if l.Kind == library.Python {
			b.python[l.Name] = i
		}
	}
	return b
}

func (b *bundle) text(name string) string { return string(disk.Text(b.files[name])) }

// named returns the bundled file that a word names, directly or under a folder
// that is only known at run time, or "".
func (b *bundle) named(word shell.Word) string {
	name := word.Text
	if end := strings.LastIndexByte(name, '}'); end >= 0 {
		name = strings.TrimPrefix(name[end+1:], "/")
	}
	if _, ok := b.files[path.Clean(name)]; ok {
		return path.Clean(name)
	}
	return ""
}

type found struct {
	ir.Needs
	bundled bool // it runs a bundled script
}

// script returns what a shell script is sure to need.
func (b *bundle) script(text string, info *shell.Info, depth int) found {
	var f found
	if provisions(info) {
		// It may bring what it needs, so only its first command is sure to be wanted.
		if len(info.Certain) > 0 && slices.Equal(info.Certain[0], info.Commands[0]) && !slices.Contains(info.Assigned, "PATH") {
			f.command(info.Certain[0][0])
		}
		return f
	}
	f.Env = slices.Clone(info.Demanded[:min(len(info.Demanded), maxNeeds)])
	ran := map[[2]string]bool{}
	for _, argv := range info.Certain {
		f.command(argv[0])
		word, interpreted := scriptRunBy(argv)
		name := b.named(word)
		if name == "" {
			if word.Literal && (interpreted || strings.Contains(word.Text, "/")) && slices.Equal(argv, info.Commands[0]) && depth == 0 &&
				(!interpreted || path.Ext(word.Text) != "") {
				f.Paths = append(f.Paths, word.Text)
			}
			continue
		}
		f.bundled, b.run = true, true
		interpreter := argv[0].Text
		if !interpreted {
			interpreter = shebang(b.files[name])
			f.command(shell.Word{Text: interpreter, Literal: true})
		}
		if key := [2]string{name, interpreter}; !ran[key] {
			ran[key] = true
			merge(&f.Needs, b.file(name, interpreter, depth))
		}
	}
	for _, code := range info.Code {
		if code.Certain && code.Language == "Python" {
			// Inline code can import the user's own modules, so only known libraries count.
			src := scanPython(code.Source)
			src.searchesElsewhere = true
			merge(&f.Needs, b.pythonNeeds(src, "."))
		}
	}
	if strings.Contains(text, "PYTHONPATH") || strings.Contains(text, "NODE_PATH") {
		f.Python, f.Node = nil, nil
	}
	f.Env = slices.DeleteFunc(f.Env, func(name string) bool { return strings.Contains(text, name+"=") })
	return f
}

// basics are on every system that has bash.
const basics = "[ awk basename bash cat chmod cp cut date dirname echo env find grep head ln ls mkdir mktemp mv printf " +
	"rm sed sh sleep sort tail tee test touch tr true uname uniq wc xargs"

func (f *found) command(word shell.Word) {
	if word.Literal && word.Text != "" && !strings.ContainsAny(word.Text, "/<>=!^ ") && !vocab.Among(word.Text, basics) {
		merge(&f.Needs, ir.Needs{Commands: []string{word.Text}})
	}
}

func isPython(program string) bool { return strings.TrimRight(program, "0123456789.") == "python" }

// scriptRunBy returns the word that names the file a command runs, and whether
// an interpreter is named before it.
func scriptRunBy(argv []shell.Word) (word shell.Word, interpreted bool) {
	args := argv[1:]
	switch name := argv[0].Program(); {
	case vocab.Among(name, "uv npx") && len(args) > 1 && vocab.Among(args[0].Text, "run tsx"):
		args = args[1:]
	case !isPython(name) && !vocab.Among(name, "node bun tsx bash sh zsh ruby perl"):
		return argv[0], false
	}
	if len(args) > 1 && args[0].Text == "-m" && isPython(argv[0].Program()) {
		return shell.Word{Text: strings.ReplaceAll(args[1].Text, ".", "/") + ".py"}, true
	}
	for _, arg := range args {
		if !strings.HasPrefix(arg.Text, "-") {
			return arg, true
		}
		if !vocab.Among(arg.Text, "-u -B -x -q --quiet --script --no-warnings") {
			break // it may take a value, or stand for the script
		}
	}
	return shell.Word{}, true
}

// shebang returns the interpreter that a script's first line looks up on PATH or names in full.
func shebang(data []byte) string {
	line, _, _ := bytes.Cut(data, []byte("\n"))
	rest, ok := bytes.CutPrefix(line, []byte("#!"))
	if !ok {
		return ""
	}
	for field := range strings.FieldsSeq(string(rest)) {
		if path.Base(field) != "env" && field[0] != '-' && !strings.Contains(field, "=") {
			return field
		}
	}
	return ""
}

// file returns what a bundled script needs when an interpreter runs it. One
// that is named by its path has libraries of its own, and uv fetches a script's.
func (b *bundle) file(name, interpreter string, depth int) (needs ir.Needs) {
	isShell := vocab.Among(path.Base(interpreter), "bash sh")
	if isShell && depth >= maxDepth {
		return needs
	}
	key := [2]string{name, interpreter}
	if needs, known := b.needs[key]; known {
		return needs
	}
	b.needs[key] = needs // a script may run itself
	switch {
	case isPython(interpreter):
		src := b.source(name)
		if needs = b.pythonNeeds(src, path.Dir(name)); src.runtime != "" {
			needs.Commands = append(needs.Commands, interpreter+src.runtime)
		}
	case interpreter == "node":
		needs = b.nodeNeeds(name)
	case isShell:
		// Without errexit a script goes on past a command that is missing.
		text := b.text(name)
		if info, err := shell.Analyse(text); err == nil && exitsOnError(info) {
			needs = b.script(text, info, depth+1).Needs
		}
	}
	b.needs[key] = needs
	return needs
}

func exitsOnError(info *shell.Info) bool {
	on := false
	for _, argv := range info.Commands {
		if argv[0].Text == "set" && len(argv) > 1 && (strings.Contains(argv[1].Text, "e") || argv[len(argv)-1].Text == "errexit") {
			if on = strings.HasPrefix(argv[1].Text, "-"); !on {
				return false
			}
		}
	}
	return on
}

const installers = "pip pip3 pipx uv poetry conda mamba npm pnpm yarn bun brew apt apt-get dnf yum apk cargo go gem nvm pyenv mise asdf make"

func installs(info *shell.Info) bool {
	return slices.ContainsFunc(info.Commands, func(argv []shell.Word) bool {
		name := argv[0].Program()
		if word, _ := scriptRunBy(argv); strings.Contains(word.Program(), "install") || strings.HasPrefix(word.Program(), "setup") {
			return true
		}
		return (vocab.Among(name, installers) || isPython(name)) && slices.ContainsFunc(argv[1:min(4, len(argv))], func(w shell.Word) bool {
			return vocab.Among(w.Text, "install i ci add sync venv activate use")
		})
	})
}

// provisions reports whether a script may make programs, libraries or variables appear.
func provisions(info *shell.Info) bool {
	return installs(info) ||
		slices.ContainsFunc(info.Assigned, func(name string) bool { return vocab.Among(name, "PATH PYTHONPATH NODE_PATH") }) ||
		slices.ContainsFunc(info.Commands, func(argv []shell.Word) bool {
			return vocab.Among(argv[0].Text, "source . eval alias") || len(argv) == 1 && vocab.Among(argv[0].Text, "sh bash")
		})
}
