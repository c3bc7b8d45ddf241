// Package blob is the store that a fleet shares: content under its SHA-256, and
// empty marks under names. It lives in a folder or in S3, and relies on a write
// being visible to every later read.
package blob

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"hash"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/svm/svm/ir"
)

const (
	// inMemory is the most that is held in memory while it is hashed.
	inMemory = 1 << 20
	// Sending less than this again costs no more than asking whether it is there.
	worthAsking = 64 << 10
	// fresh is the age up to which a blob is not written again. Past it, a rule
	// that expires old objects could take the blob from a run that has just begun.
	fresh = 24 * time.Hour
)

// A Handle names content by its SHA-256, in hexadecimal.
type Handle string

// Hash returns the handle that content would have.
func Hash(content io.Reader) (Handle, error) {
	sum := sha256.New()
	_, err := io.Copy(sum, content)
	return Handle(hex.EncodeToString(sum.Sum(nil))), err
}

// backend keeps objects, which appear whole or not at all. A missing one gives [fs.ErrNotExist].
type backend interface {
	put(ctx context.Context, key string, content io.Reader, size int64) error
	get(ctx context.Context, key string) (io.ReadCloser, error)
	modified(ctx context.Context, key string) (time.Time, error)
}

// A Store is safe for concurrent use. Its own failures are [ir.EStore].
type Store struct {
	backend
	location string
}

// Open returns the store in a folder, or at s3://BUCKET/PREFIX.
func Open(ctx context.Context, location string) (*Store, error) {
	s := &Store{location: location}
	var err error
	switch scheme, rest, isURL := strings.Cut(location, "://"); {
	case !isURL:
		s.backend, err = openFolder(location)
	case scheme == "s3":
		s.backend, err = openBucket(ctx, rest)
	default:
		return nil, ir.Errorf(ir.EUsage, "a blob store cannot be at a %s address", scheme).Hintf("name a folder, or s3://BUCKET/PREFIX")
	}
	return s, s.unreachable(err)
}

// Folders returns the folder that holds the store, or none if it is not on a file system.
func (s *Store) Folders() []string {
	if dir, ok := s.backend.(folder); ok {
		return []string{string(dir)}
	}
	return nil
}

// outage is a failure that may pass.
type outage struct{ worded *ir.Error }

func (o outage) Error() string { return o.worded.Error() }
func (o outage) Unwrap() error { return o.worded }

// Unreachable reports whether err says that the store did not answer, so that trying again may help.
func Unreachable(err error) bool { return errors.As(err, new(outage)) }

func (s *Store) unreachable(err error) error {
	if err == nil {
		return nil
	}
	return outage{ir.Errorf(ir.EStore, "cannot use the blob store %s: %v", s.location, err).Hintf("check --blobs, and that the store is up and has room")}
}

func (s *Store) damaged(h Handle, why string) error {
	return ir.Errorf(ir.EStore, "blob %.64s in %s %s", h, s.location, why).
		Hintf("every worker and client needs the same --blobs; if they have it, put the blob back from a backup")
}

func (h Handle) key() string { return "blobs/" + string(h[:2]) + "/" + string(h) }

// Put stores all that r gives. It reads r once, so the handle fits even if a file changes meanwhile.
func (s *Store) Put(ctx context.Context, r io.Reader) (Handle, error) {
	sum, head := sha256.New(), new(bytes.Buffer)
	r = io.TeeReader(r, sum)
	size, err := head.ReadFrom(io.LimitReader(r, inMemory))
	if err != nil {
		return "", err
	}
	content := io.Reader(bytes.NewReader(head.Bytes()))
	if size == inMemory {
		spool, err := os.CreateTemp("", "svm-blob-")
		if err != nil {
			return "", err
		}
		defer os.Remove(spool.Name())
		defer spool.Close()
		if size, err = io.Copy(spool, io.MultiReader(head, r)); err != nil {
			return "", err
		}
		content = io.NewSectionReader(spool, 0, size)
	}
	h := Handle(hex.EncodeToString(sum.Sum(nil)))
	if size > worthAsking {
		if at, err := s.modified(ctx, h.key()); err == nil && time.Since(at) < fresh {
			return h, nil
		}
	}
	return h, s.unreachable(s.put(ctx, h.key(), content, size))
}

// Open returns a blob. If it does not match its hash, reading ends in an error.
func (s *Store) Open(ctx context.Context, h Handle) (io.ReadCloser, error) {
	if len(h) != 2*sha256.Size || strings.Trim(string(h), "0123456789abcdef") != "" {
		return nil, s.damaged(h, "is not named by a hash")
	}
	content, err := s.get(ctx, h.key())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, s.damaged(h, "is missing")
	} else if err != nil {
		return nil, s.unreachable(err)
	}
	return &checked{ReadCloser: content, store: s, sum: sha256.New(), want: h}, nil
}

type checked struct {
	io.ReadCloser
	store *Store
	sum   hash.Hash
	want  Handle
}

func (c *checked) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	c.sum.Write(p[:n])
	switch {
	case !errors.Is(err, io.EOF):
		return n, c.store.unreachable(err)
	case Handle(hex.EncodeToString(c.sum.Sum(nil))) != c.want:
		return n, c.store.damaged(c.want, "does not match its hash")
	}
	return n, io.EOF
}

// Get returns a whole blob.
func (s *Store) Get(ctx context.Context, h Handle) ([]byte, error) {
	content, err := s.Open(ctx, h)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(content)
}

// format is the version of every value that the fleet stores.
const format = 1

type document struct {
	Format int `json:"format"`
	Value  any `json:"value"`
}

// PutValue stores a value as JSON.
func (s *Store) PutValue(ctx context.Context, value any) (Handle, error) {
	var data bytes.Buffer
	enc := json.NewEncoder(&data)
	enc.SetEscapeHTML(false) // raw JSON within it stays as it was written
	if err := enc.Encode(document{format, value}); err != nil {
		return "", err
	}
	return s.Put(ctx, &data)
}

// GetValue reads what [Store.PutValue] stored.
func (s *Store) GetValue(ctx context.Context, h Handle, value any) error {
	data, err := s.Get(ctx, h)
	if err != nil {
		return err
	}
	doc := document{Value: value}
	if err := json.Unmarshal(data, &doc); doc.Format > format {
		return ir.Errorf(ir.EStore, "blob %s has format %d, and this svm-fleet reads format %d", h, doc.Format, format).Hintf("upgrade svm-fleet")
	} else if err != nil || doc.Format != format {
		return s.damaged(h, "is not what a run names it as")
	}
	return nil
}

// Mark sets a mark for good. Its name must be fit for a file.
func (s *Store) Mark(ctx context.Context, name string) error {
	return s.unreachable(s.put(ctx, "marks/"+name, bytes.NewReader(nil), 0))
}

// Marked reports whether a mark is set.
func (s *Store) Marked(ctx context.Context, name string) (bool, error) {
	_, err := s.modified(ctx, "marks/"+name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, s.unreachable(err)
}
