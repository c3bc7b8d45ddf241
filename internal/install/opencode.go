package install

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/install/edit"
)

// opencode merges several files. Among its permissions a string stands for
// {"*": string}, and the last rule that matches wins.
type opencode struct{ dir string }

func opencodeProjectFiles() []string {
	return []string{"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"}
}

// files returns the files that apply in a project, or in none; later ones win.
func (o opencode) files(project string) []string {
	files := []string{filepath.Join(o.dir, "config.json"), filepath.Join(o.dir, "opencode.json"), filepath.Join(o.dir, "opencode.jsonc")}
	if project != "" {
		for _, name := range opencodeProjectFiles() {
			files = append(files, filepath.Join(project, name))
		}
	}
	return files
}

// userFile returns the file that holds the user's permissions, or else the one that wins.
func (o opencode) userFile(s *settings) string {
	files := o.files("")
	for _, fits := range []func(string) bool{func(file string) bool { return s.get(file, "permission") != nil }, disk.Exists} {
		for _, file := range slices.Backward(files) {
			if fits(file) {
				return file
			}
		}
	}
	return filepath.Join(o.dir, "opencode.json")
}

// hidden takes the longest pattern that matches, since decoding loses their
// order, and the rules are meant to go from the general to the particular.
func (o opencode) hidden(s *settings, at place) bool {
	var action any
	for _, file := range o.files(at.Project) {
		if s.get(file, "tools", "skill") == false {
			return true
		}
		longest := 0
		for _, general := range []any{s.get(file, "permission"), s.get(file, "permission", "*"), s.get(file, "permission", "skill")} {
			if _, ok := general.(string); ok {
				action = general
			}
		}
		rules, _ := s.get(file, "permission", "skill").(map[string]any)
		for pattern, value := range rules {
			if matches, _ := path.Match(pattern, at.Name); pattern == at.Name {
				action, longest = value, len(pattern)<<8
			} else if matches && len(pattern) > longest {
				action, longest = value, len(pattern)
			}
		}
	}
	return action == "deny"
}

func (o opencode) hide(s *settings, at place) (edits []edit.Edit, err error) {
	file := o.userFile(s)
	if at.Project != "" {
		if file, edits, err = s.ownFile(at.Project, opencodeProjectFiles()...); err != nil {
			return nil, err
		}
	}
	return append(edits, o.deny(s, file, at.Project, "skill", at.Name)...), nil
}

// deny adds a rule. In a merge its object would replace an earlier file's string, so that is carried over.
func (o opencode) deny(s *settings, file, project, tool, pattern string) []edit.Edit {
	var inherited any
	files := o.files(project)
	for _, earlier := range files[:slices.Index(files, file)] {
		if rules := s.get(earlier, "permission", tool); rules != nil {
			inherited = rules
		}
	}
	edits := []edit.Edit{edit.At(file, edit.Set, "deny", "permission", tool, pattern)}
	if _, ok := inherited.(string); ok && s.get(file, "permission", tool) == nil {
		edits = slices.Insert(edits, 0, edit.At(file, edit.Set, inherited, "permission", tool, "*"))
	}
	for i := range edits {
		edits[i].Widen = true
	}
	return edits
}

func (o opencode) offer(s *settings, svm launcher, _ []*Installed) ([]edit.Edit, error) {
	file := o.userFile(s)
	server := map[string]any{"type": "local", "command": append([]string{svm.path}, svm.serve()...), "environment": svm.environment(), "timeout": runSeconds * 1000}
	edits := []edit.Edit{edit.At(file, edit.Own, server, "mcp", serverName)}
	for _, command := range svm.spellings() {
		for _, arguments := range withheld() {
			edits = append(edits, o.deny(s, file, "", "bash", command+" "+arguments)...)
		}
	}
	return edits, nil
}
