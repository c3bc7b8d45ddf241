// Package envcheck compares what a skill needs with what this machine has.
package envcheck

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/svm/svm/internal/needs/library"
	"github.com/svm/svm/internal/toolchain"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/ir"
)

// Machine is the machine as a run's scripts would find it.
type Machine struct {
	// Dir is the working folder, Home the user's real home, and SkillDir the
	// skill's files, none of which is ever run.
	Dir, Home, SkillDir string
	// Env is a script's environment, as NAME=value, with the skill's own
	// environment applied. The last of a name wins. PATH and NODE_PATH are read.
	Env []string
	// HasVariable reports whether the user has set a variable.
	HasVariable func(name string) bool
	// Run runs a program confined, with Env, and returns its standard output and
	// error together. An exit code other than 0 is an error. If Run is nil, what
	// only a program could tell is unresolved.
	Run func(ctx context.Context, args []string) (output string, err error)
	// Reach returns the name by which svm finds a path as a script sees it. By
	// default that is the path.
	Reach func(path string) string
	// Skill is how the user names the skill, for the hint to run svm env.
	Skill string
}

// Check returns nil if the machine has all that is needed. Otherwise one
// [*ir.Error] lists everything. Its code is [ir.EEnvDepMissing] if a command,
// library, variable or system is wrong, else [ir.EEnvPathMissing] if a path is,
// else [ir.EConstraintUnresolved]: something could be neither confirmed nor ruled out.
func Check(ctx context.Context, needs ir.Needs, m Machine) error {
	c := &checker{Machine: m, ctx: ctx}
	if len(needs.OS) > 0 && !slices.Contains(needs.OS, runtime.GOOS) {
		c.missing = append(c.missing, fmt.Sprintf("the system %s (this is %s)", strings.Join(needs.OS, " or "), runtime.GOOS))
	}
	for _, command := range needs.Commands {
		c.anyCommand([]string{command})
	}
	for _, choices := range needs.AnyCommands {
		c.anyCommand(choices)
	}
	c.python(needs.Python, needs.Commands)
	c.node(needs.Node)
	for _, name := range needs.Env {
		if m.HasVariable == nil || !m.HasVariable(name) {
			c.missing = append(c.missing, "the variable "+name)
			c.hints = append(c.hints, "set "+name)
		}
	}
	for _, path := range needs.Paths {
		c.path(path)
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return c.verdict()
}

type checker struct {
	Machine
	ctx context.Context

	missing, paths, unresolved []string
	programs                   []string // to install
	libraries                  bool     // svm env would help
	hints                      []string
}

func (c *checker) verdict() error {
	err := &ir.Error{Fault: ir.FaultDependency}
	var parts []string
	switch {
	case len(c.missing) > 0:
		err.Code = ir.EEnvDepMissing
	case len(c.paths) > 0:
		err.Code = ir.EEnvPathMissing
	case len(c.unresolved) > 0:
		err.Code = ir.EConstraintUnresolved
	default:
		return nil
	}
	if absent := append(c.missing, c.paths...); len(absent) > 0 {
		parts = append(parts, "the skill needs "+strings.Join(absent, ", "))
	}
	if len(c.unresolved) > 0 {
		parts = append(parts, "svm cannot confirm "+strings.Join(c.unresolved, ", "))
	}
	hints := installHints(c.programs, func(name string) bool { return c.find(name) != "" })
	if c.libraries {
		hints = append(hints, "run: svm env "+cmp.Or(c.Skill, "SKILL"))
	}
	if len(c.paths) > 0 {
		c.hints = append(c.hints, "create the missing paths, or run from the folder that has them")
	}
	if len(c.unresolved) > 0 {
		c.hints = append(c.hints, "check for yourself what svm cannot confirm")
	}
	err.Message, err.Hint = strings.Join(parts, "; "), strings.Join(append(hints, c.hints...), "; ")
	return err
}

func (c *checker) absolute(path string) string {
	for _, base := range [][2]string{{"~", c.Home}, {"$HOME", c.Home}, {"{baseDir}", c.SkillDir}, {"${CLAUDE_SKILL_DIR}", c.SkillDir}} {
		if rest, ok := strings.CutPrefix(path, base[0]); ok && (rest == "" || rest[0] == '/') {
			return filepath.Join(base[1], rest)
		}
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.Dir, path)
}

// find returns the file that a command's name would start, or "".
func (c *checker) find(name string) string {
	files := []string{c.absolute(name)}
	if !strings.Contains(name, "/") {
		files = nil
		for _, dir := range filepath.SplitList(toolchain.Getenv(c.Env, "PATH")) {
			files = append(files, filepath.Join(c.absolute(dir), name))
		}
	}
	for _, file := range files {
		if runtime.GOOS == "windows" {
			file += ".exe"
		}
		if info, err := c.stat(file); err == nil && !info.IsDir() && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows") {
			return file
		}
	}
	return ""
}

