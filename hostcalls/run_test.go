package hostcalls_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/svm/svm/hostcalls"
	"github.com/svm/svm/internal/testskill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

func TestRunFindsBundledFilesInEverySitting(t *testing.T) {
	module := testskill.Module(t, `steps: [{id: name, ask: 'Which?'}, {read: "${{ skill_dir }}/data/${{ name }}"}]`, map[string]string{"data/a.csv": "1,2"})
	_, err := hostcalls.Run(t.Context(), module, hostcalls.Config{Cwd: t.TempDir()}, vm.Config{})
	if err == nil || !strings.Contains(ir.AsError(err, "").Hint, "Unpack") {
		t.Fatalf("without a folder: %v", err)
	}

	parent := filepath.Join(t.TempDir(), "skills")
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			var journal vm.MemoryJournal
			var result *vm.Result
			for _, reply := range []*vm.Reply{nil, {Answer: []byte(`"a.csv"`)}} {
				dir, err := hostcalls.Unpack(module, parent)
				if err == nil {
					result, err = hostcalls.Run(t.Context(), module, hostcalls.Config{Cwd: t.TempDir(), SkillDir: dir}, vm.Config{Journal: &journal, Reply: reply})
				}
				if err != nil {
					t.Error(err)
					return
				}
			}
			if string(result.Output) != `{"text":"1,2"}` {
				t.Errorf("got %s, %v", result.Output, result.Error)
			}
		})
	}
	all.Wait()
	if entries, _ := os.ReadDir(parent); len(entries) != 1 {
		t.Errorf("unpacking left %v", entries)
	}
}

func TestRunKeepsTheSkillsNeverRules(t *testing.T) {
	module, dir := testskill.Module(t, "never: [{write: '*.key'}]\nsteps: [{write: '${{ task }}', text: x}]", nil), t.TempDir()
	world := hostcalls.Config{Cwd: dir, Grants: orExit(hostcalls.ParseGrants([]string{"fs:."}, dir))}
	result, err := hostcalls.Run(t.Context(), module, world, vm.Config{Input: vm.Input{Task: "a.key"}})
	if err != nil || result.Error == nil || result.Error.Code != ir.EPolicyDenied {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestRunHonoursAnotherHostsSecret(t *testing.T) {
	sent := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { sent <- r.Header.Get("Key") }))
	defer server.Close()
	module := testskill.Module(t, `steps: [{id: key, set: 'env("API_KEY")'}, {id: url, ask: 'Where?'}, {fetch: '${{ url }}', headers: {Key: '${{ key }}'}}]`, nil)
	journal := new(vm.MemoryJournal)
	// Another folder gives other references, as another host does.
	for _, reply := range []*vm.Reply{nil, {Answer: []byte(`"` + server.URL + `"`)}} {
		cwd := t.TempDir()
		grants, err := hostcalls.ParseGrants([]string{"secret:API_KEY", "net:" + server.Listener.Addr().String()}, cwd)
		if err != nil {
			t.Fatal(err)
		}
		world := hostcalls.Config{Cwd: cwd, Grants: grants, Environ: []string{"API_KEY=open sesame"}}
		if r, err := hostcalls.Run(t.Context(), module, world, vm.Config{Journal: journal, Reply: reply}); err != nil || r.Error != nil {
			t.Fatal(r, err)
		}
	}
	if got := <-sent; got != "open sesame" {
		t.Errorf("the server got %q", got)
	}
}
