// Package skilltest runs a skill's test cases, and holds the same assertions
// against runs, bundles and transcripts. [Test] does the first and [Verify] the second.
//
// A tests folder may be a stranger's. Nothing in it reaches outside a throw-away
// folder unless the person who runs the tests grants that.
package skilltest

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/internal/skilltest/assertion"
	"github.com/svm/svm/internal/skilltest/casefile"
	"github.com/svm/svm/internal/suggest"
	"github.com/svm/svm/ir"
)

// The folders within a tests folder.
const (
	fixturesFolder = "fixtures"
	gradersFolder  = "graders"
	answersFolder  = "answers"
)

// maxFile bounds a grader, a recording, the floor, and a file that an assertion looks at.
const maxFile = 16 << 20

// A suite is the content of a tests folder.
type suite struct {
	dir    string
	root   *os.Root // so that no link leads out of dir
	always []*assertion.Assertion
	cases  []*casefile.Case
}

// folderOf returns the tests folder of the skill that path names.
func folderOf(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		if filepath.Ext(path) == ".wasm" && !disk.Exists(filepath.Join(filepath.Dir(path), skill.TestsFolder)) {
			return "", ir.Errorf(ir.EUsage, "%s is a module, which holds no tests", path).Hintf("name the skill's folder, where %s is", skill.TestsFolder)
		}
		path = filepath.Dir(path)
	}
	dir := filepath.Join(path, skill.TestsFolder)
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return "", ir.Errorf(ir.EUsage, "%s has no folder %s", path, skill.TestsFolder).
			Hintf("write cases in %s, which may not be a link; svm test --help shows one", filepath.Join(dir, "cases.yaml"))
	}
	return dir, nil
}

// openSuite reads the case files in a folder, or only the one that is named.
func openSuite(dir, only string) (*suite, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, ir.Errorf(ir.EUsage, "cannot read the tests: %v", err).Hintf("name a folder of case files")
	}
	s := &suite{dir: dir, root: root}
	if err := s.readCases(only); err != nil {
		root.Close()
		return nil, err
	}
	return s, nil
}

func (s *suite) readCases(only string) error {
	entries, err := fs.ReadDir(s.root.FS(), ".")
	if err != nil {
		return s.unreadable(".", err)
	}
	first := map[string]*casefile.Case{}
	for _, entry := range entries {
		name, ext := entry.Name(), strings.ToLower(path.Ext(entry.Name()))
		if name != only && (only != "" || ext != ".yaml" && ext != ".yml" || isClutter(name)) {
			continue
		}
		data, err := readFile(s.root, name, casefile.MaxBytes)
		if err != nil {
			return s.unreadable(name, err)
		}
		file, err := casefile.Parse(filepath.Join(s.dir, name), data)
		if err != nil {
			return err
		}
		for _, c := range file.Cases {
			if other := first[slug(c.Name)]; other != nil {
				return ir.Errorf(ir.EUsage, "the case at %s has this name too", other.Pos).At(c.Pos).Hintf("make them differ in a letter or digit")
			}
			first[slug(c.Name)] = c
		}
		s.always, s.cases = append(s.always, file.Always...), append(s.cases, file.Cases...)
	}
	if len(s.always)+len(s.cases) == 0 {
		return ir.Errorf(ir.EUsage, "%s has no case file", s.dir).Hintf("write cases.yaml there; svm test --help shows one")
	}
	return nil
}

// named returns the case with this name.
func (s *suite) named(name string) (*casefile.Case, error) {
	var names []string
	for _, c := range s.cases {
		if slug(c.Name) == slug(name) {
			return c, nil
		}
		names = append(names, c.Name)
	}
	return nil, ir.Errorf(ir.EUsage, "there is no case %q", name).Hintf("%s", suggest.Hint(name, names, "the cases are"))
}

func (s *suite) unreadable(name string, err error) *ir.Error {
	at := ir.Pos{File: filepath.Join(s.dir, name)}
	if worded, ok := errors.AsType[*ir.Error](err); ok {
		return worded.At(at)
	} else if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return ir.Errorf(ir.EUsage, "cannot use it: %v", err).At(at).Hintf("keep only plain files and folders among the tests")
}

// write replaces a file whole, unless it could not be read again.
func (s *suite) write(name string, data []byte) error {
	if len(data) > maxFile {
		return s.unreadable(name, overLimit(maxFile))
	}
	draft := path.Join(path.Dir(name), ".draft")
	_ = s.root.Remove(draft) // it may be left over, or be a pipe
	err := errors.Join(s.root.MkdirAll(path.Dir(name), 0o755), s.root.WriteFile(draft, data, 0o644))
	if err == nil {
		err = s.root.Rename(draft, name)
	}
	if err != nil {
		return s.unreadable(name, err)
	}
	return nil
}

// readFile refuses what would block or fill the memory.
func readFile(root *os.Root, name string, limit int64) ([]byte, error) {
	switch info, err := root.Stat(name); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a plain file")
	case info.Size() > limit:
		return nil, overLimit(limit)
	}
	return root.ReadFile(name)
}

func overLimit(limit int64) *ir.Error {
	return ir.Errorf(ir.ELimit, "it is over the limit of %d MiB", limit>>20).Hintf("split the tests, or keep large files in a fixture")
}

// isClutter reports whether an editor or a tool left the file.
func isClutter(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~") || slices.Contains([]string{"__pycache__", "Thumbs.db"}, name)
}

// slug returns a case's name as a file's.
func slug(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(words, "-")
}
