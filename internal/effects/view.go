package effects

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/svm/svm/internal/confine"
	"github.com/svm/svm/internal/effects/pathrule"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/ir"
)

// paths returns the files that a script may see.
func (s *script) paths(ctx context.Context) (confine.Paths, error) {
	p := confine.Paths{
		Read: slices.Clone(s.tools().Read), Expose: slices.Clone(s.environment().Expose()),
		Hide: s.hiddenFromScripts(), Protect: slices.Clone(s.protected()), ProtectGit: true,
	}
	if s.config.SkillDir != "" {
		p.Expose = append(p.Expose, s.config.SkillDir)
	}
	// A store inside a grant shows the run's private folders, which git add must pass over.
	for _, top := range s.config.Hidden {
		ignore := filepath.Join(top, ".gitignore")
		if !s.reach.Covers(grant.Grant{Kind: grant.FS, Scope: grant.Real(top), ReadOnly: true}) {
			continue
		}
		if info, err := os.Lstat(ignore); err == nil && info.Mode().IsRegular() {
			p.Expose = append(p.Expose, ignore)
		}
	}
	if cache := s.cache(); cache != "" {
		p.Write = append(p.Write, cache)
	}
	barred := s.barred(grant.FS)
	var frozen []string // paths inside which nothing may be written, whatever is named
	for _, e := range barred {
		frozen = append(frozen, e.Grant.Scope)
		if !e.WritesOnly {
			p.Hide = append(p.Hide, e.Grant.Scope)
		}
	}
	var tops []string
	for _, g := range s.reach.Of(grant.FS) {
		if s.dry.real(g.Scope) != g.Scope || s.hidden(g.Scope) {
			continue // a link has taken its place, and the sandbox would follow it
		}
		if !slices.ContainsFunc(tops, func(top string) bool { return grant.Within(g.Scope, top) }) {
			tops = append(tops, g.Scope)
		}
		// Listing a path as writable lifts its protection, which only a grant of the
		// run's own may do, and not a step's caps or a policy's ceiling.
		if g.ReadOnly || s.closed(g, g.Scope) != nil || slices.ContainsFunc(frozen, func(top string) bool { return grant.Within(g.Scope, top) }) {
			p.Read = append(p.Read, g.Scope)
		} else {
			p.Write = append(p.Write, g.Scope)
			if !slices.ContainsFunc(s.reach, func(wider grant.Grant) bool { return wider != g && wider.Covers(g) }) {
				if err := s.provideOnRecord(g.Scope); err != nil {
					return p, err
				}
			}
		}
	}
	p.Protect = append(p.Protect, frozen...)
	return p, s.applyNevers(ctx, &p, tops)
}

// findProtected returns what a wider grant does not make writable. That includes
// svm's own settings where they are links, as into a repository of dotfiles.
func (h *Host) findProtected() pathrule.Protected {
	more := slices.Concat(h.tools().Protect, h.config.Policy.Files())
	for _, top := range h.config.Hidden {
		entries, _ := os.ReadDir(top) // then it holds no settings either
		for _, entry := range entries {
			if entry.Type()&fs.ModeSymlink != 0 {
				more = append(more, filepath.Join(top, entry.Name()))
			}
		}
	}
	return pathrule.Protect(h.config.Cwd, more)
}

// applyNevers adds the skill's path rules. The sandbox takes paths, so patterns
// are looked for before each script.
func (s *script) applyNevers(ctx context.Context, p *confine.Paths, tops []string) error {
	var sought []neverPath
	var globs []pathrule.Glob
	for _, rule := range s.neverPaths {
		path, literal := rule.glob.Literal()
		if literal {
			p.Protect = append(p.Protect, path)
		}
		if !literal || !rule.writesOnly {
			sought, globs = append(sought, rule), append(globs, rule.glob)
		}
	}
	if len(globs) == 0 {
		return nil
	}
	found, err := pathrule.Find(ctx, globs, tops)
	if errors.Is(err, pathrule.ErrTooMany) {
		return ir.Errorf(ir.ELimit, "the skill's never rules cannot be enforced on more than %d granted files", pathrule.MaxSearch).
			Hintf("grant a smaller folder")
	}
	for i, matches := range found {
		p.Protect = append(p.Protect, matches...)
		if !sought[i].writesOnly {
			p.Hide = append(p.Hide, matches...)
		}
	}
	return err
}

// untouched is the time given to a file that only holds a grant's place.
func untouched() time.Time { return time.Unix(1, 0) }

