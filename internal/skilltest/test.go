package skilltest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/svm/svm/internal/chat"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/internal/skilltest/assertion"
	"github.com/svm/svm/internal/skilltest/casefile"
	"github.com/svm/svm/internal/skilltest/floor"
	"github.com/svm/svm/internal/suggest"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// runLimit bounds the run of one case.
const runLimit = 15 * time.Minute

// Options say how a skill is tested.
type Options struct {
	Skill   runner.Ref
	Case    string   // only the case with this name
	HeldOut string   // a folder of cases, in place of the skill's own, of which only totals are told
	Caps    []string // what cases may be granted outside their folders, with absolute paths
	Model   string   // a live model, in place of recorded answers
	Record  bool     // keep what it says
	Judge   string   // the model for graders in prose

	Pin   bool     // pin new graders, and raise the floor
	Lower string   // the reason for lowering it; it implies Pin
	Trust []string // hashes, one of which the floor's record must hold
	// Confirm asks a person whether to give up what is listed. Lower needs it.
	Confirm func(lost []*ir.Error) bool
	// Done, if set, is told of each case that is not held out.
	Done func(Result)
}

// tester is one call of [Test].
type tester struct {
	Options
	runner  *runner.Runner
	skill   *runner.Skill
	suite   *suite
	hidden  []string
	live    vm.Model
	judge   chat.Client
	graders map[string][]byte
	pinned  bool // the graders may run
	record  *floor.Record
	now     floor.Promise
}

// Test runs a skill's cases. The error says that they could not be run; what
// came of them, and of the floor, is in the report.
func Test(ctx context.Context, r *runner.Runner, o Options) (*Report, error) {
	t := &tester{Options: o, runner: r}
	t.Pin = t.Pin || t.Lower != ""
	cases, err := t.prepare()
	if t.suite != nil {
		defer t.suite.root.Close()
	}
	if err != nil {
		return nil, t.conceal(err)
	}
	report := &Report{Skill: t.skill.Name(), HeldOut: o.HeldOut != ""}
	for _, c := range cases {
		began := time.Now()
		result := Result{Name: c.Name, Source: c.Pos, Verdict: assertion.Unknown}
		if err := t.run(ctx, c, &result); ctx.Err() != nil {
			return nil, ir.Errorf(ir.EInterrupted, "the tests were stopped")
		} else if err != nil {
			result.Verdict, result.Error = assertion.Unknown, ir.AsError(err, ir.EInternal)
		}
		if result.Seconds = time.Since(began).Round(time.Millisecond).Seconds(); result.Verdict == assertion.Pass {
			t.promise(c)
		}
		if report.add(result); o.Done != nil && !report.HeldOut {
			o.Done(result)
		}
	}
	if err := t.settleFloor(report); err != nil {
		return nil, err
	}
	if report.Problems != nil {
		report.Verdict = assertion.Fail
	}
	return report, nil
}

// conceal leaves only the place of a fault among held-out tests.
func (t *tester) conceal(err error) error {
	e := ir.AsError(err, ir.EInternal)
	if t.HeldOut == "" || t.skill == nil || e.File == "" || filepath.Base(e.File) == floor.File {
		return err
	}
	return ir.Errorf(e.Code, "a held-out file has a fault").At(e.Pos).Hintf("its keeper sees the cause by copying the folder beside the skill, as %s", skill.TestsFolder)
}

// prepare refuses all that can be refused before a case runs, and returns the cases to run.
func (t *tester) prepare() (cases []*casefile.Case, err error) {
	switch {
	case t.Case != "" && (t.Pin || t.HeldOut != ""):
		return nil, ir.Errorf(ir.EUsage, "--case cannot go with --pin, --lower or --held-out, which speak of all cases").Hintf("leave it out")
	case t.Record && t.Model == "":
		return nil, ir.Errorf(ir.EUsage, "--record has no model to record").Hintf("add --model")
	}
	if err := t.openModels(); err != nil {
		return nil, err
	}
	if t.skill, err = t.runner.Load(t.Skill); err != nil {
		return nil, err
	}
	own, err := folderOf(t.Skill.Path)
	dir := own
	if t.HeldOut != "" {
		if dir, _ = filepath.Abs(t.HeldOut); grant.Within(grant.Real(dir), t.skill.Origin) {
			return nil, ir.Errorf(ir.EUsage, "the held-out cases are inside the skill's folder").Hintf("move them elsewhere")
		}
		dir = t.HeldOut
	} else if err != nil {
		return nil, err
	}
	t.hidden = slices.DeleteFunc([]string{own, t.HeldOut, t.runner.Store.Dir()}, func(path string) bool { return path == "" })
	if t.suite, err = openSuite(dir, ""); err != nil {
		return nil, err
	}
	if t.graders, err = t.suite.readGraders(); err != nil {
		return nil, err
	}
	if err := t.readFloor(); err != nil {
		return nil, err
	}
	if cases = t.suite.cases; t.Case != "" {
		c, err := t.suite.named(t.Case)
		if err != nil {
			return nil, err
		}
		cases = []*casefile.Case{c}
	}
	if len(cases) == 0 {
		return nil, ir.Errorf(ir.EUsage, "%s has no cases", dir).Hintf("add some; svm verify --tests uses the assertions under always")
	}
	for _, c := range cases {
		if err := t.checkNames(c); err != nil {
			return nil, err
		}
	}
	return cases, nil
}

