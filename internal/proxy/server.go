package proxy

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"time"

	"github.com/svm/svm/ir"
)

// The proxy runs in svm, outside the limits of the scripts that use it.
const (
	maxConnections = 1024 // at once
	// MaxHeaders bounds the bytes of a request's or a response's headers.
	MaxHeaders = 256 << 10
)

// A Server is an HTTP proxy for plain requests and CONNECT tunnels, which
// reaches only what its Dialer allows. It is a confine.Network.
type Server struct {
	Dialer
}

// Serve answers requests until the listener is closed, and then ends every
// connection that it still has.
func (s *Server) Serve(l net.Listener) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	quiet := log.New(io.Discard, "", 0)
	forward := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		// Without keep-alives, each request is checked against the grants of its moment.
		Transport:     &http.Transport{DialContext: s.DialContext, DisableKeepAlives: true, DisableCompression: true, MaxResponseHeaderBytes: MaxHeaders},
		FlushInterval: -1,
		ErrorLog:      quiet,
		ErrorHandler:  func(w http.ResponseWriter, _ *http.Request, err error) { fail(w, err) },
	}
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Method == http.MethodConnect:
				s.tunnel(ctx, w, r.URL.Host)
			case r.URL.Host != "" && (r.URL.Scheme == "http" || r.URL.Scheme == "https"):
				forward.ServeHTTP(w, r)
			default:
				http.Error(w, "svm: this is a proxy; send CONNECT or an absolute http URL", http.StatusBadRequest)
			}
		}),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: time.Minute,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    MaxHeaders,
		ErrorLog:          quiet,
	}
	defer server.Close()
	if err := server.Serve(limit(l, maxConnections)); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

// tunnel lives by the server's context: a request's ends when the client has
// finished sending, though it may still be reading.
func (s *Server) tunnel(ctx context.Context, w http.ResponseWriter, address string) {
	far, err := s.DialContext(ctx, "tcp", address)
	if err != nil {
		fail(w, err)
		return
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	if _, err := io.WriteString(near, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil {
		return
	}
	if _, err := io.CopyN(far, buffered, int64(buffered.Reader.Buffered())); err == nil {
		Join(ctx, near, far)
	}
}

// Join copies each connection to the other until both have finished sending
// or ctx is done, and closes them.
func Join(ctx context.Context, a, b net.Conn) {
	closeBoth := func() { a.Close(); b.Close() }
	defer closeBoth()
	defer context.AfterFunc(ctx, closeBoth)()
	pass := func(to, from net.Conn) {
		_, err := io.Copy(to, from)
		if half, ok := to.(interface{ CloseWrite() error }); err != nil || !ok || half.CloseWrite() != nil {
			closeBoth()
		}
	}
	done := make(chan struct{})
	go func() { pass(a, b); close(done) }()
	pass(b, a)
	<-done
}

func fail(w http.ResponseWriter, err error) {
	var known *ir.Error
	switch {
	case !errors.As(err, &known):
		http.Error(w, "svm: "+err.Error(), http.StatusBadGateway)
	case known.Code == ir.ECapDenied:
		http.Error(w, "svm: "+known.Message+"; "+known.Hint, http.StatusForbidden)
	default:
		http.Error(w, "svm: "+known.Message, http.StatusBadRequest)
	}
}
