//go:build unix

package tree

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/svm/svm/fleet/internal/blob"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return dir
}

func describe(dir string) (text string) {
	_ = filepath.WalkDir(dir, func(path string, e fs.DirEntry, _ error) error {
		content, _ := os.Readlink(path)
		if e.Type().IsRegular() {
			content = string(must(os.ReadFile(path)))
		}
		if path != dir && e.Type()&fs.ModeNamedPipe == 0 {
			text += fmt.Sprintf("%q %v %q\n", path[len(dir):], must(e.Info()).Mode(), content)
		}
		return nil
	})
	return text
}

const sample = `mkdir -p a/b empty gone; echo 1 > a/b/one; echo 2 > 'a/with space é'; : > nothing; echo x > run; chmod 755 run; echo g > gone/g
ln -s a/b near; ln -s /nowhere far; mkfifo pipe; echo f > turns`

func TestFolderComesBackAsItWas(t *testing.T) {
	ctx, store := t.Context(), t.TempDir()
	blobs := must(blob.Open(ctx, store))
	from, to := &Folder{Dir: sh(t, t.TempDir(), sample)}, &Folder{Dir: t.TempDir()}
	h := must(from.Store(ctx, blobs))
	if err := to.Restore(ctx, blobs, h); err != nil || describe(to.Dir) != describe(from.Dir) {
		t.Fatalf("%v: got\n%swant\n%s", err, describe(to.Dir), describe(from.Dir))
	}
	sh(t, store, "rm -r blobs")
	if again := must(to.Store(ctx, blobs)); again != h || describe(store) != "" {
		t.Errorf("an unchanged folder was stored again:\n%s", describe(store))
	}
}

func TestEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	blobs := must(blob.Open(t.Context(), t.TempDir()))
	f := &Folder{Dir: sh(t, t.TempDir(), "echo a > f; touch -t 202001010000 f")}
	time.Sleep(2 * tick)
	before := must(f.Store(t.Context(), blobs))
	sh(t, f.Dir, "echo b > f; touch -t 202001010000 f")
	time.Sleep(2 * tick)
	if must(f.Store(t.Context(), blobs)) == before {
		t.Error("the edit was missed")
	}
}

func TestApply(t *testing.T) {
	const work = "echo 3 >> a/b/one; rm -r gone turns near; mkdir turns near; echo n > turns/new; echo n > near/one; chmod 600 run; ln -s run link"
	ctx := t.Context()
	blobs := must(blob.Open(ctx, t.TempDir()))
	f := &Folder{Dir: sh(t, t.TempDir(), sample)}
	from := must(f.Store(ctx, blobs))
	sh(t, f.Dir, work)
	to := must(f.Store(ctx, blobs))

	for mine, conflict := range map[string]string{
		":": "", "echo mine > nothing; echo mine > other": "", work: "",
		"echo mine > a/b/one": "a/b/one", "echo mine > link": "link", "echo mine > gone/g": "gone/g",
	} {
		dir := sh(t, t.TempDir(), sample+";"+mine)
		want := describe(dir)
		if conflict == "" && mine != work {
			want = describe(sh(t, t.TempDir(), sample+";"+mine+";"+work))
		}
		_, err := Apply(ctx, blobs, dir, from, to)
		if (err != nil) != (conflict != "") || err != nil && (ir.AsError(err, "").Code != ir.EConflict || !strings.Contains(err.Error(), conflict)) {
			t.Errorf("after %s: %v", mine, err)
		}
		if describe(dir) != want {
			t.Errorf("after %s: got\n%swant\n%s", mine, describe(dir), want)
		}
	}
	fresh := filepath.Join(t.TempDir(), "new")
	if got := fmt.Sprint(must(Apply(ctx, blobs, fresh, from, to))); got != "[a/b/one link near near/one run turns turns/new]" {
		t.Errorf("an empty folder got %s", got)
	}
}

func TestStoredNamesStayInside(t *testing.T) {
	ctx := t.Context()
	blobs := must(blob.Open(ctx, t.TempDir()))
	content := must(blobs.Put(ctx, strings.NewReader("x")))
	inner := must(blobs.PutValue(ctx, []entry{{Name: "f", Mode: 0o644, Content: content}}))
	listings := [][]entry{{{Name: "d", Mode: fs.ModeSymlink, Target: ".."}, {Name: "d", Mode: fs.ModeDir | 0o755, Content: inner}}}
	for _, name := range []vm.Bytes{"../f", "..", ".", "", "a/b"} {
		listings = append(listings, []entry{{Name: name, Mode: 0o644, Content: content}})
	}
	for _, listing := range listings {
		top := t.TempDir()
		if err := (&Folder{Dir: filepath.Join(top, "in")}).Restore(ctx, blobs, must(blobs.PutValue(ctx, listing))); err == nil || describe(top) != "" {
			t.Errorf("%v: %v\n%s", listing, err, describe(top))
		}
	}
}
