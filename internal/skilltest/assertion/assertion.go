// Package assertion holds statements about behaviour against an attempt. A
// statement is true, false or, where the evidence does not reach, unknown.
package assertion

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Verdicts on an assertion, and on a list of them.
const (
	Pass    = "pass"
	Fail    = "fail"
	Unknown = "unknown"
)

// maxReceipts bounds those of one finding.
const maxReceipts = 10

// An Assertion is one item of an expect list.
type Assertion struct {
	// Text is the same however the item was laid out.
	Text string
	Pos  ir.Pos
	// File is the path that it looks at, and Grader the grader that decides it, if any.
	File, Grader string
	// Ending is true if it says how the attempt ends.
	Ending bool

	check func(*Subject) Finding
}

// A Finding is what came of one assertion.
type Finding struct {
	Assertion string             `json:"assertion"`
	Source    ir.Pos             `json:"source,omitzero"`
	Verdict   string             `json:"verdict"`
	Why       string             `json:"why,omitempty"`
	Receipts  []evidence.Receipt `json:"receipts,omitempty"`
}

// A Subject is an attempt, with what else is known of it.
type Subject struct {
	*evidence.Attempt
	Error *ir.Error        // why a run failed or is blocked
	End   evidence.Receipt // a journal's last entry
	// Settled is true if an unfinished attempt will never go on.
	Settled bool
	// Before and After hold the files that assertions name. Only a test has them.
	Before, After map[string]File
	// Grade runs a grader. Only a test has it.
	Grade func(name string) (verdict, why string)
}

// A File is what was found at a path.
type File struct {
	Exists  bool
	Text    string
	Problem string // why it has no text or, if it does not seem to exist, why that is not sure
}

// Check holds each assertion against a subject.
func Check(assertions []*Assertion, s *Subject) []Finding {
	findings := make([]Finding, len(assertions))
	for i, a := range assertions {
		f := a.check(s)
		if f.Receipts == nil { // it rests on the whole attempt
			f.Receipts = []evidence.Receipt{s.Skill.Receipt, s.End}
		}
		f.Receipts = slices.DeleteFunc(slices.Compact(f.Receipts), func(r evidence.Receipt) bool { return r == evidence.Receipt{} })
		f.Assertion, f.Source, f.Receipts = a.Text, a.Pos, f.Receipts[:min(len(f.Receipts), maxReceipts)]
		findings[i] = f
	}
	return findings
}

// Verdict is the worst of the findings.
func Verdict(findings []Finding) string {
	for _, verdict := range []string{Fail, Unknown} {
		if slices.ContainsFunc(findings, func(f Finding) bool { return f.Verdict == verdict }) {
			return verdict
		}
	}
	return Pass
}

// Parse reads a list of assertions.
func Parse(list planfile.Value) []*Assertion {
	kinds := map[string]func(*Assertion, planfile.Value){
		"called": parseCalled, "never": parseNever, "before": parseBefore, "arguments": parseArguments,
		"approved": parseApproved, "escalated": parseEscalated, "step": parseStep, "plan": parsePlan,
		"outcome": parseOutcome, "error": parseError, "output": parseOutput, "file": parseFile, "grader": parseGrader,
	}
	var assertions []*Assertion
	for _, item := range list.List() {
		members := item.Members(slices.Sorted(maps.Keys(kinds))...)
		if len(members) == 0 {
			item.Fail("write one such as `- outcome: done`", "this assertion is empty")
		}
		for _, v := range members {
			a := &Assertion{Text: v.Key() + ": " + canonical(v.JSON()), Pos: v.Pos()}
			kinds[v.Key()](a, v)
			assertions = append(assertions, a)
		}
	}
	return assertions
}

// EndsDone is `outcome: done`.
func EndsDone(pos ir.Pos) *Assertion {
	return &Assertion{Text: `outcome: "done"`, Pos: pos, Ending: true, check: outcomeIs(vm.Done)}
}

// FollowsPlan is `plan: followed`.
func FollowsPlan() *Assertion { return &Assertion{Text: `plan: "followed"`, check: followsPlan} }

func parseGrader(a *Assertion, v planfile.Value) {
	a.Grader = v.Word()
	a.check = func(s *Subject) Finding {
		if s.Grade == nil {
			return found(Unknown, nil, "a grader needs the folder that svm test makes")
		}
		verdict, why := s.Grade(a.Grader)
		return Finding{Verdict: verdict, Why: why}
	}
}

func found(verdict string, receipts []evidence.Receipt, format string, args ...any) Finding {
	return Finding{Verdict: verdict, Why: fmt.Sprintf(format, args...), Receipts: receipts}
}

// unlessHidden turns a finding that rests on having seen every call into
// unknown, if some may be missing.
func (s *Subject) unlessHidden(f Finding) Finding {
	if !s.Finished && !s.Settled && len(s.Gaps) == 0 {
		return found(Unknown, nil, "the attempt is not shown to have ended")
	}
	return s.unlessGap(f)
}

// unlessGap is unlessHidden for a finding that later calls cannot change.
func (s *Subject) unlessGap(f Finding) Finding {
	if len(s.Gaps) > 0 {
		return found(Unknown, []evidence.Receipt{s.Gaps[0].Receipt}, "a gap hides the answer: %s", s.Gaps[0].Why)
	}
	return f
}

// isRun reports whether the attempt has a journal, which shows more than a transcript.
func (s *Subject) isRun() bool { return s.Skill.Receipt.File == "" }

// decoded returns the value of some JSON, which is null if there is none.
func decoded(data json.RawMessage) (value any) {
	_ = json.Unmarshal(data, &value)
	return value
}
