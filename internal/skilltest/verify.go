package skilltest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/svm/svm/internal/audit"
	"github.com/svm/svm/internal/bundle"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/internal/skilltest/assertion"
	"github.com/svm/svm/ir"
)

// Verification says what to verify.
type Verification struct {
	Targets []string // runs, bundles, and transcripts or folders of them
	// Tests is a skill, a tests folder or a case file, whose assertions under
	// always must hold. Without it a transcript is held against its skill's plan.
	Tests string
	Case  string   // that case's assertions must hold
	Trust []string // see [bundle.Seal.Check]
}

// verifier is one call of [Verify].
type verifier struct {
	Verification
	assertions []*assertion.Assertion
	report     Report // its Skill is the one that the tests lie beside, if any
}

// Verify checks attempts that were made earlier or elsewhere. It performs nothing.
func Verify(ctx context.Context, r *runner.Runner, what Verification) (*Report, error) {
	v := &verifier{Verification: what}
	if err := v.readTests(); err != nil {
		return nil, err
	}
	for _, target := range v.Targets {
		proof, err := r.Prove(ctx, target)
		if proof == nil && err == nil {
			err = v.transcripts(ctx, r, target)
		} else if err == nil {
			err = v.journal(target, proof)
		}
		if err == nil {
			continue
		}
		e := ir.AsError(err, ir.EInput)
		if e.Code != ir.EReplayDiverged {
			return nil, err
		}
		v.report.add(Result{Name: target, Verdict: assertion.Fail, Error: e})
	}
	return &v.report, nil
}

func (v *verifier) readTests() error {
	if v.Tests == "" && v.Case != "" {
		return ir.Errorf(ir.EUsage, "--case needs the tests that hold it").Hintf("add --tests SKILL")
	} else if v.Tests == "" {
		return nil
	}
	dir, only := v.Tests, ""
	info, err := os.Stat(dir)
	if ext := strings.ToLower(filepath.Ext(dir)); err == nil && !info.IsDir() && ext != ".md" {
		dir, only = filepath.Dir(dir), filepath.Base(dir)
	} else if own, err := folderOf(dir); err == nil {
		dir = own
	}
	s, err := openSuite(dir, only)
	if err != nil {
		return err
	}
	defer s.root.Close()
	if filepath.Base(dir) == skill.TestsFolder {
		if beside, err := skill.Load(filepath.Dir(dir)); err == nil {
			v.report.Skill = beside.Name
		}
	}
	if v.assertions = s.always; v.Case != "" {
		c, err := s.named(v.Case)
		if err != nil {
			return err
		}
		v.assertions = c.Expect
	}
	if len(v.assertions) == 0 {
		return ir.Errorf(ir.EUsage, "%s has no assertions under always", dir).Hintf("add those that hold for every attempt, or name a --case")
	}
	return nil
}

func (v *verifier) journal(target string, proof *bundle.Bundle) error {
	if err := proof.Seal.Check(v.Trust); err != nil {
		return err
	}
	if name := proof.Attempt.Skill.Name; v.report.Skill != "" && name != v.report.Skill {
		return ir.Errorf(ir.EUsage, "%s is a run of %s, and the tests are those of %s", target, name, v.report.Skill).Hintf("name that skill with --tests")
	}
	result := Result{Name: target, Run: proof.Run.ID, Seal: &proof.Seal}
	result.judge(v.assertions, &assertion.Subject{Attempt: proof.Attempt, Error: proof.Result.Error, End: proof.End()})
	for note, applies := range map[string]bool{
		"the journal has no end: the run could go on, or entries were cut off": !proof.Attempt.Finished,
		"it was a dry run": proof.Run.DryRun, "it was rolled back": proof.Run.RolledBack,
	} {
		if applies {
			result.Notes = append(result.Notes, note)
		}
	}
	slices.Sort(result.Notes)
	v.report.add(result)
	return nil
}

func (v *verifier) transcripts(ctx context.Context, r *runner.Runner, path string) error {
	if _, err := os.Stat(path); err != nil {
		return ir.Errorf(ir.EUsage, "there is no run or file %q", path).Hintf("name a run from svm runs, a bundle or a transcript")
	} else if v.Trust != nil {
		return ir.Errorf(ir.EUsage, "%s is no journal, so it has no hash or signature to trust", path).Hintf("leave out --trust")
	}
	assertions, before := v.assertions, len(v.report.Results)
	if assertions == nil {
		assertions = []*assertion.Assertion{assertion.FollowsPlan()}
	}
	totals, err := audit.Each(ctx, r, audit.Options{Paths: []string{path}, Skill: v.report.Skill}, func(use *audit.Use) error {
		result := Result{Name: fmt.Sprintf("%s in %s %s", use.Skill.Name, use.Agent, use.ID)}
		result.judge(assertions, &assertion.Subject{Attempt: &use.Attempt})
		v.report.add(result)
		return nil
	})
	if err != nil {
		return err
	}
	for _, problem := range totals.Problems {
		v.report.add(Result{Name: problem.Path, Verdict: assertion.Unknown, Notes: []string{"it cannot be read: " + problem.Why}})
	}
	if len(v.report.Results) == before {
		v.report.add(Result{Name: path, Verdict: assertion.Unknown, Notes: []string{strings.TrimSpace("it shows no use of the skill " + v.report.Skill)}})
	}
	return nil
}
