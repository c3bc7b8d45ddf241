package lower

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/svm/svm/internal/block/template"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
)

// operatorHoles returns the expressions that an operator evaluates.
func operatorHoles(op *plantree.Operator) []plantree.Text {
	if op.Language == plantree.PlainText {
		return holes(op.Write, op.Body)
	}
	return holes(op.Run)
}

// operator writes the function that makes an operator's tool.
func (g *generator) operator(n int, p placed) {
	op := p.operator
	s := newScope(p.unit, nil, p.unit.plan.Inputs)
	for _, param := range op.Params {
		s.names[plantree.Identifier(param.Name)] = fmt.Sprintf("_args[%s]", quote(param.Name))
	}
	g.current = n
	description := cmp.Or(op.Description, firstLine(cmp.Or(op.Body.Src, op.Run.Src)))
	tool := fmt.Sprintf("%d, %s, %s, %s", n, quote(op.Name), quote(description), g.schema(objectOf(op.Params)))
	var result string
	switch {
	case op.Write.Src != "":
		result = fmt.Sprintf("_write(%s, %s) or {}", text(op.Write), escaped(op.Body, op.Format))
		tool = fmt.Sprintf("_text_operator(%s, %q, _bind)", tool, ir.ImportWrite)
	case op.Language == plantree.PlainText:
		result = fmt.Sprintf(`{"text": %s}`, text(op.Body))
		tool = fmt.Sprintf("_text_operator(%s, %q, _bind)", tool, ir.ImportFile)
	default:
		script, values := g.script(op.Run, op, s)
		result, tool = script+", "+values, "_operator("+tool+", _bind)"
	}
	g.block(fmt.Sprintf("def _operator_%d(_in):", n), func() {
		g.block("def _bind(_args):", func() {
			g.function(fmt.Sprintf("_script_%d", n), s, operatorHoles(op), func() { g.line("return %s", result) })
			g.line("return _script_%d()", n)
		})
		g.line("return %s", tool)
	})
}

// escaped is [pieces] for a checked text whose values are escaped for a format.
func escaped(body plantree.Text, format string) string {
	if format == "" {
		return pieces(body)
	}
	literals, found, _ := body.Split()
	divided, _ := template.Escape(format, literals)
	return listOf(divided, func(piece template.Piece) string {
		if piece.Encoding == template.AsValue {
			return "_data(" + expression(found[piece.Holes[0]]) + ")"
		}
		var items []string
		for i, literal := range piece.Literals {
			if items = append(items, quote(literal)); i < len(piece.Holes) {
				items = append(items, expression(found[piece.Holes[i]]))
			}
		}
		joined := "_join([" + strings.Join(items, ", ") + "])"
		if piece.Encoding == template.AsString {
			return "_data(" + joined + ")"
		}
		return joined
	})
}
