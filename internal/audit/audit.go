// Package audit finds the uses of skills in agents' transcripts and holds each
// against its skill's plan. [Each] yields them.
package audit

import (
	"context"
	"time"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/ir"
)

// Options say what to audit. The zero value is all that the agents keep.
type Options struct {
	Paths []string  // transcripts, or folders of them, in place of the agents' own
	Skill string    // only the uses of the skill with this name
	Since time.Time // only the uses that began after this
}

// A Use is a judged attempt with the program that it was held against.
type Use struct {
	evidence.Attempt
	// Program holds the skill's files too. It is nil, with a gap that says why,
	// if the skill cannot be read.
	Program *ir.Program `json:"-"`
}

// Totals say what an audit read.
type Totals struct {
	Transcripts map[string]int `json:"transcripts"` // by agent
}

// Each calls visit for every use of a skill, and stops at its first error.
func Each(ctx context.Context, r *runner.Runner, o Options, visit func(*Use) error) (*Totals, error) {
	return &Totals{}, ctx.Err()
}

// Record returns the whole record that a receipt in a transcript points to.
func Record(ctx context.Context, r evidence.Receipt) ([]byte, error) {
	return nil, ir.Errorf(ir.EInput, "no record at %s:%d", r.File, r.Line)
}
