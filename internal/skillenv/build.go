package skillenv

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/svm/svm/internal/confine"
	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/needs/envcheck"
	"github.com/svm/svm/internal/needs/library"
	"github.com/svm/svm/internal/toolchain"
	"github.com/svm/svm/ir"
)

const (
	buildPrefix = "build-"
	stageLimit  = 30 * time.Minute
	maxOutput   = 4 << 10
)

// Build installs what a proposal lists and makes it the skill's environment.
// If it fails, the environment stays as it was. A second process waits for the
// first, and then finds the work done. Where confinement is unavailable it refuses.
func Build(ctx context.Context, p *Proposal) (*Env, error) {
	if p.Done() {
		return p.Current, nil
	}
	env, err := build(ctx, p)
	switch {
	case err == nil:
		return env, nil
	case ctx.Err() != nil:
		return nil, ir.Errorf(ir.EInterrupted, "the installation was interrupted").Hintf("nothing was changed; run it again")
	}
	return nil, ir.AsError(err, ir.EStore)
}

func build(ctx context.Context, p *Proposal) (*Env, error) {
	r := record{Version: recordVersion, Python: p.requirements(library.Python), Node: p.requirements(library.Node)}
	var tools ir.Needs
	if len(r.Python) > 0 {
		tools.Commands = append(tools.Commands, "uv", "python3")
	}
	if len(r.Node) > 0 {
		tools.Commands = append(tools.Commands, "node", "npm")
	}
	if err := envcheck.Check(ctx, tools, envcheck.Machine{Env: p.options.Environ}); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(p.home, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(p.home, "lock"))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, err
	}
	defer lock.Close()
	previous, _ := load(p.home) // a damaged record is replaced
	if p.metBy(previous) && !p.options.Rebuild {
		return previous, nil
	}
	// The previous build outlives this call, since a run may be using it.
	if err := sweep(p.home, previous); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(p.home, buildPrefix)
	if err != nil {
		return nil, err
	}
	r.Build = filepath.Base(dir)
	if err = install(ctx, p, r, dir); err == nil {
		err = commit(p.home, r)
	}
	if err != nil {
		return nil, errors.Join(err, disk.RemoveAll(dir))
	}
	return load(p.home)
}

// sweep removes old builds, and whatever a killed process left.
func sweep(home string, keep *Env) error {
	entries, err := os.ReadDir(home)
	for _, entry := range entries {
		if dir := filepath.Join(home, entry.Name()); entry.IsDir() && (keep == nil || dir != keep.Dir) {
			err = errors.Join(err, disk.RemoveAll(dir))
		}
	}
	return err
}

func commit(home string, r record) error {
	data, _ := json.Marshal(r) // holds only strings
	return disk.Replace(filepath.Join(home, recordName), data, disk.Options{Mode: 0o600, Durable: true})
}

// An installer runs programs that can write only a new build and a scratch folder.
type installer struct {
	*Proposal
	ctx     context.Context
	dir     string
	root    *os.Root // of dir, where a package's own code may have left links
	home    string
	tools   toolchain.Setup
	network *network
	sandbox *confine.Sandbox
}

func install(ctx context.Context, p *Proposal, r record, dir string) (err error) {
	in := &installer{Proposal: p, ctx: ctx, dir: dir, network: newNetwork(p.sources)}
	if in.root, err = os.OpenRoot(dir); err != nil {
		return err
	}
	defer in.root.Close()
	// Each language has its own sandbox, home and cache, so that no package's
	// code meets another installer's credentials or can poison a later build.
	stage := func(work func() error) (err error) {
		scratch, err := os.MkdirTemp(p.home, "scratch-")
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, disk.RemoveAll(scratch)) }()
		in.home = filepath.Join(scratch, "home")
		in.tools = toolchain.Find(toolchain.Host{Dir: dir, Env: p.options.Environ, Home: in.home})
		if in.sandbox, err = confine.New(confine.Options{Home: in.home, Tmp: filepath.Join(scratch, "tmp"), Network: in.network}); err != nil {
			if e := ir.AsError(err, ir.EUnconfined); e.Code == ir.EUnconfined {
				return e.Hintf("svm installs nothing unconfined; install the libraries yourself, or see svm doctor")
			}
			return err
		}
		defer in.sandbox.Close()
		return work()
	}
	if len(r.Node) > 0 {
		err = stage(func() error { return in.node(r.Node) })
	}
	if len(r.Python) > 0 && err == nil {
		err = stage(func() error { return in.python(r.Python) })
	}
	return err
}

func (in *installer) note(text string) {
	if in.options.Progress != nil {
		in.options.Progress(text)
	}
}

// run runs a program in a folder of the build, and returns the end of its output.
func (in *installer) run(folder string, env []string, args ...string) (string, error) {
	var output tail
	result, err := in.sandbox.Run(in.ctx, confine.Spec{
		Paths:  confine.Paths{Write: []string{in.dir}, Read: slices.Concat(in.tools.Read, in.sources.read)},
		Args:   args,
		Env:    slices.Concat(in.tools.Env, []string{"NO_COLOR=1"}, env),
		Dir:    filepath.Join(in.dir, folder),
		Stdout: &output, Stderr: &output,
		Limits: confine.Limits{Time: stageLimit, Processes: 1024},
	})
	text := strings.TrimSpace(regexp.MustCompile(`://[^/\s]*@`).ReplaceAllString(string(output), "://"))
	if err != nil || result.Code == 0 {
		return text, err
	}
	failure := ir.Errorf(ir.EEnvDepMissing, "%s failed:\n%s", args[0], text).
		Hintf("nothing was changed; leave a library out with --skip NAME, or correct it with --python or --node")
	failure.Fault = ir.FaultDependency
	if refused := in.network.refusals(); len(refused) > 0 {
		failure = failure.Hintf("the installer was kept from %s; if your index sends it there, add --host %s", strings.Join(refused, ", "), strings.Join(refused, ","))
	}
	return text, failure
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	*t = append(*t, data...)
	*t = (*t)[max(len(*t)-maxOutput, 0):]
	return len(data), nil
}
