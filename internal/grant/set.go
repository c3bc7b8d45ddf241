package grant

import (
	"slices"
	"strings"

	"github.com/svm/svm/ir"
)

// A Set allows whatever one of its grants does.
type Set []Grant

// ParseSet reads grants, one to a string, and follows the links in their paths.
//
// A link inside another writable grant is not followed: a run could have put it
// there, and would gain its target the next time that the grants are read.
func ParseSet(texts []string, dir string) (Set, error) {
	if len(texts) > maxSet {
		return nil, ir.Errorf(ir.ELimit, "%d grants are more than the limit of %d", len(texts), maxSet).
			Hintf("name folders in place of their files, and hosts as *.example.com")
	}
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
	real := map[string]string{}
	var writable []string
	for _, g := range set {
		if g.Kind != FS {
			continue
		}
		if real[g.Scope] = Real(g.Scope); !g.ReadOnly {
			writable = append(writable, real[g.Scope])
		}
	}
	var out Set
	have := map[Grant]bool{}
	for _, g := range set {
		if own := real[g.Scope]; g.Kind == FS && own != g.Scope {
			g.Scope = resolve("", g.Scope, func(link string) bool {
				return !slices.ContainsFunc(writable, func(top string) bool { return top != own && Within(link, top) })
			})
		}
		if !have[g] {
			out, have[g] = append(out, g), true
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
	have := map[Grant]bool{}
	for _, a := range s {
		for _, b := range other {
			if g, ok := Meet(a, b); ok && !have[g] {
				out, have[g] = append(out, g), true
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
