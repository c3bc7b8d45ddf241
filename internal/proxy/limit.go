package proxy

import (
	"io"
	"net"
	"sync"
)

// A limited listener keeps only so many connections open. Unlike that of
// x/net/netutil, its connections can be half closed, as a tunnel needs, and one
// too many is told so and not left to wait.
type limited struct {
	*net.TCPListener
	open chan struct{}
}

func limit(l net.Listener, n int) net.Listener {
	if tcp, ok := l.(*net.TCPListener); ok {
		return limited{tcp, make(chan struct{}, n)}
	}
	return l
}

func (l limited) Accept() (net.Conn, error) {
	for {
		conn, err := l.AcceptTCP()
		if err != nil {
			return nil, err
		}
		select {
		case l.open <- struct{}{}:
			return counted{conn, sync.OnceFunc(func() { <-l.open })}, nil
		default:
			_, _ = io.WriteString(conn, "HTTP/1.1 503 svm: too many connections at once\r\nContent-Length: 0\r\n\r\n")
			conn.Close()
		}
	}
}

type counted struct {
	*net.TCPConn
	release func()
}

func (c counted) Close() error {
	defer c.release()
	return c.TCPConn.Close()
}
