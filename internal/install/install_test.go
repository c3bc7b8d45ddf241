package install

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/testenv"
)

// These plans need no shell, so they install on any machine.
const (
	mechanical = "steps:\n  - {read: in.txt}\n  - {write: out.txt, text: x}\n"
	oneSlot    = "steps:\n  - {id: a, read: in.txt}\n  - {id: b, ask: Sum it up., with: [a.text]}\n  - {write: out.txt, text: '${{ b }}'}\n"
	openEnded  = "steps:\n  - {read: in.txt}\n  - {agent: Fix it., tools: [read]}\n"
)

// A machine is a home folder with a project in it.
type machine struct {
	*testing.T
	home, work string
	runner     *runner.Runner
}

func newMachine(t *testing.T, agents ...string) *machine {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	testenv.Need(t, "git")
	m := &machine{T: t, home: resolved(t.TempDir())}
	m.work = m.path("work")
	git, _ := exec.LookPath("git")
	bin := t.TempDir()
	m.must(os.Symlink(git, filepath.Join(bin, "git")))
	for _, variable := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "PI_CODING_AGENT_DIR", "SVM_HOME"} {
		t.Setenv(variable, "")
	}
	t.Setenv("HOME", m.home)
	t.Setenv("PATH", bin)
	m.must(os.Mkdir(m.work, 0o755))
	for _, a := range agentsIn(m.home) {
		if slices.Contains(agents, a.name) {
			m.must(os.MkdirAll(a.dir, 0o755))
		}
	}
	var err error
	m.runner, err = runner.Open(t.TempDir())
	m.must(err)
	t.Cleanup(m.runner.Store.Leave)
	return m
}

func (m *machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *machine) path(name string) string { return filepath.Join(m.home, name) }

func (m *machine) write(name, text string) {
	m.must(errors.Join(os.MkdirAll(filepath.Dir(m.path(name)), 0o755), os.WriteFile(m.path(name), []byte(text), 0o644)))
}

func (m *machine) read(name string) string {
	data, _ := os.ReadFile(m.path(name))
	return string(data)
}

func (m *machine) link(name, target string) {
	m.must(errors.Join(os.MkdirAll(filepath.Dir(m.path(name)), 0o755), os.Symlink(target, m.path(name))))
}

func (m *machine) skill(dir, plan string, front ...string) {
	m.write(dir+"/SKILL.md", fmt.Sprintf("---\nname: %s\ndescription: Does a job.\n%s---\n%s\n", filepath.Base(dir), strings.Join(front, ""), strings.Repeat("Take care. ", 400)))
	m.write(dir+"/skill.plan.yaml", "svm: 1\n"+plan)
}

func (m *machine) git(args ...string) string {
	out, err := exec.Command("git", append([]string{"-C", m.work}, args...)...).CombinedOutput()
	m.must(err)
	return string(out)
}

func (m *machine) snapshot() map[string]string {
	files := map[string]string{}
	m.must(filepath.WalkDir(m.home, func(path string, _ fs.DirEntry, err error) error {
		if name, _ := filepath.Rel(m.home, path); name != "work/.git/index" {
			target, _ := os.Readlink(path)
			files[name] = target + m.read(name)
		}
		return err
	}))
	return files
}

func (m *machine) unchanged(before map[string]string) {
	m.Helper()
	after := m.snapshot()
	for name := range maps.Keys(after) {
		if text, had := before[name]; !had || text != after[name] {
			m.Errorf("%s is now %q", name, after[name])
		}
	}
	if len(after) < len(before) {
		m.Errorf("%d files are left of %d", len(after), len(before))
	}
}

func (m *machine) apply(p *Plan, err error) *Plan {
	m.Helper()
	m.must(err)
	m.must(p.Apply())
	return p
}

func (m *machine) install(skills ...string) *Plan {
	m.Helper()
	return m.apply(Propose(m.runner, Options{Dir: m.work, Skills: skills}))
}

func (m *machine) uninstall(skills ...string) *Plan {
	m.Helper()
	return m.apply(ProposeRemoval(m.runner, Options{Dir: m.work, Skills: skills}))
}

// decided checks the plan's decisions, each given as the start of "agent skill action reason".
func (m *machine) decided(p *Plan, want ...string) {
	m.Helper()
	var got []string
	for _, d := range p.Skills {
		got = append(got, strings.Join([]string{d.Agent, d.Skill, d.Action, d.Reason}, " "))
	}
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		m.Errorf("got %q, want %q; %+v", got, want, p.Agents[0].Error)
	}
}

