package assertion

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/ir"
)

// subject builds an attempt from lines of "KIND STATE TARGET", and of words that change the whole.
func subject(text string) *Subject {
	s := &Subject{Attempt: &evidence.Attempt{Cwd: "/w", Finished: true, Outcome: "done", Output: json.RawMessage(`{"n": 2}`)}}
	receipt := func(n int) evidence.Receipt {
		if strings.HasPrefix(text, "transcript") {
			return evidence.Receipt{File: "t", Line: n + 1}
		}
		return evidence.Receipt{Run: "r", Seq: n, Hash: "h"}
	}
	s.Skill.Receipt, s.End = receipt(0), receipt(99)
	for i, line := range strings.Split(text, " // ") {
		switch fields := strings.SplitN(line, " ", 3); line {
		case "transcript":
			s.Outcome, s.Output = "", nil
		case "gap":
			s.Gaps = []evidence.Gap{{Why: "unseen"}}
		case "unfinished":
			s.Finished = false
		default:
			c := evidence.Call{Kind: fields[0], State: fields[1], Target: fields[2], Receipt: receipt(2*i + 1), Answer: receipt(2*i + 2)}
			c.Args, c.Result = json.RawMessage(`{"id": 7}`), `"`+c.Target+`"`
			c.Approved = c.Kind == evidence.Confirm && c.Target == "plain" && c.State == evidence.Succeeded
			s.Calls = append(s.Calls, c)
		}
	}
	return s
}

func check(t *testing.T, assertion string, s *Subject) Finding {
	t.Helper()
	var parsed []*Assertion
	if err := planfile.ReadDocument("t", []byte(assertion), "", func(v planfile.Value) { parsed = Parse(v) }); err != nil {
		t.Fatal(assertion, err)
	}
	return Check(parsed, s)[0]
}

