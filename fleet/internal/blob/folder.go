package blob

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/grant"
)

// folder is a backend on a file system that all machines mount.
type folder string

// openFolder does not make the folder: one that is missing is more likely a slip or a failed mount.
func openFolder(dir string) (folder, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	dir = grant.Real(dir)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", errors.New("there is no such folder")
	}
	return folder(dir), nil
}

func (f folder) path(key string) (string, error) {
	local, err := filepath.Localize(key)
	return filepath.Join(string(f), local), err
}

func (f folder) put(_ context.Context, key string, content io.Reader, _ int64) error {
	path, err := f.path(key)
	if err != nil {
		return err
	}
	// The umask and the top folder's mode decide who may share the store.
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o770); err != nil {
		return err
	}
	return disk.Create(dir, disk.Options{Mode: 0o660, Durable: true}, func(w io.Writer) (string, error) {
		_, err := io.Copy(w, content)
		return filepath.Base(path), err
	})
}

func (f folder) get(_ context.Context, key string) (io.ReadCloser, error) {
	path, err := f.path(key)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	return file, f.explain(err)
}

func (f folder) modified(_ context.Context, key string) (time.Time, error) {
	path, err := f.path(key)
	if err != nil {
		return time.Time{}, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}, f.explain(err)
	}
	return info.ModTime(), nil
}

// explain keeps a store that has gone away from passing for one without the object.
func (f folder) explain(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		if _, gone := openFolder(string(f)); gone != nil {
			return gone
		}
	}
	return err
}
