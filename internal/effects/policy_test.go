//go:build unix

package effects

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

func TestAskWaitsForAPerson(t *testing.T) {
	needShell(t, "curl")
	s := serve(t, nil)
	for _, test := range []struct {
		entry, script string
		ran           bool
	}{
		{"sh", "echo x > readme", false},
		{"sh:rm -f", "rm readme -f", false},
		{"sh:rm -f", "f=-f; rm $f readme", true},
		{"fs:./readme:write", "echo x > readme", false},
		{"fs:./readme:write", "f=readme; echo x > $f", true},
		{s.grant, "u=" + s.port + "; curl -fs http://127.0.0.1:$u; rm readme", true},
		{"env:COLOUR", `[ "$COLOUR" = green ]; rm readme`, false},
	} {
		w := newWorld(t)
		w.policy("[ask: '" + test.entry + "']")
		c := w.host("sh", "fs:.", s.grant, "env:COLOUR")
		_, err := c.try(test.script)
		var asked *vm.Approval
		if !errors.As(err, &asked) || !strings.Contains(asked.Prompt, test.script) || strings.Contains(asked.Prompt, "again") != test.ran || w.get("project/readme") != "hello\n" {
			t.Errorf("%s under ask %s: got %v", test.script, test.entry, err)
		}
		c.call.Approved = true
		if c.sh(test.script); w.get("project/readme") == "hello\n" {
			t.Errorf("%s did nothing once approved", test.script)
		}
	}
}

func TestDenialsAreJournalledAndNameNoFlag(t *testing.T) {
	needShell(t)
	w := newWorld(t)
	w.policy("[{allow: ['fs:.', 'sh:git'], deny: 'sh:git push'}]")
	for _, step := range []string{"{read: ../outside/private}", "{run: git push}", "{run: chmod 600 readme}", "{run: cat ../outside/private}"} {
		result, journal := w.exec("steps: [{read: readme}, "+step+"]", nil, "sh", "fs:..")
		w.refused(result.Error, ir.EPolicyDenied)
		if result.Outcome != vm.Blocked || !strings.Contains(journal, `"verdict":"allow"`) || !strings.Contains(journal, `"verdict":"deny"`) {
			t.Errorf("%s: got %s, with %s", step, result.Outcome, journal)
		}
	}
}

func TestCalledSkillGetsNoMoreThanItsCaller(t *testing.T) {
	w := newWorld(t)
	w.policy("[{skill: test, deny: 'fs:./a'}, {skill: middle, deny: 'fs:./b'}, {skill: inner, allow: 'fs:.', deny: 'fs:./c'}]")
	w.config.Program.Manifest.Steps = []ir.StepInfo{{Parent: -1}, {Skill: "middle", Parent: 0}, {Skill: "inner", Parent: 1}}
	c := w.host("fs:.")
	w.must(c.write("c", ""))
	c.call.Step = &w.config.Program.Manifest.Steps[2]
	for _, name := range []string{"a", "b", "c"} {
		w.refused(c.write(name, ""), ir.EPolicyDenied)
	}
	w.must(c.write("d", ""))
}

func TestPolicyCanMakeAVariableSecret(t *testing.T) {
	w := newWorld(t)
	w.policy("[allow: 'secret:API_TOKEN']")
	if ref := w.host("env:API_TOKEN").reference(); !strings.HasPrefix(ref, "svm_secret_") {
		t.Errorf("got %q", ref)
	}
	w.policy("[budget: {time: 0s}]")
	w.refused(w.host("fs:.").write("a", ""), ir.EPolicyDenied)
}

func TestLinkedSettingsAreProtected(t *testing.T) {
	needShell(t)
	w := newWorld(t)
	w.put("project/.svm/other", "")
	for link, name := range map[string]string{"store/mcp.yaml": "servers", "project/.svm/policy.yaml": "rules"} {
		w.put("project/"+name, "version: 1\nrules: [deny: 'net:*']")
		w.must(os.Symlink(filepath.Join(w.cwd, name), filepath.Join(w.root, link)))
	}
	w.policy("[]")
	c := w.host("sh", "fs:.")
	for _, name := range []string{"servers", "rules"} {
		w.refused(c.write(name, ""), ir.ECapDenied, "fs:./"+name)
		_, err := c.try("echo > " + name)
		w.refused(err, ir.ECapDenied, "fs:./"+name)
		w.must(w.host("fs:./"+name).write(name, ""))
	}
}
