package console

import (
	"encoding/json"
	"strings"

	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Progress returns an observer that prints one line when a step first acts. Its
// later rounds only show in a terminal's status line, so that a long loop costs
// a model that reads the output nothing.
func (c Console) Progress() func(vm.Event) {
	if c.Quiet {
		return nil
	}
	seen, blocks := map[*ir.StepInfo]bool{}, map[*ir.StepInfo]string{}
	return func(e vm.Event) {
		isSlot := strings.HasPrefix(e.Import, "svm:model.")
		var text string
		switch {
		case e.Step == nil || e.Import == ir.ImportEnv:
		case e.Kind == vm.EntryBegin && (isSlot || seen[e.Step] && !e.ByModel):
			c.Err.Status(e.Key)
		case e.Kind == vm.EntryBegin:
			text = DescribeCall(e)
		case e.Kind == vm.EntryEnd && strings.HasPrefix(e.By, vm.ByBlock):
			if blocks[e.Step] != e.By {
				blocks[e.Step], text = e.By, "learned block "+strings.TrimPrefix(e.By, vm.ByBlock)+" takes over"
			}
		case e.Kind == vm.EntryEnd && blocks[e.Step] != "" && e.By != "" && isSlot:
			blocks[e.Step], text = "", "back to "+e.By
		case e.Kind == vm.EntryEnd && e.By == vm.ByCache && !seen[e.Step]:
			text = "answered from the cache"
		case e.Kind == vm.EntryEnd && e.Usage.ModelCalls > 0 && e.By != runner.Caller && !seen[e.Step]:
			text = "answered by " + e.By
		}
		if text != "" {
			seen[e.Step] = true
			c.Note("- %s: %s", term.OneLine(e.Step.ID), term.Dim.Of(term.Clip(strings.ReplaceAll(strings.TrimSpace(text), "\n", " ↵ "), 100)))
		}
	}
}

// DescribeCall says what a begin entry asks for.
func DescribeCall(e vm.Event) string {
	if e.Import == ir.ImportShell {
		var args vm.ShellArgs
		if json.Unmarshal(e.Args, &args) == nil {
			return args.Display()
		}
	}
	var args struct {
		Path, Method, URL, Name, Server, Tool string
		MS                                    json.Number
	}
	_ = json.Unmarshal(e.Args, &args) // what does not fit is left out
	switch e.Import {
	case ir.ImportRead:
		return "read " + args.Path
	case ir.ImportWrite:
		return "write " + args.Path
	case ir.ImportFetch:
		return "fetch " + args.Method + " " + args.URL
	case ir.ImportEnv:
		return "read the variable " + args.Name
	case ir.ImportTool:
		return "call " + args.Server + "." + args.Tool
	case ir.ImportSleep:
		return "wait " + args.MS.String() + " ms"
	}
	return strings.TrimPrefix(e.Import, "svm:model.")
}
