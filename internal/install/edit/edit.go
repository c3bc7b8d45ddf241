// Package edit makes additions to other programs' settings and takes them back.
//
// A [Ledger] lists the additions that were made. [Ledger.Toward] works out what
// turns them into another list, and [Batch.Commit] writes that. All else in a
// file stays byte for byte, whoever has changed it in between.
package edit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"github.com/svm/svm/internal/plainjson"
	"github.com/svm/svm/ir"
)

// Op is a kind of edit.
type Op string

// The kinds of edit. An entry that is owned must not exist beforehand, and is
// taken away with whatever has been added to it.
const (
	Set    Op = "set"    // JSON: give a key a value
	Own    Op = "own"    // JSON: add an owned entry
	Append Op = "append" // JSON: add an item to a list
	Table  Op = "table"  // TOML: add an owned table
	Row    Op = "row"    // TOML: add to an array of tables
	Line   Op = "line"   // add a line of text
	Write  Op = "write"  // write an owned file
	Unlink Op = "unlink" // remove a symbolic link, whose target is the value
)

// Edit is one addition to a file.
type Edit struct {
	File  string   `json:"file"`
	Op    Op       `json:"op"`
	Key   []string `json:"key,omitempty"`
	Value string   `json:"value"` // JSON if there is a key, and otherwise text
	// Widen lets a string on the way to the key become {"*": string}.
	Widen bool `json:"widen,omitempty"`
	// Was is the text of the value that a Set replaced.
	Was string `json:"was,omitempty"`
}

// At returns an edit of a JSON or TOML file. The value must be plain data.
func At(file string, op Op, value any, key ...string) Edit {
	return Edit{File: file, Op: op, Key: key, Value: compact(value)}
}

func compact(value any) string { return string(plainjson.Of(value)) }

// String describes the edit in a line.
func (e Edit) String() string {
	switch e.Op {
	case Write:
		return "the whole file"
	case Unlink:
		return "set aside this link to " + e.Value
	case Line:
		return e.Value
	}
	return strings.Join(e.Key, ".") + ": " + e.Value
}

func (e Edit) same(other Edit) bool {
	return e.File == other.File && e.Op == other.Op && e.Value == other.Value && slices.Equal(e.Key, other.Key)
}

// A Shape is a JSON object or list that was made to hold edits. Once they are
// gone, Was takes its place again.
type Shape struct {
	File string   `json:"file"`
	Key  []string `json:"key,omitempty"`
	Was  string   `json:"was,omitempty"`
}

// Ledger is all that is needed to take edits back. It may list edits that never
// reached their files, so it can be stored before they are written.
type Ledger struct {
	Edits  []Edit   `json:"edits,omitempty"`
	Shapes []Shape  `json:"shapes,omitempty"`
	Made   []string `json:"made,omitempty"` // files and folders, to be removed when empty
}

// Sound reports whether a ledger that was read back is fit to use.
func (l Ledger) Sound() bool {
	return !slices.ContainsFunc(l.Edits, func(e Edit) bool {
		keyed := slices.Contains([]Op{Set, Own, Append, Table, Row}, e.Op)
		return !filepath.IsAbs(e.File) || keyed != (len(e.Key) > 0) || keyed && !json.Valid([]byte(e.Value))
	})
}

// Read decodes a JSON or TOML file as it would be without the ledger's edits.
// A file that does not exist holds nothing.
func (l Ledger) Read(path string) (map[string]any, error) {
	f, err := open(path)
	if err != nil {
		return nil, err
	}
	for _, e := range slices.Backward(l.Edits) {
		if e.File == path {
			if err := f.undo(e); err != nil {
				return nil, f.fault(err)
			}
		}
	}
	values := map[string]any{}
	if strings.HasSuffix(path, ".toml") {
		values, err = f.tomlValues()
	} else if strings.TrimSpace(f.text) != "" {
		var doc *hujson.Value
		if doc, err = f.parseJSON(); err == nil {
			err = decode(*doc, &values)
		}
	}
	return values, f.fault(err)
}

