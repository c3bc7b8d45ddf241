// Package operator makes a program of its own, a block, out of an operator of a compiled skill.
package operator

import (
	"cmp"
	"slices"
	"strings"

	"github.com/svm/svm/internal/planedit"
	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
)

// blockSkill stands in for the skill of a block, which belongs to none.
const blockSkill = "---\nname: block\ndescription: One operator of a skill.\n---\n"

// Compile compiles an operator of p as a program of its own. That depends
// only on what the operator does, so equal operators of different skills give
// one program. If it uses its skill's files, it holds them.
func Compile(p *ir.Program, operator *ir.StepInfo) (*ir.Program, error) {
	plan, _ := planfile.Parse(lower.PlanFile, []byte(operator.Block))
	if plan == nil || len(plan.Entries) != 1 || len(plan.Entries[0].Steps) != 1 {
		return nil, ir.Errorf(ir.EPlan, "operator %s has no plan of its own", operator.ID).Hintf("build the skill again")
	}
	used := planedit.Uses(plan.Entries[0].Steps[0])
	quotes := slices.ContainsFunc(used, func(name string) bool { return name == "section" || name == "relevant" || name == "index" })
	root := ""
	if operator.Skill != "" {
		root = skill.CallsFolder + operator.Skill + "/"
	}
	var files []ir.File
	for _, f := range p.Files {
		path, own := strings.CutPrefix(f.Path, root)
		if f.Path = path; own && path != lower.PlanFile && (quotes || path != skill.MainFile && slices.Contains(used, "skill_dir")) {
			files = append(files, f)
		}
	}
	if !quotes {
		files = append(files, ir.File{Path: skill.MainFile, Data: []byte(blockSkill)})
	}
	source, err := lower.FromFiles(cmp.Or(operator.Skill, p.Manifest.Name), files)
	if err != nil {
		return nil, err
	}
	block, _, err := lower.Compile(source, lower.Options{Plan: []byte(operator.Block)})
	if err != nil {
		return nil, err
	}
	// The skill that it came from says whether its command is foreign.
	block.Manifest.Steps[0].Foreign = false
	return block, nil
}
