package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/svm/svm/ir"
)

func (a *app) searchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "search WORDS...",
		Short:   "Find the skills that fit a task",
		Example: `  svm search merge two PDF files` + "\n" + `  svm search --in examples count lines`,
		Args:    takes("WORDS..."),
	}
	folders := cmd.Flags().StringArray("in", nil, "search this `FOLDER` in place of the agents'; may be repeated")
	limit := cmd.Flags().IntP("limit", "n", 5, "show up to `N` skills")
	cmd.RunE = a.do(func(_ *cobra.Command, args []string) error {
		if *limit < 1 {
			return ir.Errorf(ir.EUsage, "--limit must be at least 1").Hintf("svm list shows every skill")
		}
		l, err := a.openLibrary(*folders)
		if err != nil {
			return err
		}
		return a.printSkills(l.Search(strings.Join(args, " "), *limit, nil), "No skill matches; svm list shows them all.")
	})
	return cmd
}
