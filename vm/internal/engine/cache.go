package engine

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/svm/svm/vm/internal/link"
)

// sumFile holds the checksum of the other files in an interpreter's cache.
// wazero checks only the instructions in an entry, and would jump wherever a
// damaged table of functions pointed.
const sumFile = "sum.v1"

// compileCached compiles the interpreter through a folder of its own in the cache.
// The cache only saves time, so any trouble with it means compiling afresh.
func compileCached(ctx context.Context, compile compiler, o Options) (backend, error) {
	if o.CacheDir == "" {
		return compile(ctx, "")
	}
	dir := o.cacheFolder()
	if intact(dir) {
		if in, err := compile(ctx, dir); err == nil {
			return in, nil
		}
	}
	if in, err := rebuild(ctx, compile, dir); err == nil {
		return in, nil
	}
	return compile(ctx, "")
}

func (o Options) cacheFolder() string {
	return filepath.Join(o.CacheDir, fmt.Sprintf("interpreter-%s-%08x", cmp.Or(o.Engine, Wazero), crc32.ChecksumIEEE(link.Interpreter())))
}

// Preload loads the interpreter ahead of the first [Load], if it is in the cache.
// It fills no cache, since its caller may exit without waiting for it.
func Preload(o Options) {
	if _, err := os.Stat(o.cacheFolder()); err == nil && o.CacheDir != "" {
		_, _ = sharedBackend(context.Background(), o) // Load gives the same error
	}
}

func intact(dir string) bool {
	want, err := os.ReadFile(filepath.Join(dir, sumFile))
	if err != nil {
		return false
	}
	got, err := checksum(dir)
	return err == nil && got == string(want)
}

// rebuild fills a new folder and then moves it to dir, so that other processes
// never see half a cache.
func rebuild(ctx context.Context, compile compiler, dir string) (backend, error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return nil, err
	}
	fresh, err := os.MkdirTemp(filepath.Dir(dir), "new-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(fresh)
	in, err := compile(ctx, fresh)
	if err != nil {
		return nil, err
	}
	if sum, err := checksum(fresh); err == nil && os.WriteFile(filepath.Join(fresh, sumFile), []byte(sum), 0o600) == nil {
		// If these fail, another process has put its own there, or the next will try again.
		_ = os.RemoveAll(dir)
		_ = os.Rename(fresh, dir)
	}
	return in, nil
}

func checksum(dir string) (string, error) {
	sum := crc32.NewIEEE()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == sumFile {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(sum, file)
		return err
	})
	return fmt.Sprintf("%08x\n", sum.Sum32()), err
}
