package vm

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"iter"
	"strconv"
	"time"

	"github.com/svm/svm/ir"
)

// Journal stores the entries of one run. Only one sitting may use it at a time.
type Journal interface {
	// Entries yields what has been appended, in order.
	Entries(ctx context.Context) iter.Seq2[Entry, error]
	// Append adds entries, all or none. They must outlive the process; if
	// durable is set they must outlive a power cut too, because an effect that
	// cannot be repeated comes next.
	Append(ctx context.Context, entries []Entry, durable bool) error
}

// Entry is one record of a [Journal]. Store it exactly as it is.
type Entry struct {
	Seq  int    `json:"seq"` // counts from 0
	Kind string `json:"kind"`
	Call uint32 `json:"call,omitempty"`
	Time int64  `json:"time"` // microseconds since 1970
	Body string `json:"body"` // JSON, by Kind
	// Hash is the SHA-256 of the entry before it and of this one.
	Hash string `json:"hash"`
}

// digest returns the hash that e has when it follows an entry hashed previous.
func (e *Entry) digest(previous string) string {
	text := append(make([]byte, 0, 1024), previous...) // most entries fit, and so stay on the stack
	text = strconv.AppendInt(append(text, ' '), int64(e.Seq), 10)
	text = append(append(text, ' '), e.Kind...)
	text = strconv.AppendUint(append(text, ' '), uint64(e.Call), 10)
	text = strconv.AppendInt(append(text, ' '), e.Time, 10)
	sum := sha256.Sum256(append(append(text, '\n'), e.Body...))
	return string(hex.AppendEncode(text[:0], sum[:]))
}

// MemoryJournal is a [Journal] in a slice. Marshal it as JSON to suspend a run
// to bytes, and unmarshal it anywhere to go on.
type MemoryJournal []Entry

// Entries implements [Journal].
func (j *MemoryJournal) Entries(context.Context) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for _, e := range *j {
			if !yield(e, nil) {
				return
			}
		}
	}
}

// Append implements [Journal].
func (j *MemoryJournal) Append(_ context.Context, entries []Entry, _ bool) error {
	if *j == nil {
		*j = make(MemoryJournal, 0, 8) // a short run's whole journal
	}
	*j = append(*j, entries...)
	return nil
}

// chain is the end of a journal's hash chain, and the entries not yet stored.
type chain struct {
	journal Journal
	next    int
	hash    string
	unsaved []Entry
	durable bool
}

// read yields the journal's entries, checking that each follows from the last.
func (c *chain) read(ctx context.Context) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		if c.journal == nil {
			return
		}
		for e, err := range c.journal.Entries(ctx) {
			if err != nil {
				err = ir.AsError(err, ir.EStore)
			} else if e.Seq != c.next || e.Hash != e.digest(c.hash) {
				err = diverged(c.next, "it was changed, dropped or moved")
			}
			c.next, c.hash = c.next+1, e.Hash
			if !yield(e, err) || err != nil {
				return
			}
		}
	}
}

func (c *chain) add(kind string, call uint32, body string) Entry {
	e := Entry{Seq: c.next, Kind: kind, Call: call, Time: time.Now().UnixMicro(), Body: body}
	e.Hash = e.digest(c.hash)
	c.next, c.hash = c.next+1, e.Hash
	if c.unsaved == nil {
		c.unsaved = make([]Entry, 0, 2) // a call's end is usually saved with the next one's begin
	}
	c.unsaved = append(c.unsaved, e)
	return e
}

// save stores and returns the entries added since it was last called. It does
// so even if ctx has ended: an interrupted run keeps what it has done.
func (c *chain) save(ctx context.Context) ([]Entry, error) {
	entries, durable := c.unsaved, c.durable
	c.unsaved, c.durable = nil, false
	if c.journal != nil && len(entries) > 0 {
		if err := c.journal.Append(context.WithoutCancel(ctx), entries, durable); err != nil {
			return nil, ir.AsError(err, ir.EStore)
		}
	}
	return entries, nil
}

func diverged(seq int, format string, args ...any) error {
	return ir.Errorf(ir.EReplayDiverged, "journal entry %d cannot be replayed: %s", seq, fmt.Sprintf(format, args...)).
		Hintf("this journal cannot be trusted; start a new run")
}
