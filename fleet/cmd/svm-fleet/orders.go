package main

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/spf13/cobra"

	"github.com/svm/svm/fleet/internal/remote"
	"github.com/svm/svm/internal/block/export"
	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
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
	var (
		s               remote.Submission
		ref             runner.Ref
		inputs, answers []string
		memory          uint32
	)
	cmd := &cobra.Command{
		Use:   "exec SKILL [flags] [-- ARGUMENTS]",
		Short: "Run a skill on the fleet",
		Long: `Compile a skill here and run it on a worker, in a folder that holds only what
--send names. Relative paths in --caps and in inputs start at that folder.`,
		Example: "  svm-fleet exec release-notes --caps=fs:.,sh:git --send . --receive . --input since=v1.0",
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args = args[:dash]
			}
			return takes("SKILL")(cmd, args)
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&s.Caps, "caps", nil, "the run's `GRANTS`, with commas between")
	flags.StringArrayVar(&s.Send, "send", nil, "copy this `PATH` into the run's folder; may be repeated")
	flags.StringArrayVar(&inputs, "input", nil, "an input, as `NAME=VALUE` or NAME@FILE; lists and objects are JSON")
	flags.StringVar(&s.Task, "task", "", "the `TEXT` of what you want done")
	flags.StringVar(&s.Entry, "entry", "", "the `NAME` of one of the skill's operations")
	flags.StringVar(&s.Model, "model", "", "the `MODEL` that fills slots (by default the one in the worker's settings, or caller: you)")
	flags.StringArrayVar(&answers, "answer", nil, "answer a step in advance, as `STEP=JSON` or STEP=@FILE")
	flags.StringArrayVar(&s.Approve, "approve", nil, "approve a confirm `STEP` in advance")
	flags.BoolVar(&s.Unattended, "unattended", false, "fail instead of waiting or giving guidance")
	flags.StringVar(&s.Run, "run", "", "name the run `ID`; repeating the command continues it")
	flags.BoolVar(&s.Unconfined, "unconfined", false, "run commands with the worker's full rights where it cannot confine them")
	flags.BoolVar(&s.NoCache, "no-cache", false, "perform pure steps even if their results are cached, cache none, and send no learned blocks")
	flags.StringVar(&ref.Plan, "plan", "", "take the plan from this `FILE`")
	flags.StringArrayVar(&ref.With, "with", nil, "a `SKILL` that the plan calls; may be repeated")
	flags.StringVar(&s.Agent, "agent", "", "the `NAME` of the calling agent, for policy")
	flags.StringVar(&s.Conversation, "conversation", "", "the `ID` of the agent's conversation, for policy")
	flags.Uint64Var(&s.Fuel, "fuel", 0, "limit computation to about `N` operations (default 200000000)")
	flags.Uint32Var(&memory, "memory", 0, "limit the program's memory to `MIB` (default 256)")

	return a.ordering(cmd, func(ctx context.Context, args []string) (_ *runner.Report, err error) {
		const mostMemory = 2048
		if memory > mostMemory {
			return nil, ir.Errorf(ir.EUsage, "--memory is in MiB, and can be at most %d", mostMemory).Hintf("the default is %d", vm.DefaultMemory>>20)
		}
		if flags.Changed("run") && s.Run == "" {
			return nil, ir.Errorf(ir.EUsage, "--run is empty").Hintf("give the run a name, or leave out --run")
		}
		ref.Path, s.Arguments, s.Caps, s.Memory = args[0], args[1:], trimmed(s.Caps), memory<<20
		if s.Cwd, err = runner.WorkingFolder(); err != nil {
			return nil, err
		}
		if s.Answers, err = console.ParseAnswers(answers); err != nil {
			return nil, err
		}
		if s.Local, err = runner.Open(""); err != nil {
			return nil, err
		}
		defer s.Local.Store.Leave()
		if s.Skill, err = s.Local.Load(ref); err != nil {
			return nil, err
		}
		if !s.NoCache { // the workers cannot read this store
			var news []string
			if s.Skill, news, err = s.Local.Link(s.Skill, s.Cwd, export.Options{}); err != nil {
				return nil, err
			}
			for _, line := range news {
				a.Note("%s", line)
			}
		}
		if s.Inputs, err = console.ParseInputs(inputs, s.Skill.Entry(s.Entry)); err != nil {
			return nil, err
		}
		return a.fleet.Exec(ctx, s)
	})
}

// replyFlags adds --request and --answer, and returns a function that gives the answer, if any.
func replyFlags(cmd *cobra.Command, request *string) func() (json.RawMessage, error) {
	cmd.Flags().StringVar(request, "request", "", "change nothing unless this is the current request's `ID`")
	answer := cmd.Flags().String("answer", "", "the answer, as `JSON`, @FILE, or - for stdin")
	return func() (json.RawMessage, error) {
		if !cmd.Flags().Changed("answer") {
			return nil, nil
		}
		return console.ParseAnswer(*answer)
	}
}

func (a *app) resumeCommand() *cobra.Command {
	var reply runner.Answer
	cmd := &cobra.Command{
		Use:   "resume RUN",
		Short: "Answer a run's request, continue a run that stopped, or watch one",
		Args:  takes("RUN"),
	}
	answer := replyFlags(cmd, &reply.Request)
	cmd.Flags().StringVar(&reply.Model, "model", "", "the `MODEL` that fills the run's slots from now on")
	return a.ordering(cmd, func(ctx context.Context, args []string) (_ *runner.Report, err error) {
		if reply.Value, err = answer(); err != nil {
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
	flags := cmd.Flags()
	answer := replyFlags(cmd, &approval.Request)
	decisions := map[string]*bool{
		vm.Deny:  flags.Bool(vm.Deny, false, "refuse, which fails the step"),
		vm.Retry: flags.Bool(vm.Retry, false, "perform an uncertain effect again"),
		vm.Skip:  flags.Bool(vm.Skip, false, "take an uncertain effect as done"),
	}
	flags.StringSliceVar(&approval.Caps, "caps", nil, "`GRANTS` to add; relative paths start at the run's folder")
	flags.BoolVar(&approval.Unconfined, "unconfined", false, "run commands with the worker's full rights where it cannot confine them")
	for _, widening := range []string{"caps", "unconfined"} {
		cmd.MarkFlagsMutuallyExclusive("answer", vm.Deny, vm.Retry, vm.Skip, widening)
	}
	return a.ordering(cmd, func(ctx context.Context, args []string) (_ *runner.Report, err error) {
		if approval.Value, err = answer(); err != nil {
			return nil, err
		}
		if approval.Caps = trimmed(approval.Caps); !flags.Changed("caps") && !approval.Unconfined {
			approval.Decision = vm.Approve
		}
		for decision, given := range decisions {
			if *given {
				approval.Decision = decision
			}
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

func trimmed(list []string) []string {
	return slices.DeleteFunc(list, func(item string) bool { return term.OneLine(item) == "" })
}
