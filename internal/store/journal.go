package store

import (
	"context"
	"database/sql"
	"errors"
	"iter"
	"math"

	"github.com/svm/svm/vm"
)

// pageBytes bounds how much of a journal is in memory at once.
const pageBytes = 1 << 20

// Journal is the [vm.Journal] of one run. Only the holder of the run's [Lock]
// appends; anyone may read.
//
// An entry's position is its run's number in the upper 32 bits and its Seq in
// the lower, so that an append touches one b-tree and no index.
type Journal struct {
	store *Store
	first int64
}

// Journal returns the journal of a saved run.
func (s *Store) Journal(r *Run) *Journal { return &Journal{store: s, first: r.number << 32} }

// LastKind returns the kind of the last entry, or "" if there is none.
func (j *Journal) LastKind() (string, error) {
	kinds, err := collect(j.store, scanText, "SELECT kind FROM entries WHERE position BETWEEN ? AND ? ORDER BY position DESC LIMIT 1",
		j.first, j.first+math.MaxUint32)
	if len(kinds) == 0 {
		return "", err
	}
	return kinds[0], nil
}

// LastKey returns the key of the latest call, or "" if there is none.
func (j *Journal) LastKey() (string, error) {
	keys, err := collect(j.store, scanText, `SELECT coalesce(body ->> '$.call.key', '') FROM entries
		WHERE position BETWEEN ? AND ? AND kind = ? ORDER BY position DESC LIMIT 1`, j.first, j.first+math.MaxUint32, vm.EntryBegin)
	if len(keys) == 0 {
		return "", err
	}
	return keys[0], nil
}

// Entries implements [vm.Journal]. It holds no connection while it yields, so
// the loop's body may use the store.
func (j *Journal) Entries(context.Context) iter.Seq2[vm.Entry, error] { return j.From(0) }

// From is [Journal.Entries] without those before seq.
func (j *Journal) From(seq int) iter.Seq2[vm.Entry, error] {
	return func(yield func(vm.Entry, error) bool) {
		for from, more := seq, true; more; {
			var page []vm.Entry
			var err error
			if page, more, err = j.page(from); err != nil {
				yield(vm.Entry{}, j.store.fail(err))
				return
			}
			for _, e := range page {
				if !yield(e, nil) {
					return
				}
				from = e.Seq + 1
			}
		}
	}
}

func (j *Journal) page(from int) (page []vm.Entry, more bool, err error) {
	db, err := j.store.database()
	if err != nil {
		return nil, false, err
	}
	rows, err := db.Query("SELECT position - ?, kind, call, time, hash, body FROM entries WHERE position BETWEEN ? AND ? ORDER BY position",
		j.first, j.first+int64(from), j.first+math.MaxUint32)
	if err != nil {
		return nil, false, err
	}
	defer rows.Close()
	for size := 0; size < pageBytes; {
		if !rows.Next() {
			return page, false, rows.Err()
		}
		var e vm.Entry
		if err := rows.Scan(&e.Seq, &e.Kind, &e.Call, &e.Time, &e.Hash, &e.Body); err != nil {
			return nil, false, err
		}
		page = append(page, e)
		size += len(e.Hash) + len(e.Body)
	}
	return page, true, nil
}

// Append implements [vm.Journal]. It goes ahead even if the context has ended,
// since an interrupted run must still record the results that it has.
func (j *Journal) Append(_ context.Context, entries []vm.Entry, durable bool) error {
	db, err := j.store.database()
	if err != nil {
		return err
	}
	ctx := context.Background()
	conn, err := db.Conn(ctx)
	if err != nil {
		return j.store.fail(err)
	}
	defer conn.Close()
	if !durable {
		return j.store.fail(j.insert(ctx, conn, entries))
	}
	// Syncing this commit syncs all of the log before it too.
	if _, err := conn.ExecContext(ctx, "PRAGMA synchronous = FULL"); err != nil {
		return j.store.fail(err)
	}
	err = j.insert(ctx, conn, entries)
	_, reset := conn.ExecContext(ctx, "PRAGMA synchronous = NORMAL")
	return j.store.fail(errors.Join(err, reset))
}

func (j *Journal) insert(ctx context.Context, conn *sql.Conn, entries []vm.Entry) error {
	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after Commit
	for _, e := range entries {
		if _, err := tx.Exec("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)",
			j.first+int64(e.Seq), e.Kind, e.Call, e.Time, e.Hash, e.Body); err != nil {
			return err
		}
	}
	return tx.Commit()
}
