package edit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/scanner"

	"github.com/tailscale/hujson"
)

// parseJSON parses the text and a line break, without which a last line cannot be a comment.
func (f *file) parseJSON() (*hujson.Value, error) {
	if err := f.checkJSONLimits(); err != nil {
		return nil, err
	}
	doc, err := hujson.Parse([]byte(f.text + "\n"))
	if err == nil && doc.Value.Kind() != '{' {
		err = errors.New("it does not hold a JSON object")
	}
	return &doc, err
}

// checkJSONLimits stands before the parser, which recurses and takes some 200 bytes for each value.
func (f *file) checkJSONLimits() error {
	if f.bounded {
		return nil
	}
	var s scanner.Scanner // Go's strings and comments are near enough
	s.Init(strings.NewReader(f.text))
	s.Mode, s.Error = scanner.ScanStrings|scanner.ScanComments|scanner.SkipComments, func(*scanner.Scanner, string) {}
	for token, depth, values := s.Scan(), 0, 0; token != scanner.EOF; token = s.Scan() {
		switch token {
		case '{', '[':
			depth, values = depth+1, values+1
		case '}', ']':
			depth--
		case ',':
			values++
		}
		if depth > maxDepth || values > maxValues {
			return tooLarge(f.path, fmt.Sprintf("%d values, nested %d deep", maxValues, maxDepth))
		}
	}
	f.bounded = true
	return nil
}

func (f *file) packJSON(doc *hujson.Value) { f.text = strings.TrimSuffix(string(doc.Pack()), "\n") }

func decode(v hujson.Value, into any) error {
	v = v.Clone()
	v.Standardize()
	return json.Unmarshal(v.Pack(), into)
}

// holds reports whether v means the same as the JSON text.
func holds(v hujson.Value, text string) bool {
	var got any
	return decode(v, &got) == nil && compact(got) == canonical(text)
}

func source(v *hujson.Value) string { return string(hujson.Value{Value: v.Value}.Pack()) }

// parsed returns the value of text that has been parsed before.
func parsed(text string) hujson.ValueTrimmed {
	v, err := hujson.Parse([]byte(text))
	if err != nil { // only from a ledger that was damaged
		return hujson.Literal("null")
	}
	return v.Value
}

// member returns an object's member and its index. Of two with one name, parsers take the last.
func member(v *hujson.Value, name string) (*hujson.Value, int) {
	if object, ok := v.Value.(*hujson.Object); ok {
		for i, m := range slices.Backward(object.Members) {
			if m.Name.Value.(hujson.Literal).String() == name {
				return &object.Members[i].Value, i
			}
		}
	}
	return nil, -1
}

func descend(v *hujson.Value, key []string) *hujson.Value {
	for ; v != nil && len(key) > 0; key = key[1:] {
		v, _ = member(v, key[0])
	}
	return v
}

// items is the layout of an object or a list.
type items struct {
	before, after []*hujson.Extra // around each item
	closing       *hujson.Extra   // before the bracket
}

func itemsOf(v *hujson.Value) (it items) {
	switch holder := v.Value.(type) {
	case *hujson.Object:
		it.closing = &holder.AfterExtra
		for i := range holder.Members {
			it.before = append(it.before, &holder.Members[i].Name.BeforeExtra)
			it.after = append(it.after, &holder.Members[i].Value.AfterExtra)
		}
	case *hujson.Array:
		it.closing = &holder.AfterExtra
		for i := range holder.Elements {
			it.before = append(it.before, &holder.Elements[i].BeforeExtra)
			it.after = append(it.after, &holder.Elements[i].AfterExtra)
		}
	}
	return it
}

// vacant reports whether v is an object or list with no item and no comment.
func vacant(v *hujson.Value) bool {
	it := itemsOf(v)
	return it.closing != nil && len(it.before) == 0 && it.closing.IsStandard()
}

// lastBreak splits space before its last line break, if only blanks follow that.
func lastBreak(space hujson.Extra) (head, tail string) {
	body := strings.TrimRight(string(space), " \t")
	if head = trimBreak(body); head == body {
		return string(space), ""
	}
	return head, string(space[len(head):])
}

// A writer adds items in the style of their neighbours.
type writer struct {
	*file
	unit string // one level of indentation
}

// add puts text last in an object or list, and returns its value and the break that starts its line.
func (w writer) add(holder *hujson.Value, name, text string) (*hujson.Value, string) {
	it := itemsOf(holder)
	n := len(it.before)
	comments, line := lastBreak(*it.closing) // a comment stays beside the item that it follows
	var before string
	if line != "" {
		*it.closing = hujson.Extra(line)
		line += w.unit
		if n > 0 {
			_, neighbour := lastBreak(*it.before[n-1])
			line = cmp.Or(neighbour, line)
		}
		before = comments + line
		var indented bytes.Buffer
		_ = json.Indent(&indented, []byte(text), "", w.unit) // the text is ours
		text = strings.ReplaceAll(indented.String(), "\n", line)
	} else if n > 0 {
		before = " "
	}
	value := hujson.Value{Value: parsed(text)}
	if n > 0 && *it.after[n-1] != nil {
		value.AfterExtra = hujson.Extra{} // a trailing comma
	}
	if object, ok := holder.Value.(*hujson.Object); ok {
		value.BeforeExtra = hujson.Extra(" ")
		key := hujson.Value{BeforeExtra: hujson.Extra(before), Value: hujson.String(name)}
		object.Members = append(object.Members, hujson.ObjectMember{Name: key, Value: value})
		return &object.Members[n].Value, line
	}
	list := holder.Value.(*hujson.Array)
	value.BeforeExtra = hujson.Extra(before)
	list.Elements = append(list.Elements, value)
	return &list.Elements[n], line
}

