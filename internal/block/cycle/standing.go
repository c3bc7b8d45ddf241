package cycle

import (
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/block/shelf"
	"github.com/svm/svm/internal/plainjson"
	"github.com/svm/svm/vm"
)

// The rules of the life cycle. docs/blocks.md states them.
const (
	runsToPromote = 4 // the one that a block came from, and three that agree
	probationHits = 3

	window      = 10 // the latest times that a job came up
	maxFailures = 3  // in the window
	maxDrifts   = 3  // in a row
	minForRate  = 6  // times, before fewer than half being hits counts
	maxDoubts   = 2

	minCheckGap, maxCheckGap = 20, 60 // hits

	maxTriggers = 8
	maxEvidence = 32
	maxHeard    = 32
	maxVersions = 12
	maxBlocks   = 24 // of one slot
)

// The letters of [shelf.Standing.Recent].
const (
	hit     = "h"
	missed  = "m"
	drifted = "d"
	failed  = "f"
)

// active returns the version of a block that replaces the model, or nil.
func active(b *shelf.Block) *shelf.Standing { return inState(b, shelf.Promoted, shelf.Probation) }

// candidate returns the version that is on its way to that, or nil.
func candidate(b *shelf.Block) *shelf.Standing { return inState(b, shelf.Offered, shelf.Ready) }

func inState(b *shelf.Block, states ...string) *shelf.Standing {
	for _, standing := range slices.Backward(b.Versions) {
		if slices.Contains(states, standing.State) {
			return standing
		}
	}
	return nil
}

func standingOf(ledger *shelf.Ledger, id string) (*shelf.Block, *shelf.Standing) {
	for _, b := range ledger.Blocks {
		if i := slices.IndexFunc(b.Versions, func(s *shelf.Standing) bool { return s.ID == id }); i >= 0 {
			return b, b.Versions[i]
		}
	}
	return nil, nil
}

// vouch records that a version works with its programs as they are now installed.
func vouch(s *shelf.Standing, v *version) {
	if installed := v.installation(); !slices.Contains(s.Installations, installed) {
		s.Installations = append(s.Installations, installed)
	}
}

// checkAfter returns the number of hits before the next check. It is the same
// for the same history on any machine, and follows no rhythm that the work could share.
func checkAfter(b *shelf.Block, s *shelf.Standing) int {
	h := fnv.New32a()
	fmt.Fprint(h, s.Checks, b.Name)
	return minCheckGap + int(h.Sum32()%(maxCheckGap-minCheckGap+1))
}

// shortfall says what a version still lacks for promotion, or "".
func shortfall(s *shelf.Standing, v *version) string {
	runs, values := map[string]bool{}, map[string]map[string]bool{}
	for _, e := range s.Evidence {
		runs[e.Run] = true
		for name, value := range e.Values {
			if values[name] == nil {
				values[name] = map[string]bool{}
			}
			values[name][value] = true
		}
	}
	// Each run that contradicted it takes one more that agrees.
	if need := runsToPromote + s.Failures; len(runs) < need {
		return fmt.Sprintf("%d of %d runs agree", len(runs), need)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if len(values[name]) < 2 {
			return name + " has had only one value"
		}
	}
	if v.Kind == vm.KindAsk && len(values) == 0 {
		return "its answer has never varied"
	}
	return v.Unproven
}

// reservation says why only a person may promote a version, or "".
func reservation(s *shelf.Standing, v *version) string {
	byModel := func(e shelf.Evidence) bool { return e.Model != caller }
	varies := func(c block.Case) bool { return !plainjson.Equal(c.Result, v.Cases[0].Result) }
	switch {
	case v.Class.NeedsPerson():
		return "it " + v.Class.String()
	case v.Kind == vm.KindAgent && v.Class.ReadOnly() && !slices.ContainsFunc(s.Evidence, byModel) && !slices.ContainsFunc(v.Cases, varies):
		return "it only reads and always says the same, so the caller may have done the work with its own tools"
	}
	return ""
}

// consider promotes a candidate if it has earned that.
func consider(b *shelf.Block, s *shelf.Standing, v *version) {
	s.State = shelf.Offered
	if s.Why = shortfall(s, v); s.Why == "" {
		admit(b, s, v, fmt.Sprintf("%d runs agree", len(s.Evidence)))
	}
}

