package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// exitCode ends a command that has already said all there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprint("exit code ", int(c)) }

// The exit codes besides 0, which are svm's.
const (
	exitFailed exitCode = iota + 1
	exitUsage
	exitBlocked
	exitWaiting
)

var localCommand = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bsvm (exec|resume|approve|cancel|runs|trace)\b`) })

// reword turns the commands that the runner suggests into this program's.
func reword(text string) string { return localCommand().ReplaceAllString(text, "svm-fleet $1") }

func (c *console) reworded(r *runner.Report) *runner.Report {
	if r.Next != "" {
		r.Next = reword(r.Next) + c.where
	}
	if r.Error != nil {
		r.Error.Hint = reword(r.Error.Hint)
	}
	return r
}

// fail reports an error that left no run to report on.
func (c *console) fail(err error) exitCode {
	e, build := ir.AsError(err, ir.EInternal), &runner.BuildError{}
	e.Hint = reword(e.Hint)
	if errors.As(err, &build); c.json {
		c.printJSON(struct {
			Error       *ir.Error       `json:"error"`
			Diagnostics []ir.Diagnostic `json:"diagnostics,omitempty"`
		}{e, build.Diagnostics})
	} else if c.sayError(e); len(build.Diagnostics) > 1 {
		c.say("svm build lists all that is wrong with the skill")
	}
	switch {
	case e.Code == ir.ERunBusy || e.Code == ir.EInterrupted || vm.Blocks(e.Code):
		return exitBlocked
	case e.Code == ir.EUsage || e.Code == ir.EInput || e.Code == ir.ESkill || e.Code == ir.EPlan || e.Code == ir.EModule || e.Code == ir.ELimit:
		return exitUsage
	}
	return exitFailed
}

func (c *console) sayError(e *ir.Error) {
	var place string
	if e.File != "" {
		place = oneLine(e.Pos.String()) + ": "
	}
	if c.say("%serror[%s]: %s", place, oneLine(e.Code), indented(e.Message)); e.Hint != "" {
		c.say("  hint: %s", indented(e.Hint))
	}
}

// finish prints where a run stands, and returns the exit code that goes with it.
func (c *console) finish(r *runner.Report) error {
	if r = c.reworded(r); c.json {
		c.printJSON(r)
	} else {
		c.printReport(r)
	}
	switch {
	case r.Outcome == vm.Waiting:
		return exitWaiting
	case r.Outcome == vm.Blocked:
		return exitBlocked
	case r.Outcome == vm.Failed:
		return exitFailed
	case r.Error != nil:
		return exitUsage // a stale answer to a run that is done
	}
	return nil
}

func (c *console) printReport(r *runner.Report) {
	if r.Error != nil {
		c.sayError(r.Error)
	}
	switch r.Outcome {
	case store.Running:
		c.note("running: watch it with %s", r.Next)
		c.print("%s", r.Run)
	case vm.Waiting:
		c.print("waiting: run %s, step %s (%s)", r.Run, oneLine(r.Request.Step), r.Request.Kind)
		c.printRequest(r.Request)
		c.print("next: %s", r.Next)
	case vm.Blocked:
		c.say("blocked: run %s\nnext: %s", r.Run, r.Next)
	case vm.Failed:
		c.say("failed: run %s; svm-fleet trace %[1]s shows what it did", r.Run)
	default:
		c.note("%s: run %s", r.Outcome, r.Run)
		var text vm.Bytes
		if len(r.Output) == 0 || json.Unmarshal(r.Output, &text) == nil {
			c.text(string(text))
		} else {
			c.printJSON(r.Output)
		}
	}
}

func (c *console) printRequest(q *vm.Request) {
	c.text(q.Prompt)
	for _, line := range q.History {
		c.print("earlier call: %s", oneLine(line))
	}
	for _, result := range q.Results {
		c.printJSON(result)
	}
	for _, tool := range q.Tools {
		var params ir.Type
		_ = json.Unmarshal(tool.Schema, &params) // one that is not ours shows no parameters
		c.print("tool: %s", oneLine(tool.Name+ir.Signature(&params)+" "+tool.Description))
	}
	switch q.Kind {
	case vm.KindAgent:
		c.print(`answer: {"calls":[{"tool":NAME,"args":{...}}]} to use tools, {"result":RESULT} to finish, or both`)
	case vm.KindConfirm:
		c.print("A person decides this; --deny refuses.")
	case vm.KindUncertain:
		c.print("A person decides this; --skip takes it as done, and --deny fails the step.")
	}
	if runner.TakesValue(q) {
		c.print("schema: %s", q.Schema)
	}
}

// progress returns an observer that prints one line when a step first acts.
func (c *console) progress() func(vm.Event) {
	seen := map[string]bool{}
	return func(e vm.Event) {
		if (e.ByModel || !seen[e.Step.ID]) && !strings.HasPrefix(e.Import, "svm:model.") && e.Import != ir.ImportEnv {
			seen[e.Step.ID] = true
			c.note("- %s: %s", oneLine(e.Step.ID), clip(describeCall(e), 100))
		}
	}
}

func describeCall(e vm.Event) string {
	var script vm.ShellArgs
	if e.Import == ir.ImportShell && json.Unmarshal(e.Args, &script) == nil {
		return script.Display()
	}
	return strings.TrimPrefix(e.Import, "svm:") + " " + string(e.Args)
}
