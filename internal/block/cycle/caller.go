package cycle

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/vm"
)

// A caller's requests and answers pass no model. So its offers are added to a
// request on the way out, and an answer that takes one up is handed over on the way in.

// leftSlot is a slot that was left to the caller.
type leftSlot struct {
	slot   *vm.Slot
	seen   []vm.Turn
	offers []vm.Tool
}

type handover struct {
	request *vm.Request
	answer  json.RawMessage
}

func (s *Sitting) leave(left leftSlot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.left = append(s.left, left)
}

func isFor(q *vm.Request, slot *vm.Slot) bool {
	return q.Step == slot.Step && q.Turn == len(slot.Turns) && strings.HasPrefix(q.Prompt, strings.TrimSpace(slot.Rules+"\n\n"+slot.Prompt))
}

// Present makes the request that a sitting ended at show what a model would be shown.
func (s *Sitting) Present(q *vm.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.left, func(left leftSlot) bool { return isFor(q, left.slot) })
	if i < 0 {
		return
	}
	left := s.left[i]
	q.Tools = append(q.Tools, left.offers...)
	plays := playsOf(left.slot.Turns)
	if len(plays) == 0 {
		return
	}
	// Turn tells a front end whether the caller has read the prompt already.
	q.Turn = 0
	for _, turn := range left.seen {
		if !strings.HasPrefix(turn.Answer.By, vm.ByBlock) {
			q.Turn++
		}
	}
	if len(left.seen) == 0 {
		q.Results, q.History = nil, nil
	} else if last := left.seen[len(left.seen)-1]; len(last.Results) > 0 {
		q.Results = last.Results
	}
}

// CallsBlock reports whether a caller's answer at a step starts with a call to an offered block.
func (s *Sitting) CallsBlock(step string, answer json.RawMessage) bool {
	calls := block.ReplyOf(answer).Calls
	return len(calls) > 0 && strings.HasPrefix(calls[0].Tool, namePrefix) && s.named(s.ledger(step), calls[0].Tool) != nil
}

// Hand takes such an answer to a request in place of the run, which is to go on with no reply.
func (s *Sitting) Hand(q *vm.Request, answer json.RawMessage) { s.handed = &handover{q, answer} }

func (s *Sitting) takeHandover(slot *vm.Slot) *vm.Answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	h := s.handed
	if h == nil || !isFor(h.request, slot) {
		return nil
	}
	s.handed = nil
	return &vm.Answer{By: caller, Value: h.answer, Usage: vm.Usage{ModelCalls: 1}}
}
