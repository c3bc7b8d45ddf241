package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/svm/svm/internal/chat"
)

func request(texts ...string) *chat.Request {
	r := &chat.Request{Tools: []chat.Tool{{Name: "sh"}}}
	for i, text := range texts {
		r.Messages = append(r.Messages, chat.Message{Assistant: i%2 == 1, Text: text})
	}
	return r
}

func TestAnswers(t *testing.T) {
	waiting := map[string]*chat.Request{"1.1": request(), "2.1": request()}
	got, err := parseAnswers("@answer 1.1\nHello.\n@answer 2.1\n@call sh script\necho \"<a>\"\nls\n\n@call sh {\n\"script\": \"x\"}\n", waiting)
	want := []chat.Call{{ID: "call_2_1_0", Name: "sh", Args: `{"script":"echo \"<a>\"\nls"}`}, {ID: "call_2_1_1", Name: "sh", Args: "{\n\"script\": \"x\"}"}}
	if err != nil || got["1.1"].Text != "Hello." || !slices.Equal(got["2.1"].Calls, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, bad := range []string{"Hello.", "@answer 3.1", "@answer 1.1\n@answer 1.1", "@answer 1.1\n@call rm {}", "@answer 1.1\n@call sh {", "@answer 1.1\n@call sh ls -l"} {
		if _, err := parseAnswers(bad, waiting); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestEachLineIsShownOnce(t *testing.T) {
	f, shared := folder(t.TempDir()), ""
	for i := range 3000 {
		shared += fmt.Sprintf("shared line %d.\n", i)
	}
	for name, value := range map[string]any{"status": status{2}, "1.1.request": request(shared + "first"), "2.1.request": request(shared + "second")} {
		if err := f.write(name, value); err != nil {
			t.Fatal(err)
		}
	}
	read := func() (all string) {
		for !strings.Contains(all, "WAITING") {
			var page strings.Builder
			if err := f.next(&page); err != nil || page.Len() >= 25_000 {
				t.Fatalf("a page of %d bytes, and %v", page.Len(), err)
			}
			all += page.String()
		}
		return all
	}
	if all := read(); strings.Count(all, "line 1500.") != 1 || !strings.Contains(all, "[as in 1.1") || !strings.Contains(all, "\nsecond\n") {
		t.Fatalf("the requests end with %s", all[len(all)-500:])
	}

	replies := make(chan *chat.Reply)
	c := &conversation{folder: f, number: 1}
	c.asked.Add(1)
	if err := os.Remove(f.path("1.1.request")); err != nil {
		t.Fatal(err)
	}
	go func() {
		reply, _ := c.Send(t.Context(), request(shared+"first", "mine", "new"))
		replies <- reply
	}()
	if all, want := read(), "======== REQUEST 1.2 (continues 1.1)\n--- user\nnew\n\nWAITING for answers to: 1.2 2.1\n"; all != want {
		t.Errorf("got %q", all)
	}
	if err := os.WriteFile(f.path("mine"), []byte("@answer 1.2\nDone."), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := f.answer(f.path("mine")); err != nil || (<-replies).Text != "Done." {
		t.Errorf("the answer did not arrive: %v", err)
	}
}

// FuzzParseAnswers checks that what is accepted answers a waiting request, with its own tools and JSON arguments.
func FuzzParseAnswers(f *testing.F) {
	f.Add("@answer 1.1\ntext\n@call sh {\"script\": \"ls\"}\n@call sh script\nls\n")
	waiting := map[string]*chat.Request{"1.1": {Tools: []chat.Tool{{Name: "sh"}}}}
	f.Fuzz(func(t *testing.T, text string) {
		answers, _ := parseAnswers(text, waiting)
		for id, m := range answers {
			if waiting[id] == nil || slices.ContainsFunc(m.Calls, func(c chat.Call) bool { return c.Name != "sh" || !json.Valid([]byte(c.Args)) }) {
				t.Errorf("%s got %+v", id, m)
			}
		}
	})
}
