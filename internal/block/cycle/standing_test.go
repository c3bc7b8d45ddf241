package cycle

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/svm/svm/internal/block/shelf"
	"github.com/svm/svm/vm"
)

func TestWhatRetiresAVersion(t *testing.T) {
	for _, c := range []struct{ from, events, want string }{
		{shelf.Promoted, "hfhhfh", shelf.Promoted},
		{shelf.Promoted, "hfhhfhf", shelf.Retired},
		{shelf.Promoted, "fhhhhhhhhfhf", shelf.Promoted},
		{shelf.Promoted, "hhhhddhdd", shelf.Promoted},
		{shelf.Promoted, "hhhhddd", shelf.Retired},
		{shelf.Promoted, "hmhmhm", shelf.Promoted},
		{shelf.Promoted, "hmhmdm", shelf.Retired},
		{shelf.Promoted, "?", shelf.Promoted},
		{shelf.Promoted, "??", shelf.Retired},
		{shelf.Probation, "hh", shelf.Probation},
		{shelf.Probation, "hhh", shelf.Promoted},
		{shelf.Probation, "hhf", shelf.Retired},
		{shelf.Probation, "?", shelf.Retired},
	} {
		for _, pinned := range []bool{false, c.from == shelf.Promoted} {
			good, s := &shelf.Standing{State: shelf.Superseded, Good: true}, &shelf.Standing{State: c.from, Pinned: pinned}
			b := &shelf.Block{Versions: []*shelf.Standing{good, {State: shelf.Superseded}, s}}
			for _, event := range c.events {
				if event == '?' {
					doubt(b, s, "")
				} else {
					note(b, s, string(event))
				}
			}
			want, wantActive := c.want, s
			if pinned {
				want = shelf.Promoted
			} else if want == shelf.Retired {
				wantActive = good
			}
			if s.State != want || active(b) != wantActive {
				t.Errorf("%v, pinned %t: it is %s, and %+v is active", c, pinned, s.State, active(b))
			}
		}
	}
}

func TestProjects(t *testing.T) {
	root := t.TempDir()
	t.Setenv("HOME", filepath.Join(root, "home"))
	t.Setenv("USERPROFILE", filepath.Join(root, "home"))
	for name, text := range map[string]string{
		"a/.git/config": "[remote \"origin\"]\n\turl = https://example.com/a.git\n", "a/sub/file": "",
		"clone/.git/config": "[core]\n[remote \"up\"]\r\n\turl=https://example.com/a\r\n",
		"b/.git/config":     "[submodule \"a\"]\n\turl = https://example.com/a\n", "b/.git/worktrees/w/commondir": "../..\n",
		"tree/.git":        "gitdir: ../b/.git/worktrees/w\n",
		"home/.git/config": "", "home/x/file": "", "home/y/file": "",
	} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal(name, err)
		}
	}
	for pair, same := range map[[2]string]bool{
		{"a", "a/sub"}: true, {"a", "clone"}: true, {"b", "tree"}: true, {"a", "b"}: false, {"home/x", "home/y"}: false,
	} {
		if got := projectOf(filepath.Join(root, pair[0])).id == projectOf(filepath.Join(root, pair[1])).id; got != same {
			t.Errorf("%v: same is %t", pair, got)
		}
	}
}

func TestAVersionTakesFourCharacters(t *testing.T) {
	c := Open(t.TempDir(), vm.Options{})
	if err := c.shelf.Update(shelf.Slot{}, func(e *shelf.Edit) error {
		e.Blocks = []*shelf.Block{{Name: "b", Versions: []*shelf.Standing{{ID: "3f2a9c"}}}}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	for reference, found := range map[string]bool{"b": true, "3f2a": true, "block:3f2a": true, "3f2": false, "block:": false} {
		if _, err := c.find(reference); (err == nil) != found {
			t.Errorf("%s: %v", reference, err)
		}
	}
}
