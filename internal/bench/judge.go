package bench

import (
	"context"
	"slices"
	"strings"

	"github.com/svm/svm/internal/bench/task"
	"github.com/svm/svm/ir"
)

// Verdict is how one check came out.
type Verdict struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	Detail string `json:"detail,omitempty"`
	// Unreached marks a step that the run stopped before.
	Unreached bool `json:"unreached,omitempty"`
}

// AllPassed reports whether no verdict is a failure.
func AllPassed(verdicts []Verdict) bool {
	return !slices.ContainsFunc(verdicts, func(v Verdict) bool { return !v.Passed })
}

// judge fills in a result from what a trial left behind.
func (w *workspace) judge(ctx context.Context, end ending, r *Result) (err error) {
	if err := writeUnder(w.path("keep"), "answer", strings.NewReader(end.answer), false); err != nil {
		return err
	}
	// Steps come first, since a check may change what they look at.
	if r.Steps, err = w.verdicts(ctx, w.task.Steps, end.answer); err != nil {
		return err
	}
	if r.Format, err = w.verdicts(ctx, w.task.Format, end.answer); err != nil {
		return err
	}
	if r.Checks, err = w.verdicts(ctx, w.task.Checks, end.answer); err != nil {
		return err
	}
	// A run that ended as if it were done has reached every step. One that broke
	// off has reached the one after the last that it did.
	if end.failure != nil {
		last := -1
		for i, step := range w.task.Steps {
			if r.Steps[i].Passed && !step.Never.Set() {
				last = i
			}
		}
		for i := last + 2; i < len(r.Steps); i++ {
			r.Steps[i].Unreached = !w.task.Steps[i].Never.Set()
		}
	}
	return nil
}

func (w *workspace) verdicts(ctx context.Context, checks []task.Check, answer string) (verdicts []Verdict, err error) {
	commands, err := w.commands()
	if err != nil {
		return nil, err
	}
	next := map[string]int{} // by check, the place after the command that met it
	for _, c := range checks {
		v := Verdict{Name: c.Name}
		if c.Ran.Set() {
			from := next[c.After]
			next[c.Name] = from + slices.IndexFunc(commands[from:], c.Ran.MatchString) + 1
		}
		switch {
		case c.Ran.Set() && next[c.Name] == next[c.After]:
			v.Detail = "no such command ran"
			if c.After != "" {
				v.Detail += " after " + c.After
			}
		case c.Never.Set() && slices.ContainsFunc(commands, c.Never.MatchString):
			v.Detail = "ran " + clip(commands[slices.IndexFunc(commands, c.Never.MatchString)])
		case c.Matches.Set() && !c.Matches.MatchString(answer):
			v.Detail = "the answer does not match " + c.Matches.String()
		case c.Lacks.Set() && c.Lacks.MatchString(answer):
			v.Detail = "the answer has " + clip(c.Lacks.FindString(answer))
		case c.Run == "":
			v.Passed = true
		default:
			v.Passed, v.Detail, err = w.script(ctx, w.cwd(), "set -eo pipefail\n"+c.Run)
			if err != nil && (ctx.Err() != nil || ir.AsError(err, "").Code == ir.EUnconfined) {
				return nil, err
			} else if err != nil { // the trial may have removed the folder, or left something that hangs
				v.Detail = err.Error()
			} else if v.Passed {
				v.Detail = ""
			}
		}
		verdicts = append(verdicts, v)
	}
	return verdicts, nil
}

// classify names the kind of a failure. An agent raises no errors of its own,
// so its failures are the model's unless the answer had the wrong form.
func classify(failure *ir.Error, r *Result) string {
	if failure == nil {
		failure = new(ir.Error)
	}
	switch failure.Code {
	case ir.EEnvPathMissing:
		return "path"
	case ir.EEnvDepMissing, ir.EConstraintUnresolved:
		return "environment"
	case ir.ECapMissing, ir.ECapDenied, ir.EPolicyDenied:
		return "permission"
	case ir.ESlotInvalid, ir.EInput:
		return "format"
	case ir.EPlan, ir.ESkill:
		return "drift"
	case ir.ERunBusy:
		return "conflict"
	}
	switch failure.Fault {
	case ir.FaultDependency, ir.FaultNetwork, ir.FaultTimeout, ir.FaultRateLimit:
		return "environment"
	case ir.FaultPermission, ir.FaultDrift, ir.FaultFormat, ir.FaultConflict:
		return failure.Fault
	}
	if strings.Contains(strings.ToLower(failure.Message), "no such file or directory") {
		return "path"
	}
	if failure.Code == "" && !AllPassed(r.Format) {
		return "format"
	}
	return "model"
}

// Vet builds a task's fixtures and runs its checks with nothing done. It returns
// what is wrong with the task, such as that it then passes.
func Vet(ctx context.Context, t *task.Task) error {
	w, err := newWorkspace(ctx, t)
	if err != nil {
		return err
	}
	defer w.remove()
	var r Result
	if err := w.judge(ctx, ending{}, &r); err != nil {
		return err
	}
	if AllPassed(r.Checks) && len(t.Claims) == 0 && t.Near == "" {
		return ir.Errorf(ir.EUsage, "the checks of %s pass when nothing is done", t.ID).Hintf("add one that only the work can meet")
	}
	return nil
}
