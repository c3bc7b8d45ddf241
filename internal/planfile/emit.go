package planfile

import (
	"encoding/base64"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/svm/svm/internal/plantree"
)

// The YAML library's encoder gives up on block scalars for text with an emoji or
// a space at the end of a line, and writes one long line of escapes instead.
// Skills are full of both, so plans are laid out here.

// The values that emit writes, besides strings.
type (
	mapping []pair
	pair    struct {
		key   string
		value any
	}
	list       []any
	compact    struct{ value any } // on one line if it fits
	bare       string              // a number, boolean or null
	expression string
)

const (
	lineWidth  = 100
	maxKeyLine = 1000 // YAML wants a ? before a key of more than 1024 characters
)

type emitter struct{ strings.Builder }

func emit(doc mapping) []byte {
	var e emitter
	e.members(doc, 0, false)
	return []byte(e.String())
}

func (e *emitter) indent(n int) { e.WriteString(strings.Repeat(" ", n)) }

// members writes a block mapping. If begun, its first line is already indented.
func (e *emitter) members(m mapping, indent int, begun bool) {
	for i, p := range m {
		if i > 0 || !begun {
			e.indent(indent)
		}
		key := scalar(p.key, false)
		if len(key) > maxKeyLine {
			key = "? " + key + "\n" + strings.Repeat(" ", indent)
		}
		e.WriteString(key + ":")
		e.value(p.value, indent, lineWidth-indent-len(key)-2, false)
	}
}

// value writes what follows a colon or, for an item, a dash at the given indentation.
func (e *emitter) value(v any, indent, room int, item bool) {
	switch v := v.(type) {
	case compact:
		switch v.value.(type) {
		case mapping, list:
			if line := flow(v.value); len(line) <= room {
				e.WriteString(" " + line + "\n")
				return
			}
		}
		e.value(v.value, indent, room, item)
	case mapping:
		switch {
		case len(v) == 0:
			e.WriteString(" {}\n")
		case item:
			e.WriteString(" ")
			e.members(v, indent+2, true)
		default:
			e.WriteString("\n")
			e.members(v, indent+2, false)
		}
	case list:
		if len(v) == 0 {
			e.WriteString(" []")
		}
		e.WriteString("\n")
		for _, element := range v {
			e.indent(indent + 2)
			e.WriteString("-")
			e.value(element, indent+2, lineWidth-indent-4, true)
		}
	case bare:
		e.WriteString(" " + string(v) + "\n")
	case expression:
		if special, ok := specialExpression(v); ok {
			e.WriteString(" " + special + "\n")
		} else {
			e.text(string(v), indent)
		}
	case string:
		e.text(v, indent)
	}
}

func (e *emitter) text(s string, indent int) {
	body := strings.TrimSuffix(s, "\n")
	// A block also spares a command the doubling of its single quotes.
	wantsBlock := strings.Contains(s, "\n") || strings.Contains(s, "'") && !plain(s, false)
	if !wantsBlock || !printable(s) || strings.TrimSpace(s) == "" {
		e.WriteString(" " + scalar(s, false) + "\n")
		return
	}
	e.WriteString(" |")
	if strings.ContainsAny(s[:1], " \t\n") {
		e.WriteString("2")
	}
	switch {
	case body == s:
		e.WriteString("-")
	case strings.HasSuffix(body, "\n"):
		e.WriteString("+")
	}
	e.WriteString("\n")
	for line := range strings.SplitSeq(body, "\n") {
		if line != "" {
			e.indent(indent + 2)
		}
		e.WriteString(line + "\n")
	}
}

// specialExpression writes the expressions that are not written like other text.
func specialExpression(x expression) (string, bool) {
	s := string(x)
	if _, wrapped := unwrap(plantree.Text{Src: s}); wrapped && utf8.ValidString(s) {
		return "!!str " + strconv.Quote(s), true // the tag keeps Parse from unwrapping it
	}
	return s, s == "True" || s == "False" || s != "" && strings.Trim(s, "0123456789") == ""
}

func flow(v any) string {
	var parts []string
	switch v := v.(type) {
	case compact:
		return flow(v.value)
	case mapping:
		for _, p := range v {
			parts = append(parts, scalar(p.key, true)+": "+flow(p.value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case list:
		for _, element := range v {
			parts = append(parts, flow(element))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case bare:
		return string(v)
	case expression:
		if special, ok := specialExpression(v); ok {
			return special
		}
		return scalar(string(v), true)
	}
	s, _ := v.(string)
	return scalar(s, true)
}

// scalar writes text on one line, with as little quoting as keeps it the same.
func scalar(s string, inFlow bool) string {
	switch {
	case !utf8.ValidString(s):
		return "!!binary " + base64.StdEncoding.EncodeToString([]byte(s))
	case plain(s, inFlow):
		return s
	case printable(s) && !strings.ContainsAny(s, "\n\t"):
		return "'" + strings.ReplaceAll(s, "'", "''") + "'"
	}
	return strconv.Quote(s) // YAML has all of Go's escapes
}

func plain(s string, inFlow bool) bool {
	switch {
	case s == "", s != strings.TrimSpace(s), !printable(s), strings.ContainsAny(s, "\n\t"),
		strings.ContainsAny(s[:1], "-?:,[]{}#&*!|>'\"%@`"), strings.HasPrefix(s, "..."), s == "<<",
		strings.Contains(s, ": "), strings.Contains(s, " #"), strings.HasSuffix(s, ":"),
		inFlow && strings.ContainsAny(s, ",[]{}?:"):
		return false
	}
	return (&yaml.Node{Kind: yaml.ScalarNode, Value: s}).ShortTag() == "!!str"
}

// printable reports whether YAML reads every character of s as itself.
func printable(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool {
		return unicode.IsControl(r) && r != '\n' && r != '\t' || isOddBreak(r) ||
			r == '\ufeff' || r == '\ufffe' || r == '\uffff' ||
			unicode.Is(unicode.Bidi_Control, r) // these would let a command look like another in review
	})
}
