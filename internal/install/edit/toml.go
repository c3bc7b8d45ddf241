package edit

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/svm/svm/ir"
)

// A table is a header and its keys, as a span of whole lines.
type table struct {
	key              []string
	start, body, end int
	row              string // its keys in canonical form, once that is needed
}

// tomlMemo spares a run of like edits, one for each skill, from parsing the file for each.
type tomlMemo struct {
	text   string  // for which the rest holds
	tables []table // set by an undo
	// An addition sets its header, the canonical rows under that, and whether the file has taken one more.
	header string
	rows   map[string]bool
	grown  bool
}

func (f *file) tomlValues() (values map[string]any, err error) {
	err = toml.Unmarshal([]byte(f.text), &values)
	return values, err
}

// tables checks the file, and returns where its tables stand.
func (f *file) tables() (found []table, err error) {
	if f.memo.text == f.text && f.memo.tables != nil {
		return f.memo.tables, nil
	} else if _, err := f.tomlValues(); err != nil {
		return nil, err
	}
	text := f.text + "\n"
	lineEnd := func(r unstable.Range) int {
		end := int(r.Offset + r.Length)
		return end + strings.IndexAny(text[end:], "\r\n")
	}
	var parser unstable.Parser
	for parser.Reset([]byte(f.text)); parser.NextExpression(); {
		switch node := parser.Expression(); {
		case node.Kind == unstable.Table || node.Kind == unstable.ArrayTable:
			var t table
			var last unstable.Range
			for parts := node.Key(); parts.Next(); {
				t.key, last = append(t.key, string(parts.Node().Data)), parts.Node().Raw
			}
			t.start, t.body = strings.LastIndexByte(text[:last.Offset], '\n')+1, lineEnd(last)
			t.end = t.body
			found = append(found, t)
		case node.Kind == unstable.KeyValue && len(found) > 0:
			found[len(found)-1].end = lineEnd(node.Raw)
		}
	}
	return found, parser.Error()
}

// render writes a JSON object as the keys of a table.
func render(value string) (string, error) {
	var fields map[string]any
	decoder := json.NewDecoder(strings.NewReader(value))
	decoder.UseNumber()
	if err := decoder.Decode(&fields); err != nil {
		return "", err
	}
	var text strings.Builder
	err := toml.NewEncoder(&text).SetTablesInline(true).SetMarshalJSONNumbers(true).Encode(fields)
	return strings.TrimSpace(text.String()), err
}

// canonical gives all JSON texts that mean the same one spelling.
func canonical(text string) string {
	var value any
	if json.Unmarshal([]byte(text), &value) != nil {
		return text
	}
	return compact(value)
}

// Dig returns the value at key in decoded settings, or nil.
func Dig(value any, key ...string) any {
	for _, name := range key {
		holder, _ := value.(map[string]any)
		value = holder[name]
	}
	return value
}

func (f *file) applyTOML(e Edit) error {
	header, want := "["+strings.Join(e.Key, ".")+"]", canonical(e.Value)
	if e.Op == Row {
		header = "[" + header + "]"
	}
	another := e.Op == Row && f.memo.text == f.text && f.memo.header == header
	if !another {
		values, err := f.tomlValues()
		if err != nil {
			return err
		}
		old := Dig(values, e.Key...)
		if canonical(compact(old)) == want {
			return nil
		} else if e.Op == Table && old != nil {
			return errTaken
		}
		f.memo = tomlMemo{text: f.text, header: header, rows: map[string]bool{}}
		rows, _ := old.([]any)
		for _, row := range rows {
			f.memo.rows[canonical(compact(row))] = true
		}
	}
	if f.memo.rows[want] {
		return nil
	}
	body, err := render(e.Value)
	if err != nil {
		return err
	}
	f.appendBlock(header+"\n"+body, 2)
	if !f.memo.grown {
		if _, err := f.tomlValues(); err != nil {
			return ir.Errorf(ir.EUsage, "cannot add %s to %s, where %s is written inline or is not a table", header, f.path, e.Key[0]).
				Hintf("write it with headers in square brackets, and repeat the command")
		}
	}
	f.memo.text, f.memo.rows[want], f.memo.grown = f.text, true, true
	return nil
}

func (f *file) undoTOML(e Edit) error {
	tables, err := f.tables()
	if err != nil {
		return err
	}
	want := canonical(e.Value)
	for i := len(tables) - 1; i >= 0; i-- {
		t := &tables[i]
		if len(t.key) < len(e.Key) || !slices.Equal(t.key[:len(e.Key)], e.Key) || e.Op == Row && f.rowOf(t) != want {
			continue
		}
		cut := len(f.text)
		f.cutBlock(t.start, t.end, 2)
		cut -= len(f.text)
		tables = slices.Delete(tables, i, i+1)
		for j := range tables[i:] {
			later := &tables[i+j]
			later.start, later.body, later.end = later.start-cut, later.body-cut, later.end-cut
		}
	}
	f.memo = tomlMemo{text: f.text, tables: tables}
	return nil
}

func (f *file) rowOf(t *table) string {
	var row map[string]any
	if t.row == "" && toml.Unmarshal([]byte(f.text[t.body:t.end]), &row) == nil {
		t.row = canonical(compact(row))
	}
	return t.row
}
