package template

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/internal/testenv"
)

const hostile = "-e '\"\"\" `id` $(id) ${1+1} {1+1} %s \\ \\n \n é\x00\u2028 \"); throw 1; raise 1 #"

func own(module string) bool { return module == "helpers" }

func TestValuesStayData(t *testing.T) {
	testenv.Need(t, "bash")
	testenv.Need(t, "python3")
	testenv.Need(t, "node")
	for _, c := range []struct{ language, source, want string }{ // @ stands for the value
		{plantree.Python, `print("<name>")`, "@"},
		{plantree.Python, `print('a {} {name} \'b\'', "{{name}}", "[Name]")`, "a {} @ 'b' @ @"},
		{plantree.Python, "n = 3\nprint(f\"{n:>2} <name> {n!r} {{}}\")", " 3 @ 3 {}"},
		{plantree.Python, "print(\"\"\"x\n<name>\"\"\" 'y')", "x\n@y"},
		{plantree.Python, "from __future__ import annotations\nname = <name>\nprint(name)", "@"},
		{plantree.Python, "def say(p, end='!'):\n    print(p + end)\nfor f in ['input.csv']: say(f)", "@!"},
		{plantree.Node, `console.log("<name>")`, "@"},
		{plantree.Node, `console.log('a\'{name}'.concat("{{ name }}!"))`, "a'@@!"},
		{plantree.Node, "const n = /\"/.source.length; console.log(`${n} <name> ${`${n}<name>`} $<name>`)", "1 @ 1@ $@"},
		{plantree.Node, "import path from 'node:path'\nconst name = <name>;\nconsole.log(await name)", "@"},
		{plantree.Node, "const os = require('os')\nconsole.log(await 'input.csv')", "@"},
	} {
		lifted := LiftProgram(c.language, c.source, own)
		if lifted == nil || len(lifted.Params) != 1 {
			t.Errorf("%s: lifted as %+v", c.source, lifted)
			continue
		}
		script, holes, err := shell.BindText(plantree.Text{Src: Script(c.language, lifted.Body, lifted.Params)})
		if err != nil || holes[0].Code != "" {
			t.Fatalf("%s: %v, %v", c.source, holes, err)
		}
		values, _ := json.Marshal(map[string]string{lifted.Params[0].Name: hostile})
		out, err := exec.CommandContext(t.Context(), "bash", "-c", shell.Variable(0)+`=("$1"); `+script, "bash", string(values)).CombinedOutput()
		if want := strings.ReplaceAll(c.want, "@", hostile) + "\n"; err != nil || string(out) != want {
			t.Errorf("%s\nprinted %q (%v)\nwant    %q", lifted.Body, out, err, want)
		}
	}
}

var declined = map[string][]string{
	plantree.Python: {
		`print(df.head())`, "df = df.dropna()\nprint(df)", "def f(x):\n    print(x)\nf(x)", "def f():\n    print(y)\nf()", `print(f"{missing}")`,
		"def f():\n    print(1)", "import os\nos.getcwd()", "print(1)\n...", "print(1)\n# ... and so on", ">>> print(1)", "print(1", "if 1:\nprint(1)",
		"from os import *\nprint(getcwd())", "import helpers\nprint(1)", "from . import x\nprint(x)", "print(input())", "print(1)\nreturn 1",
		`print(eval("<sum>"))`, "import os\nprint(os.system('ls <dir>'))", `print("SELECT a FROM t WHERE b = '<b_value>'")`, `print("<p><name></p>")`,
		`print(b"<name>")`, `print(r"^<name>$")`, `print("<name> %d" % 1)`, `print("<name> {}".format(1))`, `print('{"a": "<name>"}')`,
		`print(f"{{name}}")`, `print(<your code>)`, `print("your_api_key")`, "print(1)\n<more>",
	},
	plantree.Node: {
		`console.log(document.title)`, `console.log(rows)`, `function f() { console.log(1) }`, `console.log(1`, `const x: number = 1; console.log(x)`,
		`console.log(eval("<sum>"))`, `console.log(require("child_process").execSync("ls <dir>"))`, "console.log(String.raw`<name>`)",
		`console.log({"<key>": 1})`, `console.log(/<word>/.test("a"))`, `console.log(require("./local"))`, `console.log(require("<module>"))`,
	},
}

func TestFragmentsAndCodeHolesStayText(t *testing.T) {
	for language, sources := range declined {
		for _, source := range sources {
			if lifted := LiftProgram(language, source, own); lifted != nil {
				t.Errorf("%s\nbecame\n%s", source, lifted.Body)
			}
		}
	}
}

