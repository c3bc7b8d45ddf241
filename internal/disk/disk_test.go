package disk

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/svm/svm/ir"
)

func TestReadStopsAtItsLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if _, err := Read(path, 4); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
	if err := Replace(path, []byte("four"), Options{Mode: 0o600}); err != nil {
		t.Fatal(err)
	}
	if data, err := ReadRegular(path, 4); string(data) != "four" || err != nil {
		t.Errorf("at the limit: %q, %v", data, err)
	}
	_, past := Read(path, 3)
	_, endless := ReadAll(rand.Reader, "stdin", 3)
	for _, err := range []error{past, endless} {
		if err == nil || ir.AsError(err, "").Code != ir.ELimit {
			t.Errorf("past the limit: %v", err)
		}
	}
	_, err := ReadRegular(os.DevNull, 4)
	if got := Explain(ir.EUsage, "read", "x", err); got == nil || got.Error() != "cannot read x: not a regular file" {
		t.Errorf("a device: %v", got)
	}
}

func TestText(t *testing.T) {
	for data, want := range map[string]string{"é\xff": "é\xff", "\ufeffé": "é", "\xff\xfe\xe9\x00": "é", "\xfe\xff\x00\xe9": "é", "": ""} {
		if got := Text([]byte(data)); string(got) != want {
			t.Errorf("%q: got %q, want %q", data, got, want)
		}
	}
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	dir := t.TempDir()
	if err := Replace(filepath.Join(dir, "file"), []byte("old"), Options{Mode: 0o600, Durable: true}); err != nil {
		t.Fatal(err)
	}
	err := Create(dir, Options{Mode: 0o600}, func(w io.Writer) (string, error) {
		_, _ = io.WriteString(w, "ne")
		return "file", io.ErrShortWrite
	})
	data, _ := os.ReadFile(filepath.Join(dir, "file"))
	if entries, _ := os.ReadDir(dir); !errors.Is(err, io.ErrShortWrite) || string(data) != "old" || len(entries) != 1 {
		t.Errorf("got %v, %q and %v", err, data, entries)
	}
}
