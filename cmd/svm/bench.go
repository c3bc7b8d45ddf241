package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/bench"
	"github.com/svm/svm/internal/bench/task"
	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
)

// benchFlags are the flags of svm bench, besides those that go straight into its Config.
type benchFlags struct {
	bench.Config
	models, replays, only             []string
	record, judge, html               string
	price                             []float64
	list, check, writePlans, markdown bool
	trust                             bool
}

func (a *app) benchCommand() *cobra.Command {
	var f benchFlags
	cmd := &cobra.Command{
		Use:   "bench PATH...",
		Short: "Measure what compiling saves on a skill",
		Long: `Run the same tasks with no skill, with the raw skill, and under its derived and
written plans, and report success, compliance, tokens and cost for each.

PATH is a skill, a task file, or a folder to search for tasks.yaml,
evals/evals.json and SkillsBench tasks. With no tasks or no model, it gives an
estimate. A benchmark that is cut short goes on when the command is repeated.

A tasks.yaml beside SKILL.md:

  svm: 1
  git: true
  files: {VERSION: "1.2.3\n"}
  tasks:
    - name: bump
      prompt: Cut a minor release.
      checks:
        - {name: version, run: 'test "$(cat VERSION)" = 1.3.0'}`,
		Example: `  svm bench my-skill
  svm bench my-skill --model anthropic/NAME --repeats 5 --html report.html
  svm bench bench/suite --replay bench/recordings`,
		Args: takes("PATH..."),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&f.models, "model", nil, "measure these `MODELS`, one after another")
	flags.StringArrayVar(&f.replays, "replay", nil, "take a model's answers from the recording in this `FOLDER`")
	flags.StringVar(&f.record, "record", "", "keep --model's answers in this `FOLDER`, asking only for those that it lacks")
	flags.StringSliceVar(&f.Arms, "arms", nil, "only these `ARMS`: none, raw, pi, derived, written, warm, pi-svm, pi-caller")
	flags.StringSliceVar(&f.only, "only", nil, "only the tasks that match these `PATTERNS`")
	flags.IntVar(&f.Repeats, "repeats", 1, "try each task `N` times")
	flags.IntVar(&f.Jobs, "jobs", 1, "run `N` trials at once")
	flags.DurationVar(&f.Timeout, "timeout", bench.DefaultTimeout, "fail a trial after this `TIME`")
	flags.StringVar(&f.Plans, "plans", "", "look for written plans in this `FOLDER` first, as SKILL.plan.yaml")
	flags.BoolVar(&f.writePlans, "write-plans", false, "have the first model write the missing plans into --plans, and count the cost")
	flags.StringVar(&f.Pi, "pi", "", "pi's `COMMAND`, if it is not on PATH")
	flags.StringVar(&f.judge, "judge", "", "the `MODEL` that judges assertions in prose (default the first)")
	flags.Float64SliceVar(&f.price, "price", nil, "dollars for a million tokens, as `INPUT,CACHED,OUTPUT`, where the settings have no price")
	flags.StringVar(&f.html, "html", "", "also write a page with charts to this `FILE`")
	flags.BoolVar(&f.markdown, "markdown", false, "print the tables as Markdown")
	flags.BoolVar(&f.Fresh, "fresh", false, "measure again what an interrupted benchmark had finished")
	flags.BoolVar(&f.Keep, "keep", false, "keep each trial's folder")
	flags.BoolVar(&f.trust, "trust", false, "also run tasks that set variables, or have grants beyond their own folders")
	flags.BoolVar(&f.list, "list", false, "only list the tasks")
	flags.BoolVar(&f.check, "check", false, "only build each task's fixtures, and see that its checks fail with nothing done")
	flags.Lookup("price").DefValue = ""
	groupFlags(cmd,
		flagGroup{"Trials", "repeats jobs timeout fresh keep trust pi judge"},
		flagGroup{"Plans and recordings", "plans write-plans record replay"},
		flagGroup{"Output", "html markdown price"})
	cmd.MarkFlagsMutuallyExclusive("list", "check", "html")
	cmd.MarkFlagsMutuallyExclusive("record", "replay")

	cmd.RunE = a.do(func(cmd *cobra.Command, paths []string) (err error) {
		if err := f.validate(); err != nil {
			return err
		}
		for i, path := range paths {
			paths[i] = a.locate(path)
		}
		if f.Tasks, err = task.Load(paths, f.only); err != nil {
			return err
		}
		if !f.trust {
			task.Distrust(f.Tasks)
		}
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		switch {
		case f.list || f.check:
			return a.listTasks(ctx, f.Tasks, f.check)
		case len(f.Tasks) == 0 || len(f.models)+len(f.replays) == 0:
			return a.estimate(a.locateAll(paths), &f)
		}
		return a.measure(ctx, &f)
	})
	return cmd
}

