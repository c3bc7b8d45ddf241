package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/svm/svm/internal/bundle"
	"github.com/svm/svm/internal/effects"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/mcpclient"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// TestAgent is the agent of the runs that [Runner.Try] makes.
const TestAgent = "svm-test"

// A Trial is a run in a throw-away folder. It shares no cache, lock or block
// with other runs, so that it neither depends on them nor tells them anything.
type Trial struct {
	Input     vm.Input
	Grants    grant.Set
	Given     []string // the grants that a person gave, which alone reach real servers
	Variables map[string]string
	Tools     map[string]json.RawMessage // results by SERVER.TOOL, in place of the servers'
	StateDir  string
	Hidden    []string // besides the store
	// Model fills the slots. ModelName is the live one behind it, if any.
	Model     vm.Model
	ModelName string
	// Decide settles a request for a person. If it returns nil, the run stays waiting.
	Decide func(*vm.Request) *vm.Reply
	// Private keeps all trace of the run out of the store.
	Private bool
}

// Try takes a trial as far as it goes. Unless it is private, it is then stored,
// cancelled if need be, so that its receipts can be followed.
func (r *Runner) Try(ctx context.Context, skill *Skill, t Trial) (*bundle.Bundle, error) {
	if entry := skill.Entry(t.Input.Entry); entry != nil {
		t.Input.Entry = entry.Name
	}
	if err := check(skill, t.Input); err != nil {
		return nil, err
	}
	module, err := skill.module()
	if err != nil {
		return nil, err
	}
	run := &store.Run{
		ID: newID(), Program: skill.ID, Skill: skill.Name(), Agent: TestAgent,
		Detail: store.Detail{Origin: skill.Origin, Input: t.Input, Grants: t.Grants.Strings(), Model: cmp.Or(t.ModelName, Caller), NoCache: true},
	}
	var journal vm.MemoryJournal
	var reply *vm.Reply
	var result *vm.Result
	for going := true; going; going = reply != nil {
		if result, err = r.sitTrial(ctx, skill, run, t, vm.Config{Input: t.Input, Journal: &journal, Reply: reply}); err != nil {
			return nil, err
		}
		if reply = nil; result.Request != nil && forPerson(result.Request.Kind) {
			reply = t.Decide(result.Request)
		}
	}
	proof, err := bundle.Replay(ctx, module, journal, about(run))
	if err != nil {
		return nil, err
	}
	// A replay does not know why a run never began, or why a reply was turned down.
	proof.Result, proof.Attempt.Outcome = result, result.Outcome
	if t.Private {
		return proof, nil
	}
	return proof, r.keepTrial(ctx, run, slices.Clone(journal), proof)
}

func (r *Runner) sitTrial(ctx context.Context, skill *Skill, run *store.Run, t Trial, config vm.Config) (*vm.Result, error) {
	rules, err := r.rules(run)
	if err != nil {
		return nil, err
	}
	if config.SkillDir, err = r.Store.Unpack(skill.ID, skill.Program.Files); err != nil {
		return nil, err
	}
	caps, environ, err := r.withoutKeys(run)
	if err != nil {
		return nil, err
	}
	grants, err := grant.ParseSet(caps, t.Input.Cwd)
	if err != nil {
		return nil, err
	}
	if !t.Grants.CoversAll(grants) {
		return nil, ir.Errorf(ir.ECapDenied, "a granted path has become a link that leads elsewhere").Hintf("grant the folder that holds it")
	}
	// A server is not confined, so it does not start among a stranger's files.
	servers := mcpclient.New(r.Store.Dir(), r.Store.Dir())
	c := effects.Config{
		Grants: grants, Environ: environ, Variables: t.Variables, Policy: rules, CloseTools: servers.Close,
		Program: skill.Program, Skill: skill.Ref.Words(), Cwd: t.Input.Cwd, SkillDir: config.SkillDir,
		StateDir: t.StateDir, EnvsDir: r.Store.EnvsDir(), Hidden: append([]string{r.Store.Dir()}, t.Hidden...),
		Tools: func(ctx context.Context, call *vm.Call) (any, error) {
			args := call.Args.(*vm.ToolArgs)
			name := args.Server + "." + args.Tool
			if result, ok := t.Tools[name]; ok {
				return result, nil
			} else if Uncovered([]string{"mcp:" + name}, t.Given, t.Input.Cwd) != nil {
				return nil, ir.Errorf(ir.ECapDenied, "the case gives no result for %s", name).Hintf("add one under tools, or add --caps=mcp:%s", name)
			}
			return servers.Call(ctx, call)
		},
	}
	if !t.Private {
		c.Blobs = r.Store.Blobs()
	}
	host, err := effects.New(c)
	if err != nil {
		return nil, err
	}
	defer host.Close()
	if config.Reply == nil {
		if err := host.Preflight(ctx, config.Input); err != nil {
			return &vm.Result{Outcome: vm.Blocked, Error: ir.AsError(err, ir.EInterrupted)}, nil
		}
	}
	module, err := skill.module()
	if err != nil {
		return nil, err
	}
	config.Effects, config.Model = host, rules.Model(t.Model)
	return module.Run(ctx, config)
}

// keepTrial stores a trial as finished, since its folder will be gone.
func (r *Runner) keepTrial(ctx context.Context, run *store.Run, journal vm.MemoryJournal, proof *bundle.Bundle) error {
	result := *proof.Result
	if !proof.Attempt.Finished {
		why := ir.Errorf(ir.ECancelled, "the test ended while the run was %s", result.Outcome)
		if len(journal) == 0 {
			why = result.Error
		}
		if err := vm.Abort(ctx, &journal, why); err != nil {
			return err
		}
		result = vm.Result{Outcome: vm.Failed, Error: why, Usage: result.Usage}
	}
	lock, err := r.Store.Lock(ctx, run.ID, lockPatience)
	if err != nil {
		return err
	}
	defer lock.Release(true)
	if err := r.record(run, &result); err != nil {
		return err
	}
	return r.Store.Journal(run).Append(ctx, journal, false)
}
