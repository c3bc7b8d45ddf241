package policy

import (
	"fmt"
	"slices"

	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/ir"
)

// Verdicts of a [Decision]. Allow only means that the policy does not object:
// the run still needs the grant.
const (
	Allow = "allow"
	Ask   = "ask"
	Deny  = "deny"
)

// A Decision is the policy's answer about one thing, with its grounds.
type Decision struct {
	Cap     string `json:"cap"`
	Verdict string `json:"verdict"`
	Reason  string `json:"reason"`
	Rule    ir.Pos `json:"rule,omitzero"` // the line that decided
}

// Err returns a refusal as an error.
func (d Decision) Err() *ir.Error {
	err := ir.Errorf(ir.EPolicyDenied, "policy refuses %s: %s", d.Cap, d.Reason)
	err.Fault = ir.FaultPermission
	return err.Hintf("no flag lifts this; the rule is at %s", d.Rule)
}

// An Entry is one item of a deny or ask list.
type Entry struct {
	Grant      grant.Grant
	WritesOnly bool   // fs: reading is not affected
	Command    string // sh: the program and any further words, as in a never rule
	Text       string // as written
	Pos        ir.Pos

	rule *rule
}

// Catches reports whether all of need falls under the entry.
func (e Entry) Catches(need grant.Grant) bool {
	g := e.Grant
	switch g.Kind {
	case grant.FS:
		g.Scope, need.Scope = grant.Fold(g.Scope), grant.Fold(need.Scope)
		if e.WritesOnly && need.ReadOnly {
			return false
		}
	case grant.Shell:
		if e.Command != g.Scope {
			return false // only some uses of the program
		}
	case grant.Net:
		if g.Scope == "*" {
			g.Scope = need.Scope // addresses too, unlike in a grant
		}
	case grant.Secret:
		g.Kind = grant.Env // or the wider grant would get round it
	}
	return g.Covers(need)
}

// remainder returns a grant for the uses of the entry's path or program that it leaves out, or nil.
func (e Entry) remainder() *grant.Grant {
	rest := e.Grant
	if rest.ReadOnly = e.WritesOnly; e.WritesOnly || rest.Kind == grant.Shell && e.Command != rest.Scope {
		return &rest
	}
	return nil
}

// Decision returns the decision that the entry makes about what.
func (e Entry) Decision(verdict, what string) Decision {
	return Decision{Cap: what, Verdict: verdict, Rule: e.Pos, Reason: verdict + " lists " + e.Text + e.rule.because()}
}

// Decide judges one use of a capability. A deny entry wins over everything, and
// a ceiling over an ask entry.
func (r *Rules) Decide(need grant.Grant) Decision {
	what := need.String()
	if d, ok := r.caught(Deny, need); ok {
		return d
	}
	allowed := Decision{Cap: what, Verdict: Allow, Reason: "no rule limits it"}
	for _, rule := range r.all() {
		if !rule.capped {
			continue
		}
		if !rule.allow.Covers(need) {
			return Decision{Cap: what, Verdict: Deny, Rule: rule.allowPos, Reason: "allow does not list it" + rule.because()}
		}
		allowed.Reason, allowed.Rule = "every allow list covers it", rule.allowPos
	}
	if d, ok := r.caught(Ask, need); ok {
		return d
	}
	return allowed
}

func (r *Rules) caught(verdict string, need grant.Grant) (Decision, bool) {
	for _, rule := range r.all() {
		for _, e := range rule.entries(verdict) {
			if e.Catches(need) {
				return e.Decision(verdict, need.String()), true
			}
		}
	}
	return Decision{}, false
}

func (r *rule) entries(verdict string) []Entry {
	if verdict == Ask {
		return r.ask
	}
	return r.deny
}

func (r *rule) because() string {
	if r.reason == "" {
		return ""
	}
	return " (" + r.reason + ")"
}

// Entries returns the [Deny] or the [Ask] entries, for those who must enforce
// them where no single use can be judged, as inside a script.
func (r *Rules) Entries(verdict string) []Entry {
	var all []Entry
	for _, rule := range r.all() {
		all = append(all, rule.entries(verdict)...)
	}
	return all
}

