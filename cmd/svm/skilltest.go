package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/svm/svm/internal/console"
	"github.com/svm/svm/internal/grant"
	"github.com/svm/svm/internal/runner"
	"github.com/svm/svm/internal/skilltest"
	"github.com/svm/svm/internal/skilltest/assertion"
	"github.com/svm/svm/internal/term"
	"github.com/svm/svm/ir"
)

func (a *app) testCommand() *cobra.Command {
	var o skilltest.Options
	var junit string
	cmd := &cobra.Command{
		Use:   "test SKILL",
		Short: "Run a skill's test cases",
		Long: `Run each case in SKILL/skill.tests/*.yaml in a throw-away folder, and hold the
run against the case's assertions. It exits with 1 unless all of them pass.

  svm: 1
  always:                              # for every case, and for svm verify
    - never: git push
  cases:
    - name: tags after approval
      git: true
      files: {README.md: "Hello\n"}
      inputs: {since: HEAD, version: v1.1}
      answers: {changes: [Faster]}     # the model's, by step
      replies: [approve]               # the person's, in order
      expect:
        - approved: git tag
        - file: {path: NOTES.md, contains: Faster}

Assertions: called, never, before, arguments, approved, escalated, step, plan,
outcome, error, output, file and grader.`,
		Example: `  svm test examples/release-notes
  svm test examples/tidy-json --model openai/gpt-5-mini --record
  svm test examples/line-count --pin --junit report.xml`,
		Args: takes("SKILL"),
	}
	flags := cmd.Flags()
	console.SkillFlags(cmd, &o.Skill)
	caps := capsFlag(cmd, "`GRANTS` for the cases beyond their own folders")
	flags.StringVar(&o.Case, "case", "", "only the case with this `NAME`")
	flags.StringVar(&o.Model, "model", "", "ask this `MODEL` in place of recorded answers")
	flags.BoolVar(&o.Record, "record", false, "keep the model's answers beside the cases")
	flags.StringVar(&o.Judge, "judge", "", "the `MODEL` for graders in prose; never one that answered in the run")
	flags.StringVar(&o.HeldOut, "held-out", "", "run the cases in this `FOLDER` instead, and tell only totals")
	flags.BoolVar(&o.Pin, "pin", false, "pin new graders, and raise the floor to what passes")
	flags.StringVar(&o.Lower, "lower", "", "accept a lower floor or changed graders for this `REASON`; asks at a terminal")
	flags.StringSliceVar(&o.Trust, "trust", nil, "the floor's record must hold the entry with this `HASH`")
	flags.StringVar(&junit, "junit", "", "also write JUnit XML to this `FILE`")
	groupFlags(cmd, flagGroup{"Models", "model record judge"}, flagGroup{"The floor", "pin lower trust"})
	cmd.RunE = a.do(func(cmd *cobra.Command, args []string) error {
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		if flags.Changed("lower") && (o.Lower == "" || !term.IsTerminal(os.Stdin)) {
			return ir.Errorf(ir.EUsage, "only a person lowers the floor, with a reason, at a terminal").Hintf("ask the user to run svm test --lower REASON")
		}
		cwd, err := runner.WorkingFolder()
		if err != nil {
			return err
		}
		grants, err := grant.ParseSet(caps(), cwd)
		if err != nil {
			return err
		}
		o.Skill.Path, o.Caps = a.locate(args[0]), grants.Strings()
		o.Confirm = func(lost []*ir.Error) bool {
			for _, e := range lost {
				a.err.Printf("%s\n", term.OneLine(e.Message))
			}
			choice, _ := term.NewPrompter(os.Stdin, a.err).Choose(ctx, "Accept that, on the record?", "yes", "no") // no answer is no yes
			return choice == "yes"
		}
		if !a.json {
			o.Done = func(r skilltest.Result) { printTestResult(a.out, r) }
		}
		report, err := skilltest.Test(ctx, a.runner, o)
		if err != nil {
			return err
		}
		return a.finishTests(report, junit)
	})
	return cmd
}

