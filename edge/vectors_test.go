//go:build unix

package edge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/svm/svm/internal/effects"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/proxy"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// vectors hold the Go host to what test/vectors.test.js holds the JavaScript host to.
type vectors struct {
	Grants            map[string]string // empty if it is no grant
	Covers            [][3]any
	Public            map[string]bool
	Env, Files, Links map[string]string
	Effects           []json.RawMessage // each an effectCase, once its {HOLES} are filled
}

type effectCase struct {
	Name    string
	Caps    []string
	Step    [][]string
	Never   []ir.Never
	Calls   []effectCall
	Heard   []string
	Written map[string]string
}

type effectCall struct {
	Read, Write, Env, Fetch, Method, Body string
	Headers                               map[string]string
	Append                                bool

	Text, Code, Lacks string
	Begun             bool
}

func readVectors(t *testing.T) (v vectors) {
	data, err := os.ReadFile("test/vectors.json")
	must(t, err)
	must(t, json.Unmarshal(data, &v))
	return v
}

func TestGrantVectors(t *testing.T) {
	v := readVectors(t)
	for text, want := range v.Grants {
		if g, err := grant.Parse(text, "/p"); (err != nil) != (want == "") || err == nil && g.String() != want {
			t.Errorf("%q: got %v, %v, want %q", text, g, err, want)
		}
	}
	for _, row := range v.Covers {
		held, err := grant.Parse(row[0].(string), "/")
		must(t, err)
		need, err := grant.Parse(row[1].(string), "/")
		must(t, err)
		if held.Covers(need) != row[2] {
			t.Errorf("want %v", row)
		}
	}
}

func TestAddressVectors(t *testing.T) {
	dialled := errors.New("dialled")
	for address, public := range readVectors(t).Public {
		dialer := proxy.Dialer{
			Allow: func(host string, _ int) bool { return host == "name.test" },
			Resolve: func(context.Context, string) ([]netip.Addr, error) {
				return []netip.Addr{netip.MustParseAddr(address)}, nil
			},
			Dial: func(context.Context, netip.AddrPort) (net.Conn, error) { return nil, dialled },
		}
		if _, err := dialer.DialContext(t.Context(), "tcp", "name.test:80"); errors.Is(err, dialled) != public {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

// echoes are servers that keep what they hear.
type echoes struct {
	mu    sync.Mutex
	heard []string
}

func (e *echoes) serve(t *testing.T, name string) (holes []string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
			return
		case "/large":
			fmt.Fprint(w, strings.Repeat("x", 5<<20))
			return
		}
		body, _ := io.ReadAll(r.Body)
		seen := fmt.Sprintf("%s key=%s header=%s body=%s", r.Method, r.URL.Query().Get("key"), r.Header.Get("X-Key"), body)
		e.mu.Lock()
		defer e.mu.Unlock()
		e.heard = append(e.heard, name+" "+seen)
		for _, status := range []int{http.StatusSeeOther, http.StatusTemporaryRedirect} {
			if to := r.URL.Query().Get(fmt.Sprint(status)); to != "" {
				http.Redirect(w, r, to, status)
				return
			}
		}
		fmt.Fprint(w, seen)
	}))
	t.Cleanup(server.Close)
	address := server.Listener.Addr().(*net.TCPAddr)
	return []string{"{" + name + "}", address.String(), "{PORT_" + name + "}", fmt.Sprint(address.Port)}
}

func (v vectors) host(t *testing.T, c effectCase) (*effects.Host, string) {
	config := effects.Config{Cwd: filepath.Join(grant.Real(t.TempDir()), "work"), Program: &ir.Program{Manifest: ir.Manifest{Never: c.Never}}}
	for name, text := range v.Files {
		path := filepath.Join(config.Cwd, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), 0o644))
	}
	for name, target := range v.Links {
		must(t, os.Symlink(target, filepath.Join(config.Cwd, name)))
	}
	for name, value := range v.Env {
		config.Environ = append(config.Environ, name+"="+value)
	}
	var err error
	config.Grants, err = grant.ParseSet(c.Caps, config.Cwd)
	must(t, err)
	host, err := effects.New(config)
	must(t, err)
	t.Cleanup(func() { must(t, host.Close()) })
	return host, config.Cwd
}

func (c effectCall) perform(ctx context.Context, host *effects.Host, caps [][]string) (string, error) {
	call := &vm.Call{Step: &ir.StepInfo{Parent: -1}, Caps: caps}
	switch body := []vm.Part{{Text: vm.Bytes(c.Body)}}; {
	case c.Read != "":
		call.Args = &vm.ReadArgs{Path: vm.Bytes(c.Read)}
	case c.Write != "":
		call.Args = &vm.WriteArgs{Path: vm.Bytes(c.Write), Content: body, Append: c.Append}
	case c.Env != "":
		call.Args = &vm.EnvArgs{Name: c.Env}
	default:
		call.Args = &vm.FetchArgs{URL: c.Fetch, Method: c.Method, Headers: c.Headers, Body: body}
	}
	value, err := host.Perform(ctx, call)
	part, _ := value.(vm.Part)
	response, _ := value.(vm.FetchResult)
	variable, _ := value.(vm.Bytes)
	return string(cmp.Or(part.Text, response.Body.Text, variable)), err
}

func TestEffectVectors(t *testing.T) {
	v := readVectors(t)
	for _, written := range v.Effects {
		var servers echoes
		holes := append(servers.serve(t, "A"), servers.serve(t, "B")...)
		fill := func() (c effectCase) {
			must(t, json.Unmarshal([]byte(strings.NewReplacer(holes...).Replace(string(written))), &c))
			return c
		}
		host, cwd := v.host(t, fill())
		reference, _ := effectCall{Env: "API_TOKEN"}.perform(t.Context(), host, nil) // not every case has the grant
		holes = append(holes, "{REF}", reference)

		c := fill()
		for _, call := range c.Calls {
			text, err := call.perform(t.Context(), host, c.Step)
			failure := new(ir.Error)
			if err != nil {
				failure = ir.AsError(err, ir.EStepFailed)
			}
			if text != call.Text || failure.Code != call.Code || failure.Begun != call.Begun || call.Lacks != "" && strings.Join(failure.Caps, ",") != call.Lacks {
				t.Errorf("%s: %+v gave %q, %#v", c.Name, call, text, failure)
			}
		}
		if servers.mu.Lock(); !slices.Equal(servers.heard, c.Heard) {
			t.Errorf("%s: the servers heard %q", c.Name, servers.heard)
		}
		servers.mu.Unlock()
		for name, want := range c.Written {
			if got, _ := os.ReadFile(filepath.Join(cwd, name)); string(got) != want {
				t.Errorf("%s: %s holds %q", c.Name, name, got)
			}
		}
	}
}
