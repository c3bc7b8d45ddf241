package runner

import (
	"path/filepath"

	"github.com/svm/svm/internal/lint"
	"github.com/svm/svm/ir"
)

// Lint returns what is wrong with the skill at path. Files are named from the working folder.
func (r *Runner) Lint(path string) []ir.Diagnostic {
	dir, folder := folderOf(path), filepath.Base(originOf(path))
	if isModule(path) {
		dir, folder = path, ""
	}
	s, err := r.readSkill(path)
	var found []ir.Diagnostic
	if err == nil {
		found, err = lint.Skill(s, folder)
	}
	if err != nil {
		e := ir.AsError(err, ir.ESkill)
		found = []ir.Diagnostic{{Severity: ir.SeverityError, Code: e.Code, Message: e.Message, Hint: e.Hint, Pos: e.Pos}}
	}
	for i := range found {
		found[i].File = filepath.Join(dir, found[i].File)
	}
	return found
}
