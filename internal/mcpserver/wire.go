package mcpserver

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"github.com/svm/svm/ir"
)

const (
	// maxLine is above maxRequest, so that most calls that are too large are refused under their own ID.
	maxLine = 4 * maxRequest
	// lastWords is how long requests get to finish once the client has closed its end.
	lastWords = 3 * time.Second
)

// A wire stands between the client and the SDK, which would end the session,
// and every run in it, at one bad line, and drop its replies when input ends.
type wire struct {
	writing sync.Mutex
	out     io.Writer

	greeted  sync.Once
	batches  bool     // the client's version of the protocol has them
	open     sync.Map // the IDs of the requests that have had no reply
	answered chan struct{}
}

// relay passes on the lines that are messages, and refuses the others.
func (w *wire) relay(in io.Reader, to io.Writer) error {
	for reader := bufio.NewReader(in); ; {
		line, readErr := readLine(reader)
		long := len(line) > maxLine
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		switch {
		case long:
			w.refuse(line, jsonrpc.CodeInvalidRequest, fmt.Sprintf("%s: a request may hold at most %d MiB", ir.ELimit, maxRequest>>20))
			if errors.Is(readErr, bufio.ErrBufferFull) {
				readErr = skipLine(reader)
			}
		case len(line) == 0:
		case !json.Valid(line):
			w.refuse(nil, jsonrpc.CodeParseError, "the line is not JSON; send one JSON-RPC message a line")
		default:
			if err := w.accept(line); err != nil {
				w.refuse(line, jsonrpc.CodeInvalidRequest, "the line is not a JSON-RPC message: "+clip(err.Error(), maxDescription))
			} else if _, err := to.Write(append(line, '\n')); err != nil {
				return err
			}
		}
		if readErr != nil {
			return readErr
		}
	}
}

// readLine returns the next line, or the start of one that is over maxLine.
func readLine(reader *bufio.Reader) (line []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull) && len(line) <= maxLine; {
		var piece []byte
		piece, err = reader.ReadSlice('\n')
		line = append(line, piece...)
	}
	return line, err
}

func skipLine(reader *bufio.Reader) error {
	for {
		if _, err := reader.ReadSlice('\n'); !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

// accept notes the requests in a line of JSON, or says why the SDK would not take it.
func (w *wire) accept(line []byte) error {
	parts, batch := []json.RawMessage{line}, line[0] == '['
	if batch {
		if parts = nil; !w.batches {
			return errors.New("only protocol versions up to 2025-03-26 have batches")
		}
		// Wrapping is the way to ask the SDK whether the whole nests too deeply.
		_, err := jsonrpc.DecodeMessage(fmt.Appendf(nil, `{"jsonrpc":"2.0","method":"batch","params":%s}`, line))
		if err != nil || json.Unmarshal(line, &parts) != nil || len(parts) == 0 {
			return cmp.Or(err, errors.New("the batch is empty"))
		}
	}
	calls := map[jsonrpc.ID]bool{}
	for _, part := range parts {
		message, err := jsonrpc.DecodeMessage(part)
		if err != nil {
			return err
		}
		request, ok := message.(*jsonrpc.Request)
		if !ok || !request.IsCall() || request.Method == "subscriptions/listen" && !batch { // which never ends
			continue
		}
		if _, open := w.open.Load(request.ID); batch && (open || calls[request.ID]) {
			return fmt.Errorf("the id %v is in use", request.ID.Raw())
		}
		calls[request.ID] = true
		if request.Method == "initialize" {
			version := gjson.GetBytes(request.Params, "protocolVersion").Str
			w.greeted.Do(func() { w.batches = version == "2024-11-05" || version == "2025-03-26" })
		}
	}
	for id := range calls {
		w.open.Store(id, true)
	}
	return nil
}

// refuse answers under the ID of the line's request if one can be found, since its client waits for that.
func (w *wire) refuse(line []byte, code int64, message string) {
	id := "null"
	if found := gjson.GetBytes(line, "id"); (found.Type == gjson.String || found.Type == gjson.Number) &&
		json.Valid([]byte(found.Raw)) && gjson.GetBytes(line, "method").Exists() {
		id = found.Raw
	}
	w.writing.Lock()
	defer w.writing.Unlock()
	// If the client has gone, the SDK's next write fails too.
	_, _ = fmt.Fprintf(w.out, `{"jsonrpc":"2.0","id":%s,"error":%s}`+"\n", id, encode(jsonrpc.Error{Code: code, Message: message}))
}

// Write sends one of the SDK's messages, or a batch of them.
func (w *wire) Write(message []byte) (int, error) {
	w.writing.Lock()
	defer w.writing.Unlock()
	for _, part := range gjson.ParseBytes(message).Array() { // anything but a list is a list of one
		if id, err := jsonrpc.MakeID(part.Get("id").Value()); err == nil && !part.Get("method").Exists() {
			w.open.Delete(id)
		}
	}
	n, err := w.out.Write(message)
	select {
	case w.answered <- struct{}{}:
	default:
	}
	return n, err
}

// Close leaves the output open: it belongs to the caller of [Server.Serve].
func (*wire) Close() error { return nil }

// drain waits for the replies to the open requests, for a while.
func (w *wire) drain() {
	for late := time.After(lastWords); !w.idle(); {
		select {
		case <-w.answered:
		case <-late:
			return
		}
	}
}

func (w *wire) idle() bool {
	w.writing.Lock() // a reply that is being written has not arrived
	defer w.writing.Unlock()
	for range w.open.Range {
		return false
	}
	return true
}
