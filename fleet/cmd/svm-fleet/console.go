package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"
)

// console prints text that skills, scripts and models may have written, so that no terminal acts on it.
type console struct {
	out, err    io.Writer // results, and all else
	json, quiet bool
	where       string // the flags that named the fleet, for the commands that are suggested
	broken      error  // of the first write to out that failed
}

func (c *console) print(format string, args ...any) {
	if _, err := fmt.Fprintln(c.out, clean(fmt.Sprintf(format, args...))); c.broken == nil {
		c.broken = err
	}
}

func (c *console) say(format string, args ...any) {
	fmt.Fprintln(c.err, clean(fmt.Sprintf(format, args...)))
}

// note prints a line of progress.
func (c *console) note(format string, args ...any) {
	if !c.quiet {
		c.say(format, args...)
	}
}

// printJSON relies on clean's escapes being those of JSON.
func (c *console) printJSON(value any) {
	var data bytes.Buffer
	enc := json.NewEncoder(&data)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(value); err != nil {
		c.broken = err
		return
	}
	c.text(data.String())
}

func (c *console) text(text string) {
	if text != "" {
		c.print("%s", strings.TrimSuffix(text, "\n"))
	}
}

func (c *console) table(rows [][]string) {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(w, clean(oneLine(cell)), "\t")
		}
		fmt.Fprintln(w)
	}
	w.Flush()
	for line := range strings.Lines(text.String()) {
		c.print("%s", strings.TrimRight(line, " \n"))
	}
}

// clean spells out control characters, other than newline and tab.
func clean(text string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func clip(text string, width int) string {
	runes := []rune(oneLine(text))
	if len(runes) > width {
		return string(runes[:width-1]) + "…"
	}
	return string(runes)
}

// indented keeps the later lines of untrusted text from passing for svm's own.
func indented(text string) string {
	return strings.ReplaceAll(strings.TrimRight(text, "\r\n"), "\n", "\n    ")
}
