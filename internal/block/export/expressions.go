package export

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
)

func quote(text string) string { return syntax.Quote(text, false) }

// literal returns an expression for a JSON value, or for None if there is none.
func literal(value json.RawMessage) string {
	var text *string
	switch err := json.Unmarshal(value, &text); {
	case value == nil, err == nil && text == nil:
		return "None"
	case err == nil:
		return quote(*text)
	}
	return "json.decode(" + quote(string(value)) + ")"
}

// untyped returns a value of which the compiler knows nothing.
func untyped(expr string) string { return "json.decode(json.encode(" + expr + "))" }

// textOf returns an expression for the text of a template.
func textOf(template plantree.Text) string {
	literals, holes, _ := template.Split() // it comes from a plan that compiles
	if holes == nil {
		return quote(literals[0])
	}
	pieces := []string{quote(literals[0])}
	for i, hole := range holes {
		pieces = append(pieces, hole.Src, quote(literals[i+1]))
	}
	return `"".join([v if type(v) == "string" else "" if v == None else json.encode(v) for v in [` + strings.Join(pieces, ", ") + "]])"
}

// allowsDash reports whether a type may let a value begin a word of a script with a hyphen.
func allowsDash(t *ir.Type) bool {
	return t != nil && (t.Format == ir.FormatFlags || strings.HasPrefix(t.Pattern, "^-") ||
		slices.ContainsFunc(t.Enum, func(v json.RawMessage) bool { return strings.HasPrefix(string(v), `"-`) }) ||
		allowsDash(t.Items) || slices.ContainsFunc(t.AnyOf, allowsDash) ||
		slices.ContainsFunc(t.Properties, func(f ir.Field) bool { return allowsDash(f.Type) }))
}

// conditions are tests that must all hold.
type conditions []string

func (c *conditions) add(format string, args ...any) { *c = append(*c, fmt.Sprintf(format, args...)) }

func bound[T any](c *conditions, expr, operator string, limit *T) {
	if limit != nil {
		c.add("%s %s %v", expr, operator, *limit)
	}
}

// addFor adds tests that apply only to values of some kinds.
func (c *conditions) addFor(v string, t *ir.Type, kinds string, tests conditions) {
	if tests != nil && len(t.Type) == 1 && strings.Contains(kinds, typeNames(t.Type)) {
		*c = append(*c, tests...)
	} else if tests != nil {
		c.add("(type(%s) not in [%s] or %s)", v, kinds, strings.Join(tests, " and "))
	}
}

func typeNames(names ir.Names) string {
	own := map[string]string{
		"string": `"string"`, "integer": `"int"`, "number": `"int", "float"`, "boolean": `"bool"`,
		"array": `"list"`, "object": `"dict"`, "null": `"NoneType"`,
	}
	var kinds []string
	for _, name := range names {
		kinds = append(kinds, own[name])
	}
	return strings.Join(kinds, ", ")
}

// fits returns an expression that says whether v is of a type. A plan has no other way to test one.
func fits(v string, t *ir.Type, depth int) string {
	var all, text, number, list, object conditions
	if t.Type != nil {
		all.add("type(%s) in [%s]", v, typeNames(t.Type))
	}
	if t.Enum != nil {
		values, _ := json.Marshal(t.Enum) // they were read from JSON
		all.add("%s in %s", v, literal(values))
	}
	var options []string
	for _, option := range t.AnyOf {
		options = append(options, fits(v, option, depth))
	}
	if options != nil {
		all.add("(%s)", strings.Join(options, " or "))
	}

	if t.Pattern != "" {
		text.add("re.search(%s, %s) != None", quote(t.Pattern), v)
	}
	characters := fmt.Sprintf(`len(re.findall("(?s).", %s))`, v)
	bound(&text, characters, ">=", t.MinLength)
	bound(&text, characters, "<=", t.MaxLength)
	all.addFor(v, t, `"string"`, text)

	bound(&number, v, ">=", t.Minimum)
	bound(&number, v, "<=", t.Maximum)
	bound(&number, v, ">", t.ExclusiveMinimum)
	bound(&number, v, "<", t.ExclusiveMaximum)
	all.addFor(v, t, `"int", "float"`, number)

	item := fmt.Sprint("x", depth)
	bound(&list, "len("+v+")", ">=", t.MinItems)
	bound(&list, "len("+v+")", "<=", t.MaxItems)
	if t.UniqueItems {
		list.add("len({json.encode(%s): 1 for %[1]s in %s}) == len(%[2]s)", item, v)
	}
	if t.Items != nil {
		list.add("all([%s for %s in %s])", fits(item, t.Items, depth+1), item, v)
	}
	all.addFor(v, t, `"list"`, list)

	var names []string
	for _, name := range t.Required {
		object.add("%s in %s", quote(name), v)
	}
	for _, f := range t.Properties {
		field := fmt.Sprintf("%s.get(%s)", v, quote(f.Name))
		if names = append(names, quote(f.Name)); slices.Contains(t.Required, f.Name) {
			object.add("%s", fits(field, f.Type, depth))
		} else {
			object.add("(%s == None or %s)", field, fits(field, f.Type, depth))
		}
	}
	others, other := "False", new(ir.Type)
	if json.Unmarshal(t.AdditionalProperties, other) == nil {
		others = fits(v+"["+item+"]", other, depth+1)
	}
	if t.AdditionalProperties != nil && string(t.AdditionalProperties) != "true" {
		object.add("all([%s in [%s] or %s for %[1]s in %[4]s])", item, strings.Join(names, ", "), others, v)
	}
	all.addFor(v, t, `"dict"`, object)
	if all == nil {
		return "True"
	}
	return strings.Join(all, " and ")
}

// filled returns an expression for a value that fits a type, with the defaults of the properties that it lacks.
func filled(v string, t *ir.Type, depth int) string {
	expr := v
	if item := fmt.Sprint("x", depth); t.Items != nil && filled(item, t.Items, depth+1) != item {
		expr = fmt.Sprintf(`([%s for %s in %s] if type(%[3]s) == "list" else %[3]s)`, filled(item, t.Items, depth+1), item, v)
	}
	var pairs []string
	for _, f := range t.Properties {
		field := fmt.Sprintf("%s.get(%s)", v, quote(f.Name))
		if value := filled(field, f.Type, depth); !slices.Contains(t.Required, f.Name) {
			pairs = append(pairs, fmt.Sprintf("%s: %s if %s == None else %s", quote(f.Name), literal(f.Type.Default), field, value))
		} else if value != field {
			pairs = append(pairs, quote(f.Name)+": "+value)
		}
	}
	if pairs != nil {
		expr = fmt.Sprintf(`(%s | {%s} if type(%[1]s) == "dict" else %[3]s)`, v, strings.Join(pairs, ", "), expr)
	}
	for _, option := range slices.Backward(t.AnyOf) {
		if value := filled(v, option, depth); value != v || expr != v {
			expr = fmt.Sprintf("(%s if %s else %s)", value, fits(v, option, depth), expr)
		}
	}
	return expr
}
