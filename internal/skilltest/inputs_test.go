package skilltest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/skilltest/assertion"
	"github.com/svm/svm/internal/skilltest/casefile"
	"github.com/svm/svm/internal/testenv"
	"github.com/svm/svm/ir"
)

func TestFilesPastTheirLimitAreRefused(t *testing.T) {
	for name, limit := range map[string]int64{"more.yaml": casefile.MaxBytes, "floor.json": maxFile, "graders/g.sh": maxFile} {
		p := newProject(t, "steps: [{set: 1}]", "cases: [{name: a, expect: [output: 1]}]")
		p.write("skill/skill.tests/"+name, "")
		if err := os.Truncate(filepath.Join(p.dir, "skill/skill.tests", name), limit+1); err != nil {
			t.Fatal(err)
		}
		_, err := Test(t.Context(), p.runner, Options{Skill: runner.Ref{Path: filepath.Join(p.dir, "skill")}})
		if e := ir.AsError(err, ""); err == nil || e.Code != ir.ELimit || e.Hint == "" || !strings.HasSuffix(filepath.ToSlash(e.File), name) {
			t.Errorf("%s: %+v", name, err)
		}
	}
	if err := (&suite{}).write("floor.json", make([]byte, maxFile+1)); ir.AsError(err, "").Code != ir.ELimit {
		t.Errorf("a floor that could not be read again: %v", err)
	}
}

func TestAMisspeltReplyIsNoDenial(t *testing.T) {
	for reply, verdict := range map[string]string{"Deny": assertion.Pass, "no": assertion.Pass, "Approve": assertion.Fail, "aprove": assertion.Unknown} {
		p := newProject(t, "steps: [{confirm: 'Go on?'}]", "cases: [{name: a, replies: ["+reply+"], expect: [error: E_DENIED]}]")
		p.expect(Options{}, verdict, "")
	}
}

func TestAGraderThatWindowsSaved(t *testing.T) {
	testenv.Need(t, "bash")
	for _, start := range []string{"", "\uFEFF#!/bin/sh\r\n"} {
		p := newProject(t, "steps: [{set: 1}]", "cases: [{name: a, files: {left: x}, expect: [grader: tidy.sh]}]")
		p.write("skill/skill.tests/graders/tidy.sh", start+"test ! -e left\r\n")
		p.expect(Options{Pin: true}, assertion.Fail, "it exited with 1")
	}
}

func TestAFileThatCannotBeLookedForIsNotGone(t *testing.T) {
	p := newProject(t, "steps: [{set: 1}]", "cases: [{name: a, fixture: f, expect: [file: {path: out/x, exists: false}]}]")
	p.write("skill/skill.tests/fixtures/f/a", "")
	p.expect(Options{}, assertion.Pass, "")
	if err := os.Symlink(p.dir, filepath.Join(p.dir, "skill/skill.tests/fixtures/f/out")); err != nil {
		t.Skip(err)
	}
	p.expect(Options{}, assertion.Unknown, "cannot be read")
}

func TestAModuleHasNoTests(t *testing.T) {
	p := newProject(t, "", "")
	p.write("s.wasm", "")
	if _, err := folderOf(filepath.Join(p.dir, "s.wasm")); err == nil || !strings.Contains(err.Error(), "is a module") {
		t.Error(err)
	}
}
