package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/evidence/gather"
	"github.com/svm/svm/internal/evidence/graph"
	"github.com/svm/svm/internal/term"
)

func (a *app) graphCommand() *cobra.Command {
	var (
		f       evidenceFlags
		builder graph.Builder
		mermaid bool
	)
	cmd := &cobra.Command{
		Use:     "graph [SKILL]",
		Short:   "Show who uses which skill, what it calls, and where rules are broken",
		Example: "  svm graph --tool curl\n  svm graph release --mermaid > release.mmd",
		Args:    takes("[SKILL]"),
	}
	f.add(cmd)
	cmd.Flags().StringVar(&builder.Tool, "tool", "", "only the attempts that called this program, host or `TOOL`")
	cmd.Flags().BoolVar(&mermaid, "mermaid", false, "print a Mermaid flowchart")
	cmd.RunE = a.do(func(cmd *cobra.Command, args []string) error {
		if _, err := a.gather(cmd, &f, args, nil, func(item gather.Item) { builder.Add(item.Attempt) }); err != nil {
			return err
		}
		switch g := builder.Graph(); {
		case a.json && mermaid:
			return a.out.JSON(map[string]string{"text": g.Mermaid()})
		case a.json:
			return a.out.JSON(g)
		case mermaid:
			a.out.Text(g.Mermaid())
		case len(g.Uses) == 0:
			a.out.Printf("No run or transcript shows such a use of a skill.\n")
		default:
			a.printGraph(g)
		}
		return nil
	})
	return cmd
}

func (a *app) printGraph(g *graph.Graph) {
	uses := [][]any{heads("skill", "agent", "model", "uses", "tokens")}
	for _, u := range g.Uses {
		uses = append(uses, []any{u.Skill, u.Agent, u.Model, fmt.Sprint(u.Times), fmt.Sprint(u.Tokens)})
	}
	tools := [][]any{heads("skill", "tool", "calls", "for example")}
	for _, t := range slices.SortedStableFunc(slices.Values(g.Tools), func(a, b *graph.Tool) int { return strings.Compare(a.Skill, b.Skill) }) {
		tools = append(tools, []any{t.Skill, t.Tool, fmt.Sprint(t.Times), term.Dim.Of(t.Receipts[0].String())})
	}
	violations := [][]any{heads("skill", "where", "what", "", "by", "for example")}
	for _, v := range g.Violations {
		var by []string
		for _, agent := range slices.Sorted(maps.Keys(v.Agents)) {
			by = append(by, fmt.Sprint(agent, " ", v.Agents[agent]))
		}
		violations = append(violations, []any{
			v.Skill, lineLabel(v.Line), term.Red.Of(v.Verdict), term.Clip(v.What, 60), strings.Join(by, ", "), term.Dim.Of(v.Receipts[0].String()),
		})
	}
	for i, rows := range [][][]any{uses, tools, violations} {
		if len(rows) > 1 {
			a.out.Printf("%s\n", term.Bold.Of([]string{"Who uses what", "What skills call", "Violations"}[i]))
			a.out.Table("  ", rows)
			a.out.Printf("\n")
		}
	}
}
