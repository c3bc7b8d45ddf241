package main

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/block/cycle"
	"github.com/svm/svm/internal/block/shelf"
	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
)

func (a *app) blocksCommand() *cobra.Command {
	cmd := a.listBlocksCommand("blocks")
	cmd.Short = "List and manage the blocks that svm has learned"
	cmd.Long = `svm learns a block when a model does the same job in a slot again and again. The
block is offered to the model, and once enough runs agree it does the job in the
model's place. svm exec --no-cache neither uses nor learns any.

BLOCK is a version's ID or the start of one, or a block's name.`
	cmd.Example = "  svm blocks\n  svm blocks show learned_count_lines\n  svm blocks retire 3f2a9c"
	cmd.AddCommand(a.listBlocksCommand("list"), a.showBlockCommand(), a.exportBlockCommand(), a.templatesCommand(),
		a.decideBlockCommand("promote", "Let a version replace the model, and lift its pin if it has one",
			func(cmd *cobra.Command, name string) (*cycle.Entry, error) {
				return a.runner.Blocks().Promote(cmd.Context(), name, false)
			}),
		a.decideBlockCommand("pin", "Promote a version, and keep svm from replacing or retiring it",
			func(cmd *cobra.Command, name string) (*cycle.Entry, error) {
				return a.runner.Blocks().Promote(cmd.Context(), name, true)
			}),
		a.decideBlockCommand("retire", "Stop using a version or, by its name, a whole block",
			func(_ *cobra.Command, name string) (*cycle.Entry, error) { return a.runner.Blocks().Retire(name) }),
	)
	return cmd
}

func (a *app) listBlocksCommand(name string) *cobra.Command {
	var filter cycle.Filter
	cmd := &cobra.Command{Use: name, Short: "List blocks", Args: takes()}
	cmd.Flags().StringVar(&filter.Skill, "skill", "", "only those of the skill with this `NAME` or folder")
	cmd.Flags().BoolVar(&filter.All, "all", false, "list earlier versions too")
	cmd.RunE = a.do(func(*cobra.Command, []string) error {
		if abs, err := filepath.Abs(filter.Skill); err == nil && filepath.Base(filter.Skill) != filter.Skill && filter.Skill != "" {
			filter.Skill, _ = filepath.EvalSymlinks(abs)
			filter.Skill = cmp.Or(filter.Skill, abs)
		}
		list := a.runner.Blocks().List(filter)
		for _, problem := range list.Rejected {
			a.warnOfBlock(problem)
		}
		if a.json {
			return a.out.JSON(list)
		}
		if len(list.Blocks) == 0 {
			a.note("no blocks; they are learned from runs in which a model fills a slot")
			return nil
		}
		rows := [][]any{heads("VERSION", "STATE", "SKILL", "STEP", "NAME", "HITS", "TOKENS SAVED", "JOB")}
		for _, e := range list.Blocks {
			rows = append(rows, []any{e.ID, stateText(e), term.Clip(e.Skill, 30), e.Key.Step, e.Name, strconv.Itoa(e.Hits), strconv.Itoa(e.TokensSaved), term.Clip(e.Job, 60)})
		}
		a.out.Table("", rows)
		if slices.ContainsFunc(list.Blocks, func(e *cycle.Entry) bool { return e.State == shelf.Ready }) {
			a.note("a block that is ready waits for you: read it with svm blocks show, then svm blocks promote")
		}
		return nil
	})
	return cmd
}

func stateText(e *cycle.Entry) term.Styled {
	switch {
	case e.Pinned:
		return term.Green.Of("pinned")
	case e.Active():
		return term.Green.Of(e.State)
	case e.State == shelf.Retired || e.State == shelf.Superseded:
		return term.Dim.Of(e.State)
	}
	return term.Yellow.Of(e.State)
}

