package mcpclient

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/svm/svm/internal/mcpsettings"
	"github.com/svm/svm/ir"
)

const (
	startPatience = 2 * time.Minute // a server may be downloaded at its first start
	endPatience   = 2 * time.Second
	// inherited are the variables that a server gets unasked. Keys are not among them.
	inherited = `PATH HOME USER LOGNAME SHELL TERM LANG LC_ALL TMPDIR TZ
		APPDATA LOCALAPPDATA USERPROFILE USERNAME HOMEDRIVE HOMEPATH SYSTEMROOT SYSTEMDRIVE PROGRAMFILES PATHEXT TEMP TMP`
)

// A link is the way to one server.
type link struct {
	name, file string
	server     mcpsettings.Server // with its variables filled in
	hide       func(string) string
	stderr     tail

	turn    chan struct{} // held while session changes; a lock that a context can give up on
	session *mcp.ClientSession
}

var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{(\w+)\}`) })

func newLink(name string, server mcpsettings.Server, cwd, file string) (*link, error) {
	var unset, hidden []string
	fill := func(text string) string {
		return variable().ReplaceAllStringFunc(text, func(reference string) string {
			value, ok := os.LookupEnv(reference[2 : len(reference)-1])
			if !ok {
				unset = append(unset, reference)
			} else if isKey(value) {
				escaped, _ := json.Marshal(value) // as it stands in a result
				hidden = append(hidden, value, reference, strings.Trim(string(escaped), `"`), reference)
			}
			return value
		})
	}
	fillAll := func(values map[string]string) map[string]string {
		filled := map[string]string{}
		for key, value := range values {
			filled[key] = fill(value)
		}
		return filled
	}
	server.Env, server.Headers, server.Args = fillAll(server.Env), fillAll(server.Headers), slices.Clone(server.Args)
	for i, arg := range server.Args {
		server.Args[i] = fill(arg)
	}
	if len(unset) > 0 {
		slices.Sort(unset)
		return nil, unavailable("the MCP server %s needs %s, which is not set", name, strings.Join(slices.Compact(unset), ", ")).Hintf("set it where svm is started")
	}
	if server.Command, server.Dir = mcpsettings.Folder(server.Command), mcpsettings.Folder(server.Dir); !filepath.IsAbs(server.Dir) {
		server.Dir = filepath.Join(cwd, server.Dir)
	}
	return &link{name: name, file: file, server: server, hide: strings.NewReplacer(hidden...).Replace, turn: make(chan struct{}, 1)}, nil
}

// isKey reports whether a variable's value is kept out of results and errors,
// should a server repeat it. Replacing a short word, a number or a path would spoil them.
func isKey(value string) bool {
	const shortest = 12
	return len(value) >= shortest && strings.Trim(value, "0123456789") != "" && !strings.ContainsAny(value, "\"\\ ") && value[0] != '/'
}

func (l *link) connect(ctx context.Context) (*mcp.ClientSession, error) {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if l.session != nil {
		return l.session, nil
	}
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	ctx, seen := watchResponses(ctx)
	// It offers the server nothing: no roots, no sampling and no elicitation.
	client := mcp.NewClient(&mcp.Implementation{Name: "svm", Version: "1"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	session, err := client.Connect(ctx, l.transport(), nil)
	switch {
	case err == nil:
		l.session = session
		return session, nil
	case l.byStatus(seen.status()) != nil:
		return nil, l.byStatus(seen.status())
	case l.server.URL != "" && seen.status() == 0:
		return nil, failed(ir.FaultNetwork, "the MCP server %s cannot be reached: %s", l.name, l.explain(err)).Hintf("check that it is running, and its url in %s", l.file)
	}
	return nil, unavailable("the MCP server %s did not start: %s", l.name, l.explain(err)).Hintf("check it in %s", l.file)
}

func (l *link) transport() mcp.Transport {
	if l.server.URL != "" {
		return &mcp.StreamableClientTransport{
			Endpoint: l.server.URL, DisableStandaloneSSE: true, MaxEventSize: maxMessage,
			HTTPClient: &http.Client{
				Transport: withHeaders(l.server.Headers),
				// A redirect would take the headers to another host.
				CheckRedirect: func(next *http.Request, via []*http.Request) error {
					if first := via[0].URL; len(via) > 3 || next.URL.Host != first.Host || next.URL.Scheme != first.Scheme {
						return http.ErrUseLastResponse
					}
					return nil
				},
			},
		}
	}
	cmd := exec.Command(l.server.Command, l.server.Args...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay, cmd.Env = l.server.Dir, &l.stderr, endPatience, []string{}
	for name := range strings.FieldsSeq(inherited) {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	for name, value := range l.server.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return &mcp.CommandTransport{Command: cmd, TerminateDuration: endPatience, MaxLineLength: maxMessage}
}

// byStatus returns the error for an HTTP status that has a fault class, or nil.
func (l *link) byStatus(status int) error {
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		e := unavailable("the MCP server %s refused svm's credentials (status %d)", l.name, status).Hintf("check its headers in %s", l.file)
		e.Fault = ir.FaultPermission
		return e
	case status == http.StatusTooManyRequests:
		return failed(ir.FaultRateLimit, "the MCP server %s asks for fewer requests (status 429)", l.name).Hintf("give the step a retry with a delay")
	case status >= http.StatusInternalServerError:
		return failed(ir.FaultNetwork, "the MCP server %s is in trouble (status %d)", l.name, status)
	}
	return nil
}

// explain adds the server's last words to an error.
func (l *link) explain(err error) string {
	return strings.TrimSpace(quote(err.Error()) + "\n" + l.stderr.String())
}

func (l *link) drop(session *mcp.ClientSession) {
	l.turn <- struct{}{}
	defer func() { <-l.turn }()
	if session != nil && l.session == session {
		_ = session.Close() // how a server ends says nothing about the calls that it answered
		l.session = nil
	}
}

func (l *link) close() { l.drop(l.session) }

// responses holds the last HTTP status that a context's requests got, which the SDK's errors leave out.
type responses struct{ last atomic.Int32 }

type responsesKey struct{}

func watchResponses(ctx context.Context) (context.Context, *responses) {
	r := &responses{}
	return context.WithValue(ctx, responsesKey{}, r), r
}

func (r *responses) status() int { return int(r.last.Load()) }

type withHeaders map[string]string

func (headers withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if seen, ok := request.Context().Value(responsesKey{}).(*responses); ok && request.Method == http.MethodPost {
		seen.last.Store(int32(response.StatusCode))
	}
	response.Body = http.MaxBytesReader(nil, response.Body, 2*maxMessage)
	return response, nil
}

// tail keeps the end of what a server writes to stderr.
type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	t.data = t.data[max(0, len(t.data)-maxQuote):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ToValidUTF8(string(t.data), "")
}
