package evidence

import (
	"cmp"
	"net/url"
	"path/filepath"
	"strconv"

	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/shell"
)

// Needs returns the permissions that a call is seen to have used, in an attempt
// whose working folder is cwd. Of a script these are the programs that it names:
// no source shows which files it touched.
func (c Call) Needs(cwd string) (needs []grant.Grant) {
	switch c.Kind {
	case Shell:
		if info, err := shell.Analyse(c.Target); err == nil {
			for _, program := range info.Programs {
				needs = append(needs, grant.Grant{Kind: grant.Shell, Scope: program})
			}
		}
	case Read, Write:
		if path, err := grant.Abs(c.Target, cwd); err == nil {
			needs = append(needs, grant.Grant{Kind: grant.FS, Scope: filepath.Clean(path), ReadOnly: c.Kind == Read})
		}
	case Fetch:
		if u, err := url.Parse(c.Target); err == nil && u.Hostname() != "" {
			port, _ := strconv.Atoi(cmp.Or(u.Port(), "0")) // Parse has checked it
			needs = append(needs, grant.Grant{Kind: grant.Net, Scope: grant.Host(u.Hostname()), Port: port})
		}
	case Env:
		needs = append(needs, grant.Grant{Kind: grant.Env, Scope: c.Target})
	case Tool:
		if c.Receipt.Run != "" { // an agent's own tools need no grant
			needs = append(needs, grant.Grant{Kind: grant.MCP, Scope: c.Target})
		}
	}
	return needs
}
