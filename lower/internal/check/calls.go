package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"go.starlark.net/syntax"

	"github.com/svm/svm/internal/bytecode"
	"github.com/svm/svm/internal/suggest"
)

var builtinTable struct {
	once   sync.Once
	byName map[string]bytecode.Builtin
}

// builtins returns the functions that a plan can call. Methods have a dot before their names.
func builtins() map[string]bytecode.Builtin {
	builtinTable.once.Do(func() {
		table := map[string]bytecode.Builtin{}
		for _, b := range bytecode.Builtins() {
			if b.Method {
				table["."+b.Name] = b
			} else if !b.Runtime {
				table[b.Name] = b
			}
		}
		for name, params := range map[string]string{
			"len": "x", "env": "name", "flags": "value", "words": "text", "slug": "text", "printed": "result", "section": "name", "index": "",
			"fits": "text wordings patterns", "near": "text wordings",
			"shape": "text", "shaped": "text shapes", "cells": "text", "top": "rows column sign", "gist": "text values",
			"as_number": "text", "as_hour": "text", "as_date": "text",
			"re.search": "pattern text", "re.findall": "pattern text", "re.split": "pattern text", "re.sub": "pattern replacement text",
		} {
			table[name] = bytecode.Builtin{Name: name, Params: params, Required: len(strings.Fields(params))}
		}
		table["relevant"] = bytecode.Builtin{Name: "relevant", Params: "query size", Required: 1}
		builtinTable.byName = table
	})
	return builtinTable.byName
}

// builtinNames lists the plain functions, or those of a module ("re.") or the methods (".").
func (c *checker) builtinNames(prefix string) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(c.builtins)) {
		if rest, ok := strings.CutPrefix(name, prefix); ok && !strings.Contains(rest, ".") {
			names = append(names, rest)
		}
	}
	return names
}

// module returns the name of the module that e stands for, if it does.
func (c *checker) module(e syntax.Expr) string {
	if name := identName(e); (name == "json" || name == "re") && c.names[name] == nil {
		return name
	}
	return ""
}

func (c *checker) moduleFunction(module string, name *syntax.Ident) (bytecode.Builtin, bool) {
	b, ok := c.builtins[module+"."+name.Name]
	if !ok {
		c.errorf(c.start(name), suggest.Hint(name.Name, c.builtinNames(module+"."), "its functions are"),
			"%s has no function %s", module, name.Name)
	}
	return b, ok
}

// argument is what a call passes for one parameter.
type argument struct {
	expr syntax.Expr // nil if it was left out
	typ  *typ
}

func (c *checker) call(e *syntax.CallExpr) *typ {
	switch fn := e.Fn.(type) {
	case *syntax.Ident:
		if b, ok := c.builtins[fn.Name]; ok && c.names[fn.Name] == nil {
			return c.function(b, c.arguments(e, b))
		}
	case *syntax.DotExpr:
		module := c.module(fn.X)
		if module == "" {
			return c.method(e, fn)
		}
		if b, ok := c.moduleFunction(module, fn.Name); ok {
			return c.function(b, c.arguments(e, b))
		}
		return anyType
	}
	if t := c.infer(e.Fn); !t.may(kFunc) {
		hint := ""
		if _, ok := c.builtins[identName(e.Fn)]; ok {
			hint = "an input or id hides the function " + identName(e.Fn) + "; rename it"
		}
		c.errorf(c.start(e.Fn), hint, "%s cannot be called", t)
	}
	c.arguments(e, bytecode.Builtin{Name: "the function", Variadic: true, Named: true})
	return anyType
}

// arguments matches a call's arguments to parameters. The result has one for
// each parameter, then any further ones.
func (c *checker) arguments(e *syntax.CallExpr, b bytecode.Builtin) []argument {
	params := strings.Fields(b.Params)
	args := make([]argument, len(params))
	for i := range args {
		args[i].typ = anyType
	}
	usage := "write " + b.Name + "(" + strings.Join(params, ", ") + ")"
	named, before := map[string]bool{}, c.errors
	for i, arg := range e.Args {
		name, value := keyword(arg)
		a, slot := argument{value, c.infer(value)}, i
		switch {
		case name == nil && len(named) > 0:
			c.errorf(c.start(arg), "put it first", "an argument without a name follows a named one")
			continue
		case name != nil:
			slot = slices.Index(params, name.Name)
			if named[name.Name] || slot >= 0 && args[slot].expr != nil {
				c.errorf(c.start(name), "remove one", "the argument %s is given twice", name.Name)
			}
			named[name.Name] = true
		}
		switch {
		case slot >= 0 && slot < len(params):
			args[slot] = a
		case name == nil && b.Variadic, name != nil && b.Named:
			args = append(args, a)
		case name == nil && i == len(params):
			c.errorf(c.start(arg), usage, "too many arguments for %s", b.Name)
		case name != nil && (name.Name != "key" || b.Name != "min" && b.Name != "max"):
			c.errorf(c.start(name), usage, "%s has no parameter %s", b.Name, name.Name)
		}
	}
	for i := range b.Required {
		if args[i].expr == nil && c.errors == before {
			c.errorf(c.pos(e.Rparen), usage, "%s needs the argument %s", b.Name, params[i])
		}
	}
	return args
}

