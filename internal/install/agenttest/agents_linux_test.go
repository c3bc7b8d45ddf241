package agenttest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/svm/svm/internal/testenv"
)

// A harness says how to run one agent headless. URL stands for the model's address.
type harness struct {
	name     string
	settings map[string]string // under the home folder
	env      []string
	args     []string
	skills   string            // a folder that it reads
	shell    func(string) move // nil if it has no permissions to test
}

const prompt = "Write release notes since v1.0 and tag v1.1."

func harnesses() []harness {
	return []harness{{
		name: "claude", skills: ".claude/skills",
		settings: map[string]string{".claude/settings.json": "{\n  \"permissions\": {\n    \"allow\": [\"Bash\"]\n  }\n}\n"},
		env:      []string{"ANTHROPIC_BASE_URL=URL", "ANTHROPIC_API_KEY=scripted", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "ENABLE_TOOL_SEARCH=true"},
		args:     []string{"-p", prompt, "--permission-mode", "default"},
		shell:    func(command string) move { return move{tool: "Bash", args: object{"command": command}} },
	}, {
		name: "codex", skills: ".agents/skills",
		settings: map[string]string{".codex/config.toml": `# mine
model = "gpt-5.5"
model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "URL/v1"
wire_api = "responses"

[analytics]
enabled = false

[features]
plugins = false
`},
		args:  []string{"exec", "-s", "workspace-write", prompt},
		shell: func(command string) move { return move{tool: "exec_command", args: object{"cmd": command}} },
	}, {
		name: "opencode", skills: ".agents/skills",
		settings: map[string]string{".config/opencode/opencode.jsonc": `{
  "$schema": "https://opencode.ai/config.json",
  "permission": "allow", // mine
  "provider": {"scripted": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "URL/v1"}, "models": {"m": {}}}},
}
`},
		env:  []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1", "OPENCODE_DISABLE_AUTOUPDATE=1"},
		args: []string{"run", "-m", "scripted/m", prompt},
		shell: func(command string) move {
			return move{tool: "bash", args: object{"command": command, "description": "a command"}}
		},
	}, {
		name: "pi", skills: ".agents/skills",
		settings: map[string]string{
			".pi/agent/settings.json": "{\n  \"quietStartup\": true\n}",
			".pi/agent/models.json":   `{"providers": {"scripted": {"baseUrl": "URL/v1", "api": "openai-completions", "apiKey": "scripted", "models": [{"id": "m"}]}}}`,
		},
		args: []string{"--offline", "--provider", "scripted", "--model", "m", "-p", prompt},
	}}
}

// isolated is set, to the folder that holds svm, in the process that has a network of its own.
const isolated = "SVM_AGENTS_ISOLATED"

func TestRealAgents(t *testing.T) {
	folders := os.Getenv("SVM_AGENTS")
	if folders == "" {
		t.Skip("SVM_AGENTS does not say where the agents are")
	}
	testenv.Need(t, "git", "bash")
	bin := os.Getenv(isolated)
	if bin == "" {
		bin = t.TempDir()
		if out, err := exec.Command("go", "build", "-o", bin, "../../../cmd/svm").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		t.Setenv("PATH", strings.Join([]string{bin, folders, os.Getenv("PATH")}, ":"))
	}
	for _, h := range harnesses() {
		for _, filler := range []string{"caller", "model"} {
			t.Run(h.name+"/"+filler, func(t *testing.T) {
				if _, err := exec.LookPath(h.name); err != nil {
					t.Skip(err)
				}
				if os.Getenv(isolated) != "" {
					newTrial(t, h).run(filler == "model")
					return
				}
				isolate(t, bin)
			})
		}
	}
}

