package shell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/svm/svm/internal/plantree"
)

// Hole says what the place of a hole demands of its value.
type Hole struct {
	// StartsWord is true if the value can begin an argument, where a leading
	// "-" would make it an option.
	StartsWord bool
	// Integer is true if bash evaluates the value as arithmetic, which can run
	// commands. The caller must refuse anything but one decimal integer.
	Integer bool
	// Code names the language, such as Python, of a program whose source the
	// value becomes part of. It is data to bash, but not to that program.
	Code string
}

// Variable returns the name of the bash array that holds the words of hole i.
func Variable(i int) string { return Reserved + strconv.Itoa(i) }

// holeIndex is the inverse of [Variable]. It is -1 for any other name.
func holeIndex(name string) int {
	digits, ok := strings.CutPrefix(name, Reserved)
	if i, err := strconv.Atoi(digits); ok && err == nil {
		return i
	}
	return -1
}

func marker(i int) string { return "${" + Variable(i) + "}" }

// Bind returns a script in which hole i, between literals[i] and literals[i+1],
// refers to the bash array [Variable](i). The values never enter the script's
// text. A hole that is a whole unquoted word gives one word for each element;
// anywhere else the elements are joined as "$*" joins them. Lines keep their
// numbers. The error is an [*Error].
func Bind(literals []string) (script string, holes []Hole, err error) {
	if len(literals) < 2 {
		script = strings.Join(literals, "")
		if _, err := parse(script); err != nil {
			return "", nil, err
		}
		return script, nil, nil
	}
	b := &binder{literals: literals, holes: make([]Hole, len(literals)-1), sites: make([]site, len(literals)-1)}
	if script = b.bind(); b.err != nil {
		return "", nil, b.err
	}
	return script, b.holes, nil
}

// BindText is [Bind] for a template. Its error is an [*ir.Error] with a position.
func BindText(template plantree.Text) (script string, holes []Hole, err error) {
	literals, _, err := template.Split()
	if err != nil {
		return "", nil, err
	}
	script, holes, err = Bind(literals)
	if e, ok := err.(*Error); ok { //nolint:errorlint // Bind does not wrap it
		return "", nil, e.In(template)
	}
	return script, holes, err
}

// A quoting is the context that a hole stands in.
type quoting int

const (
	unplaced  quoting = iota
	wholeWord         // alone and unquoted, where a word may become several
	unquoted
	doubled // within double quotes or a here-document
	singled
	dollared // within $'…'
	arithmetic
	verbatim // within a here-document whose delimiter is quoted
	comment
)

func (q quoting) reference(i int) string {
	joined := "${" + Variable(i) + "[*]}"
	switch q {
	case wholeWord:
		return `"${` + Variable(i) + `[@]}"`
	case unquoted:
		return `"` + joined + `"`
	case singled:
		return `'"` + joined + `"'`
	case dollared:
		return `'"` + joined + `"$'`
	case doubled, verbatim:
		return joined
	}
	return marker(i)
}

type site struct {
	start, end int // of its marker in the binder's source
	// backslash is true if the literal before it ends in a backslash, which the
	// source doubles so that it cannot swallow the marker.
	backslash bool
	quoting   quoting
}

type edit struct {
	start, end int
	text       string
}

// A binder parses the script with a marker for each hole, learns the quoting
// of each marker, and swaps it for the reference that suits that quoting.
type binder struct {
	literals   []string
	source     string
	holes      []Hole
	sites      []site
	edits      []edit
	backquotes int // depth
	err        *Error
}

func (b *binder) reject(hole int, message, hint string) {
	if b.err == nil {
		b.err = &Error{Hole: hole, Literal: hole, Offset: len(b.literals[hole]), Message: message, Hint: hint}
	}
}

