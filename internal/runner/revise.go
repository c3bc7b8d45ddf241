package runner

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/svm/svm/internal/block/cycle"
	"github.com/svm/svm/internal/block/export"
	"github.com/svm/svm/internal/block/shelf"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/optimize"
	"github.com/svm/svm/internal/planedit"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
	"github.com/svm/svm/vm"
)

// Revision is a change to a skill's plan. [Runner.Apply] makes it.
type Revision struct {
	Skill string `json:"skill"`
	// Path is where a build looks for the plan: the skill's folder if it has its own, or else the store.
	Path    string            `json:"path"`
	Studied int               `json:"runs"` // how many runs were evidence
	Changes []optimize.Change `json:"changes"`
	// Notes say what was seen and led to no change.
	Notes []optimize.Change `json:"notes"`
	Diff  string            `json:"diff"`
	Plan  string            `json:"plan"`
	// Reformatted is true if the plan's comments and layout could not be kept.
	Reformatted bool     `json:"reformatted,omitempty"`
	Applied     bool     `json:"applied"`
	Usage       vm.Usage `json:"usage"`
	// Waiting is a run in which the caller is asked for a repair.
	Waiting *Report `json:"waiting,omitempty"`

	origin   string
	exported []*cycle.Entry // each holds one project's words
}

// A reviser works on the plan that a skill now runs by.
type reviser struct {
	*Runner
	*Revision
	src     *sources
	skill   *Skill
	written []byte
	draft   *planedit.Draft
}

func (r *Runner) revise(ref Ref) (*reviser, error) {
	if isModule(ref.Path) {
		return nil, ir.Errorf(ir.EUsage, "%s is already compiled, so its plan cannot change", ref.Path).Hintf("name the skill's folder instead")
	}
	src, err := r.read(ref)
	if err != nil {
		return nil, err
	}
	v := &reviser{Runner: r, src: src, written: src.plan.data}
	if v.skill, err = r.compile(src); err != nil {
		return nil, err
	}
	v.Revision = &Revision{Skill: v.skill.Name(), Path: src.plan.path, Changes: []optimize.Change{}, Notes: []optimize.Change{}, origin: src.origin}
	if v.written == nil && src.main.HasPlan() {
		v.Path, v.written = filepath.Join(folderOf(ref.Path), lower.PlanFile), v.skill.Program.File(lower.PlanFile).Data
	} else if v.written == nil {
		if v.written, err = lower.Derive(src.main); err != nil {
			return nil, err
		}
	}
	v.draft, err = planedit.Open(v.written, func(plan []byte) (*ir.Program, error) {
		skill, err := v.with(plan)
		if err != nil {
			return nil, err
		}
		return skill.Program, nil
	})
	return v, err
}

// with compiles the skill with another plan.
func (v *reviser) with(plan []byte) (*Skill, error) {
	src := *v.src
	src.plan = planFile{name: "revised " + lower.PlanFile, path: "revised " + lower.PlanFile, data: plan}
	return v.compile(&src)
}

// export adds blocks to the plan, and says of each what became of it.
func (v *reviser) export(entries []*cycle.Entry, o export.Options) error {
	blocks := make([]export.Block, len(entries))
	for i, e := range entries {
		whole, _, err := v.Blocks().Show(e.ID)
		if err != nil {
			return err
		}
		blocks[i] = export.Block{Name: e.Name, Plan: whole.Plan, Entry: e.Key.Entry, Step: e.Key.Step}
	}
	for i, err := range export.Into(v.draft, blocks, o) {
		e := entries[i]
		change := optimize.Change{Kind: optimize.Block, Entry: e.Key.Entry, Step: e.Key.Step, Runs: e.Runs}
		if err != nil {
			change.Why = fmt.Sprintf("block %s (%s) is left out: %v", e.Name, e.ID, err)
			v.Notes = append(v.Notes, change)
			continue
		}
		change.Why = fmt.Sprintf("block %s (%s) does the job %q, and %s", e.Name, e.ID, e.Job, e.Class)
		change.Why, v.exported = change.Why+"; it holds words from "+e.Project, append(v.exported, e)
		v.Changes = append(v.Changes, change)
	}
	return nil
}

// finish words the revision, and sees that its plan compiles.
func (v *reviser) finish() (*Revision, error) {
	if v.Revision.Plan = string(v.written); len(v.Changes) == 0 {
		return v.Revision, nil
	}
	text, kept := v.draft.Text()
	v.Revision.Plan, v.Reformatted, v.Diff = string(text), !kept, string(diff.Diff(v.Path, v.written, v.Path, text))
	if _, err := v.with(text); err != nil {
		return nil, ir.Errorf(ir.EInternal, "the changed plan does not compile: %v", err).Hintf("please report it, with the skill")
	}
	return v.Revision, nil
}