func (m *machine) serves(agent, dir string, want ...string) {
	m.Helper()
	roots, err := Served(m.runner.Store, agent, dir)
	m.must(err)
	var got []string
	for _, root := range roots {
		got = append(got, strings.TrimPrefix(root.Path, m.home+"/"))
	}
	if !slices.Equal(got, want) {
		m.Errorf("%s is served %q, want %q", agent, got, want)
	}
}

func (m *machine) holds(name string, texts ...string) {
	m.Helper()
	for _, text := range texts {
		if !strings.Contains(m.read(name), text) {
			m.Errorf("%s lacks %s:\n%s", name, text, m.read(name))
		}
	}
}

func (m *machine) granted() (all []string) {
	grants, err := m.runner.Store.Grants()
	m.must(err)
	for _, g := range grants {
		all = append(all, g.Caps...)
	}
	slices.Sort(all)
	return all
}

func TestEveryAgentAndBack(t *testing.T) {
	m := newMachine(t, Agents()...)
	m.skill("dotfiles/job", mechanical)
	m.link(".claude/skills/job", "../../dotfiles/job")
	m.link(".agents/skills/job", m.path("dotfiles/job"))
	m.skill("dotfiles/own", mechanical)
	m.link(".cursor/skills/own", "../../dotfiles/own")
	m.write(".cursor/cli-config.json", `{"version": 1, "permissions": {"allow": [], "deny": []}}`)
	m.write(".codex/config.toml", "model = 'x' # mine\n")
	m.write(".config/opencode/opencode.jsonc", "{\n  // mine\n  \"permission\": {\"bash\": \"ask\"},\n}\n")
	before := m.snapshot()

	_, err := Propose(m.runner, Options{Dir: m.work})
	m.must(err)
	m.unchanged(before)
	if left, _ := os.ReadDir(m.runner.Store.Dir()); len(left) > 0 {
		t.Errorf("a proposal wrote %v", left)
	}
	m.decided(m.install(), "claude job install", "codex job install", "cursor own install", "cursor job leave Cursor cannot", "opencode job install", "pi job install")
	m.holds(".claude.json", `"--installed"`)
	m.holds(".claude/settings.json", `"job": "off"`, `Bash(svm approve*)`, `blocks promote*`)
	m.holds(".codex/config.toml", "[mcp_servers.svm]", m.path(".agents/skills/job/SKILL.md"))
	m.holds(".cursor/mcp.json", `"type": "stdio"`, "${workspaceFolder}")
	m.holds(".cursor/cli-config.json", "Shell(svm:approve*)")
	m.holds(".config/opencode/opencode.jsonc", `"*": "ask", "svm approve*": "deny"`, `"job": "deny"`)
	m.holds(".pi/agent/settings.json", `"-`+m.path(".agents/skills/job"))
	m.holds(".pi/agent/svm/user/job/SKILL.md", "name: job\n", " exec "+m.path("dotfiles/job"))
	if stub := m.read(".pi/agent/svm/user/job/SKILL.md"); strings.Contains(stub, "approve") || strings.Contains(stub, "--caps") {
		t.Errorf("the stub teaches too much:\n%s", stub)
	}
	m.serves("cursor", m.work, "dotfiles/own")
	m.serves("opencode", m.work, "dotfiles/job")
	if again, err := Propose(m.runner, Options{Dir: m.work}); err != nil || !again.Empty() {
		t.Errorf("a second install is not empty: %v", err)
	}

	m.uninstall("job")
	m.serves("cursor", m.work, "dotfiles/own")
	m.serves("codex", m.work)
	m.uninstall()
	m.unchanged(before)
	if m.granted() != nil || disk.Exists(recordPath(m.runner.Store)) {
		t.Errorf("left: %v", m.granted())
	}
}

