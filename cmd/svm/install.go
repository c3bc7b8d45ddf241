package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/install"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
)

func (a *app) installCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "install [SKILL...]",
		Short: "Have your agents run their skills through svm",
		Long: `Find your agents and their skills, and show what each skill asks for and is
estimated to save. If you agree, svm remembers those grants, and each agent gets
svm's MCP server or a stub in place of the original. Skills whose prose is
cheaper are left alone, and no skill's files are changed.

A SKILL is a name, a path or a folder of skills. Repeat the command after a skill
or svm has changed.`,
		Example: "  svm install --dry-run\n  svm install release-notes --agent codex --yes",
	}
	var yes bool
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "grant and install without asking")
	noPromptFlag(cmd)
	return a.planned(cmd, install.Propose, func(ctx context.Context) error {
		if d := a.newDialogue(cmd, false); !yes && d.ask != nil {
			choice, _ := d.ask.Choose(ctx, "Grant this and make these changes?", "yes", "no")
			yes = choice == "yes"
		}
		if yes {
			return nil
		}
		return ir.Errorf(ir.ECapMissing, "nothing was changed, because that needs consent").Hintf("if the user agrees to this, repeat the command with --yes")
	})
}

func (a *app) uninstallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "uninstall [SKILL...]",
		Short: "Give your agents their skills back as they were",
		Long:  "Take back what svm install did, in every project. Your own later edits to the\nagents' settings stay.",
	}
	cmd.Flags().BoolP("yes", "y", false, "accepted for scripts; uninstall never asks")
	return a.planned(cmd, install.ProposeRemoval, func(context.Context) error { return nil })
}

// planned makes cmd show a plan and, with consent, apply it.
func (a *app) planned(cmd *cobra.Command, propose func(*runner.Runner, install.Options) (*install.Plan, error), consent func(context.Context) error) *cobra.Command {
	var (
		options install.Options
		dryRun  bool
	)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show every change, and make none")
	cmd.Flags().StringSliceVar(&options.Agents, "agent", nil, "only the agent with this `NAME`: "+strings.Join(install.Agents(), ", "))
	_ = cmd.RegisterFlagCompletionFunc("agent", cobra.FixedCompletions(install.Agents(), cobra.ShellCompDirectiveNoFileComp))
	cmd.Args = takes("[SKILL]...")
	cmd.RunE = a.do(func(cmd *cobra.Command, args []string) (err error) {
		if options.Dir, err = runner.WorkingFolder(); err != nil {
			return err
		}
		options.Skills = args
		plan, err := propose(a.runner, options)
		if err != nil {
			return err
		}
		if !a.json {
			printDecisions(a.out, plan, len(args) > 0 || dryRun)
			if printChanges(a.out, plan, dryRun); !dryRun && !plan.Empty() {
				a.note("--dry-run shows each line of these changes")
			}
		}
		applied := false
		if !plan.Empty() && !dryRun {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			if err = consent(ctx); err == nil {
				err = plan.Apply()
				applied = err == nil
			}
		}
		return a.printInstalled(plan, applied, err)
	})
	return cmd
}

func (a *app) printInstalled(plan *install.Plan, applied bool, err error) error {
	var failures []*ir.Error
	if err != nil {
		failures = append(failures, ir.AsError(err, ir.EInternal))
	}
	for _, agent := range plan.Agents {
		if agent.Error != nil {
			e := *agent.Error
			e.Message = agent.Name + ": " + e.Message
			failures = append(failures, &e)
		}
	}
	reply := struct {
		*install.Plan
		Applied bool      `json:"applied"`
		Error   *ir.Error `json:"error,omitempty"`
	}{Plan: plan, Applied: applied}
	if len(failures) > 0 {
		reply.Error = failures[0]
	}
	switch {
	case a.json:
		_ = a.out.JSON(reply) // holds nothing that can fail to marshal
	case applied:
		a.out.Printf("%s restart the agents for this to take effect\n", term.Green.Of("done:"))
	case plan.Empty() && len(failures) == 0:
		a.out.Printf("There is nothing to change.\n")
		if plan.Model == runner.Caller && slices.ContainsFunc(plan.Skills, func(d *install.Decision) bool { return d.Action == install.Leave && d.Estimate != nil }) {
			a.note("More skills qualify once one has a written plan, or svm a model of its own:\n  svm plan SKILL --model caller --save\n  model: PROVIDER/NAME, in %s", tilde(filepath.Join(a.runner.Store.Dir(), "settings.yaml")))
		}
	}
	for _, failure := range failures {
		if !a.json {
			a.console().PrintFailure(failure)
		}
	}
	switch {
	case len(failures) == 0:
		return nil
	case applied:
		return console.ExitFailed // the other agents were changed
	}
	return console.ExitFor(reply.Error)
}

