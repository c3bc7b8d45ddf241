package task

import (
	"errors"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/ir"
)

// Limits on one file of tasks.
const (
	maxFile  = 1 << 20
	maxTasks = 10_000
	// maxGenerated bounds its tasks together, with their holes filled, or a SkillsBench task's tests.
	maxGenerated = 64 << 20
)

// Load returns the tasks in the given files and under the given folders. If
// there are patterns, it keeps the tasks whose ID or family one of them matches.
func Load(paths, patterns []string) ([]*Task, error) {
	var tasks []*Task
	for _, root := range paths {
		real, err := filepath.EvalSymlinks(root)
		if err != nil {
			return nil, ir.Errorf(ir.EUsage, "cannot find %s", root).Hintf("name a skill, a task file or a folder of them")
		}
		if filepath.Base(real) == "SKILL.md" {
			real = filepath.Dir(real)
		}
		err = filepath.WalkDir(real, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			found, err := visit(path, entry, path == real)
			tasks = append(tasks, found...)
			return err
		})
		if err != nil {
			return nil, ir.AsError(err, ir.EUsage)
		}
	}
	seen := map[string]bool{}
	for _, t := range tasks {
		if seen[t.ID] {
			return nil, ir.Errorf(ir.EUsage, "two tasks are named %s", t.ID).Hintf("give each task its own name, and name each file once")
		}
		seen[t.ID] = true
		for _, program := range t.Needs {
			if _, err := exec.LookPath(program); err != nil && t.Skip == "" {
				t.Skip = program + " is not installed"
			}
		}
	}
	for _, pattern := range patterns {
		if !slices.ContainsFunc(tasks, func(t *Task) bool { return t.matches(pattern) }) {
			return nil, ir.Errorf(ir.EUsage, "no task matches %s", pattern).Hintf("svm bench --list names them")
		}
	}
	return slices.DeleteFunc(tasks, func(t *Task) bool { return len(patterns) > 0 && !slices.ContainsFunc(patterns, t.matches) }), nil
}

// Distrust skips the tasks that reach beyond their own folders, as a stranger's might.
func Distrust(tasks []*Task) {
	for _, t := range tasks {
		if asked := t.Reach(); asked != nil && t.Skip == "" {
			t.Skip = "it asks for " + strings.Join(asked, ", ") + "; read its file, and add --trust"
		}
	}
}

// Family is the first part of the ID, which the tasks of one file share.
func (t *Task) Family() string {
	family, _, _ := strings.Cut(t.ID, "/")
	return family
}

func (t *Task) matches(pattern string) bool {
	whole, _ := path.Match(pattern, t.ID) // a bad pattern matches nothing, which Load reports
	family, _ := path.Match(pattern, t.Family())
	return whole || family
}

// visit reads the tasks that one entry of a walk stands for.
func visit(path string, entry fs.DirEntry, named bool) ([]*Task, error) {
	name := entry.Name()
	var reader func(path string, data []byte) ([]*Task, error)
	switch {
	case entry.IsDir() && !named && (name == ".git" || name == "node_modules"):
		return nil, fs.SkipDir
	case entry.IsDir():
		return nil, nil
	case name == "evals.json":
		reader = parseEvals
	case name == "instruction.md" && disk.Exists(filepath.Join(path, "..", "task.toml")):
		reader = parseSkillsBench
	case name == FileName, strings.HasSuffix(name, "."+FileName), named:
		reader = parse
	default:
		return nil, nil
	}
	data, err := read(path)
	if err != nil {
		return nil, err
	}
	return reader(path, data)
}

// read returns a text file, in UTF-8 or as its byte order mark says.
func read(path string) ([]byte, error) {
	data, err := disk.ReadRegular(path, maxFile)
	if e, ok := errors.AsType[*ir.Error](err); ok {
		return nil, e.Hintf("make large fixtures in setup")
	} else if data = disk.Text(data); !utf8.Valid(data) {
		return nil, ir.Errorf(ir.EUsage, "the file is not UTF-8 text").At(ir.Pos{File: path}).Hintf("save it as UTF-8")
	}
	return data, err
}

func tooMany(path string) error {
	return ir.Errorf(ir.ELimit, "a file may give at most %d tasks, of %d MiB together", maxTasks, maxGenerated>>20).
		At(ir.Pos{File: path}).Hintf("lower a count, or make large fixtures in setup")
}
