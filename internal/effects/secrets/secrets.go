// Package secrets keeps the values of secret variables inside effects. The
// guest holds references, which [Vault.Expand] turns into values on the way
// out, and what comes back is redacted.
package secrets

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/svm/svm/internal/plainjson"
)

// minEncoded is the shortest secret whose encodings are looked for. Those of a
// shorter one would match by chance.
const minEncoded = 6

// A form is one way in which a secret can appear.
type form struct {
	name    string
	text    string
	wraps   bool   // tools break it into lines
	ref     string // stands for text, and expands to it
	blanked string // stands for text, and expands to nothing
}

// A Vault holds a run's secrets. It is safe for concurrent use.
type Vault struct {
	forms   []form // longest first
	refs    map[string]string
	starts  *[1 << 16]bool // the first two bytes of each form
	longest int            // the most bytes that one match can span
}

// New returns a vault for values by name. References depend on salt and not on
// the values: they hold across a run's processes, and text from outside the run
// cannot contain one.
func New(values map[string]string, salt string) *Vault {
	v := &Vault{refs: map[string]string{}}
	for name, value := range values {
		if value == "" {
			continue
		}
		tag := sha256.Sum256([]byte(salt + "\x00" + name))
		for i, f := range encodings(value) {
			f.name, f.ref = name, fmt.Sprintf("svm_secret_%s_%d_%x", name, i, tag[:6])
			f.blanked = "[secret " + name + "]"
			if i == 0 {
				v.refs[name] = f.ref
			} else {
				f.blanked = fmt.Sprintf("[secret %s, form %d]", name, i)
			}
			v.forms = append(v.forms, f)
		}
	}
	if len(v.forms) == 0 {
		return v
	}
	slices.SortFunc(v.forms, func(a, b form) int {
		if len(a.text) != len(b.text) {
			return len(b.text) - len(a.text)
		}
		return strings.Compare(a.ref, b.ref)
	})
	v.longest, v.starts = 3*len(v.forms[0].text), new([1 << 16]bool)
	for _, f := range v.forms {
		for next := range 256 {
			if len(f.text) == 1 || byte(next) == f.text[1] || f.wraps && isBreak(byte(next)) {
				v.starts[int(f.text[0])<<8|next] = true
			}
		}
	}
	return v
}

// encodings returns a value, first as it is and then as common tools print it.
func encodings(value string) []form {
	forms := []form{{text: value}}
	add := func(text string, wraps bool) {
		if len(text) >= minEncoded && !slices.ContainsFunc(forms, func(f form) bool { return f.text == text }) {
			forms = append(forms, form{text: text, wraps: wraps})
		}
	}
	if len(value) < minEncoded {
		return forms
	}
	add(strings.TrimSpace(value), false)
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		// Inside longer text, such as user:password, a value can start at any of three
		// offsets in a group. The characters at its edges depend on its neighbours.
		for offset := range 3 {
			text := encoding.EncodeToString(append(make([]byte, offset), value...))
			add(text[(offset*8+5)/6:(offset+len(value))*8/6], true)
		}
	}
	add(hex.EncodeToString([]byte(value)), true)
	add(strings.ToUpper(hex.EncodeToString([]byte(value))), true)
	add(url.QueryEscape(value), false)
	add(url.PathEscape(value), false)
	add(EscapeURL(value), false)
	add(EscapeJSON(value), false)
	html, _ := json.Marshal(value) // a string always marshals
	add(string(html[1:len(html)-1]), false)
	add(strings.ReplaceAll(EscapeJSON(value), "/", `\/`), false)
	add(strings.ReplaceAll(value, "'", `'\''`), false) // as set -x prints it
	// A key of several lines is often shown a line at a time.
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= 16 && !strings.HasPrefix(line, "-----") {
			add(line, false)
		}
	}
	return forms
}

// EscapeURL makes a value fit any part of a URL after the host, or a form.
func EscapeURL(value string) string { return strings.ReplaceAll(url.QueryEscape(value), "+", "%20") }

// EscapeJSON makes a value fit inside a JSON string.
func EscapeJSON(value string) string {
	quoted := plainjson.Of(value)
	return string(quoted[1 : len(quoted)-1])
}

// Empty reports whether there is no secret to keep.
func (v *Vault) Empty() bool { return len(v.forms) == 0 }

// Reference returns what the guest holds in place of a secret, or "" if its value is empty.
func (v *Vault) Reference(name string) string { return v.refs[name] }

// Adopt makes a reference that another host gave the run stand for its secret
// here too. It must be called before the vault is in use.
func (v *Vault) Adopt(ref string) {
	for _, f := range v.forms {
		prefix := "svm_secret_" + f.name + "_0_"
		if f.ref == v.refs[f.name] && f.ref != ref && len(ref) == len(f.ref) && strings.HasPrefix(ref, prefix) {
			f.ref = ref
			v.forms = append(v.forms, f) // after the vault's own, which redaction finds first
			return
		}
	}
}

// Named returns the secrets that text refers to.
func (v *Vault) Named(text string) (names []string) {
	for _, f := range v.forms {
		if strings.Contains(text, f.ref) && !slices.Contains(names, f.name) {
			names = append(names, f.name)
		}
	}
	return names
}

// Expand replaces references by values, passed through escape unless it is nil.
func (v *Vault) Expand(text string, escape func(string) string) string {
	for _, f := range v.forms {
		if value := f.text; strings.Contains(text, f.ref) {
			if escape != nil {
				value = escape(value)
			}
			text = strings.ReplaceAll(text, f.ref, value)
		}
	}
	return text
}

// Blanked reports whether text may hold what [Vault.Redact] leaves.
func (v *Vault) Blanked(text string) bool { return !v.Empty() && strings.Contains(text, "[secret ") }

// Restore undoes [Vault.Redact] in text for the secrets that original holds, so
// that editing a file does not destroy a secret in it.
func (v *Vault) Restore(text, original string) string {
	redacted := v.Redact(original)
	for _, f := range v.forms {
		if strings.Count(redacted, f.blanked) > strings.Count(original, f.blanked) {
			text = strings.ReplaceAll(text, f.blanked, f.text)
		}
	}
	return text
}
