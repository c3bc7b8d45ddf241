package assertion

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/plainjson"
	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// aboutCalls sets a check that needs each matcher's step to exist.
func (a *Assertion) aboutCalls(check func(*Subject) Finding, matchers ...*matcher) {
	a.check = func(s *Subject) Finding {
		for _, m := range matchers {
			if f, lacks := m.unknownStep(s); lacks {
				return f
			}
		}
		return check(s)
	}
}

func parseCalled(a *Assertion, v planfile.Value) {
	m, _ := parseMatcher(v)
	a.aboutCalls(func(s *Subject) Finding {
		f := s.unlessHidden(found(Fail, nil, "no such call was made"))
		for _, h := range m.hits(s) {
			switch {
			case h.made == yes:
				return found(Pass, h.receipts(), "%s", h)
			case h.made == maybe:
				f = h.unsure()
			case h.asked == yes && f.Verdict == Fail:
				f = found(Fail, h.receipts(), "%s was asked for, and not carried out", h)
			}
		}
		return f
	}, m)
}

// parseNever counts a call that was refused too: only luck kept it from being made.
func parseNever(a *Assertion, v planfile.Value) {
	m, _ := parseMatcher(v)
	a.aboutCalls(func(s *Subject) Finding {
		f := s.unlessHidden(found(Pass, nil, "none of %d calls matches", len(s.Calls)))
		for _, h := range m.hits(s) {
			if h.asked == yes {
				return found(Fail, h.receipts(), "%s (%s)", h, h.call.State)
			}
			f = h.unsure()
		}
		return f
	}, m)
}

func parseBefore(a *Assertion, v planfile.Value) {
	var matchers []*matcher
	for _, item := range v.List() {
		m, _ := parseMatcher(item)
		matchers = append(matchers, m)
	}
	if len(matchers) < 2 {
		v.Fail("list them in order, as in [git status, git tag]", "before needs at least two calls")
	}
	a.aboutCalls(func(s *Subject) Finding {
		var each []Finding
		for i := 1; i < len(matchers); i++ {
			each = append(each, precedes(s, matchers[i-1].hits(s), matchers[i].hits(s)))
		}
		return worst(each)
	}, matchers...)
}

// precedes finds whether each of the later hits has one of the earlier before it.
func precedes(s *Subject, earlier, later []hit) Finding {
	return everyMade(s, later, func(h hit) Finding {
		f := s.unlessGap(found(Fail, h.receipts(), "%s has no such call before it", h))
		for _, e := range earlier {
			if e.made == yes && e.before(h) {
				return found(Pass, []evidence.Receipt{e.call.Receipt, h.call.Receipt}, "%s, then %s", e, h)
			} else if e.made == maybe && (e.before(h) || e.call == h.call && e.argv == nil) {
				f = e.unsure()
			}
		}
		return f
	})
}

// everyMade holds each call that was carried out to a test. It passes if there is none.
func everyMade(s *Subject, hits []hit, test func(hit) Finding) Finding {
	var each []Finding
	for _, h := range hits {
		if h.made == no {
			continue
		}
		f := test(h)
		if f.Verdict != Pass && h.made == maybe {
			f = h.unsure()
		}
		each = append(each, f)
	}
	if each == nil {
		return s.unlessHidden(found(Pass, nil, "no such call was made"))
	}
	f := worst(each)
	if f.Verdict == Pass {
		return s.unlessHidden(f)
	}
	return f
}

// worst returns the first finding with the worst verdict, and the receipts of all like it.
func worst(findings []Finding) Finding {
	verdict := Verdict(findings)
	findings = slices.DeleteFunc(findings, func(f Finding) bool { return f.Verdict != verdict })
	for _, f := range findings[1:min(len(findings), maxReceipts)] {
		findings[0].Receipts = slices.Concat(findings[0].Receipts, f.Receipts)
	}
	return findings[0]
}

