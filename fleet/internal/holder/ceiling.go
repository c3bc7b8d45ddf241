package holder

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/fleet/internal/saved"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/mcpsettings"
	"github.com/svm/svm/internal/policy"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
)

// A Ceiling is the most that a worker gives any run. Whoever submits a run
// chooses its grants, and is not the worker's owner.
type Ceiling struct {
	Caps       []string // relative paths start at the run's folder
	Models     []string // besides the caller and the default in the worker's settings
	Unconfined bool
	// Private lists folders that no grant may touch but for the run's own, whatever Caps says.
	Private []string
}

// Check reports a grant that does not parse.
func (c Ceiling) Check() error {
	_, err := c.grants(".")
	return err
}

// grants follows no link in the run's folder, where the submitter could have put it.
func (c Ceiling) grants(cwd string) (set grant.Set, err error) {
	for _, text := range c.Caps {
		g, err := grant.Parse(text, cwd)
		if err != nil {
			return nil, err
		}
		if g.Kind == grant.FS && !grant.Within(g.Scope, cwd) {
			g.Scope = grant.Real(g.Scope)
		}
		set = append(set, g)
	}
	return set, nil
}

// admit holds a run, whose record is nil if it is new, and its order to the
// ceiling. It does so at every sitting, so a lower ceiling holds for runs under way.
func (h *holder) admit(d *desk, run *store.Run, order *saved.Order, skill *runner.Skill) error {
	if run == nil {
		run = &store.Run{Skill: skill.Name(), Program: skill.ID, Agent: order.Agent, Conversation: order.Conversation}
	}
	wanted, err := grant.ParseSet(slices.Concat(run.Grants, order.Caps), d.work.Dir)
	if err != nil {
		return err
	}
	if err := cmp.Or(h.Ceiling.admitGrants(wanted, d.work.Dir), checkServers(h.Home, wanted)); err != nil {
		return err
	}
	if (run.Unconfined || order.Unconfined) && !h.Ceiling.Unconfined {
		return refusal("run commands unconfined", "--allow-unconfined")
	}
	if err := h.Ceiling.admitModel(d.runner, cmp.Or(order.Model, run.Model)); err != nil {
		return err
	}
	return checkBudgets(d, run)
}

func refusal(what, flag string) error {
	return ir.Errorf(ir.EPolicyDenied, "the fleet's workers do not let a run %s", what).Hintf("do without it, or have the workers started with %s", flag)
}

func (c Ceiling) admitGrants(wanted grant.Set, cwd string) error {
	allowed, err := c.grants(cwd)
	if err != nil {
		return err
	}
	var over []string
	for _, g := range wanted {
		touches := func(dir string) bool {
			dir = grant.Real(dir)
			return grant.Within(dir, g.Scope) || grant.Within(g.Scope, dir)
		}
		if g.Kind == grant.FS && !grant.Within(g.Scope, cwd) && slices.ContainsFunc(c.Private, touches) {
			return ir.Errorf(ir.EPolicyDenied, "%s would reach the worker's own files or those of other runs", g).
				Hintf("grant fs:. for the run's folder, and put files in it with --send")
		}
		if !allowed.Covers(g) {
			over = append(over, g.Flag(cwd))
		}
	}
	if over != nil {
		return refusal("have "+strings.Join(over, ", "), "--allow="+strings.TrimPrefix(runner.CapsFlag(slices.Concat(c.Caps, over)), "--caps="))
	}
	return nil
}

// admitModel guards the worker's keys, which a model spends.
func (c Ceiling) admitModel(r *runner.Runner, cascade string) error {
	settings, err := r.Models()
	if err != nil {
		return err
	}
	allowed := slices.Concat(c.Models, []string{"", runner.Caller}, strings.Split(settings.Default(), ","))
	for name := range strings.SplitSeq(cascade, ",") {
		if name = strings.TrimSpace(name); !slices.ContainsFunc(allowed, func(a string) bool { return strings.TrimSpace(a) == name }) {
			return refusal("use the model "+name, "--allow-model="+runner.Quote(name))
		}
	}
	return nil
}

// checkServers refuses an MCP server that would start in the run's folder. It is
// not confined, and the files that were sent could choose what it runs.
func checkServers(home string, wanted grant.Set) error {
	if wanted = wanted.Of(grant.MCP); len(wanted) == 0 {
		return nil
	}
	settings, err := mcpsettings.Load(home)
	if err != nil {
		return err
	}
	for name, server := range settings.Servers {
		if server.Command != "" && !filepath.IsAbs(server.Dir) && len(wanted.Meet(grant.Set{{Kind: grant.MCP, Scope: name}})) > 0 {
			return ir.Errorf(ir.EPolicyDenied, "the MCP server %s would start among the run's files", name).Hintf("give it an absolute dir in the workers' mcp.yaml")
		}
	}
	return nil
}

// checkBudgets refuses a run under a budget that spans runs, since no worker sees them all.
func checkBudgets(d *desk, run *store.Run) error {
	if run.Conversation == "" {
		return nil
	}
	p, err := policy.Load(d.holder.Home, d.work.Dir)
	if err != nil {
		return err
	}
	who := policy.Subject{Skill: run.Skill, Program: run.Program, Agent: run.Agent, Conversation: run.Conversation}
	explained, err := p.Explain(who, nil, d.work.Dir)
	if err != nil {
		return err
	}
	for _, rule := range explained.Rules {
		if strings.HasSuffix(rule.Budget, "for the conversation") {
			return ir.Errorf(ir.EPolicyDenied, "a fleet cannot keep to a budget for a whole conversation").At(rule.At).
				Hintf("give the rule's budget to each run, in a rule without conversation")
		}
	}
	return nil
}
