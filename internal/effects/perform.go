package effects

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/svm/svm/internal/confine"
	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/effects/pathrule"
	"github.com/svm/svm/internal/effects/secrets"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/policy"
	"github.com/svm/svm/internal/skillenv"
	"github.com/svm/svm/internal/toolchain"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// The time that a call gets when its step sets none.
const (
	defaultTimeout = 5 * time.Minute
	scriptTimeout  = 30 * time.Minute
)

// A Host is one run's [vm.Effects]. It is safe for concurrent use. Making one
// starts and writes nothing: the sandbox waits for the first script.
type Host struct {
	config     Config // with defaults filled in, and paths without links
	manifest   ir.Manifest
	grants     grant.Set
	environ    map[string]string
	vault      *secrets.Vault
	neverPaths []neverPath
	handler    Handler
	ownsState  bool // StateDir is temporary

	tools       func() toolchain.Setup
	protected   func() pathrule.Protected
	environment func() *skillenv.Env
	cache       func() string
	bash        func() (string, error)
	install     func() error // readies the private home
	sandboxes   sandboxes
	preparing   sync.WaitGroup // for the first script
	checkpoints *checkpoints   // nil if changes are not recorded
	dry         *dryRun        // nil in a real run
	checked     sync.Map       // what checks of needs have found

	// Tests replace these.
	contentLimit int64
	newSandbox   func(confine.Options) (*confine.Sandbox, error)
	resolve      func(ctx context.Context, host string) ([]netip.Addr, error)
}

var (
	_ vm.Effects = (*Host)(nil)
	_ io.Closer  = (*Host)(nil)
)

// A neverPath is a never rule about files.
type neverPath struct {
	never      ir.Never
	glob       pathrule.Glob
	writesOnly bool
}

// New returns the host of one run. Close it when the sitting ends.
func New(c Config) (*Host, error) {
	h := &Host{grants: c.Grants, environ: map[string]string{}, ownsState: c.StateDir == "", contentLimit: maxContent, newSandbox: confine.New}
	if h.ownsState {
		c.StateDir = filepath.Join(os.TempDir(), "svm-"+rand.Text())
	}
	c.Cwd, c.Hidden = cmp.Or(c.Cwd, "."), slices.Clone(c.Hidden)
	paths := []*string{&c.Cwd, &c.SkillDir, &c.StateDir, &c.DryRunDir, &c.EnvsDir, &c.CacheDir}
	for i := range c.Hidden {
		paths = append(paths, &c.Hidden[i])
	}
	for _, path := range paths {
		if *path == "" {
			continue
		}
		abs, err := filepath.Abs(*path)
		if err != nil {
			return nil, ir.Errorf(ir.EEnvPathMissing, "cannot find the working folder: %v", err)
		}
		*path = grant.Real(abs)
	}
	if c.Environ == nil {
		c.Environ = os.Environ()
	}
	for _, pair := range c.Environ {
		if name, value, _ := strings.Cut(pair, "="); grant.IsName(name) {
			h.environ[name] = value
		}
	}
	maps.Copy(h.environ, c.Variables)
	if c.Blobs == nil {
		h.contentLimit = vm.MaxInline
	}
	if c.Program != nil {
		h.manifest = c.Program.Manifest
	}
	h.config = c
	if err := h.compileNevers(); err != nil {
		return nil, err
	}
	salt := c.StateDir
	if h.ownsState {
		salt = c.Cwd // a journal may be taken up again by a host with another folder
	}
	h.vault = secrets.New(h.secretValues(), salt)
	h.cache, h.bash = sync.OnceValue(h.findCache), sync.OnceValues(h.findBash)
	h.tools = sync.OnceValue(func() toolchain.Setup {
		return toolchain.Find(toolchain.Host{Dir: c.Cwd, Env: c.Environ, Home: h.home(), Cache: h.cache()})
	})
	h.protected = sync.OnceValue(h.findProtected)
	h.environment = sync.OnceValue(h.findEnvironment)
	h.install = sync.OnceValue(h.furnishHome)
	h.checkpoints, h.dry = newCheckpoints(c), newDryRun(h)

	h.handler = h.dispatch
	for _, wrap := range slices.Backward(slices.Concat(c.Middleware, []Middleware{h.redactErrors, h.withinBudget, withinTimeout})) {
		h.handler = wrap(h.handler)
	}
	return h, nil
}

func (h *Host) compileNevers() error {
	for _, never := range h.manifest.Never {
		for i, pattern := range []string{never.Path, never.Write} {
			if pattern == "" {
				continue
			}
			glob, err := pathrule.Compile(pattern, h.config.Cwd)
			if err != nil {
				return err
			}
			h.neverPaths = append(h.neverPaths, neverPath{never, glob, i == 1})
		}
	}
	return nil
}

func (h *Host) home() string { return filepath.Join(h.config.StateDir, "home") }
func (h *Host) tmp() string  { return filepath.Join(h.config.StateDir, "tmp") }

