package install

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/internal/skill"
)

// A selection is the skills that the user named.
type selection struct {
	args  []string
	paths map[string]string // by argument, the folder that it names, without links
	used  map[string]bool
}

func newSelection(o Options) *selection {
	s := &selection{args: o.Skills, paths: map[string]string{}, used: map[string]bool{}}
	for _, arg := range o.Skills {
		path := arg
		if !filepath.IsAbs(path) {
			path = filepath.Join(o.Dir, path)
		}
		if strings.EqualFold(filepath.Base(path), skill.MainFile) {
			path = filepath.Dir(path)
		}
		s.paths[arg] = resolved(path)
	}
	return s
}

func (s *selection) has(name, origin string, places []place) bool {
	found := len(s.args) == 0
	for _, arg := range s.args {
		holds := func(dir string) bool {
			return strings.HasPrefix(dir+string(filepath.Separator), s.paths[arg]+string(filepath.Separator))
		}
		if arg == name || holds(origin) || slices.ContainsFunc(places, func(at place) bool { return arg == at.folderName() || holds(at.Dir) || holds(at.origin) }) {
			found, s.used[arg] = true, true
		}
	}
	return found
}

func (s *selection) unused() []string {
	return slices.DeleteFunc(slices.Clone(s.args), func(arg string) bool { return s.used[arg] })
}