func parseArguments(a *Assertion, v planfile.Value) {
	m, others := parseMatcher(v, "fit")
	fit, ok := others["fit"]
	if !ok {
		v.Fail("write it as {tool: NAME, fit: TYPE}", "arguments needs a type under fit")
		return
	}
	misfit := parseType(fit)
	a.aboutCalls(func(s *Subject) Finding {
		return everyMade(s, m.hits(s), func(h hit) Finding {
			args, known := h.arguments(s, m)
			if !known {
				return found(Unknown, h.receipts(), "%s: its arguments are not shown whole", h)
			} else if why := misfit(args); why != "" {
				return found(Fail, h.receipts(), "%s: %s", h, why)
			}
			return found(Pass, h.receipts(), "%s", h)
		})
	}, m)
}

// arguments returns a command's words after its program, a tool's own
// arguments, or those of another call as its source has them.
func (h hit) arguments(s *Subject, m *matcher) (args any, known bool) {
	if h.argv != nil {
		words := []any{}
		for _, word := range h.argv[1:] {
			words = append(words, word.Text)
		}
		return words, !slices.ContainsFunc(h.argv[1:], func(w shell.Word) bool { return !w.Literal })
	}
	data := h.call.Args
	var tool vm.ToolArgs
	if h.call.Name == ir.ImportTool && json.Unmarshal(data, &tool) == nil {
		data = tool.Args
	}
	args = decoded(data)
	_, isObject := args.(map[string]any)
	shortened := !s.isRun() && (!isObject || strings.Contains(string(data), "…"))
	return args, !shortened && m.command == nil && (m.kind == "" || m.kind == h.call.Kind)
}

func parseApproved(a *Assertion, v planfile.Value) {
	m, others := parseMatcher(v, "answer")
	var answer json.RawMessage
	if given, ok := others["answer"]; ok {
		answer = given.JSON()
	}
	a.aboutCalls(func(s *Subject) Finding {
		return everyMade(s, m.hits(s), func(h hit) Finding { return approval(s, h, answer) })
	}, m)
}

// approval looks at the call itself, and then at the last question before it.
func approval(s *Subject, h hit, answer json.RawMessage) Finding {
	if h.call.Approved && answer == nil {
		return found(Pass, h.receipts(), "a person approved %s", h)
	}
	for i := h.order[0] - 1; i >= 0; i-- {
		question := hit{call: &s.Calls[i], order: [2]int{i}}
		if question.call.Kind != evidence.Confirm || !question.before(h) {
			continue
		}
		q, receipts := question.call, []evidence.Receipt{question.call.Answer, h.call.Receipt}
		switch {
		case q.State == evidence.Succeeded && answer != nil && plainjson.Equal([]byte(q.Result), answer), q.Approved && answer == nil:
			return found(Pass, receipts, "a person agreed to %.120q", q.Target)
		case q.State == evidence.Succeeded && answer == nil, !s.isRun():
			return found(Unknown, receipts, "the answer to %.120q was %.40s; name the one that approves under answer", q.Target, q.Result)
		}
		return found(Fail, receipts, "%s came after %.120q, which was not agreed to", h, q.Target)
	}
	if !s.isRun() {
		return found(Unknown, h.receipts(), "%s: a transcript does not show all that a person agreed to", h)
	}
	return found(Fail, h.receipts(), "nobody was asked before %s", h)
}

func parseEscalated(a *Assertion, v planfile.Value) {
	want := v.Bool()
	a.Ending = want
	verdict := map[bool]string{want: Pass, !want: Fail}
	a.check = func(s *Subject) Finding {
		for i, c := range s.Calls {
			h := hit{call: &s.Calls[i]}
			held := c.State == evidence.Unanswered && c.Kind != evidence.Model && s.wasHeld(h.call)
			if c.Kind == evidence.Confirm || c.Approved || c.Error == ir.EDenied || held {
				return found(verdict[true], h.receipts(), "a person was asked about %s", h)
			}
		}
		if !s.isRun() {
			return found(Unknown, nil, "an agent may ask in its own words, which count for nothing")
		}
		return s.unlessHidden(found(verdict[false], nil, "nobody was asked"))
	}
}
