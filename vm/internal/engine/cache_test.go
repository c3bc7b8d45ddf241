package engine

import (
	"os"
	"path/filepath"
	"testing"
)

// runCached runs a program as a new process would, past the interpreters in memory.
func runCached(t *testing.T, cacheDir string) {
	t.Helper()
	m := load(t, "def main(input): return input + 1", Options{Native: true})
	var err error
	if m.backend, err = compileCached(t.Context(), compileWazero, Options{CacheDir: cacheDir}); err != nil {
		t.Fatal(err)
	}
	if got, err := once(t.Context(), m, "1", Limits{}); got != "2" {
		t.Fatalf("got %s, %v", got, err)
	}
}

func cacheEntry(t *testing.T, cacheDir string) (string, os.FileInfo) {
	t.Helper()
	entries, _ := filepath.Glob(filepath.Join(cacheDir, "*", "*", "*"))
	if len(entries) != 1 {
		t.Fatalf("the cache holds %q", entries)
	}
	info, err := os.Stat(entries[0])
	if err != nil {
		t.Fatal(err)
	}
	return entries[0], info
}

func TestCacheIsUsedAndRepaired(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "not", "yet")
	runCached(t, dir)
	path, written := cacheEntry(t, dir)
	runCached(t, dir)
	if _, kept := cacheEntry(t, dir); !kept.ModTime().Equal(written.ModTime()) {
		t.Error("a warm cache was written again")
	}

	for name, damage := range map[string]func([]byte) []byte{
		"cut off":            func(b []byte) []byte { return b[:len(b)/2] },
		"table of functions": func(b []byte) []byte { clear(b[40:200]); return b },
	} {
		entry, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, damage(entry), 0o600); err != nil {
			t.Fatal(err)
		}
		runCached(t, dir)
		if !intact(filepath.Dir(filepath.Dir(path))) {
			t.Errorf("%s: the cache was not repaired", name)
		}
	}
}

func TestUnusableCache(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	runCached(t, filepath.Join(file, "cache"))
}
