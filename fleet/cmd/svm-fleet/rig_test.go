//go:build linux

package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/testenv"
)

// asCommand makes the test binary be svm-fleet.
const asCommand = "SVM_FLEET_TEST_COMMAND"

// scratch holds what the tests share.
var scratch string

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	var err error
	if scratch, err = os.MkdirTemp("", "svm-fleet-test-"); err != nil {
		panic(err)
	}
	code := m.Run()
	if shared.server != nil {
		shared.server.kill()
	}
	os.RemoveAll(scratch)
	os.Exit(code)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// eventually is patient, since only a failing test waits it out.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func freePort() string {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	defer l.Close()
	return fmt.Sprint(l.Addr().(*net.TCPAddr).Port)
}

// A process is one that a test started. It ends with the tests at the latest.
type process struct {
	*exec.Cmd
	log string
}

func spawn(env []string, args ...string) *process {
	output := must(os.CreateTemp(scratch, "log-"))
	defer output.Close()
	p := &process{exec.Command(args[0], args[1:]...), output.Name()}
	p.Env, p.Stdout, p.Stderr, p.SysProcAttr = env, output, output, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	check(p.Start())
	return p
}

func (p *process) said(text string) bool {
	return strings.Contains(string(must(os.ReadFile(p.log))), text)
}

func (p *process) signal(s syscall.Signal) { check(p.Process.Signal(s)) }

func (p *process) kill() {
	_ = p.Process.Kill() // it may have ended
	_ = p.Wait()
}

// server is Temporal's development server.
type server struct {
	*process
	address string
	args    []string
	client  client.Client
}

func newServer(t testing.TB, flags ...string) *server {
	port := freePort()
	s := &server{address: "127.0.0.1:" + port}
	s.args = append([]string{"temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port, "--log-level", "error"}, flags...)
	// It has one connection to its database, for which its own hundreds of workers would queue past their deadlines.
	for _, setting := range []string{
		"history.transferProcessorSchedulerWorkerCount=8", "history.timerProcessorSchedulerWorkerCount=4", "history.visibilityProcessorSchedulerWorkerCount=2",
		"matching.numTaskqueueReadPartitions=1", "matching.numTaskqueueWritePartitions=1",
	} {
		s.args = append(s.args, "--dynamic-config-value", setting)
	}
	s.client = must(client.NewLazyClient(client.Options{HostPort: s.address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))}))
	s.start(t)
	return s
}

func (s *server) start(t testing.TB) {
	s.process = spawn([]string{"HOME=" + scratch, "TEMPORAL_VERSION_CHECK_DISABLED=true", "GOGC=400"}, s.args...)
	eventually(t, "the server is up", func() bool {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		_, err := s.client.DescribeWorkflow(ctx, "none", "") // which needs the namespace and its history service
		return errors.As(err, new(*serviceerror.NotFound))
	})
}

var shared struct {
	once   sync.Once
	server *server
}

// localSVM builds the svm command, to hold the fleet against.
var localSVM = sync.OnceValue(func() string {
	path := filepath.Join(scratch, "svm")
	build := exec.Command("go", "build", "-o", path, "./cmd/svm")
	build.Dir = "../../.."
	if output, err := build.CombinedOutput(); err != nil {
		panic(string(output))
	}
	return path
})

// A rig is one fleet: a queue, a blob store, a folder to work in, and a witness.
type rig struct {
	testing.TB
	server           *server
	queue, dir, root string
	blobs, home      string // home is the workers'
	env, workerEnv   []string
	witness          *witness
}

func newRig(t testing.TB) *rig {
	testenv.Need(t, "temporal")
	if t, ok := t.(*testing.T); ok {
		t.Parallel()
	}
	shared.once.Do(func() { shared.server = newServer(t) })
	return rigOn(t, shared.server)
}

func rigOn(t testing.TB, s *server) *rig {
	r := &rig{TB: t, server: s, queue: "q" + rand.Text()[:8], dir: t.TempDir(), root: t.TempDir(), blobs: t.TempDir(), home: t.TempDir(), witness: newWitness(t)}
	r.env = []string{
		asCommand + "=1", "PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(),
		"TEMPORAL_ADDRESS=" + s.address, "SVM_FLEET_QUEUE=" + r.queue, "SVM_FLEET_BLOBS=" + r.blobs,
	}
	return r
}

// id names a run apart from those of other tests on the same server.
func (r *rig) id(name string) string { return name + "-" + r.queue }

func (r *rig) caps() string { return "--caps=fs:.,sh," + r.witness.grant }

func (r *rig) launch(flags ...string) *process {
	args := append([]string{must(os.Executable()), "worker", "--root", r.root, "--allow=fs:.,sh," + r.witness.grant}, flags...)
	p := spawn(append(append([]string{"SVM_HOME=" + r.home}, r.env...), r.workerEnv...), args...)
	r.Cleanup(func() {
		if p.kill(); r.Failed() {
			r.Logf("worker %d:\n%.4000s", p.Process.Pid, must(os.ReadFile(p.log)))
		}
	})
	return p
}

