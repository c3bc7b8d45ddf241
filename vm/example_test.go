package vm_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"strings"
	"sync"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
	"github.com/svm/svm/vm"
)

// A run waits for its slot, is suspended to bytes, and goes on from them.
func Example() {
	module := build(`steps: [{id: name, ask: "Who is there?"}, {set: '"Hello, " + name'}]`)

	var journal vm.MemoryJournal
	result, err := module.Run(context.Background(), vm.Config{Journal: &journal})
	must(err)
	fmt.Println(result.Outcome, result.Request.Prompt)
	suspended, err := json.Marshal(journal)
	must(err)

	var restored vm.MemoryJournal
	must(json.Unmarshal(suspended, &restored))
	reply := &vm.Reply{Request: result.Request.ID, Answer: []byte(`"world"`)}
	result, err = module.Run(context.Background(), vm.Config{Journal: &restored, Reply: reply})
	must(err)
	fmt.Println(result.Outcome, string(result.Output))
	// Output:
	// waiting Who is there?
	// done "Hello, world"
}

// One module serves many goroutines.
func ExampleModule_Run() {
	module := build("inputs: {n: integer}\nsteps: [{set: n * n}]")
	squares := make([]string, 5)
	var all sync.WaitGroup
	for n := range squares {
		all.Go(func() {
			inputs := map[string]json.RawMessage{"n": fmt.Append(nil, n)}
			result, err := module.Run(context.Background(), vm.Config{Input: vm.Input{Inputs: inputs}})
			must(err)
			squares[n] = string(result.Output)
		})
	}
	all.Wait()
	fmt.Println(squares)
	// Output: [0 1 4 9 16]
}

// documents lets a run read these texts, and do nothing else.
type documents map[string]string

func (documents) Offers(name string) bool { return name == ir.ImportRead }

func (d documents) Perform(_ context.Context, call *vm.Call) (any, error) {
	path := call.Args.(*vm.ReadArgs).Path
	text, ok := d[string(path)]
	if !ok {
		return nil, ir.Errorf(ir.ECapDenied, "%s is not shared", path)
	}
	return vm.Part{Text: vm.Bytes(text)}, nil
}

// A run has no effects but those that it is given. A refusal blocks it, and it
// goes on once the cause is gone.
func ExampleEffects() {
	module := build("steps: [{id: file, read: notes.txt}, {set: len(file.text.split())}]")
	var journal vm.MemoryJournal
	for _, effects := range []vm.Effects{nil, documents{}, documents{"notes.txt": "one two three"}} {
		result, err := module.Run(context.Background(), vm.Config{Effects: effects, Journal: &journal})
		must(err)
		if result.Error != nil {
			fmt.Println(result.Outcome, result.Error.Message)
		} else {
			fmt.Println(result.Outcome, string(result.Output))
		}
	}
	// Output:
	// blocked the skill cannot run without fs:./notes.txt:ro
	// blocked notes.txt is not shared
	// done 3
}

// keywords stands in for a model.
type keywords struct{}

func (keywords) Fill(_ context.Context, slot *vm.Slot) (*vm.Answer, error) {
	if !strings.Contains(slot.Prompt, "crash") {
		return nil, vm.ErrCaller
	}
	return &vm.Answer{Value: []byte(`"bug"`), By: "keywords"}, nil
}

// A model fills the slots that it can, and leaves the rest to the caller.
func ExampleModel() {
	module := build("steps: [{ask: Label this issue., returns: {enum: [bug, question]}}]")
	for _, task := range []string{"It will crash on start.", "Is it fast?"} {
		result, err := module.Run(context.Background(), vm.Config{Input: vm.Input{Task: task}, Model: keywords{}})
		must(err)
		fmt.Println(result.Outcome, string(result.Output))
	}
	// Output:
	// done "bug"
	// waiting null
}

// build compiles a plan. A program that has a .wasm file calls vm.Load instead.
func build(plan string) *vm.Module {
	source, err := lower.FromFiles("example", []ir.File{
		{Path: "SKILL.md", Data: []byte("An example.")},
		{Path: lower.PlanFile, Data: []byte("svm: 1\n" + plan)},
	})
	must(err)
	program, _, err := lower.Compile(source, lower.Options{})
	must(err)
	module, err := vm.New(program, vm.Options{})
	must(err)
	return module
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
