package learn

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/block/work"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/vm"
)

// observer tells shapes and gists with the very functions that a block will use.
type observer struct {
	ctx   context.Context
	block *block.Block
	err   error
}

const observerPlan = `svm: 1
inputs:
  shown: {type: object, additionalProperties: true}
steps:
  - set: '[shape(shown["text"]), gist(shown["text"], json.decode(shown["values"]))]'
`

func newObserver(ctx context.Context, o vm.Options) (*observer, error) {
	b, err := block.Compile([]byte(observerPlan), o)
	return &observer{ctx: ctx, block: b}, err
}

// observe returns the shape and the gist of a text. An error is kept for the end.
func (o *observer) observe(text string, values []string) (shape, gist []string) {
	masks, _ := json.Marshal(append([]string{}, values...)) // strings always marshal
	both := [2][]string{{"empty"}}
	stop, err := o.block.Rehearse(o.ctx, block.Rehearsal{Situation: block.Situation{Values: map[string]string{"text": text, "values": string(masks)}}})
	if err == nil {
		err = json.Unmarshal(stop.Result, &both)
	}
	o.err = errors.Join(o.err, err)
	return both[0], both[1]
}

// shapes returns, for each kind of text among values, the facts that hold of all of that kind.
func (o *observer) shapes(values []string, keep func(fact string) bool) (shapes [][]string) {
	for _, value := range distinct(values) {
		shape, _ := o.observe(value, nil)
		shape = append(shape[:1], slices.DeleteFunc(shape[1:], func(fact string) bool { return !keep(fact) })...)
		if i := slices.IndexFunc(shapes, func(s []string) bool { return s[0] == shape[0] }); i < 0 {
			shapes = append(shapes, shape[:min(len(shape), maxFacts)])
		} else {
			shapes[i] = slices.DeleteFunc(shapes[i], func(fact string) bool { return !slices.Contains(shape, fact) })
		}
	}
	return shapes
}

const (
	maxFacts    = 24
	maxMentions = 6
	maxGist     = 2000 // bytes
	shortGist   = 5    // lines
)

func anyFact(string) bool { return true }

func noColumns(fact string) bool { return !strings.HasPrefix(fact, "column ") }

func shaped(expr string, shapes [][]string) string {
	return fmt.Sprintf("shaped(%s, %s)", expr, list(each(shapes, quoted)))
}

var (
	zero = vocab.Pattern(`(^|[\s=,\[$€£]|\D:)0(\.0+)?($|[\s,\]}])`)
	null = vocab.Pattern(`\bnull\b`)
)

// guards are the conditions on one text. Those that are firm hold even when a model calls the block.
type guards struct{ firm, usual []string }

// guardsOf says what must hold of a text for the block's later steps and its result to be right.
func (w *writer) guardsOf(t *text) (g guards, err error) {
	known := t.known()
	var whole, part bool
	for _, s := range w.used {
		if s.text != t {
			continue
		}
		whole, part = whole || s.kind == fromWhole, part || s.kind == fromPart
		for _, other := range s.others {
			g.usual = append(g.usual, s.expr+" == "+other)
		}
		if s.kind == fromPart && all(s.values, isNumber) {
			g.usual = append(g.usual, matches(`-?`+numeral, s.expr))
		}
	}
	// A command that defaults what it cannot find, as jq's // 0 does, gives a zero where the layout has changed.
	for _, nought := range []*regexp.Regexp{zero(), null()} {
		if t.step != nil && (whole || part || w.worded && !t.step.look) && !slices.ContainsFunc(known, nought.MatchString) {
			g.usual = append(g.usual, fmt.Sprintf("not re.search(%s, %s)", quote(nought.String()), t.expr))
		}
	}
	later := slices.DeleteFunc(slices.Clone(w.steps), func(s *step) bool { return t.step != nil && s.Turn <= t.step.Turn })
	judged := w.outcome != nil && slices.Contains(w.outcome.seen, t)
	pronounced := judged && w.outcome.verdict && t.step != nil && same(known) // the result also passes a verdict on it
	informs := judged || len(later) > 0
	switch {
	case same(known) && len(known[0]) <= maxGist && w.computedFrom(t, later):
		g.firm = append(g.firm, t.expr+" == "+quote(known[0]))
	case judged && w.outcome.exact && len(known[0]) > maxGist:
		return g, errJudgement
	case t.step == nil && same(known) && len(known[0]) <= maxGist, judged && w.outcome.exact:
		// A value that never varied may have decided anything.
		g.usual = append(g.usual, t.expr+" == "+quote(known[0]))
	case part:
		g.usual = append(g.usual, shaped(t.expr, w.shapes(known, anyFact)))
	case whole && !pronounced, !informs && t.step != nil:
		g.usual = append(g.usual, shaped(t.expr, w.shapes(known, noColumns)))
	default:
		return w.gistGuards(t, later, judged)
	}
	return g, nil
}

