package install

import (
	"cmp"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/internal/confine"
	"github.com/svm/svm/internal/library"
	"github.com/svm/svm/internal/mcpserver"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/ir"
)

// Propose plans to install the skills that gain by it, and to take back those
// that no longer do. What was installed for other projects stays. It changes nothing.
func Propose(r *runner.Runner, o Options) (*Plan, error) {
	agents, err := chooseAgents(o.Agents)
	if err != nil {
		return nil, err
	}
	p, err := newPlan(r)
	if err != nil {
		return nil, err
	}
	if len(o.Agents) == 0 {
		agents = slices.DeleteFunc(agents, func(a *agent) bool { return !a.present() && p.record.Agents[a.name] == nil })
	}
	if len(agents) == 0 {
		return nil, ir.Errorf(ir.EUsage, "no agent was found").Hintf("name one with --agent: %s", strings.Join(Agents(), ", "))
	}
	c := &chooser{Plan: p, dir: resolved(o.Dir), selection: newSelection(o), built: map[string]*built{}, confines: sync.OnceValue(confine.Probe)}
	for _, a := range agents {
		c.choose(a)
	}
	if c.err != nil {
		return nil, c.err
	}
	if unknown := c.unused(); len(unknown) > 0 {
		return nil, ir.Errorf(ir.ESkill, "%s is neither a skill of these agents nor a folder that holds one", unknown[0]).
			Hintf("svm list shows the skills with their paths; one that another agent has needs its path")
	}
	return p, nil
}

// A chooser decides which skills go into each agent.
type chooser struct {
	*Plan
	*selection
	dir      string
	built    map[string]*built // by origin
	confines func() confine.Report
	err      error // of the store
}

// A candidate is a skill in one scope of one agent, with every copy and link of it there.
type candidate struct {
	name, origin, project string
	places                []place
}

func (c *chooser) candidates(a *agent) (all []*candidate) {
	kept, byKey := c.record.of(a), map[[2]string]*candidate{}
	for _, at := range a.places(c.dir, setAside(kept.Ledger)) {
		key := [2]string{at.Project, at.Name}
		if byKey[key] == nil {
			byKey[key] = &candidate{name: at.Name, origin: at.origin, project: at.Project}
			all = append(all, byKey[key])
		}
		byKey[key].places = append(byKey[key].places, at)
	}
	// A skill outside the agent's folders goes in when it is named, and then stays.
	var outside []place
	for _, arg := range c.args {
		if !slices.ContainsFunc(all, func(k *candidate) bool { return k.name == arg }) {
			outside = append(outside, search(c.paths[arg], "")...)
		}
	}
	for _, old := range kept.Skills {
		if len(old.Places) == 0 && (old.Project == "" || slices.Contains(library.Projects(c.dir), old.Project)) {
			outside = append(outside, search(old.Path, "")...)
		}
	}
	for _, at := range outside {
		same := func(other place) bool { return other.origin == at.origin }
		if slices.ContainsFunc(all, func(k *candidate) bool { return k.origin == at.origin || slices.ContainsFunc(k.places, same) }) {
			continue
		}
		k := &candidate{name: at.Name, origin: at.origin, project: projectOf(at.origin, c.dir)}
		if rival := byKey[[2]string{k.project, k.name}]; rival != nil {
			if c.has(k.name, k.origin, nil) {
				c.Skills = append(c.Skills, &Decision{Skill: k.name, Path: k.origin, Agent: a.name, Action: Leave, Reason: "the agent has another skill of that name"})
			}
			continue
		}
		all, byKey[[2]string{k.project, k.name}] = append(all, k), k
	}
	return all
}

// projectOf returns the project in one of whose agents' folders a skill lies, if any.
func projectOf(origin, dir string) string {
	for _, project := range library.Projects(dir) {
		if strings.HasPrefix(origin, project+string(filepath.Separator)+".") {
			return project
		}
	}
	return ""
}

