package bench

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/svm/svm/internal/bench/meter"
	"github.com/svm/svm/internal/bench/task"
	"github.com/svm/svm/internal/disk"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/ir"
)

const (
	planSuffix  = ".plan.yaml"
	costSuffix  = ".cost.json"
	costVersion = 1
	maxCost     = 64 << 10
)

// Compilation is what a model spent on writing a skill's plan.
type Compilation struct {
	Version int    `json:"svm"`
	Model   string `json:"model"`
	meter.Usage
}

// WritePlans has m write, into c.Plans, a plan for each skill that has none, and
// keeps the cost beside it. begin is told of each skill, and failed of each that got no plan.
func WritePlans(ctx context.Context, c Config, m *Model, begin func(skill string), failed func(skill string, err error)) error {
	if err := os.MkdirAll(c.Plans, 0o755); err != nil {
		return err
	}
	tried := map[string]bool{}
	for _, t := range c.Tasks {
		if t.Skip != "" || tried[t.Skill] || c.writtenPlan(t) != "" {
			continue
		}
		tried[t.Skill] = true
		begin(filepath.Base(t.Skill))
		if err := c.writePlan(ctx, m, t.Skill); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			failed(filepath.Base(t.Skill), err)
		}
	}
	return nil
}

func (c *Config) writePlan(ctx context.Context, m *Model, skill string) error {
	w, err := newWorkspace(ctx, &task.Task{Skill: skill})
	if err != nil {
		return err
	}
	defer w.remove()
	stem, err := filepath.Abs(filepath.Join(c.Plans, w.skillName()))
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	t := &trial{workspace: w, config: c, model: m}
	if t.meter, err = meter.Start(m.Open(), w.root, stop); err != nil {
		return err
	}
	var report runner.Report
	if err = t.writeSettings(); err == nil {
		err = t.svm(ctx, &report, "plan", w.skillDir(), "--model", "bench/"+meteredModel, "--output", stem+planSuffix)
	}
	cost, _ := json.Marshal(Compilation{costVersion, m.Name, t.meter.Close()}) // only strings and numbers
	if err := errors.Join(context.Cause(ctx), err); err != nil {
		return err
	} else if report.Error != nil {
		return report.Error
	}
	return os.WriteFile(stem+costSuffix, cost, 0o644)
}

// compilation returns the cost kept beside a plan, or nil if it is not known.
func compilation(plan string) (*Compilation, error) {
	path, c := strings.TrimSuffix(plan, planSuffix)+costSuffix, new(Compilation)
	data, err := disk.ReadRegular(path, maxCost)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil || json.Unmarshal(data, c) != nil || c.Version != costVersion {
		return nil, ir.Errorf(ir.EUsage, "%s is not a plan's cost in format %d", path, costVersion).Hintf("delete it")
	}
	return c, nil
}
