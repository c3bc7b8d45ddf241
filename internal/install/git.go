package install

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/install/edit"
	"github.com/svm/svm/internal/library"
)

// checkouts asks git about files, each question once.
type checkouts struct{ answers map[string]answer }

type answer struct {
	text string
	ok   bool
}

func (c *checkouts) ask(dir string, args ...string) (string, bool) {
	key := fmt.Sprintf("%q %q", dir, args)
	if _, known := c.answers[key]; !known {
		// A repository's settings may name a program for fsmonitor.
		out, err := exec.Command("git", append([]string{"-C", dir, "-c", "core.fsmonitor=false", "--literal-pathspecs"}, args...)...).Output()
		if c.answers == nil {
			c.answers = map[string]answer{}
		}
		c.answers[key] = answer{strings.TrimRight(string(out), "\r\n"), err == nil}
	}
	return c.answers[key].text, c.answers[key].ok
}

// tracks reports whether a file is in a repository's index, or may be and git cannot say.
func (c *checkouts) tracks(path string) bool {
	root := library.Repository(filepath.Dir(path))
	if root == "" {
		return false
	}
	relative, _ := filepath.Rel(root, path)
	listed, ok := c.ask(root, "ls-files", "--", relative)
	return listed != "" || !ok && disk.Exists(path)
}

// ownFile returns the first of a project's settings files that is the user's
// alone, with the edit that keeps it out of git's status. A tracked file would
// hide the skill from everyone who pulls it.
func (s *settings) ownFile(project string, names ...string) (string, []edit.Edit, error) {
	for _, name := range names {
		file := filepath.Join(project, name)
		if s.git.tracks(file) || throughLink(project, file) {
			continue
		}
		root := library.Repository(project)
		ours := !disk.Exists(file) || slices.Contains(s.ledger.Made, file)
		if root == "" || !ours {
			return file, nil, nil
		}
		exclude, ok := s.git.ask(root, "rev-parse", "--path-format=absolute", "--git-path", "info/exclude")
		if !ok {
			return file, nil, nil
		}
		relative, _ := filepath.Rel(root, file)
		pattern := strings.NewReplacer(`[`, `\[`, `*`, `\*`, `?`, `\?`, "\n", "?").Replace(filepath.ToSlash(relative))
		return file, []edit.Edit{{File: filepath.Clean(exclude), Op: edit.Line, Value: "/" + pattern}}, nil
	}
	return "", nil, errors.New("hiding it would change " + names[0] + ", which git tracks or which is a link")
}

// throughLink reports whether a project's file is reached by a link, with
// which a repository could aim an edit at any file of the user's.
func throughLink(project, file string) bool {
	for ; file != project; file = filepath.Dir(file) {
		if isLink(file) {
			return true
		}
	}
	return false
}
