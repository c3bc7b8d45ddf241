package effects

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/svm/svm/internal/checkpoint"
	"github.com/svm/svm/internal/confine"
	"github.com/svm/svm/internal/confine/confinetest"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

func newRecordedWorld(t *testing.T) *world {
	w := newWorld(t)
	w.config.CheckpointDir = filepath.Join(w.config.StateDir, "checkpoints")
	return w
}

// rollBack undoes a call and all later ones, none of which may be in conflict.
func (w *world) rollBack(call uint32, story ...string) *checkpoint.Plan {
	w.Helper()
	log := checkpoint.Open(w.config.CheckpointDir)
	defer log.Close()
	plan, err := log.Plan(call)
	w.must(err)
	if len(plan.Conflicts) == 0 {
		err = plan.Apply(w.Context())
	}
	if err != nil || len(plan.Conflicts) > 0 {
		w.Fatalf("back to call %d: %v, %v, after\n%s", call, err, plan.Conflicts, strings.Join(story, "\n"))
	}
	return plan
}

func TestUndoGeneratedChanges(t *testing.T) {
	needShell(t)
	for seed := range seeds(t, 8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r, w := rand.New(rand.NewPCG(seed, 7)), newRecordedWorld(t)
			w.furnish(true)
			const calls = 10
			var before []tree
			var story []string
			c := w.host("fs:.", "sh")
			for call := range uint32(calls) {
				if r.IntN(4) == 0 { // another sitting
					w.must(c.Close())
					c = w.host("fs:.", "sh")
				}
				args := generateChange(r, true)
				before, story = append(before, w.survey(true)), append(story, fmt.Sprintf("%d: %v", call, args))
				c.call.ID = call
				if _, err := c.do(args); err != nil && ir.AsError(err, "").Code == ir.EStore {
					t.Fatal(err)
				}
			}
			w.must(c.Close())
			for call := calls; call > 0; {
				call = r.IntN(call)
				story = append(story, fmt.Sprint("back to ", call))
				w.equal(w.rollBack(uint32(call), story...).Remarks, "[]")
				w.sameTree(w.survey(true), before[call], story)
			}
			w.equal(w.rollBack(0).Changes, "[]")
		})
	}
}

func TestUndoMappedWritesExchangesAndAttributes(t *testing.T) {
	needShell(t, "python3")
	w := newRecordedWorld(t)
	w.furnish(true)
	c := w.host("fs:.", "sh")
	const attrs = `python3 -c 'import os; print(sorted((n, os.getxattr("a", n)) for n in os.listxattr("a") if n.startswith("user.")))'`
	c.sh(`python3 -c 'import os; os.setxattr("a", "user.kept", b"1")' || :`)
	before, attrsBefore := w.survey(true), c.sh(attrs)
	c.call.ID = 1
	c.sh(`python3 - <<'END'
import contextlib, ctypes, mmap, os
with open("e/a", "r+b") as f, mmap.mmap(f.fileno(), 0) as m:
    m[:5] = b"LARGE"
with contextlib.suppress(OSError):
    os.removexattr("a", "user.kept")
    os.setxattr("a", "user.added", b"2")
assert ctypes.CDLL(None).renameat2(-100, b"d", -100, b"e", 2) == 0
os.chmod("d/d", 0)
END`)
	w.must(c.Close())
	w.rollBack(1)
	w.sameTree(w.survey(true), before, nil)
	w.equal(w.host("fs:.", "sh").sh(attrs), attrsBefore)
}

func TestUndoWhatAServiceWroteToAnOpenFile(t *testing.T) {
	needShell(t)
	w := newRecordedWorld(t)
	c := w.host("fs:.", "sh")
	c.sh(`mkfifo "$HOME"/in "$HOME"/out`)
	c.call.ID = 1
	_, err := c.run(vm.ShellArgs{Background: true, Script: `exec >> log; while read -r line < "$HOME"/in; do echo "$line"; echo > "$HOME"/out; done`})
	w.must(err)
	for _, word := range []string{"two", "three"} {
		c.call.ID++
		c.sh(`echo ` + word + ` > "$HOME"/in; cat "$HOME"/out`)
	}
	w.must(c.Close())
	w.equal(w.get("project/log"), "two\nthree\n")
	w.rollBack(3)
	w.equal(w.get("project/log"), "two\n")
	w.rollBack(0)
	w.equal(len(w.survey(false)), 2)
}

