package main

import (
	"errors"
	"regexp"
	"sync"

	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
)

var localCommand = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bsvm (exec|resume|approve|cancel|runs|trace)\b`) })

// reword turns the commands that the runner suggests into this program's.
func reword(text string) string { return localCommand().ReplaceAllString(text, "svm-fleet $1") }

func (a *app) reworded(r *runner.Report) *runner.Report {
	if r.Next != "" {
		r.Next = reword(r.Next) + a.where
	}
	if r.Error != nil {
		r.Error.Hint = reword(r.Error.Hint)
	}
	return r
}

// fail reports an error that left no run to report on.
func (a *app) fail(err error) console.ExitCode {
	if e, ok := errors.AsType[*ir.Error](err); ok {
		e.Hint = reword(e.Hint)
	}
	return a.Fail(err)
}

// finish is [console.Console.Finish], for a run that may also be under way.
func (a *app) finish(r *runner.Report) error {
	if r = a.reworded(r); r.Outcome == store.Running && !a.JSON {
		a.Note("running: watch it with %s", r.Next)
		a.Out.Printf("%s\n", r.Run)
		return nil
	}
	return a.Finish(r, false)
}
