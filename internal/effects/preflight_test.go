package effects

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/svm/svm/internal/testskill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

func TestPreflight(t *testing.T) {
	w := newWorld(t)
	w.config.Program = testskill.Program(t, `
inputs:
  source: {type: string}
  report: {type: string, default: tmp/total.txt}
steps:
  - read: ${{ source }}
  - {write: "${{ report }}", text: '${{ env("COLOUR") }}'}
  - {if: task != "", fetch: "https://example.test/"}
`, nil)
	in := vm.Input{Inputs: map[string]json.RawMessage{"source": []byte(`"docs/a"`)}}
	check := func(caps ...string) error { return w.host(caps...).Preflight(context.Background(), in) }
	w.refused(check(), ir.ECapMissing, "fs:./docs:ro", "env:COLOUR", "fs:./tmp")
	w.refused(check("fs:./docs", "secret:COLOUR"), ir.ECapDenied, "fs:./tmp")
	w.must(check("fs:.", "env:COLOUR"))
	w.equal(w.host("fs:.", "env:COLOUR").Missing(in), "[net:example.test]")
	w.equal(w.host("fs:.", "env:COLOUR", "net:example.test:443").Missing(in), "[]")

	w.config.Program.Manifest.Needs = ir.Needs{Commands: []string{"no-such-program-here"}}
	if err := w.refused(check("fs:."), ir.ECapMissing, "env:COLOUR"); !strings.Contains(err.Message, "no-such-program-here") {
		t.Errorf("not all is reported at once: %s", err.Message)
	}
	w.policy("[deny: 'fs:./tmp']")
	w.refused(check("fs:.", "env:COLOUR"), ir.EPolicyDenied)
}

func TestMiddlewareWrapsAndToolsJoin(t *testing.T) {
	w := newWorld(t)
	var seen []error
	w.config.Middleware = []Middleware{func(next Handler) Handler {
		return func(ctx context.Context, call *vm.Call) (any, error) {
			result, err := next(ctx, call)
			seen = append(seen, err)
			return result, err
		}
	}}
	w.config.Tools = func(context.Context, *vm.Call) (any, error) { return "called", nil }
	c := w.host("mcp:notes.find")
	result, _ := c.do(&vm.ToolArgs{Server: "notes", Tool: "find"})
	w.equal(result, "called")
	_, _ = c.do(&vm.ToolArgs{Server: "notes", Tool: "delete"})
	w.refused(seen[1], ir.ECapDenied, "mcp:notes.delete")
}

func TestADoubtIsPutToAPersonWhateverCameBefore(t *testing.T) {
	needShell(t)
	w := newWorld(t)
	w.config.Program.Manifest.Needs = ir.Needs{Commands: []string{"false>=1"}}
	c := w.host("sh", "fs:.", "secret:API_TOKEN")
	c.call.Caps = [][]string{{"fs:."}}
	w.must(c.write("a", "no script runs in this step"))
	c.call.Caps = nil
	_, err := c.try("echo > b")
	if asked, ok := errors.AsType[*vm.Approval](err); !ok || asked.Reason == nil || asked.Reason.Code != ir.EConstraintUnresolved {
		t.Errorf("got %#v", err)
	}
}
