// Package term is svm's side of the terminal: it prints untrusted text as text,
// and asks a person for values by their type.
package term

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	xterm "golang.org/x/term"
)

// Printer writes to one stream. The only control sequences that it sends are its own.
type Printer struct {
	w        io.Writer
	terminal bool
	escapes  bool // the stream understands control sequences
	colour   bool
	status   bool // a status line is showing
	err      error
}

// NewPrinter returns a printer for w, with colour if w is a terminal and NO_COLOR is not set.
func NewPrinter(w io.Writer) *Printer {
	p := &Printer{w: w}
	if file, ok := w.(*os.File); ok && IsTerminal(file) {
		p.terminal = true
		p.escapes = os.Getenv("TERM") != "dumb" && enableEscapes(file)
		p.colour = p.escapes && os.Getenv("NO_COLOR") == ""
	}
	return p
}

// IsTerminal reports whether a file is a terminal.
func IsTerminal(file *os.File) bool { return xterm.IsTerminal(int(file.Fd())) }

// Terminal reports whether the printer writes to a terminal.
func (p *Printer) Terminal() bool { return p.terminal }

// Err returns the first error in writing.
func (p *Printer) Err() error { return p.err }

// Style is a way to set text off.
type Style string

// The styles, as SGR parameters.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "1;31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Styled is an argument of [Printer.Printf] that has a style.
type Styled struct {
	style Style
	text  string
}

// Of returns text in the style.
func (s Style) Of(text string) Styled { return Styled{s, text} }

func (s Styled) String() string { return s.text }

// Printf is [fmt.Fprintf] with every argument but numbers passed through [Clean].
func (p *Printer) Printf(format string, args ...any) {
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case int, float64:
			safe[i] = arg
		case Styled:
			safe[i] = Clean(arg.text)
			if p.colour && arg.style != Plain {
				safe[i] = fmt.Sprintf("\x1b[%sm%s\x1b[0m", arg.style, safe[i])
			}
		default:
			safe[i] = Clean(fmt.Sprint(arg))
		}
	}
	p.write(fmt.Sprintf(format, safe...))
}

// Text prints text, if there is any, and ends its last line.
func (p *Printer) Text(text string) {
	if text != "" {
		p.Printf("%s\n", strings.TrimSuffix(Clean(text), "\n"))
	}
}

// Status shows a short line until the next thing is printed. Only a terminal shows it.
func (p *Printer) Status(text string) {
	if p.escapes {
		p.write(Clean(Clip(text, 60)))
		p.status = true
	}
}

// ClearStatus removes the status line.
func (p *Printer) ClearStatus() { p.write("") }

func (p *Printer) write(text string) {
	if p.status {
		text, p.status = "\r\x1b[K"+text, false
	}
	if text == "" {
		return
	}
	if _, err := io.WriteString(p.w, text); p.err == nil {
		p.err = err
	}
}

// JSON prints one value, on one line unless it goes to a terminal.
func (p *Printer) JSON(value any) error {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if p.terminal {
		enc.SetIndent("", "  ")
	}
	if err := enc.Encode(value); err != nil {
		return err
	}
	// The encoder lets DEL, the C1 controls and the bidirectional ones through.
	// They can only stand in strings, where their escapes mean the same.
	var out strings.Builder
	for _, r := range buf.String() {
		if active(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	p.write(out.String())
	return nil
}

// Table prints rows in aligned columns, one line each. A cell is a string or a [Styled].
func (p *Printer) Table(indent string, rows [][]any) {
	var widths []int
	cells := make([][]Styled, len(rows))
	for y, row := range rows {
		for x, value := range row {
			cell, ok := value.(Styled)
			if !ok {
				cell.text = fmt.Sprint(value)
			}
			// Leading spaces show nesting.
			nesting := len(cell.text) - len(strings.TrimLeft(cell.text, " "))
			cell.text = cell.text[:nesting] + Clean(OneLine(cell.text))
			cells[y] = append(cells[y], cell)
			if x == len(widths) {
				widths = append(widths, 0)
			}
			widths[x] = max(widths[x], utf8.RuneCountInString(cell.text))
		}
	}
	for _, row := range cells {
		format, args, gap := "", []any{}, indent
		for x, cell := range row {
			if cell.text != "" {
				format, args, gap = format+gap+"%s", append(args, cell), ""
			}
			if widths[x] > 0 {
				gap += strings.Repeat(" ", widths[x]-utf8.RuneCountInString(cell.text)+2)
			}
		}
		p.Printf(format+"\n", args...)
	}
}

// active reports whether a terminal would act on r instead of showing it.
func active(r rune) bool {
	return r != '\n' && r != '\t' && unicode.IsControl(r) || r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r)
}

// Clean spells out control characters, other than newline and tab, and bytes that are not UTF-8.
func Clean(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, active) {
		return text
	}
	var out strings.Builder
	for text = strings.ReplaceAll(text, "\r\n", "\n"); text != ""; {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case size == 1 && (r == utf8.RuneError || active(r)):
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case active(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

// OneLine joins the lines of text, so that it cannot pass for a line of svm's own.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Clip returns text as one line of at most width characters.
func Clip(text string, width int) string {
	runes := []rune(OneLine(text))
	if len(runes) > width {
		return string(runes[:width-1]) + "…"
	}
	return string(runes)
}
