package effects

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/svm/svm/internal/confine"
	"github.com/svm/svm/internal/testenv"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

func newDryWorld(t *testing.T) *world {
	w := newWorld(t)
	w.config.DryRunDir = filepath.Join(w.config.StateDir, "dry")
	w.furnish(false)
	return w
}

func needOverlay(t *testing.T, programs ...string) {
	needShell(t, programs...)
	if err := newDryWorld(t).host("fs:.", "sh").dry.prepare(); err != nil {
		testenv.Missing(t, err.Error())
	}
}

func (c *client) changedPaths() (paths []string) {
	for _, change := range c.DryRunChanges() {
		paths = append(paths, change.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// The same changes are made for real and dry, in one folder. The dry run must
// change nothing, see what the real one saw, and list just what that changed.
func TestDryRunMatchesGeneratedRealRun(t *testing.T) {
	needOverlay(t)
	const look = `find . -printf '%p %M %l\n' | sort; find . -type f -readable -exec cksum {} + | sort`
	for seed := range seeds(t, 3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			w := newDryWorld(t)
			var story []string
			play := func() (*client, string) {
				r, c := rand.New(rand.NewPCG(seed, 8)), w.host("fs:.", "sh")
				for range 8 {
					if r.IntN(4) == 0 { // another sitting
						w.must(c.Close())
						c = w.host("fs:.", "sh")
					}
					args := generateChange(r, false)
					if script, ok := args.(*vm.ShellArgs); ok {
						// Modes that bind an ordinary user stop a command at a point that depends on the order of entries.
						script.Script = vm.Bytes(strings.NewReplacer("chmod 500", "chmod 710", "chmod 200", "chmod 600").Replace(string(script.Script)))
					}
					_, err := c.do(args)
					story = append(story, fmt.Sprint(args, err))
				}
				return c, c.sh(look)
			}
			exact, before := w.survey(true), w.survey(false)
			dry, seenDry := play()
			w.must(dry.Close())
			w.sameTree(w.survey(true), exact, story)
			listed := dry.changedPaths()

			w.config.DryRunDir = ""
			_, seen := play()
			w.equal(seenDry, seen)
			w.equal(listed, differences(before, w.survey(false)))
			w.sameTree(nil, nil, story)
		})
	}
}

func TestDryRunWithoutScriptsNeedsNoOverlay(t *testing.T) {
	w := newDryWorld(t)
	before := w.survey(true)
	c := w.host("fs:.", "secret:API_TOKEN")
	c.newSandbox = nil
	w.must(c.write("new/deep/file", "key="+c.reference()+"\n"))
	w.must(c.write("a", "once a\n"))
	w.must(c.write("e/b", "\x00"))
	_, err := c.do(&vm.WriteArgs{Path: "b", Content: []vm.Part{{Text: "more\n"}}, Append: true})
	w.must(err)
	w.refused(c.write("d", "a folder"), ir.EStepFailed)
	w.refused(c.write("readme/below", "a file"), ir.EStepFailed)
	for name, want := range map[string]string{"d/a": "once d/a\nmore\n", "d/b": "once d/b\n"} {
		got, err := w.host("fs:.").read(name)
		w.must(err)
		w.equal(got, want)
	}
	w.sameTree(w.survey(true), before, nil)
	w.equal(c.changedPaths(), "[d/a e/b new new/deep new/deep/file]")
	changes := c.DryRunChanges()
	w.equal(changes[0].Diff, "--- a/d/a\n+++ b/d/a\n@@ -1,1 +1,2 @@\n once d/a\n+more\n")
	w.equal(changes[1].Detail, "binary")
	if diff := changes[4].Diff; strings.Contains(diff, token) || !strings.Contains(diff, "+key=") {
		t.Errorf("got %s", diff)
	}
}

func TestDryRunOfScriptsIsRefusedWithoutOverlay(t *testing.T) {
	w := newDryWorld(t)
	w.config.Unconfined = true
	for _, tier := range []confine.Tier{confine.Landlock, confine.Unconfined} {
		c := w.host("fs:.", "sh")
		c.newSandbox = func(o confine.Options) (*confine.Sandbox, error) {
			o.Tier = tier
			return confine.New(o)
		}
		w.refused(c.Preflight(t.Context(), vm.Input{}), ir.EUnconfined)
		_, err := c.try("rm readme")
		w.refused(err, ir.EUnconfined)
	}
	w.equal(w.get("project/readme"), "hello\n")
}

func TestDryRunStaysInsideItsOverlay(t *testing.T) {
	needOverlay(t)
	for _, caps := range [][]string{{"fs:."}, {"fs:.."}, {"fs:./readme", "fs:./out/deep", "fs:./unused"}} {
		w := newDryWorld(t)
		before := w.survey(true)
		c := w.host(append(caps, "sh")...)
		c.sh(`echo edited > readme; mkdir -p out/deep; ln -s "$PWD"/readme out/deep/link; echo 1 > "$TMPDIR"/own`)
		w.must(c.write("out/deep/link", "through a link\n"))
		w.equal(c.sh("cat readme"), "through a link\n")
		w.must(c.Close())
		w.sameTree(w.survey(true), before, caps)
		w.equal(c.changedPaths(), "[out out/deep out/deep/link readme]")
	}
}

func TestDryRunHasNoOutwardEffect(t *testing.T) {
	needOverlay(t, "curl")
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request got out") }))
	defer server.Close()
	w := newDryWorld(t)
	w.config.Tools = func(context.Context, *vm.Call) (any, error) { return nil, errors.New("a tool was called") }
	c := w.host("fs:.", "sh", "net:"+server.Listener.Addr().String(), "mcp:notes")
	for _, args := range []any{&vm.FetchArgs{URL: server.URL}, &vm.FetchArgs{URL: server.URL, Method: "POST"}, &vm.ToolArgs{Server: "notes", Tool: "add"}} {
		if result, err := c.do(args); result != nil || err != nil {
			t.Errorf("%v gave %v, %v", args, result, err)
		}
	}
	result, err := c.try("curl -sS " + server.URL)
	w.must(err)
	w.equal(result.Hint, "a dry run has no network")
}
