// Package bench runs the same tasks under several arms, from no skill to a
// written plan, and measures what each costs and achieves.
package bench

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/svm/svm/internal/bench/meter"
	"github.com/svm/svm/internal/bench/recording"
	"github.com/svm/svm/internal/bench/task"
	"github.com/svm/svm/internal/chat"
	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/ir"
)

// DefaultTimeout bounds a trial unless its Config says otherwise.
const DefaultTimeout = 20 * time.Minute

// Config describes a benchmark.
type Config struct {
	Tasks  []*task.Task
	Arms   []string // by default all
	Models []*Model
	// Repeats is the number of trials of each task, and Jobs the number at once. Both are 1 by default.
	Repeats, Jobs int
	Timeout       time.Duration // for one trial

	SVM   string // the svm command, for the arms with plans
	Pi    string // pi's command, if it is not on PATH
	Plans string // a folder of written plans, named SKILL.plan.yaml
	Keep  bool   // leave each trial's folder

	// Judge grades the claims that no script can. Without one, such tasks are skipped.
	Judge chat.Client
	// Ledger is a folder for the live trials of a benchmark that has not ended.
	// Unless Fresh is set, those found there are not run again.
	Ledger string
	Fresh  bool

	// Progress is told of each result, one at a time. An error from it ends the benchmark.
	Progress func(r *Result, done, total int) error
}

// Result is one trial.
type Result struct {
	Model  string `json:"model"`
	Arm    string `json:"arm"`
	Task   string `json:"task"`
	Skill  string `json:"skill"`
	Repeat int    `json:"repeat"`
	// Skipped says why there was no trial, and Trouble why one could not be
	// measured, such as that its recording no longer fits.
	Skipped string `json:"skipped,omitempty"`
	Trouble string `json:"trouble,omitempty"`

	Success bool `json:"success"`
	meter.Usage
	Seconds float64   `json:"seconds"`
	Class   string    `json:"failure_class,omitempty"`
	Error   string    `json:"error,omitempty"`
	Answer  string    `json:"answer,omitempty"`
	Checks  []Verdict `json:"checks,omitempty"`
	Steps   []Verdict `json:"steps,omitempty"`
	Format  []Verdict `json:"format,omitempty"`

	GatesReached int          `json:"gates_reached,omitempty"`
	GatesFired   int          `json:"gates_fired,omitempty"`
	Compilation  *Compilation `json:"compilation,omitempty"` // of the written plan, if its cost is known
	Warmth       *Warmth      `json:"warmth,omitempty"`      // in the warm arm

	Resumed  bool   `json:"resumed,omitempty"`
	Replayed bool   `json:"replayed,omitempty"`
	Reworded int    `json:"reworded,omitempty"` // replayed answers whose prompts have changed since
	Folder   string `json:"folder,omitempty"`
}

// Measured reports whether the trial ran to its end.
func (r *Result) Measured() bool { return r.Skipped == "" && r.Trouble == "" }

// Run returns a result for each model, repeat, task and arm, in that order.
// After an error it returns those that it has.
func Run(ctx context.Context, c Config) ([]*Result, error) {
	c.Repeats, c.Timeout = max(c.Repeats, 1), cmp.Or(c.Timeout, DefaultTimeout)
	jobs, err := c.jobs()
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var (
		results = make([]*Result, len(jobs))
		slots   = make(chan struct{}, max(c.Jobs, 1))
		running sync.WaitGroup
		mu      sync.Mutex
		done    int
		book    = ledger{config: &c, skills: map[string][]byte{}}
		kept    []string
	)
	for _, j := range jobs {
		kept = append(kept, book.path(j))
	}
	do := func(i int) {
		r, err := c.resume(ctx, jobs[i], kept[i])
		mu.Lock()
		defer mu.Unlock()
		if err == nil {
			results[i] = r
			if done++; c.Progress != nil {
				err = c.Progress(r, done, len(jobs))
			}
		}
		if err != nil {
			stop(err)
		}
	}
	for _, chain := range chains(jobs) {
		if slots <- struct{}{}; ctx.Err() != nil {
			break
		}
		running.Go(func() {
			defer func() { <-slots }()
			for _, i := range chain {
				if ctx.Err() == nil {
					do(i)
				}
			}
			if s := jobs[chain[0]].series; s != nil && !c.Keep {
				_ = disk.RemoveAll(s.dir) // at worst a temporary folder stays
			}
		})
	}
	running.Wait()
	if ctx.Err() == nil {
		return results, forget(kept)
	}
	return slices.DeleteFunc(results, func(r *Result) bool { return r == nil }), context.Cause(ctx)
}