// Offers implements [vm.Effects].
func (h *Host) Offers(name string) bool {
	switch name {
	case ir.ImportRead:
		return h.config.SkillDir != "" || hasKind(h.grants, grant.Grant{Kind: grant.FS, ReadOnly: true})
	case ir.ImportWrite:
		return hasKind(h.grants, grant.Grant{Kind: grant.FS})
	case ir.ImportShell:
		return hasKind(h.grants, grant.Grant{Kind: grant.Shell})
	case ir.ImportFetch:
		return hasKind(h.grants, grant.Grant{Kind: grant.Net})
	case ir.ImportEnv:
		return hasKind(h.grants, grant.Grant{Kind: grant.Env})
	case ir.ImportTool:
		return hasKind(h.grants, grant.Grant{Kind: grant.MCP})
	}
	return false
}

// Perform implements [vm.Effects]. Its results are values, such as a [vm.ShellResult].
func (h *Host) Perform(ctx context.Context, call *vm.Call) (any, error) { return h.handler(ctx, call) }

// Refuse implements [vm.Refuser]. Every handler checks its own grant, so a call
// that has none gets the same refusal, with the flag that would allow it.
func (h *Host) Refuse(ctx context.Context, call *vm.Call) error {
	_, err := h.handler(ctx, call)
	return err
}

// Folders returns the working folder and the skill's, as the host's effects name them.
func (h *Host) Folders() (cwd, skillDir string) { return h.config.Cwd, h.config.SkillDir }

// Close ends the run's services and its network.
func (h *Host) Close() error {
	if h.config.CloseTools != nil {
		h.config.CloseTools()
	}
	h.preparing.Wait()
	err := errors.Join(h.sandboxes.close(), h.dry.close(), h.checkpoints.close())
	if h.ownsState {
		err = errors.Join(err, disk.RemoveAll(h.config.StateDir))
	}
	return err
}

func (h *Host) dispatch(ctx context.Context, call *vm.Call) (any, error) {
	s, err := h.scopeOf(call)
	if err != nil {
		return nil, err
	}
	defer s.journal()
	if err := h.dry.prepare(); err != nil {
		return nil, err
	}
	if err := s.meetNeeds(ctx); err != nil {
		return nil, err
	}
	switch args := call.Args.(type) {
	case *vm.ReadArgs:
		return s.read(ctx, args)
	case *vm.WriteArgs:
		return nil, s.write(ctx, args)
	case *vm.ShellArgs:
		return s.shell(ctx, args)
	case *vm.FetchArgs:
		return s.fetch(ctx, args)
	case *vm.EnvArgs:
		return s.getenv(args)
	case *vm.ToolArgs:
		return s.tool(ctx, *call, *args)
	}
	return nil, ir.Errorf(ir.EInternal, "the host has no effect for %s", call.Import)
}

// redactErrors keeps secrets out of errors, which quote paths, URLs and output.
func (h *Host) redactErrors(next Handler) Handler {
	if h.vault.Empty() {
		return next
	}
	redact := func(err *ir.Error) *ir.Error {
		if err == nil {
			return nil
		}
		clean := *err
		clean.Message, clean.Hint = h.vault.Redact(clean.Message), h.vault.Redact(clean.Hint)
		clean.Caps = slices.DeleteFunc(slices.Clone(clean.Caps), func(c string) bool { return h.vault.Redact(c) != c })
		return &clean
	}
	return func(ctx context.Context, call *vm.Call) (any, error) {
		result, err := next(ctx, call)
		if approval := (*vm.Approval)(nil); errors.As(err, &approval) {
			return nil, &vm.Approval{Prompt: h.vault.Redact(approval.Prompt), Reason: redact(approval.Reason)}
		}
		if err == nil || errors.Is(err, context.Canceled) {
			return result, err
		}
		return nil, redact(ir.AsError(err, ir.EStepFailed))
	}
}

// withinBudget holds a call to the policy's time budget.
func (h *Host) withinBudget(next Handler) Handler {
	if h.config.Policy == nil {
		return next
	}
	return func(ctx context.Context, call *vm.Call) (result any, err error) {
		note := func(d policy.Decision) { call.Note("policy", d) }
		err = h.rulesAt(call.Step).Timed(ctx, note, func(ctx context.Context) error {
			result, err = next(ctx, call)
			return err
		})
		return result, err
	}
}

// withinTimeout holds a call to its step's timeout.
func withinTimeout(next Handler) Handler {
	return func(ctx context.Context, call *vm.Call) (any, error) {
		limit := cmp.Or(call.Timeout, defaultTimeout)
		if _, script := call.Args.(*vm.ShellArgs); script {
			limit = cmp.Or(call.Timeout, scriptTimeout)
		}
		late := &ir.Error{
			Code: ir.ELimit, Fault: ir.FaultTimeout, Message: "the step ran past its time limit of " + limit.String(),
			Hint: "give it a longer timeout in the plan; a server needs background: true",
		}
		ctx, cancel := context.WithTimeoutCause(ctx, limit, late)
		defer cancel()
		result, err := next(ctx, call)
		if errors.Is(err, context.DeadlineExceeded) && errors.Is(context.Cause(ctx), late) {
			return nil, late
		}
		return result, err
	}
}