// gistGuards guards a text that the model read, and that the block makes no use of.
func (w *writer) gistGuards(t *text, later []*step, judged bool) (g guards, err error) {
	masks := w.masksFor(t)
	var gists []string
	var longest int
	for i, value := range t.values {
		if t.have[i] {
			_, gist := w.observe(value, each(masks, func(s *source) string { return s.values[i] }))
			gists, longest = append(gists, quoted(gist)), max(longest, len(gist))
		}
	}
	known, shapes := t.known(), w.shapes(t.known(), anyFact)
	structured := len(shapes) == 1 && vocab.Among(shapes[0][0], "json table")
	decides := t.step == nil || judged && (w.outcome.verdict || len(later) == 0 && (!t.step.look || len(w.used) == 0))
	switch steady := same(gists); {
	case decides && !steady && t.step != nil && !w.resultsAlike(), decides && len(gists[0]) > maxGist && (!structured || t.step != nil):
		return g, fmt.Errorf("%w of %s", errJudgement, t.expr)
	case decides && len(gists[0]) <= maxGist, steady && !structured && longest <= shortGist && len(gists[0]) <= maxGist:
		if all(known, func(v string) bool { return strings.TrimSpace(v) == "" }) {
			g.usual = []string{"not " + t.expr + ".strip()"}
		} else {
			g.usual = []string{fmt.Sprintf("gist(%s, %s) in %s", t.expr, list(each(masks, func(s *source) string { return s.expr })), list(distinct(gists)))}
		}
		return g, nil
	}
	g.usual = append(w.mentions(t, later), shaped(t.expr, shapes))
	for _, p := range w.params {
		// Whether a name is there already is what a model most often looks for.
		form, found := p.forms[0], map[bool]bool{}
		for i, value := range t.values {
			if t.have[i] {
				found[strings.Contains(value, form.values[i])] = true
			}
		}
		if len(found) == 1 && !all(form.values, isNumber) {
			g.usual = append(g.usual, form.expr+map[bool]string{true: " in ", false: " not in "}[found[true]]+t.expr)
		}
	}
	return g, nil
}

// resultsAlike reports whether the samples gave the very result that the block does.
func (w *writer) resultsAlike() bool {
	return len(w.outcome.holes) == 0 && same(each(w.samples, func(s *sample) string { return s.report }))
}

// masksFor returns the values that may stand in a text without changing its gist.
func (w *writer) masksFor(t *text) (masks []*source) {
	candidates := slices.Clone(w.used)
	for _, p := range w.params {
		candidates = append(candidates, p.forms...)
	}
	for _, s := range append(candidates, w.fixed...) {
		known := s.kind <= fromParam || s.text != nil && s.text != t && s.text.index() <= t.index()
		twice := slices.ContainsFunc(masks, func(m *source) bool { return slices.Equal(m.values, s.values) })
		for i, value := range t.values {
			if known && !twice && t.have[i] && len(s.values[i]) > 2 && holds(value, s.values[i]) {
				masks = append(masks, s)
				break
			}
		}
	}
	return masks
}

// mentions requires a text to keep the names that later calls or the result may have taken from it.
func (w *writer) mentions(t *text, later []*step) (guards []string) {
	literal := strings.Join(each(later, w.literals), "\n")
	if w.outcome != nil {
		literal += "\n" + w.outcome.literal
	}
	names := slices.DeleteFunc(distinct(tokens(literal)), func(name string) bool {
		return len(name) < 3 || dull(name) || !all(t.known(), func(v string) bool { return holds(v, name) })
	})
	slices.SortStableFunc(names, func(a, b string) int { return rankOf(!valueLike(a)) - rankOf(!valueLike(b)) })
	return each(names[:min(len(names), maxMentions)], func(name string) string { return quote(name) + " in " + t.expr })
}

// computedFrom reports whether a later call has a constant that the model may have
// worked out from a text, as the next version is from the last.
func (w *writer) computedFrom(t *text, later []*step) bool {
	base := w.samples[0]
	return hasDigit(t.values[0]) && slices.ContainsFunc(later, func(s *step) bool {
		return slices.ContainsFunc(s.Fields, func(f *work.Field) bool {
			return f.Kind != work.Fixed && f.Kind != work.Code && slices.ContainsFunc(tokens(w.templates[f].literal()), func(name string) bool {
				given := holds(base.skill, strings.ToLower(name)) && (len(name) > 1 || s.ReadOnly()) || holds(base.request, name)
				return hasDigit(name) && !given && (len(name) > 1 || !s.ReadOnly() && isNumber(strings.TrimSpace(t.values[0])))
			})
		})
	})
}

func matches(pattern, expr string) string {
	return fmt.Sprintf("re.search(%s, %s)", quote(whole(pattern)), expr)
}

func isProbe(c block.Call) bool {
	return c.Tool == "sh" && strings.HasPrefix(c.Arg("script"), block.ProbeMark)
}

// layout is a file whose start the block looks at before it does anything.
type layout struct {
	name     template
	shapes   [][]string
	optional bool     // the work may be what makes it
	keys     []string // expressions that must occur in it
}

// layouts returns the files that every sample's commands named, and that have a form.
func (w *writer) layouts() (found []layout) {
	base := w.samples[0]
	for _, name := range sortedKeys(base.Files) {
		l := layout{name: w.abstract(&work.Field{Text: name}), optional: w.writes()}
		var heads []string
		for i, s := range w.samples {
			if head, ok := s.Files[l.name.in(i)]; ok {
				heads = append(heads, head)
			}
		}
		named := slices.ContainsFunc(w.steps, func(s *step) bool {
			return strings.Contains(s.Exchange.Script, name) || slices.ContainsFunc(s.Fields, func(f *work.Field) bool { return f.Kind != work.Fixed && holds(f.Text, name) })
		})
		if len(heads) < len(w.samples) || !named || !slices.Contains(base.Tools, "sh") {
			continue
		}
		if l.shapes = w.shapes(heads, anyFact); l.optional {
			if l.shapes = slices.DeleteFunc(l.shapes, func(s []string) bool { return s[0] == "empty" }); len(l.shapes) == 0 {
				continue
			}
			l.shapes = append(l.shapes, []string{"empty"})
		}
		for _, s := range w.used {
			inAll := s.kind == fromParam && slices.Contains(s.patterns, plainName) && !l.optional
			for i, head := range heads {
				inAll = inAll && strings.Contains(head, `"`+s.values[i]+`"`)
			}
			if inAll {
				l.keys = append(l.keys, `'"%s"' % `+s.expr)
			}
		}
		found = append(found, l)
	}
	return found
}
