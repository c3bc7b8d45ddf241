package derive

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/ir"
)

// script is a command of the skill with its placeholders, arguments and paths made into holes.
type script struct {
	source   string
	literals []string
	holes    []hole // holes[i] follows literals[i]
	params   []*param
	info     *shell.Info
	bundled  bool // it names one of the skill's files
	embeds   bool // a hole is part of another language's source
}

// hole is a fixed expression or a parameter.
type hole struct {
	start, end int // in the source
	expr       string
	param      *param
}

// param is a value that a command needs.
type param struct {
	name     string
	spelling string // as the skill writes it
	typ      *ir.Type
	argument int // its place among the run's arguments, or -1
}

const maxScript = 16 << 10

var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<[A-Za-z](?:[\w ./|-]*[\w.])?>|\{\{ ?[A-Za-z][\w-]* ?\}\}|\{[A-Za-z][\w-]+\}`)
})

var wordBoundary = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([a-z])([A-Z])`) })

// readScript returns nil for text that is not a script that svm can bind.
// With placeholders false it takes the text as bash, as a context command is.
func (d *deriver) readScript(source string, placeholders bool) *script {
	if len(source) > maxScript {
		return nil
	}
	s := &script{source: source}
	masked := []byte(source)
	add := func(h hole) {
		if !slices.ContainsFunc(s.holes, func(o hole) bool { return h.start < o.end && o.start < h.end }) {
			s.holes = append(s.holes, h)
			copy(masked[h.start:h.end], strings.Repeat("_", h.end-h.start))
		}
	}
	for _, m := range folderName().FindAllStringIndex(source, -1) {
		add(hole{start: m[0], end: m[1], expr: "skill_dir"})
		s.bundled = true
	}
	for _, m := range wellKnown().FindAllStringSubmatchIndex(source, -1) {
		h := hole{start: m[0], end: m[1], expr: "cwd"}
		switch {
		case m[2] >= 0:
			n, _ := strconv.Atoi(source[m[2]:m[3]])
			h.param = d.argumentParam(s, n, source[m[0]:m[1]])
		case strings.Contains(source[m[0]:m[1]], "ARGUMENTS"):
			h.expr = "flags(argv)"
		}
		add(h)
	}
	if placeholders {
		for _, m := range placeholder().FindAllStringIndex(source, -1) {
			if isPlaceholder(source, m[0], m[1]) && masked[m[0]] != '_' {
				p := s.param(source[m[0]:m[1]], standsAlone(source, m[0], m[1]))
				p.typ.Description = cmp.Or(p.typ.Description, pathAround(source, m[0], m[1]))
				add(hole{start: m[0], end: m[1], param: p})
			}
		}
	}
	file, err := parseBash(string(masked))
	if err != nil || len(file.Stmts) == 0 {
		return nil
	}
	d.findInWords(s, file, add, placeholders)
	slices.SortStableFunc(s.holes, func(a, b hole) int { return cmp.Compare(a.start, b.start) })
	return s.bind()
}

func parseBash(source string) (*syntax.File, error) {
	if strings.Count(source, "(")+strings.Count(source, "{") > 1000 {
		return nil, &shell.Error{Message: "too deeply nested"}
	}
	return syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(source), "")
}

// findInWords adds the holes that only the parse can place: paths of bundled
// files, and variables that stand for arguments. So $1 in an awk program or a
// function is left alone. It drops placeholders in comments.
func (d *deriver) findInWords(s *script, file *syntax.File, add func(hole), placeholders bool) {
	functionEnd := 0
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			return true
		}
		start, end := int(node.Pos().Offset()), int(node.End().Offset())
		switch n := node.(type) {
		case *syntax.Comment:
			s.holes = slices.DeleteFunc(s.holes, func(h hole) bool { return h.start >= start && h.start < end })
		case *syntax.FuncDecl:
			functionEnd = max(functionEnd, end)
		case *syntax.CallExpr:
			for i := range n.Args {
				if h, ok := d.bundledPath(n.Args, i); ok {
					add(h)
					s.bundled = true
				}
				// A quoted "keyword" names what goes in its place.
				from, to := int(n.Args[i].Pos().Offset())+1, int(n.Args[i].End().Offset())-1
				if placeholders && i > 0 && from < to && to < len(s.source) && strings.IndexByte(`"'`, s.source[from-1]) >= 0 && selfNaming.hold(s.source[from:to]) {
					add(hole{start: from, end: to, param: s.param(s.source[from:to], false)})
				}
			}
		case *syntax.ParamExp:
			if n.Param == nil || end > len(s.source) || start > end || strings.Trim(s.source[start:end], "${}") != n.Param.Value {
				break
			}
			name := n.Param.Value
			if at := slices.Index(d.Arguments, name); at >= 0 && !strings.Contains(s.source, name+"=") {
				add(hole{start: start, end: end, param: d.argumentParam(s, at, "$"+name)})
			} else if at, err := strconv.Atoi(name); err == nil && d.firstArg >= 0 && at >= d.firstArg && start >= functionEnd {
				add(hole{start: start, end: end, param: d.argumentParam(s, at-d.firstArg, "$"+name)})
			} else if placeholders && d.isOpenVariable(name, s.source) {
				add(hole{start: start, end: end, param: s.param("$"+name, false)})
			}
		}
		return true
	})
}

