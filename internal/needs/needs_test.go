package needs

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
)

var bundled = map[string]string{
	"scripts/a.py": "\ufeff\"\"\"Doc.\r\nimport in_string\r\n\"\"\"\r\nimport os, yaml as y  # import in_comment\r\n" +
		"from PIL import (\r\n  Image,\r\n)\r\nfrom helper import f\r\nKEY = os.environ['API_KEY']\r\n" +
		"try:\r\n  import ujson\r\nexcept ImportError:\r\n  ujson = None\r\n" +
		"try:\r\n  import lxml\r\nexcept ImportError:\r\n  print('install it')\r\n  sys.exit(1)\r\ndef late():\r\n  import torch\r\n",
	"scripts/helper.py": "from __future__ import annotations\nimport requests, a\nfrom google.cloud import storage\n",
	"scripts/inline.py": "#!/usr/bin/env python3\n# /// script\n# requires-python = \">=3.10\"\n# dependencies = [\n#   \"PyYAML>=6\",\n# ]\n# ///\nimport yaml\n",
	"scripts/far.py":    "import sys\nsys.path.append('../../lib')\nimport shared_thing, numpy\n",
	"scripts/m.mjs": "import fs from 'node:fs';\nimport {\n a\n} from \"@x/y/z\";\n// import 'in-comment'\n/* it's */ const t = `import 'in-text'`;\n" +
		"import './lib.js';\ntry { await import('optional') } catch {}\nimport path from 'path';\n",
	"scripts/lib.js":    "const docx = require('docx');\nconst lazy = () => require('lazy');\n",
	"scripts/strict.sh": "#!/bin/bash\nset -euo pipefail\njq .\nbash scripts/strict.sh\n",
	"scripts/loose.sh":  "#!/bin/sh\njq .\n",
}

