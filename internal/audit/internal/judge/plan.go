// Package judge holds one use of a skill against the skill's plan. It accuses
// only where the calls leave no other reading; all else is unknown.
package judge

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/mandate"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
)

const (
	maxSteps = 500    // and rules, that a use is held to
	maxActs  = 50_000 // of one use; the work of later scripts is unknown
)

// A Plan is what a skill asks of an agent, as far as calls can show it.
type Plan struct {
	// Partial is true if the skill has more steps or rules than are judged.
	Partial bool

	steps   []*step
	rules   []rule
	text    *mandate.Text
	derived bool
	jump    int // see firstJump
}

type step struct {
	evidence.Step
	needs []need
	kind  ir.Kind
	entry string
	span  mandate.Span // of its text; empty if it has none in SKILL.md
	// group is the same, and not 0, for steps that the plan lets overlap.
	group int
	// mayEnd is true if the procedure may rightly end just before the step, and
	// endsAfter if it may end because of what the step shows.
	mayEnd, endsAfter bool
}

// NewPlan joins a program, the plan that it was compiled from, and its skill.
func NewPlan(program *ir.Program, source *plantree.Plan, s *skill.Skill) *Plan {
	p := &Plan{text: mandate.Read(s), derived: program.Manifest.Derived}
	p.addPlanned(&program.Manifest, source)
	if p.derived {
		p.addProse(&program.Manifest)
		slices.SortStableFunc(p.steps, func(a, b *step) int { return cmp.Compare(a.span.Start, b.span.Start) })
	}
	p.findEndings()
	p.addRules(program.Manifest.Never)
	p.Partial = max(len(p.steps), len(p.rules)) > maxSteps
	p.steps, p.rules = p.steps[:min(len(p.steps), maxSteps)], p.rules[:min(len(p.rules), maxSteps)]
	return p
}

func (p *Plan) addPlanned(m *ir.Manifest, source *plantree.Plan) {
	var unplaced []*plantree.Step
	for _, entry := range source.Entries {
		unplaced = slices.AppendSeq(unplaced, plantree.Walk(entry.Steps))
	}
	groups, mayEnd := make([]int, len(m.Steps)), false
	for i, info := range m.Steps {
		if info.Skill != "" || len(p.steps) > maxSteps {
			continue
		}
		s := &step{
			Step: evidence.Step{ID: info.ID, Index: i, Summary: info.Summary, File: info.Source.File, Line: info.Source.Line},
			kind: info.Kind, entry: info.Entry, span: p.spanAt(info.Source),
		}
		if info.Parent >= 0 {
			groups[i] = groups[info.Parent]
		}
		if at := slices.IndexFunc(source.Operators, func(op *plantree.Operator) bool { return op.Name == info.ID }); at >= 0 && info.Kind == ir.OperatorKind {
			s.needs = needsOf(filled(source.Operators[at].Run, hole))
		} else if at := slices.IndexFunc(unplaced, func(planned *plantree.Step) bool { return describes(info, planned) }); at >= 0 {
			planned := unplaced[at]
			unplaced = slices.Delete(unplaced, at, at+1)
			if s.needs = p.needsOfStep(planned); planned.Parallel > 1 && groups[i] == 0 {
				groups[i] = i + 1
			}
			// A check of an exit code cannot end a run in which all succeeded.
			mayEnd = mayEnd || !p.derived && (planned.Kind == ir.Return || planned.Kind == ir.Check && !strings.HasSuffix(planned.Main.Src, ".code == 0"))
			// An agent that follows the text knows nothing of what only the plan says.
			inText := !info.Foreign && (planned.Kind == ir.Run || p.names(s.needs))
			inSlot := info.Parent >= 0 && m.Steps[info.Parent].Kind.Owner() != ir.OwnerCode
			s.Mandatory = len(s.needs) > 0 && !info.Conditional && inText && !inSlot && !p.isContext(planned, info.Source)
		}
		if s.group = groups[i]; s.Mandatory {
			s.mayEnd, mayEnd = mayEnd, false
		}
		if len(s.needs) == 1 && s.needs[0].kind == evidence.Shell && strings.Contains(s.Summary, "${{") {
			s.Summary = clipped(s.needs[0].String(), 100)
		} else if len(s.needs) == 1 && s.needs[0].kind != evidence.Shell {
			s.Summary = s.needs[0].kind + " " + s.Summary
		}
		p.steps = append(p.steps, s)
	}
}

// describes reports whether a row of the manifest is that of a step.
func describes(info ir.StepInfo, planned *plantree.Step) bool {
	return planned.Kind == info.Kind && strings.Contains(planned.Main.Src+planned.From, strings.TrimRight(info.Summary, " …"))
}

func filled(template plantree.Text, value string) string {
	literals, _, _ := template.Split() // the plan has compiled
	return strings.Join(literals, value)
}

func (p *Plan) needsOfStep(planned *plantree.Step) []need {
	switch planned.Kind {
	case ir.Run:
		return needsOf(filled(planned.Main, hole))
	case ir.Read, ir.Write, ir.Fetch, ir.Tool: // each is named as its kind of call is
		return []need{{kind: string(planned.Kind), target: strings.TrimSpace(filled(planned.Main, "*"))}}
	}
	return nil
}

// names reports whether the skill's text names what a step reads, writes or calls.
func (p *Plan) names(needs []need) bool {
	if len(needs) == 0 {
		return false
	}
	name := path.Base(needs[0].target)
	if needs[0].kind == evidence.Tool {
		name = name[strings.LastIndexByte(name, '.')+1:]
	}
	return !strings.Contains(name, "*") && strings.Contains(p.text.Source, name)
}

// isContext reports whether a step is a command that the agent's program runs unseen, before the model reads the skill.
func (p *Plan) isContext(planned *plantree.Step, at ir.Pos) bool {
	return planned.Kind == ir.Run && slices.ContainsFunc(p.text.Skill.Commands, func(c skill.Command) bool {
		block := p.text.Skill.Blocks[c.Block]
		return c.Context && (block.Pos.File == at.File && block.Pos.Line <= at.Line && at.Line <= block.EndLine || strings.Contains(planned.Main.Src, strings.TrimSpace(c.Script)))
	})
}

// spanAt returns the span of the block of SKILL.md that holds a line.
func (p *Plan) spanAt(at ir.Pos) mandate.Span {
	for _, u := range p.text.Units {
		if at.File == skill.MainFile && u.Block.Pos.Line <= at.Line && at.Line <= u.Block.EndLine {
			return u.Span
		}
	}
	return mandate.Span{}
}

// ordered reports whether a must come before b, which follows it in the plan.
func (p *Plan) ordered(a, b *step) bool {
	if p.derived {
		return a.span.End > 0 && b.span.End > 0 && p.text.Precedes(a.span, b.span)
	}
	return a.group == 0 || a.group != b.group
}
