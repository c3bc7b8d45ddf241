package check

import (
	"cmp"
	"slices"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/suggest"
	"github.com/svm/svm/ir"
)

// callStep checks a call against the skill that it names, and returns the type of that skill's output.
func (c *checker) callStep(s *plantree.Step) *typ {
	types := make([]*typ, len(s.Args))
	for i, arg := range s.Args {
		types[i] = c.value(arg.Value)
	}
	plan, entry := c.callee(s)
	if entry == nil {
		return anyType
	}
	inputs := ir.Fields(slices.Concat(plan.Inputs, entry.Inputs))
	var names []string
	for _, f := range inputs {
		names = append(names, f.Name)
	}
	given := map[string]bool{}
	for i, arg := range s.Args {
		given[arg.Name] = true
		declared := inputs.Get(arg.Name)
		if !slices.Contains(names, arg.Name) {
			c.errorf(arg.Value.Pos, suggest.Hint(arg.Name, names, "it takes"), "%s has no input %s", s.Main.Src, arg.Name)
			given[suggest.Nearest(arg.Name, names)] = true // one slip, one error
		}
		if why := c.misfit(types[i], declared); why != "" {
			c.errorf(arg.Value.Pos, "", "the value cannot fit the input %s of %s: %s", arg.Name, s.Main.Src, why)
		}
	}
	for _, f := range inputs {
		if !given[f.Name] && (f.Type == nil || len(f.Type.Default) == 0) {
			c.errorf(s.Pos, "add it under args", "%s needs the input %s", s.Main.Src, f.Name)
		}
	}
	if c.inVerify {
		for inner := range plantree.Walk(entry.Steps) {
			if inner.Kind.Owner() != ir.OwnerCode {
				c.errorf(s.Pos, "move the call after the step that is verified", "verify takes code steps only, but %s has %s", s.Main.Src, inner.Kind)
				break
			}
		}
	}
	if entry.OutputType != nil {
		return c.fromSchema(entry.OutputType)
	}
	if c.outputs[entry] == nil {
		// Its own faults are reported when it is compiled. Its calls are not
		// followed, so skills that call each other cannot keep this going.
		inner := newChecker(plan, Options{})
		inner.outputs = c.outputs
		inner.run()
	}
	return c.outputs[entry]
}

func (c *checker) callee(s *plantree.Step) (*plantree.Plan, *plantree.Entry) {
	if c.Callee == nil {
		return nil, nil
	}
	plan, err := c.Callee(s)
	if err != nil {
		e := ir.AsError(err, ir.EPlan)
		c.errorf(s.Main.Pos, e.Hint, "%s", e.Error())
		return nil, nil
	}
	if plan == nil {
		return nil, nil
	}
	var names []string
	for _, e := range plan.Entries {
		if e.Name == s.Entry || s.Entry == "" && len(plan.Entries) == 1 {
			return plan, e
		}
		if e.Name != "" {
			names = append(names, e.Name)
		}
	}
	hint := cmp.Or(suggest.Hint(s.Entry, names, "set entry to one of"), "remove entry")
	if s.Entry == "" {
		c.errorf(s.Pos, hint, "%s has several entries, and the call names none", s.Main.Src)
	} else {
		c.errorf(s.Pos, hint, "%s has no entry %q", s.Main.Src, s.Entry)
	}
	return nil, nil
}
