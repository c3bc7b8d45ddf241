package term

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/svm/svm/ir"
)

func typeOf(t *testing.T, schema string) *ir.Type {
	t.Helper()
	typ := &ir.Type{}
	if err := json.Unmarshal([]byte(schema), typ); err != nil {
		t.Fatal(err)
	}
	return typ
}

func TestParseValue(t *testing.T) {
	for _, c := range []struct{ schema, text, want string }{
		{`{"type":"string"}`, `"quoted" 1`, `"\"quoted\" 1"`},
		{`{"type":"string"}`, `null`, `"null"`},
		{`{"type":"string"}`, "\xff", `"\udcff"`},
		{`{"type":"integer"}`, " +07\r\n", `7`},
		{`{"type":"integer"}`, ``, `want integer, got ""`},
		{`{"type":"number"}`, `1e3`, `1e3`},
		{`{"type":"boolean"}`, `Yes`, `true`},
		{`{"type":["string","null"]}`, `null`, `null`},
		{`{"type":["string","integer"]}`, `yes`, `"yes"`},
		{`{"enum":["1",2]}`, `1`, `"1"`},
		{`{"enum":["1",2]}`, `2`, `2`},
		{`{"anyOf":[{"type":"array"},{"type":"boolean"}]}`, `{}`, `want [any]|boolean, got "{}"`},
		{`{"type":"array"}`, "[1,\n x]", `not JSON at line 2, column 2: invalid character 'x' looking for beginning of value`},
		{`{}`, `[1]`, `[1]`},
		{`{}`, `[1`, `"[1"`},
	} {
		value, err := ParseValue(typeOf(t, c.schema), c.text)
		got := string(value)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s, %q: got %s, want %s", c.schema, c.text, got, c.want)
		}
	}
}

func TestPrompterValue(t *testing.T) {
	for _, c := range []struct{ schema, typed, want string }{
		{`{"type":"string"}`, "two\\\nlines\r\n", `"two\nlines"`},
		{`{"enum":["a","b"]}`, "3\n\nb\n", `"b"`},
		{`{"type":"array","items":{"type":"integer"},"minItems":1,"maxItems":2}`, "\n1\n2\n", `[1,2]`},
		{`{"type":"array","items":{"type":"object","properties":{"a":{"type":"boolean"},"b":{}},"required":["a"]}}`, "y\nno\n\nn\n", `[{"a":false}]`},
	} {
		p := NewPrompter(strings.NewReader(c.typed), NewPrinter(io.Discard))
		if got, err := p.Value(t.Context(), "x", typeOf(t, c.schema)); string(got) != c.want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", c.schema, got, err, c.want)
		}
		if _, err := p.Choose(t.Context(), "More?", "yes", "no"); !errors.Is(err, io.EOF) {
			t.Errorf("%s: input was left over", c.schema)
		}
	}
}

func FuzzPrinterSendsOnlyText(f *testing.F) {
	for _, seed := range []string{"\x1b]0;title\a", "a\rb", "\u009b2J", "\x9b", "\u202eevil", "%s\x7f", "plain\ttext\r\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var out, encoded strings.Builder
		p := NewPrinter(&out)
		p.Printf("%s %s %v", text, Red.Of(text), errors.New(text))
		p.Table("", [][]any{{text, Dim.Of(text)}})
		if err := NewPrinter(&encoded).JSON(text); err != nil {
			t.Fatal(err)
		}
		if all := out.String() + encoded.String(); strings.ContainsFunc(all, active) || strings.ToValidUTF8(all, "") != all {
			t.Errorf("sent %q", all)
		}
		var back string
		if err := json.Unmarshal([]byte(encoded.String()), &back); err != nil || back != string([]rune(text)) {
			t.Errorf("JSON gave %q, %v", back, err)
		}
	})
}

func TestCheckJSONNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		" \n": "empty", "```json\n1\n```": "fence", "// x\n1": "line 1, column 1: JSON has no comments", "{'a': 1}": "double quotes",
		"[“a”]": "double quotes", "[True]": "only words", "[1,\n]": "line 2, column 1: JSON allows no comma", "[1,": "unexpected end",
	} {
		if err := CheckJSON([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
