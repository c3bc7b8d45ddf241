package graph

import (
	"strings"
	"testing"

	"github.com/svm/svm/internal/evidence"
)

func TestViolationsClusterAndStayText(t *testing.T) {
	const hostile = "x\"]\nclick n0 \"javascript:alert(1)\" <img src=x> `"
	var b Builder
	for _, agent := range []string{"pi", "pi", "codex"} {
		b.Add(&evidence.Attempt{
			Agent: agent, Skill: evidence.Skill{Name: hostile},
			Calls: []evidence.Call{{Kind: evidence.Shell, Target: "git status | jq . && echo curl"}, {Kind: evidence.Fetch, Target: "https://example.com/x", State: evidence.Refused, ByModel: true}},
			Steps: []evidence.Step{{Summary: "test", Line: 3, Verdict: evidence.Skipped}, {Summary: "judge", Verdict: evidence.Unknown}},
			Rules: []evidence.Rule{{Text: "push", Verdict: map[string]string{"pi": evidence.Kept, "codex": evidence.Broken}[agent]}},
		})
	}
	g := b.Graph()
	if len(g.Uses) != 2 || g.Uses[0].Times != 2 || len(g.Tools) != 2 || g.Tools[0].Tool != "sh:git" || len(g.Violations) != 3 {
		t.Fatal(g.Mermaid())
	}
	if v := g.Violations[1]; v.Verdict != evidence.Skipped || v.Agents["pi"] != 2 || g.Violations[0].What != "net:example.com" || g.Violations[2].Times != 1 {
		t.Error(g.Mermaid())
	}
	for line := range strings.Lines(g.Mermaid()) {
		if n := strings.Count(line, `"`); n != 0 && n != 2 || strings.ContainsAny(line, "<`") || strings.HasPrefix(line, "click") {
			t.Errorf("the line %q is not safe", line)
		}
	}
}
