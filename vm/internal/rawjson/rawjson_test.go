package rawjson

import (
	"bytes"
	"encoding/json"
	"maps"
	"strconv"
	"strings"
	"testing"
)

// FuzzScan holds both scanners to encoding/json.
func FuzzScan(f *testing.F) {
	for _, seed := range []string{
		`{}`, `[]`, `"a"`, `{"":""}`, `{"a":1,"b":[{"c":"],\"\\"},2],"d\"":{"e":null}}`, `[[],[[1e308]]]`,
		`{"n":-1E+309}`, `"1e999"`, `1e-999`, "[" + strings.Repeat("9", 310) + "]", `{"a`, `]]"\`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		got := Measure(text)
		var compact bytes.Buffer
		if json.Compact(&compact, text) != nil {
			return
		}
		var want Shape
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		for depth := 0; ; want.Depth = max(want.Depth, depth) {
			token, err := decoder.Token()
			if err != nil {
				break
			}
			switch token := token.(type) {
			case json.Delim:
				depth += map[json.Delim]int{'[': 1, '{': 1, ']': -1, '}': -1}[token]
			case json.Number:
				_, err := strconv.ParseFloat(string(token), 64)
				want.Huge = want.Huge || err != nil
			}
		}
		if got.Depth != want.Depth || got.Huge != want.Huge {
			t.Errorf("got %+v, want %+v", got, want)
		}

		var decoded map[string]json.RawMessage
		_ = json.Unmarshal(compact.Bytes(), &decoded) // only an object has members
		found := map[string]json.RawMessage{}
		for written, value := range Members(compact.Bytes()) {
			var name string
			if err := json.Unmarshal([]byte(`"`+string(written)+`"`), &name); err != nil {
				t.Fatal(err)
			}
			found[name] = value
		}
		if !maps.EqualFunc(found, decoded, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) }) {
			t.Errorf("got %s, want %s", found, decoded)
		}
	})
}
