// Package plantree defines a plan as the compiler holds it: a tree of steps,
// with the place of each in its file.
package plantree

import (
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/svm/svm/ir"
)

// Version is the value of a plan's svm key.
const Version = 1

// Plan is the readable form of a program: the content of skill.plan.yaml.
// Each field's YAML key is its name in lower case unless its comment gives one.
type Plan struct {
	Shape     string
	Rules     Text // template: what every slot is told first
	Needs     ir.Needs
	Never     []ir.Never
	Operators []*Operator // a mapping by name
	Inputs    []ir.Field  // a mapping by name; shared by all entries
	// Entries are the plan's operations. The top-level steps and output, if
	// any, are the first entry, whose name is empty.
	Entries []*Entry
	// Covers are the skill's rules as they stood when the plan was written. They
	// change nothing in a run; a build compares them with the skill.
	Covers []Rule
}

// Kinds of [Rule].
const (
	Must    = "must"
	MustNot = "must_not"
	May     = "may"
	NoRule  = "none" // a passage that looks like an order and is not one
)

// Rule is something that a skill's text demands, forbids or allows. In YAML its
// kind is the key of its quotation.
type Rule struct {
	Kind  string   `json:"kind"`
	Quote string   `json:"quote"`
	When  string   `json:"when,omitempty"`  // a quotation of its condition
	Steps []string `json:"steps,omitempty"` // ids of the steps and operators that carry it out
	Sum   string   `json:"sum,omitempty"`   // a checksum of its text, which shows an edit
	Pos   ir.Pos   `json:"-"`
}

// Entry is one operation of a skill.
type Entry struct {
	Name        string
	Description string
	Inputs      []ir.Field // besides the plan's
	Steps       []*Step
	Output      Text     // output.value, an expression; if absent, the last step's value
	OutputType  *ir.Type // output.type: a type's name, with its other keywords beside it, or a whole type
	Pos         ir.Pos
}

// Text is an expression, or a template with ${{ expression }} holes, and the
// place in the plan where its first character stands. In a template, $${{
// stands for a literal ${{.
type Text struct {
	Src string
	Pos ir.Pos
}

// Binding gives a name to a [Text].
type Binding struct {
	Name  string
	Value Text
}

// Failure policies: the values of on_error, which may also be a list of steps.
const (
	OnErrorStop     = "stop"     // the default
	OnErrorContinue = "continue" // the step's value is None
	OnErrorAsk      = "ask"      // a person chooses to retry, skip or stop
)

// Step is a node of a plan.
//
// A step's id names its value for the steps after it in the same list, and for
// all that they contain. Ids inside steps and until are visible to their value,
// and to until's test; they do not reach past the group.
type Step struct {
	Kind ir.Kind
	Main Text
	ID   string
	If   Text   // expression
	Pos  ir.Pos // in the plan

	From string // a quotation from the skill
	// Source is the block that From quotes. Its YAML key, at (FILE:LINE, or a
	// line of SKILL.md), only picks the nearest of several such blocks.
	Source ir.Pos

	Timeout  time.Duration // "30s", or a number of seconds
	Retry    *Retry
	OnError  string  // on_error
	Fallback []*Step // on_error as a list; they see the failure as error, and give the step's value
	Needs    ir.Needs
	Caps     []string // if any, the step and all within it hold only these of the run's grants
	Lock     []string // templates: paths and names that nothing else holds meanwhile; see [ir.LocksPath]
	Pure     bool     // run, ask: the result depends only on what the step reads, and may be cached

	OK         []int     // run: exit codes, fetch: statuses, that are no failure
	AnyOK      bool      // ok: any
	Stdin      Text      // run: template
	Env        []Binding // run: templates, exported to this script alone
	Cwd        Text      // run: template, the folder of this script alone
	Background bool      // run: a service that lasts as long as the run
	Idempotent bool      // run, fetch, tool: safe to repeat after a crash

	Text   Text   // write: template
	Append bool   // write
	Format string // write: the format for which the values in Text are escaped, if any

	Method  string    // fetch
	Headers []Binding // fetch: templates
	Body    Text      // fetch: template

	Args  []Binding // tool, call: expressions
	Entry string    // call

	Message Text // check: template

	Steps    []*Step // steps, each, until
	Value    Text    // steps, each, until: expression
	As       string  // each: the item's name, or its parts' with commas between; item by default
	Max      int     // until: rounds; agent: turns
	Parallel int     // steps, each: how many may overlap, as declared by the author

	With      []Text   // ask, agent, confirm: expressions whose values are shown
	Returns   *ir.Type // ask, agent, confirm; a string by default for ask and agent
	Verify    []*Step  // ask, agent: code steps, which see the answer under the slot's id and as answer
	Tools     []string // agent: built-in tools; nil is all of them
	Operators []string // agent: names from [Plan.Operators]; nil is all of them
	Guidance  bool     // agent: a caller is handed the prompt, which ends the run as guidance
}

// ItemNames returns what an each step calls its item, or the item's parts.
func (s *Step) ItemNames() []string {
	if s.As == "" {
		return []string{"item"}
	}
	names := strings.Split(s.As, ",")
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
	}
	return names
}

// Identifier returns what expressions call an input or a parameter.
func Identifier(name string) string { return strings.ReplaceAll(name, "-", "_") }

// AskUser is the one built-in tool that an agent has only if its text calls for it.
const AskUser = "ask_user"

// Tools returns the names of an agent's built-in tools.
func Tools() []string { return []string{"sh", "read", "write", "edit", "fetch", "guide", AskUser} }

// Formats of a text, for which the values in it are escaped.
const (
	FormatJSON     = "json"
	FormatYAML     = "yaml"
	FormatMarkdown = "markdown" // its frontmatter is YAML
)

// The languages of an operator, besides bash. Each is the YAML key of its body.
const (
	Python    = "python"
	Node      = "node"
	PlainText = "text"
)

// Handles reports whether the step's retry rule names a fault class.
func (s *Step) Handles(fault string) bool {
	return s.Retry != nil && slices.Contains(s.Retry.On, fault)
}

// Retry says how a failed step is tried again. A bare number in YAML is Max.
type Retry struct {
	Max   int           // tries after the first
	Delay time.Duration // before the first retry; it doubles each time
	On    []string      // fault classes; empty is any failure
}

// Operator is a command, a program or a text that a model may call by name with typed arguments.
type Operator struct {
	Name        string
	Description string
	Params      []ir.Field // a mapping by name
	// Run is a template, which sees the params, the plan's inputs and the predeclared
	// names. For a program it is the script that starts it, and a text has none.
	Run      Text
	Language string // empty for bash
	// Body is a program's source, whose variables are the params, or a text's template.
	Body   Text
	Write  Text   // template: the file for a text; without one, the text is the result
	Format string // as [Step.Format]
	Beside string // if set, it is offered only to a slot whose prompt has this text
	Needs  ir.Needs
	From   string
	Source ir.Pos // at
	Pos    ir.Pos
}

// Walk yields each step and all within it, parents first.
func Walk(steps []*Step) iter.Seq[*Step] {
	return func(yield func(*Step) bool) { walk(steps, yield) }
}

func walk(steps []*Step, yield func(*Step) bool) bool {
	for _, s := range steps {
		if !yield(s) || !walk(s.Steps, yield) || !walk(s.Verify, yield) || !walk(s.Fallback, yield) {
			return false
		}
	}
	return true
}
