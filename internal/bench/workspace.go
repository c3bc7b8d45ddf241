package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/svm/svm/internal/bench/task"
	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/effects"
	"github.com/svm/svm/internal/fixture"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
)

// scriptLimit bounds a task's setup and each of its checks.
const scriptLimit = 10 * time.Minute

const maxLog = 64 << 20 // bytes of watched commands

// A workspace is the folders of one trial. Every arm gets the same ones, with
// the same grants and variables.
type workspace struct {
	task  *task.Task
	skill *skill.Skill
	root  string
	cache string // shared between trials; empty unless the task's variables name it
}

func (w *workspace) path(parts ...string) string {
	return filepath.Join(w.root, filepath.Join(parts...))
}

func (w *workspace) work() string     { return w.path("work") }
func (w *workspace) cwd() string      { return w.path("work", w.task.Dir) }
func (w *workspace) home() string     { return w.path("user", "home") }
func (w *workspace) skillDir() string { return w.path("skills", w.skillName()) }
func (w *workspace) log() string      { return w.path("watch", "log") }

func (w *workspace) skillName() string { return filepath.Base(w.task.Skill) }

// newWorkspace builds a task's fixtures in a fresh temporary folder.
func newWorkspace(ctx context.Context, t *task.Task) (*workspace, error) {
	root, err := tempDir()
	if err != nil {
		return nil, err
	}
	return workspaceAt(ctx, t, root)
}

func tempDir() (string, error) {
	dir, err := os.MkdirTemp("", "svm-bench-")
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func workspaceAt(ctx context.Context, t *task.Task, root string) (w *workspace, err error) {
	w = &workspace{task: t, root: root}
	if w.skill, err = skill.Load(t.Skill); err == nil {
		err = w.furnish(ctx)
	}
	if err != nil {
		w.remove()
		return nil, err
	}
	return w, nil
}

func (w *workspace) remove() { _ = disk.RemoveAll(w.root) } // at worst a temporary folder stays

func (w *workspace) furnish(ctx context.Context) error {
	t := w.task
	var errs []error
	for _, dir := range []string{w.work(), w.home(), w.path("keep"), w.path("watch", "bin")} {
		errs = append(errs, os.MkdirAll(dir, 0o755))
	}
	if strings.Contains(fmt.Sprint(t.Env), "$CACHE") {
		dir, err := os.UserCacheDir()
		w.cache = filepath.Join(dir, "svm-bench")
		errs = append(errs, err, os.MkdirAll(w.cache, 0o700))
	}
	for _, f := range w.skill.Files {
		if !withheld(f.Path) {
			errs = append(errs, writeFile(filepath.Join(w.skillDir(), f.Path), f.Data, f.Executable))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.Copies)) {
		errs = append(errs, copyAll(w.work(), name, t.Copies[name]))
	}
	for name, text := range t.Files {
		dir := w.work()
		if rest, ok := strings.CutPrefix(name, "~/"); ok {
			dir, name = w.home(), rest
		}
		errs = append(errs, writeUnder(dir, name, strings.NewReader(text), strings.HasPrefix(text, "#!")))
	}
	for name, text := range t.Kept {
		errs = append(errs, writeFile(w.path("keep", name), []byte(w.place(text)), false))
	}
	errs = append(errs, writeFile(w.log(), nil, false))
	for _, program := range t.Needs {
		errs = append(errs, w.watch(program))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	setup := t.Setup
	if t.Git {
		setup = fixture.GitSetup + setup
	}
	if setup != "" {
		if ok, output, err := w.script(ctx, w.work(), "set -e\n"+setup); err != nil {
			return err
		} else if !ok {
			return ir.Errorf(ir.EUsage, "the setup of %s failed: %s", t.ID, output).Hintf("correct the task")
		}
	}
	if info, err := os.Stat(w.cwd()); err != nil || !info.IsDir() || !grant.Within(grant.Real(w.cwd()), w.work()) {
		return ir.Errorf(ir.EUsage, "%s starts in %s, which its fixtures do not make", t.ID, t.Dir).Hintf("correct the task")
	}
	return nil
}

// place puts the trial's folders where a task has their marks.
func (w *workspace) place(text string) string {
	return strings.NewReplacer(task.WorkMark, w.work(), task.KeepMark, w.path("keep")).Replace(text)
}

// withheld reports whether one of a skill's files would give away checks or the written plan.
func withheld(path string) bool {
	return path == lower.PlanFile || strings.HasSuffix(path, costSuffix) || strings.HasSuffix(path, task.FileName) || strings.HasPrefix(path, "evals/")
}

// watch puts a wrapper before a program that logs each start. Only the sandbox
// sets TMPDIR, which keeps svm's own use of a program out of the log.
func (w *workspace) watch(program string) error {
	real, err := exec.LookPath(program)
	if err != nil || program == "bash" || program == "sh" {
		return err
	}
	wrapper := fmt.Sprintf("#!/bin/sh\n[ -z \"$TMPDIR\" ] || printf '%%s %%s\\0' %s \"$*\" 2>/dev/null >>%s\nexec %s \"$@\"\n",
		shell.Quote(program), shell.Quote(w.log()), shell.Quote(real))
	// It keeps one date, or a block would take it for a program that has been upgraded.
	path, date := w.path("watch", "bin", program), time.Unix(0, 0)
	return errors.Join(writeFile(path, []byte(wrapper), true), os.Chtimes(path, date, date))
}

// commands returns the watched commands that have been started, in order.
func (w *workspace) commands() ([]string, error) {
	data, err := disk.ReadRegular(w.log(), maxLog)
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == 0 }), err
}

