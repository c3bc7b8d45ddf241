package main

import (
	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/ir"
)

func (a *app) execCommand() *cobra.Command {
	var (
		ref      runner.Ref
		start    runner.Start
		remember bool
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
		Args: console.ExecArgs(takes("SKILL")),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	caps := capsFlag(cmd, "the run's `GRANTS`, with commas between; by default, those remembered")
	readFlags := console.ExecFlags(cmd, &ref, &start)
	flags.BoolVar(&start.DryRun, "dry-run", false, "show the file changes that the run would make, and make none")
	flags.BoolVar(&remember, "remember", false, "keep --caps for later runs of this very program")
	useEngine := a.engineFlag(cmd)
	noPromptFlag(cmd)
	completeFromSkill(cmd, &ref)
	groupFlags(cmd,
		flagGroup{"Answering", "model answer approve unattended no-prompt"},
		flagGroup{"Building", "plan with no-cache engine"},
		flagGroup{"Permissions and limits", "remember unconfined agent conversation fuel memory"})

	cmd.RunE = a.do(func(cmd *cobra.Command, args []string) error {
		if err := useEngine(); err != nil {
			return err
		}
		if remember && !flags.Changed("caps") {
			return ir.Errorf(ir.EUsage, "--remember has no grants to keep").Hintf("add --caps")
		}
		start.Caps, args[0] = caps(), a.locate(args[0])
		skill, err := readFlags(args, a.runner.Load)
		if err != nil {
			return err
		}
		a.warnOfSlips(skill)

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

// warnOfSlips shows the build's warnings that a written plan does not do what it seems to, for those who never run svm build.
func (a *app) warnOfSlips(skill *runner.Skill) {
	const most = 3
	manifest, shown := &skill.Program.Manifest, 0
	for _, d := range manifest.Diagnostics {
		if (d.Code == "W_NO_HOLE" || d.Code == "W_CONSTANT") && !manifest.Derived && !a.console().Quiet && shown < most {
			console.PrintDiagnostic(a.console().Err, d, skill.Sources())
			shown++
		}
	}
}
