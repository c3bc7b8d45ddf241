package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/ir"
)

// Blobs holds content by its SHA-256.
type Blobs struct{ store *Store }

// Blobs returns the store's blobs.
func (s *Store) Blobs() Blobs { return Blobs{s} }

// Put stores all that r gives. The blob is on disk before any journal can name it.
func (b Blobs) Put(r io.Reader) (digest string, size int64, err error) {
	release := func() {}
	defer func() { release() }()
	err = b.store.writeAtomically(b.store.path("blobs"), 0o600, true, func(w io.Writer) (string, error) {
		sum := sha256.New()
		size, err = io.Copy(io.MultiWriter(w, sum), r)
		digest = hex.EncodeToString(sum.Sum(nil))
		if err == nil {
			release, err = b.store.Pin() // or an older copy's removal could take this one
		}
		return digest, err
	})
	return digest, size, err
}

// Open returns a blob. If its content has changed, reading ends in an error.
func (b Blobs) Open(digest string) (io.ReadCloser, error) {
	if !isDigest(digest) {
		return nil, ir.Errorf(ir.EStore, "%q is not the hash of a blob", digest)
	}
	file, err := os.Open(b.store.path("blobs", digest))
	if err != nil {
		return nil, b.store.fail(err)
	}
	return &checkedBlob{store: b.store, file: file, sum: sha256.New(), digest: digest}, nil
}

type checkedBlob struct {
	store  *Store
	file   *os.File
	sum    hash.Hash
	digest string
}

func (c *checkedBlob) Read(p []byte) (int, error) {
	n, err := c.file.Read(p)
	c.sum.Write(p[:n])
	if errors.Is(err, io.EOF) && hex.EncodeToString(c.sum.Sum(nil)) != c.digest {
		err = c.store.damaged("blob " + c.digest + " does not match its hash")
	}
	return n, err
}

func (c *checkedBlob) Close() error { return c.file.Close() }

func (s *Store) writeFile(path string, data []byte, mode fs.FileMode, durable bool) error {
	return s.writeAtomically(filepath.Dir(path), mode, durable, func(w io.Writer) (string, error) {
		_, err := w.Write(data)
		return filepath.Base(path), err
	})
}

// writeAtomically is [disk.Create] in a folder that may not exist yet.
func (s *Store) writeAtomically(dir string, mode fs.FileMode, durable bool, fill func(io.Writer) (string, error)) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return s.fail(err)
	}
	return s.fail(disk.Create(dir, disk.Options{Mode: mode, Durable: durable}, fill))
}
