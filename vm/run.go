package vm

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/svm/svm/ir"
)

// Run starts a run, or goes on from the end of c.Journal, until the run finishes
// or has to stop. A run that had finished gives its result again.
//
// The error is not about the skill: a failed step is a [Result]. It reports bad
// input, a journal that cannot be written or replayed, or that ctx ended.
func (m *Module) Run(ctx context.Context, c Config) (*Result, error) {
	s := &sitting{config: c, chain: chain{journal: c.Journal}}
	s.state = state{module: m, offers: func(name string) bool { return s.config.Effects != nil && s.config.Effects.Offers(name) }}
	defer s.close()
	if err := s.replay(ctx, &s.chain); err != nil {
		return nil, err
	}
	s.unstarted = s.services
	for _, p := range s.open {
		s.events.remember(&p.Call)
	}
	if s.guest == nil {
		if refusal, err := s.admit(ctx); refusal != nil || err != nil {
			return refusal, err
		}
	}
	if c.Reply != nil {
		if stale, err := s.settle(ctx, *c.Reply); stale != nil || err != nil {
			return stale, err
		}
	}
	s.backlog = slices.Clone(s.open)
	if err := s.proceed(ctx); err != nil {
		return nil, err
	}
	return s.conclude(ctx)
}

// Replay runs the program against a journal, performing and writing nothing. It
// checks the hash chain, that the program makes exactly the journalled calls,
// and that it ends as the journal says.
func (m *Module) Replay(ctx context.Context, j Journal) (*Result, error) {
	s := &state{module: m, offers: func(string) bool { return true }}
	defer s.close()
	if err := s.replay(ctx, &chain{journal: j}); err != nil {
		return nil, err
	}
	return s.result(), nil
}

// Abort ends an unfinished run as failed, for the given reason. It does nothing
// to a run that has finished or never started.
func Abort(ctx context.Context, j Journal, why *ir.Error) error {
	c, last := &chain{journal: j}, EntryFinish
	for e, err := range c.read(ctx) {
		if err != nil {
			return err
		}
		last = e.Kind
	}
	if last == EntryFinish {
		return nil
	}
	c.add(EntryFinish, 0, string(marshal(finishBody{Outcome: Failed, Error: cmp.Or(why, ir.Errorf(ir.ECancelled, "the run was cancelled")), Aborted: true})))
	_, err := c.save(ctx)
	return err
}

