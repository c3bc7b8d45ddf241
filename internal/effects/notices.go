package effects

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/policy"
	"github.com/svm/svm/internal/toolchain"
)

// withheld returns the needs for those of some variables that the user has set,
// that the script did not get, and that a grant would give it.
func (s *script) withheld(names []string) (needs grant.Set) {
	for _, name := range names {
		need := variable(name)
		if s.environ[name] == "" || s.held.Covers(need) || slices.Contains(needs, need) || s.turn.State.Variables[name].Values != nil {
			continue
		}
		if s.rules.Decide(need).Verdict != policy.Deny && toolchain.Getenv(s.variables(), name) == "" {
			needs = append(needs, need)
		}
	}
	return needs
}

// refusedVariables looks for a variable that the script's errors call missing
// only because it was not granted.
func (s *script) refusedVariables(output string) error {
	signs := failureSigns()
	var names []string
	for line := range strings.Lines(output) {
		if signs.unset.MatchString(line) {
			names = append(names, signs.variable.FindAllString(line, -1)...)
		}
	}
	return s.requireAll(s.withheld(slices.DeleteFunc(names, func(name string) bool {
		return slices.Contains(strings.Fields("HOME TMPDIR PWD OLDPWD SHELL SHLVL HOSTNAME"), name) // the sandbox or bash sets them
	})))
}

// notice adds to a hint what the sandbox changed for a script without making it
// fail: nothing else would tell why a variable was empty, or where a file went.
func (s *script) notice(hint string) string {
	var notes []string
	if hint != "" {
		notes = append(notes, hint)
	}
	for _, need := range s.withheld(slices.Concat(s.info().Unassigned, s.info().Demanded)) {
		refusal := s.refusal(need)
		notes = append(notes, fmt.Sprintf("$%s was empty, since %s; %s", need.Scope, refusal.Message, refusal.Hint))
	}
	if kept := s.keptPrivate(); kept != nil {
		notes = append(notes, fmt.Sprintf("%s went to the run's private home, not the user's; to write there, start a run with --caps=%s",
			s.short(kept[0].Scope), shellWord(strings.Join(kept.Flags(s.config.Cwd), ","))))
	}
	return strings.Join(notes, "; ")
}

// keptPrivate returns the grants for what the script wrote under ~ and the user
// will not find there. Names with a leading dot are left out, as tools' own state.
func (s *script) keptPrivate() (needs grant.Set) {
	for _, path := range s.info().Writes {
		name, inHome := strings.CutPrefix(path, "~/")
		if !inHome || strings.HasPrefix(name, ".") || s.turn.Home != "" || realHome() == "" {
			continue
		}
		written := grant.Real(filepath.Join(s.home(), name))
		need := grant.Grant{Kind: grant.FS, Scope: filepath.Join(realHome(), name)}
		if _, err := os.Lstat(written); err == nil && grant.Within(written, grant.Real(s.home())) && !needs.Covers(need) {
			needs = append(needs, need)
		}
	}
	return needs
}
