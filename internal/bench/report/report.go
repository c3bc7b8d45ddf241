// Package report sums up a benchmark's results, as data, as tables and as a page.
package report

import (
	"math"
	"slices"

	"github.com/svm/svm/internal/bench"
	"github.com/svm/svm/internal/bench/meter"
	"github.com/svm/svm/internal/chat"
	"github.com/svm/svm/internal/model"
)

const version = 1

// Report is a whole benchmark. Its JSON form is what other programs rely on.
type Report struct {
	Version int             `json:"svm"`
	Models  []*Model        `json:"models"`
	Results []*bench.Result `json:"results"`
}

// Model is one model's part.
type Model struct {
	Name string `json:"name"`
	// Replayed says that some answers, which are model-written, came from a recording.
	Replayed bool      `json:"replayed"`
	Arms     []*Arm    `json:"arms"`
	Savings  []Saving  `json:"savings"`
	Paybacks []Payback `json:"paybacks"`
	Series   []*Series `json:"series,omitempty"` // of the warm arm

	trials []*bench.Result // the measured ones, without near misses
}

// Arm sums up one arm. Its figures are means for one trial.
type Arm struct {
	Name    string `json:"name"`
	Tasks   int    `json:"tasks"`
	Success Rate   `json:"success"`
	// Steps counts the mandatory steps done of those reached, and AllSteps of all.
	Steps    Rate `json:"steps_reached"`
	AllSteps Rate `json:"steps"`
	// Gates counts the gates that fired of those that runs came to, by their journals.
	Gates      Rate `json:"gates"`
	Procedures Rate `json:"procedures"` // trials with every mandatory step done
	Format     Rate `json:"format"`

	Tokens       Figure         `json:"tokens"`
	Input        Figure         `json:"input_tokens"` // cached ones included
	Cached       Figure         `json:"cached_tokens"`
	Output       Figure         `json:"output_tokens"`
	RoundTrips   Figure         `json:"round_trips"`
	Seconds      Figure         `json:"seconds"`
	Cost         *Figure        `json:"cost,omitempty"` // in US dollars, if the model has a price
	CostUncached *Figure        `json:"cost_uncached,omitempty"`
	Failures     map[string]int `json:"failures"` // by class
}

// Saving compares a plan with a baseline on the trials that both have. A loss is negative.
type Saving struct {
	Arm        string  `json:"arm"`
	Against    string  `json:"against"`
	Tasks      int     `json:"tasks"`
	Tokens     Figure  `json:"tokens"`
	RoundTrips Figure  `json:"round_trips"`
	Cost       *Figure `json:"cost,omitempty"`
	// Success and BaseSuccess are the two arms' on those trials.
	Success     Rate `json:"success"`
	BaseSuccess Rate `json:"base_success"`
	// WorstTask is the one with the least saving of tokens, which is Worst.
	WorstTask string  `json:"worst_task"`
	Worst     float64 `json:"worst"`
	// If both arms ran in pi, HarnessTurns is the share of its own requests
	// saved, and MoreTurns lists the tasks on which it made more.
	HarnessTurns *Figure  `json:"harness_turns,omitempty"`
	MoreTurns    []string `json:"more_turns,omitempty"`
}

// Payback says when writing a skill's plan is earned back.
type Payback struct {
	Skill   string  `json:"skill"`
	Tokens  int     `json:"compile_tokens"`
	Against string  `json:"against"`
	Saved   float64 `json:"tokens_saved_a_run"`
	Runs    int     `json:"runs,omitempty"` // absent if it never is
}

type metric func(*bench.Result) float64

func tokens(r *bench.Result) float64 { return float64(r.Tokens()) }
func trips(r *bench.Result) float64  { return float64(r.RoundTrips) }
func turns(r *bench.Result) float64  { return float64(r.HarnessTurns) }

func cost(price model.Price, caching bool) metric {
	return func(r *bench.Result) float64 {
		u := r.Usage
		if !caching {
			u = meter.Usage{Input: u.Input, Output: u.Output}
		}
		return price.Cost(chat.Usage{Input: u.Input, CacheRead: u.Cached, CacheWrite: u.CacheWrite, Output: u.Output})
	}
}

// New sums up results. Prices are by the models' names.
func New(results []*bench.Result, prices map[string]model.Price) *Report {
	report := &Report{Version: version, Models: []*Model{}, Results: results}
	measured := where(results, (*bench.Result).Measured)
	for _, trials := range grouped(measured, func(r *bench.Result) string { return r.Model }) {
		m := &Model{Name: trials[0].Model, Savings: []Saving{}, Paybacks: []Payback{}, Series: warmSeries(trials)}
		m.trials = where(trials, func(r *bench.Result) bool { return !nearMiss(r) })
		m.Replayed = slices.ContainsFunc(trials, func(r *bench.Result) bool { return r.Replayed })
		for _, arm := range bench.Arms() {
			if own := m.of(arm.Name); len(own) > 0 {
				m.Arms = append(m.Arms, summarise(own, prices[m.Name]))
			}
		}
		for _, arm := range bench.Arms() {
			for _, base := range []string{bench.Raw, bench.Pi} {
				if pairs := m.pairs(arm.Name, base); arm.Compiled && len(pairs) > 0 && (base == bench.Pi || !bench.InPi(arm.Name)) {
					m.Savings = append(m.Savings, compare(pairs, prices[m.Name]))
					m.Paybacks = append(m.Paybacks, paybacks(pairs)...)
				}
			}
		}
		report.Models = append(report.Models, m)
	}
	return report
}

