package planfile

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
)

// member is a key of a mapping and its value, with aliases followed. The
// elements of a list are members too, under the list's key.
type member struct {
	name       string
	key, value *yaml.Node
}

func (m member) with(value *yaml.Node) member { return member{m.name, m.key, follow(value)} }

func follow(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func quoted(n *yaml.Node) bool { return n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 }

// empty reports whether nothing was written where a value could be.
func empty(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" && n.Value == "" }

func find(members []member, name string) (member, bool) {
	if i := slices.IndexFunc(members, func(m member) bool { return m.name == name }); i >= 0 {
		return members[i], true
	}
	return member{}, false
}

func has(members []member, name string) bool {
	_, ok := find(members, name)
	return ok
}

// mismatch reports a value of the wrong form.
func (p *parser) mismatch(m member, want, hint string) {
	found := strconv.Quote(clip(m.value.Value))
	switch {
	case m.value.Kind == yaml.MappingNode:
		found = "a mapping"
	case m.value.Kind == yaml.SequenceNode:
		found = "a list"
	case empty(m.value):
		found = "empty"
	}
	p.fail(m.value, hint, "%s must be %s, but is %s", clip(m.name), want, found)
}

// mapping returns the members of a mapping, with those of its merge keys last.
func (p *parser) mapping(m member, want string) ([]member, bool) {
	n := m.value
	if n.Kind != yaml.MappingNode {
		hint := ""
		if n.Kind == yaml.SequenceNode && (m.name == "inputs" || m.name == "params" || m.name == "properties") {
			hint = "write each as NAME: TYPE, as in " + m.name + ": {file: string}"
		} else if m.name == "needs" {
			hint = "it lists what the machine must have; steps run in their order, and need not name each other"
		}
		p.mismatch(m, want, hint)
		return nil, false
	}
	members := make([]member, 0, len(n.Content)/2)
	var merged []member
	seen := map[string]*yaml.Node{}
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, value := follow(n.Content[i]), follow(n.Content[i+1])
		if key.Tag == "!!merge" {
			for _, base := range p.list(member{"<<", key, value}) {
				inherited, _ := p.mapping(base, "a mapping")
				merged = append(merged, inherited...)
			}
			continue
		}
		name := p.str(member{"a key", key, key})
		if first := seen[name]; first != nil {
			p.fail(key, "remove one; if a new item starts here, put - before it",
				"the key %q is already set on line %d", clip(name), p.pos(first).Line)
			continue
		}
		seen[name] = key
		members = append(members, member{name, key, value})
	}
	for _, m := range merged {
		if seen[m.name] == nil {
			seen[m.name] = m.key
			members = append(members, m)
		}
	}
	return members, true
}

// named returns the members of a mapping whose keys the author chooses.
func (p *parser) named(m member) []member {
	if m.value.Tag == "!!null" {
		return nil
	}
	members, _ := p.mapping(m, "a mapping by name")
	return members
}

// list returns the elements of a list. One value needs no brackets.
func (p *parser) list(m member) []member {
	if m.value.Tag == "!!null" {
		return nil
	}
	if m.value.Kind != yaml.SequenceNode {
		return []member{m}
	}
	elements := make([]member, len(m.value.Content))
	for i, n := range m.value.Content {
		elements[i] = m.with(n)
	}
	return elements
}

// tagged reports a leading ! that YAML took for a tag and dropped, which would
// turn `run: ! grep x` into its opposite.
func (p *parser) tagged(n *yaml.Node) bool {
	if rest := p.rest(n.Line, n.Column); len(rest) == 0 || rest[0] != '!' || n.Tag == "!!binary" || verbatim(n) {
		return false
	}
	p.fail(n, quoteHint+"; in an expression, write not", "YAML reads the leading ! as a tag")
	return true
}

func verbatim(n *yaml.Node) bool { return n.Style&yaml.TaggedStyle != 0 && n.Tag == "!!str" }

// str returns any scalar as it was typed, so that `run: true` is a command.
func (p *parser) str(m member) string {
	n := m.value
	switch {
	case n.Kind != yaml.ScalarNode:
		p.mismatch(m, "text", textHint(m))
	case p.tagged(n):
	case n.Tag == "!!binary":
		data, err := base64.StdEncoding.DecodeString(n.Value)
		if err != nil {
			p.mismatch(m, "base64 after !!binary", "")
		}
		return string(data)
	}
	return n.Value
}

// word is str for a value that may not be left out.
func (p *parser) word(m member) string {
	if m.value.Kind == yaml.ScalarNode && m.value.Value == "" && !p.tagged(m.value) {
		p.fail(m.value, "if the value starts with # or &, "+quoteHint, "%s is empty", clip(m.name))
	}
	return p.str(m)
}

func (p *parser) words(m member) []string {
	var words []string
	for _, element := range p.list(m) {
		words = append(words, p.word(element))
	}
	return words
}

func (p *parser) choice(m member, choices ...string) string {
	if m.value.Kind != yaml.ScalarNode || !slices.Contains(choices, m.value.Value) {
		p.mismatch(m, "one of "+strings.Join(choices, ", "), hintFor(m.value.Value, choices, "write one of"))
	}
	return m.value.Value
}

func (p *parser) choices(m member, choices ...string) []string {
	var chosen []string
	for _, element := range p.list(m) {
		chosen = append(chosen, p.choice(element, choices...))
	}
	return chosen
}

func (p *parser) boolean(m member) (b bool) {
	if m.value.Tag == "!!null" || m.value.Decode(&b) != nil {
		p.mismatch(m, "true or false", "")
	}
	return b
}

// number reads a finite number.
func number(n *yaml.Node) (f float64, ok bool) {
	if n.Tag != "!!int" && n.Tag != "!!float" {
		return 0, false
	}
	return f, n.Decode(&f) == nil && f-f == 0
}

const maxCount = 1<<31 - 1

func (p *parser) integer(m member, low, high int) int {
	f, ok := number(m.value)
	if ok && f >= float64(low) && f <= float64(high) && f == float64(int(f)) {
		return int(f)
	}
	want := fmt.Sprintf("a whole number from %d to %d", low, high)
	if high == maxCount && f < maxCount {
		want = fmt.Sprintf("a whole number, %d or more", low)
	}
	p.mismatch(m, want, "write it in digits, without quotes")
	return low
}

func (p *parser) duration(m member) time.Duration {
	d, err := time.ParseDuration(m.value.Value)
	if seconds, ok := number(m.value); ok {
		d, err = time.ParseDuration(strconv.FormatFloat(seconds, 'f', -1, 64) + "s")
	}
	if err != nil || d < 0 {
		p.mismatch(m, "a duration", "write a number of seconds, or 500ms, 30s, 5m, 1h30m")
	}
	return d
}

// place reads the key at.
func (p *parser) place(m member) ir.Pos {
	file, line := mainFile, m.value.Value
	if colon := strings.LastIndexByte(line, ':'); colon > 0 {
		file, line = line[:colon], line[colon+1:]
	}
	n, err := strconv.Atoi(line)
	if err != nil || n < 1 {
		p.mismatch(m, "a line of SKILL.md, or FILE:LINE", "")
	}
	return ir.Pos{File: file, Line: n}
}

const mainFile = "SKILL.md"

func (p *parser) template(m member) plantree.Text {
	p.checkUnquoted(m)
	return plantree.Text{Src: p.str(m), Pos: p.textPos(m.value)}
}

// filled is template for one that may not be empty.
func (p *parser) filled(m member) plantree.Text {
	p.checkUnquoted(m)
	return plantree.Text{Src: p.word(m), Pos: p.textPos(m.value)}
}

func (p *parser) bindings(m member, read func(member) plantree.Text) []plantree.Binding {
	var bindings []plantree.Binding
	for _, b := range p.named(m) {
		bindings = append(bindings, plantree.Binding{Name: b.name, Value: read(b)})
	}
	return bindings
}

// expression reads an expression, however YAML understood it.
func (p *parser) expression(m member) plantree.Text {
	n := m.value
	if n.Kind != yaml.ScalarNode {
		p.tagged(n)
		return plantree.Text{Src: p.collection(m), Pos: p.pos(n)}
	}
	text := plantree.Text{Src: p.word(m), Pos: p.textPos(n)}
	switch {
	case verbatim(n), n.Tag == "!!binary":
	case n.Tag == "!!null":
		text.Src = "None"
	case n.Tag == "!!bool" && strings.EqualFold(n.Value, "true"):
		text.Src = "True"
	case n.Tag == "!!bool":
		text.Src = "False"
	default:
		if hole, ok := unwrap(text); ok {
			return hole
		}
	}
	return text
}

// unwrap returns the expression of a text that is one hole and nothing else.
func unwrap(text plantree.Text) (plantree.Text, bool) {
	if !strings.HasPrefix(strings.TrimSpace(text.Src), "${{") {
		return text, false
	}
	literals, holes, err := text.Split()
	if err != nil || len(holes) != 1 || holes[0].Src == "" || strings.TrimSpace(literals[0]+literals[1]) != "" {
		return text, false
	}
	return holes[0], true
}

// collection writes a YAML list or mapping as an expression. One in brackets
// looks like an expression already, so its quotes make strings. In an indented
// one each value is an expression, quoted or not, as under any other key.
func (p *parser) collection(m member) string {
	element := func(e member) string {
		if m.value.Style&yaml.FlowStyle != 0 && quoted(e.value) {
			if _, wrapped := unwrap(plantree.Text{Src: e.value.Value}); !wrapped {
				return strconv.Quote(e.value.Value)
			}
		}
		src := p.expression(e).Src
		if m.value.Style&yaml.FlowStyle == 0 && e.value.Kind == yaml.ScalarNode && strings.Contains(src, ",") {
			return "(" + src + ")"
		}
		return src
	}
	var parts []string
	if m.value.Kind == yaml.SequenceNode {
		for _, e := range p.list(m) {
			parts = append(parts, element(e))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	for _, e := range p.named(m) {
		parts = append(parts, strconv.Quote(e.name)+": "+element(e))
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
