// Package library finds skills in folders and searches them.
//
// [Open] a library, read its [Library.Skills] or [Library.Search] it, and call
// [Library.Refresh] to follow edits. Only each skill's main file is read, and
// what it gave is cached, so a large library opens in the time that it takes to
// list its folders.
package library

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/ir"
)

// A Root is a skill, or a folder that holds skills at any depth up to [maxDepth].
type Root struct {
	Path string
	// Project is set for a folder that came with the working folder, and so may
	// have been written by anyone.
	Project bool
}

// AgentRoots returns the folders where agents keep skills, whether or not they
// exist: those of dir and of its parents within a repository, then the user's.
func AgentRoots(dir string) []Root {
	home, _ := os.UserHomeDir() // without one there are only the project's
	var roots []Root
	add := func(base string, project bool, agents ...string) {
		for _, agent := range agents {
			roots = append(roots, Root{filepath.Join(base, agent, "skills"), project})
		}
	}
	agents := []string{".agents", ".claude", ".cursor", ".codex", ".pi", ".opencode"}
	for _, folder := range Projects(dir) {
		add(folder, true, agents...)
	}
	if home != "" {
		add(home, false, append(agents, ".pi/agent", ".config/opencode")...)
	}
	for _, moved := range [][2]string{{"CLAUDE_CONFIG_DIR"}, {"CODEX_HOME"}, {"PI_CODING_AGENT_DIR"}, {"XDG_CONFIG_HOME", "opencode"}} {
		if base := os.Getenv(moved[0]); filepath.IsAbs(base) {
			add(base, false, moved[1])
		}
	}
	return roots
}

// Projects returns dir and its parents within a repository, less the home folder.
func Projects(dir string) []string {
	folders := []string{dir}
	for root := Repository(dir); root != "" && dir != root; folders = append(folders, dir) {
		dir = filepath.Dir(dir)
	}
	path, _ := os.UserHomeDir() // without one, no folder is it
	home, _ := os.Stat(path)
	return slices.DeleteFunc(folders, func(folder string) bool {
		info, err := os.Stat(folder)
		return err == nil && os.SameFile(info, home)
	})
}

// Repository returns the top of the work tree that holds dir, or "".
func Repository(dir string) string {
	for ; !disk.Exists(filepath.Join(dir, ".git")); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

// Named returns the roots that a user gave, which must exist.
func Named(paths []string) ([]Root, error) {
	roots := make([]Root, len(paths))
	for i, path := range paths {
		abs, err := filepath.Abs(path)
		if err == nil {
			_, err = os.Stat(abs)
		}
		if err != nil {
			return nil, ir.Errorf(ir.ESkill, "cannot read %s: %v", path, cause(err)).Hintf("give a skill, or a folder of skills")
		}
		roots[i].Path = abs
	}
	return roots, nil
}

// Skill is what a library knows of one skill. It does not change.
type Skill struct {
	// Name is the skill's own, with -2, -3 and so on if an earlier skill has it too.
	Name        string `json:"name"`
	Description string `json:"description"`
	Path        string `json:"path"` // its folder or module, with links resolved
	Project     bool   `json:"project,omitempty"`
	// Manual is set if the skill says that only a person may start it.
	Manual bool `json:"manual,omitempty"`
	// Problem says why the skill cannot be read. Such a skill is never found by a search.
	Problem string `json:"problem,omitempty"`

	record *record
}

// Stamp returns a value that changes when the skill's main file or plan does.
func (s *Skill) Stamp() string { return fmt.Sprint(s.record.Stamp) }

// Library is a set of skills. It is safe for concurrent use.
type Library struct {
	roots []Root
	cache cache

	refreshing sync.Mutex
	records    map[string]*record // by the path of a main file
	shelf      atomic.Pointer[shelf]
}

// A shelf is the library at one moment.
type shelf struct {
	skills []*Skill
	byName map[string]*Skill
}

// Open reads the skills under roots; earlier roots get the plain names. What
// was read is kept in cacheDir, if that can be written.
func Open(roots []Root, cacheDir string) *Library {
	l := &Library{roots: roots}
	found := scan(roots)
	l.cache = cacheFor(cacheDir, found)
	l.records = l.cache.read()
	l.shelve(found)
	return l
}

// Refresh follows skills that were added, edited or removed.
func (l *Library) Refresh() {
	l.refreshing.Lock()
	defer l.refreshing.Unlock()
	l.shelve(scan(l.roots))
}

// Skills returns every skill, in the order of the roots and then of the folders' names.
func (l *Library) Skills() []*Skill { return l.shelf.Load().skills }

// Get returns the skill with this name, or nil.
func (l *Library) Get(name string) *Skill { return l.shelf.Load().byName[strings.ToLower(name)] }

func (l *Library) shelve(found []place) {
	// Saving as it goes lets a first reading end, even under a client that gives up on a slow start.
	const saveEvery = 2000
	records := make([]*record, len(found))
	var stale []int
	for i, p := range found {
		if r := l.records[p.main]; r != nil && r.Stamp == p.stamp {
			records[i] = r
		} else {
			stale = append(stale, i)
		}
	}
	for batch := range slices.Chunk(stale, saveEvery) {
		readers := runtime.GOMAXPROCS(0)
		var reading sync.WaitGroup
		for share := range slices.Chunk(batch, (len(batch)+readers-1)/readers) {
			reading.Go(func() {
				known := stems{}
				for _, i := range share {
					records[i] = describe(found[i], known)
				}
			})
		}
		reading.Wait()
		l.save(found, records)
	}
	if len(stale) == 0 && len(found) != len(l.records) {
		l.save(found, records)
	}
	l.shelf.Store(arrange(found, records))
}

// save keeps the records that have been read, if they are not the ones that it has.
func (l *Library) save(found []place, records []*record) {
	byMain := make(map[string]*record, len(found))
	for i, p := range found {
		if records[i] != nil {
			byMain[p.main] = records[i]
		}
	}
	if !maps.EqualFunc(byMain, l.records, func(a, b *record) bool { return *a == *b }) {
		l.records = byMain
		l.cache.write(byMain)
	}
}

// arrange names the skills, leaving out copies: users keep one skill in the folders of several agents.
func arrange(found []place, records []*record) *shelf {
	s := &shelf{byName: make(map[string]*Skill, len(found))}
	seen := map[[2]string]bool{}
	var later []*Skill
	for i, r := range records {
		key := strings.ToLower(r.Name)
		if r.Problem == "" && seen[[2]string{key, r.Sum}] {
			continue
		}
		skill := &Skill{r.Name, r.Description, found[i].path, found[i].root.Project, r.Manual, r.Problem, r}
		s.skills, seen[[2]string{key, r.Sum}] = append(s.skills, skill), true
		if s.byName[key] == nil {
			s.byName[key] = skill
		} else {
			later = append(later, skill)
		}
	}
	numbers := map[string]int{}
	for _, skill := range later {
		for own := skill.Name; s.byName[strings.ToLower(skill.Name)] != nil; {
			numbers[own] = max(numbers[own], 1) + 1
			skill.Name = fmt.Sprintf("%s-%d", own, numbers[own])
		}
		s.byName[strings.ToLower(skill.Name)] = skill
	}
	return s
}
