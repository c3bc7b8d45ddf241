package block

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

func TestPlaySaysWhyItDeclines(t *testing.T) {
	b, err := Compile([]byte(`svm: 1
steps:
  - {id: job_1, check: task != "other"}
  - {id: guard_1, check: task != "moved"}
  - id: call_1
    run: cat ${{ task }}
  - set: json.decode(call_1.stdout)["items"]
`), vm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	one := 1
	for _, c := range []struct {
		task   string
		result vm.ToolResult
		want   string
	}{
		{"a; b", vm.ToolResult{OK: true, Stdout: `{"items": 2}`}, `{"result":2}`},
		{"other", vm.ToolResult{}, string(OtherTask)},
		{"moved", vm.ToolResult{}, string(Drift)},
		{"a", vm.ToolResult{Code: &one}, string(Contract)},
		{"a", vm.ToolResult{Error: &vm.ToolError{Message: "refused"}}, string(Contract)},
		{"a", vm.ToolResult{OK: true, Stdout: `{"list": 2}`}, string(Shape)},
		{"a", vm.ToolResult{OK: true, Stdout: "{\n[… 9 bytes are left out; x …]\n}"}, string(Shape)},
		{"a", vm.ToolResult{OK: true, Stdout: `<html>`}, string(Format)},
	} {
		slot := &vm.Slot{Kind: vm.KindAgent, Tools: []vm.Tool{{Name: "sh"}}, Values: map[string]string{"task": c.task}}
		m, err := b.Play(t.Context(), slot, Options{})
		if err == nil && m.Decline == nil {
			if shown := string(Readable(m.Value)); strings.Contains(shown, "__svm") || !strings.Contains(string(m.Value), `"values":[["`+c.task) {
				t.Errorf("the move %s is shown as %s", m.Value, shown)
			}
			slot.Turns = []vm.Turn{{Results: []vm.ToolResult{c.result}}}
			m, err = b.Play(t.Context(), slot, Options{State: m.State})
		}
		if err != nil {
			t.Fatal(err)
		}
		got := string(m.Value)
		if m.Decline != nil {
			got = string(m.Decline.Reason)
		} else if again, _ := b.Play(t.Context(), slot, Options{State: m.State}); again.Decline == nil {
			t.Error("the block answers again after its result was rejected")
		}
		if got != c.want {
			t.Errorf("%s, %+v: got %s, want %s", c.task, c.result, got, c.want)
		}
	}
	if m, _ := b.Play(t.Context(), &vm.Slot{Kind: vm.KindAgent}, Options{}); m.Decline == nil {
		t.Error("the block plays in a slot that has no shell")
	}
}

func TestClassify(t *testing.T) {
	skill := &ir.Program{Files: []ir.File{
		{Path: "add.py", Data: []byte("import csv, sys\nfrom pathlib import Path\nPath('a').write_text('b')\n")},
		{Path: "post.py", Data: []byte("import json\nimport urllib.request\n")},
		{Path: "tidy.sh", Data: []byte("rm -f *.o\n")},
	}}
	for script, want := range map[string]string{
		"git log | head; jq . a":                       "only reads",
		"mkdir a && git commit -m x >log":              "writes",
		"sed -i s/a/b/ f; perl -i -pe 's/a/b/' f":      "writes",
		"python3 /s/add.py x":                          "writes",
		"git checkout -b a; zip -r a.zip a":            "writes",
		"awk -F, -v n=1 '{print $n}' a >b":             "writes",
		"rm a":                                         "writes, deletes",
		"find . -name x -delete":                       "writes, deletes",
		"git checkout -- a":                            "writes, deletes",
		"git branch -D a":                              "writes, deletes",
		"sh /s/tidy.sh":                                "writes, deletes",
		`python3 -c 'import os; os.remove("a")'`:       "writes, deletes",
		"git push":                                     "writes, sends data out",
		"chmod +x a":                                   "writes, changes permissions",
		"python3 /s/post.py":                           "writes, runs post.py",
		"make":                                         "writes, runs make",
		"python3 local.py":                             "writes, runs python3",
		"python3 local.py -c; python3 -c 'print(1)'":   "writes, runs python3",
		`awk 'BEGIN{system("x")}'`:                     "writes, runs awk",
		"./mkdir a":                                    "writes, runs mkdir",
		"node -e 'require(\"child_process\").fork(1)'": "writes, runs a JavaScript program",
		"$tool a":                                      "runs a script that cannot be read",
	} {
		got := Classify([]Case{{Situation: Situation{SkillDir: "/s"}, Calls: []Exchange{{Call: newCall("sh", "script", script)}}}}, skill)
		if got.String() != want || got.NeedsPerson() != (want != "writes" && want != "only reads") {
			t.Errorf("%s: %s, want %s", script, got, want)
		}
	}
}

func TestOptionsThatDeleteOrRunNeedAPerson(t *testing.T) {
	for _, script := range []string{
		"tar cf d.tar --rem d", "git notes remove HEAD", "git branch --del x", "git commit --am -m x", "git merge --abort", "git checkout -fb x",
		"zip -m a.zip a", "zip -rm a.zip a", "zip --move a.zip a", "zip -d a.zip a", "zip -T -TT cmd a.zip a", "sort --compress-program=cmd -o b a",
		"awk -f prog a", "awk --file=prog a >b", "sed -f prog a", "sed -nf prog a >b", "sed --file=prog -i a", "sed '{s/a/b/e}' a >b",
	} {
		if got := Classify([]Case{{Calls: []Exchange{{Call: newCall("sh", "script", script)}}}}, nil); !got.NeedsPerson() {
			t.Errorf("%s %s", script, got)
		}
	}
}

func TestOneCaseOfAFixedURLSendsNothing(t *testing.T) {
	for url, sends := range map[string]bool{"https://example.com/v2": false, "https://example.com/${{ task }}": true} {
		b, err := Compile([]byte("svm: 1\nsteps:\n  - id: call_1\n    fetch: "+url+"\n"), vm.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := b.Classify([]Case{{Calls: []Exchange{{Step: "call_1", Call: newCall("fetch", "url", url)}}}}, nil); got.Sends != sends {
			t.Errorf("%s %s", url, got)
		}
	}
}

func TestVet(t *testing.T) {
	for plan, refused := range map[string]bool{
		"run: cat /home/a/p/x docs/y /dev/null /tmp/z": false,
		"run: curl -H \"Authorization: Bearer $T\" x":  false,
		"run: grep token: a":                           false,
		"run: cat /home/a/other/x":                     true,
		`text: "a\nghp_abc1defghijklmnopq"`:            true,
		"run: cat ../other/x":                          true,
		"run: login password=hunter2abc":               true,
		"run: git clone https://a:b@example.com/x":     true,
		"run: echo svm_secret_KEY_0_ab":                true,
	} {
		if err := Vet([]byte(plan), nil, "/home/a/p"); (err != nil) != refused {
			t.Errorf("%s: %v", plan, err)
		}
	}
	if Vet(nil, []Case{{Result: json.RawMessage(`"ghp_` + strings.Repeat("a1", 18) + `"`)}}, "/p") == nil {
		t.Error("a case may hold a key")
	}
}
