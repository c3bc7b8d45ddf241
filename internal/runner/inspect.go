package runner

import (
	"slices"
	"strings"

	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/ir"
)

// Inspection says what a program does and asks for. Its JSON form is what other programs rely on.
type Inspection struct {
	Name         string          `json:"name"`
	Description  string          `json:"description"`
	Shape        string          `json:"shape"`
	Program      string          `json:"program"`
	Derived      bool            `json:"derived"`
	Inputs       ir.Fields       `json:"inputs"`  // of the default entry, or else those that all entries share
	Entries      []string        `json:"entries"` // the names that --entry takes
	Imports      []string        `json:"imports"`
	Caps         []string        `json:"caps"`
	AllowedTools []string        `json:"allowed_tools"`
	Commands     []ir.Command    `json:"commands"`
	Diagnostics  []ir.Diagnostic `json:"diagnostics"`
	Operations   []Operation     `json:"operations"`
	Steps        []Step          `json:"steps"`
	Never        []ir.Never      `json:"never"`
	Needs        ir.Needs        `json:"needs"`
}

// Operation describes one entry. The default one has an empty name.
type Operation struct {
	Entry       string       `json:"entry"`
	Description string       `json:"description,omitempty"`
	Inputs      ir.Fields    `json:"inputs"`
	Output      *ir.Type     `json:"output,omitempty"`
	Permissions []Permission `json:"permissions"`
	RoundTrips  ir.Range     `json:"round_trips"`
	Exec        string       `json:"exec"` // a command to paste, with values to fill in in capitals
}

// Permission is a grant that an entry asks for.
type Permission struct {
	Cap      string `json:"cap"`
	Meaning  string `json:"meaning"`
	Required bool   `json:"required"`        // every path needs it
	Guess    bool   `json:"guess,omitempty"` // the scope is only known at run time
	Source   ir.Pos `json:"source,omitzero"`
}

// Step is a step or an operator, with who does it.
type Step struct {
	ir.StepInfo
	Owner string `json:"owner"`
}

// Inspect describes a skill.
func (s *Skill) Inspect() *Inspection {
	m := &s.Program.Manifest
	in := &Inspection{
		Name: m.Name, Description: m.Description, Shape: m.Shape, Program: s.ID, Derived: m.Derived,
		Inputs: sharedInputs(m.Entries), Entries: []string{}, Imports: orEmpty(s.Program.Code.Imports), Caps: []string{},
		AllowedTools: orEmpty(m.AllowedTools), Commands: orEmpty(m.Commands), Diagnostics: orEmpty(m.Diagnostics),
		Operations: []Operation{}, Steps: []Step{}, Never: orEmpty(m.Never), Needs: m.Needs,
	}
	for _, entry := range m.Entries {
		if entry.Name != "" {
			in.Entries = append(in.Entries, entry.Name)
		}
		for _, want := range entry.Wants {
			in.Caps = appendNew(in.Caps, want.Cap)
		}
		in.Operations = append(in.Operations, s.operation(entry))
	}
	for _, step := range m.Steps {
		in.Steps = append(in.Steps, Step{step, step.Kind.Owner()})
	}
	return in
}

func sharedInputs(entries []ir.EntryInfo) ir.Fields {
	if entries[0].Name == "" {
		return entries[0].Inputs
	}
	return slices.DeleteFunc(slices.Clone(entries[0].Inputs), func(f ir.Field) bool {
		return slices.ContainsFunc(entries, func(e ir.EntryInfo) bool { return e.Inputs.Get(f.Name) == nil })
	})
}

func (s *Skill) operation(entry ir.EntryInfo) Operation {
	op := Operation{
		Entry: entry.Name, Description: entry.Description, Inputs: entry.Inputs, Output: entry.Output,
		Permissions: []Permission{}, RoundTrips: entry.RoundTrips,
	}
	steps := s.Program.Manifest.Steps
	var caps []string
	for _, want := range entry.Wants {
		if i := slices.Index(caps, want.Cap); i >= 0 {
			op.Permissions[i].Required = op.Permissions[i].Required || want.Required
			continue
		}
		p := Permission{Cap: want.Cap, Meaning: grant.Describe(want.Cap), Required: want.Required, Guess: want.Guess}
		p.Source = steps[want.Step].Where()
		op.Permissions, caps = append(op.Permissions, p), append(caps, want.Cap)
	}

	caps = fewest(caps)
	op.Permissions = slices.DeleteFunc(op.Permissions, func(p Permission) bool {
		return !p.Required && !slices.Contains(caps, p.Cap)
	})

	op.Exec = "svm exec " + s.Ref.Words()
	if entry.Name != "" {
		op.Exec += " --entry " + Quote(entry.Name)
	}
	if len(caps) > 0 {
		op.Exec += " " + CapsFlag(caps)
	}
	for _, input := range entry.Inputs {
		if input.Type.Default == nil {
			op.Exec += " --input " + Quote(input.Name) + "=" + Quote(placeholder(input))
		}
	}
	if s.Program.Manifest.Derived {
		op.Exec += " --task TASK"
	}
	if hint := s.Program.Manifest.ArgumentHint; hint != "" {
		op.Exec += " -- " + Quote(hint)
	}
	return op
}

// fewest drops the grants that others among them cover.
func fewest(caps []string) []string {
	cwd, _ := WorkingFolder() // without it, relative paths cover nothing and all are kept
	for i := len(caps) - 1; i >= 0; i-- {
		if others := slices.Concat(caps[:i], caps[i+1:]); Uncovered(caps[i:i+1], others, cwd) == nil {
			caps = others
		}
	}
	return caps
}

func placeholder(input ir.Field) string {
	name := strings.ToUpper(input.Name)
	switch {
	case input.Type.Is("array") && input.Type.Items.Is("string"):
		return `["` + name + `"]`
	case input.Type.Is("array") || input.Type.Is("object"):
		return "JSON"
	}
	return name
}
