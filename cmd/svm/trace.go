package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/effects"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

func (a *app) traceCommand() *cobra.Command {
	var full bool
	cmd := &cobra.Command{
		Use:               "trace RUN",
		Short:             "Show every call that a run made, with its result",
		Args:              takes("RUN"),
		ValidArgsFunction: completeRuns(false),
		RunE: a.do(func(cmd *cobra.Command, args []string) error {
			trace, err := a.runner.Trace(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if a.json {
				return a.out.JSON(trace)
			}
			printTrace(a.out, trace, full)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&full, "full", false, "show arguments and results whole")
	return cmd
}

func printTrace(p *term.Printer, t *runner.Trace, full bool) {
	p.Printf("run %s of %s: %s\n", term.Bold.Of(t.Run), term.OneLine(t.Skill), console.OutcomeText(t.Outcome))
	grants := cmp.Or(strings.Join(t.Caps, ", "), "none")
	if t.Unconfined {
		grants += " (with --unconfined)"
	}
	p.Table("  ", [][]any{
		{"started", t.Created.Format(time.DateTime)}, {"folder", t.Cwd}, {"grants", grants},
		{"model", fmt.Sprintf("%s; calls: %d", t.Model, t.Usage.ModelCalls)},
	})
	if len(t.Events) == 0 && t.Error != nil {
		p.Printf("It never began: %s\n", console.Indented(t.Error.Message))
	}
	var rows [][]any
	for _, e := range t.Events {
		text := describeEvent(e.Event, full)
		if !full {
			text = term.Clip(text, 100)
		}
		elapsed := e.Time.Sub(t.Events[0].Time).Round(time.Millisecond)
		rows = append(rows, []any{term.Dim.Of("+" + elapsed.String()), term.Dim.Of(line(e.Source)), e.Key, e.Kind, text})
	}
	table(p, "Journal", rows)
}

func describeEvent(e vm.Event, full bool) string {
	var text string
	switch {
	case e.Error != nil:
		text = e.Error.Code + ": " + e.Error.Message
	case e.Kind == vm.EntryStart, e.Kind == vm.EntryBegin && full:
		text = string(e.Args)
	case e.Kind == vm.EntryBegin:
		text = console.DescribeCall(e)
	case e.Kind == vm.EntryHold:
		text = "waits for an answer"
	case e.Kind == vm.EntryEnd && e.Import == ir.ImportShell && !full:
		var r vm.ShellResult
		_ = json.Unmarshal(e.Value, &r) // a skipped effect has no result
		text = fmt.Sprintf("exit %d %s", r.Code, cmp.Or(r.Stdout.Text, r.Stderr.Text))
	case strings.HasPrefix(e.By, vm.ByBlock) && !full:
		text = string(block.Readable(e.Value))
	default:
		text = e.Outcome + " " + string(e.Value)
	}
	if slices.ContainsFunc(e.Notes, func(n vm.Note) bool { return n.Kind == effects.CachedNote }) {
		e.By = vm.ByCache
	}
	if e.By != "" {
		text = "(" + e.By + ") " + text
	}
	return strings.TrimSpace(text)
}
