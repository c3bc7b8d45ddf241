package proxy

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/ir"
)

func granting(hosts ...string) func(string, int) bool {
	return func(host string, port int) bool {
		return slices.Contains(hosts, host) || slices.Contains(hosts, fmt.Sprint(host, ":", port))
	}
}

// pretend returns a dialer that reaches nothing, and a log of what it was asked to do.
func pretend(answers string, grants ...string) (*Dialer, *[]string) {
	log := new([]string)
	return &Dialer{
		Allow:   granting(grants...),
		Refused: func(r Refusal) { *log = append(*log, "refuse "+r.Grant()) },
		Resolve: func(_ context.Context, host string) (addrs []netip.Addr, _ error) {
			*log = append(*log, "resolve "+host)
			for _, text := range strings.Fields(answers) {
				addrs = append(addrs, netip.MustParseAddr(text))
			}
			return addrs, nil
		},
		Dial: func(_ context.Context, addr netip.AddrPort) (net.Conn, error) {
			*log = append(*log, "dial "+addr.String())
			return nil, errors.New("pretended")
		},
	}, log
}

func TestDialer(t *testing.T) {
	for _, c := range []struct{ address, answers, grants, want string }{
		{"a.test:443", "8.8.8.8", "a.test", "resolve a.test, dial 8.8.8.8:443"},
		{"A.Test.:443", "8.8.8.8 2606:4700::1", "a.test:443", "resolve a.test, dial 8.8.8.8:443, dial [2606:4700::1]:443"},
		{"a.test:443", "64:ff9b::808:808", "a.test", "resolve a.test, dial [64:ff9b::808:808]:443"},
		{"b.test:443", "8.8.8.8", "a.test", "refuse net:b.test"},
		{"a.test:22", "8.8.8.8", "a.test:443", "refuse net:a.test:22"},
		{"a.test:80", "10.0.0.1 8.8.8.8", "a.test", "resolve a.test, dial 8.8.8.8:80"},
		{"a.test:80", "::1 127.0.0.1", "a.test", "resolve a.test, refuse net:127.0.0.1:80"},
		{"a.test:80", "10.0.0.1", "a.test 10.0.0.1:80", "resolve a.test, dial 10.0.0.1:80"},
		{"a.test:80", "", "a.test", "resolve a.test"},
		{"[::ffff:10.0.0.1]:80", "", "10.0.0.1", "dial 10.0.0.1:80"},
		{"[::1]:81", "", "127.0.0.1", "refuse net:[::1]:81"},
		{"a.test;id:80", "", "", ""},
		{"a.test:0", "", "a.test", ""},
		{"a.test:65616", "", "a.test", ""},
		{"[fe80::1%eth0]:80", "", "fe80::1", ""},
	} {
		d, log := pretend(c.answers, strings.Fields(c.grants)...)
		_, err := d.DialContext(t.Context(), "tcp", c.address)
		if got := strings.Join(*log, ", "); got != c.want || err == nil {
			t.Errorf("%s: got %q, %v; want %q", c.address, got, err, c.want)
		}
	}
}

func TestSpecialAddressesNeedTheirOwnGrant(t *testing.T) {
	for _, addr := range strings.Fields(`0.0.0.0 0.1.2.3 10.1.1.1 100.64.0.1 127.9.9.9 169.254.1.1 172.31.0.1 192.168.1.1
		198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 ::7f00:1 ::ffff:127.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1 fc00::1 fe80::1 fec0::1 ff02::1`) {
		d, log := pretend(addr, "a.test")
		_, err := d.DialContext(t.Context(), "tcp", "a.test:80")
		if refusal := ir.AsError(err, ""); refusal.Code != ir.ECapDenied || len(*log) != 2 || "refuse "+refusal.Caps[0] != (*log)[1] {
			t.Errorf("%s: %v after %v", addr, err, *log)
		}
	}
}

// serve starts a proxy that takes every name to one loopback server.
func serve(t *testing.T, target net.Addr, grants ...string) net.Listener {
	d, _ := pretend("8.8.8.8", grants...)
	d.Refused = nil
	d.Dial = func(context.Context, netip.AddrPort) (net.Conn, error) { return net.Dial("tcp", target.String()) }
	l := listen(t)
	go func() { _ = (&Server{Dialer: *d}).Serve(l) }()
	return l
}

func listen(t *testing.T) net.Listener {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	return l
}