// remove is the inverse of add, for an item at any place. Comments around it stay.
func remove(holder *hujson.Value, i int) {
	it := itemsOf(holder)
	next := it.closing
	if i+1 < len(it.before) {
		next = it.before[i+1]
	}
	comments, line := lastBreak(*it.before[i])
	if line == "" {
		comments = strings.TrimSuffix(comments, " ")
	} else if _, own := lastBreak(*next); own == "" && strings.Contains(comments, "//") {
		comments += line // or the comment would swallow what follows
	}
	*next = slices.Concat(hujson.Extra(comments), *it.after[i], *next)
	if next == it.closing && i > 0 {
		if previous := it.after[i-1]; *it.after[i] != nil {
			*previous = append(hujson.Extra{}, *previous...)
		} else {
			*next, *previous = slices.Concat(*previous, *next), nil
		}
	}
	switch holder := holder.Value.(type) {
	case *hujson.Object:
		holder.Members = slices.Delete(holder.Members, i, i+1)
	case *hujson.Array:
		holder.Elements = slices.Delete(holder.Elements, i, i+1)
	}
}

// reach returns the object or list at key, making what is missing of the way.
func (w writer) reach(doc *hujson.Value, key []string, last hujson.Kind, widen bool) (*hujson.Value, error) {
	v, line := doc, w.newline
	for depth := 0; ; depth++ {
		kind, empty, word := hujson.Kind('{'), "{}", "an object"
		if depth == len(key) && last == '[' {
			kind, empty, word = '[', "[]", "a list"
		}
		was := ""
		if depth > 0 {
			holder := v
			var i int
			if v, i = member(holder, key[depth-1]); v == nil {
				v, line = w.add(holder, key[depth-1], empty)
			} else {
				was = source(v)
				_, line = lastBreak(*itemsOf(holder).before[i])
			}
		} else {
			was = source(v)
		}
		switch found := v.Value.Kind(); {
		case found == kind && vacant(v) || found == 'n' || found == '"' && widen:
			w.shapes = append(w.shapes, Shape{w.path, key[:depth], was})
			v.Value = parsed(empty[:1] + line + empty[1:])
			if found == '"' {
				w.add(v, "*", was)
			}
		case found != kind:
			return nil, fmt.Errorf("%s is not %s", strings.Join(key[:depth], "."), word)
		}
		if depth == len(key) {
			return v, nil
		}
	}
}

func (f *file) applyJSON(e *Edit) error {
	if strings.TrimSpace(f.text) == "" {
		f.shapes = append(f.shapes, Shape{File: f.path, Was: f.text})
		f.text = "{}" + f.newline
	}
	doc, err := f.parseJSON()
	if err != nil {
		return err
	}
	w := writer{f, "  "}
	if it := itemsOf(doc); len(it.before) > 0 {
		_, line := lastBreak(*it.before[0])
		w.unit = cmp.Or(strings.TrimLeft(line, "\r\n"), w.unit)
	}
	switch old := descend(doc, e.Key); {
	case e.Op == Append:
		if indexIn(old, e.Value) >= 0 {
			return nil
		}
		list, err := w.reach(doc, e.Key, '[', false)
		if err != nil {
			return err
		}
		w.add(list, "", e.Value)
	case old == nil:
		last := len(e.Key) - 1
		object, err := w.reach(doc, e.Key[:last], '{', e.Widen)
		if err != nil {
			return err
		}
		w.add(object, e.Key[last], e.Value)
		e.Was = ""
	case holds(*old, e.Value):
	case e.Op == Own:
		return errTaken
	default:
		e.Was, old.Value = source(old), parsed(e.Value)
	}
	f.packJSON(doc)
	return nil
}

func indexIn(list *hujson.Value, text string) int {
	if list == nil || list.Value.Kind() != '[' {
		return -1
	}
	return slices.IndexFunc(list.Value.(*hujson.Array).Elements, func(v hujson.Value) bool { return holds(v, text) })
}

func (f *file) undoJSON(e Edit) error {
	if strings.TrimSpace(f.text) == "" {
		return nil
	}
	doc, err := f.parseJSON()
	if err != nil {
		return err
	}
	switch v := descend(doc, e.Key); {
	case v == nil:
	case e.Op == Append:
		if i := indexIn(v, e.Value); i >= 0 {
			remove(v, i)
		}
	case e.Op == Set && !holds(*v, e.Value): // the user has chosen another value since
	case e.Was != "":
		v.Value = parsed(e.Was)
	default:
		removeKey(doc, e.Key)
	}
	f.packJSON(doc)
	return nil
}

func removeKey(doc *hujson.Value, key []string) {
	holder := descend(doc, key[:len(key)-1])
	_, i := member(holder, key[len(key)-1])
	remove(holder, i)
}

// restore puts back what a shape replaced, and reports whether the shape is gone.
func (f *file) restore(s Shape) bool {
	doc, err := f.parseJSON()
	if err != nil {
		return strings.TrimSpace(f.text) == ""
	}
	v := descend(doc, s.Key)
	switch {
	case v == nil || itemsOf(v).closing == nil:
	case strings.HasPrefix(s.Was, `"`):
		if !holds(*v, `{"*":`+s.Was+`}`) || !(hujson.Value{Value: v.Value}).IsStandard() {
			return false
		}
		v.Value = parsed(s.Was)
	case !vacant(v):
		return false
	case len(s.Key) == 0 && strings.TrimSpace(s.Was) == "":
		if doc.IsStandard() {
			f.text = s.Was
		}
		return true
	case s.Was == "":
		removeKey(doc, s.Key)
	default:
		v.Value = parsed(s.Was)
	}
	f.packJSON(doc)
	return true
}
