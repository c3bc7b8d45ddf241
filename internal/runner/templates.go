package runner

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/operator"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Template is an operator of a skill as a module of its own.
type Template struct {
	Name      string   `json:"name"`
	Language  string   `json:"language"`
	Signature string   `json:"signature"`
	Source    ir.Pos   `json:"source,omitzero"`
	Module    string   `json:"module"` // its program's identity, which equal blocks of other skills share
	Imports   []string `json:"imports"`

	program *ir.Program
}

// Templates compiles each of a skill's operators by itself.
func (s *Skill) Templates() ([]Template, error) {
	templates := []Template{}
	for _, step := range s.Program.Manifest.Steps {
		if step.Block == "" {
			continue
		}
		p, err := operator.Compile(s.Program, &step)
		if err != nil {
			return nil, err
		}
		inputs := &ir.Type{Type: ir.Names{"object"}, Properties: p.Manifest.Entries[0].Inputs}
		for _, f := range inputs.Properties {
			if f.Type.Default == nil {
				inputs.Required = append(inputs.Required, f.Name)
			}
		}
		templates = append(templates, Template{
			Name: step.ID, Language: cmp.Or(step.Language, "bash"), Signature: ir.Signature(inputs), Source: step.Where(),
			Module: p.ID(), Imports: orEmpty(p.Code.Imports), program: p,
		})
	}
	return templates, nil
}

// KeepTemplates returns a skill's blocks, and puts those in the store that no skill has put there yet.
func (r *Runner) KeepTemplates(ref Ref) ([]Template, error) {
	skill, err := r.Compile(ref)
	if err != nil {
		return nil, err
	}
	templates, err := skill.Templates()
	for _, t := range templates {
		if r.Store.HasModule(t.Module) {
			continue
		}
		if err := r.keep(t.Module, t.program); err != nil {
			return nil, err
		}
	}
	return templates, err
}

// WriteTemplates writes each block to a folder as MODULE.wasm, so that a folder holds equal blocks once.
func WriteTemplates(templates []Template, folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return disk.Explain(ir.EUsage, "make", folder, err)
	}
	for _, t := range templates {
		wasm, err := vm.Link(t.program)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, t.Module+".wasm"), wasm, 0o666); err != nil {
			return disk.Explain(ir.EUsage, "write into", folder, err)
		}
	}
	return nil
}