func TestPlainRequests(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/away" {
			http.Redirect(w, r, "http://b.test/", http.StatusFound)
		}
		fmt.Fprint(w, r.Host, r.URL, r.Header["X-Forwarded-For"])
	}))
	defer site.Close()
	l := serve(t, site.Listener.Addr(), "a.test")
	client := &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: l.Addr().String()})}}
	const refused = "403 svm: b.test:80 is not granted; add --caps=net:b.test\n"
	for address, want := range map[string]string{
		"http://a.test/x%2Fy?a=1;b": "200 a.test/x%2Fy?a=1;b []", "http://b.test/": refused, "http://a.test/away": refused,
	} {
		response, err := client.Get(address)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if got := fmt.Sprint(response.StatusCode, " ", string(body)); got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}

func TestTunnel(t *testing.T) {
	echo := listen(t)
	go func() {
		for {
			conn, err := echo.Accept()
			if err != nil {
				return
			}
			text, _ := io.ReadAll(conn)
			fmt.Fprintf(conn, "<%s>", text)
			conn.Close()
		}
	}()
	l := serve(t, echo.Addr(), "a.test:443")
	send := func(request string) *net.TCPConn {
		conn, err := net.Dial("tcp", l.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		fmt.Fprint(conn, request)
		return conn.(*net.TCPConn)
	}
	for request, want := range map[string]string{
		"CONNECT a.test:443 HTTP/1.1\r\n\r\nearly": "<early>", "CONNECT a.test:22 HTTP/1.1\r\n\r\n": "net:a.test:22",
		"CONNECT a.test HTTP/1.1\r\n\r\n": "400", "GET / HTTP/1.0\r\n\r\n": "400", "\x00\x01\r\n\r\n": "400",
	} {
		conn := send(request)
		_ = conn.CloseWrite()
		if got, _ := io.ReadAll(conn); !strings.Contains(string(got), want) {
			t.Errorf("%q: got %q, want %q", request, got, want)
		}
	}
	open := bufio.NewReader(send("CONNECT a.test:443 HTTP/1.1\r\n\r\n"))
	if status, _ := open.ReadString('\n'); !strings.Contains(status, "200") {
		t.Fatal(status)
	}
	l.Close()
	if _, err := io.ReadAll(open); err != nil {
		t.Errorf("the tunnel did not end with the server: %v", err)
	}
}

// Whatever a client asks for, a refusal names a grant that would allow it.
func FuzzAddress(f *testing.F) {
	for _, address := range []string{"a.test:443", "A.Test.:80", "[::ffff:10.0.0.1]:80", "a.test;id:80", "[fe80::1%eth0]:80", ".a:1", "a..:1", "1.2.3.4.:5"} {
		f.Add(address)
	}
	f.Fuzz(func(t *testing.T, address string) {
		host, port, err := splitAddress(address)
		if err != nil {
			return
		}
		g, err := grant.Parse(Refusal{Host: host, Port: port}.Grant(), "")
		if err != nil || g.Scope != host || !g.Covers(grant.Grant{Kind: grant.Net, Scope: host, Port: port}) {
			t.Errorf("%q is %q and %d, for which %v is suggested: %v", address, host, port, g, err)
		}
	})
}

func TestLimits(t *testing.T) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	go func() { _ = new(Server).Serve(l) }()
	var open []net.Conn
	status := func(header int) string {
		conn, err := net.Dial("tcp", l.Addr().String())
		if err != nil {
			t.Skip(err) // too few descriptors
		}
		if open = append(open, conn); header > 0 {
			go fmt.Fprintf(conn, "GET http://a.test/ HTTP/1.1\r\nHost: a.test\r\nA: %s\r\n\r\n", strings.Repeat("a", header))
		}
		line := make([]byte, len("HTTP/1.1 200"))
		_, _ = io.ReadFull(conn, line)
		return string(line[len("HTTP/1.1 "):])
	}
	t.Cleanup(func() {
		for _, conn := range open {
			conn.Close()
		}
	})
	if got := status(MaxHeaders-100) + " " + status(MaxHeaders+10000); got != "403 431" {
		t.Errorf("headers within and past the limit give %s", got)
	}
	for held := 1; held < maxConnections; {
		if status(1) == "403" { // the connection that was refused above may still count
			held++
		}
	}
	if got := status(0); got != "503" {
		t.Errorf("one connection too many gives %s", got)
	}
}
