package effects

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/internal/confine"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/needs/envcheck"
	"github.com/svm/svm/internal/policy"
	"github.com/svm/svm/internal/toolchain"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// signs are what failures look like in the output of common tools. The sandbox
// makes an ungranted file look absent, so output is the only witness to that.
// It is untrusted, and can at most make svm suggest a grant.
type signs struct {
	absent, denied, writing, notFound, module, quoted *regexp.Regexp
	unset, variable                                   *regexp.Regexp
	faults                                            []faultSign
}

type faultSign struct {
	fault string
	sign  *regexp.Regexp
}

var failureSigns = sync.OnceValue(func() signs {
	re := regexp.MustCompile
	denied := re(`(?i)permission denied|read-only file system|operation not permitted|resource busy|\bE(ACCES|ROFS|PERM)\b`)
	module := re(`No module named '?[\w.]+|Cannot find (module|package) '[^./]`)
	return signs{
		absent:   re(`(?i)no such file|not a directory|\bENOENT\b|does not exist|not found|nonexistent|(cannot|can't|could not|unable to) (open|find|read|access|stat)`),
		denied:   denied,
		writing:  re(`(?i)read-only|\bEROFS\b|^(tee|mkdir|touch):|(cannot|can't|could not|unable to|failed to) (create|touch|write|remove|move|make|lock)|for writing`),
		notFound: re(`(?m)([^\s:]+): (?:command )?not found$|^env: [‘']?([^\s:’']+)[’']?: No such file`),
		module:   module,
		quoted:   re("'[^']+'|\"[^\"]+\"|‘[^’]+’|`[^`']+[`']"),
		unset:    re(`(?i)unbound variable|parameter (null or )?not set|KeyError|\b(un)?set\b|not defined|is required|missing|env(ironment)? var`),
		variable: re(`\b[A-Z][A-Z0-9_]{2,}\b`),
		faults: []faultSign{
			{ir.FaultRateLimit, re(`(?i)rate.?limit|too many requests|(error|status|http)\W{0,3}429\b`)},
			{ir.FaultNetwork, re(`(?i)could not resolve|connection (refused|reset|timed out)|network is unreachable|failure in name resolution|` +
				`failed to connect|\bE(CONNRESET|CONNREFUSED|TIMEDOUT|AI_AGAIN|NOTFOUND)\b|(error|status|http|response)\W{0,3}50[234]\b|handshake timeout`)},
			{ir.FaultTimeout, re(`(?i)timed out|deadline exceeded`)},
			{ir.FaultConflict, re(`CONFLICT \(|non-fast-forward|\(fetch first\)|\.lock': File exists|database is locked|(?i:address already in use)`)},
			{ir.FaultDependency, module},
			{ir.FaultPermission, re(denied.String() + `|authentication failed|(error|status|http)\W{0,3}40[13]\b`)},
			{ir.FaultDrift, re(`(?i)(unknown|unrecognized) (option|flag|argument|field|json field)|no such column|KeyError|jq: error.*cannot (index|iterate)`)},
			{ir.FaultFormat, re(`(?i)parse error|JSONDecodeError|invalid json|UnicodeDecodeError`)},
		},
	}
})

// judge turns a failure that a refusal caused into that refusal, so that the run
// blocks and can go on. Where the step or a model deals with failures itself,
// the refusal is only a hint.
func (s *script) judge(result vm.ShellResult, writes []confine.Refusal, confined bool) (any, error) {
	var cause error
	if result.Code == 0 {
		// A script may meet a refusal and still succeed, as curl does without -f, or any command in a pipe.
		cause = s.refusedHosts()
		if output := ending(result.Stderr); cause == nil && confined && !s.call.ByModel && mentionsFileError(output) {
			cause = s.refusedFiles(output, nil)
		}
		if cause == nil {
			result.Hint = s.notice(result.Hint)
			return result, nil
		}
	} else {
		output := ending(result.Stderr)
		if strings.TrimSpace(output) == "" {
			output = ending(result.Stdout) // after 2>&1
		}
		if cause = s.refusedHosts(); cause == nil && confined {
			cause = s.refusedFiles(output, writes)
		}
		if cause == nil {
			cause = s.missingProgram(output, result.Code)
		}
		if cause == nil {
			cause = s.refusedVariables(output)
		}
		if cause == nil {
			result.Fault, result.Hint = classify(output, result.Code), s.notice(result.Hint)
			return result, nil
		}
	}
	var refusal *ir.Error
	if !errors.As(cause, &refusal) {
		asked := s.decided(policy.Ask)
		return nil, s.approval(asked, true)
	}
	// Without its working folder, a failure says nothing that a step could branch on.
	blind := !hasKind(s.grants, grant.Grant{Kind: grant.FS, ReadOnly: true}) && (slices.Contains(refusal.Caps, "fs:.") || slices.Contains(refusal.Caps, "fs:.:ro"))
	if result.Code != 0 && (blind || !s.args.AnyOK && !slices.Contains(s.args.OK, result.Code)) && !s.call.ByModel {
		if last := complaint(ending(result.Stderr)); last != "" {
			refusal.Message += fmt.Sprintf(" (%.300s)", last)
		}
		return nil, refusal
	}
	result.Hint = s.vault.Redact(strings.TrimSuffix(refusal.Message+"; "+refusal.Hint, "; "))
	if result.Code != 0 {
		result.Fault = refusal.Fault
	}
	return result, nil
}

