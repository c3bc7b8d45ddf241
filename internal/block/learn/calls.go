package learn

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/block/work"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/vm"
)

// drafter generalises samples of the same work. The block follows the first one's calls.
type drafter struct {
	samples []*sample
	lenient bool     // a value with no source may be asked for
	banned  []string // parts of the request that are not to be parameters

	fixed     []*source // folders and dates
	texts     []*text
	steps     []*step
	params    []*param
	asked     []*source
	templates map[*work.Field]template
	shared    map[*work.Field]bool // all the samples vouch for its template
}

// step is one of the block's calls, and what it gave in each sample.
type step struct {
	*work.Call
	id      string
	index   int
	look    bool
	output  *text
	results []vm.ToolResult
	twins   []*work.Call // that gave each result; nil where a sample has none
}

var errDifferent = errors.New("the runs did different work")

// generalise finds templates for the calls of samples.
func generalise(samples []*sample, lenient bool) (*drafter, error) {
	if !all(samples, func(s *sample) bool { return s.key == samples[0].key }) {
		return nil, errDifferent
	}
	var banned []string
	for {
		d := &drafter{samples: samples, lenient: lenient, banned: banned, templates: map[*work.Field]template{}, shared: map[*work.Field]bool{}}
		if err := d.solve(); err != nil {
			return nil, err
		}
		stale := slices.IndexFunc(d.params, d.leftBehind)
		if stale < 0 {
			return d, d.checkDates()
		}
		if p := d.params[stale]; !p.pinned() || slices.Contains(banned, p.spans[0]) {
			return nil, fmt.Errorf("%s stands in a place where it cannot be data", p.name)
		}
		banned = append(banned, d.params[stale].spans[0])
	}
}

func (d *drafter) solve() error {
	d.findValues()
	if err := d.findSteps(); err != nil {
		return err
	}
	for _, s := range d.steps {
		for _, statement := range s.Statements {
			twins := d.twinsOf(s, statement)
			for n, f := range statement.Fields {
				if twins == nil {
					break
				}
				t, ok := d.unify(each(twins, func(twin *work.Statement) *work.Field { return twin.Fields[n] }), s)
				if !ok {
					return fmt.Errorf("%w: nothing explains how %.60q varies", errDifferent, f.Text)
				}
				d.templates[f], d.shared[f] = t, true
			}
		}
	}
	d.findShownParams()
	return nil
}

// findValues lists what the samples had before their first call.
func (d *drafter) findValues() {
	of := func(value func(*sample) string) []string { return each(d.samples, value) }
	for expr, folders := range map[string][]string{"cwd": of(func(s *sample) string { return s.Cwd }), "skill_dir": of(func(s *sample) string { return s.SkillDir })} {
		if all(folders, func(folder string) bool { return len(folder) > 1 }) {
			d.fixed = append(d.fixed, &source{expr: expr, values: folders, kind: fromFolder})
		}
	}
	slices.SortFunc(d.fixed, func(a, b *source) int { return strings.Compare(a.expr, b.expr) })
	for _, form := range [][2]string{{"[:10]", time.DateOnly}, {`[:10].replace("-", "")`, "20060102"}, {"[:7]", "2006-01"}, {"[:4]", "2006"}} {
		d.fixed = append(d.fixed, &source{expr: stepToday + ".stdout" + form[0], values: of(func(s *sample) string { return s.Time.Format(form[1]) }), kind: fromToday})
	}
	names := []string{"task", "arguments"}
	for _, s := range d.samples {
		names = append(names, sortedKeys(s.Values)...)
	}
	for _, name := range distinct(names) {
		expr := name
		if name == d.samples[0].requestName || name == "cwd" || name == "skill_dir" {
			continue
		} else if name != "task" && name != "arguments" {
			expr = block.InputShown + "[" + quote(name) + "]"
		}
		d.texts = append(d.texts, &text{expr: expr, values: of(func(s *sample) string { return s.Values[name] }), have: slices.Repeat([]bool{true}, len(d.samples))})
	}
}