func (c *chooser) choose(a *agent) {
	kept, here := c.record.of(a), append(library.Projects(c.dir), "")
	s := newSettings(kept.Ledger)
	all := slices.DeleteFunc(c.candidates(a), func(k *candidate) bool { return !c.has(k.name, k.origin, k.places) })

	var untouched, nearby []*Installed
	var gone []*Decision
	for _, old := range kept.Skills {
		switch inScope := slices.Contains(here, old.Project); {
		case slices.ContainsFunc(all, func(k *candidate) bool { return k.name == old.Name && k.project == old.Project }):
		case inScope && c.has(old.Name, old.Path, old.Places):
			gone = append(gone, &Decision{Skill: old.Name, Path: old.Path, Agent: a.name, Project: old.Project, Action: Remove, Reason: "it is no longer there"})
		case inScope:
			nearby = append(nearby, old)
			fallthrough
		default:
			untouched = append(untouched, old)
		}
	}

	judge := func(lookup int) (decisions []*Decision) {
		for _, k := range all {
			decisions = append(decisions, c.judge(a, s, k, lookup))
		}
		return decisions
	}
	decisions := judge(a.lookup)
	// Past its limit the server has the model search first. If too few skills are
	// worth that further turn, those that save most get tools instead.
	if !a.stubs && searches(nearby, decisions) {
		if searched := judge(a.lookup + 1); searches(nearby, searched) {
			decisions = searched
		} else {
			trim(nearby, decisions)
		}
	}
	for _, d := range decisions {
		c.compare(d, kept.Skills)
		if d.installed != nil {
			untouched = append(untouched, d.installed)
		}
	}
	slices.SortStableFunc(untouched, func(a, b *Installed) int {
		return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(a.Name, b.Name))
	})
	c.add(a, s, untouched, append(decisions, gone...))
}

func searches(others []*Installed, decisions []*Decision) bool {
	skills, tools := len(others), 0
	for _, other := range others {
		tools += other.Tools
	}
	for _, d := range decisions {
		if d.installed != nil {
			skills, tools = skills+1, tools+d.installed.Tools
		}
	}
	return mcpserver.Searches(skills, tools)
}

func trim(others []*Installed, decisions []*Decision) {
	chosen := slices.DeleteFunc(slices.Clone(decisions), func(d *Decision) bool { return d.installed == nil })
	slices.SortStableFunc(chosen, func(a, b *Decision) int { return a.Estimate.saving() - b.Estimate.saving() })
	for ; len(chosen) > 0 && searches(others, chosen); chosen = chosen[1:] {
		chosen[0].installed, chosen[0].Action, chosen[0].Reason = nil, Leave, "the server's tools are taken by skills that save more"
	}
}

// compare sets a decision against what is installed.
func (c *chooser) compare(d *Decision, installed []*Installed) {
	i := slices.IndexFunc(installed, func(old *Installed) bool { return old.Name == d.Skill && old.Project == d.Project })
	if i < 0 {
		return
	}
	old, now := installed[i], d.installed
	if now == nil {
		d.Action = Remove
		return
	}
	b := c.built[d.Path]
	d.Action, d.NewCaps = Update, without(d.Caps, append(b.granted, b.earlier...))
	samePlace := func(a, b place) bool { return a.Dir == b.Dir }
	if old.Program == now.Program && old.Path == now.Path && old.Stub == now.Stub && slices.EqualFunc(old.Places, now.Places, samePlace) && len(d.NewCaps) == 0 {
		d.Action = Keep
	}
}

var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN][\pL\pN_. -]{0,63}$`) })

func (c *chooser) judge(a *agent, s *settings, k *candidate, lookup int) *Decision {
	b := c.build(k.origin)
	d := &Decision{Skill: k.name, Path: k.origin, Agent: a.name, Project: k.project, Action: Leave, Caps: b.caps}
	err := b.unfit
	switch {
	case err != nil:
	case !plainName().MatchString(k.name):
		err = errors.New("its name cannot go into the agent's settings")
	case slices.ContainsFunc(k.places, func(at place) bool { return a.hidden(s, at) }):
		err = errors.New("it is turned off in the agent's settings")
	case slices.ContainsFunc(k.places, func(at place) bool { return c.build(at.origin).id != b.id }):
		err = errors.New("the agent sees different skills of that name")
	}
	if err != nil {
		d.Reason = err.Error()
		return d
	}

	h := harness{request: a.request, lookup: lookup, ownModel: c.Model != runner.Caller}
	if a.stubs {
		h.stub = stub(c.launcher(a, nil), k.name, k.origin, &b.manifest)
	}
	e := h.estimate(&b.manifest, b.text)
	d.Estimate = &e
	switch {
	case e.moreTurns() && !h.ownModel && !(harness{a.request, lookup, h.stub, true}).estimate(&b.manifest, b.text).moreTurns():
		d.Reason = "its slots could take more turns than its prose, unless svm has a model of its own in settings.yaml"
	case e.moreTurns():
		d.Reason = "it could take more turns than its prose"
	case e.saving() < 0:
		d.Reason = "its prose takes fewer tokens"
	default:
		if _, err := a.hideAll(s, k.places); err != nil {
			d.Reason = err.Error()
		} else if _, err := a.offer(s, c.svm, []*Installed{{Name: k.name, Project: k.project}}); err != nil {
			d.Reason = err.Error()
		}
	}
	if d.Reason == "" {
		d.Action = Add
		d.installed = &Installed{
			Name: k.name, Path: k.origin, Project: k.project, Program: b.id, Caps: b.caps,
			Tools: len(b.manifest.Entries), Places: k.places, Stub: h.stub, agreed: true,
		}
	}
	return d
}
