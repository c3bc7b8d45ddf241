package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/bundle"
	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

func (a *app) runsCommand() *cobra.Command {
	var filter store.Filter
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List the queue's runs, the newest first",
		Args:  takes(),
		RunE: a.do(func(cmd *cobra.Command, _ []string) error {
			return a.ListRuns(cmd, filter, false, func(f store.Filter) ([]runner.Summary, error) { return a.fleet.Runs(cmd.Context(), f) })
		}),
	}
	console.RunsFlags(cmd, &filter)
	return cmd
}

func (a *app) traceCommand() *cobra.Command {
	var full bool
	cmd := &cobra.Command{
		Use:   "trace RUN",
		Short: "Show every call that a run made, with its result",
		Args:  takes("RUN"),
		RunE: a.do(func(cmd *cobra.Command, args []string) error {
			mirror, err := a.fleet.Mirror(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			defer mirror.Close()
			trace, err := mirror.Trace(cmd.Context())
			if err != nil {
				return err
			}
			if a.JSON {
				return a.Out.JSON(trace)
			}
			a.printTrace(trace, full)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&full, "full", false, "show arguments and results whole")
	return cmd
}

func (a *app) printTrace(t *runner.Trace, full bool) {
	a.Out.Printf("run %s of %s: %s\n", t.Run, term.OneLine(t.Skill), t.Outcome)
	a.Out.Table("", [][]any{
		{"started", t.Created.Format(time.DateTime)}, {"grants", cmp.Or(strings.Join(t.Caps, ", "), "none")},
		{"model", fmt.Sprintf("%s; calls: %d", t.Model, t.Usage.ModelCalls)},
	})
	if len(t.Events) == 0 && t.Error != nil {
		a.Out.Printf("It never began: %s\n", console.Indented(t.Error.Message))
	}
	var rows [][]any
	for _, e := range t.Events {
		text := e.Outcome + " " + string(e.Value)
		switch {
		case e.Error != nil:
			text = e.Error.Code + ": " + e.Error.Message
		case e.Kind == vm.EntryStart || e.Kind == vm.EntryBegin:
			text = console.DescribeCall(e.Event)
		}
		if e.By != "" {
			text = "(" + e.By + ") " + text
		}
		if !full {
			text = term.Clip(text, 100)
		}
		rows = append(rows, []any{"+" + e.Time.Sub(t.Events[0].Time).Round(time.Millisecond).String(), e.Key, e.Kind, text})
	}
	a.Out.Table("", rows)
}

func (a *app) exportCommand() *cobra.Command {
	var export runner.Export
	var output, receive string
	cmd := &cobra.Command{
		Use:     "export RUN",
		Short:   "Pack a run for svm verify and svm replay, or get its files",
		Example: "  svm-fleet export nightly -o nightly.svmrun && svm verify nightly.svmrun\n  svm-fleet export nightly --receive out",
		Args:    takes("RUN"),
		RunE: a.do(func(cmd *cobra.Command, args []string) error {
			ctx, id := cmd.Context(), args[0]
			if receive != "" {
				changed, err := a.receive(ctx, id, receive)
				if err == nil && a.JSON {
					return a.Out.JSON(map[string]any{"run": id, "path": receive, "changes": append([]string{}, changed...)})
				}
				return err
			}
			mirror, err := a.fleet.Mirror(ctx, id)
			if err != nil {
				return err
			}
			defer mirror.Close()
			if err := mirror.FetchValues(ctx); err != nil {
				return ir.AsError(err, ir.EStore)
			}
			path := cmp.Or(output, strings.ReplaceAll(id, ":", "-")+bundle.Extension)
			seal, err := mirror.Runner.Export(ctx, id, path, export)
			switch {
			case err != nil:
			case a.JSON:
				return a.Out.JSON(struct {
					Run  string `json:"run"`
					Path string `json:"path"`
					*bundle.Seal
				}{id, path, seal})
			default:
				if a.Out.Printf("wrote %s\n  head   %s (%d entries)\n", path, seal.Head, seal.Entries); seal.Signer != "" {
					a.Out.Printf("  signer %s\n", seal.Signer)
				}
			}
			return err
		}),
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to this `FILE` (default RUN"+bundle.Extension+")")
	cmd.Flags().StringVar(&export.Key, "sign", "", "sign it with the Ed25519 key in this PEM `FILE`")
	cmd.Flags().StringSliceVar(&export.Reveal, "reveal", nil, "let it hold the value of the variable with this `NAME`, which only looks like a secret")
	cmd.Flags().StringVar(&receive, "receive", "", "write no bundle, but make the run's changes in this `FOLDER`")
	for _, flag := range []string{"output", "sign", "reveal"} {
		cmd.MarkFlagsMutuallyExclusive("receive", flag)
	}
	return cmd
}