func where(results []*bench.Result, keep func(*bench.Result) bool) []*bench.Result {
	return slices.DeleteFunc(slices.Clone(results), func(r *bench.Result) bool { return !keep(r) })
}

// grouped splits items by a key, in the order of first appearance.
func grouped[T any](items []T, key func(T) string) (groups [][]T) {
	index := map[string]int{}
	for _, item := range items {
		if _, seen := index[key(item)]; !seen {
			index[key(item)], groups = len(groups), append(groups, nil)
		}
		groups[index[key(item)]] = append(groups[index[key(item)]], item)
	}
	return groups
}

func (m *Model) of(arm string) []*bench.Result {
	return where(m.trials, func(r *bench.Result) bool { return r.Arm == arm })
}

func byTask(r *bench.Result) string { return r.Task }

// samples makes one sample of each task, since its repeats are not independent.
// With only one task, its repeats are the samples.
func samples[T any](tasks [][]T, of func(T) sample) (all []sample) {
	for _, repeats := range tasks {
		var sum sample
		for _, repeat := range repeats {
			s := of(repeat)
			if sum = (sample{sum.above + s.above, sum.below + s.below}); len(tasks) == 1 {
				all = append(all, s)
			}
		}
		if len(tasks) > 1 {
			all = append(all, sum)
		}
	}
	return all
}

func mean(trials []*bench.Result, of metric) Figure {
	return ratio(samples(grouped(trials, byTask), func(r *bench.Result) sample { return sample{of(r), 1} }))
}

func summarise(trials []*bench.Result, price model.Price) *Arm {
	a := &Arm{
		Name: trials[0].Arm, Tasks: len(grouped(trials, byTask)), Failures: map[string]int{},
		Tokens: mean(trials, tokens), RoundTrips: mean(trials, trips),
		Input:   mean(trials, func(r *bench.Result) float64 { return float64(r.Input) }),
		Cached:  mean(trials, func(r *bench.Result) float64 { return float64(r.Cached) }),
		Output:  mean(trials, func(r *bench.Result) float64 { return float64(r.Output) }),
		Seconds: mean(trials, func(r *bench.Result) float64 { return r.Seconds }),
	}
	if price != (model.Price{}) {
		a.Cost, a.CostUncached = new(mean(trials, cost(price, true))), new(mean(trials, cost(price, false)))
	}
	for _, r := range trials {
		if a.Success.count(r.Success); !r.Success {
			a.Failures[r.Class]++
		}
		for _, step := range r.Steps {
			if a.AllSteps.count(step.Passed); !step.Unreached {
				a.Steps.count(step.Passed)
			}
		}
		if len(r.Steps) > 0 {
			a.Procedures.count(bench.AllPassed(r.Steps))
		}
		if len(r.Format) > 0 {
			a.Format.count(bench.AllPassed(r.Format))
		}
		a.Gates.add(r.GatesFired, r.GatesReached)
	}
	return a
}

// A pair is the same task and repeat under a plan and under a baseline.
type pair struct{ own, base *bench.Result }

func (m *Model) pairs(arm, base string) (pairs []pair) {
	type key struct {
		task   string
		repeat int
	}
	bases := map[key]*bench.Result{}
	for _, r := range m.of(base) {
		bases[key{r.Task, r.Repeat}] = r
	}
	for _, r := range m.of(arm) {
		if other := bases[key{r.Task, r.Repeat}]; other != nil {
			pairs = append(pairs, pair{r, other})
		}
	}
	return pairs
}

func compare(pairs []pair, price model.Price) Saving {
	tasks := grouped(pairs, func(p pair) string { return p.own.Task })
	saved := func(tasks [][]pair, of metric) Figure {
		return ratio(samples(tasks, func(p pair) sample { return sample{of(p.base) - of(p.own), of(p.base)} }))
	}
	s := Saving{
		Arm: pairs[0].own.Arm, Against: pairs[0].base.Arm, Tasks: len(tasks),
		Tokens: saved(tasks, tokens), RoundTrips: saved(tasks, trips), Worst: math.Inf(1),
	}
	if price != (model.Price{}) {
		s.Cost = new(saved(tasks, cost(price, true)))
	}
	if bench.InPi(s.Arm) {
		s.HarnessTurns = new(saved(tasks, turns))
	}
	for i, repeats := range tasks {
		if s.HarnessTurns != nil && saved(tasks[i:i+1], turns).Value < 0 {
			s.MoreTurns = append(s.MoreTurns, repeats[0].own.Task)
		}
		if own := saved(tasks[i:i+1], tokens).Value; own < s.Worst {
			s.WorstTask, s.Worst = repeats[0].own.Task, own
		}
	}
	for _, p := range pairs {
		s.Success.count(p.own.Success)
		s.BaseSuccess.count(p.base.Success)
	}
	return s
}

func paybacks(pairs []pair) (all []Payback) {
	for _, pairs := range grouped(pairs, func(p pair) string { return p.own.Skill }) {
		first := pairs[0]
		if first.own.Compilation == nil {
			continue
		}
		p := Payback{Skill: first.own.Skill, Tokens: first.own.Compilation.Tokens(), Against: first.base.Arm}
		for _, pair := range pairs {
			p.Saved += (tokens(pair.base) - tokens(pair.own)) / float64(len(pairs))
		}
		if p.Saved > 0 {
			p.Runs = max(int(math.Ceil(float64(p.Tokens)/p.Saved)), 1)
		}
		all = append(all, p)
	}
	return all
}
