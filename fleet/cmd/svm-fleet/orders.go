package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/svm/svm/fleet/internal/remote"
	"github.com/svm/svm/internal/block/export"
	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// ordering makes a command of one that gives a run an order and reports where that leads.
func (a *app) ordering(cmd *cobra.Command, order func(ctx context.Context, args []string) (*runner.Report, error)) *cobra.Command {
	flags := cmd.Flags()
	flags.SortFlags = false
	receive := flags.String("receive", "", "when the run is done, make its changes in this `FOLDER`")
	detach := flags.Bool("detach", false, "return once the fleet has the order")
	flags.Bool("no-prompt", true, "stop as waiting or blocked even in a terminal, as svm-fleet always does")
	cmd.MarkFlagsMutuallyExclusive("receive", "detach")
	cmd.RunE = a.do(func(cmd *cobra.Command, args []string) error {
		a.fleet.Detach = *detach
		report, err := order(cmd.Context(), args)
		if err != nil {
			return err
		}
		if *receive != "" && report.Next != "" {
			report.Next += " --receive " + runner.Quote(*receive)
		}
		if *receive != "" && report.Outcome == vm.Done && report.Error == nil {
			if _, err := a.receive(cmd.Context(), report.Run, *receive); err != nil {
				return err
			}
		}
		return a.finish(report)
	})
	return cmd
}

func (a *app) receive(ctx context.Context, id, dir string) ([]string, error) {
	changed, err := a.fleet.Receive(ctx, id, dir)
	if err == nil {
		a.Note("received in %s: %d changes", dir, len(changed))
	}
	return changed, err
}

func (a *app) execCommand() *cobra.Command {
	var s remote.Submission
	cmd := &cobra.Command{
		Use:   "exec SKILL [flags] [-- ARGUMENTS]",
		Short: "Run a skill on the fleet",
		Long: `Compile a skill here and run it on a worker, in a folder that holds only what
--send names. Relative paths in --caps and in inputs start at that folder.`,
		Example: "  svm-fleet exec release-notes --caps=fs:.,sh:git --send . --receive . --input since=v1.0",
		Args:    console.ExecArgs(takes("SKILL")),
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&s.Caps, "caps", nil, "the run's `GRANTS`, with commas between")
	flags.StringArrayVar(&s.Send, "send", nil, "copy this `PATH` into the run's folder; may be repeated")
	readFlags := console.ExecFlags(cmd, new(runner.Ref), &s.Start)
	flags.Lookup("model").Usage = "the `MODEL` that fills slots (by default the one in the worker's settings, or caller: you)"
	flags.Lookup("unconfined").Usage = unconfinedUsage

	return a.ordering(cmd, func(ctx context.Context, args []string) (_ *runner.Report, err error) {
		if s.Local, err = runner.Open(""); err != nil {
			return nil, err
		}
		defer s.Local.Store.Leave()
		s.Caps = console.Grants(s.Caps)
		if s.Skill, err = readFlags(args, func(ref runner.Ref) (*runner.Skill, error) { return a.load(&s, ref) }); err != nil {
			return nil, err
		}
		return a.fleet.Exec(ctx, s)
	})
}

const unconfinedUsage = "run commands with the worker's full rights where it cannot confine them"

// load compiles a skill with its learned blocks, since the workers cannot read this store.
func (a *app) load(s *remote.Submission, ref runner.Ref) (*runner.Skill, error) {
	skill, err := s.Local.Load(ref)
	if err != nil || s.NoCache {
		return skill, err
	}
	skill, news, err := s.Local.Link(skill, s.Cwd, export.Options{})
	for _, line := range news {
		a.Note("%s", line)
	}
	return skill, err
}

func (a *app) resumeCommand() *cobra.Command {
	var reply runner.Answer
	cmd := &cobra.Command{
		Use:   "resume RUN",
		Short: "Answer a run's request, continue a run that stopped, or watch one",
		Args:  takes("RUN"),
	}
	readFlags := console.ResumeFlags(cmd, &reply)
	return a.ordering(cmd, func(ctx context.Context, args []string) (*runner.Report, error) {
		if err := readFlags(); err != nil {
			return nil, err
		}
		return a.fleet.Resume(ctx, args[0], reply)
	})
}

func (a *app) approveCommand() *cobra.Command {
	var approval runner.Approval
	cmd := &cobra.Command{
		Use:   "approve RUN",
		Short: "Decide what only a person may, or widen a run's grants",
		Args:  takes("RUN"),
	}
	readFlags := console.ApproveFlags(cmd, &approval)
	cmd.Flags().Lookup("unconfined").Usage = unconfinedUsage
	return a.ordering(cmd, func(ctx context.Context, args []string) (*runner.Report, error) {
		if err := readFlags(); err != nil {
			return nil, err
		}
		return a.fleet.Approve(ctx, args[0], approval)
	})
}

func (a *app) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "cancel RUN",
		Short: "End an unfinished run, even one that is running",
		Args:  takes("RUN"),
		RunE: a.do(func(cmd *cobra.Command, args []string) error {
			report, err := a.fleet.Cancel(cmd.Context(), args[0])
			switch {
			case err != nil:
				return err
			case report.Error == nil || report.Error.Code != ir.ECancelled:
				return ir.Errorf(ir.EUsage, "run %s has already finished as %s", report.Run, report.Outcome).Hintf("svm trace %s shows what it did", report.Run)
			case a.JSON:
				return a.Out.JSON(a.reworded(report))
			default:
				a.Out.Printf("cancelled run %s\n", report.Run)
			}
			return nil
		}),
	}
}
