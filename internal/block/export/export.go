// Package export writes learned blocks into a skill's plan, as ordinary steps in
// front of their slots, so that the plan does their work with no store.
//
// A block becomes a group whose value is {"result": …} if it did the job,
// {"stopped": …} if it failed after changing something, and otherwise None. The
// slot runs unless there is a result, and a set step after it takes whichever there is.
package export

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/svm/svm/internal/planedit"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
)

// Block is a version of a learned block, and the slot that it was learned in.
type Block struct {
	Name, Plan  string
	Entry, Step string
}

// Options say what a plan may take in.
type Options struct {
	// NoShell leaves out the blocks that run a script.
	NoShell bool
}

// Into adds blocks to a plan. For each it returns nil, or why it was left out.
func Into(d *planedit.Draft, blocks []Block, o Options) []error {
	problems := slices.Repeat([]error{errors.New("its slot is not in this skill's own plan")}, len(blocks))
	for _, entry := range d.Entries {
		// Later slots come first, since a block may name the value of an earlier one.
		for _, slot := range slices.Backward(slices.Collect(plantree.Walk(entry.Steps))) {
			var groups []*plantree.Step
			var id string
			scope := &scope{Draft: d, slot: slot, taken: declared(d.Plan, entry)}
			for i, b := range blocks {
				if d.Step(b.Entry, b.Step) != slot {
					continue
				}
				group, err := scope.inline(b)
				if err == nil && o.NoShell && slices.ContainsFunc(slices.Collect(plantree.Walk(group.Steps)), func(s *plantree.Step) bool { return s.Kind == ir.Run }) {
					err = errors.New("it needs a shell")
				}
				if err == nil {
					err = scope.try(group)
				}
				if problems[i] = err; err == nil {
					groups, id = append(groups, group), b.Step
				}
			}
			if groups != nil {
				scope.join(groups, id)
			}
		}
	}
	return problems
}

// scope is a slot and the names around it.
type scope struct {
	*planedit.Draft
	slot  *plantree.Step
	taken []string
}

// declared returns the names that an entry defines.
func declared(plan *plantree.Plan, entry *plantree.Entry) (names []string) {
	for _, input := range slices.Concat(plan.Inputs, entry.Inputs) {
		names = append(names, plantree.Identifier(input.Name))
	}
	for step := range plantree.Walk(entry.Steps) {
		if names = append(names, step.ID); step.Kind == ir.Each {
			names = append(names, step.ItemNames()...)
		}
	}
	return names
}

// fresh takes a name that neither is nor begins another.
func (s *scope) fresh(stem string) string {
	name := stem
	for n := 2; slices.ContainsFunc(s.taken, func(t string) bool { return t == name || strings.HasPrefix(t, name+"_") }); n++ {
		name = fmt.Sprint(stem, n)
	}
	s.taken = append(s.taken, name)
	return name
}

// try compiles the plan with a group in front of the slot.
func (s *scope) try(group *plantree.Step) error {
	list := s.Place(s.slot).List
	was := *list
	defer func() { *list = was }()
	*list = slices.Insert(slices.Clone(was), slices.Index(was, s.slot), group)
	if _, err := s.Build(); err != nil {
		return errors.New("the plan would not compile with it: " + ir.AsError(err, ir.EPlan).Message)
	}
	return nil
}

// join puts groups in front of the slot. The slot keeps its id, by which callers
// and tests answer it, so it is the uses of its value that change.
func (s *scope) join(groups []*plantree.Step, id string) {
	slot, place := s.slot, s.Place(s.slot)
	var tried []string
	stops := false
	for _, group := range groups {
		if group.If = slot.If; tried != nil {
			group.If = both(slot.If, "not ("+strings.Join(tried, " or ")+")")
		}
		tried = append(tried, group.ID)
		for step := range plantree.Walk(group.Steps) {
			stops = stops || strings.HasSuffix(step.ID, stopped)
		}
	}
	outcome := "(" + strings.Join(tried, " or ") + " or {})"
	named := slot.ID == plantree.Identifier(id)
	if !named {
		slot.ID = plantree.Identifier(id)
		if slot.ID != id && slices.Contains(s.taken, slot.ID) {
			slot.ID = s.fresh(slot.ID)
		}
	}
	value := set(s.fresh(slot.ID+"_result"), fmt.Sprintf(`%s.get("result", %s)`, outcome, slot.ID))
	slot.If = both(slot.If, `"result" not in `+outcome)
	if stops {
		slot.Main.Src = strings.TrimRight(slot.Main.Src, "\n") + "\n\n${{ " + outcome + `.get("stopped") }}` + "\n"
	}
	at := slices.Index(*place.List, slot)
	if named {
		redirect(place, (*place.List)[at+1:], slot.ID, value.ID)
	}
	*place.List = slices.Concat((*place.List)[:at], groups, []*plantree.Step{slot, value}, (*place.List)[at+1:])
}

// redirect changes a name in all that can see it.
func redirect(place planedit.Place, later []*plantree.Step, from, to string) {
	change := func(expr string) string {
		return planedit.Rename(expr, func(name string) string { return cmp.Or(map[string]string{from: to}[name], name) })
	}
	renameIn(later, from, change)
	switch {
	case place.Parents == nil:
		place.Entry.Output.Src = change(place.Entry.Output.Src)
	case place.List == &place.Parents[0].Steps:
		parent := place.Parents[0]
		if parent.Value.Src = change(parent.Value.Src); parent.Kind == ir.Until {
			parent.Main.Src = change(parent.Main.Src)
		}
	}
}

// renameIn changes the expressions of steps, but not where the name means something else.
func renameIn(steps []*plantree.Step, name string, change func(string) string) {
	for _, step := range steps {
		value := step.Value
		planedit.Expressions(step, change)
		if step.Kind == ir.Each && slices.Contains(step.ItemNames(), name) {
			step.Value = value
		} else {
			renameIn(step.Steps, name, change)
		}
		if name != "answer" {
			renameIn(step.Verify, name, change)
		}
		if name != "error" {
			renameIn(step.Fallback, name, change)
		}
	}
}

func src(text string) plantree.Text { return plantree.Text{Src: text} }

func set(id, expr string) *plantree.Step {
	return &plantree.Step{Kind: ir.Set, ID: id, Main: src(expr)}
}

func check(id, expr, message string) *plantree.Step {
	return &plantree.Step{Kind: ir.Check, ID: id, Main: src(expr), Message: src(message)}
}

func both(condition plantree.Text, other string) plantree.Text {
	switch {
	case condition.Src == "":
		return src(other)
	case strings.Contains(condition.Src, "#"):
		condition.Src += "\n" // which ends a comment
	}
	return src("(" + condition.Src + ") and " + other)
}
