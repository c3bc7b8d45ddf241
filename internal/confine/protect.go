//go:build unix

package confine

import (
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// protection is the part of a view that says what is protected inside grants.
type protection struct {
	// fixed returns canonical paths. They are looked for before the first change
	// in a grant, which most steps never make.
	fixed func() []string
	names []string // relative paths, protected at any depth
	git   bool
}

func (v *view) protect(paths Paths, dir string) {
	v.git = paths.ProtectGit
	var absolute []string
	for _, p := range paths.Protect {
		if path.IsAbs(p) {
			absolute = append(absolute, p)
		} else {
			v.names = append(v.names, path.Clean(p))
		}
	}
	v.fixed = sync.OnceValue(func() []string { return v.findFixed(absolute, dir) })
}

func (v *view) findFixed(absolute []string, dir string) (fixed []string) {
	// A protected name may be a link, as dotfile managers make. Then the link
	// and what it leads to are both protected.
	follow := func(p string) {
		links := map[string]string{}
		if real := canonical(p, links); !slices.Contains(fixed, real) {
			fixed = append(fixed, real)
		}
		fixed = slices.AppendSeq(fixed, maps.Keys(links))
	}
	for _, p := range absolute {
		follow(p)
	}
	roots := []string{canonical(dir, nil)}
	for _, r := range v.rules {
		if r.access == writable && r.isDir && r.path != roots[0] {
			roots = append(roots, r.path)
		}
	}
	for _, root := range roots {
		names := v.names
		if v.git {
			names = append(slices.Clip(names), ".git/config", ".git/hooks")
			hooks, _ := os.ReadDir(root + "/.git/hooks")
			for _, hook := range hooks {
				if hook.Type()&os.ModeSymlink != 0 {
					names = append(names, ".git/hooks/"+hook.Name())
				}
			}
		}
		var missing string // the names in one folder mostly stand together
		for _, name := range names {
			first, _, _ := strings.Cut(name, "/")
			if first == missing {
				continue
			}
			if err := syscall.Lstat(root+"/"+first, new(syscall.Stat_t)); err != nil {
				missing = first
				continue
			}
			if p := path.Join(root, name); canonical(p, nil) != p {
				follow(p)
			}
		}
	}
	return fixed
}
