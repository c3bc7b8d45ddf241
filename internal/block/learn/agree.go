package learn

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/block/work"
	"github.com/svm/svm/internal/plainjson"
	"github.com/svm/svm/vm"
)

// Verdict is how a trace bears on a block.
type Verdict string

// The verdicts of [Agrees].
const (
	Agree    Verdict = "agree"    // the block would have done the same
	Disagree Verdict = "disagree" // it would have done the same calls, or taken the task, and reported otherwise
	Differ   Verdict = "differ"   // it would have taken the task and made other calls, so results cannot be compared
	Abstain  Verdict = "abstain"  // it would have declined
)

// Agreement is the result of [Agrees].
type Agreement struct {
	Verdict Verdict
	Why     string
	Params  map[string]string // if they agree
	Case    block.Case        // likewise
	Usage   vm.Usage
}

// Agrees compares a block with work that it was not drafted from. The model, which may be nil, answers its questions.
func Agrees(ctx context.Context, b *block.Block, t *block.Trace, model vm.Model) (Agreement, error) {
	s, err := read(t)
	if err != nil {
		return Agreement{Verdict: Abstain, Why: err.Error()}, nil
	}
	a := Agreement{Verdict: Abstain}
	c := comparer{sample: s, reader: work.Reader{Situation: t.Situation}, recorder: newRecorder(s)}
	stop, err := b.Rehearse(ctx, block.Rehearsal{Situation: t.Situation, Call: c.call, Ask: block.Asker(ctx, model, &c.made.Asks, &a.Usage)})
	var decline *block.Decline
	switch {
	case errors.As(err, &decline):
		a.Why = decline.Message
	case err != nil:
		return a, err
	case stop.Call != nil && isProbe(*stop.Call):
		a.Why = "the run did not use a file that the block would look at"
	case stop.Call != nil:
		a.Verdict, a.Why = Differ, fmt.Sprintf("the block would have called %s with %.200s", stop.Call.Tool, plainArgs(stop.Call.Display()))
	case slices.ContainsFunc(s.order, func(own *work.Statement) bool { return !own.ReadOnly && !slices.Contains(c.matched, own) }):
		a.Verdict, a.Why = Differ, "the model did more than the block would have"
	default:
		c.made.Result = stop.Result
		got, _ := decode(stop.Result) // the guest wrote it
		if _, worded := c.made.Asks[block.StepAnswer]; !worded && !s.tells(got, s.result) {
			a.Verdict, a.Why = Disagree, fmt.Sprintf("the block would have answered %.200s", stop.Result)
			break
		}
		a.Verdict, a.Case = Agree, c.made
		a.Params, _ = b.Bind(ctx, t.Situation) // it has none if it took a question
	}
	return a, nil
}

func plainArgs(c block.Call) string {
	return strings.Join(each(sortedKeys(c.Args), func(name string) string { return string(c.Args[name]) }), " ")
}

// tells reports whether a block's result says what the model's does: the same
// values, or in prose, the same facts.
func (s *sample) tells(got, want any) bool {
	switch g := got.(type) {
	case map[string]any:
		w, _ := want.(map[string]any)
		return all(distinct(append(sortedKeys(g), sortedKeys(w)...)), func(key string) bool { return s.tells(g[key], w[key]) })
	case string:
		if w, ok := want.(string); ok && (isProse(g) || isProse(w)) {
			return s.reportsAlike(g, w)
		}
	}
	a, _ := json.Marshal(got) // both were decoded from JSON
	b, _ := json.Marshal(want)
	return plainjson.Equal(a, b)
}

// reportsAlike compares what two texts take from the outputs. The model's may
// leave some out, but not all, and not with others in their place.
func (s *sample) reportsAlike(got, want string) bool {
	outputs := strings.Join(each(s.calls, func(c *work.Call) string { return block.Output(c.Result) }), "\n")
	facts := func(text string) []string {
		return slices.DeleteFunc(tokens(text), func(t string) bool {
			return !holds(outputs, t) || dull(t) || holds(s.request, t) || !valueLike(t) && holds(s.skill, strings.ToLower(t))
		})
	}
	without := func(items []string, text string) []string {
		return slices.DeleteFunc(slices.Clone(items), func(t string) bool {
			name := strings.TrimSuffix(path.Base(t), path.Ext(t)) // a file is often told of by that alone
			return holds(text, t) || strings.Contains(t, "/") && !dull(name) && !isNumber(name) && holds(text, name)
		})
	}
	own := facts(got)
	missing, rivals := without(own, want), without(facts(want), got)
	if slices.ContainsFunc(missing, valueLike) {
		return len(missing) < len(own) && len(rivals) == 0
	}
	return len(missing) == 0 || all(rivals, valueLike)
}

// recorder makes a case from the calls of a rehearsal.
type recorder struct {
	from *sample
	made block.Case
}

func newRecorder(s *sample) recorder {
	return recorder{s, block.Case{Run: s.Run, Situation: s.Situation}}
}

func (r *recorder) record(step string, call block.Call, result vm.ToolResult, script string) (vm.ToolResult, bool) {
	result.Tool = call.Tool
	r.made.Calls = append(r.made.Calls, block.Exchange{Call: call, Result: result, Script: script, Step: step})
	slices.SortStableFunc(r.made.Calls, func(a, b block.Exchange) int { return stepOrder(a.Step, b.Step) })
	return result, true
}

// stepOrder puts guards before calls, and each kind by number: steps that overlap come in any order.
func stepOrder(a, b string) int {
	return slices.Compare([]string{fmt.Sprint(a[0] == 'c', 100+len(a)), a}, []string{fmt.Sprint(b[0] == 'c', 100+len(b)), b})
}

