package main

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/lint"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/ir"
)

func (a *app) lintCommand() *cobra.Command {
	var sarif, strict bool
	cmd := &cobra.Command{
		Use:   "lint SKILL...",
		Short: "Find faults in a skill's text",
		Long: `Report breaches of the Agent Skills specification, broken references, faults in
the plan, contradictions, vague mandates and hidden orders. It calls no model.

The exit code is 1 if there is an error or, with --strict, a warning.`,
		Example: `  svm lint my-skill
  svm lint skills/* --sarif > svm.sarif`,
		Args: takes("SKILL..."),
	}
	cmd.Flags().BoolVar(&sarif, "sarif", false, "print a SARIF log, for code scanning")
	cmd.Flags().BoolVar(&strict, "strict", false, "fail on warnings too")
	cmd.RunE = a.do(func(_ *cobra.Command, args []string) error {
		found := []ir.Diagnostic{}
		for _, path := range a.locateAll(args) {
			if _, err := os.Stat(path); err != nil {
				return disk.Explain(ir.ESkill, "read", path, err)
			}
			found = append(found, a.runner.Lint(path)...)
		}
		var failure *ir.Error
		if i := slices.IndexFunc(found, func(d ir.Diagnostic) bool {
			return d.Severity == ir.SeverityError || strict && d.Severity == ir.SeverityWarning
		}); i >= 0 {
			failure = &ir.Error{Code: found[i].Code, Message: found[i].Message, Hint: found[i].Hint, Pos: found[i].Pos}
		}
		switch {
		case sarif:
			if err := a.out.JSON(lint.SARIF(found, buildVersion())); err != nil || failure == nil {
				return err
			}
			return console.ExitFailed
		case a.json:
		case len(found) == 0:
			a.note("Nothing to report.")
		default:
			for _, d := range found {
				console.PrintDiagnostic(a.out, d, runner.Sources{})
			}
		}
		return a.conclude(map[string]any{"diagnostics": found}, failure)
	})
	return cmd
}
