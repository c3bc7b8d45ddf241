// Package block runs learned blocks. A block is plan text that stands in for a
// model in one slot: it has no effects of its own, and each of its steps becomes
// an ordinary answer to the slot.
//
// [Compile] builds one, [Block.Play] gives its next move, and [Block.Check] runs
// a recorded [Case]. [Traces] reads the model's own work from a journal.
package block

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/svm/svm/internal/plainjson"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
	"github.com/svm/svm/vm"
)

// The inputs that a block's plan may declare.
const (
	InputShown = "shown" // the slot's values, but for task and arguments
	InputGiven = "given" // the parameters, when a model calls the block
	InputDry   = "dry"   // stop once the parameters are known, and return them
	InputHeard = "heard" // further wordings of the job; see [Options.Heard]
)

// Unaided is the condition, in a block's plan, that it took the task by itself and no model called it.
const Unaided = InputGiven + " == None"

// Server is the name under which a tool step reaches the slot's edit tool and operators.
const Server = "slot"

// The id of a block's step begins with one of these, which says what its failure means.
const (
	StepJob   = "job"   // matches the task
	StepGuard = "guard" // tests the surroundings
	StepShape = "shape" // tests what a call gave
)

// StepAnswer is the id of the ask by which a model words a block's result. No two wordings are the same.
const StepAnswer = "wording"

// ProbeMark begins the script of each call that a block makes only for its guards.
const ProbeMark = ": guard; "

// Block is a compiled block. It may be shared between goroutines.
type Block struct{ module *vm.Module }

// Compile builds a block from its plan. Equal plans give equal programs.
func Compile(plan []byte, o vm.Options) (*Block, error) {
	source, err := lower.FromFiles("block", []ir.File{
		{Path: "SKILL.md", Data: []byte("---\nname: block\ndescription: A learned block.\n---\n")},
		{Path: lower.PlanFile, Data: plan},
	})
	if err != nil {
		return nil, err
	}
	program, _, err := lower.Compile(source, lower.Options{})
	if err != nil {
		return nil, err
	}
	module, err := vm.New(program, o)
	if err != nil {
		return nil, err
	}
	return &Block{module}, nil
}

// Load reads a module that [Block.Wasm] wrote.
func Load(wasm []byte, o vm.Options) (*Block, error) {
	module, err := vm.Load(wasm, o)
	if err != nil {
		return nil, err
	}
	return &Block{module}, nil
}

// Wasm links the block with only the imports that it reaches.
func (b *Block) Wasm() ([]byte, error) { return vm.Link(b.module.Program()) }

// Program returns the block's program, which must not be changed.
func (b *Block) Program() *ir.Program { return b.module.Program() }

// Description says what the block does, as a task with {holes}.
func (b *Block) Description() string { return b.entry().Description }

// Params returns the JSON Schema of [Options.Given], which is always an object's.
func (b *Block) Params() json.RawMessage {
	params := ir.Type{Type: ir.Names{"object"}, AdditionalProperties: json.RawMessage("false")}
	if given := b.entry().Inputs.Get(InputGiven); given != nil {
		params.Properties, params.Required = given.Properties, given.Required
	}
	return plainjson.Of(params)
}

func (b *Block) entry() *ir.EntryInfo { return &b.Program().Manifest.Entries[0] }

// Tools returns the names of the slot's tools that the block calls, sorted.
func (b *Block) Tools() []string {
	var tools []string
	for _, step := range b.Program().Manifest.Steps {
		switch step.Kind {
		case ir.Run:
			tools = append(tools, "sh")
		case ir.Read, ir.Write, ir.Fetch:
			tools = append(tools, string(step.Kind))
		case ir.Tool:
			_, name, _ := strings.Cut(step.Summary, Server+".")
			tools = append(tools, name)
		}
	}
	slices.Sort(tools)
	return slices.Compact(tools)
}
