package cycle

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/block/shelf"
	"github.com/svm/svm/internal/plainjson"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const (
	// Every offer is paid for on every turn, so there are few, and a block whose
	// job has stopped coming up is offered only for a task that looks like it.
	maxOffers = 3
	maxIdle   = 6
	// maxCommands bounds the bytes of an offer that say what the block runs.
	maxCommands = 240

	namePrefix = "learned_"
)

// offerable returns the version of a block that a model may call, or nil. A block
// that deletes, sends or changes permissions is not run unseen before a person has promoted it.
func (s *Sitting) offerable(b *shelf.Block) *version {
	for _, standing := range []*shelf.Standing{candidate(b), active(b)} {
		if standing == nil {
			continue
		}
		v := s.version(standing.ID)
		if s.sees(v) && len(v.Key.Tools) > 0 && (standing.Good || !v.Class.Deletes && !v.Class.Sends && !v.Class.Permissions) {
			return v
		}
	}
	return nil
}

// offers returns blocks as operators, the likeliest first.
func (t *turn) offers(ctx context.Context, plays []play) []vm.Tool {
	var likely, others []vm.Tool
	blocks := slices.Clone(t.ledger.Blocks)
	slices.SortStableFunc(blocks, func(a, b *shelf.Block) int { return a.Idle - b.Idle })
	for _, b := range blocks {
		v := t.offerable(b)
		if v == nil || !t.hasTools(v.Key.Tools...) || t.hasTools(b.Name) ||
			slices.ContainsFunc(plays, func(p play) bool { return p.id == v.ID && p.called == nil }) {
			continue
		}
		tool := vm.Tool{Name: b.Name, Description: describe(v), Schema: v.Params()}
		if s := candidate(b); v.Asks && s != nil && len(s.Evidence) >= runsToPromote-1 && t.run.Model != caller {
			t.adopts(ctx, v) // so that the cost falls on the runs that teach it
		}
		_, err := v.Bind(ctx, block.SituationOf(t.slot))
		if decline, ok := errors.AsType[*block.Decline](err); err == nil || ok && decline.Reason == block.NeedsModel {
			likely = append(likely, tool)
		} else if b.Idle < maxIdle {
			others = append(others, tool)
		}
	}
	likely = append(likely, others...)
	return likely[:min(len(likely), maxOffers)]
}

func (t *turn) hasTools(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		return !slices.ContainsFunc(t.slot.Tools, func(tool vm.Tool) bool { return tool.Name == name })
	})
}

func describe(v *version) string {
	var commands []string
	for _, step := range v.Program().Manifest.Steps {
		if slices.Contains([]ir.Kind{ir.Run, ir.Write, ir.Fetch, ir.Tool}, step.Kind) && !strings.HasPrefix(step.ID, block.StepGuard) {
			commands = append(commands, step.Summary)
		}
	}
	text := fmt.Sprintf("Does this whole job as it was done before, and gives its result: %q. If the task is exactly that, call this alone.", v.Description())
	if len(commands) > 0 {
		text += fmt.Sprintf(" Steps: %.*s", maxCommands, strings.Join(commands, "; "))
	}
	return text
}

// expand turns an agent's call to a block into the block's first move. The guest
// knows nothing of blocks, so what the answer holds besides is left for later turns.
func (t *turn) expand(ctx context.Context, answer *vm.Answer) (*vm.Answer, error) {
	m := block.ReplyOf(answer.Value)
	for i, call := range m.Calls {
		v := t.named(t.ledger, call.Tool)
		if v == nil || t.hasTools(call.Tool) {
			continue
		}
		called := *answer
		if len(m.Calls) > 1 || m.Result != nil {
			called.Value, called.State = plainjson.Of(block.Reply{Calls: m.Calls[:max(i, 1)]}), nil
		}
		if i > 0 {
			return &called, nil
		}
		given := json.RawMessage("{}")
		if call.Args != nil {
			given = plainjson.Of(call.Args)
		}
		next, err := t.play(ctx, v, block.Options{Given: given})
		switch {
		case err != nil:
			return nil, err
		case next.Decline != nil:
			called.Value, called.Problem = nil, call.Tool+": "+refusal(next.Decline)
			return &called, nil
		}
		t.spent.Add(called.Usage)
		return answerOf(v, next, mark{First: true, Called: &called}), nil
	}
	return answer, nil
}

func (s *Sitting) named(ledger *shelf.Ledger, name string) *version {
	if i := slices.IndexFunc(ledger.Blocks, func(b *shelf.Block) bool { return b.Name == name }); i >= 0 {
		return s.offerable(ledger.Blocks[i])
	}
	return nil
}

// withOutput puts a called block's result where an answer with no calls says {{output}}.
func withOutput(answer, result json.RawMessage) json.RawMessage {
	if m := block.ReplyOf(answer); result == nil || m.Result == nil || len(m.Calls) > 0 {
		return answer
	}
	quoted := plainjson.Of(plain(result))
	return bytes.ReplaceAll(answer, []byte("{{output}}"), quoted[1:len(quoted)-1])
}

// nameFor names a new block by the first words of its job.
func nameFor(ledger *shelf.Ledger, job string) string {
	const dull = "the and for please can could you would how what which many much are from with that this all"
	var kept []string
	for field := range strings.FieldsSeq(strings.ToLower(job)) {
		word := strings.Trim(field, ".,:;?!")
		if len(kept) < 3 && len(word) > 2 && len(word) < 16 && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == "" && !vocab.Among(word, dull) {
			kept = append(kept, word)
		}
	}
	if kept == nil {
		kept = []string{"job"}
	}
	base := namePrefix + strings.Join(kept, "_")
	name := base
	for n := 2; slices.ContainsFunc(ledger.Blocks, func(b *shelf.Block) bool { return b.Name == name }); n++ {
		name = fmt.Sprint(base, "_", n)
	}
	return name
}
