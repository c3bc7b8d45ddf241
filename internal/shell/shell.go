// Package shell knows what bash will make of a script. [Bind] puts values into
// one as data, [Analyse] says what one does, and a [Guard] holds one to never
// rules and to a list of programs. Nothing here runs a script.
package shell

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
)

// Reserved begins the name of every variable and function that svm adds to a
// script. They are no part of the state that one script leaves to the next.
const Reserved = "__svm_"

// MaxScript bounds the bytes of a script that is bound or analysed.
const MaxScript = 1 << 20

// maxBrackets bounds nesting, for which the parser recurses.
const maxBrackets = 1000

// Error is a script that does not parse, or a hole that cannot be data.
type Error struct {
	// Hole is the index of the hole at fault, or -1.
	Hole int
	// Offset counts bytes into the literal with index Literal. For a hole, that
	// is the end of the literal before it. [Analyse] has just the one literal.
	Literal, Offset int
	Message, Hint   string
}

func (e *Error) Error() string { return e.Message }

// In returns the error at its place in the template that the script came from.
func (e *Error) In(template plantree.Text) *ir.Error {
	err := &ir.Error{Code: ir.EPlan, Message: e.Message, Hint: e.Hint, Pos: template.Pos}
	literals, holes, splitErr := template.Split()
	switch {
	case splitErr != nil || e.Literal >= len(literals):
	case e.Hole >= 0:
		err.Pos = holes[e.Hole].Pos
	default:
		at := 0
		for i, hole := range holes[:e.Literal] {
			at += len(plantree.Escape(literals[i]))
			at += strings.Index(template.Src[at:], hole.Src) + len(hole.Src)
			at += strings.Index(template.Src[at:], "}}") + len("}}")
		}
		before := literals[e.Literal][:min(e.Offset, len(literals[e.Literal]))]
		err.Pos = template.PosAt(min(at+len(plantree.Escape(before)), len(template.Src)))
	}
	return err
}

func parse(script string) (*syntax.File, *Error) {
	if len(script) > MaxScript {
		return nil, &Error{Hole: -1, Message: "the script is longer than 1 MiB", Hint: "move its data into a file"}
	}
	depth := 0
	for i := range len(script) {
		switch script[i] {
		case 0:
			return nil, &Error{Hole: -1, Offset: i, Message: "the script holds a NUL byte", Hint: "remove it"}
		case '(', '{':
			if depth++; depth > maxBrackets {
				return nil, &Error{Hole: -1, Offset: i, Message: "the script nests more than 1000 brackets", Hint: "move its data into a file"}
			}
		case ')', '}':
			depth = max(depth-1, 0)
		}
	}
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(script), "")
	if err == nil {
		return file, nil
	}
	var pos syntax.Pos
	if e, ok := errors.AsType[syntax.ParseError](err); ok {
		pos = e.Pos
	} else if e, ok := errors.AsType[syntax.LangError](err); ok {
		pos = e.Pos
	}
	return nil, &Error{
		Hole:    -1,
		Offset:  min(int(pos.Offset()), len(script)),
		Message: "the script is not valid bash: " + strings.TrimPrefix(err.Error(), pos.String()+": "),
	}
}

// Quote returns the bash word that stands for text, which must hold no NUL.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// among reports whether word is in a list of words with a space between each.
// Tables are kept in this form so that they cost nothing when svm starts.
func among(word, list string) bool {
	if word == "" || strings.Contains(word, " ") {
		return false
	}
	for at := 0; ; at++ {
		i := strings.Index(list[at:], word)
		if i < 0 {
			return false
		}
		at += i
		if end := at + len(word); (at == 0 || list[at-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return true
		}
	}
}
