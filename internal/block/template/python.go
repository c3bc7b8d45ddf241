package template

import (
	"slices"

	"github.com/svm/svm/internal/vocab"
)

const (
	pythonKeywords = `and as assert async await break class continue def del elif else except finally for from global if import in is lambda
nonlocal not or pass raise return try while with yield True False None`
	pythonBuiltins = `abs all any ascii bin bool bytearray bytes callable chr classmethod compile complex dict dir divmod enumerate eval exec exit filter
float format frozenset getattr hasattr hash hex id input int isinstance issubclass iter len list map max min next object oct open ord pow print
property range repr reversed round set setattr slice sorted staticmethod str sum super tuple type vars zip __name__ Exception AssertionError
AttributeError ConnectionError FileExistsError FileNotFoundError ImportError IndexError IOError KeyError KeyboardInterrupt ModuleNotFoundError
NotImplementedError OSError PermissionError RuntimeError StopIteration SystemExit TimeoutError TypeError UnicodeDecodeError ValueError ZeroDivisionError`
)

// pythonReader follows the names of a program. It is no parser: it knows the
// tokens, the indentation and the forms that bind a name, and declines the rest.
type pythonReader struct {
	*program
	globals map[string]bool // bound so far, outside all definitions
	locals  map[string]bool // bound in the present definition
	uses    []string        // in the present definition
	later   []string        // used by definitions, and so needed by the end
}

func readPython(source string) (*program, bool) {
	x := lexer{source: source}
	if !x.scan(span{0, len(source)}) {
		return nil, false
	}
	r := pythonReader{program: &program{literals: x.literals, words: map[string]bool{}}, globals: map[string]bool{}}
	indents, opens, definition := []int{0}, false, -1
	for _, s := range x.statements {
		if opens != (s.indent > indents[len(indents)-1]) {
			return nil, false
		}
		if opens {
			indents = append(indents, s.indent)
		}
		level := slices.Index(indents, s.indent)
		if level < 0 || !r.sound(s.tokens) {
			return nil, false
		}
		indents, opens = indents[:level+1], s.tokens[len(s.tokens)-1].text == ":"
		if s.indent <= definition {
			r.leave()
			definition = -1
		}
		if i := slices.IndexFunc(s.tokens, func(t token) bool { return t.text == "def" || t.text == "class" }); i >= 0 && definition < 0 {
			r.globals[textAt(s.tokens, i+1)], r.locals, definition = true, map[string]bool{}, s.indent
		}
		if !r.statement(s) {
			return nil, false
		}
	}
	r.leave()
	for _, name := range r.later {
		r.use(name)
	}
	r.literals = slices.DeleteFunc(r.literals, func(s literal) bool { return s.texts == nil })
	return r.program, !opens
}

func textAt(tokens []token, i int) string {
	if i < 0 || i >= len(tokens) {
		return ""
	}
	return tokens[i].text
}

func (t token) isName() bool { return t.kind == nameToken && !vocab.Among(t.text, pythonKeywords) }

func (t token) isOperand() bool { return t.kind == valueToken || t.isName() }

// sound rules out prose, a console's prompts and placeholders among the tokens.
// It also notes which strings cannot be rewritten alone.
func (r *pythonReader) sound(tokens []token) bool {
	if len(tokens) == 1 && tokens[0].literal >= 0 {
		r.literals[tokens[0].literal].texts = nil // documentation
	}
	for i, t := range tokens {
		r.elides = r.elides || t.text == "..."
		ended := i > 0 && (tokens[i-1].isOperand() || vocab.Among(tokens[i-1].text, ") ] } True False None"))
		switch {
		case t.literal >= 0 && i > 0 && tokens[i-1].literal >= 0:
			r.literals[t.literal].joined, r.literals[tokens[i-1].literal].joined = true, true
		case ended && t.isOperand(), !ended && vocab.Among(t.text, "< > >> << % = == | & != <= >="):
			return false
		case t.text == "%" && tokens[i-1].literal >= 0:
			for j := i - 1; j >= 0 && tokens[j].literal >= 0; j-- {
				r.literals[tokens[j].literal].rigid = true
			}
		}
	}
	last := tokens[len(tokens)-1]
	return last.kind != signToken || vocab.Among(last.text, ") ] } : , ; ...")
}

