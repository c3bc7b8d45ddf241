package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/svm/svm/cmd/svm/internal/term"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// finish prints where a run stands, and returns the exit code that goes with it.
// If seen is set, the person has just been shown the request or the refusal.
func (a *app) finish(r *runner.Report, seen bool) error {
	a.err.ClearStatus()
	a.printBlockNews(r.Blocks)
	var err error
	if a.json {
		err = a.out.JSON(r)
	} else {
		err = a.printReport(r, seen)
	}
	switch {
	case err != nil:
		return err
	case r.Outcome == vm.Waiting:
		return exitWaiting
	case r.Outcome == vm.Blocked:
		return exitBlocked
	case r.Outcome == vm.Failed:
		return exitFailed
	case r.Error != nil:
		return exitUsage // a stale answer to a run that is done
	}
	return nil
}

func (a *app) printReport(r *runner.Report, seen bool) error {
	a.printDryRun(r.DryRun)
	if !seen {
		a.printRunError(r)
	}
	switch r.Outcome {
	case vm.Waiting:
		q := r.Request
		a.out.Printf("%s run %s, step %s (%s)\n", term.Yellow.Of("waiting:"), r.Run, term.OneLine(q.Step), q.Kind)
		switch {
		case seen:
		case a.answered && q.Turn > 0 && (r.Error == nil || r.Error.Code == ir.ESlotInvalid):
			printSequel(a.out, r)
		default:
			printRequest(a.out, q)
		}
		a.out.Printf("%s %s\n", term.Cyan.Of("next:"), r.Next)
		switch q.Kind {
		case vm.KindConfirm:
			a.out.Printf("A person decides this; --deny refuses.\n")
		case vm.KindUncertain:
			a.out.Printf("A person decides this; --skip takes it as done, and --deny fails the step.\n")
		}
	case vm.Blocked:
		a.err.Printf("%s run %s\n%s %s\n", term.Yellow.Of("blocked:"), r.Run, term.Cyan.Of("next:"), r.Next)
	case vm.Failed:
		a.err.Printf("%s run %s; svm trace %s shows what it did\n", term.Red.Of("failed:"), r.Run, r.Run)
	case vm.Guidance:
		a.out.Printf("%s run %s did nothing. Do the task yourself, following this.\n\n", term.Green.Of("guidance:"), r.Run)
		if err := a.out.Value(r.Output); err != nil {
			return err
		}
		a.out.Printf("\nFor any other section: svm guide %s SECTION\n", runner.Ref{Path: r.Skill.Ref.Path}.Words())
	default:
		a.note("%s run %s", term.Green.Of("done:"), r.Run)
		if planned := r.Planned(); planned != nil {
			a.printPlanned(planned, r.Usage)
			return nil
		}
		return a.out.Value(r.Output)
	}
	return nil
}

func (a *app) printRunError(r *runner.Report) {
	if r.Error == nil {
		return
	}
	var sources runner.Sources
	if r.Skill != nil {
		sources = r.Skill.Sources()
	}
	printError(a.err, r.Error, sources)
}

// printRequest says all that is needed to answer, in few tokens.
func printRequest(p *term.Printer, q *vm.Request) {
	p.Text(q.Prompt)
	if len(q.History) > 0 {
		p.Printf("%s\n  %s\n", term.Bold.Of("earlier calls:"), indented(strings.Join(q.History, "\n")))
	}
	printResults(p, q.Results)
	switch {
	case q.Kind == vm.KindAgent:
		printTools(p, q.Tools)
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
		printResults(p, q.Results)
	}
	if q.Rejected != "" {
		p.Text("not accepted: " + q.Rejected)
	}
	p.Printf("The job is the same; svm resume %s shows it again.\n", r.Run)
}

func printTools(p *term.Printer, tools []vm.Tool) {
	if len(tools) > 0 {
		p.Printf("%s\n", term.Bold.Of("tools:"))
	}
	for _, tool := range tools {
		p.Printf("  %s %s\n", term.OneLine(tool.Name+ir.Signature(typeOf(tool.Schema))), term.Dim.Of(term.OneLine(tool.Description)))
	}
}

// typeOf reads a schema. One that is not ours is taken to allow anything.
func typeOf(schema json.RawMessage) *ir.Type {
	t := &ir.Type{}
	if json.Unmarshal(schema, t) != nil {
		return &ir.Type{}
	}
	return t
}

func printResults(p *term.Printer, results []vm.ToolResult) {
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
