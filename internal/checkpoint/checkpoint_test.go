package checkpoint

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/svm/svm/internal/testenv"
	"github.com/svm/svm/ir"
)

// Generated changes, made by real scripts, are rolled back in the tests of
// internal/effects. These cover conflicts, crashes and damage.

type fixture struct {
	testing.TB
	top, dir string
	log      *Log
	step     *Step
}

func newFixture(t testing.TB) *fixture {
	if runtime.GOOS == "windows" {
		t.Skip("these tests rename folders, which only scripts on Linux are seen to do")
	}
	top, err := filepath.EvalSymlinks(t.TempDir())
	f := &fixture{TB: t, top: top, dir: t.TempDir()}
	f.must(err)
	f.must(os.Mkdir(f.path("dir"), 0o755))
	f.put("file", "old")
	f.put("dir/inner", "old")
	f.log = Open(f.dir)
	t.Cleanup(func() { f.must(f.log.Close()) })
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) equal(got, want any) {
	f.Helper()
	if got := strings.ReplaceAll(fmt.Sprint(got), f.top+"/", ""); got != fmt.Sprint(want) {
		f.Fatalf("got %s, want %v", got, want)
	}
}

func (f *fixture) path(name string) string { return filepath.Join(f.top, name) }
func (f *fixture) put(name, text string)   { f.must(os.WriteFile(f.path(name), []byte(text), 0o644)) }

const untouched = "[dir dir/inner=old file=old]"

func (f *fixture) files() (list []string) {
	f.must(fs.WalkDir(os.DirFS(f.top), ".", func(name string, entry fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(f.path(name)); entry.Type().IsRegular() {
			name += "=" + string(text)
		}
		list = append(list, name)
		return err
	}))
	return list[1:]
}

// do runs a call, whose changes are given as in "write NAME TEXT; mkdir NAME; rm NAME; mv FROM TO".
func (f *fixture) do(call uint32, changes string) {
	f.begin(call, changes)
	_, err := f.step.End()
	f.must(err)
}

func (f *fixture) begin(call uint32, changes string) {
	var err error
	f.step, err = f.log.Begin(call, false)
	f.must(err)
	for change := range strings.SplitSeq(changes, ";") {
		words := strings.Fields(change)
		switch path := f.path(words[1]); words[0] {
		case "write":
			err = f.step.Write(path, func() error { return os.WriteFile(path, []byte(words[2]), 0o644) })
		case "mkdir":
			err = f.step.Write(path, func() error { return os.Mkdir(path, 0o755) })
		case "rm":
			err = f.step.Remove(path, func() error { return os.Remove(path) })
		case "mv":
			err = f.step.Move(path, f.path(words[2]), false, func() error { return os.Rename(path, f.path(words[2])) })
		}
		f.must(err)
	}
}

// crash abandons the log as a killed process would, some time ago.
func (f *fixture) crash(ago time.Duration) {
	close(f.log.stop)
	f.must(f.log.file.Close())
	f.must(f.log.contents.close())
	// Under another name, the log is out of reach of a last heartbeat.
	moved := filepath.Join(f.TempDir(), "moved")
	f.must(os.Rename(f.dir, moved))
	f.dir, f.log = moved, Open(moved)
	f.must(os.Chtimes(filepath.Join(moved, "log"), time.Time{}, time.Now().Add(-ago)))
}

func (f *fixture) plan(call uint32) *Plan {
	f.Helper()
	f.must(f.log.Close())
	plan, err := f.log.Plan(call)
	f.must(err)
	return plan
}

func (f *fixture) rollBack(call uint32) {
	f.Helper()
	plan := f.plan(call)
	f.equal(plan.Conflicts, "[]")
	f.must(plan.Apply(f.Context()))
}

