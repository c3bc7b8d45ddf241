package learn

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/svm/svm/internal/block/work"
	"github.com/svm/svm/internal/vocab"
)

const (
	// harmless punctuation can neither end a string nor start an expansion in the languages that commands embed.
	harmless  = " -_./:@+,=#%!?"
	anyLine   = `[^\n]+`
	numeral   = `\d+(?:\.\d+)?`
	plainName = `[A-Za-z_]\w*`
)

// safePattern returns what a hole's value must match in order to stay data where it
// stands in a field, between start and end. It fails if the values seen would not.
func safePattern(f *work.Field, start, end int, values []string) (string, bool) {
	before, after := f.Text[:start], f.Text[end:]
	prose := slices.ContainsFunc(values, func(v string) bool { return strings.Contains(v, " ") })
	var pattern string
	switch {
	case f.Kind == work.Fixed, f.Name == "url" && strings.Count(before, "/") < 3:
		return "", false
	case all(values, isNumber):
		pattern = numeral
		if f.Kind == work.Code || f.JSON {
			pattern = `(?:0|[1-9]\d*)(?:\.\d+)?` // a leading zero may mean octal
			if work.Quoted(before) {
				pattern = numeral
			}
		}
	case all(values, isoDate().MatchString) && same(each(values, digitForm)) && (f.Kind != work.Code || work.Quoted(before)):
		pattern = digitForm(values[0])
	case f.Kind == work.Code && !work.Quoted(before):
		key := strings.HasSuffix(before, ".") || strings.HasPrefix(after, ":") && strings.ContainsAny(at(strings.Split(strings.TrimSpace(before), ""), -1), "{,")
		switch {
		case vocab.Among(f.Language, "jq yq") && key:
			pattern = plainName
		case vocab.Among(f.Language, "sed awk gawk mawk perl") && inPattern(before, after):
			pattern = wordPattern(values, "-", " .-")
		default:
			return "", false
		}
	case f.Kind == work.Data && prose:
		pattern = anyLine
	case f.Kind == work.Narrow && prose && strings.HasSuffix(before, `"`) && strings.HasPrefix(after, `"`):
		pattern = "[^\\x22\\\\$`\\n]+"
	case f.Kind == work.Narrow && strings.Contains(f.Text, "\n") && slices.ContainsFunc(values, func(v string) bool { return strings.Contains(v, "\n") }):
		pattern = `(?s).+`
	case all(values, isFile):
		pattern = wordPattern(values, "-./", harmless)
	case f.Kind == work.Data:
		pattern = wordPattern(values, "-.", harmless+"~^")
	default:
		pattern = wordPattern(values, "-", harmless)
	}
	return pattern, all(values, regexp.MustCompile(whole(pattern)).MatchString)
}

var patternStart = vocab.Pattern(`(?:^|[\s;{(!~&|,])(?:/[^/]*|s/[^/]*|s/[^/]*/[^/]*)$`)

// inPattern reports whether a place is between the slashes of an address or a substitution.
func inPattern(before, after string) bool {
	return patternStart().MatchString(before) && strings.Contains(after, "/") && !strings.HasSuffix(before, `\`) && !substitutionRuns().MatchString(after)
}

var substitutionRuns = vocab.Pattern(`/[gimsx]*e[gimsx]*(?:$|[\s;])`)

func whole(pattern string) string { return "^(?:" + pattern + ")$" }

var fileName = vocab.Pattern(`[^.\s]\.[A-Za-z]\w{0,7}$`)

func isFile(value string) bool { return fileName().MatchString(value) && !strings.Contains(value, "@") }

func digitForm(value string) string { return digit().ReplaceAllString(regexp.QuoteMeta(value), `\d`) }

var digit = vocab.Pattern(`\d`)

// wordPattern matches letters and digits, with the punctuation in always and that
// in allowed which the values have. No part of a path that it matches can be "..".
func wordPattern(values []string, always, allowed string) string {
	joined, letters, marks := strings.Join(values, ""), `\w`, ""
	if strings.ContainsFunc(joined, func(r rune) bool { return r >= 0x80 }) {
		letters = `\pL\pN_`
	}
	has := func(r rune) bool {
		return strings.ContainsRune(always, r) || strings.ContainsRune(allowed, r) && strings.ContainsRune(joined, r)
	}
	for _, r := range " .:@+,=#%!?~^-" {
		if has(r) {
			marks += string(r)
		}
	}
	starts := func(prefix string) bool {
		return slices.ContainsFunc(values, func(v string) bool { return strings.HasPrefix(v, prefix) })
	}
	part := "[" + letters + "][" + letters + marks + "]*"
	if starts(".") || strings.Contains(joined, "/.") {
		part = `\.?` + part
	}
	if !has('/') {
		return part
	}
	var root string
	if starts("/") {
		root = "/?"
	}
	return root + `(?:\./)?` + part + "(?:/" + part + ")*/?"
}

// taskPattern returns what a parameter must match in a task. It is as narrow as
// its values bear out, which tells parameters apart and keeps other jobs out.
func (p *param) taskPattern(samples []*sample) string {
	values := p.spans
	quotedText := strings.Contains(strings.Join(values, ""), " ")
	for i, s := range samples {
		quotedText = quotedText && slices.Contains(s.quotations(), values[i])
	}
	pattern := wordPattern(values, "-", harmless+"~^")
	switch {
	case p.pinned():
		return strings.Join(each(distinct(values), regexp.QuoteMeta), "|")
	case p.pattern != "":
		return p.pattern
	case all(values, isNumber) && strings.Contains(strings.Join(values, ""), "."):
		pattern = numeral
	case all(values, isNumber):
		pattern = `\d+`
	case all(values, isFile) && same(each(values, path.Ext)):
		pattern = `[\w./-]+` + regexp.QuoteMeta(path.Ext(values[0]))
	case all(values, isFile):
		pattern = `[\w./-]+\.[A-Za-z]\w*`
	case quotedText:
		pattern = anyLine
	case all(values, lowerCase().MatchString):
		pattern = `[a-z][a-z\d_-]*` // the model might not have kept a capital
	}
	if !all(values, regexp.MustCompile(whole(pattern)).MatchString) {
		return anyLine
	}
	return pattern
}

var lowerCase = vocab.Pattern(`^[a-z-]+$`)