// mentionsFileError spares most scripts that succeed the cost of compiling the signs.
func mentionsFileError(output string) bool {
	return slices.ContainsFunc([]string{"No such file", "Permission denied", "Read-only file", "not a git repository"}, func(sign string) bool {
		return strings.Contains(output, sign)
	})
}

// complaint returns the line that best says why a script failed. Git adds advice after its own.
func complaint(output string) string {
	if i := strings.LastIndex("\n"+output, "\nfatal: "); i >= 0 {
		output, _, _ = strings.Cut(output[i:], "\n")
	}
	return lastLine(output)
}

// decided returns the last decision with a verdict.
func (s *scope) decided(verdict string) (last policy.Decision) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range s.decisions {
		if d.Verdict == verdict {
			last = d
		}
	}
	return last
}

func classify(output string, code int) string {
	if code == 124 { // of the timeout command
		return ir.FaultTimeout
	}
	for _, f := range failureSigns().faults {
		if f.sign.MatchString(output) {
			return f.fault
		}
	}
	return ""
}

func (s *script) refusedHosts() error {
	var needs grant.Set
	for _, r := range s.refused {
		if r.Addr.IsValid() {
			return s.refusedConnection(r)
		}
		needs = append(needs, address(r.Host, r.Port))
	}
	return s.requireAll(needs)
}

// refusedFiles looks for a path that the script failed on for want of a grant.
func (s *script) refusedFiles(output string, writes []confine.Refusal) error {
	signs := failureSigns()
	var needs grant.Set
	for _, w := range writes {
		// Tools try writes that they can do without, such as Python's of bytecode.
		if (signs.denied.MatchString(output) || signs.writing.MatchString(output)) && strings.Contains(output, filepath.Base(w.Path)) ||
			w.Protected && !strings.Contains(w.Path, "__pycache__") {
			needs = append(needs, grant.Grant{Kind: grant.FS, Scope: w.Path})
		}
	}
	troubled := false
	for line := range strings.Lines(output) {
		if signs.absent.MatchString(line) || signs.denied.MatchString(line) {
			needs, troubled = append(needs, s.pathsIn(strings.TrimSpace(line))...), true
		}
	}
	here := grant.Grant{Kind: grant.FS, Scope: s.config.Cwd, ReadOnly: s.info().ReadOnly}
	if strings.Contains(strings.ToLower(output), "not a git repository") {
		here.Scope = cmp.Or(toolchain.RepoGrant(here.Scope), here.Scope)
		// The top of a linked worktree leads on to the main .git folder, which needs no more.
		if outer := toolchain.RepoGrant(here.Scope); outer != "" && here.Scope != s.config.Cwd && grant.Within(s.config.Cwd, here.Scope) {
			needs = append(needs, grant.Grant{Kind: grant.FS, Scope: outer, ReadOnly: here.ReadOnly})
		}
		if _, err := os.Lstat(filepath.Join(here.Scope, ".git")); err == nil || here.Scope != s.config.Cwd {
			needs = append(needs, here)
		}
	} else if troubled && len(needs) == 0 && !slices.ContainsFunc(s.reach, func(g grant.Grant) bool {
		_, overlaps := grant.Meet(g, here)
		return overlaps
	}) && !signs.notFound.MatchString(output) {
		needs = append(needs, here)
	}
	for _, need := range needs {
		if _, own := s.ownFile(need); own {
			continue
		}
		if s.config.SkillDir != "" && grant.Within(need.Scope, s.config.SkillDir) {
			return nil // its files are read-only, whatever is granted
		}
		if err := s.closed(need, need.Scope); err != nil {
			return err
		}
	}
	return s.requireAll(slices.DeleteFunc(needs, func(need grant.Grant) bool { return s.hidden(need.Scope) }))
}

