// Package conformance builds the suite that every host must pass, from the cases
// in testdata and from seeded generators. testdata/README.md describes the form
// in which [Suite.Write] leaves it for hosts in other languages.
package conformance

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
)

// Suite is modules, and what they must do.
type Suite struct {
	Version int           `json:"version"`
	Machine []MachineCase `json:"machine"`
	Runs    []RunCase     `json:"runs"`
	// Withheld lists modules that must fail to instantiate.
	Withheld []WithheldCase `json:"withheld"`
	// Modules are by file name.
	Modules map[string][]byte `json:"-"`
}

// WithheldCase is a module whose host supplies every import but one.
type WithheldCase struct {
	Module string `json:"module"`
	Import string `json:"import"`
}

// Build reads the cases under the repository's testdata folder, adds the
// generated ones, and records what each does. It fails if a case does not do
// what its file says.
func Build(ctx context.Context, testdata string) (*Suite, error) {
	s := &Suite{Version: 1, Modules: map[string][]byte{}}
	if err := s.addWritten(ctx, filepath.Join(testdata, "machine")); err != nil {
		return nil, err
	}
	if err := s.addGenerated(ctx); err != nil {
		return nil, err
	}
	if err := s.addRuns(ctx, filepath.Join(testdata, "runs")); err != nil {
		return nil, err
	}
	return s, s.addPlans(ctx)
}

// Write puts suite.json and the modules in dir.
func (s *Suite) Write(dir string) error {
	index, err := json.Marshal(s)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for name, wasm := range s.Modules {
		if err := os.WriteFile(filepath.Join(dir, name), wasm, 0o644); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, "suite.json"), index, 0o644)
}
