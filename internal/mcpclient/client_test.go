package mcpclient_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// TestMain lets the test binary be a server on stdio.
func TestMain(m *testing.M) {
	switch os.Getenv("BE") {
	case "server":
		_ = os.WriteFile("started", nil, 0o644)
		_ = server().Run(context.Background(), &mcp.StdioTransport{})
	case "broken":
		fmt.Fprintln(os.Stderr, "no licence for", os.Getenv("KEY"))
	default:
		m.Run()
	}
}

func server() *mcp.Server {
	type args struct {
		Text string `json:"text,omitempty"`
	}
	s, calls := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil), 0
	text := func(text string) *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
	}
	for name, body := range map[string]func(context.Context, string) (*mcp.CallToolResult, any, error){
		"echo": func(_ context.Context, in string) (*mcp.CallToolResult, any, error) {
			return text(fmt.Sprint(in, len(in))), nil, nil
		},
		"getenv": func(_ context.Context, in string) (*mcp.CallToolResult, any, error) {
			return text(os.Getenv(in)), nil, nil
		},
		"count": func(context.Context, string) (*mcp.CallToolResult, any, error) {
			calls++
			return nil, map[string]int{"n": calls}, nil
		},
		"plain": func(context.Context, string) (*mcp.CallToolResult, any, error) {
			result := text("words")
			result.StructuredContent = json.RawMessage("null")
			return result, nil, nil
		},
		"fail": func(context.Context, string) (*mcp.CallToolResult, any, error) {
			return nil, nil, errors.New("no such note")
		},
		"huge": func(_ context.Context, mib string) (*mcp.CallToolResult, any, error) {
			n, err := strconv.Atoi(mib)
			return text(strings.Repeat("x", n<<20)), nil, err
		},
		"hang": func(ctx context.Context, _ string) (*mcp.CallToolResult, any, error) {
			<-ctx.Done()
			return nil, nil, ctx.Err()
		},
		"die": func(context.Context, string) (*mcp.CallToolResult, any, error) { os.Exit(1); return nil, nil, nil },
	} {
		mcp.AddTool(s, &mcp.Tool{Name: name}, func(ctx context.Context, _ *mcp.CallToolRequest, in args) (*mcp.CallToolResult, any, error) {
			return body(ctx, in.Text)
		})
	}
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type world struct {
	*testing.T
	*runner.Runner
	cwd string
}

func (w world) write(text string, path ...string) {
	if err := os.WriteFile(filepath.Join(path...), []byte(text), 0o644); err != nil {
		w.Fatal(err)
	}
}

func newWorld(t *testing.T) world {
	t.Setenv("NOTES_KEY", "key-0123456789")
	t.Setenv("ODD_KEY", "key&0123456789")
	t.Setenv("UNSHARED", "private")
	mock := server()
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return mock }, nil)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/busy":
			w.WriteHeader(http.StatusTooManyRequests)
		case r.URL.Path == "/cut":
			panic(http.ErrAbortHandler)
		case r.Header.Get("Authorization") != "Bearer key-0123456789":
			w.WriteHeader(http.StatusUnauthorized)
		default:
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(web.Close)
	w := world{t, must(runner.Open(t.TempDir())), t.TempDir()}
	t.Cleanup(func() { w.Store.Close() })
	w.write(fmt.Sprintf(`servers:
  notes: {command: %[1]q, env: {BE: server, KEY: "${NOTES_KEY}"}}
  here: {command: %[1]q, dir: ., env: {BE: server, KEY: "${ODD_KEY}"}}
  broken: {command: %[1]q, env: {BE: broken, KEY: "${NOTES_KEY}"}}
  unset: {command: %[1]q, args: ["${NOT_SET_ANYWHERE}"]}
  absent: {command: no-such-program-anywhere}
  web: {url: %[2]s, headers: {Authorization: "Bearer ${NOTES_KEY}"}}
  locked: {url: %[2]s}
  busy: {url: %[2]s/busy}
  cut: {url: %[2]s/cut}
`, must(os.Executable()), web.URL), w.Store.Dir(), "mcp.yaml")
	return w
}

func (w world) run(steps string, caps ...string) *runner.Report {
	dir := w.TempDir()
	w.write("Do the job.\n", dir, "SKILL.md")
	w.write("svm: 1\nsteps: ["+steps+"]\n", dir, "skill.plan.yaml")
	return must(w.Exec(w.Context(), must(w.Load(runner.Ref{Path: dir})), runner.Start{Input: vm.Input{Cwd: w.cwd}, Caps: caps}))
}

func (w world) exists(name string) bool {
	_, err := os.Stat(filepath.Join(w.cwd, name))
	return err == nil
}

