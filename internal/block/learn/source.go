package learn

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/svm/svm/internal/block/work"
)

// source is an expression that could fill a hole, and its value in each sample.
type source struct {
	expr   string
	values []string
	kind   sourceKind
	param  *param // that it is made from
	text   *text  // that it is all or a part of
	// others are expressions that had the same values. The block goes on only while they agree.
	others []string
	// patterns are what the places of its holes demand of it.
	patterns []string
}

// sourceKind is in the order of preference.
type sourceKind int

const (
	fromFolder sourceKind = iota
	fromParam
	fromWhole
	fromPart
	fromToday
	fromAsk
)

// param is a part of the request that the block takes as a parameter.
type param struct {
	name    string
	spans   []string // in each sample
	pattern string   // if its transform has one
	forms   []*source
}

// pinned reports whether it has had only one value, which a task must then repeat.
func (p *param) pinned() bool { return same(p.forms[0].values) }

// newParam returns the parameter, whose first form is the given transform's.
func newParam(name string, spans []string, first int) *param {
	ways := transforms()
	p := &param{name: name, spans: spans, pattern: ways[first].pattern}
	for _, way := range append(ways[first:first+1:first+1], ways...) {
		form := &source{expr: fmt.Sprintf(way.format, "job."+name), values: each(spans, way.apply), kind: fromParam, param: p}
		if !slices.Contains(form.values, "") && !slices.ContainsFunc(p.forms, func(f *source) bool {
			return f.expr == form.expr || slices.Equal(f.values, form.values) && way.format != identity
		}) {
			p.forms = append(p.forms, form)
		}
	}
	return p
}

// text is something that the model was shown: a value of the slot, or a call's output.
type text struct {
	expr   string
	values []string
	have   []bool // whether each sample has it
	step   *step  // nil for a value of the slot
	found  []*source
}

func (t *text) known() (values []string) {
	for i, value := range t.values {
		if t.have[i] {
			values = append(values, value)
		}
	}
	return values
}

// index orders texts by when they are known.
func (t *text) index() int {
	if t.step == nil {
		return -1
	}
	return t.step.index
}

const (
	maxColumns = 8
	maxLabels  = 12
	maxPaths   = 200
	maxOthers  = 8
)

// sources returns the ways to take all or a part of a text.
func (t *text) sources(params []*param) []*source {
	if t.found != nil || slices.Contains(t.have, false) {
		return t.found
	}
	stripped := each(t.values, strings.TrimSpace)
	t.found = []*source{{expr: t.expr + ".strip()", values: stripped, kind: fromWhole, text: t}}
	if all(stripped, isNumber) {
		for _, format := range []string{"%.0f", "%.1f", "%.2f"} {
			t.add(fmt.Sprintf("(%q %% float(%s))", format, t.expr), each(stripped, func(s string) string {
				n, _ := strconv.ParseFloat(s, 64) // it is a number
				return fmt.Sprintf(format, n)
			}))
		}
		return t.found
	}
	documents := each(stripped, func(s string) any {
		value, err := decode(json.RawMessage(s))
		if err != nil || !json.Valid([]byte(s)) {
			return nil
		}
		return value
	})
	if !slices.Contains(each(documents, func(d any) bool { return d == nil }), true) {
		t.addJSON("json.decode("+t.expr+")", documents)
		return t.found
	}
	lines := each(stripped, func(s string) []string { return strings.Split(s, "\n") })
	linesExpr := t.expr + ".strip().splitlines()"
	t.add("str(len("+linesExpr+"))", each(lines, func(l []string) string { return strconv.Itoa(len(l)) }))
	for _, separator := range []string{", ", " "} {
		t.add(quote(separator)+".join("+linesExpr+")", each(lines, func(l []string) string { return strings.Join(l, separator) }))
	}
	for _, i := range []int{0, -1} {
		t.add(fmt.Sprintf("%s[%d].strip()", linesExpr, i), each(lines, func(l []string) string { return strings.TrimSpace(at(l, i)) }))
	}
	t.addCells(params)
	return t.found
}

func (t *text) add(expr string, values []string) {
	if slices.Contains(values, "") {
		return
	}
	if i := slices.IndexFunc(t.found, func(s *source) bool { return slices.Equal(s.values, values) }); i < 0 {
		t.found = append(t.found, &source{expr: expr, values: values, kind: fromPart, text: t})
	} else if s := t.found[i]; s.kind == fromPart && len(s.others) < maxOthers {
		s.others = append(s.others, expr)
	}
}

