package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

func (a *app) resumeCommand() *cobra.Command {
	var reply runner.Answer
	cmd := &cobra.Command{
		Use:   "resume RUN",
		Short: "Answer a run's request, or continue a run that stopped",
		Long: `Continue a run, from any folder. Without --answer, a waiting run shows its request again.

An ask request takes a value that fits its schema. An agent request takes
{"calls": [{"tool": NAME, "args": {...}}]}, {"result": VALUE}, or both.`,
		Example: `  svm resume 4f1c09a2be --request r1 --answer '["Faster start-up"]'
  svm resume 4f1c09a2be --request r2 --answer '{"calls":[{"tool":"sh","args":{"script":"ls"}}]}'
  svm resume 4f1c09a2be --request r3 --answer @answer.json`,
		Args:              takes("RUN"),
		ValidArgsFunction: completeRuns(true),
	}
	readFlags := console.ResumeFlags(cmd, &reply)
	return a.continuing(cmd, readFlags, func(ctx context.Context, run string, observe func(vm.Event)) (*runner.Report, error) {
		reply.Observe, a.answered = observe, reply.Value != nil
		return a.runner.Resume(ctx, run, reply)
	})
}

func (a *app) approveCommand() *cobra.Command {
	var approval runner.Approval
	cmd := &cobra.Command{
		Use:   "approve RUN",
		Short: "Decide what only a person may, or widen a run's grants",
		Long: `Approve a run's confirm request, settle an effect that may or may not have
happened, or give a run more grants. Then the run goes on.

No other command does these things, so an agent's harness can withhold this one.`,
		Example: `  svm approve 4f1c09a2be --request r2
  svm approve 4f1c09a2be --request r2 --deny
  svm approve 4f1c09a2be --caps=fs:./out`,
		Args:              takes("RUN"),
		ValidArgsFunction: completeRuns(true),
	}
	cmd.Flags().SortFlags = false
	readFlags := console.ApproveFlags(cmd, &approval)
	_ = cmd.RegisterFlagCompletionFunc("caps", completeCaps)
	return a.continuing(cmd, readFlags, func(ctx context.Context, run string, observe func(vm.Event)) (*runner.Report, error) {
		approval.Observe = observe
		return a.runner.Approve(ctx, run, approval)
	})
}

// continuing makes cmd continue the run that it names, and go on with a person if there is one.
func (a *app) continuing(cmd *cobra.Command, readFlags func() error, proceed func(context.Context, string, func(vm.Event)) (*runner.Report, error)) *cobra.Command {
	noPromptFlag(cmd)
	useEngine := a.engineFlag(cmd)
	cmd.RunE = a.do(func(cmd *cobra.Command, args []string) error {
		if err := useEngine(); err != nil {
			return err
		}
		if err := readFlags(); err != nil {
			return err
		}
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		d := a.newDialogue(cmd, false)
		report, err := proceed(ctx, args[0], d.observe)
		if err != nil {
			return err
		}
		return d.carryOn(ctx, report)
	})
	return cmd
}

func (a *app) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "cancel RUN",
		Short:             "End an unfinished run, even one that is running",
		Long:              "End an unfinished run as failed. If another process is running it, its commands are stopped.\nWhat the run has done stays done.",
		Args:              takes("RUN"),
		ValidArgsFunction: completeRuns(true),
		RunE: a.do(func(cmd *cobra.Command, args []string) error {
			report, err := a.runner.Cancel(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if report.Error == nil || report.Error.Code != ir.ECancelled {
				return ir.Errorf(ir.EUsage, "run %s has already finished as %s", report.Run, report.Outcome).
					Hintf("svm trace %s shows what it did", report.Run)
			}
			if a.json {
				return a.out.JSON(report)
			}
			a.out.Printf("cancelled run %s\n", report.Run)
			return nil
		}),
	}
}
