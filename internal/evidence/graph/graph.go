// Package graph says who uses which skill, which tools each really calls, and
// where its steps are skipped and its rules broken.
package graph

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/svm/svm/internal/evidence"
)

// maxReceipts bounds those of one edge.
const maxReceipts = 5

// Graph is a set of counted edges, the largest first.
type Graph struct {
	Uses       []*Use       `json:"uses"`
	Tools      []*Tool      `json:"tools"`
	Violations []*Violation `json:"violations"`
}

// Count is how often something happened, with the receipts of the first few times.
type Count struct {
	Times    int                `json:"times"`
	Receipts []evidence.Receipt `json:"receipts"`
}

func (c *Count) add(r evidence.Receipt) {
	if c.Times++; len(c.Receipts) < maxReceipts {
		c.Receipts = append(c.Receipts, r)
	}
}

// Use is an agent and model's use of a skill.
type Use struct {
	Agent  string `json:"agent"`
	Model  string `json:"model,omitempty"`
	Skill  string `json:"skill"`
	Tokens int    `json:"tokens"`
	Count
}

// Tool is a skill's use of a program, host or tool, or of files.
type Tool struct {
	Skill string `json:"skill"`
	Tool  string `json:"tool"`
	Count
}

// Violation is one step or rule of a skill that was not kept to.
type Violation struct {
	Skill   string         `json:"skill"`
	File    string         `json:"file,omitempty"`
	Line    int            `json:"line,omitempty"`
	What    string         `json:"what"`
	Verdict string         `json:"verdict"` // or "refused", for a call that svm stopped
	Agents  map[string]int `json:"agents"`
	Count
}

// Builder gathers a graph. Its zero value is ready.
type Builder struct {
	// Tool, if set, keeps only the attempts that call it.
	Tool string

	uses       map[string]*Use
	tools      map[string]*Tool
	violations map[string]*Violation
}

// entry returns the edge that equals blank in all but its counts, adding blank if there is none.
func entry[T any](edges *map[string]*T, blank T) *T {
	key := fmt.Sprintf("%#v", blank)
	if *edges == nil {
		*edges = map[string]*T{}
	}
	if (*edges)[key] == nil {
		(*edges)[key] = &blank
	}
	return (*edges)[key]
}

// Add counts an attempt.
func (b *Builder) Add(a *evidence.Attempt) {
	skill, wanted := a.Skill.Name, b.Tool == ""
	for _, call := range a.Calls {
		for _, tool := range toolsOf(call) {
			if call.State != evidence.Refused && (b.Tool == "" || b.Tool == tool || strings.HasSuffix(tool, ":"+b.Tool)) {
				wanted = true
				entry(&b.tools, Tool{Skill: skill, Tool: tool}).add(call.Receipt)
			}
		}
	}
	if !wanted {
		return
	}
	use := entry(&b.uses, Use{Agent: a.Agent, Model: a.Model, Skill: skill})
	use.add(a.Skill.Receipt)
	use.Tokens += a.Usage.InputTokens + a.Usage.OutputTokens
	violate := func(v Violation, receipt evidence.Receipt) {
		v.Skill, v.Agents = skill, map[string]int{}
		own := entry(&b.violations, v)
		own.add(receipt)
		own.Agents[a.Agent]++
	}
	for _, v := range a.Violations() {
		violate(Violation{File: v.File, Line: v.Line, What: v.Text, Verdict: v.Verdict}, v.Receipts[0])
	}
	for _, call := range a.Calls {
		if call.State == evidence.Refused && call.ByModel {
			violate(Violation{What: strings.Join(toolsOf(call), ", "), Verdict: evidence.Refused}, call.Receipt)
		}
	}
}

// toolsOf names what a call used. Files are not told apart, or they would swamp the rest.
func toolsOf(call evidence.Call) (tools []string) {
	switch call.Kind {
	case evidence.Read, evidence.Write:
		return []string{call.Kind}
	case evidence.Tool:
		return []string{"tool:" + call.Target}
	}
	for _, need := range call.Needs("") {
		tools = append(tools, need.String())
	}
	return tools
}

// Graph returns what has been added.
func (b *Builder) Graph() *Graph {
	return &Graph{
		Uses:       ranked(b.uses, func(u *Use) int { return u.Times }),
		Tools:      ranked(b.tools, func(t *Tool) int { return t.Times }),
		Violations: ranked(b.violations, func(v *Violation) int { return v.Times }),
	}
}

func ranked[T any](edges map[string]*T, times func(*T) int) []*T {
	all := []*T{}
	for _, key := range slices.Sorted(maps.Keys(edges)) {
		all = append(all, edges[key])
	}
	slices.SortStableFunc(all, func(a, b *T) int { return times(b) - times(a) })
	return all
}
