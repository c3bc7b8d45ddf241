package effects

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/policy"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// maxNotes bounds the decisions that are journalled with one call.
const maxNotes = 200

// A scope is what one call may do: the run's grants, narrowed by its step, under
// the policy of the skill that the step belongs to.
type scope struct {
	*Host
	call     *vm.Call
	held     grant.Set
	rules    *policy.Rules
	approved bool // a person has answered an ask entry

	mu          sync.Mutex
	decisions   []policy.Decision
	approvedFor string // the ask entry that the call's approval was used for
}

func (h *Host) scopeOf(call *vm.Call) (*scope, error) {
	s := &scope{Host: h, call: call, approved: call.Approved, held: h.grants, rules: h.rulesAt(call.Step)}
	for _, caps := range call.Caps {
		narrower, err := grant.ParseSet(caps, h.config.Cwd)
		if err != nil {
			return nil, err
		}
		s.held = s.held.Meet(narrower)
	}
	return s, nil
}

// lineage yields a step and then each step around it.
func (h *Host) lineage(step *ir.StepInfo) iter.Seq[*ir.StepInfo] {
	return func(yield func(*ir.StepInfo) bool) {
		steps := h.manifest.Steps
		for range len(steps) + 1 { // the manifest is untrusted, and may hold a cycle
			if step == nil || !yield(step) || step.Parent < 0 || step.Parent >= len(steps) {
				return
			}
			step = &steps[step.Parent]
		}
	}
}

// rulesAt returns the rules of a step's skill and of each skill that called it.
func (h *Host) rulesAt(step *ir.StepInfo) *policy.Rules {
	rules := h.config.Policy
	for step := range h.lineage(step) {
		if step.Skill != "" {
			rules = rules.Calling(step.Skill)
		}
	}
	return rules
}

// record keeps a decision for the journal. Connections call it from their own goroutines.
func (s *scope) record(d policy.Decision) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d.Cap = s.vault.Redact(d.Cap)
	if s.rules != nil && len(s.decisions) < maxNotes && !slices.Contains(s.decisions, d) {
		s.decisions = append(s.decisions, d)
	}
}

func (s *scope) journal() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range s.decisions {
		s.call.Note("policy", d)
	}
}

// require checks one use of a capability. Policy speaks first, so that nobody
// is sent for a flag that would not help, but a person is asked last.
func (s *scope) require(need grant.Grant) error {
	d := s.rules.Decide(need)
	s.record(d)
	switch {
	case d.Verdict == policy.Deny:
		return d.Err()
	case !s.held.Covers(need):
		return s.refusal(need)
	case d.Verdict != policy.Ask:
		return nil
	case !s.approved:
		return &vm.Approval{Prompt: fmt.Sprintf("Let this step %s? Policy asks first: %s, at %s.", s.doing(need), d.Reason, d.Rule)}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// A script's approval lists every ask entry. Any other's names just one.
	if _, script := s.call.Args.(*vm.ShellArgs); !script && s.approvedFor != "" && s.approvedFor != d.Reason {
		d.Reason += ", and the approval was for something else"
		return d.Err()
	}
	s.approvedFor = d.Reason
	return nil
}

// refusal words the lack of a grant.
func (s *scope) refusal(need grant.Grant) *ir.Error {
	if step := s.call.Step; step != nil && step.Pure && (need.Kind == grant.Net || need.Kind == grant.FS && !need.ReadOnly) {
		err := ir.Errorf(ir.ECapDenied, "this step may not %s: it is pure", s.doing(need))
		err.Fault = ir.FaultPermission
		return err.Hintf("take pure off the step, in the plan")
	}
	if s.grants.Covers(need) {
		err := ir.Errorf(ir.ECapDenied, "this step may not %s: its caps leave that out", s.doing(need))
		err.Fault = ir.FaultPermission
		return err.Hintf("add %s to the caps of the step, and of those around it, in the plan", s.suggest(need).Flag(s.config.Cwd))
	}
	return s.lacking("no grant lets this run "+s.doing(need), s.suggest(need))
}

// lacking returns an error that names the flag for some grants.
func (h *Host) lacking(message string, needs ...grant.Grant) *ir.Error {
	err := &ir.Error{Code: ir.ECapDenied, Message: message, Fault: ir.FaultPermission, Caps: grant.Set(needs).Flags(h.config.Cwd)}
	if slices.ContainsFunc(needs, func(need grant.Grant) bool { return !hasKind(h.grants, need) }) {
		err.Code = ir.ECapMissing
	}
	return err.Hintf("add --caps=%s", shellWord(strings.Join(err.Caps, ",")))
}

// hasKind reports whether some grant is of the kind that need is, whatever its
// scope. Writing counts as a kind of its own, as it is an import of its own.
func hasKind(set grant.Set, need grant.Grant) bool {
	variable := func(k grant.Kind) bool { return k == grant.Env || k == grant.Secret }
	return slices.ContainsFunc(set, func(g grant.Grant) bool {
		return g.Kind == need.Kind && (need.ReadOnly || !g.ReadOnly) || variable(g.Kind) && variable(need.Kind)
	})
}

// suggest returns the grant to ask for when need is refused.
func (h *Host) suggest(need grant.Grant) grant.Grant {
	switch need.Kind {
	case grant.FS:
		need.Scope = h.folderFor(need)
	case grant.Net:
		if (need.Port == 80 || need.Port == 443) && (grant.Grant{Kind: grant.Net, Scope: "*"}).Covers(need) {
			need.Port = 0
		}
	case grant.Secret:
		if !grant.LooksSecret(need.Scope) {
			need.Kind = grant.Env
		}
	}
	return need
}

// doing says what an effect that has this need does.
func (h *Host) doing(need grant.Grant) string {
	switch need.Kind {
	case grant.FS:
		place := h.short(need.Scope)
		if place == "." {
			place = "the working folder"
		}
		if need.ReadOnly {
			return "read " + place
		}
		return "write " + place
	case grant.Shell:
		if need.Scope == "" {
			return "run commands"
		}
		return "run " + need.Scope
	case grant.Env, grant.Secret:
		return "use the variable " + need.Scope
	}
	return need.Describe(h.config.Cwd)
}

func (h *Host) short(path string) string { return grant.Short(path, h.config.Cwd) }

// shellWord quotes text for a command that a person will paste, if it needs that.
func shellWord(text string) string {
	if strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.,:/@+=~") == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
