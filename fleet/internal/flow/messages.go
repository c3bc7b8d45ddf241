package flow

import (
	"time"

	"github.com/svm/svm/fleet/internal/blob"
)

// This file holds all that enters a history: names, counts and handles. A run's
// inputs, answers, results and errors are behind the handles.

// The names that Temporal knows. One that ends in a version gets a successor,
// and stays, when the workflow's decisions change.
const (
	Workflow = "svm.run.v1"
	// Update takes an [Order].
	Update = "order"
	// Memo is the key of the run's [Standing] among the workflow's memos.
	Memo = "svm"

	// Sit takes a [Task] and starts a sitting, which pauses before its first effects.
	// It performs nothing, so it may be tried anywhere and any number of times.
	Sit = "sit"
	// Effect takes a [Step], and lets that call be performed.
	Effect = "effect"
	// Rejoin asks for the result of an [Effect] that was not heard from. Only the
	// process that holds the sitting can get it, and that performs no call twice.
	Rejoin = "rejoin"
	// Halt takes a [Step] with no call, and cancels the run.
	Halt = "halt"

	// Busy is the type of the error that turns an order down while a sitting is under way.
	Busy = "busy"
	// Gone is the type of an activity's error if the worker does not hold the sitting.
	Gone = "gone"
)

// An Order starts a run or makes it go on.
type Order struct {
	Ticket string      `json:"ticket"` // chosen by the client, to know the stop that answers it
	Body   blob.Handle `json:"body"`
}

// A Task asks a worker for a sitting. With no order, it goes on where another worker left off.
type Task struct {
	Run    string      `json:"run"`
	Turn   int         `json:"turn"` // counts the tasks of the run
	State  blob.Handle `json:"state,omitempty"`
	Order  blob.Handle `json:"order,omitempty"`
	Cancel bool        `json:"cancel,omitempty"`
}

// A Step addresses a call of a sitting.
type Step struct {
	Run  string `json:"run"`
	Turn int    `json:"turn"`
	Call uint32 `json:"call,omitempty"`
}

// A Call is an effect that is journalled and has no result.
type Call struct {
	ID    uint32 `json:"id"`
	Label string `json:"label"` // its import and step, for people who read the history
}

// A Position is what every activity returns. The run's journal and folder are
// whatever the workflow's latest position says: nothing else that a worker writes counts.
type Position struct {
	Turn     int         `json:"turn"`
	Revision int         `json:"revision"` // counts within the turn
	Holder   string      `json:"holder"`   // the task queue of the process that has the folder
	State    blob.Handle `json:"state,omitempty"`
	Calls    []Call      `json:"calls,omitempty"`
	Stop     *Stop       `json:"stop,omitempty"` // set once the sitting is over
}

// After reports whether p supersedes other.
func (p Position) After(other Position) bool {
	return p.Turn > other.Turn || p.Turn == other.Turn && p.Revision > other.Revision
}

// A Stop is how a sitting ended.
type Stop struct {
	Reply    blob.Handle `json:"reply,omitempty"`
	Finished bool        `json:"finished,omitempty"`
	// Trouble stands in for the reply if the blob store is at fault.
	Trouble string `json:"trouble,omitempty"`
}

// Standing is the workflow's whole state. It is the workflow's argument, and
// is published as a memo so that it can be read with no worker.
type Standing struct {
	Skill    string    `json:"skill"`
	Agent    string    `json:"agent,omitempty"`
	Position Position  `json:"position"`
	Turn     int       `json:"turn,omitempty"`
	Pending  *Order    `json:"pending,omitempty"` // no sitting has taken it yet
	Ticket   string    `json:"ticket,omitempty"`  // of the last order taken
	Cancel   bool      `json:"cancel,omitempty"`
	Stopped  time.Time `json:"stopped,omitzero"`
}

// Active reports whether the run is queued or under way.
func (s *Standing) Active() bool { return s.Pending != nil || s.Position.Stop == nil }
