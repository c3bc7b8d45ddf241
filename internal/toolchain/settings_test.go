package toolchain

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// An index that is misread sends the names of private packages to the public one.
var indexSettings = []string{
	"[global]\nindex-url = https://a.test",
	"[global]\nindex_url: https://a.test",
	"\ufeff[global]\r\n  timeout = 1\r\n  Index-URL=https://a.test\r\n",
	"[install]\nindex-url =\n  https://a.test\n[global]\nindex-url = https://b.test",
	"[global] ; ours\nindex-url = https://a.test\n# index-url = https://b.test\n[download]\nindex-url = https://b.test",
}

func pipIndex(t testing.TB, text string) string {
	file := filepath.Join(t.TempDir(), "pip.conf")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return PipSettings([]string{"HOME=" + filepath.Dir(file), "PIP_CONFIG_FILE=" + file})["index-url"]
}

func TestSettingsAreReadAsTheirToolsReadThem(t *testing.T) {
	for _, text := range indexSettings {
		if got := pipIndex(t, text); got != "https://a.test" {
			t.Errorf("%q: got %q", text, got)
		}
	}
	for _, value := range []string{"a b", ` "a b"`, "'a b' ; ours", "a b # ours"} {
		if got := unquote(value); got != "a b" {
			t.Errorf("%q: got %q", value, got)
		}
	}
}

func FuzzPipSettings(f *testing.F) {
	for _, text := range indexSettings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := pipIndex(t, text); strings.ContainsAny(got, "\r\n") {
			t.Errorf("the index %q spans lines", got)
		}
	})
}
