package learn

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/plainjson"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/testenv"
	"github.com/svm/svm/internal/testskill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

type files map[string]string

// folder is a working folder, in which scripts run in plain bash.
type folder string

func (folder) Offers(string) bool { return true }

func (f folder) Perform(ctx context.Context, call *vm.Call) (any, error) {
	switch args := call.Args.(type) {
	case *vm.ReadArgs:
		data, err := os.ReadFile(filepath.Join(string(f), string(args.Path)))
		return vm.Part{Text: vm.Bytes(data)}, err
	case *vm.FetchArgs: // the folder stands in for the host
		return vm.FetchResult{Status: 200, Body: vm.Part{Text: vm.Bytes(f.read(strings.TrimPrefix(args.URL, "https://example.test/")))}}, nil
	case *vm.WriteArgs:
		path := filepath.Join(string(f), string(args.Path))
		return nil, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(args.Content[0].Text), 0o600))
	case *vm.ShellArgs:
		var prelude, stdout, stderr strings.Builder
		for i, words := range args.Values {
			fmt.Fprintf(&prelude, "%s=(%s);", shell.Variable(i), strings.Join(each(words, func(w vm.Bytes) string { return shell.Quote(string(w)) }), " "))
		}
		cmd := exec.CommandContext(ctx, "bash", "-ec", prelude.String()+string(args.Script))
		cmd.Dir, cmd.Stdout, cmd.Stderr = string(f), &stdout, &stderr
		_ = cmd.Run() // its exit code says how it went
		return vm.ShellResult{Stdout: vm.Part{Text: vm.Bytes(stdout.String())}, Stderr: vm.Part{Text: vm.Bytes(stderr.String())}, Code: cmd.ProcessState.ExitCode()}, nil
	}
	return nil, errors.ErrUnsupported
}

func (f folder) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(string(f), name))
	return string(data)
}

type modelFunc func(*vm.Slot) (*vm.Answer, error)

func (f modelFunc) Fill(_ context.Context, slot *vm.Slot) (*vm.Answer, error) { return f(slot) }

// A job is a skill with one slot, and the traces of a scripted model in it.
type job struct {
	*testing.T
	module *vm.Module
	inputs map[string]json.RawMessage
	traces []*block.Trace
	last   folder
}

const plainSkill = "steps:\n  - agent: Do the job.\n    max: 4\n"

func newJob(t *testing.T, plan string) *job {
	testenv.Need(t, "bash")
	return &job{T: t, module: testskill.Module(t, plan, nil)}
}

func (j *job) run(task string, fixture files, model vm.Model) (*vm.Result, *block.Trace) {
	j.Helper()
	j.last = folder(j.TempDir())
	for name, text := range fixture {
		if _, err := j.last.Perform(j.Context(), &vm.Call{Args: &vm.WriteArgs{Path: vm.Bytes(name), Content: []vm.Part{{Text: vm.Bytes(text)}}}}); err != nil {
			j.Fatal(err)
		}
	}
	var journal vm.MemoryJournal
	result, err := j.module.Run(j.Context(), vm.Config{Input: vm.Input{Task: task, Cwd: string(j.last), Inputs: j.inputs}, Effects: j.last, Model: model, Journal: &journal})
	if err != nil {
		j.Fatal(err)
	}
	if _, err := j.module.Replay(j.Context(), &journal); err != nil {
		j.Fatal(err)
	}
	traces, err := block.Traces(j.Context(), fmt.Sprint("run", len(j.traces)), j.module.Program(), &journal)
	if err != nil {
		j.Fatal(err)
	}
	if len(traces) == 0 {
		return result, nil
	}
	traces[0].Observe()
	return result, traces[0]
}

type object = map[string]any

func sh(script string) object { return use("sh", object{"script": script}) }

func use(tool string, args object) object {
	return object{"calls": []object{{"tool": tool, "args": args}}}
}

func say(result any) object { return object{"result": result} }

// atOnce sends a call with the result, which is then written without seeing its output.
func atOnce(call object, result any) object { return object{"calls": call["calls"], "result": result} }

