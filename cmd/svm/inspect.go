package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
)

func (a *app) inspectCommand() *cobra.Command {
	var ref runner.Ref
	var listing bool
	var folder string
	cmd := &cobra.Command{
		Use:     "inspect SKILL",
		Short:   "Show a skill's steps, who owns each, and what it asks for",
		Example: "  svm inspect examples/release-notes\n  svm inspect release-notes.wasm --json",
		Args:    takes("SKILL"),
		RunE: a.do(func(_ *cobra.Command, args []string) error {
			ref.Path = a.locate(args[0])
			skill, err := a.runner.Compile(ref)
			if err != nil {
				return err
			}
			blocks, err := skill.Templates()
			if err == nil && folder != "" {
				err = runner.WriteTemplates(blocks, folder)
			}
			if err != nil {
				return err
			}
			reply := struct {
				*runner.Inspection
				Blocks   []runner.Template `json:"blocks"`
				Bytecode string            `json:"bytecode,omitempty"`
			}{Inspection: skill.Inspect(), Blocks: blocks}
			if listing {
				reply.Bytecode = disassemble(skill.Program)
			}
			switch {
			case a.json:
				return a.out.JSON(reply)
			case listing:
				a.out.Text(reply.Bytecode)
			default:
				printInspection(a.out, reply.Inspection, blocks, skill.Sources())
			}
			return nil
		}),
	}
	console.SkillFlags(cmd, &ref)
	cmd.Flags().BoolVar(&listing, "bytecode", false, "list the bytecode instead")
	cmd.Flags().StringVar(&folder, "blocks", "", "also write each operator to this `FOLDER`, as a module named by its hash")
	return cmd
}

func disassemble(p *ir.Program) string {
	var listing strings.Builder
	_ = p.Code.Disassemble(&listing, func(function string) string { // a Builder does not fail
		i, err := strconv.Atoi(strings.TrimPrefix(function, "_step_"))
		if err != nil || i < 0 || i >= len(p.Manifest.Steps) {
			return ""
		}
		step := &p.Manifest.Steps[i]
		return fmt.Sprintf("%s %s, %s", step.Kind, step.ID, step.Where())
	})
	return listing.String()
}

func printInspection(p *term.Printer, in *runner.Inspection, blocks []runner.Template, sources runner.Sources) {
	plan := "written plan"
	if in.Derived {
		plan = "plan derived from the Markdown"
	}
	p.Printf("%s (%s; %s; program %s)\n", term.Bold.Of(term.OneLine(in.Name)), term.OneLine(in.Shape), plan, in.Program[:12])
	p.Text(term.Clip(in.Description, 400))
	for _, op := range in.Operations {
		if op.Entry != "" {
			heading(p, "Entry "+op.Entry)
			p.Text(term.Clip(op.Description, 400))
		}
		printInputs(p, op.Inputs)
		printSteps(p, "Steps", in.Steps, func(s runner.Step) bool { return s.Entry == op.Entry && s.Kind != ir.OperatorKind })
		printPermissions(p, op.Permissions)
		p.Printf("\n%s %s\n", term.Bold.Of("Model round trips:"), roundTrips(op.RoundTrips))
	}
	printSteps(p, "Operators, which a model may call", in.Steps, func(s runner.Step) bool { return s.Kind == ir.OperatorKind })
	printTemplates(p, blocks)
	printForeign(p, in.Steps)
	printRules(p, in)
	if len(in.Diagnostics) > 0 {
		heading(p, "Remarks")
	}
	for _, d := range in.Diagnostics {
		console.PrintDiagnostic(p, d, sources)
	}
	heading(p, "To run it")
	for _, op := range in.Operations {
		p.Printf("  %s\n", op.Exec)
	}
}

