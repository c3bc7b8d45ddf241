package runner

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/svm/svm/internal/block/cycle"
	"github.com/svm/svm/internal/block/export"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
	"github.com/svm/svm/vm"
)

// export puts the shop's block into its plan, and goes on with no blocks.
func (s *shop) export() *Revision {
	s.Helper()
	revision := must(s.ExportBlocks([]string{s.teach().Name}, Ref{}))
	before := len(s.skill.Program.Manifest.Diagnostics)
	if err := s.Apply(revision, "", true); err != nil {
		s.Fatal(err)
	}
	s.skill, s.start.NoCache = must(s.Load(s.ref)), true
	if warnings := s.skill.Program.Manifest.Diagnostics; len(warnings) > before {
		s.Errorf("the plan now has %s", must(json.Marshal(warnings)))
	}
	return revision
}

func TestAnExportedPlanDoesWhatItsBlockDid(t *testing.T) {
	t.Parallel()
	const plan = `# A shop.
svm: 1
steps:
- id: currency   # shown to the model
  run: echo euro

# The job itself.
- id: work
  agent: |
    Do the task.
  with: [currency]
  returns: {type: object, properties: {price: string, tax: {type: integer, default: 20}}, required: [price]}
  verify:
    - check: work.price != "107"
      message: sold out

- {id: said, set: '"%s+%d%%" % (work.price, work.tax)'}
output: said # as it is
`
	s := newShop(t, plan, sh(lookUp))
	s.result = `{"price": "{{output}}"}`
	revision := s.export()
	for _, kept := range []string{"# A shop.", "# shown to the model", "# The job itself.", "  returns: {type: object,", "output: said # as it is"} {
		if !strings.Contains(string(must(os.ReadFile(revision.Path))), kept) {
			t.Errorf("%q is gone", kept)
		}
	}
	if r := s.run(0); string(r.Output) != `"105+20%"` {
		t.Errorf("got %s", r.Output)
	}
	s.run(0)
	if r, _ := s.try(); r.Outcome != vm.Failed || !strings.Contains(r.Error.Message, "sold out") {
		t.Errorf("the slot's verify let %s through", r.Output)
	}
	s.stock("data/shop.json", "list", "price")
	s.rename("data.items", "data.list")
	s.run(1)

	s.start.Caps, s.start.Model = []string{"fs:.", "sh:echo"}, Caller
	if r, _ := s.try(); r.Outcome != vm.Waiting || r.Request.Step != "work" {
		t.Errorf("without the block's grants: %+v", r)
	}
}

func TestTheModelIsToldWhatAnExportedBlockDid(t *testing.T) {
	t.Parallel()
	s := newShop(t, shopPlan, sh("echo ITEM >> asked.log\n"+strings.Replace(lookUp, "data/", ".data/", 1)))
	s.stock(".data/shop.json", "items", "price")
	s.export()
	s.run(0)
	s.stock(".data/shop.json", "list", "price")
	s.rename("data.items", "data.list")
	if s.run(1); !strings.Contains(s.last, "echo globe") || !strings.Contains(s.last, "Cannot iterate over null") {
		t.Errorf("the model was told %s", s.last)
	}
}

func TestOperatorsAndEditsAreExportedAsSteps(t *testing.T) {
	t.Parallel()
	const operators = `operators:
  price:
    params: {name: {type: string, pattern: '^[a-z]+$'}, raw: {enum: [-r, -c], default: -r}}
    run: jq ${{ raw }} --arg n ${{ name }} '.data.items[] | select(.name == $n) | .price' data/shop.json
  label:
    params: {name: string}
    write: labels/${{ name }}.json
    format: json
    text: '{"name": "${{ name }}"}'
`
	s := newShop(t, shopPlan+operators, `[{"name": "edit", "args": {"path": "list.txt", "old": "END", "new": "ITEM\nEND"}},
		{"name": "label", "args": {"name": "ITEM"}}, {"name": "price", "args": {"name": "ITEM"}}]`)
	list := filepath.Join(s.start.Cwd, "list.txt")
	write(t, list, "wanted\r\nEND\r\n")
	for range 4 {
		s.run(1)
	}
	name := s.Blocks().List(cycle.Filter{}).Blocks[0].Name
	must(s.Blocks().Promote(t.Context(), name, false))
	revision := must(s.ExportBlocks([]string{name}, Ref{}))
	if err := s.Apply(revision, "", true); err != nil {
		t.Fatal(err)
	}
	s.skill, s.start.NoCache = must(s.Load(s.ref)), true
	s.run(0)
	label := must(os.ReadFile(filepath.Join(s.start.Cwd, "labels", "easel.json")))
	if got := string(must(os.ReadFile(list))); !strings.HasSuffix(got, "drum\r\neasel\r\nEND\r\n") || string(label) != `{"name": "easel"}` {
		t.Errorf("got %q and %s", got, label)
	}
}

func TestADerivedPlanIsExportedToTheStore(t *testing.T) {
	t.Parallel()
	s := newShop(t, shopPlan, sh(lookUp))
	if err := os.Remove(filepath.Join(s.ref.Path, lower.PlanFile)); err != nil {
		t.Fatal(err)
	}
	s.skill = must(s.Load(s.ref))
	name := s.teach().Name
	revision := must(s.ExportBlocks([]string{name}, Ref{}))
	if err := s.Apply(revision, "", false); err == nil || !strings.Contains(err.Error(), "holds words from") {
		t.Errorf("one project's words were shared: %v", err)
	}
	if err := s.Apply(revision, "", true); err != nil || revision.Path != must(s.PlanPath(s.ref.Path)) || len(must(os.ReadDir(s.ref.Path))) != 1 {
		t.Fatalf("it went to %s: %v", revision.Path, err)
	}
	s.skill, s.start.NoCache = must(s.Load(s.ref)), true
	s.run(0)
	if _, err := s.ExportBlocks([]string{name}, Ref{}); err == nil || ir.AsError(err, "").Code != ir.EUsage {
		t.Errorf("a second export gave %v", err)
	}
}

func TestBlocksAreLinkedIntoASkillThatTravels(t *testing.T) {
	t.Parallel()
	s := newShop(t, shopPlan, sh(lookUp))
	s.teach()
	for cwd, o := range map[string]export.Options{s.start.Cwd: {NoShell: true}, t.TempDir(): {}} {
		if skill, news, err := s.Link(s.skill, cwd, o); err != nil || skill != s.skill || o.NoShell != strings.Contains(strings.Join(news, ""), "needs a shell") {
			t.Errorf("%+v: got %q, %v", o, news, err)
		}
	}
	linked, _, err := s.Link(s.skill, s.start.Cwd, export.Options{})
	if err != nil {
		t.Fatal(err)
	}
	s.Runner = must(Open(t.TempDir()))
	defer s.Store.Close()
	s.skill, s.start.Model = linked, Caller
	s.run(0)
}
