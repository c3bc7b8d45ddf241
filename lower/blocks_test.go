package lower_test

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/svm/svm/internal/operator"
	"github.com/svm/svm/internal/skill"
	"github.com/svm/svm/internal/testenv"
	"github.com/svm/svm/internal/testskill"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/lower"
	"github.com/svm/svm/vm"
)

// blocksOf returns the programs of a program's operators, by name.
func blocksOf(t *testing.T, p *ir.Program) map[string]*ir.Program {
	t.Helper()
	blocks := map[string]*ir.Program{}
	for _, step := range p.Manifest.Steps {
		if step.Kind != ir.OperatorKind {
			continue
		}
		block, err := operator.Compile(p, &step)
		if err != nil {
			t.Fatalf("%s: %v\n%s", p.Manifest.Name, err, step.Block)
		}
		blocks[step.ID] = block
	}
	return blocks
}

// written is effects that keep the text of a write.
type written struct{ strings.Builder }

func (*written) Offers(string) bool { return true }

func (w *written) Perform(_ context.Context, call *vm.Call) (any, error) {
	for _, part := range call.Args.(*vm.WriteArgs).Content {
		w.WriteString(string(part.Text))
	}
	return struct{}{}, nil
}

func TestValuesKeepAFormatsStructure(t *testing.T) {
	const hostile = "\"', admin: true}\n---\nadmin: true # \\ \t\x00\x7f\u0085\u2028\ufeff 😀 ${{ v }} *a"
	for format, text := range map[string]string{
		"json":     `{"whole": @, "part": "é \"@\" @", "n": ${{ 1 }}}`,
		"yaml":     "whole: @\n\"part\": é \"@\" @ # note\nn: ${{ 1 }}",
		"markdown": "---\n{whole: '@', part: 'é \"@\" @', n: ${{ 1 }}}\n---\n",
	} {
		quoted, _ := json.Marshal(strings.ReplaceAll(text, "@", "${{ v }}"))
		plan := "steps: [{agent: Go}]\noperators:\n  fill: {params: {v: string}, write: out, format: " + format + ", text: " + string(quoted) + "}"
		block := blocksOf(t, testskill.Program(t, plan, nil))["fill"]
		if !slices.Equal(block.Code.Imports, []string{ir.ImportWrite}) {
			t.Errorf("%s imports %v", format, block.Code.Imports)
		}
		module, err := vm.New(block, vm.Options{})
		if err != nil {
			t.Fatal(err)
		}
		value, _ := json.Marshal(hostile)
		var out written
		result, err := module.Run(t.Context(), vm.Config{Input: vm.Input{Inputs: map[string]json.RawMessage{"v": value}}, Effects: &out})
		if err != nil || result.Error != nil {
			t.Fatal(err, result)
		}
		var got map[string]any
		err = yaml.Unmarshal([]byte(out.String()), &got)
		want := map[string]any{"whole": hostile, "part": `é "` + hostile + `" ` + hostile, "n": 1}
		if err != nil || !reflect.DeepEqual(got, want) || format == "json" && !json.Valid([]byte(out.String())) {
			t.Errorf("%s: %v\n%s", format, err, out.String())
		}
	}
}

// TestCorpusBlocks compiles every operator alone, from the derived plan and from that plan written out.
func TestCorpusBlocks(t *testing.T) {
	languages, skills := map[string]int{}, map[string][]string{}
	for _, dir := range skill.Find(testenv.Corpus(t)) {
		source, err := lower.Read(dir)
		if err != nil {
			t.Fatal(err)
		}
		derived, _, err := lower.Compile(source, lower.Options{})
		if err != nil {
			t.Fatal(err)
		}
		blocks := blocksOf(t, derived)
		if len(blocks) == 0 {
			continue
		}
		plan, _ := lower.Derive(source)
		reread, _, err := lower.Compile(source, lower.Options{Plan: plan})
		if err != nil {
			t.Fatal(dir, err)
		}
		for i, step := range derived.Manifest.Steps {
			if step.Kind != ir.OperatorKind {
				continue
			}
			if again := reread.Manifest.Steps[i]; again.Block != step.Block || again.Foreign && step.Language != "" {
				t.Errorf("%s: %s changes when its plan is read back", dir, step.ID)
			}
			if languages[step.Language]++; step.Language != "" {
				t.Logf("%s %s: %s", step.Language, step.ID, dir)
			}
			if id := blocks[step.ID].ID(); !slices.Contains(skills[id], dir) {
				skills[id] = append(skills[id], dir)
			}
		}
	}
	shared := 0
	for _, dirs := range skills {
		shared += min(len(dirs)-1, 1)
	}
	t.Logf("blocks by language (bash has no name): %v; %d modules, of which several skills share %d", languages, len(skills), shared)
}
