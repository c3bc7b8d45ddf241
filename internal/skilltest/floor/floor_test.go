package floor

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func promise(grader string, assertions ...string) Promise {
	return Promise{Graders: map[string]string{"g": grader}, Cases: map[string][]string{"c": assertions}}
}

func record() *Record {
	r := &Record{}
	r.Add(promise("1", "a"), "me", "")
	r.Add(promise("1", "a", "b"), "me", "")
	r.Add(promise("2", "b"), "me", "a was wrong")
	return r
}

func TestOnlyARecordThatAddsUpIsRead(t *testing.T) {
	saved := "\uFEFF" + strings.ReplaceAll(string(record().Marshal()), "\n", "\r\n")
	if r, err := Parse([]byte(saved)); err != nil || !r.Holds(r.History[0].Hash) || r.Holds("") {
		t.Fatalf("as Windows saves it: %+v, %v", r, err)
	}
	for name, edit := range map[string]func(*Record){
		"a case removed":          func(r *Record) { delete(r.History[2].Cases, "c") },
		"a grader replaced":       func(r *Record) { r.History[2].Graders["g"] = "3" },
		"a reason reworded":       func(r *Record) { r.History[2].Lowered = "tidying" },
		"an entry dropped":        func(r *Record) { r.History = slices.Delete(r.History, 1, 2) },
		"emptied":                 func(r *Record) { r.History = nil },
		"an assertion unpromised": func(r *Record) { r.Add(promise("2"), "me", "") },
		"a grader pinned again":   func(r *Record) { r.Add(promise("3", "b"), "me", "") },
	} {
		r := record()
		edit(r)
		if _, err := Parse(r.Marshal()); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(record().Marshal())
	f.Fuzz(func(t *testing.T, data []byte) {
		if r, err := Parse(data); err == nil {
			if again, err := Parse(r.Marshal()); err != nil || !bytes.Equal(again.Marshal(), r.Marshal()) {
				t.Errorf("it does not read back: %v", err)
			}
		}
	})
}
