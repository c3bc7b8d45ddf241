package vm

import (
	"context"
	"encoding/json"
	"errors"
)

// Model fills ask and agent slots. It may be called from several goroutines at
// once. It need not check its own answer: the guest does, and asks again with
// the reason in [Turn.Rejected].
type Model interface {
	// Fill returns an answer, or [ErrCaller] to leave the slot to the caller. Any
	// other error ends the run as blocked, so that it can go on later.
	Fill(ctx context.Context, slot *Slot) (*Answer, error)
}

// Listener is implemented by a [Model] that wants to know the caller's answers too.
type Listener interface {
	Heard(slot *Slot, answer json.RawMessage)
}

// ByCache is the [Answer.By] of an answer that was given before. It counts as no model call.
const ByCache = "cache"

// ByBlock begins the [Answer.By] of an answer that a learned block gave. It counts
// as a model call only if its Usage says so, and as none of an agent's turns.
const ByBlock = "block:"

// ErrCaller is returned by a [Model] that leaves a slot to whoever started the run.
var ErrCaller = errors.New("the caller answers this slot")

// ErrSplit is returned by a [Model] that wants the parts of a slot put to it singly.
var ErrSplit = errors.New("ask the parts of this slot one at a time")

// Kinds of [Slot] and [Request].
const (
	KindAsk       = "ask"
	KindAgent     = "agent"
	KindConfirm   = "confirm"
	KindUncertain = "uncertain"
)

// Slot is one request to a model, with all that it has said in this slot so far.
type Slot struct {
	Kind   string // KindAsk or KindAgent
	Step   string
	Rules  string          // the same for every slot of the skill
	Prompt string          // the same for every turn of the slot
	Schema json.RawMessage // JSON Schema of the answer, or of an agent's result
	Tools  []Tool          // of an agent: the granted ones only
	Parts  int             // if not 0, the number of asks that were merged into this one
	Pure   bool            // the plan lets an earlier answer to the same question stand
	Turns  []Turn
	// Values are the parts of Prompt that come from the run, each as the text that
	// is shown: task, arguments, and others by the source of their expressions.
	Values map[string]string
	// Cwd and SkillDir are those of the run's [Input].
	Cwd, SkillDir string
}

// Tool is a built-in tool or an operator.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"` // of its arguments, always an object
	// Spare is true of a tool that can be called but is unlikely to be needed, so
	// that a Model may save the tokens of describing it.
	Spare bool `json:"spare,omitempty"`
}

// Turn is an earlier answer and what came of it.
type Turn struct {
	Answer Answer
	// Results has one entry for each call that ran: calls stop at the first failure.
	Results []ToolResult
	// Rejected says why the answer, or its result, was not accepted.
	Rejected string
}

// ToolResult is what one of an agent's calls gave.
type ToolResult struct {
	Tool   string `json:"tool"`
	OK     bool   `json:"ok"`
	Stdout string `json:"stdout,omitempty"`
	Stderr string `json:"stderr,omitempty"`
	Code   *int   `json:"code,omitempty"`
	Status int    `json:"status,omitempty"`
	Text   string `json:"text,omitempty"`
	// Error is why the call was refused or could not be made.
	Error *ToolError `json:"error,omitempty"`
}

// ToolError is the error of a [ToolResult].
type ToolError struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

// Answer is a model's reply.
type Answer struct {
	// Value is JSON. For an ask it is the answer itself. For an agent it is
	// {"calls": [{"tool": NAME, "args": {…}}]}, {"result": …}, or both. A call to
	// sh may have "values" beside its "args", as in [ShellArgs].
	Value json.RawMessage `json:"value,omitempty"`
	// Problem, in place of Value, says why a reply could not be read, for
	// instance that it was cut off. The guest treats it as a rejected answer.
	Problem string `json:"problem,omitempty"`
	By      string `json:"by"` // the model's name, or "caller"
	Usage   Usage  `json:"usage,omitzero"`
	// State is whatever the Model needs in order to continue its conversation
	// in another process. It is journalled and handed back in [Turn.Answer].
	State json.RawMessage `json:"state,omitempty"`
}

// Usage counts what models were used for.
type Usage struct {
	ModelCalls   int     `json:"model_calls"`
	InputTokens  int     `json:"input_tokens"` // cached ones included
	OutputTokens int     `json:"output_tokens"`
	CachedTokens int     `json:"cached_tokens,omitempty"`
	Cost         float64 `json:"cost,omitempty"` // in US dollars, where prices are known
}

// Add adds other to u.
func (u *Usage) Add(other Usage) {
	u.ModelCalls += other.ModelCalls
	u.InputTokens += other.InputTokens
	u.OutputTokens += other.OutputTokens
	u.CachedTokens += other.CachedTokens
	u.Cost += other.Cost
}
