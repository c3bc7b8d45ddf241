package vm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"
)

// Bytes is a string that need not be UTF-8. In JSON, each byte that is not
// travels as a lone surrogate from \udc80 to \udcff, so that a file in any
// encoding passes through a run unchanged.
type Bytes string

// MarshalJSON writes b as a JSON string.
func (b Bytes) MarshalJSON() ([]byte, error) { return b.appendJSON(nil), nil }

func (b Bytes) appendJSON(out []byte) []byte {
	out = append(slices.Grow(out, len(b)+len(b)/8+8), '"')
	for i := 0; i < len(b); {
		r, size := utf8.DecodeRuneInString(string(b[i:]))
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', b[i])
		case r == '\n':
			out = append(out, '\\', 'n')
		case r < ' ':
			out = fmt.Appendf(out, `\u%04x`, r)
		case r == utf8.RuneError && size == 1:
			out = fmt.Appendf(out, `\udc%02x`, b[i])
		default:
			out = append(out, b[i:i+size]...)
		}
		i += size
	}
	return append(out, '"')
}

// isPlainString reports whether a JSON value is a string that stands for the bytes between its quotes.
func isPlainString(value []byte) bool {
	return len(value) >= 2 && value[0] == '"' && bytes.IndexByte(value, '\\') < 0 && utf8.Valid(value)
}

// UnmarshalJSON reads a JSON string.
func (b *Bytes) UnmarshalJSON(data []byte) error {
	if isPlainString(data) {
		*b = Bytes(data[1 : len(data)-1])
		return nil
	}
	if !bytes.HasPrefix(data, []byte(`"`)) || !bytes.Contains(data, []byte(`\udc`)) {
		return json.Unmarshal(data, (*string)(b))
	}
	// encoding/json would turn lone surrogates into U+FFFD, so it is given only
	// the stretches between them.
	var out []byte
	start, paired := 1, false
	flush := func(end int) error {
		var text string
		err := json.Unmarshal(fmt.Appendf(nil, `"%s"`, data[start:end]), &text)
		out = append(out, text...)
		return err
	}
	for i := 1; i < len(data)-1; i++ {
		afterHigh := paired
		paired = false
		if data[i] != '\\' {
			continue
		}
		if i++; data[i] != 'u' || i+5 >= len(data) {
			continue
		}
		unit, _ := strconv.ParseUint(string(data[i+1:i+5]), 16, 16) // flush reports a bad escape
		paired = unit >= 0xd800 && unit < 0xdc00
		if unit >= 0xdc80 && unit <= 0xdcff && !afterHigh {
			if err := flush(i - 1); err != nil {
				return err
			}
			out, start = append(out, byte(unit)), i+5
		}
		i += 4
	}
	err := flush(len(data) - 1)
	*b = Bytes(out)
	return err
}

// escapeStrayBytes returns a copy of JSON in which the bytes that are not UTF-8 are
// escaped as in [Bytes]. encoding/json lets them through in raw values, and would
// later change them in a journal that is saved as JSON.
func escapeStrayBytes(text []byte) []byte {
	if utf8.Valid(text) {
		return bytes.Clone(text)
	}
	var out []byte
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			out = fmt.Appendf(out, `\udc%02x`, text[0])
		} else {
			out = append(out, text[:size]...)
		}
		text = text[size:]
	}
	return out
}
