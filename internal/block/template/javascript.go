package template

import (
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"github.com/svm/svm/internal/vocab"
)

// nodeGlobals leaves out document and window, so that code for a browser is declined.
const nodeGlobals = `AbortController Array ArrayBuffer BigInt Boolean Buffer Date Error Function Infinity Intl JSON Map Math NaN Number Object Promise
RangeError RegExp Set String Symbol TextDecoder TextEncoder TypeError URL URLSearchParams Uint8Array WeakMap clearTimeout console decodeURIComponent
encodeURI encodeURIComponent eval fetch globalThis isFinite isNaN parseFloat parseInt process require setTimeout structuredClone undefined`

var (
	requirement = vocab.Pattern(`\b(?:require|import)\(\s*$`)
	patternHole = vocab.Pattern(`[^?]<[A-Za-z][\w -]*>|\{\{`)
)

// scriptReader visits a JavaScript program.
type scriptReader struct {
	*program
	source string
	buffer []byte // the parser's tokens are slices of it
}

func readJavaScript(source string) (*program, bool) {
	// With room for the NUL that it appends, the parser does not copy the buffer.
	buffer := append(make([]byte, 0, len(source)+1), source...)
	tree, err := js.Parse(parse.NewInputBytes(buffer), js.Options{})
	if err != nil {
		return nil, false
	}
	r := &scriptReader{program: &program{words: map[string]bool{}}, source: source, buffer: buffer}
	module := moduleSyntax().MatchString(source)
	for _, v := range tree.Undeclared {
		if name := string(v.Data); v.Uses > 0 && (!vocab.Among(name, nodeGlobals) || module && name == "require") {
			r.undefined = append(r.undefined, name)
		}
	}
	for _, statement := range tree.List {
		switch statement.(type) {
		case *js.FuncDecl, *js.ClassDecl, *js.VarDecl, *js.ImportStmt, *js.ExportStmt, *js.Comment, *js.DirectivePrologueStmt, *js.EmptyStmt:
		case *js.ReturnStmt:
			return nil, false
		default:
			r.acts = true
		}
	}
	js.Walk(r, tree)
	return r.program, true
}

// spanOf finds a token in the source by its address, since the parser keeps no positions.
func (r *scriptReader) spanOf(token []byte) (span, bool) {
	for i := range r.buffer {
		if len(token) > 0 && &r.buffer[i] == &token[0] {
			return span{i, i + len(token)}, true
		}
	}
	r.elides = true // what cannot be placed cannot be rewritten
	return span{}, false
}

func (r *scriptReader) Exit(js.INode) {}

func (r *scriptReader) Enter(node js.INode) js.IVisitor {
	switch n := node.(type) {
	case *js.Var:
		r.words[string(n.Data)] = true
	case *js.ImportStmt:
		r.imports = append(r.imports, strings.Trim(string(n.Module), `"'`))
		r.words[string(n.Default)] = true
		for _, alias := range n.List {
			r.words[string(alias.Binding)], r.words[string(alias.Name)] = true, true
		}
	case *js.LiteralExpr:
		r.visitLiteral(n)
	case js.LiteralExpr: // a property
		r.visitLiteral(&n)
	case *js.TemplateExpr:
		s := literal{interpolates: true, rigid: n.Tag != nil}
		for _, part := range n.List {
			if at, ok := r.spanOf(part.Value); ok {
				s.texts = append(s.texts, span{at.start + len("`"), at.end - len("${")})
			}
		}
		if tail, ok := r.spanOf(n.Tail); ok {
			s.texts = append(s.texts, span{tail.start + 1, tail.end - 1})
			s.span = span{s.texts[0].start - 1, tail.end}
			r.literals = append(r.literals, s)
		}
	}
	return r
}

func (r *scriptReader) visitLiteral(n *js.LiteralExpr) {
	if n.TokenType != js.StringToken {
		r.words[string(n.Data)] = true
		r.elides = r.elides || n.TokenType == js.RegExpToken && patternHole().Match(n.Data)
		return
	}
	at, ok := r.spanOf(n.Data)
	if !ok {
		return
	}
	s := literal{span: at, texts: []span{{at.start + 1, at.end - 1}}, quote: string(n.Data[:1])}
	before, after := strings.TrimSpace(r.source[:at.start]), strings.TrimSpace(r.source[at.end:])
	s.rigid = strings.HasPrefix(after, ":") && !strings.HasSuffix(before, "?")
	if requirement().MatchString(before[max(0, len(before)-len(" require(")):]) {
		s.rigid, r.imports = true, append(r.imports, s.texts[0].of(r.source))
	}
	r.literals = append(r.literals, s)
}