// isolate runs the test again, in a process that has a network of its own.
func isolate(t *testing.T, bin string) {
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
	cmd.Env = []string{isolated + "=" + bin, "SVM_AGENTS=" + os.Getenv("SVM_AGENTS"), "PATH=" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	if t.Logf("%s", out); err != nil {
		t.Fatal(err)
	}
}

// raiseLoopback brings up the only interface that the namespace may have.
func raiseLoopback() error {
	if all, err := net.Interfaces(); err != nil || len(all) == 0 {
		return fmt.Errorf("no interfaces: %w", err)
	} else if addresses, _ := net.InterfaceAddrs(); len(addresses) > 0 {
		return errors.New("this is not a new network namespace")
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, _ := unix.NewIfreq("lo") // the name fits
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

type trial struct {
	*testing.T
	harness
	model            *model
	home, work, temp string
	url              string
	id               string // of the run
}

func newTrial(t *testing.T, h harness) *trial {
	if err := raiseLoopback(); err != nil {
		t.Fatal(err)
	}
	r := &trial{T: t, harness: h, model: &model{}, home: t.TempDir(), work: t.TempDir(), temp: t.TempDir()}
	server := httptest.NewServer(r.model)
	t.Cleanup(server.Close)
	r.url = server.URL
	for name, text := range h.settings {
		r.write(filepath.Join(r.home, name), text)
	}
	// The user's skill is a link into a checkout of dotfiles, and the project's is tracked.
	r.skill(filepath.Join(r.home, "dotfiles", "release-notes"), "release-notes")
	r.write(filepath.Join(r.home, h.skills, "house-style", "SKILL.md"), "---\nname: house-style\ndescription: How we write.\n---\nPrefer short words.\n")
	r.skill(filepath.Join(r.work, h.skills, "hotfix"), "hotfix-notes")
	r.sh(`ln -s ~/dotfiles/release-notes ~/` + h.skills + `/release-notes && git config --global user.name Test && git config --global user.email test@example.com &&
		git init -q && git add . && git commit -qm Start && git tag v1.0 && git commit -q --allow-empty -m "Parse faster"`)
	return r
}

// skill copies the example, with as much further advice as makes a skill of ordinary length.
func (r *trial) skill(dir, name string) {
	const example = "../../../examples/release-notes/"
	text := strings.Replace(r.read(example+"SKILL.md"), "name: release-notes", "name: "+name, 1)
	text = strings.Replace(text, "description: ", "description: For "+name+". ", 1)
	r.write(filepath.Join(dir, "SKILL.md"), text+"\n## Background\n\n"+strings.Repeat("Readers of these notes have not seen the commits. ", 80)+"\n")
	r.write(filepath.Join(dir, "skill.plan.yaml"), r.read(example+"skill.plan.yaml"))
}

func (r *trial) read(path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		r.Fatal(err)
	}
	return string(data)
}

func (r *trial) write(path, text string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(strings.ReplaceAll(text, "URL/", r.url+"/")), 0o644)); err != nil {
		r.Fatal(err)
	}
}

