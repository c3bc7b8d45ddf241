package runner

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/planner"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
	"github.com/svm/svm/vm"
)

// plannerOrigin marks a run of the planner. No skill on disk can claim it,
// since their origins are absolute paths.
const plannerOrigin = "svm:plan"

// readSkill reads a skill from its folder, or from the module that packs it.
func (r *Runner) readSkill(path string) (*skill.Skill, error) {
	if !isModule(path) {
		return skill.Load(path)
	}
	built, _, err := r.extract(Ref{Path: path})
	if err != nil {
		return nil, err
	}
	return skill.Parse(built.Name(), built.Program.Files)
}

// Plan starts a run in which a model writes the plan of the skill at path, and
// saves it at output if that is set. Unless afresh, a plan that a model wrote
// earlier, at output or where a build would find it, is brought up to date.
func (r *Runner) Plan(ctx context.Context, path, output string, afresh bool, start Start) (*Report, error) {
	target, err := r.readSkill(path)
	if err != nil {
		return nil, err
	}
	var previous []byte
	if !afresh {
		if previous, err = r.previousPlan(target, path, output); err != nil {
			return nil, err
		}
	}
	if output != "" {
		if output, err = filepath.Abs(output); err != nil {
			return nil, err
		}
	}
	program, err := planner.Program(target.Name, target.Files)
	if err != nil {
		return nil, err
	}
	start.Inputs = map[string]json.RawMessage{}
	for name, value := range map[string]string{"previous": string(previous), "path": output} {
		start.Inputs[name], _ = json.Marshal(value) // a string always marshals
	}
	return r.Exec(ctx, r.newSkill(program, plannerOrigin, Ref{Path: plannerOrigin}), start)
}

func (r *Runner) previousPlan(target *skill.Skill, path, output string) ([]byte, error) {
	if info, err := os.Stat(output); err == nil && info.Size() > 0 {
		plan, err := readFile(output, maxPlan, ir.EPlan)
		if err == nil && !planner.Updatable(plan) {
			err = ir.Errorf(ir.EUsage, "%s is already there, and records no rules to bring up to date", Quote(output)).Hintf("add --force to replace it")
		}
		return plan, err
	}
	if own := target.File(lower.PlanFile); own != nil {
		return own.Data, nil
	}
	return r.savedPlan(originOf(path))
}

// Planned returns the result of a planner's run that is done, or else nil.
func (r *Report) Planned() *planner.Result {
	var result planner.Result
	if r.Outcome != vm.Done || r.Skill == nil || r.Skill.Origin != plannerOrigin || json.Unmarshal(r.Output, &result) != nil {
		return nil
	}
	return &result
}

// Derive returns, as YAML, the plan that a skill's Markdown gives by itself,
// and whether the skill has a plan of its own.
func (r *Runner) Derive(path string) (plan []byte, hasPlan bool, err error) {
	source, err := r.readSource(path)
	if err != nil {
		return nil, false, err
	}
	plan, err = lower.Derive(source)
	return plan, source.HasPlan(), err
}

// PlanPath returns the file in the store that holds the plan of a skill that has none of its own.
func (r *Runner) PlanPath(path string) (string, error) {
	if isModule(path) {
		return "", ir.Errorf(ir.EUsage, "%s is already compiled, so a saved plan would not be used", path).
			Hintf("name the skill's folder instead")
	}
	return r.Store.PlanPath(originOf(path)), nil
}

// savedPlan returns the store's plan for the skill in a folder, or nil.
func (r *Runner) savedPlan(origin string) ([]byte, error) {
	plan, err := disk.ReadRegular(r.Store.PlanPath(origin), maxPlan)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return plan, disk.Explain(ir.EStore, "read", r.Store.PlanPath(origin), err)
}

// SavePlan puts a plan at [Runner.PlanPath].
func (r *Runner) SavePlan(path string, plan []byte) error {
	return r.Store.PutPlan(originOf(path), plan)
}

// HasPlan reports, without reading the skill at path, whether it may have a
// plan other than the one that its Markdown gives.
func (r *Runner) HasPlan(path string) bool {
	origin := originOf(path)
	return isModule(path) || disk.Exists(filepath.Join(origin, lower.PlanFile)) || disk.Exists(r.Store.PlanPath(origin))
}
