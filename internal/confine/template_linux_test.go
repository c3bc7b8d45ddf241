//go:build amd64 || arm64

package confine

import (
	"fmt"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// Steps copy their mounts from a template, and must not be able to tell.
func TestLaterStepsSeeReplacedFiles(t *testing.T) {
	eachTier(t, func(t *testing.T, opts Options) {
		f := newFixture(t, opts)
		f.write("single", "first\n", "work/hidden", "SECRET\n", "work/vault/key", "SECRET\n")
		f.paths.Read = append(f.paths.Read, f.root+"/single", f.root+"/late")
		f.paths.Hide = append(f.paths.Hide, f.work+"/hidden", f.work+"/vault", f.work+"/unborn")
		must := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
		}
		for _, c := range []struct {
			change      func()
			works, shut string
		}{
			{func() {}, "grep -q first ../single", "cat hidden"},
			{func() {
				f.write("draft", "second\n")
				must(os.Rename(f.root+"/draft", f.root+"/single"))
			}, "grep -q second ../single", "cat hidden"},
			{func() {
				must(os.Rename(f.root+"/ro", f.root+"/away"))
				f.write("ro/file", "new\n", "away/key", "SECRET\n")
			}, "grep -q new ../ro/file", "cat ../ro/key"},
			{func() {
				must(os.Remove(f.work + "/hidden"))
				f.write("work/hidden", "SECRET\n")
			}, "cat file", "cat hidden"},
			{func() {
				must(os.Rename(f.work+"/vault", f.root+"/out/vault"))
				f.write("work/vault/key", "SECRET\n")
			}, "cat file", "cat vault/key"},
			{func() { f.write("late/file", "") }, "cat ../late/file", "cat hidden"},
			{func() { f.write("work/unborn", "SECRET\n") }, "cat file", "cat unborn"},
		} {
			c.change()
			f.succeeds(c.works)
			f.fails(c.shut)
		}
	})
}

func TestStepsShareATemplateButNotTheirOwnMounts(t *testing.T) {
	f := newFixture(t, Options{Tier: Full})
	f.succeeds("touch /dev/shm/left")
	kept := f.system.templates.kept[0]
	if f.succeeds("test ! -e /dev/shm/left"); f.system.templates.kept[0] != kept {
		t.Error("the second step made a template of its own")
	}
	for _, point := range []string{"/proc", "/dev/pts", "/dev/shm"} {
		if f.succeeds("stat -c %d "+point) == fmt.Sprintln(kept.markAt(point).shown.device) {
			t.Errorf("%s is the template's", point)
		}
	}
	for i := range 2 * maxTemplates {
		name := fmt.Sprint("view", i)
		f.write(name+"/file", "")
		f.paths.Read = []string{f.root + "/" + name}
		f.succeeds("test -e ../" + name + "/file; test ! -e ../ro")
	}
	if n := len(f.system.templates.kept); n != maxTemplates {
		t.Errorf("%d templates are kept", n)
	}
}

func TestAGrantInSharedMemory(t *testing.T) {
	f := newFixture(t, Options{Tier: Full})
	dir, err := os.MkdirTemp("/dev/shm", "svm-test-")
	if err != nil {
		t.Skip(err)
	}
	defer os.RemoveAll(dir)
	f.paths.Write = append(f.paths.Write, dir)
	f.succeeds("echo a > " + dir + "/file")
	if err := unix.Access(dir+"/file", unix.R_OK); err != nil {
		t.Error(err)
	}
}

func TestAStepUsesWhatWasPrepared(t *testing.T) {
	f := newFixture(t, Options{Tier: Full})
	f.Prepare(f.paths, f.work)
	prepared := f.system.templates.kept[0]
	if f.succeeds("cat file"); f.system.templates.kept[0] != prepared {
		t.Error("the step made a template of its own")
	}
}
