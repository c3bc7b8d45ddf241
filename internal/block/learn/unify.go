package learn

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/syntax"

	"github.com/svm/svm/internal/block/work"
	"github.com/svm/svm/internal/vocab"
)

const (
	maxSearch = 4000 // places tried in one field, beyond its length
	maxParams = 8
	maxAsked  = 3
)

// search looks for one template that gives each sample's text of a field.
type search struct {
	*drafter
	fields []*work.Field // by sample
	before *step         // whose call the field is in, or nil for the result
	failed map[string]bool
	budget int
}

// choice is a hole that could stand at a place.
type choice struct {
	hole    *source
	fresh   bool // its parameter or question is new
	pattern string
}

// unify returns a template for a field, and keeps the parameters that it needs.
func (d *drafter) unify(fields []*work.Field, before *step) (template, bool) {
	s := &search{drafter: d, fields: fields, before: before, failed: map[string]bool{}, budget: maxSearch + len(fields[0].Text)}
	backwards, ok := s.from(make([]int, len(fields)))
	var t template
	for _, segment := range slices.Backward(backwards) {
		t = t.add(segment)
	}
	return t, ok
}

// from returns the segments of the rest of the texts, the last first.
func (s *search) from(places []int) ([]segment, bool) {
	key := fmt.Sprint(places)
	if s.budget--; s.failed[key] || s.budget < 0 {
		return nil, false
	}
	s.failed[key] = true
	places, spare := s.skipSpare(places)
	atoms := s.next(places)
	if same(atoms) && atoms[0] == "" {
		return []segment{{text: spare}}[:min(len(spare), 1)], true
	}
	proceed := func(first segment, values []string) ([]segment, bool) {
		rest, ok := s.from(advance(places, values))
		if rest = append(rest, first); spare != "" {
			rest = append(rest, segment{text: spare})
		}
		return rest, ok
	}
	try := func(c choice) ([]segment, bool) {
		params, asked := s.params, s.asked
		if c.fresh && c.hole.kind == fromAsk {
			s.asked = append(s.asked, c.hole)
		} else if c.fresh {
			s.params = append(s.params, c.hole.param)
		}
		rest, ok := proceed(segment{hole: c.hole}, c.hole.values)
		if !ok {
			s.params, s.asked = params, asked
		} else if c.pattern != "" {
			c.hole.patterns = append(c.hole.patterns, c.pattern)
		}
		return rest, ok
	}
	for _, c := range s.choices(places, atoms) {
		if rest, ok := try(c); ok {
			return rest, true
		}
	}
	if same(atoms) {
		// An unknown value is taken whole, so it comes before a start that its values share.
		if c, ok := s.unknown(places); ok && !s.explained(c.hole.values) {
			if rest, ok := try(c); ok {
				return rest, true
			}
		}
		return proceed(segment{text: atoms[0]}, atoms)
	}
	if c, ok := s.unknown(places); ok {
		return try(c)
	}
	return nil, false
}

func advance(places []int, values []string) []int {
	next := slices.Clone(places)
	for i, value := range values {
		next[i] += len(value)
	}
	return next
}

func (s *search) next(places []int) []string {
	atoms := make([]string, len(places))
	for i, f := range s.fields {
		atoms[i] = atom(f.Text, places[i])
	}
	return atoms
}

// skipSpare passes over the spaces that mean nothing, and returns the first sample's.
func (s *search) skipSpare(places []int) ([]int, string) {
	next := slices.Clone(places)
	for i, f := range s.fields {
		for f.Spare(next[i]) {
			next[i]++
		}
	}
	return next, s.fields[0].Text[places[0]:next[0]]
}

// choices returns the holes that fit here, the best first.
func (s *search) choices(places []int, atoms []string) (found []choice) {
	consider := func(hole *source, fresh bool) {
		for i, value := range hole.values {
			if !standsAt(s.fields[i].Text, places[i], value) {
				return
			}
		}
		c, ok := choice{hole: hole, fresh: fresh}, true
		if hole.kind != fromFolder && s.before != nil {
			c.pattern, ok = safePattern(s.fields[0], places[0], places[0]+len(hole.values[0]), hole.values)
		}
		if ok && (!same(hole.values) || s.meant(hole, fresh, places[0])) {
			found = append(found, c)
		}
	}
	for _, hole := range s.sources(s.before) {
		consider(hole, false)
	}
	for _, p := range s.freshParams(places, atoms) {
		consider(p.forms[0], true)
	}
	slices.SortStableFunc(found, func(a, b choice) int {
		return cmp.Or(len(strings.Join(b.hole.values, ""))-len(strings.Join(a.hole.values, "")), int(a.hole.kind-b.hole.kind))
	})
	return found
}

