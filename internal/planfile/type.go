package planfile

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/svm/svm/ir"
)

const (
	typeKeys = "type description enum const anyOf oneOf default pattern format minLength maxLength " +
		"minimum maximum exclusiveMinimum exclusiveMaximum items minItems maxItems uniqueItems " +
		"properties required additionalProperties"
	// annotationKeys come with pasted schemas and constrain nothing.
	annotationKeys = "title examples $schema $comment"
	anyType        = "any"
)

var typeNames = []string{"string", "integer", "number", "boolean", "array", "object", "null"}

// fields reads inputs or parameters.
func (p *parser) fields(m member) []ir.Field {
	var fields []ir.Field
	for _, f := range p.named(m) {
		field, required := p.field(f)
		switch {
		case required == nil:
		case !*required && field.Type.Default == nil:
			field.Type.Default = json.RawMessage("null")
		case *required && field.Type.Default != nil:
			p.fail(f.key, "remove required or default", "%s is required, so its default would never be used", clip(f.name))
		}
		fields = append(fields, field)
	}
	return fields
}

// field reads a named type, and the required: true or false that may stand among its keywords.
func (p *parser) field(m member) (field ir.Field, required *bool) {
	field = ir.Field{Name: m.name, Pos: p.pos(m.key)}
	if m.value.Kind != yaml.MappingNode {
		field.Type = p.typ(m)
		return field, nil
	}
	members := p.named(m)
	if i := slices.IndexFunc(members, func(k member) bool { return k.name == "required" && k.value.Tag == "!!bool" }); i >= 0 {
		required = new(p.boolean(members[i]))
		members = slices.Delete(members, i, i+1)
	}
	field.Type = p.keywords(members, "a type")
	return field, required
}

func require(t *ir.Type, property string) {
	if !slices.Contains(t.Required, property) {
		t.Required = append(t.Required, property)
	}
}

// typ reads a JSON Schema, or a type's name alone.
func (p *parser) typ(m member) *ir.Type {
	if m.value.Kind == yaml.SequenceNode && len(m.value.Content) == 1 {
		p.fail(m.value, listHint, "brackets around a type do not make a list of it")
		return new(ir.Type)
	}
	if m.value.Kind != yaml.MappingNode {
		return &ir.Type{Type: p.typeNames(m)}
	}
	return p.keywords(p.named(m), "a type")
}

func (p *parser) typeNames(m member) (names ir.Names) {
	if m.value.Value == anyType {
		return nil
	}
	elements := []member{m}
	if len(m.value.Content) > 0 {
		elements = p.list(m)
	}
	for _, e := range elements {
		if e.value.Kind != yaml.ScalarNode || !slices.Contains(typeNames, e.value.Value) {
			p.mismatch(e, "one of "+strings.Join(typeNames, ", "), typeHint(e))
		}
		names = append(names, e.value.Value)
	}
	return names
}

func (p *parser) keywords(members []member, where string, otherKeys ...string) *ir.Type {
	t := new(ir.Type)
	for _, m := range members {
		if isField(m, members) {
			p.fail(m.key, fieldsHint, "%s is read as a keyword of %s, not as a field", clip(m.name), where)
		} else if !p.keyword(t, m) && !slices.Contains(strings.Fields(annotationKeys), m.name) {
			p.unknown(m, where, append(otherKeys, strings.Fields(typeKeys)...))
		}
	}
	// JSON Schema would let any other kind of value pass, which is not what is meant.
	switch {
	case has(members, "type") || t.Enum != nil || t.AnyOf != nil:
	case t.Properties != nil:
		t.Type = ir.Names{"object"}
	case t.Items != nil:
		t.Type = ir.Names{"array"}
	}
	return t
}

