// Package vocab keeps word lists and patterns in forms that cost nothing when svm starts.
package vocab

import (
	"regexp"
	"strings"
	"sync"
)

// Among reports whether word is in a list of words that spaces or line ends divide.
func Among(word, list string) bool {
	if word == "" || strings.ContainsAny(word, " \n") {
		return false
	}
	edge := func(i int) bool { return i < 0 || i == len(list) || list[i] == ' ' || list[i] == '\n' }
	for at := 0; ; at++ {
		i := strings.Index(list[at:], word)
		if i < 0 {
			return false
		}
		if at += i; edge(at-1) && edge(at+len(word)) {
			return true
		}
	}
}

// Pattern returns a regular expression that is compiled when it is first used.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
