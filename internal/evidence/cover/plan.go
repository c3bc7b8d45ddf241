package cover

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
)

// Who owns a [Line].
const (
	Code     = "code"
	Person   = "person"
	Operator = "operator" // a command that a model may call
	Model    = "model"    // the start of a slot
	Prose    = "prose"    // text that no step stands for
)

// A plan ties one program's steps to its skill's blocks.
type plan struct {
	skill         *Skill
	steps         []ir.StepInfo
	blocks        [][]int // by step
	taken, passed []int
}

func (t *Tally) planOf(p *ir.Program) *plan {
	if t.programs == nil {
		t.programs, t.byDigest = map[*ir.Program]*plan{}, map[string]*Skill{}
	}
	if t.programs[p] != nil {
		return t.programs[p]
	}
	main := cmp.Or(p.File(skill.MainFile), &ir.File{Path: skill.MainFile})
	version := fmt.Sprintf("%x", sha256.Sum256(main.Data))
	s := t.byDigest[p.Manifest.Name+version]
	if s == nil {
		s = newSkill(p.Manifest.Name, version, main)
		t.byDigest[p.Manifest.Name+version], t.skills = s, append(t.skills, s)
	}
	id := p.ID()
	if s.plans[id] == nil {
		s.plans[id] = newPlan(s, &p.Manifest)
		s.order = append(s.order, s.plans[id])
	}
	t.programs[p] = s.plans[id]
	return s.plans[id]
}

func newSkill(name, version string, main *ir.File) *Skill {
	s := &Skill{Name: name, Version: version, Lines: []Line{}, plans: map[string]*plan{}}
	for text := range strings.Lines(string(main.Data)) {
		s.Lines = append(s.Lines, Line{Number: len(s.Lines) + 1, Text: strings.TrimRight(text, "\r\n")})
	}
	if parsed, err := skill.Parse(name, []ir.File{*main}); err == nil { // a module's text need not parse
		s.blocks = slices.DeleteFunc(parsed.Blocks, func(b skill.Block) bool { return b.Pos.Line < 1 || b.Pos.Line > len(s.Lines) })
	}
	for i := range s.blocks {
		s.own(i, Prose)
	}
	return s
}

// own gives a block to an owner, unless it has one that says more.
func (s *Skill) own(block int, owner string) {
	ranks := []string{Prose, Model, Operator, Code, Person}
	for n := s.blocks[block].Pos.Line; n <= min(s.blocks[block].EndLine, len(s.Lines)); n++ {
		if line := &s.Lines[n-1]; slices.Index(ranks, owner) > slices.Index(ranks, line.Owner) {
			line.Owner = owner
		}
	}
}

func (s *Skill) blockAt(line int) int {
	return slices.IndexFunc(s.blocks, func(b skill.Block) bool { return b.Pos.Line <= line && line <= b.EndLine })
}

func newPlan(s *Skill, m *ir.Manifest) *plan {
	n := len(m.Steps)
	p := &plan{skill: s, steps: m.Steps, blocks: make([][]int, n), taken: make([]int, n), passed: make([]int, n)}
	claimed := map[int]bool{}
	for i, info := range m.Steps {
		if block := s.blockAt(p.lineOf(info)); block >= 0 && ownerOf(info.Kind) != "" {
			p.blocks[i], claimed[block] = []int{block}, true
		}
	}
	// A written step quotes the sentence that orders a command. The fence under it is that step's too.
	for _, command := range m.Commands {
		fence := s.blockAt(command.Line)
		if command.File != skill.MainFile || command.Role == ir.RoleText || fence < 1 || claimed[fence] {
			continue
		}
		for i, info := range m.Steps {
			if (info.Kind == ir.Run || info.Kind == ir.OperatorKind) && slices.Contains(p.blocks[i], fence-1) {
				p.blocks[i] = append(p.blocks[i], fence)
			}
		}
	}
	for i, info := range m.Steps {
		for _, block := range p.blocks[i] {
			s.own(block, ownerOf(info.Kind))
		}
	}
	return p
}

// ownerOf returns "" for a step that only holds others.
func ownerOf(kind ir.Kind) string {
	switch kind {
	case ir.Ask, ir.Agent:
		return Model
	case ir.Confirm:
		return Person
	case ir.OperatorKind:
		return Operator
	case ir.Group, ir.Each, ir.Until:
		return ""
	}
	return Code
}

// lineOf returns a step's line in this skill's main file, or 0.
func (p *plan) lineOf(info ir.StepInfo) int {
	if info.Source.File != skill.MainFile || info.Skill != "" {
		return 0
	}
	return info.Source.Line
}

// own reports whether a verdict is on a step of the plan. An audit also gives
// them on commands within a slot's text.
func (p *plan) own(step evidence.Step) bool {
	return step.Index >= 0 && step.Index < len(p.steps) && p.steps[step.Index].ID == step.ID
}

func (p *plan) blocksOf(step evidence.Step) []int {
	if p.own(step) {
		return p.blocks[step.Index]
	}
	if block := p.skill.blockAt(step.Line); block >= 0 && step.File == skill.MainFile {
		return []int{block}
	}
	return nil
}

func (p *plan) count(step evidence.Step) {
	switch {
	case !p.own(step):
	case taken(step):
		p.taken[step.Index]++
	case step.Verdict != evidence.Unknown:
		p.passed[step.Index]++
	}
}

// promptsOf returns the text that svm gave models in a run.
func promptsOf(a *evidence.Attempt) string {
	var all strings.Builder
	for _, call := range a.Calls {
		var slot struct {
			Rules, Prompt string
			Results       []struct{ Tool, Text string }
		}
		if call.Kind != evidence.Model || call.Receipt.Run == "" || json.Unmarshal(call.Args, &slot) != nil {
			continue
		}
		fmt.Fprintln(&all, slot.Rules, slot.Prompt)
		for _, result := range slot.Results {
			if result.Tool == "guide" {
				fmt.Fprintln(&all, result.Text)
			}
		}
	}
	return all.String()
}
