package audit

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"

	"github.com/svm/svm/internal/audit/internal/judge"
	"github.com/svm/svm/internal/audit/internal/uses"
	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/transcript"
)

// judge returns a use as an attempt, or nil if it is not one to report.
func (a *auditor) judge(ctx context.Context, source *transcript.Source, u *uses.Use) *Use {
	if !u.Time.IsZero() && u.Time.Before(a.Since) {
		return nil
	}
	if a.isCopy(source, u) {
		a.Copies++
		return nil
	}
	v := a.skills.version(u, source.Changed)
	switch {
	case a.Skill != "" && a.Skill != v.name && a.Skill != path.Base(path.Dir(u.Path)):
		return nil
	case v.stub:
		a.Compiled++
		return nil
	}
	if source.Agent == transcript.Cursor && len(u.Calls)+len(u.Before) == 0 && !u.Read {
		u.Turns[0].AddGap("some versions of Cursor leave calls out of the transcript", u.At, true)
	}
	a.addSubagents(ctx, source.Agent, u, map[string]bool{u.Conversation: true})
	verdicts := judge.Judgement{Turns: 1}
	if v.plan != nil {
		verdicts = v.plan.Judge(u)
	}
	if u.Read && !meantToUse(source.Agent, u, v, &verdicts) {
		a.Glances++
		return nil
	}
	use := &Use{Program: v.program, Attempt: evidence.Attempt{
		ID:      fmt.Sprintf("%.5x", sha256.Sum256(fmt.Appendf(nil, "%q %q %d %q", u.Conversation, u.Path, u.At.Line, u.At.Row+u.Node))),
		Agent:   source.Agent,
		Skill:   evidence.Skill{Name: v.name, Path: path.Dir(u.Path), Program: v.id, Receipt: u.At},
		Lineage: evidence.Lineage{Conversation: u.Conversation, Parent: u.Parent},
		Cwd:     u.Dir, Task: u.Turns[0].Prompt, Began: u.Time, Calls: []evidence.Call{}, Steps: verdicts.Steps, Rules: verdicts.Rules,
	}}
	if u.Text != "" {
		use.Skill.Version = v.sum
	}
	for _, turn := range u.Turns[:verdicts.Turns] {
		use.Model, use.Ended, use.Finished = turn.Model, turn.Ended, turn.Stopped
		use.Usage.Add(turn.Usage)
		for _, gap := range turn.Gaps {
			use.Gaps = append(use.Gaps, gap.Gap)
		}
	}
	for _, call := range callsOf(u, verdicts.Turns) {
		use.Calls = append(use.Calls, call.Call)
	}
	return use
}

// callsOf returns the calls of a use's first turns.
func callsOf(u *uses.Use, turns int) []*uses.Call {
	if turns < len(u.Turns) {
		return u.Calls[:u.Turns[turns].First]
	}
	return u.Calls
}

// addSubagents puts each subagent's calls in the place of the call that started it.
func (a *auditor) addSubagents(ctx context.Context, agent string, u *uses.Use, seen map[string]bool) {
	const mostCalls = 10_000
	var calls []*uses.Call
	for i, turn := range u.Turns {
		own := callsOf(u, i+1)[turn.First:]
		turn.First = len(calls)
		for _, call := range own {
			calls = append(calls, call)
			child := a.byID[agent+call.Child].source
			if call.Child == "" || child == nil || seen[call.Child] || len(calls) > mostCalls {
				if call.Delegates && call.State != evidence.Refused && !seen[call.Child] {
					turn.AddGap("a subagent whose transcript was not found", call.Receipt, true)
				}
				continue
			}
			seen[call.Child] = true
			// An error is the end of ctx, which the caller sees.
			_, _ = a.read(ctx, child, uses.Whole(func(whole *uses.Use) {
				a.addSubagents(ctx, agent, whole, seen)
				calls = append(calls, whole.Calls...)
				for _, t := range whole.Turns {
					turn.Usage.Add(t.Usage)
					turn.Gaps = append(turn.Gaps, t.Gaps...)
				}
				if !whole.Last().Stopped {
					turn.AddGap("a subagent that has not finished", call.Receipt, true)
				}
			}))
		}
		// A subagent may work while its parent goes on.
		if merged := calls[turn.First:]; len(merged) > len(own) && !slices.ContainsFunc(merged, func(c *uses.Call) bool { return c.Began.IsZero() }) {
			slices.SortStableFunc(merged, func(a, b *uses.Call) int { return a.Began.Compare(b.Began) })
		}
	}
	u.Calls = calls
}
