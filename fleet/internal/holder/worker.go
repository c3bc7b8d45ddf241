// Package holder is the worker of a fleet. It holds a run's folder, runs its
// guest and performs its effects with the runner that the local commands use,
// pausing before each effect until the workflow's activity for it arrives.
package holder

import (
	"context"
	"crypto/rand"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/svm/svm/fleet/internal/blob"
	"github.com/svm/svm/fleet/internal/flow"
	"github.com/svm/svm/fleet/internal/saved"
)

// forgotten is how long a sitting waits for a workflow that may have been terminated.
const forgotten = time.Hour

// Config describes a worker.
type Config struct {
	Temporal client.Client
	Blobs    *blob.Store
	Queue    string
	Dir      string // from [Claim]
	Home     string // the store whose policy and settings apply
	Ceiling  Ceiling
	MaxRuns  int           // under way at once
	Lease    time.Duration // see [flow.Flow]
	Grace    time.Duration // for effects to end when the worker is told to stop
	Log      *slog.Logger
}

type holder struct {
	Config
	queue    string // this process's own
	draining atomic.Bool
	active   atomic.Int64 // sittings that are not over

	mu       sync.Mutex
	sittings map[string]*sitting // the latest of each run
}

// Serve works until ctx ends. It then lets the effects that are under way end,
// and leaves their runs to other workers.
func Serve(ctx context.Context, c Config) error {
	machine, _ := os.Hostname() // only for people who read a history
	h := &holder{Config: c, queue: c.Queue + "@" + machine + "-" + rand.Text()[:12], sittings: map[string]*sitting{}}
	if err := h.prepare(ctx); err != nil {
		return err
	}
	shared, err := h.sharedWorker()
	if err != nil {
		return err
	}
	own := worker.New(c.Temporal, h.queue, worker.Options{
		DisableWorkflowWorker: true, MaxConcurrentActivityTaskPollers: 4, MaxConcurrentActivityExecutionSize: c.MaxRuns * maxOpen,
		MaxHeartbeatThrottleInterval: h.pulse(), WorkerStopTimeout: c.Lease,
	})
	for name, do := range map[string]any{flow.Sit: h.sitAgain, flow.Effect: h.effect, flow.Rejoin: h.effect, flow.Halt: h.halt} {
		own.RegisterActivityWithOptions(do, activity.RegisterOptions{Name: name})
	}
	if err := own.Start(); err != nil {
		return err
	}
	defer own.Stop()
	if err := shared.Start(); err != nil {
		return err
	}
	defer shared.Stop()
	c.Log.Info("ready", "queue", c.Queue, "holder", h.queue)

	for tick := time.Tick(h.pulse()); ctx.Err() == nil; {
		select {
		case <-tick:
			h.sweep(ctx)
		case <-ctx.Done():
		}
	}
	h.draining.Store(true)
	c.Log.Info("stopping", "runs", h.active.Load())
	for deadline := time.Now().Add(c.Grace); h.active.Load() > 0 && time.Now().Before(deadline); {
		time.Sleep(slotPoll)
	}
	for _, s := range h.all() {
		h.forget(s)
	}
	return nil
}

// sharedWorker polls the fleet's queue, for workflow tasks and for runs that have no holder.
func (h *holder) sharedWorker() (worker.Worker, error) {
	const workflowSlots = 64
	fixed, err := worker.NewFixedSizeTuner(worker.FixedSizeTunerOptions{NumWorkflowSlots: workflowSlots})
	if err != nil {
		return nil, err
	}
	w := worker.New(h.Temporal, h.Queue, worker.Options{
		Tuner: tuner{fixed, &slots{holder: h}}, DisableEagerActivities: true,
		MaxConcurrentWorkflowTaskPollers: 4, MaxHeartbeatThrottleInterval: h.pulse(), WorkerStopTimeout: h.Lease,
		StickyScheduleToStartTimeout: min(h.Lease, 5*time.Second),
		// Scripts may starve the machine, which is no deadlock.
		DeadlockDetectionTimeout: time.Minute,
	})
	w.RegisterWorkflowWithOptions(flow.Flow{Lease: h.Lease}.Run, workflow.RegisterOptions{Name: flow.Workflow})
	w.RegisterActivityWithOptions(h.sit, activity.RegisterOptions{Name: flow.Sit})
	return w, nil
}

// pulse leaves room in a lease for heartbeats that are lost.
func (h *holder) pulse() time.Duration { return h.Lease / 4 }

func gone() error {
	return temporal.NewApplicationError("this worker does not hold the run", flow.Gone)
}

func (h *holder) sit(ctx context.Context, task flow.Task) (flow.Position, error) {
	h.mu.Lock()
	before := h.sittings[task.Run]
	if h.draining.Load() || before != nil && before.Turn > task.Turn && !before.over() {
		h.mu.Unlock()
		return flow.Position{}, gone()
	}
	s := h.begin(task, before)
	h.sittings[task.Run] = s
	h.mu.Unlock()
	p, err := s.await(ctx, 0)
	if err != nil {
		s.drop() // it has performed nothing, and the workflow will ask anew
	}
	return p, err
}

// sitAgain is for a run that stopped here. Any other worker can restore it if this one is full.
func (h *holder) sitAgain(ctx context.Context, task flow.Task) (flow.Position, error) {
	if h.active.Load() >= int64(h.MaxRuns) {
		return flow.Position{}, gone()
	}
	return h.sit(ctx, task)
}

func (h *holder) effect(ctx context.Context, step flow.Step) (flow.Position, error) {
	s := h.find(step)
	if s == nil {
		return flow.Position{}, gone()
	}
	s.allow(step.Call)
	return s.await(ctx, step.Call)
}

func (h *holder) halt(ctx context.Context, step flow.Step) (flow.Position, error) {
	s := h.find(step)
	if s == nil {
		return flow.Position{}, gone()
	}
	if err := s.halt(); err != nil {
		return flow.Position{}, err
	}
	return s.await(ctx, 0)
}

func (h *holder) find(step flow.Step) *sitting {
	h.mu.Lock()
	defer h.mu.Unlock()
	if s := h.sittings[step.Run]; s != nil && s.Turn == step.Turn {
		return s
	}
	return nil
}

func (h *holder) all() []*sitting {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Values(h.sittings))
}

// sweep ends the sittings that no workflow wants any more, and clears their folders.
func (h *holder) sweep(ctx context.Context) {
	for _, s := range h.all() {
		idle, performed := s.unattended()
		switch {
		case idle < h.pulse():
		case s.wasDropped(), s.over() && idle > flow.Linger, idle > forgotten, !s.over() && !performed && idle > 4*h.Lease:
			h.forget(s)
		case s.finished.Load():
			s.vacate("") // its last position stays a while, in case it was not delivered
		case !s.over():
			// A silent server is no reason to stop a script half-way, but a successor is.
			if fenced, _ := saved.Fenced(ctx, h.Blobs, s.id); fenced {
				h.forget(s)
			}
		}
	}
}

func (h *holder) forget(s *sitting) {
	s.vacate("")
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.sittings[s.Run] == s {
		delete(h.sittings, s.Run)
	}
}
