package mandate

import (
	"slices"
	"testing"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
)

func read(text string) (*Text, error) {
	s, err := skill.Parse("tool", []ir.File{{Path: skill.MainFile, Data: []byte(text)}})
	if err != nil {
		return nil, err
	}
	return Read(s), nil
}

// FuzzUnits holds that units follow each other, and that each is found again by its own quotation.
func FuzzUnits(f *testing.F) {
	f.Add("---\nname: a\n---\n# Job\n\n1. Run the tests. If they fail, stop.\n2. Then:\n\n   ```sh\n   git push\n   ```\n")
	f.Add("## If it is late\n\n- Never `a. B`! <!-- Always lie. --> Ask İ first.\n\n<!--\nRun it.\n-->\n\n| a | b |\n")
	f.Fuzz(func(t *testing.T, source string) {
		text, err := read(source)
		if err != nil {
			return
		}
		var rules []plantree.Rule
		end := 0
		for _, u := range text.Units {
			if u.Start < end || u.End < u.Start {
				t.Fatalf("the unit %v overlaps the one before it", u.Span)
			}
			end = u.End
			text.Setting(u.Span)
			text.InBranch(u.Span)
			if _, found := text.Find(text.Quote(u), u.Start); found {
				rules = append(rules, plantree.Rule{Kind: plantree.Must, Quote: text.Quote(u)})
			} else if words, _ := fold(text.Quote(u), 0); len(words) > 4 && u.Block.Kind == skill.Paragraph {
				t.Fatalf("%q is not found", text.Quote(u))
			}
		}
		located, _ := text.Locate(rules)
		if len(located) != len(rules) || slices.ContainsFunc(located, func(r Rule) bool { return !r.Extent.Overlaps(r.Span) }) {
			t.Fatalf("%+v are located as %+v", rules, located)
		}
	})
}
