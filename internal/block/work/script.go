package work

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/vocab"
)

// A field's mark is its index between two characters of the private use area.
const (
	markStart, markEnd = "\ue000", "\ue001"

	blank     = "◇" // a field, in a key
	writeKey  = "cat >" + blank + " <<END " + blank + " END"
	maxScript = 32 << 10
)

var mark = vocab.Pattern(markStart + `\d+` + markEnd)

type quoting int

const (
	inWord     quoting = iota
	inVerbatim         // a here-document that expands nothing
	inDocument         // one that does
)

// scanner replaces the literal text of a script by marks.
type scanner struct {
	*Reader
	call *Call
}

func (r *Reader) script(c *Call) error {
	script := c.Arg("script")
	if len(script) > maxScript || strings.ContainsAny(script, markStart+markEnd+blank+"\x00\r") {
		return errors.New("a script is too long, or has characters that a plan cannot hold")
	}
	info, err := shell.Analyse(script) // first, since it bounds nesting
	if err != nil {
		return err
	}
	for _, argv := range info.Certain {
		if name := argv[0].Text; slices.Contains(info.Grants, name) && !slices.Contains(c.Programs, name) {
			c.Programs = append(c.Programs, name)
		}
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return err
	}
	var top []*syntax.Stmt
	for _, stmt := range file.Stmts {
		top = append(top, conjuncts(stmt)...)
	}
	for _, stmt := range top {
		c.Statements = append(c.Statements, r.judge(stmt, c))
	}
	s := scanner{r, c}
	syntax.Walk(file, s.visit)
	if c.source, err = format(file); err != nil {
		return err
	}
	for i, stmt := range top {
		syntax.Walk(stmt, s.regularise)
		key, err := format(stmt, syntax.SingleLine(true))
		if err != nil {
			return err
		}
		statement := c.Statements[i]
		statement.Key = mark().ReplaceAllStringFunc(strings.Join(strings.Fields(strings.ReplaceAll(key, "\\\n", " ")), " "), func(m string) string {
			if f := c.marked(m); f.Kind != Fixed {
				statement.Fields = append(statement.Fields, f)
				return blank
			}
			return c.marked(m).key
		})
		if statement.Key == writeKey {
			statement.writes = statement.Fields[0].Text
		}
	}
	return nil
}

func format(node syntax.Node, options ...syntax.PrinterOption) (string, error) {
	var out strings.Builder
	err := syntax.NewPrinter(append(options, syntax.Indent(2))...).Print(&out, node)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// conjuncts splits a && b, which says no more than two lines do when both succeed.
func conjuncts(stmt *syntax.Stmt) []*syntax.Stmt {
	both, ok := stmt.Cmd.(*syntax.BinaryCmd)
	if !ok || both.Op != syntax.AndStmt || stmt.Negated || stmt.Background || len(stmt.Redirs) > 0 || !succeeds(both.X) {
		return []*syntax.Stmt{stmt}
	}
	return append(conjuncts(both.X), conjuncts(both.Y)...)
}

// succeeds reports whether a statement is meant to succeed, and is not a condition.
func succeeds(stmt *syntax.Stmt) bool {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		return cmd.Op != syntax.OrStmt && succeeds(cmd.X) && succeeds(cmd.Y)
	case *syntax.CallExpr:
		return !stmt.Negated && (len(cmd.Args) == 0 || !vocab.Among(cmd.Args[0].Lit(), "[ test grep rg cmp diff command which"))
	}
	return false
}

// judge says what a statement may do, before its text is marked.
func (r *Reader) judge(stmt *syntax.Stmt, c *Call) *Statement {
	text, _ := format(stmt) // the whole script's error is reported
	shown := c.Exchange
	shown.Args = scriptArgs(text)
	s := &Statement{}
	if info, err := shell.Analyse(shown.Display().Arg("script")); err == nil {
		s.ReadOnly = info.ReadOnly && !info.ChangesState
	}
	if cmd, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(cmd.Args) > 1 && len(stmt.Redirs) == 0 && !strings.ContainsAny(text, "(`") {
		second, _ := scanner{r, c}.literal(cmd.Args[1])
		switch cmd.Args[0].Lit() {
		case "test", "[":
			s.Aside = true
		case "set":
			s.Aside = strings.HasPrefix(second, "-") && second != "--" && !strings.ContainsAny(second, "fa")
		case "mkdir":
			s.Aside = second == "-p"
		case "cd":
			s.Aside = second == r.Situation.Cwd && r.names["cd"] == ""
			if !s.Aside {
				r.number("cd", "")
			}
		}
	}
	return s
}

// number returns the name that stands in keys for a variable or a temporary file.
func (r *Reader) number(name, prefix string) string {
	if r.names == nil {
		r.names = map[string]string{}
	}
	if r.names[name] == "" {
		r.names[name] = prefix + strconv.Itoa(len(r.names))
	}
	return r.names[name]
}

