package template

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/vocab"
)

// Encoding says how a [Piece] is written.
type Encoding int

// The encodings. JSON serves for YAML too.
const (
	AsText   Encoding = iota
	AsString          // its text, as one JSON string
	AsValue           // its one hole's value, as JSON
)

// Piece is a stretch of a template, in which Holes[i] follows Literals[i].
type Piece struct {
	Encoding Encoding
	Literals []string
	Holes    []int // their places among the template's holes
}

// A marker stands for a hole while a template is parsed. It is a plain word in any format.
const marker = "svm0hole"

var (
	markers     = vocab.Pattern(marker + `(\d+)x`)
	jsonToken   = vocab.Pattern(`"(?:[^"\\]|\\.)*"|` + marker + `\d+x`)
	yamlQuoted  = vocab.Pattern(`^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')`)
	frontmatter = vocab.Pattern(`(?s)^---\n.*?\n---(?:\n|$)`)
)

// scalar is a value in a template that has a hole in it.
type scalar struct {
	span
	value  string
	quoted bool
}

// Escape divides a template, given as the literals around its holes, so that
// no value can change the structure of the text in its format.
func Escape(format string, literals []string) ([]Piece, error) {
	if strings.Contains(strings.Join(literals, ""), marker) {
		return nil, errors.New("the word " + marker + " is svm's own")
	}
	var marked strings.Builder
	for i, literal := range literals {
		if i > 0 {
			fmt.Fprintf(&marked, "%s%dx", marker, i-1)
		}
		marked.WriteString(literal)
	}
	text := marked.String()
	var scalars []scalar
	var err error
	switch format {
	case plantree.FormatJSON:
		scalars, err = jsonScalars(text)
	case plantree.FormatYAML:
		scalars, err = yamlScalars(text)
	case plantree.FormatMarkdown:
		scalars, err = yamlScalars(frontmatter().FindString(text))
	}
	if err != nil {
		return nil, errors.New(markers().ReplaceAllLiteralString(err.Error(), "${{ … }}"))
	}
	var pieces []Piece
	at := 0
	for _, s := range scalars {
		encoding := AsString
		if !s.quoted && markers().FindString(s.value) == s.value {
			encoding = AsValue
		}
		pieces = append(pieces, pieceOf(AsText, text[at:s.start]), pieceOf(encoding, s.value))
		at = s.end
	}
	pieces = append(pieces, pieceOf(AsText, text[at:]))
	for _, p := range pieces {
		for _, hole := range p.Holes {
			if hole >= len(literals)-1 { // spelt with escapes
				return nil, errors.New("the word " + marker + " is svm's own")
			}
		}
	}
	return pieces, nil
}

func pieceOf(encoding Encoding, text string) Piece {
	p := Piece{Encoding: encoding, Literals: markers().Split(text, -1)}
	for _, m := range markers().FindAllStringSubmatch(text, -1) {
		hole, _ := strconv.Atoi(m[1]) // digits; too many give the largest int
		p.Holes = append(p.Holes, hole)
	}
	return p
}

func jsonScalars(text string) ([]scalar, error) {
	var scalars []scalar
	var standIns []edit
	for _, m := range jsonToken().FindAllStringIndex(text, -1) {
		s := scalar{span: span{m[0], m[1]}, value: text[m[0]:m[1]], quoted: text[m[0]] == '"'}
		if !strings.Contains(s.value, marker) {
			continue
		}
		if !s.quoted {
			standIns = append(standIns, edit{s.span, "null"})
		} else if err := json.Unmarshal([]byte(s.value), &s.value); err != nil {
			return nil, fmt.Errorf("it is not JSON: %w", err)
		}
		scalars = append(scalars, s)
	}
	if err := json.Unmarshal([]byte(apply(text, standIns)), new(json.RawMessage)); err != nil {
		return nil, fmt.Errorf("it is not JSON: %w", err)
	}
	return scalars, nil
}

func yamlScalars(text string) ([]scalar, error) {
	var scalars []scalar
	starts := []int{0}
	for line := range strings.Lines(text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	placed := 0
	var visit func(n *yaml.Node)
	visit = func(n *yaml.Node) {
		for _, child := range n.Content {
			visit(child)
		}
		if n.Kind != yaml.ScalarNode || !strings.Contains(n.Value, marker) || n.Line >= len(starts) {
			return
		}
		line := []rune(text[starts[n.Line-1]:starts[n.Line]])
		start := starts[n.Line-1] + len(string(line[:min(n.Column-1, len(line))]))
		written := n.Value
		if n.Style != 0 {
			written = yamlQuoted().FindString(text[start:])
		}
		if written != "" && strings.HasPrefix(text[start:], written) && (len(scalars) == 0 || scalars[len(scalars)-1].end <= start) {
			scalars = append(scalars, scalar{span{start, start + len(written)}, n.Value, n.Style != 0})
			placed += strings.Count(written, marker)
		}
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("it is not YAML: %w", err)
		}
		visit(&document)
	}
	if placed != strings.Count(text, marker) {
		return nil, errors.New("a value cannot be data in a YAML comment, after an anchor or a tag, or in unquoted text of several lines")
	}
	return scalars, nil
}
