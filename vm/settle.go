package vm

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/svm/svm/ir"
)

// settle applies a reply to the current request. It returns a result if the
// reply is for another request, and then changes nothing.
func (s *sitting) settle(ctx context.Context, r Reply) (*Result, error) {
	if !slices.Contains([]string{"", Approve, Deny, Retry, Skip}, r.Decision) {
		return nil, ir.Errorf(ir.EUsage, "%.40q is no decision", r.Decision).Hintf("give approve, deny, retry or skip")
	}
	result := s.result()
	request := result.Request
	half := slices.IndexFunc(s.open, (*pending).halfDone)
	switch {
	case request == nil && half >= 0 && s.finish == nil && r.Request == "" && r.Decision != "":
		return nil, s.decide(ctx, s.open[half], r.Decision)
	case request == nil:
		result.Error = ir.Errorf(ir.EStale, "the run is %s, and waits for no answer", result.Outcome).Hintf("svm resume shows where it stands")
		return result, nil
	case r.Request != "" && r.Request != request.ID:
		result.Error = ir.Errorf(ir.EStale, "request %s is not the current one, so nothing was changed", r.Request).Hintf("answer request %s", request.ID)
		return result, nil
	}
	if why := flaw(r.Answer, maxAnswer); r.Answer != nil && why != "" {
		if result.Error = ir.Errorf(ir.ESlotInvalid, "the answer %s", why).Hintf("answer request %s again", request.ID); why == notJSON {
			result.Error.Hint += "; a string needs its double quotes"
		}
		return result, nil
	}

	p, forPerson := s.current(), request.Kind == KindConfirm || request.Kind == KindUncertain
	switch {
	case forPerson && r.Decision == "":
		return nil, ir.Errorf(ir.EUsage, "request %s is for a person to decide", request.ID).Hintf("settle it with svm approve")
	case !forPerson && (r.Decision != "" || r.Answer == nil):
		return nil, ir.Errorf(ir.EUsage, "request %s needs an answer, not a decision", request.ID).Hintf("answer it with svm resume --answer")
	case r.Decision == Deny || p.uncertain() || p.hold.Prompt != "":
		return nil, s.decide(ctx, p, r.Decision)
	}

	answer := r.Answer
	switch {
	case !p.slot.typed() && r.Decision != Approve:
		return nil, ir.Errorf(ir.EUsage, "request %s is to be approved or denied", request.ID).Hintf("use svm approve alone, or with --deny")
	case !p.slot.typed() && answer != nil && string(answer) != "true":
		return nil, ir.Errorf(ir.EUsage, "request %s takes no answer", request.ID).Hintf("use svm approve alone, or with --deny")
	case !p.slot.typed():
		answer = json.RawMessage("true")
	case r.Decision == Retry || r.Decision == Skip:
		if !offersChoice(request.Schema, r.Decision) {
			return nil, ir.Errorf(ir.EUsage, "request %s has no choice to %s", request.ID, r.Decision).Hintf("use svm approve with --answer JSON, or with --deny")
		}
		answer = marshal(r.Decision)
	case answer == nil:
		result.Error = ir.Errorf(ir.ESlotInvalid, "request %s needs an answer that fits %s", request.ID, request.Schema).Hintf("add --answer JSON")
		return result, nil
	}
	if listener, ok := s.config.Model.(Listener); ok {
		listener.Heard(&p.slot.Slot, answer)
	}
	s.replied = true
	return nil, s.recordBody(ctx, EntryEnd, p.ID, callerAnswer(p.slot, answer))
}

// offersChoice reports whether a schema is a menu with that choice, as the question after a failed step is.
func offersChoice(schema json.RawMessage, choice string) bool {
	var menu struct{ Enum []any }
	return json.Unmarshal(schema, &menu) == nil && slices.Contains(menu.Enum, any(choice))
}

// decide applies a person's decision about an effect.
func (s *sitting) decide(ctx context.Context, p *pending, decision string) error {
	switch uncertain := p.uncertain() || p.halfDone(); {
	case decision == Deny:
		denied := ir.Errorf(ir.EDenied, "step %s was not approved", p.Step.ID)
		return s.recordBody(ctx, EntryEnd, p.ID, endBody{Reply: marshal(reply{Error: denied, By: byPerson})})
	case uncertain && decision == Skip:
		return s.recordBody(ctx, EntryEnd, p.ID, endBody{Reply: marshal(reply{By: byPerson})})
	case uncertain && decision != Retry:
		return ir.Errorf(ir.EUsage, "step %s may or may not have happened", p.Step.ID).Hintf("add --retry to do it again, or --skip if it did happen")
	case !uncertain && decision != Approve:
		return ir.Errorf(ir.EUsage, "step %s is to be approved or denied", p.Step.ID).Hintf("use svm approve alone, or with --deny")
	}
	p.fresh = true
	return s.recordBody(ctx, EntryAgain, p.ID, againBody{Decision: decision})
}
