package effects

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/policy"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// A want is a grant that the entry asks for, as far as its inputs make it known.
type want struct {
	need     grant.Grant
	ask      grant.Grant // what to suggest
	required bool
	guess    bool // any grant of the kind may turn out to do
	step     *ir.StepInfo
}

func (w want) metBy(set grant.Set) bool {
	return set.Covers(w.need) || w.guess && hasKind(set, w.need)
}

func (h *Host) wants(in vm.Input) (wants []want) {
	i := slices.IndexFunc(h.manifest.Entries, func(e ir.EntryInfo) bool { return e.Name == in.Entry })
	if i < 0 && in.Entry == "" && len(h.manifest.Entries) == 1 {
		i = 0
	}
	if i < 0 {
		return nil
	}
	entry := h.manifest.Entries[i]
	for _, asked := range entry.Wants {
		g, err := grant.Parse(asked.Cap, h.config.Cwd)
		if err != nil {
			continue // the call itself will say what is wrong
		}
		w := want{need: g, ask: g, required: asked.Required, guess: asked.Guess, step: &ir.StepInfo{Parent: -1}}
		if asked.Step >= 0 && asked.Step < len(h.manifest.Steps) {
			w.step = &h.manifest.Steps[asked.Step]
		}
		switch g.Kind {
		case grant.Env, grant.Secret:
			w.need, w.guess = variable(g.Scope), false
		case grant.Shell:
			// Filters such as grep come with any sh: grant. The script's own check
			// decides about the rest, since the program may stand on a branch.
			if info, err := shell.Analyse(shell.Quote(g.Scope)); g.Scope != "" && err == nil && len(info.Grants) > 0 {
				w.required, w.guess = w.required && !hasKind(h.grants, g), false
			}
		case grant.FS:
			w.need.Scope = grant.Real(g.Scope)
			if w.ask = w.need; !w.guess {
				w.ask = h.suggest(w.need)
			}
		}
		needs := h.fromInput(g, inputTexts(entry, in, asked.Input))
		for _, need := range needs {
			wants = append(wants, want{need: need, ask: h.suggest(need), required: w.required, step: w.step})
		}
		if needs == nil {
			wants = append(wants, w)
		}
	}
	return slices.DeleteFunc(wants, func(w want) bool {
		if !w.need.ReadOnly {
			return false
		}
		// A script may yet make the file in its private /tmp.
		_, absent := os.Lstat(w.need.Scope)
		return h.config.SkillDir != "" && grant.Within(w.need.Scope, h.config.SkillDir) ||
			absent != nil && h.Offers(ir.ImportShell) && grant.Within(w.need.Scope, "/tmp") && !grant.Within(w.need.Scope, h.config.Cwd)
	})
}

// inputTexts returns an input's value, or its default, if that is a string or a list of them.
func inputTexts(entry ir.EntryInfo, in vm.Input, name string) []string {
	value := in.Inputs[name]
	for _, field := range entry.Inputs {
		if value == nil && field.Name == name && field.Type != nil {
			value = field.Type.Default
		}
	}
	var one string
	var list []string
	if json.Unmarshal(value, &one) == nil && one != "" {
		return []string{one}
	}
	_ = json.Unmarshal(value, &list) // any other value names nothing
	return list
}

// fromInput returns the needs that some paths or URLs make, in the manner of like.
func (h *Host) fromInput(like grant.Grant, texts []string) (needs grant.Set) {
	for _, text := range texts {
		switch like.Kind {
		case grant.FS:
			if path, err := grant.Abs(text, h.config.Cwd); err == nil && text != "" {
				needs = append(needs, grant.Grant{Kind: grant.FS, Scope: grant.Real(path), ReadOnly: like.ReadOnly})
			}
		case grant.Net:
			if u, err := url.Parse(strings.TrimSpace(text)); err == nil && u.Host != "" {
				if need, err := grant.Parse("net:"+u.Host, ""); err == nil {
					needs = append(needs, need)
				}
			}
		}
	}
	return needs
}

// holds reports whether some grants meet a want. A host without a port is
// wanted on one of the usual two.
func (w want) holds(set grant.Set) bool {
	if w.need.Kind == grant.Net && w.need.Port == 0 {
		return slices.ContainsFunc([]int{80, 443}, func(port int) bool {
			w.need.Port = port
			return w.metBy(set)
		})
	}
	return w.metBy(set)
}

// Missing returns every grant that the entry wants and the run does not hold, as
// they would be given to --caps. None of them is covered by another.
func (h *Host) Missing(in vm.Input) []string {
	return h.unmet(h.wants(in)).Flags(h.config.Cwd)
}

