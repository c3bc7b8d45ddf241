package runner

import (
	"context"
	"slices"
	"time"

	"github.com/svm/svm/internal/store"
)

// A Process is a run that some process is running now.
type Process struct {
	Run   string    `json:"run"`
	PID   int       `json:"pid"`
	Skill string    `json:"skill"`
	Agent string    `json:"agent,omitempty"`
	Cwd   string    `json:"cwd"`
	Step  string    `json:"step"` // of its latest call
	Since time.Time `json:"since"`
	Holds []string  `json:"holds"` // paths and names
	Waits []Wait    `json:"waits"`
}

// A Wait is a lock that a step has asked for and not yet got.
type Wait struct {
	Step   string    `json:"step,omitempty"`
	Lock   string    `json:"lock"`
	Behind string    `json:"behind"` // the run that holds it, or is next to
	Since  time.Time `json:"since"`
}

// Processes lists the runs that are running, the oldest first.
func (r *Runner) Processes(ctx context.Context) ([]Process, error) {
	runs, err := r.Store.Runs(store.Filter{Unfinished: true})
	if err != nil {
		return nil, err
	}
	claims, err := r.lockTable().Claims(ctx)
	if err != nil {
		return nil, err
	}
	processes := []Process{}
	for _, run := range slices.Backward(runs) {
		if run.Outcome != store.Running || !r.Store.Held(run.ID) {
			continue
		}
		p := Process{Run: run.ID, PID: run.PID, Skill: run.Skill, Agent: run.Agent, Cwd: run.Input.Cwd, Since: run.Updated, Holds: []string{}, Waits: []Wait{}}
		if p.Step, err = r.Store.Journal(run).LastKey(); err != nil {
			return nil, err
		}
		for _, c := range claims {
			if c.Run != run.ID {
				continue
			}
			if c.Held {
				for _, item := range slices.Concat(c.Paths, c.Names) {
					p.Holds = appendNew(p.Holds, item)
				}
			} else if blockers := c.Blockers(claims); blockers != nil {
				p.Waits = append(p.Waits, Wait{Step: c.Step, Lock: c.Contested(blockers[0]), Behind: blockers[0].Run, Since: c.Since})
			}
		}
		processes = append(processes, p)
	}
	return processes, nil
}
