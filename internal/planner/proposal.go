package planner

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
)

// proposal is a plan whose steps name rules.
type proposal struct {
	plan  *plantree.Plan
	rules []*rule
	cites map[any][]*rule // by *plantree.Step or *plantree.Operator
	// worded are the slots that already hold the skill's text for their rules.
	worded map[*plantree.Step]bool
}

// node is a step and its place in a proposal.
type node struct {
	*plantree.Step
	parent  *node
	top     *plantree.Step // the step of its entry's own list that holds it
	entry   *plantree.Entry
	earlier []*plantree.Step // before it in its list
	rules   []*rule          // its own, or else its parent's
	branch  bool             // a run can get past it without doing it
}

// nodes returns the proposal's steps in the order that they run.
func (q *proposal) nodes() []*node {
	var all []*node
	var visit func(steps []*plantree.Step, parent *node, entry *plantree.Entry, branch bool)
	visit = func(steps []*plantree.Step, parent *node, entry *plantree.Entry, branch bool) {
		for i, step := range steps {
			n := &node{Step: step, parent: parent, top: step, entry: entry, earlier: steps[:i], rules: q.cites[step], branch: branch || step.If.Src != ""}
			if parent != nil {
				if n.top = parent.top; n.rules == nil {
					n.rules = parent.rules
				}
			}
			all = append(all, n)
			visit(step.Steps, n, entry, n.branch || step.Kind == ir.Each)
			visit(step.Verify, n, entry, n.branch)
			visit(step.Fallback, n, entry, true)
		}
	}
	for _, entry := range q.plan.Entries {
		visit(entry.Steps, nil, entry, false)
	}
	return all
}

// parse reads what a model wrote. A proposal with findings may still be usable in part.
func (p *planner) parse(text string, rules []*rule) (*proposal, []finding) {
	text = strings.TrimSpace(text)
	if inner, fenced := strings.CutPrefix(text, "```"); fenced {
		_, inner, _ = strings.Cut(inner, "\n")
		text = strings.TrimSuffix(inner, "```")
	}
	plan, diagnostics := planfile.Parse("plan", []byte(text))
	if plan == nil {
		var findings []finding
		for _, d := range diagnostics {
			findings = append(findings, finding{refuses: true, message: strings.TrimSuffix(fmt.Sprintf("line %d: %s; %s", d.Line, d.Message, d.Hint), "; ")})
		}
		return nil, findings
	}
	q := &proposal{plan: plan, rules: rules, cites: map[any][]*rule{}, worded: map[*plantree.Step]bool{}}
	// The model's word counts for nothing in these: they are the skill's, or code's.
	plan.Covers, plan.Rules = nil, plantree.Text{}
	for _, entry := range plan.Entries {
		for step := range plantree.Walk(entry.Steps) {
			if q.cites[step] = p.cited(step.From, rules); step.Kind == ir.Run || step.Kind == ir.Read {
				step.Main.Src = p.anchored(step.Main.Src)
			}
		}
	}
	for _, op := range plan.Operators {
		q.cites[op], op.Run.Src = p.cited(op.From, rules), p.anchored(op.Run.Src)
	}
	return q, p.keep(q)
}

// anchored makes the paths of the skill's own files start at its folder. A skill
// writes scripts/x.py, and means it whatever the working folder is.
func (p *planner) anchored(script string) string {
	for _, name := range skill.FolderNames() {
		script = strings.ReplaceAll(script, name, "${{ skill_dir }}")
	}
	for _, f := range p.text.Skill.Files {
		// A bare README.md or package.json is more likely the user's.
		if strings.Contains(script, f.Path) && (strings.Contains(f.Path, "/") || bytes.HasPrefix(f.Data, []byte("#!"))) {
			word := regexp.MustCompile(`(^|[\s"=])(\./)?` + regexp.QuoteMeta(f.Path) + `($|[\s";|&)])`)
			script = word.ReplaceAllString(script, "${1}$${{ skill_dir }}/"+strings.ReplaceAll(f.Path, "$", "$$")+"${3}")
		}
	}
	return script
}

