package main

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/skillenv"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
)

func (a *app) envCommand() *cobra.Command {
	var (
		ref         runner.Ref
		options     skillenv.Options
		yes, dryRun bool
	)
	cmd := &cobra.Command{
		Use:   "env SKILL",
		Short: "Install the libraries that a skill needs, for it alone",
		Long: `Install a skill's Python and npm libraries into an environment of its own in the
store, never into the system. svm lists them and asks first. The installers are
confined, and runs can only read the result.`,
		Example: "  svm env ~/.agents/skills/pdf\n  svm env ~/.agents/skills/pdf --python 'pypdf>=4' --yes",
		Args:    takes("SKILL"),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVarP(&yes, "yes", "y", false, "install without asking")
	flags.BoolVar(&dryRun, "dry-run", false, "only list what would be installed")
	flags.BoolVar(&options.All, "all", false, "add the libraries that only some of the skill's paths use")
	flags.StringArrayVar(&options.Python, "python", nil, "add or correct a Python `REQUIREMENT`")
	flags.StringArrayVar(&options.Node, "node", nil, "add or correct an npm `PACKAGE`")
	flags.StringSliceVar(&options.Skip, "skip", nil, "leave out the library with this `NAME`")
	flags.StringSliceVar(&options.Hosts, "host", nil, "let the installers reach this `HOST` besides the indexes")
	flags.BoolVar(&options.Rebuild, "rebuild", false, "start afresh, with the newest versions")
	console.SkillFlags(cmd, &ref)
	noPromptFlag(cmd)

	cmd.RunE = a.do(func(cmd *cobra.Command, args []string) error {
		ref.Path = a.locate(args[0])
		skill, err := a.runner.Compile(ref)
		if err != nil {
			return err
		}
		options.EnvsDir, options.Environ = a.runner.Store.EnvsDir(), os.Environ()
		options.Progress = func(text string) { a.note("- %s", console.Indented(text)) }
		proposal, err := skillenv.Propose(skill.Program, options)
		if err != nil {
			return err
		}
		if !a.json {
			printProposal(a.out, proposal)
		}
		if !proposal.Done() && !dryRun {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			if !yes {
				err = a.newDialogue(cmd, false).consent(ctx)
			}
			if err == nil {
				err = installLibraries(ctx, proposal)
			}
		}
		return a.printEnvironment(proposal, err, dryRun)
	})
	return cmd
}

func (d *dialogue) consent(ctx context.Context) error {
	if d.ask != nil {
		if choice, _ := d.ask.Choose(ctx, "Install these?", "yes", "no"); choice == "yes" {
			return nil
		}
	}
	return ir.Errorf(ir.EEnvDepMissing, "nothing was installed, because that needs consent").
		Hintf("if the user agrees to this list, repeat the command with --yes")
}

func installLibraries(ctx context.Context, proposal *skillenv.Proposal) error {
	env, err := skillenv.Build(ctx, proposal)
	if err == nil {
		proposal.Current = env
	}
	return err
}

func printProposal(p *term.Printer, proposal *skillenv.Proposal) {
	list := func(title string, items []skillenv.Item) {
		var rows [][]any
		for _, item := range items {
			rows = append(rows, []any{item.Kind, item.Requirement, term.Dim.Of(item.From), item.Note})
		}
		if len(rows) > 0 {
			p.Printf("%s\n", term.Bold.Of(title))
			p.Table("  ", rows)
		}
	}
	list("Libraries", proposal.Install)
	list("Left out", proposal.LeftOut)
	if !proposal.Done() {
		p.Printf("The installers can reach only %s\n", term.OneLine(strings.Join(proposal.Hosts, ", ")))
	}
}

func (a *app) printEnvironment(proposal *skillenv.Proposal, err error, dryRun bool) error {
	switch {
	case a.json:
		reply := struct {
			skillenv.Proposal
			Error *ir.Error `json:"error,omitempty"`
		}{Proposal: *proposal}
		reply.Install, reply.LeftOut = append([]skillenv.Item{}, reply.Install...), append([]skillenv.Item{}, reply.LeftOut...)
		reply.Hosts = append([]string{}, reply.Hosts...)
		if err == nil {
			return a.out.JSON(reply)
		}
		reply.Error = ir.AsError(err, ir.EInternal)
		_ = a.out.JSON(reply) // holds nothing that can fail to marshal
		return console.ExitFor(reply.Error)
	case err != nil || dryRun && !proposal.Done():
	case proposal.Current != nil:
		a.out.Printf("%s %s\n", term.Green.Of("ready:"), proposal.Current.Dir)
	default:
		a.out.Printf("There are no libraries to install.\n")
	}
	return err
}
