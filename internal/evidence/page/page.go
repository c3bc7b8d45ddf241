// Package page writes evidence as one HTML page that needs no other file and runs no script.
package page

import (
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/evidence/cover"
	"github.com/svm/svm/internal/evidence/gather"
	"github.com/svm/svm/ir"
)

//go:embed page.html
var source string

// What a page shows of one skill, so that its size does not follow the history's.
// The counts beside the text and the permissions cover every attempt.
const (
	maxTimelines = 10
	maxCosts     = 120
)

// Page gathers attempts. Its zero value is ready.
type Page struct {
	// Gaps are shown at the top.
	Gaps []evidence.Gap

	tally    cover.Tally
	sections map[*cover.Skill]*section
}

// A section is the part of the page about one skill.
type section struct {
	*cover.Skill
	ID          string
	Permissions permissions
	Costs       []cost
	Timelines   []timeline
	Tokens      int
	Violations  int

	latest []gather.Item
}

type cost struct {
	When   time.Time
	Agent  string
	Tokens int
	Raw    bool // an agent read the prose
	Height float64
}

// Include shows a program's skill even if no attempt used it.
func (p *Page) Include(program *ir.Program) {
	p.section(p.tally.Include(program)).Permissions.ask(program, "")
}

func (p *Page) section(s *cover.Skill) *section {
	if p.sections == nil {
		p.sections = map[*cover.Skill]*section{}
	}
	if p.sections[s] == nil {
		p.sections[s] = &section{Skill: s, ID: fmt.Sprint("s", len(p.sections))}
	}
	return p.sections[s]
}

// Add takes in an attempt.
func (p *Page) Add(item gather.Item) {
	if item.Program == nil {
		p.Gaps = append(p.Gaps, evidence.Gap{Why: "the skill " + item.Skill.Name + " cannot be read", Receipt: item.Skill.Receipt})
		return
	}
	s := p.section(p.tally.Add(item.Attempt, item.Program))
	s.Permissions.add(item)
	tokens := item.Usage.InputTokens + item.Usage.OutputTokens
	s.Tokens, s.Violations = s.Tokens+tokens, s.Violations+len(item.Violations())
	s.Costs = append(s.Costs, cost{When: item.Began, Agent: item.Agent, Tokens: tokens, Raw: item.Journal == nil})
	s.latest = append(s.latest, item)
	slices.SortStableFunc(s.latest, func(a, b gather.Item) int { return b.Began.Compare(a.Began) })
	s.latest = s.latest[:min(len(s.latest), maxTimelines)]
}

// Skills counts the skills on the page.
func (p *Page) Skills() int { return len(p.sections) }

// Write reads the records behind the receipts, and writes the page.
func (p *Page) Write(ctx context.Context, w io.Writer) error {
	var sections []*section
	for _, skill := range p.tally.Skills() {
		s := p.sections[skill]
		s.scaleCosts()
		s.Timelines = nil
		for i, item := range s.latest {
			s.Timelines = append(s.Timelines, newTimeline(ctx, fmt.Sprint(s.ID, "a", i), item))
		}
		sections = append(sections, s)
	}
	t, err := template.New("page").Funcs(template.FuncMap{
		"percent": func(v float64) string { return fmt.Sprintf("%.1f%%", v) },
		"when": func(t time.Time) string {
			return strings.TrimPrefix(t.UTC().Format("2006-01-02 15:04"), "0001-01-01 00:00")
		},
		"last": func(costs []cost) cost { return costs[len(costs)-1] },
		"text": visible,
	}).Parse(source)
	if err != nil {
		return err
	}
	return t.Execute(w, map[string]any{"Sections": sections, "Gaps": p.Gaps[:min(len(p.Gaps), maxCalls)]})
}

func (s *section) scaleCosts() {
	slices.SortStableFunc(s.Costs, func(a, b cost) int { return a.When.Compare(b.When) })
	s.Costs = s.Costs[max(len(s.Costs)-maxCosts, 0):]
	for i := range s.Costs {
		s.Costs[i].Height = 100 * float64(s.Costs[i].Tokens) / float64(max(s.MostTokens(), 1))
	}
}

// MostTokens is the top of the chart of costs.
func (s *section) MostTokens() (most int) {
	for _, c := range s.Costs {
		most = max(most, c.Tokens)
	}
	return most
}

// Reached words the share of the skill's steps that attempts came to.
func (s *section) Reached() string {
	reached, all := s.Steps()
	return fmt.Sprintf("%d of %d", reached, all)
}

// visible spells out the characters that would hide text or turn it round.
func visible(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Cf) && r != '\u200d' { // the joiner is part of emoji
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
