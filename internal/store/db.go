package store

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/ir"
)

const (
	dbName      = "svm.db"
	busyTimeout = time.Minute

	// maxLogPages is the length past which [Store.Leave] folds the write-ahead log
	// into the database. The next process reads the whole log when it opens the
	// store, while folding costs three fsyncs.
	maxLogPages = 80
	// maxLogFile is the most of the log's file that is kept for the next log.
	maxLogFile = 1 << 20
)

// migrations[i] takes the schema from version i to i+1. Add to the end only.
var migrations = [...]string{`
CREATE TABLE runs (
	number  INTEGER PRIMARY KEY,
	id      TEXT NOT NULL UNIQUE,
	program TEXT NOT NULL,
	skill   TEXT NOT NULL,
	agent   TEXT NOT NULL,
	conversation TEXT NOT NULL,
	outcome TEXT NOT NULL,
	created INTEGER NOT NULL,
	updated INTEGER NOT NULL,
	detail  TEXT NOT NULL
);
CREATE INDEX runs_by_conversation ON runs (conversation) WHERE conversation != '';
CREATE TABLE entries (
	position INTEGER PRIMARY KEY,
	kind     TEXT NOT NULL,
	call     INTEGER NOT NULL,
	time     INTEGER NOT NULL,
	hash     TEXT NOT NULL,
	body     TEXT NOT NULL
);
CREATE TABLE builds (key TEXT PRIMARY KEY, program TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE grants (
	program TEXT PRIMARY KEY,
	skill   TEXT NOT NULL,
	origin  TEXT NOT NULL,
	caps    TEXT NOT NULL,
	updated INTEGER NOT NULL
) WITHOUT ROWID;
`}

// database opens, and if need be creates or migrates, the database.
func (s *Store) database() (*sql.DB, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db != nil {
		return s.db, nil
	}
	info, err := os.Stat(s.path(dbName))
	if errors.Is(err, fs.ErrNotExist) {
		err = s.create()
	} else if err == nil && info.Size() == 0 {
		// SQLite would take it for a new database and discard its log.
		err = s.damaged(dbName + " is empty")
	}
	if err != nil {
		return nil, s.fail(err)
	}
	db, err := connect(s.path(dbName))
	if err != nil {
		return nil, s.fail(err)
	}
	if err := s.migrate(db); err != nil {
		db.Close()
		return nil, s.fail(err)
	}
	s.db = db
	return db, nil
}

func connect(path string) (*sql.DB, error) {
	query := url.Values{"_txlock": {"immediate"}, "_pragma": {
		fmt.Sprintf("busy_timeout(%d)", busyTimeout.Milliseconds()),
		"synchronous(NORMAL)",
		"fullfsync(ON)", // on macOS, a plain fsync stops at the drive's cache
	}}
	name := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: query.Encode()}
	db, err := sql.Open("sqlite", name.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	return db, nil
}

// create makes the database under another name and moves it into place, because
// the switch to WAL does not wait for other connections as other writes do.
func (s *Store) create() error {
	if err := os.MkdirAll(s.path("locks"), 0o700); err != nil {
		return err
	}
	lock := flock.New(s.path("locks", "create"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	if _, err := os.Stat(s.path(dbName)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := os.Stat(s.path(dbName + "-wal")); err == nil {
		return s.damaged(dbName + " is gone, but its log is still there")
	}
	if err := s.hideFromGit(); err != nil {
		return err
	}
	draft, err := os.CreateTemp(s.dir, disk.DraftPrefix)
	if err != nil {
		return err
	}
	draft.Close()
	defer os.Remove(draft.Name())
	db, err := connect(draft.Name())
	if err != nil {
		return err
	}
	if err = s.migrate(db); err == nil {
		_, err = db.Exec("PRAGMA journal_mode = WAL")
	}
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), s.path(dbName))
}

func (s *Store) migrate(db *sql.DB) error {
	var version int
	if err := db.QueryRow("PRAGMA user_version").Scan(&version); err != nil || version == len(migrations) {
		return err
	}
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after Commit
	// Another process may have migrated it meanwhile.
	if err := tx.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version < 0 || version > len(migrations) {
		return ir.Errorf(ir.EStore, "the store %s has format %d, and this svm reads formats up to %d", s.dir, version, len(migrations)).
			Hintf("upgrade svm, or set SVM_HOME to another folder")
	}
	steps := strings.Join(migrations[version:], "")
	if _, err := tx.Exec(steps + fmt.Sprintf("PRAGMA user_version = %d", len(migrations))); err != nil {
		return err
	}
	return tx.Commit()
}

func (s *Store) exec(query string, args ...any) error {
	db, err := s.database()
	if err == nil {
		_, err = db.Exec(query, args...)
	}
	return s.fail(err)
}

// collect runs a query and scans every row.
func collect[T any](s *Store, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	db, err := s.database()
	if err != nil {
		return nil, err
	}
	rows, err := db.Query(query, args...)
	if err != nil {
		return nil, s.fail(err)
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return nil, s.fail(err)
		}
		all = append(all, item)
	}
	return all, s.fail(rows.Err())
}

func scanText(rows *sql.Rows) (text string, err error) {
	err = rows.Scan(&text)
	return text, err
}

// Check reads the whole database and reports any damage.
func (s *Store) Check() error {
	problems, err := collect(s, scanText, "PRAGMA quick_check(1)")
	if err == nil && problems[0] != "ok" {
		return s.damaged(problems[0])
	}
	return err
}

// Close releases the database. The last process to close it pays for a
// checkpoint, so one that is about to exit calls [Store.Leave] instead.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db == nil {
		return nil
	}
	db := s.db
	s.db = nil
	return s.fail(db.Close())
}

// Leave is the last call of a process that is about to exit. All that was
// written is already in the log, which stays for the next process unless it has
// grown long.
func (s *Store) Leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db == nil {
		return
	}
	if s.logPages() > maxLogPages {
		// Freeing the file's blocks and syncing new ones is slow, so the next log
		// overwrites this one. It begins only with a write, which marking the file as
		// svm's is. If others are using the store, one of them does all this later.
		const mark = 's'<<16 | 'v'<<8 | 'm'
		_, _ = s.db.Exec(fmt.Sprintf(`PRAGMA busy_timeout = 0; PRAGMA journal_size_limit = %d;
			PRAGMA wal_checkpoint(RESTART); PRAGMA application_id = %d`, maxLogFile, mark))
	}
}

// logPages returns the length of the write-ahead log, or 0 if it cannot tell.
func (s *Store) logPages() (pages int) {
	_ = s.db.QueryRow("PRAGMA wal_checkpoint(NOOP)").Scan(new(int), &pages, new(int))
	return pages
}

// hideFromGit keeps a store that lies in a repository out of its commits. It
// names the store's own entries, since the settings beside them may be tracked.
func (s *Store) hideFromGit() error {
	path := s.path(".gitignore")
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	names := strings.Fields(".gitignore " + dbName + "* bench blobs blocks cache envs installed.json locks plans programs runs skills tokens trash")
	return os.WriteFile(path, []byte("/"+strings.Join(names, "\n/")+"\n"), 0o600)
}
