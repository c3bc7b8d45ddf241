package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/model"
	"github.com/svm/svm/ir"
)

func (a *app) profileCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "profile MODEL",
		Short: "Find out what a model can do, so that runs adapt to it",
		Long: `Ask a model some 30 short questions, and keep a profile of it. From then on, runs
put their slots in the way that suits it, and a cascade spares it what it cannot do.
Nothing that the model writes is run.`,
		Example: `  svm profile ollama/qwen3:4b
  svm profile ollama/qwen3:4b --show --json`,
		Args:              takes("MODEL"),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	show := cmd.Flags().Bool("show", false, "show the kept profile, and ask the model nothing")
	cmd.RunE = a.do(func(cmd *cobra.Command, args []string) error {
		settings, err := a.runner.Models()
		if err != nil {
			return err
		}
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		var profile *model.Profile
		if *show {
			profile, err = settings.Profile(args[0])
		} else if profile, err = settings.Probe(ctx, args[0], func(ability string) { a.note("probing %s", ability) }); err == nil {
			err = settings.Keep(profile)
		}
		switch {
		case err != nil:
			return err
		case profile == nil:
			return ir.Errorf(ir.EUsage, "%s has no profile", args[0]).Hintf("leave out --show to make one")
		case a.json:
			return a.out.JSON(profile)
		}
		rows := [][]any{heads("ability", "right", "in runs")}
		for _, score := range profile.Scores {
			rows = append(rows, []any{score.Ability, fmt.Sprintf("%d/%d", score.Passed, score.Tried), score.Effect})
		}
		a.out.Table("", rows)
		u := profile.Usage
		a.out.Printf("\nProbing took %d requests and %d tokens. The profile is %s\n", u.ModelCalls, u.InputTokens+u.OutputTokens, settings.ProfilePath(profile.Model))
		return nil
	})
	return cmd
}
