package runner

import (
	"crypto/sha256"
	"fmt"

	"github.com/svm/svm/internal/block/shelf"
	"github.com/svm/svm/ir"
)

// inherit gives a program that was just compiled the blocks of the one that
// another svm made from the same sources. Without that, each change to the
// compiler would drop all that was learned, and what a person pinned or retired.
// A module never inherits: its files say nothing of what its bytecode does.
func (r *Runner) inherit(skill *Skill) error {
	key := lineage(skill.Program, skill.plan.data)
	earlier, err := r.Store.Build(key)
	if err != nil || earlier == skill.ID {
		return err
	}
	if earlier != "" {
		if err := shelf.Open(r.Store.BlocksDir()).Move(earlier, skill.ID); err != nil {
			return err
		}
	}
	return r.Store.PutBuild(key, skill.ID)
}

// lineage stands for what a block depends on: the skill's files, its written
// plan and, since a derived plan may change with the compiler, where its slots
// start. Stores hold the result, so the recipe must stay as it is.
func lineage(p *ir.Program, plan []byte) string {
	h := sha256.New()
	fmt.Fprintf(h, "%d %s\n", len(plan), plan)
	for _, f := range p.Files {
		fmt.Fprintf(h, "%q %d\n", f.Path, len(f.Data))
		h.Write(f.Data)
	}
	for _, step := range p.Manifest.Steps {
		if step.Kind == ir.Ask || step.Kind == ir.Agent {
			fmt.Fprintf(h, "%q %q %q %d\n", step.Entry, step.ID, step.Kind, step.Source.Line)
		}
	}
	return fmt.Sprintf("lineage %x", h.Sum(nil))
}
