package effects

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/policy"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// pending returns the policy's ask entries that bear on the script and that
// nobody has approved. Until someone does, they are enforced like deny entries.
func (s *script) pending() []policy.Entry {
	if s.approved {
		return nil
	}
	return slices.DeleteFunc(s.rules.Entries(policy.Ask), func(e policy.Entry) bool { return !e.Touches(s.reach) })
}

// barred returns the entries of one kind that the script must be kept from.
func (s *script) barred(kind grant.Kind) []policy.Entry {
	return slices.DeleteFunc(append(s.rules.Entries(policy.Deny), s.pending()...), func(e policy.Entry) bool { return e.Grant.Kind != kind })
}

// sees reports whether the script has a capability now, with nobody left to ask.
func (s *script) sees(need grant.Grant) bool {
	verdict := s.rules.Decide(need).Verdict
	return s.reach.Covers(need) && (verdict == policy.Allow || verdict == policy.Ask && s.approved)
}

// admit decides whether the script may start, and returns the guard to watch it with.
func (s *script) admit() (*shell.Guard, error) {
	granted := s.reach.Of(grant.Shell)
	if len(granted) == 0 {
		return nil, s.refuseShell()
	}
	var programs []string
	for _, g := range granted {
		s.record(s.rules.Decide(g))
		programs = append(programs, g.Scope)
	}
	for _, g := range s.held.Of(grant.FS) {
		s.record(s.rules.Decide(g))
	}
	for _, e := range s.rules.Entries(policy.Deny) {
		if e.Touches(s.reach) {
			s.record(e.Decision(policy.Deny, e.Text))
		}
	}
	// What is forbidden is looked for first, so that nobody is asked in vain.
	never, functions := slices.Clone(s.manifest.Never), slices.Collect(maps.Keys(s.turn.State.Functions))
	var guard *shell.Guard
	for _, entries := range [][]policy.Entry{s.rules.Entries(policy.Deny), s.pending()} {
		if guard != nil && len(entries) == 0 {
			break
		}
		for _, e := range entries {
			if e.Command != "" {
				never = append(never, ir.Never{Run: e.Command, From: origin(e)})
			}
		}
		guard = shell.NewGuard(never, programs, slices.Contains(programs, ""))
		if err := guard.Check(s.turn.Text, functions); err != nil {
			return nil, s.rewordGuard(err, false)
		}
	}
	for _, e := range s.pending() {
		if s.mentions(e) {
			return nil, s.approval(e.Decision(policy.Ask, e.Text), false)
		}
	}
	return guard, nil
}

// origin marks a never rule as made from a policy's entry.
func origin(e policy.Entry) string {
	return fmt.Sprintf("policy entry %s at line %d", e.Command, e.Pos.Line)
}

// refuseShell words the lack of any shell, naming the programs where they are known.
func (s *script) refuseShell() error {
	if held := s.held.Of(grant.Shell); len(held) > 0 {
		return s.require(held[0]) // it was the policy that took it away
	}
	needs := grant.Set{{Kind: grant.Shell}}
	if info := s.info(); !info.Dynamic && len(info.Grants) > 0 {
		needs = nil
		for _, program := range info.Grants {
			needs = append(needs, grant.Grant{Kind: grant.Shell, Scope: program})
		}
	}
	return s.requireAll(needs)
}

// requireAll returns the error for some needs, naming all that are not granted at once.
func (s *scope) requireAll(needs grant.Set) error {
	var lacking grant.Set
	var doing []string
	var first error
	for _, need := range needs {
		err := s.require(need)
		var refusal *ir.Error
		switch {
		case errors.As(err, &refusal) && refusal.Caps == nil:
			return err // no flag would help
		case refusal != nil:
			if g := s.suggest(need); !lacking.Covers(g) {
				lacking, doing = append(lacking, g), append(doing, s.doing(need))
			}
		case first == nil:
			first = err
		}
	}
	if lacking != nil {
		return s.lacking("no grant lets this run "+strings.Join(doing, ", or "), lacking...)
	}
	return first
}

// rewordGuard traces the guard's refusal back to the policy or to the step's
// caps, where one of those is its cause.
func (s *script) rewordGuard(err error, ran bool) error {
	refusal := ir.AsError(err, ir.EPolicyDenied)
	for _, verdict := range []string{policy.Deny, policy.Ask} {
		for _, e := range s.rules.Entries(verdict) {
			if e.Command == "" || !strings.Contains(refusal.Message+refusal.Hint, origin(e)) {
				continue
			}
			d := e.Decision(verdict, e.Text)
			if verdict == policy.Ask && !s.approved {
				return s.approval(d, ran)
			}
			s.record(d)
			return d.Err()
		}
	}
	var needs grant.Set
	for _, text := range refusal.Caps {
		if need, err := grant.Parse(text, s.config.Cwd); err == nil && need.Kind == grant.Shell {
			needs = append(needs, need)
		}
	}
	if cause := (*ir.Error)(nil); errors.As(s.requireAll(needs), &cause) && cause.Caps == nil {
		return cause
	}
	return refusal
}

// mentions reports whether the script's text shows that it will meet an ask
// entry. Asking before it starts saves running its first part twice.
func (s *script) mentions(e policy.Entry) bool {
	switch e.Grant.Kind {
	case grant.Shell:
		return e.Command == ""
	case grant.Net:
		return slices.ContainsFunc(s.info().Hosts, func(host string) bool {
			need, err := grant.Parse("net:"+host, "")
			return err == nil && e.Touches(grant.Set{need})
		})
	case grant.FS:
		return slices.ContainsFunc(slices.Concat(s.info().Paths, s.info().Writes), func(path string) bool {
			return e.Catches(grant.Grant{Kind: grant.FS, Scope: s.realPath(path), ReadOnly: !slices.Contains(s.info().Writes, path)})
		})
	}
	return slices.ContainsFunc(slices.Concat(s.info().Unassigned, s.info().Defaulted, s.info().Demanded), func(name string) bool {
		return e.Catches(variable(name))
	})
}

// approval asks a person about a script. One answer lifts every ask entry for
// this call, so the question lists them all.
func (s *script) approval(d policy.Decision, ran bool) error {
	s.record(d)
	var lifted []string
	for _, e := range s.pending() {
		lifted = append(lifted, e.Text)
	}
	prompt := fmt.Sprintf("Let this script run with %s? Policy asks first: %s, at %s.", strings.Join(lifted, ", "), d.Reason, d.Rule)
	if ran {
		prompt += " It was stopped there, and will run again from its start."
	}
	prompt += "\n\n" + string(s.args.Script)
	for i, words := range s.args.Values {
		prompt += fmt.Sprintf("\n%s is %.500q", shell.Variable(i), words)
	}
	return &vm.Approval{Prompt: prompt}
}
