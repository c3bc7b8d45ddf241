package optimize

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/internal/block/repair"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/planedit"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// maxRepairs is how many steps one study asks about.
const maxRepairs = 3

// brokenContract matches what a script or a host says when a name is no longer there.
var brokenContract = vocab.Pattern(`(?i)no such file|does not exist|ENOENT|gave status 404|KeyError|cannot (iterate over|index) |cannot read propert|no such (column|table)`)

// triggered returns the runs that call for a step's repair. A gate that finds a
// fault is doing its job, and a step that has worked since needs none.
func (s *Study) triggered(t subject) []*Run {
	failed := t.failures(func(e *ir.Error) bool {
		return e.Fault == ir.FaultDrift || e.Code == ir.EEnvPathMissing || e.Code == ir.EStepFailed && brokenContract().MatchString(e.Message)
	})
	if misread := t.failures(fault(ir.FaultFormat)); len(failed) == 0 && len(misread) > 1 {
		failed = misread
	}
	if len(failed) == 0 || !repair.Mendable(t.Step) || len(t.passed) > 0 && slices.Index(s.Runs, t.passed[0]) < slices.Index(s.Runs, failed[0]) {
		return nil
	}
	return failed
}

// Mend repairs the steps that fail on a trigger. asker gives the means to ask
// about a step that failed in a run; if it is nil, such steps are only noted.
func (s *Study) Mend(ctx context.Context, o vm.Options, asker func(step string, run *Run) repair.Asker) error {
	asked := 0
	for _, t := range s.subjects() {
		failed := s.triggered(t)
		if failed == nil {
			continue
		}
		if asked++; asker == nil || asked > maxRepairs {
			s.Notes = append(s.Notes, t.change(Repair, failed, "what it works on has changed (%.160s); with --model, a repair is proposed", failed[0].Error.Message))
			continue
		}
		m := &mender{Study: s, subject: t, run: failed[0], options: o}
		m.grants, _ = grant.ParseSet(m.run.Grants, m.run.Input.Cwd) // what does not parse covers nothing
		var proof string
		edit, err := m.request().Seek(ctx, asker(t.entry+"/"+t.id, m.run), func(e repair.Edit) (err error) {
			proof, err = m.try(ctx, e)
			return err
		})
		if _, refused := errors.AsType[*repair.Refusal](err); refused {
			s.Notes = append(s.Notes, t.change(Repair, failed, "no repair was accepted: %v", err))
		} else if err != nil {
			return err
		} else {
			s.Changes = append(s.Changes, t.change(Repair, failed, "%s; %s", edit, proof))
		}
	}
	return nil
}

type mender struct {
	*Study
	subject subject
	run     *Run
	grants  grant.Set
	options vm.Options
}

// suspects returns the step that failed and those whose values it works on, by id.
func (m *mender) suspects() (ids []string) {
	ids = []string{m.subject.id}
	for i := 0; i < len(ids); i++ {
		for _, name := range planedit.Uses(m.Step(m.subject.entry, ids[i])) {
			if step := m.Step(m.subject.entry, name); step != nil && step.ID == name && repair.Mendable(step) && !slices.Contains(ids, name) {
				ids = append(ids, name)
			}
		}
	}
	return ids
}

func (m *mender) request() *repair.Request {
	r := &repair.Request{}
	r.Add("step "+m.subject.id+" failed", m.run.Error.Message)
	for _, id := range m.suspects() {
		r.AddStep(id, m.Step(m.subject.entry, id))
		for _, e := range slices.Backward(m.run.events) {
			if e.Kind == vm.EntryEnd && e.Step != nil && e.Step.ID == id && e.Value != nil {
				r.Add("step "+id+" gave", string(e.Value))
				break
			}
		}
	}
	if found := m.namesakes(); found != nil {
		r.Add("files that are there", strings.Join(found, "\n"))
	}
	return r
}

