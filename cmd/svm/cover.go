package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/evidence/cover"
	"github.com/svm/svm/internal/evidence/gather"
	"github.com/svm/svm/internal/library"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
)

func (a *app) coverCommand() *cobra.Command {
	var f evidenceFlags
	cmd := &cobra.Command{
		Use:   "cover [SKILL]",
		Short: "Show which lines of a skill are reached, and which skills go unused",
		Long: `Count, for each line of SKILL.md, the attempts that reached it, by agent and
model, from svm's runs and from agents' transcripts. With no SKILL, sum up every
skill and name those that are installed and unused.`,
		Args: takes("[SKILL]"),
	}
	f.add(cmd)
	cmd.RunE = a.do(func(cmd *cobra.Command, args []string) error {
		var tally cover.Tally
		used := map[string]bool{}
		gaps, err := a.gather(cmd, &f, args, func(p *ir.Program) { tally.Include(p) }, func(item gather.Item) {
			if used[item.Skill.Name] = true; item.Program != nil {
				tally.Add(item.Attempt, item.Program)
			}
		})
		if err != nil {
			return err
		}
		skills, unused := tally.Skills(), []*library.Skill{}
		if len(args) == 0 {
			cwd, err := os.Getwd()
			if err != nil {
				return err
			}
			installed := library.Open(library.AgentRoots(cwd), a.runner.Store.CacheDir()).Skills()
			unused = slices.DeleteFunc(append(unused, installed...), func(s *library.Skill) bool { return used[s.Name] })
		} else if len(skills) == 0 {
			return noAttempts(args)
		}
		switch {
		case a.json:
			return a.out.JSON(map[string]any{"skills": skills, "unused": unused, "gaps": gaps})
		case len(args) == 0:
			a.printCoverage(skills, unused)
		default:
			for _, s := range skills {
				a.printLines(s)
			}
		}
		return nil
	})
	return cmd
}

func (a *app) printCoverage(skills []*cover.Skill, unused []*library.Skill) {
	rows := [][]any{heads("skill", "version", "attempts", "steps reached", "never taken")}
	for _, s := range skills {
		reached, all := s.Steps()
		rows = append(rows, []any{s.Name, s.Version[:8], fmt.Sprint(s.Attempts), fmt.Sprintf("%d of %d", reached, all), fmt.Sprint(len(s.Dead))})
	}
	if len(skills) == 0 {
		a.out.Printf("No run or transcript shows a skill in use.\n")
	} else {
		a.out.Table("", rows)
		a.out.Printf("\nsvm cover SKILL shows each line.\n")
	}
	if len(unused) > 0 {
		a.out.Printf("\n%s\n", term.Bold.Of("Installed and unused"))
	}
	rows = nil
	for _, s := range unused {
		rows = append(rows, []any{s.Name, term.Dim.Of(s.Path)})
	}
	a.out.Table("  ", rows)
}

func (a *app) printLines(s *cover.Skill) {
	reached, all := s.Steps()
	a.out.Printf("%s %s, attempts: %d, steps reached: %d of %d\n\n", term.Bold.Of(term.OneLine(s.Name)), term.Dim.Of(s.Version[:8]), s.Attempts, reached, all)
	a.out.Printf("%s\n", term.Dim.Of("line owner    reached"))
	for i, line := range s.Lines {
		owner, count, style := "", "", term.Dim
		if line.Owner != "" && line.Owner != cover.Prose || line.Reached+line.Skipped > 0 {
			owner, count, style = line.Owner, fmt.Sprint(line.Reached), term.Green
		}
		if count == "0" || line.Skipped > 0 {
			style = term.Red
		}
		a.out.Printf("%4d %s │ %s\n", line.Number, style.Of(fmt.Sprintf("%-8s %7s", owner, count)), line.Text)
		// Who reached them is said once, under each stretch of like lines.
		who, rest := whoReached(line), s.Lines[i+1:]
		if next := slices.IndexFunc(rest, func(l cover.Line) bool { return len(l.By) > 0 }); who != "" && (next < 0 || whoReached(rest[next]) != who) {
			a.out.Printf("%21s └ %s\n", "", term.Dim.Of(term.OneLine(who)))
		}
	}
	if len(s.Dead) > 0 {
		a.out.Printf("\n%s\n", term.Bold.Of("Never taken"))
	}
	var rows [][]any
	for _, step := range s.Dead {
		rows = append(rows, []any{cmp.Or(lineLabel(step.Line), step.ID), term.Clip(step.Summary, 100)})
	}
	a.out.Table("  ", rows)
	a.out.Printf("\n")
}

func whoReached(line cover.Line) string {
	var parts []string
	for _, by := range line.By {
		part := fmt.Sprintf("%s: %d", strings.TrimSpace(by.Agent+" "+by.Model), by.Reached)
		if by.Skipped > 0 {
			part += fmt.Sprint(", skipped ", by.Skipped)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}
