package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/svm/svm/edge"
	"github.com/svm/svm/internal/block/export"
	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/effects"
	"github.com/svm/svm/internal/grant"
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

// The values of --target.
const (
	targetWasm   = "wasm"
	targetWorker = "worker"
)

// target is what skills are built for.
type target struct {
	worker bool
	// noBlocks keeps learned blocks out of a worker.
	noBlocks bool
	caps     []string
	cwd      string
	// offers is nil without --caps, when a module keeps every import that it can reach.
	offers func(name string) bool
}

func newTarget(name string, caps []string, capsGiven bool) (target, error) {
	t := target{worker: name == targetWorker, caps: caps}
	if name != targetWasm && !t.worker {
		return t, ir.Errorf(ir.EUsage, "there is no target %.40q", name).Hintf("use --target=wasm or --target=worker")
	}
	if !capsGiven && !t.worker {
		return t, nil
	}
	var err error
	if t.cwd, err = runner.WorkingFolder(); err != nil {
		return t, err
	}
	grants, err := grant.ParseSet(caps, t.cwd)
	if err == nil && t.worker {
		err = edge.CheckCaps(caps)
	}
	if err != nil {
		return t, err
	}
	host, err := effects.New(effects.Config{Grants: grants, Cwd: t.cwd})
	if err != nil {
		return t, err
	}
	t.offers = host.Offers // which reads only the grants
	return t, host.Close()
}

func (a *app) buildCommand() *cobra.Command {
	var ref runner.Ref
	var output, targetName string
	var noCache bool
	cmd := &cobra.Command{
		Use:   "build SKILL...",
		Short: "Compile skills to .wasm files",
		Long: `Compile each skill to one file, NAME.wasm, that runs without its folder. Nothing
from the skill is run, and no model is called. One bad skill does not stop the rest.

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
		if ref.Plan != "" && len(args) > 1 {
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

// A writer stores what was built for a skill, and returns where.
type writer func(name string, wasm []byte) (path string, err error)

func (t target) writer(output string, skills int) (writer, error) {
	if !t.worker {
		place, err := placer(output, skills)
		return func(name string, wasm []byte) (string, error) {
			path := place(name)
			return path, os.WriteFile(path, wasm, 0o666)
		}, err
	}
	if skills > 1 {
		return nil, ir.Errorf(ir.EUsage, "a worker serves one skill, and %d are given", skills).Hintf("build them one at a time")
	}
	return func(name string, wasm []byte) (string, error) {
		path := cmp.Or(output, edge.WorkerName(name)+"-worker")
		return path, edge.Project{Name: name, Module: wasm, Caps: t.caps}.Write(path)
	}, nil
}

func (b *built) write(write writer) {
	if b.err == nil {
		path, err := write(b.Name, b.wasm)
		if _, worded := errors.AsType[*ir.Error](err); err != nil && !worded {
			err = console.FileError("write", path, err)
		}
		if b.err = err; err == nil {
			b.Path, b.Bytes = path, len(b.wasm)
		}
	}
	if b.wasm = nil; b.err != nil {
		b.Error = ir.AsError(b.err, ir.EInternal)
	}
}

// placer returns a function that gives each skill, by its name, a file of its own.
func placer(output string, skills int) (func(name string) string, error) {
	info, err := os.Stat(output)
	isFolder := output == "" || err == nil && info.IsDir() || os.IsPathSeparator(output[len(output)-1])
	if !isFolder && skills > 1 && (err == nil || filepath.Ext(output) == ".wasm") {
		return nil, ir.Errorf(ir.EUsage, "-o %s is one file, and %d skills are given", output, skills).Hintf("name a folder, such as -o build/")
	}
	folder, oneFile := filepath.Clean(output), !isFolder && skills == 1
	if oneFile {
		folder = filepath.Dir(output)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, console.FileError("make", folder, err)
	}
	taken := map[string]bool{}
	return func(name string) string {
		if oneFile {
			return output
		}
		stem := fileStem(name)
		file := stem + ".wasm"
		for n := 2; taken[strings.ToLower(file)]; n++ {
			file = fmt.Sprintf("%s-%d.wasm", stem, n)
		}
		taken[strings.ToLower(file)] = true
		return filepath.Join(folder, file)
	}, nil
}

// fileStem makes a file's name from a skill's, which could be a path or anything else.
func fileStem(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '.'
	})
	stem := strings.Trim(strings.Join(words, "-"), ".-")
	if stem = strings.ToValidUTF8(stem[:min(len(stem), 120)], ""); !filepath.IsLocal(stem) {
		return "skill" + stem // empty, or a device's name on Windows
	}
	return stem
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
