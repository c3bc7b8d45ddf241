package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/mcpserver"
)

func (a *app) tokens() mcpserver.Tokens { return mcpserver.TokensIn(a.runner.Store.Dir()) }

func (a *app) tokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token",
		Short: "List, issue and revoke the agents' tokens for serve --http",
		Args:  takes(),
		RunE: a.do(func(*cobra.Command, []string) error {
			holders, err := a.tokens().Holders()
			switch {
			case err != nil:
				return err
			case a.json:
				return a.out.JSON(map[string]any{"tokens": holders})
			case len(holders) == 0:
				a.note("No agent has a token; svm token issue AGENT gives one.")
			}
			var rows [][]any
			for _, h := range holders {
				rows = append(rows, []any{h.Agent, h.Issued.Local().Format(time.DateTime)})
			}
			a.out.Table("", rows)
			return nil
		}),
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "issue AGENT",
		Short: "Print a new token, which replaces the agent's last and is never shown again",
		Args:  takes("AGENT"),
		RunE: a.do(func(_ *cobra.Command, args []string) error {
			token, err := a.tokens().Issue(args[0])
			switch {
			case err != nil:
				return err
			case a.json:
				return a.out.JSON(map[string]string{"agent": args[0], "token": token})
			}
			a.out.Printf("%s\n", token)
			return nil
		}),
	}, &cobra.Command{
		Use:   "revoke AGENT",
		Short: "Withdraw an agent's token, also from servers that are running",
		Args:  takes("AGENT"),
		RunE: a.do(func(_ *cobra.Command, args []string) error {
			if err := a.tokens().Revoke(args[0]); err != nil || !a.json {
				return err
			}
			return a.out.JSON(map[string]string{"revoked": args[0]})
		}),
	})
	return cmd
}
