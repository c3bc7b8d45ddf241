package holder

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/svm/svm/fleet/internal/blob"
	"github.com/svm/svm/fleet/internal/saved"
	"github.com/svm/svm/fleet/internal/tree"
	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/internal/survivors"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// A desk is a worker's copy of one run: its working folder, and a store of its
// own. Both have the same paths on every worker, since journals hold paths.
type desk struct {
	holder *holder
	run    string
	dir    string
	runner *runner.Runner

	work, private, values tree.Folder

	state   saved.State // as last stored or restored
	created time.Time
}

func (h *holder) runsDir() string { return filepath.Join(h.Dir, "runs") }

// prepare clears what an earlier worker left in the folder.
func (h *holder) prepare(ctx context.Context) error {
	private, _ := filepath.Glob(filepath.Join(h.runsDir(), "*", "store", "runs", "*")) // the pattern is well formed
	for _, dir := range private {
		if err := survivors.End(ctx, dir); err != nil {
			return err
		}
	}
	return errors.Join(disk.RemoveAll(h.runsDir()), os.MkdirAll(filepath.Join(h.Dir, "cache"), 0o700), os.MkdirAll(filepath.Join(h.Dir, "locks"), 0o700))
}

func (h *holder) newDesk(run string) *desk {
	name := sha256.Sum256([]byte(run))
	d := &desk{holder: h, run: run, dir: filepath.Join(h.runsDir(), hex.EncodeToString(name[:12]))}
	local, _ := store.Open(filepath.Join(d.dir, "store")) // fails only for a relative path
	d.runner = &runner.Runner{Store: local, PolicyHome: h.Home}
	d.work.Dir = filepath.Join(d.dir, "work")
	// What a rollback would need is of no use on another worker.
	d.private = tree.Folder{Dir: local.RunDir(run), Skip: func(path string) bool { return path == "checkpoints" }}
	d.values = tree.Folder{Dir: saved.ValuesDir(local), Skip: func(path string) bool { return strings.HasPrefix(path, ".") }}
	return d
}

// furnish makes the run's store, with the worker's settings and with what its runs share.
func (d *desk) furnish() error {
	home := d.runner.Store.Dir()
	if err := errors.Join(disk.RemoveAll(d.dir), os.MkdirAll(home, 0o700)); err != nil {
		return err
	}
	for from, names := range map[string][]string{
		d.holder.Home: {"settings.yaml", "mcp.yaml", "profiles", "envs"},
		d.holder.Dir:  {"cache", "locks"},
	} {
		for _, name := range names {
			if err := os.Symlink(filepath.Join(from, name), filepath.Join(home, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// restore brings a run here from its last state or, if it has none, from its first order.
func (d *desk) restore(ctx context.Context, state blob.Handle, order *saved.Order) error {
	blobs := d.holder.Blobs
	if err := d.furnish(); err != nil {
		return err
	}
	if state == "" {
		d.state = saved.State{Module: order.Module, Sent: order.Sent, Work: order.Sent}
	} else if err := d.takeOver(ctx, state); err != nil {
		return err
	}
	for folder, h := range d.folders(&d.state) {
		if *h == "" && folder != &d.work {
			continue
		}
		if err := folder.Restore(ctx, blobs, *h); err != nil {
			return err
		}
	}
	return nil
}

func (d *desk) takeOver(ctx context.Context, state blob.Handle) error {
	blobs, local := d.holder.Blobs, d.runner.Store
	if err := blobs.GetValue(ctx, state, &d.state); err != nil {
		return err
	}
	unstarted, err := d.state.Fence(ctx, blobs)
	if err != nil {
		return err
	}
	record, err := d.state.Install(ctx, blobs, local)
	if err != nil {
		return err
	}
	if record.ID != d.run || record.Input.Cwd != d.work.Dir {
		return ir.Errorf(ir.EUsage, "run %s began in %s, and this worker would put it in %s; every worker of a queue needs the same --root", d.run, record.Input.Cwd, d.work.Dir)
	}
	d.created = record.Created
	return vm.Withdraw(ctx, local.Journal(record), unstarted)
}

func (d *desk) folders(s *saved.State) map[*tree.Folder]*blob.Handle {
	return map[*tree.Folder]*blob.Handle{&d.work: &s.Work, &d.private: &s.Private, &d.values: &s.Values}
}

const allEntries = math.MaxInt32

// A moment says what to store.
type moment struct {
	sitting       string
	risky         []uint32
	entries       int  // how much of the journal
	files, record bool // they may have changed
}

// entries returns those of the run's journal from one number up to another.
func (d *desk) entries(from, to int) (entries []vm.Entry, err error) {
	record, err := d.runner.Store.Run(d.run)
	if err != nil || record == nil {
		return nil, err
	}
	for entry, err := range d.runner.Store.Journal(record).From(from) {
		if err != nil || entry.Seq >= to {
			return entries, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// store puts the run in the blob store, and returns the handle of its state.
func (d *desk) store(ctx context.Context, m moment) (blob.Handle, error) {
	blobs, next := d.holder.Blobs, d.state
	next.Sitting, next.Risky = m.sitting, m.risky
	entries, err := d.entries(next.Length, m.entries)
	if err != nil {
		return "", err
	}
	if next.Journal, err = next.Extend(ctx, blobs, entries); err != nil {
		return "", err
	}
	if m.record {
		if next.Record, err = d.storeRecord(ctx); err != nil {
			return "", err
		}
	}
	for folder, h := range d.folders(&next) {
		if m.files || folder == &d.values { // a read or a fetch may add a value
			if *h, err = folder.Store(ctx, blobs); err != nil {
				return "", err
			}
		}
	}
	h, err := blobs.PutValue(ctx, next)
	if err == nil {
		d.state = next
	}
	return h, err
}

func (d *desk) storeRecord(ctx context.Context) (blob.Handle, error) {
	record, err := d.runner.Store.Run(d.run)
	if err != nil {
		return "", err
	}
	if !d.created.IsZero() {
		record.Created = d.created // a store dates a run from when it first saw it
	}
	return d.holder.Blobs.PutValue(ctx, record)
}

func (d *desk) clear() error {
	return errors.Join(d.runner.Store.Close(), disk.RemoveAll(d.dir))
}