func TestLaterEditsAreConflictsAndForceKeepsThem(t *testing.T) {
	for _, c := range []struct{ run, edit, conflicts string }{
		{"write file new", "file", "[{file was changed after the run}]"},
		{"rm file", "file", "[{file was made after the run}]"},
		{"mkdir made", "made/mine", "[{made/mine was put in a folder that the run made}]"},
		{"write dir/inner new; mv dir moved", "moved/inner", "[{moved/inner was changed after the run}]"},
		{"mv dir moved", "dir", "[{dir was made after the run}]"},
	} {
		f := newFixture(t)
		f.do(1, c.run)
		f.put(c.edit, "own") // as long as the run's text, and perhaps in the same tick of the clock
		plan := f.plan(0)
		f.equal(plan.Conflicts, c.conflicts)
		f.must(plan.Apply(t.Context()))
		f.equal(f.files(), untouched)
		kept, _ := os.ReadFile(filepath.Join(plan.Kept, f.path(c.edit)))
		f.equal(string(kept), "own")
	}
}

func TestEditsThatARollbackLeavesAloneAreNoConflict(t *testing.T) {
	f := newFixture(t)
	f.do(1, "write lock 1; rm lock; write file old; mv dir moved; write added new")
	f.put("lock", "own")
	f.put("file", "own")
	f.put("moved/inner", "own")
	f.must(os.Remove(f.path("added")))
	f.rollBack(0)
	f.equal(f.files(), "[dir dir/inner=own file=own lock=own]")
}

func TestAnEditBetweenStepsIsAConflictOnlyIfItWouldBeLost(t *testing.T) {
	f := newFixture(t)
	f.do(1, "write file one")
	f.put("file", "own")
	f.do(2, "write file two")
	f.equal(f.plan(1).Conflicts, "[{file was changed by someone else between the run's steps}]")
	f.rollBack(2)
	f.equal(f.files(), "[dir dir/inner=old file=own]")
	f.equal(f.plan(1).Conflicts, "[{file was changed by someone else between the run's steps}]")
}

func TestALinkInPlaceOfAFolderIsNotFollowed(t *testing.T) {
	f := newFixture(t)
	f.do(1, "write dir/inner new")
	f.must(os.Rename(f.path("dir"), f.path("elsewhere")))
	f.must(os.Symlink("elsewhere", f.path("dir")))
	plan := f.plan(0)
	f.equal(plan.Conflicts, "[{dir is no longer a folder}]")
	f.must(plan.Apply(t.Context()))
	f.equal(f.files(), "[dir elsewhere elsewhere/inner=new file=old]")
	f.equal(len(plan.Remarks), 1)
}

func TestChangesNameFilesWhereTheyComeBack(t *testing.T) {
	f := newFixture(t)
	f.do(1, "mv dir moved; rm moved/inner; write added new")
	f.equal(f.plan(0).Changes, "[{added removed } {dir moved moved} {dir/inner restored }]")
}

func TestOverlappingStepsShareAFolder(t *testing.T) {
	f := newFixture(t)
	f.do(2, "mkdir out; write out/second 2")
	f.do(1, "write out/first 1")
	f.rollBack(2)
	f.equal(f.files(), "[dir dir/inner=old file=old out out/first=1]")
	f.rollBack(1)
	f.equal(f.files(), untouched)
}

func TestACrashedRunRollsBack(t *testing.T) {
	f := newFixture(t)
	f.begin(1, "write file new; mv dir moved; rm moved/inner")
	f.must(f.log.write([]byte(`{"op":"save","pa`)))
	f.crash(0)
	f.rollBack(0)
	f.equal(f.files(), untouched)

	f.begin(2, "write file new")
	f.crash(time.Hour)
	f.equal(f.plan(0).Conflicts, "[{file was changed after the run}]")
}

func TestACrashInsideAMoveIsSettled(t *testing.T) {
	for _, happened := range []bool{false, true} {
		f := newFixture(t)
		f.begin(1, "write file new")
		func() {
			defer func() { _ = recover() }()
			_ = f.step.Move(f.path("dir"), f.path("moved"), false, func() error {
				if happened {
					f.must(os.Rename(f.path("dir"), f.path("moved")))
				}
				panic("killed")
			})
		}()
		f.crash(0)
		f.rollBack(0)
		f.equal(f.files(), untouched)
	}
}

// A fuse is a context that ends once it has been asked a number of times.
type fuse struct {
	context.Context
	left int
}

