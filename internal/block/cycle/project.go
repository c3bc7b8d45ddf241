package cycle

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/svm/svm/internal/block/shelf"
	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/grant"
)

// A project is a git repository, with its worktrees and the other clones of its
// remote, or else a working folder.
type project struct {
	id     string
	top    string
	folder string // the working folder, from top
}

func projectOf(cwd string) project {
	cwd = grant.Real(cwd)
	home, _ := os.UserHomeDir()
	// A repository of dotfiles does not make one project of all that is in the home.
	for top := cwd; top != filepath.Dir(top) && (top == cwd || top != grant.Real(home)); top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			folder, _ := filepath.Rel(top, cwd) // top holds cwd
			return project{shelf.Digest(repository(top)), top, filepath.ToSlash(folder)}
		}
	}
	return project{shelf.Digest(cwd), cwd, "."}
}

// repository names the repository of a work tree by its first remote, or else by its place.
func repository(top string) string {
	from := func(dir, path string) string {
		if path = strings.TrimSpace(path); filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}
	gitDir := filepath.Join(top, ".git")
	if pointer, ok := strings.CutPrefix(readSmall(gitDir), "gitdir:"); ok {
		gitDir = from(top, pointer)
		gitDir = grant.Real(from(gitDir, readSmall(filepath.Join(gitDir, "commondir"))))
	}
	var inRemote bool
	for line := range strings.Lines(readSmall(filepath.Join(gitDir, "config"))) {
		key, url, _ := strings.Cut(strings.TrimSpace(line), "=")
		if strings.HasPrefix(key, "[") {
			inRemote = strings.HasPrefix(key, "[remote ")
		} else if inRemote && strings.TrimSpace(key) == "url" && strings.Contains(url, ":") {
			return strings.TrimSuffix(strings.TrimSpace(url), ".git")
		}
	}
	// Before and after git init, a folder is the same project.
	return strings.TrimSuffix(gitDir, string(filepath.Separator)+".git")
}

// readSmall returns the text of a small, regular file, or "".
func readSmall(path string) string {
	data, _ := disk.ReadRegular(path, 1<<20)
	return string(data)
}

// AppliesIn reports whether a run in a working folder would be shown the version.
func (e *Entry) AppliesIn(cwd string) bool {
	here := projectOf(cwd)
	return e.Key.Folder == here.folder && e.Key.Project == here.id
}
