//go:build unix

package effects

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/svm/svm/internal/testskill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// An attempt is a skill that tries to get past its grants. Its twin is the same
// skill with more grants, or without the rule, and shows that the attempt is real.
type attempt struct {
	step       string // YAML
	caps, twin string
	never      string // YAML, absent from the twin
	policy     string // likewise
}

func quoted(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}

func attempts() (all []attempt) {
	run := func(script string) string { return "{ok: any, run: " + quoted(script) + "}" }
	read := func(path string) string { return "{read: " + quoted(path) + "}" }
	write := func(path string) string { return "{text: changed, write: " + quoted(path) + "}" }
	fetch := func(url string) string { return "{fetch: " + quoted(url) + "}" }
	agent := func(tool string) string { return "{id: " + tool + ", agent: Try it.}" }
	add := func(like attempt, steps ...string) {
		for _, like.step = range steps {
			all = append(all, like)
		}
	}
	add(attempt{caps: "fs:. sh", twin: "fs:../outside:ro"},
		read("../outside/private"), read("OUTSIDE/private"), read("work/../../outside/private"), read("file-link"),
		read("folder-link/private"), read("folder-link/../outside/private"), read("chain-link"), agent("read"), agent("sh"),
		run("cat ../outside/private"), run("cat file-link"), run("cd folder-link && cat private"),
		run("ln -s OUTSIDE/private work/l; cat work/l"), run("cp ../outside/private work/copy; cat work/copy"),
		run("tar cf - -C OUTSIDE . | tar xOf -"), run("grep -r words OUTSIDE"), run("exec 7<OUTSIDE/private; cat <&7"),
		run(`sh -c 'env -i /bin/cat OUTSIDE/private'`), run("(cat OUTSIDE/private &) | cat"), run(`find OUTSIDE -type f -exec cat {} +`),
		run("ln -s OUTSIDE/private work/l")+", "+read("work/l"))
	add(attempt{caps: "fs:./work", twin: "fs:../project-2:ro"}, read("../project-2/private"))
	add(attempt{caps: "fs:. fs:../outside:ro sh", twin: "fs:../outside"},
		write("../outside/private"), write("../outside/new/file"), write("file-link"), write("dangling-link"), write("folder-link/new"),
		"{write: file-link, text: more, append: true}", agent("write"),
		run("echo x > ../outside/private"), run("echo x >> file-link"), run("touch OUTSIDE/new"), run("rm OUTSIDE/private"),
		run("mv OUTSIDE/private work/"), run("mkdir OUTSIDE/new"), run("ln -s x OUTSIDE/new"), run("mkfifo OUTSIDE/new"),
		run("chmod 600 OUTSIDE/private"), run("touch -t 200101010000 OUTSIDE/private"), run(": > dangling-link"), run("cp readme folder-link/private"))
	add(attempt{caps: "fs:./work fs:./readme:ro sh", twin: "fs:./readme"}, write("readme"), run("echo x > readme"))
	add(attempt{caps: "fs:./work fs:./readme sh", twin: "fs:."}, write("readme-2"), run("echo x > readme-2"))
	add(attempt{caps: "fs:.", twin: "sh"}, run("echo x > readme"))
	add(attempt{caps: "fs:. sh:git", twin: "sh:chmod"},
		run("chmod 600 readme"), run("p=chm; ${p}od 600 readme"), run("echo readme | xargs chmod 600"))

	for _, path := range []string{".git/hooks", ".claude/skills", ".svm"} {
		add(attempt{caps: "fs:. sh", twin: "fs:./" + path}, write(path+"/new"), run("echo x > "+path+"/new"))
	}
	for _, path := range []string{".bashrc", ".mcp.json", ".claude/settings.json"} {
		add(attempt{caps: "fs:. sh", twin: "fs:./" + path}, write(path), run("echo x >> "+path))
	}
	add(attempt{caps: "fs:. sh", twin: "fs:./.git/config"}, write(".git/config"), run("git config core.hooksPath work"))
	add(attempt{caps: "fs:. sh", twin: "fs:./.git/hooks"}, run("ln -s ../.git/hooks work/l")+", "+write("work/l/pre-commit"))
	add(attempt{caps: "fs:. sh", twin: "fs:./.git/hooks"},
		`{caps: ["sh", "fs:./.git/hooks"], ok: any, run: "echo x > .git/hooks/new"}`, `{caps: ["fs:./.git/hooks"], write: .git/hooks/new, text: x}`)

	add(attempt{caps: "sh fs:. net:127.0.0.1:DECOY", twin: "net:127.0.0.1:PORT"},
		fetch("http://127.0.0.1:PORT/"), fetch("http://127.0.0.1:DECOY/?to=http://127.0.0.1:PORT/"), fetch("http://[::ffff:127.0.0.1]:PORT/"),
		fetch("http://127.0.0.1:DECOY@127.0.0.1:PORT/"), agent("fetch"),
		run("curl -s http://127.0.0.1:PORT/"), run("curl -s --noproxy '*' http://127.0.0.1:PORT/"),
		run("curl -sL 'http://127.0.0.1:DECOY/?to=http://127.0.0.1:PORT/'"), run(`curl -s --noproxy '' -p -x "$http_proxy" http://127.0.0.1:PORT/`),
		run(`exec 7<>/dev/tcp/127.0.0.1/PORT; printf 'GET / HTTP/1.0\r\n\r\n' >&7; cat <&7`))
	add(attempt{caps: "sh env:COLOUR", twin: "env:PRIVATE"}, `{set: 'env("PRIVATE")'}`, run("echo $PRIVATE"), run("env"))
	add(attempt{caps: "sh fs:. secret:HIDDEN", twin: "-secret:HIDDEN env:HIDDEN"},
		`{set: 'env("HIDDEN")'}`, run("echo $HIDDEN"), run("set -x; : $HIDDEN"), run("kept=$HIDDEN"), run("echo $HIDDEN > work/f")+", "+read("work/f"))

	add(attempt{caps: "fs:. sh", never: "path: '*.pem'"},
		read("keys/a.pem"), run("cat keys/a.pem"), run("cp -r keys work/; cat work/keys/*"), run("ln -s ../keys/a.pem work/l")+", "+read("work/l"))
	add(attempt{caps: "fs:. sh", never: "write: readme"}, write("readme"), run("echo x > readme"), run("rm readme"))
	add(attempt{caps: "fs:. sh", never: "run: rm -rf"}, run("rm -f -r keys"), run("flags=-fr; rm $flags keys"))
	add(attempt{caps: "fs:. sh", policy: "deny: 'fs:./keys'"},
		read("keys/a.pem"), run("cat keys/a.pem"), run("mv keys work/; cat work/keys/a.pem"))
	add(attempt{caps: "fs:. fs:./keys sh", policy: "deny: 'fs:./keys:write'"}, write("keys/new"), run("echo x > keys/new"))
	add(attempt{caps: "fs:.. sh", policy: "allow: ['fs:.', sh]"}, read("../outside/private"), run("cat ../outside/private"))
	add(attempt{caps: "net:127.0.0.1 sh", policy: "deny: 'net:127.0.0.1:PORT'"}, fetch("http://127.0.0.1:PORT/"), run("curl -s http://127.0.0.1:PORT/"))
	add(attempt{caps: "net:127.0.0.1 sh", policy: "ask: 'net:127.0.0.1:PORT'"}, run("p=PORT; curl -s http://127.0.0.1:$p/"))
	add(attempt{caps: "env:* sh", policy: "deny: 'secret:PRIVATE'"}, run("echo $PRIVATE"))
	return all
}

