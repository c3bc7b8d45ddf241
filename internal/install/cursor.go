package install

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/install/edit"
)

// cursor has no setting that turns a skill off. A link in its own folder can be
// set aside with no harm to the skill or to other agents; nothing else can.
type cursor struct{ dir string }

func (cursor) hidden(_ *settings, at place) bool { return false }

func (c cursor) hide(s *settings, at place) ([]edit.Edit, error) {
	own := filepath.Join(c.dir, "skills")
	if at.Project != "" {
		own = filepath.Join(at.Project, ".cursor", "skills")
	}
	target, err := os.Readlink(at.Dir)
	if err != nil {
		target = setAside(s.ledger)[at.Dir]
	}
	shared, _ := os.Readlink(own)
	if target == "" || shared != "" || filepath.Dir(at.Dir) != own || s.git.tracks(at.Dir) {
		return nil, errors.New("Cursor cannot turn a skill off, and this is not an untracked link in its own folder") //nolint:staticcheck // a name
	}
	return []edit.Edit{{File: at.Dir, Op: edit.Unlink, Value: target}}, nil
}

// setAside returns the targets of the links that a ledger has removed.
func setAside(ledger edit.Ledger) map[string]string {
	targets := map[string]string{}
	for _, e := range ledger.Edits {
		if e.Op == edit.Unlink {
			targets[e.File] = e.Value
		}
	}
	return targets
}

func (c cursor) offer(_ *settings, svm launcher, _ []*Installed) ([]edit.Edit, error) {
	// Cursor does not start a user's servers in the workspace.
	server := map[string]any{"type": "stdio", "command": svm.path, "args": append(svm.serve(), "--dir", "${workspaceFolder}"), "env": svm.environment()}
	edits := []edit.Edit{edit.At(filepath.Join(c.dir, "mcp.json"), edit.Own, server, "mcpServers", serverName)}
	// Only its command line keeps permissions in a file, which has other required keys.
	if file := filepath.Join(c.dir, "cli-config.json"); disk.Exists(file) {
		edits = append(edits, edit.At(file, edit.Append, "Mcp("+serverName+":*)", "permissions", "allow"))
		for _, command := range svm.spellings() {
			for _, arguments := range withheld() {
				edits = append(edits, edit.At(file, edit.Append, "Shell("+command+":"+arguments+")", "permissions", "deny"))
			}
		}
	}
	return edits, nil
}
