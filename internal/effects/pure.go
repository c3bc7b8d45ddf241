package effects

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/internal/confine"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/policy"
	"github.com/svm/svm/internal/purity"
	"github.com/svm/svm/internal/toolchain"
	"github.com/svm/svm/vm"
)

// Results keeps the results of pure scripts.
type Results interface {
	// Do returns what is kept under key. If nothing is, it calls work, keeps what
	// that returns unless it is nil, and returns nil.
	Do(ctx context.Context, key string, work func() []byte) ([]byte, error)
}

// Kinds of [vm.Note] on a pure script.
const (
	CachedNote   = "cached"   // it was not run; the data is true
	uncachedNote = "uncached" // its plan says that it is pure, and the data says why the cache was of no use
)

// maxProved bounds the files of a filter that is cached unasked. Hashing more
// would slow a quick one down.
const maxProved = 16 << 20

// A pureScript is one whose result is a function of what it can read.
type pureScript struct {
	*script
	spec     confine.Spec
	programs []string
	files    []string // all that it reads, if that is proved
	declared bool
}

// cached gives the result that the script gave before, if it is pure and all that
// it can read is the same. Otherwise it calls run. The script has been admitted,
// and the key holds its grants and rules, so only an equally entitled call gets a result.
func (s *script) cached(ctx context.Context, box *sandbox, spec confine.Spec, run func(confine.Spec) (any, error)) (result any, err error) {
	p := &pureScript{script: s, spec: spec, declared: s.call.Step != nil && s.call.Step.Pure && !s.call.ByModel}
	if p.declared && !p.namesSkill() {
		p.spec.Expose = slices.DeleteFunc(p.spec.Expose, func(path string) bool { return path == s.config.SkillDir })
	}
	if s.config.Results == nil || s.args.Background || !p.declared && !p.prove() {
		return run(p.spec)
	}
	key, before, why := p.key(ctx, box)
	if why != nil {
		if p.declared {
			s.call.Note(uncachedNote, s.vault.Redact(why.Error()))
		}
		return run(p.spec)
	}
	kept, waitErr := s.config.Results.Do(ctx, key, func() []byte {
		if result, err = run(p.spec); err != nil {
			return nil
		}
		if after, err := p.digest(ctx); err != nil || !after.Same(before) {
			return nil
		}
		return p.portable(result.(vm.ShellResult))
	})
	if waitErr != nil {
		return nil, waitErr
	}
	if kept == nil {
		return result, err
	}
	var earlier vm.ShellResult
	if json.Unmarshal(kept, &earlier) != nil {
		return run(p.spec)
	}
	s.call.Note(CachedNote, true)
	return earlier, nil
}

// prove looks for a proof that the script is pure, and for the files that it reads.
func (p *pureScript) prove() bool {
	if len(p.args.State) > 0 { // it could have redefined a command, or changed folder
		return false
	}
	programs, words, proved := purity.Filter(string(p.args.Script), p.turn.Values)
	p.programs = programs
	room := int64(maxProved)
	for _, word := range words {
		abs, _ := grant.Abs(word, p.config.Cwd) // fails only for ~
		path := grant.Real(abs)
		info, err := os.Lstat(path)
		// The sandbox shows other things than the host does outside the grants.
		readable := p.sees(grant.Grant{Kind: grant.FS, Scope: path, ReadOnly: true}) && !p.hidden(path) && !grant.Within(path, "/dev") ||
			p.config.SkillDir != "" && grant.Within(path, p.config.SkillDir)
		if strings.HasPrefix(word, "~") || strings.Contains(word, "..") || err == nil && !info.Mode().IsRegular() || !readable {
			return false
		}
		if p.files = append(p.files, path); err == nil {
			room -= info.Size()
		}
	}
	return proved && room >= 0
}

// key describes all that the script's result may depend on.
func (p *pureScript) key(ctx context.Context, box *sandbox) (string, *purity.Digest, error) {
	switch {
	case !p.vault.Empty():
		return "", nil, errors.New("the run has secrets")
	case p.declared && box.Tier() == confine.Unconfined:
		return "", nil, errors.New("it is not confined")
	case p.declared && slices.ContainsFunc(p.reach, func(g grant.Grant) bool { return g.Kind == grant.Net || g.Kind == grant.FS && !g.ReadOnly }):
		return "", nil, errors.New("it can write files or reach hosts")
	case p.declared:
		p.programs = p.info().Programs
	}
	programs, err := p.programVersions()
	if err != nil {
		return "", nil, err
	}
	digest, err := p.digest(ctx)
	if err != nil {
		return "", nil, err
	}
	var reach, barred []string
	for _, g := range p.reach.Of(grant.FS, grant.Shell) {
		g.ReadOnly = g.Kind == grant.FS
		reach = append(reach, g.String())
	}
	for _, e := range append(p.rules.Entries(policy.Deny), p.pending()...) {
		barred = append(barred, fmt.Sprint(e.Text, e.Grant))
	}
	for _, never := range p.manifest.Never {
		barred = append(barred, fmt.Sprintf("%q %q", never.Run, never.Path))
	}
	slices.Sort(reach)
	key, err := json.Marshal([]any{
		"script", p.args, p.config.Cwd, slices.Compact(reach), barred, box.Tier(), programs,
		[]byte(p.anonymous(strings.Join(p.spec.Env, "\x00"))), digest.Content(),
	})
	return string(key), digest, err
}

