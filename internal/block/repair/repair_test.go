package repair

import (
	"strings"
	"testing"

	"github.com/svm/svm/internal/block/cycle"
	"github.com/svm/svm/internal/block/shelf"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
)

func TestLimits(t *testing.T) {
	const python = `python3 -c 'import json; print(json.load(open("a.json"))["data"]["items"])'`
	for _, c := range []struct {
		kind                    ir.Kind
		text, old, new, refusal string
	}{
		{ir.Run, "jq .data.items a.json", "items", "list", ""},
		{ir.Run, python, `["items"]`, `["page"]["list"]`, ""},
		{ir.Run, "wc -l logs/${{ day }}.log", "logs/", "var/logs/", ""},
		{ir.Run, "wc -l ${{ file }}", "${{", "logs/${{", ""},
		{ir.Run, "wc -l ${{ folder }}/a.log", "/a.log", "/old/a.log", ""},
		{ir.Fetch, "https://a.example/v1/items?q=${{ q }}", "v1", "v2", ""},
		{ir.Set, `json.decode(r.text).get("total")`, "total", "sum", ""},

		{ir.Run, "jq .a a.json", "jq", "yq", "widen grants"},
		{ir.Run, "cat a.json", "a.json", "/etc/passwd", "widen grants"},
		{ir.Run, "cat data/a.json", "data", "$HOME", "widen grants"},
		{ir.Run, "cat a.json", "a.json", "a.json > b.json", "widen grants"},
		{ir.Run, "curl https://a.example/x", "a.example", "b.example", "widen grants"},
		{ir.Fetch, "https://a.example/x", "a.example", "a.example.b.example", "widen grants"},
		{ir.Read, "data/a.json", "data", "~/.ssh", "widen grants"},
		{ir.Run, "cp a.json b.json", "cp", "rm", "deletion"},
		{ir.Run, "rm -r build/old", "build/old", "src", "deletion"},
		{ir.Run, "find logs -print", "-print", "-delete", "deletion"},
		{ir.Run, `python3 -c 'import os; os.listdir("a")'`, "listdir", "remove", "deletion"},
		{ir.Run, "make check", "check", "check || true", "weaken a gate"},
		{ir.Run, "npm test", "test", "help", "weaken a gate"},
		{ir.Run, "grep -q ok a.txt", "-q", "-v", "never rule"},
		{ir.Check, "tests.code == 0", "code", "failed", "weaken a gate"},
		{ir.Confirm, "Deploy to production?", "production", "staging", "weaken a gate"},
		{ir.Set, `r.status == "passed"`, "passed", "failed", "weaken a gate"},
		{ir.Run, "make check", "check", "check &", "skip the journal"},
		{ir.Run, "make check", "make", "nohup make", "skip the journal"},
		{ir.Write, "out/a.yaml", "out/a", ".svm/policy", "skip the journal"},
		{ir.Run, "make check", "absent", "x", "changes nothing"},
	} {
		step := &plantree.Step{Kind: c.kind, Main: plantree.Text{Src: c.text}}
		next, err := Limits{}.Apply(step, Edit{Old: c.old, New: c.new})
		switch {
		case step.Main.Src != c.text:
			t.Errorf("%s: the step itself was changed", c.text)
		case c.refusal == "" && (err != nil || next.Main.Src != strings.ReplaceAll(c.text, c.old, c.new)):
			t.Errorf("%s with %s: %v", c.text, c.new, err)
		case c.refusal != "" && (err == nil || !strings.Contains(err.Error(), c.refusal)):
			t.Errorf("%s with %s: want %q, got %v", c.text, c.new, c.refusal, err)
		}
	}
}

func TestCompare(t *testing.T) {
	const plan = "svm: 1\nnever: [{run: git push}]\nsteps:\n  - {id: a, read: data/a}\n  - check: a.text != ''\n  - confirm: Go on?\n"
	compile := func(plan string) *ir.Program {
		source, err := lower.FromFiles("s", []ir.File{{Path: "SKILL.md", Data: []byte("Do it.\n")}})
		if err != nil {
			t.Fatal(err)
		}
		program, _, err := lower.Compile(source, lower.Options{Plan: []byte(plan)})
		if err != nil {
			t.Fatal(err)
		}
		return program
	}
	for _, c := range [][3]string{
		{"data/a", "data/b", ""},
		{"data/a", "private/a", "it wants"},
		{"read: data/a", "fetch: 'https://a.example'", "it imports"},
		{"git push", "git push --force", "never rule"},
		{"a.text != ''", "'True'", "weaken a gate"},
		{"  - confirm: Go on?\n", "", "weaken a gate"},
		{"confirm: Go on?", "{confirm: 'Go on?', if: 'False'}", "weaken a gate"},
	} {
		err := Compare(compile(plan), compile(strings.Replace(plan, c[0], c[1], 1)), func(grant string) bool { return strings.Contains(grant, "data") })
		if (err == nil) != (c[2] == "") || err != nil && !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: got %v", c, err)
		}
	}
}

func TestOnlyTriggersCallForARepair(t *testing.T) {
	for kinds, due := range map[string]bool{"contract": true, "shape": true, "format": false, "format format": true, "drift": false, "drift drift": true, "": false} {
		e := &cycle.Entry{Standing: shelf.Standing{State: shelf.Promoted, Recent: "hdd"}}
		for kind := range strings.FieldsSeq(kinds) {
			e.Triggers = append(e.Triggers, shelf.Trigger{Kind: kind})
		}
		if (Due(e) != nil) != due {
			t.Errorf("%q: want %t", kinds, due)
		}
		if e.Pinned = true; Due(e) != nil {
			t.Errorf("%q: a pinned version is due", kinds)
		}
	}
}
