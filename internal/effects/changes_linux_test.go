package effects

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/svm/svm/vm"
)

// A tree describes each path under a folder.
type tree map[string]string

// survey describes the project. With exact, that includes times and hard links.
func (w *world) survey(exact bool) tree {
	w.Helper()
	t, firstName := tree{}, map[uint64]string{}
	w.must(filepath.WalkDir(w.cwd, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, _ := filepath.Rel(w.cwd, path)
		info, err := entry.Info()
		if err != nil {
			return err
		}
		target, _ := os.Readlink(path)
		t[name] = info.Mode().String() + target
		if !info.Mode().IsRegular() {
			return nil
		}
		if info.Mode()&0o400 == 0 {
			w.must(os.Chmod(path, 0o400))
			defer func() { w.must(os.Chmod(path, info.Mode())) }()
		}
		data, err := os.ReadFile(path)
		t[name] += fmt.Sprintf(" %d %.4x", len(data), sha256.Sum256(data))
		if inode := info.Sys().(*syscall.Stat_t).Ino; exact {
			if firstName[inode] == "" {
				firstName[inode] = name
			}
			t[name] += fmt.Sprint(" ", info.ModTime().UnixNano(), " ", firstName[inode])
		}
		return err
	}))
	return t
}

// differences lists the paths that two trees disagree about.
func differences(a, b tree) (paths []string) {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(path string) bool { return a[path] == b[path] })
}

func (w *world) sameTree(got, want tree, story []string) {
	w.Helper()
	for _, path := range differences(got, want) {
		w.Errorf("%q is %q, want %q", path, got[path], want[path])
	}
	if w.Failed() {
		w.Fatalf("after\n%s", strings.Join(story, "\n"))
	}
}

// furnish fills the project. Its few names make generated changes meet often.
func (w *world) furnish(hardLinks bool) {
	for _, name := range []string{"a", "d/a", "d/b", "d/d/a", "e/b", "e/d/b"} {
		w.put("project/"+name, "once "+name+"\n")
	}
	w.put("project/e/a", strings.Repeat("large\n", 200_000))
	w.must(os.Symlink("d/a", filepath.Join(w.cwd, "b")))
	w.must(os.Symlink("../e", filepath.Join(w.cwd, "d/e")))
	if hardLinks {
		w.must(os.Link(filepath.Join(w.cwd, "d/b"), filepath.Join(w.cwd, "e/e")))
	}
	w.Cleanup(func() {
		_ = filepath.WalkDir(w.root, func(path string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.IsDir() {
				return os.Chmod(path, 0o700)
			}
			return nil
		})
	})
}

// generateChange returns the arguments of a write or of a script. Many of its commands fail.
func generateChange(r *rand.Rand, hardLinks bool) any {
	path := func() string {
		names := []string{"d", "e", "d", "e", "a", "b"}
		parts := []string{names[r.IntN(5)], names[r.IntN(6)], names[r.IntN(6)]}
		return strings.Join(parts[:1+r.IntN(3)], "/")
	}
	if r.IntN(4) == 0 {
		return &vm.WriteArgs{Path: vm.Bytes(path()), Content: []vm.Part{{Text: vm.Bytes(fmt.Sprintln(r.Int()))}}, Append: r.IntN(2) == 0}
	}
	commands := []string{
		"echo N > P", "echo N >> P", "printf N 1<> P", "truncate -s 3 P", "sed -i 1iN P", "cp -R P Q", "touch -d 2001-01-01 P",
		"mkdir -p P", "mkdir -p P && echo N > P/a", "rm P", "rm -rf P", "rmdir P", "mv -f P Q", "mv -fT P Q", "mv -fT P Q",
		"chmod 755 P", "chmod 500 P", "chmod -R u+w,go-rx P", "test -f P && chmod 200 P", `ln -sfn "$PWD"/P Q`, "ln -s a P",
		"test -d P && echo N > P/$'odd \\xff\\n'", "test ! -e P && head -c 1100000 /dev/zero > P",
	}
	if hardLinks {
		commands = append(commands, "ln -f P Q", "ln -f P Q && echo N >> Q", "test -d P && mkfifo P/pipe")
	}
	var script string
	for range 1 + r.IntN(6) {
		script += strings.NewReplacer("$PWD", "$PWD", "P", path(), "Q", path(), "N", fmt.Sprint(r.IntN(1000))).Replace(commands[r.IntN(len(commands))]) + " || :\n"
	}
	return &vm.ShellArgs{Script: vm.Bytes(script)}
}

// seeds returns how many generated cases to try. SVM_SEEDS asks for a longer search.
func seeds(t *testing.T, usual uint64) uint64 {
	if text := os.Getenv("SVM_SEEDS"); text != "" {
		if _, err := fmt.Sscan(text, &usual); err != nil {
			t.Fatal(err)
		}
	}
	return usual
}
