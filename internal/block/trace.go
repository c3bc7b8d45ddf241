package block

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/svm/svm/internal/plainjson"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Trace is the work that was done in one ask or agent slot of one run.
type Trace struct {
	Run  string    `json:"run"`
	Step string    `json:"step"`
	Key  string    `json:"key"` // the step's path and iteration
	Kind string    `json:"kind"`
	Time time.Time `json:"time"`
	Situation
	Text   string          `json:"text"` // the rules and prompt, and what guide gave
	Schema json.RawMessage `json:"schema"`
	Tools  []string        `json:"tools,omitempty"` // that the plan gives the slot

	Turns []Turn     `json:"turns"`
	Calls []Exchange `json:"calls,omitempty"` // those that ran, but for guide
	// Result is the last answer's, with {{output}} filled in.
	Result json.RawMessage `json:"result,omitempty"`
	// Accepted is true if the slot took that result and the run ended as done.
	Accepted bool `json:"accepted"`
	// Files holds the start of the files that the calls name; see [Trace.Observe].
	Files map[string]string `json:"files,omitempty"`
}

// Turn is one answer to a slot.
type Turn struct {
	By       string          `json:"by"`
	Usage    vm.Usage        `json:"usage,omitzero"`
	State    json.RawMessage `json:"state,omitempty"`
	Rejected string          `json:"rejected,omitempty"`
}

// Usage returns what all the slot's turns cost.
func (t *Trace) Usage() (usage vm.Usage) {
	for _, turn := range t.Turns {
		usage.Add(turn.Usage)
	}
	return usage
}

// Traces reads the slots of a run from its journal, in the order in which they
// were opened. Asks that were merged into one request are left out.
func Traces(ctx context.Context, run string, p *ir.Program, j vm.Journal) ([]*Trace, error) {
	var entries vm.MemoryJournal
	for entry, err := range j.Entries(ctx) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	r := reader{run: run, slots: map[int]*draft{}, open: map[uint32]*draft{}, effects: map[string]*effect{}}
	for event, err := range vm.Events(ctx, p, &entries) {
		if err == nil {
			err = r.read(event, entries[event.Seq].Body)
		}
		if err != nil {
			return nil, ir.AsError(err, ir.EStore)
		}
	}
	var traces []*Trace
	for _, d := range r.order {
		if len(d.Turns) > 0 {
			traces = append(traces, r.finish(d))
		}
	}
	return traces, nil
}

type reader struct {
	run     string
	input   vm.Input
	done    bool
	order   []*draft
	slots   map[int]*draft     // by the guest's number
	open    map[uint32]*draft  // by the call that waits for an answer
	effects map[string]*effect // that a model chose, by key
}

// draft is a trace that is being read.
type draft struct {
	Trace
	answers []json.RawMessage
	results [][]vm.ToolResult // of each answer, as the model was told them
	invalid []bool
	asked   int
}

type effect struct{ args, value json.RawMessage }

func (r *reader) read(e vm.Event, body string) error {
	isSlot := e.Import == ir.ImportAsk || e.Import == ir.ImportAgent
	switch {
	case e.Kind == vm.EntryStart:
		return json.Unmarshal(e.Args, &r.input)
	case e.Kind == vm.EntryFinish:
		r.done = e.Outcome == vm.Done
	case e.Kind == vm.EntryBegin && isSlot:
		return r.request(e)
	case e.Kind == vm.EntryEnd && r.open[e.Call] != nil && e.By != "":
		var end struct{ State json.RawMessage }
		d := r.open[e.Call]
		err := json.Unmarshal([]byte(body), &end)
		d.Turns = append(d.Turns, Turn{By: e.By, Usage: e.Usage, State: end.State})
		d.answers, d.results, d.invalid = append(d.answers, e.Value), append(d.results, nil), append(d.invalid, false)
		return err
	case e.Kind == vm.EntryBegin && e.ByModel:
		r.effects[firstTry(e.Key)] = &effect{args: e.Args}
	case e.Kind == vm.EntryEnd && e.ByModel:
		r.effects[firstTry(e.Key)].value = e.Value
	}
	return nil
}

// firstTry takes the number of a retry off the end of a key.
func firstTry(key string) string { return key[:strings.LastIndex(key, "]")+1] }

