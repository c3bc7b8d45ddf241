package block

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
)

// Class is the worst that calls may do. The zero Class only reads.
type Class struct {
	Writes      bool `json:"writes,omitempty"`
	Deletes     bool `json:"deletes,omitempty"` // or discards work, or ends processes
	Sends       bool `json:"sends,omitempty"`
	Permissions bool `json:"permissions,omitempty"`
	// Unknown lists the programs whose effects cannot be told.
	Unknown []string `json:"unknown,omitempty"`
}

// ReadOnly reports whether the calls change nothing and reach no host.
func (c Class) ReadOnly() bool { return !c.Writes && !c.NeedsPerson() }

// NeedsPerson reports whether only a person may promote a block of this class.
func (c Class) NeedsPerson() bool { return c.Deletes || c.Sends || c.Permissions || len(c.Unknown) > 0 }

func (c Class) String() string {
	var does []string
	for i, is := range []bool{c.Writes, c.Deletes, c.Sends, c.Permissions, len(c.Unknown) > 0} {
		if is {
			does = append(does, []string{"writes", "deletes", "sends data out", "changes permissions", "runs " + strings.Join(c.Unknown, ", ")}[i])
		}
	}
	if len(does) == 0 {
		return "only reads"
	}
	return strings.Join(does, ", ")
}

// Classify judges the calls of cases, which [Block.Check] ties to their block.
// Scripts that the skill bundles are judged by their source; skill may be nil.
func Classify(cases []Case, skill *ir.Program) Class { return classify(cases, skill, nil) }

// Classify is [Classify] for the block's own cases. Its plan shows which URLs
// hold no value, which one case alone cannot.
func (b *Block) Classify(cases []Case, skill *ir.Program) Class {
	fixed := map[string]bool{}
	if file := b.Program().File(lower.PlanFile); file != nil {
		if plan, _ := planfile.Parse(file.Path, file.Data); plan != nil && len(plan.Entries) == 1 {
			for _, step := range plan.Entries[0].Steps {
				fixed[step.ID] = step.Kind == ir.Fetch && !strings.Contains(step.Main.Src, "${{")
			}
		}
	}
	return classify(cases, skill, fixed)
}

func classify(cases []Case, skill *ir.Program, fixed map[string]bool) Class {
	j := judge{skill: skill}
	for _, c := range cases {
		j.dir = c.SkillDir
		for _, x := range c.Calls {
			switch x.Tool {
			case "read":
			case "write", "edit":
				j.Writes = true
			case "fetch":
				j.Sends = j.Sends || !fixed[x.Step] && varies(cases, x)
				j.Writes = true // a host may act on any request
			default:
				if x.script() == "" {
					j.Unknown = append(j.Unknown, x.Tool)
				}
				j.script(x.script(), 0)
			}
		}
	}
	slices.Sort(j.Unknown)
	j.Unknown = slices.Compact(j.Unknown)
	return j.Class
}

// varies reports whether a step's call may carry a value: it is not the same in several cases.
func varies(cases []Case, x Exchange) bool {
	return len(cases) < 2 || slices.ContainsFunc(cases, func(c Case) bool {
		return slices.ContainsFunc(c.Calls, func(other Exchange) bool { return other.Step == x.Step && !other.equal(x.Call) })
	})
}

type judge struct {
	Class
	skill *ir.Program
	dir   string
}

const (
	// writers make or change files, and do nothing worse that [shell.Analyse] does not report.
	writers = "mkdir mktemp touch cp mv ln tee tar zip unzip gzip gunzip sort uniq base64 export local declare readonly"
	// gitWriters add to a repository, with the same reservation.
	gitWriters = "add branch checkout commit init merge mv switch tag"
	maxNesting = 4
)

func (j *judge) script(script string, depth int) {
	info, err := shell.Analyse(script)
	if err != nil || info.Dynamic || depth > maxNesting {
		j.Unknown = append(j.Unknown, "a script that cannot be read")
		return
	}
	if info.ReadOnly {
		return
	}
	j.Writes, j.Sends = true, j.Sends || info.SendsData || info.Network
	others := false // whether anything but a change of permissions could be why it is destructive
	for _, argv := range info.Commands {
		if slices.Contains([]string{"chmod", "chown", "chgrp", "setfacl", "chattr", "umask", "sudo"}, argv[0].Program()) {
			j.Permissions = true
			continue
		}
		others = j.command(argv, info, depth) || others
	}
	j.Deletes = j.Deletes || info.Destructive && (others || !j.Permissions)
	for _, code := range info.Code {
		j.source(code.Source, "a "+code.Language+" program")
	}
}

// command judges one command of a script, and reports whether it is destructive by itself.
func (j *judge) command(argv []shell.Word, whole *shell.Info, depth int) bool {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = shell.Quote(word.Text)
	}
	alone, err := shell.Analyse(strings.Join(words, " "))
	name, rest := argv[0].Program(), " "+strings.Join(words[1:], " ")+" "
	switch {
	case err != nil:
	case alone.ReadOnly || slices.Contains(whole.Functions, name):
		return false
	case alone.Destructive:
		return true
	case alone.Network:
		return false
	case name == "tar" && tarActs().MatchString(rest), name == "zip" && zipActs().MatchString(rest),
		name == "sort" && strings.Contains(rest, " '--co"): // --compress-program
	case name != argv[0].Text && !strings.HasPrefix(argv[0].Text, "/usr/bin/"):
		if j.bundled(argv, depth) {
			return false
		}
	case vocab.Among(name, writers):
		return false
	case name == "git" && len(argv) > 1 && vocab.Among(argv[1].Text, gitWriters):
		j.Deletes = j.Deletes || gitDiscards().MatchString(rest) || argv[1].Text == "checkout" && !strings.Contains(rest, " '-b' ")
		return false
	case name == "sed" && !sedActs().MatchString(rest), strings.HasSuffix(name, "awk") && !awkActs().MatchString(rest):
		return false
	case j.bundled(argv, depth):
		return false
	case isInterpreter(name) && (len(whole.Code) > 0 || len(alone.Commands) > 1) && isInline(argv[1:]):
		return false // its program is among the script's Code
	}
	j.Unknown = append(j.Unknown, name)
	return false
}

