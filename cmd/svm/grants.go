package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/internal/term"
)

func (a *app) grantsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "grants",
		Short: "List or forget remembered grants",
		Long: `List the grants that were remembered, at a prompt or with exec --remember.
Each set holds for one exact program, in runs that are given no --caps.`,
		Example: "  svm grants\n  svm grants forget release-notes",
		Args:    takes(),
		RunE: a.do(func(*cobra.Command, []string) error {
			grants, err := a.runner.Store.Grants()
			if err != nil {
				return err
			}
			return a.printRemembered(grants, "")
		}),
	}
	var all bool
	forget := &cobra.Command{
		Use:   "forget SKILL",
		Short: "Forget the grants of a skill, by its name, path or program",
		Args: func(cmd *cobra.Command, args []string) error {
			if all {
				return takes()(cmd, args)
			}
			return takes("SKILL")(cmd, args)
		},
		RunE: a.do(func(_ *cobra.Command, args []string) error {
			forgotten, err := a.runner.Forget(strings.Join(args, ""))
			if err != nil {
				return err
			}
			return a.printRemembered(forgotten, "forgot")
		}),
	}
	forget.Flags().BoolVar(&all, "all", false, "forget those of every skill")
	cmd.AddCommand(forget)
	return cmd
}

func (a *app) printRemembered(grants []store.Remembered, verb string) error {
	if a.json {
		return a.out.JSON(grants)
	}
	if len(grants) == 0 {
		a.note("no grants are remembered")
	}
	var rows [][]any
	for _, g := range grants {
		rows = append(rows, []any{verb, term.Clip(g.Skill, 40), term.Dim.Of(g.Program[:12]), strings.Join(g.Caps, ", "), term.Dim.Of(g.Origin)})
	}
	a.out.Table("", rows)
	return nil
}
