package skilltest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/evidence"
	"github.com/svm/svm/internal/evidence/fromrun"
	"github.com/svm/svm/internal/judge"
	"github.com/svm/svm/internal/shell"
	"github.com/svm/svm/internal/skilltest/assertion"
	"github.com/svm/svm/ir"
)

const maxGraderBytes = 64 << 20

// readGraders returns every file under graders/, by its path from there. They
// are read once, so the bytes that are hashed are the bytes that run.
func (s *suite) readGraders() (map[string][]byte, error) {
	graders, size := map[string][]byte{}, 0
	err := fs.WalkDir(s.root.FS(), gradersFolder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == gradersFolder && errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return s.unreadable(name, err)
		case isClutter(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case isClutter(entry.Name()) || entry.IsDir():
			return nil
		}
		data, err := readFile(s.root, name, maxFile)
		if size += len(data) + len(name); size > maxGraderBytes {
			err = ir.Errorf(ir.ELimit, "the graders are over the limit of 64 MiB").Hintf("keep large files in a fixture")
		}
		if err != nil {
			return s.unreadable(name, err)
		}
		graders[strings.TrimPrefix(name, gradersFolder+"/")] = data
		return nil
	})
	return graders, err
}

// graderText returns a grader in UTF-8 with plain line ends. To bash a carriage
// return is part of a word, so a test that should fail could pass.
func (t *tester) graderText(name string) []byte {
	return bytes.ReplaceAll(disk.Text(t.graders[name]), []byte("\r\n"), []byte("\n"))
}

// grade runs a grader on a case that has ended.
func (t *tester) grade(ctx context.Context, w *workspace, attempt *evidence.Attempt, name string) (verdict, why string) {
	if !t.pinned {
		return assertion.Unknown, "the graders are not the pinned ones, so none was run"
	}
	run := t.runScript
	if strings.EqualFold(path.Ext(name), ".md") {
		run = t.askJudge
	}
	switch passed, why, err := run(ctx, w, attempt, name); {
	case err != nil:
		return assertion.Unknown, err.Error()
	case passed:
		return assertion.Pass, why
	default:
		return assertion.Fail, why
	}
}

// runScript lays the graders out only now, when no process of the run is left to see them.
func (t *tester) runScript(ctx context.Context, w *workspace, attempt *evidence.Attempt, name string) (bool, string, error) {
	dir, err := os.MkdirTemp(w.dir, "grading-")
	if err != nil {
		return false, "", err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return false, "", err
	}
	defer root.Close()
	data, err := json.Marshal(attempt)
	err = errors.Join(err, place(root, "evidence.json", data))
	for file, data := range t.graders {
		if file == name {
			data = t.graderText(name)
		}
		err = errors.Join(err, place(root, path.Join(gradersFolder, file), data))
	}
	if err != nil {
		return false, "", err
	}
	script := shell.Quote(filepath.Join(dir, gradersFolder, name))
	if !bytes.HasPrefix(t.graderText(name), []byte("#!")) {
		script = "bash -e " + script
	}
	variables := map[string]string{"EVIDENCE": filepath.Join(dir, "evidence.json"), "GRADERS": filepath.Join(dir, gradersFolder)}
	code, output, err := w.script(ctx, script, dir, variables)
	const cannotRun, notFound = 126, 127
	why := strings.TrimSuffix(fmt.Sprintf("it exited with %d: %s", code, output), ": ")
	if code == cannotRun || code == notFound {
		err = errors.New(why)
	}
	return code == 0, why, err
}

// askJudge puts a claim in prose to a model that had no part in the run.
func (t *tester) askJudge(ctx context.Context, w *workspace, attempt *evidence.Attempt, name string) (bool, string, error) {
	if t.judge == nil {
		return false, "", errors.New("a model grades this; name one with --judge")
	}
	for _, call := range attempt.Calls {
		if by := strings.TrimPrefix(call.By, byRecorded); fromrun.IsModel(by) && sameModel(by, t.Judge) {
			return false, "", fmt.Errorf("%s answered in this run, and may not grade it; name another --judge", by)
		}
	}
	task, _ := json.Marshal(w.c.Input) // it was parsed from JSON
	holds, why, err := judge.Holds(ctx, t.judge, judge.Work{Task: string(task), Answer: string(attempt.Output), Files: judge.Files(w.cwd())}, string(t.graderText(name)))
	return holds, fmt.Sprintf("judged by %s: %.400s", t.Judge, why), err
}

// sameModel goes by names, whatever the provider, spelling and dated version.
// An agent's bare name, such as claude, may mean any model that starts with it.
func sameModel(a, b string) bool {
	tag := regexp.MustCompile(`[-@](\d{8}|\d{4}-\d\d-\d\d|latest)$|:(latest|free|beta)$`)
	plain := func(name string) string { return slug(tag.ReplaceAllString(strings.ToLower(path.Base(name)), "")) }
	covers := func(agent, model string) bool {
		return !strings.Contains(agent, "/") && strings.Contains(strings.ToLower(model), strings.ToLower(agent))
	}
	return plain(a) == plain(b) || covers(a, b) || covers(b, a)
}
