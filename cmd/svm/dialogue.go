package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// dialogue takes a run through its stops with a person at a terminal. The run is
// not held while they think, so every reply names its request.
type dialogue struct {
	*app
	ask     *term.Prompter // nil if nobody can be asked
	observe func(vm.Event)
	offered []string // grants that were offered, and need not be again
	prompt  string   // the last one shown
}

func (a *app) newDialogue(cmd *cobra.Command, unattended bool) *dialogue {
	d := &dialogue{app: a, observe: a.console().Progress()}
	if off, _ := cmd.Flags().GetBool("no-prompt"); !off && !unattended && !a.json && a.err.Terminal() && term.IsTerminal(os.Stdin) {
		d.ask = term.NewPrompter(os.Stdin, a.err)
	}
	return d
}

// chooseGrants returns the grants of a run that was given no --caps: those
// remembered for its program, and any that the person agrees to now.
func (d *dialogue) chooseGrants(ctx context.Context, skill *runner.Skill, start runner.Start) ([]string, error) {
	caps, earlier, err := d.runner.RecallIn(skill, start.Cwd)
	if err != nil || d.ask == nil && earlier == nil {
		return caps, err
	}
	start.Caps = caps
	missing, err := d.runner.Missing(skill, start)
	if err != nil || len(missing) == 0 {
		return caps, err
	}
	added := runner.Uncovered(missing, earlier, start.Cwd)
	name := term.Bold.Of(term.Clip(skill.Name(), 80))
	switch {
	case earlier == nil:
		d.err.Printf("%s asks to:\n", name)
		added = nil
	case len(added) == 0:
		d.err.Printf("%s, or the way that svm compiles it, has changed since its grants were remembered. It asks for nothing new:\n", name)
	default:
		d.err.Printf("%s, or the way that svm compiles it, has changed since its grants were remembered. It asks for more:\n", name)
	}
	d.printGrants(missing, added, start.Cwd)
	if d.ask == nil {
		return caps, nil
	}
	granted, err := d.offer(ctx, skill, missing, start.Cwd)
	if errors.Is(err, io.EOF) {
		return nil, ir.Errorf(ir.EInterrupted, "stopped before the run began").Hintf("nothing was done; repeat the command to start it")
	}
	if granted {
		caps = append(caps, missing...)
	}
	return caps, err
}

func (d *dialogue) printGrants(caps, added []string, cwd string) {
	var rows [][]any
	for _, capability := range caps {
		// Describe starts relative paths at this process's folder, which may not be the run's.
		exact := capability
		if grants, err := grant.ParseSet([]string{capability}, cwd); err == nil {
			exact = grants.Strings()[0]
		}
		row := []any{grant.Describe(exact), term.Dim.Of(capability)}
		if slices.Contains(added, capability) {
			row = append(row, term.Yellow.Of("new"))
		}
		rows = append(rows, row)
	}
	d.err.Table("  ", rows)
}

func (d *dialogue) offer(ctx context.Context, skill *runner.Skill, caps []string, cwd string) (granted bool, err error) {
	d.offered = append(d.offered, caps...)
	choice, err := d.ask.Choose(ctx, "Allow this? (always: for this version of the skill)", "yes", "always", "no")
	if choice == "always" {
		err = d.runner.Remember(skill, caps, cwd)
	}
	return err == nil && choice != "no", err
}

