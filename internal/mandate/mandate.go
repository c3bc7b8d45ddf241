// Package mandate finds where a SKILL.md gives orders: it divides the text into
// sentences and fences, finds quotations in it, and reads the cues that say
// whether an order has a condition or needs a person.
//
// The cues are English words. In another language a fence is still found, and a
// sentence counts as an order if it is an item of a numbered list.
package mandate

import (
	"regexp"
	"sort"
	"strings"
	"sync"
	"unicode"

	"github.com/svm/svm/internal/skill"
)

// Text is a SKILL.md, divided into units.
type Text struct {
	Skill  *skill.Skill
	Source string
	Units  []Unit

	folded  string                       // between two spaces
	offsets []int                        // in Source, of each byte within those
	injects map[*skill.Block]func() bool // whether each speaks to a compiler
}

// Unit is a sentence, or a whole block that is not a paragraph.
type Unit struct {
	Span
	Line    int
	Block   *skill.Block
	Command bool // it is a shell fence
	First   bool // of its block

	hidden bool // it stands in an HTML comment
}

// Span is a range of bytes in SKILL.md.
type Span struct{ Start, End int }

// Overlaps reports whether two spans share a byte.
func (s Span) Overlaps(other Span) bool { return s.Start < other.End && other.Start < s.End }

func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var sentenceEnd = pattern(`[^0-9\s][.!?][*_)"]*\s+[^a-z\s]`)

// Read divides a skill's SKILL.md.
func Read(s *skill.Skill) *Text {
	t := &Text{Skill: s, Source: string(s.File(skill.MainFile).Data), injects: map[*skill.Block]func() bool{}}
	fences := map[int]bool{}
	for _, command := range s.Commands {
		fences[command.Block] = fences[command.Block] || !command.Inline
	}
	for i := range s.Blocks {
		b := &s.Blocks[i]
		if b.Pos.File != skill.MainFile {
			break
		}
		t.divide(b, fences[i])
		t.injects[b] = sync.OnceValue(func() bool { return injection().MatchString(b.Text) })
	}
	if len(t.Units) > 0 {
		body := t.Units[0].Start
		t.folded, t.offsets = fold(t.Source[body:], body)
	}
	t.folded = " " + t.folded + " "
	return t
}

// divide adds the units of a block.
func (t *Text) divide(b *skill.Block, command bool) {
	var cuts []int
	if code := b.Spans; b.Kind == skill.Paragraph {
		for _, match := range sentenceEnd().FindAllStringIndex(b.Text, -1) {
			cut := match[0] + strings.LastIndexFunc(b.Text[match[0]:match[1]], unicode.IsSpace) + 1
			for len(code) > 0 && code[0].End <= cut {
				code = code[1:]
			}
			if len(code) == 0 || cut <= code[0].Start {
				cuts = append(cuts, cut)
			}
		}
	}
	start, line, inComment := 0, b.Pos.Line, false
	for _, end := range append(cuts, len(b.Text)) {
		text := b.Text[start:end]
		open := strings.LastIndex(text, "<!--")
		hidden := inComment && open < 0 || open == 0 || open > 0 && b.Kind == skill.Other
		t.Units = append(t.Units, Unit{Span: Span{b.Start + start, b.Start + end}, Line: line, Block: b, Command: command, First: start == 0, hidden: hidden})
		inComment = (inComment || open >= 0) && !strings.Contains(text[max(open, 0):], "-->")
		start, line = end, line+strings.Count(text, "\n")
	}
}

// fold keeps the letters and digits of text in lower case, with single spaces
// for all else, so that a quotation need not copy markup or punctuation.
func fold(text string, base int) (string, []int) {
	var out []byte
	var offsets []int
	for i, r := range text {
		piece := string(unicode.ToLower(r))
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			if piece = " "; len(out) == 0 || out[len(out)-1] == ' ' {
				continue
			}
		}
		out = append(out, piece...)
		for j := range len(piece) {
			offsets = append(offsets, base+i+j)
		}
	}
	return string(out), offsets
}

// Find returns the place of a quotation: the first at or after offset from, or
// else the first of all. Its words must all be there, whole and in order.
func (t *Text) Find(quote string, from int) (Span, bool) {
	words, _ := fold(quote, 0)
	if words = strings.TrimSpace(words); len(words) < 4 {
		return Span{}, false
	}
	for _, start := range []int{sort.SearchInts(t.offsets, from), 0} {
		if i := strings.Index(t.folded[start:], " "+words+" "); i >= 0 {
			return Span{t.offsets[start+i], t.offsets[start+i+len(words)-1] + 1}, true
		}
	}
	return Span{}, false
}

// Within returns the range of the indexes of the units that a span touches.
func (t *Text) Within(span Span) (first, end int) {
	first = sort.Search(len(t.Units), func(i int) bool { return t.Units[i].End > span.Start })
	end = sort.Search(len(t.Units), func(i int) bool { return t.Units[i].Start >= span.End })
	first = min(first, len(t.Units)-1)
	return first, max(end, first+1)
}

// Of returns the text of a span.
func (t *Text) Of(span Span) string { return t.Source[span.Start:min(span.End, len(t.Source))] }

// Verbatim returns the whole words that a span touches, on one line.
func (t *Text) Verbatim(span Span) string {
	start := strings.LastIndexAny(t.Source[:span.Start], " \t\n") + 1
	end := min(span.End, len(t.Source))
	for end < len(t.Source) && strings.IndexByte(" \t\n", t.Source[end]) < 0 {
		end++
	}
	return strings.Join(strings.Fields(t.Source[start:end]), " ")
}

// Passage returns a unit's text, with the shell fence that it introduces, if any.
func (t *Text) Passage(u Unit) string {
	if i, _ := t.Within(u.Span); t.introduces(i) {
		u.End = t.Units[i+1].End
	}
	return t.Of(u.Span)
}

// Quote returns a short quotation by which [Text.Find] finds a unit.
func (t *Text) Quote(u Unit) string {
	text := t.Of(u.Span)
	if u.Block.Kind != skill.Paragraph {
		text = u.Block.Content
	}
	words := strings.Fields(text)
	if u.First && u.Block.Item != nil && u.Block.Kind == skill.Paragraph && len(words) > 1 && !strings.ContainsFunc(words[0], unicode.IsLetter) {
		words = words[1:] // a list's marker, which changes when an item is added
	}
	return strings.Join(words[:min(len(words), 24)], " ")
}

// uncovered returns the units that give orders and that none of the spans
// touches. A span in the sentence that introduces a fence covers the fence, and
// one in a fence covers its introduction.
func (t *Text) uncovered(spans []Span) []Unit {
	covered := make([]bool, len(t.Units)+1)
	for _, span := range spans {
		first, end := t.Within(span)
		for i := first; i < end; i++ {
			covered[i] = true
		}
	}
	var missed []Unit
	for i, u := range t.Units {
		paired := i > 0 && t.introduces(i-1) && covered[i-1] || t.introduces(i) && covered[i+1]
		if !covered[i] && !paired && t.Orders(u) && !t.Injected(u) {
			missed, covered[i] = append(missed, u), true
		}
	}
	return missed
}

// introduces reports whether unit i is the sentence just before a shell fence.
func (t *Text) introduces(i int) bool {
	return i+1 < len(t.Units) && t.Units[i+1].Command && !t.Units[i].Command
}
