package check

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/syntax"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/suggest"
	"github.com/svm/svm/ir"
)

// expression checks one expression. The tree is nil if it does not parse.
func (c *checker) expression(text plantree.Text) (syntax.Expr, *typ) {
	if c.text = text; c.strayDate(text) {
		return nil, anyType
	}
	e, err := parse(text.Src)
	if err != nil {
		c.syntaxError(err)
		return nil, anyType
	}
	return e, c.infer(e)
}

// value checks an expression whose value is data, to be kept or shown.
func (c *checker) value(text plantree.Text) *typ {
	_, t := c.expression(text)
	if t.kinds == kFunc {
		c.errorf(text.Pos, "call it, or declare an input or id of this name", "%s is a function, not a value", strings.TrimSpace(text.Src))
		return anyType
	}
	return t
}

// template is holes for a text that is not a script.
func (c *checker) template(text plantree.Text) (literals []string, holes []plantree.Text, types []*typ) {
	c.otherHoles(text, false)
	return c.holes(text)
}

// holes checks the holes of a template. There are no literals if it does not parse.
func (c *checker) holes(text plantree.Text) (literals []string, holes []plantree.Text, types []*typ) {
	literals, holes, err := text.Split()
	if err != nil {
		e := ir.AsError(err, ir.EPlan)
		c.errorf(e.Pos, e.Hint, "%s", e.Message)
	}
	c.indent = text.Pos.Col
	for _, hole := range holes {
		types = append(types, c.value(hole))
	}
	c.indent = 0
	return literals, holes, types
}

// infer returns an expression's type. After an error it is any, so that one
// fault gives one error.
func (c *checker) infer(e syntax.Expr) *typ {
	switch e := e.(type) {
	case *syntax.ParenExpr:
		return c.infer(e.X)
	case *syntax.Literal:
		return c.literal(e)
	case *syntax.Ident:
		return c.ident(e)
	case *syntax.ListExpr:
		return c.sequence(kList, e.List)
	case *syntax.TupleExpr:
		return c.sequence(kTuple, e.List)
	case *syntax.DictExpr:
		return c.dict(e)
	case *syntax.Comprehension:
		return c.comprehension(e)
	case *syntax.LambdaExpr:
		return c.lambda(e)
	case *syntax.CondExpr:
		c.infer(e.Cond)
		return c.join(c.inferIf(e.Cond, true, e.True), c.inferIf(e.Cond, false, e.False))
	case *syntax.UnaryExpr:
		return c.unary(e)
	case *syntax.BinaryExpr:
		if c.hyphenatedID(e) {
			return anyType
		}
		return c.binary(e)
	case *syntax.DotExpr:
		return c.dot(e)
	case *syntax.IndexExpr:
		return c.index(e)
	case *syntax.SliceExpr:
		return c.slice(e)
	case *syntax.CallExpr:
		return c.call(e)
	}
	return anyType
}

// inferIf infers e, which is only evaluated when cond has the given truth.
func (c *checker) inferIf(cond syntax.Expr, truth bool, e syntax.Expr) *typ {
	defer c.restore(c.mark())
	c.assume(implied(cond, truth))
	return c.infer(e)
}

// expect infers e and reports it unless it can be of the kinds.
func (c *checker) expect(e syntax.Expr, want kind, what string) *typ {
	t := c.infer(e)
	if t.may(want) {
		return t
	}
	c.errorf(c.start(e), conversionHint(t, want), "%s must be %s, but is %s", what, want, t)
	return anyType
}

func conversionHint(t *typ, want kind) string {
	switch {
	case t.fields["stdout"] != nil:
		return "a run step's value has the fields stdout, stderr and code"
	case t.fields["text"] != nil:
		return "its text is in the field text"
	case t.is(kString) && want&kList != 0:
		return "split it with .splitlines() or .split(), or parse it with json.decode"
	case t.is(kString) && want&kDict != 0:
		return "parse it with json.decode, or give a slot's answer a type with returns"
	case t.is(kString) && want&kNumber != 0:
		return "convert it with int() or float()"
	case t.is(kNumber) && want&kString != 0:
		return "convert it with str()"
	case t.is(kNumber) && want&kList != 0:
		return "to count, use range()"
	}
	return ""
}

func (c *checker) literal(e *syntax.Literal) *typ {
	switch value := e.Value.(type) {
	case int64:
		return intType
	case float64:
		return floatType
	case string:
		if e.Token == syntax.STRING {
			c.strayHole(e, value)
			return literalType(value)
		}
		c.errorf(c.start(e), "a string holds any bytes; remove the b", "bytes literals are not supported")
	default:
		c.errorf(c.start(e), "write it as a float, or as a string", "this integer does not fit in 64 bits")
	}
	return anyType
}

