package fromrun

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// maxText bounds a result, and a prompt as a target. Receipts lead to the whole.
const maxText = 4000

// The notes that a host journals beside an effect that it did not perform.
const (
	cachedNote   = "cached"
	withheldNote = "withheld"
)

// openCall is a call that has no end entry yet.
type openCall struct {
	call int // index in the attempt's calls
	step int // in the manifest, or -1
	slot *slot
	held bool // it waits for someone, so nothing is under way
}

// slot is what the turns of one request have in common.
type slot struct {
	prompt string
	typed  bool
	by     string // who gave the last answer
	worked bool   // an answer has made calls through svm
}

func (r *reader) begin(e vm.Event) {
	c := evidence.Call{Name: e.Import, Args: e.Args, Step: e.Step.ID, State: evidence.Unanswered, Began: e.Time.UTC(), Receipt: r.receipt(e)}
	open := &openCall{call: len(r.attempt.Calls), step: -1}
	if i, ok := r.index[e.Step]; ok {
		open.step = i
	}
	switch e.Import {
	case ir.ImportShell:
		args := decode[vm.ShellArgs](e.Args)
		c.Kind, c.Target, r.scripts[open.call] = evidence.Shell, args.Display(), string(args.Script)
	case ir.ImportRead:
		c.Kind, c.Target = evidence.Read, string(decode[vm.ReadArgs](e.Args).Path)
	case ir.ImportWrite:
		c.Kind, c.Target = evidence.Write, string(decode[vm.WriteArgs](e.Args).Path)
	case ir.ImportFetch:
		c.Kind, c.Target = evidence.Fetch, decode[vm.FetchArgs](e.Args).URL
	case ir.ImportEnv:
		c.Kind, c.Target = evidence.Env, decode[vm.EnvArgs](e.Args).Name
	case ir.ImportTool:
		args := decode[vm.ToolArgs](e.Args)
		c.Kind, c.Target = evidence.Tool, args.Server+"."+args.Tool
	case ir.ImportAsk, ir.ImportAgent, ir.ImportConfirm:
		open.slot = r.slotOf(e)
		if c.Kind, c.Target = evidence.Model, open.slot.prompt; e.Import == ir.ImportConfirm {
			c.Kind = evidence.Confirm
		}
	default:
		return
	}
	c.Target = strings.ToValidUTF8(c.Target, "\uFFFD")
	if chooser := r.slots[slotKey(e.Key)]; e.ByModel {
		c.ByModel = chooser == nil || !strings.HasPrefix(chooser.by, vm.ByBlock)
	}
	r.open[e.Call], r.attempt.Calls = open, append(r.attempt.Calls, c)
}

// slotOf returns the slot that a request opens or continues.
func (r *reader) slotOf(e vm.Event) *slot {
	args := decode[struct {
		Prompt  *string
		Schema  any
		Invalid bool
	}](e.Args)
	s := r.slots[e.Key]
	if s == nil || args.Prompt != nil {
		s = &slot{prompt: shorten(*cmp.Or(args.Prompt, new(string))), typed: args.Schema != nil}
		r.slots[e.Key] = s
	}
	if args.Invalid && s.by == ByCaller {
		r.attempt.Usage.ModelCalls-- // as the run counts: the request is still unanswered
	}
	return s
}

// slotKey takes "[turn].tool[n]" off the key of a call that an agent made.
func slotKey(key string) string {
	key = key[:max(strings.LastIndex(key, "]."), 0)]
	return key[:max(strings.LastIndexByte(key, '['), 0)]
}

func (r *reader) hold(open *openCall, e vm.Event) {
	if open.held = true; e.Error != nil {
		r.fail(open, e)
	}
}

func (r *reader) again(open *openCall, e vm.Event) {
	c := &r.attempt.Calls[open.call]
	if e.By == vm.Retry && !open.held {
		r.gap(r.receipt(e), "step %s was cut off and then repeated, so it may have happened twice", c.Step)
	}
	open.held = false
	c.State, c.Error, c.Result = evidence.Unanswered, "", ""
	c.Approved = c.Approved || e.By == vm.Approve
}

// fail records the error of a hold or an end entry.
func (r *reader) fail(open *openCall, e vm.Event) {
	c, code := &r.attempt.Calls[open.call], e.Error.Code
	c.State, c.Error, c.Result = evidence.Failed, code, shorten(e.Error.Message)
	c.Ended, c.Answer = e.Time.UTC(), r.receipt(e)
	refused := vm.Blocks(code) && code != ir.EModel && code != ir.EEnvPathMissing || code == ir.EDenied
	if refused && !e.Error.Begun {
		c.State = evidence.Refused
	}
	if code == ir.EPolicyDenied {
		r.refusals[open.call] = e.Error.Message + "\n" + e.Error.Hint
	}
}

