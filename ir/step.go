package ir

import "strings"

// Kind is the key that says what a step does.
type Kind string

// The step kinds, each with the meaning of its key's value.
const (
	Run     Kind = "run"     // template: a bash script
	Read    Kind = "read"    // template: a path
	Write   Kind = "write"   // template: a path
	Fetch   Kind = "fetch"   // template: a URL
	Tool    Kind = "tool"    // SERVER.TOOL
	Set     Kind = "set"     // expression
	Check   Kind = "check"   // expression
	Return  Kind = "return"  // expression
	Group   Kind = "steps"   // nothing
	Each    Kind = "each"    // expression: a list
	Until   Kind = "until"   // expression, tested after each round
	Call    Kind = "call"    // a skill's name, or a skill's folder inside this one
	Ask     Kind = "ask"     // template: the question
	Agent   Kind = "agent"   // template: the job
	Confirm Kind = "confirm" // template: the question
)

// Owners of a step.
const (
	OwnerCode   = "code"
	OwnerModel  = "model"
	OwnerPerson = "person"
)

// Owner says who does a step of this kind.
func (k Kind) Owner() string {
	switch k {
	case Ask, Agent:
		return OwnerModel
	case Confirm:
		return OwnerPerson
	}
	return OwnerCode
}

// Shapes of a skill.
const (
	ShapeWorkflow   = "workflow"
	ShapeDispatcher = "dispatcher"
	ShapeReference  = "reference"
	ShapeMixed      = "mixed"
)

// LocksPath reports whether an item of a step's lock is a path. Any other is a name.
func LocksPath(item string) bool { return strings.IndexAny(item, "./~") == 0 }

// Never forbids a command or a path, to gates and to models alike.
type Never struct {
	Run    string `json:"run,omitempty"`   // a command: its words, and flags in any order
	Path   string `json:"path,omitempty"`  // a glob that may be neither read nor written
	Write  string `json:"write,omitempty"` // a glob that may not be written
	From   string `json:"from,omitempty"`
	Source Pos    `json:"source,omitzero"` // at
}

// Needs is what a skill, or one step, requires of the machine.
type Needs struct {
	Commands    []string   `json:"commands,omitempty"`     // "jq", or with a version: "node>=20"
	AnyCommands [][]string `json:"any_commands,omitempty"` // one of each list will do
	Python      []string   `json:"python,omitempty"`       // PEP 508 requirements
	Node        []string   `json:"node,omitempty"`         // npm package specifications
	Paths       []string   `json:"paths,omitempty"`
	Env         []string   `json:"env,omitempty"`
	OS          []string   `json:"os,omitempty"` // any of linux, darwin, windows
}
