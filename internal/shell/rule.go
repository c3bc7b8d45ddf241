package shell

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/ir"
)

// A rule is matched against a line: each argument with a separator before it,
// and one more at the end. Its expressions are POSIX ones that Go and bash read
// alike, so the static check and the run-time one cannot drift apart.
const (
	separator = "\x1f"
	anyText   = "[^" + separator + "]*"
	anyWords  = "(" + separator + anyText + ")*"
)

type rule struct {
	ir.Never
	// commands has one element, or several for a rule such as "curl | sh", which
	// only the static check can see.
	commands []pattern
}

// A pattern is a program and the expressions that its line must all match.
type pattern struct {
	program     string
	expressions []string
	// compiled leaves out an expression that is too large, which thus counts as a match, as the safer answer.
	compiled func() []*regexp.Regexp
}

// A dialect is what is known of one command's flags.
type dialect struct {
	command string
	valued  string // letters that take a value, and so end a bundle
	same    string // flags that mean the same, joined by =
}

var dialects = [...]dialect{
	{"git push", "o", "-f=--force=--mirror -d=--delete -u=--set-upstream -n=--dry-run"},
	{"git commit", "mFCctuS", "-n=--no-verify -a=--all -m=--message -s=--signoff"},
	{"git add", "", "-A=--all -f=--force -u=--update -p=--patch -i=--interactive"},
	{"git clean", "e", "-f=--force -n=--dry-run"},
	{"git branch", "u", "-d=--delete=-D -f=--force=-D=-M -m=--move=-M"},
	{"git checkout", "bB", "-f=--force"},
	{"git switch", "cC", "-f=--force=--discard-changes"},
	{"git rebase", "xsXS", "-i=--interactive"},
	{"git tag", "mFu", "-d=--delete -f=--force"},
	{"git", "", "-f=--force"},
	{"rm", "", "-r=-R=--recursive -f=--force -d=--dir"},
	{"cp", "tS", "-r=-R=--recursive -f=--force"},
	{"mv", "tS", "-f=--force"},
	{"chmod", "", "-R=--recursive"},
	{"chown", "", "-R=--recursive"},
	{"sed", "ef", "-i=--in-place"},
	{"curl", "AbcdDeFHmoTuwxX", "-k=--insecure -X=--request -d=--data -L=--location"},
	{"npm", "w", "-g=--global -f=--force -y=--yes"},
	{"pnpm", "", "-g=--global"},
	{"pip", "rceit", "-U=--upgrade -e=--editable"},
	{"docker", "", "-f=--force -a=--all -v=--volumes"},
	{"kubectl", "nlo", "-A=--all-namespaces -n=--namespace -f=--filename"},
	{"gh", "RtbF", "-d=--delete-branch -y=--yes"},
}