func (c *Call) marked(m string) *Field {
	n, _ := strconv.Atoi(strings.Trim(m, markStart+markEnd)) // the scanner wrote it
	return c.Fields[n]
}

func (s scanner) visit(node syntax.Node) bool {
	switch n := node.(type) {
	case *syntax.Stmt:
		s.redirects(n)
	case *syntax.CallExpr:
		s.command(n)
	case *syntax.Assign:
		s.word(n.Value, Field{Kind: Narrow}, 0)
	case *syntax.ArrayElem:
		s.word(n.Value, Field{Kind: Narrow}, 0)
	case *syntax.WordIter:
		for _, item := range n.Items {
			s.word(item, Field{Kind: Narrow}, 0)
		}
	case *syntax.UnaryTest:
		if operand, ok := n.X.(*syntax.Word); ok && n.Op != syntax.TsVarSet {
			s.word(operand, Field{Kind: Narrow}, 0)
		}
	case *syntax.ParamExp:
		n.Short = n.Short && n.Index != nil // so that text may follow it without quotes
	}
	return true
}

func (s scanner) redirects(stmt *syntax.Stmt) {
	content := Field{Kind: Narrow}
	if cmd, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(cmd.Args) > 0 {
		if name := programOf(cmd.Args[0].Lit()); interprets(name) {
			content = Field{Kind: Code, Language: name}
		}
	}
	for _, r := range stmt.Redirs {
		if target, _ := s.literal(r.Word); content.Kind != Code && (r.Op == syntax.RdrOut || r.Op == syntax.AppOut) {
			content.Kind, content.Language = contentKind(target)
		}
	}
	for _, r := range stmt.Redirs {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			s.document(r, content)
		case syntax.WordHdoc:
			s.word(r.Word, content, 0)
		case syntax.DplIn, syntax.DplOut:
		default:
			s.word(r.Word, Field{}, 0)
		}
	}
}

// piece is literal text, or else a part of a word that the shell expands.
type piece struct {
	text string
	part syntax.WordPart
}

func addText(pieces []piece, text string) []piece {
	if n := len(pieces); n > 0 && pieces[n-1].part == nil {
		pieces[n-1].text += text
		return pieces
	}
	return append(pieces, piece{text: text})
}

func (s scanner) pieces(w *syntax.Word) (pieces []piece) {
	for _, part := range w.Parts {
		switch p := part.(type) {
		case *syntax.Lit:
			pieces = addBare(pieces, p)
		case *syntax.SglQuoted:
			if p.Dollar {
				pieces = append(pieces, piece{part: p})
			} else {
				pieces = addText(pieces, p.Value)
			}
		case *syntax.DblQuoted:
			if len(p.Parts) == 0 {
				pieces = addText(pieces, "")
			}
			pieces = s.addQuoted(pieces, p.Parts, `"`)
		default:
			pieces = append(pieces, piece{part: part})
		}
	}
	return pieces
}

