package learn

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/svm/svm/internal/block/work"
	"github.com/svm/svm/internal/plainjson"
	"github.com/svm/svm/internal/vocab"
)

// outcome is the block's result as an expression, and what that takes on trust.
type outcome struct {
	expr    string
	holes   []*source
	literal string
	seen    []*text // by the model, when it chose the literal text
	verdict bool    // that text judges what was seen, which must therefore keep its gist
	exact   bool    // or depends on its numbers, so it must not change at all
}

func (o *outcome) merge(other *outcome) string {
	o.holes, o.literal, o.seen = append(o.holes, other.holes...), o.literal+"\n"+other.literal, append(o.seen, other.seen...)
	o.verdict, o.exact = o.verdict || other.verdict, o.exact || other.exact
	return other.expr
}

var errJudgement = errors.New("the result takes judgement")

func isProse(text string) bool { return len(strings.Fields(text)) > 2 }

// result writes one expression for the samples' results, or for a part of each.
func (d *drafter) result(values []any) (*outcome, error) {
	o := &outcome{}
	var items []string
	switch first := values[0].(type) {
	case map[string]any:
		objects := each(values, func(v any) map[string]any { object, _ := v.(map[string]any); return object })
		if !same(each(objects, func(object map[string]any) string { return quoted(sortedKeys(object)) })) {
			break
		}
		// Plain fields come first, since prose may use the parameters that they need.
		keys := sortedKeys(first)
		slices.SortStableFunc(keys, func(a, b string) int {
			return len(strings.Fields(plainText(first[a]))) - len(strings.Fields(plainText(first[b])))
		})
		for _, key := range keys {
			part, err := d.result(each(objects, func(object map[string]any) any { return object[key] }))
			if err != nil {
				return d.decoded(values, err)
			}
			items = append(items, quote(key)+": "+o.merge(part))
		}
		o.expr = "{" + strings.Join(items, ", ") + "}"
		return o, nil
	case []any:
		if o, err := d.decoded(values, errJudgement); err == nil || !all(values, func(v any) bool { l, ok := v.([]any); return ok && len(l) == len(first) }) {
			return o, err
		}
		for n := range first {
			part, err := d.result(each(values, func(v any) any { return v.([]any)[n] }))
			if err != nil {
				return nil, err
			}
			items = append(items, o.merge(part))
		}
		if o.expr = list(items); len(first) == 0 {
			return d.constant(o.expr)
		}
		return o, nil
	case string:
		if all(values, func(v any) bool { _, ok := v.(string); return ok }) {
			return d.sentence(each(values, plainText))
		}
	case json.Number:
		o, err := d.exactly(each(values, plainText))
		if err == nil {
			o.expr = "json.decode(" + o.expr + ")"
		}
		return o, err
	default:
		if all(values, func(v any) bool { return v == first }) {
			return d.constant(map[any]string{true: "True", false: "False", nil: "None"}[first])
		}
	}
	return d.decoded(values, errJudgement)
}

// decoded writes a list or an object that is a whole output: its JSON, or its lines.
func (d *drafter) decoded(values []any, otherwise error) (*outcome, error) {
	for _, hole := range d.sources(nil) {
		isJSON, isLines := hole.kind == fromWhole, hole.kind == fromWhole
		for i, value := range values {
			want, _ := json.Marshal(value) // it was decoded from JSON
			lines, _ := json.Marshal(strings.Split(hole.values[i], "\n"))
			isJSON, isLines = isJSON && plainjson.Equal(want, json.RawMessage(hole.values[i])), isLines && plainjson.Equal(want, lines)
		}
		if isJSON {
			return &outcome{expr: "json.decode(" + hole.expr + ")", holes: []*source{hole}}, nil
		} else if isLines {
			return &outcome{expr: hole.expr + ".splitlines()", holes: []*source{hole}}, nil
		}
	}
	return nil, otherwise
}

// constant writes a truth value, a null or an empty list, which is a verdict on all that was seen.
func (d *drafter) constant(expr string) (*outcome, error) {
	o := &outcome{expr: expr, seen: d.seenIn(0), verdict: true}
	if expr == "None" || expr == "[]" {
		return o, nil
	}
	if len(d.steps) == 0 && !all(d.params, (*param).pinned) || !d.hasAllSeen(0) {
		return nil, errJudgement
	}
	o.exact = slices.ContainsFunc(o.seen, func(t *text) bool { return hasDigit(t.values[0]) })
	return o, d.steady(o)
}

// steady refuses a result that must see the same again, if the samples did not.
func (d *drafter) steady(o *outcome) error {
	if o.exact && !(all(o.seen, func(t *text) bool { return same(t.known()) }) && all(d.params, (*param).pinned)) {
		return errJudgement
	}
	return nil
}

// seenIn returns the texts that the model had when it gave a sample's result.
func (d *drafter) seenIn(sample int) []*text {
	return slices.DeleteFunc(slices.Clone(d.texts), func(t *text) bool {
		return t.step != nil && (t.step.twins[sample] == nil || !d.samples[sample].saw(t.step.twins[sample]))
	})
}

