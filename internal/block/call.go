package block

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/svm/svm/internal/plainjson"
	"github.com/svm/svm/internal/vocab"
	"github.com/svm/svm/vm"
)

// Call is one call to a tool of an agent slot, as it stands in an answer.
type Call struct {
	Tool   string                     `json:"tool"`
	Args   map[string]json.RawMessage `json:"args"`
	Values [][]vm.Bytes               `json:"values,omitempty"` // of the holes in an sh script
}

// Arg returns an argument that is a string, or "".
func (c Call) Arg(name string) string {
	var text vm.Bytes
	_ = json.Unmarshal(c.Args[name], &text) // any other type gives ""
	return string(text)
}

// Display returns the call with the values of its script in place, to be read and not run.
func (c Call) Display() Call {
	if len(c.Values) == 0 {
		return c
	}
	script := vm.ShellArgs{Script: vm.Bytes(c.Arg("script")), Values: c.Values}
	return newCall(c.Tool, "script", script.Display())
}

func (c Call) equal(other Call) bool {
	return c.Tool == other.Tool && slices.EqualFunc(c.Values, other.Values, slices.Equal) && maps.EqualFunc(c.Args, other.Args, plainjson.Equal)
}

// newCall makes a call from the names and values of its arguments, in turn.
func newCall(tool string, args ...string) Call {
	call := Call{Tool: tool, Args: map[string]json.RawMessage{}}
	for pair := range slices.Chunk(args, 2) {
		call.Args[pair[0]] = plainjson.Of(vm.Bytes(pair[1]))
	}
	return call
}

// Output returns what a call printed, read or fetched.
func Output(r vm.ToolResult) string { return cmp.Or(r.Stdout, r.Text) }

// ExitCode returns that of a call, or 0 if it has none.
func ExitCode(r vm.ToolResult) int {
	if r.Code == nil {
		return 0
	}
	return *r.Code
}

// Truncated reports whether part of a result was left out.
func Truncated(r vm.ToolResult) bool {
	return len(Output(r)) > maxShown || elision().MatchString(Output(r))
}

// maxShown is the most of one result that the runtime shows to a model.
const maxShown = 30000

var elision = vocab.Pattern(`\[… (\d+ bytes are left out|the middle of \d+ bytes|to go on, read again)`)

// Reply is an agent's answer.
type Reply struct {
	Calls  []Call          `json:"calls,omitempty"`
	Result json.RawMessage `json:"result,omitempty"`
}

// ReplyOf reads an agent's answer. One of another form gives the zero Reply.
func ReplyOf(answer json.RawMessage) (m Reply) {
	if json.Unmarshal(answer, &m) != nil {
		return Reply{}
	}
	return m
}

// Readable returns a block's answer as a model should see it in a transcript.
func Readable(answer json.RawMessage) json.RawMessage {
	m := ReplyOf(answer)
	if len(m.Calls) == 0 {
		return answer
	}
	for i, call := range m.Calls {
		m.Calls[i] = call.Display()
	}
	return plainjson.Of(m)
}
