// Package lostupdate keeps a run from replacing a file that has changed since
// the run read it. Locks cannot prevent that: none is held while a model or a
// person thinks, and an editor takes none.
//
// What a run last saw of each file is noted in its journal, so the check holds
// across processes. Files are looked at through the run's own host calls, and so
// only within its grants and with its secrets redacted.
package lostupdate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/internal/effects"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/locks"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const (
	noteKind = "saw"
	absent   = "absent"

	// Each of the run's own scripts may change a file that it has read. Telling
	// that from someone else's change takes two more reads of the file, so only the
	// latest few are followed past a script.
	maxFollowed      = 32
	maxFollowedBytes = vm.MaxInline
)

// A sight is what a run saw of a file. With no Sum, the file is followed no longer.
type sight struct {
	Path string `json:"path"`
	Sum  string `json:"sum,omitempty"`
	Size int64  `json:"size,omitempty"`

	order int
}

type watch struct {
	cwd, dir string
	load     func() error

	mu    sync.Mutex
	seen  map[string]sight
	count int
}

// Middleware returns the check for one sitting. dir is the run's private folder,
// and history yields its journal, which is read when a file is first changed.
func Middleware(cwd, dir string, history iter.Seq2[vm.Event, error]) effects.Middleware {
	w := &watch{cwd: cwd, dir: dir, seen: map[string]sight{}}
	w.load = sync.OnceValue(func() error { return w.recall(history) })
	return func(next effects.Handler) effects.Handler {
		return func(ctx context.Context, call *vm.Call) (any, error) {
			switch args := call.Args.(type) {
			case *vm.ReadArgs:
				result, err := next(ctx, call)
				if s, ok := sightOf(w.real(args.Path), result, err); ok {
					w.note(call, s)
				}
				return result, err
			case *vm.WriteArgs:
				return w.write(ctx, next, call, args)
			case *vm.ToolArgs:
				return w.script(ctx, next, call)
			case *vm.ShellArgs:
				if locks.ChangesFiles(call) {
					return w.script(ctx, next, call)
				}
			}
			return next(ctx, call)
		}
	}
}