// bundledPath makes a hole before a word that names a file of the skill. A file
// at the top of the skill, such as README.md or package.json, may as well be
// the user's, so it counts only where it is run.
func (d *deriver) bundledPath(words []*syntax.Word, i int) (hole, bool) {
	start, text := int(words[i].Pos().Offset()), words[i].Lit()
	if quoted, ok := words[i].Parts[0].(*syntax.DblQuoted); ok && len(words[i].Parts) == 1 {
		start, text = start+1, (&syntax.Word{Parts: quoted.Parts}).Lit()
	}
	rest := strings.TrimPrefix(text, "./")
	if _, inside, ok := strings.Cut(rest, d.Name+"/"); ok && d.File(rest) == nil && d.File(inside) != nil {
		rest = inside // where some harness installs the skill
	}
	isRun := i == 0 && text != rest || i > 0 && interpreters.hold(words[i-1].Lit())
	if d.File(rest) == nil || !strings.Contains(rest, "/") && !isRun {
		return hole{}, false
	}
	if prefix := len(text) - len(rest); prefix > 0 {
		return hole{start: start, end: start + prefix - 1, expr: "skill_dir"}, true
	}
	return hole{start: start, end: start, expr: "skill_dir"}, true
}

const selfNaming cues = "|keyword|keywords|phrase|query|pattern|prompt|search term|search terms|search query|"

const interpreters cues = "|bash|sh|zsh|python|python3|node|ruby|perl|deno|bun|tsx|run|source|"

// isOpenVariable reports whether the model is meant to choose a variable's
// value: the script does not set it, and it does not look like the environment's.
func (d *deriver) isOpenVariable(name, source string) bool {
	const environment cues = "|HOME|PWD|OLDPWD|USER|PATH|SHELL|TMPDIR|EDITOR|LANG|RANDOM|OSTYPE|HOSTNAME|UID|CI|SECONDS|REPLY|IFS|"
	if len(name) < 3 || name[0] <= '9' || strings.Trim(name, "_") == "" || environment.hold(name) || slices.Contains(d.Needs.Env, name) || isSecretName(name) ||
		phraseOf(name).has("|xdg|bash|github|claude|aws|env|api|") {
		return false
	}
	for _, sets := range []string{name + "=", "for " + name, "read " + name, "read -r " + name} {
		if strings.Contains(source, sets) {
			return false
		}
	}
	return !d.assigned[name] && !strings.Contains(source, "read ")
}

func isSecretName(name string) bool {
	return phraseOf(name).has("|token|key|apikey|secret|password|pass|passwd|credentials|auth|pat|")
}

