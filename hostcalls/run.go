package hostcalls

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Run is [vm.Module.Run] with a [Host] that lasts for the sitting. It sets
// world.Program, and the sitting's Effects, Cwd and SkillDir. A new run that
// fails [Host.Preflight] ends as blocked, having done nothing.
//
// A skill that bundles scripts or data needs world.SkillDir; see [Unpack].
func Run(ctx context.Context, m *vm.Module, world Config, sitting vm.Config) (result *vm.Result, err error) {
	world.Program = m.Program()
	if name := bundledFile(world.Program); name != "" && world.SkillDir == "" {
		return nil, ir.Errorf(ir.EUsage, "the skill bundles %s, and its files have no folder", name).
			Hintf("set Config.SkillDir to what hostcalls.Unpack returns")
	}
	h, err := New(world)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, h.Close()) }()
	sitting.Effects, sitting.Cwd, sitting.SkillDir = h, h.config.Cwd, h.config.SkillDir
	if !begun(ctx, sitting.Journal) {
		if err := h.Preflight(ctx, sitting.Input); err != nil {
			return &vm.Result{Outcome: vm.Blocked, Output: []byte("null"), Error: ir.AsError(err, ir.EInterrupted)}, nil
		}
	} else if !h.vault.Empty() {
		h.adoptSecrets(ctx, sitting.Journal)
	}
	return m.Run(ctx, sitting)
}

// adoptSecrets honours the references that a run got from the host that it began on.
func (h *Host) adoptSecrets(ctx context.Context, j vm.Journal) {
	for event, err := range vm.Events(ctx, h.config.Program, j) {
		var ref string
		if err == nil && event.Kind == vm.EntryEnd && event.Import == ir.ImportEnv && json.Unmarshal(event.Value, &ref) == nil {
			h.vault.Adopt(ref)
		}
	}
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
