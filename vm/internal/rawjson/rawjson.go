// Package rawjson looks through JSON that is known to be valid, without decoding it.
package rawjson

import (
	"bytes"
	"iter"
	"strconv"
)

// StringEnd returns the offset of the quote that closes the string at start.
func StringEnd(text []byte, start int) int {
	at := start + 1
	for ; at < len(text) && text[at] != '"'; at++ {
		if text[at] == '\\' {
			at++
		}
	}
	return at
}

// Members yields the name and the value of each member of an object that has no
// space between its tokens. Both are as they are written, the name without its quotes.
func Members(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for at := 1; at < len(object) && object[0] == '{' && object[at] == '"'; at++ {
			quote := StringEnd(object, at)
			name, start := object[at+1:quote], quote+len(`":`)
			at = valueEnd(object, start)
			if !yield(name, object[start:at]) {
				return
			}
		}
	}
}

// valueEnd returns the offset of the comma or bracket that follows the value at start.
func valueEnd(text []byte, start int) int {
	at := start
	for depth := 0; at < len(text); at++ {
		switch text[at] {
		case '"':
			at = StringEnd(text, at)
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth < 0 {
				return at
			}
		case ',':
			if depth == 0 {
				return at
			}
		}
	}
	return at
}

// Shape says what a value would cost to decode.
type Shape struct {
	Depth  int   // of the deepest list or object
	Values int   // about how many it has
	Weight int64 // its bytes, each counted once for every list or object around it
	Huge   bool  // it has a number that is too large for a float
}

// Measure returns the shape of a value. Text that is not JSON has some shape too.
func Measure(text []byte) (s Shape) {
	for at, depth := 0, 0; at < len(text); at++ {
		start := at
		switch c := text[at]; {
		case c == '"':
			at = StringEnd(text, at)
		case c == '{' || c == '[':
			depth++
			s.Depth, s.Values = max(s.Depth, depth), s.Values+1
		case c == '}' || c == ']':
			depth = max(depth-1, 0)
		case c == ',':
			s.Values++
		case '0' <= c && c <= '9':
			number := text[at : len(text)-len(bytes.TrimLeft(text[at:], "0123456789.eE+-"))]
			at += len(number) - 1
			if len(number) > 300 || bytes.ContainsAny(number, "eE") {
				_, err := strconv.ParseFloat(string(number), 64)
				s.Huge = s.Huge || err != nil
			}
		}
		s.Weight += int64(at+1-start) * int64(depth)
	}
	return s
}