// variables are set and granted everywhere.
func (w *workspace) variables() map[string]string {
	variables := fixture.GitVariables("Bench")
	places := strings.NewReplacer("$CACHE", w.cache, "$WORK", w.work(), "$HOME", w.home())
	for name, value := range w.task.Env {
		variables[name] = places.Replace(value)
	}
	return variables
}

// environ returns the whole environment of a process, and the grants for its variables and the cache.
func (w *workspace) environ(path string, more map[string]string) (environ, grants []string) {
	environ = []string{"HOME=" + w.home(), "LANG=C.UTF-8", "TZ=UTC", "PATH=" + path}
	variables := w.variables()
	maps.Copy(variables, more)
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		environ, grants = append(environ, name+"="+variables[name]), append(grants, "env:"+name)
	}
	if w.cache != "" {
		grants = append(grants, "fs:"+w.cache)
	}
	return environ, grants
}

// forArm returns the environment and the grants that an arm runs with.
func (w *workspace) forArm() (environ, grants []string) {
	environ, grants = w.environ(w.path("watch", "bin")+string(filepath.ListSeparator)+os.Getenv("PATH"), nil)
	// svm starts the wrappers too, outside the sandbox, so an arm must not change them.
	grants = append(grants, "fs:"+w.path("watch")+":ro", "fs:"+w.log())
	own := w.task.Grants
	if own == nil {
		own = []string{"fs:.", "sh"}
	}
	for _, given := range own {
		path, isPath := strings.CutPrefix(given, "fs:")
		top := w.work()
		if strings.HasPrefix(path, "~") {
			top, path = w.home(), "."+path[1:]
		}
		switch local := strings.TrimSuffix(path, ":ro"); {
		case !isPath || filepath.IsAbs(path):
			grants = append(grants, given)
		case !filepath.IsLocal(local) || grant.Within(grant.Real(filepath.Join(top, local)), top): // or else a link leads it out
			grants = append(grants, "fs:"+filepath.Join(top, local)+path[len(local):])
		}
	}
	if slices.ContainsFunc(slices.Collect(maps.Keys(w.task.Files)), func(name string) bool { return strings.HasPrefix(name, "~/") }) {
		grants = append(grants, "fs:"+w.home())
	}
	return environ, grants
}

// host returns confined effects whose private home is the trial's home.
func (w *workspace) host(cwd, skillDir string, environ, caps []string) (*effects.Host, error) {
	grants, err := grant.ParseSet(caps, cwd)
	if err != nil {
		return nil, err
	}
	return effects.New(effects.Config{Grants: grants, Cwd: cwd, SkillDir: skillDir, StateDir: w.path("user"), Environ: environ})
}

// script runs the task's own bash. It is confined too, since a check may run what a model wrote.
func (w *workspace) script(ctx context.Context, dir, script string) (ok bool, output string, err error) {
	environ, grants := w.environ(os.Getenv("PATH"), map[string]string{"WORK": w.work(), "KEEP": w.path("keep"), "ANSWER": w.path("keep", "answer")})
	host, err := w.host(dir, w.skillDir(), environ, append(grants, "sh", "fs:"+w.work(), "fs:"+w.path("keep")))
	if err != nil {
		return false, "", err
	}
	defer host.Close()
	result, err := fixture.Run(ctx, host, script, scriptLimit)
	if err != nil {
		return false, "", err
	}
	return result.Code == 0, clip(cmp.Or(strings.TrimSpace(string(result.Stderr.Text+result.Stdout.Text)), fmt.Sprint("exit code ", result.Code))), nil
}

// clip keeps the end of a long output, where the error is.
func clip(text string) string {
	const most = 400
	if len(text) <= most {
		return text
	}
	return "…" + strings.ToValidUTF8(text[len(text)-most:], "")
}
