package confine

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/svm/svm/ir"
)

// A Sandbox holds a run's private folders and network. It is safe for concurrent use.
type Sandbox struct {
	home, tmp string // canonical
	system    *system
	root      string

	ctx    context.Context // done once Close is called
	cancel context.CancelCauseFunc
	// starting is held for reading while a child starts, so Close misses none.
	starting sync.RWMutex
	running  sync.WaitGroup
	release  func()
}

// New prepares a sandbox. It fails with [ir.EUnconfined] where no boundary holds.
func New(opts Options) (*Sandbox, error) {
	s := &Sandbox{}
	var err error
	if s.home, err = privateFolder(opts.Home); err != nil {
		return nil, err
	}
	if s.tmp, err = privateFolder(opts.Tmp); err != nil {
		return nil, err
	}
	opts.Home, opts.Tmp = s.home, s.tmp
	if s.system, err = newSystem(opts); err != nil {
		return nil, err
	}
	if opts.Overlay != nil {
		if s.root, err = s.system.overlay(opts.Overlay); err != nil {
			s.system.close()
			return nil, err
		}
	}
	s.ctx, s.cancel = context.WithCancelCause(context.Background())
	s.release = sync.OnceFunc(s.system.close)
	return s, nil
}

func privateFolder(dir string) (string, error) {
	if !filepath.IsAbs(dir) {
		return "", ir.Errorf(ir.EInternal, "the sandbox needs absolute private folders, not %q", dir)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", ir.Errorf(ir.EStore, "cannot make the run's private folder: %v", err)
	}
	return filepath.EvalSymlinks(dir)
}

func cannotConfine(reason any) *ir.Error {
	return ir.Errorf(ir.EUnconfined, "this system cannot confine a shell: %v", reason).
		Hintf("run `svm doctor` for details, or pass --unconfined to give the skill's commands your full privileges")
}

// Root returns what to put before an absolute path to reach it through the
// sandbox's [Overlay], until Close. Absolute links lead out of it.
func (s *Sandbox) Root() string { return s.root }

// Tier returns the tier in use.
func (s *Sandbox) Tier() Tier { return s.system.tier }

// Start starts a child. It and all its descendants end when it exits, when ctx
// is done, when the sandbox is closed and when this process dies.
func (s *Sandbox) Start(ctx context.Context, spec Spec) (*Process, error) {
	s.starting.RLock()
	defer s.starting.RUnlock()
	for _, c := range []context.Context{ctx, s.ctx} {
		if c.Err() != nil {
			return nil, context.Cause(c)
		}
	}
	if err := spec.validate(); err != nil {
		return nil, err
	}
	streams, err := openStreams(spec)
	if err != nil {
		return nil, err
	}
	child, err := s.system.start(spec, streams.files)
	if err != nil {
		streams.abandon()
		return nil, err
	}
	streams.begin()
	p := &Process{child: child, done: make(chan struct{})}
	s.running.Go(func() { p.supervise(ctx, s.ctx, spec.Limits, streams) })
	return p, nil
}

// Prepare does ahead what it can of starting children with these paths. It has
// no other effect: Start checks the work, and reports whatever is wrong.
func (s *Sandbox) Prepare(paths Paths, dir string) {
	s.starting.RLock()
	defer s.starting.RUnlock()
	if s.ctx.Err() == nil {
		s.system.prepare(Spec{Paths: paths, Dir: dir})
	}
}

// Run starts a child and waits for it.
func (s *Sandbox) Run(ctx context.Context, spec Spec) (Result, error) {
	p, err := s.Start(ctx, spec)
	if err != nil {
		return Result{}, err
	}
	return p.Wait()
}

// Close ends every child and the run's network.
func (s *Sandbox) Close() error {
	s.starting.Lock()
	s.cancel(ir.Errorf(ir.ECancelled, "the sandbox is closed"))
	s.starting.Unlock()
	s.running.Wait()
	s.release()
	return nil
}

func (spec Spec) validate() error {
	if len(spec.Args) == 0 {
		return ir.Errorf(ir.EInternal, "no program to start")
	}
	for _, path := range slices.Concat(spec.Write, spec.Read, spec.Hide, spec.Expose, []string{spec.Dir}) {
		if !filepath.IsAbs(path) {
			return ir.Errorf(ir.EInternal, "the sandbox needs absolute paths, not %q", path)
		}
	}
	for _, text := range slices.Concat(spec.Args, spec.Env, spec.Protect, []string{spec.Dir}) {
		if strings.ContainsRune(text, 0) {
			return ir.Errorf(ir.EInput, "an argument, variable or path of the command holds a NUL byte").
				Hintf("pass binary data in a file")
		}
	}
	return nil
}

// environment lays the sandbox's variables over env. Hosts in direct bypass
// the proxy, of which there is none if proxy is empty.
func environment(env []string, home, tmp, proxy, direct string) []string {
	env = append(slices.Clone(env), "HOME="+home, "TMPDIR="+tmp)
	if proxy != "" {
		for _, name := range []string{"http_proxy", "https_proxy", "all_proxy"} {
			env = append(env, name+"=http://"+proxy, strings.ToUpper(name)+"=http://"+proxy)
		}
		env = append(env, "no_proxy="+direct, "NO_PROXY="+direct, "NODE_USE_ENV_PROXY=1")
	}
	return (&exec.Cmd{Env: env}).Environ()
}

// findProgram returns the first program of that name on env's PATH that the child can read.
func findProgram(name string, env []string, readable func(string) bool) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	search := "/usr/local/bin:/usr/bin:/bin"
	for _, pair := range env {
		if value, ok := strings.CutPrefix(pair, "PATH="); ok {
			search = value
		}
	}
	for _, dir := range filepath.SplitList(search) {
		if path, err := exec.LookPath(dir + "/" + name); err == nil && filepath.IsAbs(dir) && readable(path) {
			return path, nil
		}
	}
	return "", cannotRun(name, os.ErrNotExist)
}

func cannotRun(name string, cause error) *ir.Error {
	if !errors.Is(cause, os.ErrNotExist) {
		return ir.Errorf(ir.EStepFailed, "cannot run %s: %v", name, cause)
	}
	err := ir.Errorf(ir.EEnvDepMissing, "cannot run %s: the sandbox has no such program", name)
	err.Fault = ir.FaultDependency
	return err.Hintf("install it, or grant its folder with --caps=fs:FOLDER:ro")
}
