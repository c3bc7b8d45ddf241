package toolchain_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/svm/svm/internal/confine"
	"github.com/svm/svm/internal/confine/confinetest"
	"github.com/svm/svm/internal/proxy"
	"github.com/svm/svm/internal/testenv"
	"github.com/svm/svm/internal/toolchain"
)

func TestAsOrdinaryUser(t *testing.T) {
	t.Parallel()
	confinetest.AsNobody(t, "^Test")
}

// A user has a made-up home with a project in it, and this machine's programs.
type user struct {
	t         *testing.T
	home, dir string
	env       []string
	tier      confine.Tier
	grants    []string // beside dir
	port      int      // granted on 127.0.0.1
}

func eachTier(t *testing.T, test func(*testing.T, *user)) {
	t.Parallel()
	for _, tier := range []confine.Tier{confine.Full, confine.Landlock} {
		t.Run(string(tier), func(t *testing.T) { test(t, newUser(t, tier)) })
	}
}

func newUser(t *testing.T, tier confine.Tier) *user {
	home := t.TempDir()
	u := &user{t: t, home: home, dir: home + "/project", tier: tier, env: []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}}
	u.write("project/README", "")
	return u
}

// write makes executable files in the home from pairs of a name and a content.
func (u *user) write(pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		path := filepath.Join(u.home, pair[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			u.t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(pair[1]), 0o755); err != nil {
			u.t.Fatal(err)
		}
	}
}

