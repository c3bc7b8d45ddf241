package planfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/excerpt"
	"github.com/svm/svm/ir"
)

const (
	quoteHint = "put the value in single quotes, or on the next line after |"
	startHint = "a plan starts with `svm: 1` and has steps; `svm plan SKILL` writes one to start from"
)

// source is the text of a plan, indexed as the YAML library counts it: columns
// in characters, and with three more line ends than editors know.
type source struct {
	lines   [][]rune
	numbers []int // of each line, as an editor shows it
}

func newSource(text string) source {
	var s source
	runes, start, number := []rune(text), 0, 1
	for i, r := range runes {
		if r == '\n' || isOddBreak(r) {
			s.lines, s.numbers = append(s.lines, runes[start:i]), append(s.numbers, number)
			start = i + 1
			if r == '\n' {
				number++
			}
		}
	}
	s.lines, s.numbers = append(s.lines, runes[start:]), append(s.numbers, number)
	return s
}

func isOddBreak(r rune) bool { return r == '\u0085' || r == '\u2028' || r == '\u2029' }

// rest returns a line from the given column on.
func (s source) rest(line, col int) []rune {
	if line < 1 || line > len(s.lines) || col < 1 || col > len(s.lines[line-1]) {
		return nil
	}
	return s.lines[line-1][col-1:]
}

func (p *parser) at(line, col int) ir.Pos {
	return ir.Pos{File: p.name, Line: p.numbers[min(max(line, 1), len(p.numbers))-1], Col: col}
}

func (p *parser) pos(n *yaml.Node) ir.Pos { return p.at(n.Line, n.Column) }

// textPos returns where the first character of a scalar's value stands.
func (p *parser) textPos(n *yaml.Node) ir.Pos {
	if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		// The block's indentation is what its first line has more in the file than in the value.
		body := strings.TrimLeft(n.Value, "\n")
		kept := len(body) - len(strings.TrimLeft(body, " "))
		first := p.rest(n.Line+1+len(n.Value)-len(body), 1)
		return p.at(n.Line+1, max(span(first, func(r rune) bool { return r == ' ' })-kept, 0)+1)
	}
	col := n.Column
	for rest := p.rest(n.Line, col); len(rest) > 0 && (rest[0] == '&' || rest[0] == '!'); rest = p.rest(n.Line, col) {
		word := span(rest, func(r rune) bool { return !unicode.IsSpace(r) })
		col += word + span(rest[word:], unicode.IsSpace)
	}
	if quoted(n) {
		col++
	}
	return p.at(n.Line, col)
}

// span counts the leading characters that match.
func span(runes []rune, match func(rune) bool) int {
	if i := slices.IndexFunc(runes, func(r rune) bool { return !match(r) }); i >= 0 {
		return i
	}
	return len(runes)
}

// load returns the document's root, or nil after reporting why there is none.
func (p *parser) load(data []byte) *yaml.Node {
	file := ir.Pos{File: p.name}
	if len(data) > maxBytes {
		p.report(ir.ELimit, file, fmt.Sprintf("the plan has %d bytes; the limit is %d MiB", len(data), maxBytes>>20),
			"move long texts into the skill's files and use section()")
		return nil
	}
	data = disk.Text(data)
	data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	if !p.checkCharacters(data) {
		return nil
	}
	p.source = newSource(string(data))

	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			p.syntaxError(err)
			return nil
		}
		if len(doc.Content) == 0 || empty(doc.Content[0]) {
			continue
		}
		if root != nil {
			p.fail(&doc, "remove the --- or what follows it", "a second YAML document starts here; a plan is one")
			return nil
		}
		root = doc.Content[0]
	}
	if root == nil {
		p.report(ir.EPlan, p.at(1, 0), "the plan is empty", startHint)
		return nil
	}
	if _, ok := p.measure(root, 0, map[*yaml.Node]*extent{}); !ok {
		return nil
	}
	return root
}

// checkCharacters finds what YAML forbids, since the library gives no position for it.
func (p *parser) checkCharacters(data []byte) bool {
	pos := ir.Pos{File: p.name, Line: 1, Col: 1}
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		switch {
		case r == 0 || r == utf8.RuneError && size == 1:
			p.report(ir.EPlan, pos, fmt.Sprintf("the plan is not UTF-8 text: it has the byte 0x%02x", data[0]), "save it as UTF-8")
			return false
		case r == '\n':
			pos.Line, pos.Col = pos.Line+1, 0
		case unicode.IsControl(r) && r != '\t' && r != '\u0085', r == '\ufffe', r == '\uffff':
			p.report(ir.EPlan, pos, fmt.Sprintf("YAML does not allow the character %U", r),
				fmt.Sprintf(`remove it, or write \u%04x inside double quotes`, r))
			return false
		}
		pos.Col++
		data = data[size:]
	}
	return true
}