// hasAllSeen reports whether the block makes every look that informed a sample's result.
func (d *drafter) hasAllSeen(sample int) bool {
	s := d.samples[sample]
	return all(s.looks, func(look *work.Call) bool {
		return !s.saw(look) || slices.ContainsFunc(d.steps, func(step *step) bool { return step.twins[sample] == look })
	})
}

// exactly writes a text that must come out as it did in every sample.
func (d *drafter) exactly(texts []string) (*outcome, error) {
	t, ok := d.unify(each(texts, func(text string) *work.Field { return &work.Field{Text: text} }), nil)
	if !ok {
		return nil, errJudgement
	}
	return d.judge(t, 0, texts)
}

// sentence writes a text. Prose is worded as one of the samples worded it, with the facts that all of them report.
func (d *drafter) sentence(texts []string) (*outcome, error) {
	params := d.params
	o, err := d.exactly(texts)
	if err == nil || !slices.ContainsFunc(texts, isProse) {
		return o, err
	}
	d.params = params
	var best *outcome
	var bestRank []int
	for sample, text := range texts {
		for cut, variant := range shortenings(text) {
			t, ok := d.reword(variant, sample, texts)
			if !ok {
				continue
			}
			o, failure := d.judge(t, sample, texts)
			if failure != nil {
				err = cmp.Or(err, failure)
				continue
			}
			facts := distinct(each(slices.DeleteFunc(t.holes(), func(s *source) bool { return s.text == nil }), func(s *source) string { return s.expr }))
			rank := []int{-len(facts), rankOf(o.exact), rankOf(o.verdict), len(o.seen), min(cut, 1)}
			if d.reportsAll(t, texts) && (best == nil || slices.Compare(rank, bestRank) < 0) {
				best, bestRank = o, rank
			}
		}
	}
	if best == nil {
		return nil, err
	}
	return best, nil
}

func rankOf(worse bool) int {
	if worse {
		return 1
	}
	return 0
}

var (
	aside     = vocab.Pattern(` \([^()]*\)`)
	clauseEnd = vocab.Pattern(`[;,.] `)
)

// shortenings returns a text, and then that without its asides or its last clauses.
func shortenings(text string) []string {
	variants := []string{text, aside().ReplaceAllString(text, "")}
	for _, end := range slices.Backward(clauseEnd().FindAllStringIndex(variants[1], 8)) {
		if start := variants[1][:end[0]]; len(strings.Fields(start)) > 3 && !strings.Contains(text, "\n") {
			variants = append(variants, start+".")
		}
	}
	return distinct(variants)
}

// reword puts holes into one sample's text. It fails where two sources could be meant.
func (d *drafter) reword(text string, sample int, texts []string) (t template, ok bool) {
	everywhere := func(s *source) bool {
		for i, value := range s.values {
			if !holds(texts[i], value) {
				return false
			}
		}
		return true
	}
	holes := slices.DeleteFunc(d.sources(nil), func(s *source) bool {
		value := s.values[sample]
		switch {
		case !holds(text, value):
			return true
		case s.kind == fromPart:
			return same(s.text.values) || all(s.values, dull) || !everywhere(s)
		case s.kind == fromWhole && s.text.step != nil, s.kind == fromToday, isNumber(value) && len(value) < 3 && len(texts) > 1 && s.kind != fromParam:
			return !everywhere(s) && !slices.ContainsFunc(s.values, func(v string) bool { return strings.Contains(v, "\n") })
		}
		return dull(value)
	})
	slices.SortStableFunc(holes, func(a, b *source) int { return cmp.Or(len(b.values[sample])-len(a.values[sample]), int(a.kind-b.kind)) })
	for i := 0; i < len(text); {
		next := segment{text: atom(text, i)}
		for _, hole := range holes {
			switch {
			case !standsAt(text, i, hole.values[sample]):
			case next.hole == nil:
				next = segment{hole: hole}
			case hole.values[sample] == next.hole.values[sample] && !slices.Equal(hole.values, next.hole.values) &&
				(hole.param == nil || hole.param != next.hole.param) && hole.kind != fromToday:
				return nil, false
			}
		}
		if next.hole != nil && next.hole.kind == fromParam && isNumber(next.hole.values[sample]) && !everywhere(next.hole) {
			return nil, false
		}
		t, i = t.add(next), i+len(template{next}.in(sample))
	}
	return t, true
}

// reportsAll reports whether a template says what each sample's text does: no
// sample answers with other facts, and none tells of another turn of events.
func (d *drafter) reportsAll(t template, texts []string) bool {
	words := slices.DeleteFunc(tokens(strings.ToLower(t.literal())), dull)
	outputs := slices.DeleteFunc(t.holes(), func(s *source) bool { return s.text == nil || s.text.step == nil })
	omitted, unlike := 0, 0
	for i, text := range texts {
		rendered := t.in(i)
		if slices.ContainsFunc(tokens(text), func(fact string) bool {
			return !holds(rendered, fact) && !dull(fact) && !holds(d.samples[i].request, fact) && (isNumber(fact) || !holds(d.samples[i].skill, strings.ToLower(fact))) &&
				slices.ContainsFunc(d.steps, func(s *step) bool {
					return !s.look && s.output != nil && !same(s.output.values) && holds(s.output.values[i], fact)
				})
		}) {
			omitted++
		}
		shared := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !holdsFolded(text, word) })
		if len(d.samples[i].order) == 0 && 5*len(shared) < len(words) {
			unlike++
		}
	}
	// With no work in common, only their words show that the samples had one job.
	return unlike == 0 && (omitted == 0 || len(outputs) > 0)
}

