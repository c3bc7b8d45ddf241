// Package ir defines what the compiler, the machine and their callers share: a
// compiled [Program] with its [Manifest], the [Type] of a value, and [Error].
package ir

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"slices"

	"github.com/svm/svm/internal/bytecode"
)

// Semantics numbers the meaning of bytecode and host calls. It is part of a
// program's identity.
const Semantics = 1

// The imports that a program may reach. All but svm:pure and svm:model need a grant.
const (
	ImportRead    = "svm:fs.read"
	ImportWrite   = "svm:fs.write"
	ImportShell   = "svm:sh.run"
	ImportFetch   = "svm:net.fetch"
	ImportEnv     = "svm:env.get"
	ImportTool    = "svm:mcp.call"
	ImportAsk     = "svm:model.ask"
	ImportAgent   = "svm:model.agent"
	ImportConfirm = "svm:model.confirm"
	ImportRegexp  = "svm:pure.regexp"
	ImportFile    = "svm:pure.file"
	ImportSleep   = "svm:pure.sleep"
)

// Program is a compiled skill.
type Program struct {
	Manifest Manifest
	Code     *bytecode.Code // opaque outside svm
	Files    []File         // sorted by path
}

// File is one of a skill's files.
type File struct {
	Path       string // relative, with forward slashes
	Data       []byte
	Executable bool
}

// File returns the file at path, or nil.
func (p *Program) File(path string) *File {
	i := slices.IndexFunc(p.Files, func(f File) bool { return f.Path == path })
	if i < 0 {
		return nil
	}
	return &p.Files[i]
}

// ID returns the program's identity: a hash of its semantics version, bytecode,
// manifest and files, which does not depend on the interpreter that it is linked with.
func (p *Program) ID() string {
	h := sha256.New()
	put := func(data []byte) {
		h.Write(binary.AppendUvarint(nil, uint64(len(data))))
		h.Write(data)
	}
	manifest, _ := json.Marshal(p.Manifest) // holds nothing that can fail to marshal
	put([]byte{Semantics})
	put(p.Code.Encode())
	put(manifest)
	for _, f := range p.Files {
		mode := "-"
		if f.Executable {
			mode = "x"
		}
		put([]byte(mode + f.Path))
		put(f.Data)
	}
	return hex.EncodeToString(h.Sum(nil))
}

// Manifest describes a program. It comes with the module, so it is a claim and
// a request: nothing in it grants anything.
type Manifest struct {
	Name         string       `json:"name"`
	Description  string       `json:"description"`
	Shape        string       `json:"shape"`
	Derived      bool         `json:"derived,omitempty"` // the plan came from the Markdown alone
	Entries      []EntryInfo  `json:"entries"`
	Steps        []StepInfo   `json:"steps"` // the source map
	AllowedTools []string     `json:"allowed_tools,omitempty"`
	ArgumentHint string       `json:"argument_hint,omitempty"` // what the skill says that it takes after --
	Commands     []Command    `json:"commands,omitempty"`
	Never        []Never      `json:"never,omitempty"`
	Needs        Needs        `json:"needs,omitzero"`
	Sections     []Section    `json:"sections,omitempty"`
	Diagnostics  []Diagnostic `json:"diagnostics,omitempty"`
}

// EntryInfo describes one operation. The default one has an empty name.
type EntryInfo struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Inputs      Fields `json:"inputs,omitempty"` // the plan's and its own
	Output      *Type  `json:"output,omitempty"`
	Wants       []Want `json:"wants,omitempty"`
	RoundTrips  Range  `json:"round_trips"` // requests to a model, if every answer is valid
	// Questions may be answered when the run starts, which saves their round trips.
	Questions []Question `json:"questions,omitempty"`
	Rules     string     `json:"rules,omitempty"` // what the Questions are asked under
}

// Question is an ask whose answer depends only on the task, arguments and inputs.
type Question struct {
	Step   string `json:"step"`
	Prompt string `json:"prompt"` // with <expression> for each value that goes into it
	Type   *Type  `json:"type"`
}

// Range bounds a count. Max is -1 where it depends on the data.
type Range struct {
	Min int `json:"min"`
	Max int `json:"max"`
}

// Want is a grant that an entry asks for.
type Want struct {
	Cap    string `json:"cap"`    // as given to --caps
	Import string `json:"import"` // the import that it would be used through
	// Required is true if every path through the entry reaches the effect.
	Required bool `json:"required,omitempty"`
	// Guess is true if the path, host or program is only known at run time, so
	// that another scope of the same import may do.
	Guess bool `json:"guess,omitempty"`
	// Input names the input that holds the guessed paths or URLs, if one does.
	Input string `json:"input,omitempty"`
	Step  int    `json:"step"` // index in [Manifest.Steps] of the first step that wants it
}

// OperatorKind is the [StepInfo.Kind] of an operator.
const OperatorKind Kind = "operator"

// StepInfo describes one step, or one operator. Host calls and the names of
// bytecode functions, such as _step_3, refer to it by index.
type StepInfo struct {
	ID      string `json:"id"` // as written, or made from the kind and position
	Kind    Kind   `json:"kind"`
	Entry   string `json:"entry,omitempty"`
	Skill   string `json:"skill,omitempty"` // the called skill that it belongs to, if any
	Parent  int    `json:"parent"`          // index of the step that holds it, or -1
	Summary string `json:"summary"`         // one line
	From    string `json:"from,omitempty"`
	Source  Pos    `json:"source,omitzero"` // in the skill
	Plan    Pos    `json:"plan,omitzero"`
	// Conditional is true if a run can get past the step without doing it.
	Conditional bool `json:"conditional,omitempty"`
	// Foreign is true for a command that the skill's text does not contain.
	Foreign bool  `json:"foreign,omitempty"`
	Needs   Needs `json:"needs,omitzero"`
	// Serial says why the step does not overlap with the one before it.
	Serial string `json:"serial,omitempty"`
	// Pure is true if the plan says that the result depends only on what the step reads.
	Pure bool `json:"pure,omitempty"`
	// Block is an operator as a plan of its own, which says nothing of its name or its skill.
	Block string `json:"block,omitempty"`
	// Language is an operator's, if that is not bash.
	Language string `json:"language,omitempty"`
	// Writes are the paths that the step itself may change, or [AnyPath]. They
	// tell a host what to lock, and confine nothing.
	Writes []string `json:"writes,omitempty"`
}

// AnyPath stands in [StepInfo.Writes] for all that the run may write.
const AnyPath = ""

// Where returns the step's place in the skill or, failing that, in the plan.
func (s *StepInfo) Where() Pos {
	if s.Source.File != "" {
		return s.Source
	}
	return s.Plan
}

// Roles of a [Command].
const (
	RoleGate        = "gate"        // code runs it whenever the run gets that far
	RoleConditional = "conditional" // code runs it on some branch
	RoleOperator    = "operator"    // a model may call it
	RoleText        = "text"        // it is only shown
)

// Command says what became of a shell fence or an inline command.
type Command struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Role string `json:"role"`
}

// Section is a span of one of the skill's Markdown files, from a heading to the
// next of any level. The sections of a file cover all of it but its frontmatter.
type Section struct {
	ID    string `json:"id"` // "usage" in SKILL.md, "forms.md#usage" elsewhere
	Title string `json:"title"`
	Level int    `json:"level"` // of its heading; 0 for the text above the first
	File  string `json:"file"`
	Line  int    `json:"line"`
	Start int    `json:"start"` // byte offsets in the packed file
	End   int    `json:"end"`
}