func (s *state) replay(ctx context.Context, c *chain) error {
	for e, err := range c.read(ctx) {
		if err == nil {
			err = s.apply(ctx, e, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sitting is one call of Run.
type sitting struct {
	state
	config Config
	chain  chain
	events eventDecoder

	backlog   []*pending // the open calls that this sitting has yet to look at
	outcomes  chan outcome
	running   int
	unstarted []*Call // services of earlier sittings
	replied   bool    // a caller's answer was delivered in this sitting
}

// record adds an entry to the journal and to the state. Entries are saved
// together, just before an effect starts or the sitting waits.
func (s *sitting) record(ctx context.Context, kind string, call uint32, text string, body any) error {
	err := s.apply(ctx, s.chain.add(kind, call, text), body)
	if err != nil && kind == EntryEnd {
		// The effect has happened, even if the guest was stopped before it heard.
		if saveErr := s.save(ctx); saveErr != nil {
			return saveErr
		}
	}
	return err
}

func (s *sitting) recordBody(ctx context.Context, kind string, call uint32, body any) error {
	return s.record(ctx, kind, call, bodyText(body), body)
}

func (s *sitting) save(ctx context.Context) error {
	entries, err := s.chain.save(ctx)
	if s.config.Observe == nil {
		return err
	}
	for _, e := range entries {
		if event, err := s.events.decode(s.module.program, e); err == nil {
			s.config.Observe(event)
		}
	}
	return err
}

// admit starts a new run, unless every path of it needs an import that is not offered.
func (s *sitting) admit(ctx context.Context) (*Result, error) {
	entry, err := s.module.entry(s.config.Input)
	if err != nil {
		return nil, err
	}
	var missing []string
	for _, want := range entry.Wants {
		if want.Required && !s.offers(want.Import) && !slices.Contains(missing, want.Cap) {
			missing = append(missing, want.Cap)
		}
	}
	if len(missing) > 0 {
		r := s.result()
		list := strings.Join(missing, ",")
		r.Error = &ir.Error{Code: ir.ECapMissing, Message: "the skill cannot run without " + list, Hint: "add --caps=" + list, Caps: missing}
		return r, nil
	}
	// The limits are journalled, so that a later release's defaults cannot change a replay.
	in := &s.input
	*in = s.config.Input
	in.Fuel, in.Memory = cmp.Or(in.Fuel, DefaultFuel), cmp.Or(in.Memory, DefaultMemory)
	input, err := in.encode()
	if err != nil {
		return nil, ir.Errorf(ir.EInput, "an input or answer is not JSON: %v", err)
	}
	return nil, s.recordBody(ctx, EntryStart, 0, &startBody{Version: journalVersion, Program: s.module.id(), Input: input})
}

// proceed performs calls until the guest ends or every open call is held.
func (s *sitting) proceed(ctx context.Context) error {
	effects, cancel := context.WithCancel(ctx)
	defer func() {
		// Nothing outlives the sitting. What is cut short here stays uncertain.
		for cancel(); s.running > 0; s.running-- {
			<-s.outcomes
		}
		if s.config.Locker != nil {
			s.config.Locker.Keep(nil)
		}
	}()
	for s.finish == nil {
		if r := s.guest.result; r != nil {
			return s.recordBody(ctx, EntryFinish, 0, r)
		}
		var ready []*pending
		if ctx.Err() == nil {
			var err error
			if ready, err = s.prepare(ctx); err != nil {
				return err
			}
		}
		if len(ready) == 0 && s.running == 0 && s.guest.result == nil {
			break
		}
		if err := s.save(ctx); err != nil {
			return err
		}
		s.keepLocks()
		if err := s.perform(ctx, effects, ready); err != nil {
			return err
		}
	}
	if s.finish == nil && ctx.Err() != nil {
		return cmp.Or(s.save(ctx), error(interrupted()))
	}
	return nil
}

// prepare journals the guest's new calls, settles those that need no effect, and
// returns those to perform.
func (s *sitting) prepare(ctx context.Context) ([]*pending, error) {
	var unsettled []*pending
	for s.guest.result == nil && len(s.guest.calls)+len(s.backlog) > 0 {
		for len(s.guest.calls) > 0 {
			call := &s.guest.calls[0]
			if err := s.record(ctx, EntryBegin, call.ID, beginText(*call), call); err != nil {
				return nil, err
			}
			p := s.open[len(s.open)-1]
			p.fresh, s.backlog = true, append(s.backlog, p)
		}
		p := s.backlog[0]
		s.backlog = s.backlog[1:]
		if settled, err := s.settleSlot(ctx, p); err != nil {
			return nil, err
		} else if !settled {
			unsettled = append(unsettled, p)
		}
	}
	ready := unsettled[:0]
	for _, p := range unsettled {
		decided := p.hold == nil && p.fresh
		if s.guest.result != nil || !decided && p.waits() && !s.modelFills(p) {
			continue
		}
		var again againBody
		if p.halfDone() {
			if again.Decision = Retry; !s.config.Repeat {
				continue
			}
		}
		if !decided {
			if err := s.recordBody(ctx, EntryAgain, p.ID, again); err != nil {
				return nil, err
			}
		}
		p.running, p.fresh = true, false
		s.chain.durable = s.chain.durable || !p.Idempotent
		ready = append(ready, p)
	}
	return ready, nil
}

func (s *sitting) keepLocks() {
	if s.config.Locker == nil {
		return
	}
	var calls []*Call
	for _, p := range s.open {
		if p.running {
			calls = append(calls, &p.Call)
		}
	}
	s.config.Locker.Keep(calls)
}

func (s *sitting) modelFills(p *pending) bool {
	return p.slot != nil && p.slot.Kind != KindConfirm && s.config.Model != nil && (p.hold == nil || p.hold.Prompt == "" || p.Approved)
}

// settleSlot deals with p if it is a slot that no model is asked about, and reports whether it was.
func (s *sitting) settleSlot(ctx context.Context, p *pending) (bool, error) {
	if p.slot == nil || p.waits() {
		return false, nil
	}
	if body, ok := s.preset(p); ok {
		s.replied = true
		return true, s.recordBody(ctx, EntryEnd, p.ID, body)
	}
	switch {
	case p.slot.guidance == guidanceAlways || p.slot.guidance != "" && s.config.Model == nil:
		return true, s.recordBody(ctx, EntryEnd, p.ID, guidanceEnd())
	case p.slot.Kind == KindConfirm || s.config.Model == nil:
		return true, s.recordBody(ctx, EntryHold, p.ID, holdBody{})
	}
	return false, nil
}

const guidanceAlways = "always"

func guidanceEnd() endBody { return endBody{Reply: marshal(reply{Guidance: true, By: byCaller})} }

// conclude saves what is left and says how the sitting ended.
func (s *sitting) conclude(ctx context.Context) (*Result, error) {
	r := s.result()
	if p := s.current(); p != nil && s.replied && p.slot != nil && p.slot.last.Invalid {
		r.Error = locate(ir.Errorf(ir.ESlotInvalid, "%s", p.slot.last.Rejected).Hintf("answer request %s again", r.Request.ID), p.Step)
	}
	if s.config.Unattended && r.Outcome == Waiting {
		why := r.Error
		if why == nil {
			why = locate(ir.Errorf(ir.EUnattended, "the run is unattended, and step %s waits for an answer (%s)", r.Request.Step, r.Request.Kind), s.current().Step).
				Hintf("settle it in advance with --answer or --approve, or give a --model")
			if r.Request.Rejected != "" {
				why.Message += "; the last was not accepted: " + r.Request.Rejected
			}
		} else if why.Code == ir.ESlotInvalid {
			why.Hint = "correct the answer, and start a new run"
		}
		if err := s.recordBody(ctx, EntryFinish, 0, finishBody{Outcome: Failed, Error: why, Aborted: true}); err != nil {
			return nil, err
		}
		r = s.result()
	}
	if s.config.Unattended && r.Outcome == Guidance {
		r.Outcome, r.Output = Failed, json.RawMessage("null")
		r.Error = ir.Errorf(ir.EUnattended, "the run is unattended, and this skill only gives guidance").Hintf("give it a --task and a --model")
	}
	return r, s.save(ctx)
}
