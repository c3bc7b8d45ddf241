package planfile

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/svm/svm/ir"
)

// A Value is part of another kind of YAML file that is written beside a plan,
// and so is read by the same rules and within the same limits. Its methods
// report a value of the wrong form to [ReadDocument], and then return what they can.
type Value struct {
	p *parser
	m member
}

// ReadDocument hands a file's root to read, and returns the first fault in it.
// The hint is for faults that have none of their own.
func ReadDocument(name string, data []byte, hint string, read func(Value)) *ir.Error {
	p := &parser{name: name, reported: map[ir.Diagnostic]bool{}}
	root := p.load(data)
	if root != nil {
		read(Value{p, member{"the file", root, root}})
	}
	if len(p.errors) == 0 {
		return nil
	}
	d := p.errors[0]
	if root == nil { // these faults are worded for a plan
		words := strings.NewReplacer(startHint, "", "plan", "file", "step", "item")
		d.Message, d.Hint = words.Replace(d.Message), words.Replace(d.Hint)
	}
	if d.Code == ir.EPlan {
		d.Code = ir.EUsage
	}
	return &ir.Error{Code: d.Code, Message: d.Message, Hint: cmp.Or(d.Hint, hint), Pos: d.Pos}
}

// Key returns the key that the value stands under.
func (v Value) Key() string { return v.m.name }

// Pos returns where the value starts.
func (v Value) Pos() ir.Pos { return v.p.pos(v.m.value) }

// Fail reports a fault in the value.
func (v Value) Fail(hint, format string, args ...any) { v.p.fail(v.m.value, hint, format, args...) }

// IsMapping reports whether the value has keys.
func (v Value) IsMapping() bool { return v.m.value.Kind == yaml.MappingNode }

// Text returns a scalar as it was typed.
func (v Value) Text() string { return v.p.str(v.m) }

// Word is Text for a value that may not be empty.
func (v Value) Word() string { return v.p.word(v.m) }

// Choice is Text for a value that must be one of a few.
func (v Value) Choice(choices ...string) string { return v.p.choice(v.m, choices...) }

// Bool returns true or false.
func (v Value) Bool() bool { return v.p.boolean(v.m) }

// JSON returns any value as JSON.
func (v Value) JSON() json.RawMessage { return v.p.json(nil, v.m) }

// Type returns a type, written as in a plan.
func (v Value) Type() *ir.Type { return v.p.typ(v.m) }

// List returns the elements of a list. One value needs no brackets.
func (v Value) List() []Value { return v.wrap(v.p.list(v.m)) }

// Members returns the values of a mapping. If keys are given, it may have no others.
func (v Value) Members(keys ...string) []Value {
	return v.wrap(slices.DeleteFunc(v.p.named(v.m), func(m member) bool {
		odd := keys != nil && !slices.Contains(keys, m.name)
		if odd {
			v.p.unknown(m, v.m.name, keys)
		}
		return odd
	}))
}

func (v Value) wrap(members []member) []Value {
	values := make([]Value, len(members))
	for i, m := range members {
		values[i] = Value{v.p, m}
	}
	return values
}
