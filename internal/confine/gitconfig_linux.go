//go:build amd64 || arm64

package confine

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/internal/vocab"
)

// harmlessSettings matches the git settings that a child may change, as
// section.key or section.*.key. None names a program or a file to load.
var harmlessSettings = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(` + strings.Join([]string{
		`core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|symlinks|precomposeunicode` +
			`|autocrlf|eol|safecrlf|quotepath|longpaths|whitespace|sparsecheckout|sparsecheckoutcone)`,
		`extensions\.(objectformat|refstorage|relativeworktrees|worktreeconfig)`,
		`(user|author|committer)\.(name|email)`,
		`remote\.\*\.(url|pushurl|fetch|push|mirror|tagopt|prune|promisor|partialclonefilter|gh-resolved)`,
		`branch\.\*\.(remote|pushremote|merge|rebase|description|gh-merge-base)`,
		`submodule\.\*\.(url|active|branch)`,
		`(color|advice)\.(\*\.)?[a-z]+`,
		`submodule\.active|remote\.pushdefault|init\.defaultbranch|index\.sparse|gc\.auto|rerere\.(enabled|autoupdate)`,
		`(column|status|feature|stash|grep|versionsort)\.[a-z]+`,
		`diff\.(algorithm|renames|renamelimit|colormoved|colormovedws|mnemonicprefix|noprefix|context|submodule|indentheuristic)`,
		`merge\.(renames|renamelimit|log|stat|autostash|directoryrenames)|commit\.(verbose|cleanup|status)|(branch|tag)\.sort`,
		`branch\.(autosetupmerge|autosetuprebase)|fetch\.(prunetags|writecommitgraph|parallel)|core\.(abbrev|commentchar|untrackedcache|commitgraph)`,
		`pull\.(rebase|ff)|push\.(default|autosetupremote|followtags)|fetch\.prune|merge\.(ff|conflictstyle)`,
		`rebase\.(autosquash|autostash|updaterefs|stat)|(commit|tag)\.gpgsign|lfs\.repositoryformatversion`,
	}, "|") + `)$`)
})

var (
	gitSection = vocab.Pattern(`^\[([A-Za-z0-9-]+)( "[^"\\]*")?\]$`)
	gitSetting = vocab.Pattern(`^([A-Za-z][A-Za-z0-9-]*)[ \t]*=[ \t]*(.*)$`)
)

// harmlessEdit reports whether two versions of a git config file differ only in
// harmless settings. A submodule's file also says where its work tree is.
func harmlessEdit(before, after string, submodule bool) bool {
	return slices.Equal(weightyLines(before, submodule), weightyLines(after, submodule))
}

// weightyLines returns, each with its section, the lines that are not plainly
// harmless. A line that git might read otherwise than this does counts as one,
// and so does all that follows it in its section.
func weightyLines(config string, submodule bool) (lines []string) {
	header, section, continued := "", "", false
	for line := range strings.SplitSeq(config, "\n") {
		text := strings.Trim(line, " \t\r")
		odd := continued || strings.HasSuffix(text, `\`) || strings.ContainsAny(text, "\r\x00")
		continued = strings.HasSuffix(text, `\`)
		if !odd {
			if text == "" || text[0] == '#' || text[0] == ';' {
				continue
			}
			if m := gitSection().FindStringSubmatch(text); m != nil {
				header, section = text, strings.ToLower(m[1])
				if m[2] != "" {
					section += ".*"
				}
				continue
			}
			if m := gitSetting().FindStringSubmatch(text); m != nil {
				if !harmlessSetting(section+"."+strings.ToLower(m[1]), m[2], submodule) {
					lines = append(lines, header+"\n"+line)
				}
				continue
			}
		}
		lines = append(lines, header+"\n"+line)
		header, section = "", ""
	}
	return lines
}

func harmlessSetting(name, value string, submodule bool) bool {
	if name == "core.worktree" {
		return submodule && strings.HasPrefix(value, "../")
	}
	if strings.HasSuffix(name, "url") || strings.HasSuffix(name, "remote") || name == "remote.pushdefault" {
		// helper::address runs a program, and a leading dash is an option to one.
		plain := strings.NewReplacer(`"`, "", `\`, "", "[::1]", "").Replace(value)
		if strings.Contains(plain, "::") || strings.HasPrefix(plain, "-") {
			return false
		}
	}
	return harmlessSettings().MatchString(name)
}
