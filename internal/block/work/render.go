package work

import (
	"encoding/json"
	"strings"

	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/vm"
)

// Piece is a part of a plan's template: literal Text, or else the value of Expr.
type Piece struct{ Text, Expr string }

// Template writes pieces as a plan's template.
func Template(pieces []Piece) string {
	var out, text strings.Builder
	flush := func() string {
		defer text.Reset()
		return strings.ReplaceAll(text.String(), "${{", "$${{")
	}
	for _, p := range pieces {
		if text.WriteString(p.Text); p.Expr == "" {
			continue
		}
		// A dollar sign just before a hole would escape it, so it moves inside.
		literal := flush()
		bare := strings.TrimRight(literal, "$")
		if bare != literal {
			p.Expr = `"` + literal[len(bare):] + `" + ` + p.Expr
		}
		out.WriteString(bare + "${{ " + p.Expr + " }}")
	}
	return out.String() + flush()
}

// Script writes an sh call as the template of a run step, with the given pieces for each field.
func (c *Call) Script(piecesOf func(*Field) []Piece) string {
	var pieces []Piece
	source, at := strings.ReplaceAll(c.source, markEnd+markEnd+"\n", markEnd), 0
	for _, span := range mark().FindAllStringIndex(source, -1) {
		pieces, at = append(pieces, Piece{Text: source[at:span[0]]}), span[1]
		f := c.marked(source[span[0]:span[1]])
		own := piecesOf(f)
		if len(own) == 0 {
			own = []Piece{{}}
		}
		for _, p := range own {
			if p.Expr == "" {
				p.Text = f.quote(p.Text)
			}
			pieces = append(pieces, p)
		}
	}
	return Template(append(pieces, Piece{Text: source[at:]}))
}

func (f *Field) quote(text string) string {
	switch {
	case f.quoting == inDocument:
		return strings.NewReplacer(`\`, `\\`, "$", `\$`, "`", "\\`").Replace(text)
	case f.quoting == inVerbatim, text != "" && strings.Trim(text, plainBytes) == "":
		return text
	}
	return shell.Quote(text)
}

const plainBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=@%+"

// Unmarked returns the text of a script that lies outside its fields.
func (c *Call) Unmarked() string {
	return strings.Join(strings.Fields(strings.NewReplacer("\\\n", " ", markEnd, " ", "'", "", `"`, "").Replace(mark().ReplaceAllString(c.source, " "))), " ")
}

func scriptArgs(script string) map[string]json.RawMessage {
	text, _ := vm.Bytes(script).MarshalJSON() // it cannot fail
	return map[string]json.RawMessage{"script": text}
}
