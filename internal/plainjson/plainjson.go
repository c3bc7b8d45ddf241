// Package plainjson writes JSON as it is meant to be read, with no escapes for HTML, and compares it by value.
package plainjson

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Marshal is [json.Marshal], but leaves <, > and & as they are.
func Marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

// Of is [Marshal] for a value that cannot fail, such as one whose raw parts are known to be JSON.
func Of(value any) json.RawMessage {
	data, err := Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

// Equal reports whether two texts are the same value. Integers are compared
// exactly, however long, and other numbers as floats.
func Equal(a, b json.RawMessage) bool {
	return json.Valid(a) && json.Valid(b) && equal(decode(a), decode(b))
}

func decode(valid []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(valid))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

func equal(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, equal)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, equal)
	case json.Number:
		b, ok := b.(json.Number)
		x, err := a.Float64()
		y, _ := b.Float64()
		return a == b || ok && err == nil && x == y && strings.ContainsAny(string(a+b), ".eE")
	}
	return a == b
}