// strayHole reports a string that is written as a template, whose holes nothing
// would fill. A hole that names none of the plan's values is another tool's.
func (c *checker) strayHole(e *syntax.Literal, text string) {
	_, holes, _ := plantree.Text{Src: text}.Split()
	for _, hole := range holes {
		for _, name := range Names(hole.Src) {
			if c.names[name] != nil {
				c.errorf(c.start(e), `join text with +, as in "a " + str(`+name+`); for the characters themselves, write "$" + "{{"`,
					"${{ }} is not filled in a string of an expression")
				return
			}
		}
	}
}

func (c *checker) ident(e *syntax.Ident) *typ {
	if v := c.names[e.Name]; v != nil {
		return v.typ
	}
	switch _, builtin := c.builtins[e.Name]; {
	case e.Name == "True", e.Name == "False":
		return boolType
	case e.Name == "None":
		return noneType
	case c.ids[e.Name] != nil && !c.declared[c.ids[e.Name]] && !builtin:
		c.undefined(e)
	case e.Name == "env":
		c.errorf(c.start(e), `write env("NAME")`, "env must be called, with a literal name")
	case c.module(e) != "":
		c.errorf(c.start(e), "its functions are "+strings.Join(c.builtinNames(e.Name+"."), ", "), "%s is a module, not a value", e.Name)
	case builtin:
		return funcType
	case strings.HasPrefix(e.Name, "_"):
		c.errorf(c.start(e), "such names are svm's own", "the name %s starts with an underscore", e.Name)
	default:
		c.undefined(e)
	}
	return anyType
}

func (c *checker) sequence(k kind, list []syntax.Expr) *typ {
	elem, least, afterFlag := nothing, trustAll, false
	for _, e := range list {
		t := c.infer(e)
		elem = c.join(elem, t)
		// In ["-m", message], the author has put the value where the flag takes it.
		if afterFlag && !t.is(kSequence) {
			least = min(least, max(t.trust, trustStart))
		} else {
			least = min(least, t.trust)
		}
		s, _ := stringLiteral(e)
		afterFlag = strings.HasPrefix(s, "-") && !strings.Contains(s, "=")
	}
	t := sequenceOf(k, elem)
	t.trust = least
	return t
}

func (c *checker) dict(e *syntax.DictExpr) *typ {
	t := record(map[string]*typ{})
	t.elem = nothing
	for _, item := range e.List {
		entry, _ := item.(*syntax.DictEntry) // the parser makes nothing else
		value := c.entryValue(entry)
		t.elem = c.join(t.elem, value)
		key, ok := stringLiteral(entry.Key)
		switch {
		case !ok:
			t.closed = false
		case t.fields[key] != nil:
			c.errorf(c.start(entry.Key), "remove one", "the key %q is given twice", key)
		default:
			t.fields[key] = value
		}
	}
	return t
}

func (c *checker) entryValue(entry *syntax.DictEntry) *typ {
	if key := c.infer(entry.Key); !key.may(kAny &^ (kList | kDict)) {
		c.errorf(c.start(entry.Key), "use a string, a number or a tuple", "%s cannot be a key", key)
	}
	return c.infer(entry.Value)
}

func (c *checker) comprehension(e *syntax.Comprehension) *typ {
	defer c.restore(c.mark())
	for _, clause := range e.Clauses {
		switch clause := clause.(type) {
		case *syntax.ForClause:
			c.bindTarget(clause.Vars, c.items(c.expect(clause.X, kIterable, "what a loop goes over")))
		case *syntax.IfClause:
			c.infer(clause.Cond)
			c.assume(implied(clause.Cond, true))
		}
	}
	if entry, ok := e.Body.(*syntax.DictEntry); ok {
		return &typ{kinds: kDict, elem: c.entryValue(entry)}
	}
	return listOf(c.infer(e.Body))
}

func (c *checker) bindTarget(e syntax.Expr, t *typ) {
	var parts []syntax.Expr
	switch e := e.(type) {
	case *syntax.Ident:
		if e.Name != "_" && (e.Name[0] == '_' || reserved(e.Name)) {
			c.validIdentifier("variable", e.Name, c.start(e))
		}
		c.bind(e.Name, &variable{typ: t})
		return
	case *syntax.ParenExpr:
		c.bindTarget(e.X, t)
		return
	case *syntax.TupleExpr:
		parts = e.List
	case *syntax.ListExpr:
		parts = e.List
	default:
		c.errorf(c.start(e), "", "a loop's variable must be a name")
		return
	}
	if !t.may(kIterable) {
		c.errorf(c.start(e), "use one variable, or go over zip() or enumerate()", "each item is %s, which cannot be unpacked", t)
	}
	for _, part := range parts {
		c.bindTarget(part, c.items(t))
	}
}

