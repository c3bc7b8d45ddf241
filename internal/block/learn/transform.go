package learn

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/svm/svm/internal/vocab"
)

// transform is a way in which a part of the task may appear in a command. Its
// function does what its expression does in a plan, and gives "" if it does not apply.
type transform struct {
	format  string // of the expression
	apply   func(string) string
	pattern string // of all that it applies to, if that is closed
	name    string // for a parameter, likewise
}

const (
	monthNames  = "january february march april may june july august september october november december"
	numberNames = "zero one two three four five six seven eight nine ten eleven twelve"
	identity    = "%s"
)

// transforms lists them in the order of preference.
func transforms() []transform {
	const month, day = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*`, `\d\d?(?:st|nd|rd|th)?`
	const hour = `(?i)\d\d?(?::00| ?[ap]m|:00 ?[ap]m)`
	base := func(s string) string { return s[strings.LastIndex(s, "/")+1:] }
	return []transform{
		{"as_date(%s)", asDate, `(?i)\d{4}-\d\d(?:-\d\d)?|(?:` + day + ` )?` + month + `(?: ` + day + `,?)?(?: \d{4})?`, "date"},
		{"as_hour(%s)", asHour, hour, "hour"},
		{`("0" + as_hour(%s))[-2:]`, func(s string) string { return padded(asHour(s)) }, hour, "hour"},
		{identity, func(s string) string { return s }, "", ""},
		{"as_number(%s)", asNumber, `(?i)\d+|` + strings.ReplaceAll(numberNames, " ", "|"), "number"},
		{"%s.lower()", lower, "", ""},
		{"slug(%s)", slug, "", ""},
		{`slug(%s).replace("-", "_")`, func(s string) string { return strings.ReplaceAll(slug(s), "-", "_") }, "", ""},
		{"%s.upper()", upper, "", ""},
		{`slug(%s).replace("-", "_").upper()`, func(s string) string { return upper(strings.ReplaceAll(slug(s), "-", "_")) }, "", ""},
		{"%s.capitalize()", capitalize, "", ""},
		{`%s.rpartition("/")[2]`, base, "", ""},
		{`%s.rpartition(".")[0]`, func(s string) string { return s[:max(strings.LastIndex(s, "."), 0)] }, "", ""},
		{`%s.rpartition("/")[2].rpartition(".")[0]`, func(s string) string { return base(s)[:max(strings.LastIndex(base(s), "."), 0)] }, "", ""},
		{`%s.rpartition("/")[0]`, func(s string) string { return s[:max(strings.LastIndex(s, "/"), 0)] }, "", ""},
	}
}

// In a plan, case is that of ASCII.
func lower(s string) string { return shift(s, 'A', 'a') }
func upper(s string) string { return shift(s, 'a', 'A') }

func capitalize(s string) string {
	_, size := utf8.DecodeRuneInString(s)
	return upper(s[:size]) + lower(s[size:])
}

func shift(s string, from, to rune) string {
	return strings.Map(func(r rune) rune {
		if r >= from && r < from+26 {
			return r - from + to
		}
		return r
	}, s)
}

func slug(s string) string {
	return strings.Join(strings.FieldsFunc(lower(s), func(r rune) bool { return r < 0x80 && (r == '_' || !isWord(r)) }), "-")
}

func padded(digits string) string {
	if len(digits) == 1 {
		return "0" + digits
	}
	return digits
}

func asNumber(s string) string {
	if n := slices.Index(strings.Fields(numberNames), lower(s)); n >= 0 {
		return strconv.Itoa(n)
	}
	if n, err := strconv.ParseUint(s, 10, 64); err == nil && len(s) < 16 {
		return strconv.FormatUint(n, 10)
	}
	return ""
}

var (
	hourForm = vocab.Pattern(`^(\d\d?)(:00)? ?(am|pm)?$`)
	isoDate  = vocab.Pattern(`^\d{4}-\d\d(-\d\d)?$`)
	dateForm = vocab.Pattern(`^(?:(\d\d?)(?:st|nd|rd|th)? )?([a-z]{3,9})(?: (\d\d?)(?:st|nd|rd|th)?,?)?(?: (\d{4}))?$`)
)

func asHour(s string) string {
	found := hourForm().FindStringSubmatch(lower(s))
	if found == nil || found[2]+found[3] == "" {
		return ""
	}
	hour, _ := strconv.Atoi(found[1]) // two digits at most
	switch {
	case hour > 23 || hour > 12 && found[3] != "":
		return ""
	case found[3] == "am":
		hour %= 12
	case found[3] == "pm":
		hour = hour%12 + 12
	}
	return strconv.Itoa(hour)
}

func asDate(s string) string {
	if isoDate().MatchString(s) {
		return s
	}
	found := dateForm().FindStringSubmatch(lower(s))
	if found == nil {
		return ""
	}
	month := 1 + slices.IndexFunc(strings.Fields(monthNames), func(name string) bool { return found[2] == name || found[2] == name[:3] })
	day, year := found[1]+found[3], found[4]
	if month == 0 || found[1] != "" && found[3] != "" || day != "" && year == "" {
		return ""
	}
	return strings.Trim(fmt.Sprintf("%s-%02d-%s", year, month, padded(day)), "-")
}

// cells does what the function of that name does in a plan.
func cells(text string) (rows [][]string) {
	for line := range strings.Lines(text) {
		row := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n,;|=()[]\"", r) })
		if len(row) > 0 {
			rows = append(rows, each(row, func(cell string) string { return strings.TrimSuffix(cell, ":") }))
		}
	}
	return rows
}

// at indexes as a plan does, and gives the zero value where that would fail.
func at[T any](items []T, i int) (item T) {
	if i < 0 {
		i += len(items)
	}
	if i >= 0 && i < len(items) {
		item = items[i]
	}
	return item
}

// top does what the function of that name does in a plan.
func top(rows [][]string, column int, sign float64) (best []string) {
	var most float64
	found := false
	for _, row := range rows {
		n, err := strconv.ParseFloat(at(row, column), 64)
		if err != nil || !isNumber(at(row, column)) {
			continue
		}
		if !found || n*sign > most {
			best, most, found = row, n*sign, true
		} else if n*sign == most {
			best = nil
		}
	}
	return best
}
