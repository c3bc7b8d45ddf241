package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/internal/checkpoint"
	"github.com/svm/svm/internal/effects"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Undo says how far to roll a run back.
type Undo struct {
	To    string // the first step to undo, by ID or by a call's key; by default, the start
	Force bool   // overwrite later edits
}

// Rollback is the outcome of [Runner.Rollback]. Paths in Cwd are relative to it.
type Rollback struct {
	Run        string                `json:"run"`
	To         string                `json:"to,omitempty"`
	Cwd        string                `json:"cwd"`
	Changes    []checkpoint.Change   `json:"changes"`
	Conflicts  []checkpoint.Conflict `json:"conflicts"`
	CannotUndo []Effect              `json:"cannot_undo"`
	// Kept is a folder with copies of others' files that were overwritten.
	Kept  string    `json:"kept,omitempty"`
	Ended bool      `json:"ended,omitempty"` // the run was unfinished, and now cannot go on
	Error *ir.Error `json:"error,omitempty"`
}

func (r *Runner) checkpointDir(run *store.Run) string {
	return filepath.Join(r.Store.RunDir(run.ID), "checkpoints")
}

// Rollback restores the files that a run changed. If it refuses because of
// conflicts, or stops part of the way, that is in the result.
func (r *Runner) Rollback(ctx context.Context, id string, undo Undo) (*Rollback, error) {
	if _, err := r.find(id); err != nil {
		return nil, err
	}
	lock, run, err := r.take(ctx, id)
	if err != nil {
		return nil, err
	}
	defer lock.Release(false) // a finished run's lock has to exclude others too
	if run == nil {
		return nil, ir.Errorf(ir.EUsage, "run %s has just been removed by svm gc", id)
	}
	if run.DryRun {
		return nil, ir.Errorf(ir.EUsage, "run %s is a dry run, which changed nothing", id).Hintf("svm runs lists the others")
	}
	if err := r.endSurvivors(ctx, run); err != nil {
		return nil, err
	}
	skill, err := r.skillOf(run)
	if err != nil {
		return nil, err
	}
	past, err := readPast(ctx, skill.Program, r.Store.Journal(run), undo.To)
	if err != nil {
		return nil, err
	}
	if !past.found {
		return nil, unknownStep(run, skill.Program, undo.To)
	}
	log := checkpoint.Open(r.checkpointDir(run))
	defer log.Close() // what this fails to note, the next rollback finds out
	if past.changedFiles && !log.Exists() {
		return nil, ir.Errorf(ir.EStore, "the checkpoints of run %s are no longer in the store", id).
			Hintf("svm trace %s shows what it did", id)
	}
	hold, err := r.lockFiles(ctx, run)
	if err != nil {
		return nil, err
	}
	defer hold.Release()
	plan, err := log.Plan(past.first)
	if err != nil {
		return nil, err
	}

	result := &Rollback{Run: id, To: undo.To, Cwd: run.Input.Cwd, Changes: []checkpoint.Change{}, Conflicts: orEmpty(slices.Clone(plan.Conflicts))}
	cwd := grant.Real(run.Input.Cwd)
	short := func(path string) string { return strings.TrimPrefix(grant.Short(path, cwd), "./") }
	for i := range result.Conflicts {
		result.Conflicts[i].Path = short(result.Conflicts[i].Path)
	}
	if len(plan.Conflicts) > 0 && !undo.Force {
		result.Error, result.CannotUndo = refuseToOverwrite(result), past.outward(plan.Remarks)
		return result, nil
	}

	// The run ends before any file changes, so that it can never go on over files
	// that do not match its journal.
	if !run.RolledBack {
		r.forget(ctx, run, skill)
	}
	run.RolledBack = true
	if err := r.endForRollback(ctx, run, skill, result); err != nil {
		return nil, err
	}
	if err := plan.Apply(ctx); err != nil {
		result.Error = ir.AsError(err, ir.EStepFailed)
	} else {
		for _, change := range plan.Changes {
			result.Changes = append(result.Changes, checkpoint.Change{Path: short(change.Path), Action: change.Action, From: short(change.From)})
		}
	}
	result.Kept, result.CannotUndo = plan.Kept, past.outward(plan.Remarks)
	return result, nil
}

func (r *Runner) endForRollback(ctx context.Context, run *store.Run, skill *Skill, result *Rollback) error {
	if run.Finished() {
		return r.Store.SaveRun(run)
	}
	result.Ended = true
	_, err := r.abort(ctx, run, skill)
	return err
}

func refuseToOverwrite(result *Rollback) *ir.Error {
	const named = 5
	var paths []string
	for _, c := range result.Conflicts[:min(named, len(result.Conflicts))] {
		paths = append(paths, c.Path)
	}
	list := strings.Join(paths, ", ")
	if more := len(result.Conflicts) - named; more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	err := ir.Errorf(ir.EConflict, "rolling back would overwrite later edits to %s, so nothing was changed", list)
	err.Fault = ir.FaultConflict
	return err.Hintf("roll back any later run first, or add --force, which keeps copies of what it overwrites")
}