// meant judges a hole whose value never varied, so that it may be here by chance.
func (s *search) meant(hole *source, fresh bool, place int) bool {
	f, value, base := s.fields[0], hole.values[0], s.samples[0]
	alone, before := value == strings.TrimSpace(f.Text), f.Text[:place]
	switch {
	case hole.kind == fromFolder:
		return true
	case hole.kind == fromToday:
		return !holds(base.request, value) && !holds(base.skill, value)
	case hole.kind == fromWhole:
		return alone && (s.before == nil || len(value) > 1) || len(value) > 2 && !dull(value)
	case hole.kind == fromPart:
		return s.before == nil && !same(hole.text.values) && !dull(value)
	case hole.kind == fromAsk, strings.HasSuffix(before, "$"), strings.HasSuffix(before, "[") && isNumber(value):
		return false
	case !fresh:
		return !isNumber(value) || len(value) > 2
	}
	span := hole.param.spans[0]
	switch {
	case slices.Contains(s.banned, span), all(strings.Fields(span), dull), s.before == nil && isProse(f.Text):
		return false
	case slices.Contains(base.quotations(), span):
		return true
	case strings.Contains(span, " ") && (dull(at(strings.Fields(span), 0)) || dull(at(strings.Fields(span), -1))):
		return false
	case strings.Contains(span, " ") && span == value && !alone:
		return strings.HasSuffix(before, `"`) && strings.HasPrefix(f.Text[place+len(value):], `"`)
	case span != value && !valueLike(span) && !alone && len(value) < 6:
		return false
	}
	if strings.HasSuffix(before, ".") && !valueLike(span) {
		return f.Language == "jq" && outerField().MatchString(before) // elsewhere it is a file's type or a method
	}
	inName := slices.ContainsFunc(tokens(base.request), func(t string) bool { return strings.HasSuffix(t, "/"+span) })
	return valueLike(span) || inName || alone && (f.Name != "" || f.Kind == work.Data) || f.Language == "jq" && holds(f.Text, "."+value) && strings.HasSuffix(before, "{") ||
		!holds(base.skill, strings.ToLower(span)) && !midSentence().MatchString(before)
}

var (
	outerField  = vocab.Pattern(`(?:^|\W)\.$`)
	midSentence = vocab.Pattern(`(?:^|["'\n])[A-Z][a-z]* (?:[\w']+ )*$`)
)

// freshParams returns the parts of the requests that one transform puts here in every sample.
func (s *search) freshParams(places []int, atoms []string) (found []*param) {
	// A result must not claim to have acted on a value that no call had.
	if len(s.params) >= maxParams || s.before == nil && s.writes() && isProse(s.fields[0].Text) {
		return nil
	}
	follows := func(i int, value string) string { return atom(s.fields[i].Text, places[i]+len(value)) }
	var tried [][]string
	for _, first := range s.samples[0].spansFrom(atoms[0]) {
		if !standsAt(s.fields[0].Text, places[0], first.value) {
			continue
		}
		var spans, values []string
		for i, sample := range s.samples {
			options := sample.spansFrom(atoms[i])
			j := slices.IndexFunc(options, func(o span) bool {
				return (i > 0 || o == first) && o.transform == first.transform && standsAt(s.fields[i].Text, places[i], o.value) &&
					follows(i, o.value) == follows(0, first.value)
			})
			if j < 0 {
				break
			}
			spans, values = append(spans, options[j].text), append(values, options[j].value)
		}
		if len(spans) < len(s.samples) || slices.ContainsFunc(tried, func(v []string) bool { return slices.Equal(v, values) }) {
			continue
		}
		tried = append(tried, values)
		if p := newParam(s.nameFor(s.fields[0], places[0], values, transforms()[first.transform].name), spans, first.transform); s.fits(p) {
			found = append(found, p)
		}
	}
	return found
}

