package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

func (a *app) execCommand() *cobra.Command {
	var (
		ref             runner.Ref
		start           runner.Start
		inputs, answers []string
		memory          uint32
		remember        bool
	)
	cmd := &cobra.Command{
		Use:   "exec SKILL [flags] [-- ARGUMENTS]",
		Short: "Run a skill",
		Long: `Run a skill in the current folder. It can do only what --caps grants:

  fs:PATH, fs:PATH:ro   read and write, or only read, under PATH
  sh, sh:PROGRAM        any command, or the named one, confined to the other grants
  net:HOST[:PORT]       requests to that host; *.example.com works
  env:NAME              that variable
  secret:NAME           that variable, inside commands and requests only
  mcp:SERVER[.TOOL]     the tools of an MCP server in mcp.yaml

When a step needs a model or a person, a terminal asks you. Anywhere else the
run stops as waiting, and prints its request and the command that answers it.`,
		Example: `  svm exec examples/line-count --caps=fs:.:ro,fs:./tmp --input files='["README.md"]'
  svm exec release-notes.wasm --caps=fs:.,sh:git --input since=v1.0 --input version=v1.1
  svm exec ~/.agents/skills/commit --caps=fs:.,sh --task "commit the parser fix" --json`,
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args = args[:dash]
			}
			if len(args) > 1 {
				return ir.Errorf(ir.EUsage, "unexpected argument %q", args[1]).
					Hintf("the skill's own arguments go after --, and a task after --task")
			}
			return takes("SKILL")(cmd, args)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	caps := capsFlag(cmd, "the run's `GRANTS`, with commas between; by default, those remembered")
	flags.StringArrayVar(&inputs, "input", nil, "an input, as `NAME=VALUE` or NAME@FILE; lists and objects are JSON")
	flags.StringVar(&start.Task, "task", "", "the `TEXT` of what you want done")
	flags.StringVar(&start.Entry, "entry", "", "the `NAME` of one of the skill's operations")
	flags.StringVar(&start.Model, "model", "", "the `MODEL` that fills slots (by default the one in the settings, or caller: you)")
	flags.StringArrayVar(&answers, "answer", nil, "answer a step in advance, as `STEP=JSON` or STEP=@FILE")
	flags.StringArrayVar(&start.Approve, "approve", nil, "approve a confirm `STEP` in advance")
	flags.BoolVar(&start.DryRun, "dry-run", false, "show the file changes that the run would make, and make none")
	flags.BoolVar(&start.Unattended, "unattended", false, "fail instead of waiting or giving guidance")
	flags.StringVar(&start.Run, "run", "", "name the run `ID`; repeating the command continues it")
	flags.BoolVar(&remember, "remember", false, "keep --caps for later runs of this very program")
	flags.BoolVar(&start.Unconfined, "unconfined", false, "run commands with your full rights where the system cannot confine them")
	flags.BoolVar(&start.NoCache, "no-cache", false, "use no cached result or learned block, and keep none")
	skillFlags(cmd, &ref)
	identityFlags(cmd, &start.Agent, &start.Conversation)
	flags.Uint64Var(&start.Fuel, "fuel", 0, "limit computation to about `N` operations (default 200000000)")
	flags.Uint32Var(&memory, "memory", 0, "limit the program's memory to `MIB` (default 256)")
	useEngine := a.engineFlag(cmd)
	noPromptFlag(cmd)
	completeFromSkill(cmd, &ref)

	cmd.RunE = a.do(func(cmd *cobra.Command, args []string) (err error) {
		if err := useEngine(); err != nil {
			return err
		}
		const mostMemory = 2048
		if memory > mostMemory {
			return ir.Errorf(ir.EUsage, "--memory is in MiB, and can be at most %d", mostMemory).Hintf("the default is %d", vm.DefaultMemory>>20)
		}
		if flags.Changed("run") && start.Run == "" {
			return ir.Errorf(ir.EUsage, "--run is empty").Hintf("give the run a name, or leave out --run")
		}
		if remember && !flags.Changed("caps") {
			return ir.Errorf(ir.EUsage, "--remember has no grants to keep").Hintf("add --caps")
		}
		ref.Path, start.Arguments, start.Caps, start.Memory = args[0], args[1:], caps(), memory<<20
		if start.Cwd, err = runner.WorkingFolder(); err != nil {
			return err
		}
		if start.Answers, err = console.ParseAnswers(answers); err != nil {
			return err
		}
		skill, err := a.runner.Load(ref)
		if err != nil {
			return err
		}
		if start.Inputs, err = console.ParseInputs(inputs, skill.Entry(start.Entry)); err != nil {
			return err
		}

		ctx, stop := interruptible(cmd.Context())
		defer stop()
		d := a.newDialogue(cmd, start.Unattended)
		if !flags.Changed("caps") {
			if start.Caps, err = d.chooseGrants(ctx, skill, start); err != nil {
				return err
			}
		}
		start.Observe = d.observe
		report, err := a.runner.Exec(ctx, skill, start)
		if err != nil {
			return err
		}
		if remember {
			if err := a.runner.Remember(skill, start.Caps, start.Cwd); err != nil {
				a.console().PrintFailure(err) // the run's own outcome matters more
			}
		}
		return d.carryOn(ctx, report)
	})
	return cmd
}

// interruptible returns a context that ends at the first Ctrl-C, so that the run
// is left ready to go on. A second one ends the process at once.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
