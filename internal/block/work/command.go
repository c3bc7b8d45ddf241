package work

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/svm/svm/internal/vocab"
)

// options says of a well-known program which of its flags take a value, and
// which long flags have a short form. Its flags mean the same in any order.
func options(program string) (valued, aliases string, known bool) {
	switch program {
	case "grep", "rg":
		return "-e -f -m -A -B -C -t -T -g -d --include --exclude --exclude-dir --color --sort --max-depth --replace",
			"--files-with-matches -l --ignore-case -i --line-number -n --count -c --fixed-strings -F --word-regexp -w " +
				"--type -t --glob -g --invert-match -v --only-matching -o --quiet -q --extended-regexp -E --regexp -e", true
	case "jq":
		return "-f --indent", "--raw-output -r --compact-output -c --slurp -s --exit-status -e --sort-keys -S --null-input -n", true
	case "awk", "gawk", "mawk":
		return "-F -v -f", "", true
	case "sed":
		return "-e -f", "--expression -e --quiet -n -r -E", true
	case "sort":
		return "-k -t -o -S -T", "--reverse -r --numeric-sort -n --unique -u --key -k", true
	case "head", "tail":
		return "-n -c", "--lines -n --bytes -c - -n", true
	case "cut":
		return "-d -f -c -b", "--delimiter -d --fields -f", true
	case "uniq":
		return "-f -s -w", "--count -c", true
	case "wc", "ls", "rm", "cp", "mv", "cat", "du", "mkdir":
		return "-I --ignore --target-directory", "--lines -l --parents -p --force -f", true
	case "git log", "git shortlog", "git status", "git branch", "git commit", "git add", "git diff", "git show", "git tag":
		return "-n -m -S -G -F -L --since --until --author --grep --format --sort --contains --merged",
			"--all -a --message -m --max-count -n --short -s - -n", true
	}
	return "", "", false
}

const (
	subcommanded = "git gh npm npx pnpm yarn docker podman kubectl helm go cargo uv pip pip3 poetry brew apt apt-get systemctl aws gcloud az terraform make ruff"
	wrappers     = "xargs env sudo timeout nice nohup time find command exec"
)

func programOf(word string) string {
	if name := path.Base(word); !strings.HasPrefix(name, "python") {
		return name
	}
	return "python"
}

// interprets reports whether a program may take its input or an argument as code.
func interprets(program string) bool {
	return vocab.Among(program, "python node deno bun perl ruby php sh bash zsh dash eval trap ssh watch sqlite3 psql mysql duckdb osascript bc dc ed")
}

var flagForm = vocab.Pattern(`(?s)^(?:(--[A-Za-z][\w-]*=).*|(-[A-Za-z]?)\d+|(--?[A-Za-z][\w-]*|--?)|(-[FdtkS]).+)$`)

// flagLength returns the length of the flag that a word starts with, or 0.
func flagLength(text string) int {
	return len(strings.Join(append(flagForm().FindStringSubmatch(text), "")[1:], ""))
}

// command marks the words of a simple command, each as the kind that its program takes there.
func (s scanner) command(cmd *syntax.CallExpr) {
	s.plainFormat(cmd)
	var program, flag string
	operands, skip, ended, coded := 0, 0, false, false
	for i, w := range cmd.Args {
		text, whole := s.literal(w)
		name := programOf(text)
		_, _, known := options(name)
		if i == 0 || vocab.Among(program, wrappers) && whole && (known || interprets(name) || vocab.Among(name, subcommanded) || vocab.Among(flag, "-exec -execdir")) {
			program, flag, operands, ended = name, "", 0, false
			s.word(w, Field{Kind: Fixed}, 0)
			continue
		}
		valued, _, _ := options(program)
		f, fixed := Field{}, 0
		if !ended && skip == 0 && !vocab.Among(flag, valued) {
			fixed = flagLength(text)
		}
		switch {
		case fixed > 0:
			f.Kind, ended = Narrow, text == "--"
			if program == "jq" && vocab.Among(text, "--arg --argjson --slurpfile --rawfile") {
				skip = 3
			}
			coded = coded || text == "-e" || text == "-f"
		case skip > 0:
			f.Kind = []Kind{Data, Data, Fixed}[skip]
		case flag == "-e" && program == "sed", interprets(program) && strings.ContainsAny(flag[max(len(flag)-1, 0):], "ceE") && !strings.HasPrefix(flag, "--"):
			f, operands = Field{Kind: Code, Language: program}, operands+1
		case vocab.Among(flag, valued):
			f.Kind = Narrow
		default:
			f = operandKind(program, operands, coded)
			operands++
		}
		if flag, skip = "", max(skip-1, 0); fixed > 0 && fixed == len(text) {
			flag = text
		}
		s.word(w, f, fixed)
	}
}

