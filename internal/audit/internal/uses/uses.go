// Package uses cuts the events of a conversation into uses of skills: what
// followed each time that one was loaded.
package uses

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/transcript"
	"github.com/svm/svm/vm"
)

// What one use may hold, and how many are followed at once.
const (
	maxCalls  = 5000
	maxBytes  = 16 << 20
	maxTurns  = 12
	maxGaps   = 100
	maxBefore = 100
	maxOpen   = 16
)

// A Use is a skill's loading and all that followed. Which of its later turns
// still belong to the skill is for its plan to say.
type Use struct {
	Conversation, Parent, Dir string
	Path                      string // of the SKILL.md
	Text                      string // as the agent saw it, if that is shown
	// Read is true if the model only read the file. Mixed is true if other output may be in Text.
	Read, Mixed bool
	// Others counts the other skills that were read in its first turn.
	Others int
	Node   string
	At     evidence.Receipt
	Time   time.Time
	Before []*Call // earlier in the first turn
	Calls  []*Call
	Turns  []*Turn

	nodes map[string]bool
	bytes int
}

// A Turn runs from one message of a person to the next.
type Turn struct {
	Prompt    string
	First     int  // index in Calls
	Stopped   bool // the model ended it
	StoppedAt evidence.Receipt
	Asks      bool
	Model     string
	Ended     time.Time
	Usage     vm.Usage
	Gaps      []Gap

	spent map[string]vm.Usage
}

// A Gap is a stretch that is not shown.
type Gap struct {
	evidence.Gap
	Hides bool // a call may lie in it
}

// A Call is a call with what is needed to judge it.
type Call struct {
	evidence.Call
	ID, Dir string
	// Started is true for a call that has no result but is known to have been made.
	Started   bool
	Shortened bool
	Delegates bool
	Child     string // the conversation that it started, if that is known

	node string
}

// A Cutter takes the events of one conversation.
type Cutter struct {
	Conversation         string
	Calls, Results, Gaps int

	emit               func(*Use)
	whole              bool
	parent, dir, model string
	prompt             string
	recent             []*Call // of this turn
	open               []*Use
	awaited            map[string][]*Call // by id
	running            map[string][]*Call // by process
}

// New returns a cutter that hands each use to emit when no more can be added to it.
func New(emit func(*Use)) *Cutter {
	return &Cutter{emit: emit, awaited: map[string][]*Call{}, running: map[string][]*Call{}}
}

// Whole returns a cutter that makes one use of all of a conversation, as for a subagent's.
func Whole(emit func(*Use)) *Cutter {
	c := New(emit)
	c.whole, c.open = true, []*Use{{Turns: []*Turn{{}}, nodes: map[string]bool{}}}
	return c
}

// Last returns the last turn.
func (u *Use) Last() *Turn { return u.Turns[len(u.Turns)-1] }

// Add takes the next event.
func (c *Cutter) Add(e *transcript.Event) {
	switch e.Kind {
	case transcript.Setting:
		c.Conversation, c.parent = cmp.Or(e.ID, c.Conversation), cmp.Or(e.Parent, c.parent)
		c.dir, c.model = cmp.Or(e.Dir, c.dir), cmp.Or(e.Model, c.model)
		return
	case transcript.Prompt:
		c.prompt, c.recent = e.Text, nil
		c.close(func(u *Use) bool { return len(u.Turns) == maxTurns && !c.whole })
	case transcript.Rewind:
		c.close(func(u *Use) bool { return !u.nodes[e.ID] })
		c.recent = nil
	case transcript.Load:
		c.load(&Use{Path: e.Target, Text: e.Text, Node: e.Node, At: e.At, Time: e.Time})
	case transcript.Call:
		c.call(e)
	case transcript.Poll:
		c.awaited[e.ID] = c.running[e.Process]
		delete(c.running, e.Process)
	case transcript.Result:
		c.result(e)
	case transcript.Spend:
		c.model = cmp.Or(e.Model, c.model)
	case transcript.Gap:
		c.Gaps++
	}
	for _, u := range c.open {
		u.note(e, c.model)
	}
}

func (u *Use) note(e *transcript.Event, model string) {
	if e.Kind == transcript.Prompt {
		u.Turns = append(u.Turns, &Turn{Prompt: e.Text, First: len(u.Calls)})
	}
	turn := u.Last()
	if turn.Model = model; e.Time.After(turn.Ended) {
		turn.Ended = e.Time
	}
	if len(u.nodes) < 4*maxCalls {
		u.nodes[e.Node] = true
	}
	switch e.Kind {
	case transcript.Call:
		turn.Stopped = turn.Stopped && e.ByPerson
	case transcript.Abort:
		turn.Stopped = false
	case transcript.Stop:
		turn.Stopped, turn.StoppedAt, turn.Asks = true, e.At, e.Asks
	case transcript.Spend:
		if turn.spent == nil || len(turn.spent) > 64 { // repeats come close together
			turn.spent = map[string]vm.Usage{}
		}
		was := turn.spent[e.ID]
		turn.Usage.Add(vm.Usage{
			ModelCalls: e.Usage.ModelCalls - was.ModelCalls, InputTokens: e.Usage.InputTokens - was.InputTokens, Cost: e.Usage.Cost - was.Cost,
			OutputTokens: e.Usage.OutputTokens - was.OutputTokens, CachedTokens: e.Usage.CachedTokens - was.CachedTokens,
		})
		if e.ID != "" {
			turn.spent[e.ID] = e.Usage
		}
	case transcript.Gap:
		turn.AddGap(e.Text, e.At, e.Hides)
	}
}

