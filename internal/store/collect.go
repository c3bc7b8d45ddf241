package store

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/ir"
)

// Bounds say what [Store.Collect] keeps.
type Bounds struct {
	Age    time.Duration // since last use
	Bytes  int64
	DryRun bool
}

// Collected is what [Store.Collect] removed, or would.
type Collected struct {
	Removed []*Item `json:"removed"`
	Freed   int64   `json:"freed_bytes"`
	Kept    int64   `json:"kept_bytes"`
}

// Pin keeps [Store.Collect] from removing anything until release is called. A
// sitting holds it from before it looks for its files until its run is recorded as running.
func (s *Store) Pin() (release func(), err error) { return s.collectLock((*flock.Flock).RLock) }

func (s *Store) collectLock(lock func(*flock.Flock) error) (release func(), err error) {
	file := flock.New(s.path("locks", "collect"))
	if err = os.MkdirAll(s.path("locks"), 0o700); err == nil {
		err = lock(file)
	}
	return func() { file.Close() }, s.fail(err)
}

// Collect removes what has not been used within b.Age, and then the least
// recently used until the rest fits in b.Bytes. It leaves every unfinished run
// and all that one needs, and may be called while others use the store.
func (s *Store) Collect(ctx context.Context, b Bounds) (*Collected, error) {
	in, err := s.inventory()
	if err != nil {
		return nil, err
	}
	c, err := in.sweep(ctx, b)
	if b.DryRun {
		return c, err
	}
	// Nobody looks in the trash, so others need not wait while it is emptied.
	return c, errors.Join(err, s.fail(disk.RemoveAll(s.path("trash"))), s.shrink())
}

// A sweeper decides about items while no sitting can start.
type sweeper struct {
	*inventory
	live   bool            // some process is running a run
	needed map[string]bool // the files of runs that the inventory may have missed
}

func (in *inventory) sweep(ctx context.Context, b Bounds) (*Collected, error) {
	s := in.store
	release, err := s.collectLock((*flock.Flock).Lock)
	if err != nil {
		return nil, err
	}
	defer release()
	runs, err := s.Runs(Filter{})
	if err != nil {
		return nil, err
	}
	w := &sweeper{inventory: in, needed: map[string]bool{}}
	for _, run := range runs {
		w.live = w.live || !run.Finished() && s.Held(run.ID)
		if known := in.runs[run.number]; known == nil || !known.run.Created.Equal(run.Created) {
			w.needed[s.RunDir(run.ID)], w.needed[s.modulePath(run.Program)], w.needed[s.path("skills", fileKey(run.Program))] = true, true, true
		}
	}
	c := &Collected{Removed: []*Item{}}
	for _, item := range in.items {
		c.Kept += item.Bytes
	}
	// No item is older than a run that uses it, and at the same age the run stays first.
	slices.SortStableFunc(in.items, func(a, b *Item) int { return a.Used.Compare(b.Used) })
	for _, item := range in.items {
		// What no run names any more goes whatever the bounds.
		orphaned := item.Kind == KindBlob || item.Kind == KindDebris
		if !orphaned && time.Since(item.Used) < b.Age && c.Kept <= b.Bytes || !w.removable(item) {
			continue
		}
		if ctx.Err() != nil {
			return c, ir.Errorf(ir.EInterrupted, "stopped before all was removed")
		}
		if item.removed = b.DryRun; !b.DryRun {
			if err := w.remove(ctx, item); err != nil {
				return c, s.fail(err)
			}
		}
		if item.removed {
			c.Removed, c.Freed, c.Kept = append(c.Removed, item), c.Freed+item.Bytes, c.Kept-item.Bytes
		}
	}
	return c, nil
}

func (w *sweeper) removable(item *Item) bool {
	switch {
	case item.pinned || w.needed[item.path] || slices.ContainsFunc(item.users, func(run *Item) bool { return !run.removed }):
		return false
	case item.Kind == KindBlob:
		_, written := measure(item.path) // a live run may have stored it again
		return written.Before(w.settled)
	case item.Kind == KindCache:
		return !w.live || strings.HasPrefix(item.Name, "cache/results/") // a build may be using the others
	}
	return true
}

func (w *sweeper) remove(ctx context.Context, item *Item) error {
	s := w.store
	switch item.Kind {
	case KindRun:
		lock, err := s.Lock(ctx, item.Name, 0)
		if err != nil && ir.AsError(err, "").Code == ir.ERunBusy {
			return nil // it is being rolled back or shown
		} else if err != nil {
			return err
		}
		defer lock.Release(true)
		if err := s.deleteRun(item.run); err != nil {
			return err
		}
	case KindProgram:
		if err := s.exec("DELETE FROM builds WHERE program = ?", strings.TrimSuffix(filepath.Base(item.path), ".wasm")); err != nil {
			return err
		}
	}
	item.removed = true
	if info, err := os.Lstat(item.path); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil && !info.IsDir() {
		return os.Remove(item.path) // this works on a full disk too
	}
	if os.MkdirAll(s.path("trash"), 0o700) != nil || os.Rename(item.path, s.path("trash", rand.Text())) != nil {
		return disk.RemoveAll(item.path)
	}
	return nil
}

// deleteRun deletes a run unless another collector has, and its number has gone to a new one.
func (s *Store) deleteRun(run *Run) error {
	db, err := s.database()
	if err != nil {
		return err
	}
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after Commit
	result, err := tx.Exec("DELETE FROM runs WHERE number = ? AND created = ?", run.number, run.Created.UnixMicro())
	if err != nil {
		return err
	}
	if deleted, err := result.RowsAffected(); err != nil || deleted == 0 {
		return err
	}
	first := run.number << 32
	if _, err := tx.Exec("DELETE FROM entries WHERE position BETWEEN ? AND ?", first, first+math.MaxUint32); err != nil {
		return err
	}
	return tx.Commit()
}

// shrink gives the database's free pages back to the disk. That copies the rest
// while writers wait, so it is left for later if there is much of it and a run is live.
func (s *Store) shrink() error {
	const quick = 32 << 20
	db, err := s.database()
	if err != nil {
		return err
	}
	var used, free int64
	err = db.QueryRow("SELECT (page_count - freelist_count) * page_size, freelist_count * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size").Scan(&used, &free)
	if err != nil || free < used/4 {
		return s.fail(err)
	}
	runs, err := s.Runs(Filter{Unfinished: true})
	if err != nil || used > quick && slices.ContainsFunc(runs, func(run *Run) bool { return s.Held(run.ID) }) {
		return err
	}
	// Without room for the copy, the free pages are still used again.
	_, _ = db.Exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
	return nil
}
