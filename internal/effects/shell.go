package effects

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/svm/svm/internal/checkpoint"
	"github.com/svm/svm/internal/confine"
	"github.com/svm/svm/internal/effects/session"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/proxy"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/toolchain"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Limits on one script with all its descendants.
const (
	maxMemory    = 8 << 30
	maxProcesses = 2048
	// maxReport bounds what is read of the state that a script leaves.
	maxReport = 32 << 20
)

// serviceStart is how long a service is watched for failing at once.
const serviceStart = 300 * time.Millisecond

// unattended keeps tools from waiting for a person who is not there.
const unattended = `PAGER=cat GIT_PAGER=cat GH_PAGER=cat MANPAGER=cat AWS_PAGER= SYSTEMD_PAGER= TERM=dumb NO_COLOR=1
	EDITOR=false VISUAL=false GIT_EDITOR=true GIT_SEQUENCE_EDITOR=true GIT_MERGE_AUTOEDIT=no GIT_TERMINAL_PROMPT=0
	GH_PROMPT_DISABLED=1 GH_NO_UPDATE_NOTIFIER=1 PIP_NO_INPUT=1 DEBIAN_FRONTEND=noninteractive`

// A script is one call of the shell.
type script struct {
	*scope
	args    *vm.ShellArgs
	reach   grant.Set // what it holds under the policy's ceilings
	turn    session.Script
	info    func() *shell.Info // empty if the script does not parse
	plain   []string           // its arguments, if it needs no shell
	watch   *shell.Watch
	started bool
	changes *checkpoint.Step // nil if they are not recorded
	refused []proxy.Refusal  // guarded by its sandbox while it runs
}

func (s *scope) script(args *vm.ShellArgs) *script {
	return &script{scope: s, args: args, reach: s.rules.Narrow(s.held), info: sync.OnceValue(func() *shell.Info {
		info, _ := shell.Analyse(string(args.Script)) // bash will say what is wrong
		return cmp.Or(info, &shell.Info{Dynamic: true})
	})}
}

func (s *scope) shell(ctx context.Context, args *vm.ShellArgs) (any, error) {
	sc := s.script(args)
	if err := sc.load(); err != nil {
		return nil, err
	}
	guard, err := sc.admit()
	if err != nil {
		return nil, err
	}
	box, err := sc.sandbox()
	if err != nil {
		return nil, err
	}
	spec, err := sc.spec(ctx)
	if err != nil {
		return nil, err
	}
	watchDir := filepath.Join(s.tmp(), ".svm-watch-"+rand.Text())
	if sc.plain = sc.plainCommand(guard); sc.plain != nil {
		sc.watch = new(shell.Watch)
	} else if sc.watch, err = guard.Arm(watchDir, spec.Args[0], toolchain.Getenv(spec.Env, "PATH")); err != nil {
		return nil, ir.Errorf(ir.EStore, "cannot write to the run's temporary folder: %v", err)
	}
	if sc.watch.Prelude != "" && !args.Background {
		defer os.RemoveAll(watchDir)
	}
	sc.turn.Text = sc.watch.Prelude + sc.turn.Text
	result, err := sc.cached(ctx, box, spec, func(spec confine.Spec) (any, error) { return sc.runOnRecord(ctx, box, spec) })
	if refusal := (*ir.Error)(nil); errors.As(err, &refusal) && sc.started && (!sc.info().ReadOnly || len(sc.turn.State.Functions) > 0) {
		partway := *refusal
		partway.Begun = true
		return nil, &partway
	}
	return result, err
}

