package store

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/svm/svm/ir"
)

// PutModule keeps a program, linked as a module, under its identity.
func (s *Store) PutModule(program string, wasm []byte) error {
	return s.writeFile(s.modulePath(program), wasm, 0o600, true)
}

func (s *Store) modulePath(program string) string { return s.path("programs", program+".wasm") }

// HasModule reports whether a program is kept.
func (s *Store) HasModule(program string) bool {
	_, err := os.Stat(s.modulePath(program))
	return err == nil
}

// Module returns what [Store.PutModule] kept. The caller checks its identity.
func (s *Store) Module(program string) ([]byte, error) {
	if !isDigest(program) {
		return nil, s.damaged("a record names no program")
	}
	wasm, err := os.ReadFile(s.modulePath(program))
	return wasm, s.fail(err)
}

// PutBuild notes which program came from the sources that key stands for.
func (s *Store) PutBuild(key, program string) error {
	return s.exec("INSERT OR REPLACE INTO builds VALUES (?, ?)", key, program)
}

// Build returns the program that [Store.PutBuild] noted, or "".
func (s *Store) Build(key string) (string, error) {
	programs, err := collect(s, scanText, "SELECT program FROM builds WHERE key = ?", key)
	if err != nil || len(programs) == 0 {
		return "", err
	}
	return programs[0], nil
}

// Unpack returns a folder that holds a program's files, writing only those that
// are missing or were cut short.
func (s *Store) Unpack(program string, files []ir.File) (string, error) {
	dir := s.path("skills", fileKey(program))
	for _, f := range files {
		local, err := filepath.Localize(f.Path)
		if err != nil || local == "." {
			return "", ir.Errorf(ir.EModule, "the skill has a file named %q, which cannot be unpacked here", f.Path).
				Hintf("rename the file and build the skill again")
		}
		path := filepath.Join(dir, local)
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() == int64(len(f.Data)) {
			continue
		}
		// The owner's write bit stays, so that a copy of a template can be
		// edited. Confinement keeps runs from writing here.
		mode := fs.FileMode(0o644)
		if f.Executable {
			mode = 0o755
		}
		if err := s.writeFile(path, f.Data, mode, false); err != nil {
			return "", err
		}
	}
	return dir, nil
}

// PlanPath returns the file for the plan of the skill whose folder is origin.
// It goes by the folder because names collide, and because a plan must outlast
// an edit to its skill. People may edit the file.
func (s *Store) PlanPath(origin string) string {
	return s.path("plans", filepath.Base(origin)+"-"+fileKey(origin)[:12]+".plan.yaml")
}

// PutPlan keeps a plan for a skill that should not be written to.
func (s *Store) PutPlan(origin string, plan []byte) error {
	return s.writeFile(s.PlanPath(origin), plan, 0o600, true)
}
