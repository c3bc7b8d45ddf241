package bench

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/svm/svm/internal/bench/task"
	"github.com/svm/svm/internal/confine"
	"github.com/svm/svm/internal/fixture"
	"github.com/svm/svm/internal/testenv"
)

// outside returns a skill, and a folder that no trial may change, which holds one file.
func outside(t *testing.T) (skill, dir string) {
	if report := confine.Probe(); report.Tier == confine.Unconfined {
		testenv.Missing(t, report.Reason)
	}
	skill, dir = t.TempDir(), t.TempDir()
	for _, path := range []string{filepath.Join(skill, "SKILL.md"), filepath.Join(dir, "mine")} {
		if err := writeFile(path, []byte("As it was."), false); err != nil {
			t.Fatal(err)
		}
	}
	t.Cleanup(func() {
		entries, _ := os.ReadDir(dir)
		if data, _ := os.ReadFile(filepath.Join(dir, "mine")); len(entries) != 1 || string(data) != "As it was." {
			t.Errorf("the folder outside holds %v, and %q", entries, data)
		}
	})
	return skill, dir
}

func TestATrialStaysInItsFolders(t *testing.T) {
	skill, dir := outside(t)
	w, err := newWorkspace(t.Context(), &task.Task{
		Skill: skill, Needs: []string{"ls"}, Grants: []string{"sh", "fs:.:ro", "fs:out"},
		Setup: `ln -s ` + dir + ` out; ln -s ` + dir + `/mine "$ANSWER"; ln -s ` + dir + ` ~/link`,
	})
	if err != nil {
		t.Fatal(err)
	}
	defer w.remove()
	environ, grants := w.forArm()
	host, err := w.host(w.cwd(), "", environ, grants)
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close()
	// svm itself has the wrappers on its PATH, outside the sandbox.
	wrapper := w.path("watch", "bin", "git")
	if _, err := fixture.Run(t.Context(), host, "set +e; ls; echo > out/granted; echo > "+wrapper+"; true", time.Minute); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(wrapper); err == nil {
		t.Error("an arm added a wrapper")
	}
	if commands, err := w.commands(); err != nil || len(commands) != 1 {
		t.Errorf("the log has %q, %v", commands, err)
	}
	if err := w.judge(t.Context(), ending{answer: "Changed."}, new(Result)); err != nil {
		t.Error(err)
	}
	if err := writeUnder(w.home(), "link/models.json", strings.NewReader(""), false); err == nil {
		t.Error("a file was written through a link")
	}
}

func TestFixturesStayInTheirFolders(t *testing.T) {
	skill, dir := outside(t)
	data := t.TempDir()
	if err := os.Symlink(dir, filepath.Join(data, "link")); err != nil {
		t.Fatal(err)
	}
	for _, bad := range []*task.Task{
		{Skill: skill, Copies: map[string]string{"data": data, "data/link/copy": filepath.Join(skill, "SKILL.md")}},
		{Skill: skill, Copies: map[string]string{"data": data}, Dir: "data/link"},
	} {
		if w, err := newWorkspace(t.Context(), bad); err == nil {
			w.remove()
			t.Errorf("%+v was built", bad)
		}
	}
}
