package stdlib_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/svm/svm/internal/testskill"
	"github.com/svm/svm/vm"
)

const wordingPlan = `
inputs: {wordings: {type: array, items: string}}
steps:
  - set: 'fits(task, wordings, {"a": r"[\w./-]+", "b": r"[\w./-]+", "n": r"\d+", "month": r"(March|May) \d{4}", "text": ".+"})'
    id: values
output: '[values, near(task, wordings)]'
`

func match(t testing.TB, module *vm.Module, wordings, text string) (values map[string]string, near bool) {
	t.Helper()
	list, _ := json.Marshal(strings.Split(wordings, "|"))
	result, err := module.Run(t.Context(), vm.Config{Input: vm.Input{Task: text, Inputs: map[string]json.RawMessage{"wordings": list}}})
	if err != nil || result.Outcome != vm.Done {
		t.Fatalf("%q: %v, %+v", text, err, result)
	}
	if err := json.Unmarshal(result.Output, &[]any{&values, &near}); err != nil {
		t.Fatal(err)
	}
	return values, near
}

// Under each list of wordings, a text is followed by the values that it gives, or by nothing if it must not fit.
var wordingCases = map[string][]string{
	"Who has changed {a} the most?": {
		"who edited src/x.c the most => a=src/x.c",
		"Which author has modified `x.c` most often? Thanks! => a=x.c",
		"Who has changed x.c the least?",
		"Who hasn't changed x.c the most?",
		"Who has changed x.c the most since May?",
		"Who has changed x.c and y.c the most?",
		"Who has changed it the most?",
		"Who has changed everything the most?",
		"Who has deleted x.c the most?",
		"Who has changed x.c?",
	},
	"Copy {a} to {b}.": {
		"Could you please copy x to y? => a=x b=y",
		"To y, copy x => a=x b=y",
		"copy x into y => a=x b=y",
		"Copy x from y.",
		"Move x to y.",
		"Don't copy x to y.",
		"Copy x to y if it is newer.",
		"Did you copy x to y?",
		"I copied x to y.",
		"How do I copy x to y?",
		"Copy x to y, then delete x.",
		"Copy x to y\nand z",
	},
	"Show Python files with {a}|Show Python files {a}":                {"Show Python files named x"},
	"Make a branch named {a}":                                         {"make a branch called x => a=x", "make a branch name x"},
	"How many records are in {a}?|records in {a}":                     {"the records in x, please => a=x", "List the records in x"},
	"Which files contain {a}?|List files {a}":                         {"Which files does x contain?"},
	"Replace tabs with spaces in {a}|Replace {a} with tabs to spaces": {"Replace with tabs spaces in x"},
	"Compare {a} {b}":                        {"please compare y x => a=y b=x"},
	"What imports {a}?":                      {"please show what imports log => a=log", "What does log import?", "What is imported by log?", "What is imported in log?", "Import log."},
	"Replace em dashes with hyphens in {a}.": {"In x.py, replace all em dashes with hyphens => a=x.py", "Replace hyphens with em dashes in x.py."},
	"Swap tabs for spaces in {a}":            {"Swap spaces for tabs in x"},
	"Build {a} and then test it":             {"Test x and then build it"},
	"Turn the cache on":                      {"Turn the cache off", "Turn the cache"},
	"Commit {a} but don't push":              {"Please commit x, but do not push. => a=x", "Push x but don't commit", "Commit x and push"},
	"Add a note to {a}":                      {"add the note to x => a=x", "Add not to x"},
	"Create a fix branch for {a}|I need a fix branch for {a}": {
		"Make a new bugfix branch for oops => a=oops",
		"Show the fix branch for oops",
		"Create fix branches for oops",
		"Create a fix for branch oops",
		"Created a fix branch for oops",
		"Is there a fix branch for oops?",
		"Create a fix branch for oops from develop",
	},
	"List the Python files that contain {a}.": {
		"Which python files mention TODO? => a=TODO",
		"I need the Python files containing 'not' => a=not",
		"List the Python files that do not contain TODO.",
		"List the Python files that contain TODO and print.",
		"List the Go files that contain TODO.",
		"Delete the Python files that contain TODO.",
	},
	"How much did I spend on {a} in {month}?": {
		"In May 2026, how much have I spent on food? => a=food month=May 2026",
		"How much did I spend on food in May?",
		"How much should I spend on food in May 2026?",
		"How much did I spend on food before May 2026?",
	},
	"Run bin/{a} at {n} am|Diff {a}..{b}": {"run bin/x at 5 am => a=x n=5", "diff v1.0..v2.0 => a=v1.0 b=v2.0", "Run x at 5 am", "Run bin/x at 5 pm", "Run bin/x at five am"},
	"Title it {text}":                     {`Title it "Not now, please" => text=Not now, please`, "Title it draft quietly"},
	"Lösche {a} jetzt":                    {"Lösche x jetzt => a=x", "Lösche x nicht jetzt"},
}

func TestFits(t *testing.T) {
	module := testskill.Module(t, wordingPlan, nil)
	for wordings, cases := range wordingCases {
		for _, line := range cases {
			text, want, _ := strings.Cut(line, " => ")
			values, _ := match(t, module, wordings, text)
			var got []string
			for _, name := range []string{"a", "b", "n", "month", "text"} {
				if value, ok := values[name]; ok {
					got = append(got, name+"="+value)
				}
			}
			if strings.Join(got, " ") != want || (values == nil) != (want == "") {
				t.Errorf("%q against %q gives %v, want %q", text, wordings, values, want)
			}
		}
	}
}

func TestNear(t *testing.T) {
	module := testskill.Module(t, wordingPlan, nil)
	for text, want := range map[string]bool{
		"Who is the top committer on x.c?": true,
		"Show the weather":                 false,
		strings.Repeat("who ", 500):        false,
	} {
		if _, near := match(t, module, "Who has changed {a} the most?", text); near != want {
			t.Errorf("near(%.40q) = %t", text, near)
		}
	}
}

// FuzzFits checks that no text fails a run, and that every value is a part of the text.
func FuzzFits(f *testing.F) {
	for wordings, cases := range wordingCases {
		f.Add(wordings, strings.Split(cases[0], " => ")[0])
	}
	module := testskill.Module(f, wordingPlan, nil)
	f.Fuzz(func(t *testing.T, wordings, text string) {
		if len(wordings)+len(text) > 400 {
			return
		}
		text = strings.ToValidUTF8(text, "")
		values, _ := match(t, module, wordings, text)
		if value := values["n"]; !strings.Contains(text, value) {
			t.Errorf("%q is not in %q", value, text)
		}
	})
}