// carryOn settles a run's stops for as long as the person does, and then prints where it stands.
func (d *dialogue) carryOn(ctx context.Context, r *runner.Report) error {
	for d.ask != nil && ctx.Err() == nil {
		d.err.ClearStatus()
		var next *runner.Report
		var err error
		switch {
		case r.Outcome == vm.Waiting:
			next, err = d.answer(ctx, r)
		case r.Outcome == vm.Blocked && r.Error != nil && runner.Uncovered(r.Error.Caps, d.offered, r.Cwd) != nil:
			next, err = d.widen(ctx, r)
		default:
			return d.finish(r, false)
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if next == nil {
			return d.finish(r, true)
		}
		r = next
	}
	return d.finish(r, false)
}

func (d *dialogue) widen(ctx context.Context, r *runner.Report) (*runner.Report, error) {
	d.console().PrintRunError(r)
	d.err.Printf("To go on, %s asks to:\n", term.Bold.Of(term.Clip(r.Skill.Name(), 80)))
	d.printGrants(r.Error.Caps, nil, r.Cwd)
	if granted, err := d.offer(ctx, r.Skill, r.Error.Caps, r.Cwd); !granted {
		return nil, err
	}
	return d.runner.Approve(ctx, r.Run, runner.Approval{Caps: r.Error.Caps, Observe: d.observe})
}

func (d *dialogue) answer(ctx context.Context, r *runner.Report) (*runner.Report, error) {
	q := r.Request
	d.show(r)
	var value json.RawMessage
	var decision string
	var err error
	switch {
	case q.Kind == vm.KindAsk:
		value, err = d.ask.Value(ctx, "answer", console.TypeOf(q.Schema))
	case q.Kind == vm.KindAgent:
		value, err = d.move(ctx, q)
	case q.Kind == vm.KindUncertain:
		decision, err = d.ask.Choose(ctx, "What now?", vm.Retry, vm.Skip, vm.Deny)
	case runner.TakesValue(q):
		decision = vm.Approve
		value, err = d.ask.Value(ctx, "answer", console.TypeOf(q.Schema))
	default:
		var choice string
		choice, err = d.ask.Choose(ctx, "Approve?", "yes", "no")
		decision = map[string]string{"yes": vm.Approve, "no": vm.Deny}[choice]
	}
	if err != nil {
		return nil, err
	}
	if decision == "" {
		return d.runner.Resume(ctx, r.Run, runner.Answer{Request: q.ID, Value: value, Observe: d.observe})
	}
	return d.runner.Approve(ctx, r.Run, runner.Approval{Request: q.ID, Decision: decision, Value: value, Observe: d.observe})
}

// show prints a request, leaving out what the person has just read.
func (d *dialogue) show(r *runner.Report) {
	q := r.Request
	news, repeated := strings.CutPrefix(q.Prompt, d.prompt)
	switch {
	case !repeated || d.prompt == "" || r.Error == nil && len(q.Results) == 0 && news == "":
		d.console().PrintRunError(r)
		d.err.Printf("\n%s\n", term.Cyan.Of(term.OneLine(q.Step)+" ("+q.Kind+"; Ctrl-C leaves it for later)"))
		d.err.Text(q.Prompt)
		console.PrintTools(d.err, q.Tools)
		console.PrintResults(d.err, q.Results)
		d.prompt = q.Prompt
	case r.Error != nil:
		d.console().PrintRunError(r)
	default:
		console.PrintResults(d.err, q.Results)
		d.err.Text(strings.TrimSpace(news))
	}
}

// move asks for one turn of an agent slot: a call of a tool, or the result.
func (d *dialogue) move(ctx context.Context, q *vm.Request) (json.RawMessage, error) {
	for {
		line, err := d.ask.Line(ctx, "TOOL [FIRST ARGUMENT], or done:")
		if err != nil {
			return nil, err
		}
		name, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		i := slices.IndexFunc(q.Tools, func(tool vm.Tool) bool { return tool.Name == name })
		if name == "done" {
			result, err := d.ask.Value(ctx, "result", console.TypeOf(q.Schema))
			if err != nil {
				return nil, err
			}
			return json.Marshal(map[string]any{"result": result})
		}
		if i < 0 {
			console.PrintTools(d.err, q.Tools)
			d.err.Printf("%s\n", term.Yellow.Of("start with the name of a tool, or type done"))
			continue
		}
		params, known := console.TypeOf(q.Tools[i].Schema), map[string]json.RawMessage{}
		if rest != "" && len(params.Properties) > 0 {
			// If it does not fit, it is asked for like the others.
			if value, err := term.ParseValue(params.Properties[0].Type, rest); err == nil {
				known[params.Properties[0].Name] = value
				// Whoever types a call on one line is asked only for what it lacks.
				params.Properties = slices.DeleteFunc(params.Properties, func(f ir.Field) bool { return !slices.Contains(params.Required, f.Name) })
			}
		}
		args, err := d.ask.Object(ctx, "", params, known)
		if err != nil {
			return nil, err
		}
		return json.Marshal(map[string]any{"calls": []any{map[string]any{"tool": name, "args": args}}})
	}
}