func (m *mender) holds(text string) bool {
	need, err := grant.Parse(text, m.run.Input.Cwd)
	return err == nil && m.grants.Covers(need)
}

// namesakes returns the files that the run could read whose names are in its error, or that stand beside a path in it.
func (m *mender) namesakes() (found []string) {
	const maxVisited, maxFound = 20000, 20
	cwd, message, visited := m.run.Input.Cwd, m.run.Error.Message, 0
	_ = filepath.WalkDir(cwd, func(path string, entry fs.DirEntry, err error) error { // it is only a hint
		name, _ := filepath.Rel(cwd, path)
		switch visited++; {
		case visited > maxVisited || len(found) == maxFound:
			return fs.SkipAll
		case err != nil || path == cwd:
		case entry.IsDir() && (entry.Name()[0] == '.' || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.IsDir() || entry.Name()[0] == '.' || !m.holds("fs:"+path+":ro"):
		case strings.Contains(message, entry.Name()), filepath.Dir(name) != "." && strings.Contains(message, filepath.ToSlash(filepath.Dir(name))+"/"):
			found = append(found, filepath.ToSlash(name))
		}
		return nil
	})
	return found
}

// try makes an edit if it is within bounds, and says how it was tested.
func (m *mender) try(ctx context.Context, e repair.Edit) (proof string, err error) {
	step := m.Step(m.subject.entry, e.Step)
	if !slices.Contains(m.suspects(), e.Step) {
		return "", &repair.Refusal{Reason: "it could weaken a gate or a rule: that is not one of the steps shown"}
	}
	if place := m.Place(step); slices.ContainsFunc(place.Parents, func(p *plantree.Step) bool { return slices.Contains(slices.Collect(plantree.Walk(p.Verify)), step) }) {
		return "", &repair.Refusal{Reason: "it would weaken a gate: the step is part of a verify"}
	}
	limits := repair.Limits{Flags: m.run.Error.Fault == ir.FaultFormat && step != m.subject.Step, Recompute: !m.gated(step)}
	next, err := limits.Apply(step, e)
	if err != nil {
		return "", err
	}
	before, err := m.Build()
	if err != nil {
		return "", err
	}
	old := *step
	next.Steps, next.Verify, next.Fallback = old.Steps, old.Verify, old.Fallback
	*step = *next
	defer func() {
		if err != nil {
			*step = old
		}
	}()
	after, err := m.Build()
	if err != nil {
		return "", &repair.Refusal{Reason: "it does not compile: " + ir.AsError(err, ir.EPlan).Message}
	}
	if err := repair.Compare(before, after, m.holds); err != nil {
		return "", err
	}
	return m.rehearse(ctx, after)
}

// gated reports whether a check, a condition or a confirmation depends on a step's value.
func (m *mender) gated(step *plantree.Step) bool {
	place := m.Place(step)
	tainted := []string{step.ID}
	for _, parent := range place.Parents {
		tainted = append(tainted, parent.ID)
	}
	taints := func(names []string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(tainted, name) })
	}
	// A group's value follows its steps, so this goes on until nothing is added.
	for known := 0; known < len(tainted); {
		known = len(tainted)
		for s := range plantree.Walk(place.Entry.Steps) {
			uses := s == step || taints(planedit.Uses(s))
			if taints(planedit.Names(s.If.Src)) || uses && (s.Kind == ir.Check || s.Kind == ir.Until || s.Kind == ir.Confirm || s.Kind == ir.Run) {
				return true
			}
			uses = uses || slices.ContainsFunc(s.Steps, func(inner *plantree.Step) bool { return inner.ID != "" && taints([]string{inner.ID}) })
			for _, name := range append(s.ItemNames(), s.ID) {
				if uses && (s.Kind == ir.Each || name == s.ID) && !slices.Contains(tainted, name) {
					tainted = append(tainted, name)
				}
			}
		}
	}
	return false
}
