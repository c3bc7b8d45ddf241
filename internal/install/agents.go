package install

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/install/edit"
	"github.com/svm/svm/ir"
)

// serverName is svm's name among an agent's MCP servers.
const serverName = "svm"

// runSeconds is how long an agent waits for a call. By default it is too short for a skill that runs tests.
const runSeconds = 3600

// An agent is a harness on this machine.
type agent struct {
	name     string
	programs []string
	dir      string // of its user settings
	// The folders that it finds skills in: absolute ones, and those of a project.
	userSkills, projectSkills []string
	// request is about how many tokens each of its requests holds before any work.
	request int
	// lookup is the turns that it takes before it can start a run.
	lookup  int
	stubs   bool // it has no MCP client
	shallow bool // it does not look in subfolders
	// byName is set if hiding a user's skill also hides a project's that would have won over it.
	byName bool
	dialect
}

// A dialect is the form of one agent's settings.
type dialect interface {
	// hidden reports whether the agent keeps a skill from its model.
	hidden(s *settings, at place) bool
	// hide returns the edits that make it do so, or why none can.
	hide(s *settings, at place) ([]edit.Edit, error)
	// offer returns the edits that give it these skills through svm.
	offer(s *settings, svm launcher, skills []*Installed) ([]edit.Edit, error)
}

// Agents lists the names of the agents that svm can be installed in.
func Agents() []string { return []string{"claude", "codex", "cursor", "opencode", "pi"} }

func agentsIn(home string) []*agent {
	moved := func(variable string, otherwise ...string) string {
		if dir := os.Getenv(variable); filepath.IsAbs(dir) {
			return filepath.Clean(dir)
		}
		return filepath.Join(home, filepath.Join(otherwise...))
	}
	skills := func(dirs ...string) []string {
		for i, dir := range dirs {
			dirs[i] = filepath.Join(dir, "skills")
		}
		return dirs
	}
	in := func(dir string) string { return filepath.Join(home, dir) }
	claudeDir, codexDir, cursorDir := moved("CLAUDE_CONFIG_DIR", ".claude"), moved("CODEX_HOME", ".codex"), in(".cursor")
	opencodeDir, piDir := filepath.Join(moved("XDG_CONFIG_HOME", ".config"), "opencode"), moved("PI_CODING_AGENT_DIR", ".pi", "agent")
	return []*agent{{
		name: "claude", programs: []string{"claude"}, dir: claudeDir, request: 13000, shallow: true,
		userSkills: skills(claudeDir), projectSkills: skills(".claude"),
		dialect: claude{claudeDir, filepath.Join(moved("CLAUDE_CONFIG_DIR"), ".claude.json")},
	}, {
		name: "codex", programs: []string{"codex"}, dir: codexDir, request: 9000,
		userSkills: skills(in(".agents"), codexDir), projectSkills: skills(".agents", ".codex"),
		dialect: codex{codexDir},
	}, {
		// Cursor's model reads a tool's definition before its first call.
		name: "cursor", programs: []string{"cursor", "cursor-agent"}, dir: cursorDir, request: 9000, lookup: 1,
		userSkills:    skills(cursorDir, in(".agents"), in(".claude"), in(".codex")),
		projectSkills: skills(".cursor", ".agents", ".claude", ".codex"),
		dialect:       cursor{cursorDir},
	}, {
		name: "opencode", programs: []string{"opencode"}, dir: opencodeDir, request: 7000, byName: true,
		userSkills:    append(skills(opencodeDir, in(".opencode"), in(".agents"), in(".claude")), filepath.Join(opencodeDir, "skill")),
		projectSkills: append(skills(".opencode", ".agents", ".claude"), filepath.Join(".opencode", "skill")),
		dialect:       opencode{opencodeDir},
	}, {
		name: "pi", programs: []string{"pi"}, dir: piDir, request: 1400, lookup: 1, stubs: true,
		userSkills: skills(piDir, in(".agents")), projectSkills: skills(".pi", ".agents"),
		dialect: pi{piDir},
	}}
}

// chooseAgents returns the named agents, or all of them.
func chooseAgents(names []string) ([]*agent, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, ir.Errorf(ir.EUsage, "the agents' settings cannot be found: %v", err).Hintf("set HOME")
	}
	for _, name := range names {
		if !slices.Contains(Agents(), name) {
			return nil, ir.Errorf(ir.EUsage, "svm does not know the agent %q", name).Hintf("the agents are %s", strings.Join(Agents(), ", "))
		}
	}
	return slices.DeleteFunc(agentsIn(home), func(a *agent) bool { return len(names) > 0 && !slices.Contains(names, a.name) }), nil
}

func (a *agent) present() bool {
	return disk.Exists(a.dir) || slices.ContainsFunc(a.programs, func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	})
}

// settings reads an agent's files, each once, as they would be without a ledger's edits.
type settings struct {
	ledger edit.Ledger
	files  map[string]map[string]any
	git    *checkouts
	err    error // of the first file that could not be read
}

func newSettings(ledger edit.Ledger) *settings {
	return &settings{ledger: ledger, files: map[string]map[string]any{}, git: &checkouts{}}
}

func (s *settings) get(file string, key ...string) any {
	values, known := s.files[file]
	if !known {
		var err error
		values, err = s.ledger.Read(file)
		s.files[file], s.err = values, cmp.Or(s.err, err)
	}
	return edit.Dig(values, key...)
}

func (s *settings) list(file string, key ...string) []any {
	items, _ := s.get(file, key...).([]any)
	return items
}

// A launcher says how an agent starts svm.
type launcher struct {
	agent     string
	path      string   // of the executable
	onPath    bool     // "svm" names it
	store     string   // the store's folder
	variables []string // those that runs need from the agent's environment
}

func (l launcher) serve() []string { return []string{"serve", "--installed", "--agent", l.agent} }

// environment names the store, since an agent may not pass on the variables that placed it.
func (l launcher) environment() map[string]string { return map[string]string{"SVM_HOME": l.store} }

// withheld returns patterns for the arguments that only a person may give svm.
// They are guard rails: a model with a free shell can spell a command otherwise.
func withheld() []string {
	return []string{"approve*", "install*", "-* approve*", "-* install*", "exec *--approve*", "exec *--remember*", "*blocks promote*", "*blocks pin*"}
}

// spellings returns the first words that start svm.
func (l launcher) spellings() []string {
	if l.onPath || strings.ContainsAny(l.path, " ()*?\\") {
		return []string{"svm"}
	}
	return []string{"svm", l.path}
}

// executable returns the path that agents start svm by. The one on PATH is
// preferred, because a package manager's link outlasts an upgrade.
func executable() (path string, onPath bool, err error) {
	if path, err = os.Executable(); err != nil {
		return "", false, ir.Errorf(ir.EInternal, "svm cannot find its own executable: %v", err)
	}
	if found, err := exec.LookPath("svm"); err == nil && filepath.IsAbs(found) && sameFile(found, path) {
		return found, true, nil
	}
	return path, false, nil
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
