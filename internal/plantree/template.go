package plantree

import (
	"strings"

	"github.com/svm/svm/ir"
)

const (
	holeOpen    = "${{"
	holeClose   = "}}"
	holeEscaped = "$" + holeOpen
)

// Escape returns the template that stands for text.
func Escape(text string) string { return strings.ReplaceAll(text, holeOpen, holeEscaped) }

// Split parses a template. There is one more literal than there are holes, and
// holes[i] stands between literals[i] and literals[i+1].
func (t Text) Split() (literals []string, holes []Text, err error) {
	var literal strings.Builder
	last, lastAt := t.Pos, 0 // of the last hole, so that each line is counted once
	for at := 0; ; {
		open := strings.Index(t.Src[at:], holeOpen)
		if open < 0 {
			return append(literals, literal.String()+t.Src[at:]), holes, nil
		}
		open += at
		start := open + len(holeOpen)
		if open > at && t.Src[open-1] == '$' {
			literal.WriteString(t.Src[at:open-1] + holeOpen)
			at = start
			continue
		}
		length := holeLength(t.Src[start:])
		if length < 0 {
			return nil, nil, ir.Errorf(ir.EPlan, "this ${{ is never closed").At(t.PosAt(open)).
				Hintf("close it with }}, or write $${{ for the characters themselves")
		}
		literals = append(literals, literal.String()+t.Src[at:open])
		literal.Reset()
		src := t.Src[start : start+length]
		blank := len(src) - len(strings.TrimLeft(src, " \t\n"))
		last, lastAt = t.advance(last, t.Src[lastAt:start+blank]), start+blank
		holes = append(holes, Text{Src: strings.TrimSpace(src), Pos: last})
		at = start + length + len(holeClose)
	}
}

// holeLength finds the }} that ends an expression, passing over its own braces and strings.
func holeLength(src string) int {
	depth, quote := 0, byte(0)
	for i := 0; i < len(src); i++ {
		switch c := src[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '{':
			depth++
		case depth == 0 && strings.HasPrefix(src[i:], holeClose):
			return i
		case c == '}' && depth > 0:
			depth--
		}
	}
	return -1
}

// PosAt returns the place of the byte at offset. Later lines are taken to be
// indented like the first, as they are in a YAML block.
func (t Text) PosAt(offset int) ir.Pos { return t.advance(t.Pos, t.Src[:offset]) }

// advance returns the position that follows a part of the text which starts at pos.
func (t Text) advance(pos ir.Pos, part string) ir.Pos {
	if pos.Line == 0 {
		return pos
	}
	if last := strings.LastIndexByte(part, '\n'); last >= 0 {
		pos.Line, pos.Col, part = pos.Line+strings.Count(part, "\n"), t.Pos.Col, part[last+1:]
	}
	pos.Col += len(part)
	return pos
}
