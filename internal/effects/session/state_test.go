package session

import (
	"bytes"
	"strings"
	"testing"
)

// Whatever a script reports, the state survives the journal and frames its input correctly.
func FuzzLeft(f *testing.F) {
	fresh := "declare -x A=\"1\"\n|1|0|1|folder|/a\n|"
	f.Add(fresh + "declare -a B=()\n|2|0|5|x|y|declare -fx g|g () \n{ \n    :\n}\ndeclare -fx g\n|folder|/b\n|")
	f.Add(fresh + "declare -A B\n|-1|folder||")
	f.Fuzz(func(t *testing.T, report string) {
		state, _, ok := Left([]byte(strings.ReplaceAll(report, "|", "\x00")), "")
		if !ok {
			return
		}
		same := func(text string) string { return text }
		again, err := Decode(state.Encode(same), same)
		if err != nil || !bytes.Equal(again.Encode(same), state.Encode(same)) {
			t.Fatalf("%s came back as %s, %v", state.Encode(same), again.Encode(same), err)
		}
		if n := bytes.Count(Script{State: again}.Input(), []byte{0}); n != 2 {
			t.Fatalf("the input has %d parts", n)
		}
	})
}
