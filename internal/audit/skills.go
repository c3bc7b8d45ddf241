package audit

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/svm/svm/internal/audit/internal/judge"
	"github.com/svm/svm/internal/audit/internal/uses"
	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
)

// stubWords stand in each skill that svm install writes in an original's place.
const stubWords = "Run this in the working folder; do not do its steps yourself."

// maxHeld bounds the bytes of skills that are kept compiled.
const maxHeld = 32 << 20

// A version is one text of a skill, compiled.
type version struct {
	name, description string
	id, sum           string
	stub              bool
	program           *ir.Program
	plan              *judge.Plan
	// remark says what is wrong, or why the skill's written plan was not used.
	remark string
}

// A folder is a skill as it is on disk now. Its skill is nil if it is gone.
type folder struct {
	skill   *skill.Skill
	changed time.Time
	lines   []string
	// versions are by the checksum of their text.
	versions map[[sha256.Size]byte]*version
}

type skills struct {
	runner  *runner.Runner
	folders map[string]*folder
	held    int
}

func newSkills(r *runner.Runner) *skills { return &skills{runner: r, folders: map[string]*folder{}} }

func (s *skills) folder(file string) *folder {
	if s.held > maxHeld {
		s.folders, s.held = map[string]*folder{}, 0
	}
	if f := s.folders[file]; f != nil {
		return f
	}
	f := &folder{versions: map[[sha256.Size]byte]*version{}}
	s.folders[file] = f
	if info, err := os.Stat(file); err == nil && filepath.IsAbs(file) {
		if f.skill, _ = skill.Load(file); f.skill != nil { // one that cannot be read is as good as gone
			f.changed, f.lines = info.ModTime(), bodyLines(string(f.skill.File(skill.MainFile).Data))
			for _, file := range f.skill.Files {
				s.held += len(file.Data)
			}
		}
	}
	return f
}

// version returns the skill as a use saw it, and notes in the use what is not known of that.
func (s *skills) version(u *uses.Use, written time.Time) *version {
	f, text := s.folder(u.Path), u.Text
	if u.Mixed { // the file begins with its frontmatter
		text = text[max(0, strings.Index(text, "---\n")):]
	}
	shown := bodyLines(text)
	switch {
	case len(shown) == 0 && u.Text != "" && u.Read: // only its frontmatter was read
		u.Turns[0].AddGap("the model did not read the skill's steps", u.At, true)
		text = ""
	case f.skill != nil && u.Text == "" && f.changed.After(written.Add(time.Minute)):
		u.Turns[0].AddGap("the skill has changed since, and its text is not shown", u.At, true)
	case f.skill != nil && shows(shown, f.lines, u.Mixed):
		text = ""
	}
	key := sha256.Sum256([]byte(text))
	v := f.versions[key]
	if v == nil {
		v = s.compile(path.Dir(u.Path), f.skill, text)
		f.versions[key] = v
		s.held += 20 * (len(text) + 10<<10) // roughly, with its blocks and bytecode
	}
	if v.remark != "" {
		u.Turns[0].AddGap(v.remark, u.At, false)
	}
	if v.plan != nil && v.plan.Partial {
		u.Turns[0].AddGap("the skill has over 500 steps or rules, and the rest are not judged", u.At, false)
	}
	return v
}

// bodyLines returns the lines that say something, after any frontmatter.
func bodyLines(text string) (lines []string) {
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		if line = strings.Join(strings.Fields(line), " "); line != "" {
			lines = append(lines, line[:min(len(line), 1000)]) // tools cut long lines
		}
	}
	if len(lines) > 0 && lines[0] == "---" {
		if end := slices.Index(lines[1:], "---"); end >= 0 {
			return lines[end+2:]
		}
		return nil
	}
	return lines
}

// shows reports whether the lines that an agent saw are those of a file, in
// which its program may have replaced variables and context commands.
func shows(seen, file []string, mixed bool) bool {
	gap := mixed // whether lines that the file lacks may come next
	inContext := false
	for _, line := range file {
		if inContext = strings.HasPrefix(line, "```!") || inContext; inContext || strings.Contains(line, "!`") {
			gap, inContext = true, inContext && line != "```"
			continue
		}
		at := slices.IndexFunc(seen, func(other string) bool { return other == line || filledIn(line, other) })
		if at < 0 || at > 0 && !gap {
			return false
		}
		seen, gap = seen[at+1:], mixed || strings.Contains(line, "$ARGUMENTS")
	}
	return gap || len(seen) == 0
}

// filledIn reports whether seen may be a line with values in place of its variables.
func filledIn(line, seen string) bool {
	at := strings.IndexAny(line, "${")
	return at >= 0 && strings.HasPrefix(seen+" ", line[:at])
}

// compile builds the skill on disk or, given a text, the skill with that for its SKILL.md.
func (s *skills) compile(dir string, onDisk *skill.Skill, text string) *version {
	v := &version{name: path.Base(dir)}
	var files []ir.File
	var written []byte
	switch {
	case text != "":
		files = []ir.File{{Path: skill.MainFile, Data: []byte(text)}}
		v.remark = "the skill is gone from its folder, so the text in the transcript was used"
		if onDisk != nil {
			v.name, v.remark = onDisk.Name, "the skill has changed since or was read in part, so the text in the transcript was used"
			files = append(files, slices.DeleteFunc(slices.Clone(onDisk.Files), func(f ir.File) bool { return f.Path == skill.MainFile || f.Path == lower.PlanFile })...)
		}
	case onDisk == nil:
		v.remark = "the skill cannot be read, and the transcript does not show its text"
		return v
	default:
		files, v.name = onDisk.Files, onDisk.Name
		if beside := onDisk.File(lower.PlanFile); beside != nil {
			written = beside.Data
		} else if stored, err := s.runner.PlanPath(dir); err == nil {
			written, _ = os.ReadFile(stored) // most skills have none
		}
	}
	err := v.build(files, written)
	if err != nil && written != nil {
		v.remark = "its plan does not compile, so one was derived: " + err.Error()
		err = v.build(slices.DeleteFunc(slices.Clone(files), func(f ir.File) bool { return f.Path == lower.PlanFile }), nil)
	}
	if err != nil {
		v.remark = "the skill does not compile: " + err.Error()
	}
	return v
}

func (v *version) build(files []ir.File, plan []byte) error {
	parsed, err := skill.Parse(v.name, files)
	if err != nil {
		return err
	}
	main := parsed.File(skill.MainFile).Data
	v.name, v.description, v.sum = parsed.Name, parsed.Description, fmt.Sprintf("%x", sha256.Sum256(main))
	v.stub = strings.Contains(string(main), stubWords)
	source, err := lower.FromFiles(v.name, files)
	if err != nil {
		return err
	}
	options := lower.Options{}
	if !source.HasPlan() {
		options.Plan = plan
	}
	program, _, err := lower.Compile(source, options)
	if err == nil && plan == nil {
		plan, err = lower.Derive(source)
	}
	if err != nil {
		return err
	}
	steps, faults := planfile.Parse(lower.PlanFile, plan)
	if steps == nil {
		return ir.Errorf(ir.EPlan, "%s", faults[0].Message)
	}
	v.program, v.id, v.plan = program, program.ID(), judge.NewPlan(program, steps, parsed)
	return nil
}
