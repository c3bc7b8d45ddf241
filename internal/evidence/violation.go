package evidence

// A Violation is a step that was skipped or out of order, or a rule that was broken.
type Violation struct {
	Verdict string
	Step    string // its ID, or "" for a rule
	Text    string // the step's summary, or the rule
	File    string
	Line    int
	Why     string
	// Receipts is never empty: without any of its own, it has the skill's.
	Receipts []Receipt
}

// Violations returns what an attempt is accused of.
func (a *Attempt) Violations() (found []Violation) {
	add := func(v Violation) {
		if len(v.Receipts) == 0 {
			v.Receipts = []Receipt{a.Skill.Receipt}
		}
		found = append(found, v)
	}
	for _, s := range a.Steps {
		if s.Verdict == Skipped || s.Verdict == OutOfOrder {
			add(Violation{s.Verdict, s.ID, s.Summary, s.File, s.Line, s.Why, s.Receipts})
		}
	}
	for _, r := range a.Rules {
		if r.Verdict == Broken {
			add(Violation{r.Verdict, "", r.Text, r.File, r.Line, r.Why, r.Receipts})
		}
	}
	return found
}