// A file is a file's content while it is being edited.
type file struct {
	path    string
	exists  bool
	before  []byte
	mark    string // its byte order mark
	text    string
	newline string
	shapes  []Shape // made since it was opened
	bounded bool    // its JSON was found to be within the limits
	memo    tomlMemo
}

func newFile(path string, data []byte, exists bool) (*file, error) {
	f := &file{path: path, exists: exists, before: data, text: string(data), newline: "\n"}
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return nil, f.fault(errors.New("it is not text in UTF-8"))
	}
	if text, marked := strings.CutPrefix(f.text, "\uFEFF"); marked {
		f.mark, f.text = "\uFEFF", text
	}
	if first := strings.IndexByte(f.text, '\n'); first > 0 && f.text[first-1] == '\r' {
		f.newline = "\r\n"
	}
	return f, nil
}

// tooLarge refuses a file that is past one of the limits.
func tooLarge(path, limit string) error {
	return ir.Errorf(ir.ELimit, "cannot edit %s: it is over the limit of %s", path, limit).Hintf("make it smaller, or leave this agent out with --agent")
}

// errTaken is an owned entry that exists already.
var errTaken = errors.New("it has that entry already")

// apply makes an edit, and reports whether it was not yet in the file.
func (f *file) apply(e *Edit) (bool, error) {
	before := f.text
	var err error
	switch e.Op {
	case Set, Own, Append:
		err = f.applyJSON(e)
	case Table, Row:
		err = f.applyTOML(*e)
	case Line:
		if start, _ := f.findLine(e.Value); start < 0 {
			f.appendBlock(e.Value, 1)
		}
	case Write:
		if f.text != "" && f.text != e.Value {
			return false, errTaken
		}
		f.text = e.Value
	}
	return f.text != before, err
}

// undo takes an edit back, if it is in the file.
func (f *file) undo(e Edit) error {
	switch e.Op {
	case Set, Own, Append:
		return f.undoJSON(e)
	case Table, Row:
		return f.undoTOML(e)
	case Line:
		if start, end := f.findLine(e.Value); start >= 0 {
			f.cutBlock(start, end, 1)
		}
	case Write:
		f.text = ""
	}
	return nil
}

func (f *file) findLine(want string) (start, end int) {
	for line := range strings.Lines(f.text) {
		if strings.TrimRight(line, "\r\n") == want {
			return start, start + len(want)
		}
		start += len(line)
	}
	return -1, -1
}

// appendBlock adds lines after gap line breaks. The file's last line break, or
// its lack of one, stays last, so that cutBlock gives back the same bytes.
func (f *file) appendBlock(block string, gap int) {
	block = strings.ReplaceAll(block, "\n", f.newline)
	if f.text == "" {
		f.text = block + f.newline
		return
	}
	body := trimBreak(f.text)
	f.text = body + strings.Repeat(f.newline, gap) + block + f.text[len(body):]
}

// cutBlock removes whole lines, with up to gap line breaks before them.
func (f *file) cutBlock(start, end, gap int) {
	head, tail := f.text[:start], f.text[end:]
	for range gap {
		if start == 0 {
			tail = strings.TrimPrefix(strings.TrimPrefix(tail, "\r"), "\n")
		} else {
			head = trimBreak(head)
		}
	}
	f.text = head + tail
}

func trimBreak(text string) string {
	if body, found := strings.CutSuffix(text, "\n"); found {
		return strings.TrimSuffix(body, "\r")
	}
	return text
}

// fault words what is wrong with the file. It passes nil on.
func (f *file) fault(err error) error {
	if err == nil {
		return nil
	}
	if worded, ok := errors.AsType[*ir.Error](err); ok {
		return worded
	}
	message := strings.TrimPrefix(err.Error(), "hujson: ")
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := syntax.Position()
		message = fmt.Sprintf("line %d, column %d: %s", line, column, strings.TrimPrefix(message, "toml: "))
	}
	return ir.Errorf(ir.EUsage, "cannot edit %s: %s", f.path, message).Hintf("correct the file and repeat the command")
}