// extent is the size of a value with its aliases expanded.
type extent struct{ weight, depth int }

// measure enforces the limits without expanding anything: anchored remembers
// each anchor's extent, and holds nil while the walk is inside it.
func (p *parser) measure(n *yaml.Node, depth int, anchored map[*yaml.Node]*extent) (extent, bool) {
	e := extent{weight: len(n.Value) + valueWeight}
	if n.Anchor != "" {
		anchored[n] = nil
	}
	if n.Kind == yaml.AliasNode {
		if anchored[n.Alias] == nil {
			p.fail(n, "an alias must come after the end of its anchor's value", "the alias *%s contains itself", n.Value)
			return e, false
		}
		e = *anchored[n.Alias]
	}
	if depth+e.depth > maxDepth {
		p.report(ir.ELimit, p.pos(n), fmt.Sprintf("the plan nests more than %d levels deep", maxDepth), "flatten it")
		return e, false
	}
	for _, child := range n.Content {
		inner, ok := p.measure(child, depth+1, anchored)
		if !ok {
			return e, false
		}
		e = extent{e.weight + inner.weight, max(e.depth, inner.depth+1)}
		if e.weight > maxWeight {
			p.report(ir.ELimit, p.pos(child), fmt.Sprintf("with its aliases expanded the plan passes %d MiB", maxWeight>>20),
				"use fewer values or aliases; repeat steps with each")
			return e, false
		}
	}
	if n.Anchor != "" {
		anchored[n] = &extent{e.weight, e.depth}
	}
	return e, true
}

// syntaxError reports the library's error at the line that caused it. The
// library names the start of the enclosing block, which may be far above.
func (p *parser) syntaxError(err error) {
	line, problem := splitError(err)
	line = p.faultyLine(line, problem)
	text := string(p.rest(line, 1))
	indent := text[:len(text)-len(strings.TrimLeftFunc(text, unicode.IsSpace))]
	_, value, _ := strings.Cut(text, ": ")
	value = strings.TrimSpace(value)
	hint := "check the indentation: the keys of one step line up, and text that spans lines goes after |"
	switch {
	case strings.HasPrefix(strings.TrimSpace(text), "```"):
		hint = "remove the Markdown fence around the plan"
	case strings.Trim(indent, " ") != "":
		hint = "indent with plain spaces, not tabs or other blanks"
	case strings.Contains(text, ":\u00a0") || strings.Contains(string(p.rest(line-1, 1)), ":\u00a0"):
		hint = "a no-break space follows a colon here or on the line above; type a plain space"
	case strings.Contains(problem, "escape"):
		hint = "a backslash is special in double quotes; " + quoteHint
	case strings.HasPrefix(problem, "mapping values") && (strings.Contains(value, ": ") || strings.HasSuffix(value, ":")):
		hint = "YAML reads a colon before a space as the end of a key; " + quoteHint
	case strings.HasPrefix(problem, "did not find expected ','") && strings.Contains(text, "?"):
		hint = "a question mark ends plain text inside { } or [ ]; put that text in single quotes"
	case value != "" && strings.ContainsRune("\"'[{*&!%@`-?", rune(value[0])):
		hint = fmt.Sprintf("YAML gives a leading %c a meaning of its own; close what it opens, or %s", value[0], quoteHint)
	}
	p.report(ir.EPlan, p.at(line, 0), "invalid YAML: "+clip(problem), hint)
}

func splitError(err error) (line int, problem string) {
	problem = strings.TrimPrefix(err.Error(), "yaml: ")
	if rest, ok := strings.CutPrefix(problem, "line "); ok {
		number, rest, _ := strings.Cut(rest, ": ")
		line, _ = strconv.Atoi(number)
		problem = rest
	}
	return line, problem
}

// faultyLine bisects for the shortest start of the file that fails in the same way.
func (p *parser) faultyLine(line int, problem string) int {
	low, high := max(line, 1), len(p.lines)
	for low < high {
		middle := (low + high) / 2
		if l, again := p.errorWithin(middle); l == line && again == problem {
			high = middle
		} else {
			low = middle + 1
		}
	}
	// A quote that opened by accident swallows all up to the next one, where the error then seems to be.
	if opened, why := p.errorWithin(low - 1); opened > 0 && strings.Contains(why, "unexpected end of stream") {
		return opened
	}
	return low
}

// errorWithin returns the library's first error in so many lines, which is EOF if they are sound.
func (p *parser) errorWithin(lines int) (line int, problem string) {
	var start bytes.Buffer
	for _, l := range p.lines[:min(lines, len(p.lines))] {
		start.WriteString(string(l) + "\n")
	}
	var err error
	for decoder := yaml.NewDecoder(&start); err == nil; {
		err = decoder.Decode(new(yaml.Node))
	}
	return splitError(err)
}

// clip shortens text that a message repeats.
func clip(text string) string { return excerpt.Head(text, 80) }
