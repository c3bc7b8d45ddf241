package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/svm/svm/internal/audit"
	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/internal/transcript"
	"github.com/svm/svm/ir"
)

func (a *app) printAudit(totals *audit.Totals, skills []*audit.Skill, options audit.Options) {
	for _, problem := range totals.Problems {
		a.err.Printf("cannot read %s: %s\n", term.OneLine(tilde(problem.Path)), term.OneLine(problem.Why))
	}
	printAuditTotals(a.out, totals, options, len(skills))
	if len(skills) > 0 {
		printAuditedSkills(a.out, skills)
	}
}

func printAuditTotals(p *term.Printer, t *audit.Totals, options audit.Options, skills int) {
	all, agents := 0, []string{}
	for _, agent := range slices.Sorted(maps.Keys(t.Transcripts)) {
		all, agents = all+t.Transcripts[agent], append(agents, fmt.Sprint(agent, " ", t.Transcripts[agent]))
	}
	switch {
	case all > 0:
		p.Printf("Read %s (%s), %d of them new or changed.\n", counted(all, "conversation"), strings.Join(agents, ", "), t.New)
	case !options.Since.IsZero():
		p.Printf("No conversation is that recent. Try a longer --since.\n")
		return
	case len(options.Paths) > 0:
		p.Printf("No transcripts are there. With no arguments, svm audit reads the agents' own.\n")
		return
	default:
		p.Printf("No transcripts found. svm looked in:\n")
		var rows [][]any
		for _, place := range transcript.Places() {
			rows = append(rows, []any{place.Agent, tilde(place.Path)})
		}
		p.Table("  ", rows)
		p.Printf("\nUse a skill in one of these agents and come back, or name a transcript: svm audit PATH\n")
	}
	for _, aside := range []struct {
		n          int
		noun, text string
	}{
		{t.Gaps, "gap", "Unknown or cut-off records left %s.\n"},
		{t.Compiled, "use", "%s went through svm; see svm runs.\n"},
		{t.Glances, "reading", "Left out %s of a skill that did not use it.\n"},
		{t.Copies, "use", "Left out %s that a forked conversation repeats.\n"},
	} {
		if aside.n > 0 {
			p.Printf("%s", term.Dim.Of(fmt.Sprintf(aside.text, counted(aside.n, aside.noun))))
		}
	}
	switch {
	case skills > 0:
	case options.Skill != "" && all > 0:
		p.Printf("None used a skill named %s. Without --skill, svm audit lists those that were used.\n", term.OneLine(options.Skill))
	default:
		if all > 0 {
			p.Printf("None used a skill, so there is nothing to check yet.\n")
		}
		p.Printf("Meanwhile, svm list shows your skills, and svm inspect SKILL what code could do of one.\n")
	}
}

