// Package template makes blocks of a skill's own fences: programs in Python or
// JavaScript, and texts with holes.
//
// [LiftProgram] and [LiftText] turn a fence's placeholders into parameters, or
// decline it. [Script] and [Escape] keep the parameters data when a block runs.
// Nothing here runs a program, so a build needs neither Python nor Node.
package template

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/ir"
)

// Limits on a fence.
const (
	maxFence  = 16 << 10
	maxParams = 12
)

// Lifted is a fence whose placeholders have become parameters.
type Lifted struct {
	// Body is a program in which the parameters are variables, or a plan's template.
	Body   string
	Path   string // of a text's file, as a plan's template
	Params ir.Fields
	Fixed  int  // bytes that a model need not write
	Marked bool // it has placeholders, and not just sample file names
	// Form is true of a text in which most lines, headings aside, have a hole. Others may be samples.
	Form bool
}

// reserved are the names that Starlark, Python, JavaScript or a plan keeps for itself.
const reserved = pythonKeywords + ` load task arguments argv skill_dir cwd env json case catch const debugger default delete do enum eval export
extends false function implements instanceof interface let new null package private protected public static super switch this throw true typeof var void`

var (
	camelHump = vocab.Pattern(`([a-z])([A-Z])`)
	nameWord  = vocab.Pattern(`[a-z0-9]+`)
	anyName   = vocab.Pattern(`[A-Za-z_]\w*`)
	htmlTag   = vocab.Pattern(`(?i)</|<(a|b|i|p|br|hr|div|span|img|html|body|table|tr|td|li|ul|details|summary)( [^>]*)?>`)
)

// nameOf makes a parameter's name from a placeholder's first words.
func nameOf(spelling string) string {
	words := nameWord().FindAllString(strings.ToLower(camelHump().ReplaceAllString(spelling, "${1}_$2")), -1)
	words = slices.DeleteFunc(words, func(w string) bool { return len(words) > 1 && vocab.Among(w, "a an the your of") })
	name := cmp.Or(strings.Join(words[:min(len(words), 3)], "_"), "value")
	if name[0] <= '9' || vocab.Among(name, reserved) {
		return "the_" + name
	}
	return name
}

func lastWord(name string) string { return name[strings.LastIndexByte(name, '_')+1:] }

// typeOf gives the type of a placeholder that stands for a whole value.
func typeOf(name string) string {
	switch word := lastWord(name); {
	case vocab.Among(word, "n count port limit depth days number replicas retries width height index rows"):
		return "integer"
	case vocab.Among(word, "threshold ratio rate amount seconds timeout score"):
		return "number"
	case vocab.Among(word, "enabled bool boolean") || name == "true_false":
		return "boolean"
	}
	return "string"
}

// params gathers a block's parameters.
type params struct {
	fields ir.Fields
	byKey  map[string]ir.Field
	taken  map[string]bool
}

func newParams() *params { return &params{byKey: map[string]ir.Field{}, taken: map[string]bool{}} }

// get returns the parameter for key, making one with a name like want if there is none.
func (p *params) get(key, want, typ string) ir.Field {
	if f, ok := p.byKey[key]; ok {
		return f
	}
	name := want
	for n := 2; p.taken[name]; n++ {
		name = want + "_" + strconv.Itoa(n)
	}
	f := ir.Field{Name: name, Type: &ir.Type{Type: ir.Names{typ}}}
	p.fields, p.byKey[key], p.taken[name] = append(p.fields, f), f, true
	return f
}

// span is a range of bytes.
type span struct{ start, end int }

func (s span) of(text string) string { return text[s.start:s.end] }

func (s span) holds(inner span) bool { return s.start <= inner.start && inner.end <= s.end }

type edit struct {
	span
	text string
}

// apply makes edits that do not overlap.
func apply(text string, edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	at := 0
	for _, e := range edits {
		out.WriteString(text[at:e.start] + e.text)
		at = e.end
	}
	return out.String() + text[at:]
}
