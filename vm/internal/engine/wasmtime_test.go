//go:build wasmtime

package engine

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWasmtimeCacheIsUsedAndRepaired(t *testing.T) {
	o := Options{Engine: Wasmtime, CacheDir: t.TempDir()}
	run := func() (string, os.FileInfo) {
		t.Helper()
		m := load(t, "def main(input): return input + 1", Options{Native: true})
		var err error
		if m.backend, err = compileCached(t.Context(), compileWasmtime, o); err != nil {
			t.Fatal(err)
		}
		if got, err := once(t.Context(), m, "1", Limits{}); got != "2" {
			t.Fatalf("got %s, %v", got, err)
		}
		entries, _ := filepath.Glob(filepath.Join(o.CacheDir, "*", "*.cwasm"))
		if len(entries) != 1 {
			t.Fatalf("the cache holds %q", entries)
		}
		info, err := os.Stat(entries[0])
		if err != nil {
			t.Fatal(err)
		}
		return entries[0], info
	}
	path, written := run()
	if _, kept := run(); !os.SameFile(written, kept) {
		t.Error("a warm cache was written again")
	}
	if err := os.Truncate(path, written.Size()/2); err != nil {
		t.Fatal(err)
	}
	if _, repaired := run(); repaired.Size() != written.Size() {
		t.Error("the cache was not repaired")
	}
}