// fits reports whether every request has room for one more parameter.
func (d *drafter) fits(p *param) bool {
	params := append(slices.Clone(d.params), p)
	for i := range d.samples {
		wording := d.wording(i, params)
		if !all(params, func(p *param) bool { return strings.Contains(wording, "{"+p.name+"}") }) {
			return false
		}
	}
	return true
}

// wording returns a sample's request with a hole wherever it has a parameter's value.
func (d *drafter) wording(sample int, params []*param) string {
	request := d.samples[sample].request
	params = slices.SortedStableFunc(slices.Values(params), func(a, b *param) int { return len(b.spans[sample]) - len(a.spans[sample]) })
	var out strings.Builder
	for i := 0; i < len(request); {
		j := slices.IndexFunc(params, func(p *param) bool { return standsAt(request, i, p.spans[sample]) })
		if j < 0 {
			out.WriteString(atom(request, i))
			i += len(atom(request, i))
			continue
		}
		out.WriteString("{" + params[j].name + "}")
		i += len(params[j].spans[sample])
	}
	return out.String()
}

var (
	label     = vocab.Pattern(`([A-Za-z][a-z_]{2,15})"?[:= ]+"?$`)
	validName = vocab.Pattern(`^[a-z][a-z_]*$`)
)

// nameFor names a value by its argument, its label or its type.
func (d *drafter) nameFor(f *work.Field, place int, values []string, kind string) string {
	name := "value"
	switch labelled := label().FindStringSubmatch(f.Text[:place]); {
	case f.Name != "" && f.Text == values[0]:
		name = f.Name
	case kind != "":
		name = kind
	case all(values, isFile):
		name = "file"
	case all(values, isoDate().MatchString):
		name = "date"
	case labelled != nil && !dull(labelled[1]) && !slices.ContainsFunc(d.params, func(p *param) bool { return holds(p.spans[0], labelled[1]) }):
		name = strings.ToLower(labelled[1])
	case all(values, isNumber):
		name = "number"
	case f.Language == "jq":
		name = "field"
	}
	if _, err := (&syntax.FileOptions{}).ParseExpr("", "job."+name, 0); err != nil || !validName().MatchString(name) {
		name = "value"
	}
	taken := append(each(d.params, func(p *param) string { return p.name }), each(d.asked, askedName)...)
	for n, stem := 2, name; slices.Contains(taken, name); n++ {
		name = stem + strconv.Itoa(n)
	}
	return name
}

func askedName(s *source) string { return strings.TrimPrefix(s.expr, stepValues+".") }

const delimiters = " \t\n\"',;()[]{}="

// unknown returns the small value here as one that a model must be asked for.
func (s *search) unknown(places []int) (choice, bool) {
	if !s.lenient || s.before == nil || len(s.asked) >= maxAsked {
		return choice{}, false
	}
	values := make([]string, len(places))
	for i, f := range s.fields {
		before, rest := f.Text[:places[i]], f.Text[places[i]:]
		end := strings.IndexAny(rest+"\n", delimiters)
		switch {
		case before == "" && f.Kind == work.Data:
			end = len(rest)
		case strings.HasSuffix(before, `"`) && work.Quoted(before):
			end = strings.IndexAny(rest+"\n", "\"\n")
		case before != "" && !strings.Contains(delimiters, before[len(before)-1:]):
			return choice{}, false
		}
		if values[i] = rest[:end]; end == 0 || end > maxReported {
			return choice{}, false
		}
	}
	hole := &source{expr: stepValues + "." + s.nameFor(s.fields[0], places[0], values, ""), values: values, kind: fromAsk}
	pattern, ok := safePattern(s.fields[0], places[0], places[0]+len(values[0]), values)
	return choice{hole, true, pattern}, ok && !same(values)
}

// explained reports whether values can be written with no question.
func (s *search) explained(values []string) bool {
	strict := *s.drafter
	strict.lenient, strict.params = false, slices.Clone(s.params)
	fields := make([]*work.Field, len(values))
	for i, value := range values {
		fields[i] = &work.Field{Text: value, Name: s.fields[i].Name}
	}
	_, ok := strict.unify(fields, s.before)
	return ok
}
