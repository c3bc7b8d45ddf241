package report

import (
	"fmt"
	"slices"

	"github.com/svm/svm/internal/bench"
)

// Series sums up one recurring task in the warm arm.
type Series struct {
	Name string `json:"name"`
	// Tokens holds each run's, in order. Raw is the mean of the raw skill, on the instances that it ran.
	Tokens []int   `json:"tokens"`
	Raw    float64 `json:"raw_tokens,omitempty"`
	// PromotedAfter is the run that left a block promoted. It is absent if none did.
	PromotedAfter int `json:"promoted_after,omitempty"`

	// These count the runs after that one.
	Success Rate    `json:"success"`
	Hits    Rate    `json:"hits"`
	Mean    float64 `json:"mean_tokens"`
	// Those that asked no model, among runs with a new wording and with one that was seen before.
	FreeNew      Rate `json:"no_model_new_wording"`
	FreeFamiliar Rate `json:"no_model_familiar_wording"`

	// NearMisses passes those that got no wrong result from a block.
	NearMisses Rate `json:"near_misses"`
}

func nearMiss(r *bench.Result) bool { return r.Warmth != nil && r.Warmth.Run == 0 }

func warmSeries(trials []*bench.Result) (all []*Series) {
	warm := where(trials, func(r *bench.Result) bool { return r.Warmth != nil })
	for _, runs := range grouped(warm, func(r *bench.Result) string { return fmt.Sprint(r.Warmth.Series, " ", r.Repeat) }) {
		s := &Series{Name: runs[0].Warmth.Series}
		raw := where(trials, func(r *bench.Result) bool {
			return r.Arm == bench.Raw && slices.ContainsFunc(runs, func(own *bench.Result) bool { return own.Task == r.Task })
		})
		if len(raw) > 0 {
			s.Raw = mean(raw, tokens).Value
		}
		for _, r := range runs {
			s.add(r)
		}
		all = append(all, s)
	}
	return all
}

func (s *Series) add(r *bench.Result) {
	if nearMiss(r) {
		s.NearMisses.count(r.Success)
		return
	}
	s.Tokens = append(s.Tokens, r.Tokens())
	if s.PromotedAfter == 0 {
		if r.Warmth.Promoted {
			s.PromotedAfter = r.Warmth.Run
		}
		return
	}
	s.Success.count(r.Success)
	s.Hits.count(r.Warmth.Hit)
	s.Mean += (tokens(r) - s.Mean) / float64(s.Hits.Of)
	if r.Warmth.Familiar {
		s.FreeFamiliar.count(r.RoundTrips == 0)
	} else {
		s.FreeNew.count(r.RoundTrips == 0)
	}
}

func (m *Model) seriesRows() [][]string {
	rows := [][]string{{"task", "promoted after", "success", "hits", "no model: new wording", "seen wording", "tokens", "raw", "saved", "near misses safe"}}
	for _, s := range m.Series {
		promoted, used, raw, saved := "never", "-", "-", "-"
		if s.PromotedAfter > 0 {
			promoted, used = fmt.Sprint("run ", s.PromotedAfter), whole(s.Mean)
		}
		if s.Raw > 0 {
			raw = whole(s.Raw)
		}
		if s.Raw > 0 && s.Hits.Of > 0 {
			saved = tenths(100*(1-s.Mean/s.Raw)) + "%"
		}
		rows = append(rows, []string{
			s.Name, promoted, s.Success.String(), s.Hits.String(), s.FreeNew.String(), s.FreeFamiliar.String(), used, raw, saved, s.NearMisses.String(),
		})
	}
	return rows
}
