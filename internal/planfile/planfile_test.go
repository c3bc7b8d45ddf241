package planfile

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
)

// Errors are tested with those of package check, from testdata/plans.

func everyKey(t testing.TB) string {
	data, err := os.ReadFile("../../testdata/plans/every-key.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func mustParse(t testing.TB, src string) *plantree.Plan {
	t.Helper()
	p, diagnostics := Parse("plan", []byte(src))
	if p == nil {
		t.Fatalf("%v in\n%s", diagnostics, src)
	}
	return p
}

// unplace clears the positions in a plan, but not those in its skill.
func unplace(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			unplace(v.Elem())
		}
	case reflect.Slice:
		for i := range v.Len() {
			unplace(v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).Name == "Pos" {
				v.Field(i).SetZero()
			} else {
				unplace(v.Field(i))
			}
		}
	}
}

func same(a, b *plantree.Plan) bool {
	unplace(reflect.ValueOf(a))
	unplace(reflect.ValueOf(b))
	return reflect.DeepEqual(a, b)
}

func TestFormatIsStable(t *testing.T) {
	src := everyKey(t)
	if got := string(Format(mustParse(t, src))); got != src {
		t.Errorf("got\n%s", got)
	}
}

func TestSavedForms(t *testing.T) {
	src := everyKey(t)
	crlf := strings.ReplaceAll(src, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(src)
	for i, form := range []string{"\ufeff" + src, crlf, little, big, src + "---\n", strings.TrimSpace(src)} {
		if !reflect.DeepEqual(mustParse(t, form), mustParse(t, src)) {
			t.Errorf("form %d reads differently", i)
		}
	}
}

func TestShortForms(t *testing.T) {
	for short, long := range map[string]string{
		`set: true`:                        `set: 'True'`,
		`set: null`:                        `set: None`,
		`return:`:                          `return: None`,
		`set: 3`:                           `set: '3'`,
		`run: true`:                        `run: 'true'`,
		`set: ${{ a.b }}`:                  `set: a.b`,
		`set: ["a", b, 1, null]`:           `set: '["a", b, 1, None]'`,
		`set: {a: 'x', b: ["${{ y }}"]}`:   `set: '{"a": "x", "b": [y]}'`,
		"set:\n  a: 'len(x)'":              `set: '{"a": len(x)}'`,
		"ask: a\nwith: b\nreturns: string": "ask: a\nwith: [b]\nreturns: {type: string}",
		"ask: a\nreturns: {const: 0x10}":   "ask: a\nreturns: {enum: [16]}",
		"call: a\nwith: {b: c}":            "call: a\nargs: {b: c}",
		"run: a\nok: 1\ntimeout: 90":       "run: a\nok: [1]\ntimeout: 1m30s",
		"<<: {run: a, id: x}\nid: y":       "run: a\nid: y",
		"run: &a ls\nstdin: *a":            "run: ls\nstdin: ls",
	} {
		plan := func(step string) *plantree.Plan {
			return mustParse(t, "svm: 1\nsteps:\n- "+strings.ReplaceAll(step, "\n", "\n  "))
		}
		if !same(plan(short), plan(long)) {
			t.Errorf("%q differs from %q", short, long)
		}
	}
}

func TestTextPositions(t *testing.T) {
	for value, want := range map[string]string{
		"x": "3:8", "'x'": "3:9", `&a  "x"`: "3:13", "\n    x": "4:5", "${{  x }}": "3:13",
		"|\n      x": "4:7", "|2 # note\n      x": "4:5", ">-\n\n     x": "4:6",
	} {
		if got := mustParse(t, "svm: 1\nsteps:\n- set: "+value).Entries[0].Steps[0].Main.Pos.String(); got != "plan:"+want {
			t.Errorf("%q is at %s, want %s", value, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	bomb := "svm: 1\na0: &a0 [x, x]\n"
	for i := 1; i < 99; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for src, want := range map[string]string{
		bomb:                            "aliases expanded",
		strings.Repeat(" ", maxBytes+1): "the limit is 4 MiB",
		"steps: " + strings.Repeat("[", 200) + strings.Repeat("]", 200): "levels deep",
		"svm:\u00a01\nsteps: []":                          "no-break space",
		"svm: 1\nsteps: [{steps: [], parallel: true}]":    "how many may overlap",
		"svm: 1\nsteps: [{run: a, on_failure: continue}]": "did you mean on_error?",
		"# nothing\n":              "is empty",
		"svm: 1\nrules: caf\xe9\n": "not UTF-8",
		"svm: 1\nrules: \x1b\n":    "U+001B",
		"svm: 1\n---\nsteps: []":   "second YAML document",
		"```yaml\nsvm: 1\n```":     "Markdown fence",
	} {
		p, diagnostics := Parse("plan", []byte(src))
		if p != nil || len(diagnostics) != 1 || !strings.Contains(diagnostics[0].Message+diagnostics[0].Hint, want) {
			t.Errorf("%.30q: got %v, want %s", src, diagnostics, want)
		}
	}
}

func checkText(t *testing.T, s string) {
	if s == "" {
		return
	}
	text := plantree.Text{Src: s}
	valid := strings.ToValidUTF8(s, "?") // types are JSON
	raw, _ := json.Marshal(valid)
	p := &plantree.Plan{
		Rules: text, Needs: ir.Needs{Commands: []string{s, s}},
		Inputs: []ir.Field{{Name: s, Type: &ir.Type{Description: valid, Default: raw, Type: ir.Names{"object"}, Properties: ir.Fields{{Name: valid, Type: &ir.Type{}}}}}},
		Entries: []*plantree.Entry{{Name: s, Output: text, Steps: []*plantree.Step{
			{Kind: ir.Run, Main: text, From: s},
			{Kind: ir.Ask, Main: text, If: text, With: []plantree.Text{text, text}},
			{Kind: ir.Tool, Main: text, Args: []plantree.Binding{{Name: s, Value: text}}},
		}}},
	}
	if src := string(Format(p)); !same(mustParse(t, src), p) {
		t.Fatalf("%q changed in\n%s", s, src)
	}
}

var awkward = []string{
	"a", " ", "  ", "\n", "\n", "\t", "\r", "'", `"`, `\`, ":", ": ", "#", " #", "- ", "---", "...", "|", ">", "!", "&", "*", "?", ",", "[", "}", "%",
	"${{ x }}", "true", "True", "null", "~", "1", "010", "1e3", "2024-01-01", "<<", "=", "é", "✅", "😀", "\x00", "\x7f", "\xff",
	"\u0085", "\u00a0", "\u2028", "\ufeff", "\u202e", strings.Repeat("long ", 250),
}

func TestAnyTextSurvives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		var s string
		for range 1 + random.IntN(5) {
			s += awkward[random.IntN(len(awkward))]
		}
		checkText(t, s)
	}
}

func FuzzText(f *testing.F) {
	for _, s := range awkward {
		f.Add(s)
	}
	f.Fuzz(checkText)
}

func FuzzParse(f *testing.F) {
	f.Add(everyKey(f))
	f.Add("svm: 1\nsteps: [&a {set: [1, {b: c}]}, *a, {<<: *a, id: x}]")
	f.Fuzz(func(t *testing.T, src string) {
		p, diagnostics := Parse("plan", []byte(src))
		if (p == nil) == (len(diagnostics) == 0) {
			t.Fatalf("plan %v with %v", p, diagnostics)
		}
		if p != nil {
			once := string(Format(p))
			if twice := string(Format(mustParse(t, once))); twice != once {
				t.Fatalf("%s\nbecame\n%s", once, twice)
			}
		}
	})
}

func TestSchemaHasTheParsersKeys(t *testing.T) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(Schema, &schema); err != nil {
		t.Fatal(err)
	}
	want := map[*jsonschema.Schema]string{
		&schema: planKeys, schema.Defs["entry"]: entryKeys, schema.Defs["operator"]: operatorKeys, schema.Defs["never"]: neverKeys,
		schema.Defs["needs"]: needsKeys, schema.Defs["retry"].AnyOf[1]: retryKeys, schema.Defs["keywords"]: typeKeys + " " + annotationKeys,
	}
	for _, spec := range kinds {
		want[schema.Defs[string(spec.kind)+"Step"]] = fmt.Sprint(spec.kind, " ", commonKeys, " ", strings.Join(spec.keys, " "))
	}
	for s, keys := range want {
		if got := slices.Sorted(maps.Keys(s.Properties)); !slices.Equal(got, slices.Sorted(strings.FieldsSeq(keys))) {
			t.Errorf("the schema has %v, the parser %s", got, keys)
		}
	}
}

// TestSchemaAgrees removes and replaces each value of a plan that has every key.
func TestSchemaAgrees(t *testing.T) {
	t.Parallel()
	var schema jsonschema.Schema
	var doc map[string]any
	var samples []any
	const values = `[null, true, 1, -1.5, "", "x", "any", [], ["x"], {}]`
	for _, err := range []error{json.Unmarshal(Schema, &schema), yaml.Unmarshal([]byte(everyKey(t)), &doc), json.Unmarshal([]byte(values), &samples)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	var mutate func(plan, within any)
	mutate = func(plan, within any) {
		compare := func(change string) {
			data, _ := json.Marshal(plan)
			p, diagnostics := Parse("plan", data)
			if err := resolved.Validate(plan); (err == nil) != (p != nil) {
				t.Errorf("%s: schema accepts: %v; parser: %v", change, err == nil, diagnostics)
			}
		}
		switch v := within.(type) {
		case []any:
			for _, element := range v {
				mutate(plan, element)
			}
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(v)) {
				old := v[key]
				delete(v, key)
				compare("without " + key)
				for _, v[key] = range samples {
					compare(fmt.Sprintf("%s: %#v", key, v[key]))
				}
				v[key] = old
				mutate(plan, old)
			}
		}
	}
	// Small plans keep this quick.
	for _, step := range doc["steps"].([]any) {
		mutate(map[string]any{"svm": 1, "steps": []any{step}}, step)
	}
	doc["steps"] = []any{}
	for key, value := range doc {
		plan := map[string]any{"svm": 1, "steps": []any{}, key: value}
		mutate(plan, plan)
	}
}