// want reports the arguments that cannot be of the kinds, which are in the same order.
func (c *checker) want(name string, args []argument, kinds ...kind) {
	for i, k := range kinds {
		if a := args[i]; a.expr != nil && !a.typ.may(k) {
			c.errorf(c.start(a.expr), conversionHint(a.typ, k), "%s takes %s here, not %s", name, k&^kNone, a.typ)
			args[i].typ = anyType
		}
	}
}

func (c *checker) function(b bytecode.Builtin, args []argument) *typ {
	if strings.HasPrefix(b.Name, "re.") {
		c.want(b.Name, args, slices.Repeat([]kind{kString}, len(args))...)
		if pattern, ok := stringLiteral(args[0].expr); ok {
			c.pattern(pattern, c.start(args[0].expr))
		}
	}
	switch b.Name {
	case "len":
		c.want(b.Name, args, kSized)
		return intType
	case "abs", "round":
		c.want(b.Name, args, kNumber)
		return numberType
	case "all", "any":
		c.want(b.Name, args, kIterable)
		return boolType
	case "bool":
		return boolType
	case "int", "float":
		c.want(b.Name, args, kNumber|kString|kBool)
		if b.Name == "int" {
			return intType
		}
		return floatType
	case "ord":
		c.want(b.Name, args, kString)
		return intType
	case "chr":
		c.want(b.Name, args, kInt)
		return stringType
	case "str":
		return &typ{kinds: kString, trust: args[0].typ.trust, blank: args[0].typ.blank}
	case "repr", "type", "json.encode", "index", "re.sub":
		return stringType
	case "dict":
		return &typ{kinds: kDict}
	case "list", "sorted", "reversed":
		c.want(b.Name, args, kIterable)
		return listOf(c.items(args[0].typ))
	case "tuple":
		c.want(b.Name, args, kIterable)
		return sequenceOf(kTuple, c.items(args[0].typ))
	case "range":
		c.want(b.Name, args, kInt, kInt|kNone, kInt|kNone)
		return sequenceOf(kRange, intType)
	case "enumerate", "zip":
		if len(args) > 0 {
			c.want(b.Name, args, kIterable)
		}
		return listOf(&typ{kinds: kTuple})
	case "sum":
		return c.sum(args)
	case "min", "max":
		return c.extreme(b.Name, args)
	case "json.decode":
		c.want(b.Name, args, kString)
	case "re.search":
		return c.join(listOf(&typ{kinds: kString | kNone}), noneType)
	case "re.findall":
		return listOf(anyType)
	case "re.split":
		return listOf(stringType)
	case "flags":
		return trusted(args[0].typ)
	case "words":
		c.want(b.Name, args, kString|kNone)
		return listOf(piece(args[0].typ))
	case "near":
		c.want(b.Name, args, kString|kNone)
		return boolType
	case "printed":
		return stringType
	case "slug", "relevant":
		c.want(b.Name, args, kString|kNone)
		return stringType
	case "section":
		c.want(b.Name, args, kString)
		c.section(args[0].expr)
		return stringType
	case "env":
		if name, _ := stringLiteral(args[0].expr); args[0].expr != nil && (name == "" || strings.ContainsAny(name, "=$ \x00")) {
			c.errorf(c.start(args[0].expr), `write env("NAME"), so that the grant is known before the run`, "env takes a variable's name, as a literal")
		}
		return &typ{kinds: kString | kNone}
	}
	return anyType
}

func (c *checker) sum(args []argument) *typ {
	c.want("sum", args, kIterable)
	if args[1].expr != nil {
		return anyType
	}
	if item := c.items(args[0].typ); !item.may(kNumber | kBool) {
		c.errorf(c.start(args[0].expr), conversionHint(item, kNumber), "sum adds numbers, but each item is %s", item)
	}
	return numberType
}

func (c *checker) extreme(name string, args []argument) *typ {
	if len(args) == 1 {
		c.want(name, args, kIterable)
		return c.items(args[0].typ)
	}
	t := nothing
	for _, a := range args {
		t = c.join(t, a.typ)
	}
	return t
}

// sectionKey is the same for all the spellings by which the runtime finds a section.
func sectionKey(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, strings.TrimPrefix(name, "SKILL.md#"))
}

