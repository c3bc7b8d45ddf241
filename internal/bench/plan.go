package bench

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/svm/svm/internal/bench/task"
	"github.com/svm/svm/internal/model"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
	"github.com/svm/svm/vm"
)

// maxPlan is above the limit of svm itself, which words the refusal.
const maxPlan = 16 << 20

// writtenPlan returns the file of a task's written plan, or "" if it has none.
func (c *Config) writtenPlan(t *task.Task) string {
	places := []string{filepath.Join(t.Skill, lower.PlanFile)}
	if name := filepath.Base(t.Skill); c.Plans != "" {
		places = append([]string{filepath.Join(c.Plans, name+planSuffix), filepath.Join(c.Plans, name, lower.PlanFile)}, places...)
	}
	for _, path := range places {
		if _, err := os.Stat(path); err == nil {
			path, _ = filepath.Abs(path) // it was just found
			return path
		}
	}
	return ""
}

// runPlan runs the svm command as a user would, with a store of its own and the
// meter as its model. With no plan file, svm derives the plan.
func (t *trial) runPlan(ctx context.Context, plan string) (ending, error) {
	if err := t.writeSettings(); err != nil {
		return ending{}, err
	}
	skill := []string{t.skillDir()}
	if plan != "" {
		skill = append(skill, "--plan", plan)
	}
	var built struct {
		Inputs map[string]json.RawMessage
		Steps  []ir.StepInfo
		Error  *ir.Error
	}
	if err := t.svm(ctx, &built, "inspect", skill...); err != nil || built.Error != nil {
		return ending{failure: built.Error}, err
	}
	t.steps = built.Steps
	args := append(skill, t.capsFlags()...)
	for name := range built.Inputs {
		if _, given := t.task.Inputs[name]; given {
			args = append(args, "--input", name+"="+t.task.Input(name))
		}
	}
	request := t.place(t.task.Request(func(name string) bool { return built.Inputs[name] != nil }))
	for attempt := 1; ; attempt++ {
		run := fmt.Sprint("trial", t.earlier, "-", attempt)
		t.runs = append(t.runs, run)
		end, err := t.exec(ctx, slices.Concat(args, []string{"--run", run, "--task", request, "--"}, t.task.Arguments))
		if err != nil || end.failure != nil {
			return end, err
		}
		reply := t.user.hear(end.answer, false)
		if reply == nil {
			return end, nil
		}
		// A run that ends on a question cannot go on, so the user starts another, and pays for both.
		request = fmt.Sprintf("%s\n\nYou asked: %s\nMy answer: %s", request, end.answer, reply.Say)
	}
}

// capsFlags gives a run the grants that every arm has.
func (w *workspace) capsFlags() (flags []string) {
	_, grants := w.forArm()
	for _, grant := range grants {
		flags = append(flags, "--caps", `"`+strings.ReplaceAll(grant, `"`, `""`)+`"`)
	}
	return flags
}

func unanswered(q *vm.Request) *ir.Error {
	return ir.Errorf(ir.EUnattended, "the task has no reply to: %s", clip(q.Prompt))
}

// exec takes one run as far as the user's replies allow.
func (t *trial) exec(ctx context.Context, args []string) (ending, error) {
	for command := "exec"; ; command = "approve" {
		var report runner.Report
		if err := t.svm(ctx, &report, command, args...); err != nil {
			return ending{}, err
		}
		switch q := report.Request; {
		case report.Error != nil && report.Error.Code == ir.EUnconfined:
			return ending{}, report.Error
		case report.Error != nil:
			return ending{answer: report.Error.Message, failure: report.Error}, nil
		case q == nil:
			answer := string(report.Output)
			_ = json.Unmarshal(report.Output, &answer) // any other value stays JSON
			return ending{answer: answer}, nil
		case q.Kind == vm.KindConfirm:
			if reply := t.user.hear(q.Prompt, true); reply != nil {
				args = append([]string{report.Run, "--request", q.ID}, t.user.decide(reply, q.Schema)...)
				continue
			}
		}
		return ending{answer: report.Request.Prompt, failure: unanswered(report.Request)}, nil
	}
}

// countGates reads from the journals which unconditional commands the runs came to, and which they started.
func (t *trial) countGates(ctx context.Context, r *Result) error {
	for _, run := range t.runs {
		var trace struct{ Events []runner.TraceEvent }
		if err := t.svm(ctx, &trace, "trace", run); err != nil {
			return err
		}
		reached, fired := map[string]bool{}, map[string]bool{}
		for _, event := range trace.Events {
			for _, visit := range event.Visits {
				if step := t.steps[visit.Step]; step.Kind == ir.Run && !step.Conditional && visit.Entered > 0 {
					reached[step.ID] = true
				}
			}
			if event.Kind == vm.EntryBegin && event.Import == ir.ImportShell && reached[event.StepID] {
				fired[event.StepID] = true
			}
		}
		r.GatesReached, r.GatesFired = r.GatesReached+len(reached), r.GatesFired+len(fired)
	}
	return nil
}

// writeSettings points the trial's svm at the meter, with the real model's profile if it has one.
func (t *trial) writeSettings() error {
	home := t.path("svm")
	settings := fmt.Sprintf("svm: 1\nmodel: bench/%s\nproviders:\n  bench: {url: %q}\n", meteredModel, t.meter.URL)
	if err := writeFile(filepath.Join(home, "settings.yaml"), []byte(settings), false); err != nil || t.model.Profile == nil {
		return err
	}
	loaded, err := model.Load(home)
	if err != nil {
		return err
	}
	profile, err := json.Marshal(t.model.Profile)
	if err != nil {
		return err
	}
	return writeFile(loaded.ProfilePath("bench/"+meteredModel), profile, false)
}

// svm runs one command and decodes what it prints.
func (t *trial) svm(ctx context.Context, result any, command string, args ...string) error {
	return decode(t.svmCommand(ctx, append([]string{command, "--json", "--quiet"}, args...)...), result)
}

// svmCommand returns svm with the trial's folder, variables and store.
func (t *trial) svmCommand(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, t.config.SVM, args...)
	environ, _ := t.forArm()
	cmd.Dir, cmd.Env = t.cwd(), append(environ, "SVM_HOME="+t.path("svm"))
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second
	return cmd
}

// decode reads the JSON that svm prints, whatever its exit code.
func decode(cmd *exec.Cmd, result any) error {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if unread := json.Unmarshal(out, result); unread != nil {
		return fmt.Errorf("svm %s gave no result: %w: %s", cmd.Args[1], cmp.Or(err, unread), clip(stderr.String()))
	}
	return nil
}
