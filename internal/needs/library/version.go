package library

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/svm/svm/internal/vocab"
)

var clauseSyntax = vocab.Pattern(`^[ ,]*(===?|~=|!=|<=?|>=?|[=^~])? *v?(\d+(?:\.\d+)*)((?:\.[x*])*)(?:[ ,]+|$)`)

var releaseSyntax = vocab.Pattern(`^v?(\d+(?:\.\d+)*)`)

// Satisfies reports whether a version lies in a range written for pip or for
// npm. Only release numbers are compared, so 2.0rc1 counts as 2.0. known is
// false if either is written in some other way, such as a tag.
func Satisfies(version, versions string) (ok, known bool) {
	if versions == "" || versions == "*" || versions == "latest" {
		return true, true
	}
	release := releaseSyntax().FindStringSubmatch(version)
	if release == nil {
		return false, false
	}
	have := numbers(release[1])
	for choice := range strings.SplitSeq(versions, "||") {
		all := true
		for choice = strings.TrimSpace(choice); choice != ""; {
			m := clauseSyntax().FindStringSubmatch(choice)
			if m == nil {
				return false, false
			}
			all = all && holds(have, m[1], numbers(m[2]), m[3] != "")
			choice = choice[len(m[0]):]
		}
		ok = ok || all
	}
	return ok, true
}

func numbers(version string) []int {
	var list []int
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.Atoi(part) // digits only; too many of them give the largest number
		list = append(list, n)
	}
	return list
}

// compare compares the first n numbers of two versions.
func compare(a, b []int, n int) int {
	a, b = append(slices.Clone(a), make([]int, n)...), append(slices.Clone(b), make([]int, n)...)
	return slices.Compare(a[:n], b[:n])
}

func holds(have []int, op string, want []int, wildcard bool) bool {
	order := compare(have, want, max(len(have), len(want)))
	shares := func(n int) bool { return compare(have, want, n) == 0 }
	equal := order == 0 || wildcard && shares(len(want))
	switch op {
	case ">=":
		return order >= 0
	case ">":
		return order > 0
	case "<=":
		return order <= 0
	case "<":
		return order < 0
	case "==", "===":
		return equal
	case "!=":
		return !equal
	case "~=":
		return order >= 0 && shares(len(want)-1)
	case "~":
		return order >= 0 && shares(min(2, len(want)))
	case "^":
		first := slices.IndexFunc(want, func(n int) bool { return n != 0 })
		return order >= 0 && shares(cmp.Or(first+1, len(want)))
	}
	return shares(len(want))
}
