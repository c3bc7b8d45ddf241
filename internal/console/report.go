package console

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Finish prints where a run stands, and returns the exit code that goes with it.
// If seen is set, the person has just been shown the request or the refusal.
func (c Console) Finish(r *runner.Report, seen bool) error {
	c.Err.ClearStatus()
	var err error
	if c.JSON {
		hinted := *r
		if r.Outcome == vm.Failed { // the others have a next command
			hinted.Error = c.withHint(r.Error, r.Run)
		}
		err = c.Out.JSON(&hinted)
	} else {
		err = c.printReport(r, seen)
	}
	switch {
	case err != nil:
		return err
	case r.Outcome == vm.Waiting:
		return ExitWaiting
	case r.Outcome == vm.Blocked:
		return ExitBlocked
	case r.Outcome == vm.Failed:
		return ExitFailed
	case r.Error != nil:
		return ExitUsage // a stale answer to a run that is done
	}
	return nil
}

func (c Console) printReport(r *runner.Report, seen bool) error {
	for _, w := range r.Warnings {
		c.Err.Printf("%s step %s went on, but %s\n", term.Yellow.Of("warning:"), term.OneLine(w.Step), Indented(w.Message))
	}
	if !seen {
		c.PrintRunError(r)
	}
	switch r.Outcome {
	case vm.Waiting:
		q := r.Request
		c.Out.Printf("%s run %s, step %s (%s)\n", term.Yellow.Of("waiting:"), r.Run, term.OneLine(q.Step), q.Kind)
		switch {
		case seen:
		case c.Answered && q.Turn > 0 && (r.Error == nil || r.Error.Code == ir.ESlotInvalid):
			printSequel(c.Out, r)
		default:
			printRequest(c.Out, q)
		}
		if slices.ContainsFunc(q.Results, lacksGrant) {
			c.Out.Printf("A person adds a grant with: %s approve %s --caps=GRANT\n", c.Command, r.Run)
		}
		c.Out.Printf("%s %s\n", term.Cyan.Of("next:"), r.Next)
		switch q.Kind {
		case vm.KindConfirm:
			c.Out.Printf("A person decides this; --deny refuses.\n")
		case vm.KindUncertain:
			c.Out.Printf("A person decides this; --skip takes it as done, and --deny fails the step.\n")
		}
	case vm.Blocked:
		c.Err.Printf("%s run %s\n%s %s\n", term.Yellow.Of("blocked:"), r.Run, term.Cyan.Of("next:"), r.Next)
	case vm.Failed:
		c.Err.Printf("%s run %s; %s trace %s shows what it did\n", term.Red.Of("failed:"), r.Run, c.Command, r.Run)
	case vm.Guidance:
		c.Out.Printf("%s run %s did nothing. Do the task yourself, following this.\n\n", term.Green.Of("guidance:"), r.Run)
		if err := c.Out.Value(r.Output); err != nil {
			return err
		}
		if r.Skill != nil {
			c.Out.Printf("\nFor any other section: svm guide %s SECTION\n", runner.Ref{Path: r.Skill.Ref.Path}.Words())
		}
	default:
		c.Note("%s run %s", term.Green.Of("done:"), r.Run)
		if r.RolledBack {
			c.Note("Its changes have since been rolled back.")
		}
		return c.Out.Value(r.Output)
	}
	return nil
}

func lacksGrant(r vm.ToolResult) bool {
	return r.Error != nil && (r.Error.Code == ir.ECapMissing || r.Error.Code == ir.ECapDenied)
}

// PrintRunError prints why a run stopped, if it has a reason.
func (c Console) PrintRunError(r *runner.Report) {
	if r.Error == nil {
		return
	}
	var sources runner.Sources
	if r.Skill != nil {
		sources = r.Skill.Sources()
	}
	PrintError(c.Err, r.Error, sources)
}

// printRequest says all that is needed to answer, in few tokens.
func printRequest(p *term.Printer, q *vm.Request) {
	p.Text(q.Prompt)
	if len(q.History) > 0 {
		p.Printf("%s\n  %s\n", term.Bold.Of("earlier calls:"), Indented(strings.Join(q.History, "\n")))
	}
	PrintResults(p, q.Results)
	switch {
	case q.Kind == vm.KindAgent:
		PrintTools(p, q.Tools)
		p.Printf(`%s {"calls":[{"tool":NAME,"args":{...}}]} to use tools, {"result":RESULT} to finish, or both ({{output}} in RESULT is what the last call printed)`+"\n", term.Bold.Of("answer:"))
		p.Printf("%s %s\n", term.Bold.Of("result schema:"), string(q.Schema))
	case runner.TakesValue(q):
		p.Printf("%s %s\n", term.Bold.Of("schema:"), string(q.Schema))
	}
}

// printSequel says what came of an answer. Whoever gave it has the slot's text,
// and a model would pay for every copy on each later turn.
func printSequel(p *term.Printer, r *runner.Report) {
	q := r.Request
	if r.Error == nil {
		PrintResults(p, q.Results)
	}
	if q.Rejected != "" {
		p.Text("not accepted: " + q.Rejected)
	}
	p.Printf("The job is the same; svm resume %s shows it again.\n", r.Run)
}

// PrintTools lists the tools of an agent request.
func PrintTools(p *term.Printer, tools []vm.Tool) {
	if len(tools) > 0 {
		p.Printf("%s\n", term.Bold.Of("tools:"))
	}
	for _, tool := range tools {
		p.Printf("  %s %s\n", term.OneLine(tool.Name+ir.Signature(TypeOf(tool.Schema))), term.Dim.Of(term.OneLine(tool.Description)))
	}
}

// TypeOf reads a schema. One that is not ours is taken to allow anything.
func TypeOf(schema json.RawMessage) *ir.Type {
	t := &ir.Type{}
	if json.Unmarshal(schema, t) != nil {
		return &ir.Type{}
	}
	return t
}

// PrintResults prints what an agent's calls gave.
func PrintResults(p *term.Printer, results []vm.ToolResult) {
	for _, r := range results {
		status := "ok"
		switch {
		case r.Error != nil:
			status = r.Error.Code
		case r.Code != nil:
			status = fmt.Sprint("exit ", *r.Code)
		case r.Status != 0:
			status = fmt.Sprint("status ", r.Status)
		case !r.OK:
			status = "failed"
		}
		p.Printf("%s\n", term.Bold.Of(term.OneLine("result of "+r.Tool+": "+status)))
		p.Text(r.Text)
		p.Text(r.Stdout)
		if r.Stderr != "" {
			p.Text("stderr: " + r.Stderr)
		}
		if r.Error != nil {
			p.Text(r.Error.Message)
			p.Text(r.Error.Hint)
		}
	}
}
