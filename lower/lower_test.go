package lower_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/internal/testenv"
	"github.com/svm/svm/internal/testskill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
	"github.com/svm/svm/vm"
)

func buildFolder(t *testing.T, dir string) []byte {
	t.Helper()
	source, err := lower.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	program, _, err := lower.Compile(source, lower.Options{})
	if err != nil {
		t.Fatalf("%s: %v", dir, err)
	}
	wasm, err := vm.Link(program)
	if err != nil {
		t.Fatalf("%s: %v", dir, err)
	}
	return wasm
}

// TestRealSkills builds the project's own skills and, if it is present, the corpus.
func TestRealSkills(t *testing.T) {
	dirs := skill.Find("../testdata/skills", "../examples", os.Getenv("SVM_CORPUS"))
	var sizes []int
	for _, dir := range dirs {
		wasm := buildFolder(t, dir)
		if !bytes.Equal(wasm, buildFolder(t, dir)) {
			t.Errorf("%s: two builds differ", dir)
		}
		sizes = append(sizes, len(wasm))
		checkReachable(t, dir, wasm)
	}
	slices.Sort(sizes)
	median := sizes[len(sizes)/2]
	if t.Logf("%d skills, median module %d bytes", len(sizes), median); median >= 150_000 {
		t.Error("the median module is over 150 KB")
	}
}

