//go:build linux

package main

import (
	"encoding/json"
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
	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/internal/testenv"
	"github.com/svm/svm/ir"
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

	skipped, retried atomic.Int64
}

func newDepot(r *rig) *depot {
	d := &depot{rig: r, local: must(runner.Open(r.TempDir()))}
	d.client = &remote.Client{Temporal: r.server.client, Blobs: must(blob.Open(r.Context(), r.blobs)), Queue: r.queue}
	d.skill = must(d.local.Load(runner.Ref{Path: r.skill(parcel)}))
	return d
}

func (d *depot) submit(n int) (*runner.Report, error) {
	start := runner.Start{Run: strconv.Itoa(n), Caps: []string{"fs:.", "sh", d.witness.grant}}
	start.Cwd, start.Inputs = d.dir, must(console.ParseInputs([]string{fmt.Sprint("n=", n)}, d.skill.Entry("")))
	return d.client.Exec(d.Context(), remote.Submission{Start: start, Local: d.local, Skill: d.skill})
}

// lastingServer keeps its database in a file, which outlives a kill without being synced.
func lastingServer(t testing.TB) *server {
	return newServer(t, "--db-filename", filepath.Join(t.TempDir(), "temporal.db"), "--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=OFF")
}

// each calls do for 0 to n-1, some at a time.
func each(n, atOnce int, do func(int) error) error {
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i := range n {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

// deliver sees one run through. Where svm calls a request uncertain, it does as a
// person would: it asks the other side whether the request came, and says skip or retry.
func (d *depot) deliver(n int) error {
	id := strconv.Itoa(n)
	for report, err := d.submit(n); ; {
		switch {
		case err != nil && ir.AsError(err, "").Code == ir.EStore && d.Context().Err() == nil:
			d.Logf("run %d: %v", n, err)
			time.Sleep(time.Second)
			report, err = d.submit(n) // the server was away, and the same command goes on
		case err != nil:
			return err
		case report.Request != nil && report.Request.Kind == vm.KindUncertain:
			decision, count := vm.Retry, &d.retried
			if d.witness.count("/"+id+"/"+report.Request.Step) > 0 {
				decision, count = vm.Skip, &d.skipped
			}
			count.Add(1)
			report, err = d.client.Approve(d.Context(), id, runner.Approval{Request: report.Request.ID, Decision: decision})
		case report.Outcome != vm.Done || string(report.Output) != fmt.Sprintf(`"parcel %d"`, n):
			return fmt.Errorf("run %d ended so: %s", n, must(json.Marshal(report)))
		default:
			return nil
		}
	}
}

// TestChaos kills workers and the server while runs are under way.
func TestChaos(t *testing.T) {
	testenv.Need(t, "temporal")
	t.Parallel()
	s := lastingServer(t)
	defer func() { s.kill() }()
	d, n, began := newDepot(rigOn(t, s)), *runs, time.Now()
	d.witness.delay = 100 * time.Millisecond
	flags := []string{"--lease=8s", "--max-runs=8"}
	workers := []*process{d.worker(flags...), d.worker(flags...), d.worker(flags...)}
	delivered := make(chan error, 1)
	go func() { delivered <- each(n, min(n/2, 24), d.deliver) }()

	requests := func() (total int) {
		for i := range n {
			total += d.witness.count(fmt.Sprintf("/%d/reserve", i)) + d.witness.count(fmt.Sprintf("/%d/ship", i))
		}
		return total
	}
	// Blows are spaced by progress, so that they land among the runs on a machine of any speed.
	blows, random, kills, restarts := max(n/80, 3), rand.New(rand.NewPCG(1, 2)), 0, 0
	for blow := 1; blow <= blows; blow++ {
		for due, seen := blow*2*n/(blows+2), requests(); seen < due; seen = requests() {
			eventually(t, "the runs go on", func() bool { return requests() > seen })
		}
		t.Logf("%v: blow %d of %d, after %d requests", time.Since(began).Round(time.Second), blow, blows, requests())
		if blow%6 == 2 {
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

	if err := <-delivered; err != nil {
		t.Fatal(err)
	}
	for i := range n {
		for _, step := range []string{"reserve", "ship"} {
			path := fmt.Sprintf("/%d/%s", i, step)
			d.equal("requests for "+path, d.witness.count(path), 1)
		}
	}
	eventually(t, "every workflow is complete", func() bool { return d.completed() == n })
	d.equal("runs listed", len(must(d.client.Runs(t.Context(), store.Filter{}))), n)
	t.Logf("%d runs in %v; %d workers killed, %d server restarts; %d requests seen; uncertain: %d skipped, %d retried",
		n, time.Since(began).Round(time.Second), kills, restarts, requests(), d.skipped.Load(), d.retried.Load())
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
	s := lastingServer(b)
	defer s.kill()
	d := newDepot(rigOn(b, s))
	worker := d.worker("--max-runs=16")
	must(d.submit(b.N)) // the program is stored and compiled once
	files, bytes := folderSize(d.blobs)
	workerBefore, serverBefore := worker.cpu(), s.cpu()
	b.ResetTimer()
	check(each(b.N, 16, d.deliver))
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
