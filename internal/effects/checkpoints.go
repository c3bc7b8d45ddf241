package effects

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/svm/svm/internal/checkpoint"
	"github.com/svm/svm/internal/confine"
	"github.com/svm/svm/internal/effects/safefile"
	"github.com/svm/svm/internal/grant"
)

// CheckpointNote is the kind of the journal's note on a call that changed files. Its
// data is the number of paths.
const CheckpointNote = "checkpoint"

// checkpoints record a run's changes, so that they can be rolled back.
type checkpoints struct {
	log *checkpoint.Log
	// between takes what services do while no script is running.
	between func() (*checkpoint.Step, error)
}

// newCheckpoints returns nil if nothing is to be recorded.
func newCheckpoints(c Config) *checkpoints {
	if c.CheckpointDir == "" || c.DryRunDir != "" {
		return nil
	}
	log := checkpoint.Open(c.CheckpointDir)
	return &checkpoints{log, sync.OnceValues(func() (*checkpoint.Step, error) { return log.Begin(0, true) })}
}

func (c *checkpoints) close() error {
	if c == nil {
		return nil
	}
	return c.log.Close()
}

// onRecord calls change as a step of the call. If a checkpoint could not be
// kept, that is the error, whatever a script made of the refusal.
func (s *scope) onRecord(service bool, change func(*checkpoint.Step) error) error {
	step, err := s.checkpoints.log.Begin(s.call.ID, service)
	if err != nil {
		return err
	}
	err = change(step)
	paths, unrecorded := step.End()
	if paths > 0 {
		s.call.Note(CheckpointNote, paths)
	}
	return cmp.Or(unrecorded, err)
}

// recorded returns a path, or "" if it is svm's own and no part of a checkpoint.
func (h *Host) recorded(path string) string {
	if path == "" || grant.Within(path, h.config.StateDir) || h.cache() != "" && grant.Within(path, h.cache()) {
		return ""
	}
	return path
}

// put writes a file, after saving what that replaces.
func (s *scope) put(place safefile.Place, appending bool, content io.Reader) error {
	write := safefile.Place.Replace
	if appending {
		write = safefile.Place.Append
	}
	if s.checkpoints == nil || s.recorded(place.Path) == "" {
		return write(place, content)
	}
	return s.onRecord(false, func(step *checkpoint.Step) error {
		// The write itself comes last, so that it holds up no other step.
		later := func() error { return nil }
		first, save := place.Path, step.Write
		if !appending {
			place.Draft = ".svm-" + rand.Text()
			first, save = filepath.Join(filepath.Dir(place.Path), place.Draft), step.Remove
		}
		if err := cmp.Or(step.Make(first, later), save(place.Path, later)); err != nil {
			return err
		}
		return write(place, content)
	})
}

// provideOnRecord is [Host.provide] for a path that a rollback has to remove again.
func (s *scope) provideOnRecord(path string) error {
	if s.checkpoints == nil {
		s.provide(s.dry.reach(path))
		return nil
	}
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return s.onRecord(false, func(step *checkpoint.Step) error {
		return step.Make(path, func() error {
			s.provide(path)
			return nil
		})
	})
}

// runOnRecord runs the script with its changes recorded, or notes that they cannot be.
func (s *script) runOnRecord(ctx context.Context, box *sandbox, spec confine.Spec) (result any, err error) {
	if s.checkpoints == nil {
		return s.run(ctx, box, spec)
	}
	err = s.onRecord(s.args.Background, func(step *checkpoint.Step) (err error) {
		if !box.Tier().Witnessed() && !s.info().ReadOnly {
			why := "whatever the script changed: on macOS, svm cannot see a script's changes"
			if box.Tier() == confine.Unconfined {
				why = "whatever the script changed or sent: it ran unconfined, where svm cannot see that"
			}
			if err := step.Remark(checkpoint.Unobserved, why); err != nil {
				return err
			}
		}
		s.changes, spec.Witness = step, witness{step, s.recorded}
		result, err = s.run(ctx, box, spec)
		return err
	})
	return result, err
}

// noteConnection records a connection that is about to be made, and reports whether it could.
func (h *Host) noteConnection(box *sandbox, to grant.Grant) bool {
	if h.checkpoints == nil {
		return true
	}
	var steps []*checkpoint.Step
	box.tell(func(s *script) { steps = append(steps, s.changes) })
	if steps == nil {
		step, err := h.checkpoints.between()
		if err != nil {
			return false
		}
		steps = append(steps, step)
	}
	for _, step := range steps {
		if step.Remark(checkpoint.Network, h.vault.Redact("a connection to "+to.String()[len("net:"):])) != nil {
			return false
		}
	}
	return true
}

// A witness passes a script's changes on to its step, but for those to svm's own folders.
type witness struct {
	step *checkpoint.Step
	only func(path string) string
}

func (w witness) Write(path string, do func() error) error  { return w.step.Write(w.only(path), do) }
func (w witness) Adjust(path string, do func() error) error { return w.step.Adjust(w.only(path), do) }
func (w witness) Remove(path string, do func() error) error { return w.step.Remove(w.only(path), do) }
func (w witness) Move(from, to string, exchange bool, do func() error) error {
	return w.step.Move(w.only(from), w.only(to), exchange, do)
}
