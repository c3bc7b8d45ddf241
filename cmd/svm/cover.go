package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/evidence/cover"
	"github.com/svm/svm/internal/evidence/gather"
	"github.com/svm/svm/internal/library"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
)

func (a *app) coverCommands() []*cobra.Command {
	return []*cobra.Command{a.coverCommand(), a.graphCommand(), a.reportCommand()}
}

// evidenceFlags say which attempts a command looks at.
type evidenceFlags struct {
	gather.Selection
	age string
}

func (f *evidenceFlags) add(cmd *cobra.Command) {
	cmd.Flags().SortFlags = false
	cmd.Flags().StringArrayVar(&f.From, "from", nil, "read only this `SOURCE`: runs, a bundle, or transcripts (default runs and all agents' transcripts)")
	cmd.Flags().StringVar(&f.age, "since", "", "only the attempts of the last `AGE`, such as 12h or 30d")
}

// gather visits the attempts that the command line selects. If that names a skill's files, include gets them first.
func (a *app) gather(cmd *cobra.Command, f *evidenceFlags, args []string, include func(*ir.Program), visit func(gather.Item)) ([]evidence.Gap, error) {
	if f.age != "" {
		age, err := parseAge(f.age)
		if err != nil {
			return nil, err
		}
		f.Since = time.Now().Add(-age)
	}
	for _, name := range args {
		program, err := f.Name(a.runner, name)
		if err != nil {
			return nil, err
		} else if program != nil && include != nil {
			include(program)
		}
	}
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	gaps, err := gather.Each(ctx, a.runner, f.Selection, visit)
	for _, gap := range gaps {
		a.note("Left out: %s", gap.Why)
	}
	return append([]evidence.Gap{}, gaps...), err
}

func noAttempts(args []string) error {
	return ir.Errorf(ir.EUsage, "no attempt%s was found", strings.Join(append([]string{""}, args...), " of ")).
		Hintf("name a skill's folder, or see svm runs and svm audit for what there is")
}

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

func lineLabel(line int) string {
	if line == 0 {
		return ""
	}
	return fmt.Sprint("line ", line)
}

// heads returns a table's first row.
func heads(names ...string) (row []any) {
	for _, name := range names {
		row = append(row, term.Dim.Of(name))
	}
	return row
}
