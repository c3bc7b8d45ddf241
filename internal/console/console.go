// Package console is how a run looks from a command line, for svm and svm-fleet
// alike: values from flags, progress, reports, errors and exit codes.
package console

import (
	"fmt"

	"github.com/svm/svm/internal/term"
)

// Console is where a command speaks.
type Console struct {
	Command     string        // the program's name
	Out, Err    *term.Printer // results, and all else
	JSON, Quiet bool
	Answered    bool // the command line answers a request
}

// ExitCode ends a command that has already said all there is to say.
type ExitCode int

func (c ExitCode) Error() string { return fmt.Sprint("exit code ", int(c)) }

// The exit codes besides 0.
const (
	ExitFailed  ExitCode = 1
	ExitUsage   ExitCode = 2
	ExitBlocked ExitCode = 3
	ExitWaiting ExitCode = 4
)

// Note prints a line of progress.
func (c Console) Note(format string, args ...any) {
	if !c.Quiet {
		c.Err.Printf(format+"\n", args...)
	}
}
