package needs

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/svm/svm/internal/needs/library"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/ir"
)

// Library is a library that a skill asks for.
type Library struct {
	library.Requirement
	// From says where it is asked for, such as "requirements.txt".
	From string
	// Optional is true if only the prose mentions it, or a script imports it on some path only.
	Optional bool
	// Guessed is true if its name is taken from an import and nothing confirms it.
	Guessed bool
	// Refused holds the text of a requirement that is an option, an address or
	// a path. Of the Requirement, only Kind is then set.
	Refused string
	// Unread says why nothing could be taken from the file that From names. Only Kind is then set too.
	Unread error
}

// Libraries returns each library that a program's needs, files or prose ask
// for, once, in order of kind and name.
func Libraries(p *ir.Program) []Library {
	b := newBundle(p.Files)
	// The first to name a library gives its versions, so statements come before guesses.
	all := slices.Clone(b.stated)
	var imported []Library
	for _, f := range p.Files {
		stated, more := b.librariesOf(f.Path)
		all, imported = append(all, stated...), append(imported, more...)
	}
	planned := []ir.Needs{p.Manifest.Needs}
	for _, step := range p.Manifest.Steps {
		planned = append(planned, step.Needs)
	}
	stated := map[library.Requirement]bool{}
	for _, l := range all {
		stated[l.Requirement] = true
	}
	var versioned, bare []Library
	for _, n := range planned {
		for _, l := range append(parseAll(library.Python, n.Python, "the plan"), parseAll(library.Node, n.Node, "the plan")...) {
			if l.Versions != "" && !stated[l.Requirement] {
				versioned, stated[l.Requirement] = append(versioned, l), true
			} else {
				bare = append(bare, l)
			}
		}
	}
	slices.Reverse(versioned)
	all = append(versioned, all...) // a run is checked against these versions
	if s, err := skill.Parse(p.Manifest.Name, p.Files); err == nil {
		all = append(all, mentioned(s)...)
		// An unknown name in a sample is as likely to be the reader's own module.
		imported = append(imported, slices.DeleteFunc(b.shown(s), func(l Library) bool { return l.Guessed })...)
	}
	return distinct(slices.Concat(all, imported, bare))
}

func distinct(all []Library) []Library {
	var list []Library
	index := map[[3]string]int{}
	for _, l := range all {
		key := [3]string{string(l.Kind), l.Name, l.Refused}
		if l.Unread != nil {
			key[2] = l.From
		} else if l.Kind == library.Python {
			key[1] = library.Module(l.Name) // two builds of one module would overwrite each other
		}
		if i, ok := index[key]; ok {
			list[i].Optional = list[i].Optional && l.Optional
			continue
		}
		index[key] = len(list)
		list = append(list, l)
	}
	slices.SortStableFunc(list, func(a, b Library) int { return cmp.Or(cmp.Compare(b.Kind, a.Kind), cmp.Compare(a.Name, b.Name)) })
	return list
}

func parseAll(kind library.Kind, texts []string, from string) []Library {
	var list []Library
	for _, text := range texts {
		l := Library{From: from}
		var ok bool
		if l.Requirement, ok = library.Parse(kind, text); !ok {
			l.Kind, l.Refused = kind, text
		}
		list = append(list, l)
	}
	return list
}

// isAside reports whether a file is a sample or a test, and not a part of the skill that runs.
func isAside(name string) bool {
	return strings.HasPrefix(path.Base(name), "test_") || strings.Contains(name, ".test.") ||
		slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(dir string) bool {
			return vocab.Among(dir, "assets template templates example examples test tests fixtures references evals node_modules")
		})
}

var errTooLong = fmt.Errorf("it is longer than the limit of %d KiB", maxManifest>>10)

// statedIn returns the libraries that a bundled file lists, if it is a list of them.
func (b *bundle) statedIn(name string) []Library {
	kind, read := library.Python, fromRequirements
	switch path.Base(name) {
	case "requirements.txt":
	case "pyproject.toml":
		read = fromPyproject
	case "package.json":
		kind, read = library.Node, fromPackage
	default:
		return nil
	}
	if isAside(name) {
		return nil
	}
	texts, err := []string(nil), errTooLong
	if len(b.files[name]) <= maxManifest {
		texts, err = read(b.text(name))
	}
	if err != nil {
		return unread(kind, name, err)
	}
	return parseAll(kind, texts, name)
}

func unread(kind library.Kind, name string, why error) []Library {
	return []Library{{Requirement: library.Requirement{Kind: kind}, From: name, Unread: why}}
}

