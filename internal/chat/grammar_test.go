package chat

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
)

func TestPlainPatterns(t *testing.T) {
	for _, c := range []struct{ pattern, fits, lost string }{
		{`^v\d+\.\d+$`, "v1.20", "v1"},
		{`^v[0-9]`, "v1 beta", `v1"`},
		{`\.go$`, "a/b.go", "a.goo"},
		{`TODO`, "a TODO b", "todo"},
		{`^(fix|feat)(\(\w+\))?: .+$`, "fix(ui): é", `fix: a\b`},
		{`^a$|^b+$`, "bb", "ab"},
		{`^[^ ]+$`, "a-b]^", "a b"},
		{`^a(\n.*)?$`, "a", "a\n"},
		{`^(a|)b$`, "b", "a"},
		{`^\d+$`, "1", strings.Repeat("1", 65)},
	} {
		plain := plainPattern(c.pattern, nil)
		re := regexp.MustCompile(plain)
		if !re.MatchString(c.fits) || re.MatchString(c.lost) || strings.Contains(strings.ReplaceAll(plain, `\x`, ""), `\`) {
			t.Errorf("%s became %s", c.pattern, plain)
		}
	}
	for _, pattern := range []string{`^"a"$`, `\bword\b`, `^a\nb$`, `(`} {
		if plain := plainPattern(pattern, nil); plain != "" {
			t.Errorf("%s became %s", pattern, plain)
		}
	}
}

func TestGrammarSchema(t *testing.T) {
	for schema, want := range map[string]string{
		`{"type":"array","items":{"type":"string","maxLength":9,"format":"date"},"maxItems":5000}`: `{"type":"array","items":{"type":"string","maxLength":9}}`,
		`{"type":"object","properties":{"a":{"type":"string","pattern":"^\\d$"}}}`:                 `{"type":"object","properties":{"a":{"type":"string","pattern":"^[0-9]$"}},"additionalProperties":false}`,
		`{"type":"number","minimum":0,"maximum":500}`:                                              `{"type":"number","minimum":0,"maximum":500}`,
	} {
		if got := grammarSchema([]byte(schema)); string(got) != want {
			t.Errorf("%s became %s", schema, got)
		}
	}
	var scale struct{ Enum []float64 }
	err := json.Unmarshal(grammarSchema([]byte(`{"type":"number","exclusiveMinimum":0,"maximum":1}`)), &scale)
	if err != nil || len(scale.Enum) != 100 || scale.Enum[0] != 0.01 || scale.Enum[99] != 1 {
		t.Errorf("scale = %v, %v", scale, err)
	}
}

// FuzzPlainPattern checks that a pattern is anchored, and holds nothing that a server's JSON grammar cannot.
func FuzzPlainPattern(f *testing.F) {
	for _, pattern := range []string{`^v\d+\.\d+$`, `^(fix|feat)(\(\w+\))?: .+$`, `^a(\n.*)?$`, `(?i)[^"]{2,}|\b`} {
		f.Add(pattern)
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		plain := plainPattern(pattern, nil)
		if plain != "" && (plain[0] != '^' || !strings.HasSuffix(plain, "$") || strings.ContainsAny(strings.ReplaceAll(plain, `\x`, ""), "\\\"\n") ||
			strings.Count(plain, "(") != strings.Count(plain, ")")) {
			t.Errorf("%q became %q", pattern, plain)
		}
	})
}