func printInputs(p *term.Printer, inputs ir.Fields) {
	var rows [][]any
	for _, input := range inputs {
		need := "required"
		if input.Type.Default != nil {
			need = "default " + term.Clip(string(input.Type.Default), 40)
		}
		rows = append(rows, []any{input.Name, term.Clip(ir.TypeName(input.Type), 50), need, term.Dim.Of(term.Clip(input.Type.Description, 80))})
	}
	table(p, "Inputs", rows)
}

func printSteps(p *term.Printer, title string, steps []runner.Step, shown func(runner.Step) bool) {
	const deepest = 12
	styles := map[string]term.Style{ir.OwnerCode: term.Green, ir.OwnerModel: term.Cyan, ir.OwnerPerson: term.Yellow}
	depths := make([]int, len(steps))
	var rows [][]any
	for i, step := range steps {
		if step.Parent >= 0 {
			depths[i] = min(depths[step.Parent]+1, deepest)
		}
		if !shown(step) {
			continue
		}
		summary := term.Clip(step.Summary, 70)
		if step.Conditional && step.Kind != ir.OperatorKind {
			summary += " (not always)"
		}
		id := strings.Repeat("  ", depths[i]) + term.Clip(step.ID, 40)
		rows = append(rows, []any{term.Dim.Of(line(step.Where())), styles[step.Owner].Of(step.Owner), id, step.Kind, summary})
	}
	table(p, title, rows)
}

func printTemplates(p *term.Printer, blocks []runner.Template) {
	var rows [][]any
	for _, b := range blocks {
		rows = append(rows, []any{term.Dim.Of(b.Module[:12]), b.Language, term.Clip(b.Name+b.Signature, 90), term.Dim.Of(strings.Join(b.Imports, " "))})
	}
	table(p, "Blocks: each operator as a module of its own", rows)
}

func printPermissions(p *term.Printer, permissions []runner.Permission) {
	rows := [][]any{}
	for _, permission := range permissions {
		when := "on some paths"
		if permission.Required {
			when = "always"
		}
		if permission.Guess && !strings.HasPrefix(permission.Cap, "sh") {
			when += "; the scope is a guess"
		}
		rows = append(rows, []any{permission.Cap, permission.Meaning, term.Dim.Of(when)})
	}
	if len(rows) == 0 {
		rows = append(rows, []any{"nothing"})
	}
	table(p, "Asks for", rows)
}

func roundTrips(r ir.Range) string {
	switch {
	case r.Max < 0:
		return fmt.Sprintf("%d or more", r.Min)
	case r.Max > r.Min:
		return fmt.Sprintf("%d to %d", r.Min, r.Max)
	}
	return strconv.Itoa(r.Min)
}

func printForeign(p *term.Printer, steps []runner.Step) {
	var rows [][]any
	for _, step := range steps {
		if step.Foreign {
			rows = append(rows, []any{term.Dim.Of(line(step.Plan)), step.ID, term.Yellow.Of(step.Summary)})
		}
	}
	table(p, "Commands of the plan that the skill's text does not contain", rows)
}

func printRules(p *term.Printer, in *runner.Inspection) {
	var nevers [][]any
	for _, never := range in.Never {
		verb := "run"
		if never.Path != "" {
			verb = "read or write"
		} else if never.Write != "" {
			verb = "write"
		}
		nevers = append(nevers, []any{term.Dim.Of(line(never.Source)), verb, cmp.Or(never.Run, never.Path, never.Write)})
	}
	table(p, "Never", nevers)

	n := in.Needs
	commands := slices.Clone(n.Commands)
	for _, choices := range n.AnyCommands {
		commands = append(commands, strings.Join(choices, " or "))
	}
	var needs [][]any
	for _, need := range []struct {
		kind  string
		items []string
	}{{"commands", commands}, {"Python", n.Python}, {"Node", n.Node}, {"paths", n.Paths}, {"variables", n.Env}, {"systems", n.OS}} {
		if len(need.items) > 0 {
			needs = append(needs, []any{need.kind, strings.Join(need.items, ", ")})
		}
	}
	table(p, "Needs", needs)
}
