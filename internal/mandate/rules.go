package mandate

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/skill"
)

// Rule is a rule with its place in the text.
type Rule struct {
	plantree.Rule
	Span Span // of its quotation
	// Extent is its sentences and all that follows them, up to the next rule,
	// uncovered order or heading.
	Extent Span
	Line   int
}

// maxMissing bounds the quotations that are sought in vain, each through the whole text.
const maxMissing = 500

// Locate returns the rules whose quotations the text holds, in its order, and
// the units that give orders which none of them covers.
func (t *Text) Locate(rules []plantree.Rule) (located []Rule, uncovered []Unit) {
	var spans []Span
	from := 0
	for i, r := range rules {
		if i-len(located) == maxMissing {
			break
		}
		if span, found := t.Find(r.Quote, from); found {
			located, spans, from = append(located, Rule{Rule: r, Span: span}), append(spans, span), span.End
		}
	}
	slices.SortStableFunc(located, func(a, b Rule) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	uncovered = t.uncovered(spans)

	stops := make([]bool, len(t.Units))
	for _, u := range uncovered {
		i, _ := t.Within(u.Span)
		stops[i] = true
	}
	for _, r := range located {
		i, _ := t.Within(r.Span)
		stops[i] = stops[i] || r.Kind != plantree.NoRule
	}
	for i := range located {
		r := &located[i]
		first, end := t.Within(r.Span)
		if first > 0 && t.introduces(first-1) && !stops[first-1] {
			first--
			stops[first] = true
		}
		r.Line, r.Extent = t.Units[first].Line, Span{t.Units[first].Start, t.Units[end-1].End}
	}
	for i := range located {
		r := &located[i]
		for _, end := t.Within(r.Span); end < len(t.Units) && !stops[end]; end++ {
			u := t.Units[end]
			if u.Block.Kind == skill.Heading || t.Injected(u) {
				break
			}
			r.Extent.End = u.End
		}
	}
	return located, uncovered
}

var listMarker = pattern(`(?m)^\s*\d+[.)]\s`)

// Sum returns a checksum of a span's words. Spacing and the numbers of a list do not count.
func (t *Text) Sum(span Span) string {
	words := strings.Fields(listMarker().ReplaceAllString(t.Of(span), ""))
	return fmt.Sprintf("x%08x", crc32.ChecksumIEEE([]byte(strings.Join(words, " "))))
}

// Changes compares the text with the rules that a plan was written for. It
// returns those that are gone or were edited, and the orders that are new.
func (t *Text) Changes(rules []plantree.Rule) (outdated []plantree.Rule, added []Unit) {
	located, added := t.Locate(rules)
	found := map[[2]string]bool{} // by quotation and sum
	for _, l := range located {
		found[[2]string{l.Quote, ""}], found[[2]string{l.Quote, t.Sum(l.Extent)}] = true, true
	}
	for _, r := range rules {
		if !found[[2]string{r.Quote, r.Sum}] {
			outdated = append(outdated, r)
		}
	}
	return outdated, added
}
