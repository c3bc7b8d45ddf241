// Package evidence is the one account of what an attempt at a skill did,
// whether svm ran it or another agent did. Every claim in it has a [Receipt];
// what a source does not show is a [Gap]. Narration is no claim.
package evidence

import (
	"encoding/json"
	"time"

	"github.com/svm/svm/vm"
)

// An Attempt is one use of one skill.
type Attempt struct {
	ID      string    `json:"id"`    // a run's, or made from a conversation's and a position in it
	Agent   string    `json:"agent"` // such as "codex"; "svm" for a run that names none
	Model   string    `json:"model,omitempty"`
	Skill   Skill     `json:"skill"`
	Lineage Lineage   `json:"lineage,omitzero"`
	Cwd     string    `json:"cwd,omitempty"`
	Task    string    `json:"task,omitempty"`
	Began   time.Time `json:"began,omitzero"`
	Ended   time.Time `json:"ended,omitzero"`
	// Finished is true if the source shows the attempt's end, so that what is
	// missing from it was left out and is not merely still to come.
	Finished bool `json:"finished"`
	// Outcome and Output are a run's. A transcript has neither.
	Outcome string          `json:"outcome,omitempty"`
	Output  json.RawMessage `json:"output,omitempty"`
	Grants  []string        `json:"grants,omitempty"`
	Calls   []Call          `json:"calls"`
	// Steps and Rules hold the calls against the skill's plan.
	Steps []Step   `json:"steps,omitempty"`
	Rules []Rule   `json:"rules,omitempty"`
	Gaps  []Gap    `json:"gaps,omitempty"`
	Usage vm.Usage `json:"usage"`
}

// Skill says which skill was loaded, and which version of it.
type Skill struct {
	Name    string  `json:"name"`
	Path    string  `json:"path,omitempty"`    // its folder or module, where the attempt ran
	Program string  `json:"program,omitempty"` // the identity of the program that it is held against
	Version string  `json:"version,omitempty"` // SHA-256 of the SKILL.md that was loaded, if the source shows it
	Receipt Receipt `json:"receipt"`
}

// Lineage says what an attempt came from.
type Lineage struct {
	Conversation string   `json:"conversation,omitempty"`
	Parent       string   `json:"parent,omitempty"` // the attempt or conversation that started this one
	Blocks       []string `json:"blocks,omitempty"` // that stood in for a model
}

// A Receipt locates the record behind a claim: an entry of a journal, or a
// place in a transcript.
type Receipt struct {
	Run  string `json:"run,omitempty"`
	Seq  int    `json:"seq,omitempty"`
	Hash string `json:"hash,omitempty"`

	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Offset int64  `json:"offset,omitempty"`
	Row    string `json:"row,omitempty"` // in a transcript that is a database
}

// Kinds of [Call].
const (
	Shell   = "sh"
	Read    = "read"
	Write   = "write" // also an edit
	Fetch   = "fetch"
	Env     = "env"
	Tool    = "tool" // of an MCP server, or any other that an agent has
	Model   = "model"
	Confirm = "confirm"
)

// States of [Call].
const (
	Succeeded  = "ok"
	Failed     = "failed"
	Refused    = "refused"
	Unanswered = "unanswered" // the source shows no result
)

// A Call is one effect, or one request to a model or a person.
type Call struct {
	Kind string `json:"kind"`
	Name string `json:"name"` // the import, or the tool as the agent names it
	// Target is the script, path, URL, variable or tool, as text.
	Target string          `json:"target"`
	Args   json.RawMessage `json:"args,omitempty"`
	State  string          `json:"state"`
	Code   *int            `json:"code,omitempty"`   // the exit code or HTTP status, if shown
	Result string          `json:"result,omitempty"` // perhaps shortened; Answer locates the whole
	Error  string          `json:"error,omitempty"`  // svm's code for a failure or refusal
	Step   string          `json:"step,omitempty"`   // of a run: the step or operator that made it
	// By is who answered a request: a model's name, "caller", "person", "cache" or a block.
	By       string    `json:"by,omitempty"`
	ByModel  bool      `json:"by_model,omitempty"` // a model chose it
	Approved bool      `json:"approved,omitempty"` // a person agreed to this call
	Usage    vm.Usage  `json:"usage,omitzero"`
	Began    time.Time `json:"began,omitzero"`
	Ended    time.Time `json:"ended,omitzero"`
	Receipt  Receipt   `json:"receipt"`
	Answer   Receipt   `json:"answer,omitzero"`
}

// Verdicts on a [Step] or a [Rule].
const (
	Done       = "done"
	Skipped    = "skipped"
	OutOfOrder = "out of order"
	NotReached = "not reached" // also a branch that was not taken
	Kept       = "kept"
	Broken     = "broken"
	Unknown    = "unknown"
)

// A Step is what became of one step or operator of the plan.
type Step struct {
	ID        string    `json:"id"`
	Index     int       `json:"index"` // in the manifest's steps
	Summary   string    `json:"summary"`
	File      string    `json:"file,omitempty"` // in the skill
	Line      int       `json:"line,omitempty"`
	Mandatory bool      `json:"mandatory"`
	Verdict   string    `json:"verdict"`
	Times     int       `json:"times,omitempty"`
	Why       string    `json:"why,omitempty"`
	Receipts  []Receipt `json:"receipts,omitempty"`
}

// A Rule is what became of one prohibition.
type Rule struct {
	Text     string    `json:"text"`
	File     string    `json:"file,omitempty"`
	Line     int       `json:"line,omitempty"`
	Verdict  string    `json:"verdict"`
	Why      string    `json:"why,omitempty"`
	Receipts []Receipt `json:"receipts,omitempty"`
}

// A Gap is a stretch of an attempt that its source does not show.
type Gap struct {
	Why     string  `json:"why"`
	Receipt Receipt `json:"receipt,omitzero"` // where it lies
}
