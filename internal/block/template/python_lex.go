package template

import (
	"strings"

	"github.com/svm/svm/internal/vocab"
)

type tokenKind int

const (
	nameToken  tokenKind = iota
	valueToken           // a number or a string
	signToken
)

type token struct {
	kind    tokenKind
	text    string
	depth   int // of the brackets around it
	literal int // its index among the program's strings, or -1
}

// statement is a logical line.
type statement struct {
	indent int
	tokens []token
	inner  []token // those in its f-strings
}

var (
	stringStart = vocab.Pattern(`^(?i:[rubf]|r[bf]|[bf]r)?("""|'''|"|')`)
	pythonSign  = vocab.Pattern(`^(?:\.\.\.|->|(?:\*\*|//|<<|>>|[-+*/%&|^@<>=:])=?|!=|[~.,;()\[\]{}])`)
	pythonValue = vocab.Pattern(`^\.?\d(?:[eE][-+]|[\w.])*`)
)

// lexer divides Python into statements.
type lexer struct {
	source     string
	statements []statement
	literals   []literal
}

// scan reads a part of the source, and reports whether its tokens and brackets are sound.
func (x *lexer) scan(part span) bool {
	var closers []byte
	var line statement
	flush := func() {
		if len(line.tokens) > 0 {
			x.statements = append(x.statements, line)
		}
		line = statement{}
	}
	for at := part.start; at < part.end; {
		rest := x.source[at:part.end]
		t := token{kind: signToken, depth: len(closers), literal: -1}
		switch c := rest[0]; {
		case c == '\n' && len(closers) == 0:
			flush()
			at++
			continue
		case c == ' ' || c == '\t' || c == '\n':
			if len(line.tokens) == 0 {
				line.indent++
			}
			at++
			continue
		case strings.HasPrefix(rest, "\\\n"):
			at += 2
			continue
		case c == '#':
			comment, _, _ := strings.Cut(rest, "\n")
			at += len(comment)
			continue
		case stringStart().MatchString(rest):
			t.kind, t.literal, t.text = valueToken, len(x.literals), x.text(at, rest, &line)
		case pythonValue().MatchString(rest):
			t.kind, t.text = valueToken, pythonValue().FindString(rest)
		case isNameByte(c) && c < 0x80:
			t.kind, t.text = nameToken, anyName().FindString(rest)
		default:
			t.text = pythonSign().FindString(rest)
			if i := strings.IndexByte("([{", c); i >= 0 {
				closers = append(closers, ")]}"[i])
			} else if strings.IndexByte(")]}", c) >= 0 {
				if t.depth--; t.depth < 0 || closers[t.depth] != c {
					return false
				}
				closers = closers[:t.depth]
			}
		}
		if t.text == "" {
			return false
		}
		line.tokens, at = append(line.tokens, t), at+len(t.text)
	}
	flush()
	return len(closers) == 0
}

// text reads the string that starts rest, which is at an offset in the source.
// It returns the string as written, or "" if it is not sound.
func (x *lexer) text(at int, rest string, line *statement) string {
	m := stringStart().FindStringSubmatch(rest)
	prefix, end := strings.ToLower(strings.TrimSuffix(m[0], m[1])), len(m[0])
	for ; !strings.HasPrefix(rest[end:], m[1]); end++ {
		if end < len(rest) && rest[end] == '\\' {
			end++
		} else if end < len(rest) && rest[end] == '\n' && len(m[1]) == 1 {
			return ""
		}
		if end >= len(rest) {
			return ""
		}
	}
	s := literal{
		span: span{at, at + end + len(m[1])}, texts: []span{{at + len(m[0]), at + end}}, quote: m[1],
		interpolates: strings.Contains(prefix, "f"), rigid: strings.ContainsAny(prefix, "rb") || strings.Contains(rest[:end], `\N{`),
	}
	if s.interpolates && !x.fields(&s, line) {
		return ""
	}
	x.literals = append(x.literals, s)
	return s.of(x.source)
}

// fields divides an f-string into its texts and its expressions.
func (x *lexer) fields(s *literal, line *statement) bool {
	all := s.texts[0]
	s.texts = nil
	from := all.start
	for i := from; i < all.end; i++ {
		if x.source[i] != '{' {
			continue
		}
		if x.source[i+1] == '{' {
			i++
			continue
		}
		expression, end := x.field(span{i + 1, all.end})
		inner := lexer{source: x.source}
		if end < 0 || !inner.scan(expression) || len(inner.statements) != 1 {
			return false
		}
		line.inner = append(append(line.inner, inner.statements[0].tokens...), token{kind: signToken, text: ",", literal: -1})
		s.texts = append(s.texts, span{from, i})
		from, i = end+1, end
	}
	s.texts = append(s.texts, span{from, all.end})
	return true
}

// field returns the expression at the start of part, and the offset of the brace that ends its field, or -1.
func (x *lexer) field(part span) (expression span, end int) {
	expression = span{part.start, -1}
	depth := 0
	for i := part.start; i < part.end; i++ {
		c := x.source[i]
		if depth == 0 && expression.end < 0 && (c == '}' || c == ':' || c == '!' && x.source[i+1] != '=') {
			expression.end = i
		}
		switch {
		case (c == '"' || c == '\'') && expression.end < 0:
			i += 1 + strings.IndexByte(x.source[i+1:part.end], c)
		case c == '}' && depth == 0:
			return expression, i
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		}
	}
	return expression, -1
}
