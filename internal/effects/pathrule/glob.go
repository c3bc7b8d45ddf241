// Package pathrule says which paths stay closed inside a grant: those that a
// skill's never rules name, and those through which a run could get code run
// outside its sandbox later.
package pathrule

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/internal/grant"
)

// A Glob matches paths, and all that lies under them, as in .gitignore: a
// pattern without a slash matches at any depth, any other starts at the working
// folder, and ** stands for any number of folders.
type Glob struct {
	cwd   string
	base  string   // the folder that names start from; empty for any depth
	names []string // the rest of the pattern
}

// Compile reads a pattern for a run in cwd.
func Compile(pattern, cwd string) (Glob, error) {
	pattern = strings.TrimSuffix(strings.TrimSuffix(pattern, "/**"), "/")
	if rest, ok := strings.CutPrefix(pattern, "$HOME/"); ok {
		pattern = "~/" + rest
	}
	if rest, ok := strings.CutPrefix(pattern, "**/"); ok || !strings.Contains(pattern, "/") && strings.Trim(pattern, "~.") != "" {
		return Glob{cwd: cwd, names: strings.Split(rest, "/")}, nil
	}
	names := strings.Split(pattern, "/")
	literal := slices.IndexFunc(names, isWild)
	if literal < 0 {
		literal = len(names)
	}
	start := "."
	if literal > 0 {
		start = strings.Join(names[:literal], "/") + "/"
	}
	base, err := grant.Abs(start, cwd)
	return Glob{cwd: cwd, base: grant.Real(base), names: names[literal:]}, err
}

func isWild(name string) bool { return strings.ContainsAny(name, "*?[") }

// Literal returns the one path that the glob names, if it has no wildcard. The
// path is relative if it holds at any depth.
func (g Glob) Literal() (string, bool) {
	return filepath.Join(g.base, filepath.Join(g.names...)), !slices.ContainsFunc(g.names, isWild)
}

// Match reports whether the glob covers a clean absolute path.
func (g Glob) Match(file string) bool {
	file = grant.Fold(file)
	if g.base != "" {
		base := grant.Fold(g.base)
		return grant.Within(file, base) && leads(g.names, split(file[len(base):]))
	}
	// The folders that hold the working folder are not what the rule is about.
	if cwd := grant.Fold(g.cwd); grant.Within(file, cwd) {
		file = file[len(cwd):]
	}
	return leads(append([]string{"**"}, g.names...), split(file))
}

func split(file string) []string {
	return strings.FieldsFunc(file, func(r rune) bool { return r == filepath.Separator })
}

// leads reports whether patterns match the first of names.
func leads(patterns, names []string) bool {
	reached := make([]bool, len(names)+1) // by how many names are used up
	reached[0] = true
	for _, pattern := range patterns {
		if pattern == "**" {
			for i := range names {
				reached[i+1] = reached[i+1] || reached[i]
			}
			continue
		}
		pattern = grant.Fold(pattern)
		inGo := strings.ReplaceAll(pattern, "[!", "[^")
		for i := len(names) - 1; i >= 0; i-- {
			ok, _ := path.Match(inGo, names[i]) // a malformed pattern matches only itself
			reached[i+1] = reached[i] && (ok || pattern == names[i])
		}
		reached[0] = false
	}
	return slices.Contains(reached, true)
}

// MaxSearch is the most entries that [Find] looks at.
const MaxSearch = 500_000

// ErrTooMany says that a search passed [MaxSearch].
var ErrTooMany = errors.New("too many files")

// Find returns, for each glob, what it matches under tops. A matching link
// counts as its target. Installed packages and git's objects are not searched.
func Find(ctx context.Context, globs []Glob, tops []string) ([][]string, error) {
	found := make([][]string, len(globs))
	for i, g := range globs {
		if g.base != "" && len(g.names) == 0 {
			found[i] = []string{g.base}
		}
	}
	seen := 0
	visit := func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // what svm cannot list, its children cannot
		}
		if seen++; seen > MaxSearch {
			return ErrTooMany
		}
		enter := false
		for i, g := range globs {
			switch {
			case len(g.names) == 0:
			case !g.Match(file):
				enter = enter || g.base == "" || grant.Within(file, g.base) || grant.Within(g.base, file)
			case !g.Match(filepath.Dir(file)) || slices.Contains(tops, file):
				found[i] = append(found[i], grant.Real(file))
			}
		}
		if entry.IsDir() && (!enter || entry.Name() == "node_modules" || strings.HasSuffix(file, "/.git/objects") || file == "/proc" || file == "/sys") {
			return fs.SkipDir
		}
		return ctx.Err()
	}
	for _, top := range tops {
		if err := filepath.WalkDir(top, visit); err != nil {
			return nil, err
		}
	}
	return found, nil
}
