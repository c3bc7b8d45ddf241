package recording

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/svm/svm/internal/bench/meter"
	"github.com/svm/svm/internal/chat"
)

// lastWord answers with the last word of a prompt, by a tool if there is one.
type lastWord struct{}

func (lastWord) Send(_ context.Context, r *chat.Request) (*chat.Reply, error) {
	words := strings.Fields(r.Messages[0].Text)
	reply := &chat.Reply{Message: chat.Message{Text: words[len(words)-1]}}
	for _, tool := range r.Tools {
		reply.Calls = append(reply.Calls, chat.Call{Name: tool.Name, Args: "{}"})
	}
	return reply, nil
}

func ask(text, schema string, tools ...string) *chat.Request {
	r := &chat.Request{Schema: []byte(schema), Messages: []chat.Message{{Text: text}}}
	for _, name := range tools {
		r.Tools = append(r.Tools, chat.Tool{Name: name})
	}
	return r
}

func recorded(t *testing.T, requests ...*chat.Request) *Player {
	t.Helper()
	recorder, dir := &Recorder{Model: lastWord{}}, t.TempDir()
	for _, r := range requests {
		if _, err := recorder.Send(t.Context(), r); err != nil {
			t.Fatal(err)
		}
	}
	if err := recorder.Save(dir, "arm", "m", "task", "digest"); err != nil {
		t.Fatal(err)
	}
	if data, _ := os.ReadFile(path(dir, "arm")); strings.Contains(string(data), "private") || !strings.Contains(string(data), "model-written") {
		t.Errorf("the file holds a request, or has no label:\n%s", data)
	}
	file, err := Load(dir, "arm")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := file.Tasks["task"].Play("another"); err == nil {
		t.Error("it fits another task")
	}
	player, err := file.Tasks["task"].Play("digest")
	if err != nil {
		t.Fatal(err)
	}
	return player
}

func TestReplayFindsEachAnswer(t *testing.T) {
	const skills = meter.Root + "/svm/skills/"
	player := recorded(t, ask("private a", ""), ask("private b", ""), ask("private c", `{"description":"x"}`), ask("private "+skills+"01ab", ""))
	for _, c := range []struct {
		request *chat.Request
		want    string
	}{
		{ask("private "+skills+"ffff", ""), skills + "ffff"},
		{ask("reworded", `{"description":"y"}`), "c"},
		{ask("private b", ""), "b"},
		{ask("private a", ""), "a"},
	} {
		if reply, err := player.Send(t.Context(), c.request); err != nil || reply.Text != c.want {
			t.Errorf("got %v, %v; want %s", reply, err, c.want)
		}
	}
	if reworded, err := player.Finish(); reworded != 1 || err != nil {
		t.Errorf("got %d, %v", reworded, err)
	}
}

func TestMisfits(t *testing.T) {
	for want, requests := range map[string][]*chat.Request{
		"another kind of answer":     {ask("a", `{"type":"object"}`, "sh")},
		"does not offer the tool sh": {ask("a", "", "read")},
		"ends before request 2":      {ask("a", "", "sh"), ask("a", "", "sh")},
		"1 of its answers unused":    nil,
	} {
		player := recorded(t, ask("a", "", "sh"))
		_, err := player.Finish()
		for _, r := range requests {
			_, err = player.Send(t.Context(), r)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLimit(t *testing.T) {
	dir := t.TempDir()
	if err := save(dir, "arm", "m", "a", &Tape{Turns: []Turn{{Text: text(strings.Repeat("x", maxFile))}}}); err == nil || !strings.Contains(err.Error(), "4 MiB") {
		t.Errorf("saving gave %v", err)
	}
	if err := os.WriteFile(path(dir, "arm"), make([]byte, maxFile+1), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(dir, "arm"); err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("loading gave %v", err)
	}
}

// FuzzSave checks that whatever a model says is replayed as it was said.
func FuzzSave(f *testing.F) {
	for _, said := range []string{"a\nb\n", "\n\nHello", "\tcode\nmore", "  a\nb", "\n", "a \n\u2028\r\n", "\xff"} {
		f.Add(said)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, said string) {
		_ = os.Remove(path(dir, "arm"))
		if err := save(dir, "arm", "m", "a", &Tape{Turns: []Turn{{Text: text(said), Calls: []Call{{"sh", text(said)}}}}}); err != nil {
			t.Fatal(err)
		}
		file, err := Load(dir, "arm")
		if err != nil {
			t.Fatal(err)
		}
		if turn := file.Tasks["a"].Turns[0]; turn.Text != text(said) || turn.Calls[0].Args != text(said) {
			t.Errorf("%q came back as %q", said, turn)
		}
	})
}

func BenchmarkGrowth(b *testing.B) {
	for _, times := range []int{1, 10} {
		dir, turn := b.TempDir(), Turn{Text: "Some words.", Calls: []Call{{"sh", `{"script":"ls"}`}}}
		if err := save(dir, "arm", "m", "a", &Tape{Turns: slices.Repeat([]Turn{turn}, 500*times)}); err != nil {
			b.Fatal(err)
		}
		b.Run(fmt.Sprint(times, "x"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Load(dir, "arm"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