// probe answers a call that the block makes only for its guards.
func (r *recorder) probe(step string, call block.Call) (vm.ToolResult, bool) {
	result, known := vm.ToolResult{OK: true}, true
	switch {
	case step == stepToday:
		result.Stdout = r.from.Time.Format(time.DateOnly) + "\n"
	case strings.HasPrefix(step, stepFile):
		result.Stdout, known = r.from.Files[string(at(at(call.Values, 0), 0))]
	}
	if !known {
		return result, false
	}
	return r.record(step, call, result, "")
}

// comparer answers a block's calls with what the same commands gave in a sample.
type comparer struct {
	*sample
	recorder
	reader  work.Reader
	matched []*work.Statement
}

func (c *comparer) call(step string, call block.Call) (vm.ToolResult, bool) {
	if isProbe(call) {
		return c.probe(step, call)
	}
	own, err := c.reader.Read(block.Exchange{Call: call})
	if err != nil {
		return vm.ToolResult{}, false
	}
	var theirs, found []*work.Statement
	for _, call := range c.calls {
		theirs = append(theirs, essential(call)...)
	}
	for _, statement := range essential(own) {
		i := slices.IndexFunc(theirs, func(other *work.Statement) bool {
			return other.Signature() == statement.Signature() && !slices.Contains(c.matched, other)
		})
		if i < 0 {
			return vm.ToolResult{}, false
		}
		found, c.matched = append(found, theirs[i]), append(c.matched, theirs[i])
	}
	if len(found) == 0 {
		return c.record(step, call, vm.ToolResult{OK: true}, "")
	}
	result, twin := c.cover(found)
	if twin == nil {
		return result, false
	}
	return c.record(step, call, result, twin.Exchange.Script)
}

// prove runs a drafted block against one of its samples. Each call must read
// back as the block's templates say, which checks the quoting and the transforms.
func (w *writer) prove(b *block.Block, sample int) (block.Case, error) {
	s := w.samples[sample]
	r := newRecorder(s)
	if w.outcome == nil && !w.worded {
		given := map[string]string{}
		for _, p := range w.params {
			given[p.name] = p.spans[sample]
		}
		r.made.Given, _ = json.Marshal(given) // strings always marshal
	}
	r.made.Asks = map[string]json.RawMessage{}
	stop, err := b.Rehearse(w.ctx, block.Rehearsal{
		Situation: s.Situation, Given: r.made.Given,
		Call: func(id string, call block.Call) (vm.ToolResult, bool) {
			i := slices.IndexFunc(w.steps, func(step *step) bool { return step.id == id })
			if i < 0 {
				return r.probe(id, call)
			}
			step := w.steps[i]
			if !w.readsBack(step, call, sample) {
				return vm.ToolResult{}, false
			}
			if twin := step.twins[sample]; twin != nil {
				return r.record(id, call, step.results[sample], twin.Exchange.Script)
			}
			return r.record(id, call, w.standIn(step, sample), step.Exchange.Script)
		},
		Ask: func(question *vm.Slot) (json.RawMessage, error) {
			switch question.Step {
			case stepValues:
				r.made.Asks[question.Step] = w.answerIn(sample)
			case block.StepAnswer:
				r.made.Asks[question.Step] = s.Result
			default:
				r.made.Asks[question.Step] = w.jobIn(sample)
			}
			return r.made.Asks[question.Step], nil
		},
	})
	if err != nil {
		return r.made, err
	}
	if stop.Call != nil {
		return r.made, fmt.Errorf("step %s would call %s with %.200s", stop.Step, stop.Call.Tool, plainArgs(stop.Call.Display()))
	}
	if got, _ := decode(stop.Result); r.made.Given == nil && !s.tells(got, s.result) {
		return r.made, fmt.Errorf("%w: it would answer %.200s", errJudgement, stop.Result)
	}
	if r.made.Result = stop.Result; len(r.made.Asks) == 0 {
		r.made.Asks = nil
	}
	return r.made, nil
}

// jobIn returns the answer to the question whether a sample's task is the block's job.
func (w *writer) jobIn(sample int) json.RawMessage {
	reply := append([]string{block.Yes}, each(w.params, func(p *param) string { return p.spans[sample] })...)
	text, _ := json.Marshal(strings.Join(reply, block.Bar)) // strings always marshal
	return text
}

func (w *writer) readsBack(s *step, call block.Call, sample int) bool {
	reader := work.Reader{Situation: w.samples[sample].Situation}
	again, err := reader.Read(block.Exchange{Call: call})
	if err != nil {
		return false
	}
	texts := func(c *work.Call, of func(*work.Field) string) string { return strings.Join(each(c.Fields, of), "") }
	return again.Unmarked() == s.Unmarked() &&
		texts(again, func(f *work.Field) string { return f.Text }) == texts(s.Call, func(f *work.Field) string { return w.templates[f].in(sample) })
}

// standIn returns what a look of the first sample would have given in one that did not make it.
func (w *writer) standIn(s *step, sample int) vm.ToolResult {
	var pairs []string
	for _, p := range w.params {
		for _, form := range p.forms {
			if len(form.values[0]) > 2 {
				pairs = append(pairs, form.values[0], form.values[sample])
			}
		}
	}
	result := s.Result
	result.Stdout, result.Text = strings.NewReplacer(pairs...).Replace(block.Output(result)), ""
	return result
}

func hasStderr(r vm.ToolResult) bool { return r.Stderr != "" }