func printAuditedSkills(p *term.Printer, skills []*audit.Skill) {
	const mostSkills, mostFaults, mostAdvice = 25, 3, 3
	verdicts := []string{evidence.Done, evidence.Skipped, evidence.OutOfOrder, evidence.NotReached, evidence.Unknown}
	rows := [][]any{heads(slices.Concat([]string{"skill", "uses"}, verdicts, []string{"rules broken", "tokens"})...)}
	count := func(n int, verdict string) any {
		if n == 0 {
			return term.Dim.Of("-")
		}
		return auditStyle(verdict).Of(humanize.Comma(int64(n)))
	}
	shown := skills[:min(len(skills), mostSkills)]
	for _, s := range shown {
		row := []any{term.Bold.Of(term.Clip(s.Name, 32)), count(s.Uses, "")}
		for _, verdict := range verdicts {
			row = append(row, count(s.Steps[verdict], verdict))
		}
		rows = append(rows, append(row, count(s.Rules[evidence.Broken], evidence.Broken), count(s.Usage.InputTokens+s.Usage.OutputTokens, "")))
	}
	p.Printf("\n")
	p.Table("", rows)
	if more := len(skills) - len(shown); more > 0 {
		p.Printf("and %d more; --json lists all\n", more)
	}
	if skills[0].Faulty == 0 {
		p.Printf("\nNo step is shown to be skipped or out of order, and no rule to be broken.\n")
	}
	for _, s := range shown {
		if s.Faulty > 0 {
			heading(p, fmt.Sprintf("%s went wrong in %d of %s", s.Name, s.Faulty, counted(s.Uses, "use")))
		}
		for _, f := range s.Faults[:min(len(s.Faults), mostFaults)] {
			p.Printf("  %s %d×  %s  %s\n    %s\n    %s\n", auditStyle(f.Verdict).Of(f.Verdict), f.Times, term.Clip(f.Text, 100),
				term.Dim.Of(term.OneLine(ir.Pos{File: f.File, Line: f.Line}.String())), term.OneLine(f.Why), term.Dim.Of(transcriptPlace(f.Receipt)))
		}
		if more := len(s.Faults) - mostFaults; more > 0 {
			p.Printf("  and %d more\n", more)
		}
	}
	worthy := slices.DeleteFunc(slices.Clone(skills), func(s *audit.Skill) bool { return s.Next == "" })
	for i, s := range worthy[:min(len(worthy), mostAdvice)] {
		if i == 0 {
			heading(p, "Most worth compiling")
		}
		p.Printf("  %d. %s: %d of %s went wrong", i+1, term.OneLine(s.Name), s.Faulty, counted(s.Uses, "use"))
		if s.Mechanical > 0 {
			p.Printf("; about %s went on steps that code can do", counted(s.Mechanical, "token"))
		}
		p.Printf("\n     %s\n", term.Cyan.Of(term.OneLine(s.Next)))
	}
	p.Printf("\n")
	if len(worthy) > 0 {
		p.Printf("To have your agents run skills compiled: %s\n", term.Cyan.Of("svm install"))
	}
	p.Printf("For every verdict and its receipt, add:  %s\n", term.Cyan.Of("--uses --skill "+term.OneLine(runner.Quote(skills[0].Name))))
}

func printUse(p *term.Printer, u *audit.Use) {
	about := []string{u.ID, strings.TrimSpace(u.Agent + " " + u.Model)}
	if !u.Began.IsZero() {
		about = append(about, u.Began.Local().Format("2006-01-02 15:04"))
	}
	if u.Usage.ModelCalls > 0 {
		about = append(about, counted(u.Usage.InputTokens+u.Usage.OutputTokens, "token"))
	}
	p.Printf("%s  %s\n  %s\n  task: %s\n", term.Bold.Of(term.OneLine(u.Skill.Name)), term.OneLine(strings.Join(about, ", ")),
		term.Dim.Of(transcriptPlace(u.Skill.Receipt)), term.Clip(u.Task, 120))
	verdict := func(verdict, text, why string, receipts ...evidence.Receipt) {
		var places []string
		for _, r := range receipts[:min(len(receipts), 3)] {
			if r.File == u.Skill.Receipt.File {
				places = append(places, cmp.Or(r.Row, fmt.Sprint("transcript line ", r.Line)))
			} else if r.File != "" {
				places = append(places, transcriptPlace(r))
			}
		}
		p.Printf("  %s %s  %s\n", auditStyle(verdict).Of(fmt.Sprintf("%-12s", verdict)), term.Clip(text, 120), term.Dim.Of(term.OneLine(strings.Join(places, ", "))))
		if why != "" {
			p.Printf("%15s%s\n", "", term.Dim.Of(term.OneLine(why)))
		}
	}
	for _, s := range u.Steps {
		if s.Mandatory || s.Verdict == evidence.Done {
			verdict(s.Verdict, s.Summary, s.Why, s.Receipts...)
		}
	}
	for _, r := range u.Rules {
		verdict(r.Verdict, r.Text, r.Why, r.Receipts...)
	}
	for _, gap := range u.Gaps {
		verdict("gap", gap.Why, "", gap.Receipt)
	}
	p.Printf("\n")
}

func auditStyle(verdict string) term.Style {
	switch verdict {
	case evidence.Done, evidence.Kept:
		return term.Green
	case evidence.Skipped, evidence.OutOfOrder, evidence.Broken:
		return term.Red
	}
	return term.Plain
}

func transcriptPlace(r evidence.Receipt) string {
	return term.OneLine(ir.Pos{File: tilde(r.File), Line: r.Line}.String() + " " + r.Row)
}
