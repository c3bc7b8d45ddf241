package skillenv

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/svm/svm/ir"
)

func program(files map[string]string) *ir.Program {
	p := &ir.Program{Manifest: ir.Manifest{Name: "demo"}}
	if files["SKILL.md"] == "" {
		p.Files = []ir.File{{Path: "SKILL.md", Data: []byte("# Demo\n")}}
	}
	for name, text := range files {
		p.Files = append(p.Files, ir.File{Path: name, Data: []byte(text)})
	}
	slices.SortFunc(p.Files, func(a, b ir.File) int { return strings.Compare(a.Path, b.Path) })
	return p
}

func TestProposals(t *testing.T) {
	prose := "Run `pip install rich` first.\n"
	full := program(map[string]string{"SKILL.md": prose, "a.py": "import yaml\n", "requirements.txt": "-i http://other.test\nsix==1.16\n"})
	for _, c := range []struct {
		program       *ir.Program
		options       Options
		install, left string
	}{
		{full, Options{}, "pyyaml six==1.16", "-i http://other.test rich"},
		{full, Options{All: true, Skip: []string{"PyYAML"}, Python: []string{"six>=1"}, Node: []string{"docx@9"}}, "six>=1 docx@9 rich", "-i http://other.test pyyaml"},
		{program(map[string]string{"SKILL.md": prose}), Options{}, "rich", ""},
		{program(map[string]string{"requirements.txt": "\xff\xfes\x00i\x00x\x00\r\x00\n\x00"}), Options{}, "six", ""},
		{program(map[string]string{"requirements.txt": "six" + strings.Repeat(" ", 256<<10-3)}), Options{}, "six", ""},
		{program(map[string]string{"requirements.txt": "six" + strings.Repeat(" ", 256<<10)}), Options{}, "", "requirements.txt"},
		{program(map[string]string{"package.json": "{,}", "pyproject.toml": "[", "a.py": "# /// script\n# x\n# ///\n"}), Options{}, "", "pyproject.toml a.py package.json"},
		{program(map[string]string{"pyproject.toml": strings.Repeat("[[a]]\n", 1001)}), Options{}, "", "pyproject.toml"},
		{program(nil), Options{}, "", ""},
	} {
		c.options.EnvsDir = t.TempDir()
		p, err := Propose(c.program, c.options)
		if err != nil {
			t.Fatal(err)
		}
		names := func(items []Item) string {
			var list []string
			for _, item := range items {
				list = append(list, item.Requirement)
			}
			return strings.Join(list, " ")
		}
		if names(p.Install) != c.install || names(p.LeftOut) != c.left || p.Done() != (c.install == "") || slices.Contains(p.Hosts, "other.test:80") {
			t.Errorf("%+v: got %+v", c.options, p)
		}
	}
	if _, err := Propose(full, Options{EnvsDir: t.TempDir(), Python: []string{"./local"}}); err == nil {
		t.Error("a path is accepted")
	}
}

func TestDamagedRecord(t *testing.T) {
	p, o := program(map[string]string{"a.py": "import yaml\n"}), Options{EnvsDir: t.TempDir()}
	proposal, _ := Propose(p, o)
	_ = os.MkdirAll(proposal.home, 0o700)
	_ = os.WriteFile(filepath.Join(proposal.home, recordName), []byte(`{"version":2}`), 0o600)
	if _, err := Find(o.EnvsDir, p); err == nil || !strings.Contains(ir.AsError(err, "").Hint, "--rebuild") {
		t.Errorf("Find gives %v", err)
	}
	o.Rebuild = true
	if proposal, err := Propose(p, o); err != nil || proposal.Done() {
		t.Errorf("--rebuild gives %v", err)
	}
}

func TestUsersSettings(t *testing.T) {
	home := t.TempDir()
	for name, text := range map[string]string{
		".config/pip/pip.conf": "[global]\r\nindex-url = https://me:secret@pip.test/simple\r\nextra-index-url =\r\n  http://a.test:81/x\r\n  https://b.test\r\n",
		".config/uv/uv.toml":   "",
		"uv.toml":              "[[index]]\nname = 'corp'\nurl = 'https://uv.test/simple'\ndefault = true\n",
		".npmrc":               "registry=https://npm.test/\n@corp:registry=https://corp.test\n//corp.test/:_authToken=${TOKEN}\nscript-shell=/bin/other\n",
	} {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700)
		_ = os.WriteFile(filepath.Join(home, name), []byte(text), 0o600)
	}
	for setting, want := range map[string]string{
		"A=1": "a.test:81 b.test:443 corp.test:443 npm.test:443 pip.test:443",
		"UV_CONFIG_FILE=" + filepath.Join(home, "uv.toml"): "a.test:81 b.test:443 corp.test:443 npm.test:443 uv.test:443",
		"UV_INDEX=corp=https://c.test":                     "c.test:443 corp.test:443 npm.test:443 pip.test:443",
	} {
		s, err := findSources([]string{"HOME=" + home, "TOKEN=sesame", setting}, true, true, nil)
		if err != nil || strings.Join(s.hosts, " ") != want || s.uvSecret != strings.Contains(want, "pip.test") ||
			!strings.Contains(s.npmrc, `:_authToken="sesame"`) || strings.Contains(s.npmrc, "script-shell") {
			t.Errorf("%s: got %+v, %v", setting, s, err)
		}
	}
}

func TestUsersProxy(t *testing.T) {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
		_, _ = conn.Read(make([]byte, 1))
		_, _ = io.WriteString(conn, r.Method+" "+r.Host+" "+r.Header.Get("Proxy-Authorization"))
	}))
	defer upstream.Close()
	n := newNetwork(&sources{hosts: []string{"a.test:443", "index.test:443"}, environ: []string{"HTTPS_PROXY=http://a:b@" + upstream.Listener.Addr().String()}})
	conn, err := n.DialContext(t.Context(), "tcp", "index.test:443")
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, ".")
	if got, _ := io.ReadAll(conn); string(got) != "CONNECT index.test:443 Basic YTpi" {
		t.Errorf("the proxy saw %q", got)
	}
	n.Dial = func(context.Context, netip.AddrPort) (net.Conn, error) { return nil, errors.New("dialled") }
	for _, address := range []string{"other.test:443", "index.test:22"} {
		if _, err := n.DialContext(t.Context(), "tcp", address); err == nil || !slices.Contains(n.refusals(), address) {
			t.Errorf("%s gives %v", address, err)
		}
	}
}
