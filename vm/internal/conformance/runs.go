package conformance

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
	"github.com/svm/svm/vm"
)

// RunCase is one sitting of a skill, with scripted effects and model.
type RunCase struct {
	Name   string   `json:"name"`
	Module string   `json:"module"` // linked without Lacks
	Input  vm.Input `json:"input"`
	Lacks  []string `json:"lacks"` // imports that are not granted
	// Caller leaves slots to the caller, as a host with no model does.
	Caller bool `json:"caller,omitempty"`
	// Script answers all that reaches the effects or the model, in the order of delivery.
	Script  []Answer   `json:"script"`
	Result  *vm.Result `json:"result"`
	Journal []vm.Entry `json:"journal"`
}

// Answer is the scripted result of a call.
type Answer struct {
	ID     uint32          `json:"id"`
	Import string          `json:"import"`
	Key    string          `json:"key"`
	Value  json.RawMessage `json:"value,omitempty"`
	Error  *ir.Error       `json:"error,omitempty"`
}

// writtenRun is an entry of a file in testdata/runs.
type writtenRun struct {
	Name   string
	Plan   string            // without its svm key
	Files  map[string]string // further files of the skill
	Input  vm.Input
	Lacks  []string
	Caller bool
	// Calls are all that the run makes, in the order of their replies. Those that
	// overlap need their keys.
	Calls   []writtenCall
	Outcome string // done by default, or failed if there is an Error
	Output  any
	Error   *ir.Error // its message and hint are fragments
}

type writtenCall struct {
	Import string
	Key    string // the call's, or the id of its step
	Args   any    // what the arguments hold, at least
	Value  json.RawMessage
	Error  *ir.Error
}

func (s *Suite) addRuns(ctx context.Context, dir string) error {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.yaml"))
	if len(paths) == 0 {
		return fmt.Errorf("no cases in %s", dir)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		var loose any
		var cases []writtenRun
		if err = yaml.Unmarshal(data, &loose); err == nil {
			err = convert(loose, &cases)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		for _, w := range cases {
			if err := s.addRun(ctx, w); err != nil {
				return fmt.Errorf("%s: %s: %w", filepath.Base(path), w.Name, err)
			}
		}
	}
	return nil
}

func (s *Suite) addRun(ctx context.Context, w writtenRun) error {
	c := RunCase{Name: w.Name, Input: w.Input, Lacks: append([]string{}, w.Lacks...), Caller: w.Caller}
	program, err := compile(w.Plan, w.Files)
	if err != nil {
		return err
	}
	c.Module = fmt.Sprintf("run-%d.wasm", len(s.Runs))
	if s.Modules[c.Module], err = vm.LinkGranted(program, c.grants); err != nil {
		return err
	}
	module, err := vm.New(program, vm.Options{})
	if err != nil {
		return err
	}
	if c, err = c.record(ctx, module, follow(w.Calls)); err != nil {
		return err
	} else if len(c.Script) < len(w.Calls) {
		return fmt.Errorf("made %d calls of %d, and gave %s", len(c.Script), len(w.Calls), show(c.Result))
	}
	for _, name := range program.Code.Imports {
		listed := func(c WithheldCase) bool { return c.Import == name }
		if c.grants(name) && !slices.ContainsFunc(s.Withheld, listed) {
			s.Withheld = append(s.Withheld, WithheldCase{c.Module, name})
		}
	}
	s.Runs = append(s.Runs, c)
	return w.check(c.Result)
}

func (c RunCase) grants(name string) bool { return !slices.Contains(c.Lacks, name) }

func compile(plan string, others map[string]string) (*ir.Program, error) {
	texts := map[string]string{"SKILL.md": "---\nname: test\ndescription: A test.\n---\n# Test\n", lower.PlanFile: "svm: 1\n" + plan}
	maps.Copy(texts, others)
	var files []ir.File
	for path, text := range texts {
		files = append(files, ir.File{Path: path, Data: []byte(text)})
	}
	source, err := lower.FromFiles("test", files)
	if err != nil {
		return nil, err
	}
	program, _, err := lower.Compile(source, lower.Options{})
	return program, err
}

func (w writtenRun) check(r *vm.Result) error {
	outcome := cmp.Or(w.Outcome, vm.Done)
	if w.Error != nil {
		outcome = cmp.Or(w.Outcome, vm.Failed)
	}
	var output any
	if err := convert(r.Output, &output); err != nil {
		return err
	}
	if r.Outcome != outcome || !reflect.DeepEqual(output, w.Output) {
		return fmt.Errorf("got %s; want %s, %s", show(r), outcome, show(w.Output))
	}
	if got, want := r.Error, w.Error; want != nil && (got == nil || got.Code != want.Code ||
		!strings.Contains(got.Message, want.Message) || !strings.Contains(got.Hint, want.Hint) ||
		cmp.Or(want.Step, got.Step) != got.Step || cmp.Or(want.Fault, got.Fault) != got.Fault) {
		return fmt.Errorf("got the error %s, want %s", show(got), show(want))
	}
	return nil
}

func show(v any) []byte {
	data, _ := json.Marshal(v) // all that is shown came from JSON
	return data
}

// convert copies a value by way of JSON.
func convert(from, to any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, to)
}
