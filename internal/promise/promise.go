// Package promise lets a test hold an interface to a committed listing, to which
// lines may be added and from which none may go.
package promise

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// Keep fails for each line of the file that is not among those that hold now.
// With SVM_PROMISE set, it also adds the new lines to the file. It never removes one.
func Keep(t testing.TB, file string, now []string) {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range promised {
		if !slices.Contains(now, line) {
			t.Errorf("%s promises what is gone or has changed: %s", file, line)
		}
	}
	if os.Getenv("SVM_PROMISE") != "" {
		all := slices.Compact(slices.Sorted(slices.Values(append(promised, now...))))
		if err := os.WriteFile(file, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
