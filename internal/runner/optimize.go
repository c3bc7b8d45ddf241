package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/svm/svm/internal/block/cycle"
	"github.com/svm/svm/internal/block/export"
	"github.com/svm/svm/internal/block/repair"
	"github.com/svm/svm/internal/block/shelf"
	"github.com/svm/svm/internal/optimize"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// maxStudied is how many of a plan's latest runs are evidence.
const maxStudied = 200

// Optimization says what [Runner.Optimize] may use.
type Optimization struct {
	Cwd      string // whose project's blocks are exported
	Model    string // that proposes repairs; without one, nothing is asked
	NoBlocks bool
}

// Optimize returns the revision that a skill's runs under its present plan call for.
func (r *Runner) Optimize(ctx context.Context, ref Ref, o Optimization) (*Revision, error) {
	v, err := r.revise(ref)
	if err != nil {
		return nil, err
	}
	if o.Model != "" {
		if _, err := r.model(o.Model); err != nil {
			return nil, err
		}
	}
	study := &optimize.Study{Draft: v.draft}
	records, err := v.evidence(ctx, study)
	if err != nil {
		return nil, err
	}
	requests := &repairRequests{Runner: r, model: o.Model}
	var asker func(string, *optimize.Run) repair.Asker
	if o.Model != "" {
		asker = func(step string, run *optimize.Run) repair.Asker {
			return requests.about(shelf.Digest(v.skill.ID, step)[:12], records[run.ID])
		}
	}
	err = study.Mend(ctx, r.options(), asker)
	study.Tune()
	v.Changes, v.Notes = append(v.Changes, study.Changes...), append(v.Notes, study.Notes...)
	if err == nil && !o.NoBlocks {
		if err = v.mendBlocks(ctx, requests, o.Cwd); err == nil {
			err = v.export(r.promoted(v.skill.ID, o.Cwd), export.Options{})
		}
	}
	if v.Usage, v.Revision.Waiting = requests.usage, requests.waiting; err != nil && !errors.Is(err, errWaiting) {
		return nil, err
	}
	return v.finish()
}

// evidence gives a study the runs of its plan that did real work, and returns their records by ID.
func (v *reviser) evidence(ctx context.Context, study *optimize.Study) (map[string]*store.Run, error) {
	all, err := v.Store.Runs(store.Filter{Skill: v.skill.Name()})
	records := map[string]*store.Run{}
	for _, record := range all {
		ended := record.Outcome == vm.Done || record.Outcome == vm.Failed || record.Outcome == vm.Blocked
		if record.Program != v.skill.ID || record.Agent == TestAgent || record.DryRun || record.RolledBack || !ended || len(records) == maxStudied {
			continue
		}
		run := &optimize.Run{ID: record.ID, Input: record.Input, Grants: record.Grants, Error: record.Error, Journal: v.Store.Journal(record)}
		if err := run.Read(ctx, v.skill.Program); ctx.Err() != nil {
			return nil, ir.AsError(ctx.Err(), ir.EInterrupted)
		} else if err != nil {
			v.Notes = append(v.Notes, optimize.Change{Kind: "journal", Why: "it is left out: " + err.Error(), Runs: []string{record.ID}})
			continue
		}
		study.Runs, records[run.ID] = append(study.Runs, run), record
	}
	v.Studied = len(records)
	return records, err
}

// mendBlocks repairs the blocks that no run has had repaired, such as a caller's.
func (v *reviser) mendBlocks(ctx context.Context, requests *repairRequests, cwd string) error {
	for _, e := range v.Blocks().List(cycle.Filter{Skill: v.skill.ID}).Blocks {
		trigger := repair.Due(e)
		if trigger == nil || !e.AppliesIn(cwd) {
			continue
		}
		run, err := v.Store.Run(trigger.Run)
		if run == nil || err != nil {
			continue // svm gc has taken it
		}
		note := optimize.Change{Kind: optimize.Repair, Entry: e.Key.Entry, Step: e.Key.Step, Runs: []string{run.ID}}
		if requests.model == "" {
			note.Why = fmt.Sprintf("block %s (%s) failed (%.160s); with --model, a repair is proposed", e.Name, e.ID, trigger.Detail)
		} else if note.Why, err = requests.mend(ctx, e, *trigger, run, v.skill); err != nil {
			return err
		}
		v.Notes = append(v.Notes, note)
	}
	return nil
}
