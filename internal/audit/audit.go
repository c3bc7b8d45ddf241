// Package audit finds the uses of skills in agents' transcripts and holds each
// against its skill's plan. [Each] yields them, and a [Summary] adds them up.
package audit

import (
	"context"
	"path/filepath"
	"time"

	"github.com/svm/svm/internal/audit/internal/uses"
	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/transcript"
	"github.com/svm/svm/ir"
)

// Options say what to audit. The zero value is all that the agents keep.
type Options struct {
	Paths []string  // transcripts, or folders of them, in place of the agents' own
	Skill string    // only the uses of the skill with this name
	Since time.Time // only the uses that began after this
	// Progress, if set, is told before each conversation how many have been read.
	Progress func(done, total int)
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
	Transcripts map[string]int `json:"transcripts"` // conversations, by agent
	// New counts those that were not wholly in the cache, and BytesRead the new lines of those that are files.
	New       int   `json:"new"`
	BytesRead int64 `json:"bytes_read"`
	Gaps      int   `json:"gaps"` // unknown or cut-off records
	// Copies are uses that a fork repeats, Glances are readings of a skill that
	// were no use of it, and Compiled are uses that went through svm.
	Copies   int                  `json:"copies"`
	Glances  int                  `json:"glances"`
	Compiled int                  `json:"compiled"`
	Problems []transcript.Problem `json:"problems,omitempty"`
}

// An auditor reads twice: first all conversations, to learn which hold uses,
// subagents and copies, and then from the cache those that hold uses.
type auditor struct {
	Options
	Totals
	set       *transcript.Set
	skills    *skills
	originals originals
	// byID holds the source that shows the most of each conversation.
	byID map[string]known
}

type known struct {
	source *transcript.Source
	worth  int
}

// Each calls visit for every use of a skill, and stops at its first error.
func Each(ctx context.Context, r *runner.Runner, o Options, visit func(*Use) error) (*Totals, error) {
	set, err := transcript.Open(ctx, o.Paths, filepath.Join(r.Store.CacheDir(), "transcripts"))
	if err != nil {
		return nil, err
	}
	defer set.Close()
	a := &auditor{Options: o, set: set, skills: newSkills(r), originals: originals{}, byID: map[string]known{}}
	a.Transcripts, a.Problems = map[string]int{}, set.Problems
	holders, err := a.survey(ctx)
	if err != nil {
		return nil, err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	for _, source := range holders {
		cutter := uses.New(func(u *uses.Use) {
			if use := a.judge(ctx, source, u); use != nil && ctx.Err() == nil {
				if err := visit(use); err != nil {
					fail(err)
				}
			}
		})
		if _, err := a.read(ctx, source, cutter); err != nil || ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
	return &a.Totals, nil
}

// survey reads what is new, and returns the conversations that hold uses.
func (a *auditor) survey(ctx context.Context) (holders []*transcript.Source, err error) {
	for i, source := range a.set.Sources {
		if source.Changed.Before(a.Since) {
			continue
		}
		if a.Progress != nil {
			a.Progress(i, len(a.set.Sources))
		}
		holds := false
		cutter := uses.New(func(u *uses.Use) {
			holds = true
			a.originals.add(source, u)
		})
		fresh, err := a.read(ctx, source, cutter)
		if err != nil {
			return nil, err
		}
		a.Transcripts[source.Agent]++
		if a.Gaps += cutter.Gaps; fresh {
			a.New++
		}
		if holds {
			holders = append(holders, source)
		}
		if id, worth := source.Agent+cutter.Conversation, cutter.Calls+cutter.Results; a.byID[id].source == nil || worth > a.byID[id].worth {
			a.byID[id] = known{source, worth}
		}
	}
	a.BytesRead = a.set.BytesRead
	return holders, nil
}

func (a *auditor) read(ctx context.Context, source *transcript.Source, cutter *uses.Cutter) (fresh bool, err error) {
	fresh, err = a.set.Read(ctx, source, cutter.Add)
	cutter.Close()
	return fresh, err
}
