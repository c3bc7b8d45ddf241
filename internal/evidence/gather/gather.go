// Package gather yields attempts from wherever they are kept: the store's runs,
// bundles, and agents' transcripts.
package gather

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/svm/svm/internal/audit"
	"github.com/svm/svm/internal/bundle"
	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/internal/transcript"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Runs is the source that stands for the store's runs.
const Runs = "runs"

// A Selection says which attempts are wanted. The zero Selection is all runs and all that the agents keep.
type Selection struct {
	Skill string   // a name
	Run   string   // one stored run, in place of From
	From  []string // [Runs], bundles, and transcripts or their folders
	Since time.Time
}

// An Item is an attempt with what its steps and receipts refer to.
type Item struct {
	*evidence.Attempt
	Program *ir.Program // nil if the skill cannot be read
	Journal vm.Journal  // nil for a transcript
}

// Each visits the selected attempts. A stored run or a transcript that cannot be read is a gap, which it returns.
func Each(ctx context.Context, r *runner.Runner, s Selection, visit func(Item)) (gaps []evidence.Gap, err error) {
	keep := func(item Item) {
		if cmp.Or(s.Skill, item.Skill.Name) == item.Skill.Name && !item.Began.Before(s.Since) {
			visit(item)
		}
	}
	stored := func(a *runner.Attempted) {
		item := Item{Attempt: a.Attempt, Program: a.Program}
		if run, _ := r.Store.Run(a.ID); run != nil { // it was just read, but may since have been collected
			item.Journal = r.Store.Journal(run)
		}
		keep(item)
	}
	if s.Run != "" {
		a, err := r.Attempt(ctx, s.Run)
		if err == nil {
			stored(a)
		}
		return nil, err
	}
	if s.From == nil || slices.Contains(s.From, Runs) {
		for a, err := range r.Attempts(ctx, store.Filter{Skill: s.Skill}) {
			if err != nil {
				gaps = append(gaps, evidence.Gap{Why: err.Error()})
			} else if !a.Summary.DryRun {
				stored(a)
			}
		}
	}
	var transcripts []string
	for _, path := range s.From {
		if bundle.Is(path) {
			b, err := bundle.Open(ctx, path, bundle.Options{CacheDir: r.Store.CacheDir()})
			if err != nil {
				return nil, err
			}
			keep(Item{b.Attempt, b.Program, &b.Journal})
		} else if path != Runs {
			transcripts = append(transcripts, path)
		}
	}
	if s.From != nil && transcripts == nil {
		return gaps, ctx.Err()
	}
	// The audit selects, since it knows the age of a use that has no time of its own.
	totals, err := audit.Each(ctx, r, audit.Options{Paths: transcripts, Skill: s.Skill, Since: s.Since}, func(u *audit.Use) error {
		visit(Item{Attempt: &u.Attempt, Program: u.Program})
		return nil
	})
	if err != nil {
		return gaps, err
	}
	for _, problem := range totals.Problems {
		gaps = append(gaps, evidence.Gap{Why: problem.Path + " cannot be read: " + problem.Why, Receipt: evidence.Receipt{File: problem.Path}})
	}
	return gaps, ctx.Err()
}

// Name makes a selection of what a person typed: a skill's folder or module, a
// run, a bundle, or else a skill's name. For a skill that is there, it returns its program.
func (s *Selection) Name(r *runner.Runner, name string) (*ir.Program, error) {
	if bundle.Is(name) {
		s.From = append(s.From, name)
		return nil, nil
	}
	if _, err := os.Stat(name); err == nil {
		skill, err := r.Load(runner.Ref{Path: name})
		if err != nil {
			return nil, err
		}
		s.Skill = skill.Name()
		return skill.Program, nil
	}
	run, err := r.Store.Run(name)
	if s.Skill = name; run != nil {
		s.Skill, s.Run = "", name
	}
	return nil, err
}

// Records returns the whole records behind an attempt's receipts. One that is gone gives the reason.
func (item Item) Records(ctx context.Context, receipts []evidence.Receipt) map[evidence.Receipt]string {
	records := map[evidence.Receipt]string{}
	for _, receipt := range receipts {
		records[receipt] = "The journal does not have this entry."
		if receipt.File != "" {
			record, err := transcript.Record(ctx, receipt)
			if records[receipt] = string(record); err != nil {
				records[receipt] = fmt.Sprint("The record cannot be read: ", err)
			}
		}
	}
	if item.Journal != nil {
		for entry, err := range item.Journal.Entries(ctx) {
			if err != nil {
				break
			}
			if receipt := (evidence.Receipt{Run: item.ID, Seq: entry.Seq, Hash: entry.Hash}); records[receipt] != "" {
				records[receipt] = entry.Body
			}
		}
	}
	return records
}
