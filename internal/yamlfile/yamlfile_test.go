package yamlfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/svm/svm/ir"
)

const limit = 1 << 20

type sample struct {
	SVM   int
	On    bool
	Words []string
	Any   any
}

func load(t testing.TB, text string) (s sample, err error) {
	path := filepath.Join(t.TempDir(), "a.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return s, Load(path, limit, 1, &s, "")
}

func keys(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "k%d: 1, ", i)
	}
	return "{" + text.String() + "}"
}

func bomb() string {
	text := "a0: &a0 [x, x]\n"
	for i := range 40 {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	return text
}

var refused = map[string]string{
	"svm: 1\nwrds: []":             `a.yaml:2: there is no key "wrds"`,
	"\u00a0on: true":               "<non-breaking space>on",
	"svm: 2\nnew: 1":               "has format 2",
	"svm: $1":                      "`$1` must be a number",
	"on: maybe":                    "must be true or false",
	"words: a":                     "must be a list",
	"words: [[a]]":                 "must be text",
	"words: [{{a}}]":               "a key must be plain text",
	"- a":                          "must hold keys and values",
	"on: true\n---\nsvm: 1":        "a.yaml:2: the file holds more than one",
	"---\n---\nsvm: 1":             "more than one",
	"on: true\nany: caf\xe9":       "a.yaml:2: the file is not UTF-8",
	"any: &a [*a]":                 "contains itself",
	strings.Repeat("on: 1\n", 999): `a.yaml:2: "on" is given twice`,
	bomb():                         "over 500000 values",
}

func TestRefusals(t *testing.T) {
	check := func(text, want string) {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
	for text, want := range refused {
		check(text, want)
	}
	check("any: "+keys(MaxKeys+1), "at most 5000 keys")
	check("any: "+strings.Repeat("[", 20_000), "max depth")
	check(strings.Repeat("#", limit+1), "over the limit of 1.0 MiB")
	if err := Load(t.TempDir(), limit, 1, new(sample), ""); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("a folder gave %v", err)
	}
}

func TestAccepted(t *testing.T) {
	for _, text := range []string{
		"---\non: true\n---\n", "\ufeffon: true\r\n", "\xff\xfeo\x00n\x00:\x00 \x00y\x00e\x00s\x00",
		"on: true\nany: " + keys(MaxKeys), "on: true\n" + strings.Repeat("#", limit-9),
	} {
		if s, err := load(t, text); err != nil || !s.On {
			t.Errorf("%.40q: %v", text, err)
		}
	}
}

// FuzzParse checks that a refusal is worded, and that what is accepted can be decoded without a panic.
func FuzzParse(f *testing.F) {
	for text := range refused {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		top, err := Parse("a.yaml", []byte(text))
		if top != nil {
			_ = top.Decode(new(any))
		}
		if err != nil && (ir.AsError(err, "").Hint == "" || !strings.HasPrefix(err.Error(), "a.yaml")) {
			t.Errorf("%#v", err)
		}
	})
}

func BenchmarkGrowth(b *testing.B) {
	for shape, item := range map[string]string{"words": "word, ", "mappings": keys(5) + ", "} {
		for _, times := range []int{1, 10} {
			data := []byte("any: [" + strings.Repeat(item, 1000*times) + "]")
			b.Run(fmt.Sprintf("%s/%dx", shape, times), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if top, err := Parse("", data); err != nil || top.Decode(new(sample)) != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