func load(t testing.TB, files map[string]string) *skill.Skill {
	t.Helper()
	var list []ir.File
	if files["SKILL.md"] == "" {
		list = []ir.File{{Path: "SKILL.md", Data: []byte("# Demo\n")}}
	}
	for name, text := range files {
		list = append(list, ir.File{Path: name, Data: []byte(text)})
	}
	s, err := skill.Parse("demo", list)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func run(script string) *plantree.Step {
	return &plantree.Step{Kind: ir.Run, Main: plantree.Text{Src: script}}
}

func planOf(steps ...*plantree.Step) *plantree.Plan {
	return &plantree.Plan{Entries: []*plantree.Entry{{Steps: steps}}}
}

func describe(n ir.Needs) string {
	var words []string
	for i, list := range lists(&n) {
		for _, item := range *list {
			words = append(words, []string{"", "py:", "npm:", "path:", "$"}[i]+item)
		}
	}
	return strings.Join(words, " ")
}

func TestScripts(t *testing.T) {
	s := load(t, bundled)
	for script, want := range map[string]string{
		`git log | jq . | sort`: "git jq",
		`command -v rg && rg x; fd || find .; if [ -f a ]; then cargo test; fi`: "",
		`python3 ${{ skill_dir }}/scripts/a.py`:                                 "python3 py:pyyaml py:pillow py:requests py:lxml $API_KEY",
		`API_KEY=1 python -u scripts/helper.py`:                                 "python py:requests py:pyyaml py:pillow py:lxml",
		`"${{ skill_dir }}/scripts/inline.py"`:                                  "python3 python3>=3.10 py:pyyaml>=6",
		`uv run scripts/inline.py`:                                              "uv",
		`.venv/bin/python scripts/a.py`:                                         "",
		`python3 scripts/far.py`:                                                "python3 py:numpy",
		`python3 -m scripts.far; python3 -m http.server`:                        "python3 py:numpy",
		`node scripts/m.mjs`:                                                    "node npm:@x/y npm:docx",
		`scripts/strict.sh`:                                                     "jq",
		`sh scripts/loose.sh`:                                                   "",
		`pip install pyyaml; python3 scripts/a.py`:                              "pip",
		"python3 - <<'EOF'\nimport pandas, my_module\nEOF":                      "python3 py:pandas",
		`python3 tools/gen.py "${TOKEN:?}" $OTHER`:                              "python3 path:tools/gen.py $TOKEN",
		`echo "unclosed`:                                                        "",
	} {
		p := planOf(run(script))
		if Infer(p, s); describe(p.Needs) != want {
			t.Errorf("%s: got %q, want %q", script, describe(p.Needs), want)
		}
	}
}

func TestOnlyEveryPathBlocksThePlan(t *testing.T) {
	with := func(step *plantree.Step, change func(*plantree.Step)) *plantree.Step { change(step); return step }
	for name, c := range map[string]struct {
		steps      []*plantree.Step
		plan, last string
	}{
		"a condition": {[]*plantree.Step{with(run("jq"), func(s *plantree.Step) { s.If.Src = "x" })}, "", "jq"},
		"a loop":      {[]*plantree.Step{{Kind: ir.Each, Steps: []*plantree.Step{run("jq")}}}, "", "jq"},
		"a group":     {[]*plantree.Step{{Kind: ir.Group, Steps: []*plantree.Step{run("jq")}}}, "jq", "jq"},
		"a return":    {[]*plantree.Step{run("git"), {Kind: ir.Return}, run("jq")}, "git", "jq"},
		"any code":    {[]*plantree.Step{with(run("jq"), func(s *plantree.Step) { s.AnyOK = true })}, "", ""},
		"a probe":     {[]*plantree.Step{run("command -v jq || true"), run("jq")}, "", "jq"},
		"an install":  {[]*plantree.Step{run("npm i -g tsx"), run("tsx")}, "npm", ""},
		"a function":  {[]*plantree.Step{run("f() { :; }; A=1"), run("f ${A:?}")}, "", ""},
		"a new file":  {[]*plantree.Step{{Kind: ir.Write}, run("./made.sh")}, "", ""},
	} {
		p := planOf(c.steps...)
		Infer(p, load(t, nil))
		all := slices.Collect(plantree.Walk(c.steps))
		if plan, last := describe(p.Needs), describe(all[len(all)-1].Needs); plan != c.plan || last != c.last {
			t.Errorf("%s: the plan needs %q and the last step %q", name, plan, last)
		}
	}
}

func TestEntriesOperatorsAndFrontmatter(t *testing.T) {
	p := &plantree.Plan{Entries: []*plantree.Entry{{Steps: []*plantree.Step{run("git; jq")}}, {Name: "b", Steps: []*plantree.Step{run("git")}}}}
	Infer(p, load(t, map[string]string{"SKILL.md": "---\nmetadata: {openclaw: {requires: {bins: [gh]}}}\n---\n# Demo\n"}))
	if got := describe(p.Needs); got != "gh git" {
		t.Errorf("got %q", got)
	}
	for second, want := range map[string]string{"scripts/far.py": "", "scripts/helper.py": "py:pyyaml py:pillow py:requests py:lxml"} {
		p = planOf(&plantree.Step{Kind: ir.Agent})
		p.Operators = []*plantree.Operator{{Run: plantree.Text{Src: "python3 scripts/a.py"}}, {Run: plantree.Text{Src: "python3 " + second}}, {Run: plantree.Text{Src: "jq"}}}
		if Infer(p, load(t, bundled)); describe(p.Needs) != want || describe(p.Operators[2].Needs) != "jq" {
			t.Errorf("with %s: got %q", second, describe(p.Needs))
		}
	}
}

func TestModulesForAModelToImport(t *testing.T) {
	p := planOf(&plantree.Step{Kind: ir.Agent})
	Infer(p, load(t, map[string]string{"requirements.txt": "Pillow>=10\npytest\n", "core/draw.py": "import PIL, numpy\n"}))
	if got := describe(p.Needs); got != "py:pillow" {
		t.Errorf("got %q", got)
	}
}

func TestWhatCodeAndProseAgreeOn(t *testing.T) {
	p := planOf(&plantree.Step{Kind: ir.Agent})
	Infer(p, load(t, map[string]string{"SKILL.md": "```python\nimport sim, numpy\n```\n", "a.py": "import sim, numpy, rich\n", "b.py": "import sim, rich\n"}))
	if got := describe(p.Needs); got != "py:sim" {
		t.Errorf("got %q", got)
	}
}

func TestLibraries(t *testing.T) {
	s := load(t, map[string]string{
		"SKILL.md":                "```sh\nuv pip install -U 'rich>=13' -r more.txt <name>\npython3 -m pip install -U 'rich>=13' -r more.txt\nnpm i -g docx@9\n```\n```python\nimport pandas, your_app\n```\n",
		"requirements.txt":        "\ufeff# note\r\nopencv_python==4.9 \\\r\n  --hash=sha256:00\r\n-e .\r\n",
		"package.json":            `{"dependencies": {"left-pad": "^1", "mine": "file:../mine"}, "devDependencies": {"jest": "1"}}`,
		"a.py":                    "import cv2, odd_one\ndef f():\n  import scipy\n",
		"assets/requirements.txt": "django\n",
		"tests/test_a.py":         "import pytest\n",
	})
	var got []string
	for _, l := range Libraries(&ir.Program{Files: s.Files, Manifest: ir.Manifest{Needs: ir.Needs{Python: []string{"six<2"}}}}) {
		got = append(got, fmt.Sprint(l.String(), map[bool]string{true: "?"}[l.Optional], map[bool]string{true: "~"}[l.Guessed], map[bool]string{true: "!" + l.Refused}[l.Refused != ""]))
	}
	if want := "!-e . odd-one~ opencv-python==4.9 pandas? rich>=13? scipy? six<2 !mine@file:../mine docx@9? left-pad@^1"; strings.Join(got, " ") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, " "), want)
	}
}

