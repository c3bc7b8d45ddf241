// Package saved is a run as it lies in the blob store, and the orders and replies
// that go with it. It is the same record and journal that a local store holds.
package saved

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/svm/svm/fleet/internal/blob"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// segmentBytes is the size at which the end of a journal is sealed. Each state
// repeats what is not sealed, and restoring a run reads one blob for each segment.
const segmentBytes = 16 << 10

// State is all that another worker needs to go on with a run.
type State struct {
	Module blob.Handle `json:"module"`
	Record blob.Handle `json:"record"` // a [store.Run]
	Journal

	// These are folders, as package tree stores them.
	Sent    blob.Handle `json:"sent,omitempty"`    // the working folder at the start
	Work    blob.Handle `json:"work,omitempty"`    // and now
	Private blob.Handle `json:"private,omitempty"` // the run's $HOME and $TMPDIR
	Values  blob.Handle `json:"values,omitempty"`  // what was too large for the journal

	// Sitting is set while one is under way, and Risky lists those of its open
	// calls that are not safe to repeat.
	Sitting string   `json:"sitting,omitempty"`
	Risky   []uint32 `json:"risky,omitempty"`
}

// Journal is the latest entries of a journal, and a handle to those before.
type Journal struct {
	Sealed  blob.Handle `json:"sealed,omitempty"` // another Journal
	Entries []vm.Entry  `json:"entries,omitempty"`
	Length  int         `json:"length"` // of the whole
}

// Extend returns the journal with more entries.
func (j Journal) Extend(ctx context.Context, blobs *blob.Store, entries []vm.Entry) (Journal, error) {
	j.Entries, j.Length = slices.Concat(j.Entries, entries), j.Length+len(entries)
	size := 0
	for _, e := range j.Entries {
		size += len(e.Body) + len(e.Hash)
	}
	if size < segmentBytes {
		return j, nil
	}
	sealed, err := blobs.PutValue(ctx, j)
	return Journal{Sealed: sealed, Length: j.Length}, err
}

// Since returns the entries from the one numbered seq.
func (j Journal) Since(ctx context.Context, blobs *blob.Store, seq int) (vm.MemoryJournal, error) {
	segments := [][]vm.Entry{j.Entries}
	for j.Sealed != "" && j.Length-len(j.Entries) > seq {
		var earlier Journal
		if err := blobs.GetValue(ctx, j.Sealed, &earlier); err != nil {
			return nil, err
		}
		j, segments = earlier, append(segments, earlier.Entries)
	}
	slices.Reverse(segments)
	return slices.DeleteFunc(slices.Concat(segments...), func(e vm.Entry) bool { return e.Seq < seq }), nil
}

// Begin is the body of the entry that opens a call.
type Begin struct {
	Import string `json:"import"`
	Call   struct {
		Key        string          `json:"key"`
		Step       int             `json:"step"`
		Args       json.RawMessage `json:"args"`
		Idempotent bool            `json:"idempotent"`
		ByModel    bool            `json:"by_model"`
	} `json:"call"`
}

// Begun decodes an entry, if it is a begin. Unlike [vm.Events], it needs none of those before it.
func Begun(e vm.Entry) (begin Begin, ok bool) {
	ok = e.Kind == vm.EntryBegin && json.Unmarshal([]byte(e.Body), &begin) == nil
	return begin, ok
}

// Install puts the run's record, journal and program in a local store, and returns the record.
func (s *State) Install(ctx context.Context, blobs *blob.Store, local *store.Store) (*store.Run, error) {
	run := new(store.Run)
	if err := blobs.GetValue(ctx, s.Record, run); err != nil {
		return nil, err
	}
	wasm, err := blobs.Get(ctx, s.Module)
	if err != nil {
		return nil, err
	}
	program, err := vm.Extract(wasm)
	if err != nil {
		return nil, err
	}
	if program.ID() != run.Program {
		return nil, ir.Errorf(ir.EStore, "the record of run %s names another program than the one stored with it", run.ID)
	}
	entries, err := s.Since(ctx, blobs, 0)
	if err != nil {
		return nil, err
	}
	if err := local.PutModule(run.Program, wasm); err != nil {
		return nil, err
	}
	created, updated := run.Created, run.Updated
	if err := local.SaveRun(run); err != nil {
		return nil, err
	}
	run.Created, run.Updated = created, updated
	return run, local.Journal(run).Append(ctx, entries, false)
}

// ValuesDir returns the folder of a local store that [State.Values] stands for.
func ValuesDir(local *store.Store) string { return filepath.Join(local.Dir(), "blobs") }

// A sitting and its successor agree through two marks on which effects may have
// started. Each sets its own mark and then looks for the other's, so either the
// sitting holds back or its successor knows that it did not.

func fenceMark(sitting string) string { return sitting + ".fence" }

func startMark(sitting string, call uint32) string { return fmt.Sprintf("%s.%d", sitting, call) }

// Claim announces that a sitting is about to perform calls that are not safe to
// repeat. It reports whether the sitting still may.
func Claim(ctx context.Context, blobs *blob.Store, sitting string, calls []uint32) (bool, error) {
	for _, call := range calls {
		if err := blobs.Mark(ctx, startMark(sitting, call)); err != nil {
			return false, err
		}
	}
	fenced, err := Fenced(ctx, blobs, sitting)
	return err == nil && !fenced, err
}

// Fenced reports whether a sitting has a successor.
func Fenced(ctx context.Context, blobs *blob.Store, sitting string) (bool, error) {
	return blobs.Marked(ctx, fenceMark(sitting))
}

// Fence keeps the sitting that was under way from starting any more of its risky
// calls, and returns those that it never started.
func (s *State) Fence(ctx context.Context, blobs *blob.Store) (unstarted []uint32, err error) {
	if s.Sitting == "" {
		return nil, nil
	}
	if err := blobs.Mark(ctx, fenceMark(s.Sitting)); err != nil {
		return nil, err
	}
	for _, call := range s.Risky {
		if started, err := blobs.Marked(ctx, startMark(s.Sitting, call)); err != nil {
			return nil, err
		} else if !started {
			unstarted = append(unstarted, call)
		}
	}
	return unstarted, nil
}

// A Reply is what an order came to: a report, or else the error by which nothing was done.
type Reply struct {
	Report *runner.Report `json:"report,omitempty"`
	Error  *ir.Error      `json:"error,omitempty"`
}
