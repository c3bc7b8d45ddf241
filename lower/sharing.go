package lower

import (
	"fmt"
	"slices"
	"strings"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
)

func lockTemplates(step *plantree.Step) []plantree.Text {
	var templates []plantree.Text
	for _, name := range step.Lock {
		templates = append(templates, plantree.Text{Src: name, Pos: step.Pos})
	}
	return templates
}

// guarded wraps a step's body in what its pure, lock and retry keys ask of each call.
func (g *generator) guarded(n int, step *plantree.Step, s *scope, body string) string {
	if step.Pure && step.Kind == ir.Run {
		body = fmt.Sprintf("lambda: _pure_script(%s)", body)
	}
	if len(step.Lock) > 0 {
		names := fmt.Sprintf("_locks_%d", n)
		g.function(names, s, holes(lockTemplates(step)...), func() { g.line("return %s", listOf(withInnerNames(step), text)) })
		body = fmt.Sprintf("lambda: _locked(%s(), %s)", names, body)
	}
	if step.Retry != nil && len(step.Retry.On) > 0 {
		body = fmt.Sprintf("lambda: _handling(%s, %s)", listOf(step.Retry.On, quote), body)
	}
	return body
}

// withInnerNames returns a step's locks and the fixed names that steps within it
// lock. Taken together, they cannot be taken in an order that deadlocks.
func withInnerNames(step *plantree.Step) []plantree.Text {
	all := lockTemplates(step)
	for inner := range plantree.Walk(slices.Concat(step.Steps, step.Verify)) {
		for _, name := range lockTemplates(inner) {
			if !ir.LocksPath(name.Src) && !strings.Contains(name.Src, "${{") {
				all = append(all, name)
			}
		}
	}
	return all
}

// writes returns [ir.StepInfo.Writes].
func (u *unit) writes(step *plantree.Step) []string {
	if step.Kind == ir.Call {
		return []string{ir.AnyPath}
	}
	if step.Kind != ir.Write && (step.Kind != ir.Run || step.Background || step.Pure) {
		return nil
	}
	f := u.footprint(step)
	if f.barrier != "" || f.varies || slices.Contains(f.writes, anywhere) {
		return []string{ir.AnyPath}
	}
	return f.writes
}
