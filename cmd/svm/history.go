package main

import (
	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/store"
)

func (a *app) runsCommand() *cobra.Command {
	var filter store.Filter
	cmd := &cobra.Command{
		Use:     "runs",
		Short:   "List runs, the newest first",
		Example: "  svm runs --unfinished\n  svm runs --skill release-notes --json",
		Args:    takes(),
		RunE: a.do(func(cmd *cobra.Command, _ []string) error {
			filter.Skill = a.skillName(filter.Skill)
			return a.console().ListRuns(cmd, filter, true, a.runner.Runs)
		}),
	}
	console.RunsFlags(cmd, &filter)
	return cmd
}

func (a *app) replayCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "replay RUN|BUNDLE",
		Short: "Check a run against its journal, performing nothing",
		Long: `Run the program again on the journalled results alone, checking the chain of
hashes and every call. It prints what the run printed, with the same exit code.`,
		Args:              takes("RUN"),
		ValidArgsFunction: completeRuns(false),
		RunE: a.do(func(cmd *cobra.Command, args []string) error {
			report, err := a.runner.ReplayAny(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return a.finish(report, false)
		}),
	}
}
