package skilltest

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/effects"
	"github.com/svm/svm/internal/fixture"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/skilltest/assertion"
	"github.com/svm/svm/internal/skilltest/casefile"
	"github.com/svm/svm/ir"
)

const (
	scriptLimit     = 5 * time.Minute // for a setup, and for each grader
	maxFixtureBytes = 256 << 20
	maxFixtureFiles = 20_000
)

// A workspace is the throw-away folder of one case.
type workspace struct {
	c      *casefile.Case
	dir    string   // holds work, and beside it what the run may not see
	work   *os.Root // the run's working folder
	hidden []string
}

func newWorkspace(c *casefile.Case, hidden []string) (*workspace, error) {
	dir, err := os.MkdirTemp("", "svm-test-")
	if err != nil {
		return nil, err
	}
	w := &workspace{c: c, dir: grant.Real(dir), hidden: hidden}
	if err = os.Mkdir(w.cwd(), 0o755); err == nil {
		w.work, err = os.OpenRoot(w.cwd())
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return w, nil
}

func (w *workspace) cwd() string { return filepath.Join(w.dir, "work") }

func (w *workspace) remove() {
	w.work.Close()
	_ = disk.RemoveAll(w.dir) // at worst a temporary folder stays
}

// furnish lays out the case's files, and runs its setup.
func (w *workspace) furnish(ctx context.Context, s *suite) error {
	c := w.c
	if c.Fixture != "" {
		if err := w.copyFixture(s); err != nil {
			return ir.Errorf(ir.EUsage, "fixture %s cannot be copied: %v", c.Fixture, err).Hintf("it is a folder in %s", filepath.Join(s.dir, fixturesFolder))
		}
	}
	for name, text := range c.Files {
		if err := place(w.work, name, []byte(text)); err != nil {
			return ir.Errorf(ir.EUsage, "a file of the case cannot be written: %v", err).Hintf("correct the case")
		}
	}
	setup := strings.Join(c.Setup, "\n")
	if c.Git {
		setup = fixture.GitSetup + setup
	}
	if setup == "" {
		return nil
	}
	code, output, err := w.script(ctx, setup, "", nil)
	if err == nil && code != 0 {
		return ir.Errorf(ir.EStepFailed, "the setup exited with %d: %s", code, output).Hintf("correct the case")
	}
	return err
}

func (w *workspace) copyFixture(s *suite) error {
	fixtures, err := s.root.OpenRoot(fixturesFolder)
	if err != nil {
		return err
	}
	defer fixtures.Close()
	source, err := fixtures.OpenRoot(w.c.Fixture)
	if err != nil {
		return err
	}
	defer source.Close()
	var files, size int64
	err = fs.WalkDir(source.FS(), ".", func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		if files++; files > maxFixtureFiles || size > maxFixtureBytes {
			return errors.New("it is over the limit of 256 MiB and 20,000 files")
		}
		return nil
	})
	if err != nil {
		return err
	}
	return os.CopyFS(w.cwd(), source.FS()) // links are copied, and not followed
}

// place writes a file, which can be run if it starts as a script does.
func place(root *os.Root, name string, data []byte) error {
	mode := fs.FileMode(0o644)
	if strings.HasPrefix(string(data), "#!") {
		mode = 0o755
	}
	return cmp.Or(root.MkdirAll(path.Dir(filepath.ToSlash(name)), 0o755), root.WriteFile(name, data, mode))
}

// variables are all that the case sets.
func (w *workspace) variables() map[string]string {
	variables := fixture.GitVariables("Test")
	maps.Copy(variables, w.c.Env)
	return variables
}

func variableGrants(variables map[string]string) (caps []string) {
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		caps = append(caps, "env:"+name)
	}
	return caps
}

// script runs the suite's own bash, confined to the working folder. It has a
// home of its own, so that a run can leave it no settings. It may read exposed.
func (w *workspace) script(ctx context.Context, script, exposed string, more map[string]string) (code int, output string, err error) {
	variables := w.variables()
	maps.Copy(variables, more)
	grants, err := grant.ParseSet(append(variableGrants(variables), "sh", "fs:."), w.cwd())
	if err != nil {
		return 0, "", err
	}
	host, err := effects.New(effects.Config{Grants: grants, Cwd: w.cwd(), SkillDir: exposed, Variables: variables, Hidden: w.hidden})
	if err != nil {
		return 0, "", err
	}
	defer host.Close()
	result, err := fixture.Run(ctx, host, script, scriptLimit)
	const most = 600 // of its end, where the error is
	output = strings.TrimSpace(string(result.Stdout.Text + result.Stderr.Text))
	return result.Code, strings.ToValidUTF8(output[max(len(output)-most, 0):], ""), err
}

// grants returns what the run may do. The case may grant only what stays in its
// folder, as that now stands; anything else is a request, which given must cover.
func (w *workspace) grants(given []string) (grant.Set, error) {
	caps := w.c.Caps
	if caps == nil {
		caps = append([]string{"fs:.", "sh"}, given...)
	}
	own := variableGrants(w.variables())
	for _, tool := range slices.Sorted(maps.Keys(w.c.Tools)) {
		own = append(own, "mcp:"+tool)
	}
	allowed := slices.Concat(own, given, []string{"fs:.", "sh"})
	for name := range w.c.Env {
		allowed = append(allowed, "secret:"+name)
	}
	// Each is parsed alone, so that a link among the fixtures is followed.
	if wider := runner.Uncovered(caps, allowed, w.cwd()); wider != nil {
		e := ir.Errorf(ir.ECapMissing, "the case asks for %s, which reaches outside its folder", strings.Join(wider, ", "))
		e.Caps = wider
		return grant.Set{}, e.Hintf("if you trust it, add %s", runner.CapsFlag(wider))
	}
	return grant.ParseSet(slices.Concat(caps, own), w.cwd())
}

// files returns those that the case's assertions look at.
func (w *workspace) files() map[string]assertion.File {
	files := map[string]assertion.File{}
	for _, a := range w.c.Expect {
		if a.File == "" {
			continue
		}
		data, err := readFile(w.work, a.File, maxFile)
		_, absent := w.work.Lstat(a.File)
		file := assertion.File{Exists: absent == nil, Text: string(data)}
		if err != nil && !errors.Is(absent, fs.ErrNotExist) && !errors.Is(absent, syscall.ENOTDIR) {
			file.Problem = "cannot be read: " + err.Error()
		}
		files[a.File] = file
	}
	return files
}
