package lower

import (
	"cmp"
	"slices"
	"strings"

	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower/internal/check"
)

// blockSkill stands in for the skill of a block, which belongs to none.
const blockSkill = "---\nname: block\ndescription: One operator of a skill.\n---\n"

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
	used := namesIn(operatorHoles(op))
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

func namesIn(exprs []plantree.Text) (names []string) {
	for _, expr := range exprs {
		names = append(names, check.Names(expr.Src)...)
	}
	return names
}

// textExpression returns the expression that has a template's text.
func textExpression(template plantree.Text) plantree.Text {
	return plantree.Text{Src: `"".join([v if type(v) == "string" else json.encode(v) for v in ` + pieces(template) + ` if v != None])`}
}

// CompileBlock compiles an operator of p as a program of its own. That depends
// only on what the operator does, so equal operators of different skills give
// one program. If it uses its skill's files, it holds them.
func CompileBlock(p *ir.Program, operator *ir.StepInfo) (*ir.Program, error) {
	plan, _ := planfile.Parse(PlanFile, []byte(operator.Block))
	if plan == nil || len(plan.Entries) != 1 || len(plan.Entries[0].Steps) != 1 {
		return nil, ir.Errorf(ir.EPlan, "operator %s has no plan of its own", operator.ID).Hintf("build the skill again")
	}
	used := namesIn(operands(plan.Entries[0].Steps[0]))
	quotes := slices.ContainsFunc(used, func(name string) bool { return name == "section" || name == "relevant" || name == "index" })
	root := ""
	if operator.Skill != "" {
		root = callsFolder + operator.Skill + "/"
	}
	var files []ir.File
	for _, f := range p.Files {
		path, own := strings.CutPrefix(f.Path, root)
		if f.Path = path; own && path != PlanFile && (quotes || path != skill.MainFile && slices.Contains(used, "skill_dir")) {
			files = append(files, f)
		}
	}
	if !quotes {
		files = append(files, ir.File{Path: skill.MainFile, Data: []byte(blockSkill)})
	}
	source, err := FromFiles(cmp.Or(operator.Skill, p.Manifest.Name), files)
	if err != nil {
		return nil, err
	}
	block, _, err := Compile(source, Options{Plan: []byte(operator.Block)})
	if err != nil {
		return nil, err
	}
	// The skill that it came from says whether its command is foreign.
	block.Manifest.Steps[0].Foreign = false
	return block, nil
}
