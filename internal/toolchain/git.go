package toolchain

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/ir"
)

// sharedGitSettings are those of the user's that a child gets: who they are and
// how files are treated. None holds a credential.
const sharedGitSettings = `user.name user.email author.name author.email committer.name committer.email
	init.defaultbranch core.autocrlf core.eol core.safecrlf core.quotepath core.whitespace safe.directory
	pull.rebase pull.ff push.default push.autosetupremote merge.conflictstyle rebase.autosquash rebase.autostash
	filter.lfs.clean filter.lfs.smudge filter.lfs.process filter.lfs.required`

const gitPatience = 10 * time.Second

func (f *finder) git(listed []string) {
	f.pass("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL", "EMAIL")
	f.set("GIT_CONFIG_NOSYSTEM", "1") // git stops if it finds the file and cannot read it
	f.set("GIT_ATTR_NOSYSTEM", "1")
	f.set("GIT_TERMINAL_PROMPT", "0")

	// Housekeeping in the background would be killed half-way, with its step.
	config := []byte("[gc]\n\tautoDetach = false\n[maintenance]\n\tautoDetach = false\n")
	settings := filepath.Join(f.folder("XDG_CONFIG_HOME", ".config"), "git")
	copies := map[string]string{"ignore": filepath.Join(settings, "ignore"), "attributes": filepath.Join(settings, "attributes")}
	top := cmp.Or(repositoryTop(f.dir), f.dir)
	shared := strings.Fields(sharedGitSettings)
	for fields := range slices.Chunk(listed, 3) {
		if len(fields) < 3 {
			break
		}
		origin := f.expand(strings.TrimPrefix(fields[1], "file:"), top)
		key, value, hasValue := strings.Cut(fields[2], "\n")
		switch users := fields[0] == "global" || fields[0] == "system"; {
		case key == "core.hookspath" && value != "":
			hooks := f.expand(value, top)
			if strings.HasSuffix(hooks, "/.husky/_") { // whose hooks run the files beside it
				hooks = filepath.Dir(hooks)
			}
			f.Protect = append(f.Protect, hooks)
		case strings.HasPrefix(key, "include") && strings.HasSuffix(key, ".path") && value != "":
			f.Protect = append(f.Protect, f.expand(value, filepath.Dir(origin)))
		case !users:
		case key == "core.excludesfile":
			copies["ignore"] = f.expand(value, top)
		case key == "core.attributesfile":
			copies["attributes"] = f.expand(value, top)
		case slices.Contains(shared, key):
			if !hasValue {
				value = "true"
			}
			config = append(config, gitSetting(key, value)...)
		}
	}
	f.Files[".gitconfig"] = config
	for name, source := range copies {
		if text := readSettings(source); text != "" && !f.inProject(source) {
			f.Files[".config/git/"+name] = []byte(text)
		}
	}
}

// listGitSettings returns the scope, origin and "key\nvalue" of each setting in
// turn. Only git knows which conditional includes apply to the working folder.
func (f *finder) listGitSettings() ([]string, error) {
	for _, dir := range filepath.SplitList(f.env["PATH"]) {
		git := filepath.Join(dir, "git")
		if !filepath.IsAbs(git) || !isProgram(git) || f.inProject(git) {
			continue
		}
		ctx, cancel := context.WithTimeout(context.Background(), gitPatience)
		// Listing runs nothing, and the hooks of a repository that is someone else's need protecting too.
		cmd := exec.CommandContext(ctx, git, "-c", "safe.directory=*", "config", "--list", "--null", "--show-scope", "--show-origin")
		cmd.Dir, cmd.Env, cmd.WaitDelay = f.dir, f.host.Env, time.Second
		output, err := cmd.Output() // git will say what is wrong with its settings when a step runs it
		cancel()
		if cmd.ProcessState != nil && !cmd.ProcessState.Exited() {
			return nil, ir.Errorf(ir.EEnvDepMissing, "git did not finish listing its settings (%v), so svm cannot tell which hooks to protect", err).
				Hintf("see why git config --list hangs or dies in this folder")
		}
		return strings.Split(string(output), "\x00"), nil
	}
	return nil, nil
}

func (f *finder) expand(path, base string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(f.home, rest)
	}
	return from(base, path)
}

func from(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

func gitSetting(key, value string) string {
	dot := strings.LastIndexByte(key, '.')
	section, subsection, nested := strings.Cut(key[:dot], ".")
	if nested {
		section += ` "` + subsection + `"`
	}
	value = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(value)
	return fmt.Sprintf("[%s]\n\t%s = \"%s\"\n", section, key[dot+1:], value)
}

// repositoryTop returns the top of the work tree that dir is in, or "".
func repositoryTop(dir string) string {
	for ; !disk.Exists(filepath.Join(dir, ".git")); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

// RepoGrant returns the one folder that git needs beyond dir, when dir is a
// subfolder of a repository, a linked worktree or a submodule; otherwise "".
// In a subfolder of a worktree or submodule git needs two, and RepoGrant of the
// first gives the second.
func RepoGrant(dir string) string {
	dir = resolved(dir)
	if top := repositoryTop(dir); top != dir {
		return top
	}
	pointer, ok := strings.CutPrefix(readSettings(filepath.Join(dir, ".git")), "gitdir:")
	if !ok {
		return ""
	}
	gitDir := from(dir, strings.TrimSpace(pointer))
	gitDir = resolved(from(gitDir, strings.TrimSpace(readSettings(filepath.Join(gitDir, "commondir")))))
	// The file could name any folder, so suggest only a repository.
	if info, err := os.Stat(filepath.Join(gitDir, "objects")); err != nil || !info.IsDir() || grant.Within(gitDir, dir) {
		return ""
	}
	return gitDir
}
