package install

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/internal/confine"
	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/library"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
)

// built is what is kept of a compiled skill: a large library's files would not fit in memory.
type built struct {
	id       string
	manifest ir.Manifest
	text     int // bytes of its main file
	caps     []string
	granted  []string // remembered for this program
	earlier  []string // or for its last version
	unfit    error    // why no agent should have it
}

func (c *chooser) build(origin string) *built {
	if b := c.built[origin]; b != nil {
		return b
	}
	b := &built{}
	c.built[origin] = b
	compiled, err := c.runner.Compile(runner.Ref{Path: origin})
	if err != nil {
		b.unfit = fmt.Errorf("it does not build: %s", ir.AsError(err, ir.ESkill).Message)
		return b
	}
	text := compiled.Program.File(skill.MainFile).Data
	b.id, b.manifest, b.text = compiled.ID, compiled.Program.Manifest, len(text)
	for _, operation := range compiled.Inspect().Operations {
		for _, permission := range operation.Permissions {
			b.caps = append(without(b.caps, []string{permission.Cap}), permission.Cap)
		}
	}
	b.caps = fewest(b.caps)
	mechanical := func(step ir.StepInfo) bool { return isEffect(step.Kind) || step.Kind == ir.OperatorKind }
	switch {
	case isManual(compiled.Program):
		b.unfit = errors.New("only a person may start it")
	case b.manifest.Derived && b.manifest.Shape == ir.ShapeReference:
		b.unfit = errors.New("it is knowledge, with no step that code can do")
	case !slices.ContainsFunc(b.manifest.Steps, mechanical):
		b.unfit = errors.New("all of its steps need a model; svm plan SKILL --model caller --save may find some that do not")
	case slices.ContainsFunc(b.caps, func(capability string) bool { return strings.HasPrefix(capability, "sh") }) && c.confines().Tier == confine.Unconfined:
		b.unfit = fmt.Errorf("its commands cannot be confined here: %s", c.confines().Reason)
	case len(c.record.Agents) > 0: // a first dry run must not create the store
		b.granted, b.earlier, err = c.runner.Recall(compiled)
		c.err = cmp.Or(c.err, err)
	}
	return b
}

var codexManual = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)(^[ \t]+|[{,]\s*)["']?allow_implicit_invocation["']?:\s*false\b`)
})

// isManual reports whether a skill tells any agent that only a person may start it.
func isManual(p *ir.Program) bool {
	policy := cmp.Or(p.File("agents/openai.yaml"), &ir.File{})
	s, err := skill.Parse(p.Manifest.Name, []ir.File{*p.File(skill.MainFile)})
	return err == nil && library.Manual(s) || codexManual().Match(disk.Text(policy.Data))
}

// fewest drops the grants that another covers in whichever folder a run starts.
func fewest(caps []string) []string {
	anywhere := filepath.Join(os.TempDir(), "svm-any-folder")
	for i := len(caps) - 1; i >= 0; i-- {
		others := slices.Concat(caps[:i], caps[i+1:])
		alike := slices.DeleteFunc(slices.Clone(others), func(other string) bool { return grant.IsRelative(other) != grant.IsRelative(caps[i]) })
		if runner.Uncovered(caps[i:i+1], alike, anywhere) == nil {
			caps = others
		}
	}
	return caps
}
