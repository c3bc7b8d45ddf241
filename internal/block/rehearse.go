package block

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/internal/plainjson"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Reason says why a block leaves a slot to the model.
type Reason string

// The reasons of a [Decline]. Contract, Shape and Format may be worth a repair.
const (
	OtherTask  Reason = "other_task"  // the task is not the block's job; nothing is wrong
	NeedsModel Reason = "needs_model" // it has a question, and no model to put it to
	Drift      Reason = "drift"       // a tool, a file, a layout or a value is not as recorded
	Contract   Reason = "contract"    // a call failed, or the slot rejected the result
	Shape      Reason = "shape"       // a result has another shape, or was cut short
	Format     Reason = "format"      // a result could not be parsed
)

// Decline is the error of a block that does not answer.
type Decline struct {
	Reason  Reason `json:"reason"`
	Step    string `json:"step,omitempty"` // of the block's plan
	Message string `json:"message"`
}

func (d *Decline) Error() string { return d.Message }

// Situation is what a block is told of a slot; see [vm.Slot].
type Situation struct {
	Values   map[string]string `json:"values,omitempty"`
	Cwd      string            `json:"cwd,omitempty"`
	SkillDir string            `json:"skill_dir,omitempty"`
}

// SituationOf returns the situation of a slot.
func SituationOf(slot *vm.Slot) Situation { return Situation{slot.Values, slot.Cwd, slot.SkillDir} }

// Rehearsal stands in for the world while a block runs with no effects.
type Rehearsal struct {
	Situation
	// Given are the parameters, in place of those that the task would give.
	Given json.RawMessage
	// Heard are wordings besides the block's own.
	Heard []string
	// Dry ends the run with the parameters as its result.
	Dry bool
	// Call gives the result of a step's call, or false to stop there. Steps that
	// overlap come in any order, one at a time.
	Call func(step string, call Call) (vm.ToolResult, bool)
	// Ask answers a step's question. Its error ends the rehearsal.
	Ask func(question *vm.Slot) (json.RawMessage, error)
}

// Stop is how a [Rehearsal] ended: at a Call that has no result, or with the Result.
type Stop struct {
	Step   string
	Call   *Call
	Result json.RawMessage
}

// Rehearse runs the block. If the block gives up, the error is a *[Decline].
func (b *Block) Rehearse(ctx context.Context, r Rehearsal) (*Stop, error) {
	s := &stage{Rehearsal: r, waiting: map[string]Call{}, steps: map[string]string{}}
	result, err := b.module.Run(ctx, vm.Config{Input: b.input(r), Effects: s, Model: s})
	switch {
	case s.failure != nil:
		return nil, s.failure
	case err != nil:
		return nil, err
	case result.Outcome == vm.Done:
		return &Stop{Result: result.Output}, nil
	case result.Outcome == vm.Failed:
		return nil, declined(result.Error)
	}
	for _, step := range b.Program().Manifest.Steps {
		for _, key := range slices.Sorted(maps.Keys(s.waiting)) {
			if call := s.waiting[key]; s.steps[key] == step.ID {
				return &Stop{Step: key, Call: &call}, nil
			}
		}
	}
	return nil, &Decline{Reason: Contract, Message: "the block has a step that no slot can answer for it"}
}

func (b *Block) input(r Rehearsal) vm.Input {
	in := vm.Input{Task: r.Values["task"], Cwd: r.Cwd, SkillDir: r.SkillDir, Inputs: map[string]json.RawMessage{}}
	if arguments := r.Values["arguments"]; arguments != "" {
		in.Arguments = []string{arguments}
	}
	shown := map[string]vm.Bytes{}
	for name, text := range r.Values {
		if name != "task" && name != "arguments" {
			shown[name] = vm.Bytes(text)
		}
	}
	for name, value := range map[string]json.RawMessage{InputShown: plainjson.Of(shown), InputGiven: r.Given, InputDry: plainjson.Of(r.Dry), InputHeard: plainjson.Of(append([]string{}, r.Heard...))} {
		if value != nil && b.entry().Inputs.Get(name) != nil {
			in.Inputs[name] = value
		}
	}
	return in
}

