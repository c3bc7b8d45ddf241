package main

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/svm/svm/examples"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/ir"
)

func (a *app) examplesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "examples [FOLDER]",
		Short: "Write out the example skills",
		Long:  "Write the skills that the manual uses, with their plans and tests, into a new folder: by default, examples.",
		Args:  takes("[FOLDER]"),
		RunE: a.do(func(_ *cobra.Command, args []string) error {
			folder := append(args, "examples")[0]
			if held, _ := os.ReadDir(folder); len(held) > 0 {
				return ir.Errorf(ir.EUsage, "%s already holds files", folder).Hintf("name a new folder: svm examples FOLDER")
			}
			if err := os.CopyFS(folder, examples.Skills); err != nil {
				return ir.Errorf(ir.EUsage, "cannot write the examples: %v", err).Hintf("name another folder: svm examples FOLDER")
			}
			if a.json {
				return a.out.JSON(map[string]string{"folder": folder})
			}
			a.out.Text(folder)
			a.note("next: svm inspect %s", runner.Quote(filepath.Join(folder, "line-count")))
			return nil
		}),
	}
}
