package task

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/ir"
)

// These stand for a trial's work and keep folders in a task's prompt and kept files.
const (
	WorkMark = "/svm-work-folder"
	KeepMark = "/svm-keep-folder"
)

// parseSkillsBench reads a SkillsBench task from its instruction.md. The work
// folder stands in for the container's root. A task that comes with several
// skills is tried with each alone.
func parseSkillsBench(file string, instruction []byte) ([]*Task, error) {
	dir, err := filepath.Abs(filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	base := Task{ID: filepath.Base(dir) + "/task", Prompt: string(instruction), Needs: []string{"pytest"}}
	environment := os.DirFS(filepath.Join(dir, "environment"))
	skills, _ := fs.Glob(environment, "skills/*/SKILL.md") // the pattern is sound
	if len(skills) == 0 {
		base.Skip = "it comes with no skill"
	} else if err := base.fromContainer(dir); err != nil {
		base.Skip = "it cannot run without Docker: " + err.Error()
	}
	if base.Skip != "" {
		return []*Task{&base}, nil
	}
	var tasks []*Task
	for _, skill := range skills {
		t := base
		t.Skill = filepath.Join(dir, "environment", path.Dir(skill))
		t.ID = t.Family() + "/" + filepath.Base(t.Skill)
		tasks = append(tasks, &t)
	}
	return tasks, base.validate()
}

// fromContainer turns the Dockerfile into fixtures, and the tests into a check.
func (t *Task) fromContainer(dir string) error {
	dockerfile, err := read(filepath.Join(dir, "environment", "Dockerfile"))
	if err != nil {
		return err
	}
	image := image{context: filepath.Join(dir, "environment"), workdir: "/", copies: map[string]string{}}
	text := strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(string(dockerfile))
	for line := range strings.Lines(text) {
		if err := image.apply(strings.TrimSpace(line)); err != nil {
			return err
		}
	}
	tops := []string{"root", "app", "workspace", "output", "logs", "tests"}
	for _, folder := range image.folders {
		top, _, _ := strings.Cut(folder[1:], "/")
		if slices.Contains([]string{"bin", "etc", "lib", "usr", "var"}, top) {
			return fmt.Errorf("it changes %s", folder)
		} else if top != "" {
			tops = append(tops, regexp.QuoteMeta(top))
		}
		t.Setup += "mkdir -p " + shell.Quote("."+folder) + "\n"
	}
	absolute := regexp.MustCompile(`(^|[^\w./}~-])/(` + strings.Join(tops, "|") + `)\b`)
	move := func(text string) string {
		return strings.ReplaceAll(absolute.ReplaceAllString(text, "${1}"+WorkMark+"/${2}"), WorkMark+"/tests", KeepMark+"/tests")
	}
	t.Prompt, t.Dir, t.Copies, t.Kept = move(t.Prompt), image.workdir[1:], image.copies, map[string]string{}
	t.Checks = []Check{{Name: "its tests pass", Run: `pytest -q -p no:cacheprovider "$KEEP/tests"`}}
	room := int64(maxGenerated)
	err = fs.WalkDir(os.DirFS(dir), "tests", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := disk.Read(filepath.Join(dir, name), room)
		if room -= int64(len(data)); err != nil && ir.AsError(err, "").Code == ir.ELimit {
			return fmt.Errorf("its tests are over the limit of %d MiB", maxGenerated>>20)
		}
		if t.Kept[name] = string(data); path.Ext(name) == ".py" {
			t.Kept[name] = move(string(data))
		}
		return err
	})
	if tests, _ := fs.Glob(os.DirFS(dir), "tests/test_*.py"); err == nil && len(tests) == 0 {
		return fmt.Errorf("its tests are not pytest's")
	}
	return err
}

// image is what a Dockerfile puts in place. Packages that it installs are
// passed over: this machine has them, or every arm lacks them alike.
type image struct {
	context, workdir string
	folders          []string
	copies           map[string]string
}

func (m *image) resolve(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(m.workdir, name)
}

func (m *image) apply(line string) error {
	verb, rest, _ := strings.Cut(line, " ")
	var words []string
	if json.Unmarshal([]byte(rest), &words) != nil {
		words = strings.Fields(rest)
	}
	switch strings.ToUpper(verb) {
	case "WORKDIR":
		m.workdir = m.resolve(strings.TrimSpace(rest))
		m.folders = append(m.folders, m.workdir)
	case "COPY", "ADD":
		return m.copy(slices.DeleteFunc(words, func(w string) bool { return strings.HasPrefix(w, "--ch") }))
	case "RUN":
		for command := range strings.SplitSeq(rest, "&&") {
			switch words := strings.Fields(command); {
			case len(words) > 0 && words[0] == "mkdir":
				for _, name := range slices.DeleteFunc(words[1:], func(w string) bool { return w[0] == '-' }) {
					m.folders = append(m.folders, m.resolve(name))
				}
			case !slices.Contains(words, "install") && !slices.Contains(words, "apt-get") && !strings.Contains(command, "/var/lib/apt"):
				return fmt.Errorf("its image runs %.60s", strings.Join(words, " "))
			}
		}
	}
	return nil
}

func (m *image) copy(words []string) error {
	if len(words) < 2 {
		return fmt.Errorf("a COPY has no target")
	}
	sources, target := words[:len(words)-1], words[len(words)-1]
	for _, pattern := range sources {
		if top, _, _ := strings.Cut(path.Clean(pattern), "/"); top == "skills" {
			continue // arms get the skill in their own ways, and one gets none
		}
		names, _ := fs.Glob(os.DirFS(m.context), path.Clean(pattern))
		if len(names) == 0 || path.Clean(pattern) == "." {
			return fmt.Errorf("its image copies %s", pattern)
		}
		for _, name := range names {
			source, err := inside(m.context, name)
			if err != nil {
				return err
			}
			to := m.resolve(target)
			if info, err := os.Stat(source); err == nil && info.IsDir() {
				m.folders = append(m.folders, to)
				entries, err := os.ReadDir(source)
				if err != nil {
					return err
				}
				for _, entry := range entries {
					m.copies[path.Join(to, entry.Name())[1:]] = filepath.Join(source, entry.Name())
				}
				continue
			}
			if strings.HasSuffix(target, "/") || slices.Contains(m.folders, to) {
				to = path.Join(to, path.Base(name))
			}
			m.folders, m.copies[to[1:]] = append(m.folders, path.Dir(to)), source
		}
	}
	return nil
}