// load reads the call's values and state, and fills in their secrets.
func (s *script) load() (err error) {
	s.turn = session.Script{Text: string(s.args.Script), Service: s.args.Background}
	if len(s.turn.Text) > shell.MaxScript {
		return ir.Errorf(ir.ELimit, "the script is longer than %d KB", shell.MaxScript>>10).Hintf("write its data to a file first")
	}
	binary := strings.ContainsRune(s.turn.Text, 0)
	for _, value := range s.args.Values {
		words := make([]string, len(value))
		for i, word := range value {
			if words[i], err = s.expand(string(word), nil); err != nil {
				return err
			}
			binary = binary || strings.ContainsRune(words[i], 0)
		}
		s.turn.Values = append(s.turn.Values, words)
	}
	if binary {
		return ir.Errorf(ir.EStepFailed, "the script or one of its values holds a NUL byte, which bash cannot").Hintf("pass binary data as stdin")
	}
	// A step without a secret does not get it through an earlier script's variable.
	s.turn.State, err = session.Decode(s.args.State, func(text string) string {
		if slices.ContainsFunc(s.vault.Named(text), func(name string) bool { return !s.sees(variable(name)) }) {
			return text
		}
		return s.vault.Expand(text, nil)
	})
	if home := realHome(); home != "" && s.sees(grant.Grant{Kind: grant.FS, Scope: home}) {
		s.turn.Home = home // so that new files in ~ are the user's
	}
	return err
}

// spec describes the script's process, all but its descriptors.
func (s *script) spec(ctx context.Context) (spec confine.Spec, err error) {
	if err := cmp.Or(s.tools().Err, s.install()); err != nil {
		return spec, err
	}
	if spec.Paths, err = s.paths(ctx); err != nil {
		return spec, err
	}
	spec.Dir, spec.Env = s.config.Cwd, s.variables()
	spec.Limits = confine.Limits{Memory: maxMemory, Processes: maxProcesses}
	bash, err := s.bash()
	spec.Args = []string{bash, "--noprofile", "--norc", "-c", session.Driver(), "bash"}
	return spec, err
}

// findBash finds the shell, though never in the project, where a script could put one.
func (h *Host) findBash() (string, error) {
	for _, dir := range append(filepath.SplitList(toolchain.Getenv(h.config.Environ, "PATH")), "/bin", "/usr/bin") {
		if !filepath.IsAbs(dir) || h.config.Cwd != "/" && grant.Within(dir, h.config.Cwd) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, "bash")); err == nil {
			return path, nil
		}
	}
	return "", &ir.Error{Code: ir.EEnvDepMissing, Fault: ir.FaultDependency, Message: "bash is not installed", Hint: "install bash, which runs a skill's commands"}
}

// variables returns the script's environment. The last of a name wins.
func (s *script) variables() []string {
	env := slices.Concat(s.tools().Env, strings.Fields(unattended), []string{
		"CLAUDE_SKILL_DIR=" + s.config.SkillDir, "CLAUDE_PLUGIN_ROOT=" + s.config.SkillDir, "CLAUDE_PROJECT_DIR=" + s.config.Cwd,
	})
	for _, name := range slices.Sorted(maps.Keys(s.environ)) {
		// Bash would act on these before any watch is armed.
		if s.held.Covers(variable(name)) && !strings.HasPrefix(name, "BASH") && name != "SHELLOPTS" && name != "POSIXLY_CORRECT" {
			if s.record(s.rules.Decide(variable(name))); s.sees(variable(name)) {
				env = append(env, name+"="+s.environ[name])
			}
		}
	}
	return s.environment().Apply(env)
}

// run runs the script and gathers what it leaves.
func (s *script) run(ctx context.Context, box *sandbox, spec confine.Spec) (any, error) {
	stdin, err := s.payload(s.args.Stdin, nil)
	if err != nil {
		return nil, err
	}
	input, err := stdin.open()
	if err != nil {
		return nil, err
	}
	if stdin.size > 0 {
		spec.Stdin = input
	}
	stdout, stderr := s.capture("the script's output"), s.capture("the script's error output")
	spec.Stdout, spec.Stderr = stdout, stderr
	processCtx := ctx
	var gates [2]gate
	if s.args.Background {
		gates[0].to, gates[1].to = stdout, stderr
		processCtx, spec.Stdout, spec.Stderr = context.WithoutCancel(ctx), &gates[0], &gates[1]
	}

	leave := box.enter(s)
	var ended confine.Result
	var report []byte
	process, reports, err := s.start(processCtx, box, spec)
	if s.started = err == nil; s.started {
		wait := func() (confine.Result, error) {
			defer input.Close()
			return process.Wait()
		}
		if s.args.Background {
			ended, err = settle(wait)
			gates[0].shut()
			gates[1].shut()
		} else {
			ended, err = wait()
			report = reports()
		}
	} else {
		input.Close()
	}
	leave()

	result := vm.ShellResult{Code: ended.Code}
	var outErr, errErr error
	result.Stdout, outErr = stdout.finish(err)
	result.Stderr, errErr = stderr.finish(err)
	if err = cmp.Or(outErr, errErr); err != nil {
		if limit := (*ir.Error)(nil); errors.As(err, &limit) && limit.Fault == ir.FaultTimeout {
			told := *limit
			if last := lastLine(ending(result.Stdout) + "\n" + ending(result.Stderr)); last != "" {
				told.Message += fmt.Sprintf("; its last line was %.300q", last)
			}
			return nil, &told
		}
		return nil, err
	}
	if err := s.watch.Stopped(); err != nil {
		return nil, s.rewordGuard(err, true)
	}
	s.keepState(&result, report)
	if s.dry.explain(s, &result) {
		return result, nil
	}
	return s.judge(result, ended.Refused, box.Tier() != confine.Unconfined)
}