// plainFormat turns printf TEXT into printf %b TEXT, where a value may stand.
func (s scanner) plainFormat(cmd *syntax.CallExpr) {
	if len(cmd.Args) != 2 || cmd.Args[0].Lit() != "printf" {
		return
	}
	text, whole := s.literal(cmd.Args[1])
	if whole && !strings.ContainsAny(strings.NewReplacer(`\n`, "", `\t`, "").Replace(text), `%\`) && !strings.HasPrefix(text, "-") {
		at := cmd.Args[0].End()
		cmd.Args = slices.Insert(cmd.Args, 1, &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: "%b", ValuePos: at, ValueEnd: at}}})
	}
}

// operandKind says what a program takes as its nth operand. coded is true if a flag gave its script.
func operandKind(program string, n int, coded bool) Field {
	switch {
	case vocab.Among(program, "jq yq awk gawk mawk sed") && n == 0 && !coded, vocab.Among(program, "eval trap ssh watch"), vocab.Among(program, "sqlite3 duckdb mysql") && n > 0:
		return Field{Kind: Code, Language: program}
	case n == 0 && (program == "printf" || vocab.Among(program, subcommanded) || vocab.Among(program, "python node deno bun perl ruby php sh bash zsh dash")):
		return Field{Kind: Fixed}
	case vocab.Among(program, "grep egrep rg printf echo find tr xargs curl wget"):
		return Field{Kind: Narrow}
	}
	return Field{}
}

// sortFlags returns the marked words of a command with its flags first, in one form and order.
func (s scanner) sortFlags(args []*syntax.Word) []*syntax.Word {
	if len(args) < 2 {
		return args
	}
	program, head := s.fixedText(args[0]), 1
	if program == "git" {
		program, head = "git "+s.fixedText(args[1]), 2
	}
	valued, aliases, known := options(program)
	if !known {
		return s.sortPairs(args)
	}
	type option struct {
		name   string
		values []*syntax.Word
	}
	var flags []option
	var operands []*syntax.Word
	for i := head; i < len(args); i++ {
		text := s.fixedText(args[i])
		if text == "--" {
			operands = append(operands, args[i:]...)
			break
		}
		attached := args[i].Parts[min(2, len(args[i].Parts)) : len(args[i].Parts)-1]
		if !strings.HasPrefix(text, "-") || text == "-" && len(attached) == 0 {
			operands = append(operands, args[i])
			continue
		}
		names := []string{strings.TrimSuffix(text, "=")}
		// To sed, what follows -i is a suffix.
		if len(text) > 2 && text[1] != '-' && program != "sed" && !strings.ContainsAny(text[1:len(text)-1], shortLetters(valued)) {
			names = nil
			for _, letter := range text[1:] {
				names = append(names, "-"+string(letter))
			}
		}
		pairs := strings.Fields(aliases)
		for _, name := range names {
			if at := slices.Index(pairs, name); at%2 == 0 {
				name = pairs[at+1]
			}
			flags = append(flags, option{name: name})
		}
		last, count := &flags[len(flags)-1], 0
		switch {
		case len(attached) > 0:
			last.values = []*syntax.Word{{Parts: attached}}
		case program == "jq" && vocab.Among(last.name, "--arg --argjson --slurpfile --rawfile"):
			count = 2
		case vocab.Among(last.name, valued):
			count = 1
		}
		count = min(count, len(args)-i-1)
		last.values, i = append(last.values, args[i+1:i+1+count]...), i+count
	}
	slices.SortStableFunc(flags, func(a, b option) int { return strings.Compare(a.name, b.name) })
	sorted := slices.Clone(args[:head])
	for _, flag := range flags {
		sorted = append(append(sorted, &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: flag.name}}}), flag.values...)
	}
	return append(sorted, operands...)
}

func shortLetters(flags string) string {
	var letters string
	for flag := range strings.FieldsSeq(flags) {
		if len(flag) == 2 {
			letters += flag[1:]
		}
	}
	return letters
}

// sortPairs orders the end of an unknown program's command, as far as it is all "--name value".
func (s scanner) sortPairs(args []*syntax.Word) []*syntax.Word {
	start := len(args)
	for start > 2 && len(s.fixedText(args[start-2])) > 2 && strings.HasPrefix(s.fixedText(args[start-2]), "--") && s.fixedText(args[start-1]) == "" {
		start -= 2
	}
	pairs := slices.Collect(slices.Chunk(args[start:], 2))
	slices.SortStableFunc(pairs, func(a, b []*syntax.Word) int { return strings.Compare(s.fixedText(a[0]), s.fixedText(b[0])) })
	return slices.Concat(append([][]*syntax.Word{args[:start]}, pairs...)...)
}

// fixedText returns the text of the Fixed field that a marked word starts with, or "".
func (s scanner) fixedText(w *syntax.Word) string {
	if len(w.Parts) > 1 {
		if lit, ok := w.Parts[1].(*syntax.Lit); ok && mark().MatchString(lit.Value) && s.call.marked(lit.Value).Kind == Fixed {
			return s.call.marked(lit.Value).Text
		}
	}
	return ""
}
