package lower

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/svm/svm/internal/mandate"
	"github.com/svm/svm/internal/needs"
	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower/internal/check"
	"github.com/svm/svm/lower/internal/derive"
	"github.com/svm/svm/lower/internal/provenance"
)

// maxUnits bounds the skills in one module.
const maxUnits = 64

// build gathers a skill and those that it calls.
type build struct {
	with        []*Source
	units       map[string]*unit // the called skills, by name
	order       []*unit
	diagnostics []ir.Diagnostic
}

// unit is one skill with its checked plan.
type unit struct {
	build   *build
	skill   *skill.Skill
	root    string // prefix of its files in the module
	plan    *plantree.Plan
	derived bool
	info    *check.Info
	origins provenance.Result
	callees map[*plantree.Step]*unit
	called  map[string]*unit // by the name that a step gives
	loading bool

	// What scheduling has found.
	footprints map[*plantree.Step]footprint
	serial     map[*plantree.Step]string // why a step does not overlap with the one before it
	merged     map[*plantree.Step]bool   // asks that ride on an earlier one's request
	services   *bool
}

// load gives a skill its plan, and checks it. The plan is nil if it does not parse.
func (b *build) load(s *skill.Skill, root string, plan []byte, planName string) *unit {
	u := &unit{build: b, skill: s, root: root, callees: map[*plantree.Step]*unit{}, called: map[string]*unit{}, loading: true}
	u.footprints, u.serial, u.merged = map[*plantree.Step]footprint{}, map[*plantree.Step]string{}, map[*plantree.Step]bool{}
	defer func() { u.loading = false }()
	b.order = append(b.order, u)
	if root != "" {
		b.units[s.Name] = u
	}
	u.report(s.Diagnostics...)
	if beside := s.File(PlanFile); plan == nil && beside != nil {
		plan, planName = beside.Data, PlanFile
	}
	var diagnostics []ir.Diagnostic
	if u.derived = plan == nil; u.derived {
		u.reportMisnamedPlan()
		u.plan, diagnostics = derive.Plan(s)
	} else {
		u.plan, diagnostics = planfile.Parse(cmp.Or(planName, PlanFile), plan)
	}
	if u.report(diagnostics...); u.plan == nil {
		return u
	}
	u.origins = provenance.Resolve(u.plan, s)
	u.info, diagnostics = check.Plan(u.plan, check.Options{Sections: s.Sections, Callee: u.callee})
	u.report(append(diagnostics, u.origins.Diagnostics...)...)
	u.reportEdits()
	for _, entry := range u.plan.Entries {
		for step := range plantree.Walk(entry.Steps) {
			enclose(step)
		}
	}
	needs.Infer(u.plan, s)
	return u
}

// reportMisnamedPlan warns of a file that is meant as the plan, and is not read.
func (u *unit) reportMisnamedPlan() {
	for _, f := range u.skill.Files {
		name := strings.NewReplacer("-", ".", "_", ".", ".yml", ".yaml", ".json", ".yaml", ".txt", "").Replace(strings.ToLower(f.Path))
		if name == PlanFile || name == "plan.yaml" && bytes.Contains(f.Data, []byte("svm:")) {
			u.report(ir.Diagnostic{
				Severity: ir.SeverityWarning, Code: "W_FILE_NAME", Pos: ir.Pos{File: f.Path},
				Message: f.Path + " is not read, so the plan is derived from the Markdown", Hint: "rename it " + PlanFile,
			})
		}
	}
}

// reportEdits compares the skill with the rules that its plan was written for.
func (u *unit) reportEdits() {
	if len(u.plan.Covers) == 0 {
		return
	}
	const hint = "svm plan --model redoes only what changed"
	text := mandate.Read(u.skill)
	outdated, added := text.Changes(u.plan.Covers)
	for _, r := range outdated {
		if len(r.Steps) > 0 {
			message := fmt.Sprintf("step %s is outdated: the skill's text at %.60q has changed", strings.Join(r.Steps, ", "), r.Quote)
			u.report(ir.Diagnostic{Severity: ir.SeverityWarning, Code: "W_OUTDATED", Message: message, Hint: hint, Pos: r.Pos})
		}
	}
	for _, unit := range added {
		message := fmt.Sprintf("the plan knows nothing of %.80q", text.Quote(unit))
		u.report(ir.Diagnostic{Severity: ir.SeverityWarning, Code: "W_NEW_RULE", Message: message, Hint: hint, Pos: ir.Pos{File: skill.MainFile, Line: unit.Line}})
	}
}

