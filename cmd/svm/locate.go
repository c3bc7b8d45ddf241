package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/library"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/internal/suggest"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
)

// locate returns the path that a SKILL argument stands for. A bare word that is
// no file may be a name that svm list prints.
func (a *app) locate(arg string) string {
	if disk.Exists(arg) {
		return arg
	}
	var listed []string
	if filepath.Base(arg) == arg {
		if l, err := a.openLibrary(nil); err == nil {
			if found := l.Get(arg); found != nil {
				a.note("%s", term.Dim.Of(term.OneLine(arg+" is "+tilde(found.Path))))
				return found.Path
			}
			for _, s := range l.Skills() {
				listed = append(listed, s.Name)
			}
		}
	}
	dir, name := filepath.Split(strings.TrimRight(arg, "/"))
	if near := suggest.Nearest(name, append(skillsIn(dir), listed...)); near != "" {
		a.misspelt = misspelling{typed: arg, meant: dir + near}
	}
	return arg
}

// A misspelling is a SKILL argument that names nothing, but nearly names a skill.
type misspelling struct{ typed, meant string }

// explain offers the near name, if err is about the typed one.
func (m misspelling) explain(err error) error {
	if e, ok := errors.AsType[*ir.Error](err); ok && m.meant != "" && e.Code == ir.ESkill && strings.Contains(e.Message, m.typed) {
		return e.Hintf("did you mean %s?", m.meant)
	}
	return err
}

// skillsIn returns the names of the skills and modules that lie directly in a folder.
func skillsIn(dir string) (names []string) {
	entries, _ := os.ReadDir(filepath.Clean(dir)) // the command itself reports what is missing
	for _, entry := range entries {
		if name := entry.Name(); filepath.Ext(name) == ".wasm" || disk.Exists(filepath.Join(dir, name, skill.MainFile)) {
			names = append(names, name)
		}
	}
	return names
}

// locateAll is [app.locate] for a command that takes many skills, where a folder of skills stands for them all.
func (a *app) locateAll(args []string) (paths []string) {
	for _, arg := range args {
		path, before := a.locate(arg), len(paths)
		if isFolder(path) && !disk.Exists(filepath.Join(path, skill.MainFile)) {
			if l, err := a.openLibrary([]string{path}); err == nil {
				for _, s := range l.Skills() {
					if isFolder(s.Path) {
						paths = append(paths, s.Path)
					}
				}
			}
		}
		if len(paths) == before {
			paths = append(paths, path)
		}
	}
	return paths
}

// skillName returns the name of the skill that a --skill flag gives by name or by path.
func (a *app) skillName(arg string) string {
	if disk.Exists(arg) {
		if found, err := a.runner.Compile(runner.Ref{Path: arg}); err == nil {
			return found.Name()
		}
	}
	return arg
}

// openLibrary reads the skills in the given folders or, with none, in the agents'.
func (a *app) openLibrary(folders []string) (*library.Library, error) {
	roots, err := library.Named(folders)
	if err != nil {
		return nil, err
	}
	if len(roots) == 0 {
		cwd, err := runner.WorkingFolder()
		if err != nil {
			return nil, err
		}
		roots = library.AgentRoots(cwd)
	}
	return library.Open(roots, a.runner.Store.CacheDir()), nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
