package planfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/svm/svm/internal/suggest"
)

// This file knows what people write who are used to other formats, or whom YAML surprises.

// unknown reports a key that is none of keys.
func (p *parser) unknown(m member, where string, keys []string) {
	if !p.full() {
		p.fail(m.key, cmp.Or(misplaced(m.name, keys), hintFor(m.name, keys, "its keys are")), "unknown key %q in %s", clip(m.name), where)
	}
}

func hintFor(word string, names []string, lead string) string {
	for _, name := range synonyms(word) {
		if slices.Contains(names, name) {
			return fmt.Sprintf("did you mean %s?", name)
		}
	}
	return suggest.Hint(word, names, lead)
}

// synonyms gives our words for those that other workflow formats use.
func synonyms(word string) []string {
	for _, row := range [...][2]string{
		{"version", "svm"}, {"name", "id"}, {"when condition", "if"}, {"quote source description", "from"},
		{"sh shell bash cmd command script exec", "run"}, {"prompt llm question", "ask"}, {"approve", "confirm"},
		{"for foreach for_each loop map", "each"}, {"while", "until"}, {"assert require", "check"},
		{"do then group body", "steps"}, {"let compute expr", "set"}, {"url http get", "fetch"},
		{"content contents", "text"}, {"schema output type", "returns"}, {"outputs result return", "output"},
		{"parameters params arguments args input", "inputs params args"}, {"context input", "with"},
		{"retries", "retry"}, {"backoff wait", "delay"}, {"attempts times max_turns limit", "max"}, {"catch fallback continue-on-error continue_on_error on_fail on_failure", "on_error"},
		{"requires", "needs"}, {"bins", "commands"}, {"macos mac osx", "darwin"}, {"choices options", "enum"},
		{"min", "minimum"}, {"max", "maximum"}, {"regex", "pattern"},
		{"str text path file", "string"}, {"int", "integer"}, {"float", "number"}, {"bool", "boolean"},
		{"list", "array"}, {"dict map", "object"}, {"None none", "null"},
	} {
		if slices.Contains(strings.Fields(row[0]), word) {
			return strings.Fields(row[1])
		}
	}
	return nil
}

// misplaced says how a plan does what a key is meant to, if the key has no place among keys.
func misplaced(key string, keys []string) string {
	isStep, isPlan := slices.Contains(keys, "on_error"), slices.Contains(keys, "entries")
	switch {
	case isStep && key == "else":
		return "add a second step with the opposite condition, as in if: not (…)"
	case isStep && key == "model":
		return "the model is chosen for the run, with --model"
	case isPlan && key == "name":
		return "the name is the one in SKILL.md; remove this"
	case isPlan && (key == "env" || key == "cwd"):
		return "put it on each run step that needs it"
	case isPlan && (key == "caps" || key == "permissions"):
		return "grants are given to the run, with --caps; a step's caps narrow them"
	}
	return ""
}

// textHint says how to write the text that a list or mapping is meant to be.
func textHint(m member) string {
	block, isList := m.value.Style&yaml.FlowStyle == 0, m.value.Kind == yaml.SequenceNode
	switch {
	case isList && block:
		return "write " + clip(m.name) + ": | and put its lines under that, without dashes"
	case isList || len(m.value.Content) == 0 || empty(m.value.Content[1]):
	case m.name == "write":
		return "write: takes the path, and text: beside it the content"
	case m.name == "body" || m.name == "text" || m.name == "stdin":
		return "for JSON, write '${{ json.encode({\"key\": value}) }}'; for other text with a colon, " + quoteHint
	case slices.Contains(kindNames(), m.name) && (!block || len(m.value.Content) > 2):
		return "a step's further keys stand beside " + m.name + ", not under it; if this is text with a colon, " + quoteHint
	}
	return "if it starts with a bracket or has a colon, " + quoteHint
}

// typeHint says how to write the type that a word is meant to be.
func typeHint(m member) string {
	switch word := strings.ToLower(m.value.Value); {
	case strings.HasSuffix(word, "]") || strings.HasSuffix(word, ">") || strings.HasPrefix(word, "list of") || strings.HasPrefix(word, "array of"):
		return listHint
	case synonyms(word) != nil || suggest.Nearest(word, typeNames) != "":
		return hintFor(word, typeNames, "write one of")
	}
	return "write a type's name; choices go in {enum: [a, b]}, and a value in {type: string, default: a}"
}

const (
	listHint   = "a list is written {type: array, items: string}"
	fieldsHint = "an object's fields go under properties, as in {type: object, properties: {title: string}, required: [title]}"
)

// isField reports whether a key of a type is meant as a field of an object, as in {title: string}.
func isField(m member, siblings []member) bool {
	namesType := slices.Contains(typeNames, m.value.Value) || slices.ContainsFunc(synonyms(m.value.Value), func(s string) bool { return slices.Contains(typeNames, s) })
	switch m.name {
	case "title", "description", "format", "pattern", "examples":
		return namesType && !has(siblings, "type")
	}
	keys := strings.Fields(typeKeys + " " + annotationKeys)
	return !slices.Contains(keys, m.name) && (namesType || m.value.Kind == yaml.MappingNode) && suggest.Nearest(m.name, keys) == ""
}

// checkUnquoted reports text without quotes of which YAML would silently keep less than was typed.
func (p *parser) checkUnquoted(m member) {
	n := m.value
	if n.Kind != yaml.ScalarNode || n.Style != 0 || n.Anchor != "" {
		return
	}
	rest, length := p.rest(n.Line, n.Column), len([]rune(n.Value))
	if len(rest) < length || string(rest[:length]) != n.Value { // it spans lines
		if n.Line > m.key.Line && slices.Contains([]string{"run", "text", "python", "node"}, m.name) {
			p.fail(n, "write "+m.name+": | to keep them apart, or "+m.name+": > to join them", "YAML would join these lines into one")
		}
		return
	}
	rest = rest[length:]
	if rest = rest[span(rest, unicode.IsSpace):]; len(rest) == 0 || rest[0] != '#' {
		return
	}
	cut := len(rest) > 1 && rest[1] != '#' && !unicode.IsSpace(rest[1]) || empty(n) && m.name == "text"
	if m.name == "run" { // bash would take it for a comment too, but for a quote that is open
		cut = strings.Count(n.Value, `"`)%2 == 1 || strings.Count(n.Value, "'")%2 == 1 && cut
	}
	if cut {
		p.fail(n, quoteHint, "YAML takes %q for a comment, and drops it", clip(string(rest)))
	}
}

// commaWords is words for names that hold no comma, so that `a, b` needs no brackets.
func (p *parser) commaWords(m member) []string {
	words := p.words(m)
	if m.value.Kind != yaml.ScalarNode || len(words) != 1 {
		return words
	}
	braces := 0 // a comma in a hole is the expression's
	words = strings.Split(strings.Map(func(r rune) rune {
		switch {
		case r == '{':
			braces++
		case r == '}':
			braces--
		case r == ',' && braces == 0:
			return 0
		}
		return r
	}, words[0]), "\x00")
	for i := range words {
		words[i] = strings.TrimSpace(words[i])
	}
	return words
}