func unknownStep(run *store.Run, program *ir.Program, to string) error {
	hint := "svm trace " + run.ID + " lists its steps"
	if slices.ContainsFunc(program.Manifest.Steps, func(step ir.StepInfo) bool { return step.ID == to }) {
		return ir.Errorf(ir.EUsage, "run %s never came to step %s", run.ID, to).Hintf("%s", hint)
	}
	return ir.Errorf(ir.EUsage, "run %s has no step %q", run.ID, to).Hintf("%s", hint)
}

// past is what a journal says of the calls that a rollback covers.
type past struct {
	found        bool
	first        uint32
	changedFiles bool
	steps        map[uint32]string // by call
	effects      map[uint32]Effect // outward ones, as far as the calls' arguments tell
	performed    map[uint32]bool
}

func readPast(ctx context.Context, program *ir.Program, journal vm.Journal, to string) (*past, error) {
	p := &past{found: to == "", steps: map[uint32]string{}, effects: map[uint32]Effect{}, performed: map[uint32]bool{}}
	for event, err := range vm.Events(ctx, program, journal) {
		if err != nil {
			return nil, err
		}
		if !p.found && reaches(event, program.Manifest.Steps, to) {
			p.found, p.first = true, cmp.Or(event.Call, math.MaxUint32)
		}
		if !p.found || event.Call < p.first {
			continue
		}
		switch event.Kind {
		case vm.EntryBegin:
			p.steps[event.Call], p.performed[event.Call] = event.Step.ID, true
			if what := outwardEffect(event); what != "" {
				p.effects[event.Call] = Effect{Step: event.Step.ID, Kind: effectKind(event.Import), What: what}
			}
		case vm.EntryAgain:
			p.performed[event.Call] = true
		case vm.EntryHold, vm.EntryEnd:
			// A script may be refused part of the way; a request or a tool is refused whole.
			refused := event.Kind == vm.EntryHold || event.Error != nil && (vm.Blocks(event.Error.Code) || event.Error.Code == ir.EDenied)
			p.performed[event.Call] = !refused || event.Import == ir.ImportShell
		}
		p.changedFiles = p.changedFiles || slices.ContainsFunc(event.Notes, func(n vm.Note) bool { return n.Kind == effects.CheckpointNote })
	}
	return p, nil
}

// reaches reports whether an event is the first sign of a step: one of its own
// calls, or the next call after it.
func reaches(event vm.Event, steps []ir.StepInfo, to string) bool {
	if event.Kind != vm.EntryBegin && event.Kind != vm.EntryFinish {
		return false
	}
	if rest, ok := strings.CutPrefix(event.Key, to); ok && (rest == "" || strings.ContainsAny(rest[:1], ".[#")) {
		return true
	}
	return event.Step != nil && event.Step.ID == to || slices.ContainsFunc(event.Visits, func(v vm.Visit) bool {
		return v.Step >= 0 && v.Step < len(steps) && steps[v.Step].ID == to
	})
}

// outwardEffect says what a call does beyond this machine's files, if its arguments show that.
func outwardEffect(begin vm.Event) string {
	var args struct {
		vm.ShellArgs
		URL, Method, Server, Tool string
	}
	if !slices.Contains([]string{ir.ImportFetch, ir.ImportTool, ir.ImportShell}, begin.Import) || json.Unmarshal(begin.Args, &args) != nil {
		return ""
	}
	switch method := strings.ToUpper(args.Method); {
	case begin.Import == ir.ImportTool:
		return "a call to the tool " + args.Server + "." + args.Tool
	case method != "" && method != "GET" && method != "HEAD":
		return method + " " + args.URL
	}
	info, err := shell.Analyse(string(args.Script))
	if err != nil || !info.SendsData {
		return ""
	}
	var senders []string
	for _, command := range info.Commands {
		var words, quoted []string
		for _, word := range command {
			text := word.Text
			if !word.Literal && strings.Contains(text, shell.Reserved) {
				text = "…"
			}
			words, quoted = append(words, text), append(quoted, shell.Quote(text))
		}
		if alone, err := shell.Analyse(strings.Join(quoted, " ")); err == nil && alone.SendsData {
			senders = append(senders, fmt.Sprintf("%.200s", strings.Join(words, " ")))
		}
	}
	return "anything sent by " + cmp.Or(strings.Join(senders, "; "), "the script")
}

// outward lists what cannot be undone, in the order of the calls.
func (p *past) outward(remarks []checkpoint.Remark) []Effect {
	for call, effect := range p.effects {
		if p.performed[call] {
			remarks = append(slices.Clip(remarks), checkpoint.Remark{Call: call, Kind: effect.Kind, What: effect.What})
		}
	}
	slices.SortStableFunc(remarks, func(a, b checkpoint.Remark) int { return cmp.Compare(a.Call, b.Call) })
	effects := []Effect{}
	for _, remark := range remarks {
		effects = append(effects, Effect{Step: p.steps[remark.Call], Kind: remark.Kind, What: remark.What})
	}
	return slices.Compact(effects)
}
