package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/audit"
	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
)

func (a *app) auditCommand() *cobra.Command {
	var options audit.Options
	var since string
	var each, check bool
	cmd := &cobra.Command{
		Use:   "audit [TRANSCRIPT...]",
		Short: "Check from agents' transcripts whether they followed your skills",
		Long: `Read the transcripts that Claude Code, Codex, pi, opencode and Cursor keep, and
hold each use of a skill against its steps and prohibitions. Only calls count,
not what a model said. It changes none of their files and uses no network.

TRANSCRIPT is a file, a database or a folder; by default, the agents' own.`,
		Example: `  svm audit
  svm audit --skill release-notes --uses
  svm audit ci-transcripts/ --check`,
		Args: takes("[TRANSCRIPT]..."),
	}
	cmd.Flags().StringVar(&options.Skill, "skill", "", "only the skill with this `NAME`")
	cmd.Flags().StringVar(&since, "since", "", "only uses within this `AGE`, such as 12h or 7d")
	cmd.Flags().BoolVar(&each, "uses", false, "show each use, with every verdict and its receipt")
	cmd.Flags().BoolVar(&check, "check", false, "exit with 1 if a step was skipped or out of order, or a rule broken")
	cmd.RunE = a.do(func(cmd *cobra.Command, args []string) error {
		if options.Paths = args; since != "" {
			age, err := parseAge(since)
			if err != nil {
				return err
			}
			options.Since = time.Now().Add(-age)
		}
		skills, err := a.audit(cmd, options, each)
		if err == nil && check && len(skills) > 0 && skills[0].Faulty > 0 {
			return console.ExitFailed
		}
		return err
	})
	return cmd
}

// audit prints uses as they come, so that none need be held, and then their sum.
func (a *app) audit(cmd *cobra.Command, options audit.Options, each bool) ([]*audit.Skill, error) {
	if !a.quiet {
		options.Progress = func(done, total int) { a.err.Status(fmt.Sprintf("reading conversation %d of %d", done+1, total)) }
	}
	var summary audit.Summary
	const opening = `{"attempts":[`
	before := opening
	totals, err := audit.Each(cmd.Context(), a.runner, options, func(u *audit.Use) error {
		summary.Add(u)
		a.err.ClearStatus()
		if a.json {
			a.out.Printf("%s", before)
			before = ","
			return a.out.JSON(u)
		}
		if each {
			printUse(a.out, u)
		}
		return a.out.Err()
	})
	a.err.ClearStatus()
	if err != nil {
		return nil, err
	}
	cwd, _ := runner.WorkingFolder() // without it, paths are shown whole
	skills := summary.Ranked(cwd)
	if a.json {
		a.out.Printf(`%s],"skills":`, strings.TrimPrefix(before, ","))
		err = a.out.JSON(skills)
		a.out.Printf(`,"totals":`)
		err = cmp.Or(err, a.out.JSON(totals))
		a.out.Printf("}\n")
		return skills, err
	}
	for _, problem := range totals.Problems {
		a.err.Printf("cannot read %s: %s\n", term.OneLine(tilde(problem.Path)), term.OneLine(problem.Why))
	}
	printAuditTotals(a.out, totals, options, len(skills))
	if len(skills) > 0 {
		printAuditedSkills(a.out, skills)
	}
	return skills, nil
}
