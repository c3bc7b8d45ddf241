package peers

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var programsDir string

// buildPrograms builds svm as it is released, and the Go programs that it is measured beside.
var buildPrograms = sync.OnceValue(func() (err error) {
	if programsDir, err = os.MkdirTemp("", "svm-peers-"); err != nil {
		return err
	}
	for _, args := range [][]string{{"-C", "../..", "./cmd/svm"}, {"-C", ".", "./testdata/empty", "./testdata/parse"}} {
		cmd := exec.Command("go", append([]string{"build", args[0], args[1], "-o", programsDir}, args[2:]...)...)
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
	}
	return nil
})

func program(b *testing.B, name string) string {
	if err := buildPrograms(); err != nil {
		b.Fatal(err)
	}
	return filepath.Join(programsDir, name)
}

// command returns a function that runs a process in dir, which must succeed and print want.
func command(b *testing.B, dir, want string, args ...string) func() {
	state := b.TempDir()
	env := append(os.Environ(), "SVM_HOME="+state, "LOBSTER_STATE_DIR="+state)
	return func() {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Env = dir, env
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
			b.Fatalf("%s: %v: %s", args[0], err, out)
		}
	}
}

// folder makes a folder of files.
func folder(b *testing.B, files map[string]string) string {
	dir := b.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	return dir
}

func skill(b *testing.B, steps string) string {
	return folder(b, map[string]string{
		"SKILL.md":        "---\nname: timed\ndescription: Be timed.\n---\nFollow the plan.\n",
		"skill.plan.yaml": "svm: 1\nsteps:\n" + steps,
	})
}

func BenchmarkCachedExec(b *testing.B) {
	dir := b.TempDir()
	row{work: "`svm exec` of a cached skill with no effects", peer: "an empty Go program", target: atMost(8)}.measure(b,
		command(b, dir, "1006", program(b, "svm"), "exec", skill(b, "  - set: sum([1000, 2, 4])\n")),
		command(b, dir, "", program(b, "empty")))
}

const gitSteps = `git rev-parse --show-toplevel
git branch --show-current
git status --short
git log -5 --oneline
date +%N >> notes.txt
git diff --stat
git add notes.txt
git commit -q -m note
git rev-parse --short HEAD
git show --stat --oneline HEAD
`

// repository makes a repository of fifty files.
func repository(b *testing.B) string {
	files := map[string]string{"notes.txt": ""}
	for i := range 49 {
		files[fmt.Sprint("file", i)] = fmt.Sprintln(i)
	}
	dir := folder(b, files)
	command(b, dir, "", "bash", "-ec", `git init -q; git config user.name A; git config user.email a@example.com
		git config commit.gpgsign false; git config gc.auto 0; git add .; git commit -qm first`)()
	return dir
}

// BenchmarkGitSkill runs the same ten commands as a skill, confined and with its
// journal and checkpoints; as a script; and as a workflow of OpenClaw's lobster.
func BenchmarkGitSkill(b *testing.B) {
	var plan, workflow strings.Builder
	for i, step := range strings.Split(strings.TrimSpace(gitSteps), "\n") {
		fmt.Fprintf(&plan, "  - run: %s\n", step)
		fmt.Fprintf(&workflow, "  - id: s%d\n    run: %s\n", i, step)
	}
	files := folder(b, map[string]string{"steps.sh": gitSteps, "steps.lobster": "name: timed\nsteps:\n" + workflow.String()})
	for _, peer := range []struct {
		row
		args []string
	}{
		{row{peer: "one bash script", target: atMost(4)}, []string{"bash", "-e", filepath.Join(files, "steps.sh")}},
		{row{peer: "lobster", target: timesFaster(5)}, []string{"lobster", "run", "--file", filepath.Join(files, "steps.lobster")}},
	} {
		b.Run(peer.args[0], func(b *testing.B) {
			peer.work = "A ten-step git skill"
			for _, name := range []string{"git", "bash", peer.args[0]} {
				if _, err := exec.LookPath(name); err != nil {
					peer.lack(b, name+" on PATH")
				}
			}
			const want = "1 file changed"
			peer.measure(b,
				command(b, repository(b), want, program(b, "svm"), "exec", skill(b, plan.String()), "--caps=fs:.,sh"),
				command(b, repository(b), want, peer.args...))
		})
	}
}

func BenchmarkBuild(b *testing.B) {
	r, corpus := row{work: "`svm build` of the corpus", peer: "goldmark only parsing it", target: atMost(15)}, os.Getenv("SVM_CORPUS")
	if corpus == "" {
		r.lack(b, "SVM_CORPUS")
	}
	var skills []string
	corpus, err := filepath.Abs(corpus)
	if err := errors.Join(err, filepath.WalkDir(corpus, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Base(path) == "SKILL.md" {
			skills = append(skills, filepath.Dir(path))
		}
		return err
	})); err != nil {
		b.Fatal(err)
	}
	dir := b.TempDir()
	r.work += fmt.Sprintf(", %d skills", len(skills))
	r.measure(b,
		command(b, dir, "", append([]string{program(b, "svm"), "build", "-q", "-o", "."}, skills...)...),
		command(b, dir, "", append([]string{program(b, "parse")}, skills...)...))
}
