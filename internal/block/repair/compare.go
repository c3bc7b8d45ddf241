package repair

import (
	"slices"
	"strings"

	"github.com/svm/svm/ir"
)

// Compare refuses a repaired program that asks for more than the old one, or is
// held to less. held says whether the run that failed had a grant, which is as
// far as a path may move.
func Compare(old, next *ir.Program, held func(grant string) bool) error {
	was, is := &old.Manifest, &next.Manifest
	for _, name := range next.Code.Imports {
		if !slices.Contains(old.Code.Imports, name) && !strings.HasPrefix(name, "svm:pure.") {
			return refuse("it would widen grants: it imports %s", name)
		}
	}
	for _, rule := range was.Never {
		if !slices.ContainsFunc(is.Never, func(n ir.Never) bool { return n.Run == rule.Run && n.Path == rule.Path && n.Write == rule.Write }) {
			return refuse("it would weaken the never rule on %s", rule.Run+rule.Path+rule.Write)
		}
	}
	if !slices.EqualFunc(was.Steps, is.Steps, func(a, b ir.StepInfo) bool {
		return a.ID == b.ID && a.Kind == b.Kind && a.Parent == b.Parent && a.Conditional == b.Conditional && a.Pure == b.Pure &&
			(a.Summary == b.Summary || a.Kind != ir.Check && a.Kind != ir.Confirm && a.Kind != ir.Until)
	}) || len(was.Entries) != len(is.Entries) {
		return refuse("it would weaken a gate: the plan's steps, checks or confirmations are not the same")
	}
	for i, entry := range is.Entries {
		for _, want := range entry.Wants {
			if !slices.ContainsFunc(was.Entries[i].Wants, func(w ir.Want) bool {
				return w.Import == want.Import && (w.Cap == want.Cap || strings.HasPrefix(want.Cap, "fs:") && held(want.Cap))
			}) {
				return refuse("it would widen grants: it wants %s", want.Cap)
			}
		}
	}
	return nil
}
