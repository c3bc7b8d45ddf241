package main

import (
	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/vm"
)

func (a *app) console() console.Console {
	return console.Console{Command: "svm", Out: a.out, Err: a.err, JSON: a.json, Quiet: a.quiet, Answered: a.answered}
}

func (a *app) note(format string, args ...any) { a.console().Note(format, args...) }

// finish is [console.Console.Finish], with what only a local run can have.
func (a *app) finish(r *runner.Report, seen bool) error {
	a.err.ClearStatus()
	a.printBlockNews(r.Blocks)
	if !a.json {
		a.printDryRun(r.DryRun)
		if planned := r.Planned(); planned != nil && r.Outcome == vm.Done && r.Error == nil {
			a.note("%s run %s", term.Green.Of("done:"), r.Run)
			a.printPlanned(planned, r.Usage)
			return nil
		}
	}
	return a.console().Finish(r, seen)
}
