// Package policy reads the files that set ceilings on runs, and decides by them.
//
// [Load] reads the files, and [Policy.For] picks the [Rules] of one run. A rule
// only ever takes away, and every matching rule holds, so neither a flag nor a
// repository's own file can widen what another file allows.
package policy

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/ir"
)

const (
	fileName = "policy.yaml"
	// ProjectFile is where a folder keeps the policy for runs in and under it.
	ProjectFile = ".svm/" + fileName
	maxFileSize = 1 << 20
)

// A Policy is the rules of all the files that apply in one working folder.
type Policy struct {
	Files []string // those that were found
	rules []*rule
}

type rule struct {
	pos    ir.Pos
	when   selector
	unless []selector
	reason string

	capped    bool // allow was given, though it may be empty
	allow     grant.Set
	allowPos  ir.Pos
	deny, ask []Entry
	budget    Spent // a negative field sets no limit
	budgetPos ir.Pos
}

// Load reads policy.yaml in svm's home folder, and .svm/policy.yaml in the
// working folder and each folder above it. None has to exist.
func Load(home, cwd string) (*Policy, error) {
	p := &Policy{}
	cwd = grant.Real(cwd)
	if err := p.read(filepath.Join(home, fileName), cwd); err != nil {
		return nil, err
	}
	for dir := cwd; ; dir = filepath.Dir(dir) {
		if err := p.read(filepath.Join(dir, ProjectFile), dir); err != nil {
			return nil, err
		}
		if dir == filepath.Dir(dir) {
			return p, nil
		}
	}
}

func (p *Policy) read(file, dir string) error {
	data, err := disk.ReadRegular(file, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return checkAbsent(file)
	} else if err != nil {
		return disk.Explain(ir.EUsage, "read the policy", file, err)
	}
	if slices.ContainsFunc(p.Files, func(f string) bool { return grant.Real(f) == grant.Real(file) }) {
		return nil
	}
	rules, err := parse(file, data, dir)
	p.Files, p.rules = append(p.Files, file), append(p.rules, rules...)
	return err
}

// checkAbsent refuses to go on without a policy that someone meant to be there.
func checkAbsent(file string) error {
	for _, name := range []string{file, filepath.Dir(file)} {
		if target, err := os.Readlink(name); err == nil && !disk.Exists(name) {
			return ir.Errorf(ir.EUsage, "this is a link to %s, which is not there, so the policy cannot be read", target).
				Hintf("mend or remove the link").At(ir.Pos{File: name})
		}
	}
	if misnamed := strings.TrimSuffix(file, ".yaml") + ".yml"; disk.Exists(misnamed) {
		return ir.Errorf(ir.EUsage, "a policy is not read under this name").Hintf("rename it to %s", fileName).At(ir.Pos{File: misnamed})
	}
	return nil
}

// A Subject is whom a run belongs to. What is unknown is left empty.
type Subject struct {
	Skill        string `json:"skill,omitempty"`   // the name that the skill gives itself
	Program      string `json:"program,omitempty"` // its identity, which it cannot choose
	Agent        string `json:"agent,omitempty"`
	Conversation string `json:"conversation,omitempty"`
}

// A selector holds patterns for each field of a [Subject]. None matches anything.
type selector struct{ skill, program, agent, conversation []string }

func (s selector) matches(who Subject) bool {
	// A slash is an ordinary character in a name, so * has to cross it.
	plain := func(text string) string { return strings.ReplaceAll(strings.ToLower(text), "/", "\x00") }
	fits := func(patterns []string, name string) bool {
		return patterns == nil || name != "" && slices.ContainsFunc(patterns, func(pattern string) bool {
			ok, _ := path.Match(plain(pattern), plain(name))
			return ok
		})
	}
	return fits(s.skill, who.Skill) && fits(s.program, who.Program) && fits(s.agent, who.Agent) && fits(s.conversation, who.Conversation)
}

func (r *rule) matches(who Subject) bool {
	return r.when.matches(who) && !slices.ContainsFunc(r.unless, func(s selector) bool { return s.matches(who) })
}

// Rules are a policy as it applies to one sitting of a run. Nil allows
// everything. They are safe for concurrent use.
type Rules struct {
	policy *Policy
	who    Subject
	rules  []*rule
	meter  *meter
}

// For returns the rules of a run that has spent run so far, while the other
// runs of its conversation have spent others. The run's clock starts now.
func (p *Policy) For(who Subject, run, others Spent) *Rules {
	if p == nil || len(p.rules) == 0 {
		return nil
	}
	r := &Rules{policy: p, who: who, meter: newMeter(run, others)}
	return r.Calling(who.Skill)
}

// Calling returns the rules inside a called skill: its own, on top of its caller's.
func (r *Rules) Calling(skill string) *Rules {
	if r == nil {
		return nil
	}
	inner := *r
	inner.who.Skill, inner.rules = skill, slices.Clone(r.rules)
	held := make(map[*rule]bool, len(r.rules))
	for _, rule := range r.rules {
		held[rule] = true
	}
	for _, rule := range r.policy.rules {
		if !held[rule] && rule.matches(inner.who) {
			inner.rules = append(inner.rules, rule)
		}
	}
	return &inner
}

// Files returns the files that the rules were read from.
func (r *Rules) Files() []string {
	if r == nil {
		return nil
	}
	return r.policy.Files
}

func (r *Rules) all() []*rule {
	if r == nil {
		return nil
	}
	return r.rules
}
