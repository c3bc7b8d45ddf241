package vm

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm/internal/rawjson"
)

// outcome is what came of performing a call: an end or a hold, or neither if it
// was cut short.
type outcome struct {
	call *pending
	end  *endBody
	hold *holdBody
}

// perform starts the ready calls and journals the first outcome of any call.
func (s *sitting) perform(ctx, effects context.Context, ready []*pending) error {
	if slices.ContainsFunc(ready, func(p *pending) bool { return p.Import == ir.ImportShell && p.linked }) {
		s.restartServices(effects, ready[0])
	}
	var o outcome
	switch {
	case len(ready) == 0 && s.running == 0:
		return nil
	case len(ready) == 1 && s.running == 0:
		o = s.attempt(effects, ready[0])
	default:
		if s.outcomes == nil {
			s.outcomes = make(chan outcome)
		}
		for _, p := range ready {
			s.running++
			go func() { s.outcomes <- s.attempt(effects, p) }()
		}
		o = <-s.outcomes
		s.running--
	}
	o.call.running = false
	switch {
	case o.end != nil:
		return s.recordBody(ctx, EntryEnd, o.call.ID, o.end)
	case o.hold != nil:
		return s.recordBody(ctx, EntryHold, o.call.ID, o.hold)
	}
	return nil
}

// restartServices starts again what earlier sittings left in the background,
// and notes the result on the call that needed them.
func (s *sitting) restartServices(ctx context.Context, before *pending) {
	for _, service := range s.unstarted {
		note := map[string]string{"key": service.Key}
		if _, err := s.config.Effects.Perform(ctx, service); err != nil {
			note["error"] = err.Error()
		}
		before.Note("service", note)
	}
	s.unstarted = nil
}

// attempt performs one call. It touches nothing but p, so calls may overlap.
func (s *sitting) attempt(ctx context.Context, p *pending) outcome {
	began := time.Now()
	var r reply
	var body endBody
	var err error
	if s.config.Locker != nil && p.linked {
		if err = cmp.Or(s.config.Locker.Acquire(ctx, &p.Call), ctx.Err()); err != nil && ctx.Err() != nil {
			return outcome{call: p, hold: &holdBody{Error: interrupted()}} // it never started, so it is not uncertain
		}
	}
	if err == nil {
		r, body, err = s.dispatch(ctx, p)
	}
	notes := p.notes
	p.notes = nil
	if err != nil && ctx.Err() != nil {
		return outcome{call: p}
	}

	switch approval, asks := errors.AsType[*Approval](err); {
	case asks:
		return outcome{call: p, hold: &holdBody{Prompt: cmp.Or(approval.Prompt, describe(&p.Call), "step "+p.Step.ID), Reason: approval.Reason, Notes: notes}}
	case errors.Is(err, ErrCaller) && p.slot != nil && p.slot.guidance != "":
		end := guidanceEnd()
		return outcome{call: p, end: &end}
	case errors.Is(err, ErrCaller) && p.slot != nil:
		return outcome{call: p, hold: &holdBody{}}
	case err != nil:
		code := ir.EStepFailed
		if p.slot != nil {
			code = ir.EModel
		}
		e := *ir.AsError(err, code)
		if p.heldBy(&e, err) {
			if e.Begun = e.Begun && !p.Idempotent; e.Begun {
				e.Message += "; the step had begun, and what it did so far stays done"
				e.Hint = strings.TrimPrefix(strings.Replace(e.Hint, "svm resume", "svm approve", 1)+
					"; only svm approve goes on from here: --caps or --retry performs the step again from its start, and --skip takes it as done", "; ")
			}
			return outcome{call: p, hold: &holdBody{Error: locate(&e, p.Step), Notes: notes}}
		}
		e.Begun = false
		e.Step = "" // the guest knows steps by index, and fills this in
		r = reply{Error: &e}
	}
	r.MS = time.Since(began).Milliseconds()
	if body.Notes = notes; p.slot == nil && r.Value != nil {
		body.Reply = valueReply(r.Value, r.MS)
	} else {
		body.Reply = marshal(r)
	}
	return outcome{call: p, end: &body}
}

