package main

import (
	"os"
	"path/filepath"
	"sync"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/install"
	"github.com/svm/svm/internal/library"
	"github.com/svm/svm/internal/mcpserver"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
)

func (a *app) serveCommand() *cobra.Command {
	var (
		config mcpserver.Config
		web    mcpserver.HTTP
	)
	cmd := &cobra.Command{
		Use:   "serve [SKILL...]",
		Short: "Offer skills to an agent as MCP tools",
		Long: `Offer skills as MCP tools, on stdio or over HTTP. A SKILL may also be a folder of
skills; with none, those in the agents' folders are served.

Runs get --caps, the grants in mcp.yaml in the store, and those remembered for
their program. No tool widens them or approves anything.`,
		Example: `  svm serve --caps=fs:.,sh:git examples/release-notes
  svm token issue codex && svm serve --http 8765 --caps=fs:.:ro`,
		Args: takes("[SKILL]..."),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	caps := capsFlag(cmd, "the `GRANTS` of every run, with commas between")
	flags.StringVar(&config.Dir, "dir", "", "the working `FOLDER` of runs (default the current one)")
	flags.StringVar(&config.Model, "model", "", "the `MODEL` that fills slots (default the one in the settings, or else the client)")
	flags.StringVar(&config.Agent, "agent", "", "the `NAME` of the agent on stdio, for policy")
	flags.BoolVar(&config.Exact, "installed", false, "serve the skills that svm install gave --agent")
	flags.BoolVar(&config.Unconfined, "unconfined", false, "run commands with your full rights where the system cannot confine them")
	flags.StringVar(&web.Address, "http", "", "listen on this `ADDRESS`: a port on loopback, or HOST:PORT")
	flags.StringArrayVar(&web.Hosts, "host", nil, "a further `NAME` by which HTTP clients may call the server")
	flags.StringVar(&web.CertFile, "tls-cert", "", "serve HTTPS with the certificate in this PEM `FILE`")
	flags.StringVar(&web.KeyFile, "tls-key", "", "the PEM `FILE` of the certificate's key")
	flags.BoolVar(&web.Insecure, "insecure-http", false, "listen beyond loopback without TLS")
	groupFlags(cmd, flagGroup{"HTTP", "http host tls-cert tls-key insecure-http"})

	cmd.RunE = a.do(func(cmd *cobra.Command, args []string) (err error) {
		overHTTP := flags.Changed("http")
		for _, name := range []string{"host", "tls-cert", "tls-key", "insecure-http"} {
			if flags.Changed(name) && !overHTTP {
				return ir.Errorf(ir.EUsage, "--%s is for a server on HTTP", name).Hintf("add --http ADDRESS")
			}
		}
		if overHTTP && config.Agent != "" {
			return ir.Errorf(ir.EUsage, "over HTTP a token names the agent, not --agent").Hintf("svm token issue AGENT gives one")
		}
		if config.Dir, err = existingFolder(config.Dir); err != nil {
			return err
		}
		switch {
		case !config.Exact:
			for i, arg := range args {
				args[i] = a.locate(arg)
			}
			config.Roots, err = library.Named(args)
		case len(args) > 0 || config.Agent == "":
			err = ir.Errorf(ir.EUsage, "--installed takes --agent, and no SKILL").Hintf("svm install writes this command into the agent's settings")
		default:
			config.Roots, err = install.Served(a.runner.Store, config.Agent, config.Dir)
		}
		if err != nil {
			return err
		}
		var printing sync.Mutex
		config.Runner, config.Caps, config.Version = a.runner, caps(), buildVersion()
		config.Log = func(format string, args ...any) {
			printing.Lock()
			defer printing.Unlock()
			a.note("svm: "+format, args...)
		}
		server, err := mcpserver.New(config)
		if err != nil {
			return err
		}
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		if !overHTTP {
			if term.IsTerminal(os.Stdin) {
				config.Log("waiting for an MCP client on stdin; Ctrl-C stops")
			}
			return server.Serve(ctx, os.Stdin, os.Stdout)
		}
		web.Listening = func(url string) {
			if a.json {
				_ = a.out.JSON(map[string]string{"url": url}) // run reports a failed write
			}
			config.Log("listening on %s", url)
			if holders, _ := a.tokens().Holders(); len(holders) == 0 {
				config.Log("no agent has a token yet; svm token issue AGENT gives one")
			}
		}
		return server.Listen(ctx, web)
	})
	return cmd
}

// existingFolder returns the whole path of a folder, by default the current one.
func existingFolder(path string) (string, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", console.FileError("find", path, err)
	}
	if !isFolder(abs) {
		return "", ir.Errorf(ir.EUsage, "%s is not a folder", abs).Hintf("check the path")
	}
	return abs, nil
}
