package secrets

import "io"

// Redact replaces each secret in text by a mark that names it. Marks are inert:
// output that a model copies into a command or a report stays redacted.
func (v *Vault) Redact(text string) string {
	return v.replace(text, func(f *form) string { return f.blanked })
}

// Conceal replaces each secret in text by a reference, which [Vault.Expand] undoes.
func (v *Vault) Conceal(text string) string {
	return v.replace(text, func(f *form) string { return f.ref })
}

func (v *Vault) replace(text string, with func(*form) string) string {
	if v.Empty() {
		return text
	}
	out, _ := v.scan(nil, []byte(text), len(text), with)
	return string(out)
}

// scan appends data to out, replacing the matches that start before end. It
// returns how much of data it took, which is end or more.
func (v *Vault) scan(out, data []byte, end int, with func(*form) string) ([]byte, int) {
	copied, i := 0, 0
	for i < end {
		if i+1 < len(data) && !v.starts[uint16(data[i])<<8|uint16(data[i+1])] {
			i++
			continue
		}
		f, size := v.match(data[i:])
		if f == nil {
			i++
			continue
		}
		out = append(append(out, data[copied:i]...), with(f)...)
		i += size
		copied = i
	}
	return append(out, data[copied:i]...), i
}

// match returns the longest form that data starts with, and the bytes that it spans.
func (v *Vault) match(data []byte) (*form, int) {
	data = data[:min(len(data), v.longest)]
	for n := range v.forms {
		f := &v.forms[n]
		i, j := 0, 0
		for ; i < len(data) && j < len(f.text); i++ {
			if data[i] == f.text[j] {
				j++
			} else if j == 0 || !f.wraps || !isBreak(data[i]) {
				break
			}
		}
		if j == len(f.text) {
			return f, i
		}
	}
	return nil, 0
}

func isBreak(c byte) bool { return c == '\n' || c == '\r' }

// A Writer redacts a stream, wherever its writes are divided.
type Writer struct {
	vault     *Vault
	to        io.Writer
	held, out []byte
}

// Writer returns a writer that redacts into to. Flush it at the end.
func (v *Vault) Writer(to io.Writer) *Writer { return &Writer{vault: v, to: to} }

func (w *Writer) Write(p []byte) (int, error) {
	if w.vault.Empty() {
		return w.to.Write(p)
	}
	w.held = append(w.held, p...)
	return len(p), w.emit(len(w.held) - w.vault.longest)
}

// Flush writes what was held back because a secret might have started in it.
func (w *Writer) Flush() error { return w.emit(len(w.held)) }

func (w *Writer) emit(end int) error {
	if end <= 0 {
		return nil
	}
	var taken int
	w.out, taken = w.vault.scan(w.out[:0], w.held, end, func(f *form) string { return f.blanked })
	w.held = w.held[:copy(w.held, w.held[taken:])]
	_, err := w.to.Write(w.out)
	return err
}
