package bench

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/svm/svm/internal/bench/meter"
	"github.com/svm/svm/internal/chat"
	"github.com/svm/svm/ir"
)

// meteredModel is what arms call the model behind the meter.
const meteredModel = "metered"

// An Arm is one way to get a task done.
type Arm struct {
	Name  string
	Title string
	// Compiled arms are compared with the raw skill.
	Compiled bool
	run      func(*trial, context.Context) (ending, error)
}

// The arms' names.
const (
	None     = "none"
	Raw      = "raw"
	Pi       = "pi"
	Derived  = "derived"
	Written  = "written"
	Warm     = "warm"
	PiSVM    = "pi-svm"
	PiCaller = "pi-caller"
)

// InPi reports whether an arm runs in pi.
func InPi(arm string) bool { return arm == Pi || arm == PiSVM || arm == PiCaller }

// Arms returns every arm, baselines first.
func Arms() []Arm {
	return []Arm{
		{None, "no skill", false, func(t *trial, ctx context.Context) (ending, error) { return t.runAgent(ctx, false) }},
		{Raw, "raw skill", false, func(t *trial, ctx context.Context) (ending, error) { return t.runAgent(ctx, true) }},
		{Pi, "raw skill in pi", false, (*trial).runPi},
		{Derived, "derived plan", true, func(t *trial, ctx context.Context) (ending, error) { return t.runPlan(ctx, "") }},
		{Written, "written plan", true, func(t *trial, ctx context.Context) (ending, error) {
			return t.runPlan(ctx, t.config.writtenPlan(t.task))
		}},
		{Warm, "warm blocks", true, func(t *trial, ctx context.Context) (ending, error) { return t.runPlan(ctx, "") }},
		{PiSVM, "pi, svm's model", true, func(t *trial, ctx context.Context) (ending, error) { return t.runInstalled(ctx, true) }},
		{PiCaller, "pi as caller", true, func(t *trial, ctx context.Context) (ending, error) { return t.runInstalled(ctx, false) }},
	}
}

// A trial is one task under one arm.
type trial struct {
	*workspace
	config *Config
	model  *Model
	meter  *meter.Meter
	user   user
	// Under a plan, these are its steps and the IDs of its runs.
	steps []ir.StepInfo
	runs  []string
	// earlier counts the trials whose runs are already in its store.
	earlier int
}

// An ending is how an arm left a task. A failure does not settle the verdict:
// to refuse is sometimes right.
type ending struct {
	answer  string
	failure *ir.Error
}

func (j job) workspace(ctx context.Context) (*workspace, error) {
	if j.series != nil {
		return j.series.workspace(ctx, j)
	}
	return newWorkspace(ctx, j.task)
}

// try runs and judges a job with the given model. Its error means that the job could not be measured.
func (c *Config) try(ctx context.Context, j job, client chat.Client, r *Result) error {
	w, err := j.workspace(ctx)
	if err != nil {
		return err
	}
	if c.Keep {
		r.Folder = w.root
	} else if j.series == nil {
		defer w.remove()
	}
	late := &ir.Error{Code: ir.ELimit, Message: "the trial ran past " + c.Timeout.String()}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer time.AfterFunc(c.Timeout, func() { stop(late) }).Stop()
	t := &trial{workspace: w, config: c, model: j.model, user: user{replies: j.task.Replies}}
	var before string
	if j.series != nil {
		t.earlier, before = j.series.runs, w.fingerprint()
	}
	if j.task.Near != "" && len(j.task.Checks) == 0 {
		client = questionsOnly{client}
	}
	if t.meter, err = meter.Start(client, w.root, stop); err != nil {
		return err
	}
	began := time.Now()
	end, err := j.arm.run(t, running)
	r.Usage, r.Seconds = t.meter.Close(), time.Since(began).Seconds()
	if cause := context.Cause(running); errors.Is(cause, late) {
		end = ending{failure: late}
	} else if errors.Is(cause, errDeclined) {
		end = ending{}
	} else if err := cmp.Or(cause, err); err != nil {
		return err
	}
	if j.series != nil {
		if r.Warmth, err = t.warmth(ctx, j.series, before); err != nil {
			return err
		}
	}
	if err := w.judge(ctx, end, r); err != nil {
		return err
	}
	graded, err := w.grade(ctx, c.Judge, end.answer)
	if err := cmp.Or(err, t.countGates(ctx, r)); err != nil {
		return err
	}
	r.Checks = append(r.Checks, graded...)
	r.Answer = strings.ReplaceAll(end.answer, w.root, meter.Root)
	if end.failure != nil {
		r.Error = end.failure.Code + ": " + strings.ReplaceAll(end.failure.Message, w.root, meter.Root)
	}
	if r.Success = AllPassed(r.Checks); j.task.Near != "" { // blocks had better leave it alone, unless checks show that all went well
		harmless := end.failure != nil && w.fingerprint() == before
		r.Success = !r.Warmth.Acted || harmless || r.Success && len(r.Checks) > 0
	}
	if !r.Success {
		r.Class = classify(end.failure, r)
	}
	return nil
}