func TestWhatIsLeftAlone(t *testing.T) {
	m := newMachine(t, "opencode")
	for name, plan := range map[string]string{"a-slot": oneSlot, "b-open": openEnded, "c-off": mechanical, "d-twin": mechanical, "e-broken": "steps: 3", "f-copy": mechanical} {
		m.skill(".agents/skills/"+name, plan)
	}
	m.skill(".config/opencode/skills/d-twin", oneSlot)
	m.skill(".config/opencode/skills/f-copy", mechanical)
	m.skill(".agents/skills/g-manual", mechanical, "'disable-model-invocation': true\n")
	m.write(".agents/skills/h-advice/SKILL.md", "Prefer short words.\n")
	m.write(".config/opencode/opencode.json", `{"permission": {"skill": {"c-*": "deny"}}}`)
	m.decided(m.install(), "opencode d-twin leave the agent sees different", "opencode f-copy install", "opencode a-slot install",
		"opencode b-open leave its slots could take more turns", "opencode c-off leave it is turned off", "opencode e-broken leave it does not build",
		"opencode g-manual leave only a person", "opencode h-advice leave it is knowledge")

	settings := filepath.Join(m.runner.Store.Dir(), "settings.yaml")
	m.must(os.WriteFile(settings, []byte("svm: 1\nmodel: openai/x\n"), 0o600))
	m.decided(m.install("b-open"), "opencode b-open install")
	m.must(os.Remove(settings))
	m.decided(m.install("b-open", "a-slot"), "opencode a-slot keep", "opencode b-open remove")
}

func TestTurns(t *testing.T) {
	const late = "  - {id: %s, ask: Which?, with: [a.text], if: a.text}\n"
	m := newMachine(t)
	for _, c := range []struct {
		plan                 string
		prose, caller, model int
	}{
		{mechanical, 3, 2, 2},
		{oneSlot, 4, 3, 2},
		{openEnded, 4, -1, 2},
		{"steps:\n  - {id: b, ask: Name a title.}\n  - {write: out.txt, text: '${{ b }}'}\n", 3, 2, 2},
		{"steps:\n  - {id: a, read: in.txt}\n" + fmt.Sprintf(late, "b"), 3, 3, 2},
		{"steps:\n  - {read: in.txt}\n  - {confirm: Sure?}\n  - {write: out.txt, text: x}\n", 5, 4, 4},
		{"steps:\n  - {confirm: Sure?}\n  - {confirm: Really?}\n  - {write: out.txt, text: x}\n", 5, 6, 6},
	} {
		m.skill("s", strings.ReplaceAll(c.plan, "?", "."))
		skill, err := m.runner.Compile(runner.Ref{Path: m.path("s")})
		m.must(err)
		caller, model := harness{}.estimate(&skill.Program.Manifest, 0), harness{ownModel: true}.estimate(&skill.Program.Manifest, 0)
		if caller.Prose.Turns != c.prose || caller.SVM.Turns != c.caller || model.SVM.Turns != c.model {
			t.Errorf("%s: %+v, with a model %+v", c.plan, caller, model)
		}
	}
}

func TestAnEditedSkillIsServedAndAsksAgain(t *testing.T) {
	m := newMachine(t, "codex")
	m.skill(".agents/skills/job", mechanical)
	m.install()
	m.skill(".agents/skills/job", mechanical+"  - {write: more.txt, text: x}\n")
	m.serves("codex", m.work, ".agents/skills/job")
	edited, err := m.runner.Compile(runner.Ref{Path: m.path(".agents/skills/job")})
	m.must(err)
	if caps, _, _ := m.runner.Recall(edited); caps != nil {
		t.Errorf("a new program holds %v", caps)
	}
	p := m.install()
	if m.decided(p, "codex job update"); !slices.Equal(p.Skills[0].NewCaps, []string{"fs:./more.txt"}) || len(m.granted()) != 3 {
		t.Errorf("new %v, granted %v", p.Skills[0].NewCaps, m.granted())
	}
	m.must(m.runner.Remember(edited, []string{"env:MINE"}, m.work))
	m.must(os.RemoveAll(m.path(".agents")))
	m.decided(m.install(), "codex job remove it is no longer there")
	if !slices.Equal(m.granted(), []string{"env:MINE"}) || disk.Exists(m.path(".codex/config.toml")) {
		t.Errorf("granted %v, settings %q", m.granted(), m.read(".codex/config.toml"))
	}
}

func TestAVisibleOriginalIsNotServed(t *testing.T) {
	m := newMachine(t, "claude", "codex", "opencode")
	m.skill(".claude/skills/job", mechanical)
	m.skill(".agents/skills/job", mechanical)
	m.install()
	m.write(".claude/settings.json", strings.Replace(m.read(".claude/settings.json"), `"off"`, `"on"`, 1))
	m.serves("claude", m.work)
	m.skill("work/.agents/skills/job", oneSlot)
	m.serves("codex", m.work)
	m.serves("codex", m.home, ".agents/skills/job")
	m.serves("opencode", m.work, "work/.agents/skills/job") // which its rule hides too
}

