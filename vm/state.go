package vm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/svm/svm/ir"
)

// state is where a run stands. It changes only by apply, one journal entry at a
// time, so a run that is replayed and one that is live cannot differ.
type state struct {
	module *Module
	offers func(string) bool
	input  Input
	guest  *guest

	open     []*pending // the calls that have begun and not ended, oldest first
	slots    map[int]*conversation
	presets  map[string]int // by step, how many of input.Answers are used up
	services []*Call        // background scripts that were started
	usage    Usage
	finish   *finishBody
}

// pending is a call without a result.
type pending struct {
	Call
	linked  bool
	tries   int
	hold    *holdBody     // nil while it is being performed, or was when the process died
	slot    *conversation // for a call to svm:model
	fresh   bool          // this process is about to perform it
	running bool          // this process is performing it
}

func (s *state) close() {
	if s.guest != nil {
		s.guest.close()
	}
}

// apply takes the run past an entry. A sitting that has just encoded the entry's
// body passes it as written, which saves decoding it; a replay passes nil.
func (s *state) apply(ctx context.Context, e Entry, written any) error {
	switch {
	case s.finish != nil:
		return diverged(e.Seq, "the run had already finished")
	case (e.Kind == EntryStart) != (e.Seq == 0):
		return diverged(e.Seq, "a journal has one start, at its beginning")
	case e.Kind == EntryStart:
		return s.start(ctx, e, written)
	case e.Kind == EntryBegin:
		return s.begin(e, written != nil)
	case e.Kind == EntryFinish:
		return s.finished(e, written)
	}
	i, open := slices.BinarySearchFunc(s.open, e.Call, func(p *pending, id uint32) int { return cmp.Compare(p.ID, id) })
	if !open {
		return diverged(e.Seq, "call %d is not open", e.Call)
	}
	p := s.open[i]
	switch e.Kind {
	case EntryHold:
		p.hold = new(holdBody)
		err := decode(e, p.hold)
		if err == nil && p.slot == nil && p.hold.Error == nil && p.hold.Prompt == "" {
			return diverged(e.Seq, "it holds a call for no reason")
		}
		return err
	case EntryAgain:
		var body againBody
		err := decode(e, &body)
		p.hold, p.tries, p.Approved = nil, p.tries+1, p.Approved || body.Decision == Approve
		return err
	case EntryEnd:
		s.open = slices.Delete(s.open, i, i+1)
		return s.end(ctx, p, e, written)
	}
	return diverged(e.Seq, "this svm does not know entries of kind %q", e.Kind)
}

func decode(e Entry, body any) error {
	if err := json.Unmarshal([]byte(e.Body), body); err != nil {
		return diverged(e.Seq, "%v", err)
	}
	return nil
}

func bodyOf[T any](e Entry, written any) (*T, error) {
	if body, ok := written.(*T); ok {
		return body, nil
	}
	body := new(T)
	return body, decode(e, body)
}

func (s *state) start(ctx context.Context, e Entry, written any) error {
	body, err := bodyOf[startBody](e, written)
	if err != nil {
		return err
	}
	if body.Version != journalVersion {
		return ir.Errorf(ir.EStore, "the journal has format %d, and this svm reads format %d", body.Version, journalVersion).Hintf("upgrade svm")
	}
	if body.Program != s.module.id() {
		return diverged(e.Seq, "it belongs to another program")
	}
	if written == nil { // or else admit has set it
		if err := json.Unmarshal(body.Input, &s.input); err != nil {
			return diverged(e.Seq, "%v", err)
		}
	}
	linked, err := s.module.link(ctx, s.offers)
	if err != nil {
		return err
	}
	s.guest, err = startGuest(ctx, s.module, linked, body.Input, s.input)
	return err
}

