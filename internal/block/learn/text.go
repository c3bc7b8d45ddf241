package learn

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.starlark.net/syntax"

	"github.com/svm/svm/internal/vocab"
)

func isWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func isNumber(text string) bool { return number().MatchString(text) }

var number = vocab.Pattern(`^-?\d+(\.\d+)?$`)

// boundary reports whether i lies outside any word or number of text.
func boundary(text string, i int) bool {
	if i <= 0 || i >= len(text) {
		return true
	}
	digit := func(at int) bool { return at >= 0 && at < len(text) && text[at] >= '0' && text[at] <= '9' }
	if !utf8.RuneStart(text[i]) || text[i] == '.' && digit(i-1) && digit(i+1) || text[i-1] == '.' && digit(i-2) && digit(i) {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	after, _ := utf8.DecodeRuneInString(text[i:])
	return !isWord(before) || !isWord(after)
}

// atom returns the word, number or other character at i, or "" at the end.
func atom(text string, i int) string {
	end := min(i+1, len(text))
	for !boundary(text, end) {
		end++
	}
	return text[i:end]
}

// standsAt reports whether value is at i in text, and ends where an atom does.
func standsAt(text string, i int, value string) bool {
	return value != "" && strings.HasPrefix(text[i:], value) && boundary(text, i+len(value))
}

// holds reports whether text has value as whole atoms.
func holds(text, value string) bool {
	for from := 0; value != ""; from++ {
		i := strings.Index(text[from:], value)
		if from += i; i < 0 {
			return false
		}
		if boundary(text, from) && standsAt(text, from, value) {
			return true
		}
	}
	return false
}

func holdsFolded(text, value string) bool {
	return holds(strings.ToLower(text), strings.ToLower(value))
}

var token = vocab.Pattern(`/?[\pL\pN_]+(?:[-./:@][\pL\pN_]+)*`)

// tokens returns the names, numbers, paths and words of a text.
func tokens(text string) []string { return token().FindAllString(text, -1) }

// valueLike reports whether a token is surely data, and not a word of the language.
func valueLike(text string) bool {
	return hasDigit(text) || strings.ContainsAny(text, "_./@:-") || len(text) > 1 && text[1:] != strings.ToLower(text[1:])
}

const (
	// dullWords say nothing by themselves, so finding one in two places proves nothing.
	dullWords = "a an the and or but of in on at to for from by with as into is are was were be been has have had it its this that these those " +
		"i you your my me we our all each every any there here what which who how when if then so do does did not no now new file files s t re"
	// comparisons state something of a number that its digits would have to bear out.
	comparisons = "yes over under above below exceeds exceeded within more less fewer higher lower larger smaller faster slower increased decreased " +
		"enough only tie tied majority half twice double far well almost nearly roughly"
	// verdicts state how something turned out.
	verdicts = "no not none nothing never t cannot already passed passes pass failed fails valid invalid clean dirty healthy ok okay fine good bad " +
		"correct missing empty safe unsafe succeeded unchanged identical differs stop stopped"
	calendar = "january february march april june july august september october november december " +
		"monday tuesday wednesday thursday friday saturday sunday"
)

func dull(word string) bool { return vocab.Among(strings.ToLower(word), dullWords) }

// same reports whether all values are equal.
func same(values []string) bool {
	return !slices.ContainsFunc(values, func(v string) bool { return v != values[0] })
}

func all[T any](items []T, is func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !is(item) })
}

func each[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

func distinct(items []string) []string {
	var out []string
	for _, item := range items {
		if !slices.Contains(out, item) {
			out = append(out, item)
		}
	}
	return out
}

// quote writes a string for an expression.
func quote(text string) string {
	if strings.Contains(text, `\`) && !strings.ContainsAny(text, "\"\n") && !strings.HasSuffix(text, `\`) && !strings.ContainsFunc(text, unicode.IsControl) {
		return `r"` + text + `"`
	}
	return syntax.Quote(strings.ToValidUTF8(text, "\uFFFD"), false)
}

func list(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

func quoted(items []string) string { return list(each(items, quote)) }
