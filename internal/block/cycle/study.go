package cycle

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/block/learn"
	"github.com/svm/svm/internal/block/shelf"
	"github.com/svm/svm/internal/plainjson"
)

const (
	// maxSources is how many traces a block is drafted from, and maxTrace the bytes of one.
	maxSources = 16
	maxTrace   = 512 << 10
)

// source is a trace that a version was drafted from.
type source struct {
	*block.Trace
	Model string `json:"model"`
}

// comparison is how a model's work bears on the latest version of a block.
type comparison struct {
	block    *shelf.Block
	standing *shelf.Standing
	version  *version
	learn.Agreement
}

// study compares a model's work with the slot's blocks. It strengthens or revises
// the one whose job it was, or else drafts a new one.
func (r *review) study(ctx context.Context, t *block.Trace) {
	if work := plainjson.Of([]any{t.Values, t.Calls, t.Result}); len(work) > maxTrace || block.Secret(string(work)) != "" {
		return
	}
	t.Observe()
	for i := range t.Turns {
		t.Turns[i].State = nil
	}
	fresh := source{t, r.run.Model}

	var compared []comparison
	for _, b := range slices.Backward(r.Blocks) {
		standing := cmp.Or(candidate(b), active(b))
		if standing == nil || !r.sees(r.version(standing.ID)) {
			continue
		}
		c := comparison{block: b, standing: standing, version: r.version(standing.ID)}
		c.Agreement, _ = learn.Agrees(ctx, c.version.Block, t, nil) // an error gives no verdict
		b.Idle++
		r.check(ctx, c, t)
		compared = append(compared, c)
	}
	rank := map[learn.Verdict]int{learn.Agree: -1} // those that agree come first
	slices.SortStableFunc(compared, func(a, b comparison) int { return rank[a.Verdict] - rank[b.Verdict] })
	for _, c := range compared {
		if c.standing.State != shelf.Retired && r.absorb(ctx, c, fresh) {
			c.block.Used, c.block.Idle = time.Now(), 0
			return
		}
		if c.Verdict == learn.Disagree && c.standing == candidate(c.block) {
			note(c.block, c.standing, failed)
		}
	}
	r.draft(ctx, fresh)
}

// check settles what a model's work says of a block's active version.
func (r *review) check(ctx context.Context, c comparison, t *block.Trace) {
	s, v, agreement := active(c.block), c.version, c.Agreement
	if s == nil {
		return
	}
	if s != c.standing {
		if v = r.version(s.ID); !r.sees(v) {
			return
		}
		agreement, _ = learn.Agrees(ctx, v.Block, t, nil) // an error gives no verdict
	}
	due := r.checks(c.block, s, v)
	switch agreement.Verdict {
	case learn.Agree:
		s.Unchecked, s.Doubts = 0, 0
		vouch(s, v)
	case learn.Disagree:
		doubt(c.block, s, "the model came to another result in run "+t.Run)
	case learn.Differ: // other commands prove nothing either way, but they are no hit
		if due {
			s.Unchecked = 0
			note(c.block, s, missed)
		}
	default:
		return
	}
	if due {
		s.Checks++
	}
}

// absorb adds a trace to a block, as a new version or only as evidence, and
// reports whether it was that block's job.
func (r *review) absorb(ctx context.Context, c comparison, fresh source) bool {
	s, v := c.standing, c.version
	agrees := c.Verdict == learn.Agree
	_, unmatched := v.Bind(ctx, fresh.Situation)
	if s == active(c.block) && agrees && unmatched == nil {
		return true // there is nothing to add
	}
	// One run that differs, as after a file has moved, is no ground to ask a model on every hit.
	if next := r.redraft(ctx, v, fresh); next != nil && (s != active(c.block) || v.Asks || !next.Asks) {
		standing := r.shelve(ctx, next)
		if standing == nil {
			return true
		}
		if s == candidate(c.block) {
			standing.Failures = s.Failures
		}
		if next.Asks == v.Asks && next.Work == v.Work {
			maps.Copy(standing.Models, s.Models)
			standing.Judges = maps.Clone(s.Judges)
			for _, verdicts := range []map[string]bool{standing.Models, standing.Judges} {
				maps.DeleteFunc(verdicts, func(_ string, passed bool) bool { return !passed })
			}
		}
		for _, e := range s.Evidence {
			if !slices.Contains(next.Runs, e.Run) && next.Plan == v.Plan {
				standing.Evidence = append(standing.Evidence, e)
			}
		}
		if s == active(c.block) && unmatched != nil {
			s.Misses++
		}
		addVersion(c.block, standing)
		consider(c.block, standing, next)
		return true
	}
	switch {
	case agrees && s == candidate(c.block):
		if len(s.Evidence) < maxEvidence {
			s.Evidence = append(s.Evidence, evidenceOf(fresh, c.Params))
		}
		vouch(s, v)
		consider(c.block, s, v)
	case agrees:
		note(c.block, s, missed)
	}
	return agrees
}

