package floor

import (
	"bytes"
	"fmt"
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

func TestTheFirstBadEntryEndsTheReading(t *testing.T) {
	if _, err := Parse([]byte(`{"svm": 1, "history": [{}, "never decoded"]}`)); err == nil || !strings.Contains(err.Error(), "entry 1") {
		t.Error(err)
	}
}

func BenchmarkGrowth(b *testing.B) {
	for name, shape := range map[string][2]int{"history/1x": {100, 10}, "history/10x": {1000, 10}, "assertions/1x": {2, 2000}, "assertions/10x": {2, 20_000}} {
		b.Run(name, func(b *testing.B) {
			r, digests := &Record{}, make([]string, shape[1])
			for i := range digests {
				digests[i] = Digest(fmt.Append(nil, i))[:12]
			}
			for range shape[0] {
				r.Add(promise("1", digests...), "me", "")
			}
			data := r.Marshal()
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Parse(data); err != nil {
					b.Fatal(err)
				}
			}
		})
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