// printDecisions shows each skill with its agents. Unless all are wanted, a long list of those left alone is summed up.
func printDecisions(p *term.Printer, plan *install.Plan, all bool) {
	const fewSkills = 12
	var paths []string
	byPath := map[string][]*install.Decision{}
	for _, d := range plan.Skills {
		if byPath[d.Path] == nil {
			paths = append(paths, d.Path)
		}
		byPath[d.Path] = append(byPath[d.Path], d)
	}
	unlisted, estimated := 0, false
	for _, path := range paths {
		decisions := byPath[path]
		untouched := !slices.ContainsFunc(decisions, func(d *install.Decision) bool { return d.Action != install.Leave })
		if untouched && !all && len(paths) > fewSkills {
			unlisted++
			continue
		}
		p.Printf("%s %s\n", term.Bold.Of(term.Clip(decisions[0].Skill, 80)), term.Dim.Of(term.OneLine(tilde(path))))
		var rows [][]any
		var caps, added []string
		for _, d := range decisions {
			style := term.Dim
			if d.Action != install.Leave && d.Action != install.Remove {
				style, caps, added = term.Green, d.Caps, append(added, d.NewCaps...)
			}
			notes := slices.DeleteFunc([]string{term.Clip(d.Reason, 160), wordEstimate(d.Estimate)}, func(note string) bool { return note == "" })
			rows, estimated = append(rows, []any{d.Agent, style.Of(d.Action), strings.Join(notes, "; ")}), estimated || d.Estimate != nil
		}
		p.Table("  ", rows)
		rows = nil
		for _, capability := range caps {
			row := []any{"asks to", grant.Describe(capability), term.Dim.Of(capability)}
			if slices.Contains(added, capability) {
				row = append(row, term.Yellow.Of("new"))
			}
			rows = append(rows, row)
		}
		p.Table("  ", rows)
	}
	if unlisted > 0 {
		p.Printf("%d other skills are left alone; --dry-run says why.\n", unlisted)
	}
	if estimated {
		p.Printf("Estimates are for one use, from the plan alone, with slots filled by %s.\nThey count the agent's own turns, so they promise less than svm bench, which is of svm alone.\n", plan.Model)
	}
}

func wordEstimate(e *install.Estimate) string {
	if e == nil || e.SVM.Turns < 0 {
		return ""
	}
	percent, way := 100*(e.Prose.Tokens-e.SVM.Tokens)/e.Prose.Tokens, "fewer"
	if e.SVM.Tokens > e.Prose.Tokens {
		percent, way = -percent, "more"
	}
	return fmt.Sprintf("estimate: %d turns for the prose's %d, and %d%% %s tokens", e.SVM.Turns, e.Prose.Turns, percent, way)
}

func printChanges(p *term.Printer, plan *install.Plan, whole bool) {
	for _, agent := range plan.Agents {
		for _, change := range agent.Changes {
			p.Printf("%s %s %s\n", term.Cyan.Of(agent.Name+":"), term.OneLine(tilde(change.File)), term.Dim.Of(fmt.Sprintf("+%d -%d", len(change.Added), len(change.Removed))))
			if !whole {
				continue
			}
			for _, line := range change.Removed {
				p.Printf("  - %s\n", term.OneLine(line))
			}
			for _, line := range change.Added {
				p.Printf("  + %s\n", term.OneLine(line))
			}
		}
	}
}