func TestUndoFollowsNoPlantedLink(t *testing.T) {
	needShell(t)
	w := newRecordedWorld(t)
	w.put("project/dir/private", "the project's\n")
	before := w.survey(true)
	c := w.host("fs:.", "sh")
	c.sh("rm -r dir readme; ln -s ../outside dir; ln -s ../outside/private readme")
	w.must(c.Close())
	w.rollBack(0)
	w.sameTree(w.survey(true), before, nil)
	w.equal(w.get("outside/private"), "private words\n")
}

func TestUndoRemovesGrantsThatWereMade(t *testing.T) {
	needShell(t)
	w := newRecordedWorld(t)
	before := w.survey(true)
	c := w.host("fs:./out/deep", "fs:./unused", "fs:./one.txt", "sh")
	c.sh("echo 1 > out/deep/file; echo 2 > one.txt")
	w.must(c.Close())
	w.rollBack(0)
	w.sameTree(w.survey(true), before, nil)
}

func TestUndoListsWhatItCannot(t *testing.T) {
	needShell(t, "curl")
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	w, address := newRecordedWorld(t), server.Listener.Addr().String()
	c := w.host("fs:.", "sh", "net:"+address)
	c.sh("curl -s " + server.URL)
	w.must(c.Close())

	c = w.host("fs:.", "sh")
	c.newSandbox = func(o confine.Options) (*confine.Sandbox, error) {
		o.Tier = confine.Unconfined
		return confine.New(o)
	}
	c.call.ID = 1
	c.sh("echo unseen > readme")
	w.must(c.Close())
	remarks := w.rollBack(0).Remarks
	if len(remarks) != 2 || remarks[0].What != "a connection to "+address || remarks[1].Kind != checkpoint.Unobserved {
		t.Errorf("got %+v", remarks)
	}
}

func TestUndoableOrNotAtAll(t *testing.T) {
	needShell(t)
	w := newRecordedWorld(t)
	w.put("store/run/checkpoints", "a file where the folder should be")
	c := w.host("fs:.", "sh")
	w.refused(c.write("readme", "lost"), ir.EStore)
	_, err := c.try("echo lost > readme || :")
	w.refused(err, ir.EStore)
	w.equal(w.get("project/readme"), "hello\n")
}

func TestAsOrdinaryUserUndoAndDryRun(t *testing.T) { confinetest.AsNobody(t, "^Test(Undo|DryRun)") }

// BenchmarkCheckpoint measures a step that edits one file, with and without
// checkpoints, alone in its folder and beside 100,000 others.
func BenchmarkCheckpoint(b *testing.B) {
	for _, files := range []int{0, 100_000} {
		cwd := b.TempDir()
		for i := range files {
			if err := os.WriteFile(filepath.Join(cwd, fmt.Sprint(i)), nil, 0o644); err != nil {
				b.Fatal(err)
			}
		}
		for _, step := range []struct {
			name string
			args any
		}{
			{"write", &vm.WriteArgs{Path: "file", Content: []vm.Part{{Text: "x"}}, Append: true}},
			{"script", &vm.ShellArgs{Script: "echo $RANDOM > file"}},
		} {
			for _, on := range []bool{false, true} {
				b.Run(fmt.Sprintf("files=%d/%s/checkpoints=%t", files, step.name, on), func(b *testing.B) {
					config := Config{Cwd: cwd}
					if config.Grants, _ = grant.ParseSet([]string{"fs:.", "sh"}, cwd); on {
						config.CheckpointDir = b.TempDir()
					}
					h, err := New(config)
					if err != nil {
						b.Fatal(err)
					}
					defer h.Close()
					for id := uint32(1); b.Loop(); id++ {
						if id%100 == 0 { // so that the file stays small
							_ = os.Remove(filepath.Join(cwd, "file"))
						}
						if _, err := h.Perform(b.Context(), &vm.Call{ID: id, Args: step.args, Step: &ir.StepInfo{Parent: -1}}); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		}
	}
}