func (t *text) addJSON(expr string, values []any) {
	switch first := values[0].(type) {
	case string, json.Number:
		t.add("str("+expr+")", each(values, func(v any) string {
			if v == nil {
				return ""
			}
			return plainText(v)
		}))
	case map[string]any:
		for _, key := range sortedKeys(first) {
			if len(t.found) < maxPaths {
				t.addJSON(expr+"["+quote(key)+"]", each(values, func(v any) any { object, _ := v.(map[string]any); return object[key] }))
			}
		}
	case []any:
		lists := each(values, func(v any) []any { items, _ := v.([]any); return items })
		t.add("str(len("+expr+"))", each(lists, func(items []any) string { return strconv.Itoa(len(items)) }))
		for _, i := range []int{0, -1} {
			t.addJSON(fmt.Sprintf("%s[%d]", expr, i), each(lists, func(items []any) any { return at(items, i) }))
		}
	}
}

// addCells adds the cells of each row that could be singled out: by a parameter, a label, its number or its place.
func (t *text) addCells(params []*param) {
	tables, table := each(t.values, cells), "cells("+t.expr+")"
	addRow := func(expr string, pick func(i int, rows [][]string) []string) {
		rows := make([][]string, len(tables))
		for i := range tables {
			rows[i] = pick(i, tables[i])
		}
		for _, column := range []int{0, 1, 2, 3, 4, 5, 6, 7, -1} {
			t.add(fmt.Sprintf("%s[%d]", expr, column), each(rows, func(row []string) string { return at(row, column) }))
		}
	}
	having := func(expr string, values []string) {
		addRow(fmt.Sprintf("[row for row in %s if %s in row][0]", table, expr), func(i int, rows [][]string) []string {
			return at(slices.DeleteFunc(slices.Clone(rows), func(row []string) bool { return !slices.Contains(row, values[i]) }), 0)
		})
	}
	several := slices.ContainsFunc(tables, func(rows [][]string) bool { return len(rows) > 1 })
	for _, i := range []int{0, -1, 1} {
		addRow(fmt.Sprintf("%s[%d]", table, i), func(_ int, rows [][]string) []string { return at(rows, i) })
	}
	if !several {
		return
	}
	for column := range maxColumns {
		for _, sign := range []float64{1, -1} {
			addRow(fmt.Sprintf("top(%s, %d, %v)", table, column, sign), func(_ int, rows [][]string) []string { return top(rows, column, sign) })
		}
	}
	for _, p := range params {
		having(p.forms[0].expr, p.forms[0].values)
	}
	for _, row := range tables[0][:min(len(tables[0]), maxLabels)] {
		if !valueLike(row[0]) {
			having(quote(row[0]), slices.Repeat(row[:1], len(tables)))
		}
	}
}

// segment is literal text, or else a hole.
type segment struct {
	text string
	hole *source
}

type template []segment

func (t template) add(s segment) template {
	if n := len(t); n > 0 && s.hole == nil && t[n-1].hole == nil {
		t[n-1].text += s.text
		return t
	}
	return append(t, s)
}

// in returns the template's text in a sample.
func (t template) in(sample int) string {
	return strings.Join(each(t, func(s segment) string {
		if s.hole != nil {
			return s.hole.values[sample]
		}
		return s.text
	}), "")
}

// literal returns the text around the holes.
func (t template) literal() string {
	return strings.Join(each(t, func(s segment) string { return s.text }), "\n")
}

func (t template) holes() (holes []*source) {
	for _, s := range t {
		if s.hole != nil {
			holes = append(holes, s.hole)
		}
	}
	return holes
}

func (t template) pieces() []work.Piece {
	return each(t, func(s segment) work.Piece {
		if s.hole != nil {
			return work.Piece{Expr: s.hole.expr}
		}
		return work.Piece{Text: s.text}
	})
}

func (t template) expr() string {
	if len(t) == 0 {
		return `""`
	}
	return strings.Join(each(t, func(s segment) string {
		if s.hole != nil {
			return s.hole.expr
		}
		return quote(s.text)
	}), " + ")
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
