package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/install"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
	"github.com/svm/svm/vm"
)

// LeftAlone starts the reason for skipping a skill that svm install gives no stub.
const LeftAlone = "svm install leaves it alone: "

// leftAlone is svm install's reason.
type leftAlone string

func (l leftAlone) Error() string { return LeftAlone + string(l) }

// runInstalled has pi use the skill through the stub that svm install writes.
// Without a model of svm's own, pi's answers as the caller.
func (t *trial) runInstalled(ctx context.Context, ownModel bool) (ending, error) {
	if ownModel {
		if err := t.writeSettings(); err != nil {
			return ending{}, err
		}
	}
	if err := t.install(ctx); err != nil {
		return ending{}, err
	}
	var built struct{ Steps []ir.StepInfo }
	if err := t.svm(ctx, &built, "inspect", t.skillDir()); err != nil {
		return ending{}, err
	}
	t.steps = built.Steps
	f, err := t.forward(ctx)
	if err != nil {
		return ending{}, err
	}
	defer f.close()
	environ, grants := t.forArm()
	return t.talkToPi(ctx, "", firstOnPath(environ, t.forwardDir()), append(grants, "fs:"+t.forwardDir()+":ro", "net:"+f.address), t.answerOrApprove)
}

func firstOnPath(environ []string, dir string) []string {
	i := slices.IndexFunc(environ, func(variable string) bool { return strings.HasPrefix(variable, "PATH=") })
	environ[i] = "PATH=" + dir + string(filepath.ListSeparator) + strings.TrimPrefix(environ[i], "PATH=")
	return environ
}

// install puts the written plan, if any, beside the skill, and the skill into the trial's pi.
func (t *trial) install(ctx context.Context) error {
	if plan := t.config.writtenPlan(t.task); plan != "" {
		data, err := disk.ReadRegular(plan, maxPlan)
		if err = errors.Join(err, writeFile(filepath.Join(t.skillDir(), lower.PlanFile), data, false)); err != nil {
			return err
		}
	}
	// With svm on PATH and no SVM_HOME, the stub says plain "svm", as most users' do.
	program, err := exec.LookPath(t.config.SVM)
	if err == nil {
		program, err = filepath.Abs(program)
	}
	if err = errors.Join(err, os.Mkdir(t.path("bin"), 0o755), os.Symlink(program, t.path("bin", "svm"))); err != nil {
		return err
	}
	cmd := t.svmCommand(ctx, "install", "--json", "--yes", "--agent", "pi", t.skillDir())
	environ, _ := t.forArm()
	cmd.Env = append(firstOnPath(environ, t.path("bin")), "XDG_DATA_HOME="+t.root)
	var result struct {
		Skills []install.Decision
		Error  *ir.Error
	}
	switch err := decode(cmd, &result); {
	case err != nil:
		return err
	case result.Error != nil:
		return result.Error
	case len(result.Skills) == 0:
		return errors.New("svm install found no skill")
	case result.Skills[0].Action == install.Leave:
		return leftAlone(strings.ReplaceAll(result.Skills[0].Reason, t.skillDir(), t.skillName()))
	}
	return nil
}

// answerOrApprove is the user of an installed skill. If a run waits at a confirm
// step, they settle it in their own terminal before they reply to pi.
func (t *trial) answerOrApprove(ctx context.Context, said string) (string, *ir.Error, error) {
	var runs []runner.Summary
	if err := t.svm(ctx, &runs, "runs", "--unfinished"); err != nil {
		return "", nil, err
	}
	i := slices.IndexFunc(runs, func(run runner.Summary) bool {
		return run.Outcome == vm.Waiting && run.Request != nil && run.Request.Kind == vm.KindConfirm
	})
	if i < 0 {
		return t.answer(ctx, said)
	}
	var waiting runner.Report
	if err := t.svm(ctx, &waiting, "resume", runs[i].Run); err != nil || waiting.Request == nil {
		return "", waiting.Error, err
	}
	q := waiting.Request
	reply := t.user.hear(q.Prompt, true)
	if reply == nil {
		reply = t.user.hear(said, true)
	}
	if reply == nil {
		return "", unanswered(q), nil
	}
	args := append([]string{waiting.Run, "--request", q.ID}, t.user.decide(reply, q.Schema)...)
	if err := t.svm(ctx, new(runner.Report), "approve", args...); err != nil { // pi learns the outcome when it resumes
		return "", nil, err
	}
	return fmt.Sprintf(" %s\nI have answered with svm approve.", reply.Say), nil, nil
}
