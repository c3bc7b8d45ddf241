// Package plainjson writes JSON as it is meant to be read, with no escapes for HTML, and compares it by value.
package plainjson

import (
	"bytes"
	"encoding/json"
	"reflect"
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

// Equal reports whether two texts are the same value.
func Equal(a, b json.RawMessage) bool {
	var x, y any
	return json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && reflect.DeepEqual(x, y)
}
