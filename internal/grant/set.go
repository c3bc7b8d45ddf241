package grant

import (
	"slices"
	"strings"
)

// A Set allows whatever one of its grants does.
type Set []Grant

// ParseSet reads grants, one to a string, and follows the links in their paths.
//
// A link inside another writable grant is not followed: a run could have put it
// there, and would gain its target the next time that the grants are read.
func ParseSet(texts []string, dir string) (Set, error) {
	var set Set
	for _, text := range texts {
		if strings.TrimSpace(text) == "" {
			continue
		}
		g, err := Parse(text, dir)
		if err != nil {
			return nil, err
		}
		set = append(set, g)
	}
	var writable []string
	for _, g := range set {
		if g.Kind == FS && !g.ReadOnly {
			writable = append(writable, Real(g.Scope))
		}
	}
	var out Set
	for _, g := range set {
		if g.Kind == FS {
			own := Real(g.Scope)
			g.Scope = resolve("", g.Scope, func(link string) bool {
				return !slices.ContainsFunc(writable, func(top string) bool { return top != own && Within(link, top) })
			})
		}
		if !slices.Contains(out, g) {
			out = append(out, g)
		}
	}
	return out, nil
}

// Covers reports whether some grant allows need.
func (s Set) Covers(need Grant) bool {
	return slices.ContainsFunc(s, func(g Grant) bool { return g.Covers(need) })
}

// CoversAll reports whether s allows all that other does.
func (s Set) CoversAll(other Set) bool {
	return !slices.ContainsFunc(other, func(need Grant) bool { return !s.Covers(need) })
}

// Of returns the grants of the given kinds.
func (s Set) Of(kinds ...Kind) Set {
	return slices.DeleteFunc(slices.Clone(s), func(g Grant) bool { return !slices.Contains(kinds, g.Kind) })
}

// Meet returns what both sets allow.
func (s Set) Meet(other Set) Set {
	var out Set
	for _, a := range s {
		for _, b := range other {
			if g, ok := Meet(a, b); ok && !slices.Contains(out, g) {
				out = append(out, g)
			}
		}
	}
	return out
}

// Strings returns the grants in a form that means the same in any folder.
func (s Set) Strings() []string {
	out := make([]string, len(s))
	for i, g := range s {
		out[i] = g.String()
	}
	return out
}

// Flags returns the grants as a person in dir, a path without links, would type them.
func (s Set) Flags(dir string) []string {
	out := make([]string, len(s))
	for i, g := range s {
		out[i] = g.Flag(dir)
	}
	return out
}
