//go:build linux

package main

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/svm/svm/fleet/internal/blob"
	"github.com/svm/svm/fleet/internal/remote"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/internal/testenv"
	"github.com/svm/svm/vm"
)

var runs = flag.Int("runs", 24, "the number of runs that meet killed workers and a restarted server")

// parcel has five effects. Its requests must not be repeated, and its result needs its folder.
const parcel = `
inputs: {n: integer}
steps:
  - {write: label, text: '${{ n }}'}
  - {id: reserve, fetch: 'WITNESS/${{ n }}/reserve', method: POST}
  - {id: pack, run: 'printf "parcel %s" "$(< label)" > parcel', idempotent: true}
  - {id: ship, fetch: 'WITNESS/${{ n }}/ship', method: POST}
  - {id: packed, read: parcel}
output: packed.text
`

// A depot submits parcels through the client that the command uses, to spare a process for each.
type depot struct {
	*rig
	client *remote.Client
	local  *runner.Runner
	skill  *runner.Skill
}

func newDepot(r *rig) *depot {
	d := &depot{rig: r, local: must(runner.Open(r.TempDir()))}
	d.client = &remote.Client{Temporal: r.server.client, Blobs: must(blob.Open(r.Context(), r.blobs)), Queue: r.queue}
	d.skill = must(d.local.Load(runner.Ref{Path: r.skill(parcel)}))
	return d
}

func (d *depot) submit(c remote.Client, n int) (*runner.Report, error) {
	start := runner.Start{Run: strconv.Itoa(n), Caps: []string{"fs:.", "sh", d.witness.grant}}
	start.Cwd, start.Inputs = d.dir, must(parseInputs([]string{fmt.Sprint("n=", n)}, d.skill.Entry("")))
	return c.Exec(d.Context(), remote.Submission{Start: start, Local: d.local, Skill: d.skill})
}

// each calls do for 0 to n-1, some at a time.
func each(t testing.TB, n, atOnce int, do func(int) error) {
	t.Helper()
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i := range n {
		group.Go(func() error { return do(i) })
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
}

// TestChaos kills workers and the server while runs are under way. Where svm
// calls a request uncertain, the test does as a person would: it asks the other
// side whether the request came, and says skip or retry.
func TestChaos(t *testing.T) {
	testenv.Need(t, "temporal")
	t.Parallel()
	s := newServer(t, "--db-filename", filepath.Join(t.TempDir(), "temporal.db"))
	defer func() { s.kill() }()
	d, n, began := newDepot(rigOn(t, s)), *runs, time.Now()
	d.witness.delay = 100 * time.Millisecond
	detached := *d.client
	detached.Detach = true
	each(t, n, 8, func(i int) error { _, err := d.submit(detached, i); return err })

	flags := []string{"--lease=5s", "--max-runs=" + strconv.Itoa(min(n/8+1, 16))}
	workers := []*process{d.worker(flags...), d.worker(flags...), d.worker(flags...)}
	requests := func() (total int) {
		for i := range n {
			total += d.witness.count(fmt.Sprintf("/%d/reserve", i)) + d.witness.count(fmt.Sprintf("/%d/ship", i))
		}
		return total
	}
	// Blows are spaced by progress, so that they land among the runs on a machine of any speed.
	blows, random, kills, restarts := max(n/40, 4), rand.New(rand.NewPCG(1, 2)), 0, 0
	for blow := 1; blow <= blows; blow++ {
		for due := blow * 2 * n / (blows + 2); requests() < due; {
			before := requests()
			eventually(t, "the runs go on", func() bool { return requests() > before })
		}
		if blow%8 == 2 {
			s.kill()
			s.start(t)
			restarts++
			continue
		}
		i := random.IntN(len(workers))
		workers[i].kill()
		workers[i] = d.launch(flags...)
		kills++
	}

	var skipped, retried atomic.Int64
	eventually(t, "the server answers", func() bool { return d.completed() >= 0 })
	each(t, n, 16, func(i int) error {
		id := strconv.Itoa(i)
		report, err := d.client.Resume(t.Context(), id, runner.Answer{})
		for err == nil && report.Request != nil && report.Request.Kind == vm.KindUncertain {
			decision, count := vm.Retry, &retried
			if d.witness.count("/"+id+"/"+report.Request.Step) > 0 {
				decision, count = vm.Skip, &skipped
			}
			count.Add(1)
			report, err = d.client.Approve(t.Context(), id, runner.Approval{Request: report.Request.ID, Decision: decision})
		}
		// The report of a finished run comes from replaying its journal, chain and all.
		if err == nil && (report.Outcome != vm.Done || string(report.Output) != fmt.Sprintf(`"parcel %d"`, i)) {
			err = fmt.Errorf("run %d is %s with %s: %v", i, report.Outcome, report.Output, report.Error) //nolint:errorlint // it may be nil
		}
		return err
	})
	for i := range n {
		for _, step := range []string{"reserve", "ship"} {
			path := fmt.Sprintf("/%d/%s", i, step)
			d.equal("requests for "+path, d.witness.count(path), 1)
		}
	}
	eventually(t, "every workflow is complete", func() bool { return d.completed() == n })
	d.equal("runs listed", len(must(d.client.Runs(t.Context(), store.Filter{}))), n)
	t.Logf("%d runs in %v; %d workers killed, %d server restarts; %d requests seen; uncertain: %d skipped, %d retried",
		n, time.Since(began).Round(time.Second), kills, restarts, requests(), skipped.Load(), retried.Load())
}

// cpu returns the processor time of a process and of the children that it has waited for.
func (p *process) cpu() time.Duration {
	_, after, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.Process.Pid)))), ") ")
	ticks := 0
	for _, field := range strings.Fields(after)[11:15] {
		ticks += must(strconv.Atoi(field))
	}
	return time.Duration(ticks) * 10 * time.Millisecond
}