func (r *reader) end(open *openCall, e vm.Event) {
	a := r.attempt
	c := &a.Calls[open.call]
	c.State, c.Error, c.Result = evidence.Succeeded, "", ""
	c.By, c.Usage, c.Ended, c.Answer = e.By, e.Usage, e.Time.UTC(), r.receipt(e)
	a.Usage.Add(e.Usage)
	noted := func(kind string) bool {
		return slices.ContainsFunc(e.Notes, func(n vm.Note) bool { return n.Kind == kind })
	}
	switch {
	case e.Error != nil:
		if r.fail(open, e); c.State == evidence.Refused && !e.ByModel && c.Kind != evidence.Confirm {
			r.doubt(open.step, evidence.NotReached, "it was refused")
		}
	case open.slot != nil:
		r.answered(open, e)
	case e.By == ByPerson:
		c.State = evidence.Unanswered
		r.gap(c.Answer, "a person said that step %s had happened; the journal has no result", c.Step)
		r.doubt(open.step, evidence.Unknown, "a person said that it had happened")
	case noted(withheldNote) && c.Kind != evidence.Shell:
		c.State, c.Result = evidence.Refused, "withheld by a dry run"
	default:
		if describeResult(c, e.Value); noted(cachedNote) {
			c.By = vm.ByCache
		}
	}
}

func (r *reader) answered(open *openCall, e vm.Event) {
	a, s := r.attempt, open.slot
	c := &a.Calls[open.call]
	c.Result, s.by = shorten(string(e.Value)), e.By
	if block, ok := strings.CutPrefix(e.By, vm.ByBlock); ok && !slices.Contains(a.Lineage.Blocks, block) {
		a.Lineage.Blocks = append(a.Lineage.Blocks, block)
	} else if IsModel(e.By) {
		a.Model = cmp.Or(a.Model, e.By)
	}
	switch e.Import {
	case ir.ImportConfirm:
		c.Approved = !s.typed // an answer to a question may well be a no
	case ir.ImportAgent:
		move := decode[struct {
			Calls  []json.RawMessage
			Result json.RawMessage
		}](e.Value)
		s.worked = s.worked || len(move.Calls) > 0
		why := "the caller gave the result of step %s and made no call through svm"
		if e.Value == nil {
			why = "step %s was handed to the caller as guidance"
		}
		if e.By == ByCaller && (e.Value == nil || !s.worked && move.Result != nil) {
			r.gap(c.Answer, why, c.Step)
			r.unseen = append(r.unseen, c.Answer)
			r.doubt(open.step, evidence.Unknown, "it was left to the caller's own tools")
		}
	}
}

// describeResult fills in what an effect gave.
func describeResult(c *evidence.Call, value json.RawMessage) {
	switch c.Kind {
	case evidence.Shell:
		result, args := decode[vm.ShellResult](value), decode[vm.ShellArgs](c.Args)
		c.Code, c.Result = &result.Code, shorten(text(result.Stdout)+text(result.Stderr))
		if result.Code != 0 && !args.AnyOK && !slices.Contains(args.OK, result.Code) {
			c.State = evidence.Failed
		}
	case evidence.Fetch:
		result := decode[vm.FetchResult](value)
		if c.Code, c.Result = &result.Status, shorten(text(result.Body)); result.Status >= 400 {
			c.State = evidence.Failed
		}
	case evidence.Read:
		c.Result = shorten(text(decode[vm.Part](value)))
	case evidence.Tool:
		c.Result = shorten(string(value))
	}
}

// closeCalls accounts for the calls that have no end, and says how an unfinished run stands.
func (r *reader) closeCalls() {
	a := r.attempt
	outcome := ""
	for _, id := range slices.Sorted(maps.Keys(r.open)) {
		switch open, c := r.open[id], a.Calls[r.open[id].call]; {
		case !open.held:
			r.gap(c.Receipt, "a call of step %s began and has no result", c.Step)
			r.doubt(open.step, evidence.Unknown, "its call has no result")
		case c.Error == "":
			outcome = vm.Waiting
			r.doubt(open.step, evidence.NotReached, "it waits for an answer")
		case c.State == evidence.Refused:
			outcome = cmp.Or(outcome, vm.Blocked)
			r.doubt(open.step, evidence.NotReached, "it was refused")
		default:
			outcome = cmp.Or(outcome, vm.Blocked)
			r.doubt(open.step, evidence.Unknown, "it was stopped part-way")
		}
	}
	if !a.Finished {
		a.Outcome = outcome
	}
}

// decode reads as much of a value as fits. A replay is what refuses a malformed one.
func decode[T any](data json.RawMessage) (value T) {
	_ = json.Unmarshal(data, &value)
	return value
}

func text(part vm.Part) string {
	if part.Blob != nil {
		return string(part.Blob.Head) + "…"
	}
	return string(part.Text)
}

func shorten(text string) string {
	if len(text) > maxText {
		text = text[:maxText] + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
