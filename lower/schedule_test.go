package lower_test

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/svm/svm/internal/effects"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/testenv"
	"github.com/svm/svm/internal/testskill"
	"github.com/svm/svm/vm"
)

// randomPlan returns steps that read and write a few files, depend on each other
// and sometimes fail. SERIAL stands where a group may be told not to overlap.
func randomPlan(random *rand.Rand) string {
	var steps, values []string
	for i := range 4 + random.IntN(6) {
		dir, other := string(rune('a'+random.IntN(3))), string(rune('a'+random.IntN(3)))
		pause := fmt.Sprintf("head -c %d /dev/zero | wc -c", random.IntN(3)*2_000_000)
		forms := []string{
			fmt.Sprintf(`run: "cat %s/f"`, dir),
			fmt.Sprintf(`run: "%s; cat %s/f %s/f", ok: any`, pause, dir, other),
			fmt.Sprintf(`run: "grep -c x %s/f"`, dir),
			fmt.Sprintf(`run: "%s; echo x%d >> %s/f", caps: ["fs:%s", sh], ok: any`, pause, i, dir, dir),
			fmt.Sprintf(`run: "cat %s/f > %s/g", caps: ["fs:%s:ro", "fs:%s", sh], on_error: continue`, other, dir, other, dir),
			fmt.Sprintf(`run: "echo x >> %s/f; grep -q 7 %s/f", caps: ["fs:%s", sh]`, dir, dir, dir),
			fmt.Sprintf(`run: "echo %d >> %s/f"`, i, dir),
			fmt.Sprintf(`read: %s/f`, dir),
			fmt.Sprintf(`write: %s/f, text: "x7 ${{ [%s] }}"`, dir, strings.Join(values[max(0, len(values)-1):], "")),
			`each: '["a", "b", "c"]', SERIAL steps: [{run: "wc -c ${{ item }}/f"}]`,
		}
		id := fmt.Sprint("s", i)
		steps, values = append(steps, fmt.Sprintf("{id: %s, %s}", id, forms[random.IntN(len(forms))])), append(values, id)
	}
	return fmt.Sprintf(`steps: [{SERIAL steps: [%s], value: "[%s]"}]`, strings.Join(steps, ", "), strings.Join(values, ", "))
}

// overlapCounter notes whether two effects were ever under way at once.
type overlapCounter struct {
	*effects.Host
	now        atomic.Int32
	overlapped atomic.Bool
}

func (c *overlapCounter) Perform(ctx context.Context, call *vm.Call) (any, error) {
	if c.now.Add(1) > 1 {
		c.overlapped.Store(true)
	}
	defer c.now.Add(-1)
	return c.Host.Perform(ctx, call)
}

// runInFolder returns a run's outcome, output and failed step, and the files that it left.
func runInFolder(t *testing.T, plan string) (left map[string]string, overlapped bool) {
	dir := t.TempDir()
	for _, name := range []string{"a", "b", "c"} {
		if err := os.Mkdir(filepath.Join(dir, name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name, "f"), []byte("x"+name+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	module := testskill.Module(t, plan, nil)
	grants, err := grant.ParseSet([]string{"fs:.", "sh"}, dir)
	if err != nil {
		t.Fatal(err)
	}
	host, err := effects.New(effects.Config{Grants: grants, Program: module.Program(), Cwd: dir})
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close()
	effects, journal := &overlapCounter{Host: host}, new(vm.MemoryJournal)
	result, err := module.Run(t.Context(), vm.Config{Effects: effects, Journal: journal})
	if err != nil || result.Outcome == vm.Blocked {
		t.Fatalf("%v, %v in %s", err, result.Error, plan)
	}
	if again, err := module.Replay(t.Context(), journal); err != nil || string(again.Output) != string(result.Output) {
		t.Fatalf("replay gave %v, %v in %s", again, err, plan)
	}
	left = map[string]string{result.Outcome: string(result.Output)}
	if result.Error != nil {
		left[result.Outcome] = result.Error.Step
	}
	files, _ := fs.Glob(os.DirFS(dir), "*/*")
	for _, name := range files {
		data, _ := os.ReadFile(filepath.Join(dir, name))
		left[name] = string(data)
	}
	return left, effects.overlapped.Load()
}

func TestOverlappingChangesNothing(t *testing.T) {
	testenv.Need(t, "bash")
	random, overlaps := rand.New(rand.NewPCG(7, 7)), 0
	for range 20 {
		plan := randomPlan(random)
		serial, overlapped := runInFolder(t, strings.ReplaceAll(plan, "SERIAL", "parallel: 1,"))
		if overlapped {
			t.Fatalf("parallel: 1 overlapped in %s", plan)
		}
		parallel, overlapped := runInFolder(t, strings.ReplaceAll(plan, "SERIAL", ""))
		if !maps.Equal(serial, parallel) {
			t.Fatalf("%s\nserial:   %q\nparallel: %q", plan, serial, parallel)
		}
		if overlapped {
			overlaps++
		}
	}
	if t.Logf("%d plans overlapped", overlaps); overlaps < 5 {
		t.Error("too few plans overlapped to show anything")
	}
}
