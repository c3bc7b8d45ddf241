// Package install makes a user's agents run their skills through svm, and takes that back.
//
// [Propose] or [ProposeRemoval] gives a [Plan] to show, and [Plan.Apply] carries
// it out. Skills stay where they are: each agent is told in its own settings to
// hide the original, and gets svm's MCP server or a stub in its place. The server
// asks [Served] what to offer.
package install

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/install/edit"
	"github.com/svm/svm/internal/library"
	"github.com/svm/svm/internal/model"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
)

// Options says what to install or remove.
type Options struct {
	Dir    string   // the working folder, absolute; it selects the project
	Agents []string // by default all that are found
	Skills []string // names or paths; by default all
}

// What a [Decision] does.
const (
	Add    = "install"
	Update = "update"
	Keep   = "keep"
	Remove = "remove"
	Leave  = "leave"
)

// Decision is what becomes of one skill in one agent.
type Decision struct {
	Skill    string    `json:"skill"`
	Path     string    `json:"path"`
	Agent    string    `json:"agent"`
	Project  string    `json:"project,omitempty"`
	Action   string    `json:"action"`
	Reason   string    `json:"reason,omitempty"` // why it is left alone or removed
	Caps     []string  `json:"caps,omitempty"`
	NewCaps  []string  `json:"new_caps,omitempty"` // for an update, those that were not granted before
	Estimate *Estimate `json:"estimate,omitempty"`

	installed *Installed // nil unless it is to be installed
}

// AgentPlan is what becomes of one agent's files.
type AgentPlan struct {
	Name    string        `json:"name"`
	Changes []edit.Change `json:"changes"`
	// Error says why the agent stays as it was.
	Error *ir.Error `json:"error,omitempty"`

	skills []*Installed
	edits  []edit.Edit
}

// Plan is what installing or removing would do.
type Plan struct {
	Model  string       `json:"model"` // who fills slots
	Agents []*AgentPlan `json:"agents"`
	Skills []*Decision  `json:"skills"`

	runner *runner.Runner
	models *model.Settings
	svm    launcher
	record *record
}

func newPlan(r *runner.Runner) (p *Plan, err error) {
	p = &Plan{Agents: []*AgentPlan{}, Skills: []*Decision{}, runner: r, svm: launcher{store: r.Store.Dir()}}
	if p.record, err = readRecord(r.Store); err != nil {
		return nil, err
	}
	if p.models, err = r.Models(); err != nil {
		return nil, err
	}
	p.Model = p.models.Default()
	p.svm.path, p.svm.onPath, err = executable()
	return p, err
}

// ProposeRemoval plans to take back the named skills, or all, in every project.
func ProposeRemoval(r *runner.Runner, o Options) (*Plan, error) {
	agents, err := chooseAgents(o.Agents)
	if err != nil {
		return nil, err
	}
	p, err := newPlan(r)
	if err != nil {
		return nil, err
	}
	chosen := newSelection(o)
	for _, a := range agents {
		if p.record.Agents[a.name] == nil {
			continue
		}
		var kept []*Installed
		var decisions []*Decision
		for _, skill := range p.record.of(a).Skills {
			if chosen.has(skill.Name, skill.Path, skill.Places) {
				decisions = append(decisions, &Decision{Skill: skill.Name, Path: skill.Path, Agent: a.name, Project: skill.Project, Action: Remove})
			} else {
				kept = append(kept, skill)
			}
		}
		if len(decisions) > 0 || len(kept) == 0 {
			p.add(a, newSettings(p.record.of(a).Ledger), kept, decisions)
		}
	}
	if unknown := chosen.unused(); len(unknown) > 0 {
		return nil, ir.Errorf(ir.EUsage, "%s is not installed", unknown[0]).Hintf("svm uninstall --dry-run lists what is")
	}
	return p, nil
}

// add plans an agent's files for these skills. If they cannot be edited, the agent stays as it was.
func (p *Plan) add(a *agent, s *settings, skills []*Installed, decisions []*Decision) {
	plan := &AgentPlan{Name: a.name, Changes: []edit.Change{}}
	p.Agents = append(p.Agents, plan)
	var hiding []edit.Edit
	for _, skill := range skills {
		edits, err := a.hideAll(s, skill.Places)
		switch {
		case skill.Project != "" && !disk.Exists(skill.Project):
			err = fmt.Errorf("%s is gone", skill.Project)
		case err == nil:
			plan.skills, hiding = append(plan.skills, skill), append(hiding, edits...)
			continue
		}
		decisions = append(decisions, &Decision{Skill: skill.Name, Path: skill.Path, Agent: a.name, Project: skill.Project, Action: Remove, Reason: err.Error()})
	}
	var err error
	if len(plan.skills) > 0 {
		plan.edits, err = a.offer(s, p.launcher(a, plan.skills), plan.skills)
		plan.edits = append(plan.edits, hiding...)
	}
	var batch *edit.Batch
	if err = cmp.Or(s.err, err); err == nil {
		batch, err = s.ledger.Toward(plan.edits)
	}
	if err != nil {
		plan.Error = ir.AsError(err, ir.EUsage)
		return
	}
	plan.Changes, p.Skills = append(plan.Changes, batch.Changes...), append(p.Skills, decisions...)
}

