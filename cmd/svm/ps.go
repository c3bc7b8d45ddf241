package main

import (
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/term"
)

func (a *app) psCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "ps",
		Short: "Show what is running, and the locks that it holds or waits for",
		Long: `Show the runs that a process is running now, and the locks that each holds or
waits for. A run that waits for an answer has no process and holds nothing:
svm runs --unfinished lists those.`,
		Args: takes(),
		RunE: a.do(func(cmd *cobra.Command, _ []string) error {
			processes, err := a.runner.Processes(cmd.Context())
			if err != nil {
				return err
			}
			if a.json {
				return a.out.JSON(processes)
			}
			if len(processes) == 0 {
				a.note("nothing is running")
				return nil
			}
			rows := [][]any{heads("RUN", "PID", "SKILL", "STEP", "TIME", "FOLDER", "LOCKS")}
			for _, p := range processes {
				var locks []string
				for _, held := range p.Holds {
					locks = append(locks, "holds "+grant.Short(held, p.Cwd))
				}
				for _, wait := range p.Waits {
					locks = append(locks, "waits for "+grant.Short(wait.Lock, p.Cwd)+" behind "+wait.Behind)
				}
				rows = append(rows, []any{
					p.Run, strconv.Itoa(p.PID), term.Clip(p.Skill, 40), term.Clip(p.Step, 40),
					time.Since(p.Since).Round(time.Second).String(), p.Cwd, term.Clip(strings.Join(locks, ", "), 200),
				})
			}
			a.out.Table("", rows)
			return nil
		}),
	}
}

// noteWait says why a run stands still. It is called from any goroutine, so it has a printer of its own.
func (a *app) noteWait(lock, run string) {
	if !a.quiet {
		term.NewPrinter(os.Stderr).Printf("waiting for the lock on %s, behind run %s; see svm ps\n", term.Clip(lock, 100), term.OneLine(run))
	}
}
