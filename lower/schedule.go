package lower

import (
	"fmt"
	"slices"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
)

// Scheduling saves round trips and time without changing what a run does: asks
// that stand together become one request, and independent steps overlap.

const (
	maxOverlap = 16 // steps under way at once, unless the plan says otherwise
	maxStage   = 64 // steps in one stage, which keeps scheduling linear
)

// stage is a run of steps that start together.
type stage struct {
	steps  []*plantree.Step
	merged bool // they are asks, put as one request
}

// schedule divides steps into stages. With declared, the author has said that
// their failures are isolated and that their order does not matter.
func (u *unit) schedule(steps []*plantree.Step, declared bool) []stage {
	var stages []stage
	for len(steps) > 0 {
		probes, asks := u.gatherAsks(steps)
		if len(asks) > 1 {
			stages = append(append(stages, u.schedule(probes, false)...), stage{steps: asks, merged: true})
			for _, ask := range asks[1:] {
				u.merged[ask] = true
			}
			steps = steps[len(probes)+len(asks):]
			continue
		}
		// A stage is worth having from one slow step to another.
		worthwhile := func(step *plantree.Step) bool { return declared || u.footprint(step).slow }
		n := 1
		for n < min(len(steps), maxStage) && !u.noteSerial(steps[n], u.obstacle(steps[:n], steps[n], declared), declared) && worthwhile(steps[0]) {
			n++
		}
		for n > 1 && !worthwhile(steps[n-1]) {
			n--
		}
		stages, steps = append(stages, stage{steps: steps[:n]}), steps[n:]
	}
	return stages
}

// noteSerial records why a step must wait, if it must.
func (u *unit) noteSerial(step *plantree.Step, why string, declared bool) bool {
	if why != "" && declared {
		u.report(ir.Diagnostic{Severity: ir.SeverityWarning, Code: "W_SERIAL", Pos: step.Pos, Message: "this step will not overlap: " + why})
	}
	u.serial[step] = why
	return why != ""
}

// obstacle says why a step cannot start beside the earlier ones, or returns "".
func (u *unit) obstacle(earlier []*plantree.Step, step *plantree.Step, declared bool) string {
	f := u.footprint(step)
	if f.barrier != "" {
		return "it " + f.barrier
	}
	for _, before := range earlier {
		b, name := u.footprint(before), "the step before it"
		if before.ID != "" {
			name = before.ID
		}
		written, clash := f.clash(b)
		switch {
		case b.barrier != "":
			return name + " " + b.barrier
		case slices.Contains(f.uses, before.ID):
			return "it uses the value of " + name
		case step.ID != "" && slices.Contains(b.uses, step.ID):
			return "it shadows a name that " + name + " uses"
		case clash:
			return fmt.Sprintf("it and %s touch %s", name, written)
		case declared:
		case u.hasService():
			return "a background service may be changing things"
		case f.varies || b.varies:
			return "only parallel can say that it is independent of " + name
		case before.Kind == ir.Check || b.sleeps && !f.sleeps:
			return "it may be meant to wait for " + name
		case !f.harmless() && canFail(before) && (len(f.writes) > 0 || before.Kind != ir.Ask && before.Kind != ir.Fetch):
			return "it must not happen if " + name + " fails"
		}
	}
	return ""
}

func canFail(step *plantree.Step) bool {
	return step.OnError != plantree.OnErrorContinue && (!step.AnyOK || step.Kind != ir.Run || step.Timeout > 0 || len(operands(step)) > 0)
}

func (u *unit) hasService() bool {
	if u.services == nil {
		u.services = new(false)
		for _, entry := range u.plan.Entries {
			for step := range plantree.Walk(entry.Steps) {
				*u.services = *u.services || step.Background
			}
		}
	}
	return *u.services
}

// iterations returns how many iterations of an each may overlap.
func (u *unit) iterations(each *plantree.Step) int {
	var body footprint
	for _, step := range each.Steps {
		body.include(u.footprint(step))
	}
	why := ""
	switch written, clash := body.clash(body); {
	case body.barrier != "":
		why = "a step in it " + body.barrier
	case clash:
		why = "each of them touches " + written + "; give the step caps that depend on the item"
	case each.Parallel > 0:
		return each.Parallel
	case u.hasService() || body.varies || body.sleeps && (body.asks || len(each.Steps) > 1):
		why = "only parallel can say that they are independent"
	case body.slow:
		return maxOverlap
	}
	if why != "" {
		why = "its iterations run one at a time: " + why
		if u.serial[each] == "" {
			u.serial[each] = why
		}
		if each.Parallel > 1 {
			u.report(ir.Diagnostic{Severity: ir.SeverityWarning, Code: "W_SERIAL", Pos: each.Pos, Message: why})
		}
	}
	return 1
}

// plainAsk reports whether an ask has nothing of its own around its request.
func plainAsk(step *plantree.Step) bool {
	return step.Kind == ir.Ask && step.If.Src == "" && len(step.Verify)+len(step.Fallback)+len(step.Caps)+len(step.Lock) == 0 && !step.Pure &&
		step.Timeout == 0 && step.Retry == nil && (step.OnError == "" || step.OnError == plantree.OnErrorStop)
}

// gatherAsks returns the asks at the head of steps that can be one request, and
// the harmless steps among them, which then run first.
func (u *unit) gatherAsks(steps []*plantree.Step) (probes, asks []*plantree.Step) {
	const maxMerged = 8
	kept := 0 // of the probes, those before the last ask
	for _, step := range steps[:min(len(steps), maxStage)] {
		f := u.footprint(step)
		related := slices.ContainsFunc(asks, func(ask *plantree.Step) bool {
			return slices.Contains(f.uses, ask.ID) || step.ID != "" && slices.Contains(u.footprint(ask).uses, step.ID)
		})
		if related || len(asks) == maxMerged {
			break
		}
		if plainAsk(step) {
			asks, kept = append(asks, step), len(probes)
		} else if len(asks) > 0 && f.harmless() && !f.sleeps && !u.hasService() {
			probes = append(probes, step)
		} else {
			break
		}
	}
	return probes[:kept], asks
}

// batchedAsk returns the index of the ask that an each can put for all its items
// at once, or -1. What stands before the ask is then done for every item first.
func (u *unit) batchedAsk(each *plantree.Step) int {
	i := slices.IndexFunc(each.Steps, plainAsk)
	if i < 0 || each.Parallel > 0 {
		return -1
	}
	var before, after footprint
	for _, step := range each.Steps[:i] {
		before.include(u.footprint(step))
	}
	for _, step := range each.Steps[i+1:] {
		after.include(u.footprint(step))
	}
	looks := len(before.reads) > 0 || before.asks
	_, clash := before.clash(after)
	if before.barrier != "" || before.varies || before.sleeps || len(before.writes) > 0 || looks && (clash || after.barrier != "" || after.varies) {
		return -1
	}
	for step := range plantree.Walk(each.Steps) {
		if step.Kind == ir.Return {
			return -1
		}
	}
	return i
}