func (r *pythonReader) statement(s statement) bool {
	for _, t := range slices.Concat(s.tokens, s.inner) {
		if t.kind == nameToken {
			r.words[t.text] = true
		}
		if r.locals == nil && vocab.Among(t.text, "return yield await async") {
			return false
		}
	}
	rest := s.tokens
	for len(rest) > 0 {
		end := slices.IndexFunc(rest, func(t token) bool { return t.text == ";" })
		if end < 0 {
			end = len(rest)
		}
		if vocab.Among(rest[0].text, "import from") {
			r.imported(rest[:end])
		} else {
			r.names(rest[:end])
		}
		rest = rest[min(end+1, len(rest)):]
	}
	r.names(s.inner)
	return true
}

func (r *pythonReader) imported(tokens []token) {
	list := slices.IndexFunc(tokens, func(t token) bool { return t.text == "import" })
	if list > 0 {
		r.imports = append(r.imports, tokens[1].text)
	}
	for i := list + 1; i < len(tokens); i++ {
		if !tokens[i].isName() || textAt(tokens, i-1) == "." {
			continue
		}
		if list == 0 && tokens[i-1].text != "as" {
			r.imports = append(r.imports, tokens[i].text)
		}
		if textAt(tokens, i+1) != "as" {
			r.bind(tokens[i].text)
		}
	}
}

// names binds and uses the names of a simple statement or a header.
func (r *pythonReader) names(tokens []token) {
	assigns := -1 // the last = that assigns
	for i, t := range tokens {
		if t.text == "=" && t.depth == 0 {
			assigns = i
		}
	}
	var used, assigned []string
	until, depth := "", 0 // names are bound up to this token
	for i, t := range tokens {
		before, after := textAt(tokens, i-1), textAt(tokens, i+1)
		switch {
		case t.text == "for":
			until = "in"
		case t.text == "lambda":
			until, depth = ":", t.depth
		case t.text == "def":
			until, depth = ":", t.depth+1
		case t.text == until && (until == "in" || t.depth <= depth && (t.depth == 0 || textAt(tokens, 0) != "def")):
			until = ""
		case t.text == "(" && i > 0 && tokens[i-1].isName() && r.locals == nil && tokens[0].text != "@":
			r.acts = true
		case !t.isName() || before == ".":
		case until == "in", vocab.Among(before, "as def class"), after == ":=", until == ":" && t.depth == depth && vocab.Among(before, "lambda ( , * **"):
			r.bind(t.text)
		case after == "=" && t.depth > 0: // a keyword argument
		case i < assigns && isTarget(tokens, i), i == 0 && after == ":":
			assigned = append(assigned, t.text)
		default:
			used = append(used, t.text)
		}
	}
	for _, name := range used {
		r.use(name)
	}
	for _, name := range assigned {
		r.bind(name)
	}
}

// isTarget reports whether a name before an = is assigned, and not merely indexed or used as an index.
func isTarget(tokens []token, i int) bool {
	return vocab.Among(textAt(tokens, i+1), "= , )") && (tokens[i].depth == 0 || tokens[0].text == "(")
}

func (r *pythonReader) bind(name string) {
	if r.locals != nil {
		r.locals[name] = true
	} else {
		r.globals[name] = true
	}
}

func (r *pythonReader) use(name string) {
	if r.locals != nil {
		r.uses = append(r.uses, name)
	} else if !r.globals[name] && !vocab.Among(name, pythonBuiltins) {
		r.undefined = append(r.undefined, name)
	}
}

// leave ends a definition.
func (r *pythonReader) leave() {
	r.later = append(r.later, slices.DeleteFunc(r.uses, func(name string) bool { return r.locals[name] })...)
	r.locals, r.uses = nil, nil
}