// findSteps picks the first sample's calls that the block makes, and finds what each gave in the others.
func (d *drafter) findSteps() error {
	base := d.samples[0]
	for _, c := range base.calls {
		s := &step{Call: c, index: len(d.steps), look: base.isLook(c), output: &text{}}
		for _, other := range d.samples {
			result, twin := c.Result, c
			if other != base {
				result, twin = d.twinOf(s, other)
			}
			if twin == nil && !s.look && len(essential(c)) > 0 {
				return fmt.Errorf("%w: their outputs cannot be told apart", errDifferent)
			}
			if twin != nil && block.Truncated(result) {
				return errors.New("an output was cut short")
			}
			s.results, s.twins = append(s.results, result), append(s.twins, twin)
			s.output.values, s.output.have = append(s.output.values, block.Output(result)), append(s.output.have, twin != nil)
		}
		// A look that some run did without is a dead end, unless that run looked in another way.
		if s.look && slices.Contains(s.twins, nil) && (!base.prepares(c) || !all(d.samples, func(o *sample) bool { return slices.ContainsFunc(o.looks, o.prepares) })) {
			continue
		}
		s.id = fmt.Sprintf("call_%d", s.index+1)
		s.output.step, s.output.expr = s, s.id+".stdout"
		switch c.Tool {
		case "read", "fetch":
			s.output.expr = s.id + ".text"
		case "write", "edit":
			s.output = nil
		}
		if d.steps = append(d.steps, s); s.output != nil {
			d.texts = append(d.texts, s.output)
		}
	}
	return nil
}

// prepares reports whether a look came before some work, or there was none.
func (s *sample) prepares(look *work.Call) bool {
	return len(s.looks) == len(s.calls) || !all(s.calls[slices.Index(s.calls, look):], s.isLook)
}

func (d *drafter) twinOf(s *step, other *sample) (vm.ToolResult, *work.Call) {
	base := d.samples[0]
	if !s.look {
		return other.cover(each(essential(s.Call), func(own *work.Statement) *work.Statement { return other.order[slices.Index(base.order, own)] }))
	}
	for _, look := range other.looks {
		taken := slices.ContainsFunc(d.steps, func(earlier *step) bool { return slices.Contains(earlier.twins, look) })
		if !taken && other.likeness(look) == base.likeness(s.Call) && look.Result.OK == s.Result.OK && other.prepares(look) == base.prepares(s.Call) {
			return look.Result, look
		}
	}
	return vm.ToolResult{}, nil
}

// twinsOf returns a statement's counterpart in each sample, or nil if some have none.
func (d *drafter) twinsOf(s *step, statement *work.Statement) []*work.Statement {
	if i := slices.Index(d.samples[0].order, statement); i >= 0 {
		return each(d.samples, func(other *sample) *work.Statement { return other.order[i] })
	}
	if !s.look || slices.Contains(s.twins, nil) {
		return nil
	}
	return each(s.twins, func(twin *work.Call) *work.Statement { return twin.Statements[slices.Index(s.Statements, statement)] })
}

// sources returns what is known before a step, or at the end if it is nil.
func (d *drafter) sources(before *step) []*source {
	found := slices.Concat(d.fixed, d.asked)
	for _, p := range d.params {
		found = append(found, p.forms...)
	}
	for _, t := range d.texts {
		if before == nil || t.step == nil || t.step.Turn < before.Turn {
			found = append(found, t.sources(d.params)...)
		}
	}
	return found
}

// findShownParams takes as parameters the parts of the request that an earlier
// step has already passed on as the slot's values, and those that only vary.
func (d *drafter) findShownParams() {
	for _, t := range d.texts {
		if t.step == nil && !same(t.values) && all(t.values, func(v string) bool { return len(v) < maxReported && !isProse(v) }) {
			alone := *d
			alone.texts, alone.lenient = nil, false
			if _, ok := alone.unify(each(t.values, func(v string) *work.Field { return &work.Field{Text: v} }), nil); ok {
				d.params = alone.params
			}
		}
	}
}

