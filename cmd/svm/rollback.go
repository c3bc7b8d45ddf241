package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
)

func (a *app) rollbackCommand() *cobra.Command {
	var undo runner.Undo
	cmd := &cobra.Command{
		Use:   "rollback RUN",
		Short: "Restore the files that a run changed",
		Long: `Restore the files that a run changed, and list what cannot be undone, such as a push.

If anyone has edited those files since, nothing is changed without --force.
An unfinished run is ended, since its journal would no longer match the files.`,
		Example: `  svm rollback 4f1c09a2be
  svm rollback 4f1c09a2be --to commit`,
		Args:              takes("RUN"),
		ValidArgsFunction: completeRuns(false),
	}
	cmd.Flags().StringVar(&undo.To, "to", "", "go back only to just before this `STEP`")
	cmd.Flags().BoolVar(&undo.Force, "force", false, "overwrite later edits, and keep copies of them in the store")
	cmd.RunE = a.do(func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("to") && undo.To == "" {
			return ir.Errorf(ir.EUsage, "--to is empty").Hintf("name a step, or leave out --to to undo the whole run")
		}
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		result, err := a.runner.Rollback(ctx, args[0], undo)
		if err != nil {
			return err
		}
		if a.json {
			err = a.out.JSON(result)
		} else {
			a.printRollback(result)
		}
		if err == nil && result.Error != nil {
			return console.ExitFailed
		}
		return err
	})
	return cmd
}

func (a *app) printRollback(r *runner.Rollback) {
	if r.Error != nil && r.Error.Code == ir.EConflict {
		for _, c := range r.Conflicts {
			a.err.Printf("  %s %s\n", term.OneLine(c.Path), c.Why)
		}
	}
	var files fileList
	for _, c := range r.Changes {
		if c.From != "" {
			c.From = "back from " + c.From
		}
		files.add(c.Action, c.Path, c.From)
	}
	files.print(a.out)
	printEffects(a.out, "cannot undo:", r.CannotUndo)
	if r.Kept != "" {
		a.out.Printf("copies of what was overwritten are in %s\n", r.Kept)
	}
	if r.Ended {
		a.out.Printf("run %s had not finished, and now cannot go on\n", r.Run)
	}
	switch {
	case r.Error != nil:
		console.PrintError(a.err, r.Error, runner.Sources{})
	case len(r.Changes) == 0:
		a.out.Printf("run %s has no file changes left to undo\n", r.Run)
	case r.To != "":
		a.out.Printf("%s run %s, to just before step %s\n", term.Green.Of("rolled back:"), r.Run, term.OneLine(r.To))
	default:
		a.out.Printf("%s run %s\n", term.Green.Of("rolled back:"), r.Run)
	}
}

func (a *app) printDryRun(d *runner.DryRun) {
	if d == nil {
		return
	}
	if len(d.Changes) == 0 {
		a.out.Printf("%s no file would change\n", term.Bold.Of("dry run:"))
	} else {
		a.out.Printf("%s nothing was changed; these would be\n", term.Bold.Of("dry run:"))
	}
	var files fileList
	var diffs strings.Builder
	for _, c := range d.Changes {
		if c.Type == "folder" {
			c.Path += "/"
		}
		if files.add(c.Action, c.Path, c.Detail) {
			diffs.WriteString(c.Diff)
		}
	}
	files.print(a.out)
	a.out.Text(diffs.String())
	printEffects(a.out, "not performed, so later steps may differ:", d.Withheld)
}

func printEffects(p *term.Printer, title string, effects []runner.Effect) {
	if len(effects) > 0 {
		p.Printf("%s\n", term.Yellow.Of(title))
	}
	for _, e := range effects {
		if e.Step != "" {
			e.What = "step " + e.Step + ": " + e.What
		}
		p.Printf("  %s\n", term.OneLine(e.What))
	}
}

// A fileList shows changed paths, with those inside a .git folder as one row.
type fileList struct {
	rows   [][3]string
	git    string // the folder that the last row counts, if it does
	inside int
}

// add reports whether the path got a row of its own.
func (l *fileList) add(action, path, detail string) bool {
	if top, rest, _ := strings.Cut("/"+filepath.ToSlash(path), "/.git/"); rest != "" {
		if git := (top + "/.git/")[1:]; git != l.git {
			l.rows, l.git, l.inside = append(l.rows, [3]string{}), git, 0
		}
		l.inside++
		l.rows[len(l.rows)-1] = [3]string{"changed", l.git, fmt.Sprintf("paths inside: %d", l.inside)}
		return false
	}
	l.rows, l.git = append(l.rows, [3]string{action, path, detail}), ""
	return true
}

func (l *fileList) print(p *term.Printer) {
	for _, row := range l.rows {
		if row[2] != "" {
			row[1] += " (" + row[2] + ")"
		}
		p.Printf("  %-8s  %s\n", row[0], term.OneLine(row[1]))
	}
}