// promoted returns the blocks of a program that answer for runs in cwd, and are in
// no doubt. One on probation must have had a hit, since a plan cannot roll it back.
func (r *Runner) promoted(program, cwd string) []*cycle.Entry {
	return slices.DeleteFunc(r.Blocks().List(cycle.Filter{Skill: program}).Blocks, func(e *cycle.Entry) bool {
		untried := e.State == shelf.Probation && !strings.Contains(e.Recent, "h")
		return !e.Active() || untried || e.Doubts > 0 || !e.AppliesIn(cwd)
	})
}

// ExportBlocks returns the revision that puts blocks into their skill's plan. By
// default the skill is the one in the folder where they were learned.
func (r *Runner) ExportBlocks(names []string, ref Ref) (*Revision, error) {
	var entries []*cycle.Entry
	for _, name := range names {
		e, _, err := r.Blocks().Show(name)
		if err != nil {
			return nil, err
		}
		if !e.Active() {
			return nil, ir.Errorf(ir.EUsage, "block %s is %s, and only one that replaces the model can be exported", e.ID, e.State).
				Hintf("read it with svm blocks show %s, then svm blocks promote %[1]s", e.ID)
		}
		if !slices.ContainsFunc(entries, func(other *cycle.Entry) bool { return other.ID == e.ID }) {
			entries, ref.Path = append(entries, e), cmp.Or(ref.Path, e.Origin)
		}
	}
	v, err := r.revise(ref)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if e.Key.Program != v.skill.ID {
			return nil, ir.Errorf(ir.EUsage, "block %s was learned under another skill or plan than %s now has", e.ID, ref.Path).
				Hintf("it may be exported already; if its runs had --plan or --with, give the same")
		}
	}
	if err := v.export(entries, export.Options{}); err != nil {
		return nil, err
	}
	if len(v.Notes) > 0 {
		return nil, ir.Errorf(ir.EPlan, "%s", v.Notes[0].Why).Hintf("it goes on working from the store")
	}
	return v.finish()
}

// Link readies a skill to run away from this store: the blocks that would answer
// for it in cwd become part of its program. It says which did, and which were left out.
func (r *Runner) Link(skill *Skill, cwd string, o export.Options) (linked *Skill, news []string, err error) {
	entries := r.promoted(skill.ID, cwd)
	if len(entries) == 0 {
		return skill, nil, nil
	}
	if isModule(skill.Ref.Path) {
		return skill, []string{"its blocks are left out, since it is already compiled"}, nil
	}
	v, err := r.revise(skill.Ref)
	if err == nil {
		err = v.export(entries, o)
	}
	if err != nil {
		return nil, nil, err
	}
	for _, c := range v.Changes {
		news = append(news, "linked in: "+c.Why)
	}
	for _, c := range v.Notes {
		news = append(news, c.Why)
	}
	if len(v.Changes) > 0 {
		text, _ := v.draft.Text()
		skill, err = v.with(text)
	}
	return skill, news, err
}

// Apply writes a revised plan to output, or else to its place. Unless share is
// set, one project's words go nowhere that other projects would read them.
func (r *Runner) Apply(v *Revision, output string, share bool) (err error) {
	path, err := filepath.Abs(cmp.Or(output, v.Path))
	if err != nil {
		return err
	}
	for _, e := range v.exported {
		if !share && output == "" && !grant.Within(v.origin, e.Project) && !grant.Within(grant.Real(path), e.Project) {
			return ir.Errorf(ir.EUsage, "block %s holds words from %s, and every project that uses this skill would get them", e.ID, e.Project).
				Hintf("add --share to allow that, or write the plan with -o FILE and use it with --plan FILE")
		}
	}
	if path == r.Store.PlanPath(v.origin) {
		err = r.Store.PutPlan(v.origin, []byte(v.Plan))
	} else if err = os.WriteFile(path, []byte(v.Plan), 0o666); err != nil {
		err = ir.Errorf(ir.EUsage, "cannot write %s: %v", path, errors.Unwrap(err)).Hintf("write the plan elsewhere with -o FILE, and use it with --plan FILE")
	}
	v.Path, v.Applied = cmp.Or(output, v.Path), err == nil
	return err
}
