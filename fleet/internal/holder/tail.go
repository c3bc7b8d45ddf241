package holder

import (
	"database/sql"
	"net/url"
	"path/filepath"
	"sync"

	"github.com/svm/svm/vm"
)

// journalTail reads the end of the only journal in a store. The store itself
// reads a journal from its start, which after each effect would make a long run quadratic.
type journalTail struct {
	dir  string
	once sync.Once
	db   *sql.DB
	err  error
}

// between returns the entries from one number up to another.
func (t *journalTail) between(from, to int) (entries []vm.Entry, err error) {
	t.once.Do(func() {
		file := url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(t.dir, "svm.db")), OmitHost: true, RawQuery: "mode=ro&_pragma=busy_timeout(10000)"}
		t.db, t.err = sql.Open("sqlite", file.String())
	})
	if t.err != nil {
		return nil, t.err
	}
	const first = 1 << 32 // the position of the first run's first entry
	rows, err := t.db.Query("SELECT position - ?1, kind, call, time, hash, body FROM entries WHERE position >= ?1 + ?2 AND position < ?1 + ?3 ORDER BY position", int64(first), from, to)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var e vm.Entry
		if err := rows.Scan(&e.Seq, &e.Kind, &e.Call, &e.Time, &e.Hash, &e.Body); err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	return entries, rows.Err()
}

func (t *journalTail) close() error {
	if t.db == nil {
		return nil
	}
	return t.db.Close()
}