// host runs a script unconfined.
func (u *user) host(script string) {
	u.t.Helper()
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir, cmd.Env = u.dir, u.env
	if output, err := cmd.CombinedOutput(); err != nil {
		u.t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

func (u *user) run(script string) (string, int) {
	u.t.Helper()
	private := u.t.TempDir()
	setup := toolchain.Find(toolchain.Host{Dir: u.dir, Env: u.env, Home: private + "/home"})
	if err := setup.Install(private + "/home"); err != nil {
		u.t.Fatal(err)
	}
	network := &proxy.Server{Dialer: proxy.Dialer{Allow: func(host string, port int) bool { return host == "127.0.0.1" && port == u.port }}}
	sandbox, err := confine.New(confine.Options{Home: private + "/home", Tmp: private + "/tmp", Tier: u.tier, Network: network})
	if err != nil {
		testenv.Missing(u.t, err.Error())
	}
	defer sandbox.Close()
	var output bytes.Buffer
	result, err := sandbox.Run(u.t.Context(), confine.Spec{
		Paths: confine.Paths{Write: append([]string{u.dir}, u.grants...), Read: setup.Read, Protect: setup.Protect, ProtectGit: true},
		Args:  []string{"bash", "-ec", script}, Env: append(setup.Env, "REAL="+u.home), Dir: u.dir, Stdout: &output, Stderr: &output,
	})
	if err != nil {
		u.t.Fatal(err)
	}
	return output.String(), result.Code
}

func (u *user) prints(script, want string) {
	u.t.Helper()
	if output, code := u.run(script); code != 0 || !strings.Contains(output, want) {
		u.t.Errorf("%s: exit code %d, want %q in:\n%s", script, code, want, output)
	}
}

func TestGitCommitsAsTheUser(t *testing.T) {
	testenv.Need(t, "git")
	eachTier(t, func(t *testing.T, u *user) {
		u.write(".gitconfig", "[user]\nname = \"Ada \\\"A\\\" Ü\"\nemail = home@example.com\n[includeIf \"gitdir:~/project/\"]\npath = work.inc\n"+
			"[http]\nextraHeader = SECRET\n[url \"https://SECRET@example.com/\"]\ninsteadOf = x:\n[commit]\ngpgsign\n[core]\nexcludesFile = ~/ignored\n",
			"work.inc", "[user]\nemail = work@example.com\n", "ignored", "*.log\n", "project/sub/a.log", "", "project/sub/a", "")
		u.host(`git init -q; git config core.hooksPath scripts/hooks; git config include.path ../shared.inc`)
		const commit = `git add -A; git commit -qm x --allow-empty; git log -1 --format='%an <%ae>'; git ls-files --full-name :/`
		const want = "Ada \"A\" Ü <work@example.com>\nREADME\nsub/a\n"
		u.prints(commit+`; git config --list | grep -c SECRET || :`, want+"0\n")
		u.prints(`mkdir scripts; mkdir scripts/hooks || echo > shared.inc || echo protected`, "protected")
		if grant := toolchain.RepoGrant(u.dir); grant != "" {
			t.Errorf("the top needs %s", grant)
		}
		u.host(`git worktree add -q ../tree`)
		for dir, grant := range map[string]string{"/project/sub": "/project", "/tree": "/project/.git"} {
			u.dir, u.grants = u.home+dir, nil
			if output, code := u.run(commit); code == 0 {
				t.Errorf("%s needs no grant:\n%s", dir, output)
			}
			if u.grants = []string{toolchain.RepoGrant(u.dir)}; u.grants[0] != u.home+grant {
				t.Errorf("%s needs %s", dir, u.grants)
			}
			u.prints(commit, want)
		}
	})
}

func TestToolsInTheHomeWorkAndTokensStayOut(t *testing.T) {
	eachTier(t, func(t *testing.T, u *user) {
		const nvm = ".nvm/versions/node/v1"
		u.write(nvm+"/bin/node", "#!/bin/sh\ncat ${0%/*}/../lib/data", nvm+"/lib/data", "nvm ", nvm+"/etc/npmrc", "SECRET",
			".pyenv/shims/snake", "#!/bin/sh\nexec $PYENV_ROOT/versions/$(cat $PYENV_ROOT/version)/snake", ".pyenv/version", "3",
			".pyenv/versions/3/snake", "#!/bin/sh\nprintf 'pyenv '", ".local/share/tool/run", "#!/bin/sh\necho linked",
			".local/share/tool/token", "SECRET", ".local/bin/x", "", ".cargo/bin/x", "", ".cargo/credentials.toml", "SECRET",
			".npmrc", "registry=https://u:SECRET@example.com/", ".ssh/key", "SECRET", "project/.venv/pyvenv.cfg", "home = "+u.home+"/.ssh")
		u.host(`ln -s ../share/tool/run ~/.local/bin/tool; mkdir .venv/bin; ln -s ~/.ssh/key .venv/bin/python; ln -s ~/.ssh .venv/lib; ln -s ~/.ssh bin`)
		path := strings.ReplaceAll("PATH=~/project/.venv/bin:~/project/bin:~/"+nvm+"/bin:~/.pyenv/shims:~/.local/bin:~/.cargo/bin:~:/usr/bin:/bin", "~", u.home)
		u.env = append(u.env, path, "API_KEY=SECRET", "GOPROXY=https://u:SECRET@example.com")
		u.prints(`node; snake; tool`, "nvm pyenv linked\n")
		if output, _ := u.run(`env; grep -rs SECRET ~ $REAL $REAL/.ssh/key $REAL/.npmrc $REAL/.cargo/credentials.toml $REAL/.local/share/tool/token $REAL/` + nvm + `/etc/npmrc`); strings.Contains(output, "SECRET") {
			t.Error(output)
		}
	})
}

func TestLibraryPathKeepsToSharedFolders(t *testing.T) {
	u := newUser(t, confine.Full)
	u.write("python/bin/python3", "", "python/lib/a.so", "", "project/lib/b.so", "", "private/c.so", "")
	u.env = append(u.env, "PATH="+u.home+"/python/bin:/usr/bin:/bin",
		strings.ReplaceAll("LD_LIBRARY_PATH=~/project/lib::lib:~/python/lib:~/private:/usr/local/lib", "~", u.home))
	u.prints(`echo "[$LD_LIBRARY_PATH]"`, "["+u.home+"/python/lib:/usr/local/lib]")
}

// These use the real home, where this machine's tools may be installed.
func TestInstalledTools(t *testing.T) {
	t.Parallel()
	for program, script := range map[string]string{
		"jq":   `echo '"works"' | jq -r .`,
		"rg":   `echo works > f; rg works .`,
		"node": `node -e 'require("fs").writeFileSync("f", "works"); require("child_process").execSync("cat f", {stdio: "inherit"})'`,
		"python3": `python3 -m venv --without-pip v
			v/bin/python -c 'import ssl, sqlite3, tempfile; tempfile.TemporaryFile(); assert ssl.create_default_context(); print("works")'`,
		"cargo": `cargo init -q --name x --vcs none; echo 'fn main() { println!("works") }' > src/main.rs; cargo run -q --offline`,
		// A test would compile much of the standard library into the empty cache.
		"go": `go mod init x; echo 'package x' > x.go; go test . && echo works`,
	} {
		t.Run(program, func(t *testing.T) {
			testenv.Need(t, program)
			eachTier(t, func(t *testing.T, u *user) {
				u.env = os.Environ()
				u.prints(script, "works")
			})
		})
	}
}

func TestClientsReachAGrantedServer(t *testing.T) {
	testenv.Need(t, "git", "npm", "python3")
	t.Parallel()
	u := newUser(t, "")
	u.host(`git init -q --bare ../up.git; git init -q`)
	u.env = os.Environ()
	git, _ := exec.LookPath("git")
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + u.home, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=u"}}
	mux := http.NewServeMux()
	mux.HandleFunc("/up.git/", func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "token" {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	})
	mux.HandleFunc("/tiny", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"name": "tiny", "dist-tags": {"latest": "1.2.3"}, "versions": {"1.2.3": {"name": "tiny", "version": "1.2.3"}}}`)
	})
	mux.HandleFunc("/tiny-1-py3-none-any.whl", func(w http.ResponseWriter, _ *http.Request) {
		wheel := zip.NewWriter(w)
		defer wheel.Close()
		for name, content := range map[string]string{"tiny.py": "print('imported')", "tiny-1.dist-info/RECORD": "",
			"tiny-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n", "tiny-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n"} {
			file, _ := wheel.Create(name)
			fmt.Fprint(file, content)
		}
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	u.port = server.Listener.Addr().(*net.TCPAddr).Port
	u.prints(`git -c user.name=a -c user.email=a@example.com commit -qm x --allow-empty; git remote add origin `+server.URL+`/up.git
		git -c credential.helper='!f() { echo username=u; echo password=token; }; f' push -u origin HEAD`, "new branch")
	u.prints(`npm view tiny version --registry `+server.URL, "1.2.3")
	if exec.Command("python3", "-c", "import pip").Run() != nil {
		testenv.Missing(t, "pip")
	}
	u.prints(`python3 -m pip install -q --no-index --target lib `+server.URL+`/tiny-1-py3-none-any.whl; cd lib; python3 -m tiny`, "imported")
}

func TestInstallKeepsToTheHome(t *testing.T) {
	u := newUser(t, "")
	u.write("private/kept", "old")
	u.host(`ln -s ../project ../private/link`)
	setup := toolchain.Setup{Files: map[string][]byte{"kept": []byte("new"), "link/file": nil, "a/b": []byte("new")}}
	if err := setup.Install(u.home + "/private"); err != nil {
		t.Fatal(err)
	}
	u.host(`test "$(cat ../private/kept ../private/a/b)" = oldnew; test ! -e file`)
}

func TestHooksOfAnotherUsersRepository(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a folder away")
	}
	testenv.Need(t, "git")
	u := newUser(t, confine.Full)
	u.host("git init -q; git config core.hooksPath checks; chown -R 65534 .")
	if got := toolchain.Find(toolchain.Host{Dir: u.dir, Env: append(u.env, "GIT_CONFIG_NOSYSTEM=1")}).Protect; !slices.Contains(got, u.dir+"/checks") {
		t.Errorf("got %v", got)
	}
}
