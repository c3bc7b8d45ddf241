package ir

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
)

// Type is the subset of JSON Schema that types inputs, parameters, answers and
// outputs. It marshals as JSON Schema. The zero Type accepts any value.
type Type struct {
	Type        Names             `json:"type,omitempty"`
	Description string            `json:"description,omitempty"`
	Enum        []json.RawMessage `json:"enum,omitempty"` // const is an enum of one
	AnyOf       []*Type           `json:"anyOf,omitempty"`
	// Default makes an input or parameter optional; it may be null.
	Default json.RawMessage `json:"default,omitempty"`

	Pattern   string `json:"pattern,omitempty"`
	Format    string `json:"format,omitempty"` // a hint; only FormatFlags changes anything
	MinLength *int   `json:"minLength,omitempty"`
	MaxLength *int   `json:"maxLength,omitempty"`

	Minimum          *float64 `json:"minimum,omitempty"`
	Maximum          *float64 `json:"maximum,omitempty"`
	ExclusiveMinimum *float64 `json:"exclusiveMinimum,omitempty"`
	ExclusiveMaximum *float64 `json:"exclusiveMaximum,omitempty"`

	Items       *Type `json:"items,omitempty"`
	MinItems    *int  `json:"minItems,omitempty"`
	MaxItems    *int  `json:"maxItems,omitempty"`
	UniqueItems bool  `json:"uniqueItems,omitempty"`

	Properties Fields   `json:"properties,omitempty"`
	Required   []string `json:"required,omitempty"`
	// AdditionalProperties is absent, a boolean, or a type.
	AdditionalProperties json.RawMessage `json:"additionalProperties,omitempty"`
}

// FormatFlags marks a string that may start with "-" where it begins a word of a command.
const FormatFlags = "flags"

// FormatPlain marks a string that a model gives as plain text, with no schema in its request.
const FormatPlain = "plain"

// Is reports whether the type names kind ("string", "array" and so on).
func (t *Type) Is(kind string) bool { return t != nil && slices.Contains(t.Type, kind) }

// Names is JSON Schema's type keyword: one name or several.
type Names []string

// MarshalJSON writes a single name without brackets.
func (n Names) MarshalJSON() ([]byte, error) {
	if len(n) == 1 {
		return json.Marshal(n[0])
	}
	return json.Marshal([]string(n))
}

// UnmarshalJSON reads a name or a list of names.
func (n *Names) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		*n = make(Names, 1)
		return json.Unmarshal(data, &(*n)[0])
	}
	return json.Unmarshal(data, (*[]string)(n))
}

// Field is a named type.
type Field struct {
	Name string
	Type *Type
	Pos  Pos
}

// Fields marshals as a JSON object that keeps its order, which is the order in
// which a model writes the values.
type Fields []Field

// Get returns the type of the named field, or nil.
func (f Fields) Get(name string) *Type {
	for _, field := range f {
		if field.Name == name {
			return field.Type
		}
	}
	return nil
}

// MarshalJSON writes the fields in order.
func (f Fields) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, field := range f {
		name, _ := json.Marshal(field.Name) // a string always marshals
		value, err := json.Marshal(field.Type)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, name...), ':'), value...)
	}
	return append(out, '}'), nil
}

// UnmarshalJSON reads the fields in order.
func (f *Fields) UnmarshalJSON(data []byte) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	if open, err := dec.Token(); err != nil || open != json.Delim('{') {
		return errors.New("properties must be an object")
	}
	*f = nil
	for dec.More() {
		key, err := dec.Token()
		if err != nil {
			return err
		}
		name, _ := key.(string) // an object's keys are strings
		field := Field{Name: name, Type: new(Type)}
		if err := dec.Decode(field.Type); err != nil {
			return err
		}
		*f = append(*f, field)
	}
	return nil
}