func folderSize(dir string) (files, bytes int64) {
	check(filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files, bytes = files+1, bytes+must(entry.Info()).Size()
		}
		return err
	}))
	return files, bytes
}

// BenchmarkRun measures what one run of parcel costs each part of a fleet, with 16 under way at once.
func BenchmarkRun(b *testing.B) {
	testenv.Need(b, "temporal")
	s := newServer(b, "--db-filename", filepath.Join(b.TempDir(), "temporal.db"))
	defer s.kill()
	d := newDepot(rigOn(b, s))
	worker := d.worker("--max-runs=16")
	must(d.submit(*d.client, -1)) // the program is stored and compiled once
	files, bytes := folderSize(d.blobs)
	workerBefore, serverBefore := worker.cpu(), s.cpu()
	b.ResetTimer()
	each(b, b.N, 16, func(i int) error { _, err := d.submit(*d.client, i); return err })
	b.StopTimer()
	report := func(unit string, total int64) { b.ReportMetric(float64(total)/float64(b.N), unit+"/run") }
	report("worker-ms", (worker.cpu() - workerBefore).Milliseconds())
	report("server-ms", (s.cpu() - serverBefore).Milliseconds())
	filesAfter, bytesAfter := folderSize(d.blobs)
	report("blobs", filesAfter-files)
	report("blob-B", bytesAfter-bytes)

	var actions, events, size int64
	for i := range b.N {
		for _, event := range slices.Concat(d.histories(strconv.Itoa(i))...) {
			events, size = events+1, size+int64(proto.Size(event))
			switch event.GetEventType() {
			case enums.EVENT_TYPE_WORKFLOW_EXECUTION_STARTED, enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED, enums.EVENT_TYPE_TIMER_STARTED, enums.EVENT_TYPE_WORKFLOW_EXECUTION_UPDATE_ACCEPTED:
				actions++
			}
		}
	}
	report("actions", actions)
	report("events", events)
	report("history-B", size)
}