func (r *rig) worker(flags ...string) *process {
	p := r.launch(flags...)
	eventually(r, "a worker is ready", func() bool { return p.said("msg=ready") || p.said("error[") })
	return p
}

func write(dir, name, text string) {
	path := filepath.Join(dir, name)
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(text), 0o644))
}

func (r *rig) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(r.dir, name)) // a missing file reads as empty
	return string(data)
}

// skill writes a skill with this plan, in which WITNESS is the witness's address.
func (r *rig) skill(plan string) string {
	dir := filepath.Join(r.TempDir(), "job")
	write(dir, "SKILL.md", "---\nname: job\ndescription: A job for a test.\n---\nDo the job.\n")
	write(dir, "skill.plan.yaml", "svm: 1\n"+strings.ReplaceAll(plan, "WITNESS", r.witness.URL))
	return dir
}

type result struct {
	runner.Report
	exit           int
	stdout, stderr string
}

func (r *rig) command(program string, args ...string) (res result) {
	ctx, cancel := context.WithTimeout(r.Context(), 15*time.Minute)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = r.dir, r.env, &stdout, &stderr
	_ = cmd.Run() // the exit code tells
	res.exit, res.stdout, res.stderr = cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()
	_ = json.Unmarshal(stdout.Bytes(), &res.Report) // not every command prints a report
	return res
}

// fleet runs svm-fleet with --json, and checks its exit code.
func (r *rig) fleet(exit int, args ...string) result {
	r.Helper()
	res := r.command(must(os.Executable()), append([]string{"--json"}, args...)...)
	if res.exit != exit {
		r.Fatalf("svm-fleet %.300q: exit code %d, want %d\n%.3000s%.3000s", args, res.exit, exit, res.stdout, res.stderr)
	}
	return res
}

func (r *rig) equal(what string, got, want any) {
	r.Helper()
	if g, w := fmt.Sprintf("%v", got), fmt.Sprintf("%v", want); g != w {
		r.Errorf("%s: got %.1000s, want %.1000s", what, g, w)
	}
}

// verified has the local svm check a run's bundle, and returns what it replays to.
func (r *rig) verified(id string) result {
	r.Helper()
	r.fleet(0, "export", id, "-o", id+".svmrun")
	if res := r.command(localSVM(), "verify", id+".svmrun"); res.exit != 0 {
		r.Errorf("svm verify: exit code %d\n%.2000s%s", res.exit, res.stdout, res.stderr)
	}
	return r.command(localSVM(), "replay", "--json", id+".svmrun")
}

// histories returns the events of each execution of a run.
func (r *rig) histories(id string) (all [][]*history.HistoryEvent) {
	described := must(r.server.client.DescribeWorkflow(r.Context(), id, "")).RawResponse
	for execution := described.GetWorkflowExecutionInfo().GetFirstRunId(); execution != ""; {
		var events []*history.HistoryEvent
		for it := r.server.client.GetWorkflowHistory(r.Context(), id, execution, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); it.HasNext(); {
			events = append(events, must(it.Next()))
		}
		all, execution = append(all, events), events[len(events)-1].GetWorkflowExecutionContinuedAsNewEventAttributes().GetNewExecutionRunId()
	}
	return all
}

// completed counts the rig's workflows that have run to their end, or gives -1 if the server is away.
func (r *rig) completed() int {
	ctx, cancel := context.WithTimeout(r.Context(), 5*time.Second)
	defer cancel()
	count, err := r.server.client.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{
		Query: fmt.Sprintf(`TaskQueue = %q AND ExecutionStatus = "Completed"`, r.queue),
	})
	if err != nil {
		return -1
	}
	return int(count.GetCount())
}

// A witness is an HTTP server that counts requests by path, and knows nothing of svm.
type witness struct {
	*httptest.Server
	grant string

	mu     sync.Mutex
	counts map[string]int
	hold   map[string]chan struct{} // the first request for a path waits for its channel
	delay  time.Duration
}

func newWitness(t testing.TB) *witness {
	w := &witness{counts: map[string]int{}, hold: map[string]chan struct{}{}}
	w.Server = httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		w.mu.Lock()
		w.counts[request.URL.Path]++
		held, delay := w.hold[request.URL.Path], w.delay
		delete(w.hold, request.URL.Path)
		w.mu.Unlock()
		body, _ := io.ReadAll(request.Body) // a killed sender has still been counted
		if time.Sleep(delay); held != nil {
			select {
			case <-held:
			case <-request.Context().Done():
			}
		}
		fmt.Fprintf(reply, "%s%s", body, request.Header.Get("Authorization"))
	}))
	t.Cleanup(w.Close)
	w.grant = "net:" + w.Listener.Addr().String()
	return w
}

func (w *witness) count(path string) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.counts[path]
}

// stall keeps the first request for a path from its answer until release is called.
func (w *witness) stall(path string) (release func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	held := make(chan struct{})
	w.hold[path] = held
	return func() { close(held) }
}

func (r *rig) awaitRequest(path string) {
	r.Helper()
	eventually(r, "the witness sees "+path, func() bool { return r.witness.count(path) > 0 })
}
