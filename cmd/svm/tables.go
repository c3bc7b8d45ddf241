package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
)

// heading starts a part of the output.
func heading(p *term.Printer, title string) { p.Printf("\n%s\n", term.Bold.Of(term.OneLine(title))) }

// table prints rows under a heading, if there are any.
func table(p *term.Printer, title string, rows [][]any) {
	if len(rows) > 0 {
		heading(p, title)
		p.Table("  ", rows)
	}
}

// line writes a position without its column.
func line(pos ir.Pos) string { return ir.Pos{File: pos.File, Line: pos.Line}.String() }

func lineLabel(line int) string {
	if line == 0 {
		return ""
	}
	return fmt.Sprint("line ", line)
}

// heads returns a table's first row.
func heads(names ...string) (row []any) {
	for _, name := range names {
		row = append(row, term.Dim.Of(name))
	}
	return row
}

func counted(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

// tilde shortens a path in the home folder.
func tilde(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, home+string(filepath.Separator)) {
		return "~" + path[len(home):]
	}
	return path
}