// recall adds what earlier sittings saw, under what this one has.
func (w *watch) recall(history iter.Seq2[vm.Event, error]) error {
	earlier := &watch{seen: map[string]sight{}}
	for event, err := range history {
		if err != nil {
			return ir.AsError(err, ir.EStore)
		}
		// An effect that was cut short may have changed any file, and noted nothing.
		if event.Import == ir.ImportShell || event.Import == ir.ImportWrite {
			if event.Kind == vm.EntryEnd && event.By != "" || event.Kind == vm.EntryAgain && event.By == vm.Retry {
				clear(earlier.seen)
			}
		}
		for _, note := range event.Notes {
			var s sight
			if note.Kind == noteKind && json.Unmarshal(note.Data, &s) == nil {
				earlier.remember(s)
			}
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for path, s := range earlier.seen {
		if _, newer := w.seen[path]; !newer {
			s.order -= earlier.count
			w.seen[path] = s
		}
	}
	return nil
}

func (w *watch) remember(s sight) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.count++; s.Sum == "" {
		delete(w.seen, s.Path)
	} else {
		s.order = w.count
		w.seen[s.Path] = s
	}
}

func (w *watch) note(call *vm.Call, s sight) {
	w.remember(s)
	call.Note(noteKind, s)
}

func (w *watch) real(path vm.Bytes) string {
	abs, _ := grant.Abs(string(path), w.cwd) // a path that leads nowhere is never read
	return grant.Real(abs)
}

// sightOf describes the outcome of reading path, if that says anything of the file.
func sightOf(path string, result any, err error) (sight, bool) {
	part, read := result.(vm.Part)
	var failure *ir.Error
	switch {
	case err != nil:
		if !errors.As(err, &failure) || failure.Code != ir.EStepFailed {
			return sight{}, false
		}
		_, err := os.Lstat(path)
		return sight{Path: path, Sum: absent}, errors.Is(err, os.ErrNotExist)
	case part.Blob != nil:
		return sight{Path: path, Sum: part.Blob.Hash, Size: part.Blob.Size}, true
	}
	return sight{Path: path, Sum: sum(string(part.Text)), Size: int64(len(part.Text))}, read
}

func sum(text string) string {
	digest := sha256.Sum256([]byte(text))
	return hex.EncodeToString(digest[:])
}

// look reads a file on behalf of a call. Its Sum is empty if the call may not.
func look(ctx context.Context, next effects.Handler, call *vm.Call, path string) sight {
	read := &vm.Call{
		ID: call.ID, Import: ir.ImportRead, Key: call.Key, Step: call.Step, Caps: call.Caps,
		Args: &vm.ReadArgs{Path: vm.Bytes(path)}, Idempotent: true, Approved: call.Approved,
	}
	result, err := next(ctx, read)
	if s, ok := sightOf(path, result, err); ok {
		return s
	}
	return sight{Path: path}
}

func (w *watch) write(ctx context.Context, next effects.Handler, call *vm.Call, args *vm.WriteArgs) (any, error) {
	if err := w.load(); err != nil {
		return nil, err
	}
	path := w.real(args.Path)
	w.mu.Lock()
	seen, followed := w.seen[path]
	w.mu.Unlock()
	if !followed {
		return next(ctx, call)
	}
	now := look(ctx, next, call, path)
	changed := now.Sum != "" && now.Sum != seen.Sum
	switch {
	case changed && args.Append:
		return next(ctx, call) // which loses nothing, and leaves what was read out of date
	case changed && !w.wrote(call, args, now):
		if call.ByModel {
			w.note(call, now) // it is told once, and may look at the file in any way
		}
		return nil, conflict(grant.Short(path, w.cwd), call.ByModel)
	}
	if err := w.announce(call); err != nil {
		return nil, err
	}
	result, err := next(ctx, call)
	if err == nil {
		w.note(call, look(context.WithoutCancel(ctx), next, call, path))
	}
	return result, err
}

func conflict(path string, byModel bool) error {
	err := &ir.Error{
		Code: ir.EStepFailed, Fault: ir.FaultConflict,
		Message: path + " has changed since this run read it, and was not overwritten",
		Hint:    "run the skill again, or put the read and the write in one steps with retry: {max: 3, on: [conflict]}",
	}
	if byModel {
		err.Hint = "read it again, and keep what has changed"
	}
	return err
}

// announce records that a write has passed the check. If the process dies before
// the write is journalled, that tells the run's own change from someone else's.
func (w *watch) announce(call *vm.Call) error {
	err := os.MkdirAll(w.dir, 0o700)
	var f *os.File
	if err == nil {
		f, err = os.OpenFile(w.announcements(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	}
	if err == nil {
		_, err = fmt.Fprintln(f, call.ID)
		err = cmp.Or(err, f.Close())
	}
	if err != nil {
		return ir.Errorf(ir.EStore, "cannot write to the run's private folder: %v", err).Hintf("check the store's free space, then go on with svm resume")
	}
	return nil
}

func (w *watch) announcements() string { return filepath.Join(w.dir, "checked-writes") }

// wrote reports whether a file is as it is because this very call was made before a crash.
func (w *watch) wrote(call *vm.Call, args *vm.WriteArgs, now sight) bool {
	announced, _ := os.ReadFile(w.announcements()) // there may be none
	if !slices.Contains(strings.Fields(string(announced)), fmt.Sprint(call.ID)) {
		return false
	}
	var text strings.Builder
	for _, part := range args.Content {
		if part.Blob != nil {
			return len(args.Content) == 1 && part.Blob.Hash == now.Sum
		}
		text.WriteString(string(part.Text))
	}
	return sum(text.String()) == now.Sum
}

// script takes a script's or a tool's changes to followed files for the run's own.
// A file that had changed already stays out of date.
func (w *watch) script(ctx context.Context, next effects.Handler, call *vm.Call) (any, error) {
	if err := w.load(); err != nil {
		return nil, err
	}
	w.mu.Lock()
	all := slices.SortedFunc(maps.Values(w.seen), func(a, b sight) int { return b.order - a.order })
	w.mu.Unlock()
	var current []sight
	room := int64(maxFollowedBytes)
	for i, s := range all {
		if i >= maxFollowed || s.Size > room {
			w.note(call, sight{Path: s.Path})
		} else if room -= s.Size; look(ctx, next, call, s.Path).Sum == s.Sum {
			current = append(current, s)
		}
	}
	result, err := next(ctx, call)
	for _, s := range slices.Backward(current) {
		if now := look(context.WithoutCancel(ctx), next, call, s.Path); now.Sum != s.Sum {
			w.note(call, now)
		}
	}
	return result, err
}
