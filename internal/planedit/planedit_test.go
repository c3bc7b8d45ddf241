package planedit

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/svm/svm/internal/planfile"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
)

const written = `---
# Why.
svm: 1
steps:
    -   id: a   # first
        run: |
            # not a comment

            echo a
# far left
    - steps:
      - {id: b, set: "1"}
      -
        id: c
        set: b is None  # short
output: a
# The end.
`

func change(p *plantree.Plan) {
	steps := p.Entries[0].Steps
	steps[0].Timeout, p.Entries[0].Output.Src = time.Second, "a.stdout"
	steps[1].Steps = slices.Insert(steps[1].Steps, 1, &plantree.Step{Kind: ir.Check, Main: plantree.Text{Src: "b"}})
}

func TestPatchKeepsWhatDidNotChange(t *testing.T) {
	want := strings.NewReplacer("echo a\n", "echo a\n        timeout: 1s\n", "      -\n", "      - check: b\n      -\n", "output: a", "output: a.stdout").Replace(written)
	for _, saved := range []func(string) string{
		func(text string) string { return text },
		func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
	} {
		plan, problems := planfile.Parse("plan", []byte(saved(written)))
		if plan == nil {
			t.Fatal(problems)
		}
		change(plan)
		if got, kept := Patch([]byte(saved(written)), plan); !kept || string(got) != saved(want) {
			t.Errorf("got %s", got)
		}
	}
}

func TestAChangeInAnAnchorLeavesItsAliasesAlone(t *testing.T) {
	const text = "svm: 1\nsteps:\n  - &same\n    run: echo a\n  - *same\n"
	plan, _ := planfile.Parse("plan", []byte(text))
	plan.Entries[0].Steps[0].Timeout = time.Second
	if got, kept := Patch([]byte(text), plan); kept || !bytes.Equal(got, planfile.Format(plan)) {
		t.Errorf("got %s", got)
	}
}

func TestRename(t *testing.T) {
	for expr, want := range map[string]string{
		`a + "a" + r'a\'' + b.a`:   `A + "a" + r'a\'' + B.a`,
		`f(a = a, b=1e3) == a # a`: `F(a = A, b=1e3) == A # a`,
		`a==b`:                     `A==B`,
	} {
		if got := Rename(expr, strings.ToUpper); got != want {
			t.Errorf("%s: got %s", expr, got)
		}
	}
}

func FuzzPatch(f *testing.F) {
	f.Add(written)
	f.Add("{svm: 1, steps: [{run: a}]}")
	f.Fuzz(func(t *testing.T, text string) {
		plan, _ := planfile.Parse("plan", []byte(text))
		if plan == nil {
			return
		}
		for _, entry := range plan.Entries {
			for step := range plantree.Walk(entry.Steps) {
				step.Timeout += time.Second
			}
		}
		got, _ := Patch([]byte(text), plan)
		if again, _ := planfile.Parse("plan", got); again == nil || !bytes.Equal(planfile.Format(again), planfile.Format(plan)) {
			t.Errorf("got %s", got)
		}
	})
}
