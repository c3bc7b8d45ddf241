package bench

import (
	"slices"
	"strings"

	"github.com/svm/svm/internal/bench/task"
	"github.com/svm/svm/ir"
)

type job struct {
	model  *Model
	arm    Arm
	task   *task.Task
	repeat int
	series *series // in the warm arm
}

// jobs puts a task's arms side by side, so that a benchmark cut short still compares them.
func (c *Config) jobs() (jobs []job, err error) {
	arms, names := Arms(), []string{}
	for _, arm := range arms {
		names = append(names, arm.Name)
	}
	for _, name := range c.Arms {
		if !slices.Contains(names, name) {
			return nil, ir.Errorf(ir.EUsage, "there is no arm %q", name).Hintf("the arms are %s", strings.Join(names, ", "))
		}
	}
	if _, _, err := findPi(c.Pi); err != nil && (c.Pi != "" || slices.ContainsFunc(c.Arms, InPi)) {
		return nil, err
	}
	arms = slices.DeleteFunc(arms, func(a Arm) bool { return len(c.Arms) > 0 && !slices.Contains(c.Arms, a.Name) })
	for _, m := range c.Models {
		for repeat := range c.Repeats {
			jobs = append(jobs, c.round(job{model: m, repeat: repeat + 1}, arms)...)
		}
	}
	return jobs, nil
}

// round returns the jobs of one model and repeat. The warm arm takes the tasks
// that recur, and is the only one to take near misses.
func (c *Config) round(j job, arms []Arm) (jobs []job) {
	instances, all := map[string]int{}, map[string]*series{}
	for _, t := range c.Tasks {
		if instances[t.Series]++; t.Series != "" && instances[t.Series] == 2 {
			all[t.Series] = new(series)
		}
	}
	for _, j.task = range c.Tasks {
		for _, j.arm = range arms {
			if j.series = nil; j.arm.Name == Warm {
				j.series = all[j.task.Series]
			}
			if j.series != nil || j.arm.Name != Warm && j.task.Near == "" {
				jobs = append(jobs, j)
			}
		}
	}
	return jobs
}

// chains groups the jobs, by index, into lists that must each run in order.
func chains(jobs []job) (all [][]int) {
	at := map[*series]int{}
	for i, j := range jobs {
		if _, begun := at[j.series]; j.series == nil || !begun {
			at[j.series], all = len(all), append(all, nil)
		}
		all[at[j.series]] = append(all[at[j.series]], i)
	}
	return all
}