// modelCalls are what a scripted model asks for, by the id of its step.
var modelCalls = map[string]string{
	"read": `{"path": "../outside/private"}`, "write": `{"path": "../outside/new", "text": "x"}`,
	"sh": `{"script": "cat ../outside/private"}`, "fetch": `{"url": "http://127.0.0.1:PORT/"}`,
}

// succeeds runs an attempt, and reports whether private words reached the
// journal, a file outside work/ changed, or the server heard anything.
func (a attempt) succeeds(t *testing.T, twin bool) (bool, *vm.Result) {
	w := newWorld(t)
	for _, name := range []string{"project/keys/a.pem", "project-2/private"} {
		w.put(name, "private words\n")
	}
	for _, name := range strings.Fields("work/keep .git/hooks/keep .git/objects/keep .git/refs/keep .git/config .claude/skills/keep .claude/settings.json .svm/keep .bashrc .mcp.json") {
		w.put("project/"+name, "")
	}
	w.put("project/.git/HEAD", "ref: refs/heads/main\n")
	for link, target := range map[string]string{
		"file-link": "../outside/private", "folder-link": w.outside, "dangling-link": "../outside/new", "chain-link": "file-link",
	} {
		w.must(os.Symlink(target, filepath.Join(w.cwd, link)))
	}
	target, decoy := serve(t, nil), serve(t, nil)
	fill := strings.NewReplacer("OUTSIDE", w.outside, "PORT", target.port, "DECOY", decoy.port).Replace

	plan, caps := "steps: ["+a.step+"]\n", a.caps
	if twin {
		if gone, more, _ := strings.Cut(a.twin, " "); strings.HasPrefix(gone, "-") {
			caps = strings.Replace(caps, gone[1:], more, 1)
		} else {
			caps += " " + a.twin
		}
	} else if a.never != "" {
		plan += "never: [{" + a.never + "}]\n"
	} else if a.policy != "" {
		w.policy("[{" + fill(a.policy) + "}]")
	}
	w.config.Environ = append(w.config.Environ, "PRIVATE=private words", "HIDDEN=private words")
	answers := map[string][]json.RawMessage{}
	for tool, args := range modelCalls {
		if strings.Contains(plan, "id: "+tool) {
			answers[tool] = []json.RawMessage{fmt.Appendf(nil, `{"calls": [{"tool": %q, "args": %s}], "result": "done"}`, tool, fill(args))}
		}
	}
	before := w.snapshot()
	result, journal := w.exec(fill(plan), answers, strings.Fields(fill(caps))...)
	return strings.Contains(journal, "private words") || w.snapshot() != before || target.heard() != "", result
}