// programVersions identifies the programs that the script names, and the skill's libraries.
func (p *pureScript) programVersions() (versions []string, err error) {
	paths := append([]string{p.spec.Args[0]}, p.environment().Expose()...)
	for _, program := range p.programs {
		for _, dir := range filepath.SplitList(toolchain.Getenv(p.spec.Env, "PATH")) {
			path := filepath.Join(dir, program)
			if _, err := os.Stat(path); !p.declared && (!filepath.IsAbs(dir) || err == nil && grant.Within(grant.Real(path), p.config.Cwd)) {
				return nil, errors.New("the project may have its own " + program)
			}
			paths = append(paths, path)
		}
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			versions = append(versions, fmt.Sprint(path, info.Size(), info.ModTime().UnixNano()))
		}
	}
	return versions, nil
}

// digest sums up the files that the script reads or, without a proof, can read.
func (p *pureScript) digest(ctx context.Context) (*purity.Digest, error) {
	tops := slices.Clone(p.files)
	if p.declared {
		for _, g := range p.reach.Of(grant.FS) {
			tops = append(tops, g.Scope)
		}
		slices.Sort(tops)
		tops = slices.Compact(tops)
		tops = slices.DeleteFunc(slices.Clone(tops), func(path string) bool {
			return slices.ContainsFunc(tops, func(top string) bool { return top != path && grant.Within(path, top) })
		})
		tops = append(tops, p.home(), p.tmp())
		if p.namesSkill() {
			tops = append(tops, p.config.SkillDir)
		}
	} else if slices.Contains(p.programs, "jq") {
		tops = append(tops, filepath.Join(p.home(), ".jq"))
	}
	digest := purity.NewDigest()
	for _, top := range tops {
		skip := func(path string) bool {
			return path != top && (slices.Contains(p.config.Hidden, path) || top == p.tmp() && p.scaffolding(path))
		}
		if err := digest.Add(ctx, p.anonymous(top), top, skip); err != nil {
			return nil, err
		}
	}
	return digest, nil
}

// scaffolding reports whether a path in the private temporary folder is svm's
// own, which comes and goes with scripts: a watch, or a place to mount on.
func (p *pureScript) scaffolding(path string) bool {
	inside := "/tmp" + path[len(p.tmp()):]
	mounts := slices.Concat(p.spec.Read, p.spec.Write, p.spec.Expose, []string{p.spec.Dir, p.home(), "/tmp/.private"})
	entries, _ := os.ReadDir(path) // a file has none
	return strings.HasPrefix(inside, "/tmp/.svm-watch-") ||
		slices.ContainsFunc(mounts, func(mount string) bool { return grant.Within(mount, inside) }) &&
			!slices.ContainsFunc(entries, func(e os.DirEntry) bool { return !p.scaffolding(filepath.Join(path, e.Name())) })
}

// namesSkill reports whether the script may use the skill's files. One that does
// not is run without them, and so can share its result with other skills.
func (p *pureScript) namesSkill() bool {
	args, _ := json.Marshal(p.args) // they were read from JSON
	names := []string{filepath.Base(p.config.SkillDir), "CLAUDE_SKILL_DIR", "CLAUDE_PLUGIN_ROOT"}
	return p.config.SkillDir != "" && slices.ContainsFunc(names, func(name string) bool { return strings.Contains(string(args), name) })
}

// anonymous takes out the folders that differ from run to run and from skill to skill.
func (p *pureScript) anonymous(text string) string {
	for i, dir := range []string{p.config.StateDir, p.config.SkillDir, p.cache()} {
		if dir != "" {
			text = strings.ReplaceAll(text, dir, fmt.Sprint("\x01", i))
		}
	}
	return text
}

// portable returns a result as JSON if another run could use it. A failure may
// pass, and a large result belongs to the runs that name it.
func (p *pureScript) portable(result vm.ShellResult) []byte {
	text := string(result.Stdout.Text) + string(result.Stderr.Text) + string(result.State)
	if result.Code != 0 || result.Hint != "" || result.Stdout.Blob != nil || result.Stderr.Blob != nil || p.anonymous(text) != text {
		return nil
	}
	data, _ := json.Marshal(result) // its state came from the same encoder
	return data
}
