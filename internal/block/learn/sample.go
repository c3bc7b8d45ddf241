package learn

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/block/work"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/vm"
)

// Limits on what is learned from.
const (
	maxCalls   = 24
	maxRequest = 600 // bytes
	maxTraces  = 24  // the latest are kept
)

// sample is a trace in normal form.
type sample struct {
	*block.Trace
	requestName string // task or arguments: the one that wordings describe
	request     string
	skill       string // what the skill told the model, in lower case
	result      any
	report      string // all the text of the result

	calls []*work.Call // without dead ends
	looks []*work.Call // those of them that only informed the model
	order []*work.Statement
	key   string

	spans map[string][]span // by the first atom of their values
}

func read(t *block.Trace) (*sample, error) {
	s := &sample{Trace: t, requestName: "task", skill: t.Text}
	if !t.Accepted || len(t.Calls) > maxCalls {
		return nil, errors.New("the slot's result was not accepted, or took too many calls")
	}
	if t.Values["task"] == "" && t.Values["arguments"] != "" {
		s.requestName = "arguments"
	}
	if s.request = t.Values[s.requestName]; len(s.request) > maxRequest || strings.ContainsAny(s.request, "{}") {
		return nil, errors.New("the task is too long to recur, or has braces in it")
	}
	// The longest come first, since one may hold another.
	for _, value := range slices.SortedFunc(maps.Values(t.Values), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }) {
		if i := strings.LastIndex(s.skill, value); i >= 0 {
			s.skill = s.skill[:i] + s.skill[i+len(value):]
		}
	}
	s.skill = strings.ToLower(s.skill)
	var err error
	if s.result, err = decode(t.Result); err != nil {
		return nil, err
	}
	s.report = plainText(s.result)
	if err := s.readCalls(); err != nil {
		return nil, err
	}
	s.findLooks()
	s.order = work.Order(slices.DeleteFunc(slices.Clone(s.calls), s.isLook))
	s.key = strings.Join(append(each(s.order, func(s *work.Statement) string { return s.Key }), t.Kind, s.requestName), "\n")
	return s, nil
}

