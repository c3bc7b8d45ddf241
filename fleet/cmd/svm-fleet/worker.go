package main

import (
	"log/slog"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/svm/svm/fleet/internal/holder"
	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/ir"
)

func (a *app) workerCommand() *cobra.Command {
	var c holder.Config
	var root string
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Take runs from the queue, and perform them here",
		Long: `Take runs from the queue until told to stop. The policy, models, MCP servers and
variables that runs meet are this machine's, and no run gets more than --allow.`,
		Example: "  svm-fleet worker --allow=fs:.,sh,net:api.github.com,secret:GITHUB_TOKEN",
		Args:    takes(),
		PreRun: func(*cobra.Command, []string) {
			var handler slog.Handler = slog.NewTextHandler(os.Stderr, nil)
			if a.JSON {
				handler = slog.NewJSONHandler(os.Stderr, nil)
			}
			a.log = slog.New(handler)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&c.Ceiling.Caps, "allow", []string{"fs:."}, "the most `GRANTS` that a run may have; . is the run's own folder")
	flags.StringSliceVar(&c.Ceiling.Models, "allow-model", nil, "`MODELS` that a run may name, besides the default in the settings")
	flags.BoolVar(&c.Ceiling.Unconfined, "allow-unconfined", false, "let a run ask for --unconfined")
	flags.IntVar(&c.MaxRuns, "max-runs", 8*runtime.NumCPU(), "have at most `N` runs under way")
	flags.DurationVar(&c.Lease, "lease", 15*time.Second, "give up a worker that is silent for twice this `TIME`")
	flags.DurationVar(&c.Grace, "grace", 25*time.Second, "when told to stop, wait this `TIME` for effects to end")
	flags.StringVar(&root, "root", "/var/tmp/svm-fleet", "keep runs under this `FOLDER`, whose path is the same on every worker")

	cmd.RunE = a.do(func(cmd *cobra.Command, _ []string) error {
		if c.MaxRuns < 1 || c.Lease < time.Second {
			return ir.Errorf(ir.EUsage, "--max-runs must be at least 1, and --lease at least 1s")
		}
		c.Ceiling.Caps = console.Grants(c.Ceiling.Caps)
		if err := c.Ceiling.Check(); err != nil {
			return err
		}
		local, err := runner.Open("")
		if err != nil {
			return err
		}
		dir, release, err := holder.Claim(root)
		if err != nil {
			return err
		}
		defer release()
		c.Temporal, c.Blobs, c.Queue, c.Log = a.fleet.Temporal, a.fleet.Blobs, a.queue, a.log.With("pid", os.Getpid())
		c.Dir, c.Home = dir, local.Store.Dir()
		c.Ceiling.Private = append(c.Blobs.Folders(), root, c.Home)
		if err := holder.Serve(cmd.Context(), c); err != nil {
			return ir.AsError(err, ir.EStore)
		}
		return nil
	})
	return cmd
}
