package model

import (
	"encoding/json"
	"testing"

	"github.com/svm/svm/internal/chat"
	"github.com/svm/svm/vm"
)

// FuzzRead checks that a reply gives JSON or a problem, and that text in the form asked for comes back whole.
func FuzzRead(f *testing.F) {
	for _, text := range []string{`So [1]: {"answer":[2]}`, "```json\n{\"calls\":[]}\n```", "<think>a</think>b", "a</think>\n[1,1]", `{"name":"a","result":1}`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		read := func(kind, tools, schema string, m chat.Message) json.RawMessage {
			d := dialogue{slot: &vm.Slot{Kind: kind, Schema: []byte(schema)}, Style: Style{Decoding: decodeSchema, Tools: tools}}
			value, problem := d.read(m)
			if json.Valid(value) == (problem != "") {
				t.Fatalf("%s of %s gave %s, %q", kind, schema, value, problem)
			}
			return value
		}
		for _, schema := range []string{textType, `{"type":"array","uniqueItems":true}`, `{"type":"object"}`, `{}`} {
			read(vm.KindAsk, toolsNative, schema, chat.Message{Text: text})
			read(vm.KindAgent, toolsPrompted, schema, chat.Message{Text: text})
		}
		for _, tool := range []string{"sh", "use", "finish"} {
			read(vm.KindAgent, toolsNative, textType, chat.Message{Calls: []chat.Call{{Name: tool, Args: text}}})
		}
		want := string(quoted(text))
		if got := read(vm.KindAsk, toolsNative, textType, chat.Message{Text: `{"answer":` + want + `}`}); string(got) != want {
			t.Errorf("%s became %s", want, got)
		}
	})
}
