package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/bundle"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
)

func (a *app) exportCommand() *cobra.Command {
	var export runner.Export
	var output string
	cmd := &cobra.Command{
		Use:   "export RUN",
		Short: "Pack a run for another machine to check and replay",
		Long: `Write one file with a run's program, journal, large results and evidence, for
svm verify and svm replay. It holds all that the run read, sent and was told,
except the values of secret: grants. Pass on the head that it prints by another
way, or sign it: only that shows the file to be whole and yours.`,
		Example:           "  svm export 3f9c2a71b0\n  svm export 3f9c2a71b0 -o release.svmrun --sign key.pem",
		Args:              takes("RUN"),
		ValidArgsFunction: completeRuns(false),
		RunE: a.do(func(cmd *cobra.Command, args []string) error {
			path := cmp.Or(output, strings.ReplaceAll(args[0], ":", "-")+bundle.Extension)
			seal, err := a.runner.Export(cmd.Context(), args[0], path, export)
			if err != nil {
				return err
			}
			if a.json {
				return a.out.JSON(struct {
					Run  string `json:"run"`
					Path string `json:"path"`
					*bundle.Seal
				}{args[0], path, seal})
			}
			a.out.Printf("wrote %s\n", path)
			printSeal(a.out, seal)
			return nil
		}),
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to this `FILE` (default RUN"+bundle.Extension+")")
	cmd.Flags().StringVar(&export.Key, "sign", "", "sign it with the Ed25519 key in this PEM `FILE`")
	cmd.Flags().StringSliceVar(&export.Reveal, "reveal", nil, "let it hold the value of the variable with this `NAME`, which only looks like a secret")
	return cmd
}

func printSeal(p *term.Printer, seal *bundle.Seal) {
	p.Printf("  head   %s (%d entries)\n", seal.Head, seal.Entries)
	if seal.Signer != "" {
		p.Printf("  signer %s\n", seal.Signer)
	}
}