// cited returns the rules that a from names, by id or by a quotation within one.
func (p *planner) cited(from string, rules []*rule) []*rule {
	ids := regexp.MustCompile(`\bR\d+\b`).FindAllString(from, -1)
	span, quoted := p.text.Find(from, 0)
	var found []*rule
	for _, r := range rules {
		if r.Kind != plantree.NoRule && (slices.Contains(ids, r.id) || ids == nil && quoted && r.Extent.Overlaps(span)) {
			found = append(found, r)
		}
	}
	return found
}

// render returns the plan as it is saved: each from is a quotation, each slot
// holds the skill's own text, and the rules are recorded with their steps.
func (p *planner) render(q *proposal) []byte {
	nodes := q.nodes()
	name(q.plan, nodes)
	steps := map[*rule][]string{}
	source := func(rules []*rule, id string) (string, ir.Pos) {
		for _, r := range rules {
			steps[r] = append(steps[r], id)
		}
		if len(rules) == 0 {
			return "", ir.Pos{}
		}
		// The model may have changed the punctuation, which a build would take for an edit.
		return p.text.Verbatim(rules[0].Span), ir.Pos{File: skill.MainFile, Line: rules[0].Line}
	}
	slots := false
	for _, n := range nodes {
		n.From, n.Source = source(q.cites[n.Step], n.ID)
		if n.Kind.Owner() == ir.OwnerModel && !q.worded[n.Step] {
			n.Main.Src = strings.TrimSpace(strings.TrimSpace(n.Main.Src)+"\n\n"+p.slotText(n)) + "\n"
			q.worded[n.Step] = true
		}
		slots = slots || n.Kind.Owner() == ir.OwnerModel
	}
	for _, op := range q.plan.Operators {
		op.From, op.Source = source(q.cites[op], op.Name)
	}
	for i := range q.plan.Never {
		if never := &q.plan.Never[i]; len(p.cited(never.From, q.rules)) > 0 {
			never.From = p.text.Verbatim(p.cited(never.From, q.rules)[0].Span)
		}
	}
	q.plan.Covers = nil
	var prohibitions []*rule
	for _, r := range q.rules {
		r.Steps, r.Sum = steps[r], p.text.Sum(r.Extent)
		q.plan.Covers = append(q.plan.Covers, r.Rule.Rule)
		if r.Kind == plantree.MustNot && r.Steps == nil && slots {
			prohibitions = append(prohibitions, r)
		}
	}
	q.plan.Rules.Src = p.words(prohibitions)
	return planfile.Format(q.plan)
}

// slotText returns the skill's own text for a slot. An agent can fetch sections,
// so of a long menu of mays it is shown only what matches the task.
func (p *planner) slotText(n *node) string {
	const menu = 3000 // bytes
	demands := slices.DeleteFunc(slices.Clone(n.rules), func(r *rule) bool { return r.Kind == plantree.May })
	all, demanded := p.words(n.rules), p.words(demands)
	if n.Kind != ir.Agent || n.Tools != nil || len(all)-len(demanded) < menu*3/2 {
		return all
	}
	return fmt.Sprintf("%s\n\n${{ relevant(task + \" \" + arguments, %d) }}\n\nMore, through guide: ${{ index() }}", demanded, menu)
}

// name gives an id to each step without one, so that rules and findings can name it.
func name(plan *plantree.Plan, nodes []*node) {
	taken := map[string]bool{}
	for _, n := range nodes {
		taken[n.ID] = true
	}
	for _, op := range plan.Operators {
		taken[op.Name] = true
	}
	for _, n := range nodes {
		for i := 1; n.ID == ""; i++ {
			if id := fmt.Sprintf("%s%d", n.Kind, i); !taken[id] {
				n.ID, taken[id] = id, true
			}
		}
	}
}