// AddGap notes a gap. Past a number of them, only that one may hide a call is kept.
func (t *Turn) AddGap(why string, at evidence.Receipt, hides bool) {
	if gap := (Gap{evidence.Gap{Why: why, Receipt: at}, hides}); len(t.Gaps) < maxGaps {
		t.Gaps = append(t.Gaps, gap)
	} else if hides {
		t.Gaps[maxGaps-1] = gap
	}
}

func (c *Cutter) call(e *transcript.Event) {
	c.Calls++
	call := &Call{
		Call: evidence.Call{Kind: e.Class, Name: e.Name, Target: e.Target, State: evidence.Unanswered, ByModel: !e.ByPerson, Began: e.Time, Receipt: e.At},
		ID:   e.ID, Dir: Resolve(c.dir, e.Dir), Started: e.Blind, Shortened: e.Hides, node: e.Node,
	}
	if e.Args != "" {
		call.Args = json.RawMessage(e.Args)
	}
	if e.Class == transcript.Delegate {
		call.Kind, call.Delegates = evidence.Tool, true
	}
	for _, u := range c.open {
		u.Calls, u.bytes = append(u.Calls, call), u.bytes+len(e.Target)+len(e.Args)
	}
	c.close(func(u *Use) bool {
		full := len(u.Calls) >= maxCalls || u.bytes > maxBytes
		if full {
			u.Last().AddGap("the rest of this use is too long to follow", e.At, true)
		}
		return full
	})
	if e.Blind {
		c.loadFrom(call, "")
	} else if earlier := c.awaited[e.ID]; len(earlier) > 0 && earlier[0].Receipt == e.At {
		c.awaited[e.ID] = append(earlier, call) // one patch of several files
	} else {
		if len(c.awaited)+len(c.running) > maxCalls/10 {
			clear(c.awaited)
			clear(c.running)
		}
		c.awaited[e.ID] = []*Call{call}
	}
	c.recent = append(c.recent[max(0, len(c.recent)-maxBefore):], call)
}

func (c *Cutter) result(e *transcript.Event) {
	c.Results++
	calls := c.awaited[e.ID]
	if e.Process == "" {
		delete(c.awaited, e.ID)
	} else {
		c.running[e.Process] = calls
	}
	for _, call := range calls {
		call.State, call.Result, call.Ended, call.Answer = e.State, transcript.Brief(e.Text), e.Time, e.At
		call.Started, call.Child = e.Process != "", e.Child
		if code := e.Code; e.HasCode {
			call.Code = &code
		}
		if e.State == evidence.Succeeded && call.ByModel {
			c.loadFrom(call, e.Text)
		}
	}
}

// loadFrom begins a use for each skill that a call read.
func (c *Cutter) loadFrom(call *Call, output string) {
	paths, mixed := skillsRead(call)
	for _, path := range paths {
		u := &Use{Path: path, Read: true, Mixed: mixed, Node: call.node, At: call.Receipt, Time: call.Began}
		if len(paths) == 1 {
			u.Text = unnumbered(output)
		}
		c.load(u)
	}
}

func (c *Cutter) load(u *Use) {
	if c.whole {
		return
	}
	u.Path = Resolve(c.dir, u.Path)
	if i := slices.IndexFunc(c.open, func(open *Use) bool { return open.Path == u.Path }); i >= 0 && c.open[i].absorb(u) {
		return
	}
	oldest := len(c.open) == maxOpen
	c.close(func(open *Use) bool {
		evicted := oldest
		if oldest = false; open.Path == u.Path && len(open.Turns) > 1 { // this turn is the new use's
			open.Calls, open.Turns = open.Calls[:open.Last().First], open.Turns[:len(open.Turns)-1]
		}
		return evicted || open.Path == u.Path
	})
	for _, open := range c.open {
		if len(open.Turns) == 1 && open.Read && u.Read {
			open.Others++
			u.Others++
		}
	}
	u.Conversation, u.Parent, u.Dir = c.Conversation, c.parent, c.dir
	u.Before = slices.DeleteFunc(slices.Clone(c.recent), func(call *Call) bool { return call.Receipt == u.At })
	u.Turns, u.nodes = []*Turn{{Prompt: c.prompt, Model: c.model}}, map[string]bool{}
	c.open = append(c.open, u)
}

// absorb reports whether loading the skill again is part of this use.
func (u *Use) absorb(again *Use) bool {
	if n := len(u.Turns); n > 1 {
		return again.Read && Continues(u.Turns[n-2], u.Turns[n-1])
	}
	if u.Read && !again.Read {
		u.Read, u.Mixed, u.Text = false, false, again.Text
	} else if u.Read {
		u.Text = joined(u.Text, again.Text)
	}
	return true
}

// Close ends the conversation.
func (c *Cutter) Close() { c.close(func(*Use) bool { return true }) }

func (c *Cutter) close(ended func(*Use) bool) {
	c.open = slices.DeleteFunc(c.open, func(u *Use) bool {
		if !ended(u) {
			return false
		}
		c.emit(u)
		return true
	})
}