func (f *benchFlags) validate() error {
	const mostRepeats, mostJobs, mostPrice = 1000, 256, 1e6
	switch {
	case f.Repeats < 1 || f.Repeats > mostRepeats || f.Jobs < 1 || f.Jobs > mostJobs || f.Timeout <= 0:
		return ir.Errorf(ir.EUsage, "--repeats is from 1 to %d, --jobs is from 1 to %d, and --timeout is above 0", mostRepeats, mostJobs).Hintf("correct the flag")
	case f.price != nil && (len(f.price) != 3 || !(slices.Min(f.price) >= 0 && slices.Max(f.price) <= mostPrice)):
		return ir.Errorf(ir.EUsage, "--price takes three amounts").Hintf("write it like --price 3,0.3,15")
	case f.Repeats > 1 && (f.record != "" || f.replays != nil):
		return ir.Errorf(ir.EUsage, "a recording holds one trial of each task, so repeats would only copy it").Hintf("leave out --repeats")
	case f.record != "" && len(f.models) != 1:
		return ir.Errorf(ir.EUsage, "--record keeps the answers of one model").Hintf("name one with --model")
	case f.writePlans && (f.Plans == "" || f.models == nil):
		return ir.Errorf(ir.EUsage, "--write-plans needs a model, and a folder for the plans").Hintf("add --model and --plans")
	}
	if f.Plans != "" && !f.writePlans && !isFolder(f.Plans) {
		return ir.Errorf(ir.EUsage, "--plans %s is not a folder", f.Plans).Hintf("check the path, or add --write-plans")
	}
	if _, err := os.Stat(filepath.Dir(f.html)); err != nil {
		return console.FileError("write", f.html, err)
	}
	return nil
}

func (a *app) listTasks(ctx context.Context, tasks []*task.Task, check bool) error {
	type row struct {
		ID      string `json:"id"`
		Skipped string `json:"skipped,omitempty"`
		Fault   string `json:"fault,omitempty"`
	}
	if len(tasks) == 0 {
		return ir.Errorf(ir.EUsage, "no tasks were found").Hintf("write a tasks.yaml; svm bench --help shows one")
	}
	var failure *ir.Error
	rows := make([]row, len(tasks))
	for i, t := range tasks {
		rows[i] = row{ID: t.ID, Skipped: t.Skip}
		if check && t.Skip == "" {
			if err := bench.Vet(ctx, t); ctx.Err() != nil {
				return ir.Errorf(ir.EInterrupted, "the check was interrupted").Hintf("repeat the command")
			} else if err != nil {
				rows[i].Fault = err.Error()
				failure = cmp.Or(failure, ir.Errorf(ir.EStepFailed, "task %s: %v", t.ID, err).Hintf("correct the task"))
			}
		}
		if remark := rows[i].Fault + t.Skip; !a.json && remark != "" {
			a.out.Printf("%s  %s\n", t.ID, term.Yellow.Of(remark))
		} else if !a.json {
			a.out.Printf("%s\n", t.ID)
		}
	}
	return a.conclude(map[string]any{"tasks": rows}, failure)
}

// estimate guesses at each skill that the paths or their tasks name.
func (a *app) estimate(paths []string, f *benchFlags) error {
	lack := "a tasks.yaml to the skill; svm bench --help shows one"
	if len(f.Tasks) > 0 {
		lack, paths = "--model or --replay", nil
		for _, t := range f.Tasks {
			if t.Skill != "" && filepath.IsAbs(t.Skill) && !slices.Contains(paths, t.Skill) {
				paths = append(paths, t.Skill)
			}
		}
	}
	if f.html != "" || f.Arms != nil || len(paths) == 0 {
		return ir.Errorf(ir.EUsage, "there is nothing to measure").Hintf("add %s", lack)
	}
	var estimates []*bench.Estimate
	rows := [][]any{heads("skill", "arm", "round trips", "tokens", "saved")}
	for _, path := range paths {
		e, err := bench.EstimateSkill(path)
		if err != nil {
			return err
		}
		estimates = append(estimates, e)
		for _, g := range e.Arms {
			saved := fmt.Sprintf("~%d%%", 100-100*g.Tokens/e.Arms[0].Tokens)
			if g.Arm == bench.Raw {
				saved = "-"
			}
			rows = append(rows, []any{e.Skill, g.Arm, fmt.Sprint("~", g.RoundTrips), fmt.Sprint("~", (g.Tokens+50)/100*100), saved})
		}
	}
	if a.json {
		return a.out.JSON(map[string]any{"estimate": true, "basis": bench.Basis, "skills": estimates})
	}
	a.out.Printf("%s Nothing was run.\n\n", term.Yellow.Of("This is an estimate."))
	a.out.Table("", rows)
	a.out.Printf("\n%s\nTo measure, add %s.\n", bench.Basis, lack)
	return nil
}
