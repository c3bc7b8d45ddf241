// Command svm-fleet runs skills on Temporal. This package holds flags and
// rendering; internal/remote is the client, and internal/holder the worker.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/svm/svm/fleet/internal/blob"
	"github.com/svm/svm/fleet/internal/remote"
	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
)

func main() { os.Exit(run(os.Args[1:])) }

// app is what the commands share.
type app struct {
	console.Console
	where                            string // the flags that named the fleet, for the commands that are suggested
	address, namespace, queue, blobs string

	log     *slog.Logger // for the SDK and the worker
	fleet   *remote.Client
	started bool // the command line was understood
}

func run(args []string) int {
	a := &app{Console: console.Console{Command: "svm-fleet", Out: term.NewPrinter(os.Stdout), Err: term.NewPrinter(os.Stderr)}, log: slog.New(slog.DiscardHandler)}
	root := a.rootCommand()
	root.SetArgs(args)
	// The first signal asks for an orderly end, and a second ends the process.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	cmd, err := root.ExecuteContextC(ctx)
	var exit console.ExitCode
	switch {
	case a.Out.Err() != nil:
		a.Err.Printf("svm-fleet: cannot write the result: %v\n", a.Out.Err())
		exit = console.ExitFailed
	case err == nil || errors.As(err, &exit):
	case a.started:
		exit = a.fail(err)
	default:
		if end := slices.Index(args, "--"); end >= 0 {
			args = args[:end]
		}
		a.JSON = slices.Contains(args, "--json") // the flags may not have been read that far
		exit = a.fail(ir.AsError(err, ir.EUsage).Hintf("see %s --help", cmd.CommandPath()))
	}
	return int(exit)
}

func (a *app) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "svm-fleet",
		Short: "Run skills on a fleet of workers, through Temporal",
		Long: `svm-fleet runs a skill as svm does, but on workers that may come and go.

Workers and clients share a Temporal server and a blob store.
Exit codes: 0 done or guidance, 1 failed, 2 bad usage or input, 3 blocked, 4 waiting.`,
		Example: `  export SVM_FLEET_BLOBS=/mnt/shared/svm
  svm-fleet worker --allow=fs:.,sh &
  svm-fleet exec examples/line-count --caps=fs:. --send README.md --input files='["README.md"]'`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	flags := root.PersistentFlags()
	flags.BoolVar(&a.JSON, "json", false, "print one JSON value on stdout")
	flags.BoolVarP(&a.Quiet, "quiet", "q", false, "show no progress")
	flags.StringVar(&a.blobs, "blobs", os.Getenv("SVM_FLEET_BLOBS"), "the shared blob `STORE`: a folder, or s3://BUCKET/PREFIX ($SVM_FLEET_BLOBS)")
	flags.StringVar(&a.queue, "queue", os.Getenv("SVM_FLEET_QUEUE"), "the task queue's `NAME` ($SVM_FLEET_QUEUE, or else "+defaultQueue+")")
	flags.StringVar(&a.address, "address", "", "Temporal's `HOST:PORT` ($TEMPORAL_ADDRESS, or else localhost:7233)")
	flags.StringVar(&a.namespace, "namespace", "", "Temporal's `NAMESPACE` ($TEMPORAL_NAMESPACE, or else default)")
	root.AddCommand(a.workerCommand(), a.execCommand(), a.resumeCommand(), a.approveCommand(), a.cancelCommand(), a.runsCommand(), a.traceCommand(), a.exportCommand())
	return root
}

const defaultQueue = "svm"

// do wraps the body of a command.
func (a *app) do(body func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		a.started = true
		cmd.Flags().Visit(func(f *pflag.Flag) {
			if slices.Contains([]string{"blobs", "queue", "address", "namespace"}, f.Name) {
				a.where += " --" + f.Name + " " + runner.Quote(f.Value.String())
			}
		})
		if err := a.connect(cmd.Context()); err != nil {
			return err
		}
		defer a.fleet.Temporal.Close()
		return body(cmd, args)
	}
}

func (a *app) connect(ctx context.Context) error {
	if a.blobs == "" {
		return ir.Errorf(ir.EUsage, "no blob store is named").Hintf("set SVM_FLEET_BLOBS or --blobs to a folder that all workers see, or to s3://BUCKET/PREFIX")
	}
	blobs, err := blob.Open(ctx, a.blobs)
	if err != nil {
		return err
	}
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return ir.Errorf(ir.EUsage, "Temporal's settings cannot be read: %v", err).Hintf("check the TEMPORAL_ variables, and temporal config list")
	}
	for setting, flag := range map[*string]string{&options.HostPort: a.address, &options.Namespace: a.namespace} {
		if flag != "" {
			*setting = flag
		}
	}
	options.Logger = log.NewStructuredLogger(a.log)
	temporal, err := client.DialContext(ctx, options)
	if err != nil {
		return ir.Errorf(ir.EStore, "cannot reach Temporal: %v", err).Hintf("check --address; temporal server start-dev starts a server to try with")
	}
	if a.queue == "" {
		a.queue = defaultQueue
	}
	a.fleet = &remote.Client{Temporal: temporal, Blobs: blobs, Queue: a.queue, Note: func(text string) { a.Note("%s", text) }}
	if !a.Quiet {
		a.fleet.Observe = a.Progress()
	}
	return nil
}

// takes checks a command's arguments against their names.
func takes(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return fmt.Errorf("%s is missing", names[len(args)])
		case len(args) > len(names):
			return fmt.Errorf("unexpected argument %q", args[len(names)])
		case slices.ContainsFunc(args, func(arg string) bool { return strings.TrimSpace(arg) == "" }):
			return errors.New("an argument is empty")
		}
		return nil
	}
}