func fromRequirements(text string) (lines []string, _ error) {
	for line := range strings.Lines(strings.NewReplacer("\\\r\n", " ", "\\\n", " ", "\r", "\n", "\t", " ").Replace(text)) {
		line, _, _ = strings.Cut(" "+line, " #")
		line, _, _ = strings.Cut(line, " --hash")
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines, nil
}

func fromPyproject(text string) ([]string, error) {
	var file struct {
		Project struct{ Dependencies []string }
	}
	err := decodeTOML(text, &file)
	return file.Project.Dependencies, err
}

func decodeTOML(text string, into any) error {
	if len(text) > maxManifest {
		return errTooLong
	}
	if strings.Count(text, "=")+strings.Count(text, "[") > maxKeys {
		return fmt.Errorf("it has more than the limit of %d keys", maxKeys)
	}
	return toml.Unmarshal([]byte(text), into)
}

func fromPackage(text string) (specs []string, _ error) {
	var file struct{ Dependencies map[string]string }
	err := json.Unmarshal([]byte(text), &file)
	for _, pkg := range slices.Sorted(maps.Keys(file.Dependencies)) {
		specs = append(specs, strings.TrimSuffix(pkg+"@"+file.Dependencies[pkg], "@"))
	}
	return specs, err
}

// librariesOf returns what a bundled script states of itself, and what it imports.
func (b *bundle) librariesOf(name string) (stated, imported []Library) {
	data, kind := b.files[name], library.Python
	switch {
	case isAside(name):
		return nil, nil
	case isJavaScript(name, data):
		kind = library.Node
	case path.Ext(name) != ".py" && (path.Ext(name) != "" || !isPython(path.Base(shebang(data))) && shebang(data) != "uv"):
		return nil, nil
	}
	src := b.source(name)
	for _, module := range src.maybe {
		l := Library{From: "an import in " + name, Optional: !slices.Contains(src.sure, module)}
		l.Kind, l.Name = kind, packageOf(module)
		if kind == library.Python {
			var known bool
			l.Name, known = b.distribution(module)
			l.Guessed = !known
			l.Optional = l.Optional || !known && (src.searchesElsewhere || len(src.stated) > 0)
		}
		if l.Name != "" {
			imported = append(imported, l)
		}
	}
	if src.unread != nil {
		return unread(kind, name, src.unread), imported
	}
	return parseAll(library.Python, src.stated, name), imported
}

// mentioned returns the libraries of the install commands in a skill's Markdown.
func mentioned(s *skill.Skill) []Library {
	var list []Library
	add := func(script string, pos ir.Pos) {
		for line := range strings.Lines(strings.ReplaceAll(script, "\\\n", " ")) {
			if !strings.Contains(line, "pip") && !strings.Contains(line, "npm ") && !strings.Contains(line, " add ") {
				continue
			}
			// Line by line, since a placeholder elsewhere can keep a fence from parsing.
			info, err := shell.Analyse(line)
			if err != nil {
				continue
			}
			for _, argv := range info.Commands {
				for _, r := range installed(argv) {
					list = append(list, Library{Requirement: r, From: ir.Pos{File: pos.File, Line: pos.Line}.String(), Optional: true})
				}
			}
		}
	}
	for _, command := range s.Commands {
		add(command.Script, command.Pos)
	}
	return list
}

// shown returns the libraries that the Python fences of SKILL.md import.
func (b *bundle) shown(s *skill.Skill) []Library {
	var list []Library
	for _, block := range s.Blocks {
		if block.Pos.File != skill.MainFile || !vocab.Among(block.Lang, "python py") {
			continue
		}
		for _, module := range scanPython(block.Content).sure {
			if name, known := b.distribution(module); name != "" {
				r := library.Requirement{Kind: library.Python, Name: name}
				from := "an import at " + ir.Pos{File: block.Pos.File, Line: block.Pos.Line}.String()
				list = append(list, Library{Requirement: r, From: from, Optional: true, Guessed: !known})
			}
		}
	}
	return list
}

// foundation returns the Python libraries that a skill is built on, by two
// signs that agree: its requirements.txt states one and a module must import
// it, or every module must import it and so does the code in SKILL.md.
func (b *bundle) foundation(s *skill.Skill) []string {
	importers, modules := map[string]int{}, 0
	for _, f := range s.Files {
		if path.Ext(f.Path) != ".py" || isAside(f.Path) || path.Base(f.Path) == "__init__.py" {
			continue
		}
		modules++
		_, imported := b.librariesOf(f.Path)
		for _, l := range distinct(imported) {
			if !l.Optional {
				importers[l.Name]++
			}
		}
	}
	if len(importers) == 0 {
		return nil
	}
	var names []string
	for _, l := range b.stated {
		if l.From == "requirements.txt" && l.Marker == "" && importers[l.Name] > 0 {
			names = append(names, l.Name)
		}
	}
	for _, l := range distinct(b.shown(s)) {
		if importers[l.Name] == modules {
			names = append(names, l.Name)
		}
	}
	return names
}

// installed returns the libraries that a command installs by name.
func installed(argv []shell.Word) []library.Requirement {
	verb := slices.IndexFunc(argv[:min(4, len(argv))], func(w shell.Word) bool { return vocab.Among(w.Text, "install i add") })
	if verb < 1 {
		return nil
	}
	kind := library.Python
	if vocab.Among(argv[verb-1].Text, "npm pnpm yarn bun") {
		kind = library.Node
	} else if !vocab.Among(argv[verb-1].Text, "pip pip3 uv poetry") {
		return nil
	}
	var list []library.Requirement
	for i := verb + 1; i < len(argv); i++ {
		text := argv[i].Text
		if vocab.Among(text, "-r -e -c -i -f -t --requirement --editable --index-url --extra-index-url --find-links --target --python --prefix --group") {
			i++
		} else if r, ok := library.Parse(kind, text); ok && !vocab.Among(r.Name, "package package-name packages pkg name pip npm") {
			list = append(list, r)
		}
	}
	return list
}
