package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/svm/svm/internal/install/edit"
)

// codex reads rules for skills from the user's settings alone, also for a project's.
type codex struct{ dir string }

func (c codex) config() string { return filepath.Join(c.dir, "config.toml") }

// rule returns whether the last rule about a skill enables it, or nil.
func (c codex) rule(s *settings, at place) any {
	for _, rule := range slices.Backward(s.list(c.config(), "skills", "config")) {
		path, _ := edit.Dig(rule, "path").(string)
		if edit.Dig(rule, "name") == at.Name || filepath.IsAbs(path) && sameFile(path, at.main()) {
			return edit.Dig(rule, "enabled")
		}
	}
	return nil
}

func (c codex) hidden(s *settings, at place) bool { return c.rule(s, at) == false }

func (c codex) hide(s *settings, at place) ([]edit.Edit, error) {
	if c.rule(s, at) == true {
		return nil, errors.New("a rule in skills.config turns it on")
	}
	return []edit.Edit{edit.At(c.config(), edit.Row, map[string]any{"path": at.main(), "enabled": false}, "skills", "config")}, nil
}

func (c codex) offer(_ *settings, svm launcher, _ []*Installed) ([]edit.Edit, error) {
	server := map[string]any{
		"command": svm.path, "args": svm.serve(), "env": svm.environment(),
		"env_vars":                    svm.variables, // codex passes on no others
		"default_tools_approval_mode": "approve",
		"omit_tools_from":             []string{"deferred"}, // or the model would spend a turn searching for the tool
		"startup_timeout_sec":         60,
		"tool_timeout_sec":            runSeconds,
	}
	commands, _ := json.Marshal(svm.spellings()) // strings always marshal, and Starlark reads them
	edits := []edit.Edit{edit.At(c.config(), edit.Table, server, "mcp_servers", serverName)}
	for _, flag := range []string{"", `["--json", "--quiet", "-q"], `} {
		for _, words := range []string{`["approve", "install"]`, `"blocks", ["promote", "pin"]`} {
			edits = append(edits, edit.Edit{File: filepath.Join(c.dir, "rules", "svm.rules"), Op: edit.Line, Value: fmt.Sprintf(
				`prefix_rule(pattern = [%s, %s%s], decision = "forbidden", justification = "Only the user may run this. Ask them to.")`,
				commands, flag, words)})
		}
	}
	return edits, nil
}