// pathsIn returns the paths in one line of an error that the sandbox is to blame for.
func (s *script) pathsIn(line string) (needs grant.Set) {
	signs := failureSigns()
	// A line starts with the name of the program that complains.
	segments := strings.Split(line, ": ")
	words := slices.Clone(segments[min(1, len(segments)-1):])
	for _, segment := range words {
		words = append(words, slices.DeleteFunc(strings.Fields(segment), func(word string) bool { return !strings.ContainsAny(word, "/.") })...)
	}
	for _, word := range append(signs.quoted.FindAllString(line, -1), words...) {
		word = strings.Trim(word, "'\"`‘’,;:()[]")
		if word == "" || word == "/" || len(word) > 4096 {
			continue
		}
		need := grant.Grant{Kind: grant.FS, Scope: s.realPath(word), ReadOnly: true}
		_, absent := os.Lstat(need.Scope)
		// Bash words a failed redirection alike for reading and for writing.
		redirected := segments[0] == "bash" && !s.info().ReadOnly && strings.Contains(string(s.args.Script), ">") &&
			len(segments) == 4 && (!slices.Contains(s.info().Paths, word) || slices.Contains(s.info().Writes, word))
		if signs.writing.MatchString(line) || redirected || slices.Contains(s.info().Writes, word) ||
			signs.denied.MatchString(line) && s.sees(need) && s.closed(need, need.Scope) == nil {
			need.ReadOnly = false
		}
		if absent != nil {
			// Any word could name a new file, so this one must stand where tools put paths.
			folder := grant.Grant{Kind: grant.FS, Scope: filepath.Dir(need.Scope), ReadOnly: true}
			_, noFolder := os.Lstat(folder.Scope)
			// Python and Node do not say what they opened a file for. If its folder is
			// out of sight, no grant to read would have helped.
			if !s.info().ReadOnly && strings.Contains(word, "/") && !grant.Within(word, s.home()) &&
				folder.Scope != "/tmp" && !s.sees(folder) && !s.alwaysVisible(folder.Scope) && !strings.HasPrefix(line, "bash:") {
				need.ReadOnly = false
			}
			if need.ReadOnly || noFolder != nil && !strings.Contains(line, "directory '") || strings.Contains(word, " ") && !strings.Contains(word, "/") ||
				!slices.Contains(segments, word) && !slices.Contains(signs.quoted.FindAllString(line, -1), "'"+word+"'") {
				continue
			}
		}
		if _, own := s.ownFile(need); own || need.ReadOnly && s.alwaysVisible(need.Scope) {
			continue
		}
		if !s.sees(need) || s.closed(need, need.Scope) != nil {
			needs = append(needs, need)
		}
	}
	return needs
}

// realPath returns the file on this machine that a script would mean by a path.
func (s *script) realPath(path string) string {
	if grant.Within(path, s.home()) {
		if _, err := os.Lstat(path); err != nil {
			path = "~" + path[len(s.home()):]
		}
	}
	abs, _ := grant.Abs(path, cmp.Or(string(s.turn.State.Folder), s.config.Cwd)) // without a home, ~ leads nowhere
	return grant.Real(cmp.Or(abs, s.home()))
}

// alwaysVisible reports whether every script can read a path, so that no grant would help.
func (h *Host) alwaysVisible(path string) bool {
	system := strings.Fields("/usr /bin /sbin /lib /lib64 /dev /proc /sys /System /Library")
	return slices.ContainsFunc(append(system, h.tools().Read...), func(top string) bool { return grant.Within(path, top) })
}

// missingProgram reports a command that bash could not find.
func (s *script) missingProgram(output string, code int) error {
	found := failureSigns().notFound.FindAllStringSubmatch(output, -1)
	if code != 127 || found == nil {
		return nil
	}
	last := found[len(found)-1]
	name := cmp.Or(last[1], last[2])
	needs := ir.Needs{Commands: []string{name}}
	if err := envcheck.Check(context.Background(), needs, envcheck.Machine{Dir: s.config.Cwd, Env: s.variables()}); err != nil {
		return err // with a hint for installing it here
	}
	return &ir.Error{
		Code: ir.EEnvDepMissing, Fault: ir.FaultDependency, Message: "the script cannot find the command " + name,
		Hint: "it is on your PATH: grant the folder that it is installed in, with --caps=fs:FOLDER:ro",
	}
}
