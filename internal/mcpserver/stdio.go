package mcpserver

import (
	"context"
	"errors"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/svm/svm/ir"
)

// Serve speaks to one client, a message to a line, until it leaves or ctx ends.
// Runs that are under way then are left ready to go on.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	defer s.begin(ctx)()
	w := &wire{out: out, answered: make(chan struct{}, 1)}
	messages, checked := io.Pipe()
	go func() {
		err := w.relay(in, checked)
		w.drain()
		checked.CloseWithError(err)
	}()
	err := s.mcp.Run(ctx, &mcp.IOTransport{Reader: messages, Writer: w, MaxLineLength: 2 * maxLine})
	if err == nil || ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return ir.Errorf(ir.EUsage, "the connection to the client failed: %v", err).Hintf("svm serve expects an MCP client, which sends one JSON-RPC message a line")
}