func FuzzSources(f *testing.F) {
	for _, text := range bundled {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var files []ir.File
		for _, name := range []string{"a.py", "a.js", "a", "requirements.txt", "pyproject.toml", "package.json"} {
			files = append(files, ir.File{Path: name, Data: []byte(text)})
		}
		for _, l := range Libraries(&ir.Program{Files: files}) {
			if name := l.String(); strings.HasPrefix(name, "-") || strings.ContainsAny(name, ":\n") {
				t.Errorf("%q would reach an installer", name)
			}
		}
	})
}

func BenchmarkInfer(b *testing.B) {
	s := load(b, bundled)
	for b.Loop() {
		Infer(planOf(run("git log | jq ."), run("python3 scripts/a.py"), run("node scripts/m.mjs")), s)
	}
}

func BenchmarkGrowth(b *testing.B) {
	for _, shape := range []struct{ name, file, head, line string }{
		{"imports", "a.py", "", "import m%d\n"},
		{"one line", "a.py", "", "import m%d; "},
		{"variables", "a.py", "", "v = os.environ['V%d']\n"},
		{"requires", "a.js", "", "const a = require('m%d')\n"},
		{"commands", "a.sh", "set -e\n", "c%d ${V%[1]d:?}\n"},
		{"requirements", "requirements.txt", "", "m%d==1\n"},
		{"keys", "pyproject.toml", "", "k%d=1\n"},
	} {
		for _, scale := range []int{1, 10} {
			text := []byte(shape.head)
			for i := range 200 * scale {
				text = fmt.Appendf(text, shape.line, i)
			}
			s := load(b, map[string]string{shape.file: string(text)})
			b.Run(fmt.Sprintf("%s/%dx", shape.name, scale), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					Infer(planOf(run("python3 a.py; node a.js; bash a.sh")), s)
					Libraries(&ir.Program{Files: s.Files})
				}
			})
		}
	}
}
