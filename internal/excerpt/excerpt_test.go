package excerpt

import "testing"

func TestHead(t *testing.T) {
	for text, want := range map[string]string{"": "", "abc": "abc", "abcd": "abc…", "日本語": "日本語", "日本語だ": "日本語…"} {
		if got := Head(text, 3); got != want {
			t.Errorf("Head(%q, 3) = %q, not %q", text, got, want)
		}
	}
}
