// Package store keeps what outlives a process: runs and their journals in
// SQLite, and blobs, programs, plans and each run's private files in folders
// beside it. Any number of processes may share one store.
//
// Every error is an [ir.Error]. A store that cannot be read or written gives
// [ir.EStore], and is never reset or repaired by deleting from it.
package store

import (
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/svm/svm/ir"
)

// Store is a handle to one store. It is safe for concurrent use.
type Store struct {
	dir string

	mu sync.Mutex
	db *sql.DB // opened at first use
}

// DefaultDir returns SVM_HOME, or else svm's place in the platform's data folder.
func DefaultDir() (string, error) {
	if dir := os.Getenv("SVM_HOME"); dir != "" {
		return dir, nil
	}
	variable, underHome := "XDG_DATA_HOME", ".local/share"
	switch runtime.GOOS {
	case "darwin":
		underHome = "Library/Application Support"
	case "windows":
		variable, underHome = "LOCALAPPDATA", "AppData/Local"
	}
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "svm"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", ir.Errorf(ir.EStore, "there is no place for the store: %v", err).Hintf("set SVM_HOME to a folder")
	}
	return filepath.Join(home, filepath.FromSlash(underHome), "svm"), nil
}

// Open returns the store in dir. Nothing is read or created until it is needed.
func Open(dir string) (*Store, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, ir.Errorf(ir.EStore, "cannot find the store %s: %v", dir, err).Hintf("set SVM_HOME to an absolute path")
	}
	return &Store{dir: abs}, nil
}

// Dir returns the store's folder, as an absolute path.
func (s *Store) Dir() string { return s.dir }

// CacheDir returns the folder for compiled machine code, which may be deleted at any time.
func (s *Store) CacheDir() string { return s.path("cache") }

// ResultsDir returns the folder for the results of pure steps.
func (s *Store) ResultsDir() string { return s.path("cache", "results") }

// LocksDir returns the folder for the locks that processes share.
func (s *Store) LocksDir() string { return s.path("locks") }

// BlocksDir returns the folder for learned blocks.
func (s *Store) BlocksDir() string { return s.path("blocks") }

// EnvsDir returns the folder for skills' library environments.
func (s *Store) EnvsDir() string { return s.path("envs") }

// RunDir returns a run's private folder. Whoever first needs it creates it.
func (s *Store) RunDir(id string) string { return s.path("runs", fileKey(id)) }

func (s *Store) path(parts ...string) string { return filepath.Join(s.dir, filepath.Join(parts...)) }

// fileKey turns any name into one that is safe on every file system, those that ignore case included.
func fileKey(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:10])
}

// isDigest reports whether text is a SHA-256 in hexadecimal, and so is safe in a path.
func isDigest(text string) bool {
	return len(text) == 2*sha256.Size && strings.Trim(text, "0123456789abcdef") == ""
}

// fail words an error from SQLite or the file system. It passes nil on.
func (s *Store) fail(err error) error {
	var worded *ir.Error
	if err == nil || errors.As(err, &worded) {
		return err
	}
	code := 0
	if e := (*sqlite.Error)(nil); errors.As(err, &e) {
		code = e.Code() & 0xff
	}
	switch {
	case code == sqlite3.SQLITE_FULL || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT):
		return ir.Errorf(ir.EStore, "the disk that holds %s is full", s.dir).
			Hintf("free some space and try again; all that was stored before is intact")
	case code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB:
		return s.damaged(err.Error())
	case code == sqlite3.SQLITE_BUSY:
		return ir.Errorf(ir.EStore, "another process has been writing to %s for over %v", s.dir, busyTimeout).
			Hintf("let it go on or end it, then try again")
	}
	return ir.Errorf(ir.EStore, "cannot use the store %s: %v", s.dir, err).
		Hintf("check the folder's permissions and free space, or set SVM_HOME to another folder")
}

func (s *Store) damaged(why string) error {
	return ir.Errorf(ir.EStore, "the store %s is damaged: %s", s.dir, why).
		Hintf("restore the folder from a backup, or move it aside to start an empty store; svm has deleted nothing")
}