func TestResults(t *testing.T) {
	w := newWorld(t)
	t.Setenv("TOKEN", `se"cret`)
	for steps, want := range map[string]string{
		`{tool: notes.echo, args: {text: '"<a>"'}}`:                       `"<a>3"`,
		`{tool: notes.plain}`:                                             `"words"`,
		`{tool: here.getenv, args: {text: '"KEY"'}}`:                      `"${ODD_KEY}"`,
		`{tool: web.echo, args: {text: '"a"'}}`:                           `"a1"`,
		`{tool: notes.count}, {id: c, tool: notes.count}, {set: c.n}`:     `2`,
		`{tool: notes.getenv, args: {text: '"UNSHARED"'}}`:                `""`,
		`{tool: notes.getenv, args: {text: '"KEY"'}}`:                     `"${NOTES_KEY}"`,
		`{tool: notes.echo, args: {text: 'env("TOKEN")'}}, {set: "True"}`: `true`,
		`{tool: notes.die, on_error: continue}, {tool: notes.count}`:      `{"n":1}`,
	} {
		if r := w.run(steps, "mcp:notes", "mcp:web", "mcp:here", "secret:TOKEN"); string(r.Output) != want {
			t.Errorf("%s: got %s, %v", steps, r.Output, r.Error)
		}
	}
	r := w.run(`{tool: notes.echo, args: {text: 'env("TOKEN")'}}`, "mcp:notes", "secret:TOKEN")
	if journal := string(must(json.Marshal(must(w.Trace(t.Context(), r.Run))))); strings.Contains(journal, `"cret`) || !strings.HasSuffix(string(r.Output), `]7"`) {
		t.Errorf("the server should get the secret, and the journal not: %s", journal)
	}
}

func TestARelativeDirStartsAtTheRunsFolder(t *testing.T) {
	w := newWorld(t)
	if r := w.run(`{tool: here.count}`, "mcp:here"); !w.exists("started") {
		t.Errorf("got %s, %v", r.Outcome, r.Error)
	}
}

func TestErrors(t *testing.T) {
	w := newWorld(t)
	for _, test := range []struct{ step, outcome, code, fault, words string }{
		{`notes.fail`, vm.Failed, ir.EStepFailed, "", "no such note"},
		{`notes.ecko`, vm.Failed, ir.EStepFailed, ir.FaultDrift, "did you mean echo"},
		{`web.ecko`, vm.Failed, ir.EStepFailed, ir.FaultDrift, "did you mean echo"},
		{`notes.die`, vm.Failed, ir.EStepFailed, ir.FaultNetwork, "may or may not"},
		{`notes.hang, timeout: 300ms`, vm.Failed, ir.ELimit, ir.FaultTimeout, "time limit"},
		{`notes.huge, args: {text: '"5"'}`, vm.Failed, ir.ELimit, "", "4 MiB"},
		{`notes.huge, args: {text: '"17"'}`, vm.Failed, ir.ELimit, "", "4 MiB"},
		{`web.huge, args: {text: '"17"'}`, vm.Failed, ir.ELimit, "", "4 MiB"},
		{`busy.echo`, vm.Failed, ir.EStepFailed, ir.FaultRateLimit, "429"},
		{`cut.echo`, vm.Failed, ir.EStepFailed, ir.FaultNetwork, "cannot be reached"},
		{`locked.echo`, vm.Blocked, ir.EEnvDepMissing, ir.FaultPermission, "credentials"},
		{`broken.echo`, vm.Blocked, ir.EEnvDepMissing, ir.FaultDependency, "no licence for ${NOTES_KEY}"},
		{`absent.echo`, vm.Blocked, ir.EEnvDepMissing, ir.FaultDependency, "did not start"},
		{`unset.echo`, vm.Blocked, ir.EEnvDepMissing, ir.FaultDependency, "NOT_SET_ANYWHERE"},
		{`nodes.echo`, vm.Blocked, ir.EEnvDepMissing, ir.FaultDependency, "which has notes"},
	} {
		server, _, _ := strings.Cut(test.step, ".")
		r := w.run("{tool: "+test.step+"}", "mcp:"+server)
		if e := r.Error; e == nil || r.Outcome != test.outcome || e.Code != test.code || e.Fault != test.fault || !strings.Contains(e.Message+e.Hint, test.words) {
			t.Errorf("%s: got %s, %#v", test.step, r.Outcome, e)
		}
	}
}

func TestNothingStartsWithoutNeedOrLeave(t *testing.T) {
	w := newWorld(t)
	w.write("version: 1\nrules: [{deny: [mcp:notes.fail], ask: [mcp:notes.count]}]\n", w.Store.Dir(), "policy.yaml")
	for _, test := range [][3]string{
		{`{tool: notes.echo, if: "task != ''"}`, "mcp:notes", vm.Done},
		{`{tool: notes.echo}`, "mcp:web", vm.Blocked},
		{`{tool: notes.echo}`, "mcp:notes.getenv", vm.Blocked},
		{`{tool: notes.fail}`, "mcp:notes", vm.Blocked},
		{`{tool: notes.count}`, "mcp:notes", vm.Waiting},
		{`{write: started, text: a}, {tool: other.echo}`, "mcp:other", vm.Blocked},
	} {
		if r := w.run(test[0], test[1], "fs:."); r.Outcome != test[2] || w.exists("started") {
			t.Fatalf("%s: got %s, %v", test, r.Outcome, r.Error)
		}
	}
}

func TestJournalledCallIsNotRepeated(t *testing.T) {
	w := newWorld(t)
	r := w.run(`{id: c, tool: notes.count}, {ask: Go on., with: [c]}, {set: c.n}`, "mcp:notes")
	if err := os.Remove(filepath.Join(w.cwd, "started")); err != nil {
		t.Fatal(err)
	}
	if r = must(w.Resume(t.Context(), r.Run, runner.Answer{Value: []byte(`"yes"`)})); string(r.Output) != "1" || w.exists("started") {
		t.Errorf("got %s, %v", r.Output, r.Error)
	}
}
