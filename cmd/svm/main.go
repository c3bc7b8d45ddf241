// Command svm compiles agent skills to WebAssembly and runs them. This package
// holds flags and rendering; the work is done by internal/runner.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
)

func main() {
	delayCollection()
	os.Exit(run(os.Args[1:]))
}

// app is what the commands share.
type app struct {
	out, err *term.Printer // results, and all else
	json     bool
	quiet    bool
	text     strings.Builder // with --json, what cobra prints: help and completion scripts
	runner   *runner.Runner
	misspelt misspelling
	answered bool // the command line answers a request
	started  bool // the command line was understood
}

func run(args []string) (code int) {
	a := &app{out: term.NewPrinter(os.Stdout), err: term.NewPrinter(os.Stderr), json: mentionsJSON(args)}
	defer func() {
		if cause := recover(); cause != nil {
			a.err.Text(string(debug.Stack()))
			code = int(a.console().Fail(ir.Errorf(ir.EInternal, "a fault in svm: %v", cause).Hintf("please report it, with the stack trace")))
		}
	}()
	root := a.rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteC()
	if a.runner != nil {
		a.runner.Store.Leave()
	}
	if err == nil && a.text.Len() > 0 {
		err = a.out.JSON(map[string]string{"text": a.text.String()})
	}
	if cause := a.out.Err(); cause != nil && !errors.Is(cause, syscall.EPIPE) { // a reader may stop when it has enough
		a.err.Printf("svm: cannot write the result: %s\n", cause)
		return int(console.ExitFailed)
	}
	var exit console.ExitCode
	switch {
	case err == nil || errors.As(err, &exit):
	case a.started:
		exit = a.console().Fail(err)
	default:
		exit = a.console().Fail(usageError(cmd, err))
	}
	return int(exit)
}

// mentionsJSON looks for --json by hand, for a command line that may not parse.
func mentionsJSON(args []string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.Contains(args, "--json") || slices.Contains(args, "--json=true")
}

func (a *app) rootCommand() *cobra.Command {
	const thisMachine = "This machine:"
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "svm",
		Short: "Compile agent skills to WebAssembly and run them",
		Long: `svm compiles an agent skill into a program. Code does the mechanical steps, a
model or a person fills the rest, and nothing is allowed that you did not grant.

SKILL is a folder, a SKILL.md, a .wasm file or a name from svm list.
SVM_HOME moves the store.
Exit codes: 0 done or guidance, 1 failed, 2 bad usage or input, 3 blocked, 4 waiting.`,
		Example: `  svm examples
  svm inspect examples/line-count
  svm exec examples/line-count --caps=fs:.:ro,fs:./tmp --input files='["README.md"]'
  svm build examples/line-count`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	if a.json {
		root.SetOut(&a.text)
	}
	root.PersistentFlags().Bool("json", false, "print one JSON value on stdout")
	root.PersistentFlags().BoolVarP(&a.quiet, "quiet", "q", false, "show no progress")
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Skills:", []*cobra.Command{a.inspectCommand(), a.buildCommand(), a.planCommand(), a.lintCommand(), a.guideCommand(), a.benchCommand(), a.examplesCommand()}},
		{"Running:", []*cobra.Command{a.execCommand(), a.resumeCommand(), a.approveCommand(), a.cancelCommand(), a.psCommand(), a.rollbackCommand()}},
		{"Agents:", []*cobra.Command{a.installCommand(), a.uninstallCommand(), a.serveCommand(), a.listCommand(), a.searchCommand(), a.tokenCommand()}},
		{"History:", []*cobra.Command{a.runsCommand(), a.traceCommand(), a.replayCommand()}},
		{"Evidence:", []*cobra.Command{a.auditCommand(), a.testCommand(), a.verifyCommand(), a.exportCommand(), a.coverCommand(), a.graphCommand(), a.reportCommand()}},
		{"Learning:", []*cobra.Command{a.blocksCommand(), a.optimizeCommand()}},
		{thisMachine, []*cobra.Command{a.doctorCommand(), a.profileCommand(), a.envCommand(), a.grantsCommand(), a.policyCommand(), a.gcCommand(), a.versionCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID, cmd.SuggestFor = group.title, guesses[cmd.Name()]
			root.AddCommand(cmd)
		}
	}
	addHelpCommands(root, thisMachine)
	return root
}

// do wraps the body of a command.
func (a *app) do(body func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) (err error) {
		a.started = true
		a.json, _ = cmd.Flags().GetBool("json")
		if a.runner, err = runner.Open(""); err != nil {
			return err
		}
		a.runner.Waiting = a.noteWait
		err = body(cmd, args)
		return a.misspelt.explain(err)
	}
}

// interruptible returns a context that ends at the first Ctrl-C, so that the run
// is left ready to go on. A second one ends the process at once. A closed pipe does
// not, since it would cut a step short for the sake of a line of progress.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // children would inherit an Ignore
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