func (c *checker) lambda(e *syntax.LambdaExpr) *typ {
	defer c.restore(c.mark())
	var params []*syntax.Ident
	seen, optional := map[string]bool{}, false
	for _, param := range e.Params {
		name, value := keyword(param)
		switch id, plain := param.(*syntax.Ident); {
		case name != nil:
			c.infer(value)
			optional = true
		case !plain:
			c.errorf(c.start(e), "name each parameter", "*args and **kwargs are not supported")
			params = append(params, targets(param)...)
			continue
		default:
			if name = id; optional {
				c.errorf(c.start(id), "put it first", "the parameter %s follows one that has a default", id.Name)
			}
		}
		if seen[name.Name] {
			c.errorf(c.start(name), "rename one", "the parameter %s is declared twice", name.Name)
		}
		seen[name.Name], params = true, append(params, name)
	}
	for _, param := range params {
		c.bindTarget(param, anyType)
	}
	c.infer(e.Body)
	return funcType
}

// operand infers a value whose field, item or method is about to be used.
func (c *checker) operand(e syntax.Expr) *typ {
	if name := identName(e); c.unguarded(name) {
		c.warnf(WSkipped, c.start(e), "test it first, as in `"+name+" and …`, or give this step the same if",
			"%s is None when its step is skipped or fails", name)
		c.assume([]string{present(name)}) // once is enough
	}
	return c.infer(e)
}

func (c *checker) dot(e *syntax.DotExpr) *typ {
	if module := c.module(e.X); module != "" {
		c.moduleFunction(module, e.Name)
		return funcType
	}
	t, name := c.operand(e.X), e.Name.Name
	if t.may(kDict) {
		return c.lookUp(t, name, e.Name)
	}
	hint := conversionHint(t, kDict)
	switch {
	case t.may(methodReceivers(name)):
		hint = "call the method: " + name + "()"
	case name == "length" || name == "size":
		hint = "use len()"
	}
	c.errorf(c.start(e.Name), hint, "%s has no field %s", t, name)
	return anyType
}

func (c *checker) lookUp(t *typ, name string, at syntax.Expr) *typ {
	if field := c.field(t, name); field != nil {
		return field
	}
	if !c.saturated() {
		c.errorf(c.start(at), suggest.Hint(name, slices.Sorted(maps.Keys(t.fields)), "its fields are"), "unknown field %s", name)
	}
	return anyType
}

func (c *checker) index(e *syntax.IndexExpr) *typ {
	t := c.operand(e.X)
	switch {
	case t.is(kDict):
		if key, ok := stringLiteral(e.Y); ok {
			return c.lookUp(t, key, e.Y)
		}
		c.infer(e.Y)
		return c.element(t)
	case t.is(kString):
		c.expect(e.Y, kInt, "an index of a string")
		return stringType
	case t.is(kSequence):
		c.expect(e.Y, kInt, "an index of a list")
		return c.element(t)
	case !t.may(kSized):
		c.errorf(c.pos(e.Lbrack), "", "%s cannot be indexed", t)
	}
	c.infer(e.Y)
	return anyType
}

func (c *checker) slice(e *syntax.SliceExpr) *typ {
	t := c.operand(e.X)
	for _, bound := range [...]syntax.Expr{e.Lo, e.Hi, e.Step} {
		if bound != nil {
			c.expect(bound, kInt|kNone, "a bound of a slice")
		}
	}
	switch {
	case t.is(kString):
		return piece(t)
	case t.is(kSequence):
		return sequenceOf(t.kinds&kSequence, c.element(t))
	case !t.may(kString | kSequence):
		c.errorf(c.pos(e.Lbrack), conversionHint(t, kString), "%s cannot be sliced", t)
	}
	return anyType
}

// piece is the type of some part of a string.
func piece(t *typ) *typ {
	if t.trust == trustAll {
		return &typ{kinds: kString, trust: trustAll, blank: true}
	}
	return stringType
}

// describe names a type in a comparison.
func describe(t *typ) string {
	if !t.is(kString) || t.values == nil || len(t.values) > 8 {
		return t.String()
	}
	var quoted []string
	for _, s := range t.values {
		quoted = append(quoted, strconv.Quote(s))
	}
	return strings.Join(quoted, " or ")
}