// start starts the driver. reports waits for all that it reports.
func (s *script) start(ctx context.Context, box *sandbox, spec confine.Spec) (p *confine.Process, reports func() []byte, err error) {
	if p := s.startDirectly(ctx, box, spec); p != nil {
		return p, func() []byte { return nil }, nil
	}
	info, state := s.info(), s.turn.State
	s.turn.Stateless = len(info.Commands) > 0 && !info.ChangesState && !info.Dynamic && len(info.Assigned)+len(state.Functions) == 0 && state.Folder == ""

	// Bash reads a pipe one byte at a time, so its input is a file. That loses its
	// name before it gains content, which may hold secrets.
	input, err := os.CreateTemp(s.config.StateDir, "input")
	if err == nil {
		defer input.Close()
		if err = os.Remove(input.Name()); err == nil {
			_, err = input.WriteAt(s.turn.Input(), 0)
		}
	}
	if err != nil {
		return nil, nil, ir.Errorf(ir.EStore, "cannot write to the run's private folder: %v", err)
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer w.Close()
	spec.ExtraFiles = []*os.File{input, w}
	if p, err = box.Start(ctx, spec); err != nil {
		r.Close()
		return nil, nil, err
	}
	read := make(chan []byte, 1)
	go func() {
		defer r.Close()
		var b bytes.Buffer
		_, _ = b.ReadFrom(io.LimitReader(r, maxReport)) // a report that is cut short is ignored
		_, _ = io.Copy(io.Discard, r)
		read <- b.Bytes()
	}()
	return p, func() []byte {
		_ = r.SetReadDeadline(time.Now().Add(5 * time.Second)) // an unconfined child may live on
		return <-read
	}, nil
}

func (s *script) keepState(result *vm.ShellResult, report []byte) {
	state, dropped, ok := session.Left(report, s.turn.Home)
	if len(report) == maxReport {
		dropped = []string{"what this one set"}
	}
	if len(dropped) > 0 {
		result.Hint = s.vault.Redact(fmt.Sprintf("later scripts will not have %.200s: only plain definitions, up to %d KB in all, are carried",
			strings.Join(dropped, ", "), session.MaxState>>10))
	}
	if !ok {
		return
	}
	if left := state.Encode(s.vault.Conceal); !bytes.Equal(left, s.turn.State.Encode(s.vault.Conceal)) {
		result.State = left
	}
	s.turn.State = state
}

// settle waits briefly for a service, which has succeeded if it is still running.
func settle(wait func() (confine.Result, error)) (confine.Result, error) {
	var result confine.Result
	ended := make(chan error, 1)
	go func() {
		var err error
		result, err = wait()
		ended <- err
	}()
	select {
	case err := <-ended:
		return result, err
	case <-time.After(serviceStart):
		return confine.Result{}, nil
	}
}

// A gate passes on a service's output until it is shut, and discards the rest.
type gate struct {
	mu sync.Mutex
	to io.Writer
}

func (g *gate) Write(p []byte) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.to.Write(p)
}

func (g *gate) shut() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.to = io.Discard
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}