// sameWords are operands that mean the same to a program.
const sameWords = "npm:install=i=add npm:uninstall=remove=rm=un pnpm:install=i git:add=stage"

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<[\w -]+>|\.\.\.$|…`) })

func compileRule(never ir.Never) (rule, bool) {
	r := rule{Never: never}
	text := placeholder().ReplaceAllString(never.Run, "*")
	var commands [][]Word
	if info, err := Analyse(text); err == nil {
		commands = info.Commands
	} else if fields := strings.Fields(text); len(fields) > 0 {
		commands = [][]Word{nil}
		for _, field := range fields {
			commands[0] = append(commands[0], literalWord(field))
		}
	}
	if !strings.ContainsAny(text, "|&;") { // what a wrapper starts is part of the one command
		commands = commands[:min(1, len(commands))]
	}
	for _, argv := range commands {
		r.commands = append(r.commands, compilePattern(argv))
	}
	return r, len(r.commands) > 0 && r.commands[0].program != ""
}

func compilePattern(argv []Word) pattern {
	p := pattern{program: argv[0].Program()}
	sub, _ := subcommand(argv)
	var d dialect
	if i := slices.IndexFunc(dialects[:], func(d dialect) bool { return d.command == p.program+" "+sub || d.command == p.program }); i >= 0 {
		d = dialects[i]
	}
	flag := func(expression string) {
		p.expressions = append(p.expressions, separator+"("+expression+")"+separator)
	}
	var operands []string
	for _, arg := range argv[1:] {
		name, value, hasValue := strings.Cut(arg.Text, "=")
		switch {
		case !arg.isFlag() || arg.Text == "--":
			operands = append(operands, d.operand(p.program, arg.Text))
		case hasValue:
			flag(abbreviations(name) + "[=" + separator + "]" + glob(value))
		case name[1] == '-':
			flag(d.flag(name))
		case d.command == "" && len(name) > len("-abc"): // a word, as in find -delete
			flag("-?" + regexp.QuoteMeta(name) + "(=" + anyText + ")?")
		case d.command == "git branch" && name == "-D":
			flag(d.flag("-d"))
			flag(d.flag("-f"))
		default:
			for i, letter := range name[1:] {
				flag(d.flag("-" + string(letter)))
				if rest := name[i+2:]; strings.ContainsRune(d.valued, letter) && rest != "" {
					operands = append(operands, d.operand(p.program, rest))
					break
				}
			}
		}
	}
	if len(operands) > 0 {
		start := ""
		if p.program == "git" || among(p.program, packagePrograms) {
			// The subcommand comes first, after flags that may each have a value.
			start = "^(" + separator + "-" + anyText + "(" + separator + anyText + ")?)*"
			if p.program == "git" {
				start = "^(" + separator + "((" + strings.ReplaceAll(gitValued, " ", "|") + ")" + separator + "|-[^Cc])" + anyText + ")*"
			}
		}
		p.expressions = append(p.expressions, start+separator+strings.Join(operands, anyWords+separator)+separator)
	}
	p.compiled = sync.OnceValue(func() (all []*regexp.Regexp) {
		for _, expression := range p.expressions {
			if re, err := regexp.Compile(expression); err == nil {
				all = append(all, re)
			}
		}
		return all
	})
	return p
}

// flag returns the expression for every way to write a flag.
func (d dialect) flag(name string) string {
	names := []string{name}
	for group := range strings.FieldsSeq(d.same) {
		if same := strings.Split(group, "="); slices.Contains(same, name) {
			names = same
			break
		}
	}
	bundled := strings.Map(func(r rune) rune {
		if strings.ContainsRune(d.valued, r) {
			return -1
		}
		return r
	}, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789")
	var forms []string
	for _, name := range names {
		if strings.HasPrefix(name, "--") {
			forms = append(forms, abbreviations(name)+"(="+anyText+")?")
		} else {
			forms = append(forms, "-["+bundled+"]*"+regexp.QuoteMeta(name[1:])+anyText)
		}
	}
	if d.command == "git push" && slices.Contains(names, "--force") {
		forms = append(forms, `\+`+anyText)
	}
	if d.command == "git push" && slices.Contains(names, "--delete") {
		forms = append(forms, ":[^"+separator+"]"+anyText)
	}
	return strings.Join(forms, "|")
}

// abbreviations returns the expression for a long flag and each of its prefixes.
func abbreviations(name string) string {
	letters := []rune(name)
	keep := min(len("--x"), len(letters))
	expression := regexp.QuoteMeta(string(letters[:keep]))
	for _, letter := range letters[keep:] {
		expression += "(" + regexp.QuoteMeta(string(letter))
	}
	return expression + strings.Repeat(")?", len(letters)-keep)
}

func (d dialect) operand(program, text string) string {
	for group := range strings.FieldsSeq(sameWords) {
		if words, ok := strings.CutPrefix(group, program+":"); ok && slices.Contains(strings.Split(words, "="), text) {
			return "(" + strings.ReplaceAll(words, "=", "|") + ")"
		}
	}
	if d.command == "git push" && text != "push" {
		return `\+?(` + anyText + ":)?(refs/heads/)?" + glob(text)
	}
	if trimmed := strings.TrimRight(strings.TrimPrefix(text, "./"), "/"); trimmed != "" {
		text = trimmed
	}
	// It may be a flag's attached value, or a path spelt with ./ or a final slash.
	attached := "--" + anyText + "="
	if d.valued != "" {
		attached += "|-[" + d.valued + "]"
	}
	if findWrapper(program) != nil || among(program, shells) || language(program) != "" {
		attached += "|" + anyText + "/" // it names a program or script, in any folder
	}
	return "(" + attached + `|\./)?` + glob(text) + "/*"
}

var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{\w+\}`) })

// glob returns the expression for text in which * and a variable stand for anything.
func glob(text string) string {
	parts := strings.Split(variable().ReplaceAllString(strings.Replace(text, "${HOME}", "~", 1), "*"), "*")
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(part)
	}
	return strings.Join(parts, anyText)
}

// matches reports whether a list of commands begins with what the rule forbids.
func (r rule) matches(commands [][]Word) bool {
	for i, p := range r.commands {
		for i > 0 && len(commands) > 1 && commands[0][0].Program() != p.program && findWrapper(commands[0][0].Program()) != nil {
			commands = commands[1:]
		}
		if len(commands) == 0 || !p.matches(commands[0], i > 0) {
			return false
		}
		commands = commands[1:]
	}
	return true
}

func (p pattern) matches(argv []Word, anyShell bool) bool {
	name := argv[0].Program()
	if !slices.Contains(p.names(), name) && (!anyShell || !among(name, shells) || !among(p.program, shells)) {
		return false
	}
	line := separator
	for _, arg := range argv[1:] {
		line += strings.ReplaceAll(strings.Replace(arg.Text, "${HOME}", "~", 1), separator, "?") + separator
	}
	return !slices.ContainsFunc(p.compiled(), func(re *regexp.Regexp) bool { return !re.MatchString(line) })
}

// names returns the names that the pattern's program goes by.
func (p pattern) names() []string {
	if base := strings.TrimSuffix(p.program, "3"); among(base, "python pip") {
		return []string{base, base + "3"}
	}
	return []string{p.program}
}

func (r rule) refusal(command string) *ir.Error {
	err := &ir.Error{
		Code:    ir.EPolicyDenied,
		Fault:   ir.FaultPermission,
		Message: fmt.Sprintf("%.200q breaks the rule: never run %q", command, r.Run),
		Hint:    "no grant lifts a never rule; do the job without that command",
		Pos:     r.Source,
	}
	if r.From != "" {
		err.Hint += fmt.Sprintf(" (the skill says: %q)", r.From)
	}
	return err
}
