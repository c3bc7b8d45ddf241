package hostcalls

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/svm/svm/internal/effects"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Run is [vm.Module.Run] with the effects that world describes, which last for
// the sitting. It sets the sitting's Effects, Cwd and SkillDir. A new run that is
// sure to lack a grant, or something of this machine, ends as blocked, having done nothing.
//
// A skill that bundles scripts or data needs world.SkillDir; see [Unpack].
func Run(ctx context.Context, m *vm.Module, world Config, sitting vm.Config) (result *vm.Result, err error) {
	if name := bundledFile(m.Program()); name != "" && world.SkillDir == "" {
		return nil, ir.Errorf(ir.EUsage, "the skill bundles %s, and its files have no folder", name).
			Hintf("set Config.SkillDir to what hostcalls.Unpack returns")
	}
	h, err := effects.New(world.of(m.Program()))
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, h.Close()) }()

	sitting.Effects = h
	sitting.Cwd, sitting.SkillDir = h.Folders()
	if begun(ctx, sitting.Journal) {
		h.AdoptSecrets(ctx, sitting.Journal)
	} else if err := h.Preflight(ctx, sitting.Input); err != nil {
		return &vm.Result{Outcome: vm.Blocked, Output: []byte("null"), Error: ir.AsError(err, ir.EInterrupted)}, nil
	}
	return m.Run(ctx, sitting)
}

func begun(ctx context.Context, j vm.Journal) bool {
	if j != nil {
		for range j.Entries(ctx) {
			return true // if it is an error, the run reports it
		}
	}
	return false
}

// bundledFile names a file that is neither prose nor a plan, which the guest
// reads from the module itself.
func bundledFile(p *ir.Program) string {
	for _, f := range p.Files {
		if !strings.EqualFold(path.Ext(f.Path), ".md") && !strings.HasSuffix(f.Path, ".plan.yaml") {
			return f.Path
		}
	}
	return ""
}

// Unpack writes a module's files to a folder in parent, and returns that folder
// for [Config.SkillDir]. Its name depends only on the program, so any number of
// runs and processes can share it, and a run that goes on finds it again.
// No grant should reach parent.
func Unpack(m *vm.Module, parent string) (string, error) {
	dir, err := filepath.Abs(filepath.Join(parent, m.ID()))
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return dir, err
	}
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return "", err
	}
	fresh, err := os.MkdirTemp(parent, "new-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(fresh)
	for _, f := range m.Program().Files {
		if err := unpackFile(fresh, f); err != nil {
			return "", ir.Errorf(ir.EModule, "cannot unpack the skill's file %q: %v", f.Path, err)
		}
	}
	// The folder appears whole or not at all. If another process was first, its copy will do.
	if err := os.Rename(fresh, dir); err != nil {
		if _, absent := os.Stat(dir); absent != nil {
			return "", err
		}
	}
	return dir, nil
}

func unpackFile(dir string, f ir.File) error {
	local, err := filepath.Localize(f.Path)
	if err != nil {
		return err
	}
	name, mode := filepath.Join(dir, local), fs.FileMode(0o644)
	if f.Executable {
		mode = 0o755
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return os.WriteFile(name, f.Data, mode)
}