// addBare adds text without quotes, in which the characters of patterns stay as they are.
func addBare(pieces []piece, lit *syntax.Lit) []piece {
	text := lit.Value
	if text != "{}" && strings.ContainsAny(text, "[]{}~") && !plainTilde().MatchString(text) {
		return append(pieces, piece{part: lit})
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i : i+1]; {
		case c == `\` && i+1 < len(text):
			i++
			pieces = addText(pieces, text[i:i+1])
		case c == "*" || c == "?" || c == "$":
			pieces = append(pieces, piece{part: &syntax.Lit{Value: strings.ReplaceAll(c, "$", `\$`)}})
		case c == "~" && i == 0:
			pieces, i = append(pieces, piece{part: &syntax.Lit{Value: "~/"}}), 1
		default:
			pieces = addText(pieces, c)
		}
	}
	return pieces
}

var plainTilde = vocab.Pattern(`^(~/[^][{}~]*|\w+~\d*)$`)

// addQuoted adds what stands between double quotes, or in a here-document if quote is "".
func (s scanner) addQuoted(pieces []piece, parts []syntax.WordPart, quote string) []piece {
	escapes := []string{`\\`, `\`, `\$`, "$", "\\`", "`", "\\\n", ""}
	if quote != "" {
		escapes = append(escapes, `\"`, `"`)
	}
	unescape := strings.NewReplacer(escapes...)
	for _, part := range parts {
		if lit, ok := part.(*syntax.Lit); ok {
			pieces = addText(pieces, unescape.Replace(lit.Value))
		} else if value, ok := s.value(part); ok {
			pieces = addText(pieces, value)
		} else if quote == "" {
			pieces = append(pieces, piece{part: part})
		} else {
			pieces = append(pieces, piece{part: &syntax.DblQuoted{Parts: []syntax.WordPart{part}}})
		}
	}
	return pieces
}

// value returns the text of a hole that a block filled.
func (s scanner) value(part syntax.WordPart) (string, bool) {
	if p, ok := part.(*syntax.ParamExp); ok && p.Param != nil {
		for i, words := range s.call.Values {
			if p.Param.Value == shell.Variable(i) && len(words) == 1 {
				return string(words[0]), true
			}
		}
	}
	return "", false
}

// literal returns the text of a word, and whether that is all of it.
func (s scanner) literal(w *syntax.Word) (string, bool) {
	if pieces := s.pieces(w); len(pieces) > 0 {
		return pieces[0].text, len(pieces) == 1 && pieces[0].part == nil
	}
	return "", false
}

var temporary = vocab.Pattern(`^/tmp/[\w.-]+$`)

// word marks the text of a word as fields like f. Its first fixed bytes are a flag.
func (s scanner) word(w *syntax.Word, f Field, fixed int) {
	if w == nil {
		return
	}
	start, end, pieces := w.Pos(), w.End(), s.pieces(w)
	// The printer breaks lines by position, so each word keeps its own.
	w.Parts = []syntax.WordPart{&syntax.Lit{ValuePos: start, ValueEnd: start}}
	for i, p := range pieces {
		if p.part != nil {
			w.Parts = append(w.Parts, p.part)
			continue
		}
		if i == 0 && fixed > 0 {
			w.Parts = append(w.Parts, s.field(Field{Kind: Fixed}, p.text[:fixed]))
			if p.text = p.text[fixed:]; p.text == "" {
				continue
			}
		}
		w.Parts = append(w.Parts, s.field(f, p.text))
	}
	w.Parts = append(w.Parts, &syntax.Lit{ValuePos: start, ValueEnd: end})
}

func (s scanner) field(f Field, text string) *syntax.Lit {
	f.Text, f.key = text, text
	if rest, ok := strings.CutPrefix(text, s.Situation.SkillDir+"/"); ok && s.Situation.SkillDir != "" {
		f.key = "$skill_dir/" + rest
	} else if rest, ok := strings.CutPrefix(text, s.Situation.Cwd+"/"); ok && s.Situation.Cwd != "" {
		f.key = "$cwd/" + rest
	}
	given := func(value string) bool { return strings.Contains(value, text) }
	switch {
	case text == "/dev/null":
		f.Kind = Fixed
	case temporary().MatchString(text) && text != s.Situation.Cwd && !slices.ContainsFunc(slices.Collect(maps.Values(s.Situation.Values)), given):
		f.Kind, f.key = Fixed, s.number(text, "/tmp/")
	}
	s.call.Fields = append(s.call.Fields, &f)
	return &syntax.Lit{Value: fmt.Sprint(markStart, len(s.call.Fields)-1, markEnd)}
}

func (s scanner) document(r *syntax.Redirect, f Field) {
	if r.Hdoc == nil {
		return
	}
	pieces := []piece{{text: r.Hdoc.Lit()}}
	f.quoting = inVerbatim
	if delimiter := r.Word.Lit(); delimiter != "" && !strings.Contains(delimiter, `\`) {
		pieces, f.quoting = s.addQuoted(nil, r.Hdoc.Parts, ""), inDocument
	}
	start, end := r.Hdoc.Pos(), r.Hdoc.End()
	r.Hdoc.Parts = []syntax.WordPart{&syntax.Lit{ValuePos: start, ValueEnd: start}}
	for _, p := range pieces {
		if p.part == nil {
			p.part = s.field(f, p.text)
		}
		r.Hdoc.Parts = append(r.Hdoc.Parts, p.part)
	}
	// This line break is the last field's own, and is written only once.
	r.Hdoc.Parts = append(r.Hdoc.Parts, &syntax.Lit{Value: markEnd + "\n", ValuePos: start, ValueEnd: end})
}

// regularise changes a statement in ways that are only fit for its key.
func (s scanner) regularise(node syntax.Node) bool {
	rename := func(name *syntax.Lit, assigned bool) {
		if name != nil && name.Value != strings.ToUpper(name.Value) && (assigned || s.names[name.Value] != "") {
			name.Value = s.number(name.Value, "V")
		}
	}
	switch n := node.(type) {
	case *syntax.Stmt:
		n.Semicolon = syntax.Pos{}
		slices.SortStableFunc(n.Redirs, func(a, b *syntax.Redirect) int { return isDocument(a) - isDocument(b) })
		for _, r := range n.Redirs {
			if r.Hdoc != nil {
				r.Word.Parts = []syntax.WordPart{&syntax.Lit{Value: "END", ValuePos: r.OpPos, ValueEnd: r.OpPos}}
				r.Hdoc.Parts[len(r.Hdoc.Parts)-1].(*syntax.Lit).Value = "\n"
			}
		}
	case *syntax.CallExpr:
		for _, assign := range n.Assigns {
			rename(assign.Name, len(n.Args) == 0)
		}
		n.Args = s.sortFlags(n.Args)
	case *syntax.WordIter:
		rename(n.Name, true)
	case *syntax.ParamExp:
		rename(n.Param, false)
	}
	return true
}

func isDocument(r *syntax.Redirect) int {
	if r.Hdoc != nil {
		return 1
	}
	return 0
}