func (h *Host) unmet(wants []want) (lacking grant.Set) {
	// What is known for certain comes first, since it may settle the guesses.
	for _, guesses := range []bool{false, true} {
		for _, w := range wants {
			settled := w.guess && w.need.Kind == grant.Shell && w.need.Scope != "" && hasKind(lacking, w.need)
			if w.guess != guesses || w.holds(h.grants) || settled || lacking.Covers(w.ask) || w.need.Kind == grant.FS && h.hidden(w.need.Scope) {
				continue
			}
			lacking = append(slices.DeleteFunc(lacking, w.ask.Covers), w.ask)
		}
	}
	return lacking
}

// Preflight reports, before a run's first effect, all that it is sure to lack:
// grants, leave from the policy, confinement, and what the skill needs of this
// machine. The error is an [ir.Error] for which [vm.Blocks] is true.
func (h *Host) Preflight(ctx context.Context, in vm.Input) error {
	if err := h.dry.prepare(); err != nil {
		return err
	}
	wants := h.wants(in)
	var problems []*ir.Error
	var short []want
	for _, w := range wants {
		if !w.required {
			continue
		}
		rules := h.rulesAt(w.step)
		if d := rules.Decide(w.need); d.Verdict == policy.Deny && !w.guess && !w.holds(rules.Narrow(grant.Set{w.need})) ||
			w.holds(h.grants) && !w.holds(rules.Narrow(h.grants)) {
			if d.Verdict != policy.Deny { // the guess is allowed, but not what is granted in its place
				d = rules.Decide(h.grants.Of(w.need.Kind)[0])
			}
			problems = append(problems, d.Err())
		} else if !w.holds(h.grants) {
			short = append(short, w)
		}
	}
	if len(short) > 0 {
		problems = append(problems, h.shortfall(short, wants))
	}

	s := (&scope{Host: h, call: &vm.Call{Step: &ir.StepInfo{Parent: -1}}, held: h.grants, rules: h.config.Policy}).script(&vm.ShellArgs{})
	var box *sandbox
	if h.Offers(ir.ImportShell) && slices.ContainsFunc(wants, func(w want) bool { return w.required && w.need.Kind == grant.Shell }) {
		var finding sync.WaitGroup // the tools, which takes about as long as starting a sandbox
		finding.Go(func() { h.protected() })
		var err error
		box, err = s.sandbox()
		if finding.Wait(); err != nil {
			problems = append(problems, ir.AsError(err, ir.EUnconfined))
		}
	}
	if err := s.checkNeeds(ctx, h.manifest.Needs); errors.Is(err, context.Canceled) {
		return err
	} else if err != nil && !isDoubt(err) {
		problems = append(problems, ir.AsError(err, ir.EEnvDepMissing))
	}
	if problems == nil && box != nil && s.canPrepare() {
		h.preparing.Go(func() { // while the guest starts and its first call is journalled
			if spec, err := s.spec(ctx); err == nil {
				box.Prepare(spec.Paths, spec.Dir)
			}
		})
	}
	return merge(problems)
}

// canPrepare reports whether the run begins with a script whose files can be
// worked out without a search, and without making a granted path.
func (s *script) canPrepare() bool {
	return len(s.manifest.Steps) > 0 && s.manifest.Steps[0].Kind == ir.Run && s.neverPaths == nil && s.dry == nil &&
		!slices.ContainsFunc(s.reach.Of(grant.FS), func(g grant.Grant) bool { return !g.ReadOnly && !disk.Exists(g.Scope) })
}

// shortfall words the lack of required grants. Its hint also offers what the
// same steps would stop for next, so that one more try is enough.
func (h *Host) shortfall(short, wants []want) *ir.Error {
	var doing []string
	for _, g := range h.unmet(short) {
		doing = append(doing, h.doing(g))
	}
	next := slices.DeleteFunc(slices.Clone(wants), func(w want) bool {
		byCode := w.step.Kind.Owner() == ir.OwnerCode && w.step.Kind != ir.OperatorKind
		return !w.required && (!byCode || w.step.Conditional || h.rulesAt(w.step).Decide(w.need).Verdict == policy.Deny)
	})
	err := h.lacking("this skill has to "+strings.Join(doing, ", and to ")+", which no grant allows", h.unmet(next)...)
	if !slices.ContainsFunc(short, func(w want) bool { return !hasKind(h.grants, w.need) }) {
		err.Code = ir.ECapDenied
	}
	err.Step, err.Pos = short[0].step.ID, short[0].step.Where()
	return err
}

// merge makes one error of several, with the code of the first.
func merge(problems []*ir.Error) error {
	if len(problems) == 0 {
		return nil
	}
	all := *problems[0]
	for _, p := range problems[1:] {
		if !strings.Contains(all.Message, p.Message) {
			all.Message += "\n" + p.Message
		}
		if !strings.Contains(all.Hint, p.Hint) {
			all.Hint = strings.TrimPrefix(all.Hint+"\n"+p.Hint, "\n")
		}
		all.Caps, all.Fault = append(all.Caps, p.Caps...), cmp.Or(all.Fault, p.Fault)
	}
	return &all
}