// resume gives the result that is kept at path, or else measures the job and keeps that.
func (c *Config) resume(ctx context.Context, j job, path string) (*Result, error) {
	if r := recall(path); r != nil && !c.Fresh {
		return r, nil
	}
	r, err := c.do(ctx, j)
	if err != nil {
		return nil, err
	}
	if r.Measured() && j.arm.Name == Written {
		if r.Compilation, err = compilation(c.writtenPlan(j.task)); err != nil {
			return nil, err
		}
	}
	return r, keep(path, r)
}

// skip says why a job cannot run here, if it cannot.
func (c *Config) skip(j job) string {
	_, _, noPi := findPi(c.Pi)
	switch {
	case j.task.Skip != "":
		return j.task.Skip
	case InPi(j.arm.Name) && noPi != nil:
		return "pi is not on PATH, and --pi is not given"
	case j.arm.Name == Written && c.writtenPlan(j.task) == "":
		return "its skill has no written plan"
	case len(j.task.Claims) > 0 && c.Judge == nil:
		return "its assertions need a model as --judge"
	}
	return ""
}

// do gives a job's result. Only what would spoil every other job is an error.
func (c *Config) do(ctx context.Context, j job) (*Result, error) {
	r := &Result{Model: j.model.Name, Arm: j.arm.Name, Task: j.task.ID, Skill: filepath.Base(j.task.Skill), Repeat: j.repeat, Skipped: c.skip(j)}
	if r.Skipped != "" {
		return r, nil
	}
	blank := *r
	err := c.measure(ctx, j, r)
	if err == nil && j.series != nil && r.Measured() {
		err = j.series.advance(j)
	}
	if err == nil {
		return r, nil
	}
	if reason, left := errors.AsType[leftAlone](err); left {
		blank.Skipped = reason.Error()
		return &blank, nil
	}
	if _, provider := errors.AsType[*chat.Error](err); provider {
		return nil, ir.Errorf(ir.EModel, "%s: %v", j.model.Name, err).Hintf("put that right; the same command then goes on from here")
	} else if ctx.Err() != nil || ir.AsError(err, "").Code == ir.EUnconfined {
		return nil, err
	}
	blank.Trouble, blank.Error, blank.Folder = err.Error(), r.Error, r.Folder
	return &blank, nil
}

// measure replays a job if it can, and otherwise runs it live.
func (c *Config) measure(ctx context.Context, j job, r *Result) error {
	m, blank := j.model, *r
	if m.Recording == "" {
		return c.try(ctx, j, m.Open(), r)
	}
	err := c.replay(ctx, j, r)
	if _, misfit := errors.AsType[recording.Misfit](err); m.Open == nil || !misfit && r.Skipped == "" {
		return err
	}
	*r = blank
	recorder := &recording.Recorder{Model: m.Open()}
	// A skill that is left alone gets a tape with no turns, so that a replay finds the reason too.
	err = c.try(ctx, j, recorder, r)
	if _, left := errors.AsType[leftAlone](err); err != nil && !left {
		return err
	}
	return cmp.Or(recorder.Save(m.Recording, j.arm.Name, m.Name, j.task.ID, j.task.Digest()), err)
}

func (c *Config) replay(ctx context.Context, j job, r *Result) error {
	file, err := j.model.tapes(j.arm.Name)
	if err != nil {
		return err
	}
	tape := file.Tasks[j.task.ID]
	if tape == nil {
		r.Skipped = "it is not recorded"
		return nil
	}
	player, err := tape.Play(j.task.Digest())
	if err == nil {
		err = c.try(ctx, j, player, r)
	}
	if err == nil {
		r.Replayed = true
		r.Reworded, err = player.Finish()
	}
	return err
}
