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
	"github.com/svm/svm/ir"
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
	cmd.Flags().BoolVar(&check, "check", false, "exit with 1 if a step was skipped or out of order, a rule broken, or no use found")
	cmd.RunE = a.do(func(cmd *cobra.Command, args []string) error {
		if options.Paths = args; since != "" {
			age, err := parseAge(since)
			if err != nil {
				return err
			}
			options.Since = time.Now().Add(-age)
		}
		options.Skill = a.skillName(options.Skill)
		return a.audit(cmd, options, each, check)
	})
	return cmd
}

// audit prints uses as they come, so that none need be held, and then their sum.
func (a *app) audit(cmd *cobra.Command, options audit.Options, each, check bool) error {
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
	if err != nil && before == opening {
		return err
	}
	cwd, _ := runner.WorkingFolder() // without it, paths are shown whole
	skills := summary.Ranked(cwd)
	var failure *ir.Error
	switch {
	case err != nil:
		failure = ir.AsError(err, ir.EInternal)
	case check && len(skills) == 0 && totals.Compiled == 0:
		failure = ir.Errorf(ir.EStepFailed, "there was no use of a skill to check").Hintf("check the transcripts' path, --skill and --since")
	case check && len(skills) > 0 && skills[0].Faulty > 0:
		failure = ir.Errorf(ir.EStepFailed, "%s went wrong in %s", skills[0].Name, counted(skills[0].Faulty, "use")).Hintf("--uses shows each verdict")
	}
	if a.json {
		a.out.Printf(`%s],"skills":`, strings.TrimPrefix(before, ","))
		err = a.out.JSON(skills)
		a.out.Printf(`,"totals":`)
		if err = cmp.Or(err, a.out.JSON(totals)); failure != nil {
			a.out.Printf(`,"error":`)
			err = cmp.Or(err, a.out.JSON(failure))
		}
		a.out.Printf("}\n")
	} else {
		a.printAudit(totals, skills, options)
		if failure != nil {
			a.console().PrintFailure(failure)
		}
	}
	if err == nil && failure != nil {
		return console.ExitFailed
	}
	return err
}
