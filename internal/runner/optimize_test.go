package runner

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/svm/svm/internal/block/repair"
	"github.com/svm/svm/internal/optimize"
	"github.com/svm/svm/vm"
)

func (s *shop) optimize(model string) *Revision {
	return must(s.Optimize(s.Context(), s.ref, Optimization{Cwd: s.start.Cwd, Model: model}))
}

func (s *shop) apply(revision *Revision) {
	s.Helper()
	if err := s.Apply(revision, "", true); err != nil {
		s.Fatal(err)
	}
	s.skill = must(s.Load(s.ref))
}

const readPrice = `svm: 1
steps:
  - id: file # the export
    read: data/shop.json
  - id: price
    set: '[row.price for row in json.decode(file.text).data.items if row.name in task][0]'
  - check: price > 0
  - set: price
`

func TestAPlansStepIsRepaired(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		edit                     repair.Edit
		path, list, field, proof string
	}{
		{repair.Edit{Step: "price", Old: "data.items", New: "data.list"}, "data/shop.json", "list", "price", "lead to a result"},
		{repair.Edit{Step: "file", Old: "data/", New: "exports/2026/"}, "exports/2026/shop.json", "items", "price", "has not been run"},
		{repair.Edit{Step: "price", Old: "row.price", New: `row["unit cost"]`}, "data/shop.json", "items", "unit cost", "lead to a result"},
	} {
		s := newShop(t, readPrice, "")
		s.run(0)
		if err := os.RemoveAll(filepath.Join(s.start.Cwd, "data")); err != nil {
			t.Fatal(err)
		}
		s.stock(c.path, c.list, c.field)
		failed, _ := s.try()
		if r := s.optimize(""); len(r.Changes) > 0 || len(r.Notes) != 1 || s.repairs != nil {
			t.Fatalf("with no model, after %v: %+v", failed.Error, r)
		}
		s.edit = c.edit
		s.optimize("p/teacher")
		r := s.optimize("p/teacher")
		if len(s.repairs) != 1 || len(r.Changes) != 1 || !slices.Equal(r.Changes[0].Runs, []string{failed.Run}) || !strings.Contains(r.Changes[0].Why, c.proof) {
			t.Fatalf("%s: after %d requests: %+v", c.edit, len(s.repairs), r)
		}
		if !strings.Contains(s.repairs[0], c.path) || strings.Count(r.Diff, "\n+ ") != 1 || string(must(os.ReadFile(r.Path))) != readPrice {
			t.Errorf("the request was %s, and the diff %s", s.repairs[0], r.Diff)
		}
		s.apply(r)
		s.run(0)
	}
}

func TestARepairSaysWhereItsRehearsalFailed(t *testing.T) {
	t.Parallel()
	s := newShop(t, strings.Replace(readPrice, "price > 0", "price < 0", 1), "")
	s.stock("data/shop.json", "list", "price")
	s.edit = repair.Edit{Step: "price", Old: "data.items", New: "data.list"}
	s.try()
	if r := s.optimize("p/teacher"); len(r.Changes) != 1 || !strings.Contains(r.Changes[0].Why, "lead to a failure of step check") {
		t.Errorf("got %+v", r)
	}
}

func TestForbiddenRepairsOfAPlanAreRefused(t *testing.T) {
	t.Parallel()
	for why, edit := range map[string]repair.Edit{
		"weaken a gate or a rule": {Step: "check", Old: "price > 0", New: "True"},
		"only read another field": {Step: "price", Old: "json.decode(file.text).data.items", New: `[{"price": 1, "name": ""}] or file`},
		"it wants fs:":            {Step: "file", Old: "data/", New: "private/"},
		"still fails":             {Step: "price", Old: "data.items", New: "data.rows"},
	} {
		s := newShop(t, readPrice, "")
		s.stock("data/shop.json", "list", "price")
		s.start.Caps, s.edit = []string{"fs:./data:ro"}, edit
		s.try()
		if r := s.optimize("p/teacher"); r.Diff != "" || len(r.Notes) != 1 || !strings.Contains(r.Notes[0].Why, why) {
			t.Errorf("%s: got %+v", edit, r)
		}
	}
}

func TestOptimizeExportsPromotedBlocks(t *testing.T) {
	t.Parallel()
	s := newShop(t, shopPlan, sh(lookUp))
	b := s.teach()
	r := s.optimize("")
	if len(r.Changes) != 1 || !slices.Equal(r.Changes[0].Runs, b.Runs) {
		t.Fatalf("got %+v", r)
	}
	s.apply(r)
	if s.run(0); s.optimize("").Diff != "" {
		t.Error("there is more to change")
	}
}

func TestOptimizeTunesAPlan(t *testing.T) {
	t.Parallel()
	s := newShop(t, `svm: 1
steps:
  - id: mirror
    run: if [ -e down ]; then echo "could not resolve host" >&2; exit 6; fi
  - id: post
    run: if [ -e busy ]; then echo "rate limit" >&2; exit 1; fi; echo sent >> sent.log
  - id: slow
    run: if [ -e slow ]; then sleep 600; fi
    timeout: 3s
  - id: rare
    run: if [ -e rare ]; then no-such-program; fi
  - id: size
    ask: How many?
    returns: integer
`, "")
	s.start.Model = Caller
	failures := map[string]string{}
	fail := func(name string) {
		write(t, filepath.Join(s.start.Cwd, name), "")
		r, _ := s.try()
		if failures[r.Error.Step] = r.Run; os.Remove(filepath.Join(s.start.Cwd, name)) != nil {
			t.Fatal(name)
		}
	}
	for range 5 {
		r := must(s.Exec(t.Context(), s.skill, s.start))
		for _, answer := range []string{`"three"`, "3"} {
			r = must(s.Resume(t.Context(), r.Run, Answer{Value: json.RawMessage(answer)}))
		}
		if r.Outcome != vm.Done {
			t.Fatalf("got %+v", r)
		}
	}
	s.start.Agent = TestAgent
	if fail("down"); slices.ContainsFunc(s.optimize("").Changes, func(c optimize.Change) bool { return c.Step == "mirror" }) {
		t.Error("a test's run was taken for evidence")
	}
	s.start.Agent = ""
	for _, name := range []string{"down", "busy", "slow", "rare"} {
		fail(name)
	}
	r := s.optimize("")
	for _, want := range []string{"retry: {max: 3, delay: 2s, on: [network, rate_limit]}", "timeout: 6s", "no-such-program]", "pure: true", `exactly: {"type":"integer"}`} {
		if strings.Count(r.Plan, want) != 1 {
			t.Errorf("want one %q in %s", want, r.Plan)
		}
	}
	for _, c := range slices.Concat(r.Changes, r.Notes) {
		if c.Step != "size" && c.Runs[0] != failures[c.Step] {
			t.Errorf("the evidence is wrong: %+v", c)
		}
	}
	if len(r.Notes) != 1 || r.Notes[0].Step != "post" || r.Reformatted {
		t.Errorf("got %+v", r.Notes)
	}
}
