// Package skillenv keeps an environment of Python and npm libraries for each
// skill. [Propose] says what one would hold, [Build] installs that, confined,
// and [Find] gives a run what it needs to use it.
package skillenv

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/internal/needs"
	"github.com/svm/svm/internal/toolchain"
	"github.com/svm/svm/ir"
)

// The layout under the folder of environments is NAME/KEY/, which holds
// recordName and one folder for each build. A build is never changed once the
// record names it, so a run needs no lock to use one.
const (
	recordVersion = 1
	recordName    = "env.json"
	venvName      = "python"
	nodeName      = "node"
	hookName      = "resolve.cjs"
	pythonLock    = "requirements.lock"
)

type record struct {
	Version int      `json:"version"`
	Build   string   `json:"build"`
	Python  []string `json:"python,omitempty"`
	Node    []string `json:"node,omitempty"`
}

// Env is a built environment. A nil Env is valid and changes nothing.
type Env struct {
	// Dir holds all of it. A run mounts it read-only, as confine's Expose.
	Dir string `json:"dir"`
	// Python and Node are the requirements that it was built from.
	Python []string `json:"python,omitempty"`
	Node   []string `json:"node,omitempty"`
	// Locks are the files that pin every version and hash.
	Locks []string `json:"locks"`
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

func nameDir(envsDir string, p *ir.Program) string {
	return filepath.Join(envsDir, digest(p.Manifest.Name))
}

// homeOf returns a skill's folder. It goes by the libraries asked for as well
// as by name, so that an edit to the prose keeps the environment and another
// skill of the same name cannot put libraries into it.
func homeOf(envsDir string, p *ir.Program, libraries []needs.Library) string {
	var key strings.Builder
	for _, l := range libraries {
		fmt.Fprintln(&key, l.Kind, l.String())
	}
	return filepath.Join(nameDir(envsDir, p), digest(key.String()))
}

// Find returns the environment that has been built for a program, or nil.
func Find(envsDir string, p *ir.Program) (*Env, error) {
	if _, err := os.Stat(nameDir(envsDir, p)); envsDir == "" || errors.Is(err, fs.ErrNotExist) {
		return nil, nil // the usual case, settled without reading the skill
	}
	return load(homeOf(envsDir, p, needs.Libraries(p)))
}

func load(home string) (*Env, error) {
	data, err := os.ReadFile(filepath.Join(home, recordName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var r record
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if err == nil && (r.Version != recordVersion || !filepath.IsLocal(r.Build)) {
		err = fmt.Errorf("it has version %d, and this svm reads version %d", r.Version, recordVersion)
	}
	if err != nil {
		return nil, ir.Errorf(ir.EStore, "the skill's environment in %s cannot be read: %v", home, err).
			Hintf("build it again with svm env --rebuild")
	}
	e := &Env{Dir: filepath.Join(home, r.Build), Python: r.Python, Node: r.Node}
	var vital []string
	if len(r.Python) > 0 {
		e.Locks = append(e.Locks, filepath.Join(e.Dir, pythonLock))
		vital = append(vital, filepath.Join(e.Dir, venvName, "bin", "python"))
	}
	if len(r.Node) > 0 {
		e.Locks = append(e.Locks, filepath.Join(e.Dir, nodeName, "package-lock.json"))
		vital = append(vital, filepath.Join(e.Dir, hookName))
	}
	// One whose files or interpreter are gone counts as not built.
	if slices.ContainsFunc(vital, func(file string) bool { _, err := os.Stat(file); return err != nil }) {
		return nil, nil
	}
	return e, nil
}

// Expose returns the paths that a run must be able to read.
func (e *Env) Expose() []string {
	if e == nil {
		return nil
	}
	return []string{e.Dir}
}

// Apply returns a script's environment, as NAME=value, with entries appended
// that put the libraries and their programs within reach. The last of a name wins.
func (e *Env) Apply(env []string) []string {
	if e == nil {
		return env
	}
	env = slices.Clone(env)
	prepend := func(name, value, separator string) {
		if old := toolchain.Getenv(env, name); old != "" {
			value += separator + old
		}
		env = append(env, name+"="+value)
	}
	if len(e.Node) > 0 {
		modules := filepath.Join(e.Dir, nodeName, "node_modules")
		prepend("PATH", filepath.Join(modules, ".bin"), string(filepath.ListSeparator))
		prepend("NODE_PATH", modules, string(filepath.ListSeparator))
		prepend("NODE_OPTIONS", `--require="`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(e.Dir, hookName))+`"`, " ")
	}
	if len(e.Python) > 0 {
		prepend("PATH", filepath.Join(e.Dir, venvName, "bin"), string(filepath.ListSeparator))
	}
	return env
}
