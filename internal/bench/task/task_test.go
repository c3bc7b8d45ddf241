package task

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

const generated = `svm: 1
files: {shared.txt: top, both.txt: top}
setup: first
checks: [{name: ok, matches: "{{case.want}}"}]
tasks:
  - name: gen
    count: 6
    params:
      n: {min: 3, max: 5}
      words: {pick: 2, from: [a, b, c]}
      case: [{ask: one, want: "1"}, {ask: two, want: "2"}, {ask: three, want: "3"}]
    prompt: "{{case.ask}} {{words}} {{other}}"
    arguments: "{{words}}"
    inputs: {n: "{{n}}"}
    files: {both.txt: own, "{{words.0}}.txt": x}
    setup: second
`

func mustParse(t *testing.T, text string) []*Task {
	t.Helper()
	tasks, err := parse("/suite/demo/tasks.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return tasks
}

func TestGenerate(t *testing.T) {
	tasks := mustParse(t, generated)
	asked := map[string]int{}
	for _, task := range tasks {
		words := strings.Fields(task.Prompt)
		asked[words[0]+task.Checks[0].Matches.String()]++
		n, _ := task.Inputs["n"].(int)
		files := map[string]string{"shared.txt": "top", "both.txt": "own", words[1] + ".txt": "x"}
		if n < 3 || n > 5 || !slices.Equal(task.Arguments, words[1:3]) || words[1] == words[2] || words[3] != "{{other}}" ||
			task.Setup != "first\nsecond" || !reflect.DeepEqual(task.Files, files) {
			t.Errorf("got %+v", task)
		}
	}
	if want := map[string]int{"one1": 2, "two2": 2, "three3": 2}; !reflect.DeepEqual(asked, want) || tasks[5].ID != "demo/gen-6" {
		t.Errorf("cases %v, last ID %s", asked, tasks[5].ID)
	}
	more := mustParse(t, strings.Replace(generated, "count: 6", "count: 9", 1))
	for i, task := range tasks {
		if task.Digest() != more[i].Digest() {
			t.Errorf("a higher count changed %s", task.ID)
		}
	}
}

var badFiles = map[string]string{
	"svm: 1\nprompt: x\ntasks:\n  -":                            "this task is empty",
	"prompt: x":                                                 "start with svm: 1",
	"svm: 2":                                                    "start with svm: 1",
	"svm: 1\ntasks: []":                                         "at least one task",
	"svm: 1\nprompt: x":                                         "no checks",
	"svm: 1\nprompt: [":                                         "tasks.yaml:2",
	"svm: 1\n---\nprompt: x":                                    "more than one",
	"svm: 1\nneeds: git":                                        "tasks.yaml:2: the value `git` must be a list",
	"svm: 1\ncount: 100000":                                     "count must be",
	"svm: 1\nparams: {n: {min: 1}}":                             "parameter n",
	"svm: 1\nparams: &p {n: [*p]}":                              "contains itself",
	"svm: 1\nchecks:\n  - {mach: x}":                            `tasks.yaml:3: unknown key "mach"`,
	"svm: 1\nchecks: [{matches: (}]":                            "tasks.yaml:2: error parsing regexp",
	"svm: 1\nprompt: x\nchecks: [{name: a}]":                    "none of run",
	"svm: 1\nprompt: x\nchecks: [{name: a, ran: git}]":          "only the programs in needs",
	"svm: 1\nprompt: x\nchecks: [{name: a, run: b}]\ndir: ../x": "outside its work folder",
}

func TestBadFiles(t *testing.T) {
	for text, want := range badFiles {
		if _, err := parse("tasks.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(generated)
	for text := range badFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tasks, _ := parse("tasks.yaml", []byte(text))
		for _, task := range tasks {
			if err := task.validate(); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func load(t *testing.T, files map[string]string, patterns ...string) ([]*Task, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Load([]string{dir}, patterns)
}

const passable = "svm: 1\nprompt: x\nchecks: [{name: a, run: b}]\n"

func TestLimits(t *testing.T) {
	long, holes := strings.Repeat("x", 100_000), strings.Repeat("{{a}}", 10_000)
	for _, c := range [][3]string{
		{FileName, passable + strings.Repeat("#", maxFile), "over the limit of 1.0 MiB"},
		{FileName, passable + "count: 1000\ntasks: [" + strings.Repeat("{},", 11) + "]", "at most 10000 tasks"},
		{FileName, passable + "params: {a: " + long + "}\nsetup: '" + holes + "'", "64 MiB"},
		{FileName, passable + "params: {a: [[" + long + "]]}\ninputs: {a: [" + strings.Repeat("'{{a}}',", 1000) + "]}", "64 MiB"},
		{"evals.json", `{"evals": [` + strings.Repeat("{},", maxTasks) + "{}]}", "at most 10000 tasks"},
		{"evals.json", "{\n\"evals\": [,]}", "line 2"},
		{"evals.json", `{"evals": [{"prompt": "caf` + "\xe9" + `"}]}`, "not UTF-8"},
	} {
		if _, err := load(t, map[string]string{c[0]: c[1]}); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%.100q: got %v, want %s", c[1], err, c[2])
		}
	}
}

func BenchmarkGrowth(b *testing.B) {
	for _, times := range []int{1, 10} {
		for shape, text := range map[string]string{
			"tasks": "tasks: [" + strings.Repeat("{setup: a},", 500*times) + "]",
			"count": fmt.Sprintf("count: %d\nparams: {a: [b, c]}\nsetup: '{{a}}'", 100*times),
			"text":  "setup: " + strings.Repeat("word ", 10_000*times),
		} {
			b.Run(fmt.Sprintf("%s/%dx", shape, times), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if _, err := parse(FileName, []byte(passable+text)); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// FuzzDockerfile checks that no line puts a fixture outside the work folder, or takes one from outside the task.
func FuzzDockerfile(f *testing.F) {
	context := f.TempDir()
	if err := os.WriteFile(filepath.Join(context, "a"), nil, 0o644); err != nil {
		f.Fatal(err)
	}
	context, _ = filepath.EvalSymlinks(context)
	f.Add("WORKDIR ../x\nCOPY --chown=a a ../../b/\nRUN mkdir -p /c && pip install d\nADD [\"?\", \".\"]")
	f.Fuzz(func(t *testing.T, text string) {
		m := image{context: context, workdir: "/", copies: map[string]string{}}
		for line := range strings.Lines(text) {
			if m.apply(strings.TrimSpace(line)) != nil {
				return
			}
		}
		for to, from := range m.copies {
			if strings.HasPrefix(to+"/", "../") || strings.HasPrefix(to, "/") || !strings.HasPrefix(from, context) {
				t.Errorf("%s is copied to %s", from, to)
			}
		}
	})
}

func TestSavedOnWindows(t *testing.T) {
	tasks, err := load(t, map[string]string{"demo/tasks.yaml": "\ufeff" + strings.ReplaceAll(generated, "\n", "\r\n")}, "*/gen-2")
	if err != nil || len(tasks) != 1 || tasks[0].Digest() != mustParse(t, generated)[1].Digest() {
		t.Errorf("got %v, %v", tasks, err)
	}
}

func TestSkips(t *testing.T) {
	t.Setenv("SVM_CORPUS", "")
	const rest = "\nprompt: x\nchecks: [{name: a, run: b}]"
	tasks, err := load(t, map[string]string{"a.tasks.yaml": "svm: 1\nskill: $SVM_CORPUS/a" + rest, "b.tasks.yaml": "svm: 1\nneeds: [no-such-program]" + rest})
	if err != nil || tasks[0].Skip != "SVM_CORPUS is not set" || tasks[1].Skip != "no-such-program is not installed" {
		t.Errorf("got %+v, %v", tasks, err)
	}
}

func TestEvals(t *testing.T) {
	files := map[string]string{"csv/evals/files/a.csv": "1", "secret": "x", "csv/evals/evals.json": `{"evals": [
		{"id": 7, "prompt": "Sum it.", "files": ["evals/files/a.csv"], "assertions": ["A", {"text": "B"}], "expected_output": "C"},
		{"id": "x", "prompt": "Again.", "expected_output": "C"}]}`}
	tasks, err := load(t, files)
	if err != nil || tasks[0].ID != "csv/eval-7" || !slices.Equal(tasks[0].Claims, []string{"A", "B"}) ||
		len(tasks[0].Copies) != 1 || !slices.Equal(tasks[1].Claims, []string{"C"}) {
		t.Fatalf("got %+v, %v", tasks, err)
	}
	files["csv/evals/evals.json"] = strings.Replace(files["csv/evals/evals.json"], "evals/files/a.csv", "../secret", 1)
	if _, err := load(t, files); err == nil || !strings.Contains(err.Error(), "outside") {
		t.Errorf("a fixture outside the skill gave %v", err)
	}
}

func TestSkillsBench(t *testing.T) {
	files := map[string]string{
		"sum/task.toml": "", "sum/instruction.md": "Sum /root/in.txt into `/srv/out/sum`, as example.com/app says.",
		"sum/environment/in.txt": "1", "sum/environment/data/b": "2", "sum/tests/test_outputs.py": "open('/srv/out/sum'); open('/tests/want')",
		"sum/environment/skills/a/SKILL.md": "a", "sum/environment/skills/b/SKILL.md": "b",
		"sum/environment/Dockerfile": "FROM x\nRUN apt-get update && \\\n pip install y && mkdir -p /srv/out\nWORKDIR /root\nCOPY in.txt .\nCOPY data /root/d\nCOPY skills /etc/skills\n",
	}
	tasks, err := load(t, files)
	if err != nil || len(tasks) != 2 {
		t.Fatalf("got %+v, %v", tasks, err)
	}
	task := tasks[1]
	if task.ID != "sum/b" || task.Dir != "root" || len(task.Copies) != 2 || task.Copies["root/in.txt"] == "" || task.Copies["root/d/b"] == "" ||
		task.Prompt != "Sum "+WorkMark+"/root/in.txt into `"+WorkMark+"/srv/out/sum`, as example.com/app says." ||
		task.Kept["tests/test_outputs.py"] != "open('"+WorkMark+"/srv/out/sum'); open('"+KeepMark+"/tests/want')" {
		t.Errorf("got %+v", task)
	}
	files["sum/environment/Dockerfile"] += "RUN python make_data.py\n"
	if tasks, err = load(t, files); err != nil || !strings.Contains(tasks[0].Skip, "without Docker: its image runs python make_data.py") {
		t.Errorf("got %+v, %v", tasks[0], err)
	}
}