// findIdleParams takes the values that vary between requests and change nothing in the calls.
func (d *drafter) findIdleParams() {
	left := make([][]string, len(d.samples))
	for i, s := range d.samples {
		rest := d.wording(i, d.params)
		left[i] = slices.DeleteFunc(s.quotations(), func(q string) bool { return strings.Contains(q, "{") || !strings.Contains(rest, q) })
		for _, t := range tokens(holeInWording().ReplaceAllString(quotation().ReplaceAllString(rest, " "), " ")) {
			if valueLike(t) && !all(d.samples, func(o *sample) bool { return holds(o.request, t) }) && !holds(s.skill, strings.ToLower(t)) {
				left[i] = append(left[i], t)
			}
		}
		if len(left[i]) != len(left[0]) {
			return
		}
	}
	plain := slices.IndexFunc(transforms(), func(t transform) bool { return t.format == identity })
	for n := range left[0] {
		values := each(left, func(l []string) string { return l[n] })
		// Two values prove little: the work may be the same for both by chance.
		if p := newParam(d.nameFor(&work.Field{}, 0, values, ""), values, plain); len(distinct(values)) > 2 && d.fits(p) {
			d.params = append(d.params, p)
		}
	}
}

var holeInWording = vocab.Pattern(`\S*\{\w+\}\S*`)

// complete gives a template to each field that only the first sample has.
func (d *drafter) complete() {
	for _, s := range d.steps {
		for _, f := range s.Fields {
			if !d.shared[f] {
				d.templates[f] = d.abstract(f)
			}
		}
	}
}

// abstract puts the known parameters into a field of the first sample.
func (d *drafter) abstract(f *work.Field) (t template) {
	holes := slices.DeleteFunc(d.sources(nil), func(s *source) bool {
		return s.kind != fromFolder && s.kind != fromParam || s.kind == fromParam && len(s.values[0]) < 2
	})
	slices.SortStableFunc(holes, func(a, b *source) int { return len(b.values[0]) - len(a.values[0]) })
	for i := 0; i < len(f.Text); {
		next := segment{text: atom(f.Text, i)}
		for _, hole := range holes {
			if !standsAt(f.Text, i, hole.values[0]) {
				continue
			}
			pattern, safe := safePattern(f, i, i+len(hole.values[0]), hole.values)
			if safe && hole.kind != fromFolder {
				hole.patterns = append(hole.patterns, pattern)
			}
			if safe || hole.kind == fromFolder {
				next = segment{hole: hole}
				break
			}
		}
		t, i = t.add(next), i+len(template{next}.in(0))
	}
	return t
}

// leftBehind reports whether the first sample's value of a parameter is still in
// a place that other samples do not vouch for.
func (d *drafter) leftBehind(p *param) bool {
	value := p.forms[0].values[0]
	for _, s := range d.steps {
		alone := p.pinned() || slices.Contains(s.twins, nil)
		if alone && len(value) > 1 && holds(s.Unmarked(), value) {
			return true
		}
		for _, f := range s.Fields {
			t, shared := d.templates[f], d.shared[f]
			if !shared {
				t = d.abstract(f)
			}
			if (p.pinned() || !shared && f.Kind != work.Fixed) && holds(t.literal(), value) {
				return true
			}
		}
	}
	return false
}

var (
	dateLike     = vocab.Pattern(`\b(?:(?:19|20)\d\d-?[01]\d-?[0-3]\d|(?:19|20)\d\d-[01]\d|1[6-9]\d{8})\b`)
	dateRemnant  = vocab.Pattern(`^[-/.]\d\d\b`)
	errWorkedOut = errors.New("a date was worked out from the day of the run")
)

// checkDates refuses a constant date that nothing in the slot gave: it would be wrong tomorrow.
func (d *drafter) checkDates() error {
	base := d.samples[0]
	given := base.request + "\n" + base.skill + "\n" + strings.Join(each(d.texts, func(t *text) string { return t.values[0] }), "\n")
	for _, t := range d.templates {
		for i, s := range t {
			if !all(dateLike().FindAllString(s.text, -1), func(date string) bool { return strings.Contains(given, date) }) ||
				i > 0 && t[i-1].hole != nil && t[i-1].hole.kind == fromToday && dateRemnant().MatchString(s.text) {
				return errWorkedOut
			}
		}
	}
	return nil
}

// writes reports whether the block may change anything.
func (d *drafter) writes() bool {
	return !all(d.steps, func(s *step) bool { return s.ReadOnly() })
}

// literals returns the constant text of a step's call.
func (d *drafter) literals(s *step) string {
	return strings.Join(each(s.Fields, func(f *work.Field) string { return d.templates[f].literal() }), "\n")
}