// probe runs a program on PATH, unless the skill could have brought it.
func (c *checker) probe(name string, args ...string) (string, error) {
	file := c.find(name)
	target, _ := filepath.EvalSymlinks(file)
	skill, _ := filepath.EvalSymlinks(c.SkillDir)
	switch {
	case strings.Contains(name, "/"), c.SkillDir != "" && skill != "" && strings.HasPrefix(target, skill+string(filepath.Separator)):
		return "", fmt.Errorf("%s may be the skill's own, so it is not run", name)
	case c.Run == nil:
		return "", fmt.Errorf("%s cannot be run", name)
	}
	return c.Run(c.ctx, append([]string{file}, args...))
}

var versionInOutput = vocab.Pattern(`\d+(\.\d+)+|\b\d+\b`)

func (c *checker) version(name string) (string, error) {
	flag := "--version"
	switch name {
	case "go", "helm", "terraform", "openssl":
		flag = "version"
	case "java", "ffmpeg", "ffprobe":
		flag = "-version"
	case "tmux", "ssh":
		flag = "-V"
	}
	output, err := c.probe(name, flag)
	if err != nil {
		return "", err
	}
	found := versionInOutput().FindAllString(output, 20)
	if len(found) == 0 {
		return "", fmt.Errorf("%s %s prints no version", name, flag)
	}
	return found[max(slices.IndexFunc(found, func(v string) bool { return strings.Contains(v, ".") }), 0)], nil
}

func splitCommand(command string) (name, versions string) {
	if i := strings.IndexAny(command, "<>=!^ "); i > 0 {
		if command[i-1] == '~' {
			i--
		}
		return command[:i], strings.TrimSpace(command[i:])
	}
	return command, ""
}

func (c *checker) anyCommand(choices []string) {
	var notes, doubts []string
	for _, command := range choices {
		name, versions := splitCommand(command)
		if c.find(name) == "" {
			notes = append(notes, command)
			continue
		}
		if versions == "" {
			return
		}
		version, err := c.version(name)
		switch ok, known := library.Satisfies(version, versions); {
		case err != nil:
			doubts = append(doubts, fmt.Sprintf("%s (%v)", command, err))
		case !known:
			doubts = append(doubts, fmt.Sprintf("%s (found %s, but the range is not one that svm reads)", command, version))
		case !ok:
			notes = append(notes, fmt.Sprintf("%s (found %s)", command, version))
		default:
			return
		}
	}
	if c.unresolved = append(c.unresolved, doubts...); len(doubts) > 0 || len(choices) == 0 {
		return
	}
	c.missing = append(c.missing, "the command "+strings.Join(notes, " or "))
	if name, _ := splitCommand(choices[0]); c.find(name) == "" {
		c.programs = append(c.programs, name)
	} else {
		c.hints = append(c.hints, "put "+choices[0]+" first on PATH")
	}
}

func (c *checker) stat(path string) (os.FileInfo, error) {
	if c.Reach != nil {
		path = c.Reach(path)
	}
	return os.Stat(path)
}

func (c *checker) path(path string) {
	switch _, err := c.stat(c.absolute(path)); {
	case err == nil:
	case os.IsPermission(err) || len(path) > maxPath || strings.ContainsAny(path, "$<"):
		c.unresolved = append(c.unresolved, "the path "+path)
	default:
		if found, sure := glob(c.absolute(path)); !sure {
			c.unresolved = append(c.unresolved, fmt.Sprintf("the path %s (it leads through more than %d others)", path, maxMatches))
		} else if len(found) == 0 {
			c.paths = append(c.paths, "the path "+path)
		}
	}
}

const (
	maxPath = 4096
	// maxMatches bounds the folders that a skill's pattern makes svm list.
	maxMatches = 1000
)

// glob is [filepath.Glob], but gives up where a part of the pattern has too many matches to look inside.
func glob(pattern string) (found []string, sure bool) {
	if dir := filepath.Dir(pattern); dir != pattern && strings.ContainsAny(dir, "*?[") {
		if above, sure := glob(dir); !sure || len(above) == 0 || len(above) > maxMatches {
			return nil, sure && len(above) == 0
		}
	}
	found, _ = filepath.Glob(pattern) // a bad pattern matches nothing
	return found, true
}