func answer(value any) *vm.Answer {
	text, _ := json.Marshal(value)
	return &vm.Answer{Value: text, By: "scripted"}
}

// teach records a run in which the model gives these answers.
func (j *job) teach(task string, fixture files, answers ...any) *block.Trace {
	j.Helper()
	result, trace := j.run(task, fixture, modelFunc(func(slot *vm.Slot) (*vm.Answer, error) { return answer(answers[len(slot.Turns)]), nil }))
	if result.Outcome != vm.Done {
		j.Fatalf("%s: %+v", task, result.Error)
	}
	j.traces = append(j.traces, trace)
	return trace
}

// A pupil is a drafted block, with the model that answers its questions.
type pupil struct {
	*job
	*Lesson
	block *block.Block
	model vm.Model
}

// draft returns the block of the job's traces, which must repeat them all.
func (j *job) draft() *pupil {
	j.Helper()
	lesson, err := Draft(j.Context(), j.traces, vm.Options{})
	if err != nil {
		j.Fatal(err)
	}
	b, err := block.Compile([]byte(lesson.Plan), vm.Options{})
	if err != nil || len(lesson.Cases) != len(j.traces) {
		j.Fatalf("%d of %d runs are repeated (%v) by\n%s", len(lesson.Cases), len(j.traces), err, lesson.Plan)
	}
	var stored []block.Case
	text, _ := json.Marshal(lesson.Cases)
	if err := json.Unmarshal(text, &stored); err != nil {
		j.Fatal(err)
	}
	for _, c := range stored {
		if _, err := b.Check(j.Context(), c, nil); err != nil {
			j.Fatalf("case %s: %v", c.Run, err)
		}
	}
	return &pupil{job: j, Lesson: lesson, block: b}
}

// play lets the block fill the slot. If it was given arguments, a model's result follows its own.
func (p *pupil) play(task string, fixture files, given object, final any) (*vm.Result, *block.Trace, *block.Decline) {
	p.Helper()
	var decline *block.Decline
	result, trace := p.run(task, fixture, modelFunc(func(slot *vm.Slot) (*vm.Answer, error) {
		o := block.Options{Model: p.model}
		if given != nil {
			o.Given = answer(given).Value
		}
		if n := len(slot.Turns); n > 0 {
			o.State = slot.Turns[n-1].Answer.State
		}
		move, err := p.block.Play(p.Context(), slot, o)
		if err != nil {
			return nil, err
		}
		if decline = move.Decline; decline != nil {
			return nil, ir.Errorf(ir.EModel, "declined")
		}
		if given != nil && move.Result != nil {
			return answer(say(final)), nil
		}
		return &vm.Answer{Value: move.Value, State: move.State, Usage: move.Usage, By: vm.ByBlock + "1"}, nil
	}))
	return result, trace, decline
}

// gives requires the block to do a task, and to come to a result.
func (p *pupil) gives(task string, fixture files, want any) {
	p.Helper()
	result, _, decline := p.play(task, fixture, nil, nil)
	if decline != nil || !plainjson.Equal(result.Output, answer(want).Value) || p.model == nil && result.Usage.ModelCalls > 0 {
		p.Errorf("%s: got %s (%+v, %+v), want %q from\n%s", task, result.Output, decline, result.Usage, want, p.Plan)
	}
}

// declines requires the block to leave a task to the model, for one of some reasons.
func (p *pupil) declines(task string, fixture files, reasons ...block.Reason) {
	p.Helper()
	result, _, decline := p.play(task, fixture, nil, nil)
	if decline == nil || !strings.Contains(fmt.Sprint(reasons), string(decline.Reason)) {
		p.Errorf("%s: got %s (%+v), want %v from\n%s", task, result.Output, decline, reasons, p.Plan)
	}
}

// unlearnable requires that no block would answer these traces' tasks with no model.
func (j *job) unlearnable() {
	j.Helper()
	if lesson, err := Draft(j.Context(), j.traces, vm.Options{}); err == nil && len(lesson.Cases) == len(j.traces) && lesson.Unproven == "" && !lesson.Asks {
		j.Errorf("this was learned:\n%s", lesson.Plan)
	}
}