func (b *binder) bind() string {
	var source strings.Builder
	for i, literal := range b.literals {
		if at := strings.Index(literal, Reserved); at >= 0 {
			b.err = &Error{Hole: -1, Literal: i, Offset: at, Message: "names that begin with " + Reserved + " are svm's own", Hint: "choose another name"}
			return ""
		}
		source.WriteString(literal)
		if i == len(b.sites) {
			break
		}
		s := &b.sites[i]
		s.start = source.Len()
		if s.backslash = (len(literal)-len(strings.TrimRight(literal, `\`)))%2 == 1; s.backslash {
			source.WriteByte('\\')
		}
		source.WriteString(marker(i))
		s.end = source.Len()
	}
	b.source = source.String()
	file, err := parse(b.source)
	if err != nil {
		b.relocate(err)
		return ""
	}
	b.walk(file)
	for i, s := range b.sites {
		if s.quoting == unplaced {
			b.reject(i, "a value cannot be data at this place in a script", "assign it to a variable first, as in name=${{ … }}, and use \"$name\" here")
		}
		text := s.quoting.reference(i)
		if s.backslash && s.quoting != singled && s.quoting != verbatim {
			text = `\` + text
		}
		b.edits = append(b.edits, edit{s.start, s.end, text})
	}
	if b.err == nil {
		b.judge(file)
	}
	if b.err != nil {
		return ""
	}
	return b.apply()
}

// relocate turns an offset in the source into one in a literal.
func (b *binder) relocate(err *Error) {
	b.err = err
	start := 0
	for i, s := range b.sites {
		if err.Offset < s.start {
			break
		}
		if err.Offset < s.end {
			err.Hole, err.Offset = i, s.start
			err.Hint = "a value cannot be a name, a keyword or a here-document's delimiter"
			break
		}
		err.Literal, start = i+1, s.end
	}
	err.Offset -= start
}

func (b *binder) apply() string {
	slices.SortFunc(b.edits, func(x, y edit) int { return x.start - y.start })
	var script strings.Builder
	at := 0
	for _, e := range b.edits {
		script.WriteString(b.source[at:e.start] + e.text)
		at = e.end
	}
	return script.String() + b.source[at:]
}

// markersIn returns the holes whose markers stand in text that is not expanded.
func markersIn(text string) []int {
	var holes []int
	for _, after := range strings.Split(text, "${"+Reserved)[1:] {
		digits, _, _ := strings.Cut(after, "}")
		holes = append(holes, holeIndex(Reserved+digits))
	}
	return holes
}

func (b *binder) place(q quoting, holes ...int) {
	for _, i := range holes {
		if i >= 0 && i < len(b.sites) {
			b.sites[i].quoting = q
		}
	}
}

func (b *binder) walk(root syntax.Node) {
	lists := map[*syntax.Word]bool{} // the words that may become several
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Comment:
			b.place(comment, markersIn(n.Text)...)
		case *syntax.CallExpr:
			for _, word := range n.Args {
				lists[word] = true
			}
		case *syntax.WordIter:
			for _, word := range n.Items {
				lists[word] = true
			}
		case *syntax.ArrayElem:
			lists[n.Value] = n.Index == nil
			b.arithmetic(n.Index)
			if n.Value != nil {
				b.word(n.Value, lists[n.Value])
			}
			for _, c := range n.Comments {
				b.place(comment, markersIn(c.Text)...)
			}
			return false
		case *syntax.Assign:
			b.arithmetic(n.Index)
			if n.Value != nil {
				b.word(n.Value, false)
			}
			if n.Array != nil {
				b.walk(n.Array)
			}
			return false
		case *syntax.ArithmCmd:
			b.arithmetic(n.X)
			return false
		case *syntax.LetClause:
			b.arithmetic(n.Exprs...)
			return false
		case *syntax.CStyleLoop:
			b.arithmetic(n.Init, n.Cond, n.Post)
			return false
		case *syntax.Redirect:
			if n.Op == syntax.Hdoc || n.Op == syntax.DashHdoc {
				b.hereDocument(n)
				return false
			}
		case *syntax.Word:
			b.word(n, lists[n])
			return false
		}
		return true
	})
}

func (b *binder) word(word *syntax.Word, list bool) {
	if p, ok := word.Parts[0].(*syntax.ParamExp); ok && list && len(word.Parts) == 1 && isPlain(p) && p.Index == nil {
		b.place(wholeWord, holeIndex(p.Param.Value))
		return
	}
	b.parts(word.Parts, unquoted)
}

func (b *binder) arithmetic(exprs ...syntax.ArithmExpr) {
	for _, word := range operandsOf(exprs...) {
		b.parts(word.Parts, arithmetic)
	}
}

// operandsOf returns the words at the leaves of arithmetic expressions.
func operandsOf(exprs ...syntax.ArithmExpr) []*syntax.Word {
	var words []*syntax.Word
	for _, expr := range exprs {
		if expr == nil {
			continue
		}
		syntax.Walk(expr, func(node syntax.Node) bool {
			word, ok := node.(*syntax.Word)
			if ok {
				words = append(words, word)
			}
			return !ok
		})
	}
	return words
}

func (b *binder) parts(parts []syntax.WordPart, q quoting) {
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.SglQuoted:
			switch {
			case q == doubled: // as in "${x:-'…'}", where the quotes are only text
				b.place(doubled, markersIn(p.Value)...)
			case p.Dollar:
				b.place(dollared, markersIn(p.Value)...)
			default:
				b.place(singled, markersIn(p.Value)...)
			}
		case *syntax.DblQuoted:
			b.parts(p.Parts, doubled)
		case *syntax.ParamExp:
			b.parameter(p, q)
		case *syntax.ArithmExp:
			b.arithmetic(p.X)
		case *syntax.CmdSubst:
			if p.Backquotes {
				b.backquotes++
			}
			b.walk(p)
			if p.Backquotes {
				b.backquotes--
			}
		case *syntax.ProcSubst:
			b.walk(p)
		}
	}
}

func (b *binder) parameter(p *syntax.ParamExp, q quoting) {
	if p.Param != nil {
		b.place(q, holeIndex(p.Param.Value))
	}
	b.arithmetic(p.Index)
	if p.Slice != nil {
		b.arithmetic(p.Slice.Offset, p.Slice.Length)
	}
	// A pattern is quoted afresh, even where the whole expansion is in quotes.
	if p.Repl != nil {
		for _, word := range []*syntax.Word{p.Repl.Orig, p.Repl.With} {
			if word != nil {
				b.parts(word.Parts, unquoted)
			}
		}
	}
	if p.Exp != nil && p.Exp.Word != nil {
		if !givesWord(p.Exp.Op) {
			q = unquoted
		}
		b.parts(p.Exp.Word.Parts, q)
	}
}

// givesWord reports whether an expansion's word is a value, not a pattern.
func givesWord(op syntax.ParExpOperator) bool { return strings.ContainsAny(op.String(), "-=+?") }

// hereDocument places the holes in a here-document. One with a quoted delimiter
// expands nothing, so it becomes an unquoted one with all its text escaped.
func (b *binder) hereDocument(r *syntax.Redirect) {
	if r.Hdoc == nil {
		return
	}
	delimiter := readWord(r.Word).Text
	if r.Word.Lit() == delimiter {
		b.parts(r.Hdoc.Parts, doubled)
		return
	}
	holes := markersIn(r.Hdoc.Lit())
	if len(holes) == 0 {
		return
	}
	b.place(verbatim, holes...)
	start, end := int(r.Hdoc.Pos().Offset()), int(r.ClosePos.Offset())
	if b.backquotes > 0 || !r.ClosePos.IsValid() || start > end || !strings.HasPrefix(b.source[end:], delimiter) {
		b.reject(holes[0], "a value cannot stand in this quoted here-document", "end it with its delimiter on a line of its own, outside any backquotes")
		return
	}
	plain := delimiter
	if !syntax.ValidName(plain) {
		plain = fmt.Sprintf("%send_%d", Reserved, holes[0])
	}
	b.edits = append(b.edits,
		edit{int(r.Word.Pos().Offset()), int(r.Word.End().Offset()), plain},
		edit{end, end + len(delimiter), plain})
	for at := start; at < end; at++ {
		if len(holes) > 0 && at == b.sites[holes[0]].start {
			at, holes = b.sites[holes[0]].end-1, holes[1:]
		} else if c := b.source[at]; c == '\\' || c == '$' || c == '`' {
			b.edits = append(b.edits, edit{at, at + 1, `\` + string(c)})
		}
	}
}
