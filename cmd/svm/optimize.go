package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/optimize"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/vm"
)

func (a *app) optimizeCommand() *cobra.Command {
	var ref runner.Ref
	var o runner.Optimization
	var to destination
	cmd := &cobra.Command{
		Use:   "optimize SKILL",
		Short: "Propose changes to a skill's plan from its past runs",
		Long: `Read the runs of a skill under its present plan, and print the changes that they
call for as a diff, each with its evidence. The plan stays as it is unless you
add --apply.

With --model, a step that fails because a field or a path has changed gets a
proposed repair. Nothing from the skill is run.`,
		Example: "  svm optimize my-skill\n  svm optimize my-skill --model caller\n  svm optimize my-skill --apply",
		Args:    takes("SKILL"),
	}
	console.SkillFlags(cmd, &ref)
	to.flags(cmd)
	cmd.Flags().BoolVar(&to.write, "apply", false, "make the changes")
	cmd.Flags().StringVar(&o.Model, "model", "", "have this `MODEL` propose repairs; caller is you")
	cmd.Flags().BoolVar(&o.NoBlocks, "no-cache", false, "leave learned blocks out of it")
	cmd.RunE = a.do(func(cmd *cobra.Command, args []string) (err error) {
		if o.Cwd, err = runner.WorkingFolder(); err != nil {
			return err
		}
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		ref.Path, to.write = a.locate(args[0]), to.write || to.output != ""
		revision, err := a.runner.Optimize(ctx, ref, o)
		if err != nil {
			return err
		}
		if revision.Waiting != nil && !a.json {
			a.note("once you have answered, repeat this command")
			return a.finish(revision.Waiting, false)
		}
		return a.revise(revision, to)
	})
	return cmd
}

func (a *app) exportBlockCommand() *cobra.Command {
	var ref runner.Ref
	var to destination
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "export BLOCK...",
		Short: "Write blocks into their skill's plan, so that they need no store",
		Args:  takes("BLOCK..."),
	}
	console.SkillFlags(cmd, &ref)
	to.flags(cmd)
	cmd.Flags().StringVar(&ref.Path, "skill", "", "the skill's `FOLDER`, if it has moved")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the diff, and write nothing")
	cmd.RunE = a.do(func(_ *cobra.Command, args []string) error {
		revision, err := a.runner.ExportBlocks(args, ref)
		if err != nil {
			return err
		}
		to.write = !dryRun
		return a.revise(revision, to)
	})
	return cmd
}

// destination says whether and where a revised plan is written.
type destination struct {
	write, share bool
	output       string
}

func (d *destination) flags(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&d.output, "output", "o", "", "write the new plan to this `FILE`, and leave the skill's as it is")
	cmd.Flags().BoolVar(&d.share, "share", false, "let a block that holds one project's words into a plan that others use")
}

func (a *app) revise(r *runner.Revision, to destination) error {
	if to.write && r.Waiting == nil && len(r.Changes) > 0 {
		if err := a.runner.Apply(r, to.output, to.share); err != nil {
			return err
		}
	}
	if a.json {
		if err := a.out.JSON(r); err != nil || r.Waiting == nil {
			return err
		}
		return console.ExitWaiting
	}
	printFindings(a.out, "change", r.Changes)
	printFindings(a.out, "note", r.Notes)
	if r.Diff != "" {
		a.out.Text(r.Diff)
	}
	if r.Reformatted {
		a.note("%s the plan's comments and layout could not be kept", term.Yellow.Of("warning:"))
	}
	if r.Usage != (vm.Usage{}) {
		a.note("repairs took %d requests and %d tokens", r.Usage.ModelCalls, r.Usage.InputTokens+r.Usage.OutputTokens)
	}
	switch {
	case r.Applied:
		a.note("wrote %s", r.Path)
	case len(r.Changes) > 0:
		a.note("nothing is written yet; the plan's place is %s", r.Path)
	default:
		a.note("nothing to change, going by %d runs of this plan", r.Studied)
	}
	return nil
}

// printFindings writes lines that patch and git apply pass over.
func printFindings(p *term.Printer, label string, changes []optimize.Change) {
	const maxNamed = 8
	for _, c := range changes {
		runs := strings.Join(c.Runs[:min(len(c.Runs), maxNamed)], ", ")
		if len(c.Runs) > maxNamed {
			runs += ", …"
		}
		p.Printf("%s %s, %s: %s\n  runs: %s\n", term.Bold.Of(label+":"), c.Kind, term.OneLine(strings.TrimSpace(c.Entry+" step "+c.Step)), term.OneLine(c.Why), runs)
	}
}
