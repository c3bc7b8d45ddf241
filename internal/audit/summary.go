package audit

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/vm"
)

// A Summary adds up uses by skill. Its zero value is ready.
type Summary struct{ skills map[string]*Skill }

// A Skill is the sum of the uses of the skills with one name.
type Skill struct {
	Name   string   `json:"name"`
	Path   string   `json:"path"` // of its latest use that is still there, if one is
	Agents []string `json:"agents"`
	Uses   int      `json:"uses"`
	// Faulty counts the uses with a step skipped or out of order, or a rule broken.
	Faulty int `json:"faulty"`
	// Steps counts the verdicts on mandatory steps, and Rules those on prohibitions.
	Steps map[string]int `json:"steps"`
	Rules map[string]int `json:"rules"`
	Usage vm.Usage       `json:"usage"`
	// Mechanical estimates the tokens that went on calls that code could have made.
	Mechanical int      `json:"mechanical_tokens"`
	Faults     []*Fault `json:"faults,omitempty"`
	// Next is the command that takes the skill towards being compiled.
	Next string `json:"next,omitempty"`

	latest  time.Time
	present bool
	// planned is true if its plan is written, and gated if it has a gate for each mandatory step.
	planned, gated bool
}

// A Fault is one way in which a skill was not followed, with its latest case.
type Fault struct {
	Verdict string           `json:"verdict"`
	Text    string           `json:"text"`
	File    string           `json:"file,omitempty"`
	Line    int              `json:"line,omitempty"`
	Times   int              `json:"times"`
	Attempt string           `json:"attempt"`
	Why     string           `json:"why"`
	Receipt evidence.Receipt `json:"receipt"`
}

// Add counts a use.
func (s *Summary) Add(u *Use) {
	if s.skills == nil {
		s.skills = map[string]*Skill{}
	}
	sum := s.skills[u.Skill.Name]
	if sum == nil {
		sum = &Skill{Name: u.Skill.Name, Steps: map[string]int{}, Rules: map[string]int{}}
		s.skills[u.Skill.Name] = sum
	}
	sum.Uses++
	sum.Usage.Add(u.Usage)
	if !slices.Contains(sum.Agents, u.Agent) {
		sum.Agents = append(sum.Agents, u.Agent)
		slices.Sort(sum.Agents)
	}
	mandatory, mechanical := 0, map[evidence.Receipt]bool{}
	for _, step := range u.Steps {
		if step.Mandatory {
			sum.Steps[step.Verdict]++
			mandatory++
		}
		for _, receipt := range step.Receipts[:min(step.Times, len(step.Receipts))] {
			mechanical[receipt] = true
		}
	}
	for _, rule := range u.Rules {
		sum.Rules[rule.Verdict]++
	}
	// Each request makes about one call, and the last makes none.
	sum.Mechanical += (u.Usage.InputTokens + u.Usage.OutputTokens) * len(mechanical) / (len(u.Calls) + 1)
	_, err := os.Stat(filepath.Join(u.Skill.Path, skill.MainFile))
	if present := err == nil; present && !sum.present || present == sum.present && !u.Began.Before(sum.latest) {
		sum.Path, sum.present, sum.latest = u.Skill.Path, present, u.Began
		sum.planned, sum.gated = u.Program != nil && !u.Program.Manifest.Derived, mandatory > 0 && u.gates() == mandatory
	}
	sum.addFaults(u)
}

// gates counts the mandatory steps that code would run as the plan stands.
func (u *Use) gates() (n int) {
	for _, step := range u.Steps {
		if step.Mandatory && step.Index >= 0 && u.Program.Manifest.Steps[step.Index].ID == step.ID && !u.Program.Manifest.Steps[step.Index].Conditional {
			n++
		}
	}
	return n
}

func (sum *Skill) addFaults(u *Use) {
	violations := u.Violations()
	if len(violations) > 0 {
		sum.Faulty++
	}
	for _, v := range violations {
		f := &Fault{Verdict: v.Verdict, Text: v.Text, File: v.File, Line: v.Line, Times: 1, Attempt: u.ID, Why: v.Why, Receipt: v.Receipts[0]}
		if i := slices.IndexFunc(sum.Faults, func(known *Fault) bool { return known.Verdict == f.Verdict && known.Text == f.Text }); i >= 0 {
			f.Times += sum.Faults[i].Times
			sum.Faults[i] = f
		} else {
			sum.Faults = append(sum.Faults, f)
		}
	}
}

// Ranked returns the skills, those most worth compiling first: by the uses
// that went wrong, then by mechanical tokens, then by uses. Paths in commands
// are written for a person in the folder cwd.
func (s *Summary) Ranked(cwd string) []*Skill {
	skills := []*Skill{}
	for _, sum := range s.skills {
		slices.SortStableFunc(sum.Faults, func(a, b *Fault) int { return b.Times - a.Times })
		path := typed(filepath.FromSlash(sum.Path), cwd)
		switch {
		case !sum.present || sum.Faulty+sum.Mechanical+len(sum.Steps) == 0:
		case sum.planned:
			sum.Next = "svm install " + path
		case sum.gated:
			sum.Next = "svm inspect " + path
		default:
			sum.Next = "svm plan " + path
		}
		skills = append(skills, sum)
	}
	slices.SortFunc(skills, func(a, b *Skill) int {
		return cmp.Or(b.Faulty-a.Faulty, b.Mechanical-a.Mechanical, b.Uses-a.Uses, cmp.Compare(a.Name, b.Name))
	})
	return skills
}

// typed returns a path as one word of a command, in which ~ must stand outside quotes.
func typed(path, cwd string) string {
	short := grant.Short(path, cwd)
	if rest, ok := strings.CutPrefix(short, "~/"); ok {
		return "~/" + runner.Quote(rest)
	}
	return runner.Quote(short)
}