func (a *app) verifyCommand() *cobra.Command {
	var v skilltest.Verification
	var junit string
	cmd := &cobra.Command{
		Use:   "verify RUN|BUNDLE|TRANSCRIPT...",
		Short: "Check what an attempt did, performing nothing",
		Long: `Check the hashes of a run or a bundle and replay it. With --tests, also hold it,
or each use of the skill in an agent's transcripts, against that skill's
assertions. Without --tests, a transcript is held against the skill's plan.
It exits with 1 if anything fails or cannot be known.`,
		Example: `  svm verify 3f9c2a71b0.svmrun --trust HEAD
  svm verify ~/.codex/sessions --tests examples/release-notes`,
		Args: takes("RUN..."),
		RunE: a.do(func(cmd *cobra.Command, args []string) error {
			v.Targets = args
			report, err := skilltest.Verify(cmd.Context(), a.runner, v)
			if err != nil {
				return err
			}
			for _, r := range report.Results {
				if !a.json {
					printTestResult(a.out, r)
				}
				if r.Seal != nil && v.Trust == nil && !a.json {
					a.note("%s", term.Dim.Of("  this shows that its parts agree; --trust shows that it is the journal you were told of"))
				}
			}
			return a.finishTests(report, junit)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&v.Tests, "tests", "", "use the assertions under always of this `SKILL`, tests folder or case file")
	flags.StringVar(&v.Case, "case", "", "use all the assertions of the case with this `NAME`")
	flags.StringSliceVar(&v.Trust, "trust", nil, "the journal must end in this `HASH`, or be signed by the key that has it as fingerprint")
	flags.StringVar(&junit, "junit", "", "also write JUnit XML to this `FILE`")
	return cmd
}

func (a *app) finishTests(r *skilltest.Report, junit string) error {
	if junit != "" {
		if err := writeOutput(junit, ".xml", r.JUnit(), 0o666); err != nil {
			return err
		}
	}
	if !a.json {
		a.printTestTotals(r)
	}
	var failure *ir.Error
	if len(r.Problems) > 0 {
		failure = r.Problems[0]
	} else if r.Verdict != assertion.Pass {
		failure = ir.Errorf(ir.EStepFailed, "%s", r.Totals()).Hintf("each of the results says why")
	}
	return a.conclude(r, failure)
}

func (a *app) printTestTotals(r *skilltest.Report) {
	for _, problem := range r.Problems {
		console.PrintError(a.err, problem, runner.Sources{})
	}
	if f := r.Floor; f != nil {
		a.out.Printf("floor: %d cases, %s\n", f.Cases, term.Dim.Of(f.Head))
		for _, l := range f.Lowered {
			a.out.Printf("  lowered on %s by %s %s\n", l.Date, term.OneLine(l.By), term.Dim.Of(term.OneLine(l.Reason)))
		}
	}
	a.out.Printf("%s: %s\n", testVerdict(r.Verdict), r.Totals())
}

func testVerdict(verdict string) term.Styled {
	return map[string]term.Style{assertion.Pass: term.Green, assertion.Fail: term.Red, assertion.Unknown: term.Yellow}[verdict].Of(verdict)
}

func printTestResult(p *term.Printer, r skilltest.Result) {
	p.Printf("%s %s\n", testVerdict(r.Verdict), term.OneLine(r.Name))
	if r.Seal != nil {
		p.Printf("  run %s is %s, and replays\n", term.OneLine(r.Run), console.OutcomeText(cmp.Or(r.Outcome, "unfinished")))
		printSeal(p, r.Seal)
	}
	if r.Error != nil {
		p.Printf("  %s: %s\n", r.Error.Code, console.Indented(r.Error.Error()))
		if r.Error.Hint != "" {
			p.Printf("  %s %s\n", term.Cyan.Of("hint:"), console.Indented(r.Error.Hint))
		}
	}
	for _, f := range r.Findings {
		if f.Verdict == assertion.Pass {
			continue
		}
		p.Printf("  %s %s %s\n    %s\n", testVerdict(f.Verdict), term.Clip(f.Assertion, 120), term.Dim.Of(term.OneLine(f.Source.String())), console.Indented(f.Why))
		if len(f.Receipts) > 0 {
			p.Printf("    %s\n", term.Dim.Of(term.OneLine("see "+skilltest.Cite(f.Receipts))))
		}
	}
	if len(r.Gaps) > 0 {
		p.Printf("  gaps: %d; the first: %s\n", len(r.Gaps), term.OneLine(r.Gaps[0].Why))
	}
	for _, note := range r.Notes {
		p.Printf("  note: %s\n", term.OneLine(note))
	}
}
