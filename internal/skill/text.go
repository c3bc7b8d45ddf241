package skill

import (
	"strings"
	"unicode/utf8"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/ir"
)

// decode returns a file's text with LF line ends and no byte order mark.
func decode(f *ir.File) (string, *ir.Error) {
	text := strings.TrimLeft(string(disk.Text(f.Data)), "\ufeff")
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if at := strings.IndexByte(text, 0); at >= 0 {
		return "", ir.Errorf(ir.ESkill, "the file holds a zero byte, so it is binary, or UTF-16 without a byte order mark").
			At(posAt(f.Path, text, at)).Hintf("a skill is Markdown text; save it as UTF-8")
	}
	if !utf8.ValidString(text) {
		at := 0
		for {
			r, n := utf8.DecodeRuneInString(text[at:])
			if r == utf8.RuneError && n == 1 {
				break
			}
			at += n
		}
		return "", ir.Errorf(ir.ESkill, "the file is not UTF-8 text (byte 0x%02X)", text[at]).
			At(posAt(f.Path, text, at)).Hintf("save it as UTF-8")
	}
	return text, nil
}

// plainSpaces replaces the no-break spaces that text pasted from a web page
// brings, which neither Markdown nor bash takes for spaces. One in quotes may be meant.
func plainSpaces(text string) string {
	if !strings.Contains(text, "\u00a0") {
		return text
	}
	var quote rune
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote == 0 && r == '\u00a0':
			return ' '
		}
		return r
	}, text)
}

func checkSize(file, text string) *ir.Error {
	if len(text) <= maxMarkdown {
		return nil
	}
	return ir.Errorf(ir.ELimit, "a Markdown file may hold at most %s", size(maxMarkdown)).
		At(ir.Pos{File: file}).Hintf("move part of it to further files")
}

func posAt(file, text string, offset int) ir.Pos {
	return ir.Pos{File: file, Line: 1 + strings.Count(text[:offset], "\n")}
}

// lineAt returns the line that starts at offset, without its end, and the offset of the next.
func lineAt(text string, offset int) (line string, next int) {
	line, _, found := strings.Cut(text[offset:], "\n")
	if !found {
		return line, len(text)
	}
	return line, offset + len(line) + 1
}
