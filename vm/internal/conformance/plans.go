package conformance

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

const generatedPlans = 100

// addPlans adds one skill whose entries are generated: steps of every kind that
// nest, overlap, fail and recover, under a host that answers in any order.
func (s *Suite) addPlans(ctx context.Context) error {
	var plan strings.Builder
	plan.WriteString("entries:\n")
	for seed := range uint64(generatedPlans) {
		g := planGenerator{random: rand.New(rand.NewPCG(seed, 3))}
		fmt.Fprintf(&plan, "  e%d: {steps: %s}\n", seed, g.steps(2, "task"))
	}
	program, err := compile(plan.String(), nil)
	if err != nil {
		return fmt.Errorf("generated plans: %w", err)
	}
	const file = "plans.wasm"
	if s.Modules[file], err = vm.Link(program); err != nil {
		return err
	}
	module, err := vm.New(program, vm.Options{})
	if err != nil {
		return err
	}
	for seed := range uint64(generatedPlans) {
		c := RunCase{Name: fmt.Sprint("plan ", seed), Module: file, Input: vm.Input{Entry: fmt.Sprint("e", seed), Task: "go"}, Lacks: []string{}}
		if c, err = c.record(ctx, module, erraticWorld(seed)); err != nil {
			return fmt.Errorf("%s: %w", c.Name, err)
		}
		s.Runs = append(s.Runs, c)
	}
	return nil
}

type planGenerator struct {
	random *rand.Rand
	ids    int
}

// steps returns a list of steps, in YAML, each of which may use the value before it.
func (g *planGenerator) steps(depth int, value string) string {
	var steps []string
	for range 1 + depth + g.random.IntN(2) {
		g.ids++
		id := fmt.Sprint("s", g.ids)
		recovery := pick(g.random, []string{
			"", "", ", on_error: continue", ", on_error: [{set: error.code}]", ", retry: {max: 2, delay: 0}", ", if: 'len(str(" + value + ")) % 2'",
		})
		steps = append(steps, fmt.Sprintf("{id: %s, %s%s}", id, g.step(depth, id, value), recovery))
		value = id
	}
	return "[" + strings.Join(steps, ", ") + "]"
}

func (g *planGenerator) step(depth int, id, value string) string {
	if depth > 0 && g.random.IntN(2) == 0 {
		return pick(g.random, []string{
			"each: '[1, 2, 3]', parallel: 2", "each: '[1, 2, 3]', parallel: 3", "each: '[1, 2]'", "parallel: 4", "until: 'len(task) > 0', max: 2",
		}) + ", steps: " + g.steps(depth-1, value)
	}
	return strings.NewReplacer("VALUE", value, "ID", id).Replace(pick(g.random, []string{
		"read: ID.txt",
		"write: ID.txt, text: '${{ VALUE }}'",
		"run: cat, stdin: '${{ VALUE }}'",
		"fetch: 'http://host/ID'",
		"tool: server.ID, args: {of: VALUE}",
		`set: '[env("NAME"), VALUE]'`,
		"ask: Count it., with: VALUE, returns: integer",
		"agent: Look at it., with: VALUE, max: 4",
	}))
}

// erraticWorld answers any call under way, and fails some.
func erraticWorld(seed uint64) chooser {
	random := rand.New(rand.NewPCG(seed, 4))
	values := map[string][]string{
		ir.ImportRead:  {`{"text":"one\ntwo"}`, `{"text":"é\udcff"}`, `{}`},
		ir.ImportWrite: {`null`},
		ir.ImportShell: {`{"stdout":{"text":"out"},"stderr":{},"code":0}`, `{"stdout":{},"stderr":{},"code":0,"state":{"n":1}}`},
		ir.ImportFetch: {`{"status":200,"body":{"text":"page"}}`, `{"status":204,"body":{}}`},
		ir.ImportTool:  {`{"n":1.5}`, `[true,null]`},
		ir.ImportEnv:   {`"value"`, `null`},
		ir.ImportAsk:   {`1`, `22`, `[1,2]`, `"three"`},
		ir.ImportAgent: {`{"result":"seen"}`, `{"calls":[{"tool":"read","args":{"path":"a"}}]}`, `{"calls":[{"tool":"sh","args":{"script":"ls"}}],"result":"{{output}}"}`},
	}
	return func(_ int, running []*vm.Call) (*vm.Call, writtenCall, error) {
		call := pick(random, running)
		if random.IntN(8) == 0 && !strings.HasPrefix(call.Import, "svm:model.") {
			return call, writtenCall{Error: ir.Errorf(pick(random, []string{ir.EStepFailed, ir.EStepFailed, ir.ELimit, ir.ECapDenied}), "no luck")}, nil
		}
		return call, writtenCall{Value: json.RawMessage(pick(random, values[call.Import]))}, nil
	}
}