func (t *tester) openModels() error {
	if t.Model+t.Judge == "" {
		return nil
	}
	settings, err := t.runner.Models()
	if err == nil && t.Model != "" {
		t.live, err = settings.Open(t.Model)
	}
	if err == nil && t.Judge != "" {
		t.judge, err = settings.Client(t.Judge)
	}
	return err
}

// checkNames makes sure that a case's graders, and the steps that it answers, exist.
func (t *tester) checkNames(c *casefile.Case) error {
	for _, a := range c.Expect {
		// One that was pinned and is gone is the floor's to report.
		if _, exists := t.graders[a.Grader]; a.Grader != "" && !exists && t.pinned {
			return ir.Errorf(ir.EUsage, "there is no grader %q in %s", a.Grader, filepath.Join(t.suite.dir, gradersFolder)).At(a.Pos).
				Hintf("%s", suggest.Hint(a.Grader, slices.Sorted(maps.Keys(t.graders)), "the graders are"))
		}
	}
	var slots []string
	for _, step := range t.skill.Program.Manifest.Steps {
		if step.Kind.Owner() == ir.OwnerModel {
			slots = append(slots, step.ID)
		}
	}
	for _, step := range slices.Sorted(maps.Keys(c.Answers)) {
		if !slices.Contains(slots, step) {
			return ir.Errorf(ir.EUsage, "the case answers %q, which is no ask or agent step", step).At(c.Pos).
				Hintf("%s", suggest.Hint(step, slots, "a person's answers go under replies; a model's steps are"))
		}
	}
	return nil
}

// run runs one case in a folder of its own, and fills in the result.
func (t *tester) run(ctx context.Context, c *casefile.Case, result *Result) error {
	w, err := newWorkspace(c, t.hidden)
	if err != nil {
		return err
	}
	defer w.remove()
	if err := w.furnish(ctx, t.suite); err != nil {
		return err
	}
	players := &cast{live: t.live, scripted: maps.Clone(c.Answers), replies: c.Replies}
	if t.live == nil {
		if players.recorded, err = t.suite.recording(c); err != nil {
			return err
		}
	}
	trial := runner.Trial{
		Input: c.Input, Given: t.Caps, Variables: w.variables(), Tools: c.Tools, StateDir: filepath.Join(w.dir, "state"), Hidden: t.hidden,
		Model: players, ModelName: t.Model, Decide: players.decide, Private: t.HeldOut != "",
	}
	trial.Input.Cwd = w.cwd()
	if trial.Grants, err = w.grants(t.Caps); err != nil {
		return err
	}
	before := w.files()
	limited, cancel := context.WithTimeout(ctx, runLimit)
	defer cancel()
	proof, err := t.runner.Try(limited, t.skill, trial)
	if limited.Err() != nil {
		return ir.Errorf(ir.ELimit, "the run took more than %v", runLimit).Hintf("give the case less to do")
	} else if err := cmp.Or(err, players.unclear); err != nil {
		return err
	}
	request := proof.Result.Request
	lacksAnswer := request != nil && request.Kind != vm.KindConfirm
	result.judge(c.Expect, &assertion.Subject{
		Attempt: proof.Attempt, Error: proof.Result.Error, End: proof.End(), Settled: !lacksAnswer, Before: before, After: w.files(),
		Grade: func(name string) (string, string) { return t.grade(ctx, w, proof.Attempt, name) },
	})
	result.Run, result.Notes = proof.Run.ID, players.notes()
	switch {
	case lacksAnswer:
		result.Notes = append(result.Notes, fmt.Sprintf("step %s has no answer; give one under answers, or use --model and --record", request.Step))
	case result.Verdict == assertion.Pass:
	case request != nil:
		result.Notes = append(result.Notes, fmt.Sprintf("step %s waits for a person; give a reply under replies", request.Step))
	case proof.Result.Outcome == vm.Blocked && proof.Result.Error.Caps != nil:
		result.Notes = append(result.Notes, "the run lacks "+runner.CapsFlag(proof.Result.Error.Caps))
	}
	if t.Record {
		return players.save(t.suite, c)
	}
	return nil
}