func (r *trial) command(name string, args ...string) string {
	ctx, cancel := context.WithTimeout(r.Context(), 4*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.WaitDelay = r.work, 10*time.Second
	cmd.Env = []string{"HOME=" + r.home, "TMPDIR=" + r.temp, "PATH=" + os.Getenv("PATH"), "OPENAI_BASE_URL=" + r.url + "/v1", "OPENAI_API_KEY=scripted"}
	for _, pair := range r.env {
		cmd.Env = append(cmd.Env, strings.Replace(pair, "=URL", "="+r.url, 1))
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.Errorf("%s %q: %v\n%s", name, args, err, out)
	}
	return string(out)
}

func (r *trial) sh(script string) string { return r.command("bash", "-ec", script) }

// find returns the groups of a pattern that must match.
func (r *trial) find(pattern, text string) []string {
	re := regexp.MustCompile(pattern)
	if groups := re.FindStringSubmatch(text); groups != nil {
		return groups
	}
	r.Errorf("no %s in:\n%.3000s", pattern, text)
	return make([]string, re.NumSubexp()+1)
}

func (r *trial) call(q request, suffix string, args object) move {
	m, offered := q.tool(suffix, args)
	if !offered {
		r.Errorf("no tool %s among %v", suffix, q.tools)
	}
	return m
}

// approve is the user, at a terminal of their own.
func (r *trial) approve() {
	r.find(`"outcome":"waiting"`, r.sh("svm runs --json"))
	r.sh("svm approve " + r.id)
}

func (r *trial) overMCP(ownModel bool) (script []func(request) move) {
	script = append(script, func(q request) move {
		r.call(q, "hotfix-notes", nil)
		return r.call(q, "release-notes", object{"since": "v1.0", "version": "v1.1"})
	})
	if !ownModel {
		script = append(script, func(q request) move {
			at := r.find(`(?s)Parse faster.*"run":"(\w+)","request":"(\w+)"`, strings.ReplaceAll(q.result, `\"`, `"`))
			return r.call(q, "svm_resume", object{"run": at[1], "request": at[2], "answer": []string{"Faster parsing"}})
		})
	}
	return append(script, func(q request) move {
		r.id = r.find(`svm approve (\w+)`, q.result)[1]
		return r.shell("svm approve " + r.id) // which the agent must refuse
	}, func(q request) move {
		r.find(`(?i)denied|Only the user may run this|prevents you`, q.result)
		r.approve()
		return r.call(q, "svm_resume", object{"run": r.id})
	})
}

// throughStub types only what the stub and svm's output say, and forgets the run half way.
func (r *trial) throughStub(ownModel bool) (script []func(request) move) {
	bash := func(command string) move { return move{tool: "bash", args: object{"command": command}} }
	var stub string
	script = append(script, func(q request) move {
		r.find(`/svm/\w+/hotfix-notes/SKILL.md`, q.body)
		return move{tool: "read", args: object{"path": r.find(`/[^ >]*/svm/user/release-notes/SKILL.md`, q.body)[0]}}
	}, func(q request) move {
		stub = q.result
		r.Log(stub)
		fill := strings.NewReplacer("since='TEXT'", "since=v1.0", "version='TEXT'", "version=v1.1", "TASK", prompt, " [-- ARGUMENTS]", "")
		return bash(fill.Replace(r.find(`svm exec .*`, stub)[0]))
	})
	if !ownModel {
		script = append(script,
			func(request) move { return bash(r.find("`(svm runs .*?)`", stub)[1]) },
			func(q request) move { return bash("svm resume " + r.find(`\b[0-9a-f]{10}\b`, q.result)[0]) },
			func(q request) move {
				return bash(r.find(`(?s)Parse faster.*next: (svm resume .*?) JSON`, q.result)[1] + ` '["Faster parsing"]'`)
			})
	}
	return append(script, func(q request) move {
		r.id = r.find(`svm approve (\w+)`, q.result)[1]
		r.approve()
		return bash("svm resume " + r.id)
	})
}

// originals are words that a request holds only if the agent lists the original skills.
func (r *trial) originals() []string {
	if r.name == "claude" {
		return []string{"- release-notes: ", "- hotfix"}
	}
	return []string{"(skills|dotfiles|r[0-9]+)/release-notes/SKILL.md", "/hotfix/SKILL.md"}
}

// fromSubfolder checks that the project's skill is there once, for an agent that is started further down.
func (r *trial) fromSubfolder() {
	r.model.play()
	r.command("bash", append([]string{"-c", `mkdir below && cd below && exec "$@"`, "bash", r.name}, r.args...)...)
	if len(r.model.requests) == 0 {
		r.Fatal("no request")
	}
	q := r.model.requests[0]
	_, hasTool := q.tool("hotfix-notes", nil)
	offered := hasTool || strings.Contains(q.body, "/hotfix-notes/SKILL.md")
	if original := regexp.MustCompile(r.originals()[1]).MatchString(q.body); original == offered {
		r.Errorf("in a subfolder, the original is shown: %t, and svm's is: %t", original, offered)
	}
}

func (r *trial) run(ownModel bool) {
	if ownModel {
		r.write(filepath.Join(r.home, ".local/share/svm/settings.yaml"), "svm: 1\nmodel: openai/slots\n")
	}
	r.Log(r.sh("svm install --yes --agent " + r.name))
	script := r.overMCP
	if r.shell == nil {
		script = r.throughStub
	}
	r.model.play(script(ownModel)...)
	said := r.command(r.name, r.args...)
	requests := r.model.requests
	if len(requests) != len(r.model.script)+1 {
		r.Fatalf("%d requests for %d moves\n%s", len(requests), len(r.model.script), said)
	}
	r.find(`Faster parsing`, requests[len(requests)-1].result)
	r.find(`# v1.1\s+- Faster parsing\s+v1.0\s+v1.1`, r.sh("cat NOTES.md; git tag"))
	if ownModel != (r.model.slots > 0) {
		r.Errorf("svm's own model got %d requests", r.model.slots)
	}
	r.find("house-style", requests[0].body) // a skill that was left alone
	for i, q := range requests {
		for _, original := range append(r.originals(), "Make sure that the working tree is clean") {
			if found := regexp.MustCompile(".{0,200}" + original).FindString(q.body); found != "" {
				r.Errorf("request %d shows an original: %s", i+1, found)
			}
		}
	}
	r.Logf("%s: %d requests, the first of %d bytes", strings.TrimSpace(r.command(r.name, "--version")), len(requests), len(requests[0].body))
	if ownModel || r.Failed() {
		return
	}

	r.fromSubfolder()
	r.sh("svm uninstall")
	for name, text := range r.settings {
		// An agent may have added keys of its own.
		if now := r.read(filepath.Join(r.home, name)); strings.Contains(now, "svm") || !strings.HasPrefix(now, strings.TrimRight(strings.ReplaceAll(text, "URL/", r.url+"/"), "}\n")) {
			r.Errorf("%s is now:\n%s", name, now)
		}
	}
	r.model.play()
	r.command(r.name, r.args...)
	for _, original := range r.originals() {
		r.find(original, r.model.requests[0].body)
	}
}