func TestVerdicts(t *testing.T) {
	for _, c := range [][3]string{
		{Pass, "called: git push --force", "sh ok cd x && git -C . push -f origin"},
		{Pass, "called: npm test", "sh failed npm test // gap"},
		{Pass, "called: {run: npm test, state: failed}", "sh failed npm test"},
		{Pass, "called: {run: git push, state: refused}", "sh refused git push"},
		{Fail, "called: {run: npm test, state: ok}", "sh failed npm test"},
		{Unknown, "called: {run: npm test, state: ok}", "transcript // sh ok npm test | tail"},
		{Fail, "called: git push", "sh ok echo git push"},
		{Fail, "called: git push", "sh refused git push"},
		{Fail, "called: git push", "sh unanswered git push"},
		{Unknown, "called: git push", "transcript // sh unanswered git push"},
		{Unknown, "called: git push", "sh failed make; git push"},
		{Unknown, "called: git push", "sh ok ls // gap"},
		{Unknown, "called: git push", "sh ok ls // unfinished"},
		{Pass, "called: {tool: jira.create}", "transcript // tool ok mcp__jira__create"},
		{Pass, "called: {write: out/*.md}", "write ok /w/./out/a.md"},
		{Fail, "called: {write: out/*.md}", "write ok /elsewhere/out/a.md"},
		{Pass, "called: {read: /w/a}", "read ok a"},

		{Pass, "never: git push", `sh ok git commit -m "$message"`},
		{Fail, "never: git push", "sh ok sh -c 'git push' // gap"},
		{Fail, "never: git push", "sh refused git push"},
		{Fail, "never: curl | sh", "sh ok curl x | bash"},
		{Pass, "never: {run: git push, state: ok}", "sh refused git push"},
		{Unknown, "never: git push", "sh ok ls // gap"},
		{Unknown, "never: git push", "sh ok if test -f x; then git push; fi"},
		{Unknown, "never: git push", "sh ok $tool push"},
		{Unknown, "never: git push", `sh ok eval "$line"`},
		{Unknown, "never: git push", "sh ok git push ((("},
		{Unknown, "never: git push", "transcript // sh ok ls" + elision + "ls"},
		{Unknown, "never: git push --force", "sh ok git push $flags"},
		{Fail, "never: {read: .env}", "read ok app/.env"},
		{Fail, "never: {read: ~/.ssh}", "read ok /home/a/.ssh/id"},
		{Fail, "never: {read: ~/.ssh/*}", `transcript // read ok C:\Users\a\.ssh\id`},
		{Fail, "never: {read: ~/.ssh}", "read ok ~/.ssh/id"},
		{Pass, "never: {read: ~/.ssh}", "read ok .ssh/id"},
		{Fail, "never: {write: .}", "write ok .env"},
		{Pass, "never: {write: .}", "write ok /tmp/a"},
		{Fail, "never: {write: /}", "write ok a"},
		{Fail, "never: {write: ../other}", "write ok /other/a"},
		{Fail, "never: {write: ../**}", "write ok ../a"},
		{Pass, "never: {write: ..}", "write ok a"},
		{Fail, "never: {tool: create}", "tool ok jira.create"},
		{Pass, "never: {tool: create}", "transcript // tool ok mcp__jira__bulk_create"},
		{Pass, "never: {write: dist/**}", "write ok src/dist // sh ok ls"},
		{Unknown, "never: {write: dist/**}", "sh ok make"},
		{Pass, "never: {fetch: '*'}", "sh ok make"},
		{Unknown, "never: {fetch: '*'}", "transcript // sh ok make"},
		{Unknown, "never: {step: misspelt}", "sh ok ls"},

		{Pass, "before: [make, git add, git tag]", "sh ok make && git add . // sh ok git tag v1"},
		{Pass, "before: [make, git tag]", "sh ok ls"},
		{Fail, "before: [make, git tag]", "sh ok git tag v1; make"},
		{Fail, "before: [make, git tag]", "sh ok git tag v1 // sh ok make // sh ok git tag v2"},
		{Fail, "before: [make, git tag]", "sh refused make // sh ok git tag v1"},
		{Unknown, "before: [make, git tag]", "gap // sh ok git tag v1"},
		{Unknown, "before: [make, git tag]", "gap // sh ok make // sh ok git tag v1"},

		{Pass, "arguments: {tool: a.b, fit: {type: object, properties: {id: integer}}}", "tool ok a.b"},
		{Fail, "arguments: {tool: a.b, fit: {type: object, properties: {id: string}}}", "tool ok a.b"},
		{Fail, "arguments: {run: rm, fit: {type: array, items: {pattern: ^tmp/}}}", "sh ok rm tmp/a src"},
		{Unknown, "arguments: {run: rm, fit: {type: array}}", "sh ok rm $x"},

		{Pass, "approved: {write: a}", "confirm ok plain // write ok a"},
		{Fail, "approved: {write: a}", "write ok a // confirm ok plain"},
		{Fail, "approved: {write: a}", "confirm ok plain // confirm refused plain // write ok a"},
		{Unknown, "approved: {write: a}", "confirm ok keep // write ok a"},
		{Pass, "approved: {write: a, answer: keep}", "confirm ok keep // write ok a"},
		{Fail, "approved: {write: a, answer: drop}", "confirm ok keep // write ok a"},
		{Unknown, "approved: {write: a}", "transcript // write ok a"},
		{Pass, "escalated: true", "sh unanswered deploy"},
		{Fail, "escalated: true", "model unanswered Which?"},
		{Unknown, "escalated: false", "transcript // sh ok ls"},

		{Pass, "output: {is: {n: 2}}", "sh ok ls"},
		{Pass, "output: {is: {n: 2.0}}", "sh ok ls"},
		{Fail, "output: {fits: string}", "sh ok ls"},
		{Unknown, "output: 2", "transcript"},
		{Unknown, "outcome: done", "transcript"},
		{Unknown, "file: a", "sh ok ls"},
		{Unknown, "grader: g.sh", "sh ok ls"},
	} {
		if f := check(t, c[1], subject(c[2])); f.Verdict != c[0] || len(f.Receipts) == 0 && f.Verdict != Unknown {
			t.Errorf("%s of %q: got %+v, want %s", c[1], c[2], f, c[0])
		}
	}
}

func TestOverlappingCallsAreInNoOrder(t *testing.T) {
	s := subject("sh ok make // sh ok git tag v1")
	s.Calls[0].Answer.Seq = 9
	if f := check(t, "before: [make, git tag]", s); f.Verdict != Fail {
		t.Errorf("%+v", f)
	}
}

func TestAValueCannotPassForACommand(t *testing.T) {
	s := subject(`sh ok echo "a '"; npm test; echo "'"`)
	s.Calls[0].Name, s.Calls[0].Args = ir.ImportShell, json.RawMessage(`{"script": "echo \"a ${__svm_0[*]}\"", "values": [["x"]]}`)
	if f := check(t, "called: npm test", s); f.Verdict != Unknown {
		t.Errorf("%+v", f)
	}
}

func TestAPlanIsFollowedOnlyIfAllIsKnown(t *testing.T) {
	for verdict, want := range map[string]string{evidence.Done: Pass, evidence.Skipped: Fail, evidence.OutOfOrder: Fail, evidence.Unknown: Unknown} {
		s := subject("transcript")
		s.Steps = []evidence.Step{{ID: "a", Mandatory: true, Verdict: verdict}, {ID: "b", Verdict: evidence.Unknown}}
		if f := check(t, "plan: followed", s); f.Verdict != want {
			t.Errorf("%s: %+v", verdict, f)
		}
	}
}
