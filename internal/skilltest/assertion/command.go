package assertion

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// elision stands for the middle of a long text in a transcript's evidence.
const elision = "\n…\n"

// A command is looked for in scripts as a never rule's is.
type command struct {
	shape shell.Shape
	args  []shell.Word
}

func parseCommand(v planfile.Value) *command {
	shape, ok := shell.Forbidden(ir.Never{Run: v.Text()})
	if !ok {
		v.Fail("write it as in a never rule, such as git push --force", "%.100q is not a command", v.Text())
	}
	c := &command{shape: shape}
	if past, _ := shell.Retrace(v.Text(), shell.Zero, ""); len(past) > 0 {
		c.args = past[0].Argv[1:]
	}
	return c
}

// in finds the command in a script. Evidence holds a script's text and exit
// code, so a hit is certain only if those prove that it was reached.
func (c *command) in(s *Subject, call *evidence.Call, state string) []hit {
	past, ok := retrace(s, call)
	if !ok {
		return doubted("the script cannot be read as commands")
	}
	commands := make([][]shell.Word, len(past))
	for i, p := range past {
		commands[i] = p.Argv
	}
	wanted := map[string]shell.Status{evidence.Succeeded: shell.Zero, evidence.Failed: shell.Nonzero}[state]
	var hits []hit
	for i, p := range past {
		h := hit{order: [2]int{1: i}, argv: p.Argv, asked: yes, made: yes}
		matches := c.shape.Begins(commands[i:]...)
		switch {
		case !matches && (p.Code || p.Argv[0].Program() == "" || c.mayBe(p.Argv)):
			h.doubt("what it runs is only known as it runs")
		case !matches, wanted != shell.Unseen && p.Status != shell.Unseen && p.Status != wanted && call.State != evidence.Unanswered:
			continue
		case !p.Sure:
			h.doubt("the script may not have reached it")
		case wanted != shell.Unseen && p.Status == shell.Unseen:
			h.doubt("its own exit code is not shown")
		}
		hits = append(hits, h)
	}
	return hits
}

// mayBe reports whether a word that is not written out could make argv the command.
func (c *command) mayBe(argv []shell.Word) bool {
	i := 1 + slices.IndexFunc(argv[1:], func(w shell.Word) bool { return !w.Literal })
	return i > 0 && c.shape.Begins(slices.Concat(argv[:i], c.args, argv[i+1:]))
}

// retrace returns the commands of a script, or of one that never ran, those that were asked for.
func retrace(s *Subject, call *evidence.Call) ([]shell.Past, bool) {
	status, options := shell.Zero, ""
	if call.State == evidence.Failed || call.Code != nil && *call.Code != 0 {
		status = shell.Nonzero
	}
	if s.isRun() {
		options = "set -e\n"
	} else if strings.Contains(call.Target, elision) {
		return nil, false
	}
	past, err := shell.Retrace(options+call.Target, status, call.Result)
	if err != nil || !s.isRun() {
		return past, err == nil
	}
	// To bash the script's values were data. Shown in place, they must not pass for commands.
	var args vm.ShellArgs
	if json.Unmarshal(call.Args, &args) == nil && len(args.Values) > 0 {
		if written, _ := shell.Retrace(options+string(args.Script), status, call.Result); len(written) != len(past) {
			return nil, false
		}
	}
	return past[1:], true
}