func TestParameters(t *testing.T) {
	lifted := LiftProgram(plantree.Python, `print("input.pdf", "merged.pdf", <limit>, "https://h.test/a?q=<term>")`, own)
	got, _ := json.Marshal(lifted.Params)
	const want = `{"limit":{"type":"integer"},"input_pdf":{"type":"string"},"merged_pdf":{"type":"string","default":"merged.pdf"},"term":{"type":"string"}}`
	if string(got) != want || !strings.Contains(lifted.Body, "?q={url_quote(term)}") {
		t.Errorf("%s\n%s", got, lifted.Body)
	}
}

func TestLiftText(t *testing.T) {
	for _, c := range []struct{ format, text, want string }{ // «x» stands for a hole
		{plantree.FormatMarkdown, "# [Project Name]\n- [x] [a link](b) {owner} ${HOME} [Project Name]", "# «project_name»\n- [x] [a link](b) «owner» ${HOME} «project_name»"},
		{plantree.FormatMarkdown, "| [Risk] |\n| [Risk] |", "| «risk» |\n| «risk_2» |"},
		{plantree.FormatJSON, `{"a": "<name>", "b": {{port}}, "c": [true]}`, `{"a": "«name»", "b": «port», "c": [true]}`},
		{plantree.FormatYAML, "on: [main, dev]\nname: {name}\nref: ${{ github.ref }}", "on: [main, dev]\nname: «name»\nref: $${{ github.ref }}"},
		{plantree.FormatYAML, "a: 1 # <note>", ""},
		{plantree.FormatYAML, "a: |\n  <name>", ""},
		{plantree.FormatYAML, "- run: echo <name>", ""},
		{plantree.FormatJSON, `{"a": 1<unit>}`, ""},
		{plantree.FormatMarkdown, "- <item>\n- ...", ""},
		{"", "{{#each a}}{{b}}{{/each}}", ""},
	} {
		got := ""
		if lifted := LiftText(c.format, "", c.text); lifted != nil {
			got = lifted.Body
		}
		if want := strings.NewReplacer("«", "${{ ", "»", " }}").Replace(c.want); got != want {
			t.Errorf("%s\ngave %q\nwant %q", c.text, got, want)
		}
	}
}

// TestCorpusProgramsCompile has Python and Node judge each fence that is taken to be a whole program.
func TestCorpusProgramsCompile(t *testing.T) {
	dirs := skill.Find(testenv.Corpus(t))
	testenv.Need(t, "python3")
	testenv.Need(t, "node")
	fences, bodies := map[string]int{}, map[string][]string{}
	for _, dir := range dirs {
		s, err := skill.Load(dir)
		if err != nil {
			t.Fatal(err)
		}
		for _, b := range s.Blocks {
			language := Language(b.Lang)
			if fences[language]++; language == "" {
				continue
			}
			if lifted := LiftProgram(language, b.Content, own); lifted != nil {
				bodies[language] = append(bodies[language], lifted.Body)
			}
		}
	}
	check := func(input string, argv ...string) {
		cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
		cmd.Stdin = strings.NewReader(input)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s", out)
		}
	}
	all, _ := json.Marshal(bodies[plantree.Python])
	check(string(all), "python3", "-c", "import json, sys\nfor source in json.load(sys.stdin): compile(source, 'fence', 'exec')")
	for _, body := range bodies[plantree.Node] {
		check(body, "node", "--check", "--input-type=module")
	}
	for _, language := range []string{plantree.Python, plantree.Node} {
		t.Logf("%s: %d of %d fences are whole programs", language, len(bodies[language]), fences[language])
	}
}

func FuzzLift(f *testing.F) {
	for _, source := range slices.Concat(declined[plantree.Python], declined[plantree.Node], []string{"a: '<b>'\nc: [<d>, e]", "console.log(`${1}<a_b>`, 'x<y>')"}) {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		for language, read := range map[string]func(string) (*program, bool){plantree.Python: readPython, plantree.Node: readJavaScript} {
			if lifted := LiftProgram(language, source, own); lifted != nil {
				if _, ok := read(lifted.Body); !ok {
					t.Errorf("%s no longer reads:\n%s", language, lifted.Body)
				}
			}
		}
		for _, format := range []string{plantree.FormatJSON, plantree.FormatYAML, plantree.FormatMarkdown} {
			if lifted := LiftText(format, "", source); lifted != nil {
				literals, _, err := plantree.Text{Src: lifted.Body}.Split()
				if err == nil {
					_, err = Escape(format, literals)
				}
				if err != nil {
					t.Errorf("%s: %v", lifted.Body, err)
				}
			}
		}
	})
}
