package install

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/library"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
)

// A place is where an agent sees a skill.
type place struct {
	Dir     string `json:"dir"` // as the agent spells it, links and all
	Name    string `json:"name"`
	Project string `json:"project,omitempty"` // the folder that it belongs to, unless it is the user's
	origin  string // without links
}

func (p place) folderName() string { return filepath.Base(p.Dir) }
func (p place) main() string       { return filepath.Join(p.Dir, skill.MainFile) }

// places returns the skills that an agent finds when it is started in dir, the
// user's first. Links that were set aside count as still there.
func (a *agent) places(dir string, aside map[string]string) []place {
	var found []place
	look := func(folder, project string) {
		found = append(found, search(folder, project)...)
		for _, link := range slices.Sorted(maps.Keys(aside)) {
			if target := aside[link]; filepath.Dir(link) == folder && !isLink(link) && !disk.Exists(link) {
				if !filepath.IsAbs(target) {
					target = filepath.Join(resolved(folder), target)
				}
				if disk.Exists(filepath.Join(target, skill.MainFile)) {
					found = append(found, place{link, nameOf(target, filepath.Base(link)), project, resolved(target)})
				}
			}
		}
	}
	for _, folder := range a.userSkills {
		look(folder, "")
	}
	for _, project := range library.Projects(dir) {
		for _, folder := range a.projectSkills {
			look(filepath.Join(project, folder), project)
		}
	}
	if a.shallow {
		found = slices.DeleteFunc(found, func(p place) bool { return filepath.Base(filepath.Dir(p.Dir)) != "skills" })
	}
	return found
}

// search lists the skills under dir. Unlike a library, it lists a skill under
// each path that reaches it, since an agent may have to be told of every one.
func search(top, project string) (found []place) {
	const deepest = 6
	room := 20_000 // folders: links multiply the paths, and one may lead to a whole disk
	var visit func(dir string, above []string)
	visit = func(dir string, above []string) {
		if room--; room < 0 || len(above) > deepest {
			return
		}
		origin := resolved(dir)
		if slices.Contains(above, origin) {
			return
		}
		if info, err := os.Stat(filepath.Join(dir, skill.MainFile)); err == nil && info.Mode().IsRegular() {
			found = append(found, place{dir, nameOf(dir, filepath.Base(dir)), project, origin})
			return
		}
		entries, _ := os.ReadDir(dir) // none if it is no folder
		for _, entry := range entries {
			if name := entry.Name(); !strings.HasPrefix(name, ".") && name != "node_modules" && !entry.Type().IsRegular() {
				visit(filepath.Join(dir, name), append(slices.Clip(above), origin))
			}
		}
	}
	visit(top, nil)
	return found
}

// nameOf reads a skill's name from the top of its main file, which is far quicker than loading it.
func nameOf(dir, folderName string) string {
	const longestFrontmatter = 16 << 10
	file, err := os.Open(filepath.Join(dir, skill.MainFile))
	if err != nil {
		return folderName
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, longestFrontmatter))
	if front := frontmatter().Find(head); front != nil {
		head = front
	}
	s, err := skill.Parse(folderName, []ir.File{{Path: skill.MainFile, Data: append(head, "\ntext\n"...)}})
	if err != nil {
		return folderName
	}
	return s.Name
}

var frontmatter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\A\x{FEFF}?\s*---.*?\n---`) })

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}