// isInline reports whether an interpreter's program is on its command line or its input, and not in a file.
func isInline(args []shell.Word) bool {
	for _, w := range args {
		if inlineFlag().MatchString(w.Text) {
			return true
		}
		if !strings.HasPrefix(w.Text, "-") || strings.HasPrefix(w.Text, "--") || strings.ContainsAny(w.Text[1:2], "mMr") {
			return false
		}
	}
	return true
}

func isInterpreter(name string) bool {
	return strings.HasPrefix(name, "python") || slices.Contains([]string{"node", "perl", "sh", "bash"}, name)
}

// bundled judges a command that runs one of the skill's files, and reports whether it is one.
func (j *judge) bundled(argv []shell.Word, depth int) bool {
	script := argv[0]
	if isInterpreter(script.Program()) {
		i := slices.IndexFunc(argv[1:], func(w shell.Word) bool { return !slices.Contains([]string{"-B", "-u", "-e"}, w.Text) })
		script = argv[1+i]
	}
	name, own := strings.CutPrefix(script.Text, j.dir+"/")
	if !own || j.skill == nil || j.skill.File(name) == nil {
		return false
	}
	source := string(j.skill.File(name).Data)
	if first, _, _ := strings.Cut(source, "\n"); strings.HasSuffix(name, ".sh") || strings.HasPrefix(first, "#!") && strings.HasSuffix(first, "sh") {
		j.script(source, depth+1)
	} else {
		j.source(source, name)
	}
	return true
}

// source judges a Python, JavaScript or Perl program by the names in it. One that
// imports anything but a module known to be plain is unknown.
func (j *judge) source(source, name string) {
	p := sourcePatterns()
	j.Deletes = j.Deletes || p.deletes.MatchString(source)
	j.Permissions = j.Permissions || p.permissions.MatchString(source)
	unknown := p.opaque.MatchString(source) || strings.Contains(name, "Perl") && perlActs().MatchString(source) || strings.Contains(name, "Ruby") ||
		!strings.HasSuffix(name, " program") && !p.known.MatchString(name)
	for _, match := range p.imports.FindAllStringSubmatch(source, -1) {
		for module := range strings.SplitSeq(match[1]+match[2]+match[3], ",") {
			module, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimSpace(module), "node:"), " ")
			module, _, _ = strings.Cut(module, ".")
			unknown = unknown || !vocab.Among(module, plainModules)
		}
	}
	if unknown {
		j.Unknown = append(j.Unknown, name)
	}
}

const plainModules = "__future__ argparse base64 bisect calendar collections configparser copy csv dataclasses datetime decimal " +
	"difflib enum fnmatch fractions fs functools glob hashlib heapq html io itertools json math operator os path pathlib " +
	"pprint random re readline statistics string sys textwrap time tomllib typing unicodedata util uuid zoneinfo"

type patterns struct{ deletes, permissions, opaque, imports, known *regexp.Regexp }

var sourcePatterns = sync.OnceValue(func() patterns {
	return patterns{
		deletes:     regexp.MustCompile(`\b(os\.remove|unlink\w*|rmdir\w*|rmtree|removedirs|rm(Sync)?\(|truncate\w*|kill\w*\()|from os import .*remove`),
		permissions: regexp.MustCompile(`\b[fl]?(chmod|chown)`),
		opaque:      regexp.MustCompile(`\b(system|popen|spawn\w*|exec[lv]\w*|eval|__import__|getattr|fetch|Function)\(|(^|[^.\w])exec\(|import os as|from os import \*`),
		imports:     regexp.MustCompile(`(?m)(?:^|[;:])\s*(?:from\s+([\w.]+)\s+import|import\s+([\w., ]+?)\s*(?:$|[;#]))|(?:\brequire\(|\bimport\(|\bfrom\s+)["']([^"']*)`),
		known:       regexp.MustCompile(`\.(py|[cm]?js)$`),
	}
})

var (
	// These match words in single quotes. Many programs take any unambiguous start of a long option.
	zipActs     = vocab.Pattern(` '(--(mo|de|un|fil|te)|-[a-zA-Z0-9]*([mdT]|FS))`)
	tarActs     = vocab.Pattern(` '(--(re|de|to|ch|us|un|in|ne|rs|rm|ov)|-[a-zA-Z]*[IFU])`)
	gitDiscards = vocab.Pattern(` '(-[a-zA-Z]*[dDfBCM][a-zA-Z]*|--(de|fo|am|di|ab)[a-z-]*)' `)
	inlineFlag  = vocab.Pattern(`^-([a-z]*[ce])?$`)
	perlActs    = vocab.Pattern("`|/[a-z]*ee|\\b(system|exec|qx|readpipe|open|sysopen|syscall|use|require|do|eval|fork|kill|rename|link|symlink|socket|CORE|ARGV)\\b")
	sedActs     = vocab.Pattern(`[/;'\d ][gpI]*e[ ;'\n}]| '(-[a-zA-Z]*f|--f)`)
	awkActs     = vocab.Pattern(`system|getline|@| '(-[fEil]|--(f|e|i|l))|(^|[^|])\|\s*["\w]`)
)
