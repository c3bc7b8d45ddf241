package main

import (
	"bytes"
	"encoding/json"
	"os"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/planner"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

func (a *app) planCommand() *cobra.Command {
	var output, model string
	var save, schema, force bool
	cmd := &cobra.Command{
		Use:   "plan SKILL",
		Short: "Write a skill's plan, from its Markdown or with a model",
		Long: `Derive a plan from a skill's Markdown alone, to review and edit. With --model, a
model writes it while code checks it against the skill's text; after an edit to
the skill, the same command redoes only what changed.

A build takes its plan from --plan, else from skill.plan.yaml beside SKILL.md,
else from the store, where --save puts it; with none, it derives this one.`,
		Example: `  svm plan my-skill -o my-skill/skill.plan.yaml
  svm plan ~/.agents/skills/theirs --model caller --save
  svm plan --schema`,
		Args: func(cmd *cobra.Command, args []string) error {
			if schema {
				return takes()(cmd, args)
			}
			return takes("SKILL")(cmd, args)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to this `FILE` instead of stdout")
	cmd.Flags().StringVar(&model, "model", "", "have this `MODEL` write it; caller is you")
	cmd.Flags().BoolVar(&save, "save", false, "keep it in the store, for a skill that is someone else's")
	cmd.Flags().BoolVar(&force, "force", false, "replace a different plan that is already there")
	cmd.Flags().BoolVar(&schema, "schema", false, "give the JSON Schema of plans instead")
	cmd.MarkFlagsMutuallyExclusive("output", "save")
	cmd.MarkFlagsMutuallyExclusive("schema", "save")
	cmd.MarkFlagsMutuallyExclusive("schema", "model")

	cmd.RunE = a.do(func(cmd *cobra.Command, args []string) (err error) {
		text, hasPlan := planfile.Schema, false
		if !schema {
			args[0] = a.locate(args[0])
			if text, hasPlan, err = a.runner.Derive(args[0]); err != nil {
				return err
			}
		}
		if save && hasPlan {
			return ir.Errorf(ir.EUsage, "%s has its own skill.plan.yaml, which comes before a saved one", args[0]).
				Hintf("write this plan with -o FILE, and use it with --plan FILE")
		}
		if save {
			if output, err = a.runner.PlanPath(args[0]); err != nil {
				return err
			}
		}
		if model != "" {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			report, err := a.runner.Plan(ctx, args[0], output, force, runner.Start{Model: model, Observe: a.console().Progress()})
			if err != nil {
				return err
			}
			return a.finish(report, false)
		}
		if output != "" && !force {
			if err := keepEdits(output, text); err != nil {
				return err
			}
		}
		switch {
		case save:
			err = a.runner.SavePlan(args[0], text)
		case output != "":
			if err = os.WriteFile(output, text, 0o666); err != nil {
				err = console.FileError("write", output, err)
			}
		case hasPlan:
			a.note("This plan is derived from the Markdown. The skill runs by its own skill.plan.yaml.")
		}
		switch {
		case err != nil:
		case a.json && schema:
			err = a.out.JSON(json.RawMessage(text))
		case a.json:
			err = a.out.JSON(struct {
				Plan string `json:"plan"`
				Path string `json:"path,omitempty"`
			}{string(text), output})
		case output != "":
			a.out.Printf("%s\n", output)
		default:
			a.out.Text(string(text))
		}
		return err
	})
	return cmd
}

// printPlanned prints a plan that a model wrote, or where it was saved, and what to review in it.
func (a *app) printPlanned(r *planner.Result, usage vm.Usage) {
	a.out.Text(r.Plan + r.Path)
	if r.Musts > 0 {
		a.note("Code owns %d of the skill's %d musts.", r.ByCode, r.Musts)
	}
	if tokens := usage.InputTokens + usage.OutputTokens; tokens > 0 {
		a.note("Writing it took %d requests and %d tokens.", usage.ModelCalls, tokens)
	}
	for _, item := range r.Review {
		a.err.Printf("%s %s\n", term.Yellow.Of("review:"), console.Indented(item))
	}
}

// keepEdits refuses to replace a file that someone may have worked on.
func keepEdits(path string, text []byte) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil
	}
	if info.Size() == int64(len(text)) {
		if old, _ := os.ReadFile(path); bytes.Equal(old, text) {
			return nil
		}
	}
	return ir.Errorf(ir.EUsage, "%s is already there, and differs", runner.Quote(path)).Hintf("add --force to replace it")
}