// admit lets a validated version replace the model, unless that takes a person.
// One that follows another is on probation.
func admit(b *shelf.Block, s *shelf.Standing, v *version, why string) {
	switch reserved, before := reservation(s, v), active(b); {
	case reserved != "":
		s.State, s.Why = shelf.Ready, reserved
	case before != nil && before.Pinned:
		s.State, s.Why = shelf.Ready, "version "+before.ID+" is pinned"
	case slices.ContainsFunc(b.Versions, func(old *shelf.Standing) bool { return old.Good }):
		activate(b, s, shelf.Probation, why)
	default:
		activate(b, s, shelf.Promoted, why)
	}
}

func activate(b *shelf.Block, s *shelf.Standing, state, why string) {
	if before := active(b); before != nil && before != s {
		supersede(before, s)
	}
	s.State, s.Why, s.Good = state, why, s.Good || state == shelf.Promoted
	s.Recent, s.Doubts = "", 0
}

func supersede(old, by *shelf.Standing) {
	old.State, old.Why, old.Pinned = shelf.Superseded, "by "+by.ID, false
}

// retire takes a version out of use, and brings back the last good one if there is one.
func retire(b *shelf.Block, s *shelf.Standing, why string, byPerson bool) {
	wasActive := active(b) == s
	s.State, s.Why, s.ByPerson, s.Pinned = shelf.Retired, why, byPerson, false
	for _, old := range slices.Backward(b.Versions) {
		if wasActive && old.Good && old.State == shelf.Superseded {
			activate(b, old, shelf.Promoted, "it came back when "+s.ID+" was retired")
			return
		}
	}
}

// note records what came of a version when its job came up, and applies the rules for retiring it.
func note(b *shelf.Block, s *shelf.Standing, outcome string) {
	switch outcome {
	case hit:
		s.Hits, s.Unchecked = s.Hits+1, s.Unchecked+1
	case failed:
		s.Failures++
	default:
		s.Misses++
	}
	s.Recent = latest(s.Recent+outcome, window)
	hits := strings.Count(s.Recent, hit)
	switch {
	case s.Pinned || s.State == shelf.Retired || s.State == shelf.Superseded:
	case s.State == shelf.Probation && outcome == failed:
		retire(b, s, "it failed on probation", false)
	case s.State == shelf.Probation && s.Hits >= probationHits:
		activate(b, s, shelf.Promoted, "it passed its probation")
	case outcome == hit:
	case strings.Count(s.Recent, failed) >= maxFailures:
		retire(b, s, "it failed repeatedly", false)
	case strings.HasSuffix(s.Recent, strings.Repeat(drifted, maxDrifts)):
		retire(b, s, "what it works on has changed", false)
	case s == active(b) && len(s.Recent) >= minForRate && 2*hits < len(s.Recent):
		retire(b, s, fmt.Sprintf("it did its job only %d of the last %d times", hits, len(s.Recent)), false)
	}
}

// doubt records that an active version's result was put in question. It does not
// replace the model again until the model has agreed with it.
func doubt(b *shelf.Block, s *shelf.Standing, why string) {
	s.Heard = nil // one of them may be to blame
	if s.Doubts++; !s.Pinned && s == active(b) && (s.State == shelf.Probation || s.Doubts >= maxDoubts) {
		retire(b, s, why, false)
	}
}

func trigger(s *shelf.Standing, run string, d *block.Decline) {
	t := shelf.Trigger{Kind: string(d.Reason), Run: run, Step: d.Step, Time: time.Now()}
	if block.Secret(d.Message) == "" {
		t.Detail = fmt.Sprintf("%.400s", d.Message)
	}
	s.Triggers = append(s.Triggers, t)
	s.Triggers = s.Triggers[max(len(s.Triggers)-maxTriggers, 0):]
}

func latest(letters string, n int) string { return letters[max(len(letters)-n, 0):] }

// addVersion makes s a block's candidate, in place of any other.
func addVersion(b *shelf.Block, s *shelf.Standing) {
	if old := candidate(b); old != nil {
		supersede(old, s)
	}
	b.Versions, b.Used = append(b.Versions, s), time.Now()
	for _, good := range []bool{false, true} {
		i := slices.IndexFunc(b.Versions, func(old *shelf.Standing) bool {
			return old.Good == good && (old.State == shelf.Superseded || old.State == shelf.Retired)
		})
		if i >= 0 && len(b.Versions) > maxVersions {
			b.Versions = slices.Delete(b.Versions, i, i+1)
		}
	}
}
