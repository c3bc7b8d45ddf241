package vocab

import "testing"

func TestOnlyWholeWordsAreAmongAList(t *testing.T) {
	for word, want := range map[string]bool{"cat": true, "at": true, "tail": true, "t": true, "": false, "ca": false, "ail": false, "cat at": false, "at\ntail": false} {
		if got := Among(word, "cat at\ntail t"); got != want {
			t.Errorf("%q: %v", word, got)
		}
	}
}