// checkReachable plays a model that asks the module, with no grants, for each
// Markdown file by its sections, and looks for every block in what it is shown.
func checkReachable(t *testing.T, dir string, wasm []byte) {
	s, err := skill.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	module, err := vm.Load(wasm, vm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	program := module.Program()
	for _, block := range s.Blocks {
		text := strings.TrimSpace(block.Text)
		if !slices.ContainsFunc(program.Manifest.Sections, func(section ir.Section) bool {
			return section.File == block.Pos.File && section.Start <= block.Start && block.Start < section.End &&
				bytes.Contains(program.File(section.File).Data[section.Start:section.End], []byte(text))
		}) {
			t.Errorf("%s: the block at %s is in no section of the module", dir, block.Pos)
		}
	}
	if !program.Manifest.Derived {
		return
	}
	reader := &sectionReader{sections: program.Manifest.Sections}
	result, err := module.Run(t.Context(), vm.Config{Input: vm.Input{Task: "read"}, Model: reader, Effects: reader})
	if err != nil || reader.failed != "" {
		t.Errorf("%s: %v %s", dir, err, reader.failed)
	} else if reader.asked && len(reader.sections) > 0 && result.Outcome != vm.Blocked {
		t.Errorf("%s: stopped with %d sections unread: %v", dir, len(reader.sections), result.Error)
	}
}

// sectionReader is a scripted model that fetches every section in the first
// agent slot, and effects whose scripts all succeed.
type sectionReader struct {
	sections []ir.Section
	asked    bool
	failed   string
}

func (*sectionReader) Offers(string) bool { return true }

func (*sectionReader) Perform(context.Context, *vm.Call) (any, error) { return vm.ShellResult{}, nil }

func (r *sectionReader) Fill(_ context.Context, slot *vm.Slot) (*vm.Answer, error) {
	if n := len(slot.Turns); n > 0 {
		r.failed += slot.Turns[n-1].Rejected
		for _, result := range slot.Turns[n-1].Results {
			if !result.OK {
				r.failed += result.Error.Message
			}
		}
	}
	if slot.Kind != vm.KindAgent || len(r.sections) == 0 {
		return nil, fmt.Errorf("done")
	}
	var calls []any
	for ; len(calls) < 100 && len(r.sections) > 0; r.sections = r.sections[1:] {
		calls = append(calls, map[string]any{"tool": "guide", "args": map[string]string{"section": r.sections[0].ID}})
	}
	r.asked = true
	value, err := json.Marshal(map[string]any{"calls": calls})
	return &vm.Answer{Value: value}, err
}

func TestImportsAreWhatThePlanReaches(t *testing.T) {
	for plan, want := range map[string][]string{
		`steps: [{set: "1"}]`:                          nil,
		`steps: [{read: a}]`:                           {ir.ImportRead},
		`steps: [{write: a, text: b}]`:                 {ir.ImportWrite},
		`steps: [{run: ls}]`:                           {ir.ImportShell},
		`steps: [{set: 'env("A")'}]`:                   {ir.ImportEnv},
		`steps: [{ask: Why}]`:                          {ir.ImportAsk},
		`steps: [{agent: Look, tools: [read]}]`:        {ir.ImportRead, ir.ImportAgent, ir.ImportFile},
		`steps: [{fetch: "http://h/", method: POST}]`:  {ir.ImportFetch},
		`steps: [{ask: Why, returns: {pattern: "a"}}]`: {ir.ImportAsk, ir.ImportRegexp},
	} {
		if got := slices.Sorted(slices.Values(testskill.Program(t, plan, nil).Code.Imports)); !slices.Equal(got, want) {
			t.Errorf("%s imports %v, want %v", plan, got, want)
		}
	}
}

func TestWabtSeesOnlyReading(t *testing.T) {
	testenv.Need(t, "wasm-objdump")
	path := filepath.Join(t.TempDir(), "m.wasm")
	if err := os.WriteFile(path, testskill.Wasm(t, `steps: [{read: a}]`, nil), 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command("wasm-objdump", "-x", "-j", "Import", path).CombinedOutput()
	if err != nil || !bytes.Contains(out, []byte("Import[1]")) || !bytes.Contains(out, []byte("<- svm:fs.read")) {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestWants(t *testing.T) {
	for plan, want := range map[string]string{
		`steps: [{read: a.txt}, {write: /tmp/x/b, text: c}]`:                  "!fs:./a.txt:ro !fs:/tmp/x/b",
		`steps: [{if: task, write: "out/${{ task }}.md", text: c}]`:           "fs:./out",
		`steps: [{run: git status | head}, {if: task, return: 1}, {run: jq}]`: "!sh:git fs:.:ro sh:jq",
		`steps: [{fetch: "https://a.example/x?q=${{ task }}"}]`:               "!net:a.example",
		`steps: [{set: 'env("GH_TOKEN") or env("USER")'}]`:                    "!secret:GH_TOKEN env:USER",
		`steps: [{agent: Work}]`:                                              "sh fs:.",
	} {
		var got []string
		for _, w := range testskill.Program(t, plan, nil).Manifest.Entries[0].Wants {
			got = append(got, map[bool]string{true: "!"}[w.Required]+w.Cap)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s wants %v, want %s", plan, got, want)
		}
	}
}

func TestRoundTrips(t *testing.T) {
	for plan, want := range map[string]ir.Range{
		`steps: [{run: ls}, {confirm: Sure}]`:                     {},
		`steps: [{ask: A}, {run: git log}, {ask: B}]`:             {Min: 1, Max: 1},
		`steps: [{ask: A}, {run: make}, {ask: B}]`:                {Min: 2, Max: 2},
		`steps: [{if: task, return: 1}, {ask: A}]`:                {Max: 1},
		`steps: [{until: task == "", max: 3, steps: [{ask: A}]}]`: {Min: 1, Max: 3},
		`steps: [{agent: A}]`:                                     {Min: 1, Max: -1},
	} {
		if got := testskill.Program(t, plan, nil).Manifest.Entries[0].RoundTrips; got != want {
			t.Errorf("%s: %v, want %v", plan, got, want)
		}
	}
}

// Each case gives why the last step does not overlap with the first.
func TestWhyStepsAreSerial(t *testing.T) {
	for steps, want := range map[string]string{
		`{run: git log}, {run: git status}`:                                         "",
		`{fetch: "http://h/a"}, {fetch: "http://h/b"}`:                              "",
		`{run: make a, caps: ["fs:a", sh], ok: any}, {run: make b, caps: ["fs:b"]}`: "",
		`{id: a, run: git log}, {run: "echo ${{ a.stdout }}"}`:                      "uses the value of a",
		`{run: git log}, {run: make}`:                                               "narrow that with caps",
		`{run: cd x}, {run: ls}`:                                                    "leaves variables",
		`{run: sleep 1}, {run: cat log}`:                                            "meant to wait",
		`{run: test -f consent}, {fetch: "http://h/"}`:                              "must not happen if",
		`{run: make a, caps: ["fs:a"]}, {run: make b, caps: ["fs:b"]}`:              "must not happen if",
		`{run: make, caps: ["fs:a"], ok: any}, {run: make, caps: ["fs:a/b:ro"]}`:    "touch a",
		`{run: make, caps: ["fs:a"], ok: any}, {run: ls}`:                           "touch a",
	} {
		all := testskill.Program(t, "steps: ["+steps+"]", nil).Manifest.Steps
		if got := all[len(all)-1].Serial; !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: %q, want %q", steps, got, want)
		}
	}
}

func TestCallNeedsTheUsersWord(t *testing.T) {
	source := func(name, plan string) *lower.Source {
		s, err := lower.FromFiles(name, []ir.File{{Path: "SKILL.md", Data: []byte("Text.")}, {Path: lower.PlanFile, Data: []byte("svm: 1\n" + plan)}})
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	outer, inner := source("outer", `steps: [{call: ../inner}]`), source("inner", "never: [{run: rm}]\nsteps: [{read: a}]")
	if _, _, err := lower.Compile(outer, lower.Options{}); err == nil || !strings.Contains(ir.AsError(err, "").Hint, "--with") {
		t.Errorf("without the skill: %v", err)
	}
	p, _, err := lower.Compile(outer, lower.Options{With: []*lower.Source{inner}})
	if err != nil || !slices.Equal(p.Code.Imports, []string{ir.ImportRead}) || len(p.Manifest.Never) != 1 || p.Manifest.Steps[1].Skill != "inner" {
		t.Fatalf("with it: %v, %+v", err, p)
	}
	loop := source("inner", `steps: [{call: inner}]`)
	if _, _, err := lower.Compile(outer, lower.Options{With: []*lower.Source{loop}}); err == nil || !strings.Contains(err.Error(), "calls itself") {
		t.Errorf("a cycle: %v", err)
	}
}

func TestRemarksOnAPlan(t *testing.T) {
	const text = "---\nname: tool\ndescription: A tool.\n---\nRun the tests:\n"
	for _, c := range []struct{ file, plan, want string }{
		{"skill.plan.yml", "steps: []", "W_FILE_NAME"},
		{"SKILL.plan.yaml", "steps: []", "W_FILE_NAME"},
		{"plan.yaml", "steps: []", "W_FILE_NAME"},
		{"data/skill.plan.yml", "steps: []", ""},
		{lower.PlanFile, "steps: [{from: Run the tests., set: 1}]", ""},
		{lower.PlanFile, "steps:" + strings.Repeat("\n- {from: Gone, set: 1}", 150), strings.Repeat("W_OUTDATED", 100)},
	} {
		source, err := lower.FromFiles("tool", []ir.File{{Path: "SKILL.md", Data: []byte(text)}, {Path: c.file, Data: []byte("svm: 1\n" + c.plan)}})
		if err != nil {
			t.Fatal(err)
		}
		_, diagnostics, err := lower.Compile(source, lower.Options{})
		got := ""
		for _, d := range diagnostics {
			got += d.Code
		}
		if err != nil || got != c.want {
			t.Errorf("%s, %.40q: %q, %v", c.file, c.plan, got, err)
		}
	}
}

func TestPlansMayNameTheirValuesLikeBuiltIns(t *testing.T) {
	const plan = `
inputs: {dict: {type: string, default: ""}}
operators:
  fill: {params: {type: string}, beside: Go, text: "a ${{ type }} ${{ [1] }}"}
steps:
  - check: slug(None) == "" and [1, 1].count(1) == 2
  - {agent: "Go ${{ dict }}", guidance: true}
`
	program := testskill.Program(t, plan, nil)
	for _, c := range []struct {
		program *ir.Program
		inputs  map[string]json.RawMessage
		want    string
	}{
		{program, nil, `"Go"`},
		{blocksOf(t, program)["fill"], map[string]json.RawMessage{"type": json.RawMessage(`"b"`)}, `"a b [1]"`},
	} {
		module, err := vm.New(c.program, vm.Options{})
		if err != nil {
			t.Fatal(err)
		}
		result, err := module.Run(t.Context(), vm.Config{Input: vm.Input{Inputs: c.inputs}})
		if err != nil || string(result.Output) != c.want {
			t.Errorf("%+v, %v; want %s", result, err, c.want)
		}
	}
}

func TestADerivedSlotIsKnownByItsOwnText(t *testing.T) {
	for text, want := range map[string]string{
		"# Job\n\nAbout it.\n\n1. Decide on it.\n2. Build:\n\n```sh\nmake\n```\n": "Decide on it.",
		"# Style\n\nBe brief.\n": "Style",
	} {
		source, err := lower.FromFiles("tool", []ir.File{{Path: "SKILL.md", Data: []byte(text)}})
		if err != nil {
			t.Fatal(err)
		}
		program, _, err := lower.Compile(source, lower.Options{})
		if err != nil || program.Manifest.Steps[0].Summary != want {
			t.Errorf("%q: %+v, %v", text, program, err)
		}
	}
}
