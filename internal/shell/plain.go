package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Plain returns the arguments of a script that is one program with words that
// bash would only unquote, if a [Watch] would have nothing to decide about it.
// Otherwise it returns nil. The shell must have no functions.
func (g *Guard) Plain(script string) []string {
	if len(g.rules) > 0 || strings.ContainsAny(script, "\\\r$`|<>") {
		return nil
	}
	file, err := parse(script)
	if err != nil || len(file.Stmts) != 1 {
		return nil
	}
	stmt := file.Stmts[0]
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || stmt.Negated || stmt.Background || len(call.Assigns) > 0 {
		return nil
	}
	argv := make([]string, len(call.Args))
	for i, word := range call.Args {
		if argv[i], ok = plainText(word); !ok {
			return nil
		}
	}
	name := path.Base(argv[0])
	startsOthers := name == "find" || findWrapper(name) != nil || among(name, shells)
	if among(name, builtins) || g.limited && (startsOthers || !among(name, free) && !slices.Contains(g.programs, name)) {
		return nil
	}
	return argv
}

// plainText returns a word's text, unless bash might expand it. The word holds no
// backslash, dollar or backquote.
func plainText(word *syntax.Word) (text string, ok bool) {
	for _, part := range word.Parts {
		switch p := part.(type) {
		case *syntax.SglQuoted:
			text += p.Value
		case *syntax.DblQuoted:
			for _, inner := range p.Parts {
				lit, ok := inner.(*syntax.Lit)
				if !ok {
					return "", false
				}
				text += lit.Value
			}
		case *syntax.Lit:
			text += p.Value
			// A tilde means home at the start, and after the = or a : of what looks like an assignment.
			if strings.ContainsAny(p.Value, "*?[{") || strings.Contains(p.Value, "~") && (text[0] == '~' || strings.Contains(text, "=")) {
				return "", false
			}
		default:
			return "", false
		}
	}
	return text, true
}