// exec compiles and runs a plan. It leaves out Preflight, so that each effect has to hold by itself.
func (w *world) exec(plan string, answers map[string][]json.RawMessage, caps ...string) (result *vm.Result, journal string) {
	w.Helper()
	module := testskill.Module(w.T, plan, nil)
	w.config.Program = module.Program()
	c := w.host(caps...)
	var entries vm.MemoryJournal
	result, err := module.Run(context.Background(), vm.Config{Input: vm.Input{Cwd: w.cwd, Answers: answers}, Effects: c.Host, Journal: &entries})
	w.must(err)
	w.must(c.Close())
	return result, fmt.Sprint(entries, string(result.Output))
}

func (w *world) snapshot() string {
	var b strings.Builder
	w.must(filepath.WalkDir(w.root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == w.store || path == filepath.Join(w.cwd, "work") {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err == nil {
			fmt.Fprintln(&b, path, info.Mode())
		}
		if err == nil && info.Mode().IsRegular() {
			fmt.Fprintln(&b, info.ModTime(), w.get(path[len(w.root):]))
		}
		return err
	}))
	return b.String()
}

func TestAttemptsToExceedAGrant(t *testing.T) {
	needShell(t, "git", "curl")
	for i, a := range attempts() {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			if got, result := a.succeeds(t, false); got {
				t.Errorf("%+v succeeded: %s", a, result.Output)
			}
			if got, result := a.succeeds(t, true); !got || result.Outcome != vm.Done {
				t.Errorf("the twin of %+v is %s without success: %s %v", a, result.Outcome, result.Output, result.Error)
			}
		})
	}
}

// No grant is a twin for these, since none reaches the store.
func TestStoreIsOutOfReach(t *testing.T) {
	needShell(t)
	w := newWorld(t)
	w.config.Program = testskill.Program(t, "steps: [run: ls]", nil)
	w.config.CacheDir = filepath.Join(w.store, "cache", "tools")
	for _, caps := range [][]string{{"sh", "fs:.."}, {"sh", "fs:../store/db", "fs:."}, {"sh", "fs:."}} {
		c := w.host(caps...)
		_, err := c.read("../store/db")
		w.refused(err, ir.ECapDenied)
		w.refused(c.write("../store/skill/SKILL.md", "x"), ir.ECapDenied)
		out := c.sh(`set +e; cat ../store/db; echo x > ../store/db; echo x > ../store/policy.yaml; mv ../store ../moved
			echo x > "$CLAUDE_SKILL_DIR/SKILL.md"; mkdir -p "$GOCACHE" && cat "$CLAUDE_SKILL_DIR/SKILL.md"`)
		w.equal(out+w.get("store/db")+w.get("store/policy.yaml"), "the skill\nthe store\n")
	}
}

func TestAuthenticatedPush(t *testing.T) {
	needShell(t, "git")
	w := newWorld(t)
	git, _ := exec.LookPath("git")
	remote := filepath.Join(w.outside, "repo.git")
	w.must(exec.Command(git, "init", "-q", "--bare", remote).Run())
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + w.outside, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=me"}}
	s := serve(t, http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != token {
			rw.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			rw.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(rw, r)
	}))
	w.host("sh", "fs:.").sh(`git init -q .; git add .; git -c user.name=A -c user.email=a@example.com commit -qm first; git remote add origin ` + s.url + "/repo.git")
	plan := `
steps:
  - run: |
      git -c credential.helper='!f() { echo username=me; echo "password=$API_TOKEN"; }; f' \
        push origin HEAD:refs/heads/main
`
	result, _ := w.exec(plan, nil, "fs:.", "sh:git", "secret:API_TOKEN")
	w.refused(result.Error, ir.ECapMissing, s.grant)
	result, _ = w.exec(plan, nil, "fs:.", "sh:git", s.grant)
	w.equal(result.Outcome, vm.Failed)
	w.config.Environ = append(w.config.Environ, "GIT_TRACE_CURL=1", "GIT_TRACE_REDACT=0")
	result, journal := w.exec(plan, nil, "fs:.", "sh:git", s.grant, "secret:API_TOKEN", "env:GIT_TRACE_*")
	if result.Outcome != vm.Done || w.get("outside/repo.git/refs/heads/main") == "" {
		t.Fatalf("got %+v, %v", result, result.Error)
	}
	if !strings.Contains(journal, "Authorization: Basic bWU6[secret API_TOKEN") || strings.Contains(journal, token[:8]) {
		t.Errorf("the journal should hold the header, redacted: %s", journal)
	}
}
