package mcpserver

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

const callSave = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"save"}}`

// converse gives a server some lines, closes its input, and returns all that it said.
func (w *world) converse(lines ...string) reply {
	w.Helper()
	var out strings.Builder
	if err := must(New(w.Config)).Serve(w.Context(), strings.NewReader(strings.Join(lines, "\r\n")), &out); err != nil {
		w.Fatal(err)
	}
	return reply{t: w.TB, text: out.String()}
}

func TestBadLinesAndAnEarlyEndLoseNoReply(t *testing.T) {
	w := newWorld(t, "fs:.")
	w.skill("save", save)
	w.converse(
		"\ufeff"+hello, `{"jsonrpc":"2.0","method":"notifications/initialized"}`, "", "{oops", `{"id":3}`, `{"id":"old","method":"ping"}`,
		`{"id":4,"method":"ping","params":"`+strings.Repeat("1", maxLine+10_000), "["+callSave+"]", callSave,
	).says("serverInfo", "-32700", `"id":"old","error"`, `"id":4,"error"`, "at most 4 MiB", "have batches", "done: run")
}

func TestBatchesOfAnOldClient(t *testing.T) {
	w := newWorld(t, "fs:.")
	w.skill("save", save)
	const ping = `{"jsonrpc":"2.0","id":3,"method":"ping"}`
	deep := `[{"jsonrpc":"2.0","id":5,"method":"ping","params":` + strings.Repeat("[", 999) + strings.Repeat("]", 999) + "}]"
	w.converse(strings.Replace(hello, sessionProtocol, "2025-03-26", 1), "[]", "[1]", "["+ping+","+ping+"]", deep, "["+callSave+","+ping+"]").
		says("batch is empty", "id 3 is in use", "nesting depth", "done: run", `{"jsonrpc":"2.0","id":3,"result":{}}]`)
}

func FuzzWire(f *testing.F) {
	f.Add(hello + "\n{oops\r\n[]\n\n" + `{"jsonrpc":"2.0","id":1,"result":{}}` + "\n" + `{"id":"a","method":1}`)
	f.Add(strings.Replace(hello, sessionProtocol, "2025-03-26", 1) + "\n[" + callSave + "]")
	f.Fuzz(func(t *testing.T, in string) {
		var out strings.Builder
		if err := (&wire{out: &out}).relay(strings.NewReader(in), &out); !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
		for line := range strings.Lines(out.String()) {
			if !json.Valid([]byte(line)) {
				t.Errorf("%q was passed on", line)
			}
		}
	})
}

func BenchmarkGrowth(b *testing.B) {
	w := newWorld(b)
	w.skill("count", `steps: [{set: len(task) + len(arguments)}]`)
	for shape, size := range map[string]func(n int) string{
		"text":  func(n int) string { return fmt.Sprintf(`{"task":%q}`, strings.Repeat("word ", n)) },
		"items": func(n int) string { return `{"arguments":[` + strings.Repeat(`"a",`, n) + `"a"]}` },
	} {
		for _, times := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%dx", shape, times), func(b *testing.B) {
				c, arguments := w.stdio("", nil), size(5000*times)
				b.ReportAllocs()
				for b.Loop() {
					c.call("count", "%s", arguments).says("done")
				}
			})
		}
	}
}
