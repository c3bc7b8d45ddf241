package transcript

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	_ "modernc.org/sqlite" // the driver
	"modernc.org/sqlite/vfs"
)

// SQLite's own read-only mode writes to the -shm file of a database with a
// write-ahead log, or creates one, and its immutable mode misses what is in the
// log. Through this file system it reads the log and can change nothing. It
// takes no lock either, so it never holds the agent up.
type untouched struct{}

// mainName stands before a path, since SQLite's names must be the same on every system.
const mainName = "/db:"

func (untouched) Open(name string, _ vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	f, err := os.Open(strings.TrimPrefix(name, mainName))
	if errors.Is(err, fs.ErrNotExist) && strings.HasSuffix(name, "-wal") {
		f, err = os.Open(os.DevNull) // an empty log
	}
	if err != nil {
		return nil, 0, err
	}
	return readOnlyFile{f}, vfs.OpenReadOnly, nil
}

func (untouched) Delete(string, bool) error                { return nil }
func (untouched) FullPathname(name string) (string, error) { return name, nil }

func (untouched) Access(name string, _ vfs.AccessFlag) (bool, error) {
	_, err := os.Stat(strings.TrimPrefix(name, mainName))
	return err == nil, nil
}

type readOnlyFile struct{ *os.File }

func (readOnlyFile) Sync(vfs.SyncFlag) error { return nil }

func (f readOnlyFile) Size() (int64, error) {
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// A database is one connection, with a file system of its own so that two never wait for each other.
type database struct {
	*sql.DB
	files *vfs.FS
}

// registry guards SQLite's list of file systems.
var registry sync.Mutex

func openDatabase(path string) (*database, error) {
	registry.Lock()
	defer registry.Unlock()
	name, files, err := vfs.Register(untouched{})
	if err != nil {
		return nil, err
	}
	// Only a connection that believes itself alone keeps the log's index in memory.
	address := url.URL{Scheme: "file", Path: mainName + path, RawQuery: "mode=ro&_pragma=locking_mode(EXCLUSIVE)&vfs=" + name}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, errors.Join(err, files.Close())
	}
	db.SetMaxOpenConns(1)
	return &database{db, files}, nil
}

func (d *database) Close() error {
	registry.Lock()
	defer registry.Unlock()
	return errors.Join(d.DB.Close(), d.files.Close())
}

// ownTable finds the table that tells the agent. A view in place of a table could be a query with no end.
const ownTable = `SELECT name FROM sqlite_master WHERE type = 'table' AND name IN ('part', 'cursorDiskKV')
	AND NOT EXISTS (SELECT 1 FROM sqlite_master WHERE type = 'view' AND lower(name) IN ('session', 'message'))`

// conversations lists what an opencode or Cursor database holds.
func (d *database) conversations(ctx context.Context, path string) (sources []*Source, err error) {
	var table string
	err = d.QueryRowContext(ctx, ownTable).Scan(&table)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, errForeign
	} else if err != nil {
		return nil, err
	}
	agent, list, read := Opencode, opencodeSessions, readOpencodeSession
	if table == "cursorDiskKV" {
		agent, list, read = Cursor, cursorChats, readCursorChat
	}
	rows, err := d.QueryContext(ctx, list)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		source, setting := &Source{Agent: agent, Path: path}, Event{Kind: Setting}
		var changed int64
		if err := rows.Scan(&setting.ID, &setting.Parent, &setting.Dir, &changed, &source.stamp); err != nil {
			return nil, err
		}
		source.session, source.Changed = setting.ID, time.UnixMilli(changed)
		source.read = func(ctx context.Context, s *sink) error {
			s.add(setting)
			return read(ctx, d.DB, setting.ID, s)
		}
		sources = append(sources, source)
	}
	return sources, rows.Err()
}

// row returns the record that a receipt names as TABLE/KEY, or "" if it is too large.
func row(ctx context.Context, db *sql.DB, name string) (text string, err error) {
	table, key, _ := strings.Cut(name, "/")
	var from string
	switch table {
	case "message", "part":
		from = `SELECT data AS record FROM ` + table + ` WHERE id = ?1`
	case "cursorDiskKV":
		from = `SELECT value AS record FROM cursorDiskKV WHERE key = ?1`
	default:
		return "", sql.ErrNoRows
	}
	err = db.QueryRowContext(ctx, `SELECT iif(octet_length(record) <= ?2, record, '') FROM (`+from+`)`, key, maxRecord).Scan(&text)
	return text, err
}
