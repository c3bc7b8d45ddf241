package term

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// ParseValue reads what a person typed as a value of type t: text as it is, and
// all else as JSON. It settles only the value's kind; the run checks the rest.
func ParseValue(t *ir.Type, text string) (json.RawMessage, error) {
	kinds := kindsOf(t)
	allows := func(kind string) bool { return len(kinds) == 0 || slices.Contains(kinds, kind) }
	asText, _ := vm.Bytes(text).MarshalJSON() // cannot fail
	if slices.ContainsFunc(t.Enum, func(v json.RawMessage) bool { return kindOf(v) == "string" && plain(v) == text }) {
		return asText, nil
	}
	value := json.RawMessage(strings.TrimSpace(text))
	if !allows("string") {
		value = loosely(string(value))
	}
	if kind := kindOf(value); json.Valid(value) && kind != "string" && (allows(kind) || kind == "number" && allows("integer")) {
		return value, nil
	}
	if allows("string") {
		return asText, nil
	}
	if kind := kindOf(value); (kind == "array" || kind == "object") && allows(kind) {
		return nil, CheckJSON([]byte(text))
	}
	return nil, fmt.Errorf("want %s, got %q", ir.TypeName(t), Clip(text, 40))
}

// loosely turns the usual spellings of booleans and whole numbers into JSON.
func loosely(text string) json.RawMessage {
	switch strings.ToLower(text) {
	case "true", "yes", "y":
		text = "true"
	case "false", "no", "n":
		text = "false"
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		text = strconv.FormatInt(n, 10)
	}
	return json.RawMessage(text)
}

// CheckJSON says where data stops being JSON, if it does.
func CheckJSON(data []byte) error {
	var syntax *json.SyntaxError
	if err := json.Unmarshal(data, new(json.RawMessage)); !errors.As(err, &syntax) {
		return err
	}
	before := data[:max(syntax.Offset-1, 0)]
	return fmt.Errorf("not JSON at line %d, column %d: %s", bytes.Count(before, []byte("\n"))+1,
		len(before)-bytes.LastIndexByte(before, '\n'), cmp.Or(jsonSlip(before, data[len(before):]), syntax.Error()))
}

// jsonSlip names the usual reasons for which JSON stops between before and rest.
func jsonSlip(before, rest []byte) string {
	starts := func(marks ...string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return bytes.HasPrefix(rest, []byte(mark)) })
	}
	switch before = bytes.TrimSpace(before); {
	case len(before)+len(bytes.TrimSpace(rest)) == 0:
		return "it is empty"
	case starts("```"):
		return "it is in a Markdown fence"
	case starts("//", "/*", "#"):
		return "JSON has no comments"
	case starts("'", "‘", "“"):
		return "JSON takes straight double quotes"
	case starts("True", "False", "None", "NaN", "Infinity"):
		return "JSON's only words are true, false and null"
	case starts("}", "]") && bytes.HasSuffix(before, []byte(",")):
		return "JSON allows no comma after the last item"
	}
	return ""
}

// TakesText reports whether a string is a value of type t.
func TakesText(t *ir.Type) bool {
	kinds := kindsOf(t)
	return len(kinds) == 0 || slices.Contains(kinds, "string")
}

// kindsOf lists the JSON kinds that t allows. None means all.
func kindsOf(t *ir.Type) []string {
	if len(t.Type) > 0 {
		return t.Type
	}
	var kinds []string
	for _, value := range t.Enum {
		kinds = append(kinds, kindOf(value))
	}
	for _, choice := range t.AnyOf {
		if choice == nil || len(kindsOf(choice)) == 0 {
			return nil
		}
		kinds = append(kinds, kindsOf(choice)...)
	}
	return kinds
}

func kindOf(value json.RawMessage) string {
	if len(value) == 0 {
		return ""
	}
	switch value[0] {
	case '"':
		return "string"
	case '[':
		return "array"
	case '{':
		return "object"
	case 't', 'f':
		return "boolean"
	case 'n':
		return "null"
	}
	return "number"
}

// plain returns a JSON string's text, and any other value's JSON.
func plain(value json.RawMessage) string {
	var text vm.Bytes
	if kindOf(value) == "string" && json.Unmarshal(value, &text) == nil {
		return string(text)
	}
	return string(value)
}

// Value prints a result: a string as its text, null as nothing, and all else as JSON.
func (p *Printer) Value(value json.RawMessage) error {
	switch kindOf(value) {
	case "", "null":
		return nil
	case "string":
		p.Text(plain(value))
		return nil
	}
	return p.JSON(value)
}
