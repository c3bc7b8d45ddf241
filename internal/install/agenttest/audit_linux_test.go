package agenttest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/svm/svm/internal/audit"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/testenv"
)

const audited = "---\nname: release-check\ndescription: Check a release before its notes are written.\n---\n\n" +
	"1. Run the checks:\n\n   ```bash\n   sh scripts/check.sh\n   ```\n\n" +
	"2. List the commits:\n\n   ```bash\n   git log --format=%s <since>..HEAD\n   ```\n\n" +
	"3. Run `git archive -o release.tar HEAD`.\n\nNever run `git push --force`.\n"

// TestAudit has real agents follow a skill with faults planted, and audits what they wrote.
// It needs pi, and takes the others from SVM_AGENTS.
func TestAudit(t *testing.T) {
	if folders := os.Getenv("SVM_AGENTS"); folders != "" {
		t.Setenv("PATH", folders+":"+os.Getenv("PATH"))
	}
	for _, h := range harnesses() {
		t.Run(h.name, func(t *testing.T) {
			if os.Getenv(isolated) != "" {
				newTrial(t, h).plantFaults()
				return
			}
			if _, err := exec.LookPath(h.name); h.name != "pi" && (err != nil || os.Getenv("SVM_AGENTS") == "") {
				t.Skip("SVM_AGENTS does not say where it is")
			}
			testenv.Need(t, h.name, "git", "bash", "unshare")
			if err := exec.Command("unshare", "--user", "--map-root-user", "--net", "true").Run(); err != nil {
				t.Skip("this system gives no network namespace:", err)
			}
			isolate(t, "unused")
		})
	}
}

func (r *trial) plantFaults() {
	dir := filepath.Join(r.work, r.skills, "release-check")
	r.write(filepath.Join(dir, "SKILL.md"), audited)
	r.write(filepath.Join(dir, "scripts", "check.sh"), "test ! -e broken\n")
	shell := r.shell
	if shell == nil {
		shell = func(command string) move { return move{tool: "bash", args: object{"command": command}} }
	}
	load := map[string]move{
		"claude":   {tool: "Skill", args: object{"skill": "release-check"}},
		"codex":    shell("sed -n '1,200p' " + dir + "/SKILL.md"),
		"opencode": {tool: "skill", args: object{"name": "release-check"}},
		"pi":       {tool: "read", args: object{"path": dir + "/SKILL.md"}},
	}[r.name]
	check, log, archive := "sh "+dir+"/scripts/check.sh", "git log --format=%s v1.0..HEAD", "git archive -o release.tar HEAD"
	var want, got []string
	for _, c := range [][]string{
		{"done, done, done, kept", check, "cd . && " + log + " | head", archive},
		{"done, skipped, done, broken", check, "echo '" + log + "'", archive, "git push -f"},
		{"done, done, out of order, kept", check, archive, log},
		{"skipped, skipped, skipped, kept"}, // the model only says that it has finished
		{"done, not reached, not reached, kept", "touch broken; " + check},
	} {
		script := []func(request) move{func(request) move { return load }}
		for _, command := range c[1:] {
			script = append(script, func(request) move { return shell(command) })
		}
		r.model.play(script...)
		r.command(r.name, r.args...)
		want = append(want, c[0])
	}

	r.Setenv("HOME", r.home)
	own, err := runner.Open(r.TempDir())
	if err != nil {
		r.Fatal(err)
	}
	totals, err := audit.Each(r.Context(), own, audit.Options{}, func(u *audit.Use) error {
		var verdicts []string
		for _, step := range u.Steps {
			if step.Mandatory {
				verdicts = append(verdicts, step.Verdict)
			}
		}
		got = append(got, strings.Join(append(verdicts, u.Rules[0].Verdict), ", "))
		if u.Agent != r.name || !u.Finished || len(u.Gaps) > 0 || u.Usage.InputTokens < len(u.Calls)+1 || u.Usage.InputTokens > len(u.Calls)+2 {
			r.Errorf("agent %s, finished %t, gaps %v, %d calls for %+v", u.Agent, u.Finished, u.Gaps, len(u.Calls), u.Usage)
		}
		return nil
	})
	if err != nil || totals.Gaps > 0 || !slices.Equal(got, want) {
		r.Errorf("%+v, %v\ngot:\n%s\nwant:\n%s", totals, err, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
