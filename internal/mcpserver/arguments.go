package mcpserver

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/svm/svm/internal/suggest"
	"github.com/svm/svm/ir"
)

// arguments are those of a tool's call that have not been taken yet.
type arguments map[string]json.RawMessage

func parseArguments(raw json.RawMessage) (arguments, error) {
	if len(raw) > maxRequest {
		return nil, ir.Errorf(ir.ELimit, "a call's arguments may hold at most %d MiB", maxRequest>>20).Hintf("pass a file's path, and let the skill read it")
	}
	var args arguments
	if len(raw) > 0 && json.Unmarshal(raw, &args) != nil {
		return nil, ir.Errorf(ir.EUsage, "the arguments must be a JSON object")
	}
	return args, nil
}

// take removes each named argument into the pointer that follows its name. One that is absent or null is left unset.
func (a arguments) take(namesAndPointers ...any) error {
	for pair := range slices.Chunk(namesAndPointers, 2) {
		name := pair[0].(string)
		value, given := a[name]
		delete(a, name)
		if !given || json.Unmarshal(value, pair[1]) == nil {
			continue
		}
		want := "a string"
		switch pair[1].(type) {
		case *bool:
			want = "true or false"
		case *words:
			want = "a list of strings"
		case *object:
			want = "an object"
		}
		return ir.Errorf(ir.EUsage, "%s must be %s", name, want)
	}
	return nil
}

// done refuses any argument that is left.
func (a arguments) done(known ...string) error {
	for _, name := range slices.Sorted(maps.Keys(a)) {
		return ir.Errorf(ir.EUsage, "there is no argument %.60q", name).Hintf("%s", suggest.Hint(name, known, "the arguments are"))
	}
	return nil
}

// words is a list of strings, which a model may also send as one line, or as JSON inside a string.
type words []string

func (w *words) UnmarshalJSON(data []byte) error {
	var line string
	if json.Unmarshal(data, &line) == nil {
		if strings.HasPrefix(line, "[") && json.Unmarshal([]byte(line), (*[]string)(w)) == nil {
			return nil
		}
		*w = strings.Fields(line)
		return nil
	}
	return json.Unmarshal(data, (*[]string)(w))
}

// object is a JSON object, which a model may also send inside a string.
type object arguments

func (o *object) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(unquoted(data, &ir.Type{Type: ir.Names{"object"}}), (*arguments)(o))
}

// unquoted returns the JSON inside a string that stands where t takes none.
// Some harnesses give every value of an open type as a string.
func unquoted(value json.RawMessage, t *ir.Type) json.RawMessage {
	var inner string
	if !takesString(t) && json.Unmarshal(value, &inner) == nil && json.Valid([]byte(inner)) {
		return json.RawMessage(inner)
	}
	return value
}

func takesString(t *ir.Type) bool {
	switch {
	case t == nil:
		return true
	case len(t.Enum) > 0:
		return slices.ContainsFunc(t.Enum, isString)
	case len(t.AnyOf) > 0:
		return slices.ContainsFunc(t.AnyOf, takesString)
	}
	return len(t.Type) == 0 || t.Is("string")
}

func isString(value json.RawMessage) bool { return len(value) > 0 && value[0] == '"' }

func takesNull(t *ir.Type) bool {
	return t != nil && (t.Is("null") || slices.ContainsFunc(t.AnyOf, takesNull))
}

// typeOf reads a schema. One that is not ours is taken to allow anything.
func typeOf(schema json.RawMessage) *ir.Type {
	t := &ir.Type{}
	if json.Unmarshal(schema, t) != nil {
		return &ir.Type{}
	}
	return t
}
