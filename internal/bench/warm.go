package bench

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/internal/block"
	"github.com/svm/svm/internal/chat"
	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Warmth is what blocks did in one trial of the warm arm.
type Warmth struct {
	Series string `json:"series"`
	// Run is the trial's place in its series, from 1. A near miss has none.
	Run int `json:"run,omitempty"`
	// Familiar says that an earlier run of the series had the same wording, with other values.
	Familiar bool `json:"familiar,omitempty"`
	// Hit says that blocks filled every slot.
	Hit bool `json:"hit"`
	// Acted says that a block gave a result or changed a file.
	Acted bool `json:"acted"`
	// Promoted says that the store held a promoted block afterwards.
	Promoted bool `json:"promoted"`
}

// A series is the instances of one task, run one after another as in one
// project: at one path, each with the store that the last one left. Its near
// misses all start from the store of its last instance.
type series struct {
	dir      string
	runs     int
	wordings []string
}

func (s *series) path(name string) string { return filepath.Join(s.dir, name) }

// workspace builds a job's fixtures at the series' path.
func (s *series) workspace(ctx context.Context, j job) (w *workspace, err error) {
	if s.dir == "" {
		if s.dir, err = tempDir(); err != nil {
			return nil, err
		}
	}
	if err := disk.RemoveAll(s.path("trial")); err != nil {
		return nil, err
	}
	if w, err = workspaceAt(ctx, j.task, s.path("trial")); err != nil || s.runs == 0 {
		return w, err
	}
	return w, copyStore(w.path("svm"), s.path("store"))
}

// advance makes the store of the trial that has just been measured the series' own.
func (s *series) advance(j job) error {
	if j.task.Near != "" {
		return nil
	}
	s.runs, s.wordings = s.runs+1, append(s.wordings, j.task.Wording)
	return errors.Join(disk.RemoveAll(s.path("store")), copyStore(s.path("store"), s.path("trial/svm")))
}

// copyStore keeps modes, which os.CopyFS does not: a key must stay private.
func copyStore(to, from string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		target := to + strings.TrimPrefix(path, from)
		if entry.IsDir() {
			return os.Mkdir(target, info.Mode().Perm()|0o700)
		} else if !entry.Type().IsRegular() {
			return nil
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return os.WriteFile(target, data, info.Mode().Perm())
	})
}

// errDeclined ends a near miss that has no checks, once it is left to the model.
var errDeclined = errors.New("no block took the task")

// questionsOnly is a model that answers a block's questions and does no job with tools.
type questionsOnly struct{ chat.Client }

func (q questionsOnly) Send(ctx context.Context, r *chat.Request) (*chat.Reply, error) {
	if len(r.Tools) > 0 {
		return nil, errDeclined
	}
	return q.Client.Send(ctx, r)
}

// warmth reads from the journals what blocks did. Before is the trial's first fingerprint.
func (t *trial) warmth(ctx context.Context, s *series, before string) (*Warmth, error) {
	w := &Warmth{Series: t.task.Series}
	if t.task.Near == "" {
		w.Run, w.Familiar = s.runs+1, slices.Contains(s.wordings, t.task.Wording)
	}
	var byBlock, calls, others int
	for _, run := range t.runs {
		var trace struct{ Events []runner.TraceEvent }
		if err := t.svm(ctx, &trace, "trace", run); err != nil {
			return nil, err
		}
		for _, e := range trace.Events {
			switch slot := e.Import == ir.ImportAgent || e.Import == ir.ImportAsk; {
			case !slot || e.Kind == vm.EntryBegin:
			case e.Kind != vm.EntryEnd || !strings.HasPrefix(e.By, vm.ByBlock):
				others++
			default:
				if byBlock++; !strings.Contains(string(e.Value), block.ProbeMark) {
					calls++
				}
				w.Acted = w.Acted || e.Import == ir.ImportAsk || hasResult(e.Value)
			}
		}
	}
	w.Hit = byBlock > 0 && others == 0
	w.Acted = w.Acted || calls > 0 && t.fingerprint() != before
	var listed struct{ Blocks []struct{ State string } }
	err := t.svm(ctx, &listed, "blocks")
	for _, b := range listed.Blocks {
		w.Promoted = w.Promoted || b.State == "promoted"
	}
	return w, err
}

func hasResult(answer []byte) bool {
	var move struct{ Result json.RawMessage }
	return json.Unmarshal(answer, &move) == nil && move.Result != nil
}

// fingerprint stands for the files of the work folder and the home, and for git's branches.
func (w *workspace) fingerprint() string {
	h := sha256.New()
	for _, dir := range []string{w.work(), w.home()} {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error { // what cannot be read counts as absent
			_, inGit, _ := strings.Cut(filepath.ToSlash(path), "/.git/")
			if entry != nil && entry.Type().IsRegular() && (inGit == "" || inGit == "HEAD" || strings.HasPrefix(inGit, "refs/")) {
				data, _ := os.ReadFile(path)
				fmt.Fprintf(h, "%q %x\n", path, sha256.Sum256(data))
			}
			return nil
		})
	}
	return string(h.Sum(nil))
}
