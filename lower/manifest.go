package lower

import (
	"cmp"
	"slices"
	"strings"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower/internal/derive"
)

// describe returns the manifest of a program whose source has been generated.
func describe(main *unit, g *generator) ir.Manifest {
	m := ir.Manifest{
		Name: main.skill.Name, Description: main.skill.Description, Shape: main.plan.Shape, Derived: main.derived,
		ArgumentHint: firstLine(cmp.Or(main.skill.ArgumentHint, strings.Join(main.skill.Arguments, " "))),
		AllowedTools: main.skill.AllowedTools, Needs: main.plan.Needs, Steps: make([]ir.StepInfo, len(g.steps)),
	}
	if m.Shape == "" {
		m.Shape = derive.Shape(main.skill)
	}
	for i, p := range g.steps {
		m.Steps[i] = p.info()
		if p.parent >= 0 {
			holder := g.steps[p.parent].step
			step := &m.Steps[i]
			step.Conditional = step.Conditional || m.Steps[p.parent].Conditional || holder.Kind == ir.Each || slices.Contains(holder.Fallback, p.step)
		}
	}
	for _, entry := range main.plan.Entries {
		m.Entries = append(m.Entries, ir.EntryInfo{
			Name: entry.Name, Description: entry.Description, Inputs: inputsOf(main.plan, entry), Output: entry.OutputType,
			Wants: wantsOf(g, main, entry), RoundTrips: (&tripCounter{}).entry(main, entry),
		})
		addQuestions(&m.Entries[len(m.Entries)-1], g, main, entry)
	}
	return m
}

func (p placed) info() ir.StepInfo {
	u := p.unit
	info := ir.StepInfo{ID: p.id, Entry: p.entry, Parent: p.parent}
	if u.root != "" {
		info.Skill, info.ID = u.skill.Name, u.skill.Name+"/"+p.id
	}
	if op := p.operator; op != nil {
		info.Kind, info.Summary, info.Conditional = ir.OperatorKind, firstLine(cmp.Or(op.Write.Src, op.Body.Src, op.Run.Src)), true
		info.Language, info.Block = op.Language, blockPlan(u.plan, op)
		info.From, info.Source, info.Plan = firstLine(op.From), u.place(op.Source), u.place(op.Pos)
		info.Needs, info.Foreign = op.Needs, u.origins.Foreign[op]
		return info
	}
	step := p.step
	info.Kind, info.Summary, info.Conditional = step.Kind, firstLine(cmp.Or(step.Main.Src, step.From)), step.If.Src != ""
	if u.derived && step.Kind == ir.Agent {
		info.Summary = firstLine(cmp.Or(step.From, u.skill.Description)) // its text starts with the whole skill's, or is chosen at run time
	}
	info.From, info.Source, info.Plan = firstLine(step.From), u.place(step.Source), u.place(step.Pos)
	info.Needs, info.Foreign = step.Needs, u.origins.Foreign[step]
	if u.footprints[step].slow {
		info.Serial = u.serial[step]
	}
	info.Pure, info.Writes = step.Pure, u.writes(step)
	return info
}

// firstLine shortens text to its first line that says something.
func firstLine(text string) string {
	const longest = 100
	line, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	for strings.HasPrefix(line, "# ") && rest != "" && !strings.HasPrefix(rest, "\n") {
		line, rest, _ = strings.Cut(strings.TrimSpace(rest), "\n")
	}
	if runes := []rune(line); len(runes) > longest {
		return string(runes[:longest]) + "…"
	} else if rest != "" {
		return line + " …"
	}
	return line
}

// tripCounter bounds the requests to a model that steps make.
type tripCounter struct {
	returned bool // a step before this one may have ended the entry
	entries  map[*plantree.Entry]ir.Range
}

const unbounded = -1

func (c *tripCounter) entry(u *unit, entry *plantree.Entry) ir.Range {
	if c.entries == nil {
		c.entries = map[*plantree.Entry]ir.Range{}
	}
	if _, ok := c.entries[entry]; !ok {
		c.entries[entry] = (&tripCounter{entries: c.entries}).sequence(u, entry.Steps)
	}
	return c.entries[entry]
}

func (c *tripCounter) sequence(u *unit, steps []*plantree.Step) ir.Range {
	var total ir.Range
	for _, step := range steps {
		optional := c.returned || step.If.Src != ""
		r := c.step(u, step)
		if optional {
			r.Min = 0
		}
		total = add(total, r)
		total = add(total, ir.Range{Max: c.sequence(u, step.Fallback).Max})
	}
	return total
}

func (c *tripCounter) step(u *unit, step *plantree.Step) ir.Range {
	switch step.Kind {
	case ir.Return:
		c.returned = true
	case ir.Ask:
		if u.merged[step] {
			return ir.Range{}
		}
		return ir.Range{Min: 1, Max: 1}
	case ir.Agent:
		return ir.Range{Min: 1, Max: unbounded}
	case ir.Call:
		callee := u.callees[step]
		return c.entry(callee, calledEntry(callee.plan, step))
	}
	r := c.sequence(u, step.Steps)
	switch {
	case step.Kind == ir.Each && r.Max != 0:
		return ir.Range{Max: unbounded}
	case step.Kind == ir.Until && r.Max > 0:
		r.Max = bounded(r.Max * step.Max)
	}
	return r
}

func add(a, b ir.Range) ir.Range {
	sum := ir.Range{Min: min(a.Min+b.Min, manyTrips), Max: bounded(a.Max + b.Max)}
	if a.Max == unbounded || b.Max == unbounded {
		sum.Max = unbounded
	}
	return sum
}

// manyTrips is where counting stops, well before nested loops could overflow.
const manyTrips = 1_000_000

func bounded(n int) int {
	if n > manyTrips || n < 0 {
		return unbounded
	}
	return n
}
