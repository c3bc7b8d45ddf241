package graph

import (
	"fmt"
	"strings"
	"unicode"
)

const maxLabel = 60

// Mermaid returns the graph as a flowchart.
func (g *Graph) Mermaid() string {
	var nodes, edges strings.Builder
	ids := map[string]string{}
	node := func(shape, identity, text string) string {
		if ids[shape+identity] == "" {
			ids[shape+identity] = fmt.Sprint("n", len(ids))
			fmt.Fprintf(&nodes, "  %s%s\n", ids[shape+identity], fmt.Sprintf(shape, label(text)))
		}
		return ids[shape+identity]
	}
	skill := func(name string) string { return node(`["%s"]`, name, name) }
	for _, u := range g.Uses {
		who := strings.TrimSpace(u.Agent + " " + u.Model)
		fmt.Fprintf(&edges, "  %s -->|%d| %s\n", node(`(["%s"])`, who, who), u.Times, skill(u.Skill))
	}
	for _, t := range g.Tools {
		fmt.Fprintf(&edges, "  %s -->|%d| %s\n", skill(t.Skill), t.Times, node(`[["%s"]]`, t.Tool, t.Tool))
	}
	for i, v := range g.Violations {
		fmt.Fprintf(&edges, "  %s -.->|%d| %s\n", skill(v.Skill), v.Times, node(`{{"%s"}}:::violation`, fmt.Sprint(i), v.Verdict+": "+v.What))
	}
	return "flowchart LR\n" + nodes.String() + edges.String() + "  classDef violation stroke:#c00,color:#c00\n"
}

// label writes all that Mermaid, Markdown or HTML could act on as Mermaid's entity codes.
func label(text string) string {
	var b strings.Builder
	for i, r := range []rune(strings.Join(strings.Fields(text), " ")) {
		switch {
		case i == maxLabel:
			return b.String() + "…"
		case unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,/-", r):
			b.WriteRune(r)
		default:
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String() + strings.Repeat(" ", max(1-b.Len(), 0)) // an empty label does not parse
}