func (f *fuse) Err() error {
	if f.left--; f.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestARollbackCanStopAnywhereAndBeRepeated(t *testing.T) {
	for at, stopped := 0, true; stopped; at++ {
		f := newFixture(t)
		f.do(1, "write dir/inner new; mkdir made; mv dir made/moved; mv file made/moved/file")
		f.do(2, "mkdir file; write file/x 1; mv made dir; rm dir/moved/inner")
		stopped = f.plan(0).Apply(&fuse{t.Context(), at}) != nil
		if at%2 == 0 {
			f.crash(0)
		}
		f.rollBack(0)
		f.equal(f.files(), untouched)
	}
}

func TestDamageIsReportedBeforeAnythingChanges(t *testing.T) {
	for name, text := range map[string]string{"pack": "bad", "log": "svm checkpoints 2\n"} {
		f := newFixture(t)
		f.do(1, "write file new")
		f.must(f.log.Close())
		f.must(os.WriteFile(filepath.Join(f.dir, name), []byte(text), 0o600))
		_, err := f.log.Plan(0)
		f.equal(ir.AsError(err, "").Code, ir.EStore)
	}
}

func TestStagedSumSeesOnlyWhatIsStaged(t *testing.T) {
	testenv.Need(t, "git")
	for _, format := range []string{"sha1", "sha256"} {
		f := newFixture(t)
		git := func(args ...string) string {
			cmd := exec.Command("git", args...)
			cmd.Dir, cmd.Env = f.top, []string{"GIT_CONFIG_NOSYSTEM=1"}
			f.must(cmd.Run())
			index, _ := os.ReadFile(f.path(".git/index"))
			for size := range index {
				if size < 20 && stagedSum(index[:size]) != "" {
					t.Errorf("%d bytes pass for an index", size)
				}
			}
			return stagedSum(index)
		}
		git("init", "--object-format="+format)
		git("add", "-N", "dir")
		added := git("add", "file")
		f.must(os.Chtimes(f.path("file"), time.Time{}, time.Unix(9, 0)))
		f.equal(git("status"), added)
		f.put("file", "new")
		f.equal(added != "" && git("add", "file") != added, true)
	}
}

func FuzzStagedSum(f *testing.F) {
	f.Add([]byte("DIRC\x00\x00\x00\x02\x00\x00\x00\x01" + strings.Repeat("\x00", 61) + "\x01a\x00"))
	f.Fuzz(func(t *testing.T, index []byte) {
		if stagedSum(index) != "" && !strings.HasPrefix(string(index), "DIRC") {
			t.Error("it passed for an index")
		}
	})
}

// A log that is accepted, however damaged, describes a tree.
func FuzzLog(f *testing.F) {
	const move = `{"op":"save","path":"/a/b","state":{"kind":"file","links":2}}
{"op":"left","path":"/a/b","state":{}}
{"op":"move","path":"/a","to":"%s","state":{}}
{"op":"moved"}
{"op":"undoing","undoes":[0]}
`
	f.Add(fmt.Sprintf(move, "/c"))
	f.Add(fmt.Sprintf(move, "/a/b"))
	f.Fuzz(func(t *testing.T, records string) {
		l := Open("")
		if l.read(strings.NewReader(header+records)) != nil {
			return
		}
		for _, r := range l.records {
			for n, depth := r.node, 0; n != nil && n != l.root; n, depth = n.parent, depth+1 {
				if depth > len(records) || n.parent.children[n.name] != n {
					t.Fatalf("record %d is not in the tree", r.index)
				}
			}
		}
	})
}

// BenchmarkGrowth records a step's changes, and plans and performs their rollback.
func BenchmarkGrowth(b *testing.B) {
	for shape, change := range map[string]string{"writes": "write f%d new;", "moves": "mkdir a%d; mv a%[1]d b%[1]d; mv dir c%[1]d; mv c%[1]d dir;", "renames": "mv old%d new%[1]d;"} {
		for _, scale := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%dx", shape, scale), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					f := newFixture(b)
					var changes strings.Builder
					for i := range 100 * scale {
						f.must(os.Mkdir(f.path(fmt.Sprint("old", i)), 0o755))
						fmt.Fprintf(&changes, change, i)
					}
					f.do(1, strings.TrimSuffix(changes.String(), ";"))
					plan, err := f.log.Plan(0)
					f.must(err)
					f.must(plan.Apply(b.Context()))
				}
			})
		}
	}
}