// redraft returns the version that also does a new trace's work, or nil if there is none.
func (r *review) redraft(ctx context.Context, v *version, fresh source) *version {
	var sources []source
	if json.Unmarshal(v.Sources, &sources) != nil || len(sources) >= maxSources {
		return nil
	}
	sources = append(sources, fresh)
	if !slices.ContainsFunc(learn.Group(tracesOf(sources)), func(group []*block.Trace) bool { return len(group) > 1 && slices.Contains(group, fresh.Trace) }) {
		return nil
	}
	next := r.compose(ctx, sources)
	if next == nil || len(next.Cases) < len(v.Cases) || !slices.Contains(next.Runs, fresh.Run) {
		return nil
	}
	next.Parent, next.Reason = v.ID, "run "+fresh.Run+" did the same work"
	return next
}

// draft starts a new block from a trace, unless a person has retired one for that work.
func (r *review) draft(ctx context.Context, fresh source) {
	v := r.compose(ctx, []source{fresh})
	if v == nil {
		return
	}
	var others []*shelf.Block
	for _, b := range r.Blocks {
		last := b.Versions[len(b.Versions)-1]
		if last.State == shelf.Retired && last.ByPerson {
			if old := r.version(last.ID); r.sees(old) && old.Work == v.Work {
				return
			}
		} else if active(b) == nil {
			others = append(others, b)
		}
	}
	if len(r.Blocks) >= maxBlocks {
		if others == nil {
			return
		}
		stalest := slices.MinFunc(others, func(a, b *shelf.Block) int { return a.Used.Compare(b.Used) })
		r.Blocks = slices.DeleteFunc(r.Blocks, func(b *shelf.Block) bool { return b == stalest })
	}
	v.Reason = "it was drafted from run " + fresh.Run
	if standing := r.shelve(ctx, v); standing != nil {
		b := &shelf.Block{Name: nameFor(r.Ledger, v.Description()), Top: r.project().top}
		r.Blocks = append(r.Blocks, b)
		addVersion(b, standing)
		consider(b, standing, v)
	}
}

// compose returns the validated version that does the work of sources, or nil.
// Most work cannot be a block, so there is nothing to report.
func (r *review) compose(ctx context.Context, sources []source) *version {
	drafted, err := learn.Draft(ctx, tracesOf(sources), r.cycle.options)
	if err != nil {
		return nil
	}
	here := r.project()
	v := &version{
		Version: &shelf.Version{Plan: drafted.Plan, Key: shelf.Key{Slot: r.Slot, Model: r.run.Model, Project: here.id, Folder: here.folder}},
		learned: learned{Kind: sources[0].Kind, Work: drafted.Work, Cases: drafted.Cases, Unproven: drafted.Unproven, Asks: drafted.Asks, Sources: plainjson.Of(sources)},
	}
	if r.cycle.validate(ctx, v, r.run.Program, here.top) != nil {
		return nil
	}
	return v
}

// shelve stores a new version, and returns its standing with the evidence of its cases.
func (r *review) shelve(ctx context.Context, v *version) *shelf.Standing {
	standing, err := put(r.Edit, v)
	if err != nil {
		r.report(err)
		return nil
	}
	var sources []source
	_ = json.Unmarshal(v.Sources, &sources) // they were just encoded
	for _, c := range v.Cases {
		i := slices.IndexFunc(sources, func(s source) bool { return s.Run == c.Run && maps.Equal(s.Values, c.Values) })
		if i < 0 {
			continue
		}
		params, _ := v.Bind(ctx, c.Situation) // those that take a question count for nothing
		standing.Evidence = append(standing.Evidence, evidenceOf(sources[i], params))
		if !v.Asks { // no source has answered its questions
			standing.Models[sources[i].Model] = true
		}
	}
	return standing
}

func evidenceOf(s source, params map[string]string) shelf.Evidence {
	used := s.Usage()
	e := shelf.Evidence{Run: s.Run, Model: s.Model, Tokens: used.InputTokens + used.OutputTokens, Calls: used.ModelCalls, Values: map[string]string{}}
	for name, value := range params {
		e.Values[name] = shelf.Digest(value)[:12]
	}
	return e
}

func tracesOf(sources []source) []*block.Trace {
	traces := make([]*block.Trace, len(sources))
	for i, s := range sources {
		traces[i] = s.Trace
	}
	return traces
}
