package runner

import (
	"os"
	"slices"

	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Uncovered returns those of wanted that held does not cover, as they would be typed in cwd.
func Uncovered(wanted, held []string, cwd string) []string {
	holds, _ := grant.ParseSet(held, cwd) // what does not parse covers nothing
	var missing []string
	for _, capability := range wanted {
		want, err := grant.ParseSet([]string{capability}, cwd)
		if err != nil {
			missing = append(missing, capability)
		} else if !holds.CoversAll(want) {
			missing = append(missing, want.Flags(grant.Real(cwd))...)
		}
	}
	return missing
}

// Missing returns the grants that a new run would want and not hold. It first
// refuses a start that [Runner.Exec] would refuse, so that nobody is asked for
// grants in vain. A run that already exists has none missing.
func (r *Runner) Missing(skill *Skill, start Start) ([]string, error) {
	run, err := r.draft(skill, start)
	if err != nil {
		return nil, err
	}
	if existing, err := r.Store.Run(run.ID); existing != nil || err != nil {
		return nil, err
	}
	if err := check(skill, run.Input); err != nil {
		return nil, err
	}
	host, err := r.host(run, skill, "", nil)
	if err != nil {
		return nil, err
	}
	defer host.Close()
	return host.Missing(run.Input), nil
}

// Recall returns the grants that are remembered for this very program. If there
// are none, earlier holds those of the skill's last version, which grant nothing.
func (r *Runner) Recall(skill *Skill) (caps, earlier []string, err error) {
	found, err := r.Store.Recall(skill.ID, skill.Origin)
	switch {
	case found == nil:
		return nil, nil, err
	case found.Program != skill.ID:
		return nil, found.Caps, nil
	}
	return found.Caps, nil, nil
}

// RecallIn is [Runner.Recall] for a run in cwd. A relative path was agreed to
// before anyone knew the folder, so it does not apply where a link, which a
// repository may hold, leads it out of cwd, or where it takes in the whole home folder.
func (r *Runner) RecallIn(skill *Skill, cwd string) (caps, earlier []string, err error) {
	caps, earlier, err = r.Recall(skill)
	home, _ := os.UserHomeDir() // without one there is none to guard
	cwd = grant.Real(cwd)
	return slices.DeleteFunc(caps, func(capability string) bool {
		g, err := grant.Parse(capability, cwd)
		if err != nil || !grant.IsRelative(capability) {
			return false
		}
		reached := grant.Real(g.Scope)
		return reached != g.Scope && !grant.Within(reached, cwd) || home != "" && grant.Within(grant.Real(home), reached)
	}), earlier, err
}

// Remember adds to the grants that [Runner.Recall] gives for this program.
func (r *Runner) Remember(skill *Skill, caps []string, cwd string) error {
	known, _, err := r.Recall(skill)
	if err != nil {
		return err
	}
	grants, err := grant.ParseSet(caps, cwd)
	if err != nil {
		return err
	}
	for _, capability := range grants.Strings() {
		known = appendNew(known, capability) // those from svm install stay relative
	}
	return r.Store.Remember(store.Remembered{Program: skill.ID, Skill: skill.Name(), Origin: skill.Origin, Caps: orEmpty(known)})
}

// Forget drops the grants of every program that name stands for, as a skill's
// name, its path or the start of an identity. An empty name stands for all.
func (r *Runner) Forget(name string) ([]store.Remembered, error) {
	const shortestPrefix = 8
	all, err := r.Store.Grants()
	if err != nil {
		return nil, err
	}
	origin := originOf(name)
	named := slices.DeleteFunc(all, func(g store.Remembered) bool {
		byID := len(name) >= shortestPrefix && len(name) <= len(g.Program) && g.Program[:len(name)] == name
		return name != "" && name != g.Skill && origin != g.Origin && !byID
	})
	if len(named) == 0 && name != "" {
		return nil, ir.Errorf(ir.EUsage, "no grants are remembered for %s", name).Hintf("svm grants lists those that are")
	}
	for _, g := range named {
		if err := r.Store.Forget(g.Program); err != nil {
			return nil, err
		}
	}
	return named, nil
}

// Fit holds a skill against grants without running it, and returns what only
// some of its paths would lack. It is an error if every entry is sure to be refused.
func (r *Runner) Fit(skill *Skill, caps []string, cwd string) (lacks []string, err error) {
	host, err := r.host(&store.Run{Detail: store.Detail{Grants: caps, Input: vm.Input{Cwd: cwd}}}, skill, "", nil)
	if err != nil {
		return nil, err
	}
	defer host.Close()
	manifest := &skill.Program.Manifest
	var refused []ir.Want
	runnable := false
	for _, entry := range manifest.Entries {
		before := len(refused)
		for _, want := range entry.Wants {
			offered := host.Offers(want.Import)
			if offered && (want.Input != "" || Uncovered([]string{want.Cap}, caps, cwd) == nil) {
				continue
			}
			lacks = appendNew(lacks, want.Cap)
			if want.Required && (!offered || !want.Guess) {
				refused = append(refused, want)
			}
		}
		runnable = runnable || len(refused) == before
	}
	if runnable || len(refused) == 0 {
		return lacks, nil
	}
	e := ir.Errorf(ir.ECapMissing, "%s cannot finish under these grants: it must %s", skill.Name(), grant.Describe(refused[0].Cap))
	for _, want := range refused {
		e.Caps = appendNew(e.Caps, want.Cap)
	}
	step := &manifest.Steps[refused[0].Step]
	e.Step, e.Pos = step.ID, step.Where()
	return nil, &BuildError{First: e.Hintf("add %s", CapsFlag(e.Caps)), Sources: skill.Sources()}
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