func isPlaceholder(source string, start, end int) bool {
	line := source[strings.LastIndexByte(source[:start], '\n')+1 : start]
	if source[start] == '<' {
		return !strings.HasSuffix(line, "<") && !strings.Contains(source, "</") && (strings.Count(line, "'")%2 == 0 || !strings.Contains(source[start:end], " "))
	}
	// Braces also belong to bash, git, awk, jq, curl and gh.
	return (line == "" || strings.IndexByte(`$@^%{\`, line[len(line)-1]) < 0) && strings.Count(line, "'")%2 == 0 && !strings.Contains(line, "gh api")
}

// pathAround shows a placeholder that is only part of a file's name, lest a model give the whole.
func pathAround(source string, start, end int) string {
	rest := source[end:]
	if stop := strings.IndexAny(rest, " \n\"'/;)"); stop >= 0 {
		rest = rest[:stop]
	}
	if len(rest) < 2 || rest[0] != '.' || rest[1] == '.' {
		return ""
	}
	return "as in " + source[start:end] + rest
}

func standsAlone(source string, start, end int) bool {
	line := source[strings.LastIndexByte(source[:start], '\n')+1 : start]
	return strings.HasSuffix(line, " ") && strings.Count(line, `"`)%2 == 0 && strings.Count(line, "'")%2 == 0 && (end == len(source) || source[end] == ' ' || source[end] == '\n')
}

// param returns the script's parameter for a placeholder, typed by its name.
func (s *script) param(spelling string, alone bool) *param {
	p := &param{name: identifier(wordBoundary().ReplaceAllString(spelling, "${1}_$2")), spelling: spelling, typ: &ir.Type{Type: ir.Names{"string"}}, argument: -1}
	words := strings.Split(p.name, "_")
	switch last := words[len(words)-1]; {
	case strings.Contains(spelling, "|") && !strings.Contains(spelling, " "):
		for choice := range strings.SplitSeq(strings.Trim(spelling, "<>"), "|") {
			value, _ := json.Marshal(choice) // a string always marshals
			p.typ.Enum = append(p.typ.Enum, value)
		}
	case cues("|count|port|limit|depth|seconds|days|").hold(last):
		p.typ.Type = ir.Names{"integer"}
	case alone && (last == "n" || last == "number" && !phraseOf(p.name).has("|phone|version|")): // within other text it may be padded
		p.typ.Type = ir.Names{"integer"}
	case alone && cues("|args|arguments|options|flags|").hold(last):
		p.typ = &ir.Type{Type: ir.Names{"array"}, Items: &ir.Type{Type: ir.Names{"string"}, Format: ir.FormatFlags}}
	case alone && (cues("|files|paths|packages|dirs|urls|").hold(last) || strings.HasSuffix(spelling, "...>")):
		p.typ = &ir.Type{Type: ir.Names{"array"}, Items: p.typ}
	}
	if i := slices.IndexFunc(s.holes, func(h hole) bool { return h.param != nil && h.param.name == p.name }); i >= 0 {
		return s.holes[i].param
	}
	return p
}

// bind cuts the source at its holes and has the shell package judge the result.
func (s *script) bind() *script {
	at, slash := 0, ""
	for _, h := range s.holes {
		if h.start < at || strings.HasSuffix(s.source[:h.start], "$") {
			return nil
		}
		s.literals = append(s.literals, slash+s.source[at:h.start])
		if at, slash = h.end, ""; h.start == h.end {
			slash = "/"
		}
		if h.param != nil && !slices.Contains(s.params, h.param) {
			s.params = append(s.params, h.param)
		}
	}
	s.literals = append(s.literals, slash+s.source[at:])
	bound, places, err := shell.Bind(s.literals)
	if err != nil || slices.ContainsFunc(places, func(h shell.Hole) bool { return h.Integer }) {
		return nil
	}
	s.embeds = slices.ContainsFunc(places, func(h shell.Hole) bool { return h.Code != "" })
	if s.info, err = shell.Analyse(bound); err != nil {
		return nil
	}
	return s
}

// template writes the script for a plan, with value giving the expression for each parameter.
func (s *script) template(value func(*param) string) string {
	var out strings.Builder
	for i, h := range s.holes {
		expr := h.expr
		if h.param != nil {
			expr = value(h.param)
		}
		out.WriteString(plantree.Escape(s.literals[i]) + "${{ " + expr + " }}")
	}
	return out.String() + plantree.Escape(s.literals[len(s.holes)])
}

// name suggests an id from the script's first command, such as git_status.
func (s *script) name() string {
	if len(s.info.Commands) == 0 {
		return "values"
	}
	var words []string
	for _, w := range s.info.Commands[0] {
		base := path.Base(w.Text)
		switch {
		case strings.Contains(w.Text, "/") && scriptRunner(base) != "":
			return strings.TrimSuffix(base, path.Ext(base))
		case len(words) < 2 && w.Literal && strings.Trim(w.Text, "abcdefghijklmnopqrstuvwxyz3-") == "" && !strings.HasPrefix(w.Text, "-"):
			words = append(words, w.Text)
		}
	}
	return cmp.Or(strings.Join(words, "_"), "command")
}

// scriptRunner returns the program that runs a file of this name, if it is a script.
func scriptRunner(name string) string {
	switch path.Ext(name) {
	case ".sh", ".bash":
		return "bash"
	case ".py":
		return "python3"
	case ".js", ".mjs", ".cjs":
		return "node"
	case ".rb":
		return "ruby"
	}
	return ""
}

// statements cuts a script into its top-level commands, without their comments.
func statements(source string) []string {
	masked := placeholder().ReplaceAllStringFunc(source, func(p string) string { return strings.Repeat("_", len(p)) })
	file, err := parseBash(masked)
	if err != nil || strings.Contains(source, "<<") {
		return []string{source}
	}
	var parts []string
	for _, stmt := range file.Stmts {
		parts = append(parts, strings.TrimSuffix(source[stmt.Pos().Offset():stmt.End().Offset()], ";"))
	}
	return parts
}