func (s *state) begin(e Entry, written bool) error {
	if len(s.guest.calls) == 0 {
		return diverged(e.Seq, "the program makes no call here")
	}
	call := s.guest.calls[0]
	if call.ID != e.Call || !written && beginText(call) != e.Body {
		return diverged(e.Seq, "the program makes another call here")
	}
	p := &pending{linked: call.Linked}
	if err := decodeCall(s.module.program, call, &p.Call); err != nil {
		return err
	}
	if args, ok := p.Args.(*slotArgs); ok {
		p.slot = s.converse(p, args)
	}
	s.guest.calls, s.open = s.guest.calls[1:], append(s.open, p)
	return nil
}

func (s *state) end(ctx context.Context, p *pending, e Entry, written any) error {
	body, err := bodyOf[endBody](e, written)
	if err != nil {
		return err
	}
	if shell, ok := p.Args.(*ShellArgs); p.slot != nil || ok && shell.Background {
		var r reply
		if err := json.Unmarshal(body.Reply, &r); err != nil {
			return diverged(e.Seq, "%v", err)
		}
		if p.slot != nil {
			s.answered(p, r, *body)
		} else if r.Error == nil {
			s.services = append(s.services, &p.Call)
		}
	}
	return s.guest.deliver(ctx, p.ID, body.Reply)
}

func (s *state) finished(e Entry, written any) error {
	body, err := bodyOf[finishBody](e, written)
	if err != nil {
		return err
	}
	if body != s.guest.result && !body.fits(s.guest.result) {
		return diverged(e.Seq, "the program ends otherwise")
	}
	s.finish = body
	return nil
}

// fits reports whether a journal may end so, if the program has that result or none.
func (f *finishBody) fits(result *finishBody) bool {
	if f.Aborted {
		return f.Outcome == Failed && f.Error != nil
	}
	return result != nil && result.Outcome == f.Outcome && bytes.Equal(marshal(result.Output), marshal(f.Output)) &&
		(result.Error == nil) == (f.Error == nil) && (f.Error == nil || result.Error.Code == f.Error.Code)
}

// uncertain reports whether p may or may not have happened, and is not safe to repeat.
func (p *pending) uncertain() bool { return p.hold == nil && !p.fresh && !p.running && !p.Idempotent }

// halfDone reports whether p was refused after it had begun, and is not safe to repeat.
func (p *pending) halfDone() bool { return p.hold != nil && p.hold.Error != nil && p.hold.Error.Begun }

// waits reports whether p needs an answer or a decision.
func (p *pending) waits() bool { return p.uncertain() || p.hold != nil && p.hold.Error == nil }

// current returns the call whose request is shown, if any.
func (s *state) current() *pending {
	// A request whose answer did not fit stands, though its new call is the youngest.
	stands := func(p *pending) bool { return p.waits() && p.slot != nil && p.slot.last.Invalid }
	if i := slices.IndexFunc(s.open, stands); i >= 0 && s.finish == nil {
		return s.open[i]
	}
	if i := slices.IndexFunc(s.open, (*pending).waits); i >= 0 && s.finish == nil {
		return s.open[i]
	}
	return nil
}

// result describes a run in which nothing is being performed.
func (s *state) result() *Result {
	r := &Result{Outcome: Blocked, Output: json.RawMessage("null"), Usage: s.usage}
	if f := s.finish; f != nil {
		r.Outcome, r.Error = f.Outcome, f.Error
		if f.Output != nil {
			r.Output = f.Output
		}
		return r
	}
	if p := s.current(); p != nil {
		if r.Outcome, r.Request = Waiting, s.request(p); p.hold != nil {
			r.Error = p.hold.Reason
		}
		return r
	}
	r.Error = interrupted()
	if i := slices.IndexFunc(s.open, (*pending).halfDone); i >= 0 {
		r.Error = s.open[i].hold.Error
	} else if i := slices.IndexFunc(s.open, func(p *pending) bool { return p.hold != nil }); i >= 0 {
		r.Error = s.open[i].hold.Error
	}
	return r
}
