// Package needs works out what a skill requires of a machine, from its files alone.
//
// [Infer] finds what is sure to be needed, which can block a run, and leaves out
// whatever is in doubt. [Libraries] finds all that is worth installing.
package needs

import (
	"slices"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
)

// Infer adds to the needs of a plan's steps and operators, and to the plan's
// own what the frontmatter states and what every path through it needs.
func Infer(p *plantree.Plan, s *skill.Skill) {
	b := newBundle(s.Files)
	var common ir.Needs
	var probed []string
	for i, entry := range p.Entries {
		w := &walker{bundle: b, pristine: true, provided: map[string]bool{}}
		w.steps(entry.Steps, true, false)
		probed = append(probed, w.probed...)
		if i == 0 {
			common = w.always
		}
		common = intersect(common, w.always)
	}
	merge(&common, inferOperators(p, s, b))
	// A skill that looks for a program first has its own way to do without it.
	common.Commands = slices.DeleteFunc(common.Commands, func(name string) bool { return slices.Contains(probed, name) })
	merge(&p.Needs, s.Needs)
	merge(&p.Needs, common)
}

// inferOperators sets each operator's needs. It returns the libraries that the
// skill cannot do its job without: those that all its bundled scripts import,
// where most of what a model can call is a bundled script, or its foundation,
// where it is left to the model how to use them.
func inferOperators(p *plantree.Plan, s *skill.Skill, b *bundle) ir.Needs {
	var shared ir.Needs
	scripts, others := 0, 0
	for _, operator := range p.Operators {
		script, info := analyse(operator.Run)
		if info == nil {
			continue
		}
		found := b.script(script, info, 0)
		merge(&operator.Needs, found.Needs)
		switch {
		case found.bundled && scripts == 0:
			shared, scripts = found.Needs, 1
		case found.bundled:
			shared, scripts = intersect(shared, found.Needs), scripts+1
		case !installs(info) && len(info.Grants) > 0:
			others++
		}
	}
	switch {
	case len(p.Entries) != 1 || !alwaysReachesAgent(p.Entries[0].Steps):
	case !b.run:
		return ir.Needs{Python: b.foundation(s)}
	case p.Shape != ir.ShapeReference && scripts > others:
		return ir.Needs{Python: shared.Python, Node: shared.Node}
	}
	return ir.Needs{}
}

// alwaysReachesAgent reports whether every run gets to an agent slot with the
// libraries that it started with.
func alwaysReachesAgent(steps []*plantree.Step) bool {
	for _, step := range steps {
		if step.Kind == ir.Agent && step.If.Src == "" {
			return true
		}
		for inner := range plantree.Walk([]*plantree.Step{step}) {
			if inner.Kind == ir.Return {
				return false
			}
			if inner.Kind != ir.Run {
				continue
			}
			if _, info := analyse(inner.Main); info != nil && provisions(info) {
				return false
			}
		}
	}
	return false
}

// analyse returns nil for a script with a fault, which is reported elsewhere.
func analyse(template plantree.Text) (string, *shell.Info) {
	script, _, err := shell.BindText(template)
	if err != nil {
		return "", nil
	}
	info, _ := shell.Analyse(script)
	return script, info
}

// A walker goes through one entry's steps in order.
type walker struct {
	*bundle
	always ir.Needs

	// What the steps so far may have done.
	ended       bool            // returned
	provisioned bool            // installed something, or changed where it is looked for
	pristine    bool            // nothing: no file is changed, and the folder is the same
	provided    map[string]bool // functions and variables
	probed      []string
}

// steps infers for a list. certain is true if every run reaches it, and handled
// if a failure within it is provided for.
func (w *walker) steps(steps []*plantree.Step, certain, handled bool) {
	for _, step := range steps {
		handled := handled || step.AnyOK || slices.Contains(step.OK, 127) ||
			step.OnError == plantree.OnErrorContinue || len(step.Fallback) > 0 || step.Handles(ir.FaultDependency)
		certain := certain && step.If.Src == "" && !w.ended
		switch step.Kind {
		case ir.Run:
			w.run(step, certain, handled)
		case ir.Return:
			w.ended = true
		case ir.Write, ir.Agent, ir.Call, ir.Tool, ir.Confirm:
			w.pristine = false
		}
		w.steps(step.Steps, certain && step.Kind != ir.Each, handled)
		w.steps(step.Verify, certain, handled)
		w.steps(step.Fallback, false, handled)
	}
}

func (w *walker) run(step *plantree.Step, certain, handled bool) {
	script, info := analyse(step.Main)
	if info == nil {
		return
	}
	if !handled && !w.provisioned {
		found := w.script(script, info, 0).Needs
		provided := func(name string) bool { return w.provided[name] }
		found.Commands, found.Env = slices.DeleteFunc(found.Commands, provided), slices.DeleteFunc(found.Env, provided)
		if !w.pristine {
			found.Paths = nil
		}
		if merge(&step.Needs, found); certain {
			merge(&w.always, found)
		}
	}
	for _, name := range slices.Concat(info.Functions, info.Assigned) {
		w.provided[name] = true
	}
	w.probed = append(w.probed, info.Probed...)
	w.provisioned = w.provisioned || provisions(info)
	w.pristine = w.pristine && info.ReadOnly && !info.ChangesState
}

func lists(n *ir.Needs) []*[]string {
	return []*[]string{&n.Commands, &n.Python, &n.Node, &n.Paths, &n.Env}
}

func merge(into *ir.Needs, more ir.Needs) {
	for i, list := range lists(into) {
		for _, item := range *lists(&more)[i] {
			if len(*list) < maxNeeds && !slices.Contains(*list, item) {
				*list = append(*list, item)
			}
		}
	}
	for _, choices := range more.AnyCommands {
		if !slices.ContainsFunc(into.AnyCommands, func(have []string) bool { return slices.Equal(have, choices) }) {
			into.AnyCommands = append(into.AnyCommands, choices)
		}
	}
	if len(into.OS) == 0 {
		into.OS = more.OS
	}
}

func intersect(a, b ir.Needs) ir.Needs {
	var both ir.Needs
	for i, list := range lists(&both) {
		for _, item := range *lists(&a)[i] {
			if slices.Contains(*lists(&b)[i], item) {
				*list = append(*list, item)
			}
		}
	}
	return both
}
