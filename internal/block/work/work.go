// Package work puts the calls of an agent slot into a normal form, in which two
// ways to write the same commands are equal: a key that holds their structure,
// and fields that hold their text.
package work

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/shell"
)

// Kind says what may safely vary in a [Field].
type Kind int

// The kinds of field.
const (
	Data   Kind = iota // an argument that is only ever text
	Narrow             // a pattern, a format or a file's content, in which punctuation has meaning
	Code               // a program
	Fixed              // a program's name or a flag: part of the key
)

// Field is a stretch of literal text in a call, without its quoting.
type Field struct {
	Text     string
	Kind     Kind
	Language string // of Code: the program that runs it
	Name     string // of the argument, unless the call is to sh
	JSON     bool   // the argument is not a string, and Text is its JSON

	key     string // what stands for a Fixed field in a key
	quoting quoting
}

// Statement is a command at the top level of a script, or a whole call to another tool.
type Statement struct {
	Key      string
	Fields   []*Field // those that are not Fixed, in the order of the key
	ReadOnly bool
	// Aside is true of one that prints nothing and only prepares or tests, as mkdir -p does.
	Aside bool

	writes string // the one file that it writes, if it does nothing else
}

// Call is a call in normal form.
type Call struct {
	block.Exchange
	Fields     []*Field
	Statements []*Statement
	Programs   []string // that must be there for it to succeed

	source string // of a script, with a mark for each field
}

// ReadOnly reports whether the call provably changes nothing.
func (c *Call) ReadOnly() bool {
	return !slices.ContainsFunc(c.Statements, func(s *Statement) bool { return !s.ReadOnly })
}

// Reader reads the calls of one slot, whose variables and temporary files it numbers in order.
type Reader struct {
	Situation block.Situation
	names     map[string]string
}

// Read puts a call into normal form.
func (r *Reader) Read(x block.Exchange) (*Call, error) {
	c := &Call{Exchange: x}
	if x.Tool == "sh" {
		return c, r.script(c)
	}
	s := &Statement{Key: x.Tool}
	for _, name := range slices.Sorted(maps.Keys(x.Args)) {
		f := &Field{Name: name, Text: x.Arg(name)}
		if raw := x.Args[name]; string(raw) == "null" {
			continue
		} else if !strings.HasPrefix(string(raw), `"`) {
			var value any
			if err := json.Unmarshal(raw, &value); err != nil {
				return nil, err
			}
			compact, _ := json.Marshal(value) // it was just decoded
			f.Text, f.JSON, f.Kind = string(compact), true, Narrow
		} else if !block.IsOperator(x.Tool) && name != "path" {
			f.Kind, f.Language = contentKind(x.Arg("path"))
		}
		c.Fields, s.Key = append(c.Fields, f), s.Key+" "+name
	}
	s.Fields, c.Statements = c.Fields, []*Statement{s}
	switch s.Key {
	case "read path":
		s.Key, s.ReadOnly = "cat "+blank, true
	case "write path text":
		s.Key, s.writes = writeKey, x.Arg("path")
	case "fetch url":
		u, err := url.Parse(x.Arg("url"))
		if err != nil {
			return nil, err
		}
		s.Key += " " + u.Scheme + "://" + u.Host
	case "edit new old path":
		s.writes = x.Arg("path")
	default:
		if !block.IsOperator(x.Tool) {
			return nil, fmt.Errorf("a block cannot make this call to %s", x.Tool)
		}
		info, err := shell.Analyse(x.Script)
		s.ReadOnly = x.Script != "" && err == nil && info.ReadOnly
	}
	return c, nil
}

// contentKind says what the content of a file is, by its name.
func contentKind(path string) (Kind, string) {
	for _, extension := range []string{"sh", "bash", "py", "js", "mjs", "ts", "rb", "pl", "sql", "go", "awk", "jq"} {
		if strings.HasSuffix(path, "."+extension) {
			return Code, extension
		}
	}
	return Narrow, ""
}

// Signature is the same for statements that are equal in normal form, text and all.
func (s *Statement) Signature() string {
	parts := []string{s.Key}
	for _, f := range s.Fields {
		parts = append(parts, f.Squeezed())
	}
	return strings.Join(parts, "\x00")
}

// Squeezed returns the text without the spaces that mean nothing.
func (f *Field) Squeezed() string {
	var out strings.Builder
	for i := range len(f.Text) {
		if !f.Spare(i) {
			out.WriteByte(f.Text[i])
		}
	}
	return out.String()
}

// Spare reports whether the byte at i is a space that a jq program could do without.
// In awk a space may join two values, and elsewhere it matters more.
func (f *Field) Spare(i int) bool {
	if f.Language != "jq" || i >= len(f.Text) || !isSpace(f.Text[i]) || Quoted(f.Text[:i]) {
		return false
	}
	rest := strings.TrimLeft(f.Text[i:], " \t\n")
	return i == 0 || rest == "" || strings.IndexByte("|,:([{ \t\n", f.Text[i-1]) >= 0 || strings.IndexByte("|,:)]}", rest[0]) >= 0
}

func isSpace(b byte) bool { return b == ' ' || b == '\t' || b == '\n' }

// Quoted reports whether the start of a program leaves off within a string.
func Quoted(start string) bool {
	var quote byte
	for i := strings.LastIndexByte(start, '\n') + 1; i < len(start); i++ {
		switch c := start[i]; {
		case c == '\\' && strings.HasPrefix(start[i:], `\(`) && quote == '"' && !strings.Contains(start[i:], ")"):
			return false // jq goes back to code
		case c == '\\':
			i++
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		}
	}
	return quote != 0
}

// Order returns the statements of calls, but for those that are Aside, with each
// run of statements that do not depend on one another in a fixed order.
func Order(calls []*Call) []*Statement {
	var all []*Statement
	for _, c := range calls {
		for _, s := range c.Statements {
			if !s.Aside {
				all = append(all, s)
			}
		}
	}
	for start := 0; start < len(all); {
		end := start + 1
		for end < len(all) && !slices.ContainsFunc(all[start:end], func(s *Statement) bool { return !independent(s, all[end]) }) {
			end++
		}
		slices.SortStableFunc(all[start:end], func(a, b *Statement) int { return strings.Compare(a.rank(), b.rank()) })
		start = end
	}
	return all
}

func independent(a, b *Statement) bool {
	return a.ReadOnly && b.ReadOnly || a.writes != "" && b.writes != "" && a.writes != b.writes
}

// rank tells like statements apart by the types of their files, which a parameter seldom changes.
func (s *Statement) rank() string {
	rank := s.Key
	for _, f := range s.Fields {
		if dot := strings.LastIndexByte(f.Text, '.'); dot > 0 && f.Kind == Data && !strings.ContainsAny(f.Text, " \n") {
			rank += strings.Trim(f.Text[dot:], "0123456789")
		}
	}
	return rank
}
