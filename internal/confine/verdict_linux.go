//go:build amd64 || arm64

package confine

import (
	"path"
	"slices"
	"strings"
)

// A change is a kind of thing that a child does to a path.
type change uint8

const (
	write      change = iota // create a file or alter its content
	attributes               // mode, owner, times
	makeFolder
	remove
	// graft moves a folder or a link to or from the path, or makes a link there,
	// which changes what every path under it means.
	graft
)

// protected reports whether a change to a canonical path in a grant is forbidden
// by the protected paths and names. Names match in any case, for file systems
// that ignore it.
func (v *view) protected(p string, c change) bool {
	// What lies at or above the nearest grant was named by it.
	named := len(v.at(p).path)
	for _, fixed := range v.fixed() {
		if len(fixed) > named && withinFold(p, fixed) || c == graft && withinFold(fixed, p) {
			return true
		}
	}
	if c == graft {
		for other := range v.rules {
			if within(other, p) {
				return true
			}
		}
	}
	if vendored(p) {
		return false
	}
	for _, name := range v.names {
		for above := p; len(above) > named; above = parent(above) {
			if endsWith(above, name) {
				return true
			}
		}
		for lead := path.Dir(name); c == graft && lead != "."; lead = path.Dir(lead) {
			if endsWith(p, lead) {
				return true
			}
		}
	}
	return false
}

// vendored reports whether a path belongs to installed packages. Those often
// ship their authors' editor settings, which nothing reads there.
func vendored(p string) bool {
	p += "/"
	return strings.Contains(p, "/node_modules/") || strings.Contains(p, "/site-packages/")
}

func withinFold(p, dir string) bool {
	return len(p) >= len(dir) && strings.EqualFold(p[:len(dir)], dir) && within(p, p[:len(dir)])
}

func endsWith(p, name string) bool {
	start := len(p) - len(name)
	return start > 0 && p[start-1] == '/' && strings.EqualFold(p[start:], name)
}

// A gitPart is the role of a path in a repository.
type gitPart uint8

const (
	gitOther   gitPart = iota
	gitEntry           // .git itself: a folder, or a file that points at one
	gitNested          // among the folders of submodules and linked worktrees
	gitHook            // the hooks folder or something in it
	gitConfig          // a file of settings
	gitPointer         // commondir, which says where settings and hooks are
)

// gitPart classifies a canonical path in a grant. A part that the grant names is gitOther.
func (v *view) gitPart(p string) gitPart {
	if !v.git {
		return gitOther
	}
	root := v.at(p).path
	parts := strings.Split(strings.ToLower(p), "/")
	named := strings.Count(strings.TrimSuffix(root, "/"), "/") // index of the grant's last part
	role := gitOther
	for i, part := range parts {
		if part != ".git" {
			continue
		}
		found, at := classifyGit(parts[i+1:])
		if i+at > named {
			role = max(role, found)
		}
	}
	return role
}

// classifyGit returns the role of the path below a .git folder, and how many
// of its parts decide it.
func classifyGit(parts []string) (gitPart, int) {
	if len(parts) == 0 {
		return gitEntry, 0
	}
	// A submodule's name has any number of parts, so look at each.
	nested := parts[0] == "modules" || parts[0] == "worktrees"
	for i, part := range parts {
		last := i == len(parts)-1
		switch {
		case part == "hooks":
			return gitHook, i + 1
		case last && (part == "config" || part == "config.worktree"):
			return gitConfig, i + 1
		case last && part == "commondir":
			return gitPointer, i + 1
		case !nested:
			return gitOther, 0
		case part == "refs" && !last && slices.Contains([]string{"heads", "tags", "remotes"}, parts[i+1]):
			return gitNested, len(parts) // a branch may have any name
		}
	}
	return gitNested, len(parts)
}