func (p *parser) keyword(t *ir.Type, m member) bool {
	switch m.name {
	case "type":
		t.Type = p.typeNames(m)
	case "description":
		t.Description = p.str(m)
	case "enum":
		t.Enum = nil
		for _, e := range p.several(m) {
			t.Enum = append(t.Enum, p.json(nil, e))
		}
	case "const":
		t.Enum = []json.RawMessage{p.json(nil, m)}
	case "anyOf", "oneOf":
		for _, e := range p.several(m) {
			t.AnyOf = append(t.AnyOf, p.typ(e))
		}
	case "default":
		t.Default = p.json(nil, m)
	case "pattern":
		t.Pattern = p.str(m)
	case "format":
		t.Format = p.str(m)
	case "minLength":
		t.MinLength = new(p.integer(m, 0, maxCount))
	case "maxLength":
		t.MaxLength = new(p.integer(m, 0, maxCount))
	case "minimum":
		t.Minimum = p.bound(m)
	case "maximum":
		t.Maximum = p.bound(m)
	case "exclusiveMinimum":
		t.ExclusiveMinimum = p.bound(m)
	case "exclusiveMaximum":
		t.ExclusiveMaximum = p.bound(m)
	case "items":
		t.Items = p.typ(m)
	case "minItems":
		t.MinItems = new(p.integer(m, 0, maxCount))
	case "maxItems":
		t.MaxItems = new(p.integer(m, 0, maxCount))
	case "uniqueItems":
		t.UniqueItems = p.boolean(m)
	case "properties":
		for _, f := range p.named(m) {
			property, required := p.field(f)
			if t.Properties = append(t.Properties, property); required != nil && *required {
				require(t, f.name)
			}
		}
	case "required":
		if m.value.Tag == "!!bool" {
			break // it says nothing of a type that has no name
		}
		for _, e := range p.list(m) {
			require(t, p.str(e))
		}
	case "additionalProperties":
		if m.value.Tag == "!!bool" {
			t.AdditionalProperties = p.json(nil, m)
		} else {
			t.AdditionalProperties, _ = json.Marshal(p.typ(m)) // fails only after an error was reported
		}
	default:
		return false
	}
	return true
}

// several reads a list that needs its brackets, since `enum: a, b` is one string.
func (p *parser) several(m member) []member {
	if m.value.Kind != yaml.SequenceNode || len(m.value.Content) == 0 {
		p.mismatch(m, "a list of one or more", "as in "+m.name+": [a, b]")
		return nil
	}
	return p.list(m)
}

func (p *parser) bound(m member) *float64 {
	f, ok := number(m.value)
	if !ok {
		p.mismatch(m, "a number", "")
		return nil
	}
	return &f
}

// json appends a value as compact JSON, keeping the order of keys and the digits of numbers.
func (p *parser) json(out []byte, m member) []byte {
	n := m.value
	switch {
	case n.Kind == yaml.SequenceNode:
		out = append(out, '[')
		for i, e := range p.list(m) {
			if i > 0 {
				out = append(out, ',')
			}
			out = p.json(out, e)
		}
		return append(out, ']')
	case n.Kind == yaml.MappingNode:
		out = append(out, '{')
		for i, e := range p.named(m) {
			if i > 0 {
				out = append(out, ',')
			}
			out = p.json(append(appendString(out, e.name), ':'), e)
		}
		return append(out, '}')
	case n.Tag == "!!null":
		return append(out, "null"...)
	case n.Tag == "!!bool":
		return strconv.AppendBool(out, p.boolean(m))
	case n.Tag != "!!int" && n.Tag != "!!float":
		return appendString(out, p.str(m))
	}
	f, ok := number(n)
	switch {
	case !ok:
		p.mismatch(m, "a finite number", "JSON has no infinity and no NaN")
		return append(out, '0')
	case json.Valid([]byte(n.Value)):
		return append(out, n.Value...)
	}
	return strconv.AppendFloat(out, f, 'f', -1, 64)
}

func appendString(out []byte, s string) []byte {
	encoded, _ := json.Marshal(s) // a string always marshals
	return append(out, encoded...)
}
