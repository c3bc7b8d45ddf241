package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/policy"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
)

func (a *app) policyCommand() *cobra.Command {
	var ref runner.Ref
	var who policy.Subject
	explain := &cobra.Command{
		Use:   "explain [SKILL]",
		Short: "Say what the policy allows in this folder, and why",
		Long: `Show the policy's rules that match a skill, an agent and a conversation, and what
they decide about each grant: those of --caps, or else those that the skill asks for.`,
		Example: "  svm policy explain examples/release-notes\n  svm policy explain --agent codex --caps=net:example.com",
		Args:    takes("[SKILL]"),
	}
	console.SkillFlags(explain, &ref)
	console.IdentityFlags(explain, &who.Agent, &who.Conversation)
	given := capsFlag(explain, "the `GRANTS` to decide about")
	explain.RunE = a.do(func(_ *cobra.Command, args []string) error {
		caps := given()
		if len(args) > 0 {
			ref.Path = a.locate(args[0])
			skill, err := a.runner.Compile(ref)
			if err != nil {
				return err
			}
			if who.Skill, who.Program = skill.Name(), skill.ID; caps == nil {
				caps = skill.Inspect().Caps
			}
		}
		cwd, err := runner.WorkingFolder()
		if err != nil {
			return err
		}
		p, err := policy.Load(a.runner.Store.Dir(), cwd)
		if err != nil {
			return err
		}
		explanation, err := p.Explain(who, caps, cwd)
		if err != nil {
			return err
		}
		if a.json {
			return a.out.JSON(explanation)
		}
		printExplanation(a.out, explanation)
		return nil
	})
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Explain the ceilings that policy files set",
		Args:  takes(),
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(explain)
	return cmd
}

func printExplanation(p *term.Printer, e *policy.Explanation) {
	p.Printf("Policy files: %s\n", cmp.Or(term.OneLine(strings.Join(e.Files, ", ")), "none, so only a run's grants limit it"))
	var rules [][]any
	for _, rule := range e.Rules {
		at := line(rule.At)
		add := func(key, value string) {
			if value != "" {
				rules, at = append(rules, []any{term.Dim.Of(at), key, value}), ""
			}
		}
		if rule.Allow != nil {
			add("allow", cmp.Or(strings.Join(rule.Allow, ", "), "nothing"))
		}
		add("deny", strings.Join(rule.Deny, ", "))
		add("ask", strings.Join(rule.Ask, ", "))
		add("budget", rule.Budget)
		add("reason", rule.Reason)
	}
	table(p, "Rules that match", rules)

	var decisions [][]any
	add := func(indent string, d policy.Decision) {
		style := map[string]term.Style{policy.Allow: term.Green, policy.Deny: term.Red}[d.Verdict]
		decisions = append(decisions, []any{indent + d.Cap, cmp.Or(style, term.Yellow).Of(d.Verdict), d.Reason, term.Dim.Of(line(d.Rule))})
	}
	for _, finding := range e.Caps {
		add("", finding.Decision)
		for _, left := range finding.Leaves {
			add("  ", policy.Decision{Cap: left, Verdict: policy.Allow})
		}
		for _, exception := range finding.Except {
			add("  ", exception)
		}
	}
	table(p, "Decisions", decisions)
}
