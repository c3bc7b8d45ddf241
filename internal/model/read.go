package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/internal/chat"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// read returns the answer in a model's message, or why there is none.
func (d dialogue) read(m chat.Message) (value json.RawMessage, problem string) {
	if len(m.Calls) > 0 && d.slot.Kind == vm.KindAgent {
		return d.readCalls(m.Calls)
	}
	text := withoutReasoning(m.Text)
	if text == "" {
		return nil, "the reply was empty"
	} else if d.native() && strings.HasPrefix(text, "<tool_call>") {
		return nil, "the call was written as text, and not made"
	}
	t := typeOf(d.slot.Schema)
	textual := t.Is("string") || len(t.Type) == 0 && len(t.Enum) > 0 && t.Enum[0][0] == '"'

	value = jsonIn(text, false)
	if opening := d.opening(); value == nil && opening != nil && opening.MatchString(text) {
		// It has tried the form that was asked for, so what it wrote is not simply the answer.
		if value = jsonIn(text, true); !opening.Match(value) {
			value = jsonIn(text[opening.FindStringIndex(text)[0]:], true)
		}
		if !opening.Match(value) {
			return nil, "the reply is not valid JSON"
		}
	} else if value == nil && !textual {
		value = jsonIn(text, true)
	}
	var keys map[string]json.RawMessage
	_ = json.Unmarshal(value, &keys) // nil unless it is an object
	switch {
	case d.slot.Kind == vm.KindAgent && (keys["calls"] != nil || keys["result"] != nil && t.Properties.Get("result") == nil):
		return value, ""
	case d.slot.Kind == vm.KindAsk && keys[answerKey] != nil && d.wrapped() && (len(keys) == 1 || d.opening() != nil && textual):
		value = keys[answerKey]
	case textual && (value == nil || value[0] != '"' && len(t.Type) < 2):
		value = quoted(text) // the model simply said it
	case value == nil:
		return nil, "the reply is not JSON"
	}
	if t.UniqueItems {
		value = withoutRepeats(value)
	}
	if d.slot.Kind == vm.KindAgent {
		value, _ = json.Marshal(move{Result: value}) // value is JSON
	}
	return value, ""
}

// withoutReasoning drops the reasoning that local servers may leave in the text.
// Some templates put its opening tag in the prompt.
func withoutReasoning(text string) string {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "<think>") {
		_, text, _ = strings.Cut(text, "</think>")
	} else if before, after, found := strings.Cut(text, "</think>\n"); found && !strings.Contains(before, "<think>") {
		text = after
	}
	return strings.TrimSpace(text)
}

var (
	answerOpening = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[{,]\s*"` + answerKey + `"\s*:`) })
	moveOpening   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[{,]\s*"(calls|result)"\s*:`) })
)

// opening matches a key of the object that the model was told to put its answer in. It is nil if there is none.
func (d dialogue) opening() *regexp.Regexp {
	switch {
	case d.slot.Kind == vm.KindAgent && !d.native():
		return moveOpening()
	case d.slot.Kind == vm.KindAsk && d.wrapped() && (d.Guided || d.constrained() && typeOf(d.slot.Schema).Format != ir.FormatPlain):
		return answerOpening()
	}
	return nil
}

// withoutRepeats makes a set of a list, which no server's decoding can.
func withoutRepeats(value json.RawMessage) json.RawMessage {
	var items []json.RawMessage
	if json.Unmarshal(value, &items) != nil || len(items) == 0 {
		return value
	}
	seen := map[string]bool{}
	value, _ = json.Marshal(slices.DeleteFunc(items, func(item json.RawMessage) bool { // the items were parsed
		repeat := seen[string(item)]
		seen[string(item)] = true
		return repeat
	}))
	return value
}

func (d dialogue) readCalls(calls []chat.Call) (json.RawMessage, string) {
	var m move
	for _, call := range calls {
		args := json.RawMessage(call.Args)
		if strings.TrimSpace(call.Args) == "" {
			args = json.RawMessage("{}")
		}
		var keys map[string]json.RawMessage
		switch {
		case json.Unmarshal(args, &keys) != nil:
			return nil, fmt.Sprintf("the arguments of %s are not a JSON object", call.Name)
		case call.Name == d.menuName():
			m.Calls = append(m.Calls, moveCall{Args: keys["args"]})
			if json.Unmarshal(keys["name"], &m.Calls[len(m.Calls)-1].Tool) != nil {
				return nil, call.Name + " needs a name from its list"
			}
		case call.Name != d.finishName():
			m.Calls = append(m.Calls, moveCall{call.Name, args})
		case keys["result"] == nil:
			return nil, call.Name + " needs a result"
		default:
			m.Result = keys["result"]
		}
	}
	value, _ := json.Marshal(m) // every raw part was parsed
	return value, ""
}

// jsonIn returns the JSON that text is, fenced or not. With search, it also
// looks for the first object or list among other words.
func jsonIn(text string, search bool) json.RawMessage {
	if _, inner, _ := strings.Cut(text, "\n"); inner != "" && strings.HasPrefix(text, "```") {
		text = strings.TrimSpace(strings.TrimSuffix(inner, "```"))
	}
	if json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	const maxTries = 20 // each may read to the end
	for try := 0; search && try < maxTries; try++ {
		start := strings.IndexAny(text, "{[")
		if start < 0 {
			break
		}
		var value json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(text[start:]))
		err := decoder.Decode(&value)
		if err == nil {
			return value
		}
		// Only a bracket in prose is passed over: a piece of broken JSON is no answer.
		syntax, ok := errors.AsType[*json.SyntaxError](err)
		if !ok || syntax.Offset > 3 {
			break
		}
		text = text[start+1:]
	}
	return nil
}

// FindJSON returns the JSON in a model's reply, bare, fenced or among other words, or nil.
func FindJSON(reply string) json.RawMessage { return jsonIn(withoutReasoning(reply), true) }
