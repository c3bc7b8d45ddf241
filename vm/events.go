package vm

import (
	"context"
	"encoding/json"
	"iter"
	"time"

	"github.com/svm/svm/ir"
)

// Events yields a journal's entries, decoded, checking its hash chain as it
// goes. It does not run the program; [Module.Replay] does.
func Events(ctx context.Context, p *ir.Program, j Journal) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		var decoder eventDecoder
		for e, err := range (&chain{journal: j}).read(ctx) {
			var event Event
			if err == nil {
				event, err = decoder.decode(p, e)
			}
			if !yield(event, err) || err != nil {
				return
			}
		}
	}
}

// eventDecoder remembers the open calls, to describe their later entries.
type eventDecoder struct {
	open map[uint32]Event
}

// remember makes a call known whose begin entry was not decoded.
func (d *eventDecoder) remember(call *Call) {
	if d.open == nil {
		d.open = map[uint32]Event{}
	}
	d.open[call.ID] = Event{Import: call.Import, Key: call.Key, Step: call.Step, ByModel: call.ByModel}
}

func (d *eventDecoder) decode(p *ir.Program, e Entry) (Event, error) {
	var body struct {
		beginBody
		endBody
		finishBody
		Input    json.RawMessage `json:"input"`
		Decision string          `json:"decision"`
	}
	if err := decode(e, &body); err != nil {
		return Event{}, err
	}
	if sent := body.Call; e.Kind == EntryBegin {
		d.remember(&Call{ID: e.Call, Import: body.Import, Key: sent.Key, Step: stepAt(p, sent.Step), ByModel: sent.ByModel})
	}
	event := d.open[e.Call]
	event.Seq, event.Kind, event.Time, event.Hash, event.Call = e.Seq, e.Kind, time.UnixMicro(e.Time), e.Hash, e.Call
	event.Error, event.Notes, event.Usage, event.By = body.Error, body.Notes, body.Usage, body.Decision
	switch e.Kind {
	case EntryStart:
		event.Args = body.Input
	case EntryBegin:
		event.Args = body.Call.Args
		if json.Unmarshal(body.Call.Visits, &event.Visits) != nil {
			event.Visits = nil // nothing has checked them, and they must not hide the call
		}
	case EntryEnd:
		delete(d.open, e.Call)
		var r reply
		if err := json.Unmarshal(body.Reply, &r); err != nil {
			return Event{}, diverged(e.Seq, "%v", err)
		}
		event.Value, event.Error, event.By = r.Value, r.Error, r.By
	case EntryFinish:
		event.Outcome, event.Value, event.Visits = body.Outcome, body.Output, body.Visits
	}
	return event, nil
}
