//go:build unix

package skill

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/svm/svm/internal/testenv"
	"github.com/svm/svm/ir"
)

// folder makes a tree. A content of "-> x" makes a link, and "|" a pipe.
func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		name = filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(name), 0o755)
		switch target, isLink := strings.CutPrefix(content, "-> "); {
		case err != nil:
		case isLink:
			err = os.Symlink(strings.ReplaceAll(target, "ROOT", dir), name)
		case content == "|":
			err = syscall.Mkfifo(name, 0o644)
		default:
			err = os.WriteFile(name, []byte(content), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func paths(s *Skill) (all []string) {
	for _, f := range s.Files {
		all = append(all, f.Path)
	}
	return all
}

func TestWhatIsPacked(t *testing.T) {
	const wasm = "\x00asm\x01\x00\x00\x00"
	dir := folder(t, map[string]string{
		"private.txt": "x", "s/SKILL.md": plain, "s/lib/a.py": "x", "s/.env.example": "x", "s/other.wasm": wasm,
		"s/same": "-> lib/a.py", "s/absolute": "-> ROOT/s/lib/a.py", "s/twin": "-> lib",
		"s/out": "-> ../private.txt", "s/up": "-> ..", "s/lib/round": "-> ..", "s/l1": "-> l2", "s/l2": "-> l1", "s/pipe": "|",
		"s/.env": "x", "s/.env.local": "x", "s/keys": "-> .env", "s/.git/config": "x", "s/node_modules/a.js": "x",
		"s/py/pyvenv.cfg": "x", "s/lib/__pycache__/a.pyc": "x", "s/built.wasm": wasm + "\x00\x08\x07svm.abi",
	})
	s, err := Load(filepath.Join(dir, "s"))
	if err != nil {
		t.Fatal(err)
	}
	if want := []string{".env.example", "SKILL.md", "absolute", "lib/a.py", "other.wasm", "same", "twin/a.py"}; !slices.Equal(paths(s), want) {
		t.Errorf("got %q, want %q", paths(s), want)
	}
	for _, want := range []string{"out is not packed: it is a link that leaves", "up is not", "lib/round is not", "l1 is not packed: it is a broken link, or part of a loop", "pipe is not", ".env is not", "keys is not"} {
		if !strings.Contains(remarks(s), want) {
			t.Errorf("nothing says %q in:\n%s", want, remarks(s))
		}
	}
}

func TestWaysToNameASkill(t *testing.T) {
	dir := folder(t, map[string]string{"dotfiles/one/skill.md": "Body.", "dotfiles/one/x.txt": "x", "skills": "-> dotfiles", "dotfiles/again": "-> ..", "one.md": "Body."})
	for name, want := range map[string][]string{"skills/one": {MainFile, "x.txt"}, "skills/one/skill.md": {MainFile, "x.txt"}, "one.md": {MainFile}} {
		s, err := Load(filepath.Join(dir, name))
		if err != nil || s.Name != "one" || !slices.Equal(paths(s), want) || strings.Contains(remarks(s), "rename it") != (name != "one.md") {
			t.Errorf("%s: got %+v, %v", name, s, err)
		}
	}
	if found := Find(filepath.Join(dir, "skills"), filepath.Join(dir, "dotfiles")); !slices.Equal(found, []string{filepath.Join(dir, "skills/one")}) {
		t.Errorf("found %q", found)
	}
}

func TestFoldersThatAreRefused(t *testing.T) {
	for _, c := range []struct {
		files       map[string]string
		code, words string
	}{
		{map[string]string{"x": ""}, ir.ESkill, "no such file"},
		{map[string]string{"s": "|"}, ir.ESkill, "not a skill"},
		{map[string]string{"s/SKILL.md": "|"}, ir.ESkill, "pipe"},
		{map[string]string{"s/SKILL.md": "-> SKILL.md"}, ir.ESkill, "loop"},
		{map[string]string{"s/SKILL.md": "-> ../a.md", "a.md": plain}, ir.ESkill, "leaves the skill's folder"},
		{map[string]string{"s/SKILL.md.txt": plain}, ir.ESkill, "rename SKILL.md.txt"},
		{map[string]string{"s/inner/SKILL.md": plain}, ir.ESkill, "s/inner"},
		{map[string]string{"s/SKILL.md": plain, "s/" + strings.Repeat("d/", maxDepth) + "x": ""}, ir.ELimit, "32 deep"},
	} {
		_, err := Load(filepath.Join(folder(t, c.files), "s"))
		wantError(t, err, c.code, c.words)
	}

	dir := folder(t, map[string]string{MainFile: plain, "big": ""})
	if err := os.Truncate(filepath.Join(dir, "big"), maxFileSize+1); err != nil {
		t.Fatal(err)
	}
	_, err := Load(dir)
	wantError(t, err, ir.ELimit, "big: a skill's file may hold at most 32 MiB")
}

func TestLinksCannotMultiplyFiles(t *testing.T) {
	files := map[string]string{MainFile: plain, "p/x": ""}
	for c := 'a'; c < 'p'; c++ {
		files[string(c)+"/1"], files[string(c)+"/2"] = "-> ../"+string(c+1), "-> ../"+string(c+1)
	}
	_, err := Load(folder(t, files))
	wantError(t, err, ir.ELimit, "10000 files")
}

func TestCorpusLayout(t *testing.T) {
	for _, dir := range Find(testenv.Corpus(t)) {
		s, err := Load(dir)
		if err != nil {
			t.Fatal(err)
		}
		checkLayout(t, s)
	}
}

func TestScriptsStayRunnable(t *testing.T) {
	s, err := Load(folder(t, map[string]string{
		"SKILL.md": "# Scripts\n", "tool": "\ufeff#!/bin/sh\r\necho\r\n", "plain.sh": "echo\r\n", "rows.csv": "a\r\n",
	}))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []ir.File{
		{Path: "tool", Data: []byte("#!/bin/sh\necho\n"), Executable: true},
		{Path: "plain.sh", Data: []byte("echo\n")},
		{Path: "rows.csv", Data: []byte("a\r\n")},
	} {
		if !slices.ContainsFunc(s.Files, func(f ir.File) bool {
			return f.Path == want.Path && string(f.Data) == string(want.Data) && f.Executable == want.Executable
		}) {
			t.Errorf("%s is not packed as %q, executable: %t", want.Path, want.Data, want.Executable)
		}
	}
}
