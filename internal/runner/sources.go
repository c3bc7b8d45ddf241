package runner

import (
	"bytes"
	"os"
	"path/filepath"
	"unicode/utf8"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/ir"
)

// Sources finds the text behind the positions in a skill's errors.
type Sources struct {
	program *ir.Program // nil if it did not compile
	dir     string      // "" if the skill came from a module
	plan    planFile
}

// Sources returns the skill's text.
func (s *Skill) Sources() Sources {
	sources := Sources{program: s.Program, plan: s.plan}
	if !isModule(s.Ref.Path) {
		sources.dir = folderOf(s.Ref.Path)
	}
	return sources
}

// Locate returns pos with a path that the user can open, if there is one, and
// the line that it names, or "" if that is not known.
func (s Sources) Locate(pos ir.Pos) (ir.Pos, string) {
	if s.plan.data != nil && pos.File == s.plan.name {
		pos.File = s.plan.path
		return pos, lineOf(s.plan.data, pos.Line)
	}
	var data []byte
	if s.program != nil {
		if file := s.program.File(pos.File); file != nil {
			data = file.Data
		}
	}
	if s.dir != "" && filepath.IsLocal(pos.File) {
		path := filepath.Join(s.dir, pos.File)
		if info, err := os.Lstat(path); err == nil {
			pos.File = path
			if s.program == nil && pos.Line > 0 && info.Mode().IsRegular() {
				data, _ = readFile(path, maxPlan, ir.ESkill) // the error is shown without its line
			}
		}
	}
	return pos, lineOf(data, pos.Line)
}

func lineOf(data []byte, number int) string {
	for line := range bytes.Lines(disk.Text(data)) {
		if number--; number == 0 && utf8.Valid(line) && bytes.IndexByte(line, 0) < 0 {
			return string(bytes.TrimRight(line, "\r\n"))
		}
	}
	return ""
}
