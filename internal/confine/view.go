//go:build unix

package confine

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// An access is what a child may do under a path. Of two at one path, the greater wins.
type access uint8

const (
	absent   access = iota // not there, though a deeper rule may be
	readable               // read and execute
	writable               // a grant, where protection applies
	scratch                // the run's own
	hidden
)

// A rule gives an access to a canonical path and all under it, up to the next rule.
type rule struct {
	path   string
	access access
	source string // where the content lies on the host, if anywhere
	isDir  bool
}

// A view is the file system as one child sees it.
type view struct {
	rules map[string]rule
	links map[string]string // the symbolic links on the way to the rules' paths
	seen  map[string]sight  // every path on the way
	meant *sync.Map         // where each granted path led when the sandbox first saw it
	root  string            // goes before a path to look at it, if there is an overlay
	protection
}

// A sight is what lay at a host path when a view was made. It is zero if nothing did.
type sight struct {
	id     fileID
	isDir  bool
	found  bool   // something other than a link
	target string // of a link
}

type fileID struct{ device, inode uint64 }

// newView resolves paths on top of base, which holds the system's.
func newView(base *view, paths Paths, dir string, private ...string) *view {
	room := 2 * len(base.rules)
	v := &view{rules: make(map[string]rule, room), links: maps.Clone(base.links), meant: base.meant, root: base.root, seen: make(map[string]sight, room)}
	var hide []string
	for _, p := range paths.Hide {
		real := v.canonical(p)
		hide = append(hide, real)
		v.rules[real] = rule{path: real, access: hidden, isDir: v.look(real).isDir}
	}
	grant := func(r rule) {
		// The host's /proc would show its processes and lead to their files.
		if !within(r.path, "/proc") && !slices.ContainsFunc(hide, func(h string) bool { return within(r.path, h) }) &&
			(r.access == writable || v.at(r.path).access == absent) {
			v.set(r)
		}
	}
	for _, r := range v.find(paths.Write, writable) {
		grant(r)
	}
	reads := append(v.find(paths.Read, readable), base.sorted()...)
	slices.SortStableFunc(reads, byPath)
	for _, r := range reads {
		grant(r)
	}
	for _, r := range v.find(paths.Expose, readable) {
		v.set(r)
	}
	for _, r := range v.find(private, scratch) {
		v.set(r)
	}
	v.protect(paths, dir)
	return v
}

// systemView returns the paths that every child may read.
func systemView(paths []string) *view {
	v := &view{rules: map[string]rule{}, links: map[string]string{}, meant: new(sync.Map), seen: map[string]sight{}}
	for _, r := range v.find(paths, readable) {
		v.set(r)
	}
	return v
}

// find returns a rule for each of the paths that exists and leads where it
// first did: a step must not move the next one's grant by leaving a link.
func (v *view) find(paths []string, a access) (rules []rule) {
	for _, p := range paths {
		real := v.canonical(p)
		if first, _ := v.meant.LoadOrStore(p, real); first != real {
			continue
		}
		if there := v.look(real); there.found {
			rules = append(rules, rule{path: real, access: a, source: real, isDir: there.isDir})
		}
	}
	return rules
}

// canonical resolves a host path, and notes the links on the way.
func (v *view) canonical(p string) string {
	return canonicalWith(p, func(name string) string {
		target := v.look(name).target
		if target != "" {
			v.links[name] = target
		}
		return target
	})
}

// look asks the system about each path only once.
func (v *view) look(p string) sight {
	s, seen := v.seen[p]
	if seen {
		return s
	}
	var stat unix.Stat_t
	if err := unix.Lstat(v.root+p, &stat); err == nil && stat.Mode&unix.S_IFMT == unix.S_IFLNK {
		s.target, _ = os.Readlink(v.root + p)
	} else if err == nil {
		s = sight{id: fileID{uint64(stat.Dev), stat.Ino}, isDir: stat.Mode&unix.S_IFMT == unix.S_IFDIR, found: true} //nolint:unconvert // the type varies by system
	}
	v.seen[p] = s
	return s
}

func (v *view) set(r rule) {
	if old, ok := v.rules[r.path]; !ok || r.access > old.access {
		v.rules[r.path] = r
	}
}

// at returns the rule that governs a canonical path.
func (v *view) at(p string) rule {
	for {
		if r, ok := v.rules[p]; ok || p == "/" {
			return r
		}
		p = parent(p)
	}
}

// sorted returns the rules, each after those above it.
func (v *view) sorted() []rule {
	rules := slices.AppendSeq(make([]rule, 0, len(v.rules)), maps.Values(v.rules))
	slices.SortFunc(rules, byPath)
	return rules
}

func byPath(a, b rule) int { return cmp.Compare(a.path, b.path) }

func (a access) visible() bool { return a != absent && a != hidden }

func (v *view) canRead(p string) bool { return v.at(canonical(p, nil)).access.visible() }

// parent is path.Dir for a canonical path, without the cost of cleaning it.
func parent(p string) string { return p[:max(1, strings.LastIndexByte(p, '/'))] }

// within reports whether a canonical path is dir or lies under it.
func within(p, dir string) bool {
	return strings.HasPrefix(p, dir) && (len(p) == len(dir) || dir == "/" || p[len(dir)] == '/')
}

// canonical resolves the links in a host path whose tail need not exist, and
// notes them in links unless that is nil.
func canonical(p string, links map[string]string) string {
	return canonicalWith(p, func(name string) string {
		target, err := os.Readlink(name)
		if err == nil && links != nil {
			links[name] = target
		}
		return target
	})
}

func canonicalWith(p string, readlink func(string) string) string {
	real, err := resolve(p, func(name string, _ bool) (string, error) { return readlink(name), nil })
	if errors.Is(err, syscall.ELOOP) {
		return path.Clean(p)
	}
	return real
}

// resolve walks an absolute path as the kernel does. readlink returns the
// target of a link to follow, or "" for anything else.
func resolve(p string, readlink func(name string, last bool) (string, error)) (string, error) {
	const maxLinks = 40
	done, links := "/", 0
	for p != "" {
		var part string
		part, p, _ = strings.Cut(p, "/")
		if part == "" || part == "." {
			continue
		}
		if part == ".." {
			done = parent(done)
			continue
		}
		next := strings.TrimSuffix(done, "/") + "/" + part
		target, err := readlink(next, p == "")
		if err != nil {
			return "", err
		}
		if target == "" {
			done = next
			continue
		}
		if links++; links > maxLinks {
			return "", syscall.ELOOP
		}
		if target[0] == '/' {
			done = "/"
		}
		p = strings.TrimRight(target+"/"+p, "/")
	}
	return done, nil
}
