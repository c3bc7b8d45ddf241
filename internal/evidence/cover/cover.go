// Package cover counts, for each line of a SKILL.md, the attempts that reached it.
package cover

import (
	"cmp"
	"slices"
	"strings"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
)

// A Skill is the coverage of one text of a SKILL.md, under whatever plans.
type Skill struct {
	Name     string  `json:"name"`
	Version  string  `json:"version"` // the SHA-256 of that text
	Attempts int     `json:"attempts"`
	Lines    []Line  `json:"lines"`
	Dead     []*Step `json:"dead"`

	blocks []skill.Block
	plans  map[string]*plan // by program
	order  []*plan
}

// A Line says what became of one line. All lines of a paragraph or fence are alike.
type Line struct {
	Number int    `json:"line"`
	Text   string `json:"text"`
	Owner  string `json:"owner,omitempty"`
	// Reached counts the attempts that did a step which stands for the line, and
	// Skipped those that left out a mandatory one.
	Reached int `json:"reached"`
	Skipped int `json:"skipped,omitempty"`
	// Shown counts the runs in which svm put the line before a model.
	Shown int   `json:"shown,omitempty"`
	By    []*By `json:"by,omitempty"`
}

// By is one agent and model's part in a line's count.
type By struct {
	Agent   string           `json:"agent"`
	Model   string           `json:"model,omitempty"`
	Reached int              `json:"reached"`
	Skipped int              `json:"skipped,omitempty"`
	Receipt evidence.Receipt `json:"receipt,omitzero"` // of one such attempt
}

// A Step is a branch or an operator that attempts came past and none took.
type Step struct {
	ID      string `json:"id"`
	Summary string `json:"summary"`
	Line    int    `json:"line,omitempty"`
	Passed  int    `json:"passed"`
}

// Tally gathers coverage. Its zero value is ready.
type Tally struct {
	skills   []*Skill
	byDigest map[string]*Skill
	programs map[*ir.Program]*plan
}

// Include lists a program's skill even if no attempt used it, and returns it.
func (t *Tally) Include(p *ir.Program) *Skill { return t.planOf(p).skill }

// Add counts an attempt, and returns the skill that it was counted under.
func (t *Tally) Add(a *evidence.Attempt, p *ir.Program) *Skill {
	plan := t.planOf(p)
	s := plan.skill
	s.Attempts++
	reached, skipped := map[int]evidence.Receipt{}, map[int]evidence.Receipt{}
	for _, step := range a.Steps {
		plan.count(step)
		for _, block := range plan.blocksOf(step) {
			receipt := cmp.Or(append(slices.Clone(step.Receipts), a.Skill.Receipt)...)
			if taken(step) {
				reached[block] = receipt
			} else if step.Verdict == evidence.Skipped {
				skipped[block] = receipt
			}
		}
	}
	prompts := promptsOf(a)
	for i, block := range s.blocks {
		done, isReached := reached[i]
		missed, isSkipped := skipped[i]
		shown := prompts != "" && strings.Contains(prompts, strings.TrimSpace(block.Text))
		for n := block.Pos.Line; n <= min(block.EndLine, len(s.Lines)); n++ {
			line := &s.Lines[n-1]
			if shown {
				line.Shown++
			}
			if isReached {
				line.Reached++
				line.by(a, done).Reached++
			}
			if isSkipped {
				line.Skipped++
				line.by(a, missed).Skipped++
			}
		}
	}
	return s
}

func taken(step evidence.Step) bool {
	return step.Times > 0 && step.Verdict != evidence.NotReached || step.Verdict == evidence.Done || step.Verdict == evidence.OutOfOrder
}

func (l *Line) by(a *evidence.Attempt, receipt evidence.Receipt) *By {
	i := slices.IndexFunc(l.By, func(b *By) bool { return b.Agent == a.Agent && b.Model == a.Model })
	if i < 0 {
		i, l.By = len(l.By), append(l.By, &By{Agent: a.Agent, Model: a.Model, Receipt: receipt})
	}
	return l.By[i]
}

// Skills returns the coverage so far, the most used skill first.
func (t *Tally) Skills() []*Skill {
	for _, s := range t.skills {
		s.Dead = s.dead()
	}
	return append([]*Skill{}, slices.SortedStableFunc(slices.Values(t.skills), func(a, b *Skill) int {
		return cmp.Or(b.Attempts-a.Attempts, strings.Compare(a.Name, b.Name))
	})...)
}

// Steps counts the paragraphs and fences that stand for a step, and those of them that were reached.
func (s *Skill) Steps() (reached, all int) {
	for _, block := range s.blocks {
		if line := s.Lines[block.Pos.Line-1]; line.Owner != Prose || line.Reached+line.Skipped > 0 {
			if all++; line.Reached > 0 {
				reached++
			}
		}
	}
	return reached, all
}

// dead lists the outermost steps that were never taken, under any plan.
func (s *Skill) dead() []*Step {
	dead := []*Step{}
	for _, p := range s.order {
		for i, info := range p.steps {
			untaken := func(i int) bool { return i >= 0 && i < len(p.steps) && p.taken[i] == 0 && p.passed[i] > 0 }
			line := p.lineOf(info)
			elsewhere := line > 0 && line <= len(s.Lines) && len(s.order) > 1 && s.Lines[line-1].Reached > 0
			listed := slices.ContainsFunc(dead, func(d *Step) bool { return d.ID == info.ID && d.Line == line })
			if (info.Conditional || info.Kind == ir.OperatorKind) && untaken(i) && !untaken(info.Parent) && !elsewhere && !listed {
				dead = append(dead, &Step{info.ID, info.Summary, line, p.passed[i]})
			}
		}
	}
	slices.SortStableFunc(dead, func(a, b *Step) int { return a.Line - b.Line })
	return dead
}
