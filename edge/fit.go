package edge

import (
	"fmt"
	"strings"

	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/ir"
)

// maxNamed is how many steps a message lists.
const maxNamed = 20

// CheckCaps refuses a grant that a worker has no means to honour.
func CheckCaps(caps []string) error {
	for _, text := range caps {
		if g, err := grant.Parse(text, "/"); err != nil {
			return err
		} else if g.Kind == grant.Shell {
			return ir.Errorf(ir.EUsage, "a worker has no shell, so it cannot be granted %s", g).Hintf("take it out of --caps")
		}
	}
	return nil
}

// Fit refuses a skill that needs a shell, naming the steps. Commands that a
// model may do without are left out instead, and the warning names them.
func Fit(m *ir.Manifest) (warning string, err error) {
	var needed, optional []*ir.StepInfo
	for i := range m.Steps {
		switch step := &m.Steps[i]; {
		// A dispatcher is nothing but its commands.
		case step.Kind == ir.Run, step.Kind == ir.OperatorKind && m.Shape == "dispatcher":
			needed = append(needed, step)
		case step.Kind == ir.OperatorKind:
			optional = append(optional, step)
		}
	}
	if needed != nil {
		refusal := ir.Errorf(ir.ECapMissing, "%s needs a shell, and a worker has none: %s", m.Name, list(needed))
		refusal.Step, refusal.Pos = needed[0].ID, needed[0].Where()
		return "", refusal.Hintf("write those as fetch, read, write or set steps in a plan, or run the skill with svm exec")
	}
	if optional != nil {
		warning = "a worker has no shell, so its model is not offered " + list(optional)
	}
	return warning, nil
}

func list(steps []*ir.StepInfo) string {
	var names []string
	for _, step := range steps[:min(len(steps), maxNamed)] {
		name := step.ID
		if where := step.Where(); where.File != "" {
			name += fmt.Sprintf(" (%s)", ir.Pos{File: where.File, Line: where.Line})
		}
		names = append(names, name)
	}
	if len(steps) > maxNamed {
		names = append(names, fmt.Sprintf("and %d more", len(steps)-maxNamed))
	}
	return strings.Join(names, ", ")
}
