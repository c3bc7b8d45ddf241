// Package mcpclient performs tool steps on the MCP servers in the user's settings.
//
// The servers are the user's own programs and are not confined. A grant and the
// policy decide, before a call comes here, which of their tools a run may use.
package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/svm/svm/internal/excerpt"
	"github.com/svm/svm/internal/mcpsettings"
	"github.com/svm/svm/internal/suggest"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const (
	maxResult = vm.MaxInline
	// maxMessage leaves room for a result that comes both as text and as structure.
	maxMessage = 4 * maxResult
	maxQuote   = 2000 // bytes of a server's words in an error
)

// Servers holds one sitting's connections. Making it reads and starts nothing:
// a server starts at its first call. It is safe for concurrent use.
type Servers struct {
	home, cwd string
	settings  func() (*mcpsettings.Settings, error)

	mu    sync.Mutex
	links map[string]*link
}

// New returns the servers that are configured in svm's home, for a run in cwd.
func New(home, cwd string) *Servers {
	return &Servers{
		home: home, cwd: cwd, links: map[string]*link{},
		settings: sync.OnceValues(func() (*mcpsettings.Settings, error) { return mcpsettings.Load(home) }),
	}
}

// Check refuses, before a run's first effect, an entry that is sure to need a
// server that is not configured.
func (s *Servers) Check(entry *ir.EntryInfo) error {
	for _, want := range entry.Wants {
		if want.Import == ir.ImportTool && want.Required && !want.Guess {
			server, _, _ := strings.Cut(strings.TrimPrefix(want.Cap, "mcp:"), ".")
			if _, err := s.link(server); err != nil {
				return err
			}
		}
	}
	return nil
}

// unavailable is the error of a call that was never made. It blocks the run, which can try again.
func unavailable(format string, args ...any) *ir.Error {
	e := ir.Errorf(ir.EEnvDepMissing, format, args...)
	e.Fault = ir.FaultDependency
	return e
}

func failed(fault, format string, args ...any) *ir.Error {
	e := ir.Errorf(ir.EStepFailed, format, args...)
	e.Fault = fault
	return e
}

func (s *Servers) link(name string) (*link, error) {
	settings, err := s.settings()
	if err != nil {
		e := ir.AsError(err, ir.EUsage)
		return nil, unavailable("%s", e.Error()).Hintf("%s", e.Hint)
	}
	server, ok := settings.Servers[name]
	if !ok {
		e := unavailable("no MCP server named %s is configured", name).Hintf("add it under servers in %s", mcpsettings.Path(s.home))
		if near := suggest.Nearest(name, slices.Sorted(maps.Keys(settings.Servers))); near != "" {
			e.Hint += ", which has " + near
		}
		return nil, e
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.links[name] == nil {
		l, err := newLink(name, server, s.cwd, mcpsettings.Path(s.home))
		if err != nil {
			return nil, err
		}
		s.links[name] = l
	}
	return s.links[name], nil
}

// Call performs a call whose arguments are a [vm.ToolArgs]. Its result is a [json.RawMessage].
func (s *Servers) Call(ctx context.Context, call *vm.Call) (any, error) {
	args := call.Args.(*vm.ToolArgs)
	l, err := s.link(args.Server)
	if err != nil {
		return nil, err
	}
	result, err := l.call(ctx, args)
	switch {
	case err == nil:
		return json.RawMessage(l.hide(string(result))), nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	e := ir.AsError(err, ir.EStepFailed)
	e.Message, e.Hint = l.hide(e.Message), l.hide(e.Hint)
	return nil, e
}

// Close ends the servers that were started.
func (s *Servers) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	var closing sync.WaitGroup
	for _, l := range s.links {
		closing.Go(l.close)
	}
	closing.Wait()
}

func (l *link) call(ctx context.Context, args *vm.ToolArgs) (json.RawMessage, error) {
	session, err := l.connect(ctx)
	if err != nil {
		return nil, err
	}
	name, params := args.Server+"."+args.Tool, &mcp.CallToolParams{Name: args.Tool, Arguments: args.Args}
	if len(args.Args) == 0 || string(args.Args) == "null" {
		params.Arguments = struct{}{}
	}
	ctx, seen := watchResponses(ctx)
	result, err := session.CallTool(ctx, params)
	refusal, refused := errors.AsType[*jsonrpc.Error](err)
	switch {
	case err == nil && result.IsError:
		text, _ := textOf(result)
		return nil, failed("", "%s failed: %s", name, quote(text))
	case err == nil:
		return valueOf(name, result)
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case refused && (refusal.Code == jsonrpc.CodeInvalidParams || refusal.Code == jsonrpc.CodeMethodNotFound):
		return nil, failed(ir.FaultDrift, "%s was refused: %s", name, quote(refusal.Message)).Hintf("%s", toolHint(ctx, session, args.Tool))
	case refused && seen.status() < 400 && session.Ping(ctx, nil) == nil:
		return nil, failed("", "%s failed: %s", name, quote(refusal.Message))
	}
	l.drop(session) // so that a retry starts afresh
	if e := l.byStatus(seen.status()); e != nil {
		return nil, e
	}
	// The SDK has no error value for these.
	if text := err.Error(); strings.Contains(text, "maximum line length") || strings.Contains(text, "SSE event exceeded") || strings.Contains(text, "body too large") {
		return nil, tooLarge(name)
	}
	return nil, failed(ir.FaultNetwork, "the connection was lost during %s, which may or may not have happened: %s", name, l.explain(err))
}

// toolHint tells an unknown tool from wrong arguments.
func toolHint(ctx context.Context, session *mcp.ClientSession, tool string) string {
	const most = 200
	var names []string
	for t, err := range session.Tools(ctx, nil) {
		if err != nil || len(names) == most {
			break
		}
		if t.Name == tool {
			schema, _ := json.Marshal(t.InputSchema) // it was read from JSON
			return "its arguments are " + quote(string(schema))
		}
		names = append(names, t.Name)
	}
	return quote(suggest.Hint(tool, names, "the server's tools are"))
}

// valueOf gives a tool's structured content, or else its text, or else its blocks of content.
func valueOf(name string, result *mcp.CallToolResult) (json.RawMessage, error) {
	value := result.StructuredContent
	if raw, _ := value.(json.RawMessage); string(raw) == "null" && len(result.Content) > 0 {
		value = nil // how some servers leave it out
	}
	if text, whole := textOf(result); value == nil && whole {
		value = vm.Bytes(text)
	} else if value == nil {
		value = result.Content
	}
	data, err := json.Marshal(value)
	if err != nil {
		return nil, failed(ir.FaultFormat, "the result of %s cannot be read: %v", name, err)
	}
	if len(data) > maxResult {
		return nil, tooLarge(name)
	}
	return data, nil
}

func tooLarge(name string) error {
	return ir.Errorf(ir.ELimit, "the result of %s is over the limit of %d MiB", name, maxResult>>20).Hintf("ask the tool for less at a time")
}

// textOf joins a result's text, and reports whether that is all of it.
func textOf(result *mcp.CallToolResult) (text string, whole bool) {
	var texts []string
	for _, content := range result.Content {
		if t, ok := content.(*mcp.TextContent); ok {
			texts = append(texts, t.Text)
		}
	}
	return strings.Join(texts, "\n"), len(texts) == len(result.Content)
}

func quote(text string) string { return excerpt.Head(strings.TrimSpace(text), maxQuote) }
