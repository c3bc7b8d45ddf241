package hostcalls

import "github.com/svm/svm/internal/grant"

// Grants are what a run is allowed. The zero value allows nothing.
type Grants struct{ set grant.Set }

// ParseGrants reads grants, one to a string, such as "fs:./tmp" and "sh:git".
// Relative paths start at cwd.
func ParseGrants(caps []string, cwd string) (Grants, error) {
	set, err := grant.ParseSet(caps, cwd)
	return Grants{set}, err
}

// Strings returns the grants with absolute paths, to be stored and parsed again.
func (g Grants) Strings() []string { return g.set.Strings() }
