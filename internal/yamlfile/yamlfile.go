// Package yamlfile reads svm's settings, task files and recordings: one YAML
// document, in time and memory that its size bounds, with errors in a user's words.
package yamlfile

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/ir"
)

const (
	// MaxKeys bounds one mapping, since the library compares each key with every other.
	MaxKeys = 5000
	// maxValues bounds a document with its aliases written out. A long text counts as several values.
	maxValues, bytesPerValue = 500_000, 64
)

// Load decodes a file of up to limit bytes, if there is one, and refuses keys
// that into has no field for. The file's svm key may not be above version.
// The hint goes with a wrong key or value.
func Load(path string, limit int64, version int, into any, hint string) error {
	data, err := disk.ReadRegular(path, limit)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return disk.Explain(ir.EUsage, "read", path, err)
	}
	data = disk.Text(data)
	top, err := Parse(path, data)
	if err != nil || top == nil {
		return err
	}
	var head struct{ SVM int }
	if top.Decode(&head) == nil && head.SVM > version {
		return ir.Errorf(ir.EUsage, "the file has format %d, and this svm reads format %d", head.SVM, version).At(ir.Pos{File: path}).Hintf("use a newer svm")
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(into); err != nil {
		return Explain(ir.Pos{File: path}, err).Hintf("%s", hint)
	}
	return nil
}

// Parse returns the mapping that a file holds, which is safe to decode, or nil if it holds nothing.
func Parse(path string, data []byte) (*yaml.Node, error) {
	at := ir.Pos{File: path}
	for line := range bytes.Lines(data) {
		if at.Line++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, ir.Errorf(ir.EUsage, "the file is not UTF-8 text").At(at).Hintf("save it as UTF-8")
		}
	}
	at.Line = 0
	var top *yaml.Node
	for decoder, first := yaml.NewDecoder(bytes.NewReader(data)), true; ; first = false {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return top, nil
		case err != nil:
			return nil, Explain(at, err).Hintf("%s", plainYAML)
		case doc.Content[0].Tag == "!!null":
		case !first:
			at.Line = doc.Line
			return nil, ir.Errorf(ir.EUsage, "the file holds more than one YAML document").At(at).Hintf("remove the --- line")
		case doc.Content[0].Kind != yaml.MappingNode:
			at.Line = doc.Content[0].Line
			return nil, ir.Errorf(ir.EUsage, "the file must hold keys and values").At(at).Hintf("%s", plainYAML)
		default:
			top = doc.Content[0]
			if _, err := (&checker{path, map[*yaml.Node]int{}}).size(top); err != nil {
				return nil, err
			}
		}
	}
}

const plainYAML = "write plain YAML, with no tab, non-breaking space or Markdown fence"

type checker struct {
	path    string
	anchors map[*yaml.Node]int // their sizes, once they are known
}

// size counts the values of a node, and refuses what the library would take too long over.
func (c *checker) size(node *yaml.Node) (int, error) {
	at := ir.Pos{File: c.path, Line: node.Line}
	switch node.Kind {
	case yaml.AliasNode:
		if c.anchors[node.Alias] == 0 {
			return 0, ir.Errorf(ir.EUsage, "the anchor %.60s contains itself", node.Value).At(at).Hintf("write the value out")
		}
		return c.anchors[node.Alias], nil
	case yaml.MappingNode:
		if len(node.Content)/2 > MaxKeys {
			return 0, ir.Errorf(ir.ELimit, "a mapping may have at most %d keys", MaxKeys).At(at).Hintf("use fewer")
		}
		seen := map[string]bool{}
		for pair := range slices.Chunk(node.Content, 2) {
			key := pair[0]
			if at.Line = key.Line; key.Kind != yaml.ScalarNode {
				return 0, ir.Errorf(ir.EUsage, "a key must be plain text").At(at).Hintf("put quotes around text that starts with { or [")
			} else if seen[key.Value] {
				return 0, ir.Errorf(ir.EUsage, "%.60q is given twice", key.Value).At(at).Hintf("join the two")
			}
			seen[key.Value] = true
		}
	}
	total := 1 + len(node.Value)/bytesPerValue
	for _, child := range node.Content {
		n, err := c.size(child)
		if err != nil {
			return 0, err
		}
		if total += n; total > maxValues {
			at.Line = child.Line
			return 0, ir.Errorf(ir.ELimit, "the file holds over %d values, with its aliases written out", maxValues).At(at).Hintf("use fewer")
		}
	}
	if node.Anchor != "" {
		c.anchors[node] = total
	}
	return total, nil
}

// Explain words an error of the library, which speaks of Go's types. If it names a line, that replaces at's.
func Explain(at ir.Pos, err error) *ir.Error {
	text := strings.TrimPrefix(err.Error(), "yaml: ")
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		text = mismatch.Errors[0]
	}
	if m := regexp.MustCompile(`^line (\d+): `).FindStringSubmatch(text); m != nil {
		line, _ := strconv.Atoi(m[1]) // digits
		at.Line, text = cmp.Or(line, at.Line), text[len(m[0]):]
	}
	const value = `(?s)^cannot unmarshal !\S+( .*)? into `
	for _, rewrite := range [][2]string{
		{`(?s)^field (.*) not found in type .*`, `there is no key "$1"`},
		{value + `(int\d*|float64)$`, "the value$1 must be a number, with no quotes or unit"},
		{value + `bool$`, "the value$1 must be true or false"},
		{value + `string$`, "the value$1 must be text"},
		{value + `\[\].*`, "the value$1 must be a list, as in [a, b]"},
		{value + `.*`, "the value$1 must be keys and values"},
	} {
		text = regexp.MustCompile(rewrite[0]).ReplaceAllString(text, rewrite[1])
	}
	return ir.Errorf(ir.EUsage, "%s", strings.ReplaceAll(text, "\u00a0", "<non-breaking space>")).At(at)
}