// judge says what the constant text of a template rests on. It must not repeat
// anything that belongs to the one sample from which it was taken.
func (d *drafter) judge(t template, sample int, texts []string) (*outcome, error) {
	s := d.samples[sample]
	o := &outcome{expr: t.expr(), holes: t.holes(), literal: t.literal(), seen: d.seenIn(sample)}
	commands := strings.Join(each(d.steps, d.literals), "\n")
	plain := holeInWording().ReplaceAllString(d.wording(sample, d.params), " ")
	for _, word := range tokens(o.literal) {
		folded := strings.ToLower(word)
		inTexts := all(texts, func(text string) bool { return holdsFolded(text, word) })
		inTasks := d.inAllRequests(word)
		instructed := holds(s.skill, folded) && !isNumber(word)
		from := slices.IndexFunc(o.seen, func(t *text) bool { return holds(t.values[sample], word) })
		switch {
		case inTasks && holdsFolded(plain, word):
		case vocab.Among(folded, comparisons):
			o.verdict, o.exact = true, o.exact || slices.ContainsFunc(o.seen, func(t *text) bool { return hasDigit(t.values[sample]) })
		case vocab.Among(folded, verdicts):
			o.verdict = true
		case dull(word), holds(commands, word) && (from < 0 || !isNumber(word)):
		case slices.ContainsFunc(d.params, func(p *param) bool {
			return holdsFolded(p.spans[sample], word) && !all(p.spans, func(span string) bool { return holdsFolded(span, word) })
		}), vocab.Among(folded, calendar) && !inTexts, dateLike().MatchString(word) && from < 0 && !instructed:
			return nil, fmt.Errorf("%w: %q depends on the task", errJudgement, word)
		case from >= 0 && same(o.seen[from].known()) && (len(texts) > 1 || hasDigit(word)):
			o.verdict, o.exact = true, o.exact || hasDigit(word)
		case from >= 0 && (!all(o.seen[from].known(), func(v string) bool { return holds(v, word) }) && (valueLike(word) || !instructed) ||
			isNumber(word) || d.isCell(o.seen[from], sample, word, o.holes)):
			return nil, fmt.Errorf("%w: %q was picked from an output", errJudgement, word)
		case hasDigit(word) && !instructed && (!inTexts || !holds(s.skill, folded) || len(texts) == 1):
			if !inTexts {
				return nil, fmt.Errorf("%w: nothing explains %q", errJudgement, word)
			}
			o.exact = true
		case !inTexts && (d.onlyAskedIn(sample, word, instructed) || !instructed && (strings.ContainsAny(word, "/._") || d.inOtherLooks(sample, word))):
			return nil, fmt.Errorf("%w: %q belongs to one run", errJudgement, word)
		}
	}
	picked := slices.ContainsFunc(o.holes, func(hole *source) bool {
		return hole.text != nil && hole.text.step != nil && slices.Contains(o.seen, hole.text) && !same(hole.text.values)
	})
	if o.verdict && (picked || !d.hasAllSeen(sample)) {
		return nil, errJudgement
	}
	return o, d.steady(o)
}

// isCell reports whether a word names one row among several like it, from which the model chose.
func (d *drafter) isCell(t *text, sample int, word string, holes []*source) bool {
	rows := cells(t.values[sample])
	count := len(slices.DeleteFunc(slices.Clone(rows), func(row []string) bool { return !slices.Contains(row, word) }))
	labels := slices.ContainsFunc(holes, func(s *source) bool {
		return s.text == t && (s.kind == fromWhole || strings.Contains(s.expr+strings.Join(s.others, ""), quote(word)))
	})
	return t.step != nil && !t.step.look && len(rows) > 1 && count == 1 && !labels
}

func (d *drafter) inOtherLooks(sample int, word string) bool {
	return slices.ContainsFunc(d.samples[sample].looks, func(c *work.Call) bool { return holds(c.Result.Stdout+c.Result.Text, word) })
}

// onlyAskedIn reports whether a word echoes a part of one sample's request that is no parameter.
func (d *drafter) onlyAskedIn(sample int, word string, instructed bool) bool {
	return slices.ContainsFunc(tokens(d.wording(sample, d.params)), func(asked string) bool {
		return holdsFolded(word, asked) && !dull(asked) && (valueLike(asked) || !instructed) && !d.inAllRequests(asked)
	})
}

func (d *drafter) inAllRequests(word string) bool {
	return all(d.samples, func(s *sample) bool { return holdsFolded(s.request, word) })
}