func (a *app) showBlockCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{Use: "show BLOCK", Short: "Show a version's plan, where it came from and what it has saved", Args: takes("BLOCK")}
	cmd.Flags().StringVarP(&output, "output", "o", "", "also write its WebAssembly module to `FILE`")
	cmd.RunE = a.do(func(_ *cobra.Command, args []string) error {
		e, wasm, err := a.runner.Blocks().Show(args[0])
		if err != nil {
			return err
		}
		if output != "" {
			if err := writeOutput(output, ".wasm", wasm, 0o666); err != nil {
				return err
			}
			a.note("wrote %s, %d bytes", output, len(wasm))
		}
		if a.json {
			return a.out.JSON(e)
		}
		printBlock(a.out, e)
		return nil
	})
	return cmd
}

func printBlock(p *term.Printer, e *cycle.Entry) {
	p.Printf("%s, version %s: %s (%s)\n", term.Bold.Of(e.Name), e.ID, stateText(e), term.OneLine(e.Why))
	scope := e.Project + " alone"
	models := slices.DeleteFunc(slices.Sorted(maps.Keys(e.Models)), func(name string) bool { return !e.Models[name] })
	p.Table("  ", [][]any{
		{"job", e.Job},
		{"slot", fmt.Sprintf("step %s of %s, program %.12s", e.Key.Step, e.Skill, e.Key.Program)},
		{"project", scope},
		{"effects", e.Class.String()},
		{"imports", cmp.Or(strings.Join(e.Imports, ", "), "none")},
		{"models", cmp.Or(strings.Join(models, ", "), "none yet")},
		{"from runs", strings.Join(e.Runs, ", ")},
		{"use", fmt.Sprintf("hits: %d, misses: %d, failures: %d, checks: %d", e.Hits, e.Misses, e.Failures, e.Checks)},
		{"saved", fmt.Sprintf("tokens: %d, model calls: %d", e.TokensSaved, e.CallsSaved)},
	})
	var rows [][]any
	for _, t := range e.Triggers {
		rows = append(rows, []any{"run " + t.Run, t.Kind, t.Step, term.Clip(t.Detail, 100)})
	}
	table(p, "Trouble", rows)
	heading(p, "Plan")
	p.Text(e.Plan)
}

func (a *app) decideBlockCommand(name, short string, decide func(*cobra.Command, string) (*cycle.Entry, error)) *cobra.Command {
	return &cobra.Command{
		Use: name + " BLOCK", Short: short, Args: takes("BLOCK"),
		RunE: a.do(func(cmd *cobra.Command, args []string) error {
			e, err := decide(cmd, args[0])
			if err != nil {
				return err
			}
			if a.json {
				return a.out.JSON(e)
			}
			a.out.Printf("%s, version %s, is %s; it %s\n", e.Name, e.ID, stateText(e), term.OneLine(e.Class.String()))
			return nil
		}),
	}
}

// printBlockNews tells what a run changed for blocks, and which could not be used.
func (a *app) printBlockNews(notices []cycle.Notice) {
	for _, n := range notices {
		if n.Problem != nil {
			a.warnOfBlock(n.Problem)
		} else {
			a.note("%s", term.Dim.Of(term.OneLine(n.Text)))
		}
	}
}

func (a *app) warnOfBlock(e *ir.Error) {
	a.err.Printf("%s %s\n", term.Yellow.Of("warning:"), term.OneLine(e.Error()))
	if e.Hint != "" {
		a.err.Printf("  %s\n", term.OneLine(e.Hint))
	}
}

func (a *app) templatesCommand() *cobra.Command {
	var ref runner.Ref
	cmd := &cobra.Command{Use: "templates SKILL", Short: "Store and list the blocks that a skill's own commands, programs and texts give", Args: takes("SKILL")}
	cmd.RunE = a.do(func(_ *cobra.Command, args []string) error {
		ref.Path = a.locate(args[0])
		blocks, err := a.runner.KeepTemplates(ref)
		switch {
		case err != nil:
			return err
		case a.json:
			return a.out.JSON(map[string]any{"blocks": blocks})
		case len(blocks) == 0:
			a.note("no blocks: the skill's plan has no operators")
		}
		printTemplates(a.out, blocks)
		return nil
	})
	console.SkillFlags(cmd, &ref)
	return cmd
}
