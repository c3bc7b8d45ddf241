package runner

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"

	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Start describes a run.
type Start struct {
	// Input's Cwd is absolute, and by default the process's. SkillDir is the runner's to set.
	vm.Input
	Run   string   // by default a new ID; if the run exists, it is continued
	Caps  []string // relative paths start at Cwd
	Model string   // by default the one in the settings, or else [Caller]
	// Agent and Conversation say whom the run belongs to, for policy.
	Agent, Conversation string
	Unattended          bool
	Unconfined          bool
	DryRun              bool // show the file changes, and make none
	// NoCache has every step performed, keeps no result for other runs, and neither uses nor learns blocks.
	NoCache bool
	// Observe is told of each journal entry that this sitting adds.
	Observe func(vm.Event)
}

func newID() string {
	id := make([]byte, 5)
	_, _ = rand.Read(id) // never fails
	return hex.EncodeToString(id)
}

// Exec starts a run of a skill from [Runner.Load], or continues the one that start names.
func (r *Runner) Exec(ctx context.Context, skill *Skill, start Start) (*Report, error) {
	fresh, err := r.draft(skill, start)
	if err != nil {
		return nil, err
	}
	lock, run, err := r.take(ctx, fresh.ID)
	if run != nil && start.Run == "" {
		if lock != nil {
			lock.Release(run.Finished())
		}
		return r.Exec(ctx, skill, start) // the random ID was taken
	}
	if err != nil {
		return busy(cmp.Or(run, fresh), err)
	}
	if run == nil {
		if err := check(skill, fresh.Input); err != nil {
			lock.Release(false)
			return nil, err
		}
		run = fresh
	} else if err := sameRun(run, fresh, start); err != nil {
		lock.Release(run.Finished())
		return nil, err
	}
	defer func() { lock.Release(run.Finished()) }()
	return r.sitAndCompare(ctx, &sitting{run: run, skill: skill, lock: lock, observe: start.Observe})
}

// draft returns the record that start would make.
func (r *Runner) draft(skill *Skill, start Start) (*store.Run, error) {
	run := &store.Run{
		ID: cmp.Or(start.Run, newID()), Program: skill.ID, Skill: skill.Name(),
		Agent: start.Agent, Conversation: start.Conversation,
		Detail: store.Detail{
			Origin: skill.Origin, Input: start.Input,
			Unattended: start.Unattended, Unconfined: start.Unconfined, NoCache: start.NoCache, DryRun: start.DryRun,
		},
	}
	if err := checkID(run.ID); err != nil {
		return nil, err
	}
	var err error
	if run.Model, err = r.modelName(start.Model); err != nil {
		return nil, err
	}
	if _, err := r.model(run.Model); err != nil {
		return nil, err
	}
	if entry := skill.Entry(start.Entry); entry != nil {
		run.Input.Entry = entry.Name
	}
	if run.Input.Cwd == "" {
		if run.Input.Cwd, err = WorkingFolder(); err != nil {
			return nil, err
		}
	}
	grants, err := grant.ParseSet(start.Caps, run.Input.Cwd)
	run.Grants = grants.Strings()
	return run, err
}

// WorkingFolder returns the process's working folder.
func WorkingFolder() (string, error) {
	cwd, err := os.Getwd()
	if err != nil {
		return "", ir.Errorf(ir.EUsage, "the working folder cannot be found: %v", err).Hintf("change to a folder that exists")
	}
	return cwd, nil
}

// check refuses an entry or inputs that the skill does not take.
func check(skill *Skill, in vm.Input) error {
	module, err := skill.module()
	if err != nil {
		return err
	}
	return module.CheckInput(in)
}

// sameRun refuses to continue a run under a command that asks for something
// else, since its result would answer the wrong question. A command that leaves
// out the whole job, or any setting, means the run's own.
func sameRun(run, asked *store.Run, start Start) error {
	was, now := run.Input, asked.Input
	namesJob := start.Entry != "" || len(now.Inputs) > 0 || now.Task != "" || len(now.Arguments) > 0
	var what string
	switch {
	case run.Program != asked.Program && run.Skill != asked.Skill:
		what = "is a run of another skill, " + run.Skill
	case run.Program != asked.Program:
		what = "was started from another version of this skill or its plan"
	case run.RolledBack:
		return ir.Errorf(ir.EUsage, "run %s was rolled back, so its result no longer holds", run.ID).Hintf("choose another --run")
	case run.DryRun && !start.DryRun:
		what = "is a dry run"
	case start.DryRun && !run.DryRun:
		what = "is not a dry run"
	case !sameFolder(was.Cwd, now.Cwd):
		what = "was started in another folder, " + was.Cwd
	case namesJob && was.Entry != now.Entry:
		what = "was started with another --entry"
	case namesJob && !maps.EqualFunc(was.Inputs, now.Inputs, sameJSON):
		what = "was started with other inputs"
	case namesJob && (was.Task != now.Task || !slices.Equal(was.Arguments, now.Arguments)):
		what = "was started with another task or other arguments"
	case len(now.Answers) > 0 && !maps.EqualFunc(was.Answers, now.Answers, sameAnswers),
		slices.ContainsFunc(now.Approve, func(step string) bool { return !slices.Contains(was.Approve, step) }):
		what = "was started with other --answer or --approve flags, which count only at the start"
	case differs(run.Agent, start.Agent) || differs(run.Conversation, start.Conversation):
		what = "belongs to another agent or conversation"
	case differs(run.Model, start.Model) || differs(run.Unattended, start.Unattended) || differs(run.NoCache, start.NoCache) ||
		differs(was.Fuel, now.Fuel) || differs(was.Memory, now.Memory):
		what = "was started with another --model, --unattended, --no-cache, --fuel or --memory"
	default:
		return noWider(run, asked)
	}
	return ir.Errorf(ir.EUsage, "run %s %s", run.ID, what).
		Hintf("svm resume %s continues it as it was started; for a new run, choose another --run", run.ID)
}

func noWider(run, asked *store.Run) error {
	if run.Finished() {
		return nil // grants make no difference any more
	}
	if asked.Unconfined && !run.Unconfined {
		return ir.Errorf(ir.EUsage, "run %s is confined, and only approve can change that", run.ID).
			Hintf("svm approve %s --unconfined", run.ID)
	}
	wider := Uncovered(asked.Grants, run.Grants, run.Input.Cwd)
	if len(wider) == 0 {
		return nil
	}
	refusal := ir.Errorf(ir.EUsage, "run %s keeps the grants that it has, and only approve widens them", run.ID).
		Hintf("svm approve %s %s", run.ID, CapsFlag(wider))
	refusal.Caps = wider
	return refusal
}

func differs[T comparable](was, given T) bool {
	var unset T
	return given != unset && given != was
}

func sameFolder(a, b string) bool {
	if a == b {
		return true
	}
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func sameAnswers(a, b []json.RawMessage) bool { return slices.EqualFunc(a, b, sameJSON) }

func sameJSON(a, b json.RawMessage) bool {
	decode := func(data []byte) (value any) {
		dec := json.NewDecoder(bytes.NewReader(data))
		dec.UseNumber()
		if dec.Decode(&value) != nil {
			return data
		}
		return value
	}
	return reflect.DeepEqual(decode(a), decode(b))
}
