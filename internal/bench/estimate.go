package bench

import (
	"regexp"
	"slices"
	"strings"

	"github.com/svm/svm/internal/bench/meter"
	"github.com/svm/svm/internal/chat"
	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
)

// What an estimate assumes, in tokens unless named otherwise.
const (
	perTurn       = 150 // a turn's answer and what its commands print
	perSlot       = 100 // a slot's task, values and type
	slotTools     = 300
	perOperator   = 40
	relevantBytes = 8 << 10
)

// Basis tells the user what an estimate rests on.
const Basis = `Prompts are counted, and the rest is assumed: a turn adds 150 tokens, an agent
slot takes two turns, and the raw skill in a minimal agent takes two, or
three if the skill has commands that always run.`

// Estimate is a guess at one run's cost, from the skill's text alone.
type Estimate struct {
	Skill string  `json:"skill"`
	Arms  []Guess `json:"arms"`
}

// Guess is one arm's part of an [Estimate].
type Guess struct {
	Arm        string `json:"arm"`
	RoundTrips int    `json:"round_trips"`
	Tokens     int    `json:"tokens"`
}

// conversation returns the tokens of some turns, each of which sends all before it again.
func conversation(opening, turns int) int { return turns*opening + perTurn*turns*(turns+1)/2 }

// EstimateSkill guesses what the skill at path costs raw and under its plans. It runs nothing.
func EstimateSkill(path string) (*Estimate, error) {
	s, err := skill.Load(path)
	if err != nil {
		return nil, err
	}
	source, err := lower.FromFiles(s.Name, s.Files)
	if err != nil {
		return nil, err
	}
	derived, err := lower.Derive(source)
	if err != nil {
		return nil, err
	}
	e := &Estimate{Skill: s.Name, Arms: []Guess{{Arm: Raw}}}
	plans, commands := [][]byte{derived}, 0
	if own := s.File(lower.PlanFile); own != nil {
		plans = append(plans, own.Data)
	}
	for i, text := range plans {
		program, _, err := lower.Compile(source, lower.Options{Plan: text, PlanName: lower.PlanFile})
		if err != nil {
			return nil, err
		}
		plan, _ := planfile.Parse(lower.PlanFile, text) // it has just compiled
		guess, runs := guessPlan(plan, program, s)
		guess.Arm = []string{Derived, Written}[i]
		e.Arms, commands = append(e.Arms, guess), max(commands, runs)
	}
	opening := meter.RequestTokens(&chat.Request{System: agentPrompt, Tools: agentTools(), Messages: []chat.Message{{Text: skillText(s.File("SKILL.md"), "")}}})
	turns := 2 + min(commands, 1)
	e.Arms[0].RoundTrips, e.Arms[0].Tokens = turns, conversation(opening, turns)
	return e, nil
}

// guessPlan prices the slots of a plan's first entry, and counts its commands.
func guessPlan(plan *plantree.Plan, program *ir.Program, s *skill.Skill) (guess Guess, commands int) {
	sections := regexp.MustCompile(`section\(["']([^"']+)["']\)`)
	whole := string(s.File("SKILL.md").Data)
	asks, agents := 0, 0
	for step := range plantree.Walk(plan.Entries[0].Steps) {
		text := step.Main.Src
		if strings.Contains(text, "relevant(") {
			text += whole[:min(len(whole), relevantBytes)]
		}
		for _, match := range sections.FindAllStringSubmatch(text, -1) {
			if i := slices.IndexFunc(s.Sections, func(c ir.Section) bool { return c.ID == match[1] }); i >= 0 {
				text += sectionText(s, i)
			}
		}
		prompt := meter.Count(plan.Rules.Src+text) + perSlot
		switch step.Kind {
		case ir.Run:
			commands++
		case ir.Ask:
			asks++
			guess.Tokens += conversation(prompt, 1)
		case ir.Agent:
			agents++
			operators := len(step.Operators)
			if step.Operators == nil {
				operators = len(plan.Operators)
			}
			guess.Tokens += conversation(prompt+slotTools+operators*perOperator, 2)
		}
	}
	// The compiler knows which asks it merged.
	guess.RoundTrips = asks + 2*agents
	if most := program.Manifest.Entries[0].RoundTrips.Max; agents == 0 && most >= 0 {
		guess.RoundTrips = most
	}
	return guess, commands
}

// sectionText returns a section with those under it.
func sectionText(s *skill.Skill, i int) string {
	section := s.Sections[i]
	end := section.End
	for _, next := range s.Sections[i+1:] {
		if next.File != section.File || next.Level <= section.Level {
			break
		}
		end = next.End
	}
	return string(s.File(section.File).Data[section.Start:end])
}
