package console

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// OutcomeText gives an outcome its colour.
func OutcomeText(outcome string) term.Styled {
	switch outcome {
	case vm.Done, vm.Guidance:
		return term.Green.Of(outcome)
	case vm.Failed:
		return term.Red.Of(outcome)
	}
	return term.Yellow.Of(outcome)
}

// RunsFlags adds the flags that choose runs.
func RunsFlags(cmd *cobra.Command, filter *store.Filter) {
	cmd.Flags().IntVarP(&filter.Limit, "limit", "n", 30, "list at most `N`, or all for 0; --json lists all unless this is given")
	cmd.Flags().BoolVar(&filter.Unfinished, "unfinished", false, "only those that can go on")
	cmd.Flags().StringVar(&filter.Skill, "skill", "", "only those of the skill with this `NAME`")
	cmd.Flags().StringVar(&filter.Agent, "agent", "", "only those of the agent with this `NAME`")
}

// ListRuns prints the runs that [RunsFlags] chose, and if folders is set, the folder of each.
func (c Console) ListRuns(cmd *cobra.Command, filter store.Filter, folders bool, list func(store.Filter) ([]runner.Summary, error)) error {
	if c.JSON && !cmd.Flags().Changed("limit") {
		filter.Limit = 0
	}
	if filter.Limit < 0 {
		return ir.Errorf(ir.EUsage, "--limit is below 0").Hintf("--limit 0 lists all")
	}
	shown := filter.Limit
	if shown > 0 {
		filter.Limit++ // to learn whether there are more
	}
	runs, err := list(filter)
	more := shown > 0 && len(runs) > shown
	if more {
		runs = runs[:shown]
	}
	switch {
	case err != nil:
		return err
	case c.JSON:
		return c.Out.JSON(runs)
	case len(runs) == 0:
		c.Note("no runs")
		return nil
	}
	rows := [][]any{{term.Dim.Of("RUN"), term.Dim.Of("OUTCOME"), term.Dim.Of("SKILL"), term.Dim.Of("STARTED")}}
	if folders {
		rows[0] = append(rows[0], term.Dim.Of("FOLDER"))
	}
	for _, run := range runs {
		row := []any{run.Run, OutcomeText(run.Outcome), term.Clip(run.Skill, 40), run.Created.Format("2006-01-02 15:04")}
		if folders {
			row = append(row, run.Cwd)
		}
		rows = append(rows, append(row, remarks(run)))
	}
	if c.Out.Table("", rows); more {
		c.Note("--limit 0 lists the older ones too")
	}
	return nil
}

// remarks says what a run waits for or stopped at, and whether its changes stand.
func remarks(run runner.Summary) string {
	var parts []string
	if run.Request != nil {
		parts = append(parts, run.Request.Kind+" at "+run.Request.Step)
	} else if run.Error != nil {
		parts = append(parts, run.Error.Code)
	}
	if run.DryRun {
		parts = append(parts, "dry run")
	}
	if run.RolledBack {
		parts = append(parts, "rolled back")
	}
	return strings.Join(parts, ", ")
}
