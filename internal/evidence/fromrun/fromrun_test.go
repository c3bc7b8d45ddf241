package fromrun

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/testskill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// world pretends to run scripts: a push is refused, a deploy needs approval, and false fails.
type world struct{}

func (world) Offers(string) bool { return true }

func (world) Perform(_ context.Context, call *vm.Call) (any, error) {
	switch script := call.Args.(*vm.ShellArgs).Display(); {
	case script == "git push":
		return nil, ir.Errorf(ir.EPolicyDenied, `never run "git push"`)
	case script == "deploy" && !call.Approved:
		return nil, &vm.Approval{}
	case script == "false":
		return vm.ShellResult{Code: 1}, nil
	}
	return vm.ShellResult{Stdout: vm.Part{Text: "out"}}, nil
}

type answerer vm.Answer

func (a answerer) Fill(context.Context, *vm.Slot) (*vm.Answer, error) { return (*vm.Answer)(&a), nil }

func attempt(t *testing.T, plan string, model vm.Model, replies ...vm.Reply) *evidence.Attempt {
	t.Helper()
	module, journal := testskill.Module(t, plan, nil), &vm.MemoryJournal{}
	config := vm.Config{Effects: world{}, Model: model, Journal: journal}
	result, err := module.Run(t.Context(), config)
	for i := 0; err == nil && i < len(replies); i++ {
		config.Reply = &replies[i]
		result, err = module.Run(t.Context(), config)
	}
	if err != nil {
		t.Fatal(err)
	}
	a, err := Attempt(t.Context(), module.Program(), journal, Run{ID: "r"})
	if err != nil {
		t.Fatal(err)
	}
	if a.Outcome != result.Outcome || a.Usage != result.Usage {
		t.Errorf("the evidence has %s and %v, and the run %s and %v", a.Outcome, a.Usage, result.Outcome, result.Usage)
	}
	for _, c := range a.Calls {
		if e := (*journal)[c.Receipt.Seq]; e.Kind != vm.EntryBegin || e.Hash != c.Receipt.Hash {
			t.Errorf("the receipt of %s is entry %+v", c.Target, e)
		}
	}
	return a
}

func summary(a *evidence.Attempt) string {
	var parts []string
	for _, s := range a.Steps {
		parts = append(parts, fmt.Sprintf("%s %s×%d", s.ID, s.Verdict, s.Times))
	}
	for _, c := range a.Calls {
		parts = append(parts, c.Kind+" "+c.State+map[bool]string{true: " approved"}[c.Approved]+map[bool]string{true: " by model"}[c.ByModel])
	}
	for _, r := range a.Rules {
		parts = append(parts, fmt.Sprintf("rule %s×%d", r.Verdict, len(r.Receipts)))
	}
	return fmt.Sprintf("%s; gaps %d", strings.Join(parts, ", "), len(a.Gaps))
}

func TestWhatAJournalShows(t *testing.T) {
	const agent = "never: [run: git push]\nsteps: [{id: a, agent: Work.}]"
	answer := func(text string) vm.Reply { return vm.Reply{Answer: json.RawMessage(text)} }
	calls := func(script string) vm.Reply {
		return answer(`{"calls":[{"tool":"sh","args":{"script":"` + script + `"}}]}`)
	}
	for _, c := range []struct {
		plan    string
		replies []vm.Reply
		want    string
	}{
		{"steps: [{id: a, each: [1, 2], steps: [{id: b, if: item == 2, run: ls}, {id: c, if: item == 3, run: ls}]}]", nil,
			"a done×1, b done×1, c not reached×0, sh ok; gaps 0"},
		{"steps: [{id: a, run: 'false'}, {id: b, run: touch x}]", nil, "a done×1, b not reached×0, sh failed; gaps 0"},
		{"steps: [{id: a, run: git push}]", nil, "a not reached×1, sh refused; gaps 0"},
		{"steps: [{id: a, run: deploy}]", nil, "a not reached×1, sh unanswered; gaps 0"},
		{"steps: [{id: a, run: deploy}]", []vm.Reply{{Decision: vm.Approve}}, "a done×1, sh ok approved; gaps 0"},
		{"steps: [{id: a, run: deploy}]", []vm.Reply{{Decision: vm.Deny}}, "a not reached×1, sh refused; gaps 0"},
		{"steps: [{id: a, confirm: Go}]", []vm.Reply{{Decision: vm.Approve}}, "a done×1, confirm ok approved; gaps 0"},
		{"steps: [{id: a, ask: Count, returns: integer}]", []vm.Reply{answer(`"x"`), answer("1")}, "a done×1, model ok, model ok; gaps 0"},
		{agent, []vm.Reply{answer(`{"result":"I did it all"}`)}, "a unknown×1, model ok, rule unknown×1; gaps 1"},
		{agent, []vm.Reply{calls("git push"), answer(`{"result":"no"}`)}, "a done×1, model ok, sh refused by model, model ok, rule kept×1; gaps 0"},
		{agent, []vm.Reply{calls("ls; git push"), answer(`{"result":"so"}`)}, "a done×1, model ok, sh ok by model, model ok, rule broken×1; gaps 0"},
	} {
		if got := summary(attempt(t, c.plan, nil, c.replies...)); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.plan, got, c.want)
		}
	}
}

func TestABlockIsNoModel(t *testing.T) {
	move := json.RawMessage(`{"calls":[{"tool":"sh","args":{"script":"ls"}}],"result":"ok"}`)
	a := attempt(t, "steps: [{id: a, agent: Work.}]", answerer{By: vm.ByBlock + "b1", Value: move})
	if !slices.Equal(a.Lineage.Blocks, []string{"b1"}) || a.Model != "" || a.Calls[1].ByModel {
		t.Errorf("by a block: %+v", a)
	}
	a = attempt(t, "steps: [{id: a, agent: Work.}]", answerer{By: "p/m", Value: move})
	if a.Lineage.Blocks != nil || a.Model != "p/m" || !a.Calls[1].ByModel {
		t.Errorf("by a model: %+v", a)
	}
}

func TestACallWithNoEndIsAGap(t *testing.T) {
	module, journal := testskill.Module(t, "steps: [{id: a, run: touch x}]", nil), vm.MemoryJournal{}
	if _, err := module.Run(t.Context(), vm.Config{Effects: world{}, Journal: &journal}); err != nil {
		t.Fatal(err)
	}
	journal = journal[:2]
	a, err := Attempt(t.Context(), module.Program(), &journal, Run{})
	if want := "a unknown×1, sh unanswered; gaps 1"; err != nil || summary(a) != want || a.Finished {
		t.Errorf("got %+v, %v; want %s", a, err, want)
	}
}
