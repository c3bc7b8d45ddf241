package main

import (
	"errors"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/svm/svm/edge"
	"github.com/svm/svm/internal/block/export"
	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// built is what became of one skill.
type built struct {
	Skill       string          `json:"skill"` // as given
	Name        string          `json:"name,omitempty"`
	Path        string          `json:"path,omitempty"`
	Program     string          `json:"program,omitempty"`
	Bytes       int             `json:"bytes,omitempty"`
	Imports     []string        `json:"imports"`
	Lacks       []string        `json:"lacks,omitempty"`  // what some paths want beyond --caps
	Blocks      []string        `json:"blocks,omitempty"` // what became of each learned block
	Warning     string          `json:"warning,omitempty"`
	Diagnostics []ir.Diagnostic `json:"diagnostics"`
	Error       *ir.Error       `json:"error,omitempty"`

	wasm    []byte
	sources runner.Sources
	err     error
}

func (a *app) buildCommand() *cobra.Command {
	var ref runner.Ref
	var output, targetName string
	var noCache bool
	cmd := &cobra.Command{
		Use:   "build SKILL...",
		Short: "Compile skills to .wasm files",
		Long: `Compile each skill to one file, NAME.wasm, that runs without its folder. Nothing
from the skill is run, and no model is called. A SKILL may be a folder of skills,
and one bad skill does not stop the rest.

--caps leaves out of the file each import that those grants do not cover. It
refuses a skill that could never finish under them, and warns of what only some
of its paths would lack.

--target=worker writes a folder, NAME-worker, to deploy to Cloudflare Workers.
Its runs have the grants in --caps, and no shell. The skill's promoted blocks
that need no shell become part of it.`,
		Example: `  svm build examples/line-count
  svm build ~/.agents/skills/* -o build/
  svm build examples/release-notes --caps=fs:.,sh:git -o notes.wasm
  svm build my-skill --target=worker --caps=net:api.example.com`,
		Args: takes("SKILL..."),
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to this `FILE`, or into this folder")
	console.SkillFlags(cmd, &ref)
	caps := capsFlag(cmd, "keep only the imports that these `GRANTS` cover")
	cmd.Flags().StringVar(&targetName, "target", targetWasm, "build for this `TARGET`: wasm or worker")
	cmd.Flags().BoolVar(&noCache, "no-cache", false, "put no learned blocks into a worker")
	_ = cmd.RegisterFlagCompletionFunc("target", cobra.FixedCompletions([]string{targetWasm, targetWorker}, cobra.ShellCompDirectiveNoFileComp))

	cmd.RunE = a.do(func(cmd *cobra.Command, args []string) error {
		if args = a.locateAll(args); ref.Plan != "" && len(args) > 1 {
			return ir.Errorf(ir.EUsage, "--plan is for one skill, and %d are given", len(args)).Hintf("build them one at a time")
		}
		t, err := newTarget(targetName, caps(), cmd.Flags().Changed("caps"))
		if err != nil {
			return err
		}
		t.noBlocks = noCache
		write, err := t.writer(output, len(args))
		if err != nil {
			return err
		}
		var reply struct {
			Modules []*built  `json:"modules"`
			Error   *ir.Error `json:"error,omitempty"` // the first
		}
		for result := range a.buildAll(args, ref, t) {
			b := <-result
			b.write(write)
			reply.Modules = append(reply.Modules, b)
			if reply.Error == nil {
				reply.Error = b.Error
			}
			if !a.json {
				a.printBuilt(b, len(args) == 1)
			}
		}
		if a.json {
			err = a.out.JSON(reply)
		} else if len(args) > 1 {
			a.printBuildTotals(reply.Modules)
		}
		if err == nil && reply.Error != nil {
			return console.ExitFor(reply.Error)
		}
		return err
	})
	return cmd
}

// buildAll compiles on every core, and yields the results in the order of paths.
func (a *app) buildAll(paths []string, ref runner.Ref, t target) <-chan chan *built {
	results := make(chan chan *built, 4*runtime.GOMAXPROCS(0))
	go func() {
		defer close(results)
		for _, path := range paths {
			result := make(chan *built, 1)
			results <- result
			ref := ref
			ref.Path = path
			go func() { result <- a.buildOne(ref, t) }()
		}
	}()
	return results
}

func (a *app) buildOne(ref runner.Ref, t target) (b *built) {
	b = &built{Skill: ref.Path, Imports: []string{}, Diagnostics: []ir.Diagnostic{}}
	defer func() {
		if cause := recover(); cause != nil {
			b.err = ir.Errorf(ir.EInternal, "a fault in svm: %v", cause).Hintf("please report it, with the skill")
		}
	}()
	skill, err := a.runner.Compile(ref)
	if err == nil && t.worker && !t.noBlocks { // a worker has no store, so all that it needs must be in the program
		skill, b.Blocks, err = a.runner.Link(skill, t.cwd, export.Options{NoShell: true})
	}
	if b.err = err; err != nil {
		if failure := (*runner.BuildError)(nil); errors.As(err, &failure) {
			b.Diagnostics = append(b.Diagnostics, failure.Diagnostics...)
		}
		return b
	}
	b.Name, b.Program, b.sources = skill.Name(), skill.ID, skill.Sources()
	b.Diagnostics = append(b.Diagnostics, skill.Program.Manifest.Diagnostics...)
	if t.worker {
		b.Warning, b.err = edge.Fit(&skill.Program.Manifest)
	}
	if b.err == nil && t.offers != nil {
		b.Lacks, b.err = a.runner.Fit(skill, t.caps, t.cwd)
	}
	if t.worker {
		b.Lacks = slices.DeleteFunc(b.Lacks, func(lack string) bool { return edge.CheckCaps([]string{lack}) != nil })
	}
	var dropped []string
	if b.err == nil {
		b.wasm, b.err = vm.LinkGranted(skill.Program, func(name string) bool {
			if t.offers != nil && !t.offers(name) {
				dropped = append(dropped, name)
			}
			return !slices.Contains(dropped, name)
		})
	}
	b.Imports = slices.DeleteFunc(append(b.Imports, skill.Program.Code.Imports...), func(name string) bool { return slices.Contains(dropped, name) })
	return b
}

func (b *built) write(write writer) {
	if b.err == nil {
		path, err := write(b.Name, b.wasm)
		if b.err = console.FileError("write", path, err); err == nil {
			b.Path, b.Bytes = path, len(b.wasm)
		}
	}
	if b.wasm = nil; b.err != nil {
		b.Error = ir.AsError(b.err, ir.EInternal)
	}
}

func (a *app) printBuilt(b *built, alone bool) {
	if b.err != nil {
		if !alone {
			a.err.Printf("%s was not built:\n", term.OneLine(b.Skill))
		}
		a.console().PrintFailure(b.err)
		return
	}
	for _, d := range b.Diagnostics {
		if alone && !a.quiet && d.Severity == ir.SeverityWarning {
			console.PrintDiagnostic(a.err, d, b.sources)
		}
	}
	for _, news := range b.Blocks {
		a.note("%s", term.OneLine(news))
	}
	if b.Warning != "" {
		a.note("%s %s", term.Yellow.Of("warning:"), term.OneLine(b.Warning))
	}
	if len(b.Lacks) > 0 {
		a.note("%s under these grants, a path of %s that needs %s ends as blocked",
			term.Yellow.Of("warning:"), term.OneLine(b.Name), term.OneLine(strings.Join(b.Lacks, ", ")))
	}
	a.out.Printf("%s\n", b.Path)
}

func (a *app) printBuildTotals(all []*built) {
	good, warned := 0, 0
	for _, b := range all {
		if b.err != nil {
			continue
		}
		good++
		for _, d := range b.Diagnostics {
			if d.Severity == ir.SeverityWarning {
				warned++
				break
			}
		}
	}
	a.note("built %d of %d skills", good, len(all))
	if warned > 0 {
		a.note("%d with warnings, which svm inspect shows", warned)
	}
}
