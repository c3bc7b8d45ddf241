package effects

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/svm/svm/internal/effects/session"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/needs/envcheck"
	"github.com/svm/svm/internal/skillenv"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// probeTimeout bounds a program that is asked for its version or its libraries.
const probeTimeout = 30 * time.Second

// findEnvironment returns the skill's own environment, or nil. One that cannot
// be read is as good as none: the check of needs then says to build it.
func (h *Host) findEnvironment() *skillenv.Env {
	if h.config.EnvsDir == "" || h.config.Program == nil {
		return nil
	}
	env, _ := skillenv.Find(h.config.EnvsDir, h.config.Program)
	return env
}

// meetNeeds checks what a call's step, and the steps around it, need of this
// machine. What can be neither confirmed nor ruled out lets a call that only
// reads go ahead, and puts any other to a person, once in a run.
func (s *scope) meetNeeds(ctx context.Context) error {
	args, isScript := s.call.Args.(*vm.ShellArgs)
	if !isScript {
		args = &vm.ShellArgs{}
	} else if !s.Offers(ir.ImportShell) {
		return nil // the lack of the grant is the news
	}
	// Probes get nothing that a person would have to approve.
	prober := (&scope{Host: s.Host, call: s.call, held: s.held, rules: s.rules}).script(args)
	var doubts []string
	for step := range s.lineage(s.call.Step) {
		if err := prober.checkNeeds(ctx, step.Needs); isDoubt(err) {
			doubts = append(doubts, err.Error())
		} else if err != nil {
			return err
		}
	}
	switch args := s.call.Args.(type) {
	case *vm.ReadArgs, *vm.EnvArgs:
		return nil
	case *vm.FetchArgs:
		if slices.Contains([]string{"", "GET", "HEAD"}, strings.ToUpper(args.Method)) {
			return nil
		}
	}
	// Preflight has refused all else that the skill as a whole lacks, though
	// perhaps in another process.
	if err := prober.checkNeeds(ctx, s.manifest.Needs); isDoubt(err) {
		doubts = append(doubts, err.Error())
	}
	if doubts == nil || isScript && prober.info().ReadOnly {
		return nil
	}
	return s.settleDoubts(doubts)
}

func isDoubt(err error) bool {
	var e *ir.Error
	return errors.As(err, &e) && e.Code == ir.EConstraintUnresolved
}

// settleDoubts asks a person, and keeps their answer where scripts cannot write.
func (s *scope) settleDoubts(doubts []string) error {
	mark := func(doubt string) string {
		return filepath.Join(s.config.StateDir, fmt.Sprintf("accepted-%x", sha256.Sum256([]byte(doubt))))
	}
	doubts = slices.DeleteFunc(slices.Compact(doubts), func(doubt string) bool {
		_, err := os.Stat(mark(doubt))
		return err == nil
	})
	if len(doubts) == 0 {
		return nil
	}
	if !s.approved {
		reason := ir.Errorf(ir.EConstraintUnresolved, "%s", strings.Join(doubts, "; ")).Hintf("check it by hand, then approve or deny")
		return &vm.Approval{Prompt: reason.Message + ". This step changes things. Go on all the same?", Reason: reason}
	}
	s.approved = false // the approval is used up, and answers no question of the policy's
	err := os.MkdirAll(s.config.StateDir, 0o700)
	for _, doubt := range doubts {
		err = cmp.Or(err, os.WriteFile(mark(doubt), nil, 0o600))
	}
	if err != nil {
		return ir.Errorf(ir.EStore, "cannot write to the run's private folder: %v", err)
	}
	return nil
}

// checkNeeds compares needs with the machine as the script would find it, after
// whatever earlier scripts did to PATH and to the working folder.
func (s *script) checkNeeds(ctx context.Context, needs ir.Needs) error {
	if reflect.ValueOf(needs).IsZero() {
		return nil
	}
	state, err := session.Decode(s.args.State, func(text string) string { return text })
	if err != nil {
		return err
	}
	needs.Commands = slices.DeleteFunc(slices.Clone(needs.Commands), func(name string) bool { return state.Functions[name].Text != "" })
	machine := envcheck.Machine{
		Dir: cmp.Or(string(state.Folder), s.config.Cwd), Home: realHome(), SkillDir: s.config.SkillDir, Env: s.variables(),
		Skill:       s.config.Skill,
		Reach:       s.dry.find,
		HasVariable: func(name string) bool { return s.environ[name] != "" || state.Variables[name].Values != nil },
	}
	for _, name := range []string{"PATH", "NODE_PATH", "PYTHONPATH", "VIRTUAL_ENV"} {
		if values := state.Variables[name].Values; len(values) == 1 {
			machine.Env = append(machine.Env, name+"="+string(values[0]))
		}
	}
	// Probes are slow, so what they found is kept unless a step could put it right.
	mayProbe := len(s.reach.Of(grant.Shell)) > 0
	key := fmt.Sprint(needs, mayProbe, machine.Dir, machine.Env)
	if known, ok := s.checked.Load(key); ok {
		err, _ := known.(error)
		return err
	}
	if mayProbe {
		machine.Run = func(ctx context.Context, args []string) (string, error) { return s.probe(ctx, args, machine) }
	}
	err = envcheck.Check(ctx, needs, machine)
	if isDoubt(err) && !mayProbe && needs.Paths == nil {
		err = nil // no script will run, so the versions of programs do not matter
	}
	if err == nil || isDoubt(err) {
		s.checked.Store(key, err)
	}
	return err
}

// probe runs a program as a script would, except that it can change nothing.
func (s *script) probe(ctx context.Context, args []string, machine envcheck.Machine) (string, error) {
	box, err := s.sandbox()
	if err != nil {
		return "", err
	}
	spec, err := s.spec(ctx)
	if err != nil {
		return "", err
	}
	output := &spool{what: "the output of " + args[0], limit: 1 << 20}
	spec.Read, spec.Write = append(spec.Read, spec.Write...), nil
	spec.Args, spec.Env, spec.Stdout, spec.Stderr, spec.Limits.Time = args, machine.Env, output, output, probeTimeout
	result, err := box.Run(ctx, spec)
	if err == nil && result.Code != 0 {
		err = fmt.Errorf("%s ended with exit code %d", filepath.Base(args[0]), result.Code)
	}
	return s.vault.Redact(string(output.text)), err
}
