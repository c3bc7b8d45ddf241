package planedit

import (
	"slices"

	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
)

// Compiler builds a skill with a plan.
type Compiler func(plan []byte) (*ir.Program, error)

// Draft is a skill's plan while it is being changed.
type Draft struct {
	*plantree.Plan
	// Program is the skill as it was written.
	Program *ir.Program

	written []byte
	compile Compiler
	steps   map[[2]string]*plantree.Step // by entry and id
}

// Open reads a plan in order to change it.
func Open(written []byte, compile Compiler) (*Draft, error) {
	program, err := compile(written)
	if err != nil {
		return nil, err
	}
	plan, _ := planfile.Parse("plan", written) // it has just compiled
	d := &Draft{Plan: plan, Program: program, written: written, compile: compile, steps: map[[2]string]*plantree.Step{}}
	// Only the compiler knows the id of a step that was written without one.
	for _, entry := range plan.Entries {
		at := map[[2]int]*plantree.Step{}
		for step := range plantree.Walk(entry.Steps) {
			at[[2]int{step.Pos.Line, step.Pos.Col}] = step
		}
		for _, info := range program.Manifest.Steps {
			if info.Skill == "" && info.Entry == entry.Name && info.Kind != ir.OperatorKind {
				d.steps[[2]string{entry.Name, info.ID}] = at[[2]int{info.Plan.Line, info.Plan.Col}]
			}
		}
	}
	return d, nil
}

// Step returns the step that runs know by an id, or nil.
func (d *Draft) Step(entry, id string) *plantree.Step { return d.steps[[2]string{entry, id}] }

// Place is where a step stands.
type Place struct {
	Entry   *plantree.Entry
	Parents []*plantree.Step // the nearest first
	List    *[]*plantree.Step
}

// Place returns where one of the plan's steps stands.
func (d *Draft) Place(step *plantree.Step) Place {
	var search func(p Place) Place
	search = func(p Place) Place {
		if slices.Contains(*p.List, step) {
			return p
		}
		for _, s := range *p.List {
			for _, list := range []*[]*plantree.Step{&s.Steps, &s.Verify, &s.Fallback} {
				if found := search(Place{p.Entry, append([]*plantree.Step{s}, p.Parents...), list}); found.List != nil {
					return found
				}
			}
		}
		return Place{}
	}
	for _, entry := range d.Entries {
		if found := search(Place{Entry: entry, List: &entry.Steps}); found.List != nil {
			return found
		}
	}
	return Place{}
}

// Build compiles the plan as it now stands.
func (d *Draft) Build() (*ir.Program, error) { return d.compile(planfile.Format(d.Plan)) }

// Text is [Patch] for the plan as it now stands.
func (d *Draft) Text() (text []byte, kept bool) { return Patch(d.written, d.Plan) }