// Confines reports whether a rule limits files or hosts, which only a sandbox
// can hold a script to.
func (r *Rules) Confines() bool {
	return slices.ContainsFunc(r.all(), func(r *rule) bool {
		return r.capped || slices.ContainsFunc(slices.Concat(r.deny, r.ask), func(e Entry) bool {
			return e.Grant.Kind == grant.FS || e.Grant.Kind == grant.Net
		})
	})
}

// Narrow returns the part of some grants that lies under every ceiling and is
// not wholly denied.
func (r *Rules) Narrow(grants grant.Set) grant.Set {
	for _, rule := range r.all() {
		if rule.capped {
			grants = grants.Meet(rule.allow)
		}
	}
	grants = slices.Clone(grants)
	for _, e := range r.Entries(Deny) {
		for i, g := range grants {
			if e.WritesOnly && e.Catches(g) {
				grants[i].ReadOnly = true
			}
		}
		grants = slices.DeleteFunc(grants, e.Catches)
	}
	return grants
}

// An Explanation says what a policy means for one subject.
type Explanation struct {
	Subject Subject   `json:"subject"`
	Files   []string  `json:"files"`
	Rules   []Summary `json:"rules"` // those that match
	Caps    []Finding `json:"caps"`
}

// A Summary is one rule.
type Summary struct {
	At     ir.Pos   `json:"at"`
	Reason string   `json:"reason,omitempty"`
	Allow  []string `json:"allow,omitzero"` // empty allows nothing; absent sets no ceiling
	Deny   []string `json:"deny,omitempty"`
	Ask    []string `json:"ask,omitempty"`
	Budget string   `json:"budget,omitempty"`
}

// A Finding is the decision about a grant. Its verdict is "partly" where a
// ceiling leaves only some of the grant.
type Finding struct {
	Decision
	Leaves []string   `json:"leaves,omitempty"` // what is left of it, if only part
	Except []Decision `json:"except,omitempty"` // the parts of it that are denied or asked about
}

// Explain gives the rules that match a subject and their decision about each of
// caps, which are written as for --caps in the folder cwd.
func (p *Policy) Explain(who Subject, caps []string, cwd string) (*Explanation, error) {
	rules := p.For(who, Spent{}, Spent{})
	out := &Explanation{Subject: who, Files: append([]string{}, p.Files...), Rules: []Summary{}, Caps: []Finding{}}
	texts := func(entries []Entry) (list []string) {
		for _, e := range entries {
			list = append(list, e.Text)
		}
		return list
	}
	for _, rule := range rules.all() {
		s := Summary{At: rule.pos, Reason: rule.reason, Deny: texts(rule.deny), Ask: texts(rule.ask), Budget: rule.describeBudget()}
		if rule.capped {
			s.Allow = rule.allow.Strings()
		}
		out.Rules = append(out.Rules, s)
	}
	for _, text := range caps {
		set, err := grant.ParseSet([]string{text}, cwd)
		if err != nil {
			return nil, err
		}
		for _, g := range set {
			out.Caps = append(out.Caps, rules.find(g))
		}
	}
	return out, nil
}

func (r *Rules) find(g grant.Grant) Finding {
	f := Finding{Decision: r.Decide(g)}
	left := r.Narrow(grant.Set{g})
	if f.Verdict == Deny && len(left) > 0 {
		f.Verdict, f.Leaves = "partly", left.Strings()
		f.Reason = fmt.Sprintf("only part of it is left, since %s", f.Reason)
	}
	for _, verdict := range []string{Deny, Ask} {
		for _, e := range r.Entries(verdict) {
			if !e.Catches(g) && e.Touches(left) {
				f.Except = append(f.Except, e.Decision(verdict, e.Text))
			}
		}
	}
	return f
}

// Touches reports whether the entry bears on any part of some grants.
func (e Entry) Touches(grants grant.Set) bool {
	return slices.ContainsFunc(grants, func(g grant.Grant) bool {
		both, ok := grant.Meet(g, e.Grant)
		return e.Catches(g) || ok && (!e.WritesOnly || !both.ReadOnly)
	})
}
