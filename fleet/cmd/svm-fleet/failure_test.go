//go:build linux

package main

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const shortLease = "--lease=3s"

// errand changes its folder before and after a request.
func errand(method string) string {
	return `
steps:
  - {write: log, text: 'before '}
  - {fetch: WITNESS/send, method: ` + method + `}
  - {id: last, run: 'printf after >> ${{ cwd }}/log; cat log'}
output: last.stdout
`
}

func TestKilledWorkerLeavesAnUnsafeEffectUncertain(t *testing.T) {
	r := newRig(t)
	first, id := r.worker(shortLease), r.id("run")
	r.witness.stall("/send")
	r.fleet(0, "exec", r.skill(errand("POST")), r.caps(), "--run", id, "--detach")
	r.awaitRequest("/send")
	first.kill()
	r.worker(shortLease)
	request := r.fleet(4, "resume", id).Request
	r.equal("kind", request.Kind, vm.KindUncertain)
	r.equal("output", string(r.fleet(0, "approve", id, "--request", request.ID, "--skip").Output), `"before after"`)
	r.equal("requests", r.witness.count("/send"), 1)
	r.equal("replay", r.verified(id).Outcome, vm.Done)
}

func TestKilledWorkersSafeEffectIsPerformedAgain(t *testing.T) {
	r := newRig(t)
	first, id := r.worker(shortLease), r.id("run")
	r.witness.stall("/send")
	r.fleet(0, "exec", r.skill(errand("GET")), r.caps(), "--run", id, "--detach")
	r.awaitRequest("/send")
	first.kill()
	r.worker(shortLease)
	r.equal("output", string(r.fleet(0, "resume", id).Output), `"before after"`)
	r.equal("requests", r.witness.count("/send"), 2)
}

// The worker has been told to make the request, and freezes before it does.
func TestEffectThatNeverStartedIsNotUncertainAndCannotStartLate(t *testing.T) {
	r := newRig(t)
	frozen, id := r.worker(shortLease), r.id("run")
	write(r.blobs, "marks", "in the way")
	r.fleet(0, "exec", r.skill(errand("POST")), r.caps(), "--run", id, "--detach")
	eventually(t, "the worker is about to start the effect", func() bool { return frozen.said("cannot announce an effect") })
	frozen.signal(syscall.SIGSTOP)
	check(os.Remove(filepath.Join(r.blobs, "marks")))
	r.worker(shortLease)
	r.equal("output", string(r.fleet(0, "resume", id).Output), `"before after"`)

	r.thaw(frozen)
	r.equal("requests", r.witness.count("/send"), 1)
	r.equal("replay", r.verified(id).Outcome, vm.Done)
}

// thaw lets a frozen worker go on, until it has given up the run that it held.
func (r *rig) thaw(worker *process) {
	r.Helper()
	worker.signal(syscall.SIGCONT)
	eventually(r, "the worker lets go of the run", func() bool { return worker.said("left a run") })
}

// A frozen worker's script goes on writing, at the very path that its successor uses.
// It drops its environment, or a successor on the same machine would find and end it,
// and it opens the file once, since opening waits for the worker.
func TestWorkerPresumedDeadCannotCorruptTheFolder(t *testing.T) {
	r := newRig(t)
	frozen, id := r.worker(shortLease), r.id("run")
	r.fleet(0, "exec", r.skill(`
steps:
  - {write: log, text: 'before '}
  - run: exec env -i /bin/sh -c 'while :; do printf zombie; /bin/sleep 0.1; done' >> ${{ cwd }}/log
  - confirm: Go on?
  - {fetch: WITNESS/send, method: POST}
  - {id: last, run: cat log}
output: last.stdout
`), r.caps(), "--run", id, "--detach")
	writes := func() (n int) {
		for _, log := range must(filepath.Glob(filepath.Join(r.root, "active/runs/*/work/log"))) {
			n += strings.Count(string(must(os.ReadFile(log))), "zombie")
		}
		return n
	}
	eventually(t, "the script writes", func() bool { return writes() > 0 })
	frozen.signal(syscall.SIGSTOP)
	r.worker(shortLease)
	r.equal("kind", r.fleet(4, "resume", id).Request.Kind, vm.KindUncertain)
	r.fleet(4, "approve", id, "--skip")
	before := writes()
	eventually(t, "the script writes again", func() bool { return writes() > before })
	r.thaw(frozen)
	r.equal("output", string(r.fleet(0, "approve", id).Output), `"before "`)
	r.equal("requests", r.witness.count("/send"), 1)
}

func TestStoppedWorkerHandsItsRunsOver(t *testing.T) {
	r := newRig(t)
	first, id := r.worker("--grace=2m"), r.id("run")
	release := r.witness.stall("/send")
	r.fleet(0, "exec", r.skill(errand("POST")), r.caps(), "--run", id, "--detach")
	r.awaitRequest("/send")
	r.worker()
	first.signal(syscall.SIGTERM)
	eventually(t, "the worker is stopping", func() bool { return first.said("msg=stopping") })
	release()
	r.equal("output", string(r.fleet(0, "resume", id).Output), `"before after"`)
	r.equal("requests", r.witness.count("/send"), 1)
	r.equal("the worker's exit", first.Wait(), nil)
}

func TestDamagedBlobBlocksTheRunUntilItIsPutBack(t *testing.T) {
	r := newRig(t)
	first, id := r.worker(shortLease), r.id("run")
	r.fleet(4, "exec", r.skill("steps:\n  - {run: 'echo precious | rev > f'}\n  - confirm: Go?\n  - {id: got, read: f}\noutput: got.text\n"), r.caps(), "--run", id)
	first.kill()
	var blob string
	check(filepath.WalkDir(r.blobs, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && string(must(os.ReadFile(path))) == "suoicerp\n" {
			blob = path
		}
		return err
	}))
	write("", blob, "tampered\n")
	var trace runner.Trace // which needs no worker
	check(json.Unmarshal([]byte(r.fleet(0, "trace", id).stdout), &trace))
	r.equal("outcome", trace.Outcome, vm.Waiting)

	r.worker(shortLease)
	why := r.fleet(3, "approve", id).Error
	r.equal("error", []any{why.Code, strings.Contains(why.Message, "does not match its hash")}, []any{ir.EStore, true})
	write("", blob, "suoicerp\n")
	r.equal("output", string(r.fleet(0, "approve", id).Output), `"suoicerp\n"`)
}
