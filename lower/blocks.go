package lower

import (
	"slices"
	"strings"

	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower/internal/check"
)

// blockPlan returns the plan that does what an operator does, with its
// parameters as inputs. It has no name, description or position, so that equal
// operators give equal text.
func blockPlan(plan *plantree.Plan, op *plantree.Operator) string {
	step := &plantree.Step{Kind: ir.Run, Main: plantree.Text{Src: strings.TrimSpace(op.Run.Src)}}
	if op.Write.Src != "" {
		step = &plantree.Step{Kind: ir.Write, Main: op.Write, Text: op.Body, Format: op.Format}
	} else if op.Language == plantree.PlainText {
		step = &plantree.Step{Kind: ir.Set, Main: textExpression(op.Body)}
	}
	block := &plantree.Plan{Shape: ir.ShapeWorkflow, Needs: op.Needs, Entries: []*plantree.Entry{{Steps: []*plantree.Step{step}}}}
	var used []string
	for _, expr := range operatorHoles(op) {
		used = append(used, check.Names(expr.Src)...)
	}
	for i, f := range slices.Concat(op.Params, plan.Inputs) {
		name := plantree.Identifier(f.Name)
		hidden := slices.ContainsFunc(block.Inputs, func(in ir.Field) bool { return plantree.Identifier(in.Name) == name })
		// No input can have the name of the run's task or arguments, which then supply the value.
		if !hidden && name != "task" && name != "arguments" && (i < len(op.Params) || slices.Contains(used, name)) {
			typ := *f.Type
			typ.Description = ""
			block.Inputs = append(block.Inputs, ir.Field{Name: f.Name, Type: &typ})
		}
	}
	return string(planfile.Format(block))
}

// textExpression returns the expression that has a template's text. It does
// without type(), which is a common name for a parameter.
func textExpression(template plantree.Text) plantree.Text {
	return plantree.Text{Src: `"".join([v if v == "%s" % (v,) else json.encode(v) for v in ` + pieces(template) + ` if v != None])`}
}