func (u *unit) report(diagnostics ...ir.Diagnostic) {
	for _, d := range diagnostics {
		d.Pos = u.place(d.Pos)
		u.build.diagnostics = append(u.build.diagnostics, d)
	}
}

// place turns a position in the skill into one in the module.
func (u *unit) place(pos ir.Pos) ir.Pos {
	if pos.File != "" {
		pos.File = u.root + pos.File
	}
	return pos
}

func (b *build) firstError() error {
	for _, d := range b.diagnostics {
		if d.Severity == ir.SeverityError {
			return &ir.Error{Code: d.Code, Message: d.Message, Hint: d.Hint, Pos: d.Pos}
		}
	}
	return nil
}

// callee loads the skill that a call step names. It is linked into the module,
// so a module's identity and imports cover all that it can run.
func (u *unit) callee(step *plantree.Step) (*plantree.Plan, error) {
	name := strings.TrimSpace(step.Main.Src)
	if u.called[name] == nil {
		callee, err := u.link(name)
		if err != nil {
			return nil, err
		}
		u.called[name] = callee
	}
	u.callees[step] = u.called[name]
	return u.called[name].plan, nil
}

func (u *unit) link(name string) (*unit, error) {
	b := u.build
	s, err := u.find(name)
	if err != nil {
		return nil, err
	}
	if s.Name != path.Base(s.Name) || strings.HasPrefix(s.Name, ".") {
		return nil, ir.Errorf(ir.EPlan, "a skill named %q cannot be called", s.Name).Hintf("give it a name of letters, digits and hyphens")
	}
	callee := b.units[s.Name]
	switch {
	case callee == nil && len(b.order) == maxUnits:
		return nil, ir.Errorf(ir.ELimit, "a module may hold at most %d skills", maxUnits)
	case callee == nil:
		callee = b.load(s, skill.CallsFolder+s.Name+"/", nil, "")
	case callee.loading:
		return nil, ir.Errorf(ir.EPlan, "skill %s calls itself", s.Name).Hintf("use until for a bounded loop")
	case (&Source{s}).Digest() != (&Source{callee.skill}).Digest():
		return nil, ir.Errorf(ir.EPlan, "two called skills are named %s", s.Name).Hintf("rename one of them")
	}
	if callee.plan == nil {
		return nil, ir.Errorf(ir.EPlan, "the plan of skill %s has errors", s.Name)
	}
	return callee, nil
}

// find returns the skill in a folder of this one, or else the one that the user
// supplied under that name. A plan cannot make svm read outside its folder.
func (u *unit) find(name string) (*skill.Skill, error) {
	folder := path.Clean(name)
	if u.skill.File(folder+"/"+skill.MainFile) != nil {
		var files []ir.File
		for _, f := range u.skill.Files {
			if rest, ok := strings.CutPrefix(f.Path, folder+"/"); ok {
				f.Path = rest
				files = append(files, f)
			}
		}
		return skill.Parse(path.Base(folder), files)
	}
	if i := slices.IndexFunc(u.build.with, func(s *Source) bool { return s.Name() == path.Base(folder) }); i >= 0 {
		return u.build.with[i].skill, nil
	}
	return nil, ir.Errorf(ir.EPlan, "there is no skill %q to call", name).
		Hintf("add --with and the path of that skill, or put its folder inside this one")
}

// packInto adds what a unit brings to the program besides its steps.
func (u *unit) packInto(p *ir.Program) {
	m := &p.Manifest
	for _, f := range u.skill.Files {
		if !strings.HasPrefix(f.Path, skill.CallsFolder) {
			f.Path = u.root + f.Path
			p.Files = append(p.Files, f)
		}
	}
	for _, section := range u.skill.Sections {
		if !strings.HasPrefix(section.File, skill.CallsFolder) {
			section.File = u.root + section.File
			m.Sections = append(m.Sections, section)
		}
	}
	for _, command := range u.origins.Commands {
		command.File = u.root + command.File
		m.Commands = append(m.Commands, command)
	}
	nevers := u.plan.Never
	if !u.derived {
		nevers = slices.Concat(nevers, derive.Nevers(u.skill))
	}
	for _, never := range nevers {
		same := func(n ir.Never) bool { return n.Run == never.Run && n.Path == never.Path && n.Write == never.Write }
		if never.Source = u.place(never.Source); !slices.ContainsFunc(m.Never, same) {
			m.Never = append(m.Never, never)
		}
	}
}