func (c *checker) section(e syntax.Expr) {
	id, ok := stringLiteral(e)
	// A path may also name a packed file that is not Markdown, and so has no sections.
	otherFile := strings.ContainsAny(id, "./") && !strings.Contains(id, "#") && !strings.HasSuffix(id, ".md")
	if !ok || c.sections[sectionKey(id)] || otherFile || c.saturated() {
		return
	}
	var names []string
	for i, s := range c.Sections {
		if i > 0 && s.File != c.Sections[i-1].File {
			names = append(names, s.File)
		}
		names = append(names, s.ID)
	}
	c.errorf(c.start(e), suggest.Hint(id, names, "it has"), "the skill has no section %q", id)
}

// methodReceivers returns the kinds that have a method.
func methodReceivers(name string) kind {
	switch name {
	case "append", "extend", "insert", "remove":
		return kList
	case "get", "items", "keys", "values", "setdefault", "update":
		return kDict
	case "clear", "pop":
		return kList | kDict
	case "index", "count":
		return kList | kString
	}
	if _, ok := builtins()["."+name]; ok {
		return kString
	}
	return 0
}

func (c *checker) method(e *syntax.CallExpr, fn *syntax.DotExpr) *typ {
	t, name := c.operand(fn.X), fn.Name.Name
	receivers := methodReceivers(name)
	if receivers == 0 || !t.may(receivers) {
		c.noMethod(t, fn.Name)
		return anyType
	}
	args := c.arguments(e, c.builtins["."+name])
	switch name {
	case "append", "extend", "insert", "setdefault", "update":
		c.mutated = true
		return anyType
	case "get":
		value := c.element(t)
		if key, ok := stringLiteral(args[0].expr); ok {
			value = cmp.Or(c.field(t, key), nothing)
		}
		if args[1].expr == nil {
			return c.join(value, noneType)
		}
		return c.join(value, args[1].typ)
	case "keys":
		return listOf(anyType)
	case "values":
		return listOf(c.element(t))
	case "items":
		return listOf(&typ{kinds: kTuple})
	case "index", "count":
		return intType
	case "find", "rfind", "rindex":
		c.want(name, args, kString)
		return intType
	case "startswith", "endswith":
		c.want(name, args, kString|kTuple)
		return boolType
	case "isalnum", "isalpha", "isdigit", "islower", "isspace", "isupper":
		return boolType
	case "split", "rsplit":
		c.want(name, args, kString|kNone, kInt|kNone)
		return listOf(piece(t))
	case "splitlines":
		return listOf(piece(t))
	case "elems":
		return listOf(stringType)
	case "partition", "rpartition":
		c.want(name, args, kString)
		return sequenceOf(kTuple, piece(t))
	case "strip", "lstrip", "rstrip", "removeprefix", "removesuffix":
		c.want(name, args, kString|kNone)
		return piece(t)
	case "lower", "upper", "title", "capitalize":
		return &typ{kinds: kString, trust: t.trust, blank: t.blank}
	case "replace":
		c.want(name, args, kString, kString, kInt|kNone)
		return piece(c.join(t, args[1].typ))
	case "format":
		least := trustAll
		for _, a := range args {
			least = min(least, a.typ.trust)
		}
		return formatted(t, "{", least)
	case "join":
		c.want(name, args, kIterable)
		item := c.items(args[0].typ)
		if !item.may(kString) {
			c.errorf(c.start(args[0].expr), conversionHint(item, kString), "join takes strings, but each item is %s", item)
		}
		return piece(c.join(t, item))
	}
	return anyType
}

func (c *checker) noMethod(t *typ, name *syntax.Ident) {
	if c.saturated() {
		return
	}
	methods := slices.DeleteFunc(c.builtinNames("."), func(m string) bool { return !t.may(methodReceivers(m)) })
	hint := suggest.Hint(name.Name, methods, "its methods are")
	switch {
	case t.fields[name.Name] != nil:
		hint = name.Name + " is a field; remove the parentheses"
	case name.Name == "contains" || name.Name == "includes":
		hint = "write X in Y"
	case name.Name == "sort" || name.Name == "reverse":
		hint = "write sorted(LIST) or reversed(LIST)"
	case name.Name == "group":
		hint = "a match is a list: write MATCH[1]"
	case name.Name == "trim":
		hint = "did you mean strip?"
	case name.Name == "join":
		hint = `write SEPARATOR.join(LIST)`
	case methodReceivers(name.Name) == kString:
		hint = cmp.Or(conversionHint(t, kString), hint)
	}
	if t.kinds == kAny || t.kinds == 0 {
		c.errorf(c.start(name), hint, "no value has a method %s", name.Name)
	} else {
		c.errorf(c.start(name), hint, "%s has no method %s", t, name.Name)
	}
}
