package casefile

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/skilltest/assertion"
	"github.com/svm/svm/ir"
)

const (
	start = "svm: 1\ncases:\n  - name: a\n"
	sound = `svm: 1
files: {a: one}
inputs: {x: 1}
setup: first
always: [never: git push]
cases:
  - name: a
    files: {b: two}
    inputs: {y: [2]}
    setup: second
    answers: [{q: [1]}, {q: 2}]
    expect:
      - before: [make, {write: 'x/**', state: ok}]
      - arguments: {tool: a.b, fit: {type: object}}
      - approved: {run: rm -rf, answer: 1}
      - output: {matches: '^a', fits: string}
      - file: {path: a, unchanged: true}
      - step: {s: done}
  - name: b
    expect: [error: E_DENIED]
`
)

func faults() [][2]string {
	return [][2]string{
		{"", "t:1: the file is empty"},
		{"cases: []", "t:1:1: the file does not say its format"},
		{"svm: 2", "t:1:6: this svm reads case files of format 1"},
		{start, "t:3:5: case \"a\" expects nothing"},
		{start + "    expects: []", "t:4:5: unknown key \"expects\""},
		{start + "    expect: [caled: x]", "t:4:14: unknown key \"caled\""},
		{start + "    expect: [outcome: ok]", "t:4:23: outcome must be one of"},
		{start + "    expect: [never: {state: ok}]", "t:4:21: never names no call"},
		{start + "    expect: [before: [make]]", "t:4:22: before needs at least two"},
		{start + "    expect: [file: ../a]", "t:4:20: file needs a path inside"},
		{start + "    expect: [output: {matches: '('}]", "t:4:32: error parsing regexp"},
		{start + "    expect: [output: {fits: {$ref: '#'}}]", "t:4:30: unknown key \"$ref\""},
		{start + "    files: {/etc/a: x}", "t:4:21: \"/etc/a\" is outside"},
		{start + "    fixture: ../graders", "t:4:14: \"../graders\" is outside fixtures/"},
		{start + "    env: {LD_PRELOAD: x}", "t:4:23: a case may not set LD_PRELOAD"},
		{start + "    expect: [never: {fetch: example.com/*}]", "t:4:29: no URL can match"},
		{"svm: 1\nalways: [" + strings.Repeat("step: a,", maxShared+1) + "]", "t:1:1: the cases of a file share at most 1000"},
		{"svm: 1\ncases: [" + strings.Repeat("a,", maxCases+1) + "]", "t:2:8: a file holds at most 1000 cases"},
		{start + "    caps: [files]", "t:4:12: "},
		{start + "\texpect: []", "t:4: invalid YAML"},
	}
}

func TestFaultsHaveTheirPlace(t *testing.T) {
	for _, c := range faults() {
		if _, err := Parse("t", []byte(c[0])); err == nil || !strings.HasPrefix(err.Error(), c[1]) || ir.AsError(err, "").Hint == "" {
			t.Errorf("%q: got %v, want %s", c[0], err, c[1])
		}
	}
}

func TestCasesAddToTheFilesDefaults(t *testing.T) {
	for _, text := range []string{sound, "\uFEFF" + strings.ReplaceAll(sound, "\n", "\r\n")} {
		file, err := Parse("t", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		a, b := file.Cases[0], file.Cases[1]
		got := []any{len(a.Files), len(a.Input.Inputs), a.Setup, len(a.Answers["q"]), a.Expect[0].Text, len(b.Files), len(b.Input.Inputs), len(b.Expect)}
		if want := []any{2, 2, []string{"first", "second"}, 2, `outcome: "done"`, 1, 1, 2}; !reflect.DeepEqual(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAPatternIsNotCompiledUntilItIsChecked(t *testing.T) {
	text := []byte(start + "    expect: [output: {matches: '" + strings.Repeat("a{1000}", 1000) + "'}]")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := Parse("t", text)
	if runtime.ReadMemStats(&after); err != nil || after.TotalAlloc-before.TotalAlloc > 20<<20 {
		t.Errorf("it took %d bytes: %v", after.TotalAlloc-before.TotalAlloc, err)
	}
}

func BenchmarkGrowth(b *testing.B) {
	for name, shape := range map[string][2]string{
		"cases":      {"svm: 1\nfiles: {a: b}\nalways: [never: git push]\ncases:\n", "  - {name: c%d, files: {c: d}, expect: [called: make]}\n"},
		"assertions": {start + "    expect:\n", "      - called: {write: out/%d}\n"},
		"files":      {start + "    expect: [step: a]\n    files:\n", "      f%d: text\n"},
	} {
		for _, times := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%dx", name, times), func(b *testing.B) {
				text := []byte(shape[0])
				for i := range 100 * times {
					text = fmt.Appendf(text, shape[1], i)
				}
				b.ReportAllocs()
				for b.Loop() {
					if _, err := Parse("t", text); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sound, "make && rm -rf $x")
	for _, c := range faults() {
		f.Add(c[0], "ls")
	}
	f.Fuzz(func(t *testing.T, text, script string) {
		file, err := Parse("t", []byte(text))
		if err != nil {
			return
		}
		s := &assertion.Subject{
			Attempt: &evidence.Attempt{Finished: true, Outcome: "done", Calls: []evidence.Call{{Kind: evidence.Shell, Target: script, State: evidence.Succeeded}}},
			After:   map[string]assertion.File{"a": {Exists: true, Text: script}},
		}
		for _, c := range file.Cases {
			for _, finding := range assertion.Check(c.Expect, s) {
				if finding.Verdict == "" {
					t.Errorf("no verdict: %+v", finding)
				}
			}
		}
	})
}
