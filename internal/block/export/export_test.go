package export

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/svm/svm/internal/planedit"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
	"github.com/svm/svm/vm"
)

func compile(plan []byte) (*ir.Program, error) {
	source, err := lower.FromFiles("s", []ir.File{{Path: "SKILL.md", Data: []byte("Do it.\n")}})
	if err != nil {
		return nil, err
	}
	program, _, err := lower.Compile(source, lower.Options{Plan: plan})
	return program, err
}

// exported returns a plan with blocks in it, and why the last was left out.
func exported(t *testing.T, plan string, blocks ...Block) (*vm.Module, error) {
	t.Helper()
	d, err := planedit.Open([]byte(plan), compile)
	if err != nil {
		t.Fatal(err)
	}
	problems := Into(d, blocks, Options{})
	text, _ := d.Text()
	program, err := compile(text)
	if err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	module, err := vm.New(program, vm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return module, problems[len(problems)-1]
}

// answer returns a run's output, or "" if it needs a model or fails.
func answer(t *testing.T, module *vm.Module, in vm.Input) string {
	result, err := module.Run(t.Context(), vm.Config{Input: in})
	if err != nil || result.Outcome != vm.Done {
		return ""
	}
	return string(result.Output)
}

func gives(step, when, expr string) Block {
	return Block{Name: "learned", Step: step, Plan: "svm: 1\nsteps: [{id: job, check: '" + when + "'}]\noutput: '" + expr + "'\n"}
}

func TestABlocksAnswerIsTypedAsAModelsIs(t *testing.T) {
	values := strings.Fields(`null true 2 7 2.5 "a" "éé" "abcd" [] [1] [1,1] [1,2,3] [{}] [{"n":1}] {} {"a":"x"} {"a":1} {"a":"x","b":null} {"a":"x","c":1} {"b":{}}`)
	for _, returns := range []string{
		"any", "boolean", "{type: integer, minimum: 1, exclusiveMaximum: 7}", "{type: [number, 'null']}", "{enum: [a, 2]}",
		"{type: string, minLength: 2, maxLength: 3}", "{pattern: ^a}", "{type: array, items: integer, minItems: 1, maxItems: 2, uniqueItems: true}",
		"{type: array, items: {type: object, properties: {n: {type: integer, default: 5}}}}",
		"{type: object, properties: {a: string, b: {type: object, properties: {c: string}}}, required: [a], additionalProperties: false}",
		"{type: object, additionalProperties: {type: string}}", "{anyOf: [integer, {type: object, properties: {a: {type: string, default: z}}}]}",
	} {
		module, err := exported(t, "svm: 1\nsteps: [{id: a, ask: Say, returns: "+returns+"}]\n", gives("a", "task", "json.decode(task)"))
		if err != nil {
			t.Fatalf("%s: %v", returns, err)
		}
		for _, value := range values {
			byModel := answer(t, module, vm.Input{Answers: map[string][]json.RawMessage{"a": {json.RawMessage(value)}}})
			if byBlock := answer(t, module, vm.Input{Task: value}); byBlock != byModel {
				t.Errorf("%s as %s: a model's gives %q, and a block's %q", value, returns, byModel, byBlock)
			}
		}
	}
}

func TestSeveralBlocksInSeveralSlots(t *testing.T) {
	const plan = `svm: 1
steps:
  - id: first
    ask: One
  - each: '["x", "y"]'
    steps:
      - if: item == "y"
        ask: Two for ${{ item }}
        with: first
`
	module, err := exported(t, plan, gives("first", `task == "a"`, `"A"`), gives("first", `task == "b"`, `"B"`), Block{
		Name: "learned", Step: "ask", Plan: "svm: 1\ninputs: {shown: any}\nsteps: [{id: shape, set: 'shown[\"first\"] + shown[\"item\"]'}]\noutput: shape\n",
	})
	for task, want := range map[string]string{"a": `[null,"Ay"]`, "b": `[null,"By"]`, "c": ""} {
		if got := answer(t, module, vm.Input{Task: task}); got != want || err != nil {
			t.Errorf("%s: got %s, %v", task, got, err)
		}
	}
}

func TestANameThatThePlanHidesIsNotMistaken(t *testing.T) {
	module, err := exported(t, "svm: 1\ninputs: {type: {default: x}}\nsteps: [{id: a, ask: Say, returns: integer}]\n", gives("a", "task", "json.decode(task)"))
	if err != nil || answer(t, module, vm.Input{Task: "-4"}) != "-4" || answer(t, module, vm.Input{Task: "4.5"}) != "" {
		t.Errorf("beside an input named type: %v", err)
	}
	_, err = exported(t, "svm: 1\ninputs: {cwd: string}\nsteps: [{id: a, ask: Say}]\n", gives("a", "task", "cwd"))
	if err == nil || !strings.Contains(err.Error(), "it needs cwd") {
		t.Errorf("got %v", err)
	}
}