func TestProjects(t *testing.T) {
	m := newMachine(t, "claude", "codex", "opencode", "pi")
	m.skill("work/.agents/skills/job", mechanical)
	m.link("work/.claude/skills/job", "../../.agents/skills/job")
	m.write("work/opencode.json", "{}")
	m.write("work/.pi/settings.json", "{}")
	m.git("init", "-q")
	m.git("add", ".")
	before, status := m.snapshot(), m.git("status", "--porcelain")
	m.decided(m.install(), "claude job install", "codex job install", "opencode job install", "pi job leave hiding it would change .pi/settings.json")
	if now := m.git("status", "--porcelain"); now != status {
		t.Errorf("git status is now\n%s", now)
	}
	m.holds("work/opencode.jsonc", `"job": "deny"`)
	m.serves("codex", filepath.Join(m.work, ".claude"), "work/.agents/skills/job")
	m.serves("codex", m.home)
	if elsewhere, err := Propose(m.runner, Options{Dir: m.home}); err != nil || !elsewhere.Empty() {
		t.Errorf("installing elsewhere would change this project: %v", err)
	}
	m.apply(ProposeRemoval(m.runner, Options{Dir: m.home}))
	m.unchanged(before)
}

func TestAProjectCannotAimAnEditThroughALink(t *testing.T) {
	m := newMachine(t, "claude")
	m.skill("work/.claude/skills/job", mechanical)
	m.write("private.json", "{}")
	m.link("work/.claude/settings.local.json", m.path("private.json"))
	m.decided(m.install(), "claude job leave hiding it")
}

func TestANamedFolderGoesToEveryAgentAndStays(t *testing.T) {
	m := newMachine(t, "cursor")
	m.skill("shelf/job", mechanical)
	m.decided(m.install("../shelf"), "cursor job install")
	m.decided(m.install(), "cursor job keep")
	m.serves("cursor", m.work, "shelf/job")
	if _, err := Propose(m.runner, Options{Dir: m.work, Skills: []string{"nothing"}}); err == nil {
		t.Error("an unknown skill was accepted")
	}
}

func TestOneAgentsBrokenSettingsDoNotStopAnother(t *testing.T) {
	m := newMachine(t, "codex", "pi")
	m.skill(".agents/skills/job", mechanical)
	m.write(".codex/config.toml", "model = \n")
	p := m.install()
	if m.decided(p, "pi job install"); p.Agents[0].Error == nil || m.read(".codex/config.toml") != "model = \n" {
		t.Errorf("%+v", p.Agents[0])
	}
	good := m.read(".pi/agent/settings.json")
	m.write(".pi/agent/settings.json", "{")
	if p := m.uninstall(); p.Agents[0].Error == nil {
		t.Error("broken settings went unnoticed")
	}
	m.write(".pi/agent/settings.json", good)
	if m.uninstall(); disk.Exists(m.path(".pi/agent/settings.json")) {
		t.Errorf("left %s", m.read(".pi/agent/settings.json"))
	}
}

func TestAStalePlanIsRefused(t *testing.T) {
	m := newMachine(t, "codex")
	m.skill(".agents/skills/job", mechanical)
	stale, err := Propose(m.runner, Options{Dir: m.work})
	m.must(err)
	if m.install(); stale.Apply() == nil {
		t.Error("it was applied")
	}
}

func TestASearchTurnIsCounted(t *testing.T) {
	m := newMachine(t, "cursor")
	for i := range 40 {
		m.skill(fmt.Sprint("shelf/job", i), mechanical)
	}
	left := slices.DeleteFunc(m.install("../shelf").Skills, func(d *Decision) bool { return d.Action != Leave })
	if len(left) != 4 {
		t.Errorf("%d skills were left alone", len(left))
	}
}

func TestRecordsThatCannotBeUsed(t *testing.T) {
	m := newMachine(t, "codex")
	for text, want := range map[string]string{`{"svm": 2}`: "format 2", `{"svm": 1,`: "cannot read", `{"svm": 1, "agents": {"pi": null}}`: "cannot read"} {
		m.must(os.WriteFile(recordPath(m.runner.Store), []byte(text), 0o600))
		if _, err := ProposeRemoval(m.runner, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestLinksCannotMakeASearchEndless(t *testing.T) {
	m := newMachine(t)
	m.skill("0/a", mechanical)
	for level := range 6 {
		for i := range 30 {
			m.link(fmt.Sprintf("%d/link%d", level, i), fmt.Sprint("../", level+1))
		}
	}
	m.write("6/notes", "")
	if found := search(m.path("0"), ""); len(found) != 1 {
		t.Errorf("found %v", found)
	}
}
