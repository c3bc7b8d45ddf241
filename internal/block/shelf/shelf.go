// Package shelf keeps learned blocks in a folder that many processes share:
// immutable versions, their modules, and a ledger for each slot that says where
// its versions stand. Versions and ledgers are signed with the store's key, and
// a module is named by its hash in the versions that use it, so a file that
// anything but svm has changed is not loaded.
//
// The shelf decides nothing: package cycle does.
package shelf

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/svm/svm/internal/plainjson"
	"github.com/svm/svm/ir"
)

const (
	// format numbers the layout of every signed file. It is on the first line.
	format = 1
	header = "svm-block %d %64s\n"

	keyFile = "key"
	keySize = 32
	maxFile = 32 << 20

	lockPatience = 20 * time.Second
	lockPoll     = 5 * time.Millisecond
)

// Shelf is a handle to the blocks in one folder. It is safe for concurrent use.
type Shelf struct{ dir string }

// Open returns the shelf in dir. Nothing is read or created until it is needed.
func Open(dir string) *Shelf { return &Shelf{dir} }

func (s *Shelf) path(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

// Digest returns the SHA-256 of some parts, in hexadecimal.
func Digest(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(h, "%d %s", len(part), part)
	}
	return hex.EncodeToString(h.Sum(nil))
}

// lock waits until no other writer is at work. Readers need no lock, since every
// file appears whole, and after all that it names.
func (s *Shelf) lock() (release func(), err error) {
	file := flock.New(s.path("lock"))
	if err = os.MkdirAll(s.dir, 0o700); err == nil {
		ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
		defer cancel()
		if _, err = file.TryLockContext(ctx, lockPoll); ctx.Err() != nil && err != nil {
			err = fmt.Errorf("another process has been changing them for over %v", lockPatience)
		}
	}
	return func() { file.Close() }, s.fail(err)
}

// key returns the store's key. With create, for the holder of the lock, it makes the first.
func (s *Shelf) key(create bool) ([]byte, error) {
	file := s.path(keyFile)
	info, err := os.Stat(file)
	if errors.Is(err, fs.ErrNotExist) && create {
		key := make([]byte, keySize)
		_, _ = rand.Read(key) // never fails
		return key, s.write(keyFile, key)
	}
	switch {
	case err != nil || info.Size() != keySize:
		return nil, ir.Errorf(ir.EStore, "no block is loaded, since the key that signs them is gone or damaged").At(ir.Pos{File: file}).
			Hintf("restore it, or remove %s and let blocks be learned again", s.dir)
	case runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0:
		return nil, ir.Errorf(ir.EStore, "no block is loaded, since other users can reach the key that signs them").At(ir.Pos{File: file}).
			Hintf("chmod 600 it or, if someone may have read it, remove %s and let blocks be learned again", s.dir)
	}
	key, err := os.ReadFile(file)
	return key, s.fail(err)
}

// signature covers a file's name too, so that one signed file cannot stand in for another.
func signature(key []byte, name string, body []byte) string {
	mac := hmac.New(sha256.New, key)
	fmt.Fprintf(mac, "%d %q\n", format, name)
	mac.Write(body)
	return hex.EncodeToString(mac.Sum(nil))
}

func (s *Shelf) writeSigned(name string, value any) error {
	key, err := s.key(true)
	if err != nil {
		return err
	}
	body, err := plainjson.Marshal(value)
	if err != nil {
		return ir.AsError(err, ir.EInternal)
	}
	if body = append(body, '\n'); len(body) > maxFile/2 {
		return ir.Errorf(ir.ELimit, "a block's record is over the limit of %d MiB", maxFile>>21)
	}
	return s.write(name, append(fmt.Appendf(nil, header, format, signature(key, name, body)), body...))
}

// readSigned gives [fs.ErrNotExist] as it is, and any other error worded.
func (s *Shelf) readSigned(name string, value any) error {
	data, err := s.read(name)
	if err != nil {
		return err
	}
	key, err := s.key(false)
	if err != nil {
		return err
	}
	first, body, _ := bytes.Cut(data, []byte("\n"))
	var version int
	var signed string
	if _, err := fmt.Sscanf(string(first)+"\n", header, &version, &signed); err == nil && version > format {
		return ir.Errorf(ir.EStore, "a block is not loaded: it has format %d, and this svm reads formats up to %d", version, format).
			At(ir.Pos{File: s.path(name)}).Hintf("upgrade svm")
	}
	if version != format || !hmac.Equal([]byte(signed), []byte(signature(key, name, body))) || json.Unmarshal(body, value) != nil {
		return s.rejected(name, "it does not match its signature")
	}
	return nil
}

func (s *Shelf) rejected(name, why string) error {
	return ir.Errorf(ir.EModule, "a block's file is not loaded: %s", why).At(ir.Pos{File: s.path(name)}).
		Hintf("restore the file, or let svm gc remove it; the job is then learned again")
}

// isRejected reports whether err says that a file was changed or lost, and not
// that it cannot be read at the moment.
func isRejected(err error) bool { return err != nil && ir.AsError(err, "").Code == ir.EModule }

func (s *Shelf) read(name string) ([]byte, error) {
	switch info, err := os.Stat(s.path(name)); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fs.ErrNotExist
	case err == nil && (!info.Mode().IsRegular() || info.Size() > maxFile):
		return nil, s.rejected(name, "it is not a plain file of up to 32 MiB")
	}
	data, err := os.ReadFile(s.path(name))
	if errors.Is(err, fs.ErrNotExist) { // it has just been collected
		return nil, fs.ErrNotExist
	}
	return data, s.fail(err)
}

// write makes a file that appears whole or not at all. The caller holds the lock.
func (s *Shelf) write(name string, data []byte) error {
	if err := os.MkdirAll(s.path(path.Dir(name)), 0o700); err != nil {
		return s.fail(err)
	}
	draft, err := os.OpenFile(s.path("draft"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return s.fail(err)
	}
	if _, err = draft.Write(data); err == nil {
		err = draft.Sync()
	}
	if err = errors.Join(err, draft.Close()); err == nil {
		err = os.Rename(draft.Name(), s.path(name))
	}
	return s.fail(err)
}

func (s *Shelf) fail(err error) error {
	if err == nil {
		return nil
	}
	return ir.Errorf(ir.EStore, "cannot use the blocks in %s: %v", s.dir, err).Hintf("check the folder's permissions and free space")
}