func (a *agent) hideAll(s *settings, places []place) (all []edit.Edit, err error) {
	for _, at := range places {
		edits, err := a.hide(s, at)
		if err != nil {
			return nil, err
		}
		all = append(all, edits...)
	}
	return all, nil
}

func (p *Plan) launcher(a *agent, skills []*Installed) launcher {
	l := p.svm
	l.agent = a.name
	l.variables = append([]string{"OPENAI_API_KEY", "OPENAI_BASE_URL", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"},
		p.models.KeyVariables(p.Model)...)
	for _, skill := range skills {
		for _, capability := range skill.Caps {
			if kind, name, _ := strings.Cut(capability, ":"); (kind == "env" || kind == "secret") && !strings.Contains(name, "*") {
				l.variables = append(l.variables, name)
			}
		}
	}
	slices.Sort(l.variables)
	l.variables = slices.Compact(l.variables)
	return l
}

// Empty reports whether applying the plan would change nothing.
func (p *Plan) Empty() bool {
	for _, a := range p.Agents {
		if len(a.Changes) > 0 || a.Error == nil && len(a.skills) == 0 && p.record.Agents[a.Name] != nil {
			return false
		}
	}
	return !slices.ContainsFunc(p.Skills, func(d *Decision) bool { return d.Action != Keep && d.Action != Leave }) &&
		(len(p.record.Agents) > 0 || len(p.record.Granted) == 0)
}

// Apply carries out the plan. Trouble with one agent goes into its
// [AgentPlan.Error] and does not stop the others. If Apply is cut short at any
// point, installing again finishes the work and uninstalling takes it all back.
func (p *Plan) Apply() error {
	s := p.runner.Store
	unlock, err := lock(s)
	if err != nil {
		return err
	}
	defer unlock()
	if now, err := readRecord(s); err != nil {
		return err
	} else if !reflect.DeepEqual(now, p.record) {
		return ir.Errorf(ir.ERunBusy, "another svm has just changed what is installed").Hintf("repeat the command")
	}

	for _, a := range p.Agents {
		if a.Error != nil {
			continue
		}
		// The files are read again, since the user may have taken a while to agree.
		var had edit.Ledger
		if kept := p.record.Agents[a.Name]; kept != nil {
			had = kept.Ledger
		}
		batch, err := had.Toward(a.edits)
		if err != nil {
			a.Error = ir.AsError(err, ir.EUsage)
			continue
		}
		now := &agentRecord{a.skills, batch.During}
		p.record.Agents[a.Name] = now
		if err := p.record.grant(s); err != nil {
			return err
		}
		if err := batch.Commit(); err != nil {
			a.Error = ir.AsError(err, ir.EUsage)
			continue
		}
		if now.Ledger = batch.After; len(a.skills) == 0 {
			delete(p.record.Agents, a.Name)
		}
	}
	return p.record.grant(s)
}

func lock(s *store.Store) (unlock func(), err error) {
	file := flock.New(filepath.Join(s.Dir(), "installed.lock"))
	held := false
	if err = os.MkdirAll(s.Dir(), 0o700); err == nil {
		held, err = file.TryLock()
	}
	switch {
	case err != nil:
		return nil, ir.Errorf(ir.EStore, "cannot use the store %s: %v", s.Dir(), err).Hintf("run this outside the agent's sandbox, or set SVM_HOME")
	case !held:
		return nil, ir.Errorf(ir.ERunBusy, "another svm is installing").Hintf("repeat the command when it has finished")
	}
	return func() { _ = file.Close() }, nil
}

// Served returns the skills that an agent's server offers in dir. A skill whose
// original the agent can see is left out, however that came about.
func Served(s *store.Store, agentName, dir string) ([]library.Root, error) {
	agents, err := chooseAgents([]string{agentName})
	if err != nil {
		return nil, err
	}
	r, err := readRecord(s)
	if err != nil {
		return nil, err
	}
	a, live, here := agents[0], newSettings(edit.Ledger{}), library.Projects(resolved(dir))
	// A project's skill wins over the user's of that name.
	offered := map[string]library.Root{}
	var names []string
	for _, project := range append(here, "") {
		for _, skill := range r.of(a).Skills {
			if _, taken := offered[skill.Name]; skill.Project == project && !taken {
				offered[skill.Name], names = library.Root{Path: skill.Path, Project: project != ""}, append(names, skill.Name)
			}
		}
	}
	for _, at := range a.places(resolved(dir), nil) {
		switch root, found := offered[at.Name]; {
		case !found:
		case !a.hidden(live, at):
			delete(offered, at.Name)
		case a.byName && at.Project != "" && !root.Project:
			offered[at.Name] = library.Root{Path: at.origin, Project: true}
		}
	}
	var roots []library.Root
	for _, name := range names {
		if root, found := offered[name]; found {
			roots = append(roots, root)
		}
	}
	return roots, live.err
}