func (r *reader) request(e vm.Event) error {
	var args struct {
		Slot, Parts   int
		Rules, Prompt vm.Bytes
		Schema        json.RawMessage
		Values        []struct {
			Name       string
			Start, End int
		}
		Tools    []struct{ Name string }
		Results  []vm.ToolResult
		Rejected string
		Invalid  bool
	}
	if err := json.Unmarshal(e.Args, &args); err != nil {
		return err
	}
	d := r.slots[args.Slot]
	if d == nil {
		d = &draft{Trace: Trace{
			Run: r.run, Step: e.Step.ID, Key: e.Key, Kind: strings.TrimPrefix(e.Import, "svm:model."), Time: e.Time,
			Situation: Situation{map[string]string{}, r.input.Cwd, r.input.SkillDir},
			Text:      string(args.Rules + "\n\n" + args.Prompt), Schema: args.Schema,
		}}
		for _, tool := range args.Tools {
			d.Tools = append(d.Tools, tool.Name)
		}
		for _, v := range args.Values {
			if 0 <= v.Start && v.Start <= v.End && v.End <= len(args.Prompt) {
				d.Values[v.Name] = string(args.Prompt[v.Start:v.End])
			}
		}
		if r.slots[args.Slot] = d; args.Parts == 0 {
			r.order = append(r.order, d)
		}
	}
	if last := len(d.Turns) - 1; last >= 0 {
		d.Turns[last].Rejected, d.results[last], d.invalid[last] = args.Rejected, args.Results, args.Invalid
	}
	d.asked++
	r.open[e.Call] = d
	return nil
}

func (r *reader) finish(d *draft) *Trace {
	last := len(d.Turns) - 1
	if d.Kind == vm.KindAsk {
		d.Result = d.answers[last]
	}
	round := 0 // the guest counts only answers of the right form
	for turn, answer := range d.answers {
		var m Reply
		if d.Kind == vm.KindAsk || d.invalid[turn] || json.Unmarshal(answer, &m) != nil {
			continue
		}
		var output string
		for n, call := range m.Calls {
			done := r.effects[fmt.Sprintf("%s[%d].%s[%d]", d.Key, round, call.Tool, n)]
			x := Exchange{Call: call, Turn: turn}
			if n < len(d.results[turn]) {
				x.Result = d.results[turn][n]
			} else if turn < last || done == nil && call.Tool != "guide" {
				break
			} else if done != nil {
				x.Result = done.result(call.Tool)
			}
			var script vm.ShellArgs
			if IsOperator(call.Tool) && done != nil && json.Unmarshal(done.args, &script) == nil {
				x.Script = script.Display()
			}
			if output = Output(x.Result); call.Tool == "guide" {
				d.Text += "\n\n" + output
			} else {
				d.Calls = append(d.Calls, x)
			}
		}
		if round++; turn == last {
			if d.Result = m.Result; len(m.Calls) > 0 {
				quoted := plainjson.Of(vm.Bytes(strings.TrimSpace(output)))
				d.Result = json.RawMessage(strings.ReplaceAll(string(m.Result), "{{output}}", string(quoted[1:len(quoted)-1])))
			}
		}
	}
	if len(d.Result) == 0 {
		d.Result = nil
	}
	d.Accepted = r.done && d.Result != nil && d.asked == len(d.Turns) &&
		!slices.ContainsFunc(d.Calls, func(x Exchange) bool { return x.Turn == last && !x.Result.OK })
	return &d.Trace
}

// result words an effect's reply as the runtime would for a model.
func (e *effect) result(tool string) vm.ToolResult {
	var reply struct {
		vm.Part
		Stdout, Stderr, Body vm.Part
		Code                 *int
		Status               int
	}
	_ = json.Unmarshal(e.value, &reply) // a write has no value
	text := func(p vm.Part) string {
		if p.Blob != nil {
			return fmt.Sprintf("%s\n[… the middle of %d bytes is left out …]\n%s", p.Blob.Head, p.Blob.Size, p.Blob.Tail)
		}
		return string(p.Text)
	}
	return vm.ToolResult{
		Tool: tool, OK: e.value != nil && (reply.Code == nil || *reply.Code == 0) && reply.Status < 400,
		Stdout: text(reply.Stdout), Stderr: text(reply.Stderr), Code: reply.Code, Status: reply.Status, Text: text(reply.Part) + text(reply.Body),
	}
}