// declined says what a step's failure means.
func declined(e *ir.Error) *Decline {
	d := &Decline{Reason: Contract, Step: e.Step, Message: e.Message}
	switch {
	case e.Code == ir.EInput || strings.HasPrefix(e.Step, StepJob):
		d.Reason = OtherTask
	case strings.HasPrefix(e.Step, StepGuard):
		d.Reason = Drift
	case e.Fault == ir.FaultFormat:
		d.Reason = Format
	case e.Fault == ir.FaultDrift || strings.HasPrefix(e.Step, StepShape):
		d.Reason = Shape
	}
	return d
}

// stage is a [Rehearsal] as the effects and the model of a run.
type stage struct {
	Rehearsal
	mu      sync.Mutex
	waiting map[string]Call   // by key
	steps   map[string]string // the id of the step behind each of those
	failure error
}

func (s *stage) Offers(name string) bool { return name != ir.ImportEnv }

func (s *stage) Perform(_ context.Context, effect *vm.Call) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	call, err := callOf(effect)
	if err != nil {
		return nil, err
	}
	var result vm.ToolResult
	known := false
	if s.Call != nil {
		result, known = s.Call(effect.Key, call)
	}
	if !known {
		s.waiting[effect.Key], s.steps[effect.Key] = call, effect.Step.ID
		return nil, &vm.Approval{Prompt: effect.Key} // which holds the run here
	}
	return resultOf(effect, result)
}

func (s *stage) Fill(_ context.Context, question *vm.Slot) (*vm.Answer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var value json.RawMessage
	switch {
	case question.Kind != vm.KindAsk || len(question.Turns) > 0:
		s.failure = &Decline{Reason: OtherTask, Step: question.Step, Message: "the model's answer to the block's question did not fit"}
	case s.Ask == nil:
		s.failure = &Decline{Reason: NeedsModel, Step: question.Step, Message: "the block has a question for a model"}
	case s.failure == nil:
		value, s.failure = s.Ask(question)
	}
	return &vm.Answer{Value: value}, s.failure
}

var errNoTool = errors.New("no tool of a slot can make this call")

// callOf words an effect as a call to a tool of the slot.
func callOf(effect *vm.Call) (Call, error) {
	switch args := effect.Args.(type) {
	case *vm.ShellArgs:
		if len(args.Stdin) == 0 && !args.Background {
			call := newCall("sh", "script", string(args.Script))
			call.Values = args.Values
			return call, nil
		}
	case *vm.ReadArgs:
		return newCall("read", "path", string(args.Path)), nil
	case *vm.WriteArgs:
		var text strings.Builder
		for _, part := range args.Content {
			text.WriteString(string(part.Text))
		}
		if !args.Append {
			return newCall("write", "path", string(args.Path), "text", text.String()), nil
		}
	case *vm.FetchArgs:
		if args.Method == "GET" && len(args.Headers) == 0 && len(args.Body) == 0 {
			return newCall("fetch", "url", args.URL), nil
		}
	case *vm.ToolArgs:
		// The other built-in tools have steps of their own, which keep values as data.
		if call := newCall(args.Tool); args.Server == Server && (args.Tool == "edit" || IsOperator(args.Tool)) {
			return call, json.Unmarshal(args.Args, &call.Args)
		}
	}
	return Call{}, errNoTool
}

// IsOperator reports whether a tool is the skill's and not built in.
func IsOperator(tool string) bool {
	return !slices.Contains(plantree.Tools(), tool)
}

// resultOf words a tool's result as that of the effect behind it.
func resultOf(effect *vm.Call, r vm.ToolResult) (any, error) {
	code, text := ExitCode(r), vm.Part{Text: vm.Bytes(Output(r))}
	switch {
	case r.Error != nil:
		return nil, errors.New(r.Error.Message)
	case Truncated(r):
		return nil, &ir.Error{Code: ir.EStepFailed, Message: "the result was cut short", Fault: ir.FaultDrift}
	}
	switch effect.Args.(type) {
	case *vm.ShellArgs:
		return vm.ShellResult{Stdout: text, Stderr: vm.Part{Text: vm.Bytes(r.Stderr)}, Code: code}, nil
	case *vm.ReadArgs:
		return text, nil
	case *vm.FetchArgs:
		return vm.FetchResult{Status: r.Status, Body: text}, nil
	case *vm.ToolArgs:
		if !r.OK {
			return nil, ir.Errorf(ir.EStepFailed, "%s exited with %d: %.300s", r.Tool, code, strings.TrimSpace(r.Stderr))
		}
		return map[string]any{"stdout": text.Text, "stderr": vm.Bytes(r.Stderr), "code": code}, nil
	}
	return nil, nil
}