func decode(raw json.RawMessage) (value any, err error) {
	decoder := json.NewDecoder(strings.NewReader(string(raw)))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

// plainText returns the strings and numbers within a value, one a line.
func plainText(value any) string {
	switch v := value.(type) {
	case map[string]any:
		return strings.Join(each(sortedKeys(v), func(key string) string { return plainText(v[key]) }), "\n")
	case []any:
		return strings.Join(each(v, plainText), "\n")
	}
	return fmt.Sprint(value)
}

func (s *sample) readCalls() error {
	reader := work.Reader{Situation: s.Situation}
	var failed []*work.Call
	for _, x := range s.Calls {
		if x.Result.Error != nil || isProbe(x.Call) {
			continue // it was refused, or was a block's guard
		}
		c, err := reader.Read(x)
		switch {
		case err != nil && x.Tool == "sh" && !x.Result.OK: // bash could not read it either
		case err != nil:
			return err
		case x.Result.OK && len(c.Statements) > 0:
			s.calls = append(s.calls, c)
			failed = slices.DeleteFunc(failed, func(f *work.Call) bool { return retries(c, f) })
		case c.ReadOnly() && x.Tool == "sh" && block.ExitCode(x.Result) == 1 && x.Result.Stderr == "":
			s.calls = append(s.calls, c) // the answer to a test was no
		case !c.ReadOnly():
			failed = append(failed, c)
		}
	}
	if len(failed) > 0 {
		return errors.New("a call failed part-way, and what it left is not known")
	}
	return nil
}

// retries reports whether c puts right a failed call of one command.
func retries(c, failed *work.Call) bool {
	return len(failed.Statements) == 1 && c.Tool == failed.Tool && (c.Tool != "sh" ||
		len(failed.Programs) > 0 && all(failed.Programs, func(p string) bool { return slices.Contains(c.Programs, p) }))
}

// findLooks tells the calls that did the work from those that only looked: a
// call that only reads did work if the result reports what no later work gave.
func (s *sample) findLooks() {
	known := strings.Join(each(sortedKeys(s.Values), func(name string) string { return s.Values[name] }), "\n")
	worked := false
	for _, c := range slices.Backward(s.calls) {
		output := strings.TrimSpace(block.Output(c.Result))
		news := func(t string) bool {
			return holds(s.report, t) && !holds(known, t) && (isNumber(t) || !dull(t) && !holds(s.skill, strings.ToLower(t)))
		}
		last := !worked && c == s.calls[len(s.calls)-1]
		reported := slices.ContainsFunc(tokens(output), func(t string) bool { return (!worked || valueLike(t) && len(t) > 1) && news(t) })
		if !c.ReadOnly() || reported && (!worked || len(output) < maxReported) || last && output != "" && s.report == output {
			worked = true
			known += "\n" + output + "\n" + strings.Join(each(c.Fields, func(f *work.Field) string { return f.Text }), "\n")
		} else {
			s.looks = append(s.looks, c)
		}
	}
	slices.Reverse(s.looks)
	if _, prose := s.result.(string); prose && !worked && len(s.looks) > 0 {
		s.looks = s.looks[:len(s.looks)-1] // the answer is a judgement of the last
	}
}

// maxReported is the size past which an output shares a number with a result by chance.
const maxReported = 200

func (s *sample) isLook(c *work.Call) bool { return slices.Contains(s.looks, c) }

// saw reports whether the model had a call's result when it gave its own.
func (s *sample) saw(c *work.Call) bool { return c.Turn < len(s.Turns)-1 }

// cover returns what the sample's calls gave for statements of its own, run as one
// call, and the last of those calls. It fails if their output cannot be told from others'.
func (s *sample) cover(statements []*work.Statement) (result vm.ToolResult, last *work.Call) {
	for len(statements) > 0 {
		c := s.calls[slices.IndexFunc(s.calls, func(c *work.Call) bool { return slices.Contains(c.Statements, statements[0]) })]
		own, output := essential(c), block.Output(c.Result)
		if output == "" {
			own = statements[:1]
		} else if len(own) > len(statements) || !slices.Equal(own, statements[:len(own)]) {
			return result, nil
		}
		output, stderr := block.Output(result)+output, result.Stderr+c.Result.Stderr
		result, last, statements = c.Result, c, statements[len(own):]
		result.Stdout, result.Text, result.Stderr = output, "", stderr
	}
	return result, last
}

func essential(c *work.Call) []*work.Statement {
	return slices.DeleteFunc(slices.Clone(c.Statements), func(s *work.Statement) bool { return s.Aside })
}

// likeness is the same for looks that differ only in what they take from the task.
func (s *sample) likeness(c *work.Call) string {
	var out strings.Builder
	for _, statement := range c.Statements {
		out.WriteString(statement.Key)
		for _, f := range statement.Fields {
			for i := 0; i < len(f.Text); i += len(atom(f.Text, i)) {
				if a := atom(f.Text, i); token().MatchString(a) && !hasDigit(a) && !holdsFolded(s.request, a) {
					out.WriteString(" " + a)
				}
			}
		}
	}
	return out.String()
}

// span is a part of the request, and what a transform makes of it.
type span struct {
	text, value string
	transform   int
}

const maxSpanWords = 24

// spansFrom returns the spans whose values begin with an atom, the longest first.
func (s *sample) spansFrom(first string) []span {
	if s.spans != nil {
		return s.spans[first]
	}
	s.spans = map[string][]span{}
	known, ways := map[span]bool{}, transforms()
	for _, text := range s.parts() {
		for i, way := range ways {
			if found := (span{text, way.apply(text), i}); found.value != "" && !known[found] {
				known[found] = true
				s.spans[atom(found.value, 0)] = append(s.spans[atom(found.value, 0)], found)
			}
		}
	}
	for _, spans := range s.spans {
		slices.SortStableFunc(spans, func(a, b span) int {
			return cmp.Or(len(b.value)-len(a.value), a.transform-b.transform, len(a.text)-len(b.text))
		})
	}
	return s.spans[first]
}

var (
	quotation = vocab.Pattern("(?:^|\\s)(?:\"([^\"]+)\"|'([^']+)'|`([^`]+)`|“([^”]+)”)")
	joint     = vocab.Pattern(`\.{2,3}|[/=:%]`)
	bareWord  = vocab.Pattern(`\S+`)
)

// quotations returns what the request has between quotes.
func (s *sample) quotations() []string {
	return each(quotation().FindAllStringSubmatch(s.request, -1), func(m []string) string { return strings.Join(m[1:], "") })
}

// parts returns what could be a value in the request: quotations, runs of words, and the parts of a path or a range.
func (s *sample) parts() []string {
	parts := s.quotations()
	bare := quotation().ReplaceAllString(s.request, ` " `)
	words := bareWord().FindAllStringIndex(bare, -1)
	for i, first := range words {
		word := bare[first[0]:first[1]]
		if i == 0 && s.requestName == "task" && !valueLike(strings.TrimRight(word, ",.:")) {
			continue // the verb says which job this is
		}
		for _, last := range words[i:min(i+maxSpanWords, len(words))] {
			text := bare[first[0]:last[1]]
			if strings.ContainsAny(text, "\"\n") {
				break
			}
			if text = strings.TrimLeft(strings.TrimRight(text, ".,;:?!)"), "(€$£#"); text != "" {
				parts = append(parts, strings.TrimSuffix(text, "'s"), strings.TrimSuffix(text, "/"))
			}
		}
		parts = append(parts, joint().Split(strings.TrimRight(word, ".,;:?!)"), -1)...)
	}
	return slices.DeleteFunc(parts, func(part string) bool { return !token().MatchString(part) || !holds(s.request, part) })
}
