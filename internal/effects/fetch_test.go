package effects

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// A server is a loopback server that keeps what it is sent.
type server struct {
	url, port, grant string
	mu               sync.Mutex
	requests         []string
}

// serve starts a server. By default it echoes each request, and redirects to ?to=URL.
func serve(t *testing.T, handler http.Handler) *server {
	s := &server{}
	listening := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if handler != nil {
			handler.ServeHTTP(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		seen := fmt.Sprintf("%s key=%s header=%s referer=%s body=%s", r.Method, r.URL.Query().Get("key"), r.Header.Get("X-Key"), r.Referer(), body)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.requests = append(s.requests, seen)
		w.Header().Set("X-Echo", r.Header.Get("X-Key"))
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusTemporaryRedirect)
			return
		}
		fmt.Fprint(w, seen)
	}))
	t.Cleanup(listening.Close)
	s.url, s.grant = listening.URL, "net:"+listening.Listener.Addr().String()
	s.port = s.url[strings.LastIndexByte(s.url, ':')+1:]
	return s
}

func (s *server) heard() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.requests, "\n")
}

func (c *client) fetch(args vm.FetchArgs) (vm.FetchResult, error) {
	value, err := c.do(&args)
	result, _ := value.(vm.FetchResult)
	return result, err
}

func TestFetchFillsInAndRedactsSecrets(t *testing.T) {
	s := serve(t, nil)
	c := newWorld(t).host(s.grant, "secret:API_TOKEN")
	ref := c.reference()
	result, err := c.fetch(vm.FetchArgs{
		URL: s.url + "/?key=" + ref, Method: "post", Body: []vm.Part{{Text: vm.Bytes(`{"k": "` + ref + `"}`)}},
		Headers: map[string]string{"X-Key": ref, "Content-Type": "application/json"},
	})
	c.must(err)
	c.equal(s.heard(), fmt.Sprintf(`POST key=%s header=%[1]s referer= body={"k": %[1]q}`, token))
	c.equal(result.Headers["x-echo"], "[secret API_TOKEN]")
	if strings.Contains(string(result.Body.Text), token[:8]) {
		t.Errorf("the secret shows in %s", result.Body.Text)
	}
	_, err = c.fetch(vm.FetchArgs{URL: "http://" + ref + ".test/"})
	c.refused(err, ir.EStepFailed)
}

func TestRedirects(t *testing.T) {
	first, second := serve(t, nil), serve(t, nil)
	w := newWorld(t)
	_, err := w.host(first.grant).fetch(vm.FetchArgs{URL: first.url + "/?to=" + second.url})
	w.refused(err, ir.ECapDenied, second.grant)

	c := w.host(first.grant, second.grant, "secret:API_TOKEN")
	ref := c.reference()
	_, err = c.fetch(vm.FetchArgs{URL: first.url + "/?to=" + second.url, Method: "POST", Body: []vm.Part{{Text: vm.Bytes(ref)}}})
	w.refused(err, ir.EStepFailed)
	w.equal(second.heard(), "")
	_, err = c.fetch(vm.FetchArgs{URL: first.url + "/?key=" + ref + "&to=" + second.url, Headers: map[string]string{"X-Key": "plain"}})
	w.must(err)
	w.equal(second.heard(), "GET key= header= referer= body=")

	result, err := c.fetch(vm.FetchArgs{URL: first.url + "/?to=/same", Headers: map[string]string{"X-Key": "plain"}})
	w.must(err)
	w.equal(result.Headers["x-echo"], "plain")
}

func TestNameOfALoopbackAddressNeedsTheAddress(t *testing.T) {
	s := serve(t, nil)
	w := newWorld(t)
	fetch := func(caps ...string) error {
		c := w.host(caps...)
		c.resolve = func(context.Context, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
		}
		_, err := c.fetch(vm.FetchArgs{URL: "http://API.example.test:" + s.port})
		return err
	}
	w.refused(fetch(), ir.ECapMissing, "net:api.example.test:"+s.port)
	w.refused(fetch("net:*"), ir.ECapDenied, s.grant)
	w.equal(s.heard(), "")
	w.must(fetch("net:*.example.test", s.grant))
}

func TestFetchLimitsAndBadRequests(t *testing.T) {
	s := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case "/slow":
			<-r.Context().Done()
		case "/cut":
			panic(http.ErrAbortHandler)
		default:
			fmt.Fprint(w, strings.Repeat("x", 6<<20))
		}
	}))
	c := newWorld(t).host(s.grant)
	result, err := c.fetch(vm.FetchArgs{URL: s.url})
	c.must(err)
	c.equal(result.Body.Blob.Size, 6<<20)
	c.contentLimit = 5 << 20
	for url, code := range map[string]string{
		s.url: ir.ELimit, s.url + "/loop": ir.ELimit, "file://" + c.cwd + "/readme": ir.EStepFailed, "no scheme": ir.EStepFailed, "http://[": ir.EStepFailed,
	} {
		_, err := c.fetch(vm.FetchArgs{URL: url})
		c.refused(err, code)
	}
	_, err = c.fetch(vm.FetchArgs{URL: s.url, Headers: map[string]string{"A": "b\r\nC: d"}})
	c.refused(err, ir.EStepFailed)
	_, err = c.fetch(vm.FetchArgs{URL: s.url + "/cut"})
	c.equal(c.refused(err, ir.EStepFailed).Fault, ir.FaultNetwork)
	c.call.Timeout = 50 * time.Millisecond
	_, err = c.fetch(vm.FetchArgs{URL: s.url + "/slow"})
	c.equal(c.refused(err, ir.ELimit).Fault, ir.FaultTimeout)
}
