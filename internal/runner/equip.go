package runner

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/svm/svm/internal/effects"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/mcpclient"
	"github.com/svm/svm/internal/planner"
	"github.com/svm/svm/internal/policy"
	"github.com/svm/svm/internal/store"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// equip gives a run its files, policy, model and effects.
func (r *Runner) equip(s *sitting) (config vm.Config, host *effects.Host, err error) {
	run := s.run
	config = vm.Config{Input: run.Input, Reply: s.reply, Repeat: s.repeat, Unattended: run.Unattended, Observe: s.observe}
	if info, err := os.Stat(run.Input.Cwd); err != nil || !info.IsDir() {
		return config, nil, ir.Errorf(ir.EEnvPathMissing, "the run's working folder, %s, is gone", run.Input.Cwd).
			Hintf("put it back, or end the run with svm cancel %s", run.ID)
	}
	if config.SkillDir, err = r.Store.Unpack(s.skill.ID, s.skill.Program.Files); err != nil {
		return config, nil, err
	}
	rules, err := r.rules(run)
	if err != nil {
		return config, nil, err
	}
	model, err := r.model(run.Model)
	if err != nil {
		return config, nil, err
	}
	if model != nil {
		config.Model = rules.Model(model)
	}
	if err := r.share(s, &config); err != nil {
		return config, nil, err
	}
	// Blocks come outermost, so that no cache keeps an answer of theirs past their retirement.
	if s.blocks = r.blocksOf(run, s.skill, s.promised()); s.blocks != nil {
		config.Model = s.blocks.Model(config.Model)
	}
	host, err = r.host(run, s.skill, config.SkillDir, rules, s.warned.watch)
	if config.Effects = host; err == nil && run.Origin == plannerOrigin {
		config.Effects, err = planner.Effects(s.skill.Program)
	}
	return config, host, err
}

func (r *Runner) host(run *store.Run, skill *Skill, skillDir string, rules *policy.Rules, middleware ...effects.Middleware) (*effects.Host, error) {
	caps, environ, err := r.withoutKeys(run)
	if err != nil {
		return nil, err
	}
	grants, err := grant.ParseSet(caps, run.Input.Cwd)
	if err != nil {
		return nil, err
	}
	tools := mcpclient.New(r.Store.Dir(), run.Input.Cwd)
	return effects.New(r.sharedHost(run, skill, effects.Config{
		Tools: tools.Call, CloseTools: tools.Close,
		Grants: grants, Environ: environ, Policy: rules, Unconfined: run.Unconfined,
		Program: skill.Program, Skill: skill.Ref.Words(), Cwd: run.Input.Cwd, SkillDir: skillDir,
		StateDir: r.Store.RunDir(run.ID), EnvsDir: r.Store.EnvsDir(), CacheDir: filepath.Join(r.Store.CacheDir(), "tools"),
		CheckpointDir: r.checkpointDir(run), DryRunDir: r.dryRunDir(run),
		Hidden: []string{r.Store.Dir()}, Blobs: r.Store.Blobs(), Middleware: middleware,
	}))
}

// rules reads the policy afresh for each sitting, so that a tighter one holds for runs under way.
func (r *Runner) rules(run *store.Run) (*policy.Rules, error) {
	p, err := policy.Load(cmp.Or(r.PolicyHome, r.Store.Dir()), run.Input.Cwd)
	if err != nil {
		return nil, err
	}
	var others policy.Spent
	if run.Conversation != "" && len(p.Files) > 0 {
		runs, err := r.Store.Conversation(run.Agent, run.Conversation)
		if err != nil {
			return nil, err
		}
		for _, other := range runs {
			if other.ID != run.ID {
				others = others.Plus(policy.SpentOn(other.Usage, other.Elapsed))
			}
		}
	}
	who := policy.Subject{Skill: run.Skill, Program: run.Program, Agent: run.Agent, Conversation: run.Conversation}
	return p.For(who, policy.SpentOn(run.Usage, run.Elapsed), others), nil
}