// heldBy reports whether err, worded as e, stops the run at p. Any other goes to the guest.
func (p *pending) heldBy(e *ir.Error, err error) bool {
	switch {
	case e.Code == ir.EStore || e.Code == ir.ERunBusy:
		return true // the skill has no part in these
	case slices.Contains(p.handles, e.Fault):
		return false
	case p.slot != nil:
		return e.Fault != ir.FaultConflict && !errors.Is(err, errSlotTimeout)
	}
	// A model may do without a grant or a command, but would only waste turns on
	// an operator whose libraries are missing.
	hopeless := e.Code == ir.EEnvDepMissing && p.Step.Kind == ir.OperatorKind && len(p.Step.Needs.Python)+len(p.Step.Needs.Node) > 0
	return Blocks(e.Code) && (!p.ByModel || hopeless)
}

func (s *sitting) dispatch(ctx context.Context, p *pending) (reply, endBody, error) {
	if p.slot != nil {
		return s.fill(ctx, p)
	}
	if args, ok := p.Args.(*sleepArgs); ok {
		select {
		case <-time.After(milliseconds(args.MS)):
		case <-ctx.Done():
		}
		return reply{}, endBody{}, ctx.Err()
	}
	if !p.linked {
		return reply{}, endBody{}, s.refuse(ctx, p)
	}
	result, err := s.config.Effects.Perform(ctx, &p.Call)
	if err != nil {
		return reply{}, endBody{}, err
	}
	value, err := encode(result)
	if p.Import == ir.ImportTool && rawjson.Measure(value).Depth > maxDepth {
		err = ir.Errorf(ir.ELimit, "the tool's result is nested more than %d levels deep", maxDepth).Hintf("ask the tool for less")
	}
	return reply{Value: value}, endBody{}, err
}

var errSlotTimeout = &ir.Error{Code: ir.ELimit, Message: "the model did not answer in time", Hint: "raise the step's timeout", Fault: ir.FaultTimeout}

func (s *sitting) fill(ctx context.Context, p *pending) (reply, endBody, error) {
	if p.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, p.Timeout, errSlotTimeout)
		defer cancel()
	}
	slot := p.slot.Slot
	if s.config.Unattended {
		slot.Tools = p.slot.unaided
	}
	answer, err := s.config.Model.Fill(ctx, &slot)
	if errors.Is(err, ErrSplit) && p.slot.Parts > 0 {
		return reply{Split: true}, endBody{}, nil
	} else if err != nil {
		return reply{}, endBody{}, cmp.Or(context.Cause(ctx), err)
	} else if answer == nil {
		return reply{}, endBody{}, errors.New("the model gave neither an answer nor an error")
	}
	r := reply{Value: answer.Value, Problem: answer.Problem, By: answer.By}
	if why := flaw(r.Value, maxAnswer); why != "" {
		r.Value, r.Problem = nil, cmp.Or(r.Problem, "the answer "+why)
	}
	// Slips of type are free for these two, and a model must not loop on that.
	if r.By == "" || r.By == byCaller || r.By == byPerson {
		r.By = "model"
	}
	body := endBody{Usage: answer.Usage}
	if r.By != ByCache && !strings.HasPrefix(r.By, ByBlock) {
		body.Usage.ModelCalls = max(body.Usage.ModelCalls, 1)
	}
	if flaw(answer.State, maxInput) == "" {
		body.State = marshal(answer.State) // as the journal will give it back
	}
	return r, body, nil
}

// refuse words the refusal of a call whose import was left out of the module.
func (s *sitting) refuse(ctx context.Context, p *pending) error {
	if refuser, ok := s.config.Effects.(Refuser); ok {
		if err := refuser.Refuse(ctx, &p.Call); err != nil {
			return err
		}
	}
	return ir.Errorf(ir.ECapMissing, "step %s needs %s, which is not granted", p.Step.ID, p.Import)
}