// provide makes a granted path that does not exist yet, since only what exists
// can be granted to a child. A name with an extension is taken for a file. If
// no script uses it, Close removes it again.
func (h *Host) provide(path string) {
	all := &h.sandboxes
	all.mu.Lock()
	defer all.mu.Unlock()
	var missing []string
	for p := path; p != filepath.Dir(p); p = filepath.Dir(p) {
		if _, err := os.Lstat(p); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, p)
	}
	for _, p := range slices.Backward(missing) {
		var err error
		if p == path && namesFile(p) {
			var f *os.File
			if f, err = os.OpenFile(p, os.O_CREATE|os.O_EXCL, 0o666); err == nil {
				err = errors.Join(f.Close(), os.Chtimes(p, time.Time{}, untouched()))
			}
		} else {
			err = os.Mkdir(p, 0o777)
		}
		if err != nil {
			return // the script will meet the same obstacle, and report it
		}
		all.made = append(all.made, p)
	}
}

func namesFile(path string) bool {
	name := filepath.Base(path)
	extension := strings.TrimPrefix(filepath.Ext(strings.TrimPrefix(name, ".")), ".")
	return extension != "d" && strings.Trim(extension, "0123456789") != "" || strings.HasPrefix(name, ".") && strings.HasSuffix(name, "rc") || name == ".env"
}

// findCache returns the folder for build caches, or "". Code can be planted in such
// a cache, so each program has one for each working folder. A run whose grants
// overlap the store has none, as it must have all of the store hidden.
func (h *Host) findCache() string {
	if h.config.CacheDir == "" || h.config.Program == nil || slices.ContainsFunc(h.grants.Of(grant.FS), func(g grant.Grant) bool {
		return slices.ContainsFunc(h.config.Hidden, func(top string) bool { return grant.Within(top, g.Scope) || grant.Within(g.Scope, top) })
	}) {
		return ""
	}
	key := sha256.Sum256([]byte(h.config.Program.ID() + h.config.Cwd))
	return filepath.Join(h.config.CacheDir, fmt.Sprintf("%x", key[:12]))
}

// hiddenFromScripts returns the hidden folders. One that holds the build cache
// is hidden piece by piece, around it.
func (h *Host) hiddenFromScripts() (hide []string) {
	for _, top := range h.config.Hidden {
		entries, err := os.ReadDir(top)
		if err != nil || !grant.Within(h.cache(), top) {
			hide = append(hide, top)
			continue
		}
		for _, entry := range entries {
			if path := filepath.Join(top, entry.Name()); !grant.Within(h.cache(), path) && path != h.config.SkillDir {
				hide = append(hide, path)
			}
		}
	}
	return hide
}

// furnishHome readies the private home. Granted parts of the real home are
// linked into it, so that ~/notes means in a script what it means in a grant.
func (h *Host) furnishHome() error {
	err := h.tools().Install(h.home())
	if cache := h.cache(); err == nil && cache != "" {
		err = os.MkdirAll(cache, 0o700)
	}
	var root *os.Root
	if err == nil {
		root, err = os.OpenRoot(h.home())
	}
	if err != nil {
		return ir.Errorf(ir.EStore, "cannot prepare the run's private home: %v", err)
	}
	defer root.Close()
	home := realHome()
	var link func(name string)
	link = func(name string) {
		// Where a link cannot be made, the full path still works.
		if info, err := root.Lstat(name); err != nil && !h.hidden(filepath.Join(home, name)) {
			_ = root.MkdirAll(filepath.Dir(name), 0o700)
			_ = root.Symlink(filepath.Join(home, name), name)
		} else if err == nil && info.IsDir() {
			entries, _ := os.ReadDir(filepath.Join(home, name))
			for _, entry := range entries {
				// Tools have to write their caches, and the grant may only read.
				if entry.Name() != ".cache" && entry.Name() != ".npm" {
					link(filepath.Join(name, entry.Name()))
				}
			}
		}
	}
	for _, g := range h.grants.Of(grant.FS) {
		if both, ok := grant.Meet(g, grant.Grant{Kind: grant.FS, Scope: home}); ok && home != "" {
			name, _ := filepath.Rel(home, both.Scope) // it lies inside
			link(name)
		}
	}
	return nil
}

// realHome returns the user's home folder without links, or "".
func realHome() string {
	home, err := os.UserHomeDir()
	if err != nil || !filepath.IsAbs(home) {
		return ""
	}
	return grant.Real(home)
}
