package pathrule

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/internal/grant"
)

// startup lists, wherever they are, the files that shells, agents and editors
// run or obey without being asked, and svm's own policy.
const startup = `
	.bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin .zlogout
	.kshrc .cshrc .tcshrc .envrc .config/fish .gitconfig .config/git .ssh
	.config/autostart .config/systemd Library/LaunchAgents
	.claude.json .mcp.json .claude/settings.json .claude/settings.local.json
	.claude/skills .claude/commands .claude/agents .claude/hooks .claude/plugins
	.cursor/mcp.json .cursor/hooks.json .cursor/cli.json .cursor/cli-config.json .cursor/skills
	.agents/skills .codex .pi .opencode opencode.json opencode.jsonc .config/opencode .gemini/settings.json
	.vscode/settings.json .vscode/tasks.json .vscode/mcp.json
	.svm`

// Protected lists paths that are not writable under a wider grant. A relative
// one holds at any depth.
type Protected []string

// Protect returns the standard protected paths and more. Where one in the
// working or home folder is a link, as with dotfiles kept in a repository, its
// target is protected too.
func Protect(cwd string, more []string) Protected {
	names := strings.Fields(filepath.FromSlash(startup))
	list := slices.Clone(names)
	home, _ := os.UserHomeDir()
	for _, dir := range slices.Compact([]string{cwd, home}) {
		if dir == "" {
			continue
		}
		dir = grant.Real(dir)
		for _, name := range names {
			first, _, _ := strings.Cut(name, string(filepath.Separator))
			if _, err := os.Lstat(filepath.Join(dir, first)); err != nil {
				continue
			}
			if path := filepath.Join(dir, name); grant.Real(path) != path {
				list = append(list, grant.Real(path))
			}
		}
	}
	for _, path := range more {
		list = append(list, grant.Real(path))
	}
	return list
}

// Holding returns the innermost protected path that a clean absolute path is or
// lies under, or "". It counts git's hooks and settings in as well.
func (p Protected) Holding(file string) string {
	for ; file != filepath.Dir(file); file = filepath.Dir(file) {
		folded := grant.Fold(file)
		if gitControls(folded) || slices.ContainsFunc(p, func(entry string) bool {
			entry = grant.Fold(entry)
			return folded == entry || !filepath.IsAbs(entry) && strings.HasSuffix(folded, string(filepath.Separator)+entry)
		}) {
			return file
		}
	}
	return ""
}

// gitControls reports whether a path tells git what to run or where to find
// the settings that do.
func gitControls(file string) bool {
	dir, name := filepath.Dir(file), filepath.Base(file)
	switch name {
	case ".git":
		// As a file it points to the repository. As a folder it is judged by its parts.
		info, err := os.Lstat(file)
		return err == nil && !info.IsDir()
	case "hooks", "config", "config.worktree", "commondir":
		if filepath.Base(dir) == ".git" {
			return true
		}
		slashed := filepath.ToSlash(dir)
		if strings.Contains(slashed, "/.git/modules/") || strings.Contains(slashed, "/.git/worktrees/") {
			return true
		}
		// A bare repository can have any name.
		_, noHead := os.Lstat(filepath.Join(dir, "HEAD"))
		_, noObjects := os.Lstat(filepath.Join(dir, "objects"))
		return noHead == nil && noObjects == nil
	}
	return false
}
